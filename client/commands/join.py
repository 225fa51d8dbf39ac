"""The command `carats join`."""

import argparse
from dataclasses import replace

from carats.client.commands import arguments, player_options
from carats.client.net.address import Address
from carats.client.play import start
from carats.client.ui import launch
from carats.client.ui.plain import questions
from carats.messages import Message, worded

DESCRIPTION = Message(
    "Take a seat at a table, or take it back. With no address, search the local network."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "address",
        nargs="?",
        metavar=worded("ADDRESS"),
        help=worded("the host, as HOST or HOST:PORT"),
    )
    add(
        "--table",
        type=arguments.name,
        metavar="T",
        help=worded("the table to join, or else to open"),
    )
    arguments.configure_code(add)
    player_options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    settings = replace(player_options.settings(args, args.table), code=args.code)
    return launch.run(start.join(settings, address, questions), plain=args.plain)
