"""The options of every command that can open a table."""

import argparse
from dataclasses import replace

from carats.client.play.settings import TableOptions
from carats.client.storage import paths, rules_files
from carats.messages import worded
from carats.rules import EXTENSIONS, Rules, read_extensions


def configure(parser: argparse.ArgumentParser) -> None:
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


def given(args: argparse.Namespace) -> bool:
    return (args.players, args.extensions, args.rules) != (None, None, None)


def chosen_rules(args: argparse.Namespace, seats: int | None) -> Rules:
    """The rules that the options ask for, checked for a table of `seats` if that is known."""
    rules: Rules = args.rules or Rules()
    if args.extensions is not None:
        rules = replace(rules, extensions=read_extensions("--extensions", args.extensions))
    if seats is not None:
        rules.check_for(seats)
    return rules


def players(args: argparse.Namespace) -> int:
    if args.players is not None:
        return int(args.players)  # Even 0, which the caller's check of the rules refuses.
    return TableOptions(chosen_rules(args, None)).usual_players
