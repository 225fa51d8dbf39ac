import pytest

from carats import Game, IllegalMove
from carats.strategies import make
from tests.game.strategies.games import EVERYTHING

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, render_test, seed_test

from carats.pettingzoo import env


# PettingZoo remarks on any observation with a mask, unless the game is one of its own.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize("table", [{}, {"seats": 3}, {"seats": 6, "rules": EVERYTHING}])
def test_pettingzoos_own_tests_pass(table):
    api_test(env(**table), num_cycles=100)
    seed_test(lambda: env(**table), num_cycles=100)


def test_it_narrates():
    render_test(env)
    table = env(render_mode="ansi")
    table.reset(seed=1)
    assert "is the seller" in table.render()
    assert table.render() == ""


def test_it_plays_the_game_of_its_seed_and_rewards_the_winner():
    table, game, rewards = env(rules=EVERYTHING), Game(4, 3, EVERYTHING), []
    bot, encoder = make("steady", 1), table.unwrapped.encoder
    table.reset(seed=3)
    for agent in table.agent_iter():
        observation, reward, over, _, info = table.last()
        if over:
            rewards.append((agent, reward, info["score"]))
            table.step(None)
            continue
        view = game.view(game.actors[0])
        assert agent == f"player_{view.seat}"
        allowed = {encoder.moves[number] for number in observation["action_mask"].nonzero()[0]}
        assert allowed == set(view.legal_moves)
        for wrong in (-1, len(encoder.moves), observation["action_mask"].argmin()):
            with pytest.raises(IllegalMove):
                table.step(wrong)
        move = bot.choose(view)
        table.step(encoder.numbers[move])
        game.play(view.seat, move)
    (winner,) = game.result.winners
    assert sorted(rewards) == [(f"player_{s}", s == winner, game.scores[s]) for s in range(4)]
