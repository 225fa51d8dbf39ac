"""The command `carats games`, which lists a person's past games."""

import argparse
import json

from carats.client.commands import arguments
from carats.client.reports import games_text, log_files
from carats.client.reports.history import History
from carats.client.session import visits
from carats.messages import Message, word, worded

DESCRIPTION = Message(
    "List your games, newest first, and your record against each level of bots. A game's number "
    "serves in place of a log, as in `carats replay 3`."
)
_COLUMNS = (
    *("number", "when", "verdict", "you", "place", "score", "with", "winners", "handovers"),
    *("solo", "level", "table"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--name",
        type=arguments.name,
        metavar=worded("NAME"),
        help=worded("show the places and scores of the player with this name"),
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help=worded("print the list as JSON"))
    add("--csv", action="store_true", help=worded("print the list for a spreadsheet"))


def run(args: argparse.Namespace) -> int:
    visits.complete_logs([])
    past = History(args.name)
    if args.json:
        print(json.dumps(games_text.to_json(past.games)))
    elif args.csv:
        rows = (
            games_text.game_json(game) | {"handovers": list(map(word, game.summary.handovers))}
            for game in past.games
        )
        games_text.print_csv(_COLUMNS, rows)
    else:
        print("\n".join(map(word, games_text.lines(past.games))))
    log_files.complain(past.unreadable)
    return 0
