"""Lays out a table's main page: its lobby, its board or its final cards, with the history.

The history goes below in a narrow window, and beside, under the notebook, in a wide one.
"""

from collections.abc import Iterator, Sequence

from carats.client.model import leaving_text, table_text
from carats.client.model.snapshot import Note, Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import board, boxes, debrief_page, lobby_page, notebook_page
from carats.client.ui.screen.page import Run, Scroll
from carats.client.ui.screen.scene import Animator, Scene
from carats.messages import Message, Text, word
from carats.narration import ROUND_WORDS
from carats.protocol.table.lobby import Help
from carats.state import Phase, State

_LEAST_WIDTH, _LEAST_HEIGHT = 80, 24
_SIDE = 44  # The notebook and the history move beside the board when they can be this wide.
_LEAST_SIDE = 38
_GALLERY = (129, 34)  # From this size, a spectator's seats take the whole width, for large bids.
_FEED_ROWS = 3  # The board stays small to leave the history this many.


class TablePage:
    """Draws the main page, and scrolls its history."""

    def __init__(self, animator: Animator, run: Run) -> None:
        self._animator, self._run = animator, run
        self.scroll = Scroll(direction=-1)
        # The side does not depend on the input line, so typing need not lay it out again.
        self._last_side: tuple[Snapshot, tuple[int, int], list[Line]] | None = None

    def rows(
        self, now: Snapshot, scene: Scene | None, width: int, height: int, *, hides_scores: bool
    ) -> list[Line]:
        """Draw the scene if there is one, and otherwise the lobby or the end of the game."""
        if now.is_ending:
            return self._ending_rows(now, width, height, hides_scores or now.in_suspense)

        def main(width: int, height: int, *, fills: bool) -> list[Line]:
            if scene:
                return board.rows(scene, width, height, fills=fills)
            return lobby_page.rows(now, self._animator, self._run, width, height, fills=fills)

        is_watching, is_scrolled = now.is_dealt and now.view is None, self.scroll.distance > 0
        if is_watching and width >= _GALLERY[0] and height >= _GALLERY[1] and not is_scrolled:
            below = self._under_gallery(now, width, height // 5)
            return main(width, height - len(below), fills=True) + below
        if width >= _LEAST_WIDTH + _LEAST_SIDE:
            side = min(max(_SIDE, width // 4), width - _LEAST_WIDTH)
            rows = lines.filled(main(width - side, height, fills=True), height)
            rows = [lines.fit(row, width - side) for row in rows]
            return boxes.beside(rows, self._side_panel_rows(now, side, height))
        if is_scrolled:
            return self._boxed_feed(now.notes, width, height)
        wanted = max(_FEED_ROWS, _lesson_rows(now.notes, width), height // 5)
        evening = []
        if now.standings and (is_watching or not now.is_dealt):
            evening = debrief_page.standings_paragraph(now.standings, width)
        rows = (main(width, height - wanted - len(evening), fills=False) + evening)[:height]
        return rows + self._feed(now.notes, width, height - len(rows))

    def _under_gallery(self, now: Snapshot, width: int, height: int) -> list[Line]:
        """Draw the history and the standings, which go under a spectator's full-width board."""
        if now.standings is None:
            return self._boxed_feed(now.notes, width, height)
        evening = debrief_page.standings_box(now.standings, width // 3, height)
        return boxes.beside(self._boxed_feed(now.notes, width - width // 3, len(evening)), evening)

    def _side_panel_rows(self, snapshot: Snapshot, width: int, height: int) -> list[Line]:
        if self.scroll.distance:
            return self._boxed_feed(snapshot.notes, width, height)
        last = self._last_side
        if last is None or last[0] is not snapshot or last[1] != (width, height):
            last = self._last_side = snapshot, (width, height), self._notes(snapshot, width, height)
        return last[2]

    def _notes(self, snapshot: Snapshot, width: int, height: int) -> list[Line]:
        """Draw the side column: the standings, the notebook or the aim, and the history."""
        estimates = snapshot.estimates
        room = height - max(2 + _FEED_ROWS, height // 3)
        if estimates:
            summary = notebook_page.summary(estimates, width, room)
            above = boxes.clickable(summary, lambda: self._run("notebook"))
        else:
            goal = lobby_page.goal_box(width)
            above = goal if len(goal) <= room else []
        if snapshot.standings and snapshot.view is None:
            evening = debrief_page.standings_box(snapshot.standings, width)
            above = evening + above if len(evening + above) <= room else evening[:room]
        return above + self._boxed_feed(snapshot.notes, width, height - len(above))

    def _ending_rows(self, now: Snapshot, width: int, height: int, cards_only: bool) -> list[Line]:
        log, state = _log_rows(now, width, height), now.state
        room = height - len(log)
        if self.scroll.distance:
            return self._boxed_feed(now.notes, width, room) + log
        if state and cards_only:  # The scores would give the last card away before it has turned.
            return self._cards_on_felt(now, width, height, board.score_so_far(now, state))
        spare = room - max(_FEED_ROWS, _result_size(now, width))
        cards = []
        if state and now.is_dealt and spare >= board.LEAST_CARD_HEIGHT:
            below = 0 if now.outcome else len(state.names)  # A sentence for each card.
            tall = max(min(spare, room - below), board.LEAST_CARD_HEIGHT)
            cards = self._cards_on_felt(now, width, tall, [])
        room -= len(cards)
        return cards + lines.filled(self._feed(now.notes, width, room), room) + log

    def _cards_on_felt(self, now: Snapshot, width: int, height: int, under: Line) -> list[Line]:
        """Draw the secret cards on a felt of exactly this size, with the row `under` below them."""
        cards = board.secret_cards(now, self._animator, width, height - bool(under))
        blocks = [cards, [lines.centred(under, width)]] if under else [cards]
        return boxes.on_felt(lines.filled(boxes.spaced(blocks, height), height), width)

    def _boxed_feed(self, notes: Sequence[Note], width: int, height: int) -> list[Line]:
        rows, below = self._feed(notes, width - 3, height - 2), self.scroll.distance
        more = lines.tinted(Message("{lines} more below: PgDn", lines=below), "call")
        footer = lines.clickable(more, self.scroll.rewind) if below else []
        return boxes.box(Message("History"), rows, width, height, footer=footer, margin=0)

    def _feed(self, notes: Sequence[Note], width: int, height: int) -> list[Line]:
        """Draw the rows of the history that are scrolled into view."""
        if height < 1:
            return []
        rows = _last_rows(notes, width, height + self.scroll.distance)
        self.scroll.stride = max(_FEED_ROWS, height - 1)
        below = self.scroll.distance = min(self.scroll.distance, max(0, len(rows) - height))
        return rows[: len(rows) - below][-height:]


def too_small(width: int, height: int) -> Message | None:
    """Ask for a larger window, or return None if the board fits in this one."""
    # On Windows, prompt_toolkit leaves the last column of the window unused.
    if width >= _LEAST_WIDTH - 1 and height >= _LEAST_HEIGHT:
        return None
    return Message(
        "This window is too small: {size}. Make it {least} or more, or play with `--plain`.",
        size=f"{width}x{height}",
        least=f"{_LEAST_WIDTH}x{_LEAST_HEIGHT}",
    )


def _result_size(snapshot: Snapshot, width: int) -> int:
    texts = snapshot.outcome.lines if snapshot.outcome else ()
    return sum(len(lines.paragraph(text, width)) for text in texts)


def _lesson_rows(notes: Sequence[Note], width: int) -> int:
    """Count the rows of the latest note if it is a lesson, which must be shown whole."""
    return len(_last_rows(notes[-1:], width, 1)) if notes and notes[-1].style == "lesson" else 0


def _log_rows(snapshot: Snapshot, width: int, height: int) -> list[Line]:
    """Say where the log is. A long path is cut rather than push the scores out of view."""
    if snapshot.outcome is None or snapshot.log is None:
        return []
    line = lines.inset(Message("The log is {path}", path=snapshot.log), "faint")
    rows = lines.wrap(line, width, 3)
    return rows if _result_size(snapshot, width) + len(rows) <= height else [lines.fit(line, width)]


def _last_rows(notes: Sequence[Note], width: int, count: int) -> list[Line]:
    """Wrap the latest notes, going back only as far as it takes to fill `count` rows."""
    rows: list[Line] = []
    for text, style, on_board in reversed(notes):
        if len(rows) >= count:
            break
        if not on_board:
            rows[:0] = lines.wrap(lines.inset(text, style), width, 1 if style == "lesson" else 3)
    return rows


# The header

_GAP = ("bar", "   ")
_LIMITS = {Help.TALLY: Message("tally only"), Help.NONE: Message("no help")}


def header_row(snapshot: Snapshot, width: int) -> Line:
    """Draw the top row: the game's progress, the table's customs and its check number.

    A narrow window loses the ornaments first, and then the facts from the left.
    """
    state = snapshot.state
    code = None if snapshot.is_solo else snapshot.code  # It is for people to compare.
    name: Line = [("key", " 30 CARATS"), ("bar", "  ")]
    title: Line = [("bar strong", f" {word(_title(snapshot))}")]
    pips: Line = []
    bare_pips: Line = [("bar", " ")]
    if state and snapshot.is_dealt and not snapshot.is_ending:
        for words, dots in zip(ROUND_WORDS, _pips(state), strict=True):
            pips += [_GAP, ("bar", f"{word(words)} "), *dots]
            bare_pips += [("bar", " "), *dots]
    facts = _facts(snapshot)
    full = [*facts, ("bar", word(Message("check number {code}", code=code)))] if code else facts
    brief = [*facts, ("bar", word(Message("check {code}", code=code)))] if code else facts
    choices = [
        (name + title + pips, full),
        (name + title + bare_pips, full),
        (name + title, full),
        (title, full),
        *((title, brief[first:]) for first in range(len(brief) + 1)),
    ]
    for start, shown in choices:
        end = [_GAP, *boxes.in_a_row(([fact] for fact in shown), ("bar", " · ")), ("bar", " ")]
        if lines.length(start + end) <= width:
            return lines.spread(start, end, width, ("bar", " "))
    return lines.fit(title, width, ("bar", " "))


def _facts(snapshot: Snapshot) -> Line:
    """Return a span for each fact that the header shows, with the least important first."""
    if snapshot.occasion:
        return [("bar", word(snapshot.occasion))]
    facts: list[Text | None] = [
        Message("{name}: {holder}", name=name, holder=holder)
        for seat, name in enumerate(snapshot.state.names if snapshot.state else ())
        if (holder := leaving_text.holder_of(snapshot, seat))
    ]
    if not snapshot.is_ending:
        customs = snapshot.customs
        facts.append(_LIMITS.get(customs.help))
        facts.append(table_text.time_a_move(customs.clock) if customs.clock else None)
    return [("bar", lines.bare(lines.tinted(fact))) for fact in facts if fact]


def _title(snapshot: Snapshot) -> Text:
    if snapshot.is_ending:
        return Message("The end")
    if snapshot.state:
        return table_text.progress(snapshot.state) if snapshot.is_dealt else Message("Dealing")
    if snapshot.table and not snapshot.is_solo:
        return Message("Table '{name}'", name=snapshot.table.name)
    return Message("A new game")


def _pips(state: State) -> Iterator[Line]:
    """Yield a row of dots for each round, with a filled dot for each sale that has begun."""
    seats = len(state.names)
    begun = state.round * seats
    if state.phase not in (Phase.FIRST_SELLER, Phase.SPARE):
        begun += (state.turn.seller - state.first_seller) % seats + 1
    for number in range(len(ROUND_WORDS)):
        done = min(seats, max(0, begun - number * seats))
        yield [("key", "•" * done), ("bar", "·" * (seats - done))]
