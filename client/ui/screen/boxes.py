"""Boxes, buttons, and blocks of rows side by side."""

from collections.abc import Sequence

from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.messages import word

PADDING = 4  # The cells of a box's width that its rows cannot use.
_LIGHT, _HEAVY = tuple("╭╮╰╯─│"), tuple("┏┓┗┛━┃")


def box(
    title: Line,
    rows: Sequence[Line],
    width: int,
    height: int | None = None,
    *,
    style: str = "edge",
    footer: Line | None = None,
    heavy: bool = False,
) -> list[Line]:
    """Exactly `width` by `height`, borders included. A heavy border marks a box without colour."""
    top_left, top_right, bottom_left, bottom_right, across, down = _HEAVY if heavy else _LIGHT

    def border(left: str, label: Line | None, right: str) -> Line:
        words = [("", " "), *lines.clipped(label, width - PADDING), ("", " ")] if label else []
        return [(style, left), *lines.fit(words, width - 2, (style, across)), (style, right)]

    inside = list(rows) if height is None else lines.filled(list(rows), height - 2)
    return [
        border(top_left, title, top_right),
        *(
            [(style, f"{down} "), *lines.fit(row, width - PADDING), (style, f" {down}")]
            for row in inside
        ),
        border(bottom_left, footer, bottom_right),
    ]


def beside(*blocks: Sequence[Line], gap: int = 0) -> list[Line]:
    """Each block is as wide as its widest row."""
    height = max(map(len, blocks), default=0)
    rows: list[Line] = [[] for _ in range(height)]
    for index, block in enumerate(blocks):
        sizes = [*map(lines.length, block), *[0] * (height - len(block))]
        width = max(sizes, default=0) + (gap if index < len(blocks) - 1 else 0)
        for row, part, size in zip(rows, lines.filled(list(block), height), sizes, strict=True):
            row += part if size == width else [*part, ("", " " * (width - size))]
    return rows


def shares(total: int, count: int) -> list[int]:
    """Sizes that are as equal as can be, and add up to `total`."""
    return [(total + index) // count for index in range(count)]


def middle(rows: Sequence[Line], width: int, height: int) -> list[Line]:
    """Each row centred, and all of them halfway down."""
    above: list[Line] = [[] for _ in range((height - len(rows)) // 2)]
    return [*above, *(lines.centred(row, width) for row in rows)]


def button(label: object, click: Click, *, chosen: bool = False) -> Line:
    """The brackets show a chosen button without colour."""
    if chosen:
        return lines.clickable([("chosen", f"[{word(label)}]")], click)
    face = lines.styled([("", " "), *lines.tinted(label), ("", " ")], "panel")
    return lines.clickable(face, click)
