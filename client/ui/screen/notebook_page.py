"""Draws the notebook: what each colour is likely to be worth, and who has traded which gems.

It has a page of its own, and a summary that `table_page` shows beside the board.
"""

from functools import partial
from itertools import product

from carats.client.model import table_text
from carats.client.model.estimates import Estimates
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input import notation
from carats.client.ui.screen import boxes, gems
from carats.client.ui.screen.page import Run
from carats.items import VALUATIONS, Colour
from carats.messages import Message
from carats.narration import signed
from carats.state import State

_LABEL, _FIGURE, _TALLY = 11, 10, 5
_LEAST_LABEL, _SHORT_FIGURE = 8, 8
_LIKELY = 1.5  # Times an even share.
_TALLEST_BARS = 3


def rows(estimates: Estimates, run: Run, width: int, height: int) -> list[Line]:
    """Draw the page, which may be taller than `height`."""
    tally = _tally_box(estimates.state, width) if estimates.has_tally else []
    if not estimates.are_shown:
        custom = Message("At this table, the values are for you to work out.")
        return [*lines.paragraph(custom, width, "lesson"), *tally]
    colours = estimates.state.colours
    tall = min(_TALLEST_BARS, max(0, (height - len(tally) - 3) // len(colours) - 1))
    cell = (width - boxes.PADDING - _LABEL - _FIGURE) // len(VALUATIONS)
    values = (lines.right([("faint", signed(value))], cell) for value in VALUATIONS)
    heading = [*lines.fit([], _LABEL), *(span for value in values for span in value)]
    heading += lines.right(lines.tinted(Message("worth"), "faint"), _FIGURE)
    blocks = []
    for colour in colours:
        bars = gems.bars(colour, estimates.odds[colour], cell - 1, tall, gap=1)
        above = [lines.fit([], _LABEL) + row for row in bars]
        blocks.append([*above, _chances(colour, estimates, run, cell)])
    inside = [heading, *boxes.spaced(blocks, height - len(tally) - 3)]
    title = Message("Notebook: each value's chance in %, from the trading so far")
    footer = Message("a click, or `guess blue -10`, notes a guess")
    return boxes.box(title, inside, width, footer=footer, least_height=height - len(tally)) + tally


def _chances(colour: Colour, estimates: Estimates, run: Run, cell: int) -> Line:
    """Draw a colour's row of percentages. Clicking one records or removes a guess."""
    row, odds = lines.fit(gems.named(colour), _LABEL), estimates.odds[colour]
    known, guess = estimates.known.get(colour), estimates.guesses.get(colour)
    for value in VALUATIONS:
        if known is not None:
            seen = lines.tinted(Message("seen"), "good") if value == known else [("faint", "·")]
            row += lines.right(lines.clipped(seen, cell), cell)
            continue
        is_likely = odds[value] * len(estimates.unseen) > _LIKELY
        text = f"{odds[value] * 100:.0f}" if value in estimates.unseen else "·"
        style = "call" if is_likely else "faint"
        shown = ("chosen", f"[{text}]") if value == guess else (style, text)
        line = f"guess {notation.write_colour(colour)} {'' if value == guess else value}"
        row += lines.clickable(lines.right([shown], cell), partial(run, line))
    return row + lines.right(gems.price(colour, estimates), _FIGURE)


def summary(estimates: Estimates, width: int, height: int) -> list[Line]:
    """Draw the notebook in brief, with as many of its boxes as fit in `height`."""
    chances = _bars_box(estimates, width) if estimates.are_shown else []
    tally = _tally_box(estimates.state, width) if estimates.has_tally else []
    return next(rows for rows in (chances + tally, chances, []) if len(rows) <= height)


def _bars_box(estimates: Estimates, width: int) -> list[Line]:
    room = width - boxes.PADDING - 2 - _SHORT_FIGURE
    cell = room // len(VALUATIONS)
    inside = []
    for colour in estimates.state.colours:
        [bars] = gems.bars(colour, estimates.odds[colour], cell, 1)
        start = boxes.in_a_row([gems.gem(colour), bars])
        inside.append(lines.spread(start, gems.price(colour, estimates), width - boxes.PADDING))
    title = Message("Notebook: the likely values")
    footer = boxes.legend(Message("tall is likely, ± is give or take"), width)
    return boxes.box(title, [*inside, [("", "  "), *gems.axis(cell)]], width, footer=footer)


def _tally_box(state: State, width: int) -> list[Line]:
    """Draw what each seat offered and took, or nothing if the columns would run together."""
    offered, taken = table_text.tallies(state)
    texts = {
        key: f"{offered[key]}/{taken[key]}" if offered[key] or taken[key] else "·"
        for key in product(state.seats, state.colours)
    }
    room = width - boxes.PADDING
    needs = {c: 1 + max(len(texts[seat, c]) for seat in state.seats) for c in state.colours}
    usual = max(_TALLY, (room - 2 * _LABEL) // len(state.colours))
    cells = {colour: max(usual, need) for colour, need in needs.items()}
    cells = cells if sum(cells.values()) < room else needs
    if (label := room - sum(cells.values())) < 1:
        return []
    heading = lines.fit([], label)
    for colour, cell in cells.items():
        name = lines.first_fitting([gems.named(colour), gems.gem(colour)], cell - 1)
        heading += lines.right(name, cell)
    inside = [heading]
    for seat, own in enumerate(state.colours):
        name = gems.named(own, state.names[seat]) if label >= _LEAST_LABEL else gems.gem(own)
        row = lines.fit(name, label)
        for colour, cell in cells.items():
            text = texts[seat, colour]
            style = f"{colour} strong" if colour == own else "faint" if text == "·" else ""
            row += lines.right([(style, text)], cell)
        inside.append(row)
    footer = boxes.legend(Message("5/2: offered 5, took 2"), width)
    return boxes.box(Message("Gems offered / taken"), inside, width, footer=footer)
