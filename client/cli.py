"""The command line. Only the chosen command is imported, so that `--help` answers at once."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from carats import __version__
from carats.client.commands import EXIT_USAGE, Command
from carats.client.commands.parser import (
    Parser,
    add_language_option,
    argparse_translated,
    chosen_language,
    with_command_first,
)
from carats.client.system import console, shell
from carats.errors import CaratsError, unknown
from carats.messages import ENGLISH, Message, speaking, word, worded
from carats.server.system import error_codes

EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141

COMMANDS = {  # A player's come first.
    "tutorial": Message("learn the game in three minutes"),
    "play": Message("play against bots, at once"),
    "host": Message("host a table for friends on your network"),
    "join": Message("take a seat at a table, or take it back"),
    "watch": Message("watch a table"),
    "seats": Message("list your unfinished games, or give one up"),
    "wait": Message("look after your games, and call you at your move"),
    "rules": Message("how to play; write or check a rules file"),
    "games": Message("list your games, and your record"),
    "review": Message("judge each of your moves by what you knew then"),
    "replay": Message("go through a game with all cards face up"),
    "ledger": Message("an evening's standings and shark balances"),
    "audit": Message("check from its log that a game was fair"),
    "demo": Message("have bots play a narrated game, then audit it"),
    "bot": Message("seat headless bots at a table"),
    "arena": Message("run a tournament between strategies"),
}
# The commands that share a module, which lists them. Any other has a module of its own name.
_SHARING = dict.fromkeys(("tutorial", "play", "host", "join", "watch"), "playing")
_SHARING["review"] = "replay"
_FOR_BOT_AUTHORS = ("bot", "arena")  # These speak English alone.


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return the exit status. Failures are printed."""
    console.prepare_output()
    given = sys.argv[1:] if argv is None else argv
    words = with_command_first([shell.as_option(w, ["--language"]) for w in given])
    is_translated = not words or words[0] not in _FOR_BOT_AUTHORS
    with speaking(chosen_language(words) if is_translated else ENGLISH), argparse_translated():
        try:
            return _run_command(words) if words and words[0] in COMMANDS else _run_alone(words)
        except KeyboardInterrupt:
            return EXIT_INTERRUPTED
        except CaratsError as error:
            failure = error.message
        except OSError as error:
            is_closed_pipe = error_codes.is_closed_pipe(error)
            # It is nearly always standard output that failed, which Python flushes on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if is_closed_pipe:
                return EXIT_BROKEN_PIPE
            failure = Message("cannot go on: {reason}", reason=error_codes.described(error))
        console.complain(failure)
        return EXIT_USAGE


def _run_command(words: list[str]) -> int:
    name = words[0]
    command = _load_command(name)
    parser = Parser(
        prog=f"carats {name}", description=word(command.description), allow_abbrev=False
    )
    command.configure(parser)
    if name not in _FOR_BOT_AUTHORS:
        add_language_option(parser)
    with parser.naming_pasted_signs():
        arguments = parser.parse_in_any_order(words[1:])
        if name not in _FOR_BOT_AUTHORS:
            _clear_drafts()
            _print_settings_problems()
        return command.run(arguments)


def _load_command(name: str) -> Command:
    module = importlib.import_module(f"carats.client.commands.{_SHARING.get(name, name)}")
    if name in _SHARING:
        shared: Command = module.COMMANDS[name]
        return shared
    return Command(
        getattr(module, "DESCRIPTION", module.__doc__ or ""), module.configure, module.run
    )


def _clear_drafts() -> None:
    from carats.client.storage import folders

    with suppress(CaratsError):  # Some commands need no folder, and the others will say so.
        folders.clear_drafts(folders.folder())


def _print_settings_problems() -> None:
    if console.is_terminal(sys.stdin):  # Piped input meets no remembered setting.
        from carats.client.storage import preferences

        for problem in preferences.problems():
            console.complain(problem)


def _run_alone(words: list[str]) -> int:
    """Open the main menu, or print the help, the version or an unknown command's error."""
    summaries = (f"  {name:10}{word(summary)}" for name, summary in COMMANDS.items())
    advice = worded(
        "New here? Run `carats` alone for the menu. `carats COMMAND --help` tells more."
    )
    parser = Parser(
        prog="carats",
        usage=worded("carats [--plain] | carats COMMAND [options]"),
        description=worded("30 Carats: trade gems when you know the value of just one colour."),
        epilog="\n".join([worded("commands:"), *summaries, "", advice]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    version, version_help = f"carats {__version__}", worded("show the version and exit")
    parser.add_argument("--version", action="version", version=version, help=version_help)
    add_language_option(parser)
    parser.add_argument("--plain", action="store_true", help=worded("the menu, line by line"))
    words = parser.with_plain_dashes(words)
    if words and not words[0].startswith("-"):
        parser.error(word(unknown(Message("unknown command"), words[0], COMMANDS)))
    plain = parser.parse_args(words).plain
    if console.is_terminal(sys.stdin) and console.is_terminal(sys.stdout):
        from carats.client.ui import launch

        _clear_drafts()
        return launch.home(plain=plain)
    parser.print_help()
    return 0
