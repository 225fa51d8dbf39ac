"""The move that the input line holds so far, and the line that each click would make of it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

from carats.client.model.estimates import Estimates
from carats.client.text.lines import Click
from carats.client.ui.input import notation
from carats.errors import CaratsError
from carats.items import MAX_ITEMS, NOTHING, Colour, Items
from carats.moves import Accept, Move, Offer, Peek
from carats.state import Phase
from carats.view import View

_BIDS = (Phase.SEALED_BIDS, Phase.OPEN_BID)


class Draft:
    """A click rewrites the input line, as the arrows do, so mouse, keys and typing mix freely.

    Each method that gives a click gives None where the click would make no sense.
    """

    def __init__(
        self, view: View, estimates: Estimates, text: str, pick: Callable[[str], None], enter: Click
    ) -> None:
        self.view, self.phase = view, view.state.phase
        self.estimates, self._text, self.pick, self._enter = estimates, text, pick, enter

    @cached_property
    def move(self) -> Move | None:
        """If the line is a legal one."""
        with suppress(CaratsError):
            return notation.read_move(self._text, self.view) if self._text.strip() else None
        return None

    @property
    def is_bid(self) -> bool:
        return self.phase in _BIDS

    @property
    def stock(self) -> Items:
        """What the items of this move are taken from."""
        if self.phase is Phase.CLAIM:
            return self.view.state.turn.claims[0][1].gems
        return self.view.holdings if self.is_bid or self.phase is Phase.LOT else NOTHING

    @cached_property
    def items(self) -> Items:
        with suppress(CaratsError):
            return Items._make(map(min, notation.read_bundle(self._text, self.view), self.stock))
        return NOTHING

    @property
    def card(self) -> int | None:
        """The one that is named, or else the one that the lot would spend."""
        return self.move.card if isinstance(self.move, Offer) else self._named_card

    @cached_property
    def _named_card(self) -> int | None:
        with suppress(CaratsError):
            return notation.read_lot(self._text, self.view)[0] if self.phase is Phase.LOT else None
        return None

    @property
    def grid(self) -> list[Colour]:
        """The colours that are typed, and then the others, likeliest first."""
        typed: tuple[Colour, ...] = ()
        with suppress(CaratsError):
            typed = notation.read_grid(self._text, self.view.state)
        likely = sorted(self.view.state.colours, key=lambda kind: -self.estimates.prices[kind])
        return list(dict.fromkeys((*typed, *likely)))

    def adding(self, kind: Colour) -> Click | None:
        items, view = self.items.plus(Items.of([kind])), self.view
        most = view.state.insurance[view.seat] if self.phase is Phase.CLAIM else MAX_ITEMS
        return self._with(items) if items.size <= most and self.stock.covers(items) else None

    def removing(self, kind: Colour) -> Click | None:
        return self._with(self.items.minus(Items.of([kind]))) if self.items[kind] else None

    def _with(self, items: Items) -> Click:
        return partial(self.pick, notation.write_lot(self.view, self._named_card, items))

    def playing(self, card: int) -> Click | None:
        """A lot that suits the card stays. Any other gives way to the least that the card asks."""
        if self.phase is not Phase.LOT:
            return None

        def pick() -> None:
            least = least_offers(self.view, self.estimates).get(card)
            suits = least is None or Offer(card, self.items) in self.view.legal_moves
            lot = least.lot if least and not suits else self.items
            self.pick(notation.write_lot(self.view, card, lot))

        return pick

    def promoting(self, colour: Colour) -> Click:
        grid = self.grid
        place = grid.index(colour)
        grid.insert(max(0, place - 1), grid.pop(place))
        return partial(self.pick, notation.write_grid(grid))

    def on_seat(self, seat: int) -> Click | None:
        if self.phase is Phase.GRIDS:
            return self.promoting(self.view.state.colours[seat])
        if self.phase is Phase.LOT:
            return partial(self.pick, notation.write_move(Peek(seat), self.view))
        return self.choosing(Accept(seat)) if self.phase is Phase.CLOSE else None

    def choosing(self, move: Move) -> Click:
        """The first click shows what the move would do, and a second one plays it."""
        if move == self.move:
            return self._enter
        return partial(self.pick, notation.write_move(move, self.view))


def least_offers(view: View, estimates: Estimates) -> dict[int, Offer]:
    """For each card that can be played, the cheapest of its smallest lots."""
    offers = [move for move in view.legal_moves if isinstance(move, Offer)]
    offers.sort(key=lambda offer: (offer.card, offer.lot.size, offer.lot.worth(estimates.prices)))
    least: dict[int, Offer] = {}
    for offer in offers:
        least.setdefault(offer.card, offer)
    return least
