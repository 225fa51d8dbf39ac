"""Command lines as this system's shells write them, and opening a page in the browser."""

import glob
import os
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from carats.messages import Message
from carats.protocol.wire.text import printable
from carats.server.system import files

BACKSLASH_ESCAPES = sys.platform != "win32"  # On Windows it is part of a path.

# A single quote counts only where a word or a value begins, since names have apostrophes.
_QUOTED = re.compile(r""""([^"]*)"|(?<![^\s=])'([^']*)'(?!\S)""")
_WINDOWS_WORD = re.compile(rf"""(?:{_QUOTED.pattern}|[^\s"']|(?<=\S)')+""")
_SAFE_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")
_DASH = re.compile("[\u2010-\u2015\u2212]")


def with_hyphens(word: str) -> str:
    """Return the word with a hyphen for each dash, which chat programs make of hyphens."""
    return _DASH.sub("-", word)


def as_option(word: str, options: Container[str]) -> str:
    """Return the word as one of these long options if only its dashes differ, or else as it is."""
    name, equals, value = word.partition("=")
    plain = with_hyphens(name)
    mended = f"--{plain.lstrip('-')}"
    has_odd_dashes = plain != name and plain[0] == "-"
    return mended + equals + value if has_odd_dashes and mended in options else word


def split(command: str) -> list[str]:
    """Split a command line into words. Raises `ValueError` if a quotation is not closed."""
    if sys.platform != "win32":
        return shlex.split(command)
    if _WINDOWS_WORD.sub("", command).strip():
        raise ValueError("No closing quotation")
    return [_QUOTED.sub(r"\1\2", word[0]) for word in _WINDOWS_WORD.finditer(command)]


def quote(word: str) -> str:
    """Quote a word for a command that a person will copy into this system's shell."""
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if _SAFE_ON_WINDOWS.fullmatch(word) else '"' + word.replace('"', '""') + '"'


def _quote_bytes(word: str) -> str:
    """Quote a word that has control characters or stray bytes, by escaping them."""
    if sys.platform == "win32":
        return quote(word)
    escaped = re.sub(rb"[^\w ./-]", lambda byte: b"\\%03o" % byte[0][0], os.fsencode(word))
    return f"$'{escaped.decode()}'"


def join(words: Iterable[str]) -> str:
    """Write a command as one printable line for a person to copy, whatever its words hold."""
    return " ".join(quote(w) if printable(w, len(w)) == w else _quote_bytes(w) for w in words)


def option(name: str, value: str | None) -> list[str]:
    """Return an option's words, if it has a value. One like `-fun-` must not pass for an option."""
    if not value:
        return []
    return [f"{name}={value}"] if with_hyphens(value)[0] == "-" else [name, value]


def expand(path: Path) -> list[Path]:
    """Return the files that `*` and `?` match on Windows, whose shells do not expand them."""
    if sys.platform != "win32" or not {"*", "?"} & set(str(path)):
        return [path]
    pattern = str(path).replace("[", "[[]")
    return [Path(name) for name in sorted(glob.glob(pattern))] or [path]  # noqa: PTH207


# Showing a page in the person's own browser.

# Nobody can know whether a window has opened.
OPENING = Message("If no browser opens, open that file yourself.")


def show(page: Path) -> None:
    """Ask the system to open the page, and return at once."""
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        # In a process of its own, so that no browser prints on our screen or takes the keyboard.
        command = [sys.executable, "-I", "-m", "webbrowser", "-t", files.browser_address(page)]
        opener = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        threading.Thread(target=opener.wait, daemon=True).start()
