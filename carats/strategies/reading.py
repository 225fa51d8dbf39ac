"""All that can be read from the public record: each colour's impression, each seat's habits.

A reading holds no secret and never changes, so the bots of one process share the work of making it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import exp
from operator import mul

from carats import bundles, events, legal
from carats.items import COLOURS, GOLD, GOLD_VALUE, MAX_ITEMS, NOTHING, Colour, Items
from carats.rules import Rules
from carats.state import State, replaced
from carats.strategies import impression, signals
from carats.strategies.impression import Impression
from carats.transfers import transferred

_BIDS_REMEMBERED = 4
_HEED_PRIOR = 0.5
_HEED_SCALE = 12.0  # A colour thought this much poorer is e times as likely to be parted with.
# Likelihood ratios for heed, from the number of other colours in a large bid.
_ONE_COLOUR, _EACH_FURTHER_COLOUR = 1.7, 0.5
# At the table's prices, the usual bid is this, plus this share of the lot.
_USUAL_BID, _USUAL_SHARE = -10.0, 0.4
# The points that a chooser may overlook: more for one whose prices we can only estimate.
_HEEDLESS_BLUR, _HEEDFUL_BLUR = 10.0, 17.0

# The expected change in a seat's holdings, by colour.
Outcome = Sequence[float]


@dataclass(frozen=True, eq=False)
class Reading:
    """Tuples are in seat order. `table` follows the holdings, the bag, the peeks and the turn."""

    table: State
    impressions: tuple[Impression, ...]
    heed: tuple[float, ...]  # The chance that a seat acts on what others have shown.
    past_bids: tuple[tuple[tuple[Items, float], ...], ...]  # Each with its lot's worth.

    def opinions(self) -> list[float]:
        """Prices at face value, indexed by colour."""
        prices = [0.0] * len(COLOURS)
        prices[GOLD] = GOLD_VALUE
        for colour, seen in zip(self.table.colours, self.impressions, strict=True):
            prices[colour] = seen.opinion
        return prices


def read(state: State) -> Reading:
    reading = _opening(state.rules, state.colours)
    for event in state.history:
        reading = _after(reading, event)
    return reading


def bank_sale(state: State) -> Outcome:
    """What the seller can expect for the lot from the bag, less the fee."""
    bag = state.bank.plus(state.turn.lot).plus(Items(gold=state.bank_fee))
    outcome = [count * state.turn.lot.size / bag.size for count in bag]
    outcome[GOLD] -= state.bank_fee
    return outcome


def closings(state: State) -> list[Outcome]:
    """What the seller may take for the lot: each bid, and then the bank if it can be paid."""
    bids: list[Outcome] = [bid for _, bid in state.turn.bids]
    return [*bids, bank_sale(state)] if legal.can_pay_bank(state) else bids


def opinion_after_choice(
    reading: Reading, seat: int, outcomes: Sequence[Outcome], chosen: int
) -> float:
    return _learn_from_choice(reading, seat, outcomes, chosen).impressions[seat].opinion


def _choice_signals(
    reading: Reading, seat: int, outcomes: Sequence[Outcome], chosen: int
) -> tuple[signals.Row, signals.Row]:
    """What a choice says of the chooser's colour: if it ignores the table, and if it heeds it."""
    colour, opinions = reading.table.colours[seat], reading.opinions()
    opinions[colour] = 0
    heedless = [(outcome[colour], outcome[GOLD] * GOLD_VALUE) for outcome in outcomes]
    heedful = [(outcome[colour], sum(map(mul, outcome, opinions))) for outcome in outcomes]
    return (
        signals.of_choice(heedless, chosen, _HEEDLESS_BLUR),
        signals.of_choice(heedful, chosen, _HEEDFUL_BLUR),
    )


@lru_cache(maxsize=8)
def _opening(rules: Rules, colours: tuple[Colour, ...]) -> Reading:
    seats = len(colours)
    table = State.new(rules, [""] * seats, colours)
    return Reading(table, (impression.blank(),) * seats, (_HEED_PRIOR,) * seats, ((),) * seats)


@lru_cache(maxsize=1024)
def _after(reading: Reading, event: events.Event) -> Reading:
    return replace(_learn(reading, event), table=_follow(reading.table, event))


def _follow(table: State, event: events.Event) -> State:
    table, turn = transferred(table, event), table.turn
    match event:
        case events.RoundBegan(number):
            return table._replace(round=number)
        case events.LotOffered(seat, card, lot):
            return table._replace(turn=turn._replace(seller=seat, card=card, lot=lot, bids=()))
        case events.BidMade(seat, items):
            return table._replace(turn=turn._replace(bids=(*turn.bids, (seat, items))))
        case events.Left(seat):
            bids = tuple(bid for bid in turn.bids if bid[0] != seat)
            return table._replace(turn=turn._replace(bids=bids))
        case events.Peeked(seat, target):
            return table._replace(peeks=(*table.peeks, (seat, target)))
        case events.Insured(seat, size):
            return table._replace(insurance=replaced(table.insurance, seat, size))
    return table


