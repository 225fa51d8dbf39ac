"""The command-line options of the commands that seat a person, and what is made from them."""

import argparse
import getpass
from contextlib import suppress

from carats.client.bots import seated_bot
from carats.client.commands import arguments, table_options
from carats.client.net.address import Address
from carats.client.play.controller import Habits
from carats.client.play.house_bots import DEFAULT_LEVEL, Venue
from carats.client.storage import folders
from carats.client.storage.seat_files import Ticket
from carats.errors import CaratsError
from carats.items import GEMS
from carats.protocol.wire import text
from carats.strategies import LEVELS

DEFAULT_PACE = 1.0


def configure_display(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--plain", action="store_true", help="line by line; implied without a terminal")
    add(
        "--pace",
        type=arguments.seconds,
        default=DEFAULT_PACE,
        metavar="SECONDS",
        help="the pause before your bots' moves, and before each card of the ending (default: 1)",
    )


def configure_seat(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--name", type=arguments.name, metavar="N", help="your name (default: your login)")
    colours = list(map(str, GEMS))
    add(
        "--colour",
        type=str.lower,
        choices=colours,
        metavar="C",
        help="your gems, if nobody asks first",
    )
    arguments.configure_seat_choice(parser)
    add(
        "--clock",
        type=arguments.seconds,
        metavar="SECONDS",
        help="a limit on each of your decisions, after which the hint is played",
    )
    add("--bell", action="store_true", help="ring when it is your move")
    add(
        "--level",
        type=str.lower,
        choices=LEVELS,
        default=DEFAULT_LEVEL,
        help="of the bots that you seat",
    )
    add(
        "--patience",
        type=arguments.seconds,
        default=seated_bot.DEFAULT_PATIENCE,
        metavar="SECONDS",
        help="how long those bots wait before voting out an absent seat (default: 120)",
    )
    configure_display(parser)
    table_options.configure(parser)


def ticket(command: str, args: argparse.Namespace, table: str | None, address: Address) -> Ticket:
    name, log = args.name or _login_name(), str(folders.new_log())
    return Ticket(
        command, name, table, args.name, colour=args.colour, log=log, address=str(address)
    )


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError, CaratsError):
        return text.typed_name(getpass.getuser().title())
    return "Player"


def venue(args: argparse.Namespace) -> Venue:
    return Venue(args.pace, args.level, args.patience)


def habits(args: argparse.Namespace, *, solo: bool = False) -> Habits:
    """Raises `RulesError` for table options that cannot be played."""
    wishes = (table_options.chosen_rules(args, args.players), args.players)
    return Habits(args.clock, args.bell, solo, wishes if table_options.given(args) else None)
