"""Exact odds and fair draws for the valuation cards, which come from one deck with no repeats.

Each card has a weight for each valuation, and a deal weighs the product of its cards' weights.
Walking up the valuations with the *set* of cards placed so far sums all deals in 13 x 2^n steps.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from random import Random

from carats.items import VALUATIONS

Row = Sequence[float]

_FITTING_STEPS = 30


def by_valuation(weights: Sequence[Row]) -> list[list[float]]:
    """Return for each card the probability of each valuation."""
    odds = [[0.0] * len(VALUATIONS) for _ in weights]
    for card, index, _, weight in _placings(weights):
        odds[card][index] += weight
    return _normalised(odds)


def by_place(weights: Sequence[Row]) -> list[list[float]]:
    """Return for each card the probability of each place in the ranking, best first."""
    odds = [[0.0] * len(weights) for _ in weights]
    for card, _, lower, weight in _placings(weights):
        odds[card][-1 - lower.bit_count()] += weight
    return _normalised(odds)


@lru_cache(maxsize=16)  # A bot deals many worlds from the same odds.
def weights_for(odds: tuple[tuple[float, ...], ...]) -> Sequence[Row]:
    """Find weights for which `by_valuation` gives these odds, or as nearly as any deal can.

    The odds would not do as the weights: two cards that are likely to have the same valuation
    would each get it too seldom. This is iterative proportional fitting, in damped steps.
    """
    weights: Sequence[Row] = odds
    for _ in range(_FITTING_STEPS):
        weights = _normalised(
            [
                [w * (p / q) ** 0.75 if q else 0.0 for w, p, q in zip(*rows, strict=True)]
                for rows in zip(weights, odds, by_valuation(weights), strict=True)
            ]
        )
    return weights


def draw(weights: Sequence[Row], random: Random) -> list[int]:
    """Deal a valuation to each card, with each whole deal as likely as its weight."""
    columns = list(zip(*weights, strict=True))
    below, dealt = _sweep(columns, len(weights)), [0] * len(weights)
    waiting = (1 << len(weights)) - 1
    for index in reversed(range(len(VALUATIONS))):
        # This valuation goes to one of the cards that are still waiting, or to none.
        cards = [card for card in range(len(weights)) if waiting >> card & 1]
        chances = [columns[index][card] * below[index][waiting ^ 1 << card] for card in cards]
        [card] = random.choices([*cards, None], [*chances, below[index][waiting]])
        if card is not None:
            dealt[card], waiting = VALUATIONS[index], waiting ^ 1 << card
    return dealt


def is_possible(weights: Sequence[Row]) -> bool:
    """Whether any deal has a weight above 0."""
    return _sweep(list(zip(*weights, strict=True)), len(weights))[-1][-1] > 0


def _placings(weights: Sequence[Row]) -> Iterator[tuple[int, int, int, float]]:
    """Yield a card, its valuation's index, the set of lower cards, and those deals' weight."""
    columns = list(zip(*weights, strict=True))
    below, above = _sweep(columns, len(weights)), _sweep(columns[::-1], len(weights))[::-1]
    everyone = (1 << len(weights)) - 1
    for index, column in enumerate(columns):
        lower, higher = below[index], above[index + 1]
        for card, weight in enumerate(column):
            if weight:
                for before, after in _steps(len(weights), card):
                    yield card, index, before, lower[before] * weight * higher[everyone ^ after]


def _sweep(columns: Sequence[Row], cards: int) -> list[list[float]]:
    """Return, for each number of valuations, the weight of each set of cards that took them."""
    layers = [[1.0] + [0.0] * ((1 << cards) - 1)]
    for column in columns:
        last, layer = layers[-1], layers[-1][:]
        for card, weight in enumerate(column):
            if weight:
                for before, after in _steps(cards, card):
                    layer[after] += last[before] * weight
        layers.append(layer)
    return layers


@cache
def _steps(cards: int, card: int) -> list[tuple[int, int]]:
    """List each set without the card, and the same set with it."""
    return [(rest, rest | 1 << card) for rest in range(1 << cards) if not rest >> card & 1]


def _normalised(rows: list[list[float]]) -> list[list[float]]:
    return [[p / total for p in row] for row, total in zip(rows, map(sum, rows), strict=True)]
