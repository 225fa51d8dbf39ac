"""Draws boxes and buttons, and arranges blocks of rows. All the pages are built from these."""

from collections.abc import Iterable, Sequence
from functools import partial

from carats.client.text import lines
from carats.client.text.lines import Click, Line, Span
from carats.messages import Text

PADDING = 4  # The cells of a box's width that its rows cannot use.
LIGHT, HEAVY = tuple("╭╮╰╯─│"), tuple("┏┓┗┛━┃")


def box(
    title: Line | Text,
    rows: list[Line],
    width: int,
    height: int | None = None,
    *,
    style: str = "edge",
    footer: Line | Text | None = None,
    heavy: bool = False,
    chosen: bool = False,
    centred: bool = False,
    margin: int = 1,
    least_height: int = 0,
) -> list[Line]:
    """Draw a border around rows, `width` by `height` in all. Without a height, it fits its rows.

    Unless they are styled already, the title is bold and the footer faint. A heavy border stands
    out without colour. A chosen box, which the move being built names, is heavy and highlighted.
    """
    if chosen:
        style, heavy = "call", True
    top_left, top_right, bottom_left, bottom_right, across, down = HEAVY if heavy else LIGHT

    def border(left: str, text: Line | Text, text_style: str, right: str) -> Line:
        label = text if isinstance(text, list) else lines.tinted(text, text_style)
        words = [("", " "), *lines.clipped(label, width - PADDING), ("", " ")] if label else []
        return [(style, left), *lines.fit(words, width - 2, (style, across)), (style, right)]

    height = max(least_height, len(rows) + 2) if height is None else height
    inside = lines.filled(middle(rows, width - 2, height - 2) if centred else rows, height - 2)
    left, right = (style, down + " " * margin), (style, " " * margin + down)
    return [
        border(top_left, title, "strong", top_right),
        *([left, *lines.fit(row, width - 2 - 2 * margin), right] for row in inside),
        border(bottom_left, footer or [], "faint", bottom_right),
    ]


framed = partial(box, centred=True, margin=0)  # A box with its rows centred in both directions.


def text_box(
    title: Text, texts: Iterable[Line], width: int, least_height: int = 0, *, airy: bool = False
) -> list[Line]:
    """Draw a box of wrapped paragraphs. If it is `airy`, a blank row separates them."""
    inside: list[Line] = []
    for paragraph in texts:
        inside += [[]] * (airy and bool(inside)) + lines.wrap(paragraph, width - PADDING)
    return box(title, inside, width, least_height=least_height)


def legend(text: Text, width: int) -> Line:
    """Return a faint footer for a box of this width, or nothing if the text does not fit."""
    return lines.first_fitting([lines.tinted(text, "faint"), []], width - PADDING)


def clickable(rows: list[Line], click: Click | None) -> list[Line]:
    """Make every row of a block respond to a click, unless `click` is None."""
    return [lines.clickable(row, click) for row in rows] if click else rows


def on_felt(rows: list[Line], width: int) -> list[Line]:
    """Lay rows on the background of the middle of the table, which is `width` cells wide."""
    return [lines.styled(lines.fit(row, width), "felt") for row in rows]


def spaced(blocks: Sequence[list[Line]], height: int) -> list[Line]:
    """Stack blocks vertically, and share out the spare rows around them."""
    gaps = shares(max(0, height - sum(map(len, blocks))), len(blocks) + 1)
    return [row for gap, block in zip(gaps, blocks, strict=False) for row in (*[[]] * gap, *block)]


def beside(*blocks: Sequence[Line], gap: int = 0) -> list[Line]:
    """Put blocks of rows side by side, each as wide as its widest row."""
    height = max(map(len, blocks), default=0)
    rows: list[Line] = [[] for _ in range(height)]
    for index, block in enumerate(blocks):
        sizes = [*map(lines.length, block), *[0] * (height - len(block))]
        width = max(sizes, default=0) + (gap if index < len(blocks) - 1 else 0)
        for row, part, size in zip(rows, lines.filled(list(block), height), sizes, strict=True):
            row += part if size == width else [*part, ("", " " * (width - size))]
    return rows


def in_a_row(parts: Iterable[Line], between: Span = ("", " ")) -> Line:
    """Join the parts that are not empty into one line, with a space or another span between."""
    return [span for part in parts if part for span in (between, *part)][1:]


def shares(total: int, count: int) -> list[int]:
    """Split `total` into `count` sizes that are as equal as possible."""
    return [(total + index) // count for index in range(count)]


def middle(rows: Sequence[Line], width: int, height: int) -> list[Line]:
    """Centre rows in an area of this size. A width or a height of 0 leaves that direction alone."""
    above: list[Line] = [[] for _ in range((height - len(rows)) // 2)]
    return [*above, *(lines.centred(row, width) for row in rows)]


def button(label: object, click: Click | None, *, chosen: bool = False) -> Line:
    """Draw a button. A chosen one has brackets, so that it stands out without colour."""
    face = lines.styled([("", " "), *lines.tinted(label), ("", " ")], "panel")
    if chosen:
        face = [("chosen", f"[{lines.bare(lines.tinted(label))}]")]
    return lines.clickable(face, click) if click else face
