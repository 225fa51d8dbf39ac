"""Views and moves as numbers, for bots that learn. docs/simulator.md gives the layout."""

from functools import cached_property
from itertools import combinations_with_replacement, permutations
from operator import itemgetter

from carats import events
from carats.extensions import insurance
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
    Rate,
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
_VALUATION_PLACES = {value: place for place, value in enumerate(VALUATIONS)}


class Encoder:
    """For tables with the rules and colours of `state`.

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
        self._counts = itemgetter(*state.colours, GOLD)
        self._at: dict[str, int] = {name: part.start for name, part in self.parts.items()}
        self._state: State | None = None
        self._begin(state)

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
            *map(Rate, permutations(self._colours)),
        )

    @cached_property
    def numbers(self) -> dict[Move, int]:
        return {move: number for number, move in enumerate(self.moves)}

    def observe(self, view: View) -> bytearray:
        """Small whole numbers, one to a byte, which depend on the view alone.

        To be quick, it reads only the new events if the last view was of the same game.
        """
        state, at = view.state, self._at
        if state is not self._state:
            self._follow(state)
        vector = self._public.copy()
        vector[at["seat"] + view.seat] = vector[self._valuation(view.seat, view.valuation)] = 1
        for seat, value in view.peeked.items():
            vector[self._valuation(seat, value)] = 1
        for card in view.hand:
            vector[at["hand"] + card] = 1
        if state.actors:
            vector[at["phase"] + _PHASES.index(state.phase)] = 1
        if state.turn.claims and state.phase is Phase.CLAIM:
            vector[self.parts["claim"]] = self._counts(state.turn.claims[0][1])
        return vector

    def _follow(self, state: State) -> None:
        """Bring the part of the vector that all seats share up to `state`."""
        last = self._state
        if last is None or state.history[: len(last.history)] != last.history:
            self._begin(state)
            last = None
        for event in state.history[len(last.history) if last else 0 :]:
            self._note(event)
        if last is None or state.holdings is not last.holdings or state.bank is not last.bank:
            counts = map(self._counts, (*state.holdings, state.bank))
            self._public[self.parts["holdings"]] = bytes(sum(counts, ()))
        if last is None or state.insurance is not last.insurance:
            self._public[self.parts["insurance"]] = state.insurance
        self._state = state

    def _begin(self, state: State) -> None:
        self._public, self._round, self._sale = bytearray(self.size), 0, 0
        # In an arranged game, these may be older than the history.
        for card in state.spent:
            self._public[self._at["spent"] + card] = 1
        for value in state.spares:
            self._public[self._at["spares"] + _VALUATION_PLACES[value]] = 1

    def _note(self, event: events.Event) -> None:
        vector, at, seats = self._public, self._at, self._seats
        match event:
            case events.BidMade():
                self._note_offer(event.seat, event.items)
            case events.LotOffered():
                vector[at["card"] + event.card] = vector[at["spent"] + event.card] = 1
                self._note_offer(event.seat, event.lot)
            case events.TurnBegan():
                self._sale = self._round * seats + event.seat
                # The parts from `seller` to `option` describe one turn.
                vector[at["seller"] : at["spares"]] = bytes(at["spares"] - at["seller"])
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
                vector[self._valuation(seat, value)] = 1
            case events.Peeked(seat, target):
                vector[at["peeks"] + seat * seats + target] = 1
            case events.DiceRolled(_, option):
                counts = (*self._counts(option.gets), *self._counts(option.gives))
                vector[self.parts["option"]] = counts
            case events.SpareTurned(value):
                vector[at["spares"] + _VALUATION_PLACES[value]] = 1
            case events.HandShown(seat, cards):
                for card in cards:
                    vector[at["shown"] + seat * self._deck + card] = 1

    def _note_offer(self, seat: int, items: Items) -> None:
        counts, kinds = bytes(self._counts(items)), self._seats + 1
        now = self._at["on_table"] + seat * kinds
        ever = self._at["offers"] + (self._sale * self._seats + seat) * kinds
        self._public[now : now + kinds] = self._public[ever : ever + kinds] = counts

    def _valuation(self, seat: int, value: int) -> int:
        return self._at["valuations"] + seat * len(VALUATIONS) + _VALUATION_PLACES[value]
