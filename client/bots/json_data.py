"""Writes views and moves as JSON for bots, and reads their moves. docs/bots.md is the contract."""

import json
from typing import Any

from carats import events, moves
from carats.client.bots.guard import Fault
from carats.errors import CaratsError, unknown
from carats.events import Option
from carats.items import COLOURS, GOLD, Colour, Items
from carats.messages import Message
from carats.moves import Move
from carats.rules import Rules, to_wire
from carats.scoring import Result
from carats.state import Phase, Turn
from carats.view import View

VERSION = 1

_COLOURS = {str(colour): colour for colour in COLOURS}


class BadBotData(CaratsError):
    """Data that is not what the protocol asks for."""


# All that version 1 says of each record, in order. It is written out, not read from the classes,
# so that a class can gain a field without changing a byte of what bots are sent.
_MOVES: dict[str, tuple[type, str]] = {
    "take_option": (moves.TakeOption, ""),
    "decline": (moves.Decline, ""),
    "insure": (moves.Insure, "size"),
    "peek": (moves.Peek, "seat"),
    "offer": (moves.Offer, "card lot"),
    "bid": (moves.Bid, "items"),
    "accept": (moves.Accept, "seat"),
    "sell_to_bank": (moves.SellToBank, ""),
    "claim": (moves.Claim, "gems"),
    "rate": (moves.Rate, "grid"),
}
_EVENTS: dict[str, tuple[type, str]] = {
    "round_began": (events.RoundBegan, "round"),
    "spare_turned": (events.SpareTurned, "valuation"),
    "turn_began": (events.TurnBegan, "seat"),
    "dice_rolled": (events.DiceRolled, "seat option rerolls"),
    "option_decided": (events.OptionDecided, "seat option taken"),
    "insured": (events.Insured, "seat size"),
    "peeked": (events.Peeked, "seat target fee"),
    "hand_shown": (events.HandShown, "seat cards"),
    "lot_offered": (events.LotOffered, "seat card lot"),
    "bid_made": (events.BidMade, "seat items"),
    "swapped": (events.Swapped, "seat buyer lot bid"),
    "sold_to_bank": (events.SoldToBank, "seat lot fee drawn"),
    "lot_went_home": (events.LotWentHome, "seat lot"),
    "claim_decided": (events.ClaimDecided, "seat received shed"),
    "rated": (events.Rated, "seat grid"),
    "left": (events.Left, "seat valuation"),
    "valuation_shown": (events.ValuationShown, "seat valuation redrawn"),
}
_TYPES = {kind: (name, keys) for name, (kind, keys) in (_MOVES | _EVENTS).items()}
_STATE_KEYS = (
    "rules names colours holdings bank valuations insurance grids first_seller round "
    "spent spares peeks left redrawn turn phase actors history"
)


def line(message: dict[str, Any]) -> bytes:
    """Encode a message, which may hold the game's own objects, as one line of JSON."""
    return json.dumps(to_data(message), separators=(",", ":")).encode() + b"\n"


def to_data(value: object) -> Any:
    """Convert any of the game's objects, or a collection of them, to JSON data."""
    match value:
        case Items():
            return {name: count for name, count in zip(_COLOURS, value, strict=True) if count}
        case Colour():
            return str(value)
        case Phase():
            return value.value
        case Rules():
            return to_wire(value)
        case View():
            return view_to_data(value)
        case Option():
            return _fields(value, "colour buy gems price")
        case Turn():
            return _fields(value, "seller option insured peeked card lot bids claims")
        case Result():
            return _fields(value, "scores ranks bonuses winners")
        case frozenset():
            return sorted(value)
        case tuple() | list():
            return [to_data(part) for part in value]
        case dict():
            return {str(key): to_data(part) for key, part in value.items()}
    for kind in type(value).__mro__:
        if kind in _TYPES:
            name, keys = _TYPES[kind]
            return {"type": name, **_fields(value, keys)}
    return value


def view_to_data(view: View) -> dict[str, Any]:
    return {
        **_fields(view, "seat colour valuation hand"),
        "peeked": sorted(view.peeked.items()),
        "known": to_data(view.known),
        "state": _fields(view.state, _STATE_KEYS),
    }


def _fields(record: object, keys: str) -> dict[str, Any]:
    """Return the attributes that are named in the space-separated `keys`, as JSON data."""
    return {key: to_data(getattr(record, key)) for key in keys.split()}


def move_from_data(data: object) -> Move:
    """Read a bot's move, trusting nothing about it. Whether it is legal is another matter."""
    if not isinstance(data, dict):
        raise BadBotData('a move is an object, such as {"type": "decline"}')
    name = data.get("type")
    if not isinstance(name, str) or name not in _MOVES:
        raise BadBotData(unknown(Message("unknown type of move"), name, _MOVES))
    kind, keys = _MOVES[name]
    wanted = keys.split()
    if set(data) != {"type", *wanted}:
        raise BadBotData(f"a move of type {name} has the keys {', '.join(['type', *wanted])}")
    move: Move = kind(*(_read_move_field(key, data[key]) for key in wanted))
    return move


def chosen_move(data: object) -> Move:
    """Read the move that a bot chose. Raises `Fault` if it is malformed."""
    try:
        return move_from_data(data)
    except BadBotData as error:
        raise Fault(f"gave a malformed move: {error}") from None


def _read_move_field(key: str, value: object) -> object:
    if key in ("lot", "items", "gems"):
        return _read_items(value)
    if key == "grid":
        if not isinstance(value, list):
            raise BadBotData("a grid is a list of colours")
        return tuple(map(_read_colour, value))
    if type(value) is not int:
        raise BadBotData(f"{key} must be a whole number")
    return value


def _read_colour(name: object) -> Colour:
    if not isinstance(name, str) or name not in _COLOURS:
        raise BadBotData(unknown(Message("unknown colour"), name, _COLOURS))
    return _COLOURS[name]


def _read_items(data: object) -> Items:
    if not isinstance(data, dict) or not all(type(n) is int and n >= 0 for n in data.values()):
        raise BadBotData(f'items are whole numbers by colour, such as {{"red": 2, "{GOLD}": 1}}')
    return Items(**{str(_read_colour(name)): count for name, count in data.items()})
