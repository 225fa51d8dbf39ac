"""Views and moves as numbers, for bots that learn. docs/bots.md gives the layout."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import combinations_with_replacement, count
from operator import itemgetter

from carats import events
from carats.extensions import insurance, ratings
from carats.items import GOLD, MAX_ITEMS, NOTHING, VALUATIONS, Items
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    SellToBank,
    TakeOption,
)
from carats.rules import ROUNDS
from carats.state import STARTING_ITEMS, Phase, State
from carats.view import View

_PHASES = (
    Phase.OPTION,
    Phase.LOT,
    Phase.SEALED_BIDS,
    Phase.OPEN_BID,
    Phase.CLOSE,
    Phase.CLAIM,
    Phase.GRIDS,
)


class _Counts(dict[Items, bytearray]):
    """The numbers for each lot, bid or other handful of items, worked out once."""

    def __init__(self, pick: Callable[[Items], Iterable[int]]) -> None:
        self._pick = pick

    def __missing__(self, items: Items) -> bytearray:
        counts = self[items] = bytearray(self._pick(items))  # Quicker to copy in than `bytes`.
        return counts


class Encoder:
    """Turns views and moves into numbers, for tables with the rules and colours of `state`.

    Gems are counted in the order of their owners' seats, so the numbers mean the same at every
    table of one size and deck, whatever colours its players chose.
    """

    def __init__(self, state: State) -> None:
        seats, deck, kinds = len(state.seats), len(state.rules.deck), len(state.seats) + 1
        sales, values = seats * len(ROUNDS), len(VALUATIONS)
        sizes = {
            "seat": seats,
            "phase": len(_PHASES),
            "valuations": seats * values,
            "hand": deck,
            "holdings": (seats + 1) * kinds,
            "insurance": seats,
            "claim": kinds,
            "round": len(ROUNDS),
            "seller": seats,
            "card": deck,
            "on_table": seats * kinds,
            "option": 2 * kinds,
            "spares": values,
            "spent": deck,
            "shown": seats * deck,
            "peeks": seats * seats,
            "offers": sales * seats * kinds,
            "buyers": sales * (seats + 1),
        }
        self.parts: dict[str, slice] = {}
        self.size = 0
        for name, size in sizes.items():
            self.parts[name] = slice(self.size, self.size + size)
            self.size += size
        self.highest = STARTING_ITEMS * (seats + 1)
        self._seats, self._deck, self._colours = seats, deck, state.colours
        self._pick = itemgetter(*map(int, (*state.colours, GOLD)))
        self._counts = _Counts(self._pick).__getitem__

        # Where things go in the vector is worked out here, so that `observe` only looks it up.
        self._at = at = {name: part.start for name, part in self.parts.items()}
        self._hand, self._phase, places = at["hand"], at["phase"], count(at["valuations"])
        self._valuations = [dict(zip(VALUATIONS, places, strict=False)) for _ in state.seats]
        self._turn_part = slice(at["seller"], at["spares"])
        self._blank_turn = bytearray(at["spares"] - at["seller"])
        self._holdings, on_table, offers = (
            [slice(start, start + kinds) for start in range(self.size)[self.parts[name]][::kinds]]
            for name in ("holdings", "on_table", "offers")
        )
        # For each sale and each seat, where its offer goes in `on_table` and in `offers`.
        self._offer_parts = [
            list(zip(on_table, offers[sale * seats :], strict=False)) for sale in range(sales)
        ]
        self._begin(state)
        self._follow(state)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """All that a seat could ever play. A move's number is its place here."""
        seats = range(self._seats)
        bundles = [
            Items.of(colours)
            for size in range(1, MAX_ITEMS + 1)
            for colours in combinations_with_replacement((*self._colours, GOLD), size)
        ]
        return (
            SellToBank(),
            *map(Accept, seats),
            *map(Peek, seats),
            *map(Bid, bundles),
            *(Offer(card, lot) for card in range(self._deck) for lot in (NOTHING, *bundles)),
            TakeOption(),
            Decline(),
            *map(Insure, insurance.SIZES),
            *(Claim(gems) for gems in bundles if not gems.gold and gems.size in insurance.SIZES),
            *ratings.grids(self._colours),
        )

    @cached_property
    def numbers(self) -> dict[Move, int]:
        return {move: number for number, move in enumerate(self.moves)}

    def observe(self, view: View) -> bytearray:
        """Return small whole numbers, one to a byte, which depend on the view alone.

        To be quick, it reads only the new events if the last view was of the same game.
        """
        state, seat = view.state, view.seat
        if state is not self._state:
            self._follow(state)
        vector = self._public.copy()
        vector[seat] = 1  # `seat` is the first part.
        vector[self._valuations[seat][view.valuation]] = 1
        if view.peeked:
            for owner, value in view.peeked.items():
                vector[self._valuations[owner][value]] = 1
        for card in view.hand:
            vector[self._hand + card] = 1
        if state.actors:
            vector[self._phase + _PHASES.index(state.phase)] = 1
        if state.turn.claims and state.phase is Phase.CLAIM:
            vector[self.parts["claim"]] = self._counts(state.turn.claims[0][1])
        return vector

    def _begin(self, state: State) -> None:
        """Start afresh on the part of the vector that all seats share, with no event read yet."""
        self._public, self._round, self._sale = bytearray(self.size), 0, 0
        self._state, self._history = state, state.history[:0]
        for part, items in zip(self._holdings, (*state.holdings, state.bank), strict=True):
            self._public[part] = self._pick(items)
        self._public[self.parts["insurance"]] = state.insurance
        # In an arranged game, these may be older than the history.
        for card in state.spent:
            self._public[self._at["spent"] + card] = 1
        for value in state.spares:
            self._public[self._at["spares"] + VALUATIONS.index(value)] = 1

    def _follow(self, state: State) -> None:
        """Bring the part of the vector that all seats share up to `state`."""
        history, seen = state.history, len(self._history)
        # Each event is made once, so a history that holds this very one began as the last did.
        if not 0 < seen <= len(history) or history[seen - 1] is not self._history[-1]:
            self._begin(state)
            seen = 0
        vector, before = self._public, self._state
        for event in history[seen:]:
            if isinstance(event, events.BidMade):  # Most events are, so this is tried first.
                now, ever = self._offer_parts[self._sale][event.seat]
                vector[now] = vector[ever] = self._counts(event.items)
            else:
                self._note(event)
        if state.holdings is not before.holdings:
            for seat, held in enumerate(state.holdings):
                if held is not before.holdings[seat]:
                    vector[self._holdings[seat]] = self._pick(held)
        if state.bank is not before.bank:
            vector[self._holdings[-1]] = self._pick(state.bank)
        if state.insurance is not before.insurance:
            vector[self.parts["insurance"]] = state.insurance
        self._state, self._history = state, history

    def _note(self, event: events.Event) -> None:
        vector, at, seats = self._public, self._at, self._seats
        match event:
            case events.LotOffered():
                vector[at["card"] + event.card] = vector[at["spent"] + event.card] = 1
                now, ever = self._offer_parts[self._sale][event.seat]
                vector[now] = vector[ever] = self._counts(event.lot)
            case events.TurnBegan():
                self._sale = self._round * seats + event.seat
                vector[self._turn_part] = self._blank_turn
                vector[at["seller"] + event.seat] = 1
            case events.Swapped():
                vector[at["buyers"] + self._sale * (seats + 1) + event.buyer] = 1
            case events.SoldToBank():
                vector[at["buyers"] + self._sale * (seats + 1) + seats] = 1
            case events.RoundBegan(number):
                vector[at["round"] + self._round] = 0
                vector[at["round"] + number] = 1
                self._round = number
            case events.ValuationShown(seat, value) | events.Left(seat, int(value)):
                vector[self._valuations[seat][value]] = 1
            case events.Peeked(seat, target):
                vector[at["peeks"] + seat * seats + target] = 1
            case events.DiceRolled(_, option):
                counts = self._counts(option.gets) + self._counts(option.gives)
                vector[self.parts["option"]] = counts
            case events.SpareTurned(value):
                vector[at["spares"] + VALUATIONS.index(value)] = 1
            case events.HandShown(seat, cards):
                for card in cards:
                    vector[at["shown"] + seat * self._deck + card] = 1
