"""The built-in strategies, by name. Each is made from the source of its random choices."""

from collections.abc import Callable
from random import Random

from carats.strategies.yardsticks import RandomBot, Steady
from carats.view import Bot

BUILT_IN: dict[str, Callable[[Random], Bot]] = {
    "random": RandomBot,
    "steady": Steady,
}
