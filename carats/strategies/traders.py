"""`expert`, `reader` and `bluffer`: one way to trade, and three characters."""

from dataclasses import replace
from itertools import permutations
from random import Random

from carats.errors import IllegalMove
from carats.extensions.ratings import BONUS
from carats.moves import Decline, Move, Rate, TakeOption
from carats.narration import signed
from carats.state import Phase
from carats.strategies import bidding, deck_odds, precautions, selling
from carats.strategies.outlook import Character, Hint, Outlook
from carats.view import View

EXPERT = Character(wary=True, guile=0.16)
READER = Character(wary=False)
BLUFFER = Character(wary=False, guile=0.15, morning_bluff=0.12)


class Trader:
    def __init__(self, character: Character) -> None:
        self._character = character

    def choose(self, view: View) -> Move:
        return decide(view, self._character).move


def expert(random: Random) -> Trader:
    """Its taste for bluffing differs from game to game, so that it cannot be counted on."""
    return Trader(replace(EXPERT, guile=EXPERT.guile * random.uniform(0.4, 1.4)))


def reader(random: Random) -> Trader:
    """Takes every offer at face value, and hides nothing."""
    return Trader(READER)


def bluffer(random: Random) -> Trader:
    """Signals the opposite of its card early, and cashes in late."""
    return Trader(BLUFFER)


def decide(view: View, character: Character) -> Hint:
    if view.seat not in view.state.actors:
        raise IllegalMove("it is not your move")
    outlook = Outlook(view, character)
    match view.state.phase:
        case Phase.OPTION:
            return _weigh_option(outlook)
        case Phase.LOT:
            before = precautions.peek(outlook) or precautions.insure(outlook)
            return before or selling.choose_lot(outlook)
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            return bidding.choose(outlook)
        case Phase.CLOSE:
            return selling.close(outlook)
        case Phase.CLAIM:
            return precautions.claim(outlook)
    return _fill_grid(outlook)


def _weigh_option(outlook: Outlook) -> Hint:
    option = outlook.state.turn.option
    assert option is not None
    gain = option.gets.minus(option.gives).worth(outlook.values)
    move = TakeOption() if gain > 0 else Decline()
    return Hint(move, f"The deal should be worth {signed(gain)} to you.")


def _fill_grid(outlook: Outlook) -> Hint:
    places = deck_odds.by_place(outlook.weights)

    def hits(ranking: tuple[int, ...]) -> float:
        return sum(places[seat][place] for place, seat in enumerate(ranking))

    best = max(permutations(outlook.state.seats), key=hits)
    reason = f"No ranking has a better expected bonus: about {round(BONUS * hits(best))}."
    return Hint(Rate(tuple(outlook.state.colours[seat] for seat in best)), reason)
