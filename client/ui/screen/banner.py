"""The game's name in large letters, over a row of its gems."""

from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes, gems
from carats.items import COLOURS, Items
from carats.messages import Message

_NAME = (
    "▀▀▀█ █▀▀█    █▀▀▀ █▀▀█ █▀▀█ █▀▀█ ▀▀█▀▀ █▀▀▀",
    " ▀▀█ █  █    █    █▄▄█ █▄▄▀ █▄▄█   █   ▀▀▀█",
    "▄▄▄█ █▄▄█    █▄▄▄ █  █ █  █ █  █   █   ▄▄▄█",
)
_PITCH = Message("Trade gems. You know what one colour is worth; the others know the rest.")


def rows(width: int, room: int) -> list[Line]:
    """The largest banner that fits, with each row still to be centred."""
    every_item = Items.of(COLOURS)
    name: list[Line] = [[("call", row)] for row in _NAME]
    pitch = lines.wrap(lines.tinted(_PITCH, "faint"), width)
    large_gems = boxes.beside(*map(gems.large, COLOURS), gap=2)
    banners: list[list[Line]] = [
        [*_twice_as_large(name), [], *large_gems, [], *pitch],
        [*name, [], *large_gems, [], *pitch],
        [*name, gems.row(every_item), *pitch],
        [[("call", "30 CARATS  "), *gems.row(every_item)]],
    ]
    fitting = (each for each in banners if len(each) <= room)
    return next((each for each in fitting if max(map(lines.length, each)) <= width), [])


def _twice_as_large(block: list[Line]) -> list[Line]:
    """Each half of a cell becomes two whole cells."""
    return [
        [(style, "".join("██" if sign in lit else "  " for sign in text)) for style, text in row]
        for row in block
        for lit in ("█▀", "█▄")
    ]
