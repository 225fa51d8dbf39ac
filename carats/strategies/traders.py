"""The bots that play by the networks. They differ in character, which each draws for each game."""

from random import Random

from carats.moves import Move
from carats.strategies import networks
from carats.strategies.evaluation import Character, Outlook
from carats.view import View

APPETITE = 1.5  # An expert's urge to bluff lies within this many points of 0.
# By round, the urge to bluff: frank; unremarkable; a morning bluffer; one who keeps it up.
_HABITS = ((-1, -1, -1), (0, 0, 0), (1, 0, -0.5), (1, 0.7, 0))


class Trader:
    """Draws each move by lot, with a higher score more likely, so that its play is hard to read."""

    def __init__(self, character: Character, random: Random) -> None:
        self.character, self._random = character, random

    def choose(self, view: View) -> Move:
        scores = Outlook(view, self.character).scores()
        odds = networks.chances(list(scores.values()), self.character.temperature)
        return self._random.choices(list(scores), odds)[0]


def expert(random: Random) -> Trader:
    """Reads the table warily. It is a little franker in some games, and bolder in others."""
    urge = random.uniform(-APPETITE, APPETITE)
    return Trader(Character(bluff=(urge, urge / 3, 0)), random)


def reader(random: Random) -> Trader:
    """Takes every offer at face value, and hides nothing."""
    return Trader(Character(4, wary=0, trust=1, bluff=(-40, -40, -20)), random)


def bluffer(random: Random) -> Trader:
    """Takes every offer at face value. Shows the opposite of its card early, and cashes in late."""
    return Trader(Character(4, wary=0, trust=1, bluff=(60, 15, -30)), random)


def amateur(random: Random) -> Trader:
    """Half sees through bluffs. In each game it is frank, unremarkable or a bluffer, by chance."""
    return _drawn(random, wary=random.uniform(0.2, 0.7), temperature=random.uniform(2, 4))


def novice(random: Random) -> Trader:
    """Believes what it is shown, if it notices, and often makes a poor move."""
    return _drawn(random, wary=0, temperature=random.uniform(7, 12))


def _drawn(random: Random, wary: float, temperature: float) -> Trader:
    """Make a bot with its trust and its habit of bluffing drawn at random."""
    trust = (1 - wary) * random.uniform(0.2, 1)
    # A high temperature blurs every score, so a habit must be that much stronger to show.
    strength = random.uniform(20, 35) + temperature
    bluff = [strength * urge for urge in random.choice(_HABITS)]
    return Trader(Character(temperature, wary, trust, bluff), random)
