"""The verdict on a table, from its referee (`report`) or from copies of its log (`audit`).

A referee keeps the first entry that it hears from a seat for a step. A loser could sign a second
one, and put it first in a log. The game that everybody finished is still in that log, because each
step's entries name the hash of those before them, so the audit searches for it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain, islice, product
from typing import Any, NamedTuple

from carats import scoring
from carats.extensions.sharks import tokens
from carats.items import GOLD, Items
from carats.messages import Message, Text
from carats.protocol import evidence
from carats.protocol.crypto import work
from carats.protocol.evidence import Evidence
from carats.protocol.table import deal_proofs, steps, stored_tables, votes
from carats.protocol.table.deal_proofs import DealProofs
from carats.protocol.table.faults import Fouled, Spoiled
from carats.protocol.table.handovers import Handover
from carats.protocol.table.lobby import Lobby, Opening, Seating, listed_in
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Referee
from carats.protocol.table.votes import Motion, Resignation
from carats.protocol.wire import entries, records
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed, NotALog
from carats.state import State

# Several cheats together can offer endless ways to close a step, so the search gives up after
# these many. An honest player's own log needs no search, since it has the game in order.
_MOST_COMBINATIONS = 200_000
_MOST_POSITIONS = 2_000
_MOST_STARTS = 8


class Verdict(Enum):
    """What an audit concludes about a game, from the worst to the best."""

    CHEATED = "cheated"
    DAMAGED = "damaged"
    UNFINISHED = "unfinished"
    PARTIAL = "partial"
    FAIR = "fair"

    @property
    def exit_status(self) -> int:
        return {"cheated": 1, "damaged": 1, "unfinished": 3, "partial": 3, "fair": 0}[self.value]


@dataclass(frozen=True)
class Copy:
    """One log file, as far as it can be read."""

    name: str
    table: bytes | None  # None if no entry survives.
    entries: list[Entry]
    damage: list[Message]
    torn: Message | None


def read_copy(name: str, data: bytes) -> Copy:
    """Read a log's entries, and note its damage. Raises `NotALog` if it is not a log at all."""
    contents = records.decode(data, records.LOG)
    damage: dict[int, Text] = dict.fromkeys(contents.damage, Message("unreadable bytes"))
    found: dict[int, Entry] = {}
    for offset, raw in contents.records:
        try:
            found[offset] = entries.parse(raw)
        except Malformed as error:
            damage[offset] = error.message
    if not found and not damage and contents.torn is None:
        raise NotALog(Message("the log is cut off after its header, and holds no entry"))
    tables = Counter(entry.table for entry in found.values())
    table = tables.most_common(1)[0][0] if tables else None
    strays = [offset for offset, entry in found.items() if entry.table != table]
    damage |= dict.fromkeys(strays, Message("an entry of another table"))

    def at(offset: int, fault: Text) -> Message:
        return Message("{log}, at byte {offset}: {fault}", log=name, offset=offset, fault=fault)

    own = [entry for entry in found.values() if entry.table == table]
    torn = None if contents.torn is None else at(contents.torn, Message("the last record is torn"))
    return Copy(name, table, own, [at(offset, damage[offset]) for offset in sorted(damage)], torn)


def by_table(copies: Iterable[Copy]) -> list[list[Copy]]:
    """Return the copies of each table together, for `audit`.

    A copy with no entry left goes with the only table, if there is just one. A table that was
    started twice, and has a finished game for each start, comes once for each of those games.
    """
    groups: dict[bytes | None, list[Copy]] = {}
    for copy in copies:
        groups.setdefault(copy.table, []).append(copy)
    nameless = groups.pop(None, [])
    if len(groups) == 1:
        return _by_game([*next(iter(groups.values())), *nameless])
    games = (each for group in groups.values() for each in _by_game(group))
    return [*games, *([copy] for copy in nameless)]


