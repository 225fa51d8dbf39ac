"""Seat headless bots at a table. The same command takes their seats back after a crash."""

import argparse
import secrets
from dataclasses import replace
from pathlib import Path

from carats.client.bots import loader, seated_bot
from carats.client.bots.group import BotGroup
from carats.client.commands import arguments
from carats.client.net.address import Address
from carats.client.net.host_access import HostAccess
from carats.client.session import old_seats, seats
from carats.client.session.session import Session
from carats.client.storage import folders, paths
from carats.client.storage.seat_files import HOUSE_BOT, Ticket
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol import audit
from carats.protocol.wire import text
from carats.rules import SEAT_COUNTS
from carats.server.system import event_loop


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
    arguments.add_seconds_option(parser, "--delay", "a pause before each decision", default=0.0)
    purpose = "how long to wait before voting out an absent seat (default: 120)"
    arguments.add_seconds_option(parser, "--patience", purpose, seated_bot.DEFAULT_PATIENCE)
    add("--log", type=Path, metavar="FILE", help="where to write the game's log")
    add("--json", action="store_true", help="print the result as one JSON object")
    add("--games", type=int, metavar="N", help="play N games, and print a line of JSON for each")
    arguments.add_code_option(add)
    arguments.add_new_or_resume(parser)
    arguments.add_table_options(parser)


def run(args: argparse.Namespace) -> int:
    address = Address.parse(args.address)
    count, most = args.count, SEAT_COUNTS[-1]
    if count is not None and not 1 <= count <= most:
        raise CaratsError(
            Message("--count is from 1 to {most}, the most that a table seats", most=most)
        )
    if args.players is not None and (count or 1) > args.players:
        raise CaratsError(
            Message(
                "--count {count} is more than --players {players}",
                count=count,
                players=args.players,
            )
        )
    if args.games is not None and args.games < 1:
        raise CaratsError(Message("--games is at least 1"))
    players = max(arguments.players(args), count or 1)
    rules = arguments.chosen_rules(args, players)
    group = BotGroup(
        loader.load(args.strategy),
        _make_tickets(args, address),
        seated_bot.BotSettings(args.delay, args.patience, questions.notice, keeps_seat=True),
        rules,
        players,
        chose_options=bool(arguments.has_table_options(args)),
        log=args.log,
    )
    return event_loop.run(_run_bots(args, address, group))


async def _run_bots(args: argparse.Namespace, address: Address, group: BotGroup) -> int:
    resumed = seats.by_id(args.resume, "bot", HOUSE_BOT) if args.resume else None
    own = (seat for seat in old_seats.taken_by(group.tickets[0]) if seat.was_at(address))
    old = resumed or (None if args.new else next(own, None))
    access = HostAccess(questions, args.code)
    endpoint = await access.reach(address, old.notes.code if old else None)
    statuses = set[int]()
    for played in range(args.games or 1):
        if args.log and (args.games or 1) > 1:
            group = group.logging_to(folders.next_numbered(args.log))
        if resumed and not played:
            sessions = await group.play(endpoint, [resumed])
        elif args.new or played:
            sessions = await group.play_anew(endpoint)
        else:
            sessions = await group.resume_or_play_anew(endpoint)
        statuses.add(_conclude(sessions, as_json=args.json or args.games is not None))
        if sessions[0].referee.adjourned:
            break
    return min(statuses - {0}, default=0)  # Of the failures, a lower status is the graver.


def _conclude(sessions: list[Session], *, as_json: bool) -> int:
    """Print a game's result, delete its seats unless it is adjourned, and return the status."""
    first, *others = sessions
    if first.log_path and first.referee.game:
        questions.notice(Message("The log is {path}", path=paths.shown(first.log_path)))
    status = arguments.print_result(audit.report(first.referee), as_json=as_json)
    if first.referee.adjourned:
        again = Message("The game is adjourned. To go on, any day, run the same command.")
        way_back = old_seats.after_adjourning(first, old_seats.commands_back(first))
        for line in [again] if others else way_back:
            questions.notice(line)
        return status
    # Only now, so that a crash cannot come between the game's end and its result.
    for session in (*others, first):
        session.retire()
    return status


def _make_tickets(args: argparse.Namespace, address: Address) -> list[Ticket]:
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
