"""Changing only what a seat may not know never changes its view or its moves."""

import pickle
from copy import copy
from random import Random

import pytest

from carats import Game, Phase
from carats.client.bots import json_data
from carats.strategies import BUILT_IN, advice, reading
from tests.game.strategies.games import EVERYTHING, positions


def with_other_secrets(game, seat, random):
    """The same public game, with every card that `seat` has not seen dealt afresh."""
    state, twin = game.state, copy(game)
    seats = len(state.seats)
    seen = {seat, *(target for who, target in state.peeks if who == seat)}
    seen |= {other for other in state.seats if state.valuations[other] is not None}
    seen |= set(range(seats, seats + len(state.spares)))
    hidden = [value for place, value in enumerate(game._valuations) if place not in seen]
    random.shuffle(hidden)
    twin._valuations = [
        v if place in seen else hidden.pop() for place, v in enumerate(game._valuations)
    ]
    cards = sorted(set(range(len(state.rules.deck))) - state.spent - set(game._hands[seat]))
    random.shuffle(cards)
    twin._hands = [
        hand if other == seat else tuple(cards.pop() for _ in hand)
        for other, hand in enumerate(game._hands)
    ]
    return twin


def test_other_seats_secrets_never_change_a_view():
    random, changed, phases = Random(1), 0, set()
    for game in positions(EVERYTHING, 4, "random", leavers=1):
        for seat in game.state.seats:
            twin = with_other_secrets(game, seat, random)
            changed += twin._valuations[:4] != game._valuations[:4]
            phases.add(game.state.phase)
            views = game.view(seat), twin.view(seat)
            assert pickle.dumps(views[0]) == pickle.dumps(views[1])
            assert json_data.view_to_data(views[0]) == json_data.view_to_data(views[1])
    assert changed > 20
    assert phases >= {Phase.OPTION, Phase.LOT, Phase.CLOSE, Phase.GRIDS}


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_a_bot_learns_nothing_from_the_other_bots_in_its_process(strategy):
    """Between its moves, the other seats think about their own secrets: true ones, then false."""
    game, random, asked = Game(3, 1, EVERYTHING), Random(1), []
    while game.state.actors:
        if 0 in game.state.actors:
            asked.append([copy(game), with_other_secrets(game, 0, random)])
            asked[-1][0]._hands = game._hands
        for seat in game.actors:
            game.play(seat, random.choice(game.view(seat).legal_moves))

    def moves_in(world):
        """Seat 0's moves, with the same public game throughout and one world's secrets."""
        forget_readings()
        for games in asked:
            for other in (1, 2):
                view = games[world].view(other)
                advice.beliefs(view)
                if view.legal_moves:
                    BUILT_IN[strategy](Random(3)).choose(view)
            yield BUILT_IN[strategy](Random(2)).choose(games[world].view(0))

    assert sum(true._valuations[1:3] != false._valuations[1:3] for true, false in asked) > 5
    assert list(moves_in(0)) == list(moves_in(1))


def forget_readings():
    reading._after.cache_clear()
    reading._opening.cache_clear()


def test_nothing_passes_between_experts_through_the_reading_that_they_share():
    played = []
    for game in positions(EVERYTHING, 3, 1, "expert"):
        for view in map(game.view, game.state.actors):
            played.append((view, BUILT_IN["expert"](Random(2)).choose(view)))
    for view, move in played:
        forget_readings()
        assert BUILT_IN["expert"](Random(2)).choose(view) == move
