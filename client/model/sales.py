"""The sales of a game, put together from its history."""

from collections.abc import Iterator
from typing import NamedTuple

from carats import events
from carats.items import Items
from carats.state import State

End = events.Swapped | events.SoldToBank | events.LotWentHome


class Sale(NamedTuple):
    offer: events.LotOffered
    bids: dict[int, Items]  # By seat, in the order that they were shown.
    end: End | None

    @property
    def buyer(self) -> int | None:
        return self.end.buyer if isinstance(self.end, events.Swapped) else None


def latest_first(state: State) -> Iterator[Sale]:
    bids: dict[int, Items] = {}
    end = None
    for event in reversed(state.history):
        if isinstance(event, events.LotOffered):
            yield Sale(event, bids, end)
            bids, end = {}, None
        elif isinstance(event, events.BidMade):
            bids = {event.seat: event.items, **bids}
        elif isinstance(event, End):
            end = event
