"""Gems to look at. Each colour has a shape of its own, the same as on the HTML page."""

from collections.abc import Callable, Sequence
from functools import cache

from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.ui.screen import boxes
from carats.items import COLOURS, MAX_ITEMS, Amount, Colour, Items
from carats.messages import Message, pieces

SHAPES = dict(zip(COLOURS, "◆●▲■◇★$", strict=True))
LARGE_WIDTH, LARGE_HEIGHT = 7, 3
LARGE_ROW_WIDTH = MAX_ITEMS * (LARGE_WIDTH + 1) - 1

# The left half of each large gem. A cell holds two by two of these dots.
_DOTS = """
......# ....### ......# ....... ...#### ......# .......
....### ..##### .....## ..##### .###### .....## .......
..##### .###### ....### ..##### .###### ####### ...####
..##### .###### ...#### ..##### ...#### ...#### ..#####
....### ..##### ..##### ..##### .....## ...###. .######
......# ....### .###### ..##### ......# ..##... #######
"""
_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # Indexed by a bit for each dot, from the top left.
# How each cell is lit, from the top left.
_FACETS = ("gggg...", "gg...ss", "...ssdd")
_EMPTY_PLACE = (" ╭   ╮ ", "       ", " ╰   ╯ ")
_LIGHTS = {"g": " glint", ".": " face", "s": " shade", "d": " shadow"}


def gem(colour: Colour, count: int = 1) -> Line:
    return [(str(colour), SHAPES[colour] * count)]


def named(colour: Colour, name: object = None, style: str = "") -> Line:
    """The shape, and then the colour's word or its owner's name."""
    return [*gem(colour), ("", " "), *lines.tinted(colour if name is None else name, style)]


def row(items: Items) -> Line:
    """A space follows each shape, since many fonts draw them wider than a cell."""
    return [span for colour in items.each() for span in (*gem(colour), ("", " "))][:-1]


def counts(items: Items, kinds: Sequence[Colour], width: int, gap: int = 1) -> list[Line]:
    """A number beside each shape, in as few rows as can be."""
    parts = [[*gem(kind), ("", str(items[kind]))] for kind in kinds]
    return lines.flow(parts, width, gap)


def shaped(text: Message) -> Line:
    """A message with a shape for each colour's word: "2 ◆ + 1 ●"."""
    return _replacing(text, (Colour, Amount), "")


def pictured(text: Message, style: str = "") -> Line:
    """A message with its lots and bids as rows of gems."""
    return _replacing(text, (Items,), style)


def _replacing(text: Message, kinds: tuple[type, ...], style: str) -> Line:
    line: Line = []
    for words, value in pieces(text, whole=kinds):
        if isinstance(value, Items) and value.size:
            line += row(value)
        elif isinstance(value, Amount):
            line += [(style, f"{value.count} "), *gem(value.colour)]
        else:
            line += gem(value) if isinstance(value, Colour) else lines.tinted(words, style)
    return line


@cache
def large(colour: Colour) -> tuple[Line, ...]:
    halves = [text.split()[colour] for text in _DOTS.strip().splitlines()]
    dots = [[dot == "#" for dot in half + half[::-1]] for half in halves]

    def cell(x: int, y: int) -> str:
        four = (*dots[2 * y][2 * x : 2 * x + 2], *dots[2 * y + 1][2 * x : 2 * x + 2])
        return _QUADRANTS[sum(dot << bit for bit, dot in enumerate(four))]

    return tuple(
        [(f"{colour}{_LIGHTS[light]}", cell(x, y)) for x, light in enumerate(facets)]
        for y, facets in enumerate(_FACETS)
    )


def large_row(items: Items) -> list[Line]:
    return boxes.beside(*map(large, items.each()), gap=1) or [[] for _ in range(LARGE_HEIGHT)]


def in_places(
    items: Items, click: Callable[[Colour], Click | None] | None, *, is_large: bool
) -> list[Line]:
    """The items, and a dot for each that a lot or a bid still has room for."""
    empty: list[Line] = [[("edge", "·")]]
    if is_large:
        empty = [[("edge", text)] for text in _EMPTY_PLACE]
    places = []
    for kind in items.each():
        picture = list(large(kind)) if is_large else [gem(kind)]
        with_gap = [[*row, ("", " ")] for row in picture]
        places.append(boxes.clickable(with_gap, click(kind) if click else None))
    free = [[*row, ("", " ")] for row in empty]
    return boxes.beside(*places, *[free] * (MAX_ITEMS - items.size))
