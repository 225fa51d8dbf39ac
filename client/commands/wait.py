"""The command `carats wait`, which looks after a person's games while they are away.

It holds each unfinished seat in an ordinary `Session`, which signs all that needs no decision, and
it runs the seat's house bots. It never moves or votes for the person: it calls them, once for each
decision. When the person opens a game, their process knocks (see `seat_files.claim`), and this one
lets go of the seat until it is free again.
"""

import argparse
import asyncio
import json
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from math import inf
from pathlib import Path
from tempfile import TemporaryFile

from carats.client.bots.group import HouseBots
from carats.client.bots.seated_bot import BotSettings
from carats.client.session import deadlines, given_seats, seats
from carats.client.session.deadlines import Decision
from carats.client.session.old_seats import OldSeat
from carats.client.session.session import Session
from carats.client.storage import folders, paths, seat_files
from carats.client.storage.preferences import DEFAULT_LEVEL
from carats.client.storage.seat_files import SeatFile
from carats.client.system import console, processes, shell
from carats.client.text import phrases, typeset
from carats.client.text.typeset import print_legibly
from carats.errors import CaratsError
from carats.messages import Message, Text, joined, sentences, word, worded
from carats.protocol.wire.encoding import digest
from carats.server.system import clock, error_codes, event_loop
from carats.server.system.event_loop import stop_tasks

DESCRIPTION = Message(
    "Look after your unfinished games: sign what needs no decision, run your bots, "
    "and tell you when it is your move."
)

_LOOK_SECONDS = 0.5  # How often to check whether another process has asked for a seat.
_SCAN_SECONDS = 3.0  # How often to look for free seats, and how long to leave one asked for.
_RETRY_SECONDS = 600.0  # How long to leave a seat alone after it has failed.
_RECONNECT_SECONDS = 30.0
_NOTIFY_SECONDS = 30.0
_CHAT_LINES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--notify",
        type=_parse_notify_command,
        metavar=worded("COMMAND"),
        help=worded("also run this at your move, with no shell and a JSON object on its input"),
    )
    add("--once", action="store_true", help=worded("exit when nothing is left to do, as for cron"))


def _parse_notify_command(typed: str) -> list[str]:
    with suppress(ValueError):
        if words := shell.split(typed):
            return words
    raise argparse.ArgumentTypeError(worded("give a command, with every quotation mark closed"))


def run(args: argparse.Namespace) -> int:
    if (lock := seat_files.lock_for_waiting()) is None:
        raise CaratsError(Message("`carats wait` is already running"))
    with lock:
        return event_loop.run(_Waiter(args.notify, once=args.once).run())


