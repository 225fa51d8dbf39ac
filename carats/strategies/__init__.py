"""The built-in strategies, by name. Each is made from the source of its random choices."""

from collections.abc import Callable
from random import Random

from carats.strategies.traders import bluffer, expert, reader
from carats.strategies.yardsticks import RandomBot, Steady
from carats.view import Bot

BUILT_IN: dict[str, Callable[[Random], Bot]] = {
    "random": RandomBot,
    "steady": Steady,
    "reader": reader,
    "bluffer": bluffer,
    "expert": expert,
}

# The strategies of each level, to be cycled over the bots' seats.
LEVELS: dict[str, tuple[str, ...]] = {
    "easy": ("steady",),
    "normal": ("reader", "steady", "bluffer"),
    "hard": ("expert",),
}
