"""The seats of a lobby, taken and free."""

from collections.abc import Callable
from functools import partial

from carats.client.model import lobby_text
from carats.client.model.snapshot import Guest, Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes, gems
from carats.messages import Message

_ACROSS = 3
LEAST_HEIGHT = 2 * 4
MOST_HEIGHT = 2 * 8


def rows(snapshot: Snapshot, run: Callable[[str], None], width: int, height: int) -> list[Line]:
    if snapshot.lobby is None or snapshot.table is None:
        return []
    guests: list[Guest | None] = [g for g in snapshot.lobby.guests if g.colour is not None]
    guests += [None] * (snapshot.table.seat_counts[-1] - len(guests))
    across = 2 if len(guests) == 4 else _ACROSS
    groups = [guests[first : first + across] for first in range(0, len(guests), across)]
    tall, drawn = min(height, MOST_HEIGHT) // 2, []
    tall = tall if tall >= 4 + gems.LARGE_HEIGHT else LEAST_HEIGHT // 2
    for group in groups:
        seats = (
            _taken(guest, size, tall) if guest else _free(snapshot, run, size, tall)
            for guest, size in zip(group, boxes.shares(width, len(group)), strict=True)
        )
        drawn += boxes.beside(*seats)
    return drawn


def _taken(guest: Guest, width: int, height: int) -> list[Line]:
    assert guest.colour is not None
    inside = [
        [*lines.tinted(guest.colour), ("", "  "), *lobby_text.mark(guest, Message("✓ ready"))],
        lines.tinted(lobby_text.roles(guest), "faint"),
    ]
    if height - 2 >= len(inside) + gems.LARGE_HEIGHT:
        inside = [*gems.large(guest.colour), *inside]
    title = gems.named(guest.colour, guest.name, "strong")
    return boxes.framed(title, inside, width, height, style=str(guest.colour), heavy=guest.is_you)


def _free(snapshot: Snapshot, run: Callable[[str], None], width: int, height: int) -> list[Line]:
    add_bot = partial(run, "bot") if snapshot.may.add_bot else None
    inside = [lines.tinted(Message("a free seat"), "faint")]
    if add_bot:
        inside.append(boxes.button(Message("+ add a bot"), add_bot))
    return boxes.clickable(boxes.framed([], inside, width, height), add_bot)
