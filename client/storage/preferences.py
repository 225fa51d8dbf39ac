"""What a person chose in the settings, kept from one run to the next in `settings.json`."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from carats.client.storage import drafts, folders, paths
from carats.errors import CaratsError
from carats.items import GEMS
from carats.messages import Message
from carats.protocol.wire import text
from carats.server.logfile import disk
from carats.strategies import LEVELS

VERSION = 1
DEFAULT_LEVEL = "normal"
DEFAULT_PACE = 1.0
_MOST_BYTES = 64 * 1024
_SLOWEST_PACE = 60


class Preferences(NamedTuple):
    name: str | None = None  # None stands for the login name.
    language: str = ""  # Empty for that of the environment, or else of the system.
    colour: str | None = None  # The key of the one wished for.
    level: str = DEFAULT_LEVEL  # Of the house bots.
    pace: float = DEFAULT_PACE
    theme: str = "dark"
    animation: bool = True
    bell: bool = False
    is_new: bool = True  # Until the person has finished the tutorial or begun a game.


def _is_name(value: object) -> bool:
    with suppress(CaratsError):
        return isinstance(value, str) and text.typed_name(value) == value
    return False


_IS_VALID: dict[str, Callable[[Any], bool]] = {
    "name": _is_name,
    "language": lambda value: isinstance(value, str),
    "colour": lambda value: value in map(str, GEMS),
    "level": lambda value: isinstance(value, str) and value in LEVELS,
    "pace": lambda value: type(value) in (int, float) and 0 <= value <= _SLOWEST_PACE,
    "theme": lambda value: isinstance(value, str),
    "animation": lambda value: isinstance(value, bool),
    "bell": lambda value: isinstance(value, bool),
    "is_new": lambda value: isinstance(value, bool),
}


def load() -> Preferences:
    """Never fails: whatever cannot be read, or cannot be used, has its default."""
    stored = _read(_path()) or {}
    if stored.get("version") != VERSION:
        return Preferences()
    usable = (key for key, is_valid in _IS_VALID.items() if key in stored and is_valid(stored[key]))
    return Preferences(**{key: stored[key] for key in usable})


def remember(**changes: object) -> None:
    """Change these alone, and keep all else that the file holds. Raises `CaratsError`."""
    path = _path()
    stored = _read(path)
    if stored and stored["version"] > VERSION:
        raise CaratsError(Message("{path} is from a newer Carats", path=paths.shown(path)))
    with disk(Message("cannot write {path}", path=path)):
        if stored is None and path.exists():
            path.rename(path.with_suffix(f".damaged-{secrets.token_hex(3)}"))
        contents = {"version": VERSION, **(stored or {}), **changes}
        drafts.write(path, f"{json.dumps(contents, indent=2)}\n".encode())


def _path() -> Path:
    return folders.folder() / "settings.json"


def _read(path: Path) -> dict[str, Any] | None:
    """None unless it is a JSON object with a version."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file():  # Opening a pipe would wait for ever.
            with path.open("rb") as file:
                stored = json.loads(file.read(_MOST_BYTES))
            version = stored.get("version") if isinstance(stored, dict) else None
            return stored if type(version) is int and version >= 1 else None
    return None
