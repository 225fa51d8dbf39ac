"""A bot in a seat: its decisions, and its patience with players who hold the game up.

`play` runs one bot from its lobby to the end. Each `attend` below does what is due, and returns the
time at which to look again. No bot votes against a connected player who has not been warned. At a
slow table none of these waits applies: a bot votes only against a seat that is past its deadline.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

from carats import scoring
from carats.client.bots.guard import GuardedBot
from carats.client.bots.loader import Strategy
from carats.client.net.connection import ConnectionLost, Endpoint
from carats.client.session import deadlines, seats, ways_out
from carats.client.session.session import Session
from carats.client.session.ways_out import Adjourner
from carats.client.storage.seat_files import SeatFile
from carats.errors import CaratsError
from carats.messages import Message, Text, listed, sentences
from carats.protocol.seat import admission
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.seat import Seat
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Status
from carats.protocol.table.votes import KEEP, Motion
from carats.server.system import clock
from carats.state import Phase

# However small `--patience` is, a seat needs time to shuffle, and a process to restart.
LEAST_SECONDS = 10.0
WARNING_SECONDS = 30.0  # What a connected player has, from a warning to any vote by a bot.
LOBBY_SECONDS = 24 * 3600.0
# In chat, which reaches every client through every relay.
_WARNING = "{name}, please move, or in {seconds:g} s I will vote to go on without you."
DEFAULT_PATIENCE = 120.0
_SEED_GRACE_SECONDS = 10.0  # A seat that is connected may still be checking the deal.


class Waits(NamedTuple):
    """How long a bot waits for each thing, in seconds. docs/limits.md has them as a table."""

    absent: float  # For a seat that is not connected.
    absent_from_deal: float = inf
    idle: float = inf  # For a connected guest to get ready, or to sign what it owes.
    stuck: float = inf  # At a table that no vote has got going, or for a host.
    lobby: float = inf  # For enough players to come, or for all to return to an adjourned game.


class _BotLobby:
    """A bot's conduct in a lobby. It outlasts a table, so that a move restarts no wait."""

    def __init__(self, waits: Waits) -> None:
        self.opened: SeatFile | None = None  # The seat at a successor that this bot has named.
        self._waits, self._leaves_at = waits, clock.monotonic() + waits.lobby
        # For how long in all each guest has held the lobby up. It goes by name and adds up, so
        # that neither a moment of being ready nor a new key resets it.
        self._delays = defaultdict[str, float](float)
        self._delaying: set[str] = set()
        self._delaying_since = 0.0

    def attend(self, session: Session, seat: Seat) -> float:
        """Do what is due, and return when to look again. Raises `TurnedAway` on giving up."""
        lobby = seat.referee.lobby
        if self._leaves_at <= clock.monotonic() and not session.is_slow:
            raise TurnedAway(Message("too few players have come, so the game cannot start"))
        if not lobby.is_ready(seat.key):
            session.do(lambda seat: seat.set_ready(True))
        if session.is_slow:
            return inf
        assert lobby.opening is not None
        is_full = len(lobby.guests) >= max(lobby.opening.seat_counts)
        mind = self._manage_lobby_guests if lobby.opener == seat.key else self._check_opener_delay
        return min(mind(session, seat, is_full), self._leaves_at)

    def _note_delaying(self, names: set[str], now: float) -> None:
        """Note that from now on these are the guests who hold the lobby up."""
        for name in self._delaying:
            self._delays[name] += now - self._delaying_since
        self._delaying, self._delaying_since = names, now

    def _manage_lobby_guests(self, session: Session, seat: Seat, is_full: bool) -> float:
        lobby, now = seat.referee.lobby, clock.monotonic()
        assert lobby.opening is not None
        if admission.must_renew(seat.referee.entries.values()):
            self.opened = seats.announce_next(session, lobby.opening.rules, lobby.opening.seats)
            return inf
        if admission.why_not_start(seat, session.present) is None:
            session.do(lambda seat: admission.start(seat, session.present))
            return inf
        absent = [guest for guest in lobby.guests if guest.key not in session.present]
        # Until the table is full, nobody is kept waiting by a guest who is not ready.
        delaying = [
            guest
            for guest in lobby.guests
            if is_full and (guest in absent or not lobby.is_ready(guest.key))
        ]
        self._note_delaying({guest.name for guest in delaying}, now)
        dues = [(session.missed_since(guest.key) + self._waits.absent, guest) for guest in absent]
        dues += [(now + self._waits.idle - self._delays[g.name], g) for g in delaying]
        if not dues:
            return inf
        due, guest = min(dues, key=lambda pair: pair[0])
        if due <= now:
            self._delays[guest.name] = 0.0
            self._delaying.discard(guest.name)
            session.do(lambda seat: admission.remove(seat, guest.key, "absent"))
        return due

    def _check_opener_delay(self, session: Session, seat: Seat, is_full: bool) -> float:
        """Return when to stop waiting for the opener, or raise `TurnedAway` if it is time."""
        opener, now = seat.referee.lobby.opener or b"", clock.monotonic()
        name = str(seat.referee.name_of(opener))
        self._note_delaying({name} if is_full else set(), now)
        due = now + self._waits.stuck - self._delays[name] if is_full else inf
        if due <= now:
            raise TurnedAway(Message("the table is full, and its opener does not start. Try again"))
        if opener not in session.present:
            due = min(due, session.missed_since(opener) + self._waits.absent)
        if due <= now:
            raise TurnedAway(Message("the table's opener has gone, so it cannot start. Try again"))
        return due


