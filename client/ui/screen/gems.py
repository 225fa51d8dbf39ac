"""Draws gems and their worth for the pages of the full screen, and the game's banner.

Each colour has a shape of its own, as on the HTML page, so that the game works without colour.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from carats.client.model.estimates import Estimates, Worth
from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.ui.screen import boxes
from carats.items import COLOURS, MAX_ITEMS, VALUATIONS, Amount, Colour, Items
from carats.messages import Message, pieces
from carats.narration import signed

# The sizes that gems are drawn in

_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # Indexed by a bit for each dot, from the top left.
_LIGHTS = {"g": "glint", ".": "face", "s": "shade", "d": "shadow"}


class Cut(NamedTuple):
    """One size of gem picture, with the outline of each colour's gem and its lighting."""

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
        """The width of a full lot of five gems in this size."""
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


def cut_for_lot(width: int, height: int) -> Cut:
    """Return the largest size of gem in which a full lot fits this area."""
    fitting = (c for c in (HUGE, LARGE, MEDIUM) if c.row_width <= width and c.height <= height)
    return next(fitting, SMALL)


def cut_for_gem(width: int, height: int) -> Cut:
    """Return the size for a gem that stands alone: huge if that fits, and otherwise large."""
    return HUGE if HUGE.width <= width and HUGE.height <= height else LARGE


@cache
def picture(colour: Colour, cut: Cut = LARGE) -> list[Line]:
    """Draw one gem. The rows are cached, so the caller must not change them."""
    if cut is SMALL:
        return [gem(colour)]
    halves = [text.split()[colour] for text in cut.dots.strip().splitlines()]
    dots = [[dot == "#" for dot in half + half[::-1]] for half in halves]

    def cell(x: int, y: int) -> str:
        four = (*dots[2 * y][2 * x : 2 * x + 2], *dots[2 * y + 1][2 * x : 2 * x + 2])
        return _QUADRANTS[sum(dot << bit for bit, dot in enumerate(four))]

    return [
        [
            (f"{colour} {_LIGHTS[light]}", "".join(cell(x, y) for x in columns))
            for light, columns in groupby(range(cut.width), facets.__getitem__)
        ]
        for y, facets in enumerate(cut.facets)
    ]


# Gems, lots and bids

SHAPES = dict(zip(COLOURS, "◆●▲■◇★$", strict=True))
LARGE_WIDTH, LARGE_HEIGHT = LARGE.width, LARGE.height


def gem(colour: Colour) -> Line:
    """Return a colour's one-character shape."""
    return [(str(colour), SHAPES[colour])]


def named(colour: Colour, name: object = None, style: str = "") -> Line:
    """Return a colour's shape followed by `name`, or by the colour's own name."""
    return [*gem(colour), ("", " "), *lines.tinted(colour if name is None else name, style)]


def row(items: Items) -> Line:
    """Draw items as a row of shapes. They are spaced, as many fonts draw them wider than a cell."""
    return boxes.in_a_row(map(gem, items.each()))


def counts(items: Items, kinds: Sequence[Colour], width: int) -> list[Line]:
    """Draw each kind's shape with the number held, in as few rows as possible."""
    parts = [[*gem(kind), ("", str(items[kind]))] for kind in kinds]
    return lines.flow(parts, width, 1)


def shaped(text: Message, style: str = "", kinds: tuple[type, ...] = (Colour, Amount)) -> Line:
    """Style a message with shapes for its values of these kinds. By default: "2 ◆ + 1 ●"."""
    line: Line = []
    for words, value in pieces(text, whole=kinds):
        if isinstance(value, Items) and value.size:
            line += row(value)
        elif isinstance(value, Amount):
            line += [(style, f"{value.count} "), *gem(value.colour)]
        else:
            line += gem(value) if isinstance(value, Colour) else lines.tinted(words, style)
    return line


def pictured(text: Message, style: str = "") -> Line:
    """Style a message with its lots and bids drawn as rows of gems."""
    return shaped(text, style, (Items,))


def pictures(items: Items, cut: Cut) -> list[Line]:
    """Draw a picture of each item, side by side."""
    drawn = (picture(colour, cut) for colour in items.each())
    return lines.filled(boxes.beside(*drawn, gap=1), cut.height)


