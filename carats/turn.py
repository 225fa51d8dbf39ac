"""The flow of the game: rounds, the six steps of a seller's turn, the end, and leavers.

Each public function takes a state and what its phase waits for, and returns the next state that
waits for something. Secrets and chance are arguments, so the same code serves a seeded local
`Game` and the network protocol.
"""

from collections.abc import Mapping
from functools import cache
from itertools import starmap

from carats import events, legal
from carats.errors import IllegalMove
from carats.extensions import insurance, options, ratings
from carats.items import NOTHING, VALUATIONS, Items
from carats.messages import Message
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    Rate,
    SellToBank,
    TakeOption,
)
from carats.rules import ROUNDS
from carats.state import Chance, Phase, State, Turn, replaced, without


def play(state: State, seat: int, move: Move, shown: tuple[int, ...] = ()) -> State:
    """Apply one actor's move. `shown` is the hand of a seller who can meet none of its cards.

    The new state shows the move, so collect all sealed bids or grids before playing any.
    """
    if seat not in state.actors:
        raise IllegalMove(Message("it is not your move"))
    phase = state.phase
    match move:
        case Bid() if phase in legal.BIDDING:
            return _bid(state, seat, move.items)
        case Offer() if phase is Phase.LOT:
            return _put_up(state, move, shown)
        case Accept() if phase is Phase.CLOSE:
            return _swap(state, move.seat)
        case SellToBank() if phase is Phase.CLOSE:
            legal.check_bank_sale(state)
            return state.awaiting(Phase.DRAW)
        case Peek() if phase is Phase.LOT:
            return _ask_to_peek(state, move.seat)
        case Insure() if phase is Phase.LOT:
            return insurance.buy(state, move.size)
        case TakeOption() | Decline() if phase is Phase.OPTION:
            return options.decide(state, take=move == TakeOption()).awaiting(Phase.LOT, seat)
        case Claim() if phase is Phase.CLAIM:
            return _call_claims(insurance.claim(state, move.gems), *state.turn.claims[1:])
        case Decline() if phase is Phase.CLAIM:
            return _call_claims(insurance.decline(state), *state.turn.claims[1:])
        case Rate() if phase is Phase.GRIDS:
            return _call_grids(ratings.fill(state, seat, move.grid))
    raise IllegalMove(Message("not now: you must {task}", task=legal.TASKS[phase]))


def toss(state: State, chance: Chance) -> State:
    match state.phase:
        case Phase.FIRST_SELLER:
            return begin_round(state.but(first_seller=chance(len(state.seats))), 0)
        case Phase.DICE:
            return options.roll(state, chance).awaiting(Phase.OPTION, state.turn.seller)
        case Phase.DRAW:
            return _draw(state, chance)
        case _:
            return _redraw(state, chance)


# Rounds


def begin_round(state: State, number: int) -> State:
    state = state.noting(events.RoundBegan(number), round=number)
    # Over the network, a spare card opens only with every seat's key, which a dropped seat
    # never gives. A seat that resigns gives up its keys, and its valuation is face up.
    nobody_dropped = all(state.valuations[seat] is not None for seat in state.left)
    if state.rules.spare_cards and nobody_dropped:
        return state.awaiting(Phase.SPARE)
    return _begin_turn(state, state.first_seller)


def turn_spare(state: State, valuation: int) -> State:
    state = state.noting(events.SpareTurned(valuation), spares=(*state.spares, valuation))
    return _begin_turn(state, state.first_seller)


def _end_turn(state: State) -> State:
    following = (state.turn.seller + 1) % len(state.names)
    if following != state.first_seller:
        return _begin_turn(state, following)
    if state.round + 1 < len(ROUNDS):
        return begin_round(state, state.round + 1)
    return _stop_trading(state)


# 1. Option


