"""The table itself: its lobby or its board, with the feed below or beside it."""

from collections.abc import Callable, Sequence

from carats.client.model import lobby_text
from carats.client.model.snapshot import Note, Snapshot
from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.ui.screen.board import Board
from carats.client.ui.screen.notebook_page import Notebook
from carats.client.ui.screen.page import key_hint
from carats.client.ui.screen.scrolling import ScrollingPage
from carats.messages import Message

LEAST_WIDTH, LEAST_HEIGHT = 80, 24
_LEAST_SIDE = 36  # The feed moves beside the board when it can be this wide.
_WIDEST_BOARD = 96
_FEED_ROWS = 6  # The board gives up its extras to leave the feed this many.


class TablePage(ScrollingPage):
    def __init__(self, snapshot: Callable[[], Snapshot]) -> None:
        super().__init__(snapshot)
        self._notebook = Notebook()

    def _scroll(self, screens: int) -> None:
        """The feed rests at its end, and scrolls back from there."""
        super()._scroll(-screens)

    def toolbar(self, width: int) -> Line:
        return key_hint(Message("PgUp"), Message("history"))

    def rows(self, width: int, height: int) -> list[Line]:
        snapshot = self._snapshot()
        notes = snapshot.notes
        if snapshot.is_ending:
            return self._ending(snapshot, width, height)
        if snapshot.is_dealt and width > LEAST_WIDTH + _LEAST_SIDE:
            left = min(_WIDEST_BOARD, max(LEAST_WIDTH, width * 3 // 5))
            beside = zip(
                lines.filled(self._board(snapshot, left, height), height),
                lines.filled(self._feed(notes, width - left - 2, height), height),
                strict=True,
            )
            return [[*lines.fit(row, left + 1), ("faint", "│"), *past] for row, past in beside]
        rows = self._board(snapshot, width, height - _FEED_ROWS)
        return (rows + self._feed(notes, width, height - len(rows)))[:height]

    def _ending(self, snapshot: Snapshot, width: int, height: int) -> list[Line]:
        log = _log_rows(snapshot, width, height)
        room = height - len(log)
        if self._scrolled:
            return self._feed(snapshot.notes, width, room) + log
        # A long result needs the row of the feed's title too.
        return self._feed(snapshot.notes, width, room + 1)[1:] + log

    def _board(self, snapshot: Snapshot, width: int, room: int) -> list[Line]:
        """What must be in view, and as much more as fits into `room`."""
        if estimates := snapshot.estimates:
            board = Board(snapshot, estimates, min(width, _WIDEST_BOARD))
            rows = board.rows(roomy=True)
            if len(rows) > room:
                return board.rows(roomy=False)
            fits = len(rows) + 1 + Notebook.height(estimates.state) <= room
            return [*rows, [], *self._notebook.rows(estimates, width)] if fits else rows
        rows = lobby_text.guest_rows(snapshot, ready=Message("✓ ready"))
        for sentence in lobby_text.terms(snapshot):
            rows += lines.paragraph(sentence, width)
        welcomed = [[], *lines.paragraph(lessons.GOAL, width, "lesson"), [], *rows]
        return welcomed if len(welcomed) <= room + _FEED_ROWS // 2 else rows

    def _feed(self, notes: Sequence[Note], width: int, height: int) -> list[Line]:
        room = max(1, height - 1)
        rows = _last_rows(notes, width, room + self._scrolled)
        self._stride = max(1, room - 1)
        below = self._scrolled = min(self._scrolled, max(0, len(rows) - room))
        more = Message("{lines} more below: PgDn", lines=below) if below else ""
        title = lines.rule(lines.tinted(Message("History"), "faint"), width, more)
        return [title, *rows[: len(rows) - below][-room:]]


def _log_rows(snapshot: Snapshot, width: int, height: int) -> list[Line]:
    """A long path is cut rather than push the scores out of view. It is printed on leaving."""
    if snapshot.outcome is None or snapshot.log is None:
        return []
    line = lines.inset(Message("The log is {path}", path=snapshot.log), "faint")
    rows = lines.wrap(line, width, 3)
    result = sum(len(lines.paragraph(text, width)) for text in snapshot.outcome.lines)
    return rows if result + len(rows) <= height else [lines.fit(line, width)]


def _last_rows(notes: Sequence[Note], width: int, count: int) -> list[Line]:
    """At least `count` rows if there are so many. Older notes cost nothing."""
    rows: list[Line] = []
    for text, style, on_board in reversed(notes):
        if len(rows) >= count:
            break
        if not on_board:
            rows[:0] = lines.wrap(lines.inset(text, style), width, 1 if style == "lesson" else 3)
    return rows
