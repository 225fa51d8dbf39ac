"""What the public record of a game suggests about each seat's card and habits.

Each deed (a lot, a bid, a close, an option or a claim) becomes a row of clues. A reading network
folds the clues into its memory of that seat, and concludes from the memory. `evaluation` then
scores moves with those conclusions.

A reading holds no secret and never changes. So the bots of one process share the work of making
it, and a bot that starts in the middle of a game knows as much as one that saw it all.

tests/tools/training/expert.h makes the same clues in C. A change here needs the same change there,
and new training.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from math import sqrt
from operator import mul
from typing import NamedTuple

from carats import events
from carats.cards import Card
from carats.items import COLOURS, GOLD, GOLD_VALUE, MAX_ITEMS, NOTHING, VALUATIONS, Colour, Items
from carats.rules import ROUNDS, Rules
from carats.state import State, Turn, replaced
from carats.strategies import networks
from carats.strategies.networks import Row
from carats.transfers import transferred

_LOT, _BID, _CLOSE, _OTHER = _KINDS_OF_DEED = range(4)
_OFFER_CLUES, _CHOICE_CLUES = 32, 20
_EVEN = (1 / len(VALUATIONS),) * len(VALUATIONS)
_SQUARES = [value**2 for value in VALUATIONS]
_NO_BID = -50  # The worth of the best bid when there is none.


class Terms(NamedTuple):
    """What a transaction card asks of the seller's own colour, and whether its bids are sealed."""

    own_required: int = 0
    own_forbidden: bool = False
    sealed: bool = False

    @staticmethod
    def of(card: Card) -> "Terms":
        own = [clause.gems for clause in card.clauses if clause.whose == "own"]
        return Terms(sum(own), 0 in own, card.sealed)


class Position:
    """A public state as rows: a number for each seat's colour, in seat order, then one for gold."""

    def __init__(self, state: State) -> None:
        self.state, turn = state, state.turn
        self.kinds = (*state.colours, GOLD)
        self.seats, self.seller = len(state.seats), turn.seller
        sold = (turn.seller - state.first_seller) % self.seats + 1
        self.sales_left = (len(ROUNDS) - state.round) * self.seats - sold  # After this one.
        self.holdings = list(map(self.row, state.holdings))
        self.terms = Terms() if turn.card is None else Terms.of(state.rules.deck[turn.card])
        self.lot = self.row(turn.lot)
        self.bids = {seat: self.row(bid) for seat, bid in turn.bids}
        self.can_pay_bank = self.holdings[turn.seller][-1] - turn.lot.gold >= state.bank_fee

    def row(self, by_colour: Sequence[float]) -> Row:
        """Reorder numbers that are indexed by colour, as `Items` is."""
        return [by_colour[colour] for colour in self.kinds]

    def by_colour(self, row: Row) -> Row:
        """Reorder a row so that it is indexed by colour. A colour that is not in play gets 0."""
        numbers = dict(zip(self.kinds, row, strict=True))
        return [numbers.get(colour, 0.0) for colour in COLOURS]

    @cached_property
    def bank_sale(self) -> Row:
        """The items that the seller can expect for the lot from the bag, less the fee."""
        lot, fee = self.state.turn.lot, self.state.bank_fee
        bag = self.state.bank.plus(lot).plus(Items(gold=fee))
        *gems, gold = (count * lot.size / max(bag.size, 1) for count in self.row(bag))
        return [*gems, gold - fee]

    def best_bid(self, prices: Row) -> float:
        """The worth, at these prices, of the best bid on the table."""
        return max([_NO_BID, *(worth(bid, prices) for bid in self.bids.values())])


class Habits(NamedTuple):
    """How a seat seems to play, each from about 0 to 1."""

    aimless: float = 0  # It takes bids at random.
    competitive: float = 0  # It bids to win a good lot, and not just to be rid of bad gems.
    wary: float = 0  # It reads the others much as the network does.
    trusting: float = 0  # It takes offers at face value.


