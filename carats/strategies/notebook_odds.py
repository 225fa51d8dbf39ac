"""The odds that a person is shown: the reading, with an allowance for its being wrong."""

from collections.abc import Mapping

from carats.items import VALUATIONS, Colour
from carats.state import State
from carats.strategies import deck_odds
from carats.strategies.impression import Impression
from carats.strategies.outlook import card_weights
from carats.strategies.position import Row
from carats.strategies.reading import read

_STRANGER = 0.12  # The chance that a player is of a kind that the reading knows nothing about.


def by_seat(state: State, known: Mapping[Colour, int]) -> list[list[float]]:
    """For each seat's card, the probability of each valuation."""
    evidence = [_hedged(impression) for impression in read(state).with_bids.impressions]
    return deck_odds.by_valuation(card_weights(state, known, evidence))


def _hedged(impression: Impression) -> Row:
    """A stranger's deeds say nothing, and nor do those of a seat that plays at random."""
    telling = (1 - _STRANGER) * min(1.0, max(0.0, 1 - impression.habits.aimless))
    return [telling * chance + (1 - telling) / len(VALUATIONS) for chance in impression.odds]
