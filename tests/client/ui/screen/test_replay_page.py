"""The full-screen replay, as a real process on a pseudo-terminal."""

import os
import re

import pytest

from carats.client.reports import review
from carats.client.reports.analysis import story_of
from carats.client.text import lines
from carats.client.ui.screen.replay_page import ReplayPage
from carats.events import Peeked
from carats.items import GOLD
from carats.narration import signed
from tests.support import logged_games
from tests.support.terminals import CARATS, ENTER, LEFT, PAGE_UP, RIGHT, TAB, Terminal, control

HOME, END, PAGE_DOWN = "\x1b[H", "\x1b[F", "\x1b[6~"


class Replay(Terminal):
    @property
    def text(self):
        """Cell by cell, since pyte's `display` cannot take a half-overwritten wide letter."""
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[y][x].data for x in columns) for y in rows)

    def press(self, keys, *expected, until=lambda: True):
        self.send(keys)
        self.until(lambda: until() and all(words in self.text for words in expected))

    def quit(self, keys):
        self.send(keys)
        return self.wait()


@pytest.fixture
def replay(saved):
    started = []

    def start(table, columns=80, rows=24):
        env = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
        terminal = Replay([*CARATS, "replay", saved(logged_games.log(table))], env, (columns, rows))
        started.append(terminal)
        terminal.browsing = True
        terminal.press("", "| 0/", "q quit")
        return terminal

    yield start
    for running in started:
        running.close()


@pytest.mark.slow
def test_stepping_to_a_mistake_and_playing_on_from_it(replay):
    table = logged_games.everything()
    first, second, *_ = review.of_seat(story_of(table.report()), 0).mistakes
    screen = replay(table)
    screen.press("", f"red is worth {signed(table.watcher.state.valuations[0])}", "face up")
    screen.press(LEFT + RIGHT * 3, "sale 1 of 18", "| 3/")
    screen.press(PAGE_DOWN * 3 + PAGE_UP, "sale 3 of 18")
    screen.press(TAB * 2, "as Bo saw it", "each blue")
    screen.press(END + RIGHT, "The end", "Verdict: fair.")
    screen.press(HOME + TAB * 5 + "m", "as Ada saw it", "Mistake 1 of", f"by about {first.loss}:")
    screen.press("m", "Mistake 2 of", f"sale {second.sale} of")
    screen.press("p", "counts for nothing", "had not seen")
    screen.press(ENTER, "Your move", f"sale {second.sale} of")
    screen.press("quit" + ENTER, "Mistake 2 of")
    assert screen.quit("qq") == 0


@pytest.mark.slow
def test_hostile_text_stays_text(replay):
    screen = replay(logged_games.hostile(), rows=60)
    screen.press("", "WWWW", "?[2J?]0;title?")
    screen.press(END, "The end", "Verdict: fair")
    assert screen.screen.title == ""
    assert screen.quit(control("c")) == 0


def each_step(story, viewer):
    page = ReplayPage(story, viewer)
    for number in range(len(page._states)):
        page._go_to_step(number)
        yield page


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a dropped seat", "a resignation", "a spoiled deal", "a hole"])
def test_every_step_of_a_broken_game_can_be_shown_from_every_seat(name):
    story = story_of(logged_games.report(name))
    for viewer in (None, *story.state.seats):
        assert {len(page.rows(80, 23)) for page in each_step(story, viewer)} == {23}


@pytest.mark.slow
def test_a_game_that_may_go_on_has_no_marks_and_cannot_be_played_on():
    for page in each_step(story_of(logged_games.report("in mid-sale")), 0):
        assert "no move is judged" in " ".join(map(lines.bare, page.rows(140, 40)))
        assert not re.search("mistake|play on", lines.bare(page.toolbar(140)))


def test_a_seat_sees_only_its_own_card_and_those_that_it_has_peeked_at():
    story = story_of(logged_games.report("six seats and every extension"))
    viewer = story.state.peeks[0][0]
    *steps, _ = (page._snapshot for page in each_step(story, viewer))
    for now in steps:
        peeks = (e for e in now.state.history if isinstance(e, Peeked) and e.seat == viewer)
        seen = {now.state.colours[seat] for seat in (viewer, *(peek.target for peek in peeks))}
        assert now.estimates.known.keys() == {GOLD, *seen}


@pytest.mark.parametrize("key", ["_next_mistake", "_play_on"])
@pytest.mark.parametrize(("viewer", "own"), [(None, 1), (1, 0)])
def test_from_the_face_up_view_a_key_takes_the_persons_own_seat(key, viewer, own):
    page = ReplayPage(story_of(logged_games.report("three seats")), viewer, own)
    page._set_viewer(None)
    getattr(page, key)()
    assert page._snapshot.view.seat == 1
