"""Imports and runs an author's Python class as a bot, in `python_runner` or in the arena itself.

The file becomes a real module, which `pickle` and other processes find by name. Every failure of
the author's code is a `Fault` that says where it happened.
"""

import ast
import importlib
import json
import random
import re
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

import carats
from carats.client.bots import json_data
from carats.client.bots.guard import Fault
from carats.errors import unknown
from carats.messages import Message
from carats.moves import Move
from carats.scoring import Result
from carats.view import Bot, View

# Stands in for a name that an import cannot use, as for `random.py` or `bot.v2.py`.
_ALIAS = "carats_bot"


def make_importable(file: Path) -> tuple[str, Path]:
    """Set up this process's import system for the file, without running any of the author's code.

    Return the name to import, and the folder of that code: the outermost package, or the file's.
    """
    packages = _packages_around(file)
    top = packages[0] if packages else file
    own_name = top.name if packages else top.stem
    top_name = _ALIAS if _is_reserved_name(own_name) or "." in own_name else own_name
    parts = [top_name, *(package.name for package in packages[1:])]
    if packages and file.stem != "__init__":
        parts.append(file.stem.replace(".", "_"))
    module = ".".join(parts)
    specs = {top_name: _package_spec(top_name, top)} if packages else {}
    sys.meta_path.insert(0, _Finder(specs | {module: _file_spec(module, file)}))

    # As with a script, its folder comes first, unless that would hide a module that is needed.
    rivals = {beside.stem for beside in file.parent.glob("*.py") if _is_reserved_name(beside.stem)}
    hides = any(packages or name == file.stem or name in sys.modules for name in rivals)
    sys.path.insert(len(sys.path) if hides else 0, str(file.parent))
    if packages:
        sys.path.append(str(top.parent))
    return module, top if packages else file.parent


def _is_reserved_name(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("carats", "__main__")


def _packages_around(file: Path) -> list[Path]:
    """Return the packages that hold a file, outermost first.

    They are the folders with `__init__.py`, and those that a relative import reaches.
    """
    nodes = ast.walk(ast.parse(file.read_bytes(), file))
    reach = max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)
    packages: list[Path] = []
    for folder in file.parents:
        if len(packages) >= reach and not (folder / "__init__.py").is_file():
            break
        packages.insert(0, folder)
    return packages


def _file_spec(name: str, file: Path) -> ModuleSpec | None:
    return spec_from_file_location(name, file, loader=_SourceLoader(name, str(file)))


def _package_spec(name: str, folder: Path) -> ModuleSpec | None:
    if (folder / "__init__.py").is_file():
        return _file_spec(name, folder / "__init__.py")
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    return spec


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compile the source. Cached bytecode misses a same-size edit in the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        # What a bot has pickled may name its classes by the alias.
        if not self.name.startswith(f"{_ALIAS}."):
            sys.modules[_ALIAS] = module
        super().exec_module(module)


class _Finder(NamedTuple):
    specs: dict[str, ModuleSpec | None]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return self.specs.get(name)


# Running the author's class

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
        return dict(zip(parts[::2], map(_parse_literal, parts[1::2]), strict=True))


def _parse_literal(text: str) -> object:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text


def _is_authors(file: Path, folder: Path) -> bool:
    """Whether a file is the author's code, and not a library that lies in the bot's folder."""
    in_library = file.parent != folder and any(map(file.is_relative_to, _LIBRARIES))
    return file.is_relative_to(folder) and not in_library


_imported: dict[Path, tuple[ModuleType, Path]] = {}  # Each bot's module and folder, by its file.


class PythonBot:
    """An instance of the author's class, whose exceptions and malformed moves become a `Fault`."""

    def __init__(self, spec: ClassSpec) -> None:
        self._spec, self._folder = spec, spec.file.parent
        self._bot: Bot | None = None

    def start(self) -> Bot:
        """Return the instance. The first call imports the author's file, and makes it."""
        if self._bot is None:
            with self._running_authors_code():
                kind = _find_bot_class(self._import(), self._spec.name)
                self._bot = kind(**self._spec.keywords())
        return self._bot

    def _import(self) -> ModuleType:
        file = self._spec.file
        if file not in _imported:
            _forget_modules_of_other_bots(file)
            name, self._folder = make_importable(file)
            sys.modules.pop(name, None)  # Another bot in this process may have a file of that name.
            _imported[file] = importlib.import_module(name), self._folder
        module, self._folder = _imported[file]
        return module

    def choose(self, view: View) -> Move:
        bot = self.start()
        with self._running_authors_code():
            move: object = bot.choose(view)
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

    def close(self) -> None:
        self._bot = None

    def _call_if_defined(self, name: str, *arguments: object) -> None:
        with self._running_authors_code():
            if method := getattr(self._bot, name, None):
                method(*arguments)

    @contextmanager
    def _running_authors_code(self) -> Iterator[None]:
        """Turn any exception into a `Fault` that points at the author's code."""
        try:
            yield
        except Fault:
            raise
        except BdbQuit as error:
            raise Fault("met a breakpoint(), which needs `carats arena --in-process`") from error
        except BaseException as error:
            raise Fault(_summary(error, self._folder), _traceback(error, self._folder)) from error


class InProcessBot(PythonBot):
    """An author's Python bot in the arena's own process, for speed and for `breakpoint()`.

    It plays as it would in a process of its own, with the `random` module to itself.
    """

    def __init__(self, spec: ClassSpec, seeds: random.Random) -> None:
        super().__init__(spec)
        self._random_state = random.Random(seeds.getrandbits(32)).getstate()

    @contextmanager
    def _running_authors_code(self) -> Iterator[None]:
        random.setstate(self._random_state)
        try:
            # Standard output is for the arena's result alone.
            with redirect_stdout(sys.stderr), super()._running_authors_code():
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


def _forget_modules_of_other_bots(file: Path) -> None:
    """Unload the modules of bots in other folders, since two versions will share their names."""
    others = {folder for _, folder in _imported.values()} - {file.parent}
    for name, module in list(sys.modules.items()):
        source = getattr(module, "__dict__", {}).get("__file__")
        if source and any(_is_authors(Path(source), folder) for folder in others):
            del sys.modules[name]


def _find_bot_class(module: ModuleType, name: str) -> Callable[..., Bot]:
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    bots = [key for key, value in classes.items() if callable(getattr(value, "choose", None))]
    if name in bots:
        return classes[name]
    if name in classes:
        raise Fault(f"{name} has no method choose(self, view)")
    if bots:
        raise Fault(str(unknown(Message("unknown class"), name, bots)))
    raise Fault("it has no class with a choose method")


def _summary(error: BaseException, folder: Path) -> str:
    """Describe an error in one line, with the deepest line of the author's code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno))
        words = error.msg
    own = [
        f" at {file.relative_to(folder)}, line {line}"
        for file, line in places
        if _is_authors(file, folder)
    ]
    return f"raised {type(error).__name__}{own[-1] if own else ''}: {words[:300]}".rstrip(": ")


def _traceback(error: BaseException, folder: Path) -> str:
    """Format an error's traceback, from the first frame that is the author's."""
    step = error.__traceback__
    while step and not _is_authors(Path(step.tb_frame.f_code.co_filename), folder):
        step = step.tb_next
    return "".join(traceback.format_exception(type(error), error, step or error.__traceback__))
