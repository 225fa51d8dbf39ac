"""The compiled copy of the game is the product's game, and the trainer learns."""

import json
import shutil
from random import Random

import pytest

from carats import Game, Peek, Rules
from carats.strategies import make
from carats.strategies.evaluation import Character, Outlook
from carats.strategies.networks import UNIT, Layer
from tests.tools.strength.release import Released

np = pytest.importorskip("numpy")

from tests.tools.training import compiled, learning, optimiser, population  # noqa: E402

STORED = json.loads(compiled.SHIPPED.read_bytes())
EXTENDED = Rules(extensions=("options", "insurance"), peek_fee=(1, 3, 2), bank_fee=(2, 6, 0))


def compiles(test):
    """Building the C takes several seconds."""
    needs = pytest.mark.skipif(not (shutil.which("cc") and shutil.which("git")), reason="needs cc")
    return pytest.mark.slow(needs(test))


def decisions(game, style):
    """Each view of a game, with the compiled bot's score and chance for each move."""
    random, styles = Random(1), np.concatenate([style, style])
    bots = [
        compiled.CompiledBot(styles, compiled.shipped(), None, random) for _ in game.state.seats
    ]
    while game.actors:
        view = game.view(game.actors[0])
        yield view, bots[view.seat].consider(view)
        unusual = [move for move in view.legal_moves if not hasattr(move, "lot")]
        is_whim = unusual and random.random() < 0.3
        game.play(view.seat, random.choice(unusual) if is_whim else bots[view.seat].choose(view))


def test_the_weights_are_small_and_no_output_spills_into_its_neighbour():
    assert compiled.SHIPPED.stat().st_size <= 1_000_000
    for rows in map(np.array, STORED.values()):
        assert rows.dtype.kind == "i"
        inputs = 16 * UNIT * np.sign(rows[abs(rows).sum(1).argmax(), :-1])
        exact = (rows[:, :-1] @ inputs + rows[:, -1] * UNIT) / UNIT**2
        assert Layer(rows.tolist()).floats(inputs.tolist()) == exact.tolist()


@compiles
@pytest.mark.parametrize("seats", [3, 4, 5, 6])
@pytest.mark.parametrize("rules", [Rules(), EXTENDED], ids=["base", "extended"])
def test_the_compiled_expert_scores_each_move_as_the_product_does(rules, seats):
    character = Character(1, 0.8, 0.3, (3, 1, 0))
    style = population.style(wary=0.8, trust=0.3, bluff=(3, 1, 0))
    for view, considered in decisions(Game(seats, seats, rules), style):
        scores = Outlook(view, character).scores()
        for move, (score, _) in considered.items():
            if not (isinstance(move, Peek) and move.seat in view.peeked):
                # The product's networks round to whole parts of `UNIT`.
                assert score == pytest.approx(scores[move], abs=1, rel=0.03), move


@compiles
@pytest.mark.parametrize("seats", [3, 4, 6])
def test_the_compiled_copy_of_the_released_expert_plays_as_that_does(seats):
    style = population.style(player=compiled.RELEASED, bluff=(3, 1, 0))
    for view, considered in decisions(Game(seats, seats), style):
        for move, chance in Released.chances(view, appetite=3).items():
            assert considered[move][1] == pytest.approx(chance, abs=0.04), move


@compiles
def test_compiled_games_end_as_the_products_do():
    """Whole games cannot be compared move by move, since their chance differs."""
    random = np.random.default_rng(1)
    steady, _ = population.match(
        random, population.steady, population.aimless, 2000, compiled.shipped()
    )
    leads = []
    for seed in range(400):
        bots = [make("random", f"{seed} {seat}") for seat in range(3)]
        result = Game(4, seed).play_out([make("steady", seed), *bots])
        leads.append(0 in result.winners)
    assert steady["win"].mean() == pytest.approx(np.mean(leads), abs=0.07)


@compiles
def test_a_short_training_improves_both_the_play_and_the_reading(tmp_path):
    def measured():
        random = np.random.default_rng(1)
        hero, others = population.match(
            random, lambda _: population.style(), population.steady, 400, networks, has_notebook=1
        )
        return hero["win"].mean(), others["read"][:, 1, 2].mean()

    networks = optimiser.untrained(np.random.default_rng(0))
    wins, read = measured()
    for _ in learning.train(networks, np.random.default_rng(0), [0.0] * 70, []):
        pass
    learning.train_notebook(networks, np.random.default_rng(0), [0.0] * 70)
    networks.save(tmp_path / "weights.json")
    networks = compiled.Networks().load((tmp_path / "weights.json").read_text())
    assert np.all(np.subtract(measured(), (wins, read)) > (0.2, 0.05))
