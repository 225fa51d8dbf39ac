"""List your unfinished games, and how to go on with each; or give one up."""

import argparse
import json
import shlex
import subprocess
import sys
from datetime import datetime

from carats.client.play import unfinished
from carats.client.play.unfinished import Game
from carats.client.storage import paths
from carats.client.text.typeset import listed
from carats.client.ui.input import notation
from carats.client.ui.plain import standard_input
from carats.errors import CaratsError
from carats.protocol.wire.text import printable

_STATES = {"lobby": "in the lobby", "playing": "in play", "over": "nothing left to play"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print the result as one JSON object")
    add(
        "--give-up",
        metavar="N",
        help="delete this seat, by its number or id, and its bots; the game's log is kept",
    )


def run(args: argparse.Namespace) -> int:
    games = unfinished.games()
    if args.give_up is not None:
        _give_up(_chosen(games, args.give_up), games, as_json=args.json)
    elif args.json:
        print(json.dumps({"seats": [_as_json(n, game) for n, game in enumerate(games, 1)]}))
    elif games:
        for number, game in enumerate(games, 1):
            print(f"{number}. {_describe(game)}")
            if game.command:
                print(f"   To go on: {_for_a_shell(game.command)}")
        print("To give one up: carats seats --give-up N")
    else:
        print("You have no unfinished game.")
    return 0


def _for_a_shell(words: list[str]) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return printable(join(words), 1000)


def _describe(game: Game) -> str:
    if game.saved is None:
        return f"{unfinished.when(game)}, an unreadable seat file: {paths.shown(game.path)}"
    facts = [
        unfinished.when(game),
        f"{game.saved.ticket.name}{f' with {listed(game.others)}' * bool(game.others)}",
        f"table '{game.table_name}' at {game.address}" if game.address and game.table_name else "",
        "with a password" if game.guarded else "",
    ]
    return printable(f"{', '.join(filter(None, facts))}: {_STATES[game.state]}.", 1000)


def _as_json(number: int, game: Game) -> dict[str, object]:
    ticket = game.saved.ticket if game.saved else None
    return {
        "number": number,
        "id": game.id,
        "state": game.state,
        "played": datetime.fromtimestamp(game.played).astimezone().isoformat(timespec="seconds"),
        "name": ticket and ticket.name,
        "others": game.others,
        "table": game.table_name,
        "address": game.address,
        "password": game.guarded,
        "command": game.command,
        "log": str(game.saved.log) if game.saved and game.saved.log else None,
    }


def _chosen(games: list[Game], typed: str) -> Game:
    for number, game in enumerate(games, 1):
        if typed.strip().rstrip(".") in (str(number), game.id):
            return game
    have = f"you have {len(games)}" if games else "you have none"
    raise CaratsError(
        f"there is no unfinished game '{printable(typed, 40)}': {have}. `carats seats` lists them"
    )


def _price(game: Game) -> str:
    if game.state == "playing" and game.address:
        return (
            "Nobody can play this seat again. The others can go on only by voting it out, "
            "which makes their result provisional."
        )
    if game.state == "playing":
        return "This game can never be finished, and has no result."
    return "Nobody can take this seat back."


def _give_up(game: Game, every: list[Game], *, as_json: bool) -> None:
    if not as_json:
        print(_describe(game), _price(game), sep="\n")
        if standard_input.is_terminal():
            print("Give it up? `yes` or `no`")
            if (standard_input.read_line() or "").strip().lower() not in notation.YES:
                print("Nothing was done.")
                return
    log = unfinished.give_up(game, every)
    if as_json:
        print(json.dumps({"given_up": game.id, "log": log and str(log)}))
    else:
        print(f"Given up. The log is {paths.shown(log)}" if log else "Given up.")
