"""Whole rows on terminals that disagree with prompt_toolkit about the width of some text.

prompt_toolkit paints only the cells that changed, and finds them by counting. It counts four cells
for a flag, which a terminal draws in two, and none for a Devanagari vowel sign, which takes one.
After such text its changes land in the wrong cells, and stray letters stay. So every row that has
such text, or just had, is erased and painted again in one piece.
"""

import re
from collections.abc import Mapping
from typing import Any

from prompt_toolkit.application import Application
from prompt_toolkit.layout.screen import Char

from carats.client.text.encoding import SIGNS
from carats.client.text.typeset import overhang

# Anything but Latin letters and the signs that the screens are drawn with.
_DISPUTED = re.compile(f"[^\0-\u02ff{''.join(SIGNS)}]")


class RowRepainter:
    """For `Application.after_render`."""

    def __init__(self) -> None:
        self._disputed: set[int] = set()

    def __call__(self, app: Application[Any]) -> None:
        screen, output = app.renderer.last_rendered_screen, app.output
        if screen is None:
            return
        height, width = output.get_size()
        rows = screen.data_buffer
        before, self._disputed = self._disputed, {y for y in rows if _is_disputed(rows[y])}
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


def _is_disputed(row: Mapping[int, Char]) -> bool:
    return _DISPUTED.search("".join([cell.char for cell in row.values()])) is not None


def _paint(app: Application[Any], y: int, row: Mapping[int, Char], width: int) -> None:
    """Words follow one another as the terminal draws them. Columns stay where they belong."""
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
