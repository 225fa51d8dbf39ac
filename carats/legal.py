"""Which moves the rules allow: listed for a chooser, and checked with a reason for a player."""

from functools import cache, lru_cache

from carats import bundles
from carats.bundles import BundleSet
from carats.cards import Condition
from carats.errors import IllegalMove
from carats.extensions import insurance, ratings
from carats.items import COLOURS, MAX_ITEMS, NOTHING, Amount, Items, gold
from carats.messages import InContext, Message
from carats.moves import Accept, Bid, Decline, Move, Offer, Peek, SellToBank, TakeOption
from carats.rules import HAND_SIZE, MIN_SEATS_TO_PEEK, SEAT_COUNTS
from carats.state import Phase, State

BIDDING = (Phase.SEALED_BIDS, Phase.OPEN_BID)
_BANK = SellToBank()
_ACCEPTS = tuple(map(Accept, range(max(SEAT_COUNTS))))


class UnmetCondition(IllegalMove):
    """The lot would do, but for what its card asks."""


def moves(state: State, seat: int, hand: tuple[int, ...]) -> tuple[Move, ...]:
    """List every move that a seat with this hand may make now."""
    if seat not in state.actors:
        return ()
    if state.phase in BIDDING:
        return _bids(state.holdings[seat], state.turn.lot)
    match state.phase:
        case Phase.LOT:
            preparations: tuple[Move, ...] = _peeks(state)
            if state.rules.extensions:
                preparations = (*insurance.purchases(state), *preparations)
            return preparations + _offers(state, seat, hand)
        case Phase.CLOSE:
            closes: list[Move] = [_ACCEPTS[bidder] for bidder, _ in state.turn.bids]
            return (*closes, _BANK) if can_pay_bank(state) else tuple(closes)
        case Phase.OPTION:
            return (TakeOption(), Decline())
        case Phase.CLAIM:
            return (*insurance.claims(state), Decline())
        case _:
            return ratings.grids(state.colours)


def _peeks(state: State) -> tuple[Peek, ...]:
    turn, seats = state.turn, len(state.names)
    if _why_no_peeks(seats, turn.peeked, state.holdings[turn.seller].gold, state.peek_fee):
        return ()
    return _peeks_among(seats, state.left, turn.seller)


def why_not_peek(state: State, target: int) -> Message | None:
    """Return the reason why the seller cannot peek at this seat, or None if the seller can."""
    if target == state.turn.seller or target not in state.in_play:
        return Message("you can only peek at an opponent who is still in play")
    held = state.holdings[state.turn.seller].gold
    return _why_no_peeks(len(state.names), state.turn.peeked, held, state.peek_fee)


@cache  # Every listing of lots asks, and a message is slow to make.
def _why_no_peeks(seats: int, peeked: int | None, held: int, fee: int) -> Message | None:
    if seats < MIN_SEATS_TO_PEEK:
        return Message("peeks need a table of {seats} or more", seats=MIN_SEATS_TO_PEEK)
    if peeked is not None:
        return Message("you have already peeked this turn")
    if held < fee:
        return Message("a peek costs {fee}; you hold {held}", fee=gold(fee), held=held)
    return None


def must_show(state: State, hand: tuple[int, ...]) -> bool:
    """Whether the seller has items, yet can meet no card of this hand."""
    seller = state.turn.seller
    available = bundles.within(state.holdings[seller])
    for card in hand:
        if available & state.condition(card, seller).lots:
            return False
    return available != 0


def shown_with(state: State, hand: tuple[int, ...], move: Move) -> tuple[int, ...]:
    """Return the cards of this hand that the move obliges its seat to show."""
    if not isinstance(move, Offer) or state.phase is not Phase.LOT:
        return ()
    if move.card not in hand:
        raise IllegalMove(Message("you do not hold that card"))
    return hand if must_show(state, hand) else ()


def _offers(state: State, seller: int, hand: tuple[int, ...]) -> tuple[Offer, ...]:
    """List the lots that meet a card of the hand, or if there are none, the closest to each."""
    held = state.holdings[seller]
    if held == NOTHING:
        return tuple(Offer(card, NOTHING) for card in hand)
    met: tuple[Offer, ...] = ()
    unmet: tuple[Offer, ...] = ()
    available = bundles.within(held)
    for card in hand:
        shortfall, lots = state.condition(card, seller).closest(available)
        if shortfall:
            unmet += _offers_of(card, lots)
        else:
            met += _offers_of(card, lots)
    return met or unmet


