"""Where a game was won and lost, at the true values. A figure is None if those are not known."""

from itertools import groupby
from typing import NamedTuple

from carats import events as e
from carats.client.reports.story import Prices, Story, worth
from carats.items import NOTHING, Items
from carats.state import State
from carats.transfers import Source, Transfer, transfers

Close = e.Swapped | e.SoldToBank | e.LotWentHome


class Sale(NamedTuple):
    """One seller's turn, whole or as far as it went."""

    number: int
    round: int
    seller: int
    events: tuple[e.Event, ...]
    holdings: tuple[Items, ...]  # When it was over.

    @property
    def offer(self) -> e.LotOffered | None:
        return next((event for event in self.events if isinstance(event, e.LotOffered)), None)

    @property
    def bids(self) -> list[e.BidMade]:
        return [event for event in self.events if isinstance(event, e.BidMade)]

    @property
    def close(self) -> Close | None:
        return next((event for event in self.events if isinstance(event, Close)), None)

    @property
    def withdrawn(self) -> set[int]:
        """The seats that left before the close."""
        before = self.events[: self.events.index(self.close)] if self.close else self.events
        return {event.seat for event in before if isinstance(event, e.Left)}


class Deal(NamedTuple):
    """One side of a swap, or a sale to the bank."""

    sale: Sale
    transfer: Transfer
    partner: int | None  # None for the bank.
    gain: int


class Regret(NamedTuple):
    """How much more the best bid was worth than what the seller chose."""

    points: int
    best: int | None  # The seat of that bid, if it was worth more.


class Bluff(NamedTuple):
    sale: Sale
    seat: int
    gems: int  # Of its own colour: negative for good ones given, positive for bad ones taken.
    cost: int


class Feint(NamedTuple):
    """A seat's choice, for all to see, that belied what it knew of its own colour."""

    sale: Sale
    seat: int


def sales(story: Story) -> list[Sale]:
    found = []
    for number, group in groupby(story.moments, key=lambda moment: moment.sale):
        first, *rest = group
        if isinstance(first.event, e.TurnBegan):
            events = tuple(moment.event for moment in rest)
            holdings = (rest or [first])[-1].holdings
            found.append(Sale(number, first.round, first.event.seat, events, holdings))
    return found


def wealth_lines(story: Story) -> list[list[int]] | None:
    """Each seat's wealth at the start, and after each sale."""
    if None in story.valuations:
        return None
    prices = story.prices
    tables = [story.start.holdings, *(sale.holdings for sale in sales(story))]
    return [[worth(held[seat], prices) or 0 for held in tables] for seat in story.state.seats]


def sources(story: Story, seat: int) -> dict[Source, int | None]:
    """The points that each way of changing one's holdings brought."""
    changes = dict.fromkeys(Source, NOTHING)
    for moment in story.moments:
        for transfer in transfers(moment.event):
            if transfer.seat == seat:
                changes[transfer.source] = changes[transfer.source].plus(transfer.change)
    return {source: worth(change, story.prices) for source, change in changes.items()}


def deals(story: Story) -> list[Deal]:
    """Empty while a valuation is secret, since the best might be among the unknown."""
    found, prices = [], story.prices
    for sale in [] if None in story.valuations else sales(story):
        sides = transfers(sale.close) if sale.close else []
        for side in sides:
            partner = next((other.seat for other in sides if other is not side), None)
            if (gain := worth(side.change, prices)) is not None:
                found.append(Deal(sale, side, partner, gain))
    return found


def peeks(story: Story, seat: int) -> dict[int, int]:
    """The number of the sale in which this seat saw each card."""
    return {
        moment.event.target: moment.sale
        for moment in story.moments
        if isinstance(moment.event, e.Peeked) and moment.event.seat == seat
    }


def regret(sale: Sale, prices: Prices) -> Regret | None:
    """None if the seller had no choice to make, or a value that it needs is not known."""
    match sale.close:
        case e.Swapped(bid=bid):
            chosen = worth(bid, prices)
        case e.SoldToBank(fee=fee, drawn=drawn):
            chosen = worth(drawn.minus(Items(gold=fee)), prices)
        case _:
            return None
    bids = [bid for bid in sale.bids if bid.seat not in sale.withdrawn]
    known = {bid.seat: value for bid in bids if (value := worth(bid.items, prices)) is not None}
    if chosen is None or not bids or len(known) < len(bids):
        return None
    best = max(known, key=known.__getitem__)
    return Regret(known[best] - chosen, best) if known[best] > chosen else Regret(0, None)


def bluffs(story: Story) -> list[Bluff]:
    """Swaps that went against what a seat knew of its own colour."""
    found, state = [], story.state
    for sale in sales(story):
        for side in transfers(sale.close) if sale.close else []:
            valuation = story.dealt[side.seat]
            if side.source is not Source.TRADING or not valuation:
                continue
            gems = side.change[state.colours[side.seat]]
            if gems < 0 and side.seat == sale.seller:
                gems = min(0, gems + _own_gems_demanded(state, sale))
            if gems * valuation < 0:
                found.append(Bluff(sale, side.seat, gems, -gems * valuation))
    return found


def feints(story: Story) -> list[Feint]:
    """Good gems offered unforced, whether or not they were taken; and bad ones accepted."""
    found, state = [], story.state
    for sale in sales(story):
        offered = {bid.seat: bid.items[state.colours[bid.seat]] for bid in sale.bids}
        own = state.colours[sale.seller]
        if sale.offer:
            offered[sale.seller] = sale.offer.lot[own] - _own_gems_demanded(state, sale)
        found += [Feint(sale, s) for s in offered if offered[s] and (story.dealt[s] or 0) > 0]
        if isinstance(swap := sale.close, e.Swapped) and (story.dealt[sale.seller] or 0) < 0:
            unavoidable = max(swap.lot[own], min(bid.items[own] for bid in sale.bids))
            if swap.bid[own] > unavoidable:
                found.append(Feint(sale, sale.seller))
    return found


def _own_gems_demanded(state: State, sale: Sale) -> int:
    """Gems that the card forced out of the seller say nothing of a wish to mislead."""
    assert sale.offer is not None
    lot, own = sale.offer.lot, state.colours[sale.seller]
    condition = state.condition(sale.offer.card, sale.seller)
    return next(
        kept
        for kept in range(lot[own] + 1)
        if condition.shortfall(lot.minus(Items.of([own] * (lot[own] - kept))))
        <= condition.shortfall(lot)
    )
