"""The command `carats games`."""

import argparse
import json

from carats.client.commands import arguments
from carats.client.reports import games_text, history, log_files
from carats.messages import Message, word, worded

DESCRIPTION = Message(
    "List your games, newest first, and your record against each level of bots. A game's number "
    "serves in place of a log, as in `carats replay 3`."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--name",
        type=arguments.name,
        metavar=worded("NAME"),
        help=worded("your name, for logs that do not tell your seat"),
    )
    add("--json", action="store_true", help=worded("print the list as JSON"))


def run(args: argparse.Namespace) -> int:
    past = history.read(args.name)
    if args.json:
        print(json.dumps(games_text.to_json(past.games)))
    else:
        print("\n".join(map(word, games_text.lines(past.games))))
    log_files.complain(past.unreadable)
    return 0
