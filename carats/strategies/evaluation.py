"""Scores each legal move of one seat, in points.

A score starts from a plain estimate, such as a bid's profit times its chance of being taken. The
playing network then corrects the terms of that estimate, for what a move gives away, whom it helps
and what it leaves for later. `traders` draws a move from the scores, and `advice` explains one.

The small constants here scale the network's inputs and outputs. tests/tools/training/expert.h has
the same ones in C, so a change here needs the same change there, and new training.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import exp, tanh
from operator import getitem, mul
from typing import NamedTuple

from carats import deck_odds
from carats.errors import IllegalMove
from carats.extensions import ratings
from carats.items import COLOURS, GOLD_VALUE, MAX_ITEMS, VALUATIONS, Colour, Items
from carats.messages import Message
from carats.moves import Accept, Bid, Claim, Decline, Insure, Move, Offer, Peek, Rate, TakeOption
from carats.rules import ROUNDS
from carats.state import Phase, State
from carats.strategies import networks
from carats.strategies.networks import Row
from carats.strategies.reading import (
    Position,
    Terms,
    face_value,
    mean_and_doubt,
    priced,
    read,
    squashed,
    worth,
)
from carats.view import View, unseen_values

_BIDDING = (Phase.SEALED_BIDS, Phase.OPEN_BID)
_DECISIONS = ((Phase.OPTION,), (Phase.LOT,), _BIDDING, (Phase.CLOSE,), (Phase.CLAIM,))
_COLOUR_FEATURES = 41
_HIGHEST_FEE = 6  # The most that training saw. The network is shown a higher fee as this one.


class Character(NamedTuple):
    """How one bot departs from the network's own play. The default departs in nothing."""

    temperature: float = 1.0  # A move that scores this much more is e times as likely.
    wary: float = 1.0  # The weight that it gives to the reading network's price for a colour.
    trust: float = 0.0  # The weight that it gives to deeds at face value.
    bluff: Row = (0.0, 0.0, 0.0)  # By round, the points it would pay to belie its card in an offer.


class _Scenario(NamedTuple):
    """One way that a sale may go: a bundle whose appeal tops the threshold makes a profit."""

    appeal: Row  # Prices.
    threshold: float
    cost: Row  # Prices. The profit is `gain` less the bundle's cost.
    gain: float


