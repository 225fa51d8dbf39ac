"""The full-screen replay, as a real process on a pseudo-terminal."""

import os

import pytest

from carats.narration import signed, tell
from tests.support import logged_games
from tests.support.terminals import CARATS, DOWN, LEFT, PAGE_UP, RIGHT, TAB, Terminal, control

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
        terminal.press("", "The deal | 0/", "q quit")
        return terminal

    yield start
    for running in started:
        running.close()


def test_stepping_forward_and_back(replay):
    state = logged_games.everything().watcher.state
    screen = replay(logged_games.everything())
    screen.press("", f"Ada has red, whose card is {signed(state.valuations[0])}.", "press Down")
    screen.press(DOWN * 30, "Flo has purple")
    screen.press(LEFT + RIGHT * 3, "Morning, sale 1 of 18 | 3/", str(tell(state, state.history[2])))
    screen.press(LEFT, "Morning | 2/", "A spare card")
    screen.press(PAGE_DOWN * 3 + PAGE_UP, "sale 2 of 18", "Net: ")
    screen.press(TAB * 2, "as Bo saw it", "Ada              ?")
    screen.press(END + RIGHT, "The end", "Verdict: fair.")
    screen.press(HOME, "The deal", "Bo has blue", until=lambda: "Ada has" not in screen.text)
    assert screen.quit("qq") == 0


def test_hostile_text_on_a_small_screen(replay):
    screen = replay(logged_games.hostile(), columns=44, rows=12)
    screen.press(DOWN * 200, "WWWW", "?[2J?]0;title?")
    winner = logged_games.hostile().report().to_json()["winners"][0]
    screen.press(END, "The end", winner)
    assert screen.screen.title == ""
    assert screen.quit(control("c")) == 0
