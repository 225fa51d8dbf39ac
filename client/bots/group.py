"""Running several seated bots side by side in one process.

`HouseBots` are the bots that a person seats beside them, and a `BotGroup` is the seats of one
`carats bot`. Both start another bot for each seat that a player hands over to one of theirs.
"""

import asyncio
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from carats.client.bots import loader, seated_bot
from carats.client.bots.loader import Strategy
from carats.client.bots.seated_bot import BotSettings
from carats.client.net.connection import Endpoint
from carats.client.session import given_seats, old_seats, seat_choice, seats, visits
from carats.client.session.old_seats import OldSeat
from carats.client.session.seat_choice import LockedSeat, TableStatus
from carats.client.session.session import Session
from carats.client.storage import folders
from carats.client.storage.seat_files import HOUSE_BOT, SeatFile, Ticket, is_recent
from carats.client.system import console
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.seat import Seat
from carats.protocol.table.lobby import Opening
from carats.protocol.wire.text import folded
from carats.rules import Rules
from carats.server.system.event_loop import stop_tasks, unless
from carats.strategies import LEVELS

_NAMES = ("Mona", "Otto", "Ines", "Hugo", "Vera", "Luca", "Nell", "Theo", "Edda", "Sami", "Zoe")
_LOOK_AGAIN_SECONDS = 2.0


def bot_names(count: int, taken: Collection[str]) -> list[str]:
    """Choose names for new bots that differ from those already taken."""
    in_use = set(map(folded, taken))
    return [name for name in _NAMES if folded(name) not in in_use][:count]


def _seat_keys_of(sessions: Iterable[Session | None]) -> set[bytes]:
    return {session.holder.seat.key for session in sessions if session and session.holder}


