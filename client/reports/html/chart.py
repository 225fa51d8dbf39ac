"""The SVG chart of each player's wealth, sale by sale.

Places are percentages, with no view box, so the chart fills any width while its words keep their
size. Lines differ in dash and marker, and each ends at its player's name.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil, floor

from carats import messages
from carats.client.reports.analysis import Sale
from carats.client.reports.html import gems
from carats.client.reports.html.markup import Html, joined, tag
from carats.client.text.typeset import cells, clip
from carats.messages import Message
from carats.narration import ROUND_WORDS
from carats.state import State

_HEIGHT = 330
_TOP, _BOTTOM = 30, 296
_LABEL_GAP = 17
_LABEL_CELLS = 9
_MOST_GRID_LINES = 7
_GRID_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000)


def wealth_chart(state: State, sales: Sequence[Sale], lines: Sequence[Sequence[int]]) -> Html:
    """There must be at least one sale. `lines` has each seat's wealth, from before the first."""
    plot = _Plot(len(sales), [wealth for line in lines for wealth in line])
    label_heights = _spread([plot.y(line[-1]) for line in lines])
    ends = messages.joined(", ", (f"{state.names[n]} {line[-1]}" for n, line in enumerate(lines)))
    chart = tag(
        "svg.chart",
        _rounds(plot, sales),
        _grid(plot, sales),
        (_line(plot, state, seat, line, label_heights[seat]) for seat, line in enumerate(lines)),
        height=_HEIGHT,
        role="img",
        aria_label=Message("Each player's wealth, sale by sale. After the last: {all}.", all=ends),
    )
    name_cells = max(cells(clip(name, _LABEL_CELLS)) for name in state.names)
    return tag("div.plot", chart, style=f"--name-cells:{name_cells}")


class _Plot:
    def __init__(self, sales: int, values: Sequence[int]) -> None:
        self._sales = sales
        span = max(values) - min(values)
        step = next((s for s in _GRID_STEPS if span <= s * _MOST_GRID_LINES), _GRID_STEPS[-1])
        low = floor(min(values) / step) * step
        high = max(ceil(max(values) / step) * step, low + step)
        self.levels = range(low, high + 1, step)

    def percent(self, sale: float) -> float:
        return round(100 * sale / self._sales, 2)

    def x(self, sale: float) -> str:
        return f"{self.percent(sale)}%"

    def y(self, wealth: int) -> float:
        share = (wealth - self.levels[0]) / (self.levels[-1] - self.levels[0])
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _rounds(plot: _Plot, sales: Sequence[Sale]) -> Iterator[Html]:
    for number, group in groupby(sales, key=lambda sale: sale.round):
        numbers = [sale.number for sale in group]
        before, count = numbers[0] - 1, len(numbers)
        if number % 2:
            yield tag("rect.band", x=plot.x(before), width=plot.x(count), y=0, height=_BOTTOM)
        yield tag("text.round", ROUND_WORDS[number], x=plot.x(before + count / 2), y=17)


def _grid(plot: _Plot, sales: Sequence[Sale]) -> Iterator[Html]:
    for level in plot.levels:
        y = plot.y(level)
        yield tag("line.grid" if level else "line.grid.zero", x1=0, x2="100%", y1=y, y2=y)
        yield tag("text.level", gems.figure(level), x=-8, y=y + 4)
    for sale in sales:
        crowded = ".minor" if sale.number % 3 else ""
        yield tag(f"text.tick{crowded}", str(sale.number), x=plot.x(sale.number), y=_BOTTOM + 20)
    yield tag("text.level", Message("sale"), x=-8, y=_BOTTOM + 20)


def _line(plot: _Plot, state: State, seat: int, line: Sequence[int], label_y: float) -> Html:
    colour, name = state.colours[seat], state.names[seat]
    corners = " ".join(f"{plot.percent(n)},{plot.y(wealth)}" for n, wealth in enumerate(line))
    stretched = tag(
        "svg",
        tag("polyline", points=corners),
        viewBox=f"0 0 100 {_HEIGHT}",
        preserveAspectRatio="none",
    )
    markers = (
        tag(
            "svg.point.minor" if number % 3 and number < len(line) - 1 else "svg.point",
            tag(
                "title",
                Message("{who} after sale {n}: {sum}", who=name, n=number, sum=line[number]),
            ),
            gems.marker(colour),
            x=plot.x(number),
            y=plot.y(line[number]),
        )
        for number in range(1, len(line))
    )
    label = tag(
        "svg.label",
        tag("line.leader", x1=6, y1=round(plot.y(line[-1]) - label_y, 1), x2=15, y2=0),
        gems.marker(colour, x=22),
        tag("text", clip(name, _LABEL_CELLS), x=33, y=4.5),
        x="100%",
        y=label_y,
    )
    return tag(f"g.series.{colour}", joined(stretched, markers, label))


def _spread(heights: Sequence[float]) -> list[float]:
    """The nearest heights at which labels do not overlap, in the same order."""
    order = sorted(range(len(heights)), key=heights.__getitem__)
    spread, above, below = list(heights), float(-_LABEL_GAP), float(_BOTTOM + _LABEL_GAP)
    for index in order:
        above = spread[index] = max(spread[index], above + _LABEL_GAP)
    for index in reversed(order):
        below = spread[index] = round(min(spread[index], below - _LABEL_GAP), 1)
    return spread
