"""The public state of a game: all that the whole table has seen, and nothing else.

A state never changes. A move gives a new one, so a refused move cannot leave a trace, and a bot
or a replay may keep any state for as long as it likes.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from carats import cards
from carats.events import Event, Option, TurnBegan
from carats.items import GOLD, NOTHING, Colour, Items
from carats.rules import Rules

STARTING_ITEMS = 5

# Chance: given n, a uniform whole number below n.
Chance = Callable[[int], int]
T = TypeVar("T")
_new = tuple.__new__  # Makes a named tuple from all its fields, twice as fast as calling its class.


class Phase(Enum):
    """What the game waits for."""

    # A decision by `State.actors`.
    OPTION = "option"
    LOT = "lot"
    SEALED_BIDS = "sealed_bids"
    OPEN_BID = "open_bid"
    CLOSE = "close"
    CLAIM = "claim"
    GRIDS = "grids"
    # A toss.
    FIRST_SELLER = "first_seller"
    DICE = "dice"
    DRAW = "draw"
    REDRAW = "redraw"
    # A secret card.
    SPARE = "spare"
    PEEK = "peek"
    SHOW = "show"
    # Nothing.
    OVER = "over"


TOSSES = (Phase.FIRST_SELLER, Phase.DICE, Phase.DRAW, Phase.REDRAW)


class Turn(NamedTuple):
    """The seller's turn so far. Lot and bids stay in their owners' holdings until a swap."""

    seller: int = 0
    option: Option | None = None
    insured: bool = False
    peeked: int | None = None
    card: int | None = None
    lot: Items = NOTHING
    bids: tuple[tuple[int, Items], ...] = ()
    # Who may still claim, in order, and what each has just received.
    claims: tuple[tuple[int, Items], ...] = ()

    def with_lot(self, card: int, lot: Items) -> "Turn":
        seller, option, insured, peeked, _, _, bids, claims = self
        return _new(Turn, (seller, option, insured, peeked, card, lot, bids, claims))

    def with_bids(self, more: tuple[tuple[int, Items], ...]) -> "Turn":
        seller, option, insured, peeked, card, lot, bids, claims = self
        return _new(Turn, (seller, option, insured, peeked, card, lot, bids + more, claims))


class State(NamedTuple):
    """What the whole table has seen. A tuple with an element for each seat is in seat order."""

    rules: Rules
    names: tuple[str, ...]
    colours: tuple[Colour, ...]
    holdings: tuple[Items, ...]
    bank: Items
    valuations: tuple[int | None, ...]  # Those that lie face up.
    insurance: tuple[int, ...]  # The size of each seat's card, or 0.
    grids: tuple[tuple[Colour, ...], ...]
    first_seller: int = 0
    round: int = 0
    spent: frozenset[int] = frozenset()
    spares: tuple[int, ...] = ()
    peeks: tuple[tuple[int, int], ...] = ()  # Who looked at whose card.
    left: frozenset[int] = frozenset()
    redrawn: frozenset[int] = frozenset()
    turn: Turn = Turn()
    history: tuple[Event, ...] = ()
    phase: Phase = Phase.FIRST_SELLER
    actors: tuple[int, ...] = ()
    # Whether a seat whose card was redrawn pays as under the worst card. Release 1.x did not.
    charges_worst_card: bool = True

    @staticmethod
    def new(rules: Rules, names: Sequence[str], colours: Sequence[Colour]) -> "State":
        seats = len(names)
        rules.check_for(seats)
        share = Items.of([*colours, GOLD] * STARTING_ITEMS)
        return State(
            rules,
            tuple(names),
            tuple(colours),
            holdings=(share,) * seats,
            bank=share,
            valuations=(None,) * seats,
            insurance=(0,) * seats,
            grids=((),) * seats,
        )

    @property
    def seats(self) -> range:
        return range(len(self.names))

    @property
    def in_play(self) -> tuple[int, ...]:
        return tuple(seat for seat in self.seats if seat not in self.left)

    @property
    def sale_number(self) -> int:
        """The number of this sale, from 1. The skipped turns of seats that left do not count."""
        return sum(isinstance(event, TurnBegan) for event in self.history)

    @property
    def peek_fee(self) -> int:
        return self.rules.peek_fee[self.round]

    @property
    def bank_fee(self) -> int:
        return self.rules.bank_fee[self.round]

    def condition(self, card: int, seller: int) -> cards.Condition:
        return cards.condition(self.rules.deck[card].clauses, self.colours, seller)

    def noting(self, event: Event, turn: Turn | None = None, **changes: object) -> "State":
        """The state after an event, with the turn and any other fields as the event leaves them."""
        fields: list[Any] = [*self]
        fields[_HISTORY] += (event,)
        if turn:
            fields[_TURN] = turn
        for name in changes:
            fields[_PLACES[name]] = changes[name]
        return _new(State, fields)

    def awaiting(self, phase: Phase, *actors: int) -> "State":
        """The same state, but waiting in this phase for these seats."""
        fields: list[object] = [*self]
        fields[_PHASE], fields[_ACTORS] = phase, actors
        return _new(State, fields)

    def but(self, **changes: object) -> "State":
        """The same state, but for these fields. It is `_replace`, at three times the speed."""
        fields: list[object] = [*self]
        for name in changes:
            fields[_PLACES[name]] = changes[name]
        return _new(State, fields)

    def banking(self, seat: int, *, gives: Items = NOTHING, gets: Items = NOTHING) -> "State":
        """The state after a seat's exchange with the bag."""
        change = gets.minus(gives)
        holdings = replaced(self.holdings, seat, self.holdings[seat].plus(change))
        return self.but(holdings=holdings, bank=self.bank.minus(change))


# Every move makes several new states, and `_replace` would take a quarter of a simulation's time.
_PLACES = {name: place for place, name in enumerate(State._fields)}
_TURN, _HISTORY, _PHASE, _ACTORS = (_PLACES[n] for n in ("turn", "history", "phase", "actors"))


def replaced(values: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    copy = [*values]
    copy[index] = value
    return tuple(copy)


def without(values: tuple[T, ...], value: T) -> tuple[T, ...]:
    """The tuple less the first element that equals this value."""
    copy = [*values]
    copy.remove(value)
    return tuple(copy)