@dataclass(frozen=True)
class Impression:
    """The network's memory of one seat, and its conclusions. Odds go by `VALUATIONS`.

    `guarded_odds` are those that a wary player goes by. `bold_odds` read more into each deed.
    """

    memory: Row = (0.0,) * networks.MEMORY
    guarded_odds: Row = _EVEN
    bold_odds: Row = _EVEN
    habits: Habits = Habits()  # noqa: RUF009 (it is immutable)

    @cached_property
    def estimate(self) -> tuple[float, float]:
        """The mean and the standard deviation of the guarded odds."""
        return mean_and_doubt(self.guarded_odds)

    def after(self, reader: str, clues: Row) -> "Impression":
        """The impression once one more deed has been read."""
        memory, outputs = networks.read_deed(reader, clues, self.memory)
        count = len(VALUATIONS)
        guarded, bold = (networks.chances(outputs[at : at + count]) for at in (0, count))
        return Impression(memory, guarded, bold, Habits(*outputs[2 * count :]))


@dataclass(frozen=True, eq=False)
class Reading:
    """All that has been read so far, by seat. `table` follows the items, the peeks and the turn.

    `said` is how well each seat has spoken of its colour, if it was sincere: by the offers of each
    round, and then by its closes.
    """

    reader: str
    table: State
    impressions: tuple[Impression, ...]
    said: tuple[tuple[float, ...], ...]

    @cached_property
    def prices(self) -> Row:
        """The price of each kind of item to a wary spectator."""
        return [*(impression.estimate[0] for impression in self.impressions), GOLD_VALUE]

    @cached_property
    def face_prices(self) -> Row:
        """The price of each kind of item to a spectator who believes every deed."""
        return [*(face_value(sum(said)) for said in self.said), GOLD_VALUE]


def read(state: State, reader: str = networks.BOTS) -> Reading:
    """Read a game's whole history, with one of the two reading networks."""
    reading = _opening(reader, state.rules, state.colours, state.first_seller)
    for event in state.history:
        reading = _after(reading, event)
    return reading


@lru_cache(maxsize=8)
def _opening(reader: str, rules: Rules, colours: tuple[Colour, ...], first_seller: int) -> Reading:
    seats = len(colours)
    table = State.new(rules, [""] * seats, colours)._replace(first_seller=first_seller)
    return Reading(reader, table, (Impression(),) * seats, ((0.0,) * (len(ROUNDS) + 1),) * seats)


@lru_cache(maxsize=1024)
def _after(reading: Reading, event: events.Event) -> Reading:
    table = _follow(reading.table, event)
    match event:
        case events.LotOffered(seat, _, lot) if lot != NOTHING:
            reading = _after_offer(reading, Position(table), seat, lot)
        case events.BidMade(seat, items):
            reading = _after_offer(reading, Position(reading.table), seat, items)
        case events.Swapped(bid=bid):
            reading = _after_close(reading, bid)
        case events.SoldToBank():
            reading = _after_close(reading, None)
        case events.OptionDecided(seat, option, taken):
            deal = option.gets.minus(option.gives)
            reading = _after_choice(reading, seat, deal if taken else NOTHING, deal)
        case events.ClaimDecided(seat, received, shed):
            colour = table.colours[seat]
            own = Items.of([colour] * min(received[colour], reading.table.insurance[seat]))
            reading = _after_choice(reading, seat, NOTHING.minus(shed), NOTHING.minus(own))
    return Reading(reading.reader, table, reading.impressions, reading.said)


