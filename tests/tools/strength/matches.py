"""One bot against a table of others, with the same deals for every bot."""

import random
from fractions import Fraction
from random import Random

from carats import Game
from carats.client.bots.arena_standings import interval
from carats.strategies.evaluation import Outlook
from carats.strategies.networks import chances
from carats.strategies.traders import expert
from tests.tools.strength import log_loss


class Abstainer:
    """The expert, but it never makes a move of this kind if it has another."""

    def __init__(self, kind, random):
        self._kind, self._character, self._random = kind, expert(random).character, random

    def choose(self, view):
        scores = Outlook(view, self._character).scores()
        moves = [move for move in scores if not isinstance(move, self._kind)] or list(scores)
        odds = chances([scores[move] for move in moves], self._character.temperature)
        return self._random.choices(moves, odds)[0]


def games(hero, others, count, seed, rules=None, repeats=None):
    """Each game's deal, the hero's seat, the game and its bots. The hero tries every seat."""
    seats = len(others) + 1
    for number in range(count):
        deal, seat = number // (repeats or seats), number % seats
        random.seed(f"{seed} game {number}")  # For tests/game/strategies/strangers.py.
        makers = [*others[:seat], hero, *others[seat:]]
        bots = [make(Random(f"{seed} {number} {place}")) for place, make in enumerate(makers)]
        yield deal, seat, Game(seats, f"{seed} deal {deal}", rules), bots


def win_rate(hero, others, count, seed, rules=None):
    """The rate and its 95% interval. A shared win is split."""
    return _rate(
        (deal, seat, game.play_out(bots).winners)
        for deal, seat, game, bots in games(hero, others, count, seed, rules)
    )


def win_rate_and_beliefs(hero, others, count, seed):
    """From the same games, also what `beliefs` gains in the hero's seat after each round."""
    finishes, gains = [], []
    for deal, seat, game, bots in games(hero, others, count, seed):
        gains.append(log_loss.gains_by_round(game, bots, [seat]))
        finishes.append((deal, seat, game.play_out(bots).winners))
    return _rate(finishes), *map(log_loss.mean_gain, zip(*gains, strict=True))


def _rate(finishes):
    deals = {}
    for deal, seat, winners in finishes:
        deals.setdefault(deal, []).append(Fraction(seat in winners, len(winners)))
    records = [(sum(wins), len(wins)) for wins in deals.values()]
    won, played = map(sum, zip(*records, strict=True))
    return float(won / played), *interval(records)
