"""What the public record suggests about one colour, to a trusting eye and to a wary one."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from carats.items import VALUATIONS
from carats.strategies.signals import Row, Tempers

# Tempers are in the order of `Tempers`. The trusting eye knows only the first two.
_TRUSTING_PRIOR = (0.3, 0.7)
_WARY_PRIOR = (0.2, 0.3, 0.2, 0.3)
# The chance that one temper (down) has become another (across) a turn later, in a game of
# twelve turns. A bluff is dropped more readily than it is taken up.
_DRIFT = (
    (0.99, 0.01, 0.00, 0.00),
    (0.00, 0.97, 0.02, 0.01),
    (0.00, 0.10, 0.89, 0.01),
    (0.00, 0.16, 0.02, 0.82),
)
_DRIFT_TURNS = 12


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
        return self.after(Tempers(row, row, row, row))

    def a_turn_later(self, turns_in_game: int) -> "Impression":
        pace = _DRIFT_TURNS / turns_in_game
        wary = []
        for temper, row in enumerate(self.wary):
            a, b, c, d = (pace * chances[temper] for chances in _DRIFT)
            wary.append(
                [
                    (1 - pace) * old + a * blunt + b * frank + c * closed + d * contrary
                    for old, blunt, frank, closed, contrary in zip(row, *self.wary, strict=True)
                ]
            )
        return self._replace(wary=wary)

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
