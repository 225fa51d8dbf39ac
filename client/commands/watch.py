"""Watch a table: its public game, from any point, and the result face up."""

import argparse
import asyncio

from carats.client.commands import arguments, player_options
from carats.client.net.address import Address
from carats.client.play.controller import Controller
from carats.client.play.settings import Settings
from carats.client.session.session import Session
from carats.client.storage import folders
from carats.client.ui import launch
from carats.client.ui.plain import table_choice


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", nargs="?", metavar="ADDRESS", help="the host; searched for if not given")
    add("--table", type=arguments.name, metavar="T", help="the table to watch")
    player_options.configure_display(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    return asyncio.run(_watch(args, address))


async def _watch(args: argparse.Namespace, address: Address | None) -> int:
    table = args.table
    if address is None:
        address, table, _ = await table_choice.choose(table, to_sit=False)
    session = Session(await arguments.endpoint(address), table_name=table, log=folders.new_log())
    return await launch.attend(Controller(session, Settings(pace=args.pace)), plain=args.plain)
