"""The full-screen front: prompt_toolkit's windows and keys, around a `Frame` and a `PromptRows`."""

import gc
import string
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, FilterOrBool
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, HSplit, Layout, UIContent, UIControl, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.styles import Style

from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input.actions import Page, Reply, Suggestion
from carats.client.ui.input.interpreter import Interpreter, sentence
from carats.client.ui.screen import shell_keys, theme
from carats.client.ui.screen.page_area import LEAST_HEIGHT, LEAST_WIDTH, Frame
from carats.client.ui.screen.prompt_rows import PromptRows
from carats.client.ui.screen.replay_page import browse
from carats.errors import CaratsError
from carats.protocol import audit
from carats.protocol.wire.text import without_stray_marks

_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
_SHORTCUTS = {"c-t": "hint", "c-n": "notebook", "c-r": "rematch", "f1": "help"}
# Windows has no signal for a resize; elsewhere, polling would only keep the processor awake.
_RESIZE_POLLING = 0.5 if sys.platform == "win32" else None


class _Rows(UIControl):
    """Rows that are laid out already."""

    def __init__(self) -> None:
        self.rows: list[Line] = []
        self._encoding = theme.terminal_encoding()

    def window(self) -> Window:
        return Window(self, height=lambda: len(self.rows))

    def create_content(self, width: int, height: int) -> UIContent:
        rows = self.rows

        def fragments(number: int) -> StyleAndTextTuples:
            return [
                (f"class:{style.replace(' ', ',')}", theme.legible(text, self._encoding))
                for style, text in rows[number]
            ]

        return UIContent(fragments, len(rows), show_cursor=False)


class Screen:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._controller = interpreter, interpreter.controller
        self._frame, self._composer = Frame(interpreter), PromptRows(interpreter)
        self._above, self._toolbar = _Rows(), _Rows()
        self._buffer = Buffer(multiline=False)
        self._picked: str | None = None  # The input line, if the arrows or a hint wrote it.
        self._hinted: str | None = None  # The same, if a hint did.
        line = BufferControl(self._buffer, [BeforeInput(" > ", "class:call")])
        body = HSplit([self._above.window(), Window(line, height=1), self._toolbar.window()])
        self._app: Application[Page | None] = shell_keys.application(
            Layout(body, line),
            self._keys(),
            style=Style.from_dict(theme.STYLES),
            before_render=lambda app: self._lay_out(),
            terminal_size_polling_interval=_RESIZE_POLLING,
        )

    async def run(self) -> None:
        """Until cancelled, or until the terminal is gone."""
        self._controller.on_change.append(self._app.invalidate)
        self._controller.on_turn.append(self._call_attention)
        # Repaints bring on a full collection every few dozen keys: keep the modules out of it.
        gc.freeze()
        with suppress(EOFError):
            while await self._app.run_async(handle_sigint=False) is Page.REPLAY:
                await browse(audit.report(self._controller.referee))

    def _lay_out(self) -> None:
        height, width = self._app.output.get_size()
        typed = self._buffer.text
        if width < LEAST_WIDTH or height < LEAST_HEIGHT:
            plea = (
                f"This window is too small: {width}x{height}. Make it {LEAST_WIDTH}x{LEAST_HEIGHT} "
                f"or more, or play with `--plain`. {self._interpreter.headline}."
            )
            self._above.rows = lines.paragraph(plea, max(width, 8))[: height - 1]
            self._toolbar.rows = []
            return
        # All that can grow is above the input line, which therefore never moves.
        asking = self._composer.rows(typed, width, picking=typed == self._picked)
        self._above.rows = self._frame.rows(width, height - len(asking) - 2) + asking
        self._toolbar.rows = [self._composer.toolbar(typed, width, self._frame.page)]

    def _call_attention(self) -> None:
        if self._controller.habits.bell:
            self._app.output.bell()

    # Keys

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        def bind(key: str, action: Callable[[], object], when: FilterOrBool = True) -> None:
            def handle(event: KeyPressEvent) -> None:
                action()

            keys.add(key, filter=when, eager=True)(handle)

        empty = Condition(lambda: not self._buffer.text)
        # Left and right belong to the cursor while a line is being typed by hand.
        picking = empty | Condition(lambda: self._buffer.text == self._picked)
        for arrow, (across, up) in _ARROWS.items():
            bind(arrow, partial(self._pick, across, up), picking if across else True)
        for key, word in _SHORTCUTS.items():
            bind(key, partial(self._shortcut, word))
        bind("?", partial(self._shortcut, "help"), empty)
        bind("enter", self._enter)
        bind("tab", self._complete)
        keys.add("escape", eager=shell_keys.is_last_key)(lambda event: self._escape())
        keys.add("escape", "escape")(lambda event: self._escape())
        bind("pageup", partial(self._frame.scroll, -1))
        bind("pagedown", partial(self._frame.scroll, 1))
        bind("c-c", self._interpreter.interrupt)
        bind("c-d", self._interpreter.interrupt, empty)
        keys.add(Keys.BracketedPaste)(self._paste)
        hinted = Condition(lambda: self._buffer.text == self._hinted)
        for key in string.ascii_letters + string.digits:
            keys.add(key, filter=hinted)(self._type_over)
        return keys

    def _paste(self, event: KeyPressEvent) -> None:
        """A pasted line break must neither split the input line nor play half a move."""
        self._buffer.insert_text(" ".join(without_stray_marks(event.data).split()))

    def _type_over(self, event: KeyPressEvent) -> None:
        """Whoever types after a hint has turned it down. A space or a plus adds to it instead."""
        self._hinted = None
        self._buffer.document = Document(event.data)

    def _complete(self) -> None:
        self._buffer.document = Document(self._composer.complete(self._buffer.text))

    def _write(self, line: str) -> None:
        self._picked = line
        self._buffer.document = Document(line)

    def _pick(self, across: int, up: int) -> None:
        typed = self._buffer.text
        self._write(self._composer.picker(typed).press(typed, across, up))

    def _escape(self) -> None:
        if self._frame.page is not Page.TABLE:
            self._frame.show(Page.TABLE)
        else:
            self._interpreter.question = None
            self._clear()

    def _shortcut(self, word: str) -> None:
        """An order by its key, which leaves the input line as it is."""
        self._interpreter.question = None
        self._try(word, lambda: None)

    def _enter(self) -> None:
        typed = self._buffer.text
        order, rest = self._interpreter.order_in(typed)
        from_menu = typed == self._picked and not rest and order in self._interpreter.orders
        if order and from_menu and (choices := order.choices(self._controller)):
            self._write(f"{order.word} {choices[0]}")
        else:
            self._try(typed, self._clear)

    def _clear(self) -> None:
        self._picked = self._hinted = None
        self._buffer.reset()

    def _try(self, line: str, if_done: Callable[[], None]) -> None:
        try:
            reply = self._interpreter.enter(line)
        except CaratsError as error:
            self._composer.remark(f"✗ {sentence(error)}", "warning", self._buffer.text)
        else:
            if_done()
            self._show(reply)

    def _show(self, reply: Reply) -> None:
        match reply:
            case Page.REPLAY:
                self._app.exit(result=reply)
            case Page():
                self._frame.show(reply)
            case Suggestion(line, reason):
                self._write(line)
                self._hinted = line
                self._composer.remark(f"Hint: {reason}", "lesson", line)
            case str():
                self._composer.remark(reply, "", self._buffer.text)
            case None:
                self._frame.show(Page.TABLE)
