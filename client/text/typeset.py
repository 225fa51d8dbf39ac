"""Measures, cuts and aligns unstyled text for a terminal. `lines` builds on it for styled text."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from carats.client.system import console
from carats.messages import Message, Text, joined, word

N = TypeVar("N", int, float)

_GAP = 2  # Between columns.
_JOINER = "\u200d"
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))


@lru_cache(maxsize=4096)  # A repaint measures the same few hundred texts ten thousand times.
def cells(text: str) -> int:
    """Return a text's width in terminal cells, as prompt_toolkit measures it."""
    if text.isascii():
        return len(text)
    from prompt_toolkit.utils import get_cwidth  # Slow to load, and ASCII has no need of it.

    return get_cwidth(text)


def overhang(text: str) -> int:
    """Count the Indic vowel signs, which `cells` ignores but many terminals give a cell."""
    if text.isascii():
        return 0
    return sum(unicodedata.category(char) == "Mc" and not cells(char) for char in text)


def columns(rows: Sequence[Sequence[object]], left: int = 1) -> list[Message]:
    """Align rows as a table: the first `left` columns to the left, and the rest to the right."""
    widths = [max(cells(word(cell)) for cell in column) for column in zip(*rows, strict=True)]

    def aligned(row: Sequence[object]) -> Message:
        parts: list[object] = []
        used = end = 0  # Spaces go before a cell, so that no line ends in them.
        for index, cell in enumerate(row):
            size, start = cells(word(cell)), end + _GAP if index else 0
            end = start + widths[index]
            if size:
                place = start if index < left else end - size
                parts += [" " * (place - used), cell]
                used = place + size
        return joined("", parts)

    return [*map(aligned, rows)]


def indented(lines: Iterable[object], margin: str = "  ") -> list[Message]:
    return [joined("", [margin, line]) for line in lines]


def apart(wanted: Sequence[N], gap: N, last: N) -> list[N]:
    """Return places for labels that are near the wanted ones, `gap` apart and not past `last`."""
    given, before = list(wanted), -gap
    for number, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__), 1):
        furthest = last - gap * (len(wanted) - number)
        before = given[index] = min(max(wanted[index], before + gap), furthest)
    return given


def head(text: str, width: int) -> str:
    """Return the longest beginning of a text that fits in `width` cells."""
    used = 0
    for index, char in enumerate(text):
        used += cells(char)
        if used > width:
            return _without_half_a_sign(text[:index]) or text[:index]
    return text


def _without_half_a_sign(text: str) -> str:
    """Remove half a flag, or a joiner that would take hold of what follows, from a text's end."""
    halves = len(text) - len(text.rstrip(_FLAG_HALVES))
    return text[:-1] if halves % 2 else text.rstrip(_JOINER)


def clip(text: str, width: int) -> str:
    """Cut a text to at most `width` cells, with an ellipsis where it was cut."""
    return text if cells(text) <= width else head(text, width - 1) + "…"


# Terminals whose encoding lacks some characters

# All that the screens are drawn with, and its stand-ins. A gem becomes the letter that types it.
SIGNS = {
    "◆●▲■◇★": "RBGKWP",
    "╭╮╰╯─│┏┓┗┛━┃": "++++-|####=#",
    "▀▄█░▁▂▃▅▆▇": '",#:_.-=*%',
    "▘▝▖▗▌▐▞▚▛▜▙▟": "''..########",
    "·•…▸✓✗±←→↑↓↔": ".*~>+x~<>^v=",
}
_ASCII = str.maketrans("".join(SIGNS), "".join(SIGNS.values()))
_PUNCTUATION = {
    **dict(zip("«»“”—ºª°", '""""-oao', strict=True)),
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{MULTIPLICATION SIGN}": "x",
}


def legible(text: str, encoding: str) -> str:
    """Replace each character that the encoding lacks with a stand-in of the same width."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return "".join(
        char if char.encode(encoding, "ignore") else _stand_in(char)
        for char in text.translate(_ASCII)
    )


def print_legibly(text: Text) -> None:
    """Print a line in characters that the terminal can show."""
    print(legible(word(text), console.output_encoding()), flush=True)


def _stand_in(char: str) -> str:
    """Return an ASCII substitute for a character, such as a letter without its accent."""
    letter = _PUNCTUATION.get(char) or unicodedata.normalize("NFD", char)[0]
    return letter if letter.isascii() else "?" * cells(char)
