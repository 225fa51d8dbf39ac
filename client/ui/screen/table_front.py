"""Shows a table on the full screen, and handles its keys.

From the top, it has a header, one inner page (the table, help, notebook or debrief) and the prompt.
An entered line goes to the `Interpreter`, whose reply may turn to another page.
"""

from collections.abc import Callable
from functools import partial

from prompt_toolkit.filters import Condition

from carats.client.model import status
from carats.client.model.debrief import Debrief
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.keywords import Keyword
from carats.client.text.lines import Line
from carats.client.ui.input.interpreter import Interpreter, Page, Suggestion
from carats.client.ui.screen import debrief_page, help_page, notebook_page, table_page
from carats.client.ui.screen.application import FullScreen
from carats.client.ui.screen.page import ScreenPage, Scroll, key_hint
from carats.client.ui.screen.prompt_rows import USUAL_ROWS, InputLine, PromptRows
from carats.client.ui.screen.scene import Scene, compose
from carats.errors import CaratsError
from carats.messages import InContext, Message, sentences

_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
_SHORTCUTS = {"c-t": "hint", "c-n": "notebook", "c-r": "rematch", "c-o": "browser", "f1": "help"}
_SAY = Keyword("say")
_ROWS_BELOW = 2  # The input line and the toolbar.
_CARDS_SECONDS = 2.5  # For which the turned cards stay on show before the debrief.


