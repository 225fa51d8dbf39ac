"""Take a seat at a table, or take it back. With no address, search the local network."""

import argparse
import asyncio
from collections.abc import Iterator

from carats.client.commands import arguments, player_options, table_options
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.play import seat_choice
from carats.client.play.controller import Controller
from carats.client.session import seats
from carats.client.session.session import Session
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.client.ui import launch
from carats.client.ui.plain import questions, table_choice
from carats.errors import CaratsError
from carats.protocol.wire.text import folded


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", nargs="?", metavar="ADDRESS", help="the host, as HOST or HOST:PORT")
    add("--table", type=arguments.name, metavar="T", help="the table to join, or else to open")
    player_options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    return asyncio.run(_join(args, address))


async def _join(args: argparse.Namespace, address: Address | None) -> int:
    settings, table = player_options.settings(args, args.table), args.table
    rules = table_options.chosen_rules(args, args.players)
    endpoints: dict[Address, Endpoint] = {}

    async def reach(address: Address) -> Endpoint:
        """A host's password is asked for once, however many seats are looked up there."""
        if address not in endpoints:
            endpoints[address] = await arguments.endpoint(address)
        return endpoints[address]

    if back := await _old_seat(args, address, reach):
        seat_file, endpoint = back
    else:
        if address is None:
            address, table, _ = await table_choice.choose(table, to_sit=True)
        endpoint = await reach(address)
        seat_file = seats.new(
            player_options.settings(args, table).ticket("join", address), rules, args.players
        )
    session = Session(endpoint, seat_file)
    return await launch.attend(Controller(session, settings), plain=args.plain)


async def _old_seat(
    args: argparse.Namespace, address: Address | None, reach: seat_choice.Reach
) -> seat_choice.Return | None:
    if args.new:
        return None
    if args.resume is None:
        back = await seat_choice.to_join(
            _own_seats(args, address), address, args.table, reach, questions
        )
    else:
        seat_file = seats.by_id(args.resume, "join", "host")
        if (address := address or await seat_choice.whereabouts(seat_file)) is None:
            raise CaratsError("found no host with that seat's table: give its address")
        back = seat_choice.Return(seat_file, await reach(address))
    if back:
        await seat_choice.offer_to_drop_password(back, questions)
    return back


def _own_seats(args: argparse.Namespace, address: Address | None) -> Iterator[SeatFile]:
    """Seats that `join` took, whatever their name if none is given; or left by a live host."""

    def fits(asked: str | None, stored: str | None) -> bool:
        return asked is None or folded(asked) == folded(stored or "")

    def is_own(ticket: Ticket) -> bool:
        hosted_there = ticket.command == "host" and ticket.address == str(address)
        same_request = fits(args.name, ticket.name) and fits(args.table, ticket.table_name)
        return (ticket.command == "join" or hosted_there) and same_request

    return seat_files.claim_each(is_own)
