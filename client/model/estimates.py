"""Estimates what gems and moves are worth, from what one person can know.

Snapshots carry an `Estimates`, from which both fronts take every figure of worth that they show.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from carats.extensions.ratings import GRADES
from carats.items import COLOURS, GOLD, VALUATIONS, Colour, Items, gold
from carats.messages import Message, Text, sentences
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek, Rate, SellToBank, TakeOption
from carats.narration import card_words, player, signed
from carats.protocol.table.lobby import Help
from carats.state import STARTING_ITEMS, Phase, State
from carats.strategies import advice
from carats.view import View, known_values, unseen_values

Odds = Mapping[Colour, Mapping[int, float]]  # For each colour in play, each valuation's chance.

_beliefs = lru_cache(maxsize=4)(advice.beliefs)  # Too slow to redo for each key.


class Worth(NamedTuple):
    """An estimate in points, with its margin of error."""

    points: int
    doubt: int  # The likely error: a standard deviation. 0 only if every colour has been seen.

    @property
    def message(self) -> Message:
        if not self.doubt:
            return Message("{points}", points=signed(self.points))
        figures = {"points": signed(self.points), "doubt": self.doubt}
        return Message("about {points}, give or take {doubt}", **figures)


@dataclass(frozen=True)
class Estimates:
    """One person's valuation of the table, from the notebook's `odds` and their own guesses."""

    state: State
    view: View | None  # None for a spectator.
    guesses: Mapping[Colour, int]
    help: Help = Help.ALL

    @property
    def are_shown(self) -> bool:
        """Whether the table allows estimates. If not, no screen may show them or sort by them."""
        return self.help is Help.ALL

    @property
    def has_tally(self) -> bool:
        """Whether the table's level of help shows who offered and took each colour."""
        return self.help is not Help.NONE

    @property
    def seat(self) -> int | None:
        return self.view.seat if self.view else None

    @property
    def kinds(self) -> tuple[Colour, ...]:
        """The kinds of item in this game: the colours in play, and gold."""
        return (*self.state.colours, GOLD)

    @cached_property
    def known(self) -> dict[Colour, int]:
        """The valuations that this person has seen, by colour."""
        return self.view.known if self.view else known_values(self.state, {})

    @cached_property
    def unseen(self) -> list[int]:
        """The valuations that a colour which has not been seen may still have."""
        return unseen_values(self.state, self.known)

    @cached_property
    def odds(self) -> Odds:
        """Each colour's chance of each valuation. Without full help, the chances are even."""
        if self.are_shown:
            return _beliefs(self.view or self.state)
        even = {value: (value in self.unseen) / len(self.unseen) for value in VALUATIONS}
        return dict.fromkeys(self.state.colours, even)

    @cached_property
    def prices(self) -> list[float]:
        """The expected value of one item of each kind, indexed by colour."""
        means = {colour: mean(odds) for colour, odds in self.odds.items()}
        believed = {**means, **self.guesses, **self.known}
        return [believed.get(colour, 0) for colour in COLOURS]

    def price(self, colour: Colour) -> Text:
        """Say in words what one gem of this colour is worth."""
        if colour in self.known:
            return signed(self.known[colour])
        if colour in self.guesses:
            return f"{signed(self.guesses[colour])}?"
        return self.worth(Items.of([colour])).message if self.are_shown else "?"

    @cached_property
    def _variances(self) -> dict[Colour, float]:
        """The variance of one gem's worth, for each colour that has not been seen."""
        return {
            colour: sum(
                chance * (value - self.prices[colour]) ** 2 for value, chance in odds.items()
            )
            for colour, odds in self.odds.items()
            if colour not in self.known
        }

    def worth(self, items: Items) -> Worth:
        """Estimate what items are worth, taking the colours' errors as independent."""
        unseen = [items[kind] ** 2 * each for kind, each in self._variances.items() if items[kind]]
        doubt = max(1, round(math.sqrt(sum(unseen)))) if unseen else 0
        return Worth(round(items.worth(self.prices)), doubt)

    def progress(self, holdings: Items) -> Worth:
        """Estimate what trading has gained: the worth of these holdings, less the starting heap."""
        return self.worth(holdings.minus(Items.of(self.kinds * STARTING_ITEMS)))

    def bank_sale(self) -> Worth:
        """Estimate the gain from selling the lot to the bank, whose bag is public knowledge."""
        lot = self.state.turn.lot
        paid = lot.plus(Items(gold=self.state.bank_fee))
        bag = self.state.bank.plus(paid)
        shares = [count / max(1, bag.size) for count in bag]
        spread = lot.size * (bag.size - lot.size) / max(1, bag.size - 1)  # Without replacement.
        each = sum(share * price for share, price in zip(shares, self.prices, strict=True))
        variance = spread * sum(shares[kind] * (self.prices[kind] - each) ** 2 for kind in COLOURS)
        for kind, doubt in self._variances.items():
            change = lot.size * shares[kind] - paid[kind]
            variance += doubt * (change**2 + spread * shares[kind] * (1 - shares[kind]))
        return Worth(round(lot.size * each - paid.worth(self.prices)), round(math.sqrt(variance)))

    def appraise(self, move: Move) -> Message:
        """Say what a legal move does and, with full help, what it is worth."""
        effect, worth = self._describe_move_effect(move)
        return sentences(effect, worth if self.are_shown else None)

    def _describe_move_effect(self, move: Move) -> tuple[Message, Message | None]:
        state, turn = self.state, self.state.turn

        def worth(items: Items) -> Message:
            return Message("That is worth {worth}.", worth=self.worth(items))

        def gain(change: Items) -> Message:
            return Message("Your score changes by {gain}.", gain=self.worth(change))

        match move:
            case Offer(card, lot):
                words = card_words(state, card, turn.seller)
                return Message("Put up {lot} (card: {card}).", lot=lot, card=words), worth(lot)
            case Bid(items):
                change = self.worth(turn.lot.minus(items))
                if_taken = Message("If it is taken, your score changes by {gain}.", gain=change)
                return Message("Bid {bid}.", bid=items), if_taken
            case Accept(seat):
                bid, who = dict(turn.bids)[seat], player(state, seat)
                take = Message("Take {bid} from {who}.", bid=bid, who=who)
                return take, gain(bid.minus(turn.lot))
            case SellToBank():
                paid = turn.lot.plus(Items(gold=state.bank_fee))
                sale = Message("Put {paid} in the bag; draw {size}.", paid=paid, size=turn.lot.size)
                return sale, Message("Your score changes by {gain}.", gain=self.bank_sale())
            case Claim(gems):
                shed = Message("Shed {gems}, and give the card back.", gems=gems)
                return shed, gain(Items().minus(gems))
            case TakeOption() if turn.option:
                return Message("Take it."), gain(turn.option.gets.minus(turn.option.gives))
            case Peek(seat):
                peek = {"fee": gold(state.peek_fee), "colour": state.colours[seat]}
                return Message("Pay {fee} to see what {colour} is worth.", **peek), None
            case Insure(size):
                cover = {"price": gold(size), "size": size}
                terms = Message(
                    "Pay {price} to shed up to {size} of the gems from a later sale.", **cover
                )
                return terms, None
            case Rate(grid):
                rating = {"best": grid[0], "grade": GRADES[0], "worst": grid[-1]}
                return Message("Rate {best} best, as {grade}, and {worst} worst.", **rating), None
        if state.phase is Phase.CLAIM:
            return Message("Keep the card for later."), None
        return Message("Let the option go."), None


def mean(odds: Mapping[int, float]) -> float:
    """Return the expected valuation, given the chance of each."""
    return sum(value * chance for value, chance in odds.items())
