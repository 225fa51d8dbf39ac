"""The vote on dropping seats, from the side of one person's seat."""

from carats.client.model.snapshot import Seats, Vote
from carats.client.session import ways_out
from carats.client.session.session import Session
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.table.votes import Motion


def open_motion(session: Session) -> Motion | None:
    """The first motion that waits for this seat's ballot."""
    seat = session.seat
    return next((motion for _, motion in seat.open_motions()), None) if seat else None


def is_threatened(session: Session) -> bool:
    """Whether an undecided motion would drop this seat."""
    seat = session.seat
    if seat is None or not ways_out.is_playing(session):
        return False
    return any(seat.number in motion.drop for _, motion in session.referee.poll.standing())


def motion_to_drop(session: Session, named: int | None) -> Motion:
    """To drop the named seat and the absent; with no name, to back the open motion, if any."""
    seats = set(session.away())
    if named is not None:
        seats.add(named)
    elif motion := open_motion(session):
        return ways_out.seconding(session, motion)
    if not seats:
        raise CaratsError(Message("everyone is connected: name the player, as in `drop NAME`"))
    if motion := ways_out.motion_to_drop(session, seats):
        return motion
    raise CaratsError(Message("only a majority can drop seats, and nobody can drop their own"))


def vote_of(session: Session) -> Vote:
    seat, state, away = session.seat, session.referee.state, session.away()
    if seat is None or state is None:
        return Vote()
    drops = {named: _whom_or_why_not(session, named) for named in (None, *state.seats)}
    may_propose = ways_out.is_playing(session) and not session.referee.adjourned
    blocking = sorted({*away, *session.referee.awaited}) if may_propose else []
    vote = Vote(
        candidates=tuple(other for other in blocking if isinstance(drops[other], tuple)),
        may_drop_the_absent=ways_out.motion_to_drop(session, away) is not None,
        is_against_you=is_threatened(session),
        returns_needed=_returns_needed(session),
        drops=tuple(drops.items()),
    )
    if poll := seat.bound_by:
        return vote._replace(waits_for=tuple(filter(poll.awaits, poll.position.state.in_play)))
    if motion := open_motion(session):
        backing = ways_out.seconding(session, motion)
        may_back = seat.why_not_vote(backing) is None
        return vote._replace(motion=motion.drop, backing=backing.drop, may_back=may_back)
    return vote


def _whom_or_why_not(session: Session, named: int | None) -> Seats | Text:
    try:
        return motion_to_drop(session, named).drop
    except CaratsError as error:
        return error.message


def _returns_needed(session: Session) -> int:
    state, away = session.referee.state, session.away()
    if state is None or not ways_out.lacks_majority(session):
        return 0
    here = set(state.in_play) - set(away) - set(session.referee.excusable)
    return (len(away) - len(here)) // 2 + 1