class _BotVotes:
    """A bot's warnings and ballots against the seats that hold a game up."""

    def __init__(self, session: Session, waits: Waits, report: Callable[[Text], None]) -> None:
        self._session, self._waits, self._report = session, waits, report
        self._position: Position | None = None
        self._waiting_since = self._voted_at = 0.0
        self._reported_absent = ""
        self._warned_at: dict[int, float] = {}  # When this bot warned each seat in this step.
        self._shown_at: dict[int, float] = {}  # Since when each could see a motion against it.
        self._seen_at: dict[Motion, float] = {}  # When each open motion was first seen.

    def attend(self, seat: Seat, waiting_since: float) -> float:
        """Vote if patience has run out, and return when to look again."""
        self._waiting_since = waiting_since
        motions = [motion for _, motion in seat.open_motions()]
        if self._session.is_slow:
            self._keep_deadline(seat, motions)
            return inf
        if (position := seat.referee.position) is not self._position:
            self._position, self._warned_at, self._shown_at, self._seen_at = position, {}, {}, {}
        away, awaited = set(self._session.away()), set(seat.referee.awaited)
        for motion in motions:
            if self._would_second(seat, motion, away, awaited):
                return self._second_if_due(seat, ways_out.seconding(self._session, motion), away)
        self._shown_at, self._seen_at = {}, {}
        if motions:
            self._cast_vote(KEEP)
            return inf
        return self._propose_drop_if_due(seat, away, awaited)

    def _keep_deadline(self, seat: Seat, motions: list[Motion]) -> None:
        """Vote out the seats that are late, and leave open a motion that has come early."""
        session, late = self._session, self._session.late
        if ripe := [motion for motion in motions if set(motion.drop) <= set(late)]:
            motion = ways_out.seconding(session, ripe[0])
            self._cast_vote(KEEP if seat.why_not_vote(motion) else motion)
        elif motions:
            if not any(deadlines.is_early(each, seat.referee, late) for each in motions):
                self._cast_vote(KEEP)
        elif proposal := ways_out.motion_to_drop(session, late):
            ballots = seat.referee.poll.rounds.values()
            if not any(KEEP in cast.values() for cast in ballots):  # Then only people ask again.
                self._cast_vote(proposal)

    def _second_if_due(self, seat: Seat, motion: Motion, away: set[int]) -> float:
        now, due = clock.monotonic(), self._absences_count_at()
        if connected := set(motion.drop) - away:
            idle_at = self._waiting_since + self._wait_to_second(seat, motion)
            due = idle_at if away.isdisjoint(motion.drop) else max(due, idle_at)
        for target in connected:  # The open motion counts as a warning too.
            shown_at = self._shown_at.setdefault(target, now)
            due = max(due, min(shown_at, self._warned_at.get(target, inf)) + WARNING_SECONDS)
        seen_at = self._seen_at.setdefault(motion, now)
        if ways_out.all_people_back(seat.referee, motion):
            due = min(due, seen_at + WARNING_SECONDS)
        if due > now:
            return due
        self._cast_vote(KEEP if seat.why_not_vote(motion) else motion)
        return inf

    def _propose_drop_if_due(self, seat: Seat, away: set[int], awaited: set[int]) -> float:
        now = clock.monotonic()
        absent_at = self._absences_count_at() if away & awaited else inf
        # Counted from the last vote, so that a table that says `keep` is left in peace for a while.
        idle_at = max(self._waiting_since, self._voted_at) + self._waits.idle
        if idle_at <= now and ways_out.motion_to_drop(self._session, away | awaited):
            # Bots that run out of patience together would pass a motion at once.
            for target in awaited - away:
                idle_at = max(idle_at, self._warn_once(target) + WARNING_SECONDS)
        for due, unwanted in ((absent_at, away), (idle_at, away | awaited)):
            if due <= now and (motion := ways_out.motion_to_drop(self._session, unwanted)):
                self._cast_vote(motion)
                return inf
        if absent_at <= now and (not (poll := seat.bound_by) or any(map(poll.awaits, away))):
            self._report_absent(", ".join(seat.referee.seated[each].name for each in sorted(away)))
        return min((due for due in (absent_at, idle_at) if due > now), default=inf)

    def _warn_once(self, target: int) -> float:
        """Warn a connected seat unless it has been warned in this step. Return when it was."""
        if target not in self._warned_at:
            self._warned_at[target] = clock.monotonic()
            guest = self._session.referee.seated[target]
            with suppress(CaratsError):  # With its chat used up, the motion will be the warning.
                self._session.chat(_WARNING.format(name=guest.name, seconds=WARNING_SECONDS))
            self._session.nudge(guest.key)
        return self._warned_at[target]

    def _absences_count_at(self) -> float:
        """Return when the last seat to have gone will have had its time."""
        return max(self._session.away().values(), default=inf) + self._waits.absent

    def _cast_vote(self, motion: Motion) -> None:
        if motion != KEEP:
            self._voted_at = clock.monotonic()
        self._session.do(lambda seat: seat.vote(motion))

    def _would_second(self, seat: Seat, motion: Motion, away: set[int], awaited: set[int]) -> bool:
        """Whether to back a motion. A connected seat is dropped only if it holds the table up."""
        dropping = set(motion.drop)
        if dropping.isdisjoint(awaited) or not dropping <= away | awaited:
            return False
        return dropping <= away or self._wait_to_second(seat, motion) < inf

    def _wait_to_second(self, seat: Seat, motion: Motion) -> float:
        """Return how long a connected seat gets, which is longer if only bots want it gone."""
        movers = seat.referee.poll.movers(motion)
        are_bots = all(map(seat.referee.is_played_by_bot, movers))
        return self._waits.idle if are_bots else self._waits.absent

    def _report_absent(self, names: str) -> None:
        if names != self._reported_absent:
            self._reported_absent = names
            waits = Message("The game waits for {names} to return.", names=names)
            way_out = Message("This seat was taken back; --new takes a new one.")
            self._report(sentences(waits, way_out if self._session.resumed else None))


