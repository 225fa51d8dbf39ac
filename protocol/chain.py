"""The chain of positions that a table's entries lead to.

The chain is a function of the set of entries. A late entry can change an old step, when it
completes a drop or proves a foul, so the walk may start again from any step; what it has worked
out before is remembered, by entry id and by `prev`.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from carats.protocol import deal, disclosure, judging, steps, votes
from carats.protocol.faults import Foul, Fouled, Spoiled
from carats.protocol.lobby import Seating
from carats.protocol.position import Position
from carats.protocol.seed import Seed
from carats.protocol.signatures import Signatures
from carats.protocol.votes import KEEP, Motion, Poll
from carats.protocol.wire.encoding import digest, fields
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed

_DROPPED = b"dropped"


class Chain:
    def __init__(self, seating: Seating, signatures: Signatures) -> None:
        self.positions = [Position.first(seating)]  # The position of step n is at n - 1.
        self.fouls: list[Foul] = []  # Those of the last position; the walk stops at any.
        self.spoiled: str | None = None
        self._signed = signatures
        self._judged: dict[bytes, Any] = {}
        self._reached: dict[bytes, Position] = {}
        self._audited: set[bytes] = set()
        # For each `prev` on the way that a drop turned off from, the step of that drop.
        self._bypassed: dict[bytes, int] = {}
        self._counted: dict[bytes, Motion] = {}  # By `prev`, for one walk.

    @property
    def tip(self) -> Position:
        return self.positions[-1]

    def entries_at(self, position: Position) -> dict[int, Entry]:
        signed = self._signed.steps.get(position.step, {})
        return {seat: entry for seat, entry in signed.items() if entry.prev == position.prev}

    def poll(self, position: Position) -> Poll:
        rounds: dict[int, dict[int, Motion]] = defaultdict(dict)
        for seat, round_number, motion, entry in self._signed.ballots.get(position.step, ()):
            if entry.prev == position.prev:
                rounds[round_number][seat] = motion
        return Poll(position, dict(rounds), self._signed.resignations)

    def resigned_at(self, position: Position) -> list[int]:
        """The seats whose resignation stands for their entry in this step."""
        resignations = self._signed.resignations
        return [
            seat
            for seat in position.owing
            if seat in resignations and resignations[seat].last_step < position.step
        ]

    def first_affected_by(self, entry: Entry) -> int:
        """The earliest step that a step's entry or a ballot can change."""
        return min(entry.step, self._bypassed.get(entry.prev, entry.step))

    def walk(self, step: int) -> None:
        """Work the chain out again from this step on."""
        if step > self.tip.step:
            return
        del self.positions[step:]
        self.fouls, self.spoiled, self._counted = [], None, {}
        try:
            while following := self._close(self.tip):
                self.positions.append(following)
        except Fouled as fouled:
            self.fouls.append(fouled.foul)
        except Spoiled as spoiled:
            self.spoiled = str(spoiled)

    def audit_seed(self, seat: int, seed: Seed, proof: Entry) -> None:
        """Redo a seat's part in the deal so far. Raises `Fouled` where it strayed."""
        for position in self.positions:
            if position.call in disclosure.SEEDED_CALLS:
                entry = self.entries_at(position).get(seat)
                if entry and entry.id in self._judged and entry.id not in self._audited:
                    disclosure.check_entry(position, seat, seed, entry, proof)
                    self._audited.add(entry.id)

    def _close(self, position: Position) -> Position | None:
        entries = self.entries_at(position)
        self._judge_all(position, entries, self.fouls)
        if self.fouls or position.call == "over":
            return None
        return self._follow(position, entries, self._motion_at(position, position.step))

    def _motion_at(self, position: Position, origin: int) -> Motion:
        """The motion that counts in this step. `origin` is the step of the chain that asks."""
        if position.step not in self._signed.ballots:
            return KEEP
        if position.prev not in self._counted:
            counted = KEEP
            for motion in reversed(self.poll(position).passed()):
                if not self._played_on(position, counted, motion.voters(position), origin):
                    counted = motion
            self._counted[position.prev] = counted
        return self._counted[position.prev]

    def _played_on(self, start: Position, instead: Motion, voters: list[int], origin: int) -> bool:
        """Whether the table went on under `instead`, so that these voters' ballots came late."""
        unheard, fouls = set(voters), list[Foul]()
        with suppress(Fouled, Spoiled):
            position = self._follow(start, self.entries_at(start), instead)
            while position:
                self._bypassed[position.prev] = min(
                    origin, self._bypassed.get(position.prev, origin)
                )
                unheard.difference_update(entries := self.entries_at(position))
                if not unheard or position.call == "over":
                    return True
                self._judge_all(position, entries, fouls)
                if fouls:
                    break
                position = self._follow(position, entries, self._motion_at(position, origin))
        return False

    def _judge_all(self, position: Position, entries: dict[int, Entry], fouls: list[Foul]) -> None:
        for seat, _, motion, entry in self._signed.ballots.get(position.step, ()):
            if entry.prev == position.prev and (fault := votes.fault_in(position, seat, motion)):
                fouls.append(Foul(entry, f"a bad `ballot`: {fault}"))
        spoiled = None
        for seat, entry in entries.items():
            if entry.id in self._judged:
                continue
            try:
                if entry.kind == "challenge" and position.call == "toss" and not position.dealt:
                    self._hear_challenge(position, seat, entry)
                self._judged[entry.id] = judging.judge(position, seat, entry)
            except Fouled as fouled:
                fouls.append(fouled.foul)
            except Spoiled as error:
                spoiled = error
        if spoiled:
            raise spoiled

    def _hear_challenge(self, position: Position, seat: int, entry: Entry) -> None:
        try:
            [secret] = fields(entry.payload, "seed")
            seed = disclosure.read_seed(position.seating.guests[seat], entry, secret)
        except Malformed as error:
            raise Fouled(entry, f"a bad `challenge`: {error}") from None
        self.audit_seed(seat, seed, entry)
        if position.own_cards(seat, seed):
            raise Fouled(entry, "challenged a deal in which its cards open")
        self._signed.seeds.setdefault(seat, (seed, entry))
        raise Spoiled(f"the cards dealt to {position.state.names[seat]} do not open")

    def _follow(
        self, position: Position, entries: dict[int, Entry], motion: Motion
    ) -> Position | None:
        """The next position under this motion, if every entry that it needs is in."""
        if len(entries) + len(self._signed.resignations) + len(motion.drop) < len(position.owing):
            return None
        resigned = {*self.resigned_at(position), *motion.excused}.difference(motion.drop)
        counted = [s for s in position.owing if s not in resigned and s not in motion.drop]
        if any(seat not in entries for seat in counted) or (resigned and not position.dealt):
            return None
        ids = {seat: entries[seat].id for seat in counted}
        ids |= {seat: self._signed.resignations[seat].entry.id for seat in resigned}
        ids |= dict.fromkeys(motion.drop, _DROPPED)
        prev = digest("step", position.prev, sorted(ids.items()))
        if prev not in self._reached:
            given = {seat: self._judged[entries[seat].id] for seat in counted}
            seeds = {seat: self._resigners_seed(position, seat) for seat in sorted(resigned)}
            leavers = steps.Leavers(seeds, frozenset(motion.drop))
            self._reached[prev] = steps.advance(position, prev, given, leavers)
        return self._reached[prev]

    def _resigners_seed(self, position: Position, seat: int) -> Seed:
        resignation = self._signed.resignations[seat]
        self.audit_seed(seat, resignation.seed, resignation.entry)
        place = deal.valuation_of(seat)
        if position.peep(place, resignation.seed.card_key(*place)) is None:
            raise Fouled(resignation.entry, "played on with a valuation that does not open")
        return resignation.seed
