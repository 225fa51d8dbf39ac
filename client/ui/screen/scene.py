"""Works out what the board shows at one instant, for `board` and `sale_boxes` to draw.

A `Scene` joins the table's snapshot, the sale on show, the move that is being built (`Draft`) and
the progress of the animations (`Animator`).
"""

import asyncio
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby, islice

from carats import events
from carats.client.model.estimates import Estimates
from carats.client.model.snapshot import Snapshot
from carats.client.reports.analysis import Close
from carats.client.text.lines import Click
from carats.client.ui.input import notation
from carats.errors import CaratsError
from carats.items import MAX_ITEMS, NOTHING, Colour, Items
from carats.moves import Accept, Move, Offer, Peek
from carats.server.system import clock
from carats.state import Phase, State
from carats.view import View


@dataclass
class Draft:
    """The move that the input line holds so far, and the clicks that would change it.

    A click rewrites the input line. A method that returns a click returns None where it would make
    no sense.
    """

    view: View
    estimates: Estimates
    text: str
    pick: Callable[[str], None]  # Writes the input line.
    enter: Click

    @property
    def phase(self) -> Phase:
        return self.view.state.phase

    @cached_property
    def move(self) -> Move | None:
        """The move that the line spells, or None unless it is a legal one."""
        with suppress(CaratsError):
            return notation.read_move(self.text, self.view) if self.text.strip() else None
        return None

    @property
    def is_bid(self) -> bool:
        return self.phase in (Phase.SEALED_BIDS, Phase.OPEN_BID)

    @property
    def stock(self) -> Items:
        """The items that this move may draw on."""
        if self.phase is Phase.CLAIM:
            return self.view.state.turn.claims[0][1].gems
        return self.view.holdings if self.is_bid or self.phase is Phase.LOT else NOTHING

    @cached_property
    def items(self) -> Items:
        """The items that the line names, as far as the stock has them."""
        with suppress(CaratsError):
            return Items._make(map(min, notation.read_bundle(self.text, self.view), self.stock))
        return NOTHING

    @property
    def card(self) -> int | None:
        """The card that the line names, or else the one that its lot would spend."""
        return self.move.card if isinstance(self.move, Offer) else self._named_card

    @cached_property
    def _named_card(self) -> int | None:
        with suppress(CaratsError):
            return notation.read_lot(self.text, self.view)[0] if self.phase is Phase.LOT else None
        return None

    @property
    def grid(self) -> list[Colour]:
        """The ranking so far: the colours that are typed, and then the others, best first."""
        typed: tuple[Colour, ...] = ()
        with suppress(CaratsError):
            typed = notation.read_grid(self.text, self.view.state)
        likely = sorted(self.view.state.colours, key=lambda kind: -self.estimates.prices[kind])
        return list(dict.fromkeys((*typed, *likely)))

    def changed(self, kind: Colour, step: int) -> Items:
        """Return the move's items with one more or one fewer of this kind, if that is allowed."""
        one, view = Items.of([kind]), self.view
        most = view.state.insurance[view.seat] if self.phase is Phase.CLAIM else MAX_ITEMS
        if step > 0 and self.items.size < most and self.items[kind] < self.stock[kind]:
            return self.items.plus(one)
        return self.items.minus(one) if step < 0 and self.items[kind] else self.items

    def adding(self, kind: Colour, step: int = 1) -> Click | None:
        """Return the click that adds one item of this kind to the move."""
        if (items := self.changed(kind, step)) == self.items:
            return None
        return partial(self.pick, notation.write_lot(self.view, self._named_card, items))

    def removing(self, kind: Colour) -> Click | None:
        """Return the click that takes one item of this kind out of the move."""
        return self.adding(kind, -1)

    def playing(self, card: int) -> Click | None:
        """Return the click that picks a card. A lot that does not suit it becomes its least lot."""
        if self.phase is not Phase.LOT:
            return None

        def pick() -> None:
            least = self.least_offers().get(card)
            suits = least is None or Offer(card, self.items) in self.view.legal_moves
            lot = least.lot if least and not suits else self.items
            self.pick(notation.write_lot(self.view, card, lot))

        return pick

    def promoting(self, colour: Colour) -> Click:
        """Return the click that moves a colour up one place in the ranking."""
        grid = self.grid
        place = grid.index(colour)
        grid.insert(max(0, place - 1), grid.pop(place))
        return partial(self.pick, notation.write_grid(grid))

    def on_seat(self, seat: int) -> Click | None:
        """Return the click for a seat's box, which ranks its colour, peeks, or takes its bid."""
        if self.phase is Phase.GRIDS:
            return self.promoting(self.view.state.colours[seat])
        if self.phase is Phase.LOT:
            return partial(self.pick, notation.write_move(Peek(seat), self.view))
        return self.choosing(Accept(seat)) if self.phase is Phase.CLOSE else None

    def choosing(self, move: Move) -> Click:
        """Return the click that puts a move on the line, or plays it if it is there already."""
        line = notation.write_move(move, self.view)
        return self.enter if move == self.move else partial(self.pick, line)

    def least_offers(self) -> dict[int, Offer]:
        """Return, for each card that can be played, the cheapest of its smallest lots."""
        offers = [move for move in self.view.legal_moves if isinstance(move, Offer)]
        prices = self.estimates.prices
        offers.sort(key=lambda offer: (offer.card, offer.lot.size, offer.lot.worth(prices)))
        return {card: next(group) for card, group in groupby(offers, lambda offer: offer.card)}


