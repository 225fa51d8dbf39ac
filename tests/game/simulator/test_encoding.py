from random import Random

import pytest

from carats import Bid, Game, Items, Rules, State, View
from carats.encoding import Encoder
from carats.items import GEMS, VALUATIONS
from carats.turn import toss
from tests.game.setups import card, house_rules
from tests.game.simulator.test_game import sealed_sale
from tests.game.simulator.test_sample import moments
from tests.game.strategies.games import EVERYTHING


@pytest.mark.parametrize("seats", [3, 6])
def test_a_vector_depends_on_the_view_alone_and_every_legal_move_has_a_number(seats):
    random = Random(seats)
    for rules in (EVERYTHING, house_rules(random, seats)):
        games = [moments(Game(seats, seed, rules), random, 1) for seed in range(2)]
        views = [game.view((*game.actors, 0)[0]) for one in games for game in one]
        encoder = Encoder(views[0].state)
        assert len(encoder.numbers) == len(encoder.moves)
        for view in (*views, *random.sample(views, 20)):
            vector = encoder.observe(view)
            assert vector == Encoder(view.state).observe(view)
            assert (len(vector), max(vector) <= encoder.highest) == (encoder.size, True)
            assert all(move in encoder.numbers for move in view.legal_moves)


def test_the_parts_say_what_happened():
    game = sealed_sale()
    for seat in (1, 2, 3):
        game.play(seat, Bid(Items(gold=seat)))
    encoder, view = Encoder(game.state), game.view(0)
    bidding = encoder.observe(view)
    game.play(0, view.legal_moves[1])
    sold = encoder.observe(game.view(0))

    def ones(vector, part):
        return [place for place, number in enumerate(vector[encoder.parts[part]]) if number]

    table = bytes([2, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3])
    assert bidding[encoder.parts["on_table"]] == sold[encoder.parts["offers"]][:20] == table
    assert ones(bidding, "card") == ones(sold, "spent") == [card("2 own")]
    assert (ones(sold, "on_table"), ones(sold, "seller"), ones(sold, "buyers")) == ([], [1], [2])
    assert ones(sold, "valuations") == [VALUATIONS.index(view.valuation)]
    assert ones(sold, "hand") == list(view.hand)
    assert list(sold[encoder.parts["holdings"]][:5]) == [3, 5, 5, 5, 7]


def test_numbers_mean_the_same_whatever_colours_were_chosen():
    def vectors(colours):
        state = toss(State.new(Rules(), "ABC", colours), lambda bound: 0)
        game, encoder = Game.sample(View(state, 0, 5, (0, 1, 2), {}), 1), Encoder(state)
        for _ in range(12):
            view = game.view(game.actors[0])
            numbers = sorted(encoder.numbers[move] for move in view.legal_moves)
            yield encoder.observe(view), numbers
            game.play(view.seat, encoder.moves[numbers[-1]])

    assert list(vectors(GEMS[:3])) == list(vectors(GEMS[:2:-1]))
