"""Plain text for a terminal: measured in cells, cut, aligned and listed."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from carats.messages import Message, joined, word


@lru_cache(maxsize=4096)
def cells(text: str) -> int:
    """Terminal cells, in which East Asian letters take two and accents none."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )


def columns(rows: Sequence[Sequence[object]], left: int = 1) -> list[str]:
    """Aligned lines: the first `left` columns to the left, and the rest to the right."""
    worded = [[word(cell) for cell in row] for row in rows]
    widths = [max(map(cells, column)) for column in zip(*worded, strict=True)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - cells(cell))
        return cell + gap if index < left else gap + cell

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in worded]


def indented(lines: Iterable[object], margin: str = "  ") -> list[Message]:
    return [joined("", [margin, line]) for line in lines]


def head(text: str, width: int) -> str:
    """The longest beginning that fits."""
    used = 0
    for index, char in enumerate(text):
        used += cells(char)
        if used > width:
            return text[:index]
    return text


def clip(text: str, width: int) -> str:
    return text if cells(text) <= width else head(text, width - 1) + "…"


def listed(words: Iterable[str], last: str = "and") -> str:
    """Words as a sentence lists them: "Ada, Bo and Cy"."""
    *others, final = [*words] or ["nobody"]
    return f"{', '.join(others)} {last} {final}" if others else final