def _follow(table: State, event: events.Event) -> State:
    """Bring up to date the parts of a state that the clues use."""
    table, turn = transferred(table, event), table.turn
    match event:
        case events.RoundBegan(number):
            return table._replace(round=number)
        case events.TurnBegan(seat):
            return table._replace(turn=Turn(seat))
        case events.LotOffered(seat, card, lot):
            return table._replace(turn=Turn(seat, card=card, lot=lot))
        case events.BidMade(seat, items):
            return table._replace(turn=turn._replace(bids=(*turn.bids, (seat, items))))
        case events.Left(seat):
            bids = tuple(bid for bid in turn.bids if bid[0] != seat)
            insurance = replaced(table.insurance, seat, 0)
            return table._replace(turn=turn._replace(bids=bids), insurance=insurance)
        case events.Peeked(seat, target):
            return table._replace(peeks=(*table.peeks, (seat, target)))
        case events.Insured(seat, size):
            return table._replace(insurance=replaced(table.insurance, seat, size))
        case events.ClaimDecided(seat, _, shed) if shed != NOTHING:
            return table._replace(insurance=replaced(table.insurance, seat, 0))
    return table


def _after_offer(reading: Reading, position: Position, seat: int, offer: Items) -> Reading:
    items, is_lot = position.row(offer), seat == position.seller
    clues = partial(_offer_clues, reading, position, seat, items)
    reading = _after_deed(reading, position, _LOT if is_lot else _BID, seat, clues)
    # To give a colour away by choice speaks ill of it, and to keep it back speaks well.
    terms = position.terms if is_lot else Terms()
    required = min(terms.own_required, items[seat])
    given = items[seat] - required
    could_give = min(position.holdings[seat][seat], MAX_ITEMS) > required
    said = 0.4 - 0.6 * (given > 0) - 0.12 * given if could_give and not terms.own_forbidden else 0
    return _having_said(reading, seat, position.state.round, said)


def _after_close(reading: Reading, bid: Items | None) -> Reading:
    """Read the seller's choice of this bid, or with None, of the bank."""
    position = Position(reading.table)
    seller, bids = position.seller, list(position.bids.values())
    taken = position.bank_sale if bid is None else position.row(bid)
    choices = [*bids, position.bank_sale if position.can_pay_bank else taken]
    clues = partial(_choice_clues, reading, taken, choices, bid is None)
    reading = _after_deed(reading, position, _CLOSE, seller, clues)
    # To take more of one's own colour than the average bid holds speaks well of it.
    usual = sum(bid[seller] for bid in bids) / max(1, len(bids))
    return _having_said(reading, seller, len(ROUNDS), (taken[seller] - usual) / 2)


def _after_choice(reading: Reading, seat: int, change: Items, other: Items) -> Reading:
    """Read a seat's choice of this change to its holdings, over the other one or none."""
    position = Position(reading.table)
    choices = [position.row(each) for each in (change, other, NOTHING)]
    clues = partial(_choice_clues, reading, choices[0], choices, False)
    return _after_deed(reading, position, _OTHER, seat, clues)


def _after_deed(
    reading: Reading, position: Position, kind: int, seat: int, clues: Callable[[int], Row]
) -> Reading:
    """Read a deed for what it betrays of each card that its seat has seen, by the card's owner."""
    impressions, state = reading.impressions, position.state
    peeked = {owner for who, owner in state.peeks if who == seat}
    for owner in (seat, *peeked):
        setting = [
            *(state.round == number for number in range(len(ROUNDS))),
            *(kind == other for other in _KINDS_OF_DEED),
            position.seats / 2 - 2,
            position.sales_left / (len(ROUNDS) * position.seats),
            owner != seat,
            reading.prices[owner] / 15,
            reading.face_prices[owner] / 20,
            squashed(position.holdings[seat][owner] - 5, 5),
            len(peeked),
            state.insurance[seat] / 2,
        ]
        impression = impressions[owner].after(reading.reader, [*setting, *clues(owner)])
        impressions = replaced(impressions, owner, impression)
    return Reading(reading.reader, reading.table, impressions, reading.said)


def _having_said(reading: Reading, seat: int, place: int, more: float) -> Reading:
    said = replaced(reading.said[seat], place, reading.said[seat][place] + more)
    return Reading(
        reading.reader, reading.table, reading.impressions, replaced(reading.said, seat, said)
    )


