"""The training loops: for the expert among its population, and for the notebook's network."""

from functools import partial

import numpy as np

from tests.tools.training import compiled, exploiters, population
from tests.tools.training.compiled import LEARNS_NETWORKS, SEATS, STYLE
from tests.tools.training.optimiser import BATCH, Optimiser, pace_at
from tests.tools.training.population import TEMPERATURE

_POOL = 128
_SEARCH_EVERY, _CHALLENGE_EVERY = 400, 2000  # Batches.
_KEPT_FROM_A_SEARCH = 6
# The kinds of table: a share of the games, who has one seat, and who has each of the others.
_EXPERT_TABLES = (
    (0.14, "shaper", "learner"),
    (0.13, "challenger", "learner"),
    (0.09, "new rules", "learner"),
    (0.09, "old rules", "learner"),
    (0.05, "eccentric", "learner"),
    (0.04, "learner", "anyone"),
    (0.04, "learner", "released"),
    (0.14, "learner", "released amateur"),
    (0.07, "learner", "amateur"),
    (0.03, "learner", "reader"),
    (0.04, "learner", "aimless"),
    (0.04, "learner", "steady"),
    (0.03, "learner", "weaker"),
    (0.07, "learner", "script"),
)
_NOTEBOOK_TABLES = (
    (0.53, "expert", "released"),
    (0.02, "expert", "reader"),
    (0.09, "eccentric", "expert"),
    (0.08, "anyone", "anyone"),
    (0.10, "expert", "weaker"),
    (0.15, "expert", "script"),
    (0.03, "expert", "aimless"),
)


def _pools(random, temperature):
    """Draw `_POOL` styles of each kind of player that does not change during the training."""
    learner = {"learns": LEARNS_NETWORKS, "peeking": 0.004, "insuring": 0.06}
    draws = {
        "learner": partial(population.expert, temperature=temperature, **learner),
        "expert": partial(population.expert, temperature=temperature),
        "eccentric": partial(population.eccentric, temperature=temperature),
        "released": population.released_expert,
        "released amateur": population.released_amateur,
        "amateur": partial(population.built_in, "amateur"),
        "reader": partial(population.built_in, "reader"),
        "weaker": population.weaker_bot,
        "script": population.script,
        "aimless": population.aimless,
        "steady": population.steady,
        "shaper": population.shaper,
    }
    pools = {
        name: np.concatenate([draw(random) for _ in range(_POOL)]) for name, draw in draws.items()
    }
    mixed = ("expert", "eccentric", "released", "amateur", "weaker", "script")
    return pools | {"anyone": np.concatenate([pools[name] for name in mixed])}


def _seated(random, pools, tables):
    """Draw a batch of games. Returns its fixtures, all the styles, and the kind of each style."""
    styles = np.concatenate(list(pools.values()), dtype=STYLE)
    kinds = np.repeat(list(pools), [len(pool) for pool in pools.values()])
    numbers = {name: np.flatnonzero(kinds == name) for name in pools}
    fixtures = population.varied_fixtures(random, BATCH)
    shares, ones, rests = map(np.array, zip(*tables, strict=True))
    drawn = random.choice(len(tables), BATCH, p=shares)
    others = np.array([random.choice(numbers[rest], SEATS) for rest in rests[drawn]])
    alike = (rests[drawn] == "script") & (random.random(BATCH) < 0.7)
    others[alike] = others[alike, :1]
    heroes = [random.choice(numbers[one]) for one in ones[drawn]]
    population.one_against_the_rest(fixtures, heroes, others)
    return fixtures, styles, kinds


def train(networks, random, progress, challengers):
    """Train for as long as `progress` goes on yielding the share of the run that is done.

    Every so often, the fixed rules that do best against the expert join its population, and a new
    best response joins `challengers`. After each batch, this yields the recent win rates of the
    challengers and of the newest rules.
    """
    optimiser, recent = Optimiser(networks), {"challenger": 0.25, "new rules": 0.25}
    # What a challenger does counts for more in the guarded reading, and not at all in the bold.
    weights = {"guarded_weight": 2, "notebook_weight": 0}
    found = {"challenger": population.style(player=compiled.CHALLENGER, **weights)}
    found["new rules"] = found["old rules"] = population.style()
    for step, done in enumerate(progress):
        if step % 100 == 0:
            pools = _pools(random, TEMPERATURE * (1 + max(0, 1 - done / 0.7)))
        if step % _SEARCH_EVERY == 100:
            best = exploiters.climb(networks, random, 130)[:_KEPT_FROM_A_SEARCH]
            for name, weight in weights.items():
                best[name] = weight
            found["new rules"] = best
            found["old rules"] = np.concatenate([found["old rules"], best])
        if step % _CHALLENGE_EVERY == _CHALLENGE_EVERY - 1 and done < 0.95:
            challengers.append(exploiters.best_response(networks, random, 300))
        fixtures, styles, kinds = _seated(random, pools | found, _EXPERT_TABLES)
        seated = kinds[fixtures["styles"]]
        # A shaper reads with the notebook's network, which learns to read the expert meanwhile.
        fixtures["has_notebook"] = (seated == "shaper").any(1)
        rivals = challengers or [networks]
        challenger = rivals[-1 if random.random() < 0.4 else random.integers(len(rivals))]
        slopes = (optimiser.slope, None), np.zeros(len(styles), STYLE)
        wins = compiled.play(fixtures, styles, networks, challenger, *slopes)["win"]
        optimiser.step(pace_at(done))
        wins *= fixtures["seats"][:, None] / 4
        for kind in recent:
            recent[kind] += (wins[seated == kind] - recent[kind]).sum() / 2000
        yield tuple(recent.values())


def train_notebook(networks, random, progress):
    """Train the notebook's network alone, on players who mostly do not try to mislead it."""
    optimiser = Optimiser(networks, only="notebook")
    for step, done in enumerate(progress):
        if step % 100 == 0:
            pools = _pools(random, TEMPERATURE)
        fixtures, styles, _ = _seated(random, pools, _NOTEBOOK_TABLES)
        fixtures["has_notebook"] = 1
        compiled.play(fixtures, styles, networks, None, (optimiser.slope, None))
        optimiser.step(pace_at(done))
