"""Runs the full screen: the one prompt_toolkit Application, which shows a stack of pages.

A page only returns rows of styled text. This module paints the rows, passes keys and clicks to
the page, and makes the program behave as others do in a terminal, with Ctrl-Z and signals.
"""

import asyncio
import gc
import os
import re
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from typing import Any

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.application.current import set_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import (
    DynamicKeyBindings,
    KeyBindings,
    KeyPress,
    KeyPressEvent,
    merge_key_bindings,
)
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Container, Dimension, DynamicContainer, HSplit, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import DynamicStyle

from carats.client.system import console, processes
from carats.client.text import lines, typeset
from carats.client.text.lines import Click, ClickableStyle, Line, Span
from carats.client.text.typeset import SIGNS, cells, overhang
from carats.client.ui import front
from carats.client.ui.screen import theme
from carats.client.ui.screen.page import ScreenPage, is_last_key, key_hint
from carats.client.ui.screen.scene import Animator
from carats.messages import Message

# Painting rows, and finding what was clicked

_char = lru_cache(maxsize=8192)(Char)


class Canvas(Container):
    """A container that paints rows of styled text across the screen, and reports clicks on them.

    A row that has not changed keeps its cells. A `Window` with a `FormattedTextControl` rebuilds
    them all, which takes twice as long, and makes typing lag in a large terminal.
    """

    def __init__(
        self,
        lay_out: Callable[[int, int], list[Line]],
        on_mouse: Callable[[MouseEvent, Click | None], bool],
        height: int | None = None,
    ) -> None:
        self._lay_out, self._on_mouse = lay_out, on_mouse
        self._height = Dimension() if height is None else Dimension.exact(height)
        self._encoding = console.output_encoding()

    def reset(self) -> None:
        """There is no state to forget."""

    def get_children(self) -> list[Container]:
        return []

    def preferred_width(self, max_available_width: int) -> Dimension:
        return Dimension()

    def preferred_height(self, width: int, max_available_height: int) -> Dimension:
        return self._height

    def write_to_screen(
        self,
        screen: Screen,
        mouse_handlers: MouseHandlers,
        write_position: WritePosition,
        parent_style: str,
        erase_bg: bool,
        z_index: int | None,
    ) -> None:
        width, height, top = write_position.width, write_position.height, write_position.ypos
        if not height:
            return
        for y, row in enumerate(lines.filled(self._lay_out(width, height), height), top):
            # Without its clicks, which would keep their table alive in the cache.
            spans = tuple([(str(style), text) for style, text in row])
            screen.data_buffer[y].update(_cells(spans, width, parent_style, self._encoding))
            handler = partial(self._handle, row)
            mouse_handlers.set_mouse_handler_for_range(0, width, y, y + 1, handler)
        screen.show_cursor = bool(screen.cursor_positions)  # Only an input line places one.
        screen.height = max(screen.height, top + height)

    def _handle(self, row: Line, event: MouseEvent) -> object:
        """Find the click action under the mouse in this row, and pass it on with the event."""
        x, click = event.position.x, None
        for style, text in row:
            if 0 <= x < cells(text) and isinstance(style, ClickableStyle):
                click = style.click
            x -= cells(text)
        return None if self._on_mouse(event, click) else NotImplemented


@lru_cache(maxsize=512)
def _cells(row: tuple[Span, ...], width: int, base: str, charset: str) -> dict[int, Char]:
    """Convert a row of spans to prompt_toolkit's screen cells, by column."""
    laid, x, last = dict.fromkeys(range(width), _char(" ", base)), 0, 0
    for style, text in row:
        classes = f"{base} {theme.classes(style)}"
        for sign in typeset.legible(text, charset):
            char = _char(sign, classes)
            if not char.width:  # A mark joins the letter before it.
                laid[last] = _char(laid[last].char + sign, laid[last].style)
                continue
            if x + char.width > width:
                return laid
            laid.update(dict.fromkeys(range(x + 1, x + char.width), _char("", classes)))
            laid[x], last, x = char, x, x + char.width
    return laid


# The one prompt_toolkit Application. It shows any page, and outlives the tables that it shows.