def _by_game(copies: list[Copy]) -> list[list[Copy]]:
    """Return one table's copies once for each start that led to a game with no drop, its own first.

    An opener can sign a second `start` for seats of its own, and play a whole game with them.
    Nothing shows which game is the real one, so neither may hide the other.
    """
    starts = {entry.id for copy in copies for entry in copy.entries if entry.kind == "start"}
    firsts: dict[bytes, Copy] = {}
    for copy in copies if len(starts) > 1 and len(copies) > 1 else ():
        if (end := audit([copy]).referee.checked) and not end.dropped:
            firsts.setdefault(end.seating.start.id, copy)
    ordered = ([first, *(c for c in copies if c is not first)] for first in firsts.values())
    return list(ordered) or [copies]


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    referee: Referee
    state: State | None  # As far as the game is sound.
    result: scoring.Result | None
    absent: tuple[str, ...]
    damage: tuple[Message, ...]

    @property
    def evidence(self) -> list[Evidence]:
        return [evidence.of_foul(self.referee, foul) for foul in self.referee.fouls]

    @property
    def proven(self) -> list[str]:
        """The seats whose proofs check."""
        proofs = self._checked_proofs()
        return [self.referee.seated[seat].name for seat in proofs.proven] if proofs else []

    @property
    def proof_count(self) -> tuple[int, int]:
        """How many proofs are good, and how many the log holds."""
        proofs = self._checked_proofs()
        return proofs.count if proofs else (0, 0)

    def _checked_proofs(self) -> DealProofs | None:
        """Check the proofs that the verdict did not need, which is most of them."""
        if (game := self.referee.game) is None:
            return None
        work.run(game.proofs.checks())
        return game.proofs

    def to_json(self) -> dict[str, Any]:
        referee, state, result = self.referee, self.state, self.result
        culprits = [
            {"name": str(referee.name_of(e.author)), "entry": e.id.hex(), "reason": str(reason)}
            for e, reason, _ in referee.fouls
        ]
        return {
            "verdict": self.verdict.value,
            "table": referee.table.hex() or None,
            "entries": sum(referee.is_party(entry.author) for entry in referee.entries.values()),
            "winners": [state.names[seat] for seat in result.winners] if state and result else [],
            "culprits": culprits,
            "absent": list(self.absent),
            "proven": self.proven,
            "handovers": [_handover_json(referee, each) for each in referee.handovers.in_order()],
            "players": [_player_json(self, state, seat) for seat in state.seats] if state else [],
            "bank": _counts_by_colour(state, state.bank) if state else None,
        }


def _handover_json(referee: Referee, handover: Handover) -> dict[str, Any]:
    guests, machine = referee.seated, referee.handovers.machine_of(handover)
    return {
        "name": guests[handover.seat].name,
        "step": handover.step,
        "to": "code" if handover.consent is None else "bot",
        "machine": None if machine is None else guests[machine].name,
        "taken_by": [takeover.name for takeover in referee.handovers.takeovers_of(handover)],
    }


def _player_json(report: Report, state: State, seat: int) -> dict[str, Any]:
    referee, result = report.referee, report.result
    guest = referee.seated[seat]
    return {
        "name": state.names[seat],
        "colour": str(state.colours[seat]),
        "valuation": state.valuations[seat],
        "bonus": result.bonuses[seat] if result else None,
        "score": result.scores[seat] if result else None,
        "rank": result.ranks[seat] if result else None,
        "holdings": _counts_by_colour(state, state.holdings[seat]),
        "balance": tokens(result.balances[seat]) if result and result.balances else None,
        "bot": referee.is_played_by_bot(guest),
        "owner": referee.owner_name(guest),
    }


def _counts_by_colour(state: State, items: Items) -> dict[str, int]:
    return {str(colour): items[colour] for colour in (*sorted(state.colours), GOLD)}


def audit(copies: Sequence[Copy]) -> Report:
    """Judge the copies of one table as one set of entries."""
    table, heard = copies[0].table or b"", [entry for copy in copies for entry in copy.entries]
    referee = _hear(table, heard)
    has_drop = referee.checked is not None and bool(referee.checked.dropped)
    is_contested = bool(referee.fouls) or (has_drop and len(copies) > 1)
    end = _standing_end(referee, copies) if is_contested else None
    damage = [line for copy in copies for line in (*copy.damage, copy.torn) if line]
    if end and end is not referee:
        referee = _hear(table, [*end.entries.values(), *heard])
    hole = _hole(referee)
    found = report(referee)
    if is_contested and end is None:
        found = replace(found, result=None)
        if not referee.fouls:
            damage.append(Message("the copies end differently, each with other seats dropped"))
            found = replace(found, verdict=Verdict.UNFINISHED, absent=())
    altered = all(copy.damage for copy in copies)
    torn = all(copy.damage or copy.torn for copy in copies)
    if found.verdict is not Verdict.CHEATED and (
        altered or hole or (torn and found.verdict is Verdict.FAIR)
    ):
        found = replace(found, verdict=Verdict.DAMAGED, absent=())
    return replace(found, damage=(*damage, *hole))


