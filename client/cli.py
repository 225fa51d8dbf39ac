"""The command line. Only the chosen command is imported, so that `--help` answers at once."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from carats import __version__
from carats.client.commands import EXIT_USAGE
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.server.system import error_codes, streams

EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141

COMMANDS = {
    "tutorial": "learn the game in three minutes",
    "play": "play against bots, at once",
    "host": "host a table for friends on your network",
    "join": "take a seat at a table, or take it back",
    "watch": "watch a table",
    "seats": "list your unfinished games, or give one up",
    "rules": "how to play; write or check a rules file",
    "demo": "have bots play a narrated game, then audit it",
    "games": "list your games, and your record",
    "audit": "check from its log that a game was fair",
    "replay": "go through a game with all cards face up",
    "ledger": "an evening's standings and shark balances",
    "bot": "seat headless bots at a table",
    "arena": "run a tournament between strategies",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(EXIT_USAGE, f"{self.prog}: {message}\nTry `{self.prog} --help`.\n")


def main(argv: Sequence[str] | None = None) -> int:
    streams.prepare_output()
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except CaratsError as error:
        print(f"carats: {error}", file=sys.stderr)
        return EXIT_USAGE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except OSError as error:
        is_closed_pipe = error_codes.is_closed_pipe(error)
        # It is nearly always standard output that failed, and Python flushes it on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed_pipe:
            return EXIT_BROKEN_PIPE
        print(f"carats: cannot go on: {error}", file=sys.stderr)
        return EXIT_USAGE


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        return _without_command(words)
    from carats.client.commands import value_types

    name = words[0]
    command = importlib.import_module(f"carats.client.commands.{name}")
    parser = _Parser(prog=f"carats {name}", description=command.__doc__, allow_abbrev=False)
    value_types.register(parser)
    command.configure(parser)
    status: int = command.run(parser.parse_intermixed_args(words[1:]))
    return status


def _without_command(words: list[str]) -> int:
    parser = _Parser(
        prog="carats",
        usage="carats [--plain] | carats COMMAND [options]",
        description="30 Carats: trade gems when you know the value of just one colour.",
        epilog="commands:\n"
        + "".join(f"  {name:10}{summary}\n" for name, summary in COMMANDS.items())
        + "\nNew here? Run `carats` alone for the menu. `carats COMMAND --help` tells more.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"carats {__version__}")
    parser.add_argument("--plain", action="store_true", help="the menu, line by line")
    if words and not words[0].startswith("-"):
        parser.error(str(unknown(Message("unknown command"), words[0], COMMANDS)))
    plain = parser.parse_args(words).plain
    if streams.is_terminal(sys.stdin) and streams.is_terminal(sys.stdout):
        from carats.client.ui import launch

        return launch.home(plain=plain)
    parser.print_help()
    return 0
