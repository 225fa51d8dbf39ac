"""What a person chose in the settings, kept from one run to the next in `settings.json`.

People edit that file by hand. A mistake in it never stops Carats: `load` gives the defaults for
whatever it cannot use, `problems` says why, and `remember` leaves an unreadable file alone.
"""

import json
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from carats.client.storage import folders, paths
from carats.client.system import console
from carats.client.text import languages
from carats.client.text.keywords import LEVELS
from carats.errors import CaratsError, unknown
from carats.items import GEMS
from carats.messages import Message, Text, either
from carats.protocol.wire import text
from carats.server.system.files import disk

VERSION = 1
DEFAULT_LEVEL = "normal"
DEFAULT_PACE = 1.0
THEMES = ("dark", "light", "colour-blind")
_SLOWEST_PACE = 60
_TRAILING_COMMA = re.compile(r",\s*[]}]")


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


def _one_of(choices: Collection[str]) -> Callable[[object], str]:
    """Return a function that reads a setting, and accepts only these choices."""

    def read(value: object) -> str:
        if not isinstance(value, str) or (choice := value.strip().lower()) not in choices:
            raise CaratsError(Message("choose {any}", any=either(choices)))
        return choice

    return read


def _read_name(value: object) -> str:
    if not isinstance(value, str):
        raise CaratsError(Message("give a name between double quotes"))
    return text.typed_name(value)


def _read_language(value: object) -> str:
    if value == "":
        return ""
    return (isinstance(value, str) and languages.code_of(value)) or _one_of(languages.NAMES)(value)


def _read_pace(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= _SLOWEST_PACE:
        raise CaratsError(Message("give 0 to {most} seconds, without quotes", most=_SLOWEST_PACE))
    return float(value)


def _read_boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise CaratsError(Message("give true or false, without quotes"))
    return value


_READERS: dict[str, Callable[[object], Any]] = {
    "name": _read_name,
    "language": _read_language,
    "colour": _one_of([str(gem) for gem in GEMS]),
    "level": _one_of(LEVELS),
    "pace": _read_pace,
    "theme": _one_of(THEMES),
    "animation": _read_boolean,
    "bell": _read_boolean,
    "is_new": _read_boolean,
}


def load() -> Preferences:
    """Return the settings, with the default for each that cannot be read or used."""
    return _load_with_warnings()[0]


def remembered() -> Preferences:
    """Return the settings at a terminal, and the defaults for a script, wherever it runs."""
    return load() if console.is_terminal(sys.stdin) else Preferences()


def problems() -> list[Message]:
    """Return a sentence for each thing in the file that `load` passes over."""
    return _load_with_warnings()[1]


def _load_with_warnings() -> tuple[Preferences, list[Message]]:
    try:
        stored = _read(path := _settings_path())
    except CaratsError as error:
        return Preferences(), [Message("Your settings are not used: {reason}.", reason=error)]
    usable = {}
    mistakes: list[Text] = []
    for key, value in stored.items():
        if key not in (*_READERS, "version"):
            mistakes.append(unknown(Message("unknown key"), key, _READERS))
        elif key in _READERS and value is not None:
            try:
                usable[key] = _READERS[key](value)
            except CaratsError as error:
                mistakes.append(Message("{where}: {problem}", where=key, problem=error))
    return Preferences(**usable), [
        Message("A setting in {path} is not used: {problem}", path=paths.shown(path), problem=each)
        for each in mistakes[: len(_READERS)]
    ]


def remember(**changes: object) -> None:
    """Change these settings, and keep all else that the file holds. Raises `CaratsError`."""
    path = _settings_path()
    contents = {"version": VERSION, **_read(path), **changes}
    with disk(Message("cannot write {path}", path=path)):
        folders.write_whole(path, f"{json.dumps(contents, indent=2)}\n".encode())


def _settings_path() -> Path:
    return folders.folder() / "settings.json"


def _read(path: Path) -> dict[str, Any]:
    """Return the file's JSON object, which is empty if there is no file. Raises `CaratsError`."""
    shown, most = paths.shown(path), folders.MOST_SMALL_BYTES // 1024
    with disk(Message("cannot read {path}", path=path)):
        if not path.exists():
            return {}
        # A pipe would never open.
        if not path.is_file() or path.stat().st_size > folders.MOST_SMALL_BYTES:
            raise CaratsError(
                Message("{path} is not a file of at most {most} KiB", path=shown, most=most)
            )
        raw = path.read_bytes()
    try:
        stored = json.loads(raw) if raw.strip() else {}
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        line, mistake = _mistake_in(error)
        raise CaratsError(
            Message("{path}, line {line}: {problem}", path=shown, line=line, problem=mistake)
        ) from None
    except (ValueError, RecursionError):  # Thousands of digits, or of brackets.
        stored = None
    version = stored.get("version", VERSION) if isinstance(stored, dict) else None
    if not isinstance(stored, dict) or type(version) is not int or version < 1:
        raise CaratsError(Message('{path} is not a JSON object with "version": 1', path=shown))
    if version > VERSION:
        raise CaratsError(Message("{path} is from a newer Carats", path=shown))
    return stored


def _mistake_in(error: json.JSONDecodeError | UnicodeDecodeError) -> tuple[int, Message]:
    """Return the number of the line that is wrong, and what is wrong with it."""
    if isinstance(error, UnicodeDecodeError):
        return error.object.count(b"\n", 0, error.start) + 1, Message("save the file as UTF-8")
    # Before Python 3.13, the error is about the bracket that follows the comma.
    comma = error.doc.rfind(",", 0, error.pos + 1)
    if (found := _TRAILING_COMMA.match(error.doc, max(0, comma))) and found.end() > error.pos:
        return error.doc.count("\n", 0, comma) + 1, Message("remove the comma after the last item")
    return error.lineno, Message("not valid JSON: {detail}", detail=error.msg)