_WHEEL_ROWS = {MouseEventType.SCROLL_UP: -3, MouseEventType.SCROLL_DOWN: 3}


class FullScreen:
    """A stack of pages, of which the top one is shown and gets the keys."""

    def __init__(self) -> None:
        self._pages = [ScreenPage()]  # A blank one lies under the others.
        self.animator = Animator(self.refresh)
        self._theme = theme.DEFAULT
        self._has_mouse = True  # Else the terminal has it, to select text.
        self._is_dragging = self._was_idle_mouse = False
        rows = Canvas(lambda width, height: self.page.rows(width, height), self._on_mouse)
        toolbar = Canvas(self._toolbar, self._on_mouse, height=1)
        self._no_line = Window(height=0)  # prompt_toolkit needs a window to give the focus to.
        line = DynamicContainer(lambda: self.page.input_line or self._no_line)
        keys = _shell_bindings()
        keys.add("f2")(lambda event: self._toggle_mouse())
        self._app: Application[None] = Application(
            Layout(HSplit([rows, line, toolbar], style="class:page")),
            key_bindings=merge_key_bindings([keys, DynamicKeyBindings(lambda: self.page.keys)]),
            full_screen=True,
            mouse_support=Condition(lambda: self._has_mouse),
            color_depth=_colour_depth(),
            style=DynamicStyle(lambda: theme.style(self._theme, self._app.color_depth)),
            include_default_pygments_style=False,
            after_render=RowRepainter(),
            terminal_size_polling_interval=console.RESIZE_POLLING_SECONDS,
        )
        self._app.ttimeoutlen = _ESCAPE_SECONDS
        _drop_unknown_sequences(self._app)
        self._app.key_processor.after_key_press += self._after_key

    @property
    def page(self) -> ScreenPage:
        return self._pages[-1]

    async def run(self) -> None:
        """Run the screen until the terminal goes, or it is cancelled."""
        # Repaints bring on a full collection every few dozen keys: keep the modules out of it.
        gc.freeze()
        with _handling_signals(self._app), suppress(EOFError):
            await self._app.run_async(handle_sigint=False)

    @contextmanager
    def showing(self, page: ScreenPage) -> Iterator[None]:
        """Show a page during the block. Then close it, with all that was opened over it."""
        self._set_page_stack([*self._pages, page])
        try:
            yield
        finally:
            if page in self._pages:
                self._set_page_stack(self._pages[: self._pages.index(page)])

    def refresh(self) -> None:
        self._app.invalidate()

    def set_theme(self, name: str) -> None:
        """Switch to the colour theme that has this name in `theme.THEMES`."""
        self._theme = name
        self.refresh()

    def ring(self) -> None:
        self._app.output.bell()

    def _set_page_stack(self, pages: list[ScreenPage]) -> None:
        self._pages = pages
        self._app.layout.focus(self.page.input_line or self._no_line)
        self.refresh()

    def _toolbar(self, width: int, height: int) -> list[Line]:
        """Draw the bottom row: the page's keys, or advice on selecting text."""
        select = key_hint("F2", Message("select text"), self._toggle_mouse)
        if not self._has_mouse:
            hints = key_hint("F2", Message("turns the mouse on again. Select and copy as usual."))
        elif self._is_dragging:
            use = Message("lets you select text. So does dragging with Shift (iTerm2: Option).")
            hints = key_hint("F2", use)
        elif lines.length(hints := self.page.toolbar(width)) + lines.length(select) <= width:
            return [lines.spread(hints, select, width, ("bar", " "))]
        return [lines.fit(hints, width, ("bar", " "))]

    def _toggle_mouse(self) -> None:
        self._has_mouse = not self._has_mouse

    def _on_mouse(self, event: MouseEvent, click: Click | None) -> bool:
        """Handle a click, a drag or the wheel, and return whether a repaint is needed."""
        kind, is_left = event.event_type, event.button is MouseButton.LEFT
        if kind in _WHEEL_ROWS:
            self.page.wheel(_WHEEL_ROWS[kind])
        elif kind is MouseEventType.MOUSE_DOWN:
            if click and is_left:
                click()
        elif kind is MouseEventType.MOUSE_MOVE and is_left and not click:
            self._is_dragging = self._was_idle_mouse = True
        else:
            self._was_idle_mouse = True
            return False
        return True

    def _after_key(self, sender: object) -> None:
        """Skip any animation after a key or a click, but not when the mouse has only moved."""
        if not self._was_idle_mouse:
            self._is_dragging = False
            self.animator.skip()
            self.refresh()
        self._was_idle_mouse = False


