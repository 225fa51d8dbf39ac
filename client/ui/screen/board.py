"""The table in play, in three bands: the other seats, the sale, and what is one's own."""

import math
from typing import NamedTuple

from carats.client.text.lines import Line
from carats.client.ui.screen import boxes, gems, own_boxes, sale_boxes, seat_cards
from carats.client.ui.screen.scene import Scene

_LEAST_SALE = 4
_MOST_IN_A_ROW = 4  # For a spectator, who has room for two rows of seats.
_EMBLEM = gems.LARGE_HEIGHT + 1


class _Heights(NamedTuple):
    seats: int  # Of each row of them.
    sale: int
    own: int


def rows(scene: Scene, width: int, height: int, *, fills: bool = False) -> list[Line]:
    """As large a board as `height` allows, though never less than the smallest."""
    view, groups = scene.estimates.view, _seat_rows(scene)

    def total(heights: _Heights) -> int:
        return heights.seats * len(groups) + heights.sale + heights.own

    least = seat_cards.least_height(scene, len(groups[0]), width)
    small, large = (own_boxes.SMALL_HEIGHT, own_boxes.LARGE_HEIGHT) if view else (0, 0)
    sizes = [
        _Heights(least, _LEAST_SALE, small),
        _Heights(least, _LEAST_SALE + 1, small),
        _Heights(least, sale_boxes.LARGE_HEIGHT, small),
        _Heights(least + _EMBLEM, sale_boxes.LARGE_HEIGHT, small),
        _Heights(least + _EMBLEM, sale_boxes.LARGE_HEIGHT, large),
    ]
    seats, sale, own = best = max((s for s in sizes if total(s) <= height), default=sizes[0])
    if fills and (spare := height - total(best)) > 0:
        share = math.ceil(spare / (len(groups) + 1 + bool(view)))
        more = min(share, spare // len(groups))
        spare -= more * len(groups)
        more_own = spare // 2 if own == own_boxes.LARGE_HEIGHT else 0
        seats, sale, own = seats + more, sale + spare - more_own, own + more_own
    return [
        *(row for group in groups for row in seat_cards.rows(scene, group, width, seats)),
        *sale_boxes.rows(scene, width, sale),
        *(own_boxes.rows(scene, view, width, own) if view else []),
    ]


def _seat_rows(scene: Scene) -> list[list[int]]:
    """Clockwise from one's left-hand neighbour, as they would sit across a real table."""
    own, seats = scene.estimates.seat, list(scene.state.seats)
    if own is not None:
        return [seats[own + 1 :] + seats[:own]]
    if len(seats) <= _MOST_IN_A_ROW:
        return [seats]
    first = boxes.shares(len(seats), 2)[-1]
    return [seats[:first], seats[first:]]
