"""A rough estimate of what a bid will gain: its profit, times the chance that it is taken.

The playing network scores a bid item by item, so alone it cannot see that one more nugget would
top the best bid. This supplies that, and the network decides how far to rely on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from carats.items import GOLD_VALUE
from carats.strategies.features import Knowledge
from carats.strategies.position import Position, Row, larger, largest, priced, smaller, worth

# In points: how far a bid must lead to be fairly sure, and what each kind of doubt adds to that.
_MARGIN, _FOR_UNSEEN_BIDS, _FOR_UNSURE_PRICES = 5.0, 12.0, 8.0
_RIVALS_PAY = 0.7  # The share of a lot's apparent worth that a competitive rival bids.


class Auction(NamedTuple):
    """Both rows of prices leave out the seller's colour, whose card is tried low and high."""

    our_prices: Row
    sellers_prices: Row
    lot_worth: float
    lot_gems: float  # Of the seller's colour.
    cards: Sequence[tuple[float, float]]  # A valuation, and the best other choice with it.
    margin: float
    on_merit: float  # The chance that the seller takes the best bid, and not any bid.
    by_luck: float  # The chance that it takes any bid, and that this is ours.

    def gain(self, cost: float, appeal: float, gems: float) -> float:
        """For a bid of this worth at our prices and the seller's, and gems of the seller's colour.

        A bid is taken more often when the seller's card makes it a bad bargain, and this counts.
        """
        _, _, lot_worth, lot_gems, cards, margin, on_merit, by_luck = self
        total = 0.0
        for card, to_beat in cards:
            lead = appeal + gems * card - to_beat
            chance = by_luck + on_merit * (
                0.5 + 0.5 * lead / (lead * lead + margin * margin) ** 0.5
            )
            total = total + chance * (lot_worth - cost + (lot_gems - gems) * card)
        return total / len(cards)


def of(position: Position, known: Knowledge) -> Auction:
    seller, habits = position.seller, known.habits[position.seller]
    ours, theirs = (
        priced(known.values, seller, 0),
        priced(_sellers_prices(position, known), seller, 0),
    )
    nothing = [0] * len(ours)
    rivals = {
        seat: position.bids.get(seat, nothing)
        for seat in position.seats
        if seat not in (seller, known.seat)
    }

    def to_beat(card: float) -> float:
        prices = priced(theirs, seller, card)
        choices = [worth(position.bank_sale(), prices) - 1000 * (1 - position.can_pay_bank)]
        for seat, bid in rivals.items():
            keen = _chance(known.habits[seat].competitive)
            guess = keen * _RIVALS_PAY * worth(position.lot, prices) + larger(card, 0) / 2
            choices.append(worth(bid, prices) + (sum(bid) == 0) * guess)
        return largest(choices)

    mean, doubt = known.values[seller], known.doubts[seller]
    unseen = sum(sum(bid) == 0 for bid in rivals.values()) > 0
    heed = _chance(habits.wary + abs(habits.trusting))
    return Auction(
        ours,
        theirs,
        worth(position.lot, ours),
        position.lot[seller],
        [(card, to_beat(card)) for card in (mean - doubt, mean + doubt)],
        _MARGIN + _FOR_UNSEEN_BIDS * unseen + _FOR_UNSURE_PRICES * heed,
        1 - _chance(habits.aimless),
        _chance(habits.aimless) / len(position.seats),
    )


def _sellers_prices(position: Position, known: Knowledge) -> Row:
    habits, peeked = known.habits[position.seller], position.peeked[position.seller]
    prices = []
    for seat in position.seats:
        wary, trusting = (opinion[seat] for opinion in known.opinions)
        read = habits.wary * wary + habits.trusting * trusting
        prices.append(read + peeked[seat] * (known.values[seat] - read))
    return [*prices, GOLD_VALUE]


def _chance(estimate: float) -> float:
    return smaller(1, larger(0, estimate))
