"""Argument types and options that several commands share."""

import argparse
import json
import math
from collections.abc import Callable
from dataclasses import replace

from carats import numerals
from carats.client.commands.parser import as_argument_type, number
from carats.client.session.seats import TableOptions
from carats.client.storage import paths, rules_files
from carats.client.text import results
from carats.messages import joined, word, worded
from carats.protocol.audit import Report
from carats.protocol.wire import codes, text
from carats.rules import EXTENSIONS, Rules, read_extensions

name = as_argument_type(text.typed_name)


def _seconds(typed: str) -> float:
    """Read a typed number of seconds, as the type of an option."""
    try:
        value = number(typed)
    except numerals.AmbiguousNumber as error:
        raise argparse.ArgumentTypeError(word(error)) from None
    except numerals.NotANumber:
        value = math.nan
    if not 0 <= value <= 10**7:
        raise argparse.ArgumentTypeError(
            worded("give seconds, such as 0.5 or 30, not {typed!r}", typed=typed)
        )
    return value


def add_seconds_option(
    parser: argparse.ArgumentParser, option: str, purpose: str, default: float | None = None
) -> None:
    unit = worded("SECONDS")
    parser.add_argument(option, type=_seconds, default=default, metavar=unit, help=purpose)


def add_new_or_resume(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--new",
        action="store_true",
        help=worded("take a new seat, even if an old one is unfinished"),
    )
    add("--resume", metavar="ID", help=worded("take this seat back; `carats seats` lists them"))


def add_code_option(add: Callable[..., object]) -> None:
    purpose = worded("the invitation code of a private host; CARATS_PASSWORD can hold it instead")
    add(
        "--code", type=as_argument_type(codes.read_invitation), metavar=worded("CODE"), help=purpose
    )


def add_strategy_option(add: Callable[..., object]) -> None:
    add(
        "--strategy",
        action="append",
        default=[],
        metavar="S",
        help=worded(
            "the bots' strategy: a built-in name, FILE.py:Class or exec:COMMAND. "
            "Given more than once, the bots take them in turn"
        ),
    )


def print_result(report: Report, *, as_json: bool) -> int:
    """Print an audited game's result, and return the exit status for its verdict."""
    print(json.dumps(report.to_json()) if as_json else word(joined("\n", results.lines(report))))
    return report.verdict.exit_status


# The options of every command that can open a table.


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(worded("table options, for whoever opens the table"))
    group.add_argument(
        "--players", type=int, metavar="N", help=worded("seats, bots included: 3 to 6")
    )
    group.add_argument(
        "--extensions",
        metavar="A,B",
        help=worded(
            "any of {names}; or {all}, or {none}. Overrides the rules file's",
            names=", ".join(EXTENSIONS),
            all="all",
            none="none",
        ),
    )
    # Read here, once, since a pipe gives nothing the second time.
    group.add_argument(
        "--rules",
        type=lambda given: rules_files.read(paths.read(given)),
        metavar=worded("FILE"),
        help=worded("house rules, in TOML"),
    )


def has_table_options(args: argparse.Namespace) -> bool:
    """Whether any of `--players`, `--extensions` and `--rules` was given."""
    return (args.players, args.extensions, args.rules) != (None, None, None)


def chosen_rules(args: argparse.Namespace, seats: int | None) -> Rules:
    """Return the rules that the options ask for, checked for `seats` players if that is known."""
    rules: Rules = args.rules or Rules()
    if args.extensions is not None:
        rules = replace(rules, extensions=read_extensions("--extensions", args.extensions))
    if seats is not None:
        rules.check_for(seats)
    return rules


def players(args: argparse.Namespace) -> int:
    """Return the number of seats that the options ask for, or else the usual number."""
    if args.players is not None:
        return int(args.players)  # Even 0, which the caller's check of the rules refuses.
    return TableOptions(chosen_rules(args, None)).usual_players