class _Waiter:
    """Takes every seat that is free, with a task for each, and gives up any that is asked for."""

    def __init__(self, notify: Sequence[str] | None, *, once: bool) -> None:
        self._notify, self._once = notify, once
        self._games: dict[Path, asyncio.Task[None]] = {}
        self._left_until: dict[Path, float] = {}
        self._passed_over: dict[Path, float] = {}  # Each skipped file's time of last change.
        self._notifying: set[asyncio.Task[None]] = set()
        self._has_failed = self._is_ending = False

    async def run(self) -> int:
        """Look after the games until told to end, and return the exit status."""
        scan_at = 0.0
        if not self._once:
            print_legibly(Message("Looking after your games. Ctrl-C stops."))
        try:
            with processes.handling(signal.SIGTERM, self._request_stop):
                while not self._is_ending:
                    await self._release_requested_seats()
                    is_idle = self._once and not (self._games or self._notifying)
                    if is_idle or clock.monotonic() >= scan_at:
                        scan_at = clock.monotonic() + _SCAN_SECONDS
                        self._take_free_seats()
                    if is_idle and not self._games:
                        return int(self._has_failed)
                    await asyncio.sleep(_LOOK_SECONDS / (10 if self._once else 1))
                    self._collect_finished()
            return 0
        finally:
            await stop_tasks([*self._games.values(), *self._notifying])

    def _request_stop(self, *_: object) -> None:
        self._is_ending = True

    def _collect_finished(self) -> None:
        for path in [path for path, task in self._games.items() if task.done()]:
            self._games.pop(path).result()
        self._notifying = {task for task in self._notifying if not task.done()}

    async def _release_requested_seats(self) -> None:
        for knock, path in seat_files.knocks():
            if task := self._games.pop(path, None):
                task.cancel()
                await asyncio.wait([task])
            self._left_until[path] = clock.monotonic() + _SCAN_SECONDS
            knock.unlink(missing_ok=True)

    def _take_free_seats(self) -> None:
        for path in folders.seats().glob(f"[!.]*{seat_files.SUFFIX}"):
            if path in self._games or self._left_until.get(path, 0) > clock.monotonic():
                continue
            if self._passed_over.get(path) == (changed := folders.modified(path)):
                continue
            try:
                if not self._take(path):
                    self._passed_over[path] = changed
            except CaratsError as error:
                self._retry_later(path)
                self._warn(error.message)

    def _retry_later(self, path: Path) -> None:
        """Leave a seat alone for a while. With `--once`, it is not taken again."""
        self._left_until[path] = inf if self._once else clock.monotonic() + _RETRY_SECONDS

    def _take(self, path: Path) -> bool:
        """Take a seat if it is free. Return False if it is not one to look after."""
        head = seat_files.head_in(path)
        if head and (head.ticket.strategy or not head.ticket.finds_its_host):
            return False
        if (seat_file := seat_files.take(path)) is None:
            return True
        game = OldSeat(path, seat_file.saved)
        if game.address is None or not (game.is_slow or game.saved.has_started):
            seat_file.close()
            return False
        self._games[path] = task = asyncio.create_task(self._look_after(game, seat_file))
        task.add_done_callback(lambda _: seat_file.close())
        return True

    async def _look_after(self, game: OldSeat, seat_file: SeatFile) -> None:
        """Keep one seat and its bots at their table, until there is no more to do there."""

        def warn(problem: Text) -> None:
            self._warn(joined(". ", [game.title, problem]))

        bots = HouseBots(BotSettings(), DEFAULT_LEVEL, (), warn)
        try:
            session = Session(game.endpoint(_RECONNECT_SECONDS), seat_file, keeps_seat=True)
            game.is_fresh = True
            session.on_notice.append(warn)
            given_seats.take_for_bots(session, bots.start, warn)
            async with session:
                try:
                    await self._monitor_game(game, session, bots)
                finally:
                    await bots.stop()  # First, so that whoever gets the seat finds them free.
        except CaratsError as error:
            warn(Message("{reason!c}.", reason=error))
        self._retry_later(game.path)

    async def _monitor_game(self, game: OldSeat, session: Session, bots: HouseBots) -> None:
        bots.on_rest = session.wake
        unseated: list[Path] | None = None  # The bots to start, once their files are free.
        was_over = False
        while True:
            referee, before = session.referee, session.changes
            game.referee, game.notes = referee, session.notes
            if referee.adjourned and not bots.are_running:
                unseated = None  # A bot that came back would end the adjournment.
            elif session.online:
                if unseated is None:
                    unseated = seats.house_bot_paths().get(referee.table, [])
                for seat_file in seats.take_all(unseated):
                    unseated.remove(seat_file.path)
                    bots.start(session.endpoint, seat_file)
                unseated = list(filter(Path.exists, unseated))
            if session.online and not referee.game and referee.successor:
                seats.following(session, referee.successor).close()
                session.retire()
                return
            if session.online and not session.jobs():
                self._call_if_awaited(game, session)
                if game.is_over and not was_over:
                    was_over = True
                    print_legibly(joined(". ", [game.title, game.standing]))
            if session.over and not bots.are_running:
                if referee.game and session.log_path:
                    print_legibly(Message("The log is {path}", path=paths.shown(session.log_path)))
                session.retire()
                return
            if self._once and bots.are_at_rest_with(session):
                return
            patience = _SCAN_SECONDS if unseated else None
            await session.until(lambda: session.changes != before, patience)  # noqa: B023

    def _call_if_awaited(self, game: OldSeat, session: Session) -> None:
        """Call the person if the table awaits a decision for which they have not been called."""
        seat, referee = session.seat, session.referee
        if seat is None or not (decision := deadlines.decision_for(seat, session.late)):
            return
        step = referee.position.prev if referee.position else referee.table
        occasion = {
            Decision.READY: referee.table,
            Decision.VOTE: (step, len(referee.index.cast_by(seat.number or 0))),
            Decision.ADJOURN: referee.adjournment_proposed,
        }.get(decision, step)
        if (call := digest("call", decision.value, occasion)[:8]) in session.notes.calls:
            return
        session.save_notes(session.notes.with_call(call))
        command = game.command(as_guest=True)
        way_in = Message("To go on: {command}", command=shell.join(command))
        news = joined(". ", [game.title, game.wanted(decision)])
        now = phrases.day_and_time(datetime.fromtimestamp(clock.wall()))
        print_legibly(joined("  ", [now, sentences(news, way_in)]))
        if console.is_terminal(sys.stdout):
            alert = typeset.legible(word(news), console.output_encoding())
            print(f"\x1b]9;{alert}\a\a", end="", flush=True)
        if self._notify:
            chat = referee.lobby.chat[-_CHAT_LINES:]
            facts = {
                "decision": decision.value,
                "text": word(news),
                "id": game.id,
                "table": game.table_name,
                "name": game.ticket.name,
                "others": game.others,
                "deadline": game.deadline_as_data,
                "command": command,
                "chat": [{"name": word(referee.name_of(key)), "text": line} for key, line in chat],
            }
            self._notifying.add(asyncio.create_task(self._run_notify(self._notify, facts)))

    async def _run_notify(self, command: Sequence[str], facts: object) -> None:
        """Run the `--notify` command with the facts on its input, and warn if it goes wrong."""
        try:
            async with asyncio.timeout(_NOTIFY_SECONDS):
                if status := await _exit_status(command, json.dumps(facts).encode() + b"\n"):
                    self._warn(Message("--notify exited with status {status}.", status=status))
        except TimeoutError:
            seconds = _NOTIFY_SECONDS
            self._warn(Message("--notify was stopped after {seconds:g} s.", seconds=seconds))
        except OSError as error:
            self._warn(Message("--notify failed: {reason}.", reason=error_codes.described(error)))

    def _warn(self, problem: Text) -> None:
        self._has_failed = True
        console.complain(problem)


async def _exit_status(command: Sequence[str], data: bytes) -> int:
    """Run a command on this input, and return its exit status. Cancelling kills the command."""
    with TemporaryFile() as given:  # Unlike a pipe, it cannot block if the command never reads.
        given.write(data)
        given.seek(0)
        child = subprocess.Popen(command, stdin=given, env=processes.child_environment())
    try:
        while (status := child.poll()) is None:
            await asyncio.sleep(_LOOK_SECONDS / 10)
        return status
    finally:
        child.kill()
        child.wait()
