"""The one prompt_toolkit Application. It shows any page, and outlives the tables that it shows."""

import gc
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit.application import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import DynamicKeyBindings, merge_key_bindings
from prompt_toolkit.layout import DynamicContainer, HSplit, Layout, UIContent, UIControl, Window
from prompt_toolkit.styles import Style

from carats.client.text import encoding, lines
from carats.client.text.lines import Line
from carats.client.ui.screen import shell_keys, theme
from carats.client.ui.screen.page import Page
from carats.client.ui.screen.repaint import RowRepainter
from carats.server.system import console, streams


class Screen:
    """A stack of pages, of which the top one is shown and gets the keys."""

    def __init__(self) -> None:
        self._pages: list[Page] = [_BlankPage()]
        self._rows = Window(_Rows(lambda width, height: self.page.rows(width, height)))
        toolbar, no_line = Window(_Rows(self._toolbar), height=1), Window(height=0)
        line = DynamicContainer(lambda: self.page.input_line or no_line)
        keys = [shell_keys.bindings(), DynamicKeyBindings(lambda: self.page.keys)]
        self._app: Application[None] = Application(
            Layout(HSplit([self._rows, line, toolbar]), self._rows),
            key_bindings=merge_key_bindings(keys),
            full_screen=True,
            style=Style.from_dict(theme.STYLES),
            after_render=RowRepainter(),
            terminal_size_polling_interval=console.RESIZE_POLLING_SECONDS,
        )
        self._app.ttimeoutlen = shell_keys.ESCAPE_SECONDS

    @property
    def page(self) -> Page:
        return self._pages[-1]

    async def run(self) -> None:
        """Until the last page is closed, the terminal is gone, or the task is cancelled."""
        # Repaints bring on a full collection every few dozen keys: keep the modules out of it.
        gc.freeze()
        with suppress(EOFError):
            await self._app.run_async(handle_sigint=False)

    def show(self, page: Page) -> None:
        """In place of all that is open."""
        self._stack([page])

    def open(self, page: Page) -> None:
        """Over the page that is shown, until `close`."""
        self._stack([*self._pages, page])

    def close(self) -> None:
        if len(self._pages) > 1:
            self._stack(self._pages[:-1])
        elif not self._app.is_done:  # Keys that arrive together are all handled, even after this.
            self._app.exit()

    def refresh(self) -> None:
        self._app.invalidate()

    def ring(self) -> None:
        self._app.output.bell()

    def _stack(self, pages: list[Page]) -> None:
        self._pages = pages
        self._app.layout.focus(self.page.input_line or self._rows)
        self.refresh()

    def _toolbar(self, width: int, height: int) -> list[Line]:
        return [lines.fit(self.page.toolbar(width), width, ("bar", " "))]


class _BlankPage(Page):
    def rows(self, width: int, height: int) -> list[Line]:
        return []


class _Rows(UIControl):
    """Draws the rows that a function lays out for the room that there is."""

    def __init__(self, lay_out: Callable[[int, int], list[Line]]) -> None:
        self._lay_out = lay_out
        self._encoding = streams.output_encoding()

    def create_content(self, width: int, height: int) -> UIContent:
        rows = lines.filled(self._lay_out(width, height), height)

        def fragments(number: int) -> StyleAndTextTuples:
            return [
                (f"class:{style.replace(' ', ',')}", encoding.legible(text, self._encoding))
                for style, text in rows[number]
            ]

        return UIContent(fragments, len(rows), show_cursor=False)