def _begin_turn(state: State, seller: int) -> State:
    if seller in state.left:
        return _end_turn(state.but(turn=Turn(seller)))
    state = state.noting(events.TurnBegan(seller), Turn(seller))
    if options.can_roll(state):
        return state.awaiting(Phase.DICE)
    return state.awaiting(Phase.LOT, seller)


# 2. Prepare


def _ask_to_peek(state: State, target: int) -> State:
    if reason := legal.why_not_peek(state, target):
        raise IllegalMove(reason)
    return state.but(turn=state.turn._replace(peeked=target)).awaiting(Phase.PEEK)


def answer_peek(state: State) -> State:
    """The seller has seen the card. The fee is paid only now, so no refund is ever due."""
    seller, target = state.turn.seller, state.turn.peeked
    assert target is not None
    state = state.banking(seller, gives=Items(gold=state.peek_fee))
    state = state.but(peeks=(*state.peeks, (seller, target)))
    return state.noting(events.Peeked(seller, target, state.peek_fee)).awaiting(Phase.LOT, seller)


# 3. Lot


def _put_up(state: State, offer: Offer, shown: tuple[int, ...]) -> State:
    legal.check_offer(state, offer, shown)
    seller = state.turn.seller
    if shown:
        state = state.noting(events.HandShown(seller, shown))
    turn, spent = state.turn.with_lot(offer.card, offer.lot), state.spent | {offer.card}
    state = state.noting(events.LotOffered(seller, offer.card, offer.lot), turn, spent=spent)
    if offer.lot == NOTHING:
        return _end_turn(state)
    return _call_bids(state)


# 4. Bids


def _call_bids(state: State) -> State:
    turn = state.turn
    assert turn.card is not None
    made, due = dict(turn.bids), []
    for seat in _clockwise_from(turn.seller, len(state.names), state.left):
        if seat not in made and legal.can_bid(state, seat):
            if not state.rules.deck[turn.card].sealed:
                return state.awaiting(Phase.OPEN_BID, seat)
            due.append(seat)
    return state.awaiting(Phase.SEALED_BIDS, *due) if due else _call_close(state)


@cache
def _clockwise_from(seller: int, seats: int, left: frozenset[int]) -> tuple[int, ...]:
    return tuple(seat for seat in (*range(seller + 1, seats), *range(seller)) if seat not in left)


def open_sealed_bids(state: State, bids: tuple[tuple[int, Items], ...]) -> State:
    """Lay every actor's bid on the table in one step. Each must have passed `legal.check_bid`."""
    history = state.history + tuple(starmap(events.BidMade, bids))
    turn = state.turn.with_bids(bids)
    return _call_close(state.but(history=history, turn=turn))


def _bid(state: State, seat: int, items: Items) -> State:
    legal.check_bid(state, seat, items)
    state = state.noting(events.BidMade(seat, items), state.turn.with_bids(((seat, items),)))
    if len(state.actors) > 1:
        return state.awaiting(state.phase, *without(state.actors, seat))
    return _call_bids(state)


# 5. Close


def _call_close(state: State) -> State:
    turn = state.turn
    if turn.bids or legal.can_pay_bank(state):
        return state.awaiting(Phase.CLOSE, turn.seller)
    return _end_turn(state.noting(events.LotWentHome(turn.seller, turn.lot)))


def _swap(state: State, buyer: int) -> State:
    seller, lot = state.turn.seller, state.turn.lot
    bid = dict(state.turn.bids).get(buyer)
    if bid is None:
        raise IllegalMove(Message("that player has made no bid"))
    change = bid.minus(lot)
    holdings = list(state.holdings)
    holdings[seller], holdings[buyer] = holdings[seller].plus(change), holdings[buyer].minus(change)
    state = state.noting(events.Swapped(seller, buyer, lot, bid), holdings=tuple(holdings))
    return _call_claims(state, (seller, bid), (buyer, lot))


