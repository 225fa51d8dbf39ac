"""All that can be read from the public record, event by event.

A reading holds no secret and never changes, so the bots of one process share the work of making
it, and a bot that is started in the middle of a game knows as much as one that saw it all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from carats import bundles, events
from carats.items import GOLD_VALUE, NOTHING, Colour, Items
from carats.rules import Rules
from carats.state import State, replaced
from carats.strategies import clues
from carats.strategies.clues import Opinions, Tally
from carats.strategies.impression import Impression
from carats.strategies.position import Position, Row, priced, row_of, worth
from carats.transfers import transferred


@dataclass(frozen=True, eq=False)
class Reading:
    """Tuples are in seat order. `table` follows the holdings, the bag, the peeks and the turn."""

    table: State
    impressions: tuple[Impression, ...]
    tallies: Sequence[Tally]

    @cached_property
    def opinions(self) -> Opinions:
        wary = [impression.estimate[0] for impression in self.impressions]
        trusting = [tally.face_value for tally in self.tallies]
        return Opinions([*wary, GOLD_VALUE], [*trusting, GOLD_VALUE])

    @cached_property
    def with_bids(self) -> "Reading":
        """A sale's bids are read together, since each may have been made blind to the others."""
        return _after_offers(self, self.table.turn.bids)


def read(state: State) -> Reading:
    """Without the bids of a sale that is still open: see `with_bids`."""
    reading = _opening(state.rules, state.colours)
    for event in state.history:
        reading = _after(reading, event)
    return reading


@lru_cache(maxsize=8)
def _opening(rules: Rules, colours: tuple[Colour, ...]) -> Reading:
    seats = len(colours)
    table = State.new(rules, [""] * seats, colours)
    return Reading(table, (Impression(),) * seats, (Tally(),) * seats)


@lru_cache(maxsize=1024)
def _after(reading: Reading, event: events.Event) -> Reading:
    table = _follow(reading.table, event)
    match event:
        case events.LotOffered(seat, _, lot) if lot != NOTHING:
            reading = _after_offers(replace(reading, table=table), [(seat, lot)])
        case events.Swapped(bid=bid):
            reading = _after_close(reading.with_bids, row_of(table, bid))
        case events.SoldToBank():
            reading = _after_close(reading.with_bids, None)
        case events.OptionDecided(seat, option, taken):
            deal = option.gets.minus(option.gives)
            reading = _after_choice(reading, seat, [NOTHING, deal], deal if taken else NOTHING)
        case events.ClaimDecided(seat, received, shed):
            parts = bundles.within(received.gems)
            size = reading.table.insurance[seat]
            changes = [NOTHING.minus(gems) for gems in (NOTHING, *parts) if gems.size <= size]
            reading = _after_choice(reading, seat, changes, NOTHING.minus(shed))
    return Reading(table, reading.impressions, reading.tallies)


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
        case events.Swapped() | events.SoldToBank() | events.LotWentHome():
            return table._replace(turn=turn._replace(bids=()))
        case events.Peeked(seat, target):
            return table._replace(peeks=(*table.peeks, (seat, target)))
        case events.Insured(seat, size):
            return table._replace(insurance=replaced(table.insurance, seat, size))
    return table


def _after_offers(reading: Reading, offers: Sequence[tuple[int, Items]]) -> Reading:
    position, impressions, tallies = (
        Position.of(reading.table),
        reading.impressions,
        reading.tallies,
    )
    for seat, offer in offers:
        items = row_of(reading.table, offer)
        shown = clues.of_offer(position, reading.opinions, reading.tallies[seat], seat, items)
        impressions = replaced(impressions, seat, impressions[seat].after_deed(shown))
        tallies = clues.tally_offer(tallies, position, seat, items)
    return Reading(reading.table, impressions, tallies)


def _after_close(reading: Reading, bid: Row | None) -> Reading:
    """With no bid taken, the lot went to the bank."""
    position = Position.of(reading.table)
    seller, taken = position.seller, bid or position.bank_sale()
    tally = reading.tallies[seller]
    shown = clues.of_close(position, reading.opinions, tally, taken, bank=bid is None)
    return Reading(
        reading.table,
        replaced(reading.impressions, seller, reading.impressions[seller].after_deed(shown)),
        replaced(tuple(reading.tallies), seller, clues.tally_close(tally, position, taken)),
    )


def _after_choice(reading: Reading, seat: int, changes: list[Items], chosen: Items) -> Reading:
    others = priced(reading.opinions.wary, seat, 0)
    rows = [row_of(reading.table, change) for change in changes]
    choices = [(row[seat], worth(row, others)) for row in rows]
    after = reading.impressions[seat].after_choice(choices, changes.index(chosen))
    return replace(reading, impressions=replaced(reading.impressions, seat, after))
