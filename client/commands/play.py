"""Play against bots, at once. An unfinished game is offered again."""

import argparse
import asyncio

from carats.client.commands import player_options, table_options
from carats.client.play.controller import Controller
from carats.client.play.local_host import LocalHost
from carats.client.session import old_seats, seats
from carats.client.session.session import Session
from carats.client.storage import seat_files as seatfile
from carats.client.storage.seat_files import SeatFile
from carats.client.text.typeset import listed
from carats.client.ui import launch
from carats.client.ui.input import notation
from carats.client.ui.plain import standard_input


def configure(parser: argparse.ArgumentParser) -> None:
    player_options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    table_options.chosen_rules(args, args.players)
    if args.resume:
        return asyncio.run(_play(args, seats.by_id(args.resume, "play")))
    return asyncio.run(_play(args, None if args.new else _offer_unfinished()))


def _offer_unfinished() -> SeatFile | None:
    """The latest game that can go on, unless its owner gives it up. Any other is left alone."""
    bot_paths = seats.house_bot_paths()
    for seat_file in seatfile.claim_each(lambda ticket: ticket.command == "play"):
        saved = seat_file.saved
        bots = seats.take_all(bot_paths.get(saved.table or b"", []))
        if not any(map(seats.has_started, (seat_file, *bots))):
            _discard(seat_file, *bots)  # A lobby of one's own bots holds nothing to go on with.
            continue
        if not bots or old_seats.is_over(saved):
            _close(seat_file, *bots)
            continue
        rivals = listed(sorted(bot.saved.ticket.name for bot in bots))
        print(f"You have an unfinished game against {rivals}.")
        print("Press Enter to resume it, or type `no` to give it up for a new one.")
        if (standard_input.read_line() or "").strip().lower() in notation.NO:
            _discard(seat_file, *bots)
            return None
        _close(*bots)
        return seat_file
    return None


def _discard(*seat_files: SeatFile) -> None:
    for seat_file in seat_files:
        seat_file.discard()


def _close(*seat_files: SeatFile) -> None:
    for seat_file in seat_files:
        seat_file.close()


async def _play(args: argparse.Namespace, unfinished: SeatFile | None) -> int:
    settings, host = player_options.settings(args), LocalHost()
    endpoint, rules = await host.listen_alone(), table_options.chosen_rules(args, args.players)
    ticket = settings.ticket("play", endpoint.address)
    controller = Controller(
        Session(endpoint, unfinished or seats.new(ticket, rules, args.players)), settings, host
    )
    if not unfinished:
        controller.bring_bots(
            table_options.players(args) - 1, start=not standard_input.is_terminal()
        )
    return await launch.attend(controller, plain=args.plain)
