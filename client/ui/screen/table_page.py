"""The table in play, as one grid: a column for each kind of item, and a row for each seat."""

from collections.abc import Callable
from typing import NamedTuple

from carats import events
from carats.client.model.estimates import Estimates
from carats.client.play.controller import Controller
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.text.typeset import cells
from carats.client.ui.input.notation import card_label
from carats.extensions import insurance
from carats.items import Colour, Items
from carats.narration import card_words, signed
from carats.rules import MIN_SEATS_TO_PEEK, ROUNDS
from carats.state import Phase, State

_SIDE, _INSURANCE, _ROLE, _WORTH = 6, 5, 4, 6
_LEAST_LABEL = 34
_SHORT_STATUS = {"your move": "…", "thinking…": "…"}  # Open screens leave no room for more.


class LatestSale(NamedTuple):
    """The latest sale. It stays on show until the next lot, so that nobody misses how it went."""

    offer: events.LotOffered
    bids: dict[int, Items]
    end: events.Swapped | events.SoldToBank | events.LotWentHome | None


def latest_sale(state: State) -> LatestSale | None:
    bids: dict[int, Items] = {}
    end = None
    for event in reversed(state.history):
        if isinstance(event, events.LotOffered):
            return LatestSale(event, bids, end)
        if isinstance(event, events.BidMade):
            bids[event.seat] = event.items
        elif isinstance(event, events.Swapped | events.SoldToBank | events.LotWentHome):
            end = event
    return None


def progress(state: State) -> str:
    """The round and the seller."""
    if state.phase is Phase.GRIDS:
        return "After the night: the ratings"
    if state.phase in (Phase.FIRST_SELLER, Phase.SPARE):
        return ROUNDS[state.round].title()
    seats, seller, sale = len(state.names), state.turn.seller, state.sale_number
    order = [(state.first_seller + place) % seats for place in range(seats)]
    to_come = order[order.index(seller) + 1 :] + order * (len(ROUNDS) - 1 - state.round)
    sales = sale + sum(seat not in state.left for seat in to_come)
    when = f"{ROUNDS[state.round].title()}, sale {sale} of {sales}"
    return f"{when}: {state.names[seller]} sells"


def side(state: State, seat: int, own: int | None) -> str:
    if own is None:
        return ""
    return {0: "you", 1: "left", len(state.names) - 1: "right"}.get(
        (seat - own) % len(state.names), ""
    )


def bank_terms(state: State) -> str:
    terms = [f"fee {state.bank_fee}"]
    if len(state.names) >= MIN_SEATS_TO_PEEK:
        terms.append(f"peek {state.peek_fee}")
    if "insurance" in state.rules.extensions:
        free = [str(size) for size in insurance.SIZES if size not in state.insurance]
        terms.append(f"insure {'/'.join(free) or '-'}")
    return f"Bank: {', '.join(terms)}"


