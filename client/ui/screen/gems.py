"""Gems to look at. Each colour has a shape of its own, the same as on the HTML page."""

from functools import cache

from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes
from carats.items import COLOURS, Colour, Items

SHAPES = dict(zip(COLOURS, "◆●▲■◇★$", strict=True))
LARGE_WIDTH, LARGE_HEIGHT = 7, 3

# Two rows of these dots make one row of cells.
_DOTS = """
...#... ..###.. ...#... .#####. .#####. ...#... .......
..###.. .#####. ...#... .#####. #.....# ..###.. .......
.#####. ####### ..###.. .#####. ####### ####### ..###..
.#####. ####### .#####. .#####. .#...#. .#####. .#####.
..###.. .#####. .#####. .#####. ..#.#.. .##.##. #######
...#... ..###.. ####### .#####. ...#... ##...## #######
"""
_CELLS = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}
_LIT_COLUMNS = 4


def gem(colour: Colour, count: int = 1) -> Line:
    return [(str(colour), SHAPES[colour] * count)]


def named(colour: Colour, name: object = None, style: str = "") -> Line:
    """The shape, and then the colour's word or its owner's name."""
    return [*gem(colour), ("", " "), *lines.tinted(colour if name is None else name, style)]


def row(items: Items) -> Line:
    """A space follows each shape, since many fonts draw them wider than a cell."""
    return [span for colour in items.each() for span in (*gem(colour), ("", " "))][:-1]


@cache
def large(colour: Colour) -> tuple[Line, ...]:
    dots = [text.split()[colour] for text in _DOTS.strip().splitlines()]
    pairs = (
        zip(upper, lower, strict=True) for upper, lower in zip(dots[::2], dots[1::2], strict=True)
    )
    rows = ("".join(_CELLS[upper + lower] for upper, lower in pair) for pair in pairs)
    return tuple(
        [(str(colour), text[:_LIT_COLUMNS]), (f"{colour} shade", text[_LIT_COLUMNS:])]
        for text in rows
    )


def large_row(items: Items) -> list[Line]:
    return boxes.beside(*map(large, items.each()), gap=1)
