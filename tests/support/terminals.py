"""The real command, in a pseudo-terminal or behind pipes."""

import os
import re
import select
import signal
import subprocess
import sys
import threading
import time
from itertools import dropwhile

import pyte
import pytest
from prompt_toolkit.utils import get_cwidth

PATIENCE = 90  # Seconds. Only a failing test waits this long.
CARATS = (sys.executable, "-m", "carats")
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
ENTER, TAB, PAGE_UP = "\r", "\t", "\x1b[5~"


def control(letter):
    return chr(ord(letter) - ord("a") + 1)


def rows_of(screen):
    """Cell by cell, since pyte's `display` cannot take a half-overwritten wide letter."""
    rows, columns = range(screen.lines), range(screen.columns)
    return ["".join(screen.buffer[y][x].data for x in columns) for y in rows]


def mouse(button, x, y):
    """A press and its release. Button 0 is the left one, and 64 and 65 are the wheel."""
    return f"\x1b[<{button};{x + 1};{y + 1}M" + f"\x1b[<{button};{x + 1};{y + 1}m" * (button < 64)


def place_of(screen, pattern, below=""):
    """The cell where the first match ends, from the row that has `below` on. Or None."""
    for y, row in dropwhile(lambda each: below not in each[1], enumerate(rows_of(screen))):
        if found := re.search(pattern, row):
            return get_cwidth(row[: found.end()]) - 1, y
    return None


def click_on(screen, pattern, below=""):
    place = place_of(screen, pattern, below)
    return place and mouse(0, *place)


class Terminal:
    def __init__(self, command, env, size=(80, 24)):
        self._termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")
        self.raw = b""
        self.browsing = False  # The replay shows no cursor at all.
        self.screen = pyte.Screen(*size)
        self._drawn = 0
        self._stream = pyte.ByteStream(self.screen)
        self._master, self.tty = os.openpty()
        self._set_size(*size)
        tty = self.tty
        self.process = subprocess.Popen(
            command, stdin=tty, stdout=tty, stderr=tty, env=env, start_new_session=True
        )

    @property
    def text(self):
        return "\n".join(rows_of(self.screen))

    @property
    def typed(self):
        """What the input line holds."""
        return self.screen.display[-2].removeprefix(" >").strip()

    def send(self, keys):
        os.write(self._master, keys.encode())

    def click(self, pattern, below=""):
        self.send(self.until(lambda: click_on(self.screen, pattern, below)))

    def resize(self, width, height):
        self.screen.resize(height, width)
        self._set_size(width, height)
        self.process.send_signal(signal.SIGWINCH)

    def _set_size(self, width, height):
        self._termios.tcsetwinsize(self._master, (height, width))

    def receive(self, seconds):
        """Take in all the bytes that are there, waiting this long for the first of them."""
        while select.select([self._master], [], [], seconds)[0]:
            self.raw += os.read(self._master, 65536)
            seconds = 0

    def read(self, seconds):
        """Receive, and bring `screen` up to date."""
        self.receive(seconds)
        self._stream.feed(self.raw[self._drawn :])
        self._drawn = len(self.raw)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        # The cursor is hidden while a repaint is under way.
        while (self.screen.cursor.hidden and not self.browsing) or not (found := condition()):
            assert time.monotonic() < deadline, f"the screen stayed at:\n{self.text}"
            assert b"Traceback" not in self.raw, self.raw[self.raw.find(b"Traceback") :].decode()
            self.read(0.05)
        return found

    def see(self, pattern):
        return self.until(lambda: re.search(pattern, self.text, re.MULTILINE))

    def wait(self):
        self.until(lambda: self.process.poll() is not None)
        self.read(0)
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self.tty)


class Piped:
    def __init__(self, command, env):
        self.text = ""
        self._seen = 0
        self._grown = threading.Condition()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=env, encoding="utf-8"
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            with self._grown:
                self.text += line
                self._grown.notify_all()

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def end_input(self):
        self.process.stdin.close()

    def see(self, pattern):
        """The first match after the last one."""
        wanted = re.compile(pattern, re.MULTILINE)
        with self._grown:
            found = self._grown.wait_for(lambda: wanted.search(self.text, self._seen), PATIENCE)
        assert found, f"no {pattern!r} in:\n{self.text[-3000:]}"
        self._seen = found.end()
        return found

    def play_on(self):
        """Type ahead enough hints for any game."""
        self.send(*["auto"] * 200)

    def wait(self):
        status = self.process.wait(PATIENCE)
        self._reader.join()
        assert "Traceback" not in self.text, self.text
        return status

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()


class Launcher:
    """Each `who` has a home of their own, and finds it again."""

    def __init__(self, folder, cleanup):
        self.folder, self._cleanup = folder, cleanup

    def terminal(self, who, words, size=(80, 24), **env):
        return self._keep(Terminal([*CARATS, *words.split()], self._env(who, env), size))

    def shell(self, who):
        env = self._env(who, {"HISTFILE": os.devnull})
        return self._keep(Terminal(["bash", "--norc", "-i"], env))

    def piped(self, who, words, inside=(), **env):
        return self._keep(Piped([*inside, *CARATS, *words.split()], self._env(who, env)))

    def _keep(self, program):
        self._cleanup.callback(program.close)
        return program

    def _env(self, who, extra):
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "CARATS_PASSWORD")
        }
        own = {"CARATS_HOME": str(self.folder / who), "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        return inherited | own | extra
