"""One seat's picture of the game at one decision: beliefs, prices, and what its moves give away."""

from dataclasses import dataclass
from functools import cached_property
from math import exp
from operator import mul
from typing import NamedTuple

from carats.items import COLOURS, GOLD, GOLD_VALUE, VALUATIONS, Items
from carats.moves import Move
from carats.rules import ROUNDS
from carats.strategies import deck_odds, signals
from carats.strategies.reading import read
from carats.view import View

_SCORE_BLUR = 60.0  # A lead of this many points makes a rival e times the threat.
# What the turns to come add to an item's price, when all of them are still to come.
_RESALE = 0.2  # This share of the amount by which the table overrates it.
_RIDDANCE = 0.35  # This share of a bad gem's harm, since lots and bids have to be filled anyway.
_GOLD_USE = 5.0  # Points for a nugget, which pays fees and which every seller wants.


class Hint(NamedTuple):
    move: Move
    reason: str  # One sentence for a player.


@dataclass(frozen=True)
class Character:
    wary: bool  # Whether it allows for bluffs.
    guile: float = 0.0  # What it would pay for each square point of error in the table's opinion.
    morning_bluff: float = 0.0  # How hard it pushes that opinion the wrong way in the first round.


class Outlook:
    def __init__(self, view: View, character: Character) -> None:
        self.view, self.state, self.character = view, view.state, character
        self.reading = read(view.state)
        self.opinions = self.reading.opinions()
        self.rivals = [seat for seat in self.state.in_play if seat != view.seat]
        seats = len(self.state.seats)
        sold_this_round = (self.state.turn.seller - self.state.first_seller) % seats + 1
        self.turns_left = (len(ROUNDS) - self.state.round) * seats - sold_this_round
        self.share_left = self.turns_left / (len(ROUNDS) * seats)

    @cached_property
    def weights(self) -> list[list[float]]:
        """For each seat's card, the evidence for each valuation, before repeats are ruled out."""
        known, unseen = self.view.known, self.view.unseen
        possible = [value in unseen for value in VALUATIONS]
        rows = []
        for seat, colour in enumerate(self.state.colours):
            if colour in known:
                rows.append([float(value == known[colour]) for value in VALUATIONS])
            elif self._will_be_redrawn(seat):
                rows.append(list(map(float, possible)))
            else:
                evidence = self.reading.impressions[seat].odds(wary=self.character.wary)
                rows.append(list(map(mul, evidence, possible)))
        return rows

    @cached_property
    def odds(self) -> list[list[float]]:
        """For each seat's card, the probability of each valuation."""
        known, odds = self.view.known, list(self.weights)
        hidden = [seat for seat, colour in enumerate(self.state.colours) if colour not in known]
        exact = deck_odds.by_valuation([odds[seat] for seat in hidden])
        for seat, row in zip(hidden, exact, strict=True):
            odds[seat] = row
        return odds

    @cached_property
    def values(self) -> list[float]:
        """Each item's expected value at the end, indexed by colour."""
        values = [0.0] * len(COLOURS)
        values[GOLD] = GOLD_VALUE
        for colour, row in zip(self.state.colours, self.odds, strict=True):
            values[colour] = sum(map(mul, row, VALUATIONS))
        return values

    @cached_property
    def prices(self) -> list[float]:
        """What an item is worth to hold now: more than its value, if it may yet be passed on."""
        prices = list(self.values)
        for colour in self.state.colours:
            value = prices[colour]
            prices[colour] += self.share_left * (
                _RESALE * max(0.0, self.heed * self.opinions[colour] - value)
                + _RIDDANCE * max(0.0, -value)
            )
        prices[GOLD] += _GOLD_USE * self.share_left
        return prices

    @cached_property
    def whims(self) -> list[float]:
        """For each seat, the chance that it plays at random."""
        return [seen.aimless * self.character.wary for seen in self.reading.impressions]

    @cached_property
    def heeds(self) -> list[float]:
        """For each seat, the chance that it acts on the table's opinion."""
        return [heed * (1 - whim) for heed, whim in zip(self.reading.heed, self.whims, strict=True)]

    @cached_property
    def heed(self) -> float:
        """How far the rivals, on average, act on the table's opinion."""
        return sum(self.heeds[seat] for seat in self.rivals) / max(1, len(self.rivals))

    @cached_property
    def threats(self) -> dict[int, float]:
        """Each rival's chance of being the one to beat."""
        scores = {seat: self.state.holdings[seat].worth(self.values) for seat in self.rivals}
        best = max(scores.values())
        weights = {seat: exp((score - best) / _SCORE_BLUR) for seat, score in scores.items()}
        return {seat: weight / sum(weights.values()) for seat, weight in weights.items()}

    def worth(self, items: Items) -> float:
        return items.worth(self.prices)

    def has_seen(self, seat: int, owner: int) -> bool:
        state = self.state
        return seat == owner or (seat, owner) in state.peeks or state.valuations[owner] is not None

    def opinion_after_offer(self, given: int, could_give: int) -> float:
        """The table's price for our colour, once we have offered so many beyond those required."""
        now = self.reading.impressions[self.view.seat]
        if not could_give:
            return now.opinion
        return now.opinion_after(signals.of_offer(given, could_give))

    def cover(self, opinion: float) -> float:
        """What it is worth, over the turns to come, that the table prices our colour so."""
        valuation = self.view.valuation
        if self.character.morning_bluff and self.state.round == 0:
            return -self.character.morning_bluff * opinion * valuation
        return self._stake_in_secret * (opinion - valuation) ** 2

    @cached_property
    def _stake_in_secret(self) -> float:
        foolable = sum(self.heeds[r] for r in self.rivals if not self.has_seen(r, self.view.seat))
        return self.character.guile * self.share_left * foolable / max(1, len(self.rivals))

    def _will_be_redrawn(self, seat: int) -> bool:
        witnessed = any((who, seat) in self.state.peeks for who in self.state.in_play)
        return seat in self.state.left and not witnessed