class Outlook:
    """One seat's picture of the game at one decision. Its rows are like those of `Position`."""

    def __init__(self, view: View, character: Character, evidence: Sequence[Row] = ()) -> None:
        """`evidence`, a weight for each seat and valuation, replaces the reading's guarded odds."""
        self.view, self.state, self.character = view, view.state, character
        self.position, self.reading = Position(view.state), read(view.state)
        evidence = evidence or [seen.guarded_odds for seen in self.reading.impressions]
        self._weights = card_weights(view.state, view.known, evidence)
        means, doubts = zip(*map(mean_and_doubt, self._weights), strict=True)
        values = [
            character.wary * mean + face_value(character.trust * sum(said)) if doubt else mean
            for mean, doubt, said in zip(means, doubts, self.reading.said, strict=True)
        ]
        self.values: Row = [*values, GOLD_VALUE]
        self._doubts: Row = [*doubts, 0]
        others = set(self.state.in_play) - {view.seat, self.position.seller}
        self._unseen_rivals = others - set(self.position.bids)

    @cached_property
    def values_by_colour(self) -> Row:
        """The points that this seat expects each kind of item to be worth, indexed by colour."""
        return self.position.by_colour(self.values)

    def worth(self, items: Items) -> float:
        """The points that this seat expects the items to be worth at the end."""
        return worth(self.position.row(items), self.values)

    def scores(self) -> dict[Move, float]:
        """Score each legal move. Raises `IllegalMove` unless it is this seat's move."""
        if not self.view.legal_moves:
            raise IllegalMove(Message("it is not your move"))
        if self.state.phase is Phase.LOT:
            return self._score_lots()
        if self.state.phase in _BIDDING:
            bids = [move for move in self.view.legal_moves if isinstance(move, Bid)]
            scores = self._score_bundles([bid.items for bid in bids], self._bid_scenarios())
            return dict(zip(bids, scores, strict=True))
        return {move: self._score_choice(move) for move in self.view.legal_moves}

    def insured_gain(self, received: Row, prices: Row, kept: float | None = None) -> float:
        """The points that our insurance card would save on these items, less `kept` a gem."""
        seat, turn = self.view.seat, self.state.turn
        size = self.state.insurance[seat]
        if not size or (seat == turn.seller and turn.insured):
            return 0.0
        each = [prices[gem] for gem in self.state.seats for _ in range(int(received[gem]))]
        saved = -sum(price for price in sorted(each)[:size] if price < 0)
        return max(0.0, saved - size * (self._kept_value(self.values) if kept is None else kept))

    def _kept_value(self, values: Row) -> float:
        """Estimate the points that an unused insurance card will save later, for each gem."""
        rounds_left = self.position.sales_left / self.position.seats
        return max(0.0, -min(values)) / 2 * min(1.0, rounds_left)

    # Lots and bids

    def _score_lots(self) -> dict[Move, float]:
        view, (*colours, table) = self.view, self._outputs
        offers = [move for move in view.legal_moves if isinstance(move, Offer)]
        lots, free = list({offer.lot: None for offer in offers}), [0.0] * len(colours)
        scenarios = [_Scenario(self.reading.prices, level, free, 0) for level in (-20, 0, 20)]
        by_lot = dict(zip(lots, self._score_bundles(lots, scenarios), strict=True))
        terms = {card: Terms.of(self.state.rules.deck[card]) for card in view.hand}
        liking = {card: worth([*t, t.own_required > 0], table[7:11]) for card, t in terms.items()}
        scores: dict[Move, float] = {}
        for offer in offers:
            has_extra = offer.lot[view.colour] > terms[offer.card].own_required
            scores[offer] = by_lot[offer.lot] + 3 * (liking[offer.card] + has_extra * table[11])
        # After a peek or insurance the seller still puts up a lot, so these add to the best one.
        best = max(scores.values())
        for move in view.legal_moves:
            if isinstance(move, Peek):
                scores[move] = best + self._peek_gain(move.seat)
            elif isinstance(move, Insure):
                # The seat's own colour is left out, since insuring against it does not pay.
                saving = 0.9 * self._kept_value(priced(self.values, view.seat, 0))
                scores[move] = best + move.size * (saving - GOLD_VALUE)
        return scores

    def _peek_gain(self, seat: int) -> float:
        fee, doubt = GOLD_VALUE * self.state.peek_fee, self._doubts[seat]
        if not doubt:
            return -fee - 100  # Seeing a card again tells nothing, so not even a free peek is made.
        return min(self.position.sales_left, 8) * doubt / 6 + 10 * self._outputs[seat][11] - fee

    def _bid_scenarios(self) -> list[_Scenario]:
        """Foresee the sale with the seller's card low, middling and high.

        A bid is taken more often when the seller's card makes it a bad bargain, and this counts.
        """
        position, reading, seller = self.position, self.reading, self.position.seller
        habits = [impression.habits for impression in reading.impressions]
        theirs = list(self.values)
        for owner in self.state.seats:
            if (seller, owner) not in self.state.peeks:
                theirs[owner] = habits[seller].wary * reading.prices[owner]
                theirs[owner] += habits[seller].trusting * reading.face_prices[owner]
        scenarios = []
        for deviations in (-1.2, 0, 1.2):
            card = self.values[seller] + deviations * self._doubts[seller]
            appeal, cost = priced(theirs, seller, card), priced(self.values, seller, card)
            rivals = [worth(bid, appeal) for bid in position.bids.values()]
            rivals.append(worth(position.bank_sale, appeal) if position.can_pay_bank else -100)
            for seat in self._unseen_rivals:
                keenness = 0.7 * habits[seat].competitive
                rivals.append(keenness * worth(position.lot, appeal) + max(card, 0) / 2)
            gain = worth(position.lot, cost) + self.insured_gain(position.lot, cost)
            scenarios.append(_Scenario(appeal, max(rivals), cost, gain))
        return scenarios

    def _score_bundles(self, bundles: Sequence[Items], scenarios: Sequence[_Scenario]) -> Row:
        """Score lots or bids: points for each item, and the mean profit over the scenarios."""
        (*colours, table), is_bid = self._outputs, self.state.phase in _BIDDING
        urge = self.character.bluff[self.state.round] * squashed(self.view.valuation, 5)
        by_count = [[0.0]] * len(COLOURS)
        for colour, outputs, value in zip(self.position.kinds, colours, self.values, strict=True):
            steps = [2 * step - (0.05 if is_bid else 0.4) * value for step in outputs[:MAX_ITEMS]]
            if colour == self.view.colour:
                steps = [step + (urge / 3 if n else urge) for n, step in enumerate(steps)]
            by_count[colour] = list(accumulate(steps, initial=0.0))
        scores = [sum(map(getitem, by_count, bundle)) for bundle in bundles]
        blur = 5 if is_bid and not self._unseen_rivals else 10
        sharpness = exp(min(3, max(-3, table[6] / 2))) / blur / 2
        for number, scenario in enumerate(scenarios):
            threshold = scenario.threshold + 10 * table[number]
            gain = scenario.gain + 10 * table[3 + number]
            appeals = self._worths(bundles, self._corrected(scenario.appeal, 5 + number))
            costs = self._worths(bundles, self._corrected(scenario.cost, 8 + number))
            share = 0.5 / len(scenarios)
            scores = [
                score + share * (1 + tanh(sharpness * (appeal - threshold))) * (gain - cost)
                for score, appeal, cost in zip(scores, appeals, costs, strict=True)
            ]
        return scores

    def _worths(self, bundles: Sequence[Items], prices: Row) -> Row:
        """The worth of each bundle. Spelling out the sum makes it twice as quick."""
        a, b, c, d, e, f, g = self.position.by_colour(prices)
        return [
            a * red + b * blue + c * green + d * black + e * white + f * purple + g * gold
            for red, blue, green, black, white, purple, gold in bundles
        ]

    def _corrected(self, prices: Row, output: int) -> Row:
        """The prices, each with the correction that this output of the network gives it."""
        return [price + 3 * row[output] for price, row in zip(prices, self._outputs, strict=False)]

    # Closes, options, claims and grids

    def _score_choice(self, move: Move) -> float:
        state, position = self.state, self.position
        match move:
            case Rate(grid):
                seats = map(state.colours.index, grid)
                return ratings.BONUS * sum(self._places[seat][n] for n, seat in enumerate(seats))
            case Claim(gems):
                return -self.worth(gems)
            case Decline() if state.phase is Phase.CLAIM:
                size = state.insurance[self.view.seat]
                return size * (self._kept_value(self.values) + 3 * self._outputs[-1][1])
            case Decline():
                return 0.0
            case TakeOption() if option := state.turn.option:
                deal = position.row(option.gets.minus(option.gives))
                return worth(deal, self._corrected(self.values, 2)) + 3 * self._outputs[-1][0]
            case Accept(seat):
                bid = position.bids[seat]
                extra = 6 * self._outputs[seat][1] + self.insured_gain(bid, self.values)
                return worth(bid, self._corrected(self.values, 0)) + extra
        return worth(position.bank_sale, self._corrected(self.values, 0)) + 6 * self._outputs[-2][1]

    @cached_property
    def _places(self) -> list[list[float]]:
        return deck_odds.by_place(self._weights)

    # The playing network

    @cached_property
    def _outputs(self) -> list[Row]:
        """The network's corrections: a row for each colour, one for gold, and one for the table."""
        me, phase = self.view.seat, self.state.phase
        scores = [worth(held, self.values) for held in self.position.holdings]
        leads = [2 * squashed(score - scores[me], 100) for score in scores]
        colours = [
            [*self._item_features(seat), *self._owner_features(seat, leads[seat])]
            for seat in self.state.seats
        ]
        gold = self._item_features(self.position.seats)
        colours.append([*gold, *[0] * (_COLOUR_FEATURES - len(gold))])
        table = self._table_features(max(leads[:me] + leads[me + 1 :]))
        head = "lot" if phase is Phase.LOT else "bid" if phase in _BIDDING else "choice"
        return networks.judge(head, colours, table, me, self.position.seller)

    def _item_features(self, kind: int) -> Row:
        position, value, lot = self.position, self.values[kind], self.position.lot[kind]
        held = position.holdings[self.view.seat][kind]
        others = (sum(row[kind] for row in position.holdings) - held) / (position.seats - 1)
        return [
            kind == self.view.seat,
            kind == position.seller,
            kind == position.seats,
            value / 12,
            self._doubts[kind] / 12,
            self.reading.prices[kind] / 12,
            self.reading.face_prices[kind] / 15,
            min(held, MAX_ITEMS) / 3 - 1,
            2 * squashed(held - 5, 5),
            held == 0,
            lot / 2,
            lot * value / 40,
            squashed(position.holdings[position.seller][kind] - 5, 5),
            sum(bid[kind] for bid in position.bids.values()) / 4,
            2 * squashed(others - 5, 5),
        ]

    def _owner_features(self, owner: int, lead: float) -> Row:
        position, impression = self.position, self.reading.impressions[owner]
        me, seller, seats = self.view.seat, position.seller, position.seats
        held, bid = position.holdings[owner], position.bids.get(owner, [0] * (seats + 1))
        wait = (owner - seller - 1) % seats
        return [
            worth(impression.bold_odds, VALUATIONS) / 12,
            impression.estimate[1] / 12,
            *impression.habits,
            *(squashed(said, 1) for said in self.reading.said[owner]),
            *(2 * squashed(held[kind] - 5, 5) for kind in (owner, -1, me, seller)),
            (owner, me) in self.state.peeks,
            (seller, owner) in self.state.peeks,
            wait / seats,
            (position.sales_left - wait + seats - 1) // seats / 2,  # Its sales to come.
            self.state.insurance[owner] / 2,
            lead,
            owner in position.bids,
            worth(bid, self.values) / 40,
            worth(bid, priced(self.reading.prices, seller, 0)) / 40,
            *(bid[kind] / 2 for kind in (seller, owner, -1)),
        ]

    def _table_features(self, best_lead: float) -> Row:
        state, position, values, me = self.state, self.position, self.values, self.view.seat
        prices, seats = self.reading.prices, position.seats
        hand = [Terms.of(state.rules.deck[card]) for card in self.view.hand]
        return [
            *(state.phase in phases for phases in _DECISIONS),
            *(state.round == number for number in range(len(ROUNDS))),
            2 * position.sales_left / (len(ROUNDS) * seats) - 1,
            1 / (1 + position.sales_left),
            seats / 2 - 2,
            *(min(fee, _HIGHEST_FEE) / 2 - 1.5 for fee in (state.peek_fee, state.bank_fee)),
            position.terms.sealed,
            "insurance" in state.rules.extensions,
            state.turn.insured,
            state.insurance[me] / 2,
            min(sum(terms.own_required for terms in hand), 8) / 3,
            sum(terms.own_forbidden for terms in hand),
            best_lead,
            (me - position.seller - 1) % seats / seats,
            len(self._unseen_rivals) / 2,
            sum(position.lot) / 5,
            *(worth(position.lot, row) / 40 for row in (values, prices, self.reading.face_prices)),
            position.can_pay_bank,
            squashed(worth(position.bank_sale, prices), 40),
            *(squashed(position.best_bid(row), 30) for row in (prices, values)),
            self.insured_gain(position.lot, values, kept=0) / 30,
            *(value / 15 for value in (min(values[:-1]), max(values[:-1]), values[me])),
        ]


def card_weights(state: State, known: Mapping[Colour, int], evidence: Sequence[Row]) -> list[Row]:
    """For each seat's card, keep the evidence for just the valuations that it can still have."""
    unseen = unseen_values(state, known)
    possible = [float(value in unseen) for value in VALUATIONS]
    rows: list[Row] = []
    for seat, colour in enumerate(state.colours):
        if colour in known:
            rows.append([float(value == known[colour]) for value in VALUATIONS])
        elif seat in state.left and not any((who, seat) in state.peeks for who in state.in_play):
            rows.append(possible)  # The card will be drawn afresh, whatever the seat did.
        else:
            rows.append(list(map(mul, evidence[seat], possible)))
    return rows
