"""What a seat can do instead of playing on: vote to drop somebody, resign, abandon or adjourn.

People and bots both use this. A seat whose ballot is undecided may not resign, since the others
would take that for a sign that the host hides a ballot from them. Abandoning signs only `leave`,
which is never a foul, so it is open to every seat that resigning would not set free.
"""

from collections.abc import Iterable
from contextlib import suppress

from carats.client.session.session import Session
from carats.errors import CaratsError
from carats.messages import Message, listed
from carats.protocol.table import adjournment
from carats.protocol.table.adjournment import Word
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.votes import Motion
from carats.protocol.wire import limits


def is_playing(session: Session) -> bool:
    """Whether the session is online, with a seat that is still in a game in play."""
    seat, referee = session.seat, session.referee
    playing = session.online and referee.status is Status.PLAYING
    return bool(playing and seat and seat.number in referee.in_play and not seat.has_resigned)


def may_resign(session: Session) -> bool:
    return is_playing(session) and session.seat is not None and not session.seat.bound_by


def may_abandon(session: Session) -> bool:
    """Whether the seat may be given up for good: only when resigning or quitting will not do."""
    if not session.has_seat_file or (session.holder and session.holder.given):
        return False
    if not session.online:
        return True
    started = session.referee.game is not None
    return (started or session.is_slow) and (not may_resign(session) or lacks_majority(session))


def lacks_majority(session: Session) -> bool:
    """Whether so many seats are away that the rest could not vote them out."""
    seat, position, away = session.seat, session.referee.position, session.away()
    if seat is None or position is None or not away:
        return False
    return not seat.motion_to_drop(away).has_majority(position)


def motion_to_drop(session: Session, seats: Iterable[int]) -> Motion | None:
    """Return a motion to drop these seats, or None if we may not move it or it cannot pass."""
    seat = session.seat
    if seat is None or not seat.may_vote:
        return None
    motion = seat.motion_to_drop(list(seats))
    return motion if motion.drop and seat.why_not_vote(motion) is None else None


def all_people_back(referee: Referee, motion: Motion) -> bool:
    """Whether people have cast a motion, and it now waits for bots alone."""
    poll = referee.poll
    voters = (poll.position.seating.guests[seat] for seat in motion.voters(poll.position))
    people = {guest.key for guest in voters if not referee.is_played_by_bot(guest)}
    return bool(people) and people <= {guest.key for guest in poll.movers(motion)}


def seconding(session: Session, motion: Motion) -> Motion:
    """Return the ballot with which to back an open motion.

    If the motion waits for a voter who has gone, seconding it would bind this seat to a vote that
    cannot end. A motion to drop the absent too defeats it, and so frees those who cast it.
    """
    poll, away = session.referee.poll, session.away()
    if any(waiting == motion for seat in away for _, waiting in poll.awaits(seat)):
        return motion_to_drop(session, {*motion.drop, *away}) or motion
    return motion


def open_motion(session: Session) -> Motion | None:
    """Return the first motion that waits for this seat's ballot."""
    seat = session.seat
    return next((motion for _, motion in seat.open_motions()), None) if seat else None


def is_threatened(session: Session) -> bool:
    """Whether an undecided motion would drop this seat."""
    seat = session.seat
    if seat is None or not is_playing(session):
        return False
    return any(seat.number in motion.drop for _, motion in session.referee.poll.standing())


def requested_motion(session: Session, named: int | None) -> Motion:
    """Return the ballot that a person casts by typing `drop`, or raise `CaratsError`.

    It drops the named seat and the absent ones. With no name it backs the open motion, if any.
    """
    seats = {*session.away()} if named is None else {*session.away(), named}
    if named is None and (waiting := open_motion(session)):
        motion: Motion | None = seconding(session, waiting)
    elif seats:
        motion = motion_to_drop(session, seats)
    elif session.is_slow:
        raise CaratsError(Message("nobody has missed the deadline"))
    else:
        raise CaratsError(Message("everyone is connected: name the player, as in `drop NAME`"))
    if motion is None:
        raise CaratsError(Message("only a majority can drop seats, and nobody can drop their own"))
    if early := too_early_for(session, motion):
        who = listed(session.referee.seated[seat].name for seat in early)
        raise CaratsError(Message("the time is not up for {who}", who=who))
    return motion


def too_early_for(session: Session, motion: Motion) -> list[int]:
    """Return the seats in a motion that still have time, which only a slow table insists on."""
    return [seat for seat in motion.drop if session.is_slow and seat not in session.late]