def backs(count: int, cut: Cut) -> list[Line]:
    """Draw `count` hidden gems, as for a sealed bid."""
    return [[("faint", " ".join(["░" * cut.width] * count))]] * cut.height


def in_places(items: Items, click: Callable[[Colour], Click | None] | None, cut: Cut) -> list[Line]:
    """Draw the items of a lot or a bid, and an empty place for each that could still be added."""
    places = []
    for kind in items.each():
        with_gap = [[*row, ("", " ")] for row in picture(kind, cut)]
        places.append(boxes.clickable(with_gap, click(kind) if click else None))
    gap = " " * max(2, cut.width - 4)
    corners = ["·"] if cut is SMALL else [f"╭{gap}╮", *[""] * (cut.height - 2), f"╰{gap}╯"]
    free: list[Line] = [[("edge", f"{text.center(cut.width)} ")] for text in corners]
    return boxes.beside(*places, *[free] * (MAX_ITEMS - items.size))


# What gems are worth. Estimates are left out unless the table allows full help.

_BARS = " ▁▂▃▄▅▆▇█"
_NUMERALS = {  # All that a valuation is written with.
    "+": (" ▄ ", "▀█▀", "   "),
    "-": ("   ", "▀▀▀", "   "),
    "0": ("█▀█", "█ █", "▀▀▀"),
    "1": ("▄█ ", " █ ", "▀▀▀"),
    "2": ("▀▀█", "█▀▀", "▀▀▀"),
    "3": ("▀▀█", " ▀█", "▀▀▀"),
    "5": ("█▀▀", "▀▀█", "▀▀▀"),
}
LARGE_FIGURE_WIDTH = 11
_ROOMY = 18  # In less room only small figures would get the long wording, and bids would differ.


def _tone(worth: Worth) -> str:
    """Return the style for a worth: a gain or a loss only if the doubt cannot change its sign."""
    if abs(worth.points) <= worth.doubt:
        return "strong"
    return "good" if worth.points > 0 else "bad"


def _format_worth(worth: Worth, *, has_sign: bool = True) -> str:
    points = signed(worth.points) if has_sign else str(abs(worth.points))
    return f"{points} ±{worth.doubt}" if worth.doubt else points


def exact_value(points: int) -> Line:
    """Write a certain number of points with its sign, in the style for a gain or a loss."""
    return [(_tone(Worth(points, 0)), signed(points))]


def large_figure(valuation: int) -> list[Line]:
    """Draw a valuation in numerals that are three rows tall."""
    rows = zip(*(_NUMERALS[sign] for sign in signed(valuation)), strict=True)
    return [[(_tone(Worth(valuation, 0)), " ".join(row))] for row in rows]


def worth_of(items: Items, estimates: Estimates, width: int) -> Line:
    """Say what items are estimated to be worth, in the longest wording that fits."""
    if not estimates.are_shown:
        return []
    worth = estimates.worth(items)
    wordings = (Message("worth {points}", points=_format_worth(worth)), _format_worth(worth))
    return lines.first_fitting((lines.tinted(text, _tone(worth)) for text in wordings), width)


def gain_from(change: Items, estimates: Estimates, width: int) -> Line:
    """Say what the player would gain or lose by this change in their holdings."""
    return gain(estimates.worth(change), width) if estimates.are_shown else []


def heap(holdings: Items, estimates: Estimates, width: int) -> Line:
    """Say what the player's trades have gained and, if it fits, what their whole heap is worth."""
    if not estimates.are_shown:
        return []
    progress, worth = estimates.progress(holdings), worth_of(holdings, estimates, width)
    if progress == Worth(0, 0):
        return worth
    points = _format_worth(progress)
    wordings = (
        Message("your trades so far: {points}", points=points),
        Message("trades: {points}", points=points),
    )
    full, brief = (lines.tinted(text, _tone(progress)) for text in wordings)
    both = [*full, ("faint", f" · {lines.bare(worth)}")]
    return lines.first_fitting([both, full, brief], width)


