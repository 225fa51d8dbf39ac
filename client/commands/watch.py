"""The command `carats watch`."""

import argparse

from carats.client.commands import arguments, player_options
from carats.client.net.address import Address
from carats.client.play import start
from carats.client.play.settings import Settings
from carats.client.ui import launch
from carats.client.ui.plain import questions
from carats.messages import Message, worded

DESCRIPTION = Message("Watch a table: its public game, from any point, and the result face up.")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "address",
        nargs="?",
        metavar=worded("ADDRESS"),
        help=worded("the host; searched for if not given"),
    )
    add("--table", type=arguments.name, metavar="T", help=worded("the table to watch"))
    add(
        "--name", type=arguments.name, metavar="N", help=worded("your name, should you take a seat")
    )
    arguments.configure_code(add)
    player_options.configure_display(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    settings = Settings(
        name=args.name,
        usual_name=launch.remembered().name,
        table=args.table,
        code=args.code,
        pace=args.pace,
    )
    return launch.run(start.watch(settings, address, questions), plain=args.plain)
