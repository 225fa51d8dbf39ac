from hashlib import sha256
from itertools import product
from random import Random

import pytest

from carats import Game, Rules
from carats.strategies import BUILT_IN
from tests.game.strategies.games import EVERYTHING

# Of the same games, as release 1.0.0 played them.
FINGERPRINTS = {"random": "839e6341b6262061", "steady": "82ad33fc72b6aeda"}


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_yardstick_plays_move_for_move_as_it_was_released(name):
    digest = sha256()
    for seats, rules, seed in product(range(3, 7), (Rules(), EVERYTHING), range(3)):
        game = Game(seats, seed, rules)
        game.play_out([BUILT_IN[name](Random(seat)) for seat in range(seats)])
        digest.update(repr(game.state.history).encode())
    assert digest.hexdigest().startswith(FINGERPRINTS[name])
