"""Playing on from a past position, and Practice."""

import asyncio
from itertools import islice

from carats.client.play.local_game import LocalGame, PlayOn, Practice
from carats.client.reports import review
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.input.table_actions import LOCAL_ACTIONS
from carats.state import Phase
from tests.tools.pictures import tables

LOCAL_WORDS = {"next", "hint", "auto", "notebook", "guess", "table", "help", "quit"}


def words_offered(game):
    """Any other action would call a part of a `Controller`, which a local game lacks."""
    return {action.word for action in Interpreter(game, LOCAL_ACTIONS).actions}


async def played_on(view):
    game = LocalGame(PlayOn(view, "easy"))
    game.go_on()
    while not (now := game.snapshot).is_ending:
        assert words_offered(game) <= LOCAL_WORDS
        game.play_hint() if now.is_deciding else await asyncio.sleep(0)
    assert words_offered(game) <= LOCAL_WORDS
    return now


async def test_playing_on_keeps_what_was_seen_and_deals_the_rest_afresh():
    def is_late(game):
        return game.state.sale_number == 11 and game.state.phase is Phase.LOT

    view = tables.first(4, is_late, tables.EVERYTHING).view(0)
    ends = [await played_on(view) for _ in range(6)]
    for end in ends:
        assert end.state.history[: len(view.state.history)] == view.state.history
        assert view.known.items() <= end.view.known.items()
        assert "not those of the real game" in str(end.coaching.text)
    assert len({end.state.valuations for end in ends}) > 1


def test_a_puzzle_hides_its_answer_and_judges_the_move_that_is_made():
    first, second = islice(review.puzzles([], 1), 2)
    game = LocalGame(Practice([first, second]))
    assert game.snapshot.deciding is first.mistake.view and game.snapshot.coaching.move is None
    game.play(first.mistake.move)
    assert "mistake" in str(game.snapshot.coaching.title)
    assert f"Better, by about {first.mistake.loss}" in str(game.snapshot.coaching.text)
    game.go_on()
    game.play(second.mistake.better)
    assert "Well played" in str(game.snapshot.coaching.title)
    game.go_on()
    assert game.is_finished