_FRAME_SECONDS = 1 / 15


class Animator:
    """Times animations by name. A page asks how far one has come, and draws that frame."""

    def __init__(self, repaint: Callable[[], None], *, is_on: bool = True) -> None:
        self._repaint, self.is_on = repaint, is_on
        self._starts: dict[Hashable, float] = {}
        self._skipped = 0.0  # Whatever began before this time is over.
        self._timer: asyncio.TimerHandle | None = None

    def progress(self, name: Hashable, seconds: float) -> float:
        """Return how far an animation has come, from 0 to 1. The first call starts it."""
        now = clock.monotonic()
        start = self._starts.setdefault(name, now)
        if not self.is_on or start < self._skipped or now >= start + seconds:
            return 1
        self._repaint_in(_FRAME_SECONDS)
        return (now - start) / seconds

    def holds(self, name: Hashable, seconds: float) -> bool:
        """Whether a pause for reading still lasts. It applies even when animation is off."""
        now = clock.monotonic()
        start = self._starts.setdefault(name, now)
        if start < self._skipped or now >= start + seconds:
            return False
        self._repaint_in(start + seconds - now)
        return True

    def skip(self) -> None:
        """End all the animations and pauses that have begun."""
        self._skipped = clock.monotonic()

    def _repaint_in(self, seconds: float) -> None:
        """Schedule a repaint, unless one is due sooner. A page asks again each time it is drawn."""
        loop = asyncio.get_running_loop()
        if self._timer and loop.time() < self._timer.when() <= loop.time() + seconds:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = loop.call_later(seconds, self._repaint)


_READING_PACES = 3  # How long a sale that has ended keeps the next one off the board.
_TURNING_SECONDS, _SWAP_SECONDS = 0.7, 0.7


@dataclass(frozen=True)
class Scene:
    """Everything that one frame of the board is drawn from."""

    snapshot: Snapshot
    estimates: Estimates
    draft: Draft | None  # If it is this person's move.
    offer: events.LotOffered | None = None  # It opened the sale on show.
    bids: Mapping[int, Items] = field(default_factory=dict)  # By seat, in the order shown.
    end: Close | None = None  # How the sale on show ended.
    last_end: Close | None = None  # How the latest finished sale ended, on show or not.
    is_held: bool = False  # The game has gone on, but the sale on show is still being read.
    turned: float = 1  # How far its sealed bids have turned over, from 0 to 1.
    swapped: float = 1  # How far its gems have changed hands.

    @property
    def state(self) -> State:
        return self.estimates.state

    @property
    def buyer(self) -> int | None:
        return self.end.buyer if isinstance(self.end, events.Swapped) else None

    def has_won(self, seat: int) -> bool:
        """Whether the seat's bid was taken. That is not shown until all the bids have turned."""
        return self.buyer == seat and self.turned == 1


def compose(snapshot: Snapshot, draft: Draft | None, animator: Animator) -> Scene | None:
    """Build the scene to draw now, or return None before the deal and once the cards are turned.

    A sale that has just ended stays on show for a while.
    """
    if snapshot.is_ending or (estimates := snapshot.estimates) is None:
        return None
    state, empty = estimates.state, Scene(snapshot, estimates, draft)
    if not (latest := list(islice(_latest_sales(empty), 2))):
        return empty
    sale, last = latest[0], next((sale for sale in latest if sale.end), None)
    last_end = last.end if last else None

    def name(what: str, sale: Scene) -> Hashable:
        return what, snapshot.table and snapshot.table.id, sale.offer

    is_read = not last or not animator.holds(name("read", last), _READING_PACES * snapshot.pace)
    has_gone_on = sale is not last or state.phase is Phase.GRIDS or draft is not None
    if last and not is_read:
        sale = last
    elif state.phase is Phase.GRIDS:
        return replace(empty, last_end=last_end)
    turned = swapped = 1.0
    if sale.offer and sale.bids and state.rules.deck[sale.offer.card].sealed:
        turned = animator.progress(name("turn", sale), _TURNING_SECONDS)
    if sale.end:
        swapped = animator.progress(name("swap", sale), _SWAP_SECONDS) if turned == 1 else 0
    is_held = has_gone_on and not is_read
    return replace(sale, last_end=last_end, is_held=is_held, turned=turned, swapped=swapped)


def _latest_sales(empty: Scene) -> Iterator[Scene]:
    """Yield the scene with each of the game's sales on show, from the latest backwards."""
    sale = empty
    for event in reversed(empty.state.history):
        if isinstance(event, events.LotOffered):
            yield replace(sale, offer=event)
            sale = empty
        elif isinstance(event, events.BidMade):
            sale = replace(sale, bids={event.seat: event.items, **sale.bids})
        elif isinstance(event, Close):
            sale = replace(sale, end=event)
