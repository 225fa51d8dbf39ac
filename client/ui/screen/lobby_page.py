"""The table before its cards are dealt: the aim of the game, the seats, and the terms."""

from collections.abc import Callable

from carats.client.model import lobby_text
from carats.client.model.snapshot import Snapshot
from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.ui.screen import banner, boxes, final_cards, lobby_seats
from carats.client.ui.screen.animation import Animator
from carats.messages import Message

_OVERDRAFT = 2  # The rows that the history gives up, rather than have the aim left out.


def rows(
    snapshot: Snapshot,
    animator: Animator,
    run: Callable[[str], None],
    width: int,
    height: int,
    *,
    fills: bool,
    has_lesson: bool,
) -> list[Line]:
    """A lobby that `fills` its room has `goal_box` beside it. A lesson below it comes first."""
    goal = [] if fills else lines.paragraph(lessons.GOAL, width, "lesson")
    terms = _terms(snapshot, width, is_boxed=fills)
    if len(goal) + len(terms) + lobby_seats.LEAST_HEIGHT > height + (
        0 if has_lesson else _OVERDRAFT
    ):
        goal = []
    room = max(lobby_seats.LEAST_HEIGHT, height - len(goal) - len(terms))
    if state := snapshot.state:
        seats = final_cards.rows(
            snapshot, state, animator, width, min(room, final_cards.MOST_HEIGHT)
        )
    else:
        seats = lobby_seats.rows(snapshot, run, width, room)
    if not fills:
        return [*goal, *seats, *terms]
    spare = room - len(seats)
    name = boxes.middle(banner.rows(width, spare - 1), width, 0)
    return [*lines.filled(boxes.spaced([name], spare), spare), *seats, *terms]


def goal_box(width: int) -> list[Line]:
    text = lines.wrap(lines.tinted(lessons.GOAL, "lesson"), width - boxes.PADDING)
    return boxes.box(lines.tinted(Message("How to win"), "strong"), text, width)


def _terms(snapshot: Snapshot, width: int, *, is_boxed: bool) -> list[Line]:
    terms = lobby_text.terms(snapshot)
    if is_boxed and terms:
        text = [
            row for term in terms for row in lines.wrap(lines.tinted(term), width - boxes.PADDING)
        ]
        drawn = boxes.box(lines.tinted(Message("This table"), "strong"), text, width)
    else:
        drawn = [lines.fit(row, width) for term in terms for row in lines.paragraph(term, width)]
    return [lines.styled(row, "felt") for row in drawn]