class Adjourner:
    """A seat's part in adjourning a game and taking it up again. See `table.adjournment`.

    Whoever runs the session calls `attend` after each change.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._agreed: set[int] = set()  # The rounds in which this very session said yes.
        self._has_watched_play = False

    @property
    def must_leave(self) -> bool:
        """Whether this session has seen the game adjourned, and has not come back to it.

        A seat goes by its own word, since a new host may learn of an old adjournment late.
        """
        in_force = self._session.referee.adjourned
        return in_force is not None and (in_force in self._agreed or self._has_watched_play)

    @property
    def unanswered(self) -> list[int]:
        """The connected seats that have yet to agree to the open proposal."""
        agreeing = self._who_said(self._session.referee.adjournment_proposed, Word.YES)
        return sorted(self._reachable_seats() - agreeing)

    @property
    def unasked(self) -> list[int]:
        """The seats that have no say, since they are away."""
        return sorted(self._players() - self._reachable_seats())

    @property
    def missing(self) -> list[int]:
        """The seats that an adjourned game waits for.

        One that is still connected may be on its way out, so one that agreed must say `back`. At
        a slow table, every seat must.
        """
        in_force = self._session.referee.adjourned
        asked = self._players() if self._session.is_slow else self._who_said(in_force, Word.YES)
        leaving = asked - self._who_said(in_force, Word.BACK)
        return sorted(self._players() - (self._reachable_seats() - leaving))

    # What a person decides

    def agree(self) -> None:
        """Agree to the open proposal to adjourn, or else make one."""
        referee = self._session.referee
        if referee.adjournment_proposed is None and (reason := self._why_not_propose()):
            raise CaratsError(reason)
        self._sign_word(referee.adjournment_proposed or referee.adjournments.fresh_round, Word.YES)
        self.attend()

    def refuse(self) -> None:
        """Say no to the proposal to adjourn, if there is one."""
        if (proposed := self._session.referee.adjournment_proposed) is not None:
            self._sign_word(proposed, Word.NO)

    def resume(self) -> None:
        if (in_force := self._session.referee.adjourned) is not None:
            self._sign_word(in_force, Word.RESUME)

    def _why_not_propose(self) -> Message | None:
        referee = self._session.referee
        if not referee.adjournments.may_propose(self._own_seat):
            return Message(
                "you have proposed to adjourn {most} times, which is the limit. "
                "`quit` keeps your seat",
                most=limits.ADJOURNMENTS,
            )
        if not adjournment.are_enough(len(self._reachable_seats()), len(referee.in_play)):
            return Message(
                "it takes half the table to adjourn, and too many are away. `quit` keeps your seat"
            )
        if referee.poll.standing():
            return Message("the vote on dropping a player must be settled first")
        return None

    # What needs no decision

    def attend(self) -> None:
        """Say the words that are due and need no decision."""
        session, referee = self._session, self._session.referee
        holder = session.holder
        only_watches = holder is None or holder.given is not None or holder.seat.has_resigned
        if session.online and only_watches and not referee.adjourned:
            self._has_watched_play = True
        if not is_playing(session):
            return
        with suppress(CaratsError):  # The proposals of others may have used this seat's quota up.
            self._repeat_closing_words()
            if (proposed := referee.adjournment_proposed) is not None:
                self._settle_proposal(proposed)
            elif (in_force := referee.adjourned) is not None and not self.must_leave:
                self._sign_word(in_force, Word.BACK)
                if not self.missing:
                    self._sign_word(in_force, Word.RESUME)

    def _settle_proposal(self, proposed: int) -> None:
        referee, undecided = self._session.referee, (self._own_seat, *self.unanswered)
        if all(referee.is_played_by_bot(referee.seated[seat]) for seat in undecided):
            self._sign_word(proposed, Word.YES)  # Last, so that bots never make up for a person.
        agreeing = self._who_said(proposed, Word.YES)
        if not self.unanswered and adjournment.are_enough(len(agreeing), len(referee.in_play)):
            self._sign_word(proposed, Word.STOP)

    def _repeat_closing_words(self) -> None:
        """Keep the rounds that this seat agreed to closed, even if their closer leaves play."""
        for round_number in self._session.referee.adjournments.rounds:
            if self._own_seat in self._who_said(round_number, Word.YES):
                for word in (Word.NO, Word.RESUME):
                    if self._who_said(round_number, word):
                        self._sign_word(round_number, word)

    def _sign_word(self, round_number: int, word: Word) -> None:
        if self._own_seat not in self._who_said(round_number, word):
            payload = adjournment.payload(round_number, word)
            self._session.do(lambda seat: seat.sign("adjourn", payload))
            if word is Word.YES:
                self._agreed.add(round_number)

    def _who_said(self, round_number: int | None, word: Word) -> set[int]:
        return self._session.referee.adjournments.who_said(round_number, word)

    @property
    def _own_seat(self) -> int:
        seat = self._session.seat
        assert seat and seat.number is not None
        return seat.number

    def _players(self) -> set[int]:
        """Return the seats that are in play and have not resigned."""
        return set(self._session.referee.in_play).difference(self._session.referee.resigned)

    def _reachable_seats(self) -> set[int]:
        present, seated = self._session.attending, self._session.referee.seated
        return {seat for seat in self._players() if seated[seat].key in present}
