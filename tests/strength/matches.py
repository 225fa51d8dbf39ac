"""One bot against a table of others, with the same deals for every bot."""

import random
from fractions import Fraction
from random import Random

from carats import Game
from carats.client.bots.arena_standings import interval


def games(hero, others, count, seed, rules=None, repeats=None):
    """Each game's deal, the hero's seat, the game and its bots. The hero tries every seat."""
    seats = len(others) + 1
    for number in range(count):
        deal, seat = number // (repeats or seats), number % seats
        random.seed(
            f"{seed} game {number}"
        )  # The styles in tests/game/strategies/strangers.py use it.
        makers = [*others[:seat], hero, *others[seat:]]
        bots = [make(Random(f"{seed} {number} {place}")) for place, make in enumerate(makers)]
        yield deal, seat, Game(seats, f"{seed} deal {deal}", rules), bots


def win_rate(hero, others, count, seed, rules=None):
    """The rate and its 95% interval. A shared win is split."""
    deals = {}
    for deal, seat, game, bots in games(hero, others, count, seed, rules):
        winners = game.play_out(bots).winners
        deals.setdefault(deal, []).append(Fraction(seat in winners, len(winners)))
    records = [(sum(wins), len(wins)) for wins in deals.values()]
    return float(sum(wins for wins, _ in records) / count), *interval(records)
