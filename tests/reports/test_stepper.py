"""The full-screen replay, as a real process on a pseudo-terminal."""

import os
import select
import struct
import subprocess
import sys
import time

import pyte
import pytest

from carats.narration import signed, tell
from tests.reports import games

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

LEFT, RIGHT, DOWN = "\x1b[D", "\x1b[C", "\x1b[B"
HOME, END, PAGE_UP, PAGE_DOWN = "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[6~"
PATIENCE = 60


class Replay:
    def __init__(self, path, columns, rows):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.process = subprocess.Popen(
            [sys.executable, "-m", "carats", "replay", path],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"},
        )
        self._slave = slave  # Kept open, so that a read after the end waits and does not fail.

    @property
    def text(self):
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[y][x].data for x in columns) for y in rows)

    def press(self, keys, *expected, until=lambda: True):
        os.write(self._master, keys.encode())
        deadline = time.monotonic() + PATIENCE
        while not (until() and all(words in self.text for words in expected)):
            assert time.monotonic() < deadline, self.text
            if select.select([self._master], [], [], 0.05)[0]:
                self._stream.feed(os.read(self._master, 65536))

    def quit(self, keys):
        self.press(keys, until=lambda: self.process.poll() is not None)
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)


@pytest.fixture
def replay(saved):
    started = []

    def start(table, columns=80, rows=24):
        started.append(Replay(saved(games.log(table)), columns, rows))
        started[-1].press("", "The deal | 0/", "q quit")
        return started[-1]

    yield start
    for running in started:
        running.close()


def test_stepping_forward_and_back(replay):
    state = games.everything().watcher.state
    screen = replay(games.everything())
    screen.press("", f"Ada has red, whose card is {signed(state.valuations[0])}.", "press Down")
    screen.press(DOWN * 30, "Flo has purple")
    screen.press(LEFT + RIGHT * 3, "Morning, sale 1 of 18 | 3/", tell(state, state.history[2]))
    screen.press(LEFT, "Morning | 2/", "A spare card")
    screen.press(PAGE_DOWN * 3 + PAGE_UP, "sale 2 of 18", "Net: ")
    screen.press("\t\t", "as Bo saw it", "Ada              ?")
    screen.press(END + RIGHT, "The end", "Verdict: fair.")
    screen.press(HOME, "The deal", "Bo has blue", until=lambda: "Ada has" not in screen.text)
    assert screen.quit("qq") == 0


def test_hostile_text_on_a_small_screen(replay):
    screen = replay(games.hostile(), columns=44, rows=12)
    screen.press(DOWN * 200, "WWWW", "?[2J?]0;title?")
    winner = games.hostile().report().to_json()["winners"][0]
    screen.press(END, "The end", winner)
    assert screen.screen.title == ""
    assert screen.quit("\x03") == 0
