"""Train the expert's networks, and write them to carats/strategies/weights.json. Needs numpy."""

import argparse
import os
from itertools import cycle

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are too small to share out.

import numpy as np

from carats import Rules
from carats.rules import ROUNDS
from carats.strategies.features import HIGHEST_FEE
from tests.training import learning, networks, population
from tests.training.games import Games
from tests.training.play import Batch

# Seats and games in each batch, in turn. Large tables are slow, and teach much the same.
_FOUR = (4, 1024)
_BATCHES = [_FOUR, (3, 1024), _FOUR, _FOUR, (5, 640), _FOUR]
_BATCHES += [_FOUR, (3, 1024), _FOUR, _FOUR, (6, 448), _FOUR]
# Each falls from the first figure to the second over the run.
_RATE, _ENTROPY_BONUS = (2e-3, 1e-4), (4e-3, 1e-3)
_HOUSE_FEES = 0.15  # The share of batches with fees drawn at random.


def train(batches, seed):
    random = np.random.default_rng(seed)
    reader, player, critic = trained = networks.untrained(random)
    for number, (seats, count) in zip(range(batches), cycle(_BATCHES)):
        fees = Rules().peek_fee, Rules().bank_fee
        if random.random() < _HOUSE_FEES:
            fees = random.integers(HIGHEST_FEE + 1, size=(2, len(ROUNDS))).tolist()
        styles = population.draw(random, seats, count)
        batch = Batch(random, Games(random, seats, count, *fees), styles, trained)
        batch.play()
        rate = float(np.interp(number, (0, batches), _RATE))
        bonus = float(np.exp(np.interp(number, (0, batches), np.log(_ENTROPY_BONUS))))
        loss = learning.teach_reader(reader, batch, 1.5 * rate)
        learning.teach_player(player, critic, batch, rate, bonus)
        print(f"batch {number + 1} of {batches}: log loss {loss:.3f}", flush=True)
    return reader, player


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.training", description=__doc__)
    parser.add_argument("--batches", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    networks.save(*train(options.batches, options.seed))
