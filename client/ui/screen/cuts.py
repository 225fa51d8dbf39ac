"""The sizes that a gem is drawn in, and its dots and facets at each."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

from carats.client.text.lines import Line
from carats.items import MAX_ITEMS, Colour

_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # Indexed by a bit for each dot, from the top left.
_LIGHTS = {"g": "glint", ".": "face", "s": "shade", "d": "shadow"}


class Cut(NamedTuple):
    facets: tuple[str, ...]  # How each cell is lit.
    dots: str = ""  # The left half of each colour's gem. A cell holds two by two dots.

    @property
    def width(self) -> int:
        return len(self.facets[0])

    @property
    def height(self) -> int:
        return len(self.facets)

    @property
    def row_width(self) -> int:
        """Of a full lot."""
        return MAX_ITEMS * (self.width + 1) - 1


SMALL = Cut((".",))  # One sign.
MEDIUM = Cut(
    ("gg..", "..ss"),
    """
    ...# .### ...# .... .... ...# ....
    ..## #### ..## .### #### #### ....
    ..## #### .### .### .### ..## .###
    ...# .### #### .### ...# .##. ####
    """,
)
LARGE = Cut(
    ("gggg...", "gg...ss", "...ssdd"),
    """
    ......# ....### ......# ....... ...#### ......# .......
    ....### ..##### .....## ..##### .###### .....## .......
    ..##### .###### ....### ..##### .###### ####### ...####
    ..##### .###### ...#### ..##### ...#### ...#### ..#####
    ....### ..##### ..##### ..##### .....## ...###. .######
    ......# ....### .###### ..##### ......# ..##... #######
    """,
)
HUGE = Cut(
    ("ggggggg....", "gggg.....ss", "ggg.....sss", "......ssddd", "...sssddddd"),
    """
    ..........# .......#### ..........# ........... ........... ..........# ...........
    ........### ....####### .........## ........... .....###### .........## ...........
    ......##### ..######### ........### ...######## ...######## ........### ...........
    ....####### .########## .......#### ...######## .########## ########### ...........
    ..######### .########## ......##### ...######## ########### ..######### .....######
    ..######### .########## .....###### ...######## ..######### .....###### ....#######
    ....####### .########## ....####### ...######## ....####### .....###### ...########
    ......##### ..######### ...######## ...######## ......##### ....####### ..#########
    ........### ....####### ..######### ...######## ........### ....####... .##########
    ..........# .......#### .########## ...######## ..........# ...##...... ###########
    """,
)


def for_row(width: int, height: int) -> Cut:
    """The largest in which a full lot fits this room."""
    fitting = (c for c in (HUGE, LARGE, MEDIUM) if c.row_width <= width and c.height <= height)
    return next(fitting, SMALL)


def for_one(width: int, height: int) -> Cut:
    """For a gem that stands alone, where there is room for a large one at least."""
    return HUGE if HUGE.width <= width and HUGE.height <= height else LARGE


@cache
def drawn(colour: Colour, cut: Cut) -> tuple[Line, ...]:
    halves = [text.split()[colour] for text in cut.dots.strip().splitlines()]
    dots = [[dot == "#" for dot in half + half[::-1]] for half in halves]

    def cell(x: int, y: int) -> str:
        four = (*dots[2 * y][2 * x : 2 * x + 2], *dots[2 * y + 1][2 * x : 2 * x + 2])
        return _QUADRANTS[sum(dot << bit for bit, dot in enumerate(four))]

    return tuple(
        [
            (f"{colour} {_LIGHTS[light]}", "".join(cell(x, y) for x in columns))
            for light, columns in groupby(range(cut.width), facets.__getitem__)
        ]
        for y, facets in enumerate(cut.facets)
    )


def empty_place(cut: Cut) -> list[str]:
    if cut is SMALL:
        return ["·"]
    gap = " " * max(2, cut.width - 4)
    corners = [f"╭{gap}╮", *[""] * (cut.height - 2), f"╰{gap}╯"]
    return [row.center(cut.width) for row in corners]
