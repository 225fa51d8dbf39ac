"""The command `carats seats`, which lists unfinished games or gives one up."""

import argparse
import json
from datetime import datetime
from pathlib import Path

from carats.client.session import old_seats, visits
from carats.client.session.old_seats import OldSeat
from carats.client.storage import folders, paths, seat_files
from carats.client.system import shell
from carats.client.text import phrases
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.messages import Message, Text, joined, listed, word, worded
from carats.protocol.wire.text import printable
from carats.server.system import event_loop

DESCRIPTION = Message("List your unfinished games, and how to go on with each; or give one up.")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help=worded("print the result as one JSON object"))
    add(
        "--give-up",
        metavar="N",
        help=worded("delete this seat, by its number or id, and its bots; the game's log is kept"),
    )


def run(args: argparse.Namespace) -> int:
    found = old_seats.every_seat()
    if args.give_up is not None:
        path = _find_seat_file(list(found), args.give_up)
        _give_up_seat(path, found[path], as_json=args.json)
        return 0
    event_loop.run(visits.refresh(found.values()))
    numbered = [(number, *pair) for number, pair in enumerate(found.items(), 1)]
    if args.json:
        print(json.dumps({"seats": [_as_json(*each) for each in numbered]}))
    elif found:
        for number, path, seat in numbered:
            print(f"{number}. {word(_describe_seat(path, seat))}")
            if seat and seat.state != "over":
                command = shell.join(seat.command())
                print("  ", worded("To go on: {command}", command=command))
        questions.tell(Message("To give one up: {command}", command="carats seats --give-up N"))
    else:
        questions.tell(Message("You have no unfinished game."))
    return 0


def _describe_seat(path: Path, seat: OldSeat | None) -> Message:
    if seat is None:
        when = phrases.day_and_time(datetime.fromtimestamp(folders.modified(path)))
        return Message("{when}, an unreadable seat file: {path}", when=when, path=paths.shown(path))
    name = printable(seat.ticket.name)
    facts: list[Text] = [
        seat.when,
        Message("{name} with {others}", name=name, others=listed(seat.others))
        if seat.others
        else name,
    ]
    if seat.address and seat.table_name:
        address = printable(str(seat.address))
        facts.append(
            Message("table '{table}' at {address}", table=seat.table_name, address=address)
        )
    if seat.notes.guarded:
        facts.append(Message("by invitation") if seat.notes.code else Message("with a password"))
    return joined(". ", [joined(", ", facts), seat.standing])


def _as_json(number: int, path: Path, seat: OldSeat | None) -> dict[str, object]:
    played = datetime.fromtimestamp(folders.modified(path)).astimezone()
    return {
        "number": number,
        "id": path.stem,
        "state": seat.state if seat else "unreadable",
        "adjourned": bool(seat and seat.is_adjourned),
        "awaited": seat.awaited if seat else [],
        "my_move": bool(seat and seat.is_my_move),
        "deadline": seat and seat.deadline_as_data,
        "host_answered": bool(seat and seat.is_fresh),
        "played": played.isoformat(timespec="seconds"),
        "name": seat and seat.ticket.name,
        "others": seat.others if seat else [],
        "table": seat and seat.table_name,
        "address": str(seat.address) if seat and seat.address else None,
        "password": seat and seat.notes.guarded,
        "command": seat.command() if seat and seat.state != "over" else None,
        "log": str(seat.saved.log) if seat and seat.saved.log else None,
    }


def _find_seat_file(found: list[Path], typed: str) -> Path:
    for number, path in enumerate(found, 1):
        if typed.strip().rstrip(".") in (str(number), path.stem):
            return path
    have = Message("you have {count}", count=len(found)) if found else Message("you have none")
    raise CaratsError(
        Message(
            "there is no unfinished game '{typed}': {have}. `carats seats` lists them",
            typed=printable(typed, 40),
            have=have,
        )
    )


def _give_up_seat(path: Path, seat: OldSeat | None, *, as_json: bool) -> None:
    event_loop.run(visits.refresh([seat]))  # It is the last chance to complete the log.
    if not as_json:
        loss = seat.loss_on_giving_up if seat else Message("Nobody can take this seat back.")
        questions.tell(_describe_seat(path, seat), loss)
        question = Message("Give it up? `yes` or `no`")
        if questions.can_ask() and not event_loop.run(questions.confirm(question)):
            questions.tell(Message("Nothing was done."))
            return
    log = old_seats.give_up(seat) if seat else None
    if seat is None:
        seat_files.discard_unreadable(path)
    if as_json:
        print(json.dumps({"given_up": path.stem, "log": log and str(log)}))
    elif log:
        questions.tell(Message("Given up. The log is {path}", path=paths.shown(log)))
    else:
        questions.tell(Message("Given up."))
