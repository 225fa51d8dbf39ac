"""Diamond insurance: a card that sheds, once, some of the gems received in a sale."""

from carats import bundles
from carats.errors import IllegalMove
from carats.events import ClaimDecided, Insured
from carats.items import NOTHING, Items, gold
from carats.messages import Message
from carats.moves import Claim, Insure
from carats.state import State, replaced

SIZES = (1, 2, 3)

Receipts = tuple[tuple[int, Items], ...]  # Seats, each with what it has just received.


def purchases(state: State) -> list[Insure]:
    """Return the insurance cards that the seller can buy now, as moves."""
    if "insurance" not in state.rules.extensions:
        return []
    return [Insure(size) for size in SIZES if _why_not_buy(state, size) is None]


def buy(state: State, size: int) -> State:
    """Return the state after the seller buys an insurance card. Raises `IllegalMove`."""
    if reason := _why_not_buy(state, size):
        raise IllegalMove(reason)
    seller = state.turn.seller
    state = _holding(state, seller, size).banking(seller, gives=Items(gold=size))
    return state.noting(Insured(seller, size), turn=state.turn._replace(insured=True))


def _why_not_buy(state: State, size: int) -> Message | None:
    seller = state.turn.seller
    if "insurance" not in state.rules.extensions:
        return Message("this table plays without insurance")
    if size not in SIZES:
        return Message("insurance cards have size 1, 2 or 3")
    if state.insurance[seller]:
        return Message("you already hold an insurance card")
    if size in state.insurance:
        holder = state.names[state.insurance.index(size)]
        return Message("{name} holds the size {size} card", name=holder, size=size)
    if (held := state.holdings[seller].gold) < size:
        return Message("that card costs {price}; you hold {held}", price=gold(size), held=held)
    return None


def open_claims(state: State, receipts: Receipts) -> Receipts:
    """Return those of a sale's receipts on which their seats may claim."""
    if not any(state.insurance):
        return ()
    return tuple(receipt for receipt in receipts if _may_claim(state, *receipt))


def _may_claim(state: State, seat: int, received: Items) -> bool:
    bought_this_turn = seat == state.turn.seller and state.turn.insured
    return bool(state.insurance[seat]) and not bought_this_turn and received.gems != NOTHING


def claims(state: State) -> list[Claim]:
    """Return every claim that the next claimant could make."""
    seat, received = state.turn.claims[0]
    parts = bundles.parts(received.gems)
    return [Claim(gems) for gems in parts if gems.size <= state.insurance[seat]]


def claim(state: State, gems: Items) -> State:
    """Return the state after the next claimant sheds these gems. Raises `IllegalMove`."""
    seat, received = state.turn.claims[0]
    if gems.gold:
        raise IllegalMove(Message("insurance never sheds gold"))
    most = state.insurance[seat]
    if not 1 <= gems.size <= most:
        raise IllegalMove(
            Message("your card sheds 1 to {most} gems, not {n}", most=most, n=gems.size)
        )
    if not received.covers(gems) or min(gems) < 0:
        raise IllegalMove(
            Message("insurance sheds only gems just received: {gems}", gems=received.gems)
        )
    state = give_back(state, seat).banking(seat, gives=gems)
    return state.noting(ClaimDecided(seat, received, gems))


def decline(state: State) -> State:
    """Return the state after the next claimant chooses to keep the insurance card."""
    return state.noting(ClaimDecided(*state.turn.claims[0], NOTHING))


def give_back(state: State, seat: int) -> State:
    """Return the state with this seat's insurance card back on sale."""
    return _holding(state, seat, 0)


def _holding(state: State, seat: int, size: int) -> State:
    return state.but(insurance=replaced(state.insurance, seat, size))
