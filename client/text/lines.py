"""Styled lines, measured in terminal cells. No text is ever read as markup."""

import re
from collections.abc import Sequence

from carats.client.text.typeset import cells, clip, head, room_for
from carats.items import COLOURS

Span = tuple[str, str]  # A style class, and text.
Line = list[Span]

_MARKED = re.compile(rf"(`[^`]+`)|((?:\b[0-9]+ )?\b({'|'.join(map(str, COLOURS))})\b)", re.I | re.A)
_STOPS = (".", ",", ")", ").")
_WORDS = re.compile(r" +|[^ ]+")


def length(line: Line) -> int:
    return sum(cells(text) for _, text in line)


def bare(line: Line) -> str:
    return "".join(text for _, text in line).rstrip()


def tinted(text: str, style: str = "") -> Line:
    """A sentence with each colour's name in that colour, and what can be typed in bold."""
    line, done = [], 0
    for match in _MARKED.finditer(text):
        kind = "typed" if match[1] else match[3].lower()
        line += [(style, text[done : match.start()]), (kind, match[0])]
        done = match.end()
    return [*line, (style, text[done:])]


def fit(line: Line, width: int, fill: Span = ("", " ")) -> Line:
    """Exactly `width` cells: cut off, or filled up."""
    fitted = []
    for style, text in line:
        shown = clip(text, width) if width else ""
        fitted.append((style, shown))
        width -= cells(shown)
        if shown != text:
            break
    return [*fitted, (fill[0], fill[1] * width)]


def right(line: Line, width: int) -> Line:
    return [("", " " * (width - length(line))), *line]


def spread(start: Line, end: Line, width: int, fill: Span = ("", " ")) -> Line:
    return [*fit(start, width - length(end), fill), *end]


def rule(title: Line, width: int, end: str = "") -> Line:
    start = [("faint", "─ "), *title, ("", " ")] if title else []
    return spread(start, [("faint", f" {end} ─")] if end else [], width, ("faint", "─"))


def wrap(line: Line, width: int, indent: int = 0) -> list[Line]:
    """Break between words, or inside one that is too long for any row."""
    width = room_for(bare(line), width)
    if length(line) <= width:
        return [line]
    rows: list[Line] = [[]]
    used = 0
    for style, text in line:
        for word in _WORDS.findall(text):
            while used + cells(word) > width:
                if word.isspace():
                    word = ""
                elif cells(word) > width - indent:
                    part = head(word, width - used)
                    rows[-1].append((style, part))
                    word = word[len(part) :]
                # A full stop after a coloured word takes that word along to the next row.
                carried = [rows[-1].pop()] if word in _STOPS and len(rows[-1]) > 2 else []
                rows.append([("", " " * indent), *carried])
                used = length(rows[-1])
            rows[-1].append((style, word))
            used += cells(word)
    return [row for row in rows if bare(row)]


def paragraph(text: str, width: int, style: str = "") -> list[Line]:
    return wrap(tinted(f" {text}", style), width, 1)


def flow(parts: Sequence[Line], width: int) -> list[Line]:
    """As many whole parts on each row as fit."""
    rows: list[Line] = []
    for part in parts:
        if rows and length(rows[-1]) + 2 + length(part) <= width:
            rows[-1] += [("", "  "), *part]
        else:
            rows.append([*part])
    return rows
