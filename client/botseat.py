"""A bot in a seat: its decisions, its lobby manners, and its patience with absent players."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from carats.client import door, seats
from carats.client.kit.guard import GuardedBot
from carats.client.kit.loader import Strategy
from carats.client.link import Endpoint, LinkDown
from carats.client.seatfile import SeatFile
from carats.client.session import Session
from carats.protocol.referee import Status
from carats.protocol.seat import Seat
from carats.protocol.votes import KEEP, Motion

DEFAULT_PATIENCE = 120.0
_SEED_GRACE_SECONDS = 10.0  # A seat that is connected may still be checking the deal.


@dataclass(frozen=True)
class Manner:
    delay: float = 0.0  # A pause before each decision.
    patience: float = DEFAULT_PATIENCE
    report: Callable[[str], None] = lambda notice: None
    on_session: Callable[[Session], None] = lambda session: None  # Called before each connects.
    keeps_seat: bool = False  # Whether the caller retires the seat, once it has used the result.


async def play(
    endpoint: Endpoint,
    seat_file: SeatFile,
    strategy: Strategy,
    manner: Manner,
    log: Path | None = None,
) -> Session:
    """Play one game to its end, following the opener to any table with changed options."""
    while True:
        session = Session(endpoint, seat_file, log=log, keeps_seat=True)
        session.on_notice.append(manner.report)
        manner.on_session(session)
        async with session:
            try:
                await _Sitter(session, strategy, manner).sit()
            except asyncio.CancelledError:
                if session.referee.status is Status.LOBBY and session.online:
                    session.abandon()  # The seat would only hold the others up.
                raise
            successor = None if session.referee.seating else session.referee.successor
            if successor or not manner.keeps_seat:
                session.retire()
            if successor is None:
                return session
            endpoint, seat_file = session.uplink.endpoint, seats.following(session, successor)


def _is_played_out(session: Session) -> bool:
    return session.referee.wants_seeds or session.referee.status.is_final


class _Sitter:
    def __init__(self, session: Session, strategy: Strategy, manner: Manner) -> None:
        self._session, self._strategy, self._manner = session, strategy, manner
        self._prev, self._step_began = b"", time.monotonic()
        self._complaint = ""

    async def sit(self) -> None:
        session, patience = self._session, self._manner.patience
        wait = patience if session.resumed else None
        if not await session.until(lambda: session.online or _is_played_out(session), wait):
            raise LinkDown(
                f"no host at {session.uplink.endpoint.address}. "
                "The seat is kept for the same command; add --new to take a new one"
            )
        bot = self._strategy.start(secrets.SystemRandom(), self._manner.report)
        try:
            while not session.over and await self._attend(bot):
                pass
        finally:
            bot.close()

    async def _attend(self, bot: GuardedBot) -> bool:
        """Do the next thing, or wait for one. False when there is no point in waiting more."""
        session, seat = self._session, self._session.seat
        assert seat is not None
        position = session.referee.position
        if position and position.prev != self._prev:
            self._prev, self._step_began = position.prev, time.monotonic()
        before, due = session.changes, None
        if session.online and seat.must_decide:
            await self._decide(bot, seat)
            return True
        if _is_played_out(session):
            # Only a seed is missing, or a host to take ours. The result is worth more than either.
            due = self._out_of_patience_at()
            if set(session.referee.awaited).difference(session.away()) and session.online:
                due += _SEED_GRACE_SECONDS
            if due <= time.monotonic():
                return False
        elif session.online:
            due = self._mind_lobby(seat) if position is None else self._mind_absences(seat)
        wait = None if due is None else due - time.monotonic()
        await session.until(lambda: session.changes != before, wait)
        return True

    async def _decide(self, bot: GuardedBot, seat: Seat) -> None:
        session, position, view = self._session, seat.referee.position, seat.view()
        assert view is not None
        if self._manner.delay:
            await asyncio.sleep(self._manner.delay)
        move = await asyncio.to_thread(bot.choose, view)
        await session.until(lambda: session.online)
        if seat.referee.position is position and seat.must_decide:
            session.do(lambda seat: seat.play(move))

    def _out_of_patience_at(self) -> float:
        return max(self._step_began, self._session.online_changed) + self._manner.patience

    def _mind_lobby(self, seat: Seat) -> float | None:
        """Returns when to look again, if nothing happens before."""
        session, lobby = self._session, seat.referee.lobby
        if seat.referee.status is not Status.LOBBY:
            return None
        if not lobby.is_ready(seat.key):
            session.do(lambda seat: seat.set_ready(True))
        if lobby.opener != seat.key:
            return self._mind_opener(lobby.opener or b"")
        if door.why_not_start(seat, session.present) is None:
            session.do(lambda seat: door.start(seat, session.present))
            return None
        missing = [guest.key for guest in lobby.guests if guest.key not in session.present]
        if not missing:
            return None
        longest = min(missing, key=session.missed_since)
        due = session.missed_since(longest) + self._manner.patience
        if due <= time.monotonic():
            session.do(lambda seat: door.remove(seat, longest, "absent"))
        return due

    def _mind_opener(self, opener: bytes) -> float | None:
        if opener in self._session.present:
            return None
        due = self._session.missed_since(opener) + self._manner.patience
        if due <= time.monotonic():
            self._session.abandon()
            raise door.TurnedAway("the table's opener has gone, so it cannot start. Try again")
        return due

    def _mind_absences(self, seat: Seat) -> float | None:
        """Vote when patience runs out. Returns when that is."""
        session, position = self._session, seat.referee.position
        assert position is not None
        away, awaited = session.away(), set(seat.referee.awaited)
        motions = [motion for _, motion in seat.open_motions()]
        worthy = [m for m in motions if self._would_second(seat, m, set(away), awaited)]
        if motions and not worthy:
            session.do(lambda seat: seat.vote(KEEP))
            return None
        if not worthy and awaited.isdisjoint(away):
            return None
        due = self._out_of_patience_at()
        if not worthy or set(worthy[0].drop) <= set(away):
            due = max(away.values()) + self._manner.patience
        if due > time.monotonic():
            return due
        motion = worthy[0] if worthy else seat.motion_to_drop(away)
        if seat.why_not_vote(motion) is None:
            session.do(lambda seat: seat.vote(motion))
        elif not (poll := seat.bound_by) or any(map(poll.awaits, away)):
            self._complain(", ".join(position.state.names[absent] for absent in away))
        return None

    def _would_second(self, seat: Seat, motion: Motion, away: set[int], awaited: set[int]) -> bool:
        """Only a person can have a connected seat dropped, and only one that holds the table up."""
        dropping = set(motion.drop)
        if dropping.isdisjoint(awaited) or not dropping <= away | awaited:
            return False
        return dropping <= away or not all(mover.bot for mover in seat.referee.poll.movers(motion))

    def _complain(self, names: str) -> None:
        if names != self._complaint:
            self._complaint = names
            way_out = " This seat was taken back; --new takes a new one." * self._session.resumed
            self._manner.report(f"The game waits for {names} to return.{way_out}")
