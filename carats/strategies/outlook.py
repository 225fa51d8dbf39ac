"""One seat's picture of the game at one decision: the public reading, and the cards it has seen."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import mul

from carats.items import GOLD_VALUE, VALUATIONS, Colour, Items
from carats.state import Phase, State
from carats.strategies.characters import Character
from carats.strategies.features import Knowledge
from carats.strategies.impression import mean_and_doubt
from carats.strategies.position import Position, Row, Terms, by_colour
from carats.strategies.reading import read
from carats.view import View, unseen_values


class Outlook:
    def __init__(self, view: View, character: Character, evidence: Sequence[Row] = ()) -> None:
        """`evidence`, a weight for each seat and valuation, replaces that of the reading."""
        self.view, self.state, self.character = view, view.state, character
        self.position = Position.of(view.state)
        reading = read(view.state)
        self.reading = reading.with_bids if view.state.phase is Phase.CLOSE else reading
        self._evidence = evidence or [seen.odds for seen in self.reading.impressions]

    @cached_property
    def weights(self) -> list[Row]:
        return card_weights(self.state, self.view.known, self._evidence)

    @cached_property
    def knowledge(self) -> Knowledge:
        view, reading = self.view, self.reading
        means, doubts = zip(*map(mean_and_doubt, self.weights), strict=True)
        return Knowledge(
            view.seat,
            self.character.values([*means, GOLD_VALUE], doubts, reading.tallies),
            [*doubts, 0],
            sum(Terms.of(self.state.rules.deck[card]).own_required for card in view.hand),
            reading.opinions,
            [impression.estimate[1] for impression in reading.impressions],
            [impression.habits for impression in reading.impressions],
            reading.tallies,
        )

    @cached_property
    def values(self) -> Row:
        """Each item's expected value at the end, indexed by colour as `Items` is."""
        return by_colour(self.state, self.knowledge.values)

    def worth(self, items: Items) -> float:
        return items.worth(self.values)


def card_weights(state: State, known: Mapping[Colour, int], evidence: Sequence[Row]) -> list[Row]:
    """For each seat's card, the evidence for each valuation that it can still have."""
    unseen = unseen_values(state, known)
    possible = [float(value in unseen) for value in VALUATIONS]
    rows: list[Row] = []
    for seat, colour in enumerate(state.colours):
        if colour in known:
            rows.append([float(value == known[colour]) for value in VALUATIONS])
        elif _will_be_redrawn(state, seat):
            rows.append(possible)
        else:
            rows.append(list(map(mul, evidence[seat], possible)))
    return rows


def _will_be_redrawn(state: State, seat: int) -> bool:
    return seat in state.left and not any((who, seat) in state.peeks for who in state.in_play)
