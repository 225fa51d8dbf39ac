"""The base classes of the pages that `application.FullScreen` shows, and their scrolling."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition, FilterOrBool
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import Window

from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.ui.screen import boxes
from carats.messages import Message, Text, word

T = TypeVar("T")
Run = Callable[[str], None]  # Carries out a line for a click, as if it had been typed.


@Condition
def is_last_key() -> bool:
    """Whether no more keys are queued. That tells Esc from Alt, which sends Esc and another key."""
    return not get_app().key_processor.input_queue


class ScreenPage:
    """Something that fills the screen: it draws rows and a toolbar, and has its own keys."""

    input_line: Window | None = None  # Shown between the rows and the toolbar.

    def __init__(self) -> None:
        self.keys = KeyBindings()

    def rows(self, width: int, height: int) -> list[Line]:
        """Draw the page, in at most `height` rows."""
        return []

    def toolbar(self, width: int) -> Line:
        """Draw hints for the keys that work now, for the bottom row."""
        return []

    def wheel(self, rows: int) -> None:
        """Scroll in response to the mouse wheel: down, if `rows` is positive."""

    def bind(self, action: Callable[[], object], *keys: str, when: FilterOrBool = True) -> None:
        """Call `action` when any of the keys is pressed while `when` holds."""

        def handle(event: object) -> None:
            action()

        for key in keys:
            # Esc counts when it is pressed alone, and not as the start of another key.
            self.keys.add(key, filter=when, eager=is_last_key if key == "escape" else True)(handle)


class DialoguePage(ScreenPage, Generic[T]):
    """A page that its opener waits on. It puts None in `answers` if the person goes back."""

    def __init__(self) -> None:
        super().__init__()
        self.answers: asyncio.Queue[T | None] = asyncio.Queue()
        self.bind(self._go_back, "escape", "c-c", "c-d")

    def _go_back(self) -> None:
        self.answers.put_nowait(None)

    def toolbar(self, width: int) -> Line:
        return key_hint(Message("Esc"), Message("back"), self._go_back)


def key_hint(key: Text, use: Text, click: Click | None = None) -> Line:
    """Draw one entry of a toolbar: a key and what it does."""
    hint = [("key", f" {word(key)}"), ("bar", f" {word(use)} ")]
    return lines.clickable(hint, click) if click else hint


@dataclass
class Scroll:
    """How far the wheel, PgUp and PgDn have moved some rows from where they rest."""

    direction: int = 1  # -1 for the history, which rests at its end.
    distance: int = 0  # In rows.
    stride: int = 1  # The rows in a screenful, when they were last drawn.

    def move(self, rows: int) -> None:
        self.distance = max(0, self.distance + self.direction * rows)

    def page_up(self) -> None:
        self.move(-self.stride)

    def page_down(self) -> None:
        self.move(self.stride)

    def rewind(self) -> None:
        """Go back to the unscrolled position."""
        self.distance = 0

    def in_view(self, rows: list[Line], width: int, height: int) -> list[Line]:
        """Return the rows that are scrolled into view, with scroll buttons if some are not."""
        self.stride = height - 2
        if len(rows) <= height:
            return rows
        self.distance = min(self.distance, len(rows) - height + 1)
        up = boxes.button(Message("↑ PgUp"), self.page_up)
        down = boxes.button(Message("↓ PgDn"), self.page_down)
        more = lines.spread([], [*up, ("edge", "─"), *down, ("edge", "─")], width, ("edge", "─"))
        return [*rows[self.distance : self.distance + height - 1], more]
