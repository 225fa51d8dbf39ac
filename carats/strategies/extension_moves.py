"""The extensions' decisions, which need no network: each is the best by expected value."""

from itertools import permutations
from math import pow

from carats.items import GOLD_VALUE, Items
from carats.moves import Claim, Decline, Insure, Move, Rate, TakeOption
from carats.strategies import deck_odds
from carats.strategies.outlook import Outlook

_PATIENCE = 0.7  # Waiting for a perfect claim is worth only this share of one.
_UNUSED = 0.15  # The chance that a round brings nothing worth a claim.


def option(outlook: Outlook) -> Move:
    return TakeOption() if option_gain(outlook) > 0 else Decline()


def option_gain(outlook: Outlook) -> float:
    deal = outlook.state.turn.option
    assert deal is not None
    return outlook.worth(deal.gets.minus(deal.gives))


def insurance(outlook: Outlook) -> Insure | None:
    sizes = [move.size for move in outlook.view.legal_moves if isinstance(move, Insure)]
    return Insure(max(sizes)) if sizes and _later_claim(outlook) > GOLD_VALUE else None


def claim(outlook: Outlook) -> Move:
    if insured_gain(outlook, outlook.state.turn.claims[0][1]) <= 0:
        return Decline()
    claims = [move for move in outlook.view.legal_moves if isinstance(move, Claim)]
    return min(claims, key=lambda move: outlook.worth(move.gems))


def insured_gain(outlook: Outlook, received: Items) -> float:
    """What our insurance card adds to the worth of receiving these items."""
    state, seat = outlook.state, outlook.view.seat
    size = state.insurance[seat]
    if not size or (seat == state.turn.seller and state.turn.insured):
        return 0.0
    worst = sorted(outlook.values[colour] for colour in received.gems.each())[:size]
    kept = size * _PATIENCE * _later_claim(outlook)
    return max(0.0, -sum(value for value in worst if value < 0) - kept)


def _later_claim(outlook: Outlook) -> float:
    """What a card that is kept should save later, for each gem that it covers."""
    rounds_left = outlook.position.sales_left / len(outlook.state.seats)
    return max(0.0, -min(outlook.values)) * (1 - pow(_UNUSED, rounds_left))


def grid(outlook: Outlook) -> Rate:
    """The ranking with the most colours expected to be in their true places."""
    places = deck_odds.by_place(outlook.weights)

    def hits(ranking: tuple[int, ...]) -> float:
        return sum(places[seat][place] for place, seat in enumerate(ranking))

    best = max(permutations(outlook.state.seats), key=hits)
    return Rate(tuple(outlook.state.colours[seat] for seat in best))
