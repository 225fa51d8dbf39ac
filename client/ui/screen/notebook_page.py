"""The notebook as a grid: on a page of its own, and under the board where there is room."""

from collections.abc import Callable, Iterable, Mapping

from carats.client.model import notebook
from carats.client.model.estimates import Estimates
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen.scrolling import ScrollingPage
from carats.items import VALUATIONS, Colour
from carats.messages import Message
from carats.narration import signed
from carats.state import State

_LABEL, _CHANCE, _FIGURE, _TALLY = 12, 4, 7, 9
_LIKELY = 1.5  # Times an even share.


class NotebookPage(ScrollingPage):
    def __init__(self, snapshot: Callable[[], Snapshot]) -> None:
        super().__init__(snapshot)
        self._notebook = Notebook()

    def rows(self, width: int, height: int) -> list[Line]:
        estimates = self._snapshot().estimates
        rows = self._notebook.rows(estimates, width) if estimates else []
        return self._in_view(rows, width, height)


class Notebook:
    def __init__(self) -> None:
        self._state: State | None = None
        self._odds: notebook.Odds = {}

    @staticmethod
    def height(state: State) -> int:
        """Two tables, each with a title, a heading and a row for each seat."""
        return 2 * (2 + len(state.names))

    def rows(self, estimates: Estimates, width: int) -> list[Line]:
        if self._state is not estimates.state:  # The reading is too slow to redo for each key.
            self._state, self._odds = estimates.state, notebook.odds_in(estimates)
        return [*_chances(estimates, self._odds, width), *_tallies(estimates.state, width)]


def _cells(texts: Iterable[object], width: int, style: str = "") -> Line:
    return [span for text in texts for span in lines.right(lines.tinted(text, style), width)]


def _chances(estimates: Estimates, odds: notebook.Odds, width: int) -> list[Line]:
    caption = Message("each value's chance in %, from the bids so far")
    heading = [
        *lines.fit([], _LABEL),
        *_cells(map(signed, VALUATIONS), _CHANCE, "faint"),
        *_cells([Message("mean"), Message("guess")], _FIGURE, "faint"),
    ]
    return [
        lines.rule(lines.tinted(Message("Notebook"), "strong"), width, caption),
        heading,
        *(_chances_of(colour, estimates, odds[colour]) for colour in estimates.state.colours),
    ]


def _chances_of(colour: Colour, estimates: Estimates, odds: Mapping[int, float]) -> Line:
    row = lines.fit(lines.inset(colour), _LABEL)
    known = estimates.known.get(colour)
    for value in VALUATIONS:
        if value == known:
            cell = ("good", "■")
        elif known is not None or value not in estimates.unseen:
            cell = ("faint", "·")
        else:
            likely = odds[value] * len(estimates.unseen) > _LIKELY
            cell = ("call" if likely else "", f"{odds[value] * 100:.0f}")
        row += lines.right([cell], _CHANCE)
    if known is not None:
        seen = _cells([Message("seen")], _FIGURE, "faint")
        return row + _cells([signed(known)], _FIGURE, "strong") + seen
    guess = signed(estimates.guesses[colour]) if colour in estimates.guesses else ""
    return row + _cells([signed(notebook.mean(odds))], _FIGURE) + _cells([guess], _FIGURE, "strong")


def _tallies(state: State, width: int) -> list[Line]:
    offered, taken = notebook.tallies(state)
    title = lines.tinted(Message("Gems offered / taken"), "strong")
    rows = [
        lines.rule(title, width, Message("`guess blue -10` notes a guess")),
        lines.fit([], _LABEL) + _cells(state.colours, _TALLY),
    ]
    for seat in state.seats:
        row = lines.fit(lines.inset(state.names[seat]), _LABEL)
        for colour in state.colours:
            style = f"{colour} strong" if colour == state.colours[seat] else ""
            row += _cells([f"{offered[seat, colour]}/{taken[seat, colour]}"], _TALLY, style)
        rows.append(row)
    return rows
