"""The commands that seat a person: `tutorial`, `play`, `host`, `join` and `watch`.

They share most of their options. A person's game is imported only by the functions that start one,
so that `--help` and `host --headless` do not wait for it.
"""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from carats.client.bots import loader, seated_bot
from carats.client.commands import Command, arguments
from carats.client.commands.parser import as_argument_type
from carats.client.net.address import Address, port_number
from carats.client.session import relays
from carats.client.session.relays import HostSettings
from carats.client.session.seats import TableOptions
from carats.client.storage import preferences
from carats.client.ui.input import notation
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.items import GEMS
from carats.messages import Message, worded
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Help
from carats.protocol.wire import codes
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.relay import EVERY_ADDRESS
from carats.server.system import event_loop
from carats.strategies import LEVELS

if TYPE_CHECKING:
    from carats.client.play.settings import Settings


def _add_plain_option(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--plain", action="store_true", help=worded("line by line; implied without a terminal"))


def _add_display_options(parser: argparse.ArgumentParser) -> None:
    _add_plain_option(parser)
    purpose = worded(
        "the pause before your bots' moves, and before each card of the ending (default: 1)"
    )
    arguments.add_seconds_option(parser, "--pace", purpose, default=preferences.remembered().pace)


def _add_seat_options(parser: argparse.ArgumentParser) -> None:
    add, remembered = parser.add_argument, preferences.remembered()
    add("--name", type=arguments.name, metavar="N", help=worded("your name (default: your login)"))
    add(
        "--colour",
        type=str.lower,
        choices=list(map(str, GEMS)),
        default=remembered.colour,
        metavar="C",
        help=worded("your gems, if nobody asks first"),
    )
    arguments.add_new_or_resume(parser)
    purpose = worded("a limit on each of your decisions, after which a sound move is made")
    arguments.add_seconds_option(parser, "--clock", purpose)
    purpose = worded("ring when it is your move")
    add("--bell", action="store_true", default=remembered.bell, help=purpose)
    bots = parser.add_mutually_exclusive_group()
    bots.add_argument(
        "--level",
        type=str.lower,
        choices=LEVELS,
        default=remembered.level,
        help=worded("of the bots that you seat"),
    )
    arguments.add_strategy_option(bots.add_argument)
    purpose = worded("how long those bots wait before voting out an absent seat (default: 120)")
    arguments.add_seconds_option(parser, "--patience", purpose, default=seated_bot.DEFAULT_PATIENCE)
    _add_display_options(parser)
    arguments.add_table_options(parser)
    add = parser.add_argument_group(worded("customs, for whoever opens the table")).add_argument
    add(
        "--table-clock",
        type=as_argument_type(notation.read_clock),
        metavar=worded("SECONDS"),
        help=worded("a limit on everyone's decisions, such as 45, 2min or 1day"),
    )
    add(
        "--assist",
        type=as_argument_type(notation.read_help),
        default=Help.ALL,
        metavar=worded("LEVEL"),
        help=worded("the help on every screen: all (the default), tally or none"),
    )


def _add_place_options(parser: argparse.ArgumentParser, address_help: str, table_help: str) -> None:
    """Add the arguments that say where a table is."""
    parser.add_argument("address", nargs="?", metavar=worded("ADDRESS"), help=address_help)
    parser.add_argument("--table", type=arguments.name, metavar="T", help=table_help)


def _strategies(args: argparse.Namespace) -> tuple[str, ...]:
    return tuple(loader.load(each).absolute_name for each in args.strategy)


def _settings(args: argparse.Namespace, table: str | None = None) -> "Settings":
    """Return what the options ask for. Raises `RulesError` for a table that cannot be played."""
    from carats.client.play.settings import Settings

    options = TableOptions(arguments.chosen_rules(args, args.players), args.players)
    return replace(
        Settings.remembering(preferences.remembered()),
        name=args.name,
        colour=args.colour,
        table=table,
        options=options if arguments.has_table_options(args) else None,
        customs=Customs(args.table_clock, args.assist),
        new=args.new,
        resume=args.resume,
        level=args.level,
        strategies=_strategies(args),
        patience=args.patience,
        pace=args.pace,
        clock=args.clock,
        bell=args.bell,
    )


_PLAY = Message("Play against bots, at once. An unfinished game is offered again.")


def _run_play(args: argparse.Namespace) -> int:
    from carats.client.play import start
    from carats.client.ui import launch

    return launch.run(start.play(_settings(args), questions), plain=args.plain)


_TUTORIAL = Message("Learn the game in three minutes, by playing a short one with a coach.")


def _run_tutorial(args: argparse.Namespace) -> int:
    from carats.client.ui import launch

    return launch.tutorial(plain=args.plain)


_HOST = Message("Host a table for friends on your network.")


def _port(typed: str) -> int:
    if (port := port_number(typed)) is None:
        raise argparse.ArgumentTypeError(
            worded("a port is from 0 to 65535, not {typed!r}", typed=typed)
        )
    return port


def _configure_host(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bind", default=EVERY_ADDRESS, metavar="A", help=worded("the address to listen on"))
    add("--port", type=_port, default=DEFAULT_PORT, metavar="P", help=worded("0 picks a free one"))
    secret = parser.add_mutually_exclusive_group().add_argument
    secret(
        "--password", action="store_true", help=worded("ask for a password, or use CARATS_PASSWORD")
    )
    secret(
        "--private", action="store_true", help=worded("let in only those with an invitation code")
    )
    secret(
        "--public",
        action="store_true",
        help=worded("with no password or code, let in people from outside your network too"),
    )
    arguments.add_code_option(add)
    add(
        "--headless", action="store_true", help=worded("run the relay alone, with no seat of yours")
    )
    add("--bots", type=int, default=0, metavar="N", help=worded("seat this many bots"))
    add("--table", type=arguments.name, metavar="T", help=worded("the table's name"))
    _add_seat_options(parser)


def _run_host(args: argparse.Namespace) -> int:
    has_customs = Customs(args.table_clock, args.assist) != NO_CUSTOMS
    has_options = has_customs or arguments.has_table_options(args)
    if args.headless and (args.bots or args.table or args.resume or has_options):
        raise CaratsError(
            Message(
                "--headless opens no table: give table options to `carats bot` or `carats join`"
            )
        )
    most = args.players or max(arguments.chosen_rules(args, None).seat_counts)
    settings = None if args.headless else _settings(args, args.table)
    if not 0 <= args.bots < most:
        raise CaratsError(
            Message(
                "--bots is from 0 to {last}: one of the {seats} seats is yours",
                last=most - 1,
                seats=most,
            )
        )
    if args.password and args.code:
        raise CaratsError(Message("a host has a password or an invitation code, not both"))
    asked = Message("Password for this host: ")
    password = args.code or (event_loop.run(questions.password(asked)) if args.password else None)
    hosted = HostSettings(
        bind=args.bind,
        port=args.port,
        password=password,
        is_private=args.private or bool(args.code),
        is_public=args.public,
        bots=args.bots,
    )
    if settings is None:
        _strategies(args)  # A mistake in an option is an error even here, where no bot is seated.
        return event_loop.run(relays.serve(hosted, questions, new_code=args.new))
    from carats.client.play import start
    from carats.client.ui import launch

    return launch.run(start.host(settings, hosted, questions), plain=args.plain)


_JOIN = Message(
    "Take a seat at a table, or take it back. With no address, search the local network."
)


def _configure_join(parser: argparse.ArgumentParser) -> None:
    address_help = worded("the host, as HOST or HOST:PORT")
    _add_place_options(parser, address_help, worded("the table to join, or else to open"))
    arguments.add_code_option(parser.add_argument)
    parser.add_argument(
        "--seat",
        metavar=worded("CODE"),
        help=worded("the seat code of a seat that a player has handed over"),
    )
    _add_seat_options(parser)


def _run_join(args: argparse.Namespace) -> int:
    from carats.client.play import start
    from carats.client.ui import launch

    address = None if args.address is None else Address.parse(args.address)
    settings = replace(_settings(args, args.table), code=args.code)
    if args.seat is not None:
        if args.resume:
            raise CaratsError(Message("give `--seat` or `--resume`, and not both"))
        settings = replace(settings, seat_code=codes.read_seat_code(args.seat))
    return launch.run(start.join(settings, address, questions), plain=args.plain)


_WATCH = Message("Watch a table: its public game, from any point, and the result face up.")


def _configure_watch(parser: argparse.ArgumentParser) -> None:
    address_help = worded("the host; searched for if not given")
    _add_place_options(parser, address_help, worded("the table to watch"))
    purpose = worded("your name, should you take a seat")
    parser.add_argument("--name", type=arguments.name, metavar="N", help=purpose)
    arguments.add_code_option(parser.add_argument)
    _add_display_options(parser)


def _run_watch(args: argparse.Namespace) -> int:
    from carats.client.play import start
    from carats.client.play.settings import Settings
    from carats.client.ui import launch

    address = None if args.address is None else Address.parse(args.address)
    usual = Settings.remembering(preferences.remembered())
    settings = replace(usual, name=args.name, table=args.table, code=args.code, pace=args.pace)
    return launch.run(start.watch(settings, address, questions), plain=args.plain)


COMMANDS = {
    "tutorial": Command(_TUTORIAL, _add_plain_option, _run_tutorial),
    "play": Command(_PLAY, _add_seat_options, _run_play),
    "host": Command(_HOST, _configure_host, _run_host),
    "join": Command(_JOIN, _configure_join, _run_join),
    "watch": Command(_WATCH, _configure_watch, _run_watch),
}
