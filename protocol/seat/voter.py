"""A seat's side of `carats.protocol.table.votes`: resigning, and casting ballots."""

from collections.abc import Collection

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.seat.signatory import Signatory
from carats.protocol.table import votes
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Status
from carats.protocol.table.votes import KEEP, Motion, Poll
from carats.protocol.wire import limits


class Voter(Signatory):
    @property
    def has_resigned(self) -> bool:
        return self.number in self.referee.resigned

    @property
    def bound_by(self) -> Poll | None:
        """The vote that holds this seat in its step: it has cast a drop that is still undecided."""
        chain, seat = self.referee.chain, self.number
        if chain is None or seat is None or seat in chain.tip.dropped:
            return None
        return next((poll for poll in self.referee.polls if poll.binds(seat)), None)

    def resign(self) -> None:
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or seat is None or self.has_resigned:
            raise CaratsError(Message("you can only resign from a game in play"))
        if self.bound_by:
            raise CaratsError(Message("you can resign once the vote that you cast is settled"))
        self._sign_resignation(seat)

    def _sign_resignation(self, seat: int) -> None:
        last, ballots = self.referee.index.last_step(seat), self.referee.index.cast_by(seat)
        self.sign("resign", {"seed": self.seed.secret, "last": last, "ballots": ballots})

    def motion_to_drop(self, seats: Collection[int]) -> Motion:
        assert self.referee.position is not None
        in_play, excused = self.referee.position.state.in_play, self.referee.excusable
        drop = tuple(seat for seat in in_play if seat in seats and seat not in excused)
        return Motion(drop, excused) if drop else KEEP

    def open_motions(self) -> list[tuple[int, Motion]]:
        """The motions on the current step that wait for this seat's ballot, with their rounds."""
        chain, seat = self.referee.chain, self.number
        if chain is None or seat is None or not self.may_vote:
            return []
        poll = chain.poll(chain.tip)
        return [waiting for waiting in poll.awaits(seat) if poll.excuses_hold(*waiting)]

    @property
    def may_vote(self) -> bool:
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or self.has_resigned or self.bound_by:
            return False
        assert referee.chain and seat is not None
        tip = referee.chain.tip
        undecided = not referee.chain.poll(tip).passed()
        return (
            undecided
            and seat in tip.state.in_play
            and referee.index.last_step(seat) <= tip.step
            # A hidden ballot may have dropped this very seat, which must not then drop others.
            and not any(p.hides_a_ballot() for p in referee.polls if p.position.step < tip.step)
        )

    def why_not_vote(self, motion: Motion) -> Message | None:
        chain, seat = self.referee.chain, self.number
        if chain is None or seat is None or not self.may_vote:
            return Message("you cannot vote now")
        if motion != KEEP and (
            self.referee.index.motions[seat] >= limits.MOTIONS
            or chain.poll(chain.tip).round_for(seat, motion) is None
        ):
            return Message("this seat has cast all the votes that it may")
        return votes.fault_in(chain.tip, seat, motion)

    def vote(self, motion: Motion) -> None:
        """Second or propose a motion, and decline any other. `KEEP` declines them all."""
        if reason := self.why_not_vote(motion):
            raise CaratsError(reason)
        chain, seat = self.referee.chain, self.number
        assert chain and seat is not None
        position = chain.tip
        if motion != KEEP:
            self._cast(position, chain.poll(position).round_for(seat, motion) or 0, motion)
        for round_number, _ in chain.poll(position).awaits(seat):
            self._cast(position, round_number, KEEP)

    def _cast(self, position: Position, round_number: int, motion: Motion) -> bool:
        index, seat = self.referee.index, self.number
        assert seat is not None
        if votes.fault_in(position, seat, motion) or index.has_cast(
            seat, position.step, round_number
        ):
            return False
        payload = {"round": round_number, "drop": motion.drop, "excused": motion.excused}
        self.sign("ballot", payload, position)
        return True

    def _answer_polls(self) -> bool:
        """Vote `KEEP` in steps that this seat has moved past, to free those who voted there."""
        position, seat = self.referee.position, self.number
        if position is None or seat is None or self.has_resigned or self.referee.fouls:
            return False
        bound = self.bound_by
        # A bound seat stays in its step, and so answers for no later one.
        last = bound.position.step if bound else position.step - (not self.referee.wants_seeds)
        return any(
            self._cast(poll.position, round_number, KEEP)
            for poll in self.referee.polls
            if poll.position.step <= last
            for round_number, _ in poll.awaits(seat)
        )
