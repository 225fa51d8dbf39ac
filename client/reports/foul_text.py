"""Describes a log's entries and the fouls among them, for `carats audit` and the web page.

A payload may be anything at all, since a cheat wrote some of them.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from carats.client.text.lessons import PHASE_TEXTS
from carats.client.text.phrases import moment
from carats.errors import CaratsError
from carats.messages import Message, Plural, Text, clauses, joined
from carats.moves import Accept, Bid, Claim, Decline, Insure, Move, Rate, SellToBank, TakeOption
from carats.narration import card_words
from carats.protocol.audit import Report
from carats.protocol.crypto import curve, deal
from carats.protocol.evidence import Deviation, Evidence
from carats.protocol.table import steps
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Referee
from carats.protocol.wire import text
from carats.protocol.wire.encoding import array, fields, number
from carats.protocol.wire.entries import SIGNATURE_BYTES, Entry
from carats.rules import HAND_SIZE
from carats.state import Phase, State


def entry_objects(referee: Referee) -> Iterator[dict[str, Any]]:
    """Yield every entry that the referee took, in order, as an object for JSON."""
    positions = {p.prev: p for p in referee.positions}
    for entry in referee.entries.values():
        move = _move_in(entry, positions.get(entry.prev))
        yield {
            "table": entry.table.hex(),
            "id": entry.id.hex(),
            "author": entry.author.hex(),
            "name": str(referee.name_of(entry.author)),
            "step": entry.step,
            "prev": entry.prev.hex() or None,
            "kind": entry.kind,
            "payload": _jsonable(entry.payload),
            "meaning": str(move) if move else None,
            "signature": entry.raw[-SIGNATURE_BYTES:].hex(),
        }


def _jsonable(value: object, longest_blob: int | None = None) -> Any:
    """Return a payload with its bytes as hex, cut after `longest_blob` bytes if that is given."""
    if isinstance(value, bytes):
        kept = value[:longest_blob]
        return kept.hex() + "..." * (kept != value)
    if isinstance(value, list):
        return [_jsonable(element, longest_blob) for element in value]
    if isinstance(value, dict):
        return {
            str(_jsonable(key)): _jsonable(element, longest_blob) for key, element in value.items()
        }
    return value


def _move_in(entry: Entry, position: Position | None) -> Message | None:
    """Describe the move that an entry makes, legal or not. Return None if it holds no move."""
    if position is None:
        return None
    try:
        if entry.kind == "offer":
            return _offer_words(entry, position)
        if entry.kind == "peek":
            target = steps.read_seat(fields(entry.payload, "seat", "key")[0])
            owner = _seat_words(position.state, target)
            return Message("a peek at the valuation of {owner}", owner=owner)
        if entry.kind == "reveal" and position.call is Call.REVEAL:
            choice = fields(entry.payload, "salt", "choice")[1]
            return _move_words(position.state, steps.read_choice(position.state.phase, choice))
        if entry.kind in steps.MOVE_KINDS:
            return _move_words(position.state, steps.read_plain(entry.kind, entry.payload))
    except CaratsError:
        pass
    return None


def _grid_words(move: Move) -> Message:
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
    return Message("the grid {grid}", grid=_grid_words(move))


def _offer_words(entry: Entry, position: Position) -> Message:
    cards, _, lot = fields(entry.payload, "cards", "show", "lot")
    slot, key = array(array(cards, 1, HAND_SIZE)[0], 2)
    seat = position.seating.seat_of(entry.author)
    items = steps.read_items(lot)
    if seat is None or not position.dealt:
        return Message("a lot of {items}", items=items)
    card = position.try_open(
        deal.card_of(seat, number(slot, HAND_SIZE - 1)), curve.read_scalar(key)
    )
    if card is None:
        return Message("a lot of {items}, with a key that opens no card", items=items)
    words = card_words(position.state, card, seat)
    return Message("a lot of {items} (card: {card})", items=items, card=words)


# Fouls

_LONGEST_PAYLOAD = 160
_ONE_ONLY = Message("one entry there, and never a second")

_OWED_OUTSIDE_STEPS = {
    "start": Message("one start, of distinct players and as many as the table's rules allow"),
    "resign": Message("one resignation, with its own seed, its true last step and all its ballots"),
    "disclose": Message("the seed that it committed to when it joined"),
    "ballot": Message("one well-formed ballot a round, for a motion with a majority"),
    "challenge": Message("a challenge only of cards that do not open, with its own seed"),
    "complain": Message("a complaint only of a peek that was answered falsely"),
}
_OWED_FOR_CALL = {
    Call.SHUFFLE: Message("both decks, locked and sorted, with no card twice"),
    Call.RELOCK: Message("the cards in use, each under a key of its own"),
    Call.KEYS: Message("its keys to the other seats' cards"),
    Call.SPARE: Message("its key to the spare card"),
    Call.ANSWER: Message("the key to its valuation, sealed for the player who paid"),
    Call.COMMIT: Message("the hash of a sealed choice"),
    Call.SHOW: Message("the key that opens its valuation"),
    Call.VOUCH: Message("the key that it saw when it peeked at a dropped seat"),
}


class FoulDescription(NamedTuple):
    """Who cheated and when, what they signed, what they owed, and the entries that prove it."""

    name: Text
    when: Text
    reason: Text
    signed: Text
    owed: Text
    entries: tuple[Text, ...]


def describe_fouls(report: Report) -> list[FoulDescription]:
    """Put each foul that an audit found into words."""
    return [_describe_foul(report.referee, evidence) for evidence in report.evidence]


def _describe_foul(referee: Referee, evidence: Evidence) -> FoulDescription:
    foul, position, entry = evidence.foul, evidence.position, evidence.foul.entry
    signed = _signed_words(entry, position)
    for twin in evidence.twins:
        signed = Message("{one}; and also {other}", one=signed, other=_signed_words(twin, position))
    return FoulDescription(
        referee.name_of(entry.author),
        _describe_moment(referee, entry, position),
        foul.reason,
        signed,
        _ONE_ONLY if evidence.twins else _owed(evidence),
        tuple(_cite_entry(referee, cited) for cited in (entry, *foul.also)),
    )


def _describe_moment(referee: Referee, entry: Entry, position: Position | None) -> Text:
    if position:
        return Message("{moment}, at step {step}", moment=moment(position.state), step=entry.step)
    if entry.step:
        return Message("at step {step}, which the game never reached", step=entry.step)
    if referee.state is None or entry.kind in ("join", "start"):
        return Message("in the lobby")
    stop = moment(referee.state)
    return Message("with a `{kind}`, and play stopped {moment}", kind=entry.kind, moment=stop)


def _cite_entry(referee: Referee, entry: Entry) -> Text:
    cited = {"id": entry.id.hex(), "kind": entry.kind, "name": referee.name_of(entry.author)}
    if entry.step:
        return Message("{id} (`{kind}` by {name}, step {step})", step=entry.step, **cited)
    return Message("{id} (`{kind}` by {name})", **cited)


def _signed_words(entry: Entry, position: Position | None) -> Text:
    if meaning := _move_in(entry, position):
        return meaning
    payload = json.dumps(_jsonable(entry.payload, longest_blob=4))
    shown = text.printable(payload, _LONGEST_PAYLOAD) + "..." * (len(payload) > _LONGEST_PAYLOAD)
    return Message("`{kind}` {payload}", kind=entry.kind, payload=shown)


def _owed(evidence: Evidence) -> Text:
    """Say what the culprit should have signed."""
    entry, position, seat = evidence.foul.entry, evidence.position, evidence.seat
    if position is None or seat is None or entry.kind in _OWED_OUTSIDE_STEPS:
        return _OWED_OUTSIDE_STEPS.get(entry.kind, _ONE_ONLY)
    if seat not in position.owing:
        return Message("nothing in this step")
    if position.call is Call.TOSS:
        last = position.links[seat].hex()[:8]
        return Message("the link whose hash is its last one, {last}...", last=last)
    if position.call is Call.REVEAL:
        return _describe_sealed_choice(position, seat, evidence.sealed)
    if position.call is Call.MOVE:
        return _describe_legal_move(position, seat)
    if evidence.deviation:
        return _from_seed(position, evidence.deviation)
    return _OWED_FOR_CALL.get(position.call, Message("an empty `{call}`", call=position.call))


def _describe_legal_move(position: Position, seat: int) -> Text:
    state = position.state
    facts = Message("it held {items}", items=state.holdings[seat])
    if state.phase is Phase.OPTION:
        facts = Message("the dice gave: {option}", option=state.turn.option)
    elif state.phase is Phase.CLAIM:
        gems, size = state.turn.claims[0][1], state.insurance[seat]
        facts = Message("it received {gems}, with a size {size} card", gems=gems, size=size)
    return clauses([PHASE_TEXTS[state.phase].owed, facts])


def _describe_sealed_choice(position: Position, seat: int, sealed: Move | None) -> Text:
    step = position.commitments[seat].step
    if sealed is None:
        legal = _describe_legal_move(position, seat)
        return Message("the choice that it sealed in step {step}: {legal}", step=step, legal=legal)
    what = sealed.items if isinstance(sealed, Bid) else _grid_words(sealed)
    return Message("what it sealed in step {step}, which was {what}", step=step, what=what)


def _from_seed(position: Position, deviation: Deviation) -> Text:
    """Say how an entry of the deal differs from what its author's seed gives."""
    total, missing, moved = deviation
    count = total if missing else moved
    things = Plural("{count} key", "{count} keys", count)
    if position.call in (Call.SHUFFLE, Call.RELOCK):
        things = Plural("{count} locked card", "{count} locked cards", count)
    if not missing:
        return Message("the order that its own seed gives: {things} changed places", things=things)
    left = {"some": len(missing), "all": things, "one": missing[0].hex()[:8]}
    return Message("what its own seed gives: it left out {some} of {all}, such as {one}...", **left)
