"""Single games of the arena: saving one to a file, reading it back, and replaying it.

A replay tells the game with every card face up and each fault in full, so that a bot's author can
debug the bot. docs/bots.md describes the file.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from textwrap import indent
from typing import Any, NamedTuple, TypeVar

import carats
from carats import narration
from carats.client.bots import json_data
from carats.client.bots.guard import Fault, GuardedBot, printable
from carats.client.bots.loader import Strategy
from carats.client.storage import paths
from carats.errors import CaratsError
from carats.game import Game
from carats.messages import Message
from carats.moves import Move
from carats.rules import Rules
from carats.server.system.files import disk
from carats.strategies import BUILT_IN

FORMAT, VERSION = "carats arena game", 1
MAX_BYTES = 16 * 1024 * 1024  # Room for the longest traceback at every move.
_MOST_SECONDS = 1e9

T = TypeVar("T")


class Entrant(NamedTuple):
    """The strategy in one seat, and the seed of its random choices."""

    strategy: str
    seed: str
    fingerprint: str | None = None  # Changes when the bot's file does. Release 1.1 saved none.


class Step(NamedTuple):
    """One move of a game, with the fault that the bot made in choosing it, if any."""

    seat: int
    move: Move | None  # None for a fault that came after the end, from `on_result`.
    fault: Fault | None
    seconds: float | None = None


class Record(NamedTuple):
    """A finished game, with all that is needed to play it again move by move."""

    rules: Rules
    seed: str
    entrants: tuple[Entrant, ...]  # By seat.
    steps: tuple[Step, ...]
    ended: Game  # The game after its last step.


def fingerprint(strategy: Strategy) -> str:
    """Hash the version of Carats and the files that the strategy names, to notice any change."""
    digest = hashlib.sha256(carats.__version__.encode())
    for path in strategy.files:
        with disk(Message("cannot read {path}", path=path)), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def write(record: Record, path: Path) -> None:
    """Save a game. The file appears whole or not at all, even if the process is killed."""
    game = record.ended
    seats = [
        {name: value for name, value in entrant._asdict().items() if value is not None}
        | {"valuation": game.view(seat).valuation, "score": game.scores[seat]}
        for seat, entrant in enumerate(record.entrants)
    ]
    data = {
        "format": FORMAT,
        "version": VERSION,
        "rules": record.rules,
        "seed": record.seed,
        "seats": seats,
        "steps": list(map(_step_to_data, record.steps)),
    }
    with disk(Message("cannot write {path}", path=path)):
        draft = path.with_suffix(".part")
        draft.write_bytes(json_data.line(data))
        draft.replace(path)


def _step_to_data(step: Step) -> dict[str, Any]:
    data: dict[str, Any] = {"seat": step.seat, "move": step.move}
    if step.seconds is not None:
        data["seconds"] = round(step.seconds, 6)
    if step.fault:
        data |= {"fault": str(step.fault), "detail": step.fault.detail}
    return data


def read(path: Path) -> Record:
    """Read a saved game. Raises `CaratsError` unless its moves are legal and give its scores."""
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
        return _from_data(data)
    except (CaratsError, ValueError) as error:  # The latter is for a number too long to print.
        raise CaratsError(f"cannot replay {paths.shown(path)}: {printable(str(error))}") from None


def _from_data(data: dict[str, Any]) -> Record:
    """Make the record, and play its moves through to check them against its scores."""
    seats, rules = _member(data, "seats", list), Rules.from_data(_member(data, "rules", dict))
    entrants = tuple(
        Entrant(
            _member(seat, "strategy", str), _read_seed(seat), _optional(seat, "fingerprint", str)
        )
        for seat in seats
    )
    steps = tuple(map(_step_from_data, _member(data, "steps", list)))
    game = Game(len(seats), _read_seed(data), rules)
    for number, (seat, move, fault, _) in enumerate(steps, 1):
        try:
            if move:
                game.play(seat, move)
            elif not (fault and game.is_over and seat in game.state.seats):
                raise CaratsError("it has no move")
        except CaratsError as error:
            raise CaratsError(f"step {number}: {error}") from None
    if not game.is_over or game.scores != tuple(_member(seat, "score", int) for seat in seats):
        raise CaratsError("its moves do not lead to its scores")
    return Record(rules, _read_seed(data), entrants, steps, game)


def _step_from_data(data: Any) -> Step:
    seat, move, fault = _member(data, "seat", int), data.get("move"), None
    if "fault" in data:
        fault = Fault(_member(data, "fault", str), _member(data, "detail", str))
    seconds = _optional(data, "seconds", float)
    if seconds is not None and not 0 <= seconds < _MOST_SECONDS:
        raise CaratsError('"seconds" is out of range')
    return Step(seat, None if move is None else json_data.move_from_data(move), fault, seconds)


def _read_seed(data: object) -> str:
    if not (seed := _member(data, "seed", str)).isascii():
        raise CaratsError('"seed" is not ASCII')
    return seed


def _member(data: object, key: str, kind: type[T]) -> T:
    """Return `data[key]`, or raise `CaratsError` unless it is there and of this type."""
    value = data.get(key) if isinstance(data, dict) else None
    if type(value) is not kind:
        raise CaratsError(f'"{key}" is missing, or of the wrong type')
    return value


def _optional(data: dict[str, Any], key: str, kind: type[T]) -> T | None:
    return _member(data, key, kind) if key in data else None


def replay(record: Record, strategy: Strategy | None = None) -> None:
    """Print the game. A `strategy` is asked each question again, but the saved moves stand."""
    with ExitStack() as stack:
        bots = {}
        if strategy:
            for seat in _seats_for(strategy, record):
                bot = strategy.start(Random(record.entrants[seat].seed))
                bots[seat] = stack.enter_context(closing(bot))
        _print_game(record, bots)


def _seats_for(strategy: Strategy, record: Record) -> list[int]:
    """Choose the seats in which to ask a strategy again.

    These are the seats that it played. A strategy with a new name takes the seats of the bot
    that is being debugged.
    """
    names = [entrant.strategy for entrant in record.entrants]
    faulty = [names[step.seat] for step in record.steps if step.fault]
    authors = [name for name in names if name not in BUILT_IN]
    for name in (strategy.name, *faulty, *authors):
        if name in names:
            return [seat for seat, other in enumerate(names) if other == name]
    raise CaratsError(
        f"only built-in bots played that game, and {printable(strategy.name)} did not"
    )


def _print_game(record: Record, bots: Mapping[int, GuardedBot]) -> None:
    game, told = Game(len(record.entrants), record.seed, record.rules), 0
    names = game.state.names
    for seat, (strategy, *_) in enumerate(record.entrants):
        view = game.view(seat)
        cards = f"valuation {view.valuation:+} and hand {list(view.hand)}"
        print(f"{names[seat]}, seat {seat}, is {printable(strategy)}, with {cards}.")
    if bots:
        print(f"Asking again for {', '.join(names[seat] for seat in bots)}.")
    for step in record.steps:
        told = _narrate(game, told)
        if step.seat not in bots:
            _print_fault(names[step.seat], step.fault)
        elif step.move:
            _print_fresh_choice(bots[step.seat], game, step)
        if step.move:
            game.play(step.seat, step.move)
    _narrate(game, told)
    for seat, bot in bots.items():
        bot.on_result(game.view(seat), game.result)
        _print_fault(names[seat], bot.fault)
    print("Scores:", ", ".join(f"{names[s]} {game.scores[s]:+}" for s in game.state.seats))


def _narrate(game: Game, told: int) -> int:
    """Print the events after the first `told`, and return how many have now been told."""
    for event in game.state.history[told:]:
        print(narration.tell(game.state, event))
    return len(game.state.history)


def _print_fresh_choice(bot: GuardedBot, game: Game, step: Step) -> None:
    name, move = game.state.names[step.seat], bot.choose(game.view(step.seat))
    if bot.fault:
        _print_fault(name, bot.fault)
    elif step.fault:
        print(f"No fault this time: {name} would play {move!r}. In the game it {step.fault}")
    elif move != step.move:
        print(f"This time {name} would play {move!r}.")


def _print_fault(name: str, fault: Fault | None) -> None:
    if fault:
        print(f"Fault: {name} {fault}\n{indent(fault.detail, '    ')}".rstrip())
