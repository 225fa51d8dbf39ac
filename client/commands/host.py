"""Host a table for friends on your network."""

import argparse
import asyncio
from dataclasses import replace

from carats.client.commands import arguments, player_options, table_options
from carats.client.net import passwords
from carats.client.net.address import Address, port_number
from carats.client.play import hosting, seat_choice
from carats.client.play.controller import Controller
from carats.client.play.local_host import LocalHost
from carats.client.session import seats
from carats.client.session.session import Session
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.client.ui import launch
from carats.client.ui.plain import password_prompt, questions
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.relay import PortTaken, Relay


def _port(typed: str) -> int:
    if (port := port_number(typed)) is None:
        raise argparse.ArgumentTypeError(f"a port is from 0 to 65535, not {typed!r}")
    return port


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bind", default=hosting.EVERY_INTERFACE, metavar="A", help="the address to listen on")
    add("--port", type=_port, default=DEFAULT_PORT, metavar="P", help="0 picks a free one")
    add("--password", action="store_true", help="ask for a password, or use CARATS_PASSWORD")
    add("--headless", action="store_true", help="run the relay alone, with no seat of yours")
    add("--bots", type=int, default=0, metavar="N", help="seat this many bots")
    add("--table", type=arguments.name, metavar="T", help="the table's name")
    player_options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    if args.headless and (args.bots or args.table or args.resume or table_options.given(args)):
        raise CaratsError(
            "--headless opens no table: give table options to `carats bot` or `carats join`"
        )
    most = args.players or max(table_options.chosen_rules(args, None).seat_counts)
    table_options.chosen_rules(args, args.players)
    if not 0 <= args.bots < most:
        raise CaratsError(f"--bots is from 0 to {most - 1}: one of the {most} seats is yours")
    password = arguments.password("Password for this host: ") if args.password else None
    return asyncio.run((_serve if args.headless else _host)(args, password))


def _announce(relay: Relay, table: str | None) -> None:
    print(f"listening on {Address(relay.host, relay.port)}")
    for command in hosting.join_commands(relay, table):
        print(f"To join: {command}")


async def _serve(args: argparse.Namespace, password: str | None) -> int:
    relay = await hosting.start(args.bind, args.port, password, arguments.notice)
    try:
        _announce(relay, None)
        await asyncio.Event().wait()
    finally:
        relay.close()
    return 0


def _with_way_back(error: PortTaken, port: int) -> CaratsError:
    """A player on this machine may have taken the table over, and a new port would split it."""

    def hosted_there(ticket: Ticket) -> bool:
        return ticket.command == "host" and (ticket.address or "").endswith(f":{port}")

    seat_file = seat_files.claim(hosted_there)
    if seat_file is None:
        return error
    seat_file.close()
    ticket = seat_file.saved.ticket
    command = hosting.join_command(Address.parse(ticket.address or ""), name=ticket.asked_name)
    return CaratsError(f"{error}.\nIf your unfinished game is hosted there now: {command}")


async def _old_seat(args: argparse.Namespace) -> SeatFile | None:
    if args.resume:
        return seats.by_id(args.resume, "host", "join")
    request = player_options.settings(args, args.table).ticket(
        "host", Address(args.bind, args.port)
    )
    return None if args.new else await seat_choice.to_host(seats.taken_by(request), questions)


async def _host(args: argparse.Namespace, password: str | None) -> int:
    venue, prompt, seat_file = (
        LocalHost(),
        password_prompt.prompt(),
        await _old_seat(args),
    )
    warnings: list[Text] = []
    try:
        if seat_file and (seat_file.saved.journal or seat_file.notes.guarded):
            password = await passwords.to_host(
                seat_file.notes, password, prompt, warnings.append, Message("add --password")
            )
        endpoint = replace(await venue.listen(args.bind, args.port, password), prompt=prompt)
    except CaratsError as error:
        if seat_file:
            seat_file.close()
        if isinstance(error, PortTaken) and not args.new:
            raise _with_way_back(error, args.port) from None
        raise
    assert venue.relay is not None
    _announce(venue.relay, args.table)
    ticket = player_options.settings(args, args.table).ticket("host", endpoint.address)
    rules = table_options.chosen_rules(args, args.players)
    seat_file = seat_file or seats.new(ticket, rules, args.players)
    bind = None if args.bind == hosting.EVERY_INTERFACE else args.bind
    seat_file.save_notes(seat_file.notes._replace(bind=bind))
    session = Session(endpoint, seat_file)
    controller = Controller(session, player_options.settings(args, args.table), venue)
    for warning in warnings:
        controller.warn(warning)
    if not session.resumed:
        controller.bring_bots(args.bots)
    return await launch.attend(controller, plain=args.plain)
