"""The training loops: for the expert, for a challenger of one fixed bot, and for the notebook."""

from functools import partial

import numpy as np

from carats.strategies.evaluation import Character
from tests.tools.training import compiled, population
from tests.tools.training.compiled import LEARNS_NETWORKS, LEARNS_RULES, SEATS, STYLE, Networks

TEMPERATURE = Character().temperature
BATCH = 128
_READER = ("notice", "remember", "conclude")
_EXPLOITERS, _POOL = 16, 128
_CHALLENGE_EVERY = 1500  # Batches.
# The kinds of table: a share of the games, who has one seat, and who has each of the others.
_EXPERT_TABLES = (
    (0.20, "shaper", "learner"),
    (0.15, "challenger", "learner"),
    (0.06, "exploiter", "learner"),
    (0.03, "eccentric", "learner"),
    (0.04, "learner", "learner"),
    (0.08, "learner", "anyone"),
    (0.07, "learner", "released"),
    (0.14, "learner", "amateur"),
    (0.07, "learner", "reader"),
    (0.05, "learner", "aimless"),
    (0.04, "learner", "weaker"),
    (0.07, "learner", "script"),
)
_NOTEBOOK_TABLES = (
    (0.55, "expert", "released"),
    (0.09, "eccentric", "expert"),
    (0.08, "anyone", "anyone"),
    (0.10, "expert", "weaker"),
    (0.15, "expert", "script"),
    (0.03, "expert", "aimless"),
)


def untrained(random):
    """The last layers start at 0, so the first games go by the scores' built-in estimates."""
    return with_critic(Networks(), random)


def with_critic(networks, random):
    """Give random weights to the inner layers that have none: for those that ship, the critic's."""
    for layer in networks.layers.values():
        if layer.shape[1] > 32 and not layer.any():
            layer[:-1] = random.normal(0, len(layer) ** -0.5, layer[:-1].shape)
    return networks


class Optimiser:
    """SOAP: Adam in the eigenbasis of each layer's gradients, which needs far fewer games."""

    def __init__(self, networks, only=""):
        """Only the layers whose names start with `only` are changed."""
        self._layers = {n: layer for n, layer in networks.layers.items() if n.startswith(only)}
        self.slope, self._steps = Networks(), 0
        self._moments = {
            name: [np.zeros_like(layer), np.zeros_like(layer)]
            for name, layer in networks.layers.items()
        }
        self._spreads, self._bases = (
            {
                name: [scale * np.eye(size, dtype=np.float32) for size in layer.shape]
                for name, layer in networks.layers.items()
            }
            for scale in (1e-6, 1)
        )

    def step(self, pace):
        """Climb the gradient in `slope`, and clear it. `pace` is the share of the full step."""
        self._steps += 1
        warmed = min(1, self._steps / 100) * (1 - 0.99**self._steps) ** 0.5
        for name, layer in self._layers.items():
            slope, (first, second) = self.slope.layers[name] / BATCH, self._moments[name]
            if not slope.any():
                continue
            left, right = self._bases[name]
            first += 0.1 * (slope - first)
            second += 0.01 * ((left.T @ slope @ right) ** 2 - second)
            change = left @ ((left.T @ first @ right) / (np.sqrt(second) + 1e-5)) @ right.T
            rate = pace * (3e-3 if name.endswith(_READER) or name.startswith("critic") else 1.5e-3)
            layer += warmed * rate * (change - 0.01 * layer) * slope.any(axis=0)
            if self._steps % 2:
                self._follow(name, slope)
        self.slope.weights[:] = 0

    def _follow(self, name, slope):
        for side, product in enumerate((slope @ slope.T, slope.T @ slope)):
            spread = self._spreads[name][side]
            spread += 0.02 * (product - spread)
            if self._steps % 40 == 1:  # One step of power iteration keeps the axes in their order.
                turned = spread.astype(float) @ self._bases[name][side]
                turned += 1e-6 * np.trace(spread) / len(spread) * self._bases[name][side]
                self._bases[name][side] = np.linalg.qr(turned)[0].astype(np.float32)


class Exploiters:
    """Copies of the expert with fixed rules on top, which climb towards whatever beats it.

    From time to time the one that wins least starts again from random rules.
    """

    def __init__(self, random, count):
        self._random = random
        self.styles = np.concatenate([self._fresh() for _ in range(count)])
        self._squares = np.ones_like(self.styles["rules"])
        self.wins, self._ages = np.full(count, 0.25), np.zeros(count)

    def _fresh(self):
        rules = population.random_rules(self._random, self._random.choice((2, 6, 12)))
        return population.style(learns=LEARNS_RULES, rules=rules, notebook_weight=0.2)

    def learn(self, slopes, numbers, wins, rate=0.15):
        """`numbers` says which exploiter had each of these wins, as a share at four seats."""
        self._squares += 0.02 * (slopes["rules"] ** 2 - self._squares)
        self.styles["rules"] += rate * slopes["rules"] / np.sqrt(self._squares + 0.01)
        for number, win in zip(numbers, wins, strict=True):
            self.wins[number] += (win - self.wins[number]) / 600
            self._ages[number] += 1

    def replace_weakest(self):
        weakest = np.argmin(self.wins + (self._ages < 1000))
        self.styles[weakest] = self._fresh()[0]
        self.wins[weakest], self._ages[weakest] = 0.25, 0


