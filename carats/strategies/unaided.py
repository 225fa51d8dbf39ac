"""A sound move from only what a player has seen, for tables that limit help.

Nobody's lots or bids are read for what they give away, and the move is no bluff.
"""

from collections.abc import Mapping
from statistics import fmean

from carats.items import COLOURS, Colour
from carats.moves import Insure, Move, Peek
from carats.strategies.yardsticks import gain
from carats.view import View


def move(view: View, guesses: Mapping[Colour, int]) -> Move:
    """The best at face value. A colour that is neither seen nor guessed counts as the mean."""
    believed, mean = {**guesses, **view.known}, fmean(view.unseen)
    prices = [believed.get(colour, mean) for colour in COLOURS]
    moves = (each for each in view.legal_moves if not isinstance(each, Peek | Insure))
    return max(moves, key=lambda each: gain(view, each, prices))
