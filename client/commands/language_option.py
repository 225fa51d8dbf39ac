"""Which language a command speaks."""

import argparse
import sys
from collections.abc import Iterator, Sequence

from carats.client.text import languages
from carats.errors import CaratsError, unknown
from carats.messages import Language, Message, either, worded
from carats.server.system import streams

OPTION = "--language"
_CODES = either(languages.NAMES)


def configure(parser: argparse.ArgumentParser) -> None:
    """It is read before the parser is made, since the parser's own words depend on it."""
    parser.add_argument(
        OPTION,
        type=_code,
        metavar="L",
        help=worded("{codes} (default: your settings, or your system's)", codes=_CODES),
    )


def _code(typed: str) -> str:
    if code := languages.code_of(typed):
        return code
    raise CaratsError(unknown(Message("unknown language"), typed, languages.NAMES))


def after_command(words: list[str]) -> list[str]:
    """`carats --language fr play` is `carats play --language fr`."""
    length = 2 if words[:1] == [OPTION] else int(bool(words) and words[0].startswith(f"{OPTION}="))
    return [*words[length : length + 1], *words[:length], *words[length + 1 :]]


def chosen(words: Sequence[str]) -> Language:
    return languages.first_of(_wishes(words))


def _wishes(words: Sequence[str]) -> Iterator[str]:
    """The strongest first."""
    for word, following in reversed(list(zip(words, [*words[1:], ""], strict=False))):
        if word.partition("=")[0] == OPTION:
            yield word.partition("=")[2] or following
    if streams.is_terminal(sys.stdin):  # Piped input meets no remembered setting.
        from carats.client.storage import preferences

        yield preferences.load().language
    yield from languages.asked_for_by_environment()
