"""Take a seat at a table, or take it back. With no address, search the local network."""

import argparse
import asyncio

from carats.client import discovery, seatfile, seats
from carats.client.address import Address
from carats.client.commands import arguments, table_options
from carats.client.seatfile import SeatFile, Ticket
from carats.client.session import Session
from carats.client.ui import finding, launch, options
from carats.client.ui.visit import Visit


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", nargs="?", metavar="ADDRESS", help="the host, as HOST or HOST:PORT")
    add("--table", type=arguments.name, metavar="T", help="the table to join, or else to open")
    options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    address = None if args.address is None else Address.parse(args.address)
    return asyncio.run(_join(args, address))


async def _join(args: argparse.Namespace, address: Address | None) -> int:
    habits, venue, table = options.habits(args), options.venue(args), args.table
    seat_file = None if args.new else _own_seat(args, address)
    if address is None and seat_file:
        address = await _whereabouts(seat_file)
    if address is None:
        address, table, _ = await finding.choose(table, to_sit=True)
    endpoint = await arguments.endpoint(address)
    rules = table_options.chosen_rules(args, args.players)
    seat_file = seat_file or seats.new(
        options.ticket("join", args, table, address), rules, args.players
    )
    session = Session(endpoint, seat_file)
    if session.resumed:
        venue.resume_bots(endpoint, session.referee.table)
    return await launch.attend(Visit(session, venue, habits), plain=args.plain)


def _own_seat(args: argparse.Namespace, address: Address | None) -> SeatFile | None:
    """A seat that `join` took, whatever its name if none is given; or one left by a live host."""

    def is_own(ticket: Ticket) -> bool:
        hosted_there = ticket.command == "host" and ticket.address == str(address)
        same_request = args.name in (None, ticket.name) and args.table in (None, ticket.table_name)
        return (ticket.command == "join" or hosted_there) and same_request

    return seatfile.claim(is_own)


async def _whereabouts(seat_file: SeatFile) -> Address | None:
    """The host that has this seat's table now, or else the one that had it."""
    saved = seat_file.saved
    last = Address.parse(saved.ticket.address) if saved.ticket.address else None
    if saved.table is None or (last and last.is_loopback):
        return last
    return next((found.address for found in await discovery.search(saved.table)), last)
