"""An author's bot, in a process of its own: Carats' side of the JSON-lines protocol."""

import json
from collections.abc import Sequence
from random import Random
from threading import Lock
from typing import Any

from carats.client.bots import json_data
from carats.client.bots.child_process import Breakdown, LineProcess, Silence
from carats.moves import Move
from carats.view import View

START_SECONDS = 20.0
# Starts in one game. Without a limit, a bot that always hangs would hold up every move.
LIVES = 3


class Fault(Exception):
    """The bot gave no move. The message says what it did instead."""


class Program:
    """The process starts when it is first needed, and again after it breaks down."""

    def __init__(
        self, command: Sequence[str], random: Random, move_seconds: float, *, may_buffer: bool
    ) -> None:
        """`may_buffer` is for a program whose author, not Carats, has to flush the answers."""
        self._command, self._random, self._move_seconds = command, random, move_seconds
        self._may_buffer = may_buffer
        self._process: LineProcess | None = None
        self._lock = Lock()
        self._lives = LIVES
        self._asked = 0
        self._wants_legal_moves = True
        self._untold: list[bytes] = []

    def choose(self, view: View) -> Move:
        try:
            answer = self._ask(self._process or self.greet(), view)
        except Breakdown as breakdown:
            self._stop(gently=False)
            raise Fault(str(breakdown)) from None
        if "error" in answer:
            raise Fault(str(answer["error"]))
        try:
            return json_data.move_from_data(answer.get("move"))
        except json_data.BadBotData as error:
            raise Fault(f"gave a malformed move: {error}") from None

    def greet(self) -> LineProcess:
        """Start the process and agree on the version."""
        with self._lock:
            if not self._lives:
                raise Breakdown(f"broke down {LIVES} times, and sits out the rest of the game")
            self._lives -= 1
            process = self._process = LineProcess(self._command)
        seed = self._random.getrandbits(32)
        process.send(json_data.line({"type": "hello", "version": json_data.VERSION, "seed": seed}))
        answer = self._answer(process, START_SECONDS)
        if "error" in answer:
            raise Breakdown(str(answer["error"]))
        if answer.get("version") != json_data.VERSION or "type" in answer:
            raise Breakdown(f'must answer hello with {{"version": {json_data.VERSION}}}')
        self._wants_legal_moves = answer.get("legal_moves") is not False
        while self._untold:
            process.send(self._untold.pop(0))
        return process

    def tell(self, reason: str) -> None:
        line = json_data.line({"type": "fault", "reason": reason})
        if process := self._process:
            process.send(line)
        else:
            self._untold.append(line)

    def close(self) -> None:
        self._stop(gently=True, for_good=True)

    def _ask(self, process: LineProcess, view: View) -> dict[str, Any]:
        self._asked += 1
        request = {"type": "choose", "id": self._asked, "view": json_data.view_to_data(view)}
        if self._wants_legal_moves:
            request["legal_moves"] = [json_data.to_data(move) for move in view.legal_moves]
        process.send(json_data.line(request))
        answer = self._answer(process, self._move_seconds)
        if answer.get("id") != self._asked:
            raise Breakdown(f'answered without the "id" of the question, {self._asked}')
        return answer

    def _answer(self, process: LineProcess, seconds: float) -> dict[str, Any]:
        try:
            return _json_object(process.receive(seconds))
        except Silence as silence:
            advice = "; end each answer with a line break, and flush the output"
            raise Silence(f"{silence}{advice if self._may_buffer else ''}") from None

    def _stop(self, *, gently: bool, for_good: bool = False) -> None:
        with self._lock:
            if for_good:
                self._lives = 0
            process, self._process = self._process, None
            if process:
                process.stop(gently=gently)


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        text = line.decode(errors="replace").strip()[:60]
        raise Breakdown(f"printed {text!r}, which is no JSON object; log to standard error")
    return answer
