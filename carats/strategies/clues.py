"""What one lot, bid or close shows of the seat that made it: the reading network's inputs."""

from collections.abc import Sequence
from typing import NamedTuple

from carats.items import GOLD_VALUE, MAX_ITEMS
from carats.rules import ROUNDS
from carats.state import replaced
from carats.strategies.position import Position, Row, largest, priced, smaller, squashed, worth

OFFER_CLUES, CLOSE_CLUES, SETTING_CLUES = 25, 19, 9
_TRIED_VALUATIONS = (-25, -10, 0, 10, 25)
_FACE_VALUE_LIMIT = 30


class Tally(NamedTuple):
    """What a seat's deeds say of its colour if they are sincere. Above 0 is good."""

    offers: tuple[float, ...] = (0.0,) * len(ROUNDS)
    closes: float = 0.0
    hearsay: float = 0.0  # From the offers of those who have peeked at the card.

    def price(self, trust: Row, trust_in_closes: float) -> float:
        """The colour's price to someone who gives each round's offers this weight."""
        evidence = worth(self.offers, trust) + trust_in_closes * self.closes
        return _FACE_VALUE_LIMIT * squashed(evidence, 1)

    @property
    def face_value(self) -> float:
        return self.price((1, 1, 1), 1)


class Opinions(NamedTuple):
    """The prices that the public record suggests: to the reading network, and at face value."""

    wary: Row
    trusting: Row


def tally_offer(tallies: Sequence[Tally], position: Position, seat: int, items: Row) -> list[Tally]:
    held, after = position.holdings[seat], []
    for owner, tally in enumerate(tallies):
        if owner == seat:
            said = said_by(*_own_gems(position, seat, items))
            offers = replaced(tally.offers, position.round, tally.offers[position.round] + said)
            after.append(Tally(offers, tally.closes, tally.hearsay))
        else:
            heard = position.peeked[seat][owner] * said_by(items[owner], held[owner])
            after.append(Tally(tally.offers, tally.closes, tally.hearsay + heard))
    return after


def tally_close(tally: Tally, position: Position, taken: Row) -> Tally:
    """To take more of one's own colour than the average bid holds speaks well of it."""
    seller, bids = position.seller, position.bids.values()
    usual = sum(bid[seller] for bid in bids) / max(1, len(bids))
    return tally._replace(closes=tally.closes + (taken[seller] - usual) / 2)


def said_by(given: float, could_give: float) -> float:
    """To give a colour away speaks ill of it, and to keep it back speaks well."""
    return (could_give > 0) * (0.4 - 0.6 * (given > 0) - 0.12 * given)


def _own_gems(position: Position, seat: int, items: Row) -> tuple[float, float]:
    """The gems of its colour that a seat chose to offer, and the most that it could have."""
    most = smaller(position.holdings[seat][seat], MAX_ITEMS)
    if seat != position.seller:
        return items[seat], most
    required = smaller(position.terms.own_required, items[seat])
    return items[seat] - required, (most - required) * (1 - position.terms.own_forbidden)


def of_offer(position: Position, opinions: Opinions, tally: Tally, seat: int, items: Row) -> Row:
    """A lot if the seat is the seller, and otherwise a bid."""
    seller, lot, size = position.seller, position.lot, sum(items)
    bidding = seat != seller
    given, could_give = _own_gems(position, seat, items)
    wary, trusting = (priced(prices, seat, 0) for prices in opinions)
    sweeteners = items[-1] + bidding * items[seller]
    clues = [
        bidding,
        not bidding,
        given / 3,
        given > 0,
        (given > 0) * (given >= could_give),
        could_give / 5,
        could_give < 1,
        (items[seat] - given) / 3,
        size / 5,
        size == 1,
        size == MAX_ITEMS,
        sum(count > 0 for count in items) / 3,
        items[-1] / 2,
        position.holdings[seat][-1] > 0,
        bidding * items[seller] / 3,
        bidding * items[seller] * wary[seller] / 50,
        worth(items, wary) / 50,
        worth(items, trusting) / 50,
        bidding * lot[seat] / 3,
        bidding * lot[seat] * sweeteners / 6,
        bidding * lot[seat] * worth(items, wary) / 100,
        bidding * lot[seller] / 3,
        bidding * worth(lot, wary) / 50,
        bidding * worth(lot, trusting) / 50,
        position.terms.sealed,
    ]
    return [*clues, *[0] * CLOSE_CLUES, *_setting(position, opinions, tally, seat)]


def of_close(position: Position, opinions: Opinions, tally: Tally, taken: Row, bank: float) -> Row:
    """The costliest clue to fake: how much the choice gave up, for each card that may be held."""
    seller, bids = position.seller, position.bids.values()
    choices = [*bids, position.bank_sale()]
    barred = [*[0] * len(bids), 1000 * (1 - position.can_pay_bank)]

    def regrets(prices: Row, valuations: Row) -> Row:
        prices = priced(prices, seller, 0)
        gains = [
            (choice[seller] - taken[seller], worth(choice, prices) - worth(taken, prices) - bar)
            for choice, bar in zip(choices, barred, strict=True)
        ]
        return [
            2 * squashed(largest(gems * value + rest for gems, rest in gains), 15)
            for value in valuations
        ]

    gold_only = [*[0] * len(position.seats), GOLD_VALUE]
    clues = [
        1,
        bank,
        taken[seller] / 3,
        largest(choice[seller] for choice in choices) / 3,
        -largest(-choice[seller] for choice in choices) / 3,
        sum(taken) / 5,
        *regrets(gold_only, _TRIED_VALUATIONS),
        *regrets(opinions.wary, _TRIED_VALUATIONS),
        *regrets(opinions.trusting, (-15, 0, 15)),
    ]
    return [*[0] * OFFER_CLUES, *clues, *_setting(position, opinions, tally, seller)]


def _setting(position: Position, opinions: Opinions, tally: Tally, seat: int) -> Row:
    return [
        *(position.round == number for number in range(len(ROUNDS))),
        len(position.seats) / 2 - 2,
        opinions.trusting[seat] / 20,
        squashed(tally.hearsay, 1),
        sum(position.peeked[seat]),
        sum(peeked[seat] for peeked in position.peeked) / 2,
        squashed(position.holdings[seat][seat] - 5, 5),
    ]
