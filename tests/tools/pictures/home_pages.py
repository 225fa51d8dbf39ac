"""The pictures of the home screen, the local games, the replay and the debrief."""

from dataclasses import replace
from functools import cache, partial

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import DummyOutput

from carats import Game
from carats.client.model.debrief import of_game
from carats.client.model.snapshot import Note, Outcome
from carats.client.play.local_game import LocalGame, PlayOn, Practice
from carats.client.play.tutorial import Tutorial
from carats.client.reports import review
from carats.client.storage.preferences import Preferences
from carats.client.text import results
from carats.client.ui.home import main_menu, ways_in
from carats.client.ui.screen.replay_page import ReplayPage
from carats.client.ui.screen.screen_front import MenuPage, QuestionPage, ScreenFront
from carats.protocol.table.referee import Status
from carats.strategies import make
from tests.support.stories import played_out
from tests.tools.pictures.tables import NAMES, front, snapshot_of


def lost_game(seats, rules=None, seed=3):
    """Seat 0 plays worse than the rest, and so has something to learn."""
    game = Game(seats, seed, rules)
    game._state = game.state._replace(names=NAMES[:seats])
    bots = [make("steady" if seat else "random", seat) for seat in range(seats)]
    game.story = played_out(game, bots)
    return game


def ended(game, seat=0, **changes):
    now = snapshot_of(game, seat, stage=Status.FINISHED, is_ending=True, **changes)
    story = replace(game.story, state=now.state)
    told = tuple(results.lines(story.report))
    notes = (*now.notes, *map(Note, told))
    outcome = Outcome(told, 0, of_game(story, now.view, {}), len(notes))
    may = now.may._replace(resign=False, rematch=seat is not None, review=True)
    return replace(now, outcome=outcome, notes=notes, may=may)


def debrief(seats, screen, rules=None, **changes):
    return front(screen, ended(lost_game(seats, rules), **changes))


def _tutorial(step, screen):
    tutorial = LocalGame(Tutorial())
    for _ in range(step):
        tutorial.play_hint() if tutorial.snapshot.is_deciding else tutorial.go_on()
    return front(screen, tutorial.snapshot)


@cache
def _reviewed():
    return lost_game(4).story


def _mistake():
    return review.of_seat(_reviewed(), 0).mistakes[1]


def _replay(viewer, screen):
    page = ReplayPage(_reviewed(), 0)
    page._next_mistake()
    page._next_mistake()
    page._set_viewer(viewer)
    return page


def _practice(screen, *, is_answered):
    game = LocalGame(Practice([review.Puzzle(_mistake(), None)]))
    if is_answered:
        game.play(_mistake().move)
    return front(screen, game.snapshot)


def _home():
    with create_app_session(DummyInput(), DummyOutput()):
        return main_menu.Home(ScreenFront(Preferences()), Preferences(name="Ada"))


PAGES = {
    "home": lambda screen: MenuPage(_home().menu([])),
    "settings": lambda screen: MenuPage(_home().settings.menu()),
    "host": lambda screen: MenuPage(ways_in.host_menu()),
    "join": lambda screen: QuestionPage(ways_in.WHERE_TO),
    "replay": partial(_replay, 0),
    "replay-face-up": partial(_replay, None),
    "play-on": lambda screen: front(screen, LocalGame(PlayOn(_mistake().view, "easy")).snapshot),
    "practice": partial(_practice, is_answered=False),
    "practice-answer": partial(_practice, is_answered=True),
    "tutorial-aim": lambda screen: _tutorial(0, screen),
    "tutorial-bid": lambda screen: _tutorial(2, screen),
    "tutorial-bank": lambda screen: _tutorial(7, screen),
    "tutorial-peek": lambda screen: _tutorial(8, screen),
    "tutorial-close": lambda screen: _tutorial(10, screen),
    "tutorial-end": lambda screen: _tutorial(11, screen),
}
