"""Running a controller from the command line: the front, Ctrl-C, and what is said on leaving."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress

from carats.client.model.snapshot import Stage
from carats.client.play.controller import Controller
from carats.client.storage import paths
from carats.client.text import encoding, results
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.plain import standard_input
from carats.client.ui.plain.front import Plain
from carats.errors import CaratsError
from carats.messages import Message, Text, joined
from carats.server.system import event_loop, signals, streams

_FAILED = 2  # The exit status of any `CaratsError`.


def has_screen() -> bool:
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return standard_input.is_terminal() and streams.is_terminal(sys.stdout) and not dumb


def run(starting: Awaitable[Controller], *, plain: bool) -> int:
    """Start a game, stay until the person leaves, and return the exit status."""
    return event_loop.run(_attend(starting, plain))


async def _attend(starting: Awaitable[Controller], plain: bool) -> int:
    controller = await starting
    full_screen, parting = has_screen() and not plain, controller.parting
    try:
        try:
            if not await _stay(controller, full_screen):
                return 128 + signal.SIGTERM
            status = _sum_up(controller, again=full_screen)
        except CaratsError as error:
            if not parting.serves_others:
                raise
            # The relay needs neither this seat nor a disk, and the others need the relay.
            print(f"carats: {error}", file=sys.stderr)
            status = _FAILED
        await parting.host_on(controller.snapshot.company, _say)
        return status
    finally:
        await parting.close()
        if parting.keeps_seat and controller.arrived.is_set():
            _say(Message("Your seat is kept: the same command takes it back."))


async def _stay(controller: Controller, full_screen: bool) -> bool:
    """False if the process was told to end. The terminal is put back either way."""
    interpreter, terminated = Interpreter(controller), asyncio.Event()

    def terminate() -> None:
        terminated.set()
        controller.leave()

    staying = asyncio.create_task(controller.run())
    fronting = asyncio.create_task(_open_front(controller, interpreter, full_screen))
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


async def _open_front(controller: Controller, interpreter: Interpreter, full_screen: bool) -> None:
    """Only once there is a table, so that a refusal is one line on an untouched terminal."""
    await controller.arrived.wait()
    if not full_screen:
        plain = Plain(interpreter)
        controller.on_change.append(plain.catch_up)
        await plain.run()
        return
    # Only this front pays for loading prompt_toolkit.
    from carats.client.ui.screen.application import Screen
    from carats.client.ui.screen.table_front import TableFront

    screen = Screen()
    screen.show(TableFront(screen, interpreter, controller.report))
    controller.on_change.append(screen.refresh)
    if controller.snapshot.rings_bell:
        controller.on_turn.append(screen.ring)
    await screen.run()


def _on(kind: signal.Signals, handle: Callable[[], None]) -> AbstractContextManager[None]:
    loop = asyncio.get_running_loop()
    return signals.handling(kind, lambda number, frame: loop.call_soon_threadsafe(handle))


def _sum_up(controller: Controller, *, again: bool) -> int:
    """With `again`, repeat the result, which has gone with the full screen."""
    snapshot = controller.snapshot
    if snapshot.state is None:
        if not snapshot.is_spectator and not snapshot.is_solo:
            _say(Message("You have left the lobby. The same command takes a seat again."))
        return 0
    if not (snapshot.stage is Stage.OVER or controller.parting.has_abandoned):
        return 0
    report = controller.report()
    if again or not snapshot.is_concluded:
        _say(joined("\n", results.lines(report)))
        if snapshot.log:
            _say(Message("The log is {path}", path=paths.shown(snapshot.log)))
    return report.verdict.exit_status


def _say(text: Text) -> None:
    print(encoding.legible(str(text), streams.output_encoding()))
