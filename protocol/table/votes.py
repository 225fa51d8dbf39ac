"""Resignations, and the votes that drop an absent seat.

A seat casts one final ballot in each round of a step. A motion passes when every seat that it
neither drops nor excuses casts it in one round. Those seats are a majority of the ones that have
not resigned, so two motions that could pass share a voter; and a voter is bound to its step until
its motion passes or provably cannot. While that voter is honest, seats never part ways.
"""

from collections.abc import Mapping
from typing import NamedTuple

from carats.messages import Message
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.lobby import Guest
from carats.protocol.table.position import Call, Position
from carats.protocol.wire import limits
from carats.protocol.wire.encoding import array, fields, number
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed


class Resignation(NamedTuple):
    entry: Entry
    seed: Seed
    last_step: int
    ballots: frozenset[tuple[int, int]]  # The step and round of each ballot that it ever cast.

    @staticmethod
    def read(guest: Guest, entry: Entry) -> "Resignation":
        secret, last, ballots = fields(entry.payload, "seed", "last", "ballots")
        cast = read_cast(ballots)
        seed = guest.read_seed(entry, secret)
        return Resignation(entry, seed, number(last, limits.LAST_STEP), cast)


class Motion(NamedTuple):
    """Whom to drop, and who need not vote because they have resigned. `KEEP` drops nobody."""

    drop: tuple[int, ...] = ()
    excused: tuple[int, ...] = ()

    def voters(self, position: Position) -> list[int]:
        return [seat for seat in position.state.in_play if seat not in self.drop + self.excused]

    def has_majority(self, position: Position) -> bool:
        """Whether the seats that may vote outnumber those that the motion would drop."""
        return len(self.drop) < len(self.voters(position))


KEEP = Motion()


def read_round(value: object) -> int:
    return number(value, limits.VOTE_ROUNDS - 1)


def read_cast(value: object) -> frozenset[tuple[int, int]]:
    """Return the step and round of each ballot that a seat says that it has cast."""
    pairs = [array(pair, 2) for pair in array(value, 0, limits.QUOTAS["ballot"][0])]
    return frozenset((number(s, limits.LAST_STEP), read_round(r)) for s, r in pairs)


def read_ballot(entry: Entry) -> tuple[int, Motion]:
    round_number, *lists = fields(entry.payload, "round", "drop", "excused")
    drop, excused = (tuple(number(seat, 5) for seat in array(seats, 0, 5)) for seats in lists)
    if any(list(seats) != sorted(set(seats)) for seats in (drop, excused)):
        raise Malformed(Message("seats are listed once each, in order"))
    if set(drop) & set(excused) or (excused and not drop):
        raise Malformed(Message("only a motion to drop excuses seats, and only other seats"))
    return read_round(round_number), Motion(drop, excused)


def fault_in(position: Position, seat: int, motion: Motion) -> Message | None:
    """Return the reason why this seat may not cast this ballot here, if there is one."""
    if not position.dealt or position.call is Call.OVER:
        return Message("nobody is dropped during the deal or after the end")
    if not set(motion.drop + motion.excused) <= set(position.state.in_play):
        return Message("a motion names only seats in play")
    if seat not in motion.voters(position) or not motion.has_majority(position):
        return Message("only a majority can drop seats, and nobody can drop their own")
    return None


class Poll(NamedTuple):
    """The ballots of one step."""

    position: Position
    rounds: Mapping[int, Mapping[int, Motion]]  # By round, then by seat.
    resignations: Mapping[int, Resignation]

    def passed(self) -> list[Motion]:
        """Return the motions that have passed. There are two only if a bound voter cast another."""
        return [
            motion
            for r, motion in self._drop_motions()
            if all(self.rounds[r].get(seat) == motion for seat in motion.voters(self.position))
            and self.excuses_hold(r, motion)
        ]

    def standing(self) -> list[tuple[int, Motion]]:
        """Return each motion that has not failed, with its round."""
        return [
            (r, motion) for r, motion in self._drop_motions() if not self._has_failed(r, motion)
        ]

    def binds(self, seat: int) -> bool:
        """Whether this seat has cast a motion that is undecided, and so may not play on."""
        pending = any(self.rounds[r].get(seat) == motion for r, motion in self.standing())
        return pending and not self.passed()

    def hides_a_ballot(self) -> bool:
        """Whether a ballot is missing: a voter has resigned, as it may only after the result."""
        return any(map(self.binds, self.resignations))

    def excuses_hold(self, round_number: int, motion: Motion) -> bool:
        """Whether every seat that a motion excuses has resigned without voting in this round."""
        return all(self._never_votes(seat, round_number) for seat in motion.excused)

    def movers(self, motion: Motion) -> list[Guest]:
        """Return the guests who have cast this motion, in any round."""
        cast = (ballot for ballots in self.rounds.values() for ballot in ballots.items())
        return [self.position.seating.guests[seat] for seat, theirs in cast if theirs == motion]

    def round_for(self, seat: int, motion: Motion) -> int | None:
        """Return the round in which to second a motion, or else the first in which it can pass."""
        seconding = [r for r, waiting in self.awaits(seat) if waiting == motion]
        return next(
            (
                r
                for r in (*seconding, *range(limits.VOTE_ROUNDS))
                if seat not in self.rounds.get(r, ())
                and self.excuses_hold(r, motion)
                and not self._has_failed(r, motion)
            ),
            None,
        )

    def awaits(self, seat: int) -> list[tuple[int, Motion]]:
        """Return the motions that need this seat's ballot, each with its round."""
        return [
            (r, motion)
            for r, motion in self.standing()
            if seat in motion.voters(self.position) and seat not in self.rounds[r]
        ]

    def _drop_motions(self) -> list[tuple[int, Motion]]:
        return sorted({(r, m) for r, cast in self.rounds.items() for m in cast.values() if m.drop})

    def _has_failed(self, round_number: int, motion: Motion) -> bool:
        return any(
            self.rounds.get(round_number, {}).get(seat, motion) != motion
            or self._never_votes(seat, round_number)
            for seat in motion.voters(self.position)
        )

    def _never_votes(self, seat: int, round_number: int) -> bool:
        resignation = self.resignations.get(seat)
        return bool(resignation and (self.position.step, round_number) not in resignation.ballots)
