"""The process that runs `FILE.py:Class`: a bot's side of the talk with `external_bot`."""

import os
import pickle
import random
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from carats import scoring
from carats.client.bots import json_data
from carats.client.bots.guard import Fault
from carats.client.bots.python_bot import ClassSpec, PythonBot, make_importable

_FILE_VARIABLE = "CARATS_BOT_FILE"  # Tells the bot's own worker processes which file it is.


def main() -> None:
    _, file, name, parameters = sys.argv
    sys.argv = [file]  # As for a script that is run with no arguments.
    os.environ[_FILE_VARIABLE] = file
    # The pipes are kept for the protocol: the bot reads nothing, and prints to standard error.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    bot = PythonBot(ClassSpec(Path(file), name, parameters))
    with suppress(EOFError):
        while message := pickle.load(questions):
            if message["type"] == "fault":
                bot.on_fault(message["reason"])
            else:
                answers.write(json_data.line({"id": message.get("id"), **_answer(bot, message)}))
                answers.flush()


def _answer(bot: PythonBot, question: dict[str, Any]) -> dict[str, Any]:
    try:
        match question:
            case {"type": "hello", "seed": seed}:
                random.seed(seed)
                wants_result = hasattr(bot.start(), "on_result")
                return {"version": json_data.VERSION, "legal_moves": False, "result": wants_result}
            case {"type": "choose", "view": view}:
                return {"move": bot.choose(view)}
            case {"type": "result", "view": view}:
                bot.on_result(view, scoring.result(view.state))
    except Fault as fault:
        return {"error": str(fault), "traceback": fault.detail}
    return {}


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":
    # `multiprocessing` has started a worker for the bot, which must find the bot's module too.
    make_importable(Path(os.environ[_FILE_VARIABLE]))
