"""One entry, judged in the position that its `prev` names.

`judge` returns what the entry contributes to its step, for `carats.protocol.steps` to apply.
"""

from collections.abc import Callable
from typing import Any

from carats import turn
from carats.errors import IllegalMove
from carats.moves import Move, Offer, Peek
from carats.protocol import curve, deal, payloads, sealing, toss
from carats.protocol.deal import Place
from carats.protocol.faults import Fouled
from carats.protocol.position import PeekRecord, Position
from carats.protocol.wire.encoding import array, blob, fields, flag, number
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.rules import HAND_SIZE


def judge(position: Position, seat: int, entry: Entry) -> Any:
    """Raises `Fouled`, or `Spoiled` if the entry shows a card that the table has already seen."""
    kinds = payloads.MOVE_KINDS if position.call == "move" else (position.call,)
    try:
        if seat not in position.owing:
            raise Fouled(entry, f"signed `{entry.kind}` in a step in which it owed nothing")
        if entry.kind == "complain":
            raise _settle_complaint(position, seat, entry)
        if entry.kind not in kinds:
            raise Fouled(entry, f"signed `{entry.kind}` where it owed `{position.call}`")
        return _READERS[position.call](position, seat, entry)
    except Malformed as error:
        raise Fouled(entry, f"a bad `{entry.kind}`: {error}") from None
    except IllegalMove as error:
        raise Fouled(entry, f"an illegal `{entry.kind}`: {error}") from None


def _nothing(position: Position, seat: int, entry: Entry) -> None:
    fields(entry.payload)


def _shuffle(position: Position, seat: int, entry: Entry) -> deal.Decks:
    return deal.read_decks(entry.payload, position.layout.sizes, shuffled=True)


def _relock(position: Position, seat: int, entry: Entry) -> deal.Decks:
    return deal.read_decks(entry.payload, position.layout.in_use, shuffled=False)


def _keys_to(places: list[Place], entry: Entry) -> dict[Place, int]:
    [keys] = fields(entry.payload, "keys")
    return dict(zip(places, map(curve.read_scalar, array(keys, len(places))), strict=True))


def _keys(position: Position, seat: int, entry: Entry) -> dict[Place, int]:
    return _keys_to(position.layout.handed_out_by(seat), entry)


def _link(position: Position, seat: int, entry: Entry) -> bytes:
    link = blob(*fields(entry.payload, "link"))
    if (
        toss.link_before(entry.table, entry.author, position.tosses + 1, link)
        != position.links[seat]
    ):
        raise Fouled(entry, "its toss link is not the next one of its chain")
    return link


def _key(position: Position, seat: int, entry: Entry) -> int:
    return curve.read_scalar(*fields(entry.payload, "key"))


def _move(position: Position, seat: int, entry: Entry) -> Position:
    shown: tuple[int, ...] = ()
    move: Move
    if entry.kind == "offer":
        position, move, shown = _offer(position, seat, entry)
    elif entry.kind == "peek":
        target, key = fields(entry.payload, "seat", "key")
        move = Peek(payloads.read_seat(target))
        record = PeekRecord(entry, seat, move.seat, sealing.read_peek_key(key))
        position = position._replace(peeks=(*position.peeks, record))
    else:
        move = payloads.read_plain(entry.kind, entry.payload)
    return position._replace(state=turn.play(position.state, seat, move, shown))


def _offer(position: Position, seat: int, entry: Entry) -> tuple[Position, Offer, tuple[int, ...]]:
    cards, show, lot = fields(entry.payload, "cards", "show", "lot")
    pairs = [array(pair, 2) for pair in array(cards, 1, HAND_SIZE if flag(show) else 1)]
    places = [deal.card_of(seat, number(slot, HAND_SIZE - 1)) for slot, _ in pairs]
    if len(set(places) - position.spent) < len(places):
        raise IllegalMove("that card has been played")
    faces = {
        place: position.open(place, curve.read_scalar(key))
        for place, (_, key) in zip(places, pairs, strict=True)
    }
    position = position.seeing(faces)._replace(spent=position.spent | {places[0]})
    offer = Offer(faces[places[0]], payloads.read_items(lot))
    return position, offer, tuple(sorted(faces.values())) if show else ()


def _answer(position: Position, seat: int, entry: Entry) -> Entry:
    blob(fields(entry.payload, "envelope")[0], sealing.ENVELOPE_BYTES)
    return entry


def peeked_key(peek: PeekRecord, secret: bytes) -> int:
    assert peek.answer is not None
    return curve.read_scalar(
        sealing.unseal(peek.answer.payload["envelope"], secret, peek.request.id)
    )


def _settle_complaint(position: Position, seat: int, entry: Entry) -> Fouled:
    """The asker's private key shows what the envelope held, so one of the two is at fault."""
    secret = blob(*fields(entry.payload, "secret"))
    for peek in position.peeks:
        if peek.asker == seat and peek.answer and peek.key == sealing.peek_key(secret):
            try:
                position.open(deal.valuation_of(peek.target), peeked_key(peek, secret))
            except Malformed as error:
                return Fouled(
                    peek.answer, f"a false answer to a peek: {error}", peek.request, entry
                )
            return Fouled(entry, "complained of a peek that was answered truly", peek.answer)
    return Fouled(entry, "complained with a key that belongs to no answered peek of its own")


def _commit(position: Position, seat: int, entry: Entry) -> Entry:
    blob(*fields(entry.payload, "hash"))
    return entry


def _reveal(position: Position, seat: int, entry: Entry) -> Move:
    salt, choice = fields(entry.payload, "salt", "choice")
    move = payloads.read_choice(position.state.phase, choice)
    commit = position.commitments[seat]
    sealed = sealing.commitment(entry.table, commit.step, entry.author, blob(salt), choice)
    if sealed != commit.payload["hash"]:
        raise Fouled(entry, "its reveal does not match its commitment", commit)
    turn.play(position.state, seat, move)
    return move


def _show(position: Position, seat: int, entry: Entry) -> dict[Place, int]:
    place = deal.valuation_of(seat)
    return {place: position.open(place, _key(position, seat, entry))}


def _vouch(position: Position, seat: int, entry: Entry) -> dict[Place, int]:
    places = [deal.valuation_of(peek.target) for peek in position.vouching(seat)]
    return {place: position.open(place, key) for place, key in _keys_to(places, entry).items()}


_READERS: dict[str, Callable[[Position, int, Entry], Any]] = {
    "confirm": _nothing,
    "shuffle": _shuffle,
    "relock": _relock,
    "keys": _keys,
    "toss": _link,
    "spare": _key,
    "move": _move,
    "answer": _answer,
    "commit": _commit,
    "reveal": _reveal,
    "show": _show,
    "vouch": _vouch,
    "done": _nothing,
}
