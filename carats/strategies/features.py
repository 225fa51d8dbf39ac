"""A seat's decision as numbers: the playing network's inputs."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from carats.items import MAX_ITEMS
from carats.rules import ROUNDS, Rules
from carats.strategies.clues import Opinions, Tally
from carats.strategies.position import Position, Row, largest, priced, smaller, squashed, worth

COLOUR_FEATURES, TABLE_FEATURES = 40, 27
# The score of a point offered, taken, or expected from an auction. The network adds its own.
OFFER_WEIGHT, CLOSE_WEIGHT, AUCTION_WEIGHT = 0.04, 0.12, 0.3
RELIANCE_STEP = 0.1  # What a unit of the network's last output adds to `AUCTION_WEIGHT`.
_FEE_WEIGHT = 2.6  # The score of each nugget by which a peek is cheaper than usual.
_NO_BID = -50  # In points.
HIGHEST_FEE = 6  # The most that training saw. A higher fee is shown as this one.


class Decision(IntEnum):
    PEEK = 0
    CARD = 1
    LOT = 2
    BID = 3
    CLOSE = 4


class Habits(NamedTuple):
    """The reading network's estimate of how a seat plays."""

    aimless: float  # It takes bids at random.
    competitive: float  # It bids to win a good lot, and not just to be rid of bad gems.
    wary: float  # It allows for bluffs.
    trusting: float  # It takes offers at face value; below 0, it believes the opposite.
    sincere: float  # This round's offers show its card; below 0, they show the opposite.
    sincere_at_night: float


class Knowledge(NamedTuple):
    """All that a seat knows or believes. `values` and `doubts` are means and deviations."""

    seat: int
    values: Row
    doubts: Row
    own_required: float  # Gems of its colour that the cards in its hand ask for.
    opinions: Opinions
    public_doubts: Row
    habits: Sequence[Habits]
    tallies: Sequence[Tally]


def describe(decision: Decision, position: Position, known: Knowledge) -> tuple[list[Row], Row]:
    """A row of features for each seat with its colour and then for gold; and one for the table."""
    me, seller, seats = known.seat, position.seller, len(position.seats)
    scores = [worth(held, known.values) for held in position.holdings]
    leads = [squashed(score - scores[me], 100) * 2 for score in scores]
    rows: list[Row] = [
        [*_of_colour(position, known, seat), *_of_owner(position, known, seat), leads[seat]]
        for seat in position.seats
    ]
    gold = _of_colour(position, known, seats)
    rows.append([*gold, *[0] * (COLOUR_FEATURES - len(gold))])
    wary, trusting = known.opinions
    bank_sale = position.bank_sale()
    table = [
        *(decision == other for other in Decision),
        *(position.round == number for number in range(len(ROUNDS))),
        position.sales_left / (len(ROUNDS) * seats) * 2 - 1,
        1 / (1 + position.sales_left),
        seats / 2 - 2,
        min(position.peek_fee, HIGHEST_FEE) / 2 - 1.5,
        min(position.bank_fee, HIGHEST_FEE) / 2 - 1.5,
        position.terms.own_required / 2,
        position.terms.own_forbidden,
        position.terms.sealed,
        smaller(known.own_required, 8) / 3,
        largest(lead for seat, lead in enumerate(leads) if seat != me),
        (me - seller) % seats / (seats - 1),
        sum(position.lot) / 5,
        worth(position.lot, known.values) / 40,
        worth(position.lot, wary) / 40,
        worth(position.lot, trusting) / 40,
        position.can_pay_bank,
        squashed(worth(bank_sale, wary), 40),
        squashed(_best_bid(position, wary), 30),
        squashed(_best_bid(position, known.values), 30),
    ]
    return rows, table


def peek_discount(position: Position) -> float:
    return _FEE_WEIGHT * (Rules().peek_fee[position.round] - position.peek_fee)


def _best_bid(position: Position, prices: Row) -> float:
    """The trainer hides a sealed bid by making it empty, so an empty bid counts as none."""
    bids = position.bids.values()
    return largest([_NO_BID, *(worth(bid, prices) + _NO_BID * (sum(bid) == 0) for bid in bids)])


def _of_colour(position: Position, known: Knowledge, kind: int) -> Row:
    held, value, lot = position.holdings[known.seat][kind], known.values[kind], position.lot[kind]
    return [
        kind == known.seat,
        kind == position.seller,
        kind == len(position.seats),
        value / 12,
        known.doubts[kind] / 12,
        known.opinions.wary[kind] / 12,
        known.opinions.trusting[kind] / 15,
        smaller(held, MAX_ITEMS) / 3 - 1,
        squashed(held - 5, 5) * 2,
        lot / 2,
        lot * value / 40,
        squashed(position.holdings[position.seller][kind] - 5, 5),
        sum(bid[kind] for bid in position.bids.values()) / 4,
    ]


def _of_owner(position: Position, known: Knowledge, owner: int) -> Row:
    me, seller, seats = known.seat, position.seller, len(position.seats)
    held, tally = position.holdings[owner], known.tallies[owner]
    bid = position.bids.get(owner, [0] * (seats + 1))
    wait = (owner - seller - 1) % seats
    return [
        *known.habits[owner],
        known.public_doubts[owner] / 12,
        *(squashed(said, 1) for said in tally.offers),
        squashed(tally.closes, 1),
        squashed(tally.hearsay, 1),
        squashed(held[owner] - 5, 5) * 2,
        squashed(held[-1] - 4, 4) * 2,
        position.peeked[owner][me],
        position.peeked[seller][owner],
        sum(peeked[owner] for peeked in position.peeked) / (seats - 1),
        wait / seats,
        (position.sales_left - wait + seats - 1) // seats / 2,  # Its sales to come.
        sum(bid) > 0,
        worth(bid, known.values) / 40,
        worth(bid, priced(known.opinions.wary, seller, 0)) / 40,
        worth(bid, priced(known.opinions.trusting, seller, 0)) / 40,
        bid[seller] / 2,
        bid[owner] / 2,
        bid[-1] / 2,
    ]