def _standing_end(referee: Referee, copies: Sequence[Copy]) -> Referee | None:
    """Return a referee that has reached the end whose scores stand, if any end does.

    A cheat who signs a step twice can hide the finished game from a referee that hears the wrong
    entry first. So the entries are heard again, in the orders that could bring that game out.
    """
    if referee.checked and not referee.checked.dropped:
        return referee
    heard = [entry for copy in copies for entry in copy.entries]
    orders = [copy.entries for copy in copies] if len(copies) > 1 else []
    if referee.lobby.opening and (branch := _finished_game(referee.lobby.opening, heard)):
        proofs = [entry for entry in heard if entry.kind in deal_proofs.KINDS and not entry.step]
        seeds = [entry for entry in heard if (entry.kind, entry.step) == ("disclose", 0)]
        orders.insert(0, [*branch, *proofs, *seeds])
    ends: dict[bytes, Referee] = {}
    for other in chain((_hear(referee.table, order) for order in orders), [referee]):
        if other.checked and not other.checked.dropped:
            return other
        if other.checked:
            ends.setdefault(other.checked.prev, other)
    # Each of several games has dropped somebody, so none stands. Under release 1.1 the first did.
    is_stored = referee.lobby.opening is not None and referee.lobby.opening.is_stored
    return next(iter(ends.values()), None) if len(ends) == 1 or is_stored else None


def _hear(table: bytes, found: Sequence[Entry]) -> Referee:
    """Return a referee that has taken these entries, and run the checks that its verdict needs.

    The seating goes first: a table admits only so many authors, and the players must fit.
    """
    opening = [entry for entry in found if entry.kind == "open"][:1]
    opener = {entry.author for entry in opening}
    start = [e for e in found if (e.kind, e.step) == ("start", 0) and e.author in opener][:1]
    listed: list[bytes] = []
    with suppress(Malformed, IndexError):
        listed = listed_in(start[0])
    joins = (entry for entry in found if entry.id in listed)
    referee = Referee(table, (*opening, *joins, *start, *found))
    work.run(referee.proof_checks())
    return referee


def _hole(referee: Referee) -> list[Message]:
    """Return a line about a missing entry, if the entries in the log show that there was one.

    It may have been cut out of the file, or withheld by the relay. The two look the same.
    """
    if referee.lobby.opening is None and referee.lobby.unplayable is None and referee.entries:
        return [Message("the entry that opened the table is missing")]
    if referee.game and referee.game.chain.fouls:
        return []  # The chain stops at the foul, whatever follows it.
    position = referee.position
    step = position.step if position else 0
    # An honest seat signs `done` only after every earlier step. One seat's word is not enough,
    # or a seat that stalls could pass its own silence off as a hole.
    done = {e.author for e in referee.entries.values() if e.kind == "done" and e.step > step}
    in_play = {position.seating.keys[s] for s in position.state.in_play} if position else done
    if referee.wants_seeds or not done or 2 * len(done & in_play) <= len(in_play):
        return []
    if not step:
        return [Message("an entry of the lobby is missing")]
    return [Message("an entry of step {step} is missing", step=step)]


def report(referee: Referee) -> Report:
    """Return the verdict on the entries that a referee holds."""
    work.run(referee.proof_checks())
    # Once `done` has closed on a sound deal, a foul only names its author.
    position = (referee.checked if referee.fouls else None) or referee.position
    if position is None:
        verdict = Verdict.CHEATED if referee.fouls else Verdict.UNFINISHED
        return Report(verdict, referee, None, None, (), ())
    played_out = position.call is Call.OVER
    if referee.fouls:
        verdict, played_out = Verdict.CHEATED, position is referee.checked
    elif not played_out:
        verdict = Verdict.UNFINISHED
    else:
        whole = referee.checked is not None and not position.dropped
        verdict = Verdict.FAIR if whole else Verdict.PARTIAL
    missing = position.dropped.union(_awaited(referee, position, verdict))
    absent = tuple(position.state.names[seat] for seat in sorted(missing))
    result = scoring.result(position.state) if played_out else None
    return Report(verdict, referee, position.state, result, absent, ())


def _awaited(referee: Referee, tip: Position, verdict: Verdict) -> list[int]:
    """Return the seats that the verdict lists as absent, beside those that were dropped."""
    if verdict in (Verdict.CHEATED, Verdict.FAIR):
        return []
    if tip.seating.opening.is_stored and referee.awaits_proofs:
        return stored_tables.absent_from_keys(tip, referee.entries.values(), referee.awaited)
    if tip.seating.opening.is_stored and referee.wants_seeds:
        return [seat for seat in tip.state.seats if seat not in referee.seeds]
    return referee.awaited


def _finished_game(opening: Opening, entries: Sequence[Entry]) -> list[Entry]:
    """Find the entries of a game in which `done` closed and nobody was dropped, if there is one."""
    if not any(entry.kind == "done" for entry in entries):
        return []
    search = _Search(entries)
    starts = (e for e in search.outside_steps[opening.entry.author] if e.kind == "start")
    confirmed = (start for start in starts if digest("start", start.id) in search.named)
    for start in islice(confirmed, _MOST_STARTS):
        with suppress(Fouled, Malformed):
            lobby, listed = Lobby(), listed_in(start)
            first = [opening.entry, *(entry for entry in entries if entry.id in listed), start]
            for entry in first:
                lobby.take(entry)
            if (seating := lobby.seating()) and (played := search.game_of(seating)):
                return [*first, *played]
    return []