@dataclass(frozen=True)
class BotSettings:
    """How a seated bot behaves, and whom it tells what."""

    delay: float = 0.0  # A pause before each decision.
    patience: float = DEFAULT_PATIENCE
    report: Callable[[Text], None] = lambda notice: None
    on_session: Callable[[Session], None] = lambda session: None  # Called before each connects.
    on_rest: Callable[[Session], None] = lambda session: None  # Called before it waits for news.
    keeps_seat: bool = False  # Whether the caller retires the seat, once it has used the result.
    has_owner: bool = False  # Whether a person at the table runs it.
    on_fault: Callable[[str], None] | None = None  # Without it, faults go to `report`.

    @property
    def waits(self) -> Waits:
        """How long to wait for each thing. A bot with an owner leaves giving up to that person."""
        if self.has_owner:
            return Waits(self.patience)
        idle = max(5 * self.patience, LEAST_SECONDS) + self.delay  # Its fellows pause for as long.
        stuck = idle + 2 * max(idle, WARNING_SECONDS)  # A warning and its vote come first.
        in_deal = max(self.patience, LEAST_SECONDS)
        return Waits(self.patience, in_deal, idle, stuck, max(LOBBY_SECONDS, idle))


async def play(
    endpoint: Endpoint,
    seat_file: SeatFile,
    strategy: Strategy,
    settings: BotSettings,
    log: Path | None = None,
) -> Session:
    """Play one game until it ends or is adjourned, following its opener from table to table."""
    lobby = _BotLobby(settings.waits)
    while True:
        session = Session(endpoint, seat_file, log=log, keeps_seat=True)
        session.on_notice.append(settings.report)
        settings.on_session(session)
        async with session:
            try:
                await _SeatedBot(session, strategy, settings, lobby).play()
            except (asyncio.CancelledError, TurnedAway):
                in_lobby = session.referee.status is Status.LOBBY and session.online
                if in_lobby and not session.is_slow:
                    session.abandon()  # The seat would only hold the others up.
                raise
            successor = None if session.referee.game else session.referee.successor
            if successor or not (settings.keeps_seat or session.referee.adjourned):
                session.retire()
            if successor is None:
                return session
            endpoint = session.endpoint
            seat_file, lobby.opened = lobby.opened or seats.following(session, successor), None


