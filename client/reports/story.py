"""A game as its log tells it: the public events, and each secret that has since come out."""

from collections.abc import Iterator
from dataclasses import dataclass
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
from carats.transfers import transferred

# The value of each kind of item, for those whose value is known.
Prices = dict[Colour, int]


class Moment(NamedTuple):
    """An event, and the table just after it."""

    event: e.Event
    round: int
    sale: int  # Counted from 1 through the whole game; 0 outside a seller's turn.
    holdings: tuple[Items, ...]
    bank: Items


class Remark(NamedTuple):
    after: int  # How many events had happened.
    name: Text
    words: str


@dataclass(frozen=True)
class Story:
    report: Report
    state: State  # As far as the game is sound.
    start: State
    moments: tuple[Moment, ...]
    dealt: tuple[int | None, ...]  # Each seat's valuation card, if it ever came out.
    hands: tuple[tuple[int, ...], ...]  # The transaction cards that came out, of those dealt.
    chat: tuple[Remark, ...]

    @property
    def valuations(self) -> tuple[int | None, ...]:
        """What each colour counts for, which is not the card dealt if it was drawn anew."""
        return tuple(
            dealt if face_up is None else face_up
            for face_up, dealt in zip(self.state.valuations, self.dealt, strict=True)
        )

    @property
    def prices(self) -> Prices:
        return prices_of(self.state, dict(enumerate(self.valuations)))


def prices_of(state: State, valuations: dict[int, int | None]) -> Prices:
    known = {state.colours[seat]: value for seat, value in valuations.items() if value is not None}
    return known | {GOLD: GOLD_VALUE}


def worth(items: Items, prices: Prices) -> int | None:
    """None if it depends on a valuation that is not known."""
    counts = {colour: items[colour] for colour in Colour if items[colour]}
    if not counts.keys() <= prices.keys():
        return None
    return sum(count * prices[colour] for colour, count in counts.items())


def story_of(report: Report) -> Story | None:
    """None for a table that never started."""
    referee, state = report.referee, report.state
    position = next(
        (p for p in (referee.checked, referee.position) if p and p.state is state), None
    )
    if state is None or position is None:
        return None
    start = State.new(state.rules, state.names, state.colours)
    cards = [_cards_of(referee, position, seat) for seat in state.seats]
    return Story(
        report,
        state,
        start,
        tuple(moments_of(start, state.history)),
        dealt=tuple(own[0] for own in cards),
        hands=tuple(tuple(card for card in own[1:] if card is not None) for own in cards),
        chat=tuple(_chat(referee)),
    )


def _cards_of(referee: Referee, position: Position, seat: int) -> list[int | None]:
    """A seat's valuation and then its hand: by its seed, or else as far as the table saw them."""
    places, seeds = deal.places_of(seat), referee.seeds
    if seat not in seeds or not position.handed:
        return [position.faces.get(place) for place in places]
    # Card by card, since a spoiled deal may leave some that open and some that do not.
    return [position.peep(place, seeds[seat].card_key(*place)) for place in places]


def moments_of(start: State, history: tuple[e.Event, ...]) -> Iterator[Moment]:
    table = start
    round_number = sales = sale = 0
    for event in history:
        match event:
            case e.RoundBegan(number):
                round_number, sale = number, 0
            case e.TurnBegan():
                sale = sales = sales + 1
            case e.Rated() | e.ValuationShown():
                sale = 0
        table = transferred(table, event)
        yield Moment(event, round_number, sale, table.holdings, table.bank)


def _chat(referee: Referee) -> Iterator[Remark]:
    """Chat is outside the steps, so only its place in the log says when it was heard."""
    positions, step = referee.positions, 0
    for entry in referee.entries.values():
        step = max(step, entry.step)
        words = entry.payload.get("text") if isinstance(entry.payload, dict) else None
        if entry.kind == "chat" and not entry.step and isinstance(words, str):
            after = len(positions[min(step, len(positions) - 1)].state.history)
            yield Remark(after, referee.name_of(entry.author), text.printable(words))