class TableFront(ScreenPage):
    """A table's page. `replay` opens its replay, and `with_par` adds par to its debrief."""

    def __init__(
        self,
        screen: FullScreen,
        interpreter: Interpreter,
        replay: Callable[[], None],
        with_par: Callable[[Debrief], Debrief],
    ) -> None:
        super().__init__()
        self._animator, self._interpreter = screen.animator, interpreter
        self._replay, self._with_par = replay, with_par
        self.line = InputLine()
        self.input_line = self.line.window
        self.prompt = PromptRows(interpreter, self.line, self._on_enter)
        self._table = table_page.TablePage(screen.animator, self._shortcut)
        self._page_scroll = Scroll()  # For any inner page but the table, which scrolls its history.
        self._opened: Page | None = None
        self._bind_keys()

    @property
    def _snapshot(self) -> Snapshot:
        return self._interpreter.snapshot

    @property
    def _resting(self) -> Page:
        """The inner page that is shown unless another is asked for: the table, or its debrief."""
        now = self._snapshot
        if now.debrief is None or now.is_moving:
            return Page.TABLE
        is_due = self._animator.progress(("debrief", now.code), _CARDS_SECONDS) >= 1
        return Page.DEBRIEF if is_due else Page.TABLE

    @property
    def _page(self) -> Page:
        if self._opened is Page.DEBRIEF and self._snapshot.debrief is None:
            self._opened = None
        return self._opened or self._resting

    @property
    def _scroll(self) -> Scroll:
        return self._table.scroll if self._page is Page.TABLE else self._page_scroll

    # Drawing

    def rows(self, width: int, height: int) -> list[Line]:
        now, interpreter = self._snapshot, self._interpreter
        if plea := table_page.too_small(width, height + _ROWS_BELOW):
            call = interpreter.headline if interpreter.question else status.call(now)
            return lines.paragraph(sentences(plea, call), width)[:height]
        is_table = self._page is Page.TABLE
        shown = compose(now, self.prompt.draft(), self._animator) if is_table else None
        # All that can grow is above the input line, which therefore never moves.
        asking = self.prompt.rows(width, is_early=bool(shown and shown.draft and shown.is_held))
        if now.view and not now.is_ending:
            # Nor does the board, while somebody is clicking on it.
            asking = lines.filled(asking, max(len(asking), USUAL_ROWS))
        room = height - len(asking) - 1
        page, details = self._page_rows(shown, width, room), self._details(width)[:room]
        page = lines.filled(page, room - len(details))
        return [table_page.header_row(now, width), *page, *details, *asking]

    def _page_rows(self, shown: Scene | None, width: int, height: int) -> list[Line]:
        """Draw the part of the inner page that is scrolled into view."""
        now, news = self._snapshot, []
        match self._page:
            case Page.HELP:
                rows = help_page.rows(self._interpreter, self._begin, width, height)
            case Page.NOTEBOOK if estimates := now.estimates:
                rows = notebook_page.rows(estimates, self._shortcut, width, height)
            case Page.DEBRIEF if now.debrief:
                news = debrief_page.news_rows(now, width)
                height -= len(news)
                rows = debrief_page.rows(self._with_par(now.debrief), now.standings, width, height)
            case _:
                awaits_debrief = self._opened is None and now.debrief is not None
                return self._table.rows(now, shown, width, height, hides_scores=awaits_debrief)
        return self._page_scroll.in_view(rows, width, height) + news

    def _details(self, width: int) -> list[Line]:
        """Draw an action's longer answer, without a frame so that a command can be copied."""
        texts, invitation = [*self._interpreter.details], self._snapshot.handovers.invitation
        commands = [c for c in invitation.commands if c in texts] if invitation else []
        if any(lines.length(lines.inset(command)) > width for command in commands):
            texts.append(Message("Send that command as one line. `quit` prints it whole."))
        rows = [row for text in texts for row in lines.wrap(lines.inset(text), width, 3)]
        return [lines.rule([], width), *rows] if rows else []

    def toolbar(self, width: int) -> Line:
        """Draw as many key hints as fit, with the most useful first."""
        usable = {action.word for action in self._interpreter.actions}

        def for_action(word: str, key: str, use: Message) -> Line:
            return key_hint(key, use, partial(self._shortcut, word)) if word in usable else []

        is_resting = self._page is self._resting
        use = Message("table") if self._resting is Page.TABLE else Message("back")
        use = InContext("a verb", "clear") if is_resting else use
        escape = key_hint(Message("Esc"), use, self._on_escape)
        say = key_hint(_SAY, Message("chat"), partial(self._begin, _SAY[0]))
        history = key_hint(Message("PgUp"), Message("history"), self._table.scroll.page_up)
        hints = [
            escape if self.line.text or not is_resting else [],
            for_action("rematch", "^R", Message("rematch")),
            for_action("browser", "^O", Message("open in a browser")),
            key_hint("←→↑↓", self.prompt.picker().legend, partial(self._on_arrow, 1, 0)),
            for_action("hint", "^T", Message("hint")),
            for_action("notebook", "^N", Message("notebook")),
            for_action("help", "?", Message("help")),
            key_hint("^C", Message("leave"), self._interpreter.interrupt),
            history if self._page is Page.TABLE else [],
            say if "say" in usable and self._snapshot.company else [],
            key_hint(Message("Tab"), InContext("a verb", "complete")) if self.line.text else [],
        ]
        return lines.flow(filter(None, hints), width, 0)[0]

    # Keys and the mouse

    def wheel(self, rows: int) -> None:
        self._scroll.move(rows)

    def _bind_keys(self) -> None:
        empty = Condition(lambda: not self.line.text)
        # Left and right belong to the cursor while a line is being typed by hand.
        picking = empty | Condition(lambda: self.line.is_picked)
        for arrow, (across, up) in _ARROWS.items():
            self.bind(partial(self._on_arrow, across, up), arrow, when=picking if across else True)
        for key, word in _SHORTCUTS.items():
            self.bind(partial(self._shortcut, word), key)
        self.bind(partial(self._shortcut, "help"), "?", when=empty)
        self.bind(self._on_enter, "enter")
        self.bind(partial(self.line.complete, self._interpreter.completions), "tab")
        self.bind(lambda: self._scroll.page_up(), "pageup")
        self.bind(lambda: self._scroll.page_down(), "pagedown")
        self.bind(self._interpreter.interrupt, "c-c")
        self.bind(self._interpreter.interrupt, "c-d", when=empty)
        self.bind(self._on_escape, "escape")
        self.keys.add("escape", "escape")(lambda event: self._on_escape())

    def _on_arrow(self, across: int, up: int) -> None:
        self.line.pick(self.prompt.picker().press(self.line.text, across, up))

    def _on_escape(self) -> None:
        if self._page is not self._resting:
            self.turn_to(None)
        else:
            self._interpreter.cancel_question()
            self.line.clear()
            self._scroll.rewind()

    def _shortcut(self, word: str) -> None:
        """Carry out an action for a key or a click, and leave the input line as it is."""
        self._interpreter.cancel_question()
        self._try(word)

    def _begin(self, word: str) -> None:
        """Put an action on the input line, for its argument to be typed or chosen."""
        self.turn_to(None)
        self.line.pick(f"{word} ")

    def _on_enter(self) -> None:
        action, rest = self._interpreter.action_in(self.line.text)
        from_menu = self.line.is_picked and not rest and action in self._interpreter.actions
        if action and from_menu and (choices := action.choices(self._snapshot)):
            self.line.pick(f"{action.keyword[0]} {choices[0]}")
        else:
            self._try(self.line.text, is_typed=True)

    def _try(self, line: str, *, is_typed: bool = False) -> None:
        """Enter a line and show its reply or its error. A typed line is cleared if it is taken."""
        try:
            reply = self._interpreter.enter(line)
        except CaratsError as error:
            self.prompt.remark(Message("✗ {reason!c}.", reason=error), "warning")
            return
        if is_typed:
            self.line.clear()
        match reply:
            case Page.REPLAY:
                self._replay()
            case Page.DEBRIEF if self._page is self._resting is Page.DEBRIEF:
                self.prompt.remark(Message("This is the debrief. `table` shows everyone's gems."))
            case Page() | None:
                self.turn_to(reply)
            case Suggestion(line, reason):
                self.line.hint(line)
                self.prompt.remark(Message("Hint: {reason}", reason=reason), "lesson")
            case _:
                self.prompt.remark(reply)

    def turn_to(self, page: Page | None) -> None:
        """Open an inner page. Passing None, or the page that is already open, closes it."""
        self._opened = None if page in (self._opened, self._resting) else page
        self._page_scroll.rewind()
        self._table.scroll.rewind()
