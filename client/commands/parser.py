"""An argument parser that speaks the player's language, in argparse's own words too."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from carats.client.commands import EXIT_USAGE
from carats.messages import InContext, word, worded

# Those that our options can draw from argparse, in any version of Python that we run on.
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
    )
}


class Parser(argparse.ArgumentParser):
    def parse_in_any_order(self, words: list[str]) -> argparse.Namespace:
        # Left to itself, argparse cuts off the seven letters of the English "usage: ".
        usage = self.format_usage()
        self.usage = usage[usage.index(self.prog) :]
        return self.parse_intermixed_args(words)

    def error(self, message: str) -> NoReturn:
        advice = worded("Try `{command} --help`.", command=self.prog)
        self.exit(EXIT_USAGE, f"{self.prog}: {message}\n{advice}\n")


@contextmanager
def argparse_translated() -> Iterator[None]:
    """argparse asks gettext's global domain, which follows the environment and not our choice."""
    names = vars(argparse)
    own = names["_"]
    names["_"] = lambda text: word(_ARGPARSE_WORDS.get(text, text)) if text else text
    try:
        yield
    finally:
        names["_"] = own
