"""What one deed says about one colour: its likelihood under each valuation.

Nobody knows how an opponent plays, so each likelihood is given for four tempers:

    blunt     gives away all it can of a colour worth less than nothing, and none of any other
    frank     leans the same way, but also trades on the table's opinion
    closed    shows nothing in its offers
    contrary  leans the opposite way: a bluff
"""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, tanh
from typing import NamedTuple

from carats.items import VALUATIONS

# A number for each valuation, in the order of `VALUATIONS`.
Row = Sequence[float]

_NONE_BY_CHANCE = 0.55  # How often an offer has no gem of a colour that it might have had.
_SLIP = 0.06  # No deed is ever impossible, whatever the temper.
_FRANK_PULL = 2.0
_FRANK_WIDTH = 15
_OPINION_SWAY = 0.4


class Tempers(NamedTuple):
    blunt: Row
    frank: Row
    closed: Row
    contrary: Row


def of_offer(given: int, could_give: int, opinion: float) -> Tempers:
    """An offer had `given` gems beyond those required, and the table prices them at `opinion`."""
    return _of_offer(given, could_give, round(_OPINION_SWAY * opinion / 2) * 2)


@lru_cache(maxsize=1024)
def _of_offer(given: int, could_give: int, par: int) -> Tempers:
    chance = [_NONE_BY_CHANCE] + [(1 - _NONE_BY_CHANCE) / could_give] * could_give
    # The first gem says the most; each further one says a little more.
    loudness = [0.0] + [0.5 + 0.5 * gems / could_give for gems in range(1, could_give + 1)]

    def likelihood(pull: float) -> float:
        weights = [odds * exp(pull * loud) for odds, loud in zip(chance, loudness, strict=True)]
        return (1 - _SLIP) * weights[given] / sum(weights) + _SLIP * chance[given]

    return Tempers(
        blunt=[likelihood(-10 * tanh(value / 3)) for value in VALUATIONS],
        frank=[likelihood(-_FRANK_PULL * tanh((v - par) / _FRANK_WIDTH)) for v in VALUATIONS],
        closed=[chance[given]] * len(VALUATIONS),
        contrary=[likelihood(_FRANK_PULL * tanh(value / 8)) for value in VALUATIONS],
    )


def of_choice(choices: Sequence[tuple[float, float]], chosen: int, blur: float) -> Row:
    """Each choice is a count of the colour's gems, and the worth of all else that comes with them.

    `blur` is the difference in points that the chooser may overlook.
    """
    row = []
    for value in VALUATIONS:
        worths = [gems * value + rest for gems, rest in choices]
        best = max(worths)
        weights = [exp((worth - best) / blur) for worth in worths]
        row.append((1 - _SLIP) * weights[chosen] / sum(weights) + _SLIP / len(choices))
    return row


def with_a_price(row: Row) -> Tempers:
    """A choice costs real points, so that even a bluffer mostly means it."""
    average = sum(row) / len(row)
    doubted = [0.7 * likelihood + 0.3 * average for likelihood in row]
    return Tempers(row, row, doubted, doubted)


def second_hand(signal: Tempers) -> Tempers:
    """A deed by someone who peeked at the card: the owner's temper has no part in it."""
    row = [(frank + closed) / 2 for frank, closed in zip(signal.frank, signal.closed, strict=True)]
    return Tempers(row, row, row, row)
