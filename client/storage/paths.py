"""The one reader of paths as people give them, and how a path is shown to them again."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from carats.client.system import shell
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import text

_LONGEST_SHOWN = 1000
_QUOTES = ("''", '""', "\u2018\u2019", "\u201c\u201d")
_FILE_URL = re.compile(r"file://(?:localhost)?(?:/(?=[A-Za-z]:)|(?=/))(.*)")


def read(given: str) -> Path:
    """Return the path that an option, a variable or a typed action means.

    No shell may have seen it, so `~`, quotes and backslashes are dealt with here. They are also
    legal in names, so the reading that exists wins.
    """
    if not _is_valid_path(given):
        raise CaratsError(
            Message("'{path}' has a character that no file name can have", path=shown(given))
        )
    tidied = [reading for reading in _tidied(given.strip()) if _is_valid_path(reading)] or [given]
    for reading in (given, *tidied):
        for name in (_expand_home(reading), reading):
            if os.path.lexists(name):
                return Path(name)
    # It is a file to write, or a mistake.
    names = [_expand_home(reading) for reading in tidied]
    name = next((name for name in names if os.path.lexists(Path(name).parent)), names[0])
    if name.startswith("~/"):
        raise CaratsError(
            Message(
                "cannot find the home folder for {path}: give the whole path", path=shown(given)
            )
        )
    return Path(name)


def _expand_home(name: str) -> str:
    # `Path.expanduser` raises for `~house.toml`, and takes `./~` for the home folder.
    return os.path.expanduser(name)  # noqa: PTH111


def _tidied(given: str) -> list[str]:
    """Return the readings of a path without the quotes, escapes or `file:` of a dropped file."""
    bare = given[1:-1] if len(given) > 2 and given[0] + given[-1] in _QUOTES else given
    if url := _FILE_URL.fullmatch(bare):
        return [unquote(url[1], errors="surrogateescape")]
    # A backslash before a letter or a digit is no escape: it is part of a Windows path.
    if shell.BACKSLASH_ESCAPES and not re.search(r"\\[A-Za-z0-9]", given):
        with suppress(ValueError):
            [unescaped] = shlex.split(given)
            return [unescaped, bare] if "\\" in given else [bare, unescaped]
    return [bare]


def _is_valid_path(name: str) -> bool:
    try:
        return b"\0" not in os.fsencode(name)
    except UnicodeError:
        return False


def shown(path: Path | str) -> str:
    """Return a path as one printable line, whatever control characters or stray bytes it has."""
    return text.printable(path, _LONGEST_SHOWN)


def in_command(path: Path) -> str:
    """Quote a path for a command that a person will copy into a shell."""
    name = f".{os.sep}{path}" if str(path).startswith("-") else str(path)
    return shown(shell.join([name]))
