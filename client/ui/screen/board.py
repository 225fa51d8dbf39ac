"""The table in play, as one grid: a column for each kind of item, and a row for each seat."""

from collections.abc import Callable
from typing import NamedTuple

from carats import events
from carats.client.model import table_text
from carats.client.model.estimates import Estimates
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.text.typeset import cells
from carats.client.ui.input.notation import card_label
from carats.items import Colour, Items
from carats.messages import Message, Text, word
from carats.narration import card_words, player, signed
from carats.state import Phase, State

_COLOUR, _SIDE, _INSURANCE, _ROLE, _WORTH = 8, 6, 5, 4, 6
_LEAST_LABEL = 34


class _Status(NamedTuple):
    words: Text = ""
    short: Text = ""  # Open screens leave room for no more than a role.
    style: str = "faint"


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


class Board:
    def __init__(self, snapshot: Snapshot, estimates: Estimates, width: int) -> None:
        self._snapshot, self._estimates, self._width = snapshot, estimates, width
        self._state = state = estimates.state
        self._sale = latest_sale(state)
        least = {kind: max(5, cells(word(kind)) + 1) for kind in estimates.kinds}
        padding = min(3, (width - _LEAST_LABEL - _WORTH - sum(least.values())) // (len(least) + 2))
        self._columns = {kind: size + padding for kind, size in least.items()}
        self._label = width - _WORTH - sum(self._columns.values())

    def rows(self, *, roomy: bool) -> list[Line]:
        state, estimates = self._state, self._estimates
        option = state.turn.option
        dice = lines.inset(Message("Dice: {option}", option=option)) if option else []
        past = lines.inset(Message("Last sale:"), "faint") if self._sale and self._sale.end else []
        prices = lines.spread(past, lines.tinted(Message("each is worth"), "faint"), self._label)
        return [
            self._row(dice, lines.tinted, lines.tinted(Message("worth"), "faint")),
            self._row(prices, lambda kind: lines.tinted(estimates.price(kind), "strong")),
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
        return self._row(label, cell, lines.tinted(worth, style))

    def _seat(self, seat: int) -> Line:
        state, status = self._state, self._status(seat)
        role, items = self._part_in_sale(seat)
        fading = "faint" if self._sale and self._sale.end else ""
        if state.rules.open_screens:
            label = self._seat_label(seat, role or lines.tinted(status.short))
            return self._counts(label, items, fading, state.holdings[seat])
        label = self._seat_label(seat, role)
        if items is not None:
            return self._counts(label, items, fading)
        return [*label, ("", " "), *lines.inset(status.words, status.style)]

    def _seat_label(self, seat: int, role: Line) -> Line:
        state, own = self._state, self._estimates.seat
        details = [
            *lines.fit(lines.inset(state.colours[seat]), _COLOUR),
            *lines.fit(lines.tinted(table_text.side(state, seat, own) or "", "faint"), _SIDE),
        ]
        if "insurance" in state.rules.extensions:
            size = state.insurance[seat]
            card = lines.tinted(Message("ins{size}", size=size)) if size else []
            details += lines.fit(card, _INSURANCE)
        sells = seat == state.turn.seller and state.phase is not Phase.GRIDS
        name = [
            ("call", "▸" if sells else " "),
            ("strong" if seat == own else "", state.names[seat]),
        ]
        room = self._label - lines.length(details) - _ROLE
        name = lines.fit(name, min(room, 2 + max(map(cells, state.names))))
        return lines.spread([*name, *details], lines.fit(role, _ROLE), self._label)

    def _part_in_sale(self, seat: int) -> tuple[Line, Items | None]:
        sale = self._sale
        if sale is None or self._state.phase is Phase.GRIDS or seat in self._state.left:
            return [], None
        if seat == sale.offer.seat:
            return lines.tinted(Message("lot")), sale.offer.lot
        if seat not in sale.bids:
            return [], None
        if isinstance(sale.end, events.Swapped) and sale.end.buyer == seat:
            return lines.tinted(Message("won"), "good"), sale.bids[seat]
        sealed = self._state.rules.deck[sale.offer.card].sealed
        return lines.tinted(Message("bid✓") if sealed else Message("bid")), sale.bids[seat]

    def _status(self, seat: int) -> _Status:
        if seat in self._state.left:
            return _Status(Message("gone"), Message("gone"))
        if seat in self._snapshot.sealed:
            return _Status(Message("sealed ■"), Message("seal"), "good")
        if seat in self._snapshot.away:
            return _Status(Message("away"), Message("away"), "warning")
        if seat not in self._state.actors:
            return _Status()
        is_own = seat == self._estimates.seat
        return _Status(Message("your move") if is_own else Message("thinking…"), "…")

    def _about_sale(self) -> Message:
        state, sale = self._state, self._sale
        if sale is None or state.phase is Phase.GRIDS:
            return Message("No lot is up")
        who = player(state, sale.offer.seat)
        match sale.end:
            case events.Swapped(buyer=seat):
                buyer = player(state, seat)
                return Message("Last sale: {who} swapped with {buyer}", who=who, buyer=buyer)
            case events.SoldToBank(drawn=drawn):
                return Message(
                    "Last sale: {who} sold to the bank, and drew {drawn}", who=who, drawn=drawn
                )
            case events.LotWentHome():
                return Message("Last sale: {who} kept the lot", who=who)
        return Message("Card: {card}", card=card_words(state, sale.offer.card, sale.offer.seat))

    def _bank(self) -> Line:
        state = self._state
        label = lines.inset(table_text.bank_terms(state))
        if "options" not in state.rules.extensions:
            return label
        return self._row(label, lambda kind: [("", str(state.bank[kind]))])

    def _own(self, roomy: bool) -> list[Line]:
        view = self._estimates.view
        if view is None:
            return []
        worth = signed(view.valuation)
        secret = Message("Your {colour} is worth {worth}", colour=view.colour, worth=worth)
        held = lines.tinted(Message("you hold"))
        label = lines.spread(lines.inset(secret, "strong"), held, self._label)
        cards = [
            [
                ("typed", f" {card_label(view, c)} "),
                *lines.tinted(card_words(view.state, c, view.seat)),
            ]
            for c in view.hand
        ]
        return [
            self._counts(label, view.holdings),
            *(cards if roomy else lines.flow(cards, self._width)),
        ]
