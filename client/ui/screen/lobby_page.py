"""Draws a table before play begins, for `table_page`: the aim, the seats and the terms."""

from functools import partial

from carats.client.model import table_text
from carats.client.model.snapshot import Guest, Snapshot
from carats.client.text import lessons, lines
from carats.client.text.lines import Click, Line
from carats.client.ui.screen import board, boxes, gems
from carats.client.ui.screen.page import Run
from carats.client.ui.screen.scene import Animator
from carats.messages import Message

_OVERDRAFT = 2  # The rows that the history gives up, rather than have the aim left out.


def rows(
    snapshot: Snapshot, animator: Animator, run: Run, width: int, height: int, *, fills: bool
) -> list[Line]:
    """Draw the lobby, or the face-down cards during the deal.

    If the lobby `fills` its area, the caller shows `goal_box` beside it. Otherwise the aim comes
    first, where it fits. The history below has no rows to spare for it while it shows a lesson.
    """
    goal = [] if fills else lines.paragraph(lessons.GOAL, width, "lesson")
    terms = _table_terms_rows(snapshot, width, is_boxed=fills)
    has_lesson = any(note.style == "lesson" and not note.on_board for note in snapshot.notes[-1:])
    if len(goal) + len(terms) + _LEAST_HEIGHT > height + (0 if has_lesson else _OVERDRAFT):
        goal = []
    room = max(_LEAST_HEIGHT, height - len(goal) - len(terms))
    if snapshot.state:
        seats = board.secret_cards(snapshot, animator, width, room)
    else:
        seats = _seat_rows(snapshot, run, width, room)
    if not fills:
        return [*goal, *seats, *terms]
    spare = room - len(seats)
    name = boxes.middle(gems.banner(width, spare - 1), width, 0)
    return [*lines.filled(boxes.spaced([name], spare), spare), *seats, *terms]


def goal_box(width: int) -> list[Line]:
    """Draw the box that explains how to win."""
    return boxes.text_box(Message("How to win"), [lines.tinted(lessons.GOAL, "lesson")], width)


def _table_terms_rows(snapshot: Snapshot, width: int, *, is_boxed: bool) -> list[Line]:
    terms = table_text.lobby_terms(snapshot)
    if is_boxed and terms:
        drawn = boxes.text_box(Message("This table"), map(lines.tinted, terms), width)
    else:
        drawn = [row for term in terms for row in lines.paragraph(term, width)]
    return boxes.on_felt(drawn, width)


# The seats

_ACROSS = 3
_LEAST_HEIGHT = 2 * 4
_MOST_HEIGHT = 2 * 8


def _seat_rows(snapshot: Snapshot, run: Run, width: int, height: int) -> list[Line]:
    if snapshot.lobby is None or snapshot.table is None:
        return []
    guests: list[Guest | None] = [g for g in snapshot.lobby.guests if g.colour is not None]
    guests += [None] * (snapshot.table.seat_counts[-1] - len(guests))
    across = 2 if len(guests) == 4 else _ACROSS
    groups = [guests[first : first + across] for first in range(0, len(guests), across)]
    tall, drawn = min(height, _MOST_HEIGHT) // 2, []
    tall = tall if tall >= 4 + gems.LARGE_HEIGHT else _LEAST_HEIGHT // 2
    add_bot = partial(run, "bot") if snapshot.may.add_bot else None
    for group in groups:
        seats = (
            _taken_seat_box(guest, size, tall) if guest else _free_seat_box(add_bot, size, tall)
            for guest, size in zip(group, boxes.shares(width, len(group)), strict=True)
        )
        drawn += boxes.beside(*seats)
    return drawn


def _taken_seat_box(guest: Guest, width: int, height: int) -> list[Line]:
    assert guest.colour is not None
    inside = [
        [*lines.tinted(guest.colour), ("", "  "), *table_text.mark(guest, Message("✓ ready"))],
        lines.tinted(table_text.roles(guest), "faint"),
    ]
    if height - 2 >= len(inside) + gems.LARGE_HEIGHT:
        inside = [*gems.picture(guest.colour), *inside]
    title = gems.named(guest.colour, guest.name, "strong")
    return boxes.framed(title, inside, width, height, style=str(guest.colour), heavy=guest.is_you)


def _free_seat_box(add_bot: Click | None, width: int, height: int) -> list[Line]:
    inside = [lines.tinted(Message("a free seat"), "faint")]
    if add_bot:
        inside.append(boxes.button(Message("+ add a bot"), add_bot))
    return boxes.clickable(boxes.framed([], inside, width, height), add_bot)