def _colour_depth() -> ColorDepth | None:
    """Return the colour depth that the environment asks for, or None for the default.

    prompt_toolkit reads `NO_COLOR` and `TERM` itself, but not `COLORTERM`.
    """
    has_all = os.environ.get("COLORTERM") in ("truecolor", "24bit")
    return ColorDepth.from_env() or (ColorDepth.DEPTH_24_BIT if has_all else None)


# Repainting rows whose width is in dispute

# Anything but Latin letters and the signs that the screens are drawn with.
_DISPUTED = re.compile(f"[^\0-\u02ff{''.join(SIGNS)}]")


class RowRepainter:
    """After each render, repaints whole any row whose width the terminal may count differently.

    prompt_toolkit paints only the cells that changed, and finds them by counting. It counts four
    cells for a flag, which a terminal draws in two, and none for a Devanagari vowel sign, which
    takes one. After such text, its changes would land in the wrong cells and leave stray letters.
    """

    def __init__(self) -> None:
        self._disputed: set[int] = set()

    def __call__(self, app: Application[Any]) -> None:
        screen, output = app.renderer.last_rendered_screen, app.output
        if screen is None:
            return
        height, width = output.get_size()
        rows = screen.data_buffer
        before, self._disputed = self._disputed, {y for y in rows if _has_uncertain_width(rows[y])}
        stale = sorted(y for y in before | self._disputed if y < height)
        if not stale:
            return
        output.hide_cursor()
        for y in stale:
            _paint(app, y, rows[y], width)
        cursor = screen.get_cursor_position(app.layout.current_window)
        output.cursor_goto(cursor.y + 1, min(cursor.x, width - 1) + 1)
        if screen.show_cursor:
            output.show_cursor()
        output.flush()


def _has_uncertain_width(row: Mapping[int, Char]) -> bool:
    return _DISPUTED.search("".join([cell.char for cell in row.values()])) is not None


def _paint(app: Application[Any], y: int, row: Mapping[int, Char], width: int) -> None:
    """Erase and repaint a row. Words flow as the terminal draws them, but columns stay put."""
    output, style = app.output, row[width - 1].style

    def use(style: str) -> None:
        output.set_attributes(app.renderer.style.get_attrs_for_style_str(style), app.color_depth)

    use(style)  # Erasing paints the background, which shows where text is drawn narrower.
    output.cursor_goto(y + 1, 1)
    output.erase_end_of_line()
    unplaced, gap = "", 0  # The text since the cursor was last placed, and the spaces at its end.
    for x in range(width):
        cell = row[x]
        if not cell.width:  # The second half of a wide letter, or a copy of a mark.
            continue
        is_column = cell.char != " " and gap > 1 and gap > overhang(unplaced)
        if is_column and _DISPUTED.search(unplaced):
            output.cursor_goto(y + 1, x + 1)
            output.erase_end_of_line()
            unplaced = ""
        if cell.style != style:
            use(style := cell.style)
        output.write(cell.char)
        unplaced, gap = unplaced + cell.char, gap + 1 if cell.char == " " else 0
    output.reset_attributes()


# Shell keys, stray escape sequences and signals

_ESCAPE_SECONDS = 0.05  # How long Esc may be the beginning of another key.
# Another program may have left the keypad in application mode, where it sends Esc, O and a letter.
_KEYPAD = dict(zip("pqrstuvwxyjklmnoXM", "0123456789*+,-./=\r", strict=True))
# The control sequences and strings of ECMA-48, and function keys with a modifier after Esc O.
_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|O[0-9;]+[@-~]?|[]PX^_][^\x07\x1b]*(?:\x07|\x1b\\))"
)
# The mouse reports that prompt_toolkit can read. It raises an exception for any other.
_MOUSE_REPORT = re.compile(r"\x1b\[(?:<?[0-9]{1,5};[0-9]{1,5};[0-9]{1,5}[mM]|M[ -#@-C`a]..)")


