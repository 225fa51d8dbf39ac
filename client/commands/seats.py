"""The command `carats seats`."""

import argparse
import json
from datetime import datetime

from carats.client.play import unfinished
from carats.client.play.unfinished import Game
from carats.client.storage import paths
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.messages import Message, Text, joined, listed, word, worded
from carats.protocol.wire.text import printable
from carats.server.system import event_loop, shell

DESCRIPTION = Message("List your unfinished games, and how to go on with each; or give one up.")

_STATES = {
    "lobby": Message("in the lobby"),
    "playing": Message("in play"),
    "over": Message("nothing left to play"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help=worded("print the result as one JSON object"))
    add(
        "--give-up",
        metavar="N",
        help=worded("delete this seat, by its number or id, and its bots; the game's log is kept"),
    )


def run(args: argparse.Namespace) -> int:
    games = unfinished.games()
    if args.give_up is not None:
        _give_up(_chosen(games, args.give_up), games, as_json=args.json)
    elif args.json:
        print(json.dumps({"seats": [_as_json(n, game) for n, game in enumerate(games, 1)]}))
    elif games:
        for number, game in enumerate(games, 1):
            print(f"{number}. {word(_describe(game))}")
            if game.command:
                print("  ", worded("To go on: {command}", command=_for_a_shell(game.command)))
        questions.tell(Message("To give one up: {command}", command="carats seats --give-up N"))
    else:
        questions.tell(Message("You have no unfinished game."))
    return 0


def _for_a_shell(words: list[str]) -> str:
    join = shell.join
    return printable(join(words), 1000)


def _describe(game: Game) -> Message:
    if game.saved is None:
        return Message(
            "{when}, an unreadable seat file: {path}", when=game.when, path=paths.shown(game.path)
        )
    name = printable(game.saved.ticket.name)
    facts: list[Text] = [
        game.when,
        Message("{name} with {others}", name=name, others=listed(game.others))
        if game.others
        else name,
    ]
    if game.address and game.table_name:
        address = printable(game.address)
        facts.append(
            Message("table '{table}' at {address}", table=game.table_name, address=address)
        )
    if game.guarded:
        facts.append(Message("by invitation") if game.is_private else Message("with a password"))
    state = Message("adjourned") if game.is_adjourned else _STATES[game.state]
    return Message("{facts}: {state}.", facts=joined(", ", facts), state=state)


def _as_json(number: int, game: Game) -> dict[str, object]:
    ticket = game.saved.ticket if game.saved else None
    return {
        "number": number,
        "id": game.id,
        "state": game.state,
        "adjourned": game.is_adjourned,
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
    have = Message("you have {count}", count=len(games)) if games else Message("you have none")
    raise CaratsError(
        Message(
            "there is no unfinished game '{typed}': {have}. `carats seats` lists them",
            typed=printable(typed, 40),
            have=have,
        )
    )


def _give_up(game: Game, every: list[Game], *, as_json: bool) -> None:
    if not as_json:
        questions.tell(_describe(game), game.loss_on_giving_up)
        question = Message("Give it up? `yes` or `no`")
        if questions.can_ask() and not event_loop.run(questions.confirm(question)):
            questions.tell(Message("Nothing was done."))
            return
    log = unfinished.give_up(game, every)
    if as_json:
        print(json.dumps({"given_up": game.id, "log": log and str(log)}))
    elif log:
        questions.tell(Message("Given up. The log is {path}", path=paths.shown(log)))
    else:
        questions.tell(Message("Given up."))
