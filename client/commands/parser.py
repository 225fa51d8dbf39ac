"""The argument parser that every command uses.

It speaks the player's language, in argparse's own words too, and forgives what chat programs do to
a pasted command. This module also reads `--language`, which must be known before a parser is made.
"""

import argparse
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from carats import numerals
from carats.client.commands import EXIT_USAGE
from carats.client.storage import paths
from carats.client.system import console, shell
from carats.client.text import languages
from carats.errors import CaratsError, unknown
from carats.messages import InContext, Language, Message, either, joined, word, worded

# The phrases that our options can draw from argparse, in any version of Python that we run on.
_ARGPARSE_WORDS = {
    message.template: message
    for message in (
        InContext("argparse", "usage: "),
        InContext("argparse", "positional arguments"),
        InContext("argparse", "options"),
        InContext("argparse", "%(heading)s:"),
        InContext("argparse", "show this help message and exit"),
        InContext("argparse", "argument %(argument_name)s: %(message)s"),
        InContext("argparse", "unrecognized arguments: %s"),
        InContext("argparse", "expected one argument"),
        InContext("argparse", "ignored explicit argument %r"),
        InContext("argparse", "not allowed with argument %s"),
        InContext("argparse", "invalid choice: %(value)r (choose from %(choices)s)"),
        InContext(
            "argparse",
            "invalid choice: %(value)r, maybe you meant %(closest)r? (choose from %(choices)s)",
        ),
    )
}
# The dashes, quotation marks, spaces and invisible marks that chat programs put into a command.
# An apostrophe inside a word is part of a name.
_PASTED = re.compile(
    r"(?!(?<=\w)\u2019\w)[\xa0\xab\xad\xbb\u2000-\u201f\u202a-\u202f\u2060-\u2069\u2212\ufeff]"
)


class Parser(argparse.ArgumentParser):
    """A parser that reads every `int`, `float` and `Path` with Carats' own readers."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._given: list[str] = []
        for kind, read in ((int, numerals.whole), (float, number), (Path, paths.read)):
            self.register("type", kind, as_argument_type(read))

    def with_plain_dashes(self, words: list[str]) -> list[str]:
        """Put back the two hyphens of each of our options, where a chat program made them a dash.

        If the command then fails, the error names any such character that is left.
        """
        end = words.index("--") if "--" in words else len(words)
        mended = [shell.as_option(each, self._option_string_actions) for each in words[:end]]
        self._given = mended + words[end:]
        return self._given

    def parse_in_any_order(self, words: list[str]) -> argparse.Namespace:
        """Parse a command's words, in which options and other arguments may be mixed."""
        # Left to itself, argparse cuts off the seven letters of the English "usage: ".
        usage = self.format_usage()
        self.usage = usage[usage.index(self.prog) :]
        return self.parse_intermixed_args(self.with_plain_dashes(words))

    def _pasting_advice(self) -> Message | None:
        if not (found := _PASTED.search(" ".join(self._given))):
            return None
        return Message(
            "The command has the character {sign}. If it was pasted, type it by hand.",
            sign=f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".strip(),
        )

    @contextmanager
    def naming_pasted_signs(self) -> Iterator[None]:
        """Add to a `CaratsError` the name of a character that a chat program may have put in."""
        try:
            yield
        except CaratsError as error:
            if advice := self._pasting_advice():
                raise CaratsError(joined("\n", [error.message, advice])) from None
            raise

    def error(self, message: str) -> NoReturn:
        advice = self._pasting_advice() or Message("Try `{command} --help`.", command=self.prog)
        self.exit(EXIT_USAGE, f"{self.prog}: {message}\n{word(advice)}\n")


@contextmanager
def argparse_translated() -> Iterator[None]:
    """Make argparse use the player's language during the block, and not the environment's."""
    names = vars(argparse)
    own = names["_"]
    names["_"] = lambda text: word(_ARGPARSE_WORDS.get(text, text)) if text else text
    try:
        yield
    finally:
        names["_"] = own


def number(typed: str) -> float:
    """Read a typed number as a float. One too large is infinite, which every option refuses."""
    exact = numerals.read(typed)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def as_argument_type(read: Callable[[str], object]) -> Callable[[str], object]:
    """Wrap a reader as an argparse type, so that its errors name the option."""

    def convert(typed: str) -> object:
        try:
            return read(typed)
        except CaratsError as error:
            raise argparse.ArgumentTypeError(word(error)) from None

    return convert


def add_logs_argument(parser: argparse.ArgumentParser, purpose: str) -> None:
    """Add the argument that names past games, by their logs or by their numbers."""
    parser.add_argument("logs", nargs="*", type=Path, metavar=worded("LOG"), help=purpose)


# Which language a command speaks.

_LANGUAGE_OPTION = "--language"


def add_language_option(parser: argparse.ArgumentParser) -> None:
    """Add the `--language` option to a parser."""
    parser.add_argument(
        _LANGUAGE_OPTION,
        type=_language_code,
        metavar="L",
        help=worded(
            "{codes} (default: your settings, or your system's)", codes=either(languages.NAMES)
        ),
    )


def _language_code(typed: str) -> str:
    if code := languages.code_of(typed):
        return code
    raise CaratsError(unknown(Message("unknown language"), typed, languages.NAMES))


def with_command_first(words: list[str]) -> list[str]:
    """Move a leading `--language` behind the command: `play --language fr`."""
    if not words or words[0].partition("=")[0] != _LANGUAGE_OPTION:
        return words
    length = 1 if "=" in words[0] else 2
    return [*words[length : length + 1], *words[:length], *words[length + 1 :]]


def chosen_language(words: Sequence[str]) -> Language:
    """Return the language to speak, from the command line, the settings or the system."""
    wishes: list[str] = []  # The strongest comes first.
    for typed, following in pairwise([*words, ""]):
        option, _, value = typed.partition("=")
        if option == _LANGUAGE_OPTION:
            wishes.insert(0, value or following)
    if console.is_terminal(sys.stdin):  # Piped input meets no remembered setting.
        from carats.client.storage import preferences

        wishes.append(preferences.load().language)
    return languages.first_of([*wishes, *languages.asked_for_by_environment()])
