"""Play against bots, at once. An unfinished game is offered again."""

import argparse
import asyncio

from carats.client import seatfile, seats
from carats.client.address import Address
from carats.client.commands import table_options
from carats.client.link import Endpoint
from carats.client.seatfile import SeatFile
from carats.client.session import Session
from carats.client.typeset import listed
from carats.client.ui import keyboard, launch, notation, options
from carats.client.ui.venue import bot_names, saved_bots
from carats.client.ui.visit import Visit
from carats.server.relay import Relay


def configure(parser: argparse.ArgumentParser) -> None:
    options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    table_options.chosen_rules(args, args.players)
    return asyncio.run(_play(args, None if args.new else _offer_unfinished()))


def _offer_unfinished() -> SeatFile | None:
    seat_file = seatfile.claim(lambda ticket: ticket.command == "play")
    if seat_file is None:
        return None
    bots = saved_bots(seat_file.saved.table or b"")
    resumes = bool(bots) and seats.has_started(seat_file)
    if resumes:
        rivals = listed(sorted(bot.saved.ticket.name for bot in bots))
        print(f"You have an unfinished game against {rivals}.")
        print("Press Enter to resume it, or type `no` to give it up for a new one.")
        resumes = (keyboard.read_line() or "").strip().lower() not in notation.NO
    if not resumes:
        for unwanted in (seat_file, *bots):
            unwanted.discard()
        return None
    for bot in bots:
        bot.close()
    return seat_file


async def _play(args: argparse.Namespace, unfinished: SeatFile | None) -> int:
    venue, rules = options.venue(args), table_options.chosen_rules(args, args.players)
    venue.relay = relay = Relay()  # With no log of its own: the person's is enough.
    await relay.listen("127.0.0.1", 0)
    endpoint = Endpoint(Address(relay.host, relay.port))
    ticket = options.ticket("play", args, None, endpoint.address)
    session = Session(endpoint, unfinished or seats.new(ticket, rules, args.players))
    visit = Visit(session, venue, options.habits(args, solo=True))
    if unfinished:
        venue.resume_bots(endpoint, session.referee.table)
    else:
        nearest = min(rules.seat_counts, key=lambda n: abs(n - table_options.DEFAULT_PLAYERS))
        visit.newcomers = bot_names((args.players or nearest) - 1, [ticket.name])
        visit.starts_itself = not keyboard.is_terminal()
    return await launch.attend(visit, plain=args.plain)
