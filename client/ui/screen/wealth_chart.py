"""Each player's wealth, sale by sale, as lines that step. One's own is heavy."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from carats.client.model.debrief import Finisher
from carats.client.text import lines
from carats.client.text.lines import Line, Span
from carats.client.text.typeset import cells
from carats.client.ui.screen import boxes, gems
from carats.items import COLOURS
from carats.narration import ROUND_WORDS

_NAME = 8
_MARK_EVERY = 5  # Columns. The gems on a line tell whose it is, where there is no colour.


def rows(shown: Sequence[Finisher], rounds: Sequence[int], width: int, height: int) -> list[Line]:
    """The last row names the rounds. Where lines cross, the earlier of `shown` is on top."""
    figures = [wealth for each in shown for wealth in each.wealth]
    low, high, bottom = min(figures), max(figures), height - 2
    span = max(1, high - low)
    margin = max(len(str(low)), len(str(high))) + 1
    name_width = min(_NAME, max(cells(each.name) for each in shown)) + 2
    columns = width - margin - name_width - 2

    def row_of(wealth: int) -> int:
        return round((high - wealth) * bottom / span)

    plot: list[list[Span]] = [[("", " ")] * columns for _ in range(bottom + 1)]
    plot[row_of(shown[0].wealth[0])] = [("edge", "·")] * columns
    for each in reversed(shown):
        heights = [row_of(each.wealth[x * len(each.wealth) // columns]) for x in range(columns)]
        _draw(plot, heights, each)
    ends = _apart([row_of(each.wealth[-1]) for each in shown], bottom)
    names = {
        y: lines.clipped(gems.named(each.colour, each.name, "strong" * each.is_you), name_width)
        for y, each in zip(ends, shown, strict=True)
    }
    levels = {row_of(wealth): wealth for wealth in (shown[0].wealth[0], low, high)}
    chart = [
        [("faint", f"{levels.get(y, ''):>{margin - 1}} "), *signs, ("", " "), *names.get(y, [])]
        for y, signs in enumerate(plot)
    ]
    return [*chart, [("", " " * margin), *_round_names(rounds, columns)]]


def _draw(plot: list[list[Span]], heights: list[int], finisher: Finisher) -> None:
    top_left, top_right, bottom_left, bottom_right, across, down = (
        boxes.HEAVY if finisher.is_you else boxes.LIGHT
    )
    first = COLOURS.index(finisher.colour) % _MARK_EVERY
    marked = () if finisher.is_you else range(first, len(heights) - 2, _MARK_EVERY)
    for x, (before, now) in enumerate(pairwise([heights[0], *heights])):
        signs = dict.fromkeys(range(min(before, now), max(before, now)), down)
        if now < before:
            signs |= {before: bottom_right, now: top_left}
        else:
            signs |= {before: top_right, now: bottom_left} if now > before else {now: across}
        for y, sign in signs.items():
            is_marked = sign == across and x in marked
            plot[y][x] = gems.gem(finisher.colour)[0] if is_marked else (str(finisher.colour), sign)


def _apart(wanted: Sequence[int], bottom: int) -> list[int]:
    """The nearest rows that are all different, in the same order."""
    given, above = [0] * len(wanted), -1
    for place, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        lowest = bottom - (len(wanted) - 1 - place)
        above = given[index] = min(max(wanted[index], above + 1), lowest)
    return given


def _round_names(rounds: Sequence[int], columns: int) -> Line:
    """Each under the middle of its sales; or as near as the one before allows."""
    line: Line = []
    sales = 0
    for number, group in groupby(rounds):
        first, sales = sales, sales + len(list(group))
        middle = (first + sales + 2) * columns // (2 * len(rounds) + 2)
        name = lines.tinted(ROUND_WORDS[number], "faint")
        gap = max(bool(line), middle - lines.length(name) // 2 - lines.length(line))
        line += [("", " " * gap), *name]
    return line
