"""Train the built-in opponents' networks, and rewrite carats/strategies/weights.json.

Needs numpy, a C compiler, and git with the project's history.
"""

import argparse
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are too small to share out.

import numpy as np

from tests.tools.training import compiled, learning, optimiser, population

REPORT_EVERY = 1000


def report(networks, rivals, random):
    hero, _ = population.match(
        random, population.expert, population.released_expert, 1000, networks
    )
    return (
        f"wins {hero['win'].mean():.0%} against release 1.1; "
        f"the challengers win {rivals[0]:.0%}, and the newest fixed rules {rivals[1]:.0%}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.tools.training", description=__doc__)
    parser.add_argument("--batches", type=int, default=25000, help=f"of {optimiser.BATCH} games")
    parser.add_argument("--resume", action="store_true", help="start from the networks that ship")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    networks = compiled.shipped() if options.resume else compiled.Networks()
    notebook = {n: layer.copy() for n, layer in networks.layers.items() if "notebook" in n}
    progress = np.linspace(0, 1, options.batches)
    for batch, rivals in enumerate(
        learning.train(optimiser.with_critic(networks, random), random, progress, []), 1
    ):
        if batch % REPORT_EVERY == 0:
            print(f"batch {batch}: {report(networks, rivals, random)}", flush=True)
    for name, layer in notebook.items():  # It has just been reading nobody but the expert.
        networks.layers[name][:] = layer
    networks = optimiser.with_critic(networks, random)
    learning.train_notebook(networks, random, np.linspace(0, 1, options.batches // 2))
    networks.save(compiled.SHIPPED)
