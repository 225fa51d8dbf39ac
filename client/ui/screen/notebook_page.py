"""The notebook: what each colour can still be worth, and who has offered and taken it."""

from collections import Counter
from collections.abc import Mapping

from carats import events
from carats.client.model.estimates import Estimates
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.text.typeset import listed
from carats.items import VALUATIONS, Colour
from carats.narration import signed
from carats.state import State
from carats.strategies import advice

_LABEL = 12
_LIKELY = 1.5  # Times an even share.

Tally = Counter[tuple[int, Colour]]
Odds = Mapping[Colour, Mapping[int, float]]


def tallies(state: State) -> tuple[Tally, Tally]:
    """By seat and colour: the gems put into lots and bids, and the gems got in swaps."""
    offered: Tally = Counter()
    taken: Tally = Counter()
    for event in state.history:
        match event:
            case events.LotOffered(seat, _, items) | events.BidMade(seat, items):
                offered.update((seat, colour) for colour in items.each())
            case events.Swapped(seat, buyer, lot, bid):
                taken.update((seat, colour) for colour in bid.each())
                taken.update((buyer, colour) for colour in lot.each())
    return offered, taken


def odds_in(estimates: Estimates) -> Odds:
    """The expert's reading; or even odds for a spectator, who has no seat to read from."""
    if estimates.view:
        return advice.beliefs(estimates.view)
    even = dict.fromkeys(estimates.unseen, 1 / len(estimates.unseen))
    return dict.fromkeys(estimates.state.colours, even)


def _mean(odds: Mapping[int, float]) -> str:
    return signed(sum(value * chance for value, chance in odds.items()))


def grid(estimates: Estimates, odds: Odds, width: int) -> list[Line]:
    state = estimates.state
    caption = f"each value's chance in %{', from the bids so far' if estimates.view else ''}"
    heading = "".join(f"{signed(value):>4}" for value in VALUATIONS)
    offered, taken = tallies(state)
    rows = [
        lines.rule([("strong", "Notebook")], width, caption),
        [("faint", f"{'':{_LABEL}}{heading}{'mean':>7}{'guess':>7}")],
        *(_chances(estimates, colour, odds[colour]) for colour in state.colours),
        lines.rule([("strong", "Gems offered / taken")], width, "`guess blue -10` notes a guess"),
        [
            ("", " " * _LABEL),
            *(s for c in state.colours for s in lines.right([(str(c), str(c))], 9)),
        ],
    ]
    for seat in state.seats:
        row = lines.fit([("", f" {state.names[seat]}")], _LABEL)
        for colour in state.colours:
            style = f"{colour} strong" if colour == state.colours[seat] else ""
            row += lines.right([(style, f"{offered[seat, colour]}/{taken[seat, colour]}")], 9)
        rows.append(row)
    return rows


def _chances(estimates: Estimates, colour: Colour, odds: Mapping[int, float]) -> Line:
    row = lines.fit([("", " "), (str(colour), str(colour))], _LABEL)
    known = estimates.known.get(colour)
    for value in VALUATIONS:
        if value == known:
            row.append(("good", "   ■"))
        elif known is not None or value not in estimates.unseen:
            row.append(("faint", "   ·"))
        else:
            likely = odds[value] * len(estimates.unseen) > _LIKELY
            row.append(("call" if likely else "", f"{odds[value] * 100:4.0f}"))
    if known is not None:
        return [*row, ("strong", f"{signed(known):>7}"), ("faint", f"{'seen':>7}")]
    guess = signed(estimates.guesses[colour]) if colour in estimates.guesses else ""
    return [*row, ("", f"{_mean(odds):>7}"), ("strong", f"{guess:>7}")]


def sentences(estimates: Estimates) -> list[str]:
    """The same notebook for a screen reader, to which a grid is noise."""
    state, odds = estimates.state, odds_in(estimates)
    offered, taken = tallies(state)
    told = [f"An unseen colour can be {listed(map(signed, estimates.unseen), 'or')}."]
    for colour in state.colours:
        if colour in estimates.known:
            worth = f"is worth {signed(estimates.known[colour])}"
        else:
            worth = f"looks like {_mean(odds[colour])}"
            if colour in estimates.guesses:
                worth += f", and you guess {signed(estimates.guesses[colour])}"
        by = [
            listed(f"{state.names[s]} {tally[s, colour]}" for s in state.seats if tally[s, colour])
            for tally in (offered, taken)
        ]
        told.append(f"{str(colour).title()} {worth}. Offered by {by[0]}. Taken by {by[1]}.")
    return told
