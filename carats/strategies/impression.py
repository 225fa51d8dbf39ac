"""What the public record suggests about one seat: its card and its habits."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from operator import mul

from carats.items import VALUATIONS
from carats.strategies import networks
from carats.strategies.features import Habits
from carats.strategies.position import Row, worth

_EVEN = (1.0,) * len(VALUATIONS)
_SQUARES = [value**2 for value in VALUATIONS]
_OVERLOOKED = 10.0  # A choice that gains this many points more is e times as likely.
_SLIP = 0.1  # The least chance that a choice is made at random.


@dataclass(frozen=True)
class Impression:
    memory: Row = (0.0,) * networks.MEMORY
    read_odds: Row = _EVEN  # The reading network's, from lots, bids and closes.
    other_evidence: Row = _EVEN  # A likelihood, from options and claims.
    habits: Habits = Habits._make([0.0] * len(Habits._fields))  # noqa: RUF009 (it is immutable)

    @cached_property
    def odds(self) -> Row:
        """A probability for each valuation."""
        weights = list(map(mul, self.read_odds, self.other_evidence))
        total = sum(weights)
        return [weight / total for weight in weights]

    @cached_property
    def estimate(self) -> tuple[float, float]:
        return mean_and_doubt(self.odds)

    def after_deed(self, clues: Row) -> "Impression":
        memory, conclusions = networks.read_deed(clues, self.memory)
        scores, habits = conclusions[: len(VALUATIONS)], conclusions[len(VALUATIONS) :]
        return Impression(memory, networks.chances(scores), self.other_evidence, Habits(*habits))

    def after_choice(self, choices: list[tuple[float, float]], chosen: int) -> "Impression":
        """Bayes's rule. A choice is the gems of its colour gained, and the worth of all else."""
        slip = min(1.0, max(_SLIP, self.habits.aimless))
        evidence = []
        for value, before in zip(VALUATIONS, self.other_evidence, strict=True):
            odds = networks.chances([(gems * value + rest) / _OVERLOOKED for gems, rest in choices])
            evidence.append(before * ((1 - slip) * odds[chosen] + slip / len(choices)))
        return replace(self, other_evidence=evidence)


def mean_and_doubt(weights: Row) -> tuple[float, float]:
    """The expected valuation and its standard deviation."""
    total = sum(weights)
    mean = worth(weights, VALUATIONS) / total
    return mean, sqrt(max(0.0, worth(weights, _SQUARES) / total - mean**2))
