"""The secret cards, turned over one by one when the trading is done."""

from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes, figures, gems
from carats.client.ui.screen.animation import Animator
from carats.messages import Message
from carats.narration import signed
from carats.state import State

LEAST_HEIGHT = 2 + gems.LARGE_HEIGHT + 2
MOST_HEIGHT = 15
_WIDEST = 24
_TURN_SECONDS = 0.5
_NARROWEST = 4


def rows(
    snapshot: Snapshot, state: State, animator: Animator, width: int, height: int
) -> list[Line]:
    size, cards = min(_WIDEST, width // len(state.names)), []
    for seat in state.seats:
        turned = 0.0
        if seat in snapshot.face_up:
            turned = animator.progress(("card", snapshot.code, seat), _TURN_SECONDS)
        # A card narrows to its edge, and widens again with its face up.
        seen = max(_NARROWEST, round(size * abs(1 - 2 * turned)))
        card = _card(snapshot, state, seat, seen, height, is_face_up=turned >= 0.5)
        cards.append([lines.fit(lines.centred(row, size), size) for row in card])
    return [lines.centred(row, width) for row in boxes.beside(*cards)]


def _card(
    snapshot: Snapshot, state: State, seat: int, width: int, height: int, *, is_face_up: bool
) -> list[Line]:
    colour, value = state.colours[seat], state.valuations[seat]
    inside: list[Line] = [[(f"{colour} shade", "░" * (width - 2))] for _ in range(height - 2)]
    if is_face_up and value is not None:
        worth = [("good" if value > 0 else "bad" if value else "strong", signed(value))]
        inside = [*gems.large(colour), lines.tinted(colour), worth]
        if height - 2 >= len(inside) + 5 and width - 2 >= figures.LARGE_WIDTH:
            named = lines.tinted(colour)
            inside = [
                *gems.large(colour),
                lines.first_fitting([[*named, ("", " "), *worth], named], width - 2),
                [],
                *figures.large(value),
            ]
        if snapshot.view and height - 2 >= len(inside) + 2:
            held = snapshot.view.holdings[colour]
            inside += [
                lines.first_fitting(
                    [
                        lines.tinted(Message("you hold {count}", count=held), "faint"),
                        [("faint", f"x {held}")],
                    ],
                    width - 2,
                ),
                [("strong", f"= {signed(held * value)}")],
            ]
    title = gems.named(colour, state.names[seat], "strong") if width > _NARROWEST + 2 else []
    return boxes.framed(title, inside, width, height, style=str(colour))
