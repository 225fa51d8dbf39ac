"""The record of an arena game, and the file that keeps it. docs/arena.md gives the format."""

import json
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from carats.client.bots import json_data
from carats.client.bots.faults import Fault, printable
from carats.client.storage import paths
from carats.errors import CaratsError
from carats.game import Game
from carats.messages import Message
from carats.moves import Move
from carats.rules import Rules, to_wire
from carats.server.logfile import disk

FORMAT, VERSION = "carats arena game", 1
MAX_BYTES = 16 * 1024 * 1024  # Room for the longest traceback at every move.

T = TypeVar("T")


class Entrant(NamedTuple):
    strategy: str
    seed: str


class Step(NamedTuple):
    seat: int
    move: Move | None  # None for a fault that came after the end, from `on_result`.
    fault: Fault | None


class Record(NamedTuple):
    rules: Rules
    seed: str
    entrants: tuple[Entrant, ...]  # By seat.
    steps: tuple[Step, ...]
    scores: tuple[int, ...]

    def new_game(self) -> Game:
        return Game(len(self.entrants), self.seed, self.rules)


def prepare_folder(folder: Path) -> None:
    with disk(Message("cannot save games in {path}", path=folder)):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.glob("game-*.json")):
            raise CaratsError(
                f"{paths.shown(folder)} has saved games, which are never overwritten. "
                "Choose another --save"
            )


def write(record: Record, path: Path) -> None:
    game = record.new_game()
    seats = [
        {"strategy": strategy, "seed": seed, "valuation": game.view(seat).valuation, "score": score}
        for seat, ((strategy, seed), score) in enumerate(
            zip(record.entrants, record.scores, strict=True)
        )
    ]
    data = {
        "format": FORMAT,
        "version": VERSION,
        "rules": to_wire(record.rules),
        "seed": record.seed,
        "seats": seats,
        "steps": list(map(_step_to_data, record.steps)),
    }
    with disk(Message("cannot write {path}", path=path)), path.open("xb") as file:
        file.write(json_data.line(data))


def _step_to_data(step: Step) -> dict[str, Any]:
    data = {"seat": step.seat, "move": step.move and json_data.to_data(step.move)}
    return data | ({"fault": str(step.fault), "detail": step.fault.detail} if step.fault else {})


def read(path: Path) -> Record:
    """Trusts nothing in the file, and returns only a record that plays out as it says."""
    with disk(Message("cannot read {path}", path=path)), path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    try:
        data = json.loads(raw) if len(raw) <= MAX_BYTES else None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise CaratsError(f"{paths.shown(path)} is not a whole game from `carats arena --save`")
    try:
        if _member(data, "version", int) != VERSION:
            raise CaratsError("it is in a format of another version; upgrade Carats")
        return _checked(_from_data(data))
    except (CaratsError, ValueError) as error:  # The latter is for a number too long to print.
        raise CaratsError(f"cannot replay {paths.shown(path)}: {printable(str(error))}") from None


def _from_data(data: dict[str, Any]) -> Record:
    seats = _member(data, "seats", list)
    return Record(
        Rules.from_data(_member(data, "rules", dict)),
        _seed(data),
        tuple(Entrant(_member(seat, "strategy", str), _seed(seat)) for seat in seats),
        tuple(map(_step_from_data, _member(data, "steps", list))),
        tuple(_member(seat, "score", int) for seat in seats),
    )


def _step_from_data(data: Any) -> Step:
    seat, move, fault = _member(data, "seat", int), data.get("move"), None
    if "fault" in data:
        fault = Fault(_member(data, "fault", str), _member(data, "detail", str))
    return Step(seat, None if move is None else json_data.move_from_data(move), fault)


def _seed(data: object) -> str:
    if not (seed := _member(data, "seed", str)).isascii():
        raise CaratsError('"seed" is not ASCII')
    return seed


def _member(data: object, key: str, kind: type[T]) -> T:
    value = data.get(key) if isinstance(data, dict) else None
    if type(value) is not kind:
        raise CaratsError(f'"{key}" is missing, or of the wrong type')
    return value


def _checked(record: Record) -> Record:
    game = record.new_game()
    for number, (seat, move, fault) in enumerate(record.steps, 1):
        try:
            if move:
                game.play(seat, move)
            elif not (fault and game.is_over and seat in game.state.seats):
                raise CaratsError("it has no move")
        except CaratsError as error:
            raise CaratsError(f"step {number}: {error}") from None
    if not game.is_over or game.scores != record.scores:
        raise CaratsError("its moves do not lead to its scores")
    return record
