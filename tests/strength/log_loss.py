"""How much better `beliefs` is than knowing only one's own card."""

from dataclasses import replace
from math import log
from statistics import fmean, stdev

from carats.rules import ROUNDS
from carats.strategies.advice import beliefs
from tests.strength.matches import games


def gains(style, count, seed):
    """After each round, the share by which the log loss is lower, and its 95% interval.

    All four seats play in this style, and each is asked about the other three.
    """
    by_round = [[] for _ in ROUNDS]
    for _, _, game, bots in games(style, [style] * 3, count, seed, repeats=1):
        cards = [game.view(seat).valuation for seat in game.state.seats]
        for samples, views in zip(by_round, _views_after_each_round(game, bots), strict=True):
            # A card that was peeked at counts on neither side.
            ratios = [
                -log(odds[cards[owner]]) / log(len(view.unseen))
                for view in views
                for owner, (colour, odds) in enumerate(beliefs(view).items())
                if colour not in view.known
            ]
            samples.append(1 - fmean(ratios))
    return list(map(_with_interval, by_round))


def _views_after_each_round(game, bots):
    while (before := game.state).actors:
        for seat in before.actors:
            game.play(seat, bots[seat].choose(game.view(seat)))
        if game.state.round > before.round or not game.state.actors:
            # The last sale turns the cards up, and that must not count as reading them.
            hidden = game.state._replace(valuations=before.valuations)
            yield [replace(game.view(seat), state=hidden) for seat in before.seats]


def _with_interval(samples):
    mean, reach = fmean(samples), 1.96 * stdev(samples) / len(samples) ** 0.5
    return mean, mean - reach, mean + reach