def gain(worth: Worth, width: int) -> Line:
    """Word a worth as "you gain 10" or "you lose 10", or more briefly if that does not fit."""
    points = _format_worth(worth, has_sign=False)
    words = Message("you gain {points}", points=points), Message("gain {points}", points=points)
    if worth.points < 0:
        words = Message("you lose {points}", points=points), Message("lose {points}", points=points)
    texts = (*words[width < _ROOMY :], _format_worth(worth))
    wordings = (lines.tinted(text, _tone(worth)) for text in texts)
    return lines.first_fitting(wordings, width)


def price(colour: Colour, estimates: Estimates) -> Line:
    """Give one gem's value: as seen, as guessed, as estimated, or else as a question mark."""
    if colour in estimates.known:
        return exact_value(estimates.known[colour])
    if colour in estimates.guesses or not estimates.are_shown:
        return lines.tinted(estimates.price(colour), "strong")
    worth = estimates.worth(Items.of([colour]))
    return [(_tone(worth), signed(worth.points)), ("faint", f" ±{worth.doubt}")]


def named_price(colour: Colour, estimates: Estimates, width: int) -> Line:
    """Give one gem's value with its colour, as in "red is about +10 ±5"."""
    points, sentence = price(colour, estimates), []
    words = Message("{colour} is worth {points}", colour=colour, points=0)
    if estimates.are_shown and colour not in estimates.known:
        words = Message("{colour} is about {points}", colour=colour, points=0)
    for text, value in pieces(words, whole=(Colour,)):
        if isinstance(value, Colour):
            sentence.append((str(colour), text))
        else:
            sentence += [("", text)] if value is None else points
    short = ([*name, ("", " "), *points] for name in (lines.tinted(colour), gem(colour)))
    return lines.first_fitting([sentence, *short], width)


def bars(
    colour: Colour, odds: Mapping[int, float], cell: int, height: int, gap: int = 0
) -> list[Line]:
    """Draw a bar chart of the chance of each valuation, with bars that are `cell` wide."""
    steps = len(_BARS) - 1
    scale = (steps * height - 2) / max(odds.values())
    sizes = [max(1, round(odds[value] * scale)) if odds[value] else 0 for value in VALUATIONS]
    rows = []
    for floor in range(steps * (height - 1), -1, -steps):
        signs = (_BARS[min(steps, max(0, size - floor))] for size in sizes)
        rows.append([(str(colour), "".join(" " * gap + sign * cell for sign in signs))])
    return rows


def axis(cell: int) -> Line:
    """Draw the scale of valuations that goes under `bars`."""
    least, *_, most = map(signed, VALUATIONS)
    return [("faint", f"{least}{'0':^{cell * len(VALUATIONS) - len(least + most)}}{most}")]


# The banner

_NAME = (
    "▀▀▀█ █▀▀█    █▀▀▀ █▀▀█ █▀▀█ █▀▀█ ▀▀█▀▀ █▀▀▀",
    " ▀▀█ █  █    █    █▄▄█ █▄▄▀ █▄▄█   █   ▀▀▀█",
    "▄▄▄█ █▄▄█    █▄▄▄ █  █ █  █ █  █   █   ▄▄▄█",
)
_PITCH = Message("Trade gems. You know what one colour is worth; the others know the rest.")


def banner(width: int, room: int) -> list[Line]:
    """Draw the largest title banner that fits in `room` rows. The caller centres the rows."""
    every_item = Items.of(COLOURS)
    name: list[Line] = [[("call", row)] for row in _NAME]
    pitch = lines.wrap(lines.tinted(_PITCH, "faint"), width)
    large_gems = boxes.beside(*map(picture, COLOURS), gap=2)
    banners: list[list[Line]] = [
        [*_twice_as_large(name), [], *large_gems, [], *pitch],
        [*name, [], *large_gems, [], *pitch],
        [*name, row(every_item), *pitch],
        [[("call", "30 CARATS  "), *row(every_item)]],
    ]
    fitting = (each for each in banners if len(each) <= room)
    return next((each for each in fitting if max(map(lines.length, each)) <= width), [])


def _twice_as_large(block: list[Line]) -> list[Line]:
    """Scale block letters up, so that each half of a cell becomes two whole cells."""
    return [
        [(style, "".join("██" if sign in lit else "  " for sign in text)) for style, text in row]
        for row in block
        for lit in ("█▀", "█▄")
    ]
