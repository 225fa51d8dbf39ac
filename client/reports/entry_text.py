"""Entries made readable. A payload may be anything at all, since a cheat wrote some of them."""

from collections.abc import Iterator
from typing import Any

from carats.errors import CaratsError
from carats.messages import Message, Text, joined
from carats.moves import Accept, Bid, Claim, Decline, Insure, Move, Rate, SellToBank, TakeOption
from carats.narration import card_words
from carats.protocol.crypto import curve, deal
from carats.protocol.table import payloads
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Referee
from carats.protocol.wire.encoding import array, fields, number
from carats.protocol.wire.entries import SIGNATURE_BYTES, Entry
from carats.rules import HAND_SIZE
from carats.state import State


def entry_objects(referee: Referee) -> Iterator[dict[str, Any]]:
    """Every entry that the referee took, in the order that it did, as JSON can hold it."""
    positions = {p.prev: p for p in referee.positions}
    for entry in referee.entries.values():
        move = meaning(entry, positions.get(entry.prev))
        yield {
            "table": entry.table.hex(),
            "id": entry.id.hex(),
            "author": entry.author.hex(),
            "name": str(referee.name_of(entry.author)),
            "step": entry.step,
            "prev": entry.prev.hex() or None,
            "kind": entry.kind,
            "payload": plain(entry.payload),
            "meaning": str(move) if move else None,
            "signature": entry.raw[-SIGNATURE_BYTES:].hex(),
        }


def plain(value: object, longest_blob: int | None = None) -> Any:
    """With bytes as hex, cut after `longest_blob` bytes if that is given."""
    if isinstance(value, bytes):
        kept = value[:longest_blob]
        return kept.hex() + "..." * (kept != value)
    if isinstance(value, list):
        return [plain(element, longest_blob) for element in value]
    if isinstance(value, dict):
        return {str(plain(key)): plain(element, longest_blob) for key, element in value.items()}
    return value


def meaning(entry: Entry, position: Position | None) -> Message | None:
    """The move that an entry makes, legal or not; None if it holds no move that can be read."""
    if position is None:
        return None
    try:
        if entry.kind == "offer":
            return _offer_words(entry, position)
        if entry.kind == "peek":
            target = payloads.read_seat(fields(entry.payload, "seat", "key")[0])
            owner = _seat_words(position.state, target)
            return Message("a peek at the valuation of {owner}", owner=owner)
        if entry.kind == "reveal" and position.call is Call.REVEAL:
            choice = fields(entry.payload, "salt", "choice")[1]
            return _move_words(position.state, payloads.read_choice(position.state.phase, choice))
        if entry.kind in payloads.MOVE_KINDS:
            return _move_words(position.state, payloads.read_plain(entry.kind, entry.payload))
    except CaratsError:
        pass
    return None


def grid_words(move: Move) -> Message:
    assert isinstance(move, Rate)
    return joined(" > ", move.grid)


def _seat_words(state: State, seat: int) -> Text:
    return state.names[seat] if seat in state.seats else Message("an empty seat")


def _move_words(state: State, move: Move) -> Message:
    match move:
        case Bid(items):
            return Message("a bid of {items}", items=items)
        case Accept(seat):
            return Message("a swap for the bid of {bidder}", bidder=_seat_words(state, seat))
        case Claim(gems):
            return Message("a claim that sheds {gems}", gems=gems)
        case Insure(size):
            return Message("a purchase of the size {size} insurance card", size=size)
        case SellToBank():
            return Message("a sale to the bank")
        case TakeOption():
            return Message("the option taken")
        case Decline():
            return Message("a refusal")
    return Message("the grid {grid}", grid=grid_words(move))


def _offer_words(entry: Entry, position: Position) -> Message:
    cards, _, lot = fields(entry.payload, "cards", "show", "lot")
    slot, key = array(array(cards, 1, HAND_SIZE)[0], 2)
    seat = position.seating.seat_of(entry.author)
    items = payloads.read_items(lot)
    if seat is None or not position.dealt:
        return Message("a lot of {items}", items=items)
    card = position.peep(deal.card_of(seat, number(slot, HAND_SIZE - 1)), curve.read_scalar(key))
    if card is None:
        return Message("a lot of {items}, with a key that opens no card", items=items)
    words = card_words(position.state, card, seat)
    return Message("a lot of {items} (card: {card})", items=items, card=words)
