"""What a game's entries show beyond its verdict, worked out so that a report need only word it."""

from collections import Counter
from typing import NamedTuple

from carats import legal
from carats.moves import Move
from carats.protocol.crypto import deal
from carats.protocol.table import steps
from carats.protocol.table.faults import Foul
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Referee
from carats.protocol.wire.encoding import blob, fields
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.state import Phase


class Deviation(NamedTuple):
    """How the points or keys of an entry in the deal differ from those that its seed gives."""

    total: int
    missing: list[bytes]
    misplaced: int


class Evidence(NamedTuple):
    """A foul, with the facts that a report needs to explain it."""

    foul: Foul
    seat: int | None  # None for an author without a seat.
    position: Position | None  # None outside the steps, or in one that the game never reached.
    twins: list[Entry]  # What else the author signed, where it may sign only once.
    sealed: Move | None = None  # In a `reveal` step, what the seat had really committed to.
    deviation: Deviation | None = None


def is_signer_in_doubt(referee: Referee, foul: Foul) -> bool:
    """Whether a foul could be the work of somebody to whom its seat was handed over.

    It could not if the seat never left its machine, or if the foul is the seat's one entry for a
    step that it owed before it was handed over.
    """
    found = of_foul(referee, foul)
    handovers = [] if found.seat is None else referee.handovers.of_seat(found.seat)
    if (first := next(filter(referee.handovers.left_its_machine, handovers), None)) is None:
        return False
    position = found.position
    if found.twins or position is None or found.seat not in position.owing:
        return True
    is_earlier = position.step <= max(first.last_step, position.layout.keys_step)
    return foul.entry.kind == "ballot" or not is_earlier


def of_foul(referee: Referee, foul: Foul) -> Evidence:
    entry, positions = foul.entry, referee.positions
    seat = referee.seat_of(entry.author)
    position = positions[entry.step - 1] if 0 < entry.step <= len(positions) else None
    found = Evidence(foul, seat, position, [e for e in foul.also if _are_for_same_turn(entry, e)])
    if position is None or seat is None or seat not in position.owing:
        return found
    if position.call is Call.REVEAL:
        return found._replace(sealed=_find_sealed_move(position, seat, entry))
    if position.call.is_seeded and seat in referee.seeds:
        honest = position.honest_payload(seat, referee.seeds[seat])
        return found._replace(deviation=_deviation(_values(entry.payload), _values(honest)))
    return found


def _are_for_same_turn(one: Entry, other: Entry) -> bool:
    same_place = (one.author, one.step) == (other.author, other.step)
    return same_place and (one.kind == other.kind or (one.step > 0 and other.kind != "ballot"))


def _find_sealed_move(position: Position, seat: int, reveal: Entry) -> Move | None:
    try:
        salt = blob(fields(reveal.payload, "salt", "choice")[0])
    except Malformed:
        return None
    moves = legal.moves(position.state, seat, ())
    return steps.committed_move(position.commitments[seat], salt, moves)


def _deviation(signed: list[bytes], owed: list[bytes]) -> Deviation | None:
    if len(signed) != len(owed) or signed == owed:
        return None
    misplaced = sum(one != other for one, other in zip(signed, owed, strict=True))
    return Deviation(len(owed), [value for value in owed if value not in signed], misplaced)


def _values(payload: object) -> list[bytes]:
    """Return the locked cards and the keys that an entry's payload holds."""
    if not isinstance(payload, dict):
        return []
    parts = [payload.get(name) for name in (*deal.DECK_NAMES, "keys", "key")]
    flat = [value for part in parts for value in (part if isinstance(part, list) else [part])]
    return [value for value in flat if isinstance(value, bytes)]


class Tally(NamedTuple):
    """Counts of the entries in the steps that the referee has closed."""

    by_call: Counter[Call]
    grids: int  # The `reveal` entries that are not bids.
    dealing: int  # Those that a seed dictates.
    redone: int  # Of these, the ones that were compared with their seed.


def tally(referee: Referee) -> Tally:
    """Count the entries of the closed steps by call, and those checked against a seed."""
    closed = [(p, *pair) for p in referee.positions[:-1] for pair in referee.entries_at(p).items()]
    dealing = [(seat, entry) for p, seat, entry in closed if p.call.is_seeded]
    # A seat that has fouled may have strayed from its seed, and is then checked no further.
    seeds, culprits = referee.seeds, {foul.entry.author for foul in referee.fouls}
    return Tally(
        Counter(p.call for p, _, _ in closed),
        sum(p.call is Call.REVEAL and p.state.phase is Phase.GRIDS for p, _, _ in closed),
        len(dealing),
        sum(seat in seeds and entry.author not in culprits for seat, entry in dealing),
    )