def _shell_bindings() -> KeyBindings:
    """Return the bindings that every page has, for Ctrl-Z, Alt with a key, and the keypad."""
    keys = KeyBindings()

    @keys.add("c-z")
    def suspend(event: KeyPressEvent) -> None:
        event.app.create_background_task(_stop(event.app, whole_job=True))

    @keys.add("escape", eager=is_last_key)
    @keys.add("escape", Keys.Any)
    def ignore(event: KeyPressEvent) -> None:
        """Alt with a key that has no use must not count as Esc and then that key."""

    @keys.add("escape", "O", Keys.Any)
    def press_on_keypad(event: KeyPressEvent) -> None:
        if sign := _KEYPAD.get(event.data):
            key = Keys.Enter if sign == "\r" else sign
            event.key_processor.feed(KeyPress(key, sign), first=True)

    return keys


def _drop_unknown_sequences(app: Application[Any]) -> None:
    """Discard escape sequences that prompt_toolkit does not know, so that they are not typed."""
    feed = app.key_processor.feed_multiple

    def feed_known(key_presses: list[KeyPress], first: bool = False) -> None:
        # An unknown sequence arrives as one key press for each of its characters.
        typed = "".join(key.data if len(key.data) == 1 else "\0" for key in key_presses)
        unknown = {index for found in _SEQUENCE.finditer(typed) for index in range(*found.span())}
        known = [
            key
            for index, key in enumerate(key_presses)
            if index not in unknown
            and (key.key != Keys.Vt100MouseEvent or _MOUSE_REPORT.fullmatch(key.data))
        ]
        feed(known, first)

    app.key_processor.feed_multiple = feed_known  # type: ignore[method-assign]


@contextmanager
def _handling_signals(app: Application[Any]) -> Iterator[None]:
    """While the application runs, put the terminal back before a signal stops or ends the process.

    A signal that is ignored, as under `nohup`, or that other code handles, is left to that.
    """
    loop, ending = asyncio.get_running_loop(), list[signal.Signals]()

    def end(kind: signal.Signals, *_: object) -> None:
        if ending or not _has_terminal(app):  # A second signal waits for nothing.
            processes.act_by_default(kind)
        ending.append(kind)
        loop.call_soon_threadsafe(lambda: app.exit() if app.future and not app.is_done else None)

    def stop() -> None:
        app.create_background_task(_stop(app))

    try:
        with ExitStack() as handlers:
            for kind in processes.ENDING:
                if signal.getsignal(kind) is signal.SIG_DFL:
                    handlers.enter_context(processes.handling(kind, partial(end, kind)))
            go_on = partial(_take_terminal_again, app)
            for pause, handle in ((processes.STOP, stop), (processes.CONTINUE, go_on)):
                if pause and signal.getsignal(pause) is signal.SIG_DFL:
                    handlers.enter_context(front.on_signal(pause, handle))
            yield
    finally:
        if ending:
            processes.act_by_default(ending[0])


def _has_terminal(app: Application[Any]) -> bool:
    """Whether the application is on show. It is not while a password is being asked for."""
    return app.renderer.last_rendered_screen is not None


async def _stop(app: Application[Any], *, whole_job: bool = False) -> None:
    """Give the terminal back to the shell until `fg`. Windows cannot stop a job."""
    if processes.STOP:
        with set_app(app):
            async with in_terminal() if _has_terminal(app) else nullcontext():
                processes.act_by_default(processes.STOP, whole_job=whole_job)


def _take_terminal_again(app: Application[Any]) -> None:
    """Set the terminal up and repaint it, after a shell has had it while the job was stopped."""
    if _has_terminal(app):
        app.input.raw_mode().__enter__()  # The application puts the first mode back when it ends.
        app.renderer.reset()
        app.invalidate()
