"""What one deed says about one colour: its likelihood under each valuation.

Nobody knows how an opponent plays, so each likelihood is given for six tempers:

    blunt     gives away all it can of a colour worth less than nothing, and none of any other
    frank     leans the same way, the more so the further the card is from nothing
    closed    shows nothing in its offers
    contrary  leans the opposite way: a bluff
    brazen    offers as if blunt with the opposite card, yet takes the bids that are truly best
    aimless   shows nothing even in the bids that it takes
"""

from collections.abc import Sequence
from functools import cache
from math import exp, tanh
from typing import NamedTuple

from carats.items import VALUATIONS

# A number for each valuation, in the order of `VALUATIONS`.
Row = Sequence[float]

_SLIP = 0.06  # No deed is ever impossible, whatever the temper.
_NONE_BY_CHANCE = 0.6  # How often an offer has no gem of a colour that it might have had.
_FIRST_GEM = 0.45  # The first gem's share of all that a full offer of them would say.
_FEINT = 0.5  # How often a bluffer's choice is part of the bluff.
_BARGAIN = 0.25  # What a bidder pays for each point that only it knows the lot to be worth.
_BARGAIN_BLUR = 30.0
# How often a bid mixes gold with gems of several colours: with a purpose, and without one.
_JUMBLE, _AIMLESS_JUMBLE = 0.06, 0.45


class Tempers(NamedTuple):
    blunt: Row
    frank: Row
    closed: Row
    contrary: Row
    brazen: Row
    aimless: Row

    @staticmethod
    def alike(row: Row) -> "Tempers":
        return Tempers._make([row] * len(Tempers._fields))


@cache
def of_offer(given: int, could_give: int) -> Tempers:
    """An offer had `given` gems of the colour beyond those required, out of `could_give`."""
    further = (1 - _FIRST_GEM) / could_give
    loudness = [0.0] + [_FIRST_GEM + further * gems for gems in range(1, could_give + 1)]

    def likelihoods(*, thrift: float, pull: float = 0.0, width: float = 1.0) -> Row:
        """Each further gem is `thrift` times as likely. A card `width` below 0 adds `pull`."""
        some = [thrift**more for more in range(could_give)]
        usual = [_NONE_BY_CHANCE] + [(1 - _NONE_BY_CHANCE) * odds / sum(some) for odds in some]
        row = []
        for value in VALUATIONS:
            urge = -pull * tanh(value / width)
            weights = [odds * exp(urge * loud) for odds, loud in zip(usual, loudness, strict=True)]
            row.append((1 - _SLIP) * weights[given] / sum(weights) + _SLIP / len(weights))
        return row

    return Tempers(
        blunt=likelihoods(thrift=1.0, pull=10.0, width=3.0),
        frank=likelihoods(thrift=1.2, pull=2.5, width=15.0),
        closed=likelihoods(thrift=0.8),
        # A bluff gives good gems away, so it is made with few.
        contrary=likelihoods(thrift=0.75, pull=-3.0, width=8.0),
        brazen=likelihoods(thrift=1.0, pull=-10.0, width=3.0),
        aimless=likelihoods(thrift=0.5),
    )


@cache
def of_tidiness(*, jumbled: bool) -> Tempers:
    """This says nothing of the card, only how much the bidder's other deeds may say."""
    purposeful, aimless = (
        [chance if jumbled else 1 - chance] * len(VALUATIONS)
        for chance in (_JUMBLE, _AIMLESS_JUMBLE)
    )
    return Tempers(purposeful, purposeful, purposeful, purposeful, purposeful, aimless)


def of_generosity(surplus: float, gems: int, opinion: float) -> Tempers:
    """A bid was `surplus` above the usual for a lot with `gems` of the bidder's own colour."""
    fits = [
        0.2 + exp(-(((surplus - _BARGAIN * gems * (value - opinion)) / _BARGAIN_BLUR) ** 2) / 2)
        for value in VALUATIONS
    ]
    flat = [sum(fits) / len(fits)] * len(fits)
    return Tempers(flat, fits, fits, fits, flat, flat)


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


def with_a_price(row: Row, choices: int) -> Tempers:
    """A choice costs real points, so that even a bluffer often means it."""
    # Reversed, the row is the choice of someone who acts as if they held the opposite card.
    doubted = [
        true + _FEINT * (feigned - true) for true, feigned in zip(row, row[::-1], strict=True)
    ]
    return Tempers(row, row, row, doubted, row, [1 / choices] * len(row))


def second_hand(signal: Tempers) -> Tempers:
    """A deed by someone who peeked at the card: the owner's temper has no part in it."""
    row = [(frank + closed) / 2 for frank, closed in zip(signal.frank, signal.closed, strict=True)]
    return Tempers.alike(row)
