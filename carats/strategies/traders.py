"""The bots that play by the networks. They differ in character, which each draws for each game."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from carats.errors import IllegalMove
from carats.messages import Message
from carats.moves import Move
from carats.state import Phase
from carats.strategies import characters, extension_moves, networks, scores
from carats.strategies.characters import Character
from carats.strategies.outlook import Outlook
from carats.view import View

# Given each choice's score, one of the choices.
Pick = Callable[[Mapping[Any, float]], Any]


class Trader:
    def __init__(self, character: Character, random: Random) -> None:
        self.character, self._random = character, random

    def choose(self, view: View) -> Move:
        return decide(Outlook(view, self.character), self.draw)

    def draw(self, scored: Mapping[Any, float]) -> Any:
        """By lot, with the odds that training found hardest to exploit."""
        odds = networks.chances([score / self.character.haste for score in scored.values()])
        return self._random.choices(list(scored), odds)[0]


def decide(outlook: Outlook, pick: Pick) -> Move:
    if outlook.view.seat not in outlook.state.actors:
        raise IllegalMove(Message("it is not your move"))
    move: Move
    match outlook.state.phase:
        case Phase.OPTION:
            move = extension_moves.option(outlook)
        case Phase.LOT:
            move = (
                _peek(outlook, pick)
                or extension_moves.insurance(outlook)
                or pick(scores.of_lots(outlook, pick(scores.of_cards(outlook))))
            )
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            move = pick(scores.of_bids(outlook))
        case Phase.CLOSE:
            move = pick(scores.of_closes(outlook))
        case Phase.CLAIM:
            move = extension_moves.claim(outlook)
        case _:
            move = extension_moves.grid(outlook)
    return move


def _peek(outlook: Outlook, pick: Pick) -> Any:
    # A seller who has just insured has already decided against a peek.
    return None if outlook.state.turn.insured else pick(scores.of_peeks(outlook))


def expert(random: Random) -> Trader:
    """Reads the table warily. In one game it is frank, in another close, in a third it bluffs."""
    appetite = random.uniform(characters.FRANKEST, characters.BOLDEST)
    return Trader(characters.expert_character(appetite), random)


def reader(random: Random) -> Trader:
    """Takes every offer at face value, and hides nothing."""
    return Trader(Character(0, (1, 1, 1), 1, bluff=(-16, -16, -8), haste=4), random)


def bluffer(random: Random) -> Trader:
    """Takes every offer at face value. Shows the opposite of its card early, and cashes in late."""
    return Trader(Character(0, (1, 1, 1), 1, bluff=(24, 6, -12), haste=4), random)


def amateur(random: Random) -> Trader:
    """Half sees through bluffs. Frank, unremarkable or a bluffer, as the game finds it."""
    return Trader(characters.drawn(random, wary=(0.2, 0.7), haste=(2.5, 3.5)), random)


def novice(random: Random) -> Trader:
    """Believes what it is shown, if it notices, and often makes a poor move."""
    return Trader(characters.drawn(random, wary=(0, 0), haste=(7, 11)), random)
