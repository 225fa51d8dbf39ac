"""A child process that speaks in lines, can never block its parent, and never outlives it."""

import codecs
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from itertools import filterfalse
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from carats.server.system.processes import ProcessTree

MAX_LINE = 64 * 1024
_EXIT_SECONDS = 0.5


class Breakdown(Exception):
    """The process cannot be talked to any more. The message says what it did."""


class Silence(Breakdown):
    """No whole line came in time."""


class LineProcess:
    """Pipes are served by threads, which unlike `select` work on Windows too."""

    def __init__(self, command: Sequence[str], *, quiet: bool = False) -> None:
        try:
            self._tree = ProcessTree(command, _environment(), quiet=quiet)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise Breakdown(f"cannot run {command[0]!r}: {reason}") from None
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._wanted: SimpleQueue[bool] = SimpleQueue()
        self._incoming: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._write, args=(self._tree.child.stdin,), daemon=True).start()
        Thread(target=self._read, args=(self._tree.child.stdout,), daemon=True).start()

    def send(self, line: bytes) -> None:
        self._outgoing.put(line)

    def receive(self, seconds: float) -> bytes:
        """The next line that is not blank."""
        self._wanted.put(True)
        try:
            line = self._incoming.get(timeout=seconds)
        except Empty:
            raise Silence(f"gave no answer within {seconds:g} s") from None
        if len(line) > MAX_LINE:
            raise Breakdown(f"printed a line of more than {MAX_LINE // 1024} KiB")
        if not line:
            status = self._exit_status()
            raise Breakdown(
                "closed its output" if status is None else f"exited with status {status}"
            )
        return line

    def stop(self, *, gently: bool) -> None:
        """End the process and all that it started; `gently` lets it finish by itself first."""
        self._outgoing.put(b"")
        try:
            if gently:
                self._exit_status()
        finally:
            self._tree.kill()
            self._wanted.put(False)
            self._incoming.put(b"")

    def _exit_status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._tree.child.wait(_EXIT_SECONDS)
        return None

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while line := self._outgoing.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        # Only on demand, so that a flood of output fills the pipe and not our memory.
        with pipe:
            while self._wanted.get():
                lines = iter(lambda: pipe.readline(MAX_LINE + 1), b"")
                self._incoming.put(next(filterfalse(_is_blank, lines), b""))


def _is_blank(line: bytes) -> bool:
    return len(line) <= MAX_LINE and not line.removeprefix(codecs.BOM_UTF8).strip()


def _environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key != "CARATS_PASSWORD"}
    # A fixed order for sets of strings, so that a seed repeats a Python bot's games.
    return {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"} | inherited