class _Branch(NamedTuple):
    """The positions of one possible game so far, and the entries that led through them."""

    positions: list[Position]
    played: list[Entry]


class _Search:
    """Looks among entries that contradict each other for a game that was played to its end."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.named = {entry.prev for entry in entries}
        self.outside_steps: dict[bytes, list[Entry]] = defaultdict(list)  # By author.
        self._signed: dict[tuple[bytes, int, bytes], list[Entry]] = defaultdict(list)
        # By author, step and round.
        self._ballots: dict[tuple[bytes, int, int], list[tuple[Entry, Motion]]] = defaultdict(list)
        for entry in dict.fromkeys(entries):
            if not entry.step:
                self.outside_steps[entry.author].append(entry)
            elif entry.kind == "ballot":
                with suppress(Malformed):
                    round_number, motion = votes.read_ballot(entry)
                    self._ballots[entry.author, entry.step, round_number].append((entry, motion))
            else:
                self._signed[entry.prev, entry.step, entry.author].append(entry)
        self._resignations: dict[bytes, tuple[int, Resignation]] = {}  # By id, with the seat.
        self._combinations = iter(range(_MOST_COMBINATIONS))
        self._positions = iter(range(_MOST_POSITIONS))

    def game_of(self, seating: Seating) -> list[Entry]:
        """Walk every branch from this seating, depth first, until one is played out."""
        self._resignations = {}
        for seat, guest in enumerate(seating.guests):
            for entry in (e for e in self.outside_steps[guest.key] if e.kind == "resign"):
                with suppress(Fouled, Malformed):
                    self._resignations[entry.id] = seat, Resignation.read(guest, entry)
        pending: list[Iterator[_Branch]] = [iter([_Branch([Position.first(seating)], [])])]
        while pending:
            if (branch := next(pending[-1], None)) is None:
                pending.pop()
            elif branch.positions[-1].call is not Call.OVER:
                pending.append(self._ways_on(branch))
            elif (ballots := self._ballots_for(branch)) is not None:
                return [*branch.played, *ballots]
        return []

    def _ballots_for(self, branch: _Branch) -> list[Entry] | None:
        """Return the ballots that this game's resignations list, and need beside them to count.

        Returns None if a resignation cannot count here, because one of its ballots is missing or
        is a foul, or because its author signed a later step of this game.
        """
        played, positions = branch.played, {each.prev: each for each in branch.positions}
        needed = []
        for seat, resignation in (self._resignations[e.id] for e in played if not e.step):
            author = resignation.entry.author
            if any(e.author == author and e.step > resignation.last_step for e in played):
                return None
            for step, round_number in sorted(resignation.ballots):
                for ballot, motion in self._ballots[author, step, round_number]:
                    at = positions.get(ballot.prev)
                    if at is None or at.step != step or not votes.fault_in(at, seat, motion):
                        needed.append(ballot)
                        break
                else:
                    return None
        return needed

    def _ways_on(self, branch: _Branch) -> Iterator[_Branch]:
        """Yield this history extended by one step, once for each usable choice of entries."""
        position = branch.positions[-1]
        choices = [self._candidate_entries(position, seat) for seat in position.owing]
        ways = {}
        for chosen, _ in zip(product(*choices), self._combinations, strict=False):
            by_seat = dict(zip(position.owing, chosen, strict=True))
            ways[position.next_prev({seat: entry.id for seat, entry in by_seat.items()})] = by_seat
        named = [prev for prev in ways if prev in self.named]
        # No entry names the last position, nor one whose step only a resignation closes.
        may_be_unnamed = position.call is Call.DONE or self._resignations
        for prev in dict.fromkeys([*named, *ways]) if may_be_unnamed else named:
            by_seat = ways[prev]
            if next(self._positions, None) is None:
                return
            with suppress(Fouled, Spoiled, Malformed):
                given = {s: steps.judge(position, s, e) for s, e in by_seat.items() if e.step}
                seeds = {
                    s: self._resignations[e.id][1].seed for s, e in by_seat.items() if not e.step
                }
                after = steps.advance(position, prev, given, seeds)
                yield _Branch([*branch.positions, after], [*branch.played, *by_seat.values()])

    def _candidate_entries(self, position: Position, seat: int) -> list[Entry]:
        resigned = [
            resignation.entry
            for author, resignation in self._resignations.values()
            if author == seat and resignation.last_step < position.step and position.dealt
        ]
        return self._signed[position.prev, position.step, position.seating.keys[seat]] + resigned
