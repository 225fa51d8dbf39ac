"""What things are worth, as far as one person knows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from carats.extensions.ratings import GRADES
from carats.items import COLOURS, GOLD, Colour, Items
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek, Rate, SellToBank, TakeOption
from carats.narration import card_words, signed
from carats.state import Phase, State
from carats.view import View, known_values, unseen_values


@dataclass(frozen=True)
class Estimates:
    """Reading the other players is the game, so an unseen colour counts as a guess or as the mean.

    The expert's reading is for the notebook and the hint, where it is asked for.
    """

    state: State
    view: View | None  # None for a spectator.
    guesses: Mapping[Colour, int]

    @property
    def seat(self) -> int | None:
        return self.view.seat if self.view else None

    @property
    def kinds(self) -> tuple[Colour, ...]:
        return (*self.state.colours, GOLD)

    @cached_property
    def known(self) -> dict[Colour, int]:
        return self.view.known if self.view else known_values(self.state, {})

    @cached_property
    def unseen(self) -> list[int]:
        return unseen_values(self.state, self.known)

    @cached_property
    def prices(self) -> list[float]:
        believed, mean = {**self.guesses, **self.known}, fmean(self.unseen)
        return [believed.get(colour, mean) for colour in COLOURS]

    def price(self, colour: Colour) -> str:
        if colour in self.known:
            return signed(self.known[colour])
        return f"{signed(self.guesses[colour])}?" if colour in self.guesses else "?"

    def worth(self, items: Items) -> str:
        return f"{'' if self._is_sure_of(items) else 'about '}{signed(items.worth(self.prices))}"

    def figure(self, items: Items) -> str:
        """`worth` for a column of figures."""
        return f"{signed(items.worth(self.prices))}{' ' if self._is_sure_of(items) else '?'}"

    def _is_sure_of(self, items: Items) -> bool:
        return all(colour in self.known for colour in COLOURS if items[colour])

    def appraise(self, move: Move) -> str:
        """What a legal move of this seat does, and what that is worth."""
        state, turn = self.state, self.state.turn
        match move:
            case Offer(card, lot):
                words = card_words(state, card, turn.seller)
                return f"Put up {lot}, worth {self.worth(lot)} (card: {words})."
            case Bid(items):
                return f"Bid {items}: if it is taken, {self._swap(turn.lot, items)}."
            case Accept(seat):
                bid = dict(turn.bids)[seat]
                return f"Take {bid} from {state.names[seat]}: {self._swap(bid, turn.lot)}."
            case SellToBank():
                paid = turn.lot.plus(Items(gold=state.bank_fee))
                return f"Put {paid} in the bag, worth {self.worth(paid)}; draw {turn.lot.size}."
            case Claim(gems):
                return f"Shed {gems}, worth {self.worth(gems)}, and give the card back."
            case TakeOption() if turn.option:
                return f"Take it: {self._swap(turn.option.gets, turn.option.gives)}."
            case Peek(seat):
                return f"Pay {state.peek_fee} gold to see what {state.colours[seat]} is worth."
            case Insure(size):
                return f"Pay {size} gold to shed up to {size} of the gems from a later sale."
            case Rate(grid):
                return f"Rate {grid[0]} best, as {GRADES[0]}, and {grid[-1]} worst."
        return "Keep the card for later." if state.phase is Phase.CLAIM else "Let the option go."

    def _swap(self, gets: Items, gives: Items) -> str:
        return f"your score changes by {self.worth(gets.minus(gives))}"
