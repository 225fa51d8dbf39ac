"""Changing only what a seat may not know never changes its view or its move."""

from copy import copy
from random import Random

import pytest

from carats import Phase
from carats.client.kit import messages
from carats.strategies import BUILT_IN, reading
from tests.bots.games import EVERYTHING, positions


def with_other_secrets(game, seat, random):
    """The same public game, with every card that `seat` has not seen dealt afresh."""
    state, twin = game.state, copy(game)
    seats = len(state.seats)
    seen = {seat, *(target for who, target in state.peeks if who == seat)}
    seen |= {other for other in state.seats if state.valuations[other] is not None}
    seen |= set(range(seats, seats + len(state.spares)))
    hidden = [value for place, value in enumerate(game.valuations) if place not in seen]
    random.shuffle(hidden)
    twin.valuations = [
        v if place in seen else hidden.pop() for place, v in enumerate(game.valuations)
    ]
    cards = sorted(set(range(len(state.rules.deck))) - state.spent - set(game.hands[seat]))
    random.shuffle(cards)
    twin.hands = [
        hand if other == seat else tuple(cards.pop() for _ in hand)
        for other, hand in enumerate(game.hands)
    ]
    return twin


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_other_seats_secrets_change_neither_view_nor_move(strategy):
    random, changed, phases = Random(1), 0, set()
    for game in positions(EVERYTHING, 4, strategy, leavers=1):
        for seat in game.state.actors:
            twin = with_other_secrets(game, seat, random)
            changed += twin.valuations[:4] != game.valuations[:4]
            phases.add(game.state.phase)
            views = game.view(seat), twin.view(seat)
            assert views[0] == views[1]
            assert messages.view_to_data(views[0]) == messages.view_to_data(views[1])
            first, second = (BUILT_IN[strategy](Random(2)).choose(view) for view in views)
            assert first == second
    assert changed > 20
    assert phases >= {Phase.OPTION, Phase.LOT, Phase.CLOSE, Phase.GRIDS}


def test_nothing_passes_between_experts_through_the_reading_that_they_share():
    played = []
    for game in positions(EVERYTHING, 3, 1, "expert"):
        for view in map(game.view, game.state.actors):
            played.append((view, BUILT_IN["expert"](Random(2)).choose(view)))
    for view, move in played:
        reading._after.cache_clear()
        reading._opening.cache_clear()
        assert BUILT_IN["expert"](Random(2)).choose(view) == move
