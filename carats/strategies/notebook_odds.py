"""The odds that a person is shown: the reading, with an allowance for its being wrong."""

from collections.abc import Mapping

from carats.items import VALUATIONS, Colour
from carats.state import State
from carats.strategies import deck_odds
from carats.strategies.impression import Impression
from carats.strategies.outlook import card_weights
from carats.strategies.position import Row
from carats.strategies.reading import read

# The chance that the reading of a seat is worthless. A morning's play is too little to tell a
# steady bluffer from an honest trader, so the doubt starts high and falls over midday.
_EARLY_DOUBT, _LASTING_DOUBT = 0.5, 0.12


def by_seat(state: State, known: Mapping[Colour, int]) -> list[list[float]]:
    """For each seat's card, the probability of each valuation."""
    doubt = _doubt(state)
    evidence = [_hedged(impression, doubt) for impression in read(state).with_bids.impressions]
    return deck_odds.by_valuation(card_weights(state, known, evidence))


def _doubt(state: State) -> float:
    rounds_played = (state.sale_number - 1) / len(state.seats)
    share_of_midday = min(1.0, max(0.0, rounds_played - 1))
    return _EARLY_DOUBT + share_of_midday * (_LASTING_DOUBT - _EARLY_DOUBT)


def _hedged(impression: Impression, doubt: float) -> Row:
    """The deeds of a seat that plays at random say nothing."""
    telling = (1 - doubt) * min(1.0, max(0.0, 1 - impression.habits.aimless))
    return [telling * chance + (1 - telling) / len(VALUATIONS) for chance in impression.odds]
