"""Rows of styled text on prompt_toolkit's screen, and the clicks on them.

A `Window` would do, but it builds every cell twice for each key. Here a row that has not changed
keeps its cells, which halves a repaint.
"""

from collections.abc import Callable
from functools import lru_cache, partial

from prompt_toolkit.layout import Container, Dimension
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.mouse_events import MouseEvent

from carats.client.text import encoding, lines
from carats.client.text.lines import Click, ClickableStyle, Line, Span
from carats.client.text.typeset import cells
from carats.client.ui.screen import theme
from carats.server.system import streams

_char = lru_cache(maxsize=8192)(Char)


class Canvas(Container):
    """As wide as the screen. `on_mouse` says whether there is anything to repaint."""

    def __init__(
        self,
        lay_out: Callable[[int, int], list[Line]],
        on_mouse: Callable[[MouseEvent, Click | None], bool],
        height: int | None = None,
    ) -> None:
        self._lay_out, self._on_mouse = lay_out, on_mouse
        self._height = Dimension() if height is None else Dimension.exact(height)
        self._encoding = streams.output_encoding()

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
        x, click = event.position.x, None
        for style, text in row:
            if 0 <= x < cells(text) and isinstance(style, ClickableStyle):
                click = style.click
            x -= cells(text)
        return None if self._on_mouse(event, click) else NotImplemented


@lru_cache(maxsize=512)
def _cells(row: tuple[Span, ...], width: int, base: str, charset: str) -> dict[int, Char]:
    laid, x, last = dict.fromkeys(range(width), _char(" ", base)), 0, 0
    for style, text in row:
        classes = f"{base} {theme.classes(style)}"
        for sign in encoding.legible(text, charset):
            char = _char(sign, classes)
            if not char.width:  # A mark joins the letter before it.
                laid[last] = _char(laid[last].char + sign, laid[last].style)
                continue
            if x + char.width > width:
                return laid
            laid.update(dict.fromkeys(range(x + 1, x + char.width), _char("", classes)))
            laid[x], last, x = char, x, x + char.width
    return laid
