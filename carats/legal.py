"""Which moves the rules allow: listed for a chooser, and checked with a reason for a player."""

from functools import cache, lru_cache

from carats import bundles
from carats.cards import Condition
from carats.errors import IllegalMove
from carats.extensions import insurance, ratings
from carats.items import COLOURS, MAX_ITEMS, NOTHING, Items
from carats.moves import Accept, Bid, Decline, Move, Offer, Peek, SellToBank, TakeOption
from carats.rules import HAND_SIZE, MIN_SEATS_TO_PEEK, SEAT_COUNTS
from carats.state import Phase, State

# Moves never change, so each is made once and not for every decision.
_PEEKS = tuple(map(Peek, range(SEAT_COUNTS[-1])))
_ACCEPTS = tuple(map(Accept, range(SEAT_COUNTS[-1])))


def moves(state: State, seat: int, hand: tuple[int, ...]) -> tuple[Move, ...]:
    if seat not in state.actors:
        return ()
    match state.phase:
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            return _bids(state.holdings[seat], state.turn.lot)
        case Phase.LOT:
            return sum(_offers(state, hand), (*insurance.purchases(state), *_peeks(state)))
        case Phase.CLOSE:
            accepts = tuple([_ACCEPTS[bidder] for bidder, _ in state.turn.bids])
            return (*accepts, SellToBank()) if can_pay_bank(state) else accepts
        case Phase.OPTION:
            return (TakeOption(), Decline())
        case Phase.CLAIM:
            return (*insurance.claims(state), Decline())
        case _:
            return tuple(ratings.grids(state))


def _peeks(state: State) -> list[Peek]:
    if _why_no_peeks(state):
        return []
    return [_PEEKS[other] for other in state.in_play if other != state.turn.seller]


def why_not_peek(state: State, target: int) -> str | None:
    if target == state.turn.seller or target not in state.in_play:
        return "you can only peek at an opponent who is still in play"
    return _why_no_peeks(state)


def _why_no_peeks(state: State) -> str | None:
    if len(state.names) < MIN_SEATS_TO_PEEK:
        return f"peeks need a table of {MIN_SEATS_TO_PEEK} or more"
    if state.turn.peeked is not None:
        return "you have already peeked this turn"
    if (gold := state.holdings[state.turn.seller].gold) < state.peek_fee:
        return f"a peek costs {state.peek_fee} gold; you hold {gold}"
    return None


def must_show(state: State, hand: tuple[int, ...]) -> bool:
    """Whether the seller has items, yet can meet no card of this hand."""
    seller = state.turn.seller
    held = state.holdings[seller]
    for card in hand:
        if state.condition(card, seller).met_from(held):
            return False
    return held != NOTHING


def _offers(state: State, hand: tuple[int, ...]) -> list[tuple[Offer, ...]]:
    """For each card that may be played, its lots."""
    seller = state.turn.seller
    held = state.holdings[seller]
    if held == NOTHING:
        return [(Offer(card, NOTHING),) for card in hand]
    closest = [(card, state.condition(card, seller).closest(held)) for card in hand]
    met = [_offers_of(card, lots) for card, (shortfall, lots) in closest if shortfall == 0]
    return met or [_offers_of(card, lots) for card, (_, lots) in closest]


def check_offer(state: State, offer: Offer, shown: tuple[int, ...]) -> None:
    seller = state.turn.seller
    held = state.holdings[seller]
    if offer.card in state.spent:
        raise IllegalMove("that card has been played")
    if offer.lot == held == NOTHING and not shown:
        return
    _check_bundle(state, seller, offer.lot, "lot")
    condition = state.condition(offer.card, seller)
    if not shown:
        if not condition.is_met_by(offer.lot):
            raise IllegalMove(_what_is_missing(condition, offer.lot))
        return
    whole_hand = offer.card in shown and len(set(shown) - state.spent) == HAND_SIZE - state.round
    if not whole_hand or not must_show(state, shown):
        raise IllegalMove("a hand is shown whole, and only when none of its cards can be met")
    if (shortfall := condition.shortfall(offer.lot)) > (least := condition.closest(held)[0]):
        raise IllegalMove(
            f"come as close as you can to {condition}: "
            f"your lot is {shortfall} off, and you can get within {least}"
        )


def _what_is_missing(condition: Condition, lot: Items) -> str:
    for colour in sorted(condition.forbidden):
        if lot[colour]:
            return f"this card allows no {colour}; your lot has {lot[colour]}"
    if len(condition.ways) == 1:
        colour, gems = next(need for need in condition.ways[0] if lot[need[0]] < need[1])
        return f"this card needs {gems} {colour}; your lot has {lot[colour]}"
    return f"this card needs {condition}; your lot is {condition.shortfall(lot)} short"


def _bids(holdings: Items, lot: Items) -> tuple[Bid, ...]:
    held = bundles.within(holdings)
    bids, place = _bids_of(held), bundles.place_in(held, lot)
    return bids if place is None else bids[:place] + bids[place + 1 :]


def can_bid(state: State, seat: int) -> bool:
    held = state.holdings[seat]
    count = sum(held)
    return count > 1 or (count == 1 and held != state.turn.lot)


def check_bid(state: State, seat: int, items: Items) -> None:
    _check_bundle(state, seat, items, "bid")
    if items == state.turn.lot:
        raise IllegalMove("a bid must differ from the lot")


def _check_bundle(state: State, seat: int, items: Items, what: str) -> None:
    if not (bundle := bundles.only(items)):
        raise IllegalMove(f"a {what} has 1 to {MAX_ITEMS} items; yours has {items.size}")
    held = state.holdings[seat]
    if not bundle & bundles.within(held):
        colour = next(colour for colour in COLOURS if items[colour] > held[colour])
        raise IllegalMove(f"that takes {items[colour]} {colour}; you hold {held[colour]}")


def can_pay_bank(state: State) -> bool:
    return _gold_outside_lot(state) >= state.bank_fee


def check_bank_sale(state: State) -> None:
    if not can_pay_bank(state):
        raise IllegalMove(
            f"the bank's fee is {state.bank_fee} gold; "
            f"you hold {_gold_outside_lot(state)} outside the lot"
        )


def _gold_outside_lot(state: State) -> int:
    return state.holdings[state.turn.seller].gold - state.turn.lot.gold


# The same few sets of bundles come up game after game.
@lru_cache(maxsize=2048)
def _bids_of(held: int) -> tuple[Bid, ...]:
    return bundles.members(held, _every_bid())


@lru_cache(maxsize=8192)
def _offers_of(card: int, lots: int) -> tuple[Offer, ...]:
    return bundles.members(lots, _every_offer(card))


@cache
def _every_bid() -> tuple[Bid, ...]:
    return tuple(map(Bid, bundles.every_bundle()))


@lru_cache(maxsize=64)
def _every_offer(card: int) -> tuple[Offer, ...]:
    return tuple(Offer(card, lot) for lot in bundles.every_bundle())
