"""An author's Python class as a bot, whose every failure is a `Fault` that says where it was."""

import ast
import importlib
import json
import re
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import carats
from carats.client.bots import json_data
from carats.client.bots.faults import Fault
from carats.client.bots.importing import make_importable
from carats.errors import unknown
from carats.messages import Message
from carats.moves import Move
from carats.scoring import Result
from carats.view import Bot, View

# In a checkout, the client's folder is beside the game's and not inside it.
_LIBRARIES = (
    Path(sys.prefix),
    Path(sys.base_prefix),
    Path(carats.__file__).parent,
    Path(__file__).parents[1],
)


class ClassSpec(NamedTuple):
    """The parts of `FILE.py:Class,key=value`."""

    file: Path
    name: str
    parameters: str  # As they were typed, each after a comma.

    def keywords(self) -> dict[str, object]:
        _, *parts = re.split(r",\s*(\w+)=", self.parameters)
        return dict(zip(parts[::2], map(_literal, parts[1::2]), strict=True))


def _literal(text: str) -> object:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text


class BotFile(NamedTuple):
    module: ModuleType
    folder: Path  # Where the author's code is.


def import_file(file: Path) -> BotFile:
    with _as_fault(file.parent):
        name, folder = make_importable(file)
    with _as_fault(folder):
        sys.modules.pop(name, None)  # Another bot in this process may have a file of that name.
        return BotFile(importlib.import_module(name), folder)


def is_authors(file: Path, folder: Path) -> bool:
    """A virtual environment, or Carats itself, may lie in the bot's folder."""
    in_library = file.parent != folder and any(map(file.is_relative_to, _LIBRARIES))
    return file.is_relative_to(folder) and not in_library


class PythonBot:
    def __init__(self, spec: ClassSpec, file: BotFile) -> None:
        self._folder, kind = file.folder, _bot_class(file.module, spec.name)
        with _as_fault(self._folder):
            self._bot = kind(**spec.keywords())
            self.wants_result = hasattr(self._bot, "on_result")

    def choose(self, view: View) -> Move:
        with _as_fault(self._folder):
            move: object = self._bot.choose(view)
            if not isinstance(move, Move):
                raise Fault(f"returned {repr(move)[:60]}, which is not a move")
            # A round trip, so that a move with odd things inside fails here, with a reason.
            data = json.loads(json.dumps(json_data.to_data(move)))
        return json_data.chosen_move(data)

    def on_fault(self, reason: str) -> None:
        try:
            self._call_if_defined("on_fault", reason)
        except Fault as fault:
            print(f"on_fault {fault}", file=sys.stderr)

    def on_result(self, view: View, result: Result) -> None:
        self._call_if_defined("on_result", view, result)

    def _call_if_defined(self, name: str, *arguments: object) -> None:
        with _as_fault(self._folder):
            if method := getattr(self._bot, name, None):
                method(*arguments)


def _bot_class(module: ModuleType, name: str) -> Callable[..., Bot]:
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    bots = [key for key, value in classes.items() if callable(getattr(value, "choose", None))]
    if name in bots:
        return classes[name]
    if name in classes:
        raise Fault(f"{name} has no method choose(self, view)")
    if bots:
        raise Fault(str(unknown(Message("unknown class"), name, bots)))
    raise Fault("it has no class with a choose method")


@contextmanager
def _as_fault(folder: Path) -> Iterator[None]:
    try:
        yield
    except Fault:
        raise
    except BdbQuit as error:
        raise Fault("met a breakpoint(), which needs `carats arena --in-process`") from error
    except BaseException as error:
        raise Fault(_summary(error, folder), _traceback(error, folder)) from error


def _summary(error: BaseException, folder: Path) -> str:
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
        if is_authors(file, folder)
    ]
    return f"raised {type(error).__name__}{own[-1] if own else ''}: {words[:300]}".rstrip(": ")


def _traceback(error: BaseException, folder: Path) -> str:
    """From the first frame that is the author's."""
    step = error.__traceback__
    while step and not is_authors(Path(step.tb_frame.f_code.co_filename), folder):
        step = step.tb_next
    return "".join(traceback.format_exception(type(error), error, step or error.__traceback__))
