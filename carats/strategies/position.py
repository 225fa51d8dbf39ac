"""The public position as plain numbers, which is the form that the networks' inputs start from.

A `Row` has a number for each seat's colour, in seat order, and then one for gold.

The trainer plays a thousand games at once by putting an array wherever a `float` is declared here
and in `clues`, `features`, `auction` and `characters`. So those modules do arithmetic on their
floats and never branch on them, and one definition of each input serves both training and play.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

from carats.cards import Card
from carats.items import COLOURS, GOLD, NOTHING
from carats.rules import ROUNDS
from carats.state import State

Row = Sequence[float]


class Terms(NamedTuple):
    """What a transaction card means for the seller's secret."""

    own_required: float = 0
    own_forbidden: float = 0
    sealed: float = 0

    @staticmethod
    def of(card: Card) -> "Terms":
        own = [clause.gems for clause in card.clauses if clause.whose == "own"]
        return Terms(sum(own), 0 in own, card.sealed)


class Position(NamedTuple):
    round: int
    seller: int
    sales_left: int  # After this one.
    peek_fee: int
    bank_fee: int
    holdings: Sequence[Row]
    bag: Row
    peeked: Sequence[Row]  # `peeked[seat][owner]` is 1 if the seat has paid to see that card.
    terms: Terms
    lot: Row
    bids: Mapping[int, Row]

    @staticmethod
    def of(state: State) -> "Position":
        turn, seats = state.turn, state.seats
        sold_this_round = (turn.seller - state.first_seller) % len(seats) + 1
        return Position(
            state.round,
            turn.seller,
            (len(ROUNDS) - state.round) * len(seats) - sold_this_round,
            state.peek_fee,
            state.bank_fee,
            [row_of(state, held) for held in state.holdings],
            row_of(state, state.bank),
            [[(seat, owner) in state.peeks for owner in seats] for seat in seats],
            Terms() if turn.card is None else Terms.of(state.rules.deck[turn.card]),
            row_of(state, turn.lot if turn.card is not None else NOTHING),
            {seat: row_of(state, bid) for seat, bid in turn.bids},
        )

    @property
    def seats(self) -> range:
        return range(len(self.holdings))

    @property
    def can_pay_bank(self) -> float:
        return self.holdings[self.seller][-1] - self.lot[-1] >= self.bank_fee

    def bank_sale(self) -> Row:
        """What the seller can expect for the lot from the bag, less the fee."""
        bag = [there + added for there, added in zip(self.bag, self.lot, strict=True)]
        bag[-1] = bag[-1] + self.bank_fee
        share = sum(self.lot) / larger(sum(bag), 1)
        return [*(count * share for count in bag[:-1]), bag[-1] * share - self.bank_fee]


def row_of(state: State, numbers: Sequence[float]) -> Row:
    """From numbers that are indexed by colour, as `Items` is."""
    return [numbers[colour] for colour in (*state.colours, GOLD)]


def by_colour(state: State, row: Row) -> Sequence[float]:
    """The inverse of `row_of`."""
    numbers = dict(zip((*state.colours, GOLD), row, strict=True))
    return [numbers.get(colour, 0.0) for colour in COLOURS]


def worth(items: Row, prices: Row) -> float:
    total: float = sum(map(mul, items, prices))
    return total


def priced(prices: Row, seat: int, price: float) -> Row:
    """The same prices, but for one seat's colour."""
    return [*prices[:seat], price, *prices[seat + 1 :]]


def larger(one: float, other: float) -> float:
    return (one + other + abs(one - other)) / 2


def smaller(one: float, other: float) -> float:
    return (one + other - abs(one - other)) / 2


def largest(numbers: Iterable[float]) -> float:
    return reduce(larger, numbers)


def squashed(number: float, half: float) -> float:
    """Between -1 and 1, and 0.5 at `half`."""
    return number / (abs(number) + half)
