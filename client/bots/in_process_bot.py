"""An author's Python bot in the arena's own process, for speed and for `breakpoint()`."""

import random
import sys
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from carats.client.bots.faults import Fault
from carats.client.bots.python_bot import BotFile, ClassSpec, PythonBot, import_file, is_authors
from carats.moves import Move
from carats.scoring import Result
from carats.view import View

_imported: dict[Path, BotFile] = {}


class InProcessBot:
    """It plays as it would in a process of its own, with the `random` module to itself."""

    def __init__(self, spec: ClassSpec, seeds: random.Random) -> None:
        self._spec = spec
        self._random_state = random.Random(seeds.getrandbits(32)).getstate()
        self._bot: PythonBot | None = None

    def start(self) -> PythonBot:
        if self._bot is None:
            with self._running():
                self._bot = PythonBot(self._spec, _import_once(self._spec.file))
        return self._bot

    def choose(self, view: View) -> Move:
        bot = self.start()
        with self._running():
            return bot.choose(view)

    def on_fault(self, reason: str) -> None:
        if self._bot:
            with self._running():
                self._bot.on_fault(reason)

    def on_result(self, view: View, result: Result) -> None:
        if self._bot:
            with self._running():
                self._bot.on_result(view, result)

    def close(self) -> None:
        self._bot = None

    @contextmanager
    def _running(self) -> Iterator[None]:
        random.setstate(self._random_state)
        try:
            with redirect_stdout(sys.stderr):  # Standard output is for the arena's result alone.
                yield
        except Fault as fault:
            # Ctrl-C and the debugger's `quit` are the author's doing, not the bot's.
            if isinstance(fault.__cause__, KeyboardInterrupt):
                raise fault.__cause__ from None
            if isinstance(fault.__cause__, BdbQuit):
                raise KeyboardInterrupt from None
            raise
        finally:
            self._random_state = random.getstate()


def _import_once(file: Path) -> BotFile:
    if file not in _imported:
        # Two versions of a bot, each in its folder, are likely to have modules of the same names.
        others = {bot.folder for bot in _imported.values()} - {file.parent}
        for name, module in list(sys.modules.items()):
            source = getattr(module, "__dict__", {}).get("__file__")
            if source and any(is_authors(Path(source), folder) for folder in others):
                del sys.modules[name]
        _imported[file] = import_file(file)
    return _imported[file]
