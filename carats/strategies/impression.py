"""What the public record suggests about one colour, to a trusting eye and to a wary one."""

from collections.abc import Sequence
from operator import add, mul, sub
from typing import NamedTuple

from carats.items import VALUATIONS
from carats.strategies.signals import Row, Tempers

# Tempers are in the order of `Tempers`. The trusting eye knows only the first two.
_TRUSTING_PRIOR = (0.3, 0.7)
_WARY_PRIOR = (0.29, 0.22, 0.12, 0.29, 0.02, 0.06)
# The share of each temper that turns frank in a round, and of the frank that starts to bluff.
_CLOSED_OPENS = 0.4
_BLUFF_ENDS = 0.5
_BLUFF_STARTS = 0.04


class Impression(NamedTuple):
    """`trusting` and `wary` are joint probabilities: a row of valuations for each temper."""

    trusting: Sequence[Row]
    wary: Sequence[Row]
    opinion: float  # The colour's price at face value.

    def after(self, signal: Tempers) -> "Impression":
        trusting = _updated(self.trusting, signal)
        return Impression(trusting, _updated(self.wary, signal), _mean(trusting))

    def opinion_after(self, signal: Tempers) -> float:
        return _mean(_updated(self.trusting, signal))

    def without(self, valuation: int) -> "Impression":
        row = [float(value != valuation) for value in VALUATIONS]
        return self.after(Tempers.alike(row))

    def a_turn_later(self, seats: int) -> "Impression":
        """Tempers change, and the card does not."""
        blunt, frank, closed, contrary, *lasting = self.wary
        opened = [p * _CLOSED_OPENS / seats for p in closed]
        bluffs = [
            (sincere * _BLUFF_STARTS - bluffing * _BLUFF_ENDS) / seats
            for sincere, bluffing in zip(frank, contrary, strict=True)
        ]
        frank = list(map(sub, map(add, frank, opened), bluffs))
        closed, contrary = list(map(sub, closed, opened)), list(map(add, contrary, bluffs))
        return self._replace(wary=(blunt, frank, closed, contrary, *lasting))

    @property
    def aimless(self) -> float:
        """The chance that the colour's owner plays at random."""
        return sum(self.wary[-1])

    def odds(self, *, wary: bool) -> list[float]:
        """A probability for each valuation."""
        return list(map(sum, zip(*(self.wary if wary else self.trusting), strict=True)))


def _updated(rows: Sequence[Row], signal: Tempers) -> list[Row]:
    joint = [list(map(mul, row, likelihood)) for row, likelihood in zip(rows, signal, strict=False)]
    total = sum(map(sum, joint))
    return [[p / total for p in row] for row in joint]


def _mean(rows: Sequence[Row]) -> float:
    mean: float = sum(sum(map(mul, row, VALUATIONS)) for row in rows)
    return mean


def blank() -> Impression:
    trusting, wary = (
        [[share / len(VALUATIONS)] * len(VALUATIONS) for share in prior]
        for prior in (_TRUSTING_PRIOR, _WARY_PRIOR)
    )
    return Impression(trusting, wary, 0.0)