def _offer_clues(reading: Reading, position: Position, seat: int, items: Row, owner: int) -> Row:
    """What a seat's lot or bid shows about the owner's card. Worths leave that colour out."""
    seller, lot, held = position.seller, position.lot, position.holdings[seat]
    terms = position.terms if seat == owner == seller else Terms()
    prices, face_prices = (priced(row, owner, 0) for row in (reading.prices, reading.face_prices))
    given, size, rest = items[owner], sum(items), worth(items, prices)
    required = min(terms.own_required, given)
    others = (prices[other] for other in range(position.seats) if other != owner and held[other])
    clues = [
        *(given > count for count in range(MAX_ITEMS)),
        required / 2,
        given > required,
        terms.own_forbidden,
        min(held[owner], MAX_ITEMS) / 5,
        given == held[owner],
        held[owner] == 0,
        size / 5,
        size == 1,
        size == MAX_ITEMS,
        sum(count > 0 for count in items) / 3,
        items[-1] / 2,
        items[-1] > 0,
        held[-1] > 0,
        rest / 40,
        worth(items, face_prices) / 40,
        position.terms.sealed,
        min([GOLD_VALUE, *others]) / 15,
    ]
    if seat != seller:
        sees_bids = position.bids and not position.terms.sealed
        clues += [
            items[seller] / 3,
            items[seller] * reading.prices[seller] / 40,
            lot[owner] / 3,
            lot[owner] > 0,
            lot[owner] * items[-1] / 4,
            lot[owner] * rest / 80,
            lot[seller] / 3,
            worth(lot, prices) / 40,
            worth(lot, face_prices) / 40,
            squashed(position.best_bid(reading.prices), 30) if sees_bids else 0,
        ]
    return [*clues, *[0] * (_OFFER_CLUES + _CHOICE_CLUES - len(clues))]


def _choice_clues(
    reading: Reading, taken: Row, choices: Sequence[Row], is_bank: bool, owner: int
) -> Row:
    """What a choice shows about the owner's card: mainly, the points it gave up for each card.

    Offers are cheap to fake, but a choice that misleads has to be paid for.
    """

    def regrets(prices: Row, cards: Row) -> Row:
        prices = priced(prices, owner, 0)
        own = worth(taken, prices)
        gains = [(other[owner] - taken[owner], worth(other, prices) - own) for other in choices]
        return [2 * squashed(max(gems * card + rest for gems, rest in gains), 15) for card in cards]

    return [
        *[0] * _OFFER_CLUES,
        is_bank,
        taken[owner] / 3,
        max(choice[owner] for choice in choices) / 3,
        min(choice[owner] for choice in choices) / 3,
        sum(taken) / 5,
        *regrets([*[0] * len(reading.said), GOLD_VALUE], (-25, -10, 0, 10, 25)),
        *regrets(reading.prices, VALUATIONS[::2]),
        *regrets(reading.face_prices, (-15, 0, 15)),
    ]


def face_value(said: float) -> float:
    """The price of a colour to someone who believes that this much has been said for it."""
    return max(VALUATIONS) * squashed(said, 1)


def mean_and_doubt(weights: Row) -> tuple[float, float]:
    """The expected valuation and its standard deviation, from a weight for each valuation."""
    total = sum(weights)
    mean = worth(weights, VALUATIONS) / total
    return mean, sqrt(max(0.0, worth(weights, _SQUARES) / total - mean**2))


def worth(items: Row, prices: Row) -> float:
    total: float = sum(map(mul, items, prices))
    return total


def priced(prices: Row, seat: int, price: float) -> Row:
    """Copy the prices, with another price for one seat's colour."""
    return [*prices[:seat], price, *prices[seat + 1 :]]


def squashed(number: float, half: float) -> float:
    """Map any number to between -1 and 1, and `half` to 0.5."""
    return number / (abs(number) + half)
