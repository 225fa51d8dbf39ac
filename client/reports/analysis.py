"""Works out what happened in a past game, and where its points were won and lost.

`story_of` turns an audit's report into a `Story`: the public events, and each secret that has since
come out. The other functions value its sales at the true prices, for the replay, the web page and
the debrief. A figure is None if it depends on a valuation that is still secret.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from carats import events as e
from carats.items import GOLD, GOLD_VALUE, Colour, Items
from carats.messages import Text
from carats.protocol.audit import Report
from carats.protocol.crypto import deal
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Referee
from carats.protocol.wire import text
from carats.state import State
from carats.transfers import transferred, transfers
from carats.view import View

# The value of each kind of item, for those whose value is known.
Prices = dict[Colour, int]


class Moment(NamedTuple):
    """An event, and the table just after it."""

    event: e.Event
    round: int
    sale: int  # Counted from 1 through the whole game; 0 outside a seller's turn.
    table: State  # Only its holdings and its bag are kept up to date.


class ChatLine(NamedTuple):
    after: int  # How many events had happened.
    name: Text
    words: str


@dataclass(frozen=True)
class Story:
    """A game as its log tells it: the events, the chat, and the cards that have come out."""

    report: Report
    state: State  # As far as the game is sound.
    dealt: tuple[int | None, ...]  # Each seat's valuation card, if it ever came out.
    hands: tuple[tuple[int, ...], ...]  # The transaction cards that came out, of those dealt.
    chat: tuple[ChatLine, ...]
    waits: tuple[tuple[int, State], ...] = ()  # Each step that called for a decision, in order.

    @property
    def valuations(self) -> tuple[int | None, ...]:
        """What each seat's colour counts for, which is not the card dealt if it was redrawn."""
        return tuple(
            dealt if face_up is None else face_up
            for face_up, dealt in zip(self.state.valuations, self.dealt, strict=True)
        )

    @cached_property
    def prices(self) -> Prices:
        return prices_of(self.state, dict(enumerate(self.valuations)))

    @property
    def start(self) -> State:
        """The game's state before anything had happened."""
        return State.new(self.state.rules, self.state.names, self.state.colours)

    @cached_property
    def moments(self) -> list[Moment]:
        """Each event with its round, its sale, and everybody's holdings just after it."""
        moments, table = [], self.start
        round_number = sales = sale = 0
        for event in self.state.history:
            match event:
                case e.RoundBegan(number):
                    round_number, sale = number, 0
                case e.TurnBegan():
                    sale = sales = sales + 1
                case e.Rated() | e.ValuationShown():
                    sale = 0
            table = transferred(table, event)
            moments.append(Moment(event, round_number, sale, table))
        return moments

    def view(self, state: State, seat: int) -> View | None:
        """Return what a seat saw in a state, or None if the seat's own card never came out."""
        if (valuation := self.dealt[seat]) is None:
            return None
        cards = {target: self.dealt[target] for who, target in state.peeks if who == seat}
        peeked = {target: card for target, card in cards.items() if card is not None}
        return View(state, seat, valuation, sorted({*self.hands[seat]} - state.spent), peeked)


def prices_of(state: State, valuations: dict[int, int | None]) -> Prices:
    """Return the price of gold, and of each colour whose valuation is given by seat."""
    known = {state.colours[seat]: value for seat, value in valuations.items() if value is not None}
    return known | {GOLD: GOLD_VALUE}


def worth(items: Items, prices: Prices) -> int | None:
    """Return what some items are worth in points, or None if a price is not known."""
    counts = {colour: items[colour] for colour in Colour if items[colour]}
    if not counts.keys() <= prices.keys():
        return None
    return sum(count * prices[colour] for colour, count in counts.items())


def gains(event: e.Event, prices: Prices) -> list[tuple[int, int]]:
    """Return the seat and the points gained for each side of an event whose worth is known."""
    sides = ((side.seat, worth(side.change, prices)) for side in transfers(event))
    return [(seat, gain) for seat, gain in sides if gain is not None]


def story_of(report: Report) -> Story | None:
    """Return the story of an audited game, or None for a table that never started."""
    referee, state = report.referee, report.state
    position = referee.position
    if referee.checked and referee.checked.state is state:
        position = referee.checked
    if state is None or position is None:
        return None
    cards = [_cards_of(referee, position, seat) for seat in state.seats]
    dealt = tuple(own[0] for own in cards)
    hands = tuple(tuple(card for card in own[1:] if card is not None) for own in cards)
    waits = tuple((each.step, each.state) for each in referee.positions if each.call.needs_decision)
    return Story(report, state, dealt, hands, tuple(_chat(referee)), waits)