class HouseBots:
    """A person's bots, each a task. They take any named `strategies` in turn, or else a level's."""

    def __init__(
        self,
        settings: BotSettings,
        level: str,
        strategies: Sequence[str],
        warn: Callable[[Message], None],
    ) -> None:
        self._settings = replace(settings, has_owner=True, on_rest=self._mark_idle)
        self._strategies, self._warn, self._seated = strategies, warn, 0
        self.level = None if strategies else level
        self.names: set[str] = set()  # Of those at the table, or on their way to it.
        self.on_rest: Callable[[], None] = lambda: None  # Called when a bot has done all it can.
        self._rested_at: dict[Session, int] = {}  # Each session's `changes` at that time.
        self._bots: dict[asyncio.Task[None], Session | None] = {}  # Each with its latest session.

    @property
    def keys(self) -> set[bytes]:
        """The public keys of the bots' seats."""
        return _seat_keys_of(self._bots.values())

    @property
    def running_keys(self) -> set[bytes]:
        return _seat_keys_of(session for task, session in self._bots.items() if not task.done())

    @property
    def are_running(self) -> bool:
        return not all(task.done() for task in self._bots)

    def are_at_rest_with(self, owner: Session) -> bool:
        """Whether neither the owner's session nor any bot can do more until others have acted."""
        if not (owner.online and owner.is_at_rest):
            return owner.is_at_rest
        bots = [bot for task, bot in self._bots.items() if not task.done()]
        resting = [b for b in bots if b and b.is_at_rest and self._rested_at.get(b) == b.changes]
        online = [owner, *(bot for bot in resting if bot.online)]
        keys = _seat_keys_of(online)
        # An entry of ours that one of us has yet to receive may give that one more to do.
        known = {sum(e.author in keys for e in each.referee.entries.values()) for each in online}
        return len(resting) == len(bots) and len(known) == 1

    def _mark_idle(self, session: Session) -> None:
        self._rested_at[session] = session.changes
        self.on_rest()

    def seat(self, endpoint: Endpoint, opening: Opening, name: str) -> None:
        """Seat a new bot of this name at the table that `opening` opens."""
        strategies = LEVELS[self.level] if self.level else self._strategies
        strategy = strategies[self._seated % len(strategies)]
        self._seated += 1
        ticket = Ticket(HOUSE_BOT, name, strategy=strategy)
        self.start(endpoint, seats.beside(ticket, opening))

    def resume(self, endpoint: Endpoint, table: bytes) -> None:
        """Start again the bots that an earlier run seated at this table."""
        for seat_file in seats.house_bots(table):
            self.start(endpoint, seat_file)

    def state_ownership(self, owner: Session) -> None:
        """Have the person's seat tell the table which of its bots this process runs."""
        referee = owner.referee
        if not (owner.online and owner.seat) or referee.status.is_final:
            return
        lobby = referee.lobby
        for signer in [bot.signer for bot in self._bots.values() if bot and bot.signer]:
            guest = lobby.guest(signer.key)
            if guest and guest.bot and not lobby.owner_of(guest, lobby.guests):
                with suppress(CaratsError):  # With its quota used up, the owner is not stated.
                    owner.do(partial(Seat.state_ownership, bot=signer))

    def move_to(self, endpoint: Endpoint) -> None:
        for session in filter(None, self._bots.values()):
            session.move_to(endpoint.address, endpoint.password)

    def give_up_seats(self) -> None:
        for session in filter(None, self._bots.values()):
            session.abandon()

    async def stop(self) -> None:
        """Stop every bot. Their seat files stay, so that they can be started again."""
        await stop_tasks(self._bots)

    def start(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        """Start a bot that plays the seat in this file."""

        def track(session: Session) -> None:
            self._bots[task] = session
            given_seats.take_for_bots(session, self.start, self._settings.report)

        settings = replace(self._settings, on_session=track)
        task = asyncio.create_task(self._play(endpoint, seat_file, settings))
        task.add_done_callback(lambda _: self.on_rest())
        self._bots[task] = None
        self.names.add(seat_file.saved.ticket.name)

    async def _play(self, endpoint: Endpoint, seat_file: SeatFile, settings: BotSettings) -> None:
        """Play one seat to the end, and report whatever stops it."""
        ticket, loop = seat_file.saved.ticket, asyncio.get_running_loop()

        def report_fault(reason: str) -> None:
            warning = Message("{name}'s bot failed: {reason}", name=ticket.name, reason=reason)
            loop.call_soon_threadsafe(self._warn, warning)  # Bots choose in threads of their own.

        try:
            # A bot's prints would spoil the screen, and a trial would freeze it.
            quiet = console.is_terminal(sys.stderr)
            strategy = loader.load(ticket.strategy or "", quiet=quiet, on_trial=False)
            settings = replace(settings, on_fault=report_fault)
            await seated_bot.play(endpoint, seat_file, strategy, settings)
        except TurnedAway:
            self.names.discard(ticket.name)
        except CaratsError as error:
            self._warn(Message("{name} has stopped: {why}.", name=ticket.name, why=error.message))


@dataclass(frozen=True)
class BotGroup:
    """The seats of one `carats bot`. Playing returns their closed sessions; the first has a log."""

    strategy: Strategy
    tickets: list[Ticket]
    settings: BotSettings
    rules: Rules  # This and `players` are for opening the table, if nobody has.
    players: int
    chose_options: bool = False  # Whether to say so if the table turns out to have others.
    log: Path | None = None
    # The bots in seats that players have handed over to this group.
    _stand_ins: list[asyncio.Task[None]] = field(default_factory=list, init=False)

    def logging_to(self, log: Path) -> "BotGroup":
        """Return a group that logs a new game here. A seat taken back keeps its old log."""
        folders.check_log_is_free(log)
        tickets = [replace(ticket, log=str(log.absolute())) for ticket in self.tickets]
        return replace(self, tickets=tickets, log=None)

    async def play_anew(self, endpoint: Endpoint) -> list[Session]:
        """Play with a new seat for every bot, taking no old seat back."""
        return await self.play(endpoint, self._seat_files([None] * len(self.tickets)))

    async def resume_or_play_anew(self, endpoint: Endpoint) -> list[Session]:
        """Go back to an unfinished game, but join a new table if nobody else comes back."""
        found = [await self._take_back_old_seat(ticket, endpoint) for ticket in self.tickets]
        seat_files = self._seat_files([back.seat_file if back else None for back in found])
        old, table = [back.seat for back in found if back], self.tickets[0].table_name
        superseded = _until_superseded(old, endpoint, table)
        if sessions := await unless(superseded, self.play(endpoint, seat_files)):
            return sessions
        self.settings.report(
            Message("Nobody has come back to the unfinished game. It is kept: see `carats seats`")
        )
        return await self.play_anew(endpoint)

    async def _take_back_old_seat(self, ticket: Ticket, endpoint: Endpoint) -> LockedSeat | None:
        async def reach(_: OldSeat) -> Endpoint:
            return endpoint

        def owes_result(seat: OldSeat, status: TableStatus) -> bool:
            """A crash may have come between the end of a game and the printing of its result."""
            return status is TableStatus.ENDED and is_recent(seat.path)

        def tell_ending(session: Session) -> None:
            for line in seat_choice.where_it_ended(session):
                self.settings.report(line)

        candidates, table = old_seats.taken_by(ticket), ticket.table_name
        back = await seat_choice.take_best(candidates, reach, owes_result, tell_ending)
        if back is None or back.status in (TableStatus.LIVE, TableStatus.ENDED):
            return back
        if await visits.has_other_lobby(endpoint, table, back.seat):
            back.seat_file.close()
            return None
        return back

    async def play(self, endpoint: Endpoint, seat_files: list[SeatFile]) -> list[Session]:
        """Play these seats to the end, and any that are handed over to them."""
        tasks = [
            asyncio.create_task(self._play_seat(endpoint, seat_file, is_first=number == 0))
            for number, seat_file in enumerate(seat_files)
        ]
        try:
            sessions = await self._results_of(tasks)
            while self._stand_ins:  # One of them may be handed another seat meanwhile.
                await self._stand_ins.pop()
            return sessions
        finally:
            await stop_tasks(tasks)
            await stop_tasks(self._stand_ins)
            self._stand_ins.clear()

    async def _results_of(self, tasks: list[asyncio.Task[Session]]) -> list[Session]:
        done, playing = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
        if errors := [error for task in done if (error := task.exception())]:
            if not (playing and all(isinstance(error, TurnedAway) for error in errors)):
                raise errors[0]
            # The other seats may be in a game by now, and leaving would spoil it for everyone.
            self.settings.report(Message("One seat is left out: {reason}", reason=errors[0]))
        results = await asyncio.gather(*tasks, return_exceptions=True)
        return [result for result in results if isinstance(result, Session)] or [tasks[0].result()]

    def _seat_files(self, old: Sequence[SeatFile | None]) -> list[SeatFile]:
        """Return a seat for each ticket: the old one if there is one, or else a new one."""
        if any(seat_file and seat_file.saved.has_started for seat_file in old):
            # A seat with no file finished that game, or never got into it.
            return list(filter(None, old))
        if self.log:
            folders.check_log_is_free(self.log)
        log = self.tickets[0].log or str(folders.new_log())
        tickets = [replace(each, log=None if n else log) for n, each in enumerate(self.tickets)]
        return [
            seat_file or seats.new(ticket, self.rules, self.players)
            for seat_file, ticket in zip(old, tickets, strict=True)
        ]

    async def _play_seat(
        self, endpoint: Endpoint, seat_file: SeatFile, *, is_first: bool
    ) -> Session:
        name = seat_file.saved.ticket.name

        def report(notice: Text) -> None:
            self.settings.report(Message("{name}: {notice}", name=name, notice=notice))

        def prepare(session: Session) -> None:
            def once_seated() -> None:
                if not (session.online and (opening := session.referee.lobby.opening)):
                    return
                session.on_change.remove(once_seated)
                if session.resumed:
                    report(Message("back at table '{table}'", table=opening.name))
                else:
                    report(Message("seated at table '{table}'", table=opening.name))
                differs = (self.rules, self.players) != (opening.rules, opening.seats)
                if is_first and self.chose_options and differs:
                    report(Message("the table was already open, so your table options are ignored"))

            session.on_change.append(once_seated)
            given_seats.take_for_bots(session, self._start_stand_in, report)

        settings = replace(self.settings, report=report, on_session=prepare)
        log = self.log if is_first else None
        return await seated_bot.play(endpoint, seat_file, self.strategy, settings, log)

    def _start_stand_in(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        self._stand_ins.append(asyncio.create_task(self._stand_in(endpoint, seat_file)))

    async def _stand_in(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        """Play a seat that was handed over, and report whatever stops it."""
        report = self.settings.report
        report(Message("A player has handed their seat over to a bot in this process."))
        prepare = partial(given_seats.take_for_bots, start_bot=self._start_stand_in, warn=report)
        settings = replace(self.settings, keeps_seat=False, on_session=prepare)
        try:
            strategy = loader.load(seat_file.saved.ticket.strategy or "", on_trial=False)
            await seated_bot.play(endpoint, seat_file, strategy, settings)
        except CaratsError as error:
            report(Message("The bot in that seat has stopped: {why}.", why=error.message))


async def _until_superseded(old: list[OldSeat], endpoint: Endpoint, name: str | None) -> None:
    """Wait for a new table to open. Wait for ever once others are back at the old."""
    game, ours = old[0].referee.game if old else None, {seat.saved.key for seat in old}
    with suppress(CaratsError):  # The seats meet the same refusal, and report it.
        while game and not ours.issuperset(game.seating.keys):
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
            status = await seat_choice.table_status(old[0], endpoint, ours)
            if status not in (TableStatus.DESERTED, TableStatus.MISSING, TableStatus.NO_HOST):
                break
            if await visits.has_other_lobby(endpoint, name, old[0]):
                return
    await asyncio.Future()
