"""Running a controller from the command line: the front, Ctrl-C, and what is said on leaving."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from carats.client import interrupts
from carats.client.play import hosting
from carats.client.play.controller import Controller, watching
from carats.client.storage import paths
from carats.client.text import results
from carats.client.text.typeset import listed
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.plain import standard_input
from carats.client.ui.plain.front import Plain
from carats.client.ui.screen import theme
from carats.errors import CaratsError
from carats.messages import joined
from carats.protocol import audit
from carats.server.relay import Relay

_FAILED = 2  # The exit status of any `CaratsError`.
_LOOK_SECONDS = 1.0
_STOP = "Ctrl-C stops hosting, and stalls them until somebody else hosts."


def has_screen() -> bool:
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return standard_input.is_terminal() and sys.stdout.isatty() and not dumb


async def attend(controller: Controller, *, plain: bool) -> int:
    """Stay until the person leaves, and return the exit status."""
    full_screen, outlasted = has_screen() and not plain, False
    try:
        try:
            if not await _stay(controller, full_screen):
                return 128 + signal.SIGTERM
            status = _sum_up(controller, again=full_screen)
        except CaratsError as error:
            if not _serves_others(controller):
                raise
            # The relay needs neither this seat nor a disk, and the others need the relay.
            print(f"carats: {error}", file=sys.stderr)
            status = _FAILED
        if (relay := controller.venue.relay) and not controller.habits.solo:
            outlasted = await _host_own_table(controller, relay)
            await _host_other_tables(controller)
        return status
    finally:
        resumable = controller.session.has_seat_file and not outlasted
        await controller.venue.close(keep_bots=resumable)
        if resumable and controller.arrived.is_set():
            _say("Your seat is kept: the same command takes it back.")


async def _stay(controller: Controller, full_screen: bool) -> bool:
    """False if the process was told to end. The terminal is put back either way."""
    interpreter, terminated = Interpreter(controller), asyncio.Event()

    def terminate() -> None:
        terminated.set()
        controller.leave()

    staying = asyncio.create_task(controller.run())
    fronting = asyncio.create_task(_open_front(interpreter, full_screen))
    try:
        with _on(signal.SIGINT, interpreter.interrupt), _on(signal.SIGTERM, terminate):
            await asyncio.wait([staying, fronting], return_when=asyncio.FIRST_COMPLETED)
    finally:
        controller.leave()
        fronting.cancel()
        await asyncio.wait([staying, fronting])
    with suppress(asyncio.CancelledError):
        fronting.result()
    staying.result()
    return not terminated.is_set()


async def _open_front(interpreter: Interpreter, full_screen: bool) -> None:
    """Only once there is a table, so that a refusal is one line on an untouched terminal."""
    await interpreter.controller.arrived.wait()
    if full_screen:
        from carats.client.ui.screen.application import (
            Screen,  # Only this front pays for prompt_toolkit.
        )

        await Screen(interpreter).run()
    else:
        await Plain(interpreter).run()


def _on(kind: signal.Signals, handle: Callable[[], None]) -> AbstractContextManager[None]:
    """`loop.add_signal_handler` is for Unix alone."""
    loop = asyncio.get_running_loop()
    return interrupts.handling(kind, lambda number, frame: loop.call_soon_threadsafe(handle))


def _sum_up(controller: Controller, *, again: bool) -> int:
    """With `again`, repeat the result, which has gone with the full screen."""
    referee, log = controller.referee, controller.session.log_path
    if not referee.seating:
        if controller.key and not controller.habits.solo:
            _say("You have left the lobby. The same command takes a seat again.")
        return 0
    if not (referee.status.is_final or controller.abandoned):
        return 0
    report = audit.report(referee)
    if again or not controller.journal.concluded:
        where = [f"The log is {paths.shown(log)}"] if log else []
        _say(str(joined("\n", [*results.lines(report), *where])))
    return report.verdict.exit_status


async def _host_own_table(controller: Controller, relay: Relay) -> bool:
    """Keep the relay and the bots for those who play on. True if that saw their game end."""
    referee, session = controller.referee, controller.session
    if (
        not referee.seating
        or not controller.company
        or referee.status.is_final
        or controller.abandoned
    ):
        return False
    _say(f"Still hosting for {listed(controller.company)}, until their game ends. {_STOP}")
    if session.has_seat_file and session.saved:
        name = session.saved.ticket.asked_name
        command = hosting.join_command(session.uplink.endpoint.address, name=name)
        _say(f"To take your seat back meanwhile, in another terminal: {command}")
    endpoint = hosting.own_endpoint(relay, session.uplink.endpoint.password)
    async with watching(endpoint, referee.seating.opening, logged=False) as watcher:
        return await watcher.until(lambda: watcher.over)


async def _host_other_tables(controller: Controller) -> None:
    if _serves_others(controller):
        _say(f"Still hosting for the others here, until they leave. {_STOP}")
    while _serves_others(controller):
        await asyncio.sleep(_LOOK_SECONDS)


def _serves_others(controller: Controller) -> bool:
    """Whether a player of another process is at a live table of this process's relay."""
    relay, ours = controller.venue.relay, {controller.key, *controller.venue.bot_keys}
    rooms = relay.directory.rooms.values() if relay and not controller.habits.solo else ()
    return any(not (room.table.ended or ours.issuperset(room.connected)) for room in rooms)


def _say(text: str) -> None:
    print(theme.legible(text, theme.terminal_encoding()))