class Board:
    def __init__(self, controller: Controller, estimates: Estimates, width: int) -> None:
        self._controller, self._estimates, self._width = controller, estimates, width
        self._state = state = estimates.state
        self._sale = latest_sale(state)
        least = {kind: max(5, len(str(kind)) + 1) for kind in estimates.kinds}
        padding = min(3, (width - _LEAST_LABEL - _WORTH - sum(least.values())) // (len(least) + 2))
        self._columns = {kind: cells + padding for kind, cells in least.items()}
        self._label = width - _WORTH - sum(self._columns.values())

    def rows(self, *, roomy: bool) -> list[Line]:
        state, estimates = self._state, self._estimates
        option = state.turn.option
        dice = lines.tinted(f" Dice: {option}") if option else []
        past = [("faint", " Last sale:")] if self._sale and self._sale.end else []
        prices = lines.spread(past, [("faint", "each is worth")], self._label)
        return [
            self._row(dice, lambda kind: [(str(kind), str(kind))], [("faint", "worth")]),
            self._row(prices, lambda kind: [("strong", estimates.price(kind))]),
            *map(self._seat, state.seats),
            lines.rule(lines.tinted(self._about_sale()), self._width),
            self._bank(),
            *self._own(roomy),
        ]

    def _row(self, label: Line, cell: Callable[[Colour], Line], worth: Line | None = None) -> Line:
        row = lines.fit(label, self._label)
        for kind, width in self._columns.items():
            row += lines.right(cell(kind), width)
        return row + lines.right(worth or [], _WORTH)

    def _counts(
        self, label: Line, items: Items | None, style: str = "", held: Items | None = None
    ) -> Line:
        def cell(kind: Colour) -> Line:
            count = items[kind] if items else 0
            shown = (style or f"{kind} strong", f" {count}") if count else ("faint", "·")
            return [shown, ("faint", f"/{held[kind]}" if held else "")]

        worth = self._estimates.figure(items) if items else ""
        return self._row(label, cell, [(style, worth)])

    def _seat(self, seat: int) -> Line:
        state = self._state
        role, items = self._part_in_sale(seat)
        status = self._status(seat)
        fading = "faint" if self._sale and self._sale.end else ""
        if state.rules.open_screens:
            label = self._seat_label(seat, role or _SHORT_STATUS.get(status, status[:_ROLE]))
            return self._counts(label, items, fading, state.holdings[seat])
        if items is not None:
            return self._counts(self._seat_label(seat, role), items, fading)
        style = {"sealed ■": "good", "away": "warning"}.get(status, "faint")
        return [*self._seat_label(seat, ""), (style, f"  {status}")]

    def _seat_label(self, seat: int, role: str) -> Line:
        state, own = self._state, self._estimates.seat
        colour, size = str(state.colours[seat]), state.insurance[seat]
        details = [
            *lines.fit([("", " "), (colour, colour)], 8),
            ("faint", side(state, seat, own).ljust(_SIDE)),
        ]
        if "insurance" in state.rules.extensions:
            details.append(("", (f"ins{size}" if size else "").ljust(_INSURANCE)))
        sells = seat == state.turn.seller and state.phase is not Phase.GRIDS
        name = [
            ("call", "▸" if sells else " "),
            ("strong" if seat == own else "", state.names[seat]),
        ]
        room = self._label - lines.length(details) - _ROLE
        name = lines.fit(name, min(room, 2 + max(map(cells, state.names))))
        part = [("good" if role == "won" else "", role.ljust(_ROLE))]
        return lines.spread([*name, *details], part, self._label)

    def _part_in_sale(self, seat: int) -> tuple[str, Items | None]:
        sale = self._sale
        if sale is None or self._state.phase is Phase.GRIDS or seat in self._state.left:
            return "", None
        if seat == sale.offer.seat:
            return "lot", sale.offer.lot
        if seat not in sale.bids:
            return "", None
        if isinstance(sale.end, events.Swapped) and sale.end.buyer == seat:
            return "won", sale.bids[seat]
        return "bid✓" if self._state.rules.deck[sale.offer.card].sealed else "bid", sale.bids[seat]

    def _status(self, seat: int) -> str:
        session, state = self._controller.session, self._state
        if seat in state.left:
            return "gone"
        if seat in session.referee.sealed:
            return "sealed ■"
        if seat in session.away():
            return "away"
        if seat not in state.actors:
            return ""
        return "your move" if seat == self._estimates.seat else "thinking…"

    def _about_sale(self) -> str:
        state, sale = self._state, self._sale
        if sale is None or state.phase is Phase.GRIDS:
            return "No lot is up"
        seller = state.names[sale.offer.seat]
        match sale.end:
            case events.Swapped(buyer=buyer):
                return f"Last sale: {seller} swapped with {state.names[buyer]}"
            case events.SoldToBank(drawn=drawn):
                return f"Last sale: {seller} sold to the bank, and drew {drawn}"
            case events.LotWentHome():
                return f"Last sale: {seller} kept the lot"
        return f"Card: {card_words(state, sale.offer.card, sale.offer.seat)}"

    def _bank(self) -> Line:
        state = self._state
        label = [("", f" {bank_terms(state)}")]
        if "options" not in state.rules.extensions:
            return label
        return self._row(label, lambda kind: [("", str(state.bank[kind]))])

    def _own(self, roomy: bool) -> list[Line]:
        view = self._estimates.view
        if view is None:
            return []
        secret = lines.tinted(f" Your {view.colour} is worth {signed(view.valuation)}", "strong")
        label = lines.spread(secret, [("", "you hold")], self._label)
        cards = [
            [
                ("typed", f" {card_label(view, c)} "),
                *lines.tinted(str(card_words(view.state, c, view.seat))),
            ]
            for c in view.hand
        ]
        return [
            self._counts(label, view.holdings),
            *(cards if roomy else lines.flow(cards, self._width)),
        ]
