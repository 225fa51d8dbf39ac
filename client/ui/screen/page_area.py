"""What the full screen shows above its input line, for a window of any size."""

from collections.abc import Sequence

from carats.client.model.snapshot import Note
from carats.client.play.controller import Controller
from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.ui.input.actions import Page
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen import lobby_page, notebook_page, table_page

LEAST_WIDTH, LEAST_HEIGHT = 80, 24
_LEAST_SIDE = 36  # The history moves beside the board when it can be this wide.
_WIDEST_BOARD = 96
_GOOD_HISTORY = 6


def header(controller: Controller, width: int) -> Line:
    position, opening = controller.referee.position, controller.opening
    if controller.journal.is_ending:
        title = "The end"
    elif position:
        title = table_page.progress(position.state) if position.dealt else "Dealing"
    else:
        title = (
            f"Table '{opening.name}'" if opening and not controller.habits.solo else "A new game"
        )
    code = f" table code {position.code} " if position and position.code else ""
    return lines.spread(
        [("key", " 30 Carats "), ("bar", f" {title}")], [("bar", code)], width, ("bar", " ")
    )


class Frame:
    """The board, the history and the pages, with how far the person has scrolled."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._controller = interpreter, interpreter.controller
        self.page = Page.TABLE
        self._scroll = 0  # Rows down a page, or back into the history.
        self._stride = 1
        self._odds: tuple[object, notebook_page.Odds] = (None, {})

    def show(self, page: Page) -> None:
        """Asking for the open page again closes it."""
        self.page, self._scroll = Page.TABLE if page is self.page else page, 0

    def scroll(self, down: int) -> None:
        step = down * self._stride
        self._scroll = max(0, self._scroll + (-step if self.page is Page.TABLE else step))

    def rows(self, width: int, height: int) -> list[Line]:
        """Exactly `height` rows."""
        rows = (
            self._table(width, height - 1)
            if self.page is Page.TABLE
            else self._page(width, height - 1)
        )
        return [header(self._controller, width), *_filled(rows, height - 1)]

    def _page(self, width: int, height: int) -> list[Line]:
        rows = self._help(width) if self.page is Page.HELP else self._notes(width)
        self._stride = height - 2
        if len(rows) <= height:
            return rows
        self._scroll = min(self._scroll, len(rows) - height + 1)
        more = lines.rule([], width, "PgUp and PgDn scroll")
        return [*rows[self._scroll : self._scroll + height - 1], more]

    def _help(self, width: int) -> list[Line]:
        opening, state = self._controller.opening, self._controller.referee.state
        first, *others = lessons.for_help(opening.rules if opening else None, state)
        rows = lines.paragraph(first, width, "lesson")
        for text in others:
            rows += lines.paragraph(text, width)
        orders = [
            [("typed", f" {order.usage:16}"), ("", order.summary)]
            for order in self._interpreter.orders
        ]
        rows += [lines.rule([("strong", "You can also type")], width), *orders]
        return rows + lines.paragraph(lessons.BOARD, width) if self._controller.estimates else rows

    def _notes(self, width: int) -> list[Line]:
        estimates = self._controller.estimates
        if estimates is None:
            return []
        if self._odds[0] is not estimates.state:  # The reading is too slow to redo for each key.
            self._odds = (estimates.state, notebook_page.odds_in(estimates))
        return notebook_page.grid(estimates, self._odds[1], width)

    def _table(self, width: int, height: int) -> list[Line]:
        if self._controller.journal.is_ending:
            # A long result needs the row of the history's title too.
            return (
                self._history(width, height)
                if self._scroll
                else self._history(width, height + 1)[1:]
            )
        if self._controller.estimates and width > LEAST_WIDTH + _LEAST_SIDE:
            left = min(_WIDEST_BOARD, max(LEAST_WIDTH, width * 3 // 5))
            beside = zip(
                _filled(self._board(left, height), height),
                _filled(self._history(width - left - 2, height), height),
                strict=True,
            )
            return [[*lines.fit(row, left + 1), ("faint", "│"), *past] for row, past in beside]
        rows = self._board(width, height - _GOOD_HISTORY)
        return rows + self._history(width, height - len(rows))

    def _board(self, width: int, room: int) -> list[Line]:
        """What must be in view, and as much more as fits into `room`."""
        controller = self._controller
        if estimates := controller.estimates:
            table = table_page.Board(controller, estimates, min(width, _WIDEST_BOARD))
            rows = table.rows(roomy=True)
            if len(rows) > room:
                return table.rows(roomy=False)
            fits = len(rows) + 2 * len(estimates.state.names) + 5 <= room
            return [*rows, [], *self._notes(width)] if fits else rows
        if controller.opening is None:
            return []
        rows = lobby_page.describe(controller, controller.opening, width)
        welcomed = [[], *lobby_page.welcome(width), [], *rows]
        return welcomed if len(welcomed) <= room + _GOOD_HISTORY // 2 else rows

    def _history(self, width: int, height: int) -> list[Line]:
        room = max(1, height - 1)
        rows = _last_rows(self._controller.notes, width, room + self._scroll)
        self._stride, self._scroll = max(1, room - 1), min(self._scroll, max(0, len(rows) - room))
        where = f"{self._scroll} more below: PgDn" if self._scroll else ""
        shown = rows[: len(rows) - self._scroll][-room:]
        return [lines.rule([("faint", "History")], width, where), *shown]


def _last_rows(notes: Sequence[Note], width: int, count: int) -> list[Line]:
    """At least `count` rows if there are so many. Older notes cost nothing."""
    rows: list[Line] = []
    for text, style, on_board in reversed(notes):
        if len(rows) >= count:
            break
        if not on_board:
            line = [(style, f" {text}")] if style == "chat" else lines.inset(text, style)
            rows[:0] = lines.wrap(line, width, 1 if style == "lesson" else 3)
    return rows


def _filled(rows: list[Line], height: int) -> list[Line]:
    return rows[:height] + [[] for _ in range(height - len(rows))]
