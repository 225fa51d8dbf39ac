"""Print the tables of docs/opponents.md. Needs numpy, and git with the project's history."""

import argparse
from functools import partial

from carats import Rules
from carats.rules import EXTENSIONS
from carats.strategies import BUILT_IN, LEVELS
from tests.game.strategies import strangers
from tests.strength import best_response, log_loss
from tests.strength.exploiters import FALSE_BIDS, READINGS, Exploiter, Plan, fixed_reading
from tests.strength.matches import win_rate
from tests.strength.release import Released

EXPERT, STEADY, RANDOM = (BUILT_IN[name] for name in ("expert", "steady", "random"))
RELEASED = {f"the release's {n}": partial(Released, n) for n in ("expert", "reader", "bluffer")}
OLD_EXPERT = RELEASED["the release's expert"]
STRANGERS = {
    style.__name__: lambda _, style=style: style() for style in strangers.Stranger.__subclasses__()
}
_TUNING_SHARE = 8  # Each trial of a best response has this many times fewer games.


def per_cent(estimate):
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * figure for figure in estimate))


def wins(hero, opponent, games, seed, seats=4, rules=None):
    return per_cent(win_rate(hero, [opponent] * (seats - 1), games, seed, rules))


def tuned_wins(target, games, seed):
    plan = best_response.tuned_against(target, max(4, games // _TUNING_SHARE))
    return wins(partial(Exploiter, plan), target, games, seed)


def belief_gains(style, games, seed):
    return " | ".join(map(per_cent, log_loss.gains(style, games, seed)))


def rows():
    """Each row's name, and what measures it from a number of games and a seed."""
    for name, opponent in {"steady": STEADY, "random": RANDOM, **RELEASED, **STRANGERS}.items():
        yield f"wins: expert against {name}", partial(wins, EXPERT, opponent)
    yield "wins: steady against random", partial(wins, STEADY, RANDOM)
    tables = {
        "3 seats": {"seats": 3},
        "6 seats": {"seats": 6},
        "all extensions": {"rules": Rules(extensions=EXTENSIONS)},
    }
    for name, table in tables.items():
        yield f"tables: {name}, the release's expert", partial(wins, EXPERT, OLD_EXPERT, **table)
        yield f"tables: {name}, steady", partial(wins, EXPERT, STEADY, **table)
    for level, [name] in LEVELS.items():
        yield f"levels: steady at {level}", partial(wins, STEADY, BUILT_IN[name])
    plans = {f"reads {name}": Plan(reading=fixed_reading(way)) for name, way in READINGS.items()}
    plans |= {name: Plan(false_bids=bids) for name, bids in FALSE_BIDS.items()}
    for name, plan in plans.items():
        yield f"exploiters: {name}", partial(wins, partial(Exploiter, plan), EXPERT)
    yield "exploiters: best response", partial(tuned_wins, EXPERT)
    yield "exploiters: the same method against the release", partial(tuned_wins, OLD_EXPERT)
    for name, style in (BUILT_IN | RELEASED | STRANGERS).items():
        yield f"beliefs: {name}", partial(belief_gains, style)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.strength", description=__doc__)
    parser.add_argument("words", nargs="*", help="measure only the rows whose names have one")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", default="final")
    options = parser.parse_args()
    for name, measure in rows():
        if any(word in name for word in options.words or [""]):
            print(f"| {name} | {measure(options.games, options.seed)} |", flush=True)
