"""Watch a table: its public game, from any point, and the result face up."""

import argparse
import asyncio

from carats.client import home
from carats.client.address import Address
from carats.client.commands import arguments
from carats.client.session import Session
from carats.client.ui import finding, launch, options
from carats.client.ui.venue import Venue
from carats.client.ui.visit import Habits, Visit


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", nargs="?", metavar="ADDRESS", help="the host; searched for if not given")
    add("--table", type=arguments.name, metavar="T", help="the table to watch")
    options.configure_display(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    return asyncio.run(_watch(args, address))


async def _watch(args: argparse.Namespace, address: Address | None) -> int:
    table = args.table
    if address is None:
        address, table, _ = await finding.choose(table, to_sit=False)
    session = Session(await arguments.endpoint(address), table_name=table, log=home.new_log())
    return await launch.attend(Visit(session, Venue(pace=args.pace), Habits()), plain=args.plain)