def _learn(reading: Reading, event: events.Event) -> Reading:
    table, impressions = reading.table, reading.impressions
    match event:
        case events.TurnBegan():
            seats = len(impressions)
            return replace(reading, impressions=tuple(i.a_turn_later(seats) for i in impressions))
        case events.SpareTurned(valuation):
            return replace(reading, impressions=tuple(i.without(valuation) for i in impressions))
        case events.LotOffered(seat, card, lot) if lot != NOTHING:
            return _learn_from_lot(reading, seat, card, lot)
        case events.BidMade(seat, items):
            return _learn_from_bid(reading, seat, items)
        case events.Swapped(seat, buyer):
            chosen = list(dict(table.turn.bids)).index(buyer)
            return _learn_from_choice(reading, seat, closings(table), chosen)
        case events.SoldToBank(seat):
            return _learn_from_choice(reading, seat, closings(table), len(table.turn.bids))
        case events.OptionDecided(seat, option, taken):
            deal = option.gets.minus(option.gives)
            return _learn_from_choice(reading, seat, [NOTHING, deal], int(taken))
        case events.ClaimDecided(seat, received, shed):
            parts = bundles.within(received.gems)
            sheds = [NOTHING, *(gems for gems in parts if gems.size <= table.insurance[seat])]
            outcomes = [NOTHING.minus(gems) for gems in sheds]
            return _learn_from_choice(reading, seat, outcomes, sheds.index(shed))
    return reading


def _cards_seen(reading: Reading, seat: int) -> set[int]:
    return {seat, *(target for who, target in reading.table.peeks if who == seat)}


def _signalled(reading: Reading, owner: int, signal: signals.Tempers) -> Reading:
    after = reading.impressions[owner].after(signal)
    return replace(reading, impressions=replaced(reading.impressions, owner, after))


def _offered(reading: Reading, seat: int, owner: int, given: int, could_give: int) -> Reading:
    if not could_give:
        return reading
    signal = signals.of_offer(given, could_give)
    return _signalled(reading, owner, signal if owner == seat else signals.second_hand(signal))


def _learn_from_lot(reading: Reading, seat: int, card: int, lot: Items) -> Reading:
    table = reading.table
    _, possible = table.condition(card, seat).closest(table.holdings[seat])
    lots = list(possible)
    for owner in sorted(_cards_seen(reading, seat)):
        colour = table.colours[owner]
        counts = [other[colour] for other in lots]
        least = min(counts)
        reading = _offered(reading, seat, owner, lot[colour] - least, max(counts) - least)
    return reading


def _learn_from_bid(reading: Reading, seat: int, bid: Items) -> Reading:
    table, opinions = reading.table, reading.opinions()
    past = (*reading.past_bids[seat], (bid, table.turn.lot.worth(opinions)))[-_BIDS_REMEMBERED:]
    heed = _revised(reading.heed[seat], _heed_shown(table, seat, bid, opinions))
    reading = replace(
        reading,
        past_bids=replaced(reading.past_bids, seat, past),
        heed=replaced(reading.heed, seat, heed),
    )
    for owner in sorted(_cards_seen(reading, seat)):
        colour = table.colours[owner]
        could_give = min(MAX_ITEMS, table.holdings[seat][colour])
        reading = _offered(reading, seat, owner, bid[colour], could_give)
    if table.holdings[seat].gold:
        jumbled = bid.gold > 0 and len(set(bid.gems.each())) > 1
        reading = _signalled(reading, seat, signals.of_tidiness(jumbled=jumbled))
    own = table.colours[seat]
    if not (gems := table.turn.lot[own]):
        return reading
    surplus = bid.worth(opinions) - _USUAL_BID - _USUAL_SHARE * table.turn.lot.worth(opinions)
    return _signalled(reading, seat, signals.of_generosity(surplus, gems, opinions[own]))


def _heed_shown(table: State, seat: int, bid: Items, opinions: list[float]) -> float:
    """A likelihood ratio: whoever heeds the table tends to part with what it thinks poor."""
    held, own = table.holdings[seat], table.colours[seat]
    others = [colour for colour in table.colours if held[colour] and colour != own]
    given = sum(bid[colour] for colour in others)
    if not given:
        return 1.0
    usual = sum(exp(-opinions[colour] / _HEED_SCALE) for colour in others) / len(others)
    price = sum(bid[colour] * opinions[colour] for colour in others) / given
    ratio = 0.4 + 0.6 * exp(-price / _HEED_SCALE) / usual
    if given >= 3 and len(others) > 1:
        # And a large bid that mixes colours is the mark of one who thinks them all alike.
        further = sum(bid[colour] > 0 for colour in others) - 1
        ratio *= _ONE_COLOUR * _EACH_FURTHER_COLOUR**further
    return ratio


def _learn_from_choice(
    reading: Reading, seat: int, outcomes: Sequence[Outcome], chosen: int
) -> Reading:
    heedless, heedful = _choice_signals(reading, seat, outcomes, chosen)
    heed, before = reading.heed[seat], reading.impressions[seat]
    odds = before.odds(wary=True)
    ratio = sum(map(mul, odds, heedful)) / sum(map(mul, odds, heedless))
    row = [heed * yes + (1 - heed) * no for yes, no in zip(heedful, heedless, strict=True)]
    reading = replace(reading, heed=replaced(reading.heed, seat, _revised(heed, ratio)))
    return _signalled(reading, seat, signals.with_a_price(row, len(outcomes)))


def _revised(chance: float, likelihood_ratio: float) -> float:
    revised = chance * likelihood_ratio / (chance * likelihood_ratio + 1 - chance)
    return min(0.98, max(0.02, revised))
