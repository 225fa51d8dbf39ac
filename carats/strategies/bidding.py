"""Choosing a bid: what the swap would gain, times the chance that the seller takes it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import erf, exp, sqrt, tanh, tau
from operator import mul
from typing import NamedTuple

from carats import legal
from carats.items import COLOURS, GOLD, GOLD_VALUE, MAX_ITEMS, NOTHING, VALUATIONS, Items
from carats.moves import Bid
from carats.narration import signed
from carats.strategies.outlook import Hint, Outlook
from carats.strategies.precautions import insured_gain
from carats.strategies.reading import bank_sale

# Valuations that make a seller act much alike, as slices of `VALUATIONS`.
_BANDS = (slice(0, 3), slice(3, 6), slice(6, 7), slice(7, 10), slice(10, 13))
_NEGLIGIBLE = 0.03
_UNLIKELY = 0.1
_PRIOR_BIDS = 2.0  # A rival's record is weighed against this many bids of no worth.
# Standard deviations, in points: of a heedful rival's bid, and of what a seller makes of ours.
_RIVAL_DOUBT = 9.0
_HEEDFUL_DOUBT, _HEEDLESS_DOUBT = 7.0, 4.0


class _Guess(NamedTuple):
    mean: float
    variance: float


class _Seller(NamedTuple):
    """One thing that the seller may be."""

    chance: float
    valuation: float
    heedful: bool
    to_beat: float  # The best of its other choices, at its own prices.
    blur: float


def choose(outlook: Outlook) -> Hint:
    auction = _Auction(outlook)
    bid = _climb(cache(auction.score), outlook.view.holdings, outlook.state.turn.lot)
    chance, gain = auction.prospects(bid)
    change = outlook.state.turn.lot.minus(bid)
    worth = change.worth(outlook.values)
    if chance >= _UNLIKELY:
        # Being taken is news of the seller's card, which `gain` allows for.
        worth += gain / chance - outlook.worth(change)
    odds = f"about {min(9, round(10 * chance))} in 10" if chance >= _UNLIKELY else "under 1 in 10"
    stakes = f"its chance is {odds}, and if taken it should be worth {signed(worth)} to you"
    if auction.misleads(bid):
        reason = f"This is a bluff, to hide what {outlook.view.colour} is worth: {stakes}."
    elif chance < _UNLIKELY:
        reason = f"No bid that is likely to be taken would pay: {stakes}."
    else:
        reason = f"This bid has the best prospects: {stakes}."
    return Hint(Bid(bid), reason)


class _Auction:
    def __init__(self, outlook: Outlook) -> None:
        self._outlook, state = outlook, outlook.state
        self._lot, self._seller = state.turn.lot, state.turn.seller
        self._own, self._theirs = outlook.view.colour, state.colours[self._seller]
        # The seller's colour is left out of every list of prices, and added for each `_Seller`.
        self._prices = list(outlook.prices)
        self._prices[self._theirs] = 0
        self._resale = outlook.prices[self._theirs] - outlook.values[self._theirs]
        self._lot_worth = self._lot.worth(self._prices) + insured_gain(outlook, self._lot)
        could_give = min(MAX_ITEMS, outlook.view.holdings[self._own])
        opinions = [outlook.opinion_after_offer(n, could_give) for n in range(could_give + 1)]
        self._covers = [outlook.cover(opinion) for opinion in opinions]
        # The seller sees the bid before choosing, so the bid itself moves the price of our colour.
        self._heedful_prices = [self._seller_prices(opinion) for opinion in opinions]
        self._sellers = list(self._possible_sellers())
        whim = outlook.whims[self._seller]
        self._by_whim, self._on_merit = whim / len(state.in_play), 1 - whim

    def score(self, bid: Items) -> float:
        return self.prospects(bid)[1] + self._covers[bid[self._own]]

    def prospects(self, bid: Items) -> tuple[float, float]:
        """The chance that the bid is taken, and the expected gain."""
        gems = bid[self._theirs]
        gems_gained = self._lot[self._theirs] - gems
        rest_gained = self._lot_worth - bid.worth(self._prices) + gems_gained * self._resale
        appeal = (bid.gold * GOLD_VALUE, bid.worth(self._heedful_prices[bid[self._own]]))
        taken = gain = 0.0
        for chance, valuation, heedful, to_beat, blur in self._sellers:
            lead = appeal[heedful] + gems * valuation - to_beat
            chance *= self._by_whim + self._on_merit * (1 + tanh(lead / blur)) / 2
            taken += chance
            gain += chance * (rest_gained + gems_gained * valuation)
        return taken, gain

    def misleads(self, bid: Items) -> bool:
        """Whether the bid is there more for what it says than for what it gains."""
        return self._covers[bid[self._own]] - min(self._covers) > max(5, self.prospects(bid)[1])

    def _seller_prices(self, our_opinion: float) -> list[float]:
        outlook = self._outlook
        prices = list(outlook.opinions)
        prices[self._own] = our_opinion
        for owner, colour in enumerate(outlook.state.colours):
            if outlook.has_seen(self._seller, owner):
                prices[colour] = outlook.values[colour]
        prices[self._theirs] = 0
        return prices

    def _possible_sellers(self) -> Iterator[_Seller]:
        outlook = self._outlook
        heed, odds = outlook.reading.heed[self._seller], outlook.odds[self._seller]
        for heedful, share in ((False, 1 - heed), (True, heed)):
            prices = [0.0] * len(COLOURS)
            prices[GOLD] = GOLD_VALUE
            if heedful:
                prices = self._seller_prices(outlook.opinions[self._own])
            doubt = _HEEDFUL_DOUBT if heedful else _HEEDLESS_DOUBT
            for band in _BANDS:
                if (chance := share * sum(odds[band])) < _NEGLIGIBLE:
                    continue
                valuation = sum(map(mul, odds[band], VALUATIONS[band])) / sum(odds[band])
                prices[self._theirs] = valuation
                best = _best_of(list(self._other_choices(prices, heedful)))
                # Scaled so that tanh follows the normal distribution.
                blur = 1.2 * sqrt(best.variance + doubt**2)
                yield _Seller(chance, valuation, heedful, best.mean, blur)

    def _other_choices(self, prices: list[float], heedful: bool) -> Iterator[_Guess]:
        state = self._outlook.state
        made = dict(state.turn.bids)
        for rival in self._outlook.rivals:
            if rival in made:
                yield _Guess(made[rival].worth(prices), 0.0)
            elif rival != self._seller and legal.can_bid(state, rival):
                yield _expected_bid(self._outlook, rival, self._lot, prices, heedful)
        if legal.can_pay_bank(state):
            yield _Guess(sum(map(mul, bank_sale(state), prices)), 0.0)


def _expected_bid(
    outlook: Outlook, rival: int, lot: Items, prices: Sequence[float], heedful: bool
) -> _Guess:
    """A rival bids much as it has before, and if it heeds the table, more for a better lot."""
    held, past = outlook.state.holdings[rival], outlook.reading.past_bids[rival]
    worths = [sum(map(mul, map(min, bid, held), prices)) for bid, _ in past]
    count = len(past) + _PRIOR_BIDS
    mean = sum(worths) / count
    # Before any bid, the spread of two gems of the seller's colour stands in for the rival's own.
    unknown = (2 * prices[outlook.state.colours[outlook.state.turn.seller]]) ** 2
    variance = (sum((worth - mean) ** 2 for worth in worths) + _PRIOR_BIDS * unknown) / count
    heed = outlook.heeds[rival]
    better = lot.worth(outlook.opinions) - sum(worth for _, worth in past) / count
    if heedful:
        mean += heed * better
    return _Guess(mean, variance + heed * _RIVAL_DOUBT**2)


def _best_of(guesses: list[_Guess]) -> _Guess:
    """The greatest of several normal variables, as one more (Clark's approximation)."""
    if not guesses:
        return _Guess(-1e6, 0.0)
    mean, variance = guesses[0]
    for other, other_variance in guesses[1:]:
        spread = sqrt(variance + other_variance + 1e-6)
        lead = (mean - other) / spread
        first, density = 0.5 + 0.5 * erf(lead / sqrt(2)), exp(-lead * lead / 2) / sqrt(tau)
        square = first * (mean**2 + variance) + (1 - first) * (other**2 + other_variance)
        square += (mean + other) * spread * density
        mean = first * mean + (1 - first) * other + spread * density
        variance = max(0.0, square - mean**2)
    return _Guess(mean, variance)


def _climb(score: Callable[[Items], float], held: Items, lot: Items) -> Items:
    """Improve the best one-colour bids an item at a time: far less work than trying all."""
    plain = [
        Items.of([colour] * count)
        for colour in COLOURS
        for count in range(1, min(MAX_ITEMS, held[colour]) + 1)
    ]
    peaks = []
    for bid in sorted((bid for bid in plain if bid != lot), key=score)[-2:]:
        while True:
            steps = [other for other in _near(bid) if other != lot and held.covers(other)]
            better = max([bid, *steps], key=score)
            if better == bid:
                break
            bid = better
        peaks.append(bid)
    return max(peaks, key=score)


@cache
def _near(bid: Items) -> list[Items]:
    """The bundles with one item more, one fewer or one changed."""
    ones = [NOTHING, *(Items.of([colour]) for colour in COLOURS)]
    near = [
        bid.minus(out).plus(put) for out in ones if bid.covers(out) for put in ones if put != out
    ]
    return [other for other in near if 1 <= other.size <= MAX_ITEMS]
