"""Paying now for later: peeks and insurance."""

from math import pow, sqrt

from carats.items import GOLD_VALUE, VALUATIONS, Items
from carats.moves import Claim, Decline, Insure, Peek
from carats.narration import signed
from carats.rules import ROUNDS
from carats.strategies.outlook import Hint, Outlook

# The points that a peek wins for each point of doubt removed: in a whole game's trade, in the grid.
_PEEK_YIELD, _GRID_YIELD = 1.6, 0.5
_PATIENCE = 0.7  # Waiting for a perfect claim is worth only this share of one.
_UNUSED = 0.15  # The chance that a round brings nothing worth a claim.


def peek(outlook: Outlook) -> Hint | None:
    state = outlook.state
    targets = [move.seat for move in outlook.view.legal_moves if isinstance(move, Peek)]
    if not targets:
        return None
    target = max(targets, key=lambda seat: _doubt(outlook, seat))
    doubt = _doubt(outlook, target)
    points = _PEEK_YIELD * (outlook.turns_left + 1) / (len(ROUNDS) * len(state.seats))
    if "ratings" in state.rules.extensions:
        points += _GRID_YIELD
    if doubt * points <= state.peek_fee * GOLD_VALUE + 1e-3:
        return None
    reason = f"You know least about {state.colours[target]}, and knowing should repay the fee."
    return Hint(Peek(target), reason)


def _doubt(outlook: Outlook, seat: int) -> float:
    mean = outlook.values[outlook.state.colours[seat]]
    odds = zip(outlook.odds[seat], VALUATIONS, strict=True)
    return sqrt(sum(chance * (value - mean) ** 2 for chance, value in odds))


def insure(outlook: Outlook) -> Hint | None:
    sizes = [move.size for move in outlook.view.legal_moves if isinstance(move, Insure)]
    if not sizes or _later_claim(outlook, outlook.values) <= GOLD_VALUE:
        return None
    worst = min(outlook.state.colours, key=outlook.values.__getitem__)
    reason = f"Shedding {worst} from a later sale should save more than the card costs."
    return Hint(Insure(max(sizes)), reason)


def _later_claim(outlook: Outlook, prices: list[float]) -> float:
    """What a card that is kept should save later, for each gem that it covers."""
    worst = min(prices[colour] for colour in outlook.state.colours)
    rounds_left = outlook.turns_left / len(outlook.state.seats)
    return max(0.0, -worst) * (1 - pow(_UNUSED, rounds_left))


def insured_gain(outlook: Outlook, received: Items) -> float:
    """What our insurance card adds to the worth of receiving these items."""
    state, seat = outlook.state, outlook.view.seat
    size = state.insurance[seat]
    if not size or (seat == state.turn.seller and state.turn.insured):
        return 0.0
    worst = sorted(outlook.prices[colour] for colour in received.gems.each())[:size]
    kept = size * _PATIENCE * _later_claim(outlook, outlook.prices)
    return max(0.0, -sum(price for price in worst if price < 0) - kept)


def claim(outlook: Outlook) -> Hint:
    claims = [move for move in outlook.view.legal_moves if isinstance(move, Claim)]
    best = min(claims, key=lambda move: outlook.worth(move.gems))
    if insured_gain(outlook, outlook.state.turn.claims[0][1]) <= 0:
        return Hint(Decline(), "These gems are not bad enough to spend the card on.")
    worth = signed(best.gems.worth(outlook.values))
    return Hint(best, f"These gems should be worth {worth}, so the card is well spent.")
