"""Deadlines at a slow table, where they take the place of being connected.

There is no trusted time. Each client counts from when it first saw a step, by its own clock and by
the relay's uptime, and keeps that `Count` in its seat's notes. A seat is late only when both say
so. One wrong clock, or an outage of the relay, can therefore delay a vote but never hasten it.
"""

from collections.abc import Collection
from enum import StrEnum, auto

from carats.client.storage.seat_files import Count
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.seat import admission
from carats.protocol.seat.seat import Seat
from carats.protocol.table import adjournment
from carats.protocol.table.adjournment import Word
from carats.protocol.table.lobby import Customs
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.votes import Motion
from carats.protocol.wire import codes
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.frames import SILENCE_SECONDS, Uptime
from carats.server.system import clock


def check_can_be_slow(customs: Customs, secret: str | None, *, is_solo: bool = False) -> None:
    """Raise `CaratsError` for a slow clock at a host that nobody could come back to unasked."""
    if customs.is_slow and is_solo:
        raise CaratsError(Message("against bots alone, the clock is an hour at most"))
    if customs.is_slow and secret and not codes.is_invitation(secret):
        raise CaratsError(
            Message(
                "a slow table cannot have a password, since none is stored. "
                "Host it with --private, for an invitation code"
            )
        )


def timed_step(referee: Referee) -> bytes:
    """Return an id for what a slow table is waiting for, or nothing if that has no deadline.

    The time starts afresh with each step, each proof of the deal, and after each adjournment.
    """
    game, said = referee.game, referee.adjournments.who_said
    if not (game and referee.lobby.customs.is_slow) or referee.adjourned or referee.status.is_final:
        return b""
    proofs = min(game.proofs.count[1], 2 * len(referee.seated)) if referee.keys_are_owed else 0
    adjourned = [
        number
        for number in referee.adjournments.rounds
        if said(number, Word.STOP)
        and adjournment.are_enough(len(said(number, Word.YES)), len(referee.in_play))
    ]
    return digest("deadline", game.position.prev, proofs, adjourned)


def after_look(count: Count | None, referee: Referee, uptime: Uptime) -> Count:
    """Bring a count up to date, given a relay that held the referee's entries at this uptime."""
    now, step = int(clock.wall()), timed_step(referee)
    if count is None or count.step != step:
        return Count(step, min(count.looked, now) if count else now, now, now, 0, *uptime)
    served = max(0, uptime.seconds - count.uptime) if uptime.relay == count.relay else 0
    return Count(step, count.before, min(count.since, now), now, count.served + served, *uptime)


def _seconds_left(count: Count | None, referee: Referee) -> int | None:
    """Return the time that the step had left at the last look, if it has a deadline."""
    if not (count and count.step and count.step == timed_step(referee)):
        return None
    return (referee.lobby.customs.clock or 0) - min(count.looked - count.since, count.served)


def deadline(count: Count | None, referee: Referee, own: int | None) -> float | None:
    """Return when the step is due, in seconds since 1970, as shown to the player of seat `own`.

    An awaited player sees the step last, so theirs is counted from their last look before it.
    """
    if count is None or (left := _seconds_left(count, referee)) is None:
        return None
    if own in referee.awaited:
        return count.before + (referee.lobby.customs.clock or 0)
    return count.looked + left


def late_seats(count: Count | None, referee: Referee, own: int | None) -> list[int]:
    """Return the other seats whose time is up. There are none unless the relay has just spoken."""
    left = _seconds_left(count, referee)
    if count is None or left is None or left >= 0 or referee.proof_checks():
        return []
    is_fresh = abs(clock.wall() - count.looked) <= SILENCE_SECONDS
    return [seat for seat in referee.awaited if seat != own and is_fresh]


def is_early(motion: Motion, referee: Referee, late: Collection[int]) -> bool:
    """Whether a motion at a slow table must wait, since a seat that it names still has time."""
    named = set(motion.drop)
    return referee.lobby.customs.is_slow and named <= set(referee.awaited) and bool(named - {*late})


class Decision(StrEnum):
    """What a table may want of a person. `carats wait` passes these words to programs."""

    READY = auto()
    START = auto()
    MOVE = auto()
    VOTE = auto()
    ADJOURN = auto()
    ABANDON = auto()  # Somebody is late in the deal, where nobody can be voted out.


def decision_for(seat: Seat, late: Collection[int]) -> Decision | None:
    """Return what the table awaits from this seat's player, as opposed to routine signing."""
    referee, lobby = seat.referee, seat.referee.lobby
    if referee.status is Status.LOBBY and lobby.opener == seat.key:
        everyone = frozenset(guest.key for guest in lobby.guests)
        starts_itself = lobby.opening and lobby.opening.seats
        is_asked = not (starts_itself or admission.why_not_start(seat, everyone))
        return Decision.START if is_asked else None
    if referee.status in (Status.LOBBY, Status.DEALING):
        return (Decision.ABANDON if late else None) if lobby.is_ready(seat.key) else Decision.READY
    if referee.adjourned or seat.number not in referee.in_play or seat.has_resigned:
        return None
    if seat.must_decide:
        return Decision.MOVE
    if any(not is_early(motion, referee, late) for _, motion in seat.open_motions()):
        return Decision.VOTE
    has_voted = any(seat.number in ballots for ballots in referee.poll.rounds.values())
    if late and not has_voted and seat.why_not_vote(seat.motion_to_drop(late)) is None:
        return Decision.VOTE
    proposed = referee.adjournment_proposed
    has_agreed = seat.number in referee.adjournments.who_said(proposed, Word.YES)
    return Decision.ADJOURN if proposed and not has_agreed else None
