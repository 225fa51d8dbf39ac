"""Starting the home menu, the tutorial or one game from the command line, and ending it."""

import signal
from collections.abc import Awaitable, Coroutine
from typing import Any

from carats.client.play.controller import Controller
from carats.client.play.settings import login_name
from carats.client.storage import paths, preferences
from carats.client.system import console
from carats.client.text import results
from carats.client.text.typeset import print_legibly
from carats.client.ui import attendance
from carats.client.ui.front import Front, unless_signalled
from carats.errors import CaratsError
from carats.messages import Message, joined
from carats.server.system import event_loop

_TERMINATED = 128 + signal.SIGTERM
_FAILED = 2  # The exit status of any `CaratsError`.


def home(*, plain: bool) -> int:
    """Run the home menu, and return the exit status."""
    from carats.client.ui.home.main_menu import Home

    front = _front(plain)
    staying = front.run(Home(front, preferences.remembered()).run())
    return 0 if event_loop.run(_survives(staying)) else _TERMINATED


def tutorial(*, plain: bool) -> int:
    """Run the tutorial, and return the exit status."""
    front, name = _front(plain), preferences.remembered().name or login_name()
    if not event_loop.run(_survives(front.run(attendance.teach(front, name)))):
        return _TERMINATED
    print_legibly(Message("For a real game, run `carats`."))
    return 0


def run(starting: Awaitable[Controller], *, plain: bool) -> int:
    """Start a game, stay until the person leaves, and return the exit status."""
    return event_loop.run(_run_interface(starting, plain))


def _front(plain: bool) -> Front:
    """Return the front to use. Only the chosen one is imported, as both are slow to load."""
    if plain or not console.has_screen():
        from carats.client.ui.plain.plain_front import PlainFront

        return PlainFront()
    from carats.client.ui.screen.screen_front import ScreenFront

    return ScreenFront(preferences.remembered())


async def _survives(work: Coroutine[Any, Any, object]) -> bool:
    """Run `work`, and return False if SIGTERM cut it short. The terminal is put back either way."""

    async def finish() -> bool:
        await work
        return True

    return bool(await unless_signalled(signal.SIGTERM, finish()))


async def _run_interface(starting: Awaitable[Controller], plain: bool) -> int:
    controller = await starting
    full_screen, departure = console.has_screen() and not plain, controller.departure
    for problem in preferences.problems() if full_screen else ():
        controller.warn(problem)  # The full screen covers what the command has said of it.
    try:
        try:
            front = _front(plain)
            if not await _survives(attendance.attend(controller, front, owns_terminal=False)):
                return _TERMINATED
            status = _sum_up(controller, again=full_screen)
        except CaratsError as error:
            if not departure.serves_others:
                raise
            # The relay needs neither this seat nor a disk, and the others need the relay.
            console.complain(error.message)
            status = _FAILED
        await departure.host_on(controller.snapshot.company, print_legibly)
        return status
    finally:
        await departure.close()
        for line in departure.last_words() if controller.arrived.is_set() else ():
            print_legibly(line)


def _sum_up(controller: Controller, *, again: bool) -> int:
    """Print how the game ended, `again` if a full screen showed it. Return the exit status."""
    snapshot = controller.snapshot
    if snapshot.state is None:
        if not (snapshot.is_spectator or snapshot.is_solo or controller.departure.keeps_seat):
            print_legibly(Message("You have left the lobby. The same command takes a seat again."))
        return 0
    if not (snapshot.stage.is_final or controller.departure.has_abandoned):
        return 0
    report = controller.report()
    if again or not snapshot.is_concluded:
        print_legibly(joined("\n", results.lines(report)))
        if snapshot.log:
            print_legibly(Message("The log is {path}", path=paths.shown(snapshot.log)))
    return report.verdict.exit_status
