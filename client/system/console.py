"""The person's terminal on each system: its encodings, its typed lines and its language."""

import io
import locale
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from carats.messages import Text, word

if TYPE_CHECKING:  # Every command loads this module, and some need no event loop.
    from asyncio import AbstractEventLoop, TimerHandle

if sys.platform == "win32":
    from carats.server.system import win32
else:
    import termios


def is_terminal(stream: TextIO | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        try:
            win32.console_mode(stream.fileno())
        except OSError:
            return False  # `isatty` is true of any device there, even NUL.
    return True


def has_screen() -> bool:
    """Whether the input and the output are a terminal that can show a full screen."""
    is_dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return is_terminal(sys.stdin) and is_terminal(sys.stdout) and not is_dumb


def prepare_output() -> None:
    """Make standard output and error line-buffered, and able to take any character."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = "utf-8" if _has_legacy_encoding() else None
            # A name in a script that the terminal lacks must not end a game.
            stream.reconfigure(encoding=encoding, errors="replace", line_buffering=True)


def complain(problem: Text) -> None:
    """Print a problem on standard error, after the program's name."""
    print(f"carats: {word(problem)}", file=sys.stderr, flush=True)


def show(prompt: str) -> None:
    """Write a prompt on the person's terminal, even if standard error has been sent to a file."""
    if is_terminal(sys.stderr):
        print(prompt, end="", file=sys.stderr, flush=True)
        return
    terminal = Path("CONOUT$" if sys.platform == "win32" else "/dev/tty")
    with suppress(OSError):
        terminal.write_text(prompt, errors="replace")


def output_encoding() -> str:
    """Return the encoding that the terminal reads, which in the C locale is not Python's."""
    written = sys.stdout.encoding
    if sys.platform == "win32" or not written.lower().startswith("utf"):
        return written
    return locale.getencoding()


def _has_legacy_encoding() -> bool:
    """Whether Python takes pipes and files to be in a Windows code page."""
    return sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")


# Typed lines: knowing when one has begun, reading it, and hiding it.

_MOST_IN_A_LINE = 4096

# Windows has no signal for a resize; elsewhere, polling would only keep the processor awake.
RESIZE_POLLING_SECONDS = 0.5 if sys.platform == "win32" else None


def read_line() -> str:
    """Wait for a typed line and return it, or "" at the end of input.

    Ctrl-C drops what was typed, and the reading goes on.
    """
    if sys.platform == "win32" and is_terminal(sys.stdin):
        return _read_console_line()
    source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)  # Later lines must stay unread.
    line = rest = source.readline(_MOST_IN_A_LINE)
    while rest and not rest.endswith(b"\n"):
        rest = source.readline(_MOST_IN_A_LINE)
    if _has_legacy_encoding():
        with suppress(UnicodeDecodeError):  # Text in a code page is hardly ever valid UTF-8 too.
            return line.decode("utf-8")
    return line.decode(sys.stdin.encoding, "replace")


if sys.platform == "win32":
    _KEY_POLLING_SECONDS = 0.03
    _CTRL_Z = "\x1a"
    _poll: "TimerHandle | None" = None

    def _read_console_line() -> str:
        # Python's own reader returns nothing for Ctrl-C, just as for the end of input.
        line = ""
        while not line.endswith("\n"):
            if part := win32.read_console(sys.stdin.fileno(), _MOST_IN_A_LINE):
                line = line[:_MOST_IN_A_LINE] + part
            else:
                line = ""
                time.sleep(_KEY_POLLING_SECONDS)  # The signal comes a moment later.
        return "" if line.startswith(_CTRL_Z) else line

    def on_typing(loop: "AbstractEventLoop", callback: Callable[[], object] | None) -> None:
        global _poll
        if _poll:
            _poll.cancel()
        if callback:
            _poll = loop.call_later(_KEY_POLLING_SECONDS, on_typing, loop, callback)
            if win32.has_typed_keys(sys.stdin.fileno()):
                callback()

    @contextmanager
    def echo_off() -> Iterator[None]:
        console = sys.stdin.fileno()
        before = win32.console_mode(console)
        win32.drop_typed_keys(console)
        win32.set_console_mode(console, before & ~win32.ENABLE_ECHO_INPUT)
        try:
            yield
        finally:
            win32.set_console_mode(console, before)

else:

    def on_typing(loop: "AbstractEventLoop", callback: Callable[[], object] | None) -> None:
        """Set the function to call while the terminal has unread input, or None to stop."""
        if callback:
            loop.add_reader(sys.stdin.fileno(), callback)
        else:
            loop.remove_reader(sys.stdin.fileno())

    @contextmanager
    def echo_off() -> Iterator[None]:
        """Hide what is typed during the block, and drop anything that was typed ahead."""
        before = termios.tcgetattr(sys.stdin)
        silent = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, silent)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


# The languages that the person has told the system they read.

# A language and its script or region, before any encoding or modifier: `pt_BR.UTF-8`, `zh-Hans`.
_NAME = re.compile(r"([a-z]{2,3}(?:[_-][A-Za-z0-9]{2,8})*)(?:[.@].*)?")
_UNTRANSLATED = ("C", "POSIX")  # Unlike `C.UTF-8`, which terminals set just for its encoding.
_MACOS_PREFERENCES = "~/Library/Preferences/.GlobalPreferences.plist"


def preferred_languages() -> list[str]:
    """Return the person's languages, best first, in gettext's form: `["pt_BR", "fr"]`.

    The environment decides: the list in `LANGUAGE`, and then the locale for messages. If it names
    no language, the settings of Windows or macOS do. As in GNU gettext, the `C` locale asks for no
    translation, whatever `LANGUAGE` says.
    """
    variables = ("LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, variables)), "")
    if locale in _UNTRANSLATED:
        return []
    named = _parse_locale_names([*os.environ.get("LANGUAGE", "").split(":"), locale])
    return named or _parse_locale_names(_system_languages())


def _parse_locale_names(names: Iterable[str]) -> list[str]:
    matches = filter(None, map(_NAME.fullmatch, names))
    return list(dict.fromkeys(match[1].replace("-", "_") for match in matches))


def _system_languages() -> list[str]:
    if sys.platform == "win32":
        return win32.interface_languages()
    if sys.platform != "darwin":
        return []
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        names = plistlib.loads(Path(_MACOS_PREFERENCES).expanduser().read_bytes())["AppleLanguages"]
        return [name for name in names if isinstance(name, str)]
    except (OSError, RuntimeError, ValueError, LookupError, TypeError, ExpatError):
        return []
