"""Runs an author's bot in a process of its own, and asks it for moves.

This is Carats' side of the protocol in docs/bots.md. `python_runner` is a Python bot's side. It is
sent the same messages as pickles, so that it gets real views. Answers are never trusted, and are
always lines of JSON.
"""

import codecs
import json
import pickle
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from queue import Empty, SimpleQueue
from random import Random
from threading import Lock, Thread
from typing import IO, Any, NamedTuple

from carats.client.bots import json_data
from carats.client.bots.guard import Fault
from carats.client.system.processes import ProcessTree, child_environment
from carats.moves import Move
from carats.scoring import Result
from carats.server.system import clock
from carats.view import View

MAX_LINE = 64 * 1024
_EXIT_SECONDS = 0.5
_LOOK_SECONDS = 0.5  # How often a wait for an answer reads the clock.
START_SECONDS = 20.0
# How often a bot may start in one game. Otherwise one that always hangs would hold up every move.
LIVES = 3
# A fixed order for sets of strings lets a seed repeat a Python bot's games.
_PYTHON_DEFAULTS = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}


class ProcessError(Fault):
    """The process cannot be talked to any more. The message says what it did."""


class Program(NamedTuple):
    """How to run a bot's process."""

    command: tuple[str, ...]
    is_python: bool  # Whether the command is `python_runner`, and not the author's own program.
    move_seconds: float
    quiet: bool  # Whether its standard error is discarded.


class _Process:
    """A child process that answers in lines, can never block its parent, and never outlives it.

    Its pipes are served by threads, which unlike `select` work on Windows too.
    """

    def __init__(self, program: Program) -> None:
        environment = _PYTHON_DEFAULTS | child_environment()
        try:
            self._tree = ProcessTree(program.command, environment, quiet=program.quiet)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise ProcessError(f"cannot run {program.command[0]!r}: {reason}") from None
        self._is_python = program.is_python
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._wanted: SimpleQueue[bool] = SimpleQueue()
        self._incoming: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._write_messages, args=(self._tree.child.stdin,), daemon=True).start()
        Thread(target=self._read_lines, args=(self._tree.child.stdout,), daemon=True).start()

    def send(self, message: dict[str, Any]) -> None:
        self._outgoing.put(pickle.dumps(message) if self._is_python else json_data.line(message))

    def receive(self, seconds: float) -> dict[str, Any]:
        """Return the next answer, or raise `ProcessError` if none comes."""
        self._wanted.put(True)
        ends_at = clock.monotonic() + seconds
        while (left := ends_at - clock.monotonic()) > 0:
            with suppress(Empty):
                line = self._incoming.get(timeout=min(left, _LOOK_SECONDS))
                break
        else:
            advice = "; end each answer with a line break, and flush the output"
            silence = f"gave no answer within {seconds:g} s"
            raise ProcessError(silence if self._is_python else silence + advice)
        if len(line) > MAX_LINE:
            raise ProcessError(f"printed a line of more than {MAX_LINE // 1024} KiB")
        if not line:
            status = self._exit_status()
            raise ProcessError(
                "closed its output" if status is None else f"exited with status {status}"
            )
        return _parse_json_object(line)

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

    def _write_messages(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while message := self._outgoing.get():
                pipe.write(message)
                pipe.flush()

    def _read_lines(self, pipe: IO[bytes]) -> None:
        # Only on demand, so that a flood of output fills the pipe and not our memory.
        with pipe:
            while self._wanted.get():
                lines = iter(lambda: pipe.readline(MAX_LINE + 1), b"")
                self._incoming.put(next(filterfalse(_is_blank, lines), b""))


def _is_blank(line: bytes) -> bool:
    return len(line) <= MAX_LINE and not line.removeprefix(codecs.BOM_UTF8).strip()


class ExternalBot:
    """A bot whose moves come from another process.

    The process starts when it is first needed. After a `ProcessError` it is killed, and the next
    move starts another, up to `LIVES` in all. After `close`, none is started.
    """

    def __init__(self, program: Program, random: Random) -> None:
        self._program, self._random = program, random
        self._process: _Process | None = None
        self._lock = Lock()
        self._lives = LIVES
        self._asked = 0
        self._wants_legal_moves, self._wants_result = True, False
        self._untold: list[str] = []  # The faults that came while it had no process.

    def choose(self, view: View) -> Move:
        with self._stopping_if_broken():
            process = self._process or self.start()
            moves = {"legal_moves": view.legal_moves} if self._wants_legal_moves else {}
            answer = self._ask(process, "choose", view=view, **moves)
        return json_data.chosen_move(answer.get("move"))

    def on_result(self, view: View, result: Result) -> None:
        """Tell the bot the result, and wait for its answer, so that it can store what it learnt."""
        if self._wants_result and (process := self._process):
            with self._stopping_if_broken():
                self._ask(process, "result", view=view, **json_data.to_data(result))

    def start(self) -> _Process:
        """Start the process and agree on the version."""
        with self._lock:
            if not self._lives:
                raise ProcessError(f"broke down {LIVES} times, and sits out the rest of the game")
            self._lives -= 1
            process = self._process = _Process(self._program)
        seed = self._random.getrandbits(32)
        process.send({"type": "hello", "version": json_data.VERSION, "seed": seed})
        answer = process.receive(START_SECONDS)
        if "error" in answer:
            raise ProcessError(str(answer["error"]))
        if answer.get("version") != json_data.VERSION or "type" in answer:
            raise ProcessError(f'must answer hello with {{"version": {json_data.VERSION}}}')
        self._wants_legal_moves = answer.get("legal_moves") is not False
        self._wants_result = answer.get("result") is True
        while self._untold:
            process.send({"type": "fault", "reason": self._untold.pop(0)})
        return process

    def on_fault(self, reason: str) -> None:
        """Tell the bot what it did wrong, now or when its process next starts."""
        if process := self._process:
            process.send({"type": "fault", "reason": reason})
        else:
            self._untold.append(reason)

    def close(self) -> None:
        with self._lock:
            self._lives = 0
        self._stop(gently=True)

    @contextmanager
    def _stopping_if_broken(self) -> Iterator[None]:
        try:
            yield
        except ProcessError:
            self._stop(gently=False)
            raise

    def _ask(self, process: _Process, kind: str, **question: object) -> dict[str, Any]:
        self._asked += 1
        process.send({"type": kind, "id": self._asked, **question})
        answer = process.receive(self._program.move_seconds)
        if answer.get("id") != self._asked:
            raise ProcessError(f'answered without the "id" of the question, {self._asked}')
        if "error" in answer:
            raise Fault(str(answer["error"]), str(answer.get("traceback") or ""))
        return answer

    def _stop(self, *, gently: bool) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                process.stop(gently=gently)


def _parse_json_object(line: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        text = line.decode(errors="replace").strip()[:60]
        raise ProcessError(f"printed {text!r}, which is no JSON object; log to standard error")
    return answer
