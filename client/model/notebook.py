"""The notebook's tally: who has offered and taken which gems."""

from collections import Counter

from carats import events
from carats.items import Colour
from carats.state import State

Tally = Counter[tuple[int, Colour]]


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
