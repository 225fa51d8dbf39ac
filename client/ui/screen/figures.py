"""Worths and beliefs, as short as a box needs them. None of them shows without full help."""

from collections.abc import Mapping

from carats.client.model.estimates import Estimates, Worth
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import gems
from carats.items import VALUATIONS, Colour, Items
from carats.messages import Message, pieces
from carats.narration import signed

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
LARGE_WIDTH = 11
_ROOMY = 18  # In less room only small figures would get the long wording, and bids would differ.


def tone(worth: Worth) -> str:
    """Green or red only when the doubt cannot change the sign."""
    if abs(worth.points) <= worth.doubt:
        return "strong"
    return "good" if worth.points > 0 else "bad"


def figure(worth: Worth, *, has_sign: bool = True) -> str:
    points = signed(worth.points) if has_sign else str(abs(worth.points))
    return f"{points} ±{worth.doubt}" if worth.doubt else points


def large(valuation: int) -> list[Line]:
    rows = zip(*(_NUMERALS[sign] for sign in signed(valuation)), strict=True)
    return [[(tone(Worth(valuation, 0)), " ".join(row))] for row in rows]


def worth_of(items: Items, estimates: Estimates, width: int) -> Line:
    if not estimates.are_shown:
        return []
    worth = estimates.worth(items)
    wordings = (Message("worth {points}", points=figure(worth)), figure(worth))
    return lines.first_fitting((lines.tinted(text, tone(worth)) for text in wordings), width)


def gain_from(change: Items, estimates: Estimates, width: int) -> Line:
    return gain(estimates.worth(change), width) if estimates.are_shown else []


def heap(holdings: Items, estimates: Estimates, width: int) -> Line:
    """What the trades have gained comes first, as that is what wins."""
    if not estimates.are_shown:
        return []
    progress, worth = estimates.progress(holdings), worth_of(holdings, estimates, width)
    if progress == Worth(0, 0):
        return worth
    points = figure(progress)
    wordings = (
        Message("your trades so far: {points}", points=points),
        Message("trades: {points}", points=points),
    )
    full, brief = (lines.tinted(text, tone(progress)) for text in wordings)
    both = [*full, ("faint", f" · {lines.bare(worth)}")]
    return lines.first_fitting([both, full, brief], width)


def gain(worth: Worth, width: int) -> Line:
    points = figure(worth, has_sign=False)
    words = Message("you gain {points}", points=points), Message("gain {points}", points=points)
    if worth.points < 0:
        words = Message("you lose {points}", points=points), Message("lose {points}", points=points)
    texts = (*words[width < _ROOMY :], figure(worth))
    wordings = (lines.tinted(text, tone(worth)) for text in texts)
    return lines.first_fitting(wordings, width)


def price(colour: Colour, estimates: Estimates) -> Line:
    """What one gem is worth: as seen, as guessed, as believed, or else a question mark."""
    worth = estimates.worth(Items.of([colour]))
    if colour in estimates.known:
        return [(tone(worth), signed(worth.points))]
    if colour in estimates.guesses or not estimates.are_shown:
        return lines.tinted(estimates.price(colour), "strong")
    return [(tone(worth), signed(worth.points)), ("faint", f" ±{worth.doubt}")]


def named_price(colour: Colour, estimates: Estimates, width: int) -> Line:
    points, sentence = price(colour, estimates), []
    words = Message("{colour} is worth {points}", colour=colour, points=0)
    if estimates.are_shown and colour not in estimates.known:
        words = Message("{colour} is about {points}", colour=colour, points=0)
    for text, value in pieces(words, whole=(Colour,)):
        if isinstance(value, Colour):
            sentence.append((str(colour), text))
        else:
            sentence += [("", text)] if value is None else points
    short = ([*name, ("", " "), *points] for name in (lines.tinted(colour), gems.gem(colour)))
    return lines.first_fitting([sentence, *short], width)


def bars(
    colour: Colour, odds: Mapping[int, float], cell: int, height: int, gap: int = 0
) -> list[Line]:
    """A bar `cell` wide for each value. The tallest stops just short of the row above."""
    steps = len(_BARS) - 1
    scale = (steps * height - 2) / max(odds.values())
    sizes = [max(1, round(odds[value] * scale)) if odds[value] else 0 for value in VALUATIONS]
    rows = []
    for floor in range(steps * (height - 1), -1, -steps):
        signs = (_BARS[min(steps, max(0, size - floor))] for size in sizes)
        rows.append([(str(colour), "".join(" " * gap + sign * cell for sign in signs))])
    return rows


def axis(cell: int) -> Line:
    """To go under `bars`."""
    least, *_, most = map(signed, VALUATIONS)
    return [("faint", f"{least}{'0':^{cell * len(VALUATIONS) - len(least + most)}}{most}")]
