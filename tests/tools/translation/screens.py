"""Every page of the full screen, in the language that is being spoken."""

import shutil
from dataclasses import replace
from functools import cache
from itertools import chain

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import DummyOutput

from carats.client.play.local_game import LocalGame
from carats.client.play.tutorial import Tutorial
from carats.client.reports.analysis import story_of
from carats.client.storage import folders, preferences
from carats.client.ui.input import notation
from carats.client.ui.input.interpreter import Page
from carats.client.ui.screen.application import FullScreen
from carats.client.ui.screen.replay_page import ReplayPage
from carats.events import LotOffered
from carats.messages import InContext, word, worded
from tests.support import logged_games
from tests.support.files import RELEASED
from tests.support.visitor import Visitor
from tests.tools.pictures import pages, tables

_HOST_ROWS = ("Who may join", "Clock", "Help on screen")


async def every_page():
    """Each page's name and the page, which is good until the next one is asked for."""
    with create_app_session(DummyInput(), DummyOutput()):
        screen = FullScreen()
    screen.animator.is_on = False
    for name, make in pages.PAGES.items():
        yield name, make(screen)
    lobby = tables.lobby(6)
    yield "lobby of six", tables.front(screen, lobby)
    yield "help in the lobby", tables.front(screen, lobby, page=Page.HELP)
    for named in (*_of_a_game(screen), *_of_each_card(screen), *_of_the_tutorial(screen)):
        yield named
    replay = ReplayPage(story_of(logged_games.report("six seats and every extension")), None)
    for number in (0, 20, 10_000):
        replay._go_to_step(number)
        yield f"replay, step {number}", replay
    for number in range(6):
        replay._next_mistake()
        yield f"replay, mistake {number}", replay
    async for named in _of_home():
        yield named


@cache
def _moments():
    """At six seats with all extensions: each phase of each round, deciding and waiting."""
    found = {}
    with_a_claim = tables.steps(6, tables.EVERYTHING, seed=0, strategy="random")
    for game in chain(tables.steps(6, tables.EVERYTHING), with_a_claim):
        for seat in game.actors[-1:]:
            key = (game.state.round, game.state.phase.name.lower())
            if key not in found:
                found[key] = [tables.snapshot_of(game, each) for each in (seat, (seat + 3) % 6)]
    assert "claim" in {phase for _, phase in found}
    return found


def _of_a_game(screen):
    for (number, phase), (deciding, waiting) in _moments().items():
        name, view = f"{phase} in round {number + 1}", deciding.view
        yield f"{name}, asked", tables.front(screen, deciding)
        yield f"{name}, waiting", tables.front(screen, replace(waiting, is_deciding=False))
        longest = max((notation.write_move(m, view) for m in view.legal_moves[::7]), key=len)
        yield f"{name}, typed", tables.front(screen, deciding, longest)
        yield f"{name}, refused", tables.front(screen, deciding, "9$")
        for line in ("hint", "resign") if number == 1 else ("hint",):
            front = tables.front(screen, deciding)
            front._try(line)
            yield f"{name}, after `{line}`", front


def _of_each_card(screen):
    """One game shows only some of the deck on sale."""
    _, now = _moments()[0, "sealed_bids"]
    for card in range(len(now.state.rules.deck)):
        history = tuple(
            replace(event, card=card) if isinstance(event, LotOffered) else event
            for event in now.state.history
        )
        yield (
            f"card {card}",
            tables.front(screen, replace(now, state=now.state._replace(history=history))),
        )


def _of_the_tutorial(screen):
    tutorial, number = LocalGame(Tutorial()), 0
    while not tutorial.is_finished:
        now, number = tutorial.snapshot, number + 1
        yield f"tutorial, step {number}", tables.front(screen, now)
        tutorial.play(now.coaching.move) if now.deciding else tutorial.go_on()


async def _of_home():
    """It never searches for tables, which would broadcast on this machine's network."""
    preferences.remember(name="Ada", animation=False)
    folders.logs().mkdir(parents=True, exist_ok=True)
    shutil.copy(RELEASED / "fair.carats", folders.logs() / "20260101-200000-000000.carats")
    walks = (
        *([word(InContext("a verb", "Host")), worded(row)] for row in _HOST_ROWS),
        [worded("Join"), worded("Type a seat code")],
        [worded("Join"), worded("Type an address")],
        [worded("Past games"), "20:00"],
        *([worded("Settings"), worded(row)] for row in ("Name", "Language", "Theme")),
    )
    for walk in walks:
        async with Visitor() as visitor:
            yield "home", visitor.front.screen.page
            for label in walk:
                await visitor.click(label)
                await visitor.until(lambda: "WaitPage" not in repr(visitor.front.screen.page))
                yield f"home, {label}", visitor.front.screen.page


def drawn(page, width=80, height=24):
    """Its rows, and then its toolbar."""
    return [*page.rows(width, height - 1 - bool(page.input_line)), page.toolbar(width)]