def _cards_of(referee: Referee, position: Position, seat: int) -> list[int | None]:
    """Return a seat's valuation and then its hand: by its seed, or as far as the table saw them."""
    places, seeds = deal.places_of(seat), referee.seeds
    if seat not in seeds or not position.handed:
        return [position.faces.get(place) for place in places]
    # Card by card, since a spoiled deal may leave some that open and some that do not.
    return [position.try_open(place, seeds[seat].card_key(*place)) for place in places]


def _chat(referee: Referee) -> Iterator[ChatLine]:
    """Yield the chat. It is outside the steps, so its place in the log says when it was heard."""
    positions, step = referee.positions, 0
    for entry in referee.entries.values():
        step = max(step, entry.step)
        words = entry.payload.get("text") if isinstance(entry.payload, dict) else None
        if entry.kind == "chat" and not entry.step and isinstance(words, str):
            after = len(positions[min(step, len(positions) - 1)].state.history)
            yield ChatLine(after, referee.name_of(entry.author), text.printable(words))


# Where a game was won and lost

Close = e.Swapped | e.SoldToBank | e.LotWentHome


class PastSale(NamedTuple):
    """One seller's turn, whole or as far as it went."""

    number: int
    round: int
    seller: int
    events: Sequence[e.Event]
    holdings: tuple[Items, ...]  # When it was over.

    @property
    def offer(self) -> e.LotOffered | None:
        return next((event for event in self.events if isinstance(event, e.LotOffered)), None)

    @property
    def close(self) -> Close | None:
        """The event that ended the sale: a swap, a sale to the bank, or the lot going home."""
        return next((event for event in self.events if isinstance(event, Close)), None)

    @property
    def withdrawn(self) -> set[int]:
        """The seats that left before the close."""
        before = self.events[: self.events.index(self.close)] if self.close else self.events
        return {event.seat for event in before if isinstance(event, e.Left)}


class Bluff(NamedTuple):
    """A swap in which a seat gave up its own good colour, or took in its own bad one."""

    sale: PastSale
    seat: int
    gems: int  # Of its own colour: negative for good ones given, positive for bad ones taken.
    cost: int


def sales(story: Story) -> list[PastSale]:
    """Return the sales of a game, in order."""
    found = []
    for number, group in groupby(story.moments, key=lambda moment: moment.sale):
        moments = list(group)
        opening, *events = (moment.event for moment in moments)
        if isinstance(opening, e.TurnBegan):
            last = moments[-1]
            found.append(PastSale(number, last.round, opening.seat, events, last.table.holdings))
    return found


def wealth_lines(story: Story) -> list[list[int]] | None:
    """Return each seat's wealth at the start and after each sale, if all prices are known."""
    if None in story.valuations:
        return None
    tables = [story.start.holdings, *(sale.holdings for sale in sales(story))]
    return [[worth(held[seat], story.prices) or 0 for held in tables] for seat in story.state.seats]


def bluffs(story: Story) -> list[Bluff]:
    """Return the swaps that went against what a seat knew of its own colour."""
    found, state = [], story.state
    for sale in sales(story):
        for side in transfers(sale.close) if isinstance(sale.close, e.Swapped) else []:
            valuation = story.dealt[side.seat] or 0
            gems = side.change[state.colours[side.seat]]
            if gems < 0 and side.seat == sale.seller:
                gems = min(0, gems + _own_gems_demanded(state, sale))
            if gems * valuation < 0:
                found.append(Bluff(sale, side.seat, gems, -gems * valuation))
    return found


def boldest_bluff(story: Story) -> Bluff | None:
    """Return the bluff that cost its player most, if anybody bluffed."""
    return max(bluffs(story), key=lambda bluff: bluff.cost, default=None)


def _own_gems_demanded(state: State, sale: PastSale) -> int:
    """Count the seller's own gems that the card forced into the lot, which are no bluff."""
    assert sale.offer is not None
    lot, own = sale.offer.lot, state.colours[sale.seller]
    condition = state.condition(sale.offer.card, sale.seller)
    lots = (lot.minus(Items.of([own] * spared)) for spared in range(lot[own] + 1))
    return min(each[own] for each in lots if condition.shortfall(each) <= condition.shortfall(lot))