def check_offer(state: State, offer: Offer, shown: tuple[int, ...]) -> None:
    """Raise `IllegalMove` unless the seller may make this offer, having shown these cards."""
    seller = state.turn.seller
    held = state.holdings[seller]
    if offer.card in state.spent:
        raise IllegalMove(Message("that card has been played"))
    if offer.lot == held == NOTHING and not shown:
        return
    if not (lot := bundles.only(offer.lot)):
        size = offer.lot.size
        raise IllegalMove(
            Message("a lot has 1 to {most} items; yours has {size}", most=MAX_ITEMS, size=size)
        )
    if not lot & (available := bundles.within(held)):
        raise _not_held(held, offer.lot)
    condition = state.condition(offer.card, seller)
    if not shown:
        if not lot & condition.lots:
            raise UnmetCondition(what_is_missing(condition, offer.lot, Message("this card")))
        return
    whole_hand = offer.card in shown and len(set(shown) - state.spent) == HAND_SIZE - state.round
    if not whole_hand or not must_show(state, shown):
        raise IllegalMove(
            Message("a hand is shown whole, and only when none of its cards can be met")
        )
    if (shortfall := condition.shortfall(offer.lot)) > (least := condition.closest(available)[0]):
        raise IllegalMove(
            Message(
                "come as close as you can to {condition}: "
                "your lot is {shortfall} off, and you can get within {least}",
                condition=condition,
                shortfall=shortfall,
                least=least,
            )
        )


def what_is_missing(condition: Condition, lot: Items, card: Message) -> Message:
    """Say why a lot does not meet a condition. `card` is what the sentence calls its card."""
    for colour in sorted(condition.forbidden):
        if n := lot[colour]:
            return Message(
                "{card} allows no {colour}; your lot has {n}", card=card, colour=colour, n=n
            )
    if len(condition.ways) == 1:
        colour, gems = next(need for need in condition.ways[0] if lot[need[0]] < need[1])
        needs = Amount(gems, colour)
        return Message(
            "{card} needs {needs}; your lot has {n}", card=card, needs=needs, n=lot[colour]
        )
    short = condition.shortfall(lot)
    return Message(
        "{card} needs {needs}; your lot is {n} short", card=card, needs=condition, n=short
    )


def _bids(holdings: Items, lot: Items) -> tuple[Bid, ...]:
    """List the bundles that can be made from `holdings`, less the one that equals the lot."""
    held, same = bundles.within(holdings), bundles.only(lot)
    if not held & same:
        return _bids_of(held)
    bids = [*_bids_of(held)]
    del bids[(held & (same - 1)).bit_count()]
    return tuple(bids)


def can_bid(state: State, seat: int) -> bool:
    held = state.holdings[seat]
    count = sum(held)
    return count > 1 or (count == 1 and held != state.turn.lot)


def check_bid(state: State, seat: int, items: Items) -> None:
    if bundles.only(items) & bundles.within(state.holdings[seat]) and items != state.turn.lot:
        return
    if not bundles.only(items):
        size = items.size
        raise IllegalMove(
            Message("a bid has 1 to {most} items; yours has {size}", most=MAX_ITEMS, size=size)
        )
    if not state.holdings[seat].covers(items):
        raise _not_held(state.holdings[seat], items)
    raise IllegalMove(Message("a bid must differ from the lot"))


def _not_held(held: Items, bundle: Items) -> IllegalMove:
    colour = next(colour for colour in COLOURS if bundle[colour] > held[colour])
    takes = Amount(bundle[colour], colour)
    return IllegalMove(Message("that takes {takes}; you hold {n}", takes=takes, n=held[colour]))


def can_pay_bank(state: State) -> bool:
    return _gold_outside_lot(state) >= state.bank_fee


def check_bank_sale(state: State) -> None:
    if not can_pay_bank(state):
        fee, held = gold(state.bank_fee), _gold_outside_lot(state)
        raise IllegalMove(
            Message("the bank's fee is {fee}; you hold {held} outside the lot", fee=fee, held=held)
        )


def _gold_outside_lot(state: State) -> int:
    return state.holdings[state.turn.seller].gold - state.turn.lot.gold


# A decision can have hundreds of legal moves, so they are made once and shared: moves never change.
@lru_cache(maxsize=8192)
def _bids_of(held: BundleSet) -> tuple[Bid, ...]:
    return bundles.select(held, _every_bid())


@cache
def _peeks_among(seats: int, left: frozenset[int], seller: int) -> tuple[Peek, ...]:
    return tuple(Peek(seat) for seat in range(seats) if seat != seller and seat not in left)


@lru_cache(maxsize=8192)
def _offers_of(card: int, lots: BundleSet) -> tuple[Offer, ...]:
    return bundles.select(lots, _every_offer(card))


@cache
def _every_bid() -> tuple[Bid, ...]:
    return tuple(map(Bid, bundles.every_bundle()))


@lru_cache(maxsize=64)
def _every_offer(card: int) -> tuple[Offer, ...]:
    return tuple(Offer(card, lot) for lot in bundles.every_bundle())


# What each phase asks of a player. It follows "you must", in the reason for a refused move.

TASKS = {
    Phase.OPTION: Message("take the option or decline it"),
    Phase.LOT: Message("put up a lot"),
    Phase.SEALED_BIDS: InContext("you must", "bid"),
    Phase.OPEN_BID: InContext("you must", "bid"),
    Phase.CLOSE: Message("accept a bid or sell to the bank"),
    Phase.CLAIM: Message("claim on your insurance or decline"),
    Phase.GRIDS: Message("rank the colours"),
}
