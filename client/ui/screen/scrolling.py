"""Pages that may hold more than their room."""

from collections.abc import Callable

from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes
from carats.client.ui.screen.page import Page
from carats.messages import Message


class Scrolling(Page):
    def __init__(self) -> None:
        super().__init__()
        self._scrolled = 0  # In rows.
        self._stride = 1
        self.bind(lambda: self._turn(-1), "pageup")
        self.bind(lambda: self._turn(1), "pagedown")

    @property
    def is_scrolled(self) -> bool:
        return self._scrolled > 0

    def wheel(self, rows: int) -> None:
        self._scrolled = max(0, self._scrolled + rows)

    def _turn(self, screens: int) -> None:
        self.wheel(screens * self._stride)

    def rewind(self) -> None:
        self._scrolled = 0

    def _in_view(self, rows: list[Line], width: int, height: int) -> list[Line]:
        self._stride = height - 2
        if len(rows) <= height:
            return rows
        self._scrolled = min(self._scrolled, len(rows) - height + 1)
        up = boxes.button(Message("↑ PgUp"), lambda: self._turn(-1))
        down = boxes.button(Message("↓ PgDn"), lambda: self._turn(1))
        more = lines.spread([], [*up, ("edge", "─"), *down, ("edge", "─")], width, ("edge", "─"))
        return [*rows[self._scrolled : self._scrolled + height - 1], more]


class ScrollingPage(Scrolling):
    """One of a table's pages."""

    def __init__(self, snapshot: Callable[[], Snapshot]) -> None:
        super().__init__()
        self._snapshot = snapshot
