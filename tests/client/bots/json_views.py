"""Reads a view back from its JSON, as a bot in another language would, to see that none is lost."""

from carats import Colour, Items, Phase, Rules, State, View
from carats.client.bots.json_data import _EVENTS
from carats.events import Option
from carats.state import Turn

_ITEM_FIELDS = ("lot", "items", "gems", "bid", "drawn", "received", "shed", "bank")


def _read_colour(name):
    return Colour[name.upper()]


def _read_grid(names):
    return tuple(map(_read_colour, names))


def _read_items(counts):
    return Items(**counts)


def view_from_data(data):
    state = State(**{name: _rebuilt(name, value) for name, value in data["state"].items()})
    return View(state, data["seat"], data["valuation"], tuple(data["hand"]), dict(data["peeked"]))


def _rebuilt(name, value):
    """Rebuild a field of a state, a turn or an event. Its name tells its type."""
    if name in _ITEM_FIELDS:
        return _read_items(value)
    match name:
        case "rules":
            return Rules.from_data(value)
        case "phase":
            return Phase(value)
        case "colours" | "grid":
            return _read_grid(value)
        case "grids":
            return tuple(map(_read_grid, value))
        case "holdings":
            return tuple(map(_read_items, value))
        case "bids" | "claims":
            return tuple((seat, _read_items(items)) for seat, items in value)
        case "spent" | "left" | "redrawn" if isinstance(value, list):
            return frozenset(value)
        case "option" if value:
            return Option(**value | {"colour": _read_colour(value["colour"])})
        case "turn":
            return Turn(**_rebuilt_fields(value))
        case "history":
            return tuple(_EVENTS[event["type"]][0](**_rebuilt_fields(event)) for event in value)
    return tuple(_rebuilt("", part) for part in value) if isinstance(value, list) else value


def _rebuilt_fields(data):
    return {name: _rebuilt(name, value) for name, value in data.items() if name != "type"}
