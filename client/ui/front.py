"""`Front`, which shows menus, text boxes and tables, on the full screen or as plain lines.

`ScreenFront` and `PlainFront` implement it. Code below the user interface never sees a front, and
asks through `net.questions.Questions`.
"""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from carats.client.model.debrief import Debrief
from carats.client.model.snapshot import Note
from carats.client.reports.analysis import Story
from carats.client.storage.preferences import Preferences
from carats.client.system import processes
from carats.client.ui.input.interpreter import Interpreter
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.audit import Report
from carats.server.system.event_loop import unless

T = TypeVar("T")


class Item(NamedTuple, Generic[T]):
    value: T
    label: Text
    detail: Text = ""


@dataclass(frozen=True)
class Menu(Generic[T]):
    title: Text
    items: Sequence[Item[T]]
    _: KW_ONLY
    news: Sequence[Note] = ()
    focus: int = 0  # The item that Enter takes.
    is_main: bool = False  # Going back from it ends the program.


class TextQuestion(NamedTuple):
    title: Text
    text: Text
    news: Sequence[Note] = ()
    is_secret: bool = False


class Front(Protocol):
    """A way to show things. The defaults suit a front that leaves the terminal as it is."""

    themes: Mapping[str, Message] = {}  # The titles of its colour themes, by name.

    def apply(self, preferences: Preferences) -> None:
        """Use the person's choice of theme and animation, if this front has them."""
        return

    async def run(self, work: Coroutine[Any, Any, T]) -> T | None:
        """Hold the terminal during `work`. If the terminal goes away, cancel it and return None."""
        return await work

    async def choose(self, menu: Menu[T]) -> T | None:
        """Show a menu, and return the chosen item's value, or None if the person goes back."""

    async def ask(self, question: TextQuestion) -> str | None:
        """Ask for a line of text, and return it, or None if the person goes back."""

    async def wait(self, text: Text, work: Awaitable[T]) -> T | None:
        """Show the text during `work`, and return its result, or None if the person cancels."""

    async def show_table(self, interpreter: Interpreter) -> None:
        """Show a game and take the person's input, until cancelled or until the input ends."""

    async def show_replay(self, story: Story, seat: int | None) -> None:
        """Go through a past game as a seat saw it, or with all cards face up for None."""

    async def show_debrief(self, debrief: Debrief, report: Report) -> None: ...


# Work that a signal may cut short.


def on_signal(kind: signal.Signals, handle: Callable[[], None]) -> AbstractContextManager[None]:
    """Call `handle` in the event loop for each such signal during the block, on any system."""
    loop = asyncio.get_running_loop()
    return processes.handling(kind, lambda number, frame: loop.call_soon_threadsafe(handle))


async def unless_signalled(kind: signal.Signals, work: Awaitable[T]) -> T | None:
    """Return the result of `work`, or cancel it and return None if the signal comes first."""
    signalled = asyncio.Event()
    with on_signal(kind, signalled.set):
        return await unless(signalled.wait(), work)


# Asking for one value.


async def pick(front: Front, title: Text, choices: Mapping[T, Text], current: T) -> T:
    """Let the person pick one of the choices from a menu. Going back keeps `current`."""
    values = list(choices)
    items = [Item(number, label) for number, label in enumerate(choices.values())]
    menu = Menu(title, items, focus=values.index(current) if current in values else 0)
    number = await front.choose(menu)
    return current if number is None else values[number]


async def ask_until_valid(
    front: Front, question: TextQuestion, read: Callable[[str], T]
) -> T | None:
    """Ask until `read` accepts the answer, showing each `CaratsError` that it raises."""
    while (typed := await front.ask(question)) is not None:
        try:
            return read(typed)
        except CaratsError as error:
            question = question._replace(news=[Note.of_error(error)])
    return None
