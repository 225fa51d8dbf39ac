"""The process that runs `FILE.py:Class`: a bot's side of the JSON-lines protocol."""

import importlib
import json
import os
import random
import sys
import traceback
from pathlib import Path
from typing import IO, Any

from carats.client.bots import json_data
from carats.client.bots.importing import make_importable
from carats.errors import unknown
from carats.messages import Message
from carats.moves import Move
from carats.view import Bot

_FILE_VARIABLE = "CARATS_BOT_FILE"  # Tells the bot's own worker processes which file it is.


class _Unfit(Exception):
    """The file has no bot by that name."""


def main() -> None:
    _, file, name = sys.argv
    sys.argv = [file]  # As for a script that is run with no arguments.
    os.environ[_FILE_VARIABLE] = file
    folder = Path(file).parent
    questions, answers = _take_pipes()

    def say(message: dict[str, Any]) -> None:
        answers.write(json_data.line(message))
        answers.flush()

    random.seed(json.loads(questions.readline() or "{}").get("seed"))
    try:
        module, folder = make_importable(Path(file))
        bot = _make_bot(module, name)
    except _Unfit as error:
        return say({"error": str(error)})
    except BaseException as error:
        return say({"error": _describe(error, folder)})
    say({"version": json_data.VERSION, "legal_moves": False})
    for message in map(json.loads, questions):
        if message["type"] == "choose":
            say({"id": message["id"], **_decide(bot, message["view"], folder)})
        elif on_fault := getattr(bot, "on_fault", None):
            try:
                on_fault(message["reason"])
            except Exception as error:
                print(f"on_fault {_describe(error, folder)}", file=sys.stderr)
    return None


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the protocol to ourselves: the bot reads nothing, and prints to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _make_bot(module_name: str, name: str) -> Bot:
    module = importlib.import_module(module_name)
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


def _decide(bot: Bot, view: dict[str, Any], folder: Path) -> dict[str, Any]:
    try:
        move: object = bot.choose(json_data.view_from_data(view))
        if not isinstance(move, Move):
            return {"error": f"returned {repr(move)[:60]}, which is not a move"}
        # A round trip, so that a move with odd things inside fails here, with a reason.
        return {"move": json.loads(json.dumps(json_data.to_data(move)))}
    except BaseException as error:
        return {"error": _describe(error, folder)}


def _describe(error: BaseException, folder: Path) -> str:
    """The error, and the deepest line of the author's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno))
        words = error.msg
    own = [
        f" at {file.relative_to(folder)}, line {line}"
        for file, line in places
        if file.is_relative_to(folder) and not _is_library(file, folder)
    ]
    return f"raised {type(error).__name__}{own[-1] if own else ''}: {words[:300]}".rstrip(": ")


def _is_library(file: Path, folder: Path) -> bool:
    """A virtual environment, or Carats itself, may lie in the bot's folder."""
    homes = (Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1])
    return file.parent != folder and any(file.is_relative_to(home) for home in homes)


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":
    # `multiprocessing` has started a worker for the bot, which must find the bot's module too.
    make_importable(Path(os.environ[_FILE_VARIABLE]))