def _is_played_out(session: Session) -> bool:
    return session.referee.wants_seeds or session.referee.status.is_final


def _no_host_error(session: Session) -> ConnectionLost:
    return ConnectionLost(
        Message(
            "no host at {address}. "
            "The seat is kept for the same command; add --new to take a new one",
            address=session.endpoint.address,
        )
    )


class _SeatedBot:
    """A bot at one table, for the length of one session."""

    def __init__(
        self, session: Session, strategy: Strategy, settings: BotSettings, lobby: _BotLobby
    ) -> None:
        self._session, self._strategy, self._settings = session, strategy, settings
        self._prev, self._step_began = b"", clock.monotonic()
        self._lobby = lobby
        self._votes = _BotVotes(session, settings.waits, settings.report)
        self._adjourner = Adjourner(session)
        self._returned_at: float | None = None  # To an adjourned game that has yet to go on.

    @property
    def _waits(self) -> Waits:
        return Waits(self._settings.patience) if self._session.is_slow else self._settings.waits

    async def play(self) -> None:
        session, patience = self._session, self._settings.patience
        if session.holder and session.holder.is_taking:
            patience = max(patience, LEAST_SECONDS)
        wait = patience if session.resumed and not session.is_slow else None
        if session.referee.adjourned:
            self._note_return()
            wait = self._waits.lobby
        if not await session.until(lambda: session.online or _is_played_out(session), wait):
            raise _no_host_error(session)
        # A seat that was handed over is this bot's only once the host has sent its `takeover` back.
        await session.until(lambda: session.seat or session.over, self._waits.stuck)
        if session.seat is None:
            return
        on_fault = self._settings.on_fault or self._settings.report
        bot = self._strategy.start(secrets.SystemRandom(), on_fault)
        try:
            while not session.over and await self._attend(bot):
                pass
            if (view := session.seat and session.seat.view()) and view.state.phase is Phase.OVER:
                await asyncio.to_thread(bot.on_result, view, scoring.result(view.state))
        finally:
            bot.close()

    async def _attend(self, bot: GuardedBot) -> bool:
        """Do the next thing, or wait for one. Return False when there is no point in waiting."""
        session, seat = self._session, self._session.seat
        assert seat is not None
        self._adjourner.attend()
        if self._adjourner.must_leave:
            return False
        self._time_the_step()
        before = session.changes
        if session.referee.adjourned:
            if (due := self._note_return() + self._waits.lobby) <= clock.monotonic():
                return False
        elif session.online and seat.must_decide:
            await self._choose_and_play_move(bot, seat)
            return True
        elif _is_played_out(session):
            # Only a seed is missing, or a host to take ours. The result is worth more than either.
            due = self._waiting_since + self._waits.absent
            if set(session.referee.awaited).difference(session.away()) and session.online:
                due += _SEED_GRACE_SECONDS
            if due <= clock.monotonic():
                return False
        elif not session.online:
            if (due := session.online_changed + self._waits.stuck) <= clock.monotonic():
                raise _no_host_error(session)
        elif (position := session.referee.position) is None:
            due = self._lobby.attend(session, seat)
        else:
            if (due := self._gives_up_at()) <= clock.monotonic():
                self._give_up()
                return False
            if position.dealt:
                due = min(due, self._votes.attend(seat, self._waiting_since))
        if session.changes == before:
            self._settings.on_rest(session)
        await session.until(lambda: session.changes != before, due - clock.monotonic())
        return True

    def _time_the_step(self) -> None:
        """Start the wait afresh at a new step, during this seat's proofs, and after adjourning."""
        referee, now = self._session.referee, clock.monotonic()
        if referee.position and (referee.position.prev != self._prev or self._session.jobs()):
            self._prev, self._step_began = referee.position.prev, now
        if self._returned_at is not None and not referee.adjourned:
            self._returned_at, self._step_began = None, now

    def _note_return(self) -> float:
        """Return when this bot came back to the adjourned game. The first call announces it."""
        if self._returned_at is None:
            self._returned_at = clock.monotonic()
            self._settings.report(
                Message("The game is adjourned, and goes on when everyone is back.")
            )
        return self._returned_at

    async def _choose_and_play_move(self, bot: GuardedBot, seat: Seat) -> None:
        session, position, view = self._session, seat.referee.position, seat.view()
        assert view is not None
        await asyncio.sleep(self._settings.delay)
        move = await asyncio.to_thread(bot.choose, view)
        await session.until(lambda: session.online, self._waits.stuck)
        if session.online and seat.referee.position is position and seat.must_decide:
            session.do(lambda seat: seat.play(move))

    @property
    def _waiting_since(self) -> float:
        return max(self._step_began, self._session.online_changed)

    def _gives_up_at(self) -> float:
        """Return when to stop waiting, which is sooner in the deal, where nobody is dropped."""
        session, waits = self._session, self._waits
        if session.referee.status is not Status.DEALING or session.is_slow:
            return self._waiting_since + waits.stuck
        absences = [t for seat, t in session.away().items() if seat in session.referee.awaited]
        left_at = min(absences, default=inf)
        return min(self._waiting_since + waits.idle, left_at + waits.absent_from_deal)

    def _give_up(self) -> None:
        referee = self._session.referee
        if referee.status is Status.DEALING:
            held_up = Message("The deal has been held up for too long, so this seat abandons it.")
            cause = None
            if referee.awaits_proofs and referee.state:
                who = listed(referee.state.names[seat] for seat in referee.awaited)
                cause = Message("No good proof came from {who}.", who=who)
            self._settings.report(sentences(held_up, cause))
            self._session.abandon()
        else:
            self._settings.report(
                Message(
                    "The game has been held up for too long, so this seat stops waiting. "
                    "It is kept for the same command; --new takes a new one."
                )
            )
            self._session.set_aside()
