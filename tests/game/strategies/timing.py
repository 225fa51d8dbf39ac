"""Time the expert at six seats: `python -m tests.game.strategies.timing`. Not a test."""

from statistics import quantiles
from time import process_time

from carats.strategies import make, reading
from carats.strategies.advice import beliefs, hint
from tests.game.strategies.games import EVERYTHING, positions

GAMES = 10


def milliseconds(advise, views, *, fresh):
    times = []
    for view in views:
        if fresh:
            reading._after.cache_clear()
        began = process_time()
        advise(view)
        times.append(1000 * (process_time() - began))
    return f"99th percentile {quantiles(times, n=100)[-1]:.1f} ms, worst {max(times):.1f} ms"


if __name__ == "__main__":
    expert = make("expert", 0)
    views = [
        game.view(seat)
        for seed in range(GAMES)
        for game in positions(EVERYTHING, 6, seed, "expert")
        for seat in game.state.actors
    ]
    print(f"CPU time for {len(views)} decisions at six seats, with all extensions")
    print("move, in play:", milliseconds(expert.choose, views, fresh=False))
    print("move, reading the whole game afresh:", milliseconds(expert.choose, views, fresh=True))
    print("hint, likewise:", milliseconds(hint, views, fresh=True))
    print("beliefs, likewise:", milliseconds(beliefs, views, fresh=True))
