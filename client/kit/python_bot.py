"""The process that runs `FILE.py:Class`: a bot's side of the JSON-lines protocol."""

import json
import os
import random
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from carats.client.kit import messages
from carats.errors import unknown
from carats.messages import Message
from carats.moves import Move
from carats.view import Bot


class _Unfit(Exception):
    """The file has no bot by that name."""


def main() -> None:
    path, name = Path(sys.argv[1]), sys.argv[2]
    questions, answers = _take_pipes()

    def say(message: dict[str, Any]) -> None:
        answers.write(messages.line(message))
        answers.flush()

    random.seed(json.loads(questions.readline() or "{}").get("seed"))
    try:
        bot = _make_bot(path, name)
    except _Unfit as error:
        return say({"error": str(error)})
    except BaseException as error:
        return say({"error": _describe(error, path)})
    say({"version": messages.VERSION, "legal_moves": False})
    for message in map(json.loads, questions):
        if message["type"] == "choose":
            say({"id": message["id"], **_decide(bot, message["view"], path)})
        elif on_fault := getattr(bot, "on_fault", None):
            try:
                on_fault(message["reason"])
            except Exception as error:
                print(f"on_fault {_describe(error, path)}", file=sys.stderr)
    return None


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the protocol to ourselves: the bot reads nothing, and prints to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _make_bot(path: Path, name: str) -> Bot:
    sys.path.insert(0, str(path.parent))  # For the author's other modules, as with a script.
    module = ModuleType("carats_bot")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    bots = [key for key, value in classes.items() if callable(getattr(value, "choose", None))]
    if name in bots:
        bot: Bot = classes[name]()
        return bot
    if name in classes:
        raise _Unfit(f"{name} has no method choose(self, view)")
    raise _Unfit(
        unknown(Message("unknown class"), name, bots)
        if bots
        else "it has no class with a choose method"
    )


def _decide(bot: Bot, view: dict[str, Any], path: Path) -> dict[str, Any]:
    try:
        move: object = bot.choose(messages.view_from_data(view))
        if not isinstance(move, Move):
            return {"error": f"returned {repr(move)[:60]}, which is not a move"}
        # A round trip, so that a move with odd things inside fails here, with a reason.
        return {"move": json.loads(json.dumps(messages.to_data(move)))}
    except BaseException as error:
        return {"error": _describe(error, path)}


def _describe(error: BaseException, path: Path) -> str:
    """The error, and the deepest line of the author's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno))
        words = error.msg
    own = [
        f" at {file.relative_to(path.parent)}, line {line}"
        for file, line in places
        if file.is_relative_to(path.parent) and not _is_library(file, path)
    ]
    return f"raised {type(error).__name__}{own[-1] if own else ''}: {words[:300]}".rstrip(": ")


def _is_library(file: Path, bot: Path) -> bool:
    """A virtual environment, or Carats itself, may lie in the bot's folder."""
    homes = (Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1])
    return file != bot and any(file.is_relative_to(home) for home in homes)
