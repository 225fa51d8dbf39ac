"""Seat headless bots at a table. The same command takes their seats back after a crash."""

import argparse
import asyncio
import secrets
from dataclasses import replace
from pathlib import Path

from carats.client.bots import loader, seat_resumption, seated_bot
from carats.client.commands import arguments, table_options
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.session import seats
from carats.client.session.session import Session
from carats.client.storage import folders, paths
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.errors import CaratsError
from carats.protocol import audit
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.wire import text
from carats.rules import SEAT_COUNTS


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("address", metavar="ADDRESS", help="the host, as HOST or HOST:PORT")
    add("--name", type=arguments.name, metavar="N", help="the seat's name; made up if not given")
    add("--table", type=arguments.name, metavar="T", help="the table to join, or else to open")
    add(
        "--strategy",
        default="steady",
        metavar="S",
        help="a built-in name, FILE.py:Class or exec:COMMAND (default: steady)",
    )
    add("--count", type=int, metavar="K", help="take K seats, named N-1 to N-K")
    add(
        "--delay",
        type=arguments.seconds,
        default=0.0,
        metavar="SECONDS",
        help="a pause before each decision",
    )
    add(
        "--patience",
        type=arguments.seconds,
        default=seated_bot.DEFAULT_PATIENCE,
        metavar="SECONDS",
        help="how long to wait before voting out an absent seat (default: 120)",
    )
    add("--log", type=Path, metavar="FILE", help="where to write the game's log")
    add("--json", action="store_true", help="print the result as one JSON object")
    arguments.configure_seat_choice(parser)
    table_options.configure(parser)


def run(args: argparse.Namespace) -> int:
    address = Address.parse(args.address)
    if args.count is not None and not 1 <= args.count <= SEAT_COUNTS[-1]:
        raise CaratsError(f"--count is from 1 to {SEAT_COUNTS[-1]}, the most that a table seats")
    if args.players is not None and (args.count or 1) > args.players:
        raise CaratsError(f"--count {args.count} is more than --players {args.players}")
    table_options.chosen_rules(args, _players(args))
    strategy = loader.load(args.strategy)
    first, *others = asyncio.run(_play(args, address, strategy))
    if first.log_path and first.referee.seating:
        arguments.notice(f"The log is {paths.shown(first.log_path)}")
    status = arguments.conclude(audit.report(first.referee), as_json=args.json)
    # Only now, so that a crash cannot come between the game's end and its result.
    for session in (*others, first):
        session.retire()
    return status


def _players(args: argparse.Namespace) -> int:
    return max(table_options.players(args), args.count or 1)


async def _play(
    args: argparse.Namespace, address: Address, strategy: loader.Strategy
) -> list[Session]:
    tickets = _tickets(args, address)
    endpoint = await arguments.endpoint(address)
    if args.resume:
        return await _sit_all(args, endpoint, [seats.by_id(args.resume, "bot")], strategy)
    none: list[SeatFile | None] = [None] * len(tickets)
    old = none if args.new else await seat_resumption.resumable(tickets, endpoint, arguments.notice)
    playing = asyncio.create_task(
        _sit_all(args, endpoint, _seat_files(args, tickets, old), strategy)
    )
    if not await seat_resumption.gives_way(playing, list(filter(None, old)), endpoint, args.table):
        return await playing
    arguments.notice("Nobody has come back to the unfinished game. It is kept: see `carats seats`")
    return await _sit_all(args, endpoint, _seat_files(args, tickets, none), strategy)


async def _sit_all(
    args: argparse.Namespace,
    endpoint: Endpoint,
    seat_files: list[SeatFile],
    strategy: loader.Strategy,
) -> list[Session]:
    tasks = [
        asyncio.create_task(_sit(args, endpoint, seat_file, strategy, leads=number == 0))
        for number, seat_file in enumerate(seat_files)
    ]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    except asyncio.CancelledError:
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.wait(tasks)
        raise
    errors = [error for task in done if (error := task.exception())]
    sitting = [task for task in tasks if not task.done()]
    if errors and not (sitting and all(isinstance(error, TurnedAway) for error in errors)):
        raise errors[0]
    if errors:
        # The other seats may be in a game by now, and leaving would spoil it for everyone.
        arguments.notice(f"One seat is left out: {errors[0]}")
    results = await asyncio.gather(*tasks, return_exceptions=True)
    return [result for result in results if isinstance(result, Session)] or [tasks[0].result()]


def _tickets(args: argparse.Namespace, address: Address) -> list[Ticket]:
    base = args.name or f"bot-{secrets.token_hex(2)}"
    endings = [""] if args.count is None else [f"-{n}" for n in range(1, args.count + 1)]
    log = str(args.log.absolute()) if args.log else None
    ticket = Ticket("bot", base, args.table, strategy=args.strategy, log=log, address=str(address))
    return [
        replace(
            ticket,
            name=text.typed_name(base + ending),
            asked_name=(args.name or "") + ending or None,
        )
        for ending in endings
    ]


def _seat_files(
    args: argparse.Namespace, tickets: list[Ticket], old: list[SeatFile | None]
) -> list[SeatFile]:
    if any(seat_file and seats.has_started(seat_file) for seat_file in old):
        # A seat with no file finished that game, or never got into it.
        return [seat_file for seat_file in old if seat_file]
    if args.log:
        arguments.check_log_is_free(args.log)
    log = tickets[0].log or str(folders.new_log())
    rules = table_options.chosen_rules(args, _players(args))
    return [
        seat_file or seats.new(replace(ticket, log=None if number else log), rules, _players(args))
        for number, (seat_file, ticket) in enumerate(zip(old, tickets, strict=True))
    ]


async def _sit(
    args: argparse.Namespace,
    endpoint: Endpoint,
    seat_file: SeatFile,
    strategy: loader.Strategy,
    *,
    leads: bool,
) -> Session:
    name = seat_file.saved.ticket.name

    def report(line: str) -> None:
        arguments.notice(f"{name}: {line}")

    def greet(session: Session) -> None:
        def once_seated() -> None:
            if session.online and (opening := session.referee.lobby.opening):
                session.on_change.remove(once_seated)
                report(f"{'back' if session.resumed else 'seated'} at table '{opening.name}'")
                wished = (table_options.chosen_rules(args, None), _players(args))
                if leads and table_options.given(args) and wished != (opening.rules, opening.seats):
                    report("the table was already open, so your table options are ignored")

        session.on_change.append(once_seated)

    manner = seated_bot.Manner(args.delay, args.patience, report, greet, keeps_seat=True)
    return await seated_bot.play(endpoint, seat_file, strategy, manner, args.log if leads else None)
