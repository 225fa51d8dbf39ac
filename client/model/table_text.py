"""What both fronts say of a table in play."""

from carats.extensions import insurance
from carats.items import gold
from carats.messages import Message, either, joined
from carats.narration import round_title
from carats.rules import MIN_SEATS_TO_PEEK, ROUNDS
from carats.state import Phase, State


def progress(state: State) -> Message:
    """The round and the sale."""
    if state.phase is Phase.GRIDS:
        return Message("After the night: the ratings")
    if state.phase in (Phase.FIRST_SELLER, Phase.SPARE):
        return round_title(state.round)
    seats, seller = len(state.names), state.turn.seller
    order = [(state.first_seller + place) % seats for place in range(seats)]
    to_come = order[order.index(seller) + 1 :] + order * (len(ROUNDS) - 1 - state.round)
    return Message(
        "{round}, sale {n} of {sales}",
        round=round_title(state.round),
        n=state.sale_number,
        sales=state.sale_number + sum(seat not in state.left for seat in to_come),
    )


def side(state: State, seat: int, own: int | None) -> Message | None:
    """Where a seat is as seen from one's own, if it is that seat or next to it."""
    if own is None:
        return None
    right = len(state.names) - 1
    sides = {0: Message("you"), 1: Message("on your left"), right: Message("on your right")}
    return sides.get((seat - own) % len(state.names))


def bank_terms(state: State) -> Message:
    terms = [Message("a sale costs {fee}", fee=gold(state.bank_fee))]
    if len(state.names) >= MIN_SEATS_TO_PEEK:
        terms.append(Message("a peek costs {fee}", fee=gold(state.peek_fee)))
    if "insurance" in state.rules.extensions:
        free = [size for size in insurance.SIZES if size not in state.insurance]
        sizes = Message("insurance comes in size {sizes}", sizes=either(free)) if free else None
        terms.append(sizes or Message("no insurance is left"))
    return Message("Bank: {terms}", terms=joined(", ", terms))
