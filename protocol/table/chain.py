"""The chain of positions that a table's entries lead to.

A *position* is the game just before a step, and is named by a hash, `prev`, of all that led to it.
An entry carries the `prev` that its author saw. To *close* a step is to judge the entries with its
`prev` and, once all that are owed are in, to apply them. `steps` does both, which gives the next
position. `walk` closes steps until one lacks an entry, holds a foul, or shows a spoiled deal. The
position at which it stops is the *tip*.

Entries come in any order, and the chain must depend only on which have come. Most just extend the
tip, but three things reach back: a late foul, a resignation, and the ballot that completes a vote
to drop a seat. So the referee walks again from the earliest step that a new entry can change. That
is cheap, because an entry's id fixes its judgement and a `prev` fixes its position, and both are
remembered for good.

Votes are the hard part. Say Ada and Bo vote at step 40 to drop Cy, while Cy's entry is on its way.
Step 40 can then close with Cy's entry or with the drop, under two different `prev`s. The drop
counts, since an honest voter signs no later step until its vote is settled. But Ada and Bo could
also play the game out, lose, and only then sign ballots for step 40. So a motion that has passed
is first tested by `_played_on`, which follows the branch without it: if every voter signed a step
there, or the game ended there, the motion is ignored. A new entry on such a branch can change that
answer, so `_bypassed` maps each `prev` on it back to the step of the vote.

A loser could also erase a finished game with a late foul, which takes the tip back to that foul's
step. So the chain remembers the positions of the game in which `done` closed, as `finished`.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from carats.messages import Message
from carats.protocol.crypto import deal
from carats.protocol.crypto.seed import Seed
from carats.protocol.table import steps, stored_tables, votes
from carats.protocol.table.entry_index import EntryIndex
from carats.protocol.table.faults import Foul, Fouled, Spoiled
from carats.protocol.table.lobby import Seating
from carats.protocol.table.position import Call, Position
from carats.protocol.table.votes import KEEP, Motion, Poll
from carats.protocol.wire.entries import Entry

_DROPPED = b"dropped"


class PublishedKeys(NamedTuple):
    """The card keys in a well-formed `keys` or `spare` entry."""

    entry: Entry
    seat: int
    keys: Mapping[deal.Place, int]


class Chain:
    def __init__(self, seating: Seating, index: EntryIndex) -> None:
        self.positions = [Position.first(seating)]  # The position of step n is at n - 1.
        self.fouls: list[Foul] = []  # Those of the last position; the walk stops at any.
        self.spoiled: Message | None = None
        self.finished: list[Position] = []  # The positions as they were when `done` had closed.
        self.published_keys: list[PublishedKeys] = []  # On any branch that was ever walked.
        self._index = index
        self._judged: dict[bytes, steps.Contribution] = {}  # By entry id.
        self._reached: dict[bytes, Position] = {}  # By `prev`.
        # By seat: its judged entries that its seed dictates, until that has borne them out.
        self._unaudited: dict[int, list[Entry]] = defaultdict(list)
        self._bypassed: dict[bytes, int] = {}
        self._counted: dict[bytes, Motion] = {}  # What `_motion_at` found in this walk, by `prev`.

    @property
    def tip(self) -> Position:
        return self.positions[-1]

    def entries_at(self, position: Position) -> dict[int, Entry]:
        signed = self._index.steps.get(position.step, {})
        return {seat: entry for seat, entry in signed.items() if entry.prev == position.prev}

    @property
    def furthest(self) -> list[Position]:
        """The positions of the finished game, if there is one, or else those up to the tip."""
        return self.finished or self.positions

    def position_of(self, entry: Entry) -> Position | None:
        """Return the position that a step's entry names, if the game has reached it."""
        named = self.furthest[entry.step - 1 : entry.step]
        return next((position for position in named if position.prev == entry.prev), None)

    def counted_in_end(self, entry: Entry) -> bool:
        """Whether an entry for a step of the finished game helped to close that step.

        It did not if its author left there, since a resignation or a vote then stood for it.
        """
        after = self.finished[entry.step]
        return after.seating.seat_of(entry.author) not in (*after.seeds, *after.dropped)

    def poll(self, position: Position) -> Poll:
        """Return the ballots that have been cast at this position, as a `Poll`."""
        rounds: dict[int, dict[int, Motion]] = defaultdict(dict)
        for seat, round_number, motion, entry in self._index.ballots.get(position.step, ()):
            if entry.prev == position.prev:
                rounds[round_number][seat] = motion
        return Poll(position, dict(rounds), self._index.resignations)

    def resigned_at(self, position: Position) -> list[int]:
        """Return the seats whose resignation stands for their entry in this step."""
        resignations = self._index.resignations
        return [
            seat
            for seat in position.owing
            if seat in resignations and resignations[seat].last_step < position.step
        ]

    def first_affected_by(self, entry: Entry) -> int:
        """Return the earliest step that a step's entry or a ballot can change."""
        return min(entry.step, self._bypassed.get(entry.prev, entry.step))

    def walk(self, step: int) -> None:
        """Work the chain out again from this step on."""
        if step > self.tip.step:
            return
        del self.positions[step:]
        self.fouls, self.spoiled, self._counted = [], None, {}
        try:
            while following := self._close_step(self.tip):
                self.positions.append(following)
        except Fouled as fouled:
            self.fouls.append(fouled.foul)
        except Spoiled as spoiled:
            self.spoiled = spoiled.reason
        # Of several finished games, the one in which nobody was dropped stands.
        is_settled = self.finished and (self.tip.dropped or not self.finished[-1].dropped)
        if self.tip.call is Call.OVER and not is_settled:
            self.finished = list(self.positions)
        elif self.finished and not (self.fouls or self.spoiled):
            self.positions = list(self.finished)  # Late ballots do not undo a finished game.

    def audit_seed(self, seat: int, seed: Seed, proof: Entry) -> None:
        """Redo a seat's part in the deal so far. Raises `Fouled` at an entry that differs."""
        for entry in sorted(self._unaudited[seat], key=lambda entry: entry.step):
            if position := self.position_of(entry):
                # It is redone from its own inputs, so another seat's cheating never shows here.
                if entry.payload != position.honest_payload(seat, seed):
                    reason = Message(
                        "its `{kind}` in the deal is not what its seed gives", kind=entry.kind
                    )
                    raise Fouled(entry, reason, proof)
                self._unaudited[seat].remove(entry)

    def _close_step(self, position: Position) -> Position | None:
        entries = self.entries_at(position)
        self._judge_all(position, entries, self.fouls)
        if self.fouls or position.call is Call.OVER:
            return None
        return self._follow(position, entries, self._motion_at(position, position.step))

    def _motion_at(self, position: Position, origin: int) -> Motion:
        """Return the motion that counts in this step, while `walk` is closing step `origin`."""
        if position.step not in self._index.ballots:
            return KEEP
        if position.prev not in self._counted:
            counted = KEEP  # Last round first, since each motion is tested against the later ones.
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
                if not unheard or position.call is Call.OVER:
                    return True
                self._judge_all(position, entries, fouls)
                if fouls:
                    break
                position = self._follow(position, entries, self._motion_at(position, origin))
        return False

    def _judge_all(self, position: Position, entries: dict[int, Entry], fouls: list[Foul]) -> None:
        for seat, _, motion, entry in self._index.ballots.get(position.step, ()):
            if entry.prev == position.prev and (fault := votes.fault_in(position, seat, motion)):
                fouls.append(Fouled.for_bad(entry, fault).foul)
        spoiled = None
        for seat, entry in entries.items():
            if entry.id in self._judged:
                continue
            try:
                if stored_tables.is_challenge(position, entry):
                    stored_tables.hear_challenge(
                        position, seat, entry, self._index, self.audit_seed
                    )
                self._judged[entry.id] = given = steps.judge(position, seat, entry)
                if position.call.is_seeded:
                    self._unaudited[seat].append(entry)
                    if isinstance(given, steps.CardKeys):
                        self.published_keys.append(PublishedKeys(entry, seat, given.keys))
            except Fouled as fouled:
                fouls.append(fouled.foul)
            except Spoiled as error:
                spoiled = error
        if spoiled:
            raise spoiled

    def _follow(
        self, position: Position, entries: dict[int, Entry], motion: Motion
    ) -> Position | None:
        """Return the next position under this motion, if every entry that it needs is in."""
        if len(entries) + len(self._index.resignations) + len(motion.drop) < len(position.owing):
            return None  # A shortcut for the commonest case, a step that is still filling up.
        # For each seat that leaves in this step, what stands for the id of its entry.
        resigned = sorted({*self.resigned_at(position), *motion.excused} - {*motion.drop})
        gone = {seat: self._index.resignations[seat].entry.id for seat in resigned}
        gone |= dict.fromkeys(motion.drop, _DROPPED)
        if gone and not position.dealt:
            return None
        ids, given = dict(gone), {}
        for seat in position.owing:
            if seat not in gone:
                if (entry := entries.get(seat)) is None:
                    return None
                ids[seat], given[seat] = entry.id, self._judged[entry.id]
        prev = position.next_prev(ids)
        if prev not in self._reached:
            seeds = {seat: self._resigners_seed(position, seat) for seat in resigned}
            leavers = seeds | dict.fromkeys(motion.drop)
            self._reached[prev] = steps.advance(position, prev, given, leavers)
        return self._reached[prev]

    def _resigners_seed(self, position: Position, seat: int) -> Seed:
        """Return the seed of a seat that resigns here, or raise `Fouled` if it does not check."""
        entry, seed, _, _ = self._index.resignations[seat]
        self.audit_seed(seat, seed, entry)
        place = deal.valuation_of(seat)
        if position.try_open(place, seed.card_key(*place)) is None:
            raise Fouled(entry, Message("played on with a valuation that does not open"))
        return seed
