"""The command `carats ledger`."""

import argparse
import json
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from carats.client.commands import EXIT_USAGE, arguments, dates
from carats.client.reports import game_numbers, history, log_files, summary
from carats.client.reports.history import History, PastGame
from carats.client.reports.ledger import Ledger
from carats.client.reports.summary import Summary
from carats.client.storage.paths import shown
from carats.client.text import phrases
from carats.errors import CaratsError, unknown
from carats.messages import Message, joined, word, worded
from carats.protocol.wire.text import folded

DESCRIPTION = Message(
    "Add up an evening: games, wins, points, shark balances and the payments that settle them. "
    "With no LOG, it is your latest evening with other people, as the screen counted it; "
    "--since and --with make a league of several. Every log is audited, and a table counts "
    "once."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "logs",
        nargs="*",
        type=Path,
        metavar=worded("LOG"),
        help=worded("logs, folders or numbers of games"),
    )
    add(
        "--since",
        type=lambda typed: dates.read(typed, date.today()),
        metavar=worded("DATE"),
        help=worded("all your games from this day on"),
    )
    add(
        "--with",
        dest="company",
        action="append",
        default=[],
        type=arguments.name,
        metavar=worded("NAME"),
        help=worded("all your games with this player; it can be repeated"),
    )
    add("--solo", action="store_true", help=worded("count games alone against bots too"))
    add("--partial", action="store_true", help=worded("count provisional games among the LOGs too"))
    add("--json", action="store_true", help=worded("print the ledger as JSON"))


def run(args: argparse.Namespace) -> int:
    return _of_logs(args) if args.logs else _of_home(args)


def _of_logs(args: argparse.Namespace) -> int:
    if args.since or args.company:
        raise CaratsError(Message("--since and --with choose among your own games: name no log"))
    logs, ledger = game_numbers.log_files(args.logs), Ledger(counts_partial=args.partial)
    for game in logs.described(summary.of_game):
        ledger.add(game.summary, game.logs)
    if ledger.counted or ledger.left_out:
        for file in logs.unreadable:
            ledger.add_unreadable(file)
        print(json.dumps(ledger.to_json()) if args.json else word(joined("\n", ledger.lines())))
    logs.complain()
    return EXIT_USAGE if logs.unreadable else 0


def _of_home(args: argparse.Namespace) -> int:
    past, ledger = history.read(), Ledger(counts_partial=True)
    is_league = bool(args.since or args.company)
    games = _league(past, args) if is_league else past.latest_evening(solo=args.solo)
    games = [game for game in games if args.solo or not game.summary.is_solo]
    for game in games:
        ledger.add(game.summary, tuple(map(shown, game.logs)), is_claimed=game.number is None)
    if args.json:
        print(json.dumps(ledger.to_json()))
    else:
        print("\n".join(map(word, [_title(games, args.solo, is_league), *ledger.lines()])))
    log_files.complain(past.unreadable)
    return 0


def _league(past: History, args: argparse.Namespace) -> list[PastGame]:
    games, wanted = past.every_game(), set(map(folded, args.company))
    known = _names(game.summary for game in games)
    for name in args.company:
        if known and folded(name) not in known:
            raise CaratsError(unknown(Message("no game with"), name, sorted(known.values())))
    return [
        game
        for game in games
        if game.when.date() >= (args.since or date.min) and wanted <= _names([game.summary]).keys()
    ]


def _names(games: Iterable[Summary]) -> dict[str, str]:
    return {folded(player.name): player.name for game in games for player in game.players}


def _title(games: list[PastGame], solo: bool, is_league: bool) -> Message:
    if not games:
        if solo:
            return Message("There is no such game here. `carats games` lists yours.")
        return Message("There is no such game with other people. --solo counts those with bots.")
    first, last = phrases.day(games[0].when), phrases.day(games[-1].when)
    if is_league:
        return Message("Your games from {first} to {last}.", first=first, last=last)
    return Message("The evening of {day}.", day=first)
