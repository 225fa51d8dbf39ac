"""How one bot departs from the network's own play: in whom it believes, and what it shows."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from carats.items import MAX_ITEMS
from carats.strategies.clues import Tally
from carats.strategies.position import Row, squashed

# The expert's appetite for bluffing. Over this range, a morning bid holds its own colour about as
# often with a good card as with a bad one.
FRANKEST, BOLDEST = -6, 11
# By round, the urge to bluff: frank; unremarkable; a morning bluffer; one who keeps it up.
_HABITS = ((-1, -1, -1), (0, 0, 0), (1, 0, -0.5), (1, 0.7, 0))


class Character(NamedTuple):
    wary: float = 1.0  # The weight that it gives to the reading network's view of a colour.
    trust: Row = (0.0, 0.0, 0.0)  # The weight that it gives to each round's offers at face value.
    trust_in_closes: float = 0.0
    bluff: Row = (0.0, 0.0, 0.0)  # By round, its urge to show the opposite of its card.
    haste: float = 1.0  # Above 1 it plays the weaker moves more often.

    def values(self, read: Row, doubts: Row, tallies: Sequence[Tally]) -> Row:
        """Its price for each colour, given the network's. Where there is no doubt, they agree."""
        values = list(read)
        for seat, tally in enumerate(tallies):
            own_view = self.wary * read[seat] + tally.price(self.trust, self.trust_in_closes)
            values[seat] = read[seat] + (doubts[seat] > 0.01) * (own_view - read[seat])
        return values

    def urges(self, round_number: int, valuation: float) -> Row:
        """What it adds to an offer's score for the first gem of its colour, the second, etc."""
        urge = self.bluff[round_number] * squashed(valuation, 5)
        return [urge, *[urge / 3] * (MAX_ITEMS - 1)]


def expert_character(appetite: float) -> Character:
    return Character(bluff=(appetite, appetite / 3, 0))


def drawn(random: Random, wary: tuple[float, float], haste: tuple[float, float]) -> Character:
    """A character for one game, with its wariness and haste in these ranges."""
    wariness, hastiness = random.uniform(*wary), random.uniform(*haste)
    trust = (1 - wariness) * random.uniform(0.2, 1)
    # Haste blurs every score, so a habit must be that much stronger to show.
    strength = random.uniform(6, 12) + hastiness
    bluff = [strength * urge for urge in random.choice(_HABITS)]
    return Character(wariness, (trust,) * len(bluff), trust, bluff, hastiness)
