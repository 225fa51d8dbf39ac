"""A view cannot be changed, and can still be read, copied and stored as plain data can."""

import json
import pickle
from copy import copy, deepcopy
from dataclasses import asdict, replace

import pytest

from carats import Game, View


@pytest.fixture
def view():
    game = Game(4, 1)
    return replace(game.view(game.state.actors[0]), peeked={2: -5})


@pytest.mark.parametrize(
    "change",
    [
        lambda view: setattr(view, "valuation", 30),
        lambda view: setattr(view, "legal_moves", ()),
        lambda view: delattr(view, "hand"),
        lambda view: view.peeked.__setitem__(1, 30),
        lambda view: view.peeked.update({1: 30}),
        lambda view: view.peeked.pop(2),
    ],
)
def test_a_view_refuses_changes(view, change):
    with pytest.raises((AttributeError, TypeError)):
        change(view)


def test_a_view_shares_nothing_that_can_change(view):
    hand, peeked = list(view.hand), dict(view.peeked)
    made = View(view.state, view.seat, view.valuation, hand, peeked)
    for container in (hand, peeked, made.known, made.unseen, made.peeked.copy()):
        container.clear()
    assert (made, made.known, made.unseen) == (view, view.known, view.unseen)


def test_a_view_can_be_copied_stored_and_hashed(view):
    assert view.legal_moves
    copies = [copy(view), deepcopy(view), pickle.loads(pickle.dumps(view))]
    assert set(copies) == {view}
    assert all(other.legal_moves == view.legal_moves for other in copies)
    assert asdict(view)["peeked"] == {2: -5}
    assert json.dumps(view.peeked | {1: 0}) == '{"2": -5, "1": 0}'
