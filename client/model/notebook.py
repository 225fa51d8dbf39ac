"""What each colour can still be worth, and who has offered and taken it."""

from collections import Counter
from collections.abc import Mapping

from carats import events
from carats.client.model.estimates import Estimates
from carats.items import Colour
from carats.state import State
from carats.strategies import advice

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
    return advice.beliefs(estimates.view or estimates.state)


def mean(odds: Mapping[int, float]) -> float:
    return sum(value * chance for value, chance in odds.items())
