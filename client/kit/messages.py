"""Views and moves as JSON data, for bots in other processes. docs/bots.md is the contract."""

import json
import re
from dataclasses import fields
from functools import cache
from typing import Any, get_args

from carats.errors import CaratsError, unknown
from carats.events import Event, Option
from carats.items import COLOURS, GOLD, Colour, Items
from carats.messages import Message
from carats.moves import Move
from carats.rules import Rules, to_wire
from carats.state import Phase, State, Turn
from carats.view import View

VERSION = 1

_COLOURS = {str(colour): colour for colour in COLOURS}
_ITEM_FIELDS = ("lot", "items", "gems", "bid", "drawn", "received", "shed")


class BadBotData(CaratsError):
    """Data that is not what the protocol asks for."""


@cache
def _type_name(class_name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", class_name).lower()


_MOVES = {_type_name(kind.__name__): kind for kind in get_args(Move)}
_EVENTS = {_type_name(kind.__name__): kind for kind in get_args(Event)}


def line(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def to_data(record: Move | Event) -> dict[str, Any]:
    data = {field.name: _plain(getattr(record, field.name)) for field in fields(record)}
    return {"type": _type_name(type(record).__name__), **data}


def view_to_data(view: View) -> dict[str, Any]:
    state = view.state
    public = {name: _plain(value) for name, value in state._asdict().items() if name != "history"}
    return {
        "seat": view.seat,
        "colour": str(view.colour),
        "valuation": view.valuation,
        "hand": list(view.hand),
        "peeked": sorted(view.peeked.items()),
        "known": {str(colour): value for colour, value in view.known.items()},
        "state": {**public, "history": [to_data(event) for event in state.history]},
    }


def _plain(value: object) -> Any:
    match value:
        case Items():
            return {name: count for name, count in zip(_COLOURS, value, strict=True) if count}
        case Colour():
            return str(value)
        case Phase():
            return value.value
        case Rules():
            return to_wire(value)
        case Option() | Turn():
            return {name: _plain(part) for name, part in value._asdict().items()}
        case frozenset():
            return sorted(value)
        case tuple() | list():
            return [_plain(part) for part in value]
    return value


def move_from_data(data: object) -> Move:
    """Read a bot's move, trusting nothing about it. Whether it is legal is another matter."""
    if not isinstance(data, dict):
        raise BadBotData('a move is an object, such as {"type": "decline"}')
    name = data.get("type")
    if not isinstance(name, str) or name not in _MOVES:
        raise BadBotData(unknown(Message("unknown type of move"), name, _MOVES))
    wanted = [field.name for field in fields(_MOVES[name])]
    if set(data) != {"type", *wanted}:
        raise BadBotData(f"a move of type {name} has the keys {', '.join(['type', *wanted])}")
    move: Move = _MOVES[name](*(_read_move_field(key, data[key]) for key in wanted))
    return move


def _read_move_field(key: str, value: object) -> object:
    if key in _ITEM_FIELDS:
        return _items(value)
    if key == "grid":
        return _colours(value)
    if type(value) is not int:
        raise BadBotData(f"{key} must be a whole number")
    return value


def _colour(name: object) -> Colour:
    if not isinstance(name, str) or name not in _COLOURS:
        raise BadBotData(unknown(Message("unknown colour"), name, _COLOURS))
    return _COLOURS[name]


def _colours(names: object) -> tuple[Colour, ...]:
    if not isinstance(names, list):
        raise BadBotData("a grid is a list of colours")
    return tuple(map(_colour, names))


def _items(data: object) -> Items:
    if not isinstance(data, dict) or not all(type(n) is int and n >= 0 for n in data.values()):
        raise BadBotData(f'items are whole numbers by colour, such as {{"red": 2, "{GOLD}": 1}}')
    return Items(**{str(_colour(name)): count for name, count in data.items()})


def view_from_data(data: dict[str, Any]) -> View:
    """The inverse of `view_to_data`, for data that Carats wrote."""
    state = State(**{name: _rebuilt(name, value) for name, value in data["state"].items()})
    return View(state, data["seat"], data["valuation"], tuple(data["hand"]), dict(data["peeked"]))


def _rebuilt(name: str, value: Any) -> Any:
    """A field of a state, a turn or an event. Its name tells its type."""
    if name in _ITEM_FIELDS or name == "bank":
        return _items(value)
    match name:
        case "rules":
            return Rules.from_data(value)
        case "phase":
            return Phase(value)
        case "colours" | "grid":
            return _colours(value)
        case "grids":
            return tuple(map(_colours, value))
        case "holdings":
            return tuple(map(_items, value))
        case "bids" | "claims":
            return tuple((seat, _items(items)) for seat, items in value)
        case "spent" | "left" | "redrawn" if isinstance(value, list):
            return frozenset(value)
        case "option" if value:
            return Option(**value | {"colour": _colour(value["colour"])})
        case "turn":
            return Turn(**_rebuilt_fields(value))
        case "history":
            return tuple(_EVENTS[event["type"]](**_rebuilt_fields(event)) for event in value)
    return tuple(_rebuilt("", part) for part in value) if isinstance(value, list) else value


def _rebuilt_fields(data: dict[str, Any]) -> dict[str, Any]:
    return {name: _rebuilt(name, value) for name, value in data.items() if name != "type"}