def _pace(done):
    return min(1, 0.03 + 1.3 * (1 - done))


def _pools(random, temperature):
    """Draw `_POOL` styles of each kind of player that does not change during the training."""
    learner = {"learns": LEARNS_NETWORKS, "peeking": 0.004, "insuring": 0.02}
    draws = {
        "learner": partial(population.expert, temperature=temperature, **learner),
        "expert": partial(population.expert, temperature=temperature),
        "eccentric": partial(population.eccentric, temperature=temperature),
        "released": population.released_expert,
        "amateur": partial(population.built_in, "amateur"),
        "reader": partial(population.built_in, "reader"),
        "weaker": population.weaker_bot,
        "script": population.script,
        "aimless": population.aimless,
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

    Every so often, a new best response to the expert joins `challengers`, and stays as it is. After
    each batch, this yields the recent win rates of the challengers and of the best exploiter.
    """
    optimiser, exploiters = Optimiser(networks), Exploiters(random, _EXPLOITERS)
    challenger_wins = 0.25
    # What a challenger does counts for more in the guarded reading, and not at all in the bold.
    rival = population.style(player=compiled.CHALLENGER, guarded_weight=2, notebook_weight=0)
    for step, done in enumerate(progress):
        temperature = TEMPERATURE * (1 + max(0, 1 - done / 0.7))
        if step % 100 == 0:
            pools = _pools(random, temperature)
            exploiters.styles["temperature"] = temperature
            exploiters.replace_weakest()
        if step % _CHALLENGE_EVERY == _CHALLENGE_EVERY - 1 and done < 0.95:
            target = partial(population.expert, temperature=TEMPERATURE)
            challengers.append(best_response(networks, target, random, np.linspace(0, 1, 300)))
        pools |= {"challenger": rival, "exploiter": exploiters.styles}
        fixtures, styles, kinds = _seated(random, pools, _EXPERT_TABLES)
        seated = kinds[fixtures["styles"]]
        # A shaper reads with the notebook's network, which learns to read the expert meanwhile.
        fixtures["has_notebook"] = (seated == "shaper").any(1)
        rivals = challengers or [networks]
        challenger = rivals[-1 if random.random() < 0.4 else random.integers(len(rivals))]
        slopes, rules = (optimiser.slope, None), np.zeros(len(styles), STYLE)
        wins = compiled.play(fixtures, styles, networks, challenger, slopes, rules)["win"]
        optimiser.step(_pace(done))
        wins *= fixtures["seats"][:, None] / 4
        exploiting = seated == "exploiter"
        numbers = fixtures["styles"][exploiting] - len(styles) + _EXPLOITERS
        exploiters.learn(rules[-_EXPLOITERS:], numbers, wins[exploiting])
        challenger_wins += (wins[seated == "challenger"] - challenger_wins).sum() / 4000
        yield challenger_wins, exploiters.wins.max()


def train_notebook(networks, random, progress):
    """Train the notebook's network alone, on players who mostly do not try to mislead it."""
    optimiser = Optimiser(networks, only="notebook")
    for step, done in enumerate(progress):
        if step % 100 == 0:
            pools = _pools(random, TEMPERATURE)
        fixtures, styles, _ = _seated(random, pools, _NOTEBOOK_TABLES)
        fixtures["has_notebook"] = 1
        compiled.play(fixtures, styles, networks, None, (optimiser.slope, None))
        optimiser.step(_pace(done))


def best_response(networks, target, random, progress):
    """Train a copy of the networks against a table of one fixed bot, and return it.

    The copy learns to read that bot alone, and is told all that the bot believes.
    """
    challenger = with_critic(networks.copy(), random)
    optimiser = Optimiser(challenger)
    targets = np.concatenate([target(random) for _ in range(_POOL)])
    for done in progress:
        hero = population.style(
            temperature=2 - 1.5 * done, player=compiled.CHALLENGER, learns=LEARNS_NETWORKS
        )
        styles, fixtures = np.concatenate([targets, hero]), population.fixtures(random, BATCH)
        others = random.integers(_POOL, size=(BATCH, SEATS))
        population.one_against_the_rest(fixtures, _POOL, others)
        slopes = np.zeros(len(styles), STYLE)
        compiled.play(fixtures, styles, networks, challenger, (None, optimiser.slope), slopes)
        optimiser.step(_pace(done))
    return challenger
