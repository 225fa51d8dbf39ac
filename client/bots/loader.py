"""From what follows `--strategy` to something that can take a seat."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import carats
from carats.client.bots.child_process import Breakdown
from carats.client.bots.external_bot import Program
from carats.client.bots.guard import GuardedBot, printable
from carats.client.storage import paths
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.server.system import shell
from carats.strategies import BUILT_IN

MOVE_SECONDS = 5.0

# Carats may be running from a checkout, where a new interpreter would not find it.
_BOOTSTRAP = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1)); "
    "runpy.run_module('carats.client.bots.python_runner', run_name='__main__', alter_sys=True)"
)


@dataclass(frozen=True)
class Strategy:
    name: str  # As it was typed.
    command: tuple[str, ...] = ()  # Empty for a built-in, which runs in this process.
    move_seconds: float = MOVE_SECONDS

    def start(self, random: Random, report: Callable[[str], None]) -> GuardedBot:
        """A bot for one seat of one game. `report` gets the reason for each fault."""
        if self.command:
            return GuardedBot(self.program(random), random, report)
        return GuardedBot(BUILT_IN[self.name](random), random, report)

    def program(self, random: Random) -> Program:
        return Program(
            self.command, random, self.move_seconds, may_buffer=self.name.startswith("exec:")
        )


def load(spec: str, move_seconds: float = MOVE_SECONDS) -> Strategy:
    """Read a built-in name, `FILE.py:Class` or `exec:COMMAND`, and see that the bot starts."""
    if spec in BUILT_IN:
        return Strategy(spec)
    if not spec.startswith("exec:") and ".py" not in spec.lower():
        problem = unknown(Message("unknown strategy"), spec, BUILT_IN)
        raise CaratsError(f"{problem}, FILE.py:Class or exec:COMMAND")
    try:
        command = _exec_command(spec) if spec.startswith("exec:") else _python_command(spec)
        strategy = Strategy(spec, command, move_seconds)
        trial = strategy.program(Random(0))
        try:
            trial.greet()
        finally:
            trial.close()
    except (Breakdown, ValueError, OSError) as error:
        raise CaratsError(f"cannot load {printable(spec)}: {printable(str(error))}") from None
    return strategy


def _exec_command(spec: str) -> tuple[str, ...]:
    words = shell.split(spec.removeprefix("exec:"))
    if not words:
        raise ValueError('give a command, as in "exec:node bot.js"')
    # No shell sees the command, so nothing else would expand a `~`.
    return tuple(str(paths.read(word)) if word.startswith("~/") else word for word in words)


def _python_command(spec: str) -> tuple[str, ...]:
    file, _, name = spec.rpartition(":")
    path = paths.read(file).absolute()
    if not path.name.lower().endswith(".py") or not name.isidentifier():
        raise ValueError("name the file and then the class, as in my_bot.py:MyBot")
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    # -P keeps the working folder, where an author may have a random.py, off the import path.
    home = Path(carats.__file__).parents[1]
    return (sys.executable, "-P", "-c", _BOOTSTRAP, str(home), str(path), name)