def _draw(state: State, chance: Chance) -> State:
    seller, lot, fee = state.turn.seller, state.turn.lot, state.bank_fee
    paid = lot.plus(Items(gold=fee))
    bag = state.bank.plus(paid).each()
    drawn = Items.of(bag.pop(chance(len(bag))) for _ in range(lot.size))
    state = state.banking(seller, gives=paid, gets=drawn)
    return _call_claims(state.noting(events.SoldToBank(seller, lot, fee, drawn)), (seller, drawn))


# 6. Insurance claims


def _call_claims(state: State, *receipts: tuple[int, Items]) -> State:
    claims = insurance.open_claims(state, receipts)
    if not claims:
        return _end_turn(state)
    state = state.but(turn=state.turn._replace(claims=claims))
    return state.awaiting(Phase.CLAIM, claims[0][0])


# The end


def _stop_trading(state: State) -> State:
    return _call_grids(state.but(turn=Turn(state.turn.seller)))


def _call_grids(state: State) -> State:
    due = [seat for seat in state.in_play if not state.grids[seat]]
    if due and "ratings" in state.rules.extensions:
        return state.awaiting(Phase.GRIDS, *due)
    return state.awaiting(Phase.SHOW)


def show(state: State, valuations: Mapping[int, int]) -> State:
    """Turn up every valuation that anyone still at the table can show."""
    for seat in sorted(valuations):
        if state.valuations[seat] is None:
            state = _face_up(state, events.ValuationShown(seat, valuations[seat]))
    return state.awaiting(Phase.REDRAW if None in state.valuations else Phase.OVER)


def _redraw(state: State, chance: Chance) -> State:
    unseen = [value for value in VALUATIONS if value not in state.valuations + state.spares]
    unknown = [seat for seat in state.seats if state.valuations[seat] is None]
    for seat in unknown:
        drawn = unseen.pop(chance(len(unseen)))
        state = _face_up(state, events.ValuationShown(seat, drawn, redrawn=True))
    return state.but(redrawn=frozenset(unknown)).awaiting(Phase.OVER)


def _face_up(state: State, shown: events.ValuationShown) -> State:
    return state.noting(shown, valuations=replaced(state.valuations, shown.seat, shown.valuation))


# A player who leaves


def leave(state: State, leavers: Mapping[int, int | None]) -> State:
    """Take seats out of play: each with its valuation if it resigned, or None if it was dropped."""
    for seat, valuation in sorted(leavers.items()):
        state = insurance.give_back(state, seat).but(left=state.left | {seat})
        if valuation is not None and state.valuations[seat] is None:
            state = state.but(valuations=replaced(state.valuations, seat, valuation))
        state = state.noting(events.Left(seat, valuation))
    if state.phase in (Phase.SHOW, Phase.REDRAW, Phase.OVER):
        return state
    if state.phase is Phase.GRIDS or len(state.in_play) < 2:
        return _stop_trading(state)
    if state.phase is Phase.SPARE and None in leavers.values():
        return _begin_turn(state, state.first_seller)
    if state.phase in (Phase.FIRST_SELLER, Phase.SPARE):
        return state
    return _go_on_without_leavers(state)


def _go_on_without_leavers(state: State) -> State:
    turn = state.turn
    if state.phase is Phase.CLAIM:
        return _call_claims(state, *turn.claims)
    if turn.seller in state.left:
        if turn.lot != NOTHING:
            state = state.noting(events.LotWentHome(turn.seller, turn.lot))
        return _end_turn(state)
    if state.phase is Phase.PEEK and turn.peeked in state.left:
        return state.but(turn=turn._replace(peeked=None)).awaiting(Phase.LOT, turn.seller)
    if state.phase in (Phase.SEALED_BIDS, Phase.OPEN_BID, Phase.CLOSE):
        bids = tuple(bid for bid in turn.bids if bid[0] not in state.left)
        return _call_bids(state.but(turn=turn._replace(bids=bids)))
    return state
