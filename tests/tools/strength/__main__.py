"""Print the rows of docs/figures.md. Needs numpy, a C compiler, and git with the history.

Rows are played in `carats.Game`, against the product's own bots or those of release 1.1. Only a
challenger is compiled, and the search or the training that finds it. The rows that start with
"compiled" repeat some of those wholly in the trainer's copy of the game, fifty times as fast.
"""

import argparse
import os
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are too small to share out.

import numpy as np

from carats import Insure, Peek, Rules, SellToBank, TakeOption
from carats.rules import EXTENSIONS
from carats.strategies import BUILT_IN, LEVELS
from tests.game.strategies.strangers import Gambler, Liar, Miser, Moody, PokerFace, Spy
from tests.tools.strength.matches import Abstainer, win_rate, win_rate_and_beliefs
from tests.tools.strength.newcomers import Copycat, Spoiler
from tests.tools.strength.release import Released
from tests.tools.training import compiled, exploiters, population

EXPERT, STEADY = BUILT_IN["expert"], BUILT_IN["steady"]
OLD_EXPERT = partial(Released, "expert")
OPPONENTS = {
    "1.1 expert": OLD_EXPERT,
    "1.1 amateur": partial(Released, "amateur"),
    "1.1 bluffer": partial(Released, "bluffer"),
    **{name: BUILT_IN[name] for name in ("steady", "amateur", "random", "reader", "bluffer")},
    **{
        style.__name__: lambda _, style=style: style()
        for style in (Spy, Miser, PokerFace, Moody, Gambler, Liar, Copycat, Spoiler)
    },
}
TABLES = {
    "3 seats": {"seats": 3},
    "6 seats": {"seats": 6},
    "all extensions": {"rules": Rules(extensions=EXTENSIONS)},
}
ABSTENTIONS = {
    "insurance": (Insure, Rules(extensions=("insurance",))),
    "options": (TakeOption, Rules(extensions=("options",))),
    "the bank": (SellToBank, None),
    "peeks": (Peek, None),
}
SEARCH_BATCHES, RESPONSE_BATCHES, MATCHES = 200, 500, 50


def per_cent(estimate):
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * figure for figure in estimate))


def wins(hero, opponent, games, seed, seats=4, rules=None):
    return per_cent(win_rate(hero, [opponent] * (seats - 1), games, seed, rules))


def wins_and_beliefs(hero, opponent, games, seed):
    return " | ".join(map(per_cent, win_rate_and_beliefs(hero, [opponent] * 3, games, seed)))


def searched_wins(target, games, seed):
    networks, random = compiled.shipped(), np.random.default_rng(list(seed.encode()))
    style = exploiters.search(networks, random, SEARCH_BATCHES)
    if target is None:
        return compiled_wins(lambda _: style, population.expert, games, seed)
    styles = np.concatenate([style, population.style()])
    return wins(partial(compiled.CompiledBot, styles, networks, None), target, games, seed)


def response_wins(compiled_target, target, games, seed):
    """Train a best response, and play it against `target`, or with None, in the compiled game."""
    networks, random = compiled.shipped(), np.random.default_rng(list(seed.encode()))
    challenger = exploiters.best_response(networks, random, RESPONSE_BATCHES, compiled_target)
    style = population.style(player=compiled.CHALLENGER, temperature=exploiters.TEMPERATURE)
    if target is None:
        return compiled_wins(lambda _: style, compiled_target, games, seed, challenger=challenger)
    styles = np.concatenate([style, compiled_target(random)])
    return wins(partial(compiled.CompiledBot, styles, networks, challenger), target, games, seed)


def compiled_wins(hero, other, games, seed, **settings):
    """Return the hero's win rate in the compiled game, with its 95% interval.

    One match draws only a few characters for its bots, so the games are split into many matches.
    """
    random, networks = np.random.default_rng(list(f"{seed} compiled".encode())), compiled.shipped()
    match = partial(population.match, random, hero, other, -(-games // MATCHES), networks)
    rates = np.array([match(**settings)[0]["win"].mean() for _ in range(MATCHES)])
    rate, reach = rates.mean(), 2.01 * rates.std(ddof=1) / MATCHES**0.5  # Student's t.
    return per_cent((rate, rate - reach, rate + reach))


def compiled_rows():
    expert, old = population.expert, population.released_expert
    for seats in (3, 6):
        yield f"tables: {seats} seats", partial(compiled_wins, expert, old, seats=seats)
    for level, [name] in LEVELS.items():
        bot = partial(population.built_in, name)
        yield f"levels: steady at {level}", partial(compiled_wins, population.steady, bot)
    yield "against steady", partial(compiled_wins, expert, population.steady)
    yield "against amateur", partial(compiled_wins, expert, partial(population.built_in, "amateur"))
    yield "fixed rules", partial(searched_wins, None)
    yield "against 1.1 amateur", partial(compiled_wins, expert, population.released_amateur)
    for name, flag, settings in (
        ("insurance", compiled.NO_INSURANCE, {"has_insurance": 1}),
        ("options", compiled.NO_OPTIONS, {"has_options": 1}),
        ("the bank", compiled.NO_BANK, {}),
        ("peeks", compiled.NO_PEEKS, {}),
    ):
        hero = partial(population.expert, abstains=flag)
        yield f"without {name}", partial(compiled_wins, hero, expert, **settings)
    yield "shaper", partial(compiled_wins, population.shaper, expert, has_notebook=1)
    yield "response to expert", partial(response_wins, expert, None)
    yield "response to 1.1", partial(response_wins, old, None)


def rows():
    """Each row's name, and what measures it from a number of games and a seed."""
    for name, opponent in OPPONENTS.items():
        yield f"against {name}", partial(wins_and_beliefs, EXPERT, opponent)
    for name, table in TABLES.items():
        yield f"tables: {name}", partial(wins, EXPERT, OLD_EXPERT, **table)
    for level, [name] in LEVELS.items():
        yield f"levels: steady at {level}", partial(wins, STEADY, BUILT_IN[name])
    for name, (kind, rules) in ABSTENTIONS.items():
        yield f"without {name}", partial(wins, partial(Abstainer, kind), EXPERT, rules=rules)
    yield "fixed rules", partial(searched_wins, EXPERT)
    yield "response to expert", partial(response_wins, population.expert, EXPERT)
    yield "response to 1.1", partial(response_wins, population.released_expert, OLD_EXPERT)
    for name, measure in compiled_rows():
        yield f"compiled {name}", measure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.tools.strength", description=__doc__)
    parser.add_argument("starts", nargs="*", help="measure only the rows whose names start so")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", default="unseen")
    options = parser.parse_args()
    for name, measure in rows():
        if name.startswith(tuple(options.starts) or ""):
            print(f"| {name} | {measure(options.games, options.seed)} |", flush=True)
