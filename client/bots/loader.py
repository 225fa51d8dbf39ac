"""Turns what follows `--strategy` into a `Strategy`, which makes the bots for seats."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import carats
from carats.client.bots.external_bot import ExternalBot, Program
from carats.client.bots.guard import Fault, GuardedBot, printable
from carats.client.bots.python_bot import ClassSpec, InProcessBot
from carats.client.storage import paths
from carats.client.system import shell
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.strategies import BUILT_IN
from carats.view import Bot

MOVE_SECONDS = 5.0

# Carats may be running from a checkout, where a new interpreter would not find it.
_BOOTSTRAP = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1)); "
    "runpy.run_module('carats.client.bots.python_runner', run_name='__main__', alter_sys=True)"
)
_CLASS_SPEC = re.compile(r"(?P<file>.+?):(?P<name>\w+)(?P<parameters>(,\s*\w+=.*)?)", re.DOTALL)


@dataclass(frozen=True)
class Strategy:
    """A way to make bots. It can be pickled, for the arena's workers."""

    name: str  # As it was typed.
    make: Callable[[Random], Bot]
    absolute_name: str  # The same strategy, named so that its Python file is found from any folder.
    files: tuple[Path, ...] = ()  # Its Python file, or the files among its command's words.

    def start(
        self, random: Random, report: Callable[[str], None] = lambda reason: None
    ) -> GuardedBot:
        """Make a bot for one seat of one game. `report` gets the reason for each fault."""
        return GuardedBot(self.make(random), random, report)


def load(
    spec: str,
    move_seconds: float = MOVE_SECONDS,
    *,
    in_process: bool = False,
    quiet: bool = False,
    on_trial: bool = True,
) -> Strategy:
    """Read a built-in name, `FILE.py:Class` or `exec:COMMAND`.

    `quiet` discards what a bot's process prints. `on_trial` starts it once, to see that it can.
    """
    if spec in BUILT_IN:
        return Strategy(spec, BUILT_IN[spec], spec)
    is_python = not spec.startswith("exec:")
    if is_python and ".py" not in spec.lower():
        problem = unknown(Message("unknown strategy"), spec, BUILT_IN)
        raise CaratsError(Message("{problem}, FILE.py:Class or exec:COMMAND", problem=problem))
    make: Callable[[Random], ExternalBot | InProcessBot]
    try:
        if is_python:
            kind = _class_spec(spec)
            command, files = _python_command(kind), [kind.file]
            absolute_name = f"{kind.file}:{kind.name}{kind.parameters}"
        else:
            command, absolute_name = _exec_command(spec), spec
            # Unlike `Path.is_file`, this allows a word that is too long to be a path.
            files = [Path(word) for word in command if os.path.isfile(word)]  # noqa: PTH113
        if is_python and in_process:
            make = partial(InProcessBot, kind)
        else:
            make = partial(ExternalBot, Program(command, is_python, move_seconds, quiet))
        if on_trial:
            with closing(make(Random(0))) as trial:
                trial.start()
    except (Fault, ValueError, OSError) as error:
        why = printable(str(error))  # For the bot's author, and so in English.
        raise CaratsError(
            Message("cannot load {bot}: {why}", bot=printable(spec), why=why)
        ) from None
    return Strategy(spec, make, absolute_name, tuple(files))


def _exec_command(spec: str) -> tuple[str, ...]:
    words = shell.split(spec.removeprefix("exec:"))
    if not words:
        raise ValueError('give a command, as in "exec:node bot.js"')
    # No shell sees the command, so nothing else would expand a `~`.
    return tuple(str(paths.read(word)) if word.startswith("~/") else word for word in words)


def _class_spec(spec: str) -> ClassSpec:
    parts = _CLASS_SPEC.fullmatch(spec)
    path = paths.read(parts["file"] if parts else "").absolute()
    if not parts or not path.name.lower().endswith(".py") or not parts["name"].isidentifier():
        raise ValueError(
            "name the file and then the class, as in my_bot.py:MyBot or my_bot.py:MyBot,depth=2"
        )
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return ClassSpec(path, parts["name"], parts["parameters"])


def _python_command(spec: ClassSpec) -> tuple[str, ...]:
    # -P keeps the working folder, where an author may have a random.py, off the import path.
    home = Path(carats.__file__).parents[1]
    return (sys.executable, "-P", "-c", _BOOTSTRAP, str(home), *map(str, spec))
