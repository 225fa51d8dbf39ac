import pickle
import random
import subprocess
import sys
from copy import copy, deepcopy

import pytest

from carats import Bid, CaratsError, Game, IllegalMove, Items, Offer, Phase, Rules
from carats.strategies import BUILT_IN, make
from tests.game.setups import card, total
from tests.game.strategies.games import EVERYTHING, positions


def views(game):
    return [game.view(seat) for seat in game.state.seats]


def finished(game):
    game.play_out([make("random", seat) for seat in game.state.seats])
    return game.state


def sealed_sale():
    game = Game.arrange(4, 1, hands={0: [card("2 own")]})
    game.play(0, Offer(card("2 own"), Items(red=2)))
    return game


def test_importing_the_package_is_enough():
    code = "import carats; carats.Game(3).play_out([carats.strategies.make('random')] * 3)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_seed_repeats_a_game_and_so_does_the_random_module():
    assert finished(Game(5, 1)) == finished(Game(5, seed=1)) != finished(Game(5, 2))
    random.seed(1)
    first, second = views(Game(4)), views(Game(4))
    random.seed(1)
    assert views(Game(4)) == first != second


@pytest.mark.parametrize("phase", [Phase.SEALED_BIDS, Phase.GRIDS])
def test_sealed_choices_are_kept_back_until_all_are_in(phase):
    game = next(game for game in positions(EVERYTHING, 4, 1) if game.state.phase is phase)
    before, actors, in_order = views(game), game.actors, game.copy()
    moves = {seat: before[seat].legal_moves[seat] for seat in actors}
    for done, seat in enumerate(reversed(actors), 1):
        assert game.state == before[0].state
        assert game.view(seat) == before[seat]
        game.play(seat, moves[seat])
        if done < len(actors):
            assert game.actors == actors[:-done]
            assert (game.view(seat).sealed, game.view(seat).legal_moves) == (moves[seat], ())
            with pytest.raises(IllegalMove, match="not your move"):
                game.play(seat, moves[seat])
    for seat in actors:
        in_order.play(seat, moves[seat])
    assert game.state == in_order.state != before[0].state


@pytest.mark.parametrize(
    ("seat", "move"),
    [
        (0, Bid(Items(blue=1))),
        (-1, Bid(Items(blue=1))),
        (1, Bid(Items(red=2))),
        (1, Bid(Items(purple=1))),
        (1, Offer(0, Items(blue=2))),
        (1, "pass"),
        (1, None),
    ],
)
def test_an_illegal_move_is_refused_at_once_and_changes_nothing(seat, move):
    game = sealed_sale()
    with pytest.raises(IllegalMove):
        game.play(seat, move)
    assert (views(game), game.actors) == (views(sealed_sale()), (1, 2, 3))


@pytest.mark.parametrize(
    "twin", [Game.copy, copy, deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_goes_its_own_way_with_the_same_luck(twin):
    game = next(game for game in positions(EVERYTHING, 4, 1) if len(game.actors) > 1)
    game.play(game.actors[0], game.view(game.actors[0]).legal_moves[0])
    before = views(game), game.actors
    end = finished(twin(game))
    assert (views(game), game.actors) == before
    assert finished(game) == end


def test_scores_stand_at_any_moment_and_bots_are_told_the_last():
    told = []

    class Listener:
        choose = make("steady", 1).choose

        def on_result(self, view, result):
            told.append((view.seat, view.state.valuations, result.scores))

    game = Game.arrange(3, valuations=[30, -5, 0], holdings={0: Items(red=2, gold=1)})
    assert (game.scores, game.is_over) == ((70, 175, 175), False)
    result = game.play_out([make("steady"), Listener(), make("steady")])
    assert (game.is_over, game.actors, game.result) == (True, (), result)
    assert told == [(1, (30, -5, 0), game.scores)]
    with pytest.raises(IllegalMove, match="over"):
        game.play(0, Bid(Items(red=1)))


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_every_built_in_bot_finishes_an_arranged_game(strategy):
    holdings = {2: Items(red=20, gold=1), 3: Items()}
    game = Game.arrange(
        4, 1, EVERYTHING, round=1, seller=2, valuations={2: -30}, hands={2: [7]}, holdings=holdings
    )
    view = game.view(2)
    assert (game.actors, view.state.round, len(view.state.spares)) == ((2,), 1, 2)
    assert (view.valuation, view.holdings, len(view.hand)) == (-30, holdings[2], 2)
    assert 7 in view.hand
    assert total(game.state) == total(Game(4).state)
    assert [len(view.hand) for view in views(Game.sample(view))] == [2] * 4
    game.play_out([make(strategy, seat) for seat in range(4)])
    assert len(game.state.spent) == 12


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda: Game(2), "3 to 6 players"),
        (lambda: Game(7), "3 to 6 players"),
        (lambda: Game(4, rules=Rules(extensions=("ratngs",))), "did you mean 'ratings'"),
        (lambda: Game(4).view(-1), "seats are 0 to 3"),
        (lambda: make("stedy"), "did you mean 'steady'"),
        (lambda: Game.arrange(4, seller=4), "seats are 0 to 3"),
        (lambda: Game.arrange(4, round=3), "no round 3"),
        (lambda: Game.arrange(4, valuations={0: 7}), "no valuation 7"),
        (lambda: Game.arrange(4, valuations={0: 5, 1: 5}), "5 is given twice"),
        (lambda: Game.arrange(4, hands={0: [1], 1: [1]}), "1 is given twice"),
        (lambda: Game.arrange(4, round=2, hands={0: [1, 2]}), "has 1 card"),
        (lambda: Game.arrange(4, holdings={0: Items(red=26)}), "25 red"),
        (lambda: Game.arrange(4, holdings={0: Items(white=1)}), "0 white"),
        (lambda: Game.arrange(4, holdings={0: Items(red=-1)}), "negative"),
    ],
)
def test_a_mistake_is_explained(mistake, reason):
    with pytest.raises(CaratsError, match=reason):
        mistake()
