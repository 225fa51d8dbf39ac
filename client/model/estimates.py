"""What things are worth, as far as one person knows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from carats.extensions.ratings import GRADES
from carats.items import COLOURS, GOLD, Colour, Items, gold
from carats.messages import Message, Text
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek, Rate, SellToBank, TakeOption
from carats.narration import card_words, player, signed
from carats.protocol.table.customs import Help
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
    help: Help = Help.ALL

    @property
    def are_shown(self) -> bool:
        """Without full help, no screen shows or sorts by a worth that was worked out."""
        return self.help is Help.ALL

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

    def worth(self, items: Items) -> Text:
        points = signed(items.worth(self.prices))
        return points if self._is_sure_of(items) else Message("about {points}", points=points)

    def figure(self, items: Items) -> str:
        """`worth` for a column of figures."""
        return f"{signed(items.worth(self.prices))}{' ' if self._is_sure_of(items) else '?'}"

    def _is_sure_of(self, items: Items) -> bool:
        return all(colour in self.known for colour in COLOURS if items[colour])

    def appraise(self, move: Move) -> Message:
        """What a legal move of this seat does, and what that is worth."""
        state, turn = self.state, self.state.turn
        match move:
            case Offer(card, lot):
                offer = {"lot": lot, "card": card_words(state, card, turn.seller)}
                return Message(
                    "Put up {lot}, worth {worth} (card: {card}).", worth=self.worth(lot), **offer
                )
            case Bid(items):
                bid = {"bid": items, "gain": self.worth(turn.lot.minus(items))}
                return Message("Bid {bid}: if it is taken, your score changes by {gain}.", **bid)
            case Accept(seat):
                items = dict(turn.bids)[seat]
                return Message(
                    "Take {bid} from {who}: your score changes by {gain}.",
                    bid=items,
                    who=player(state, seat),
                    gain=self.worth(items.minus(turn.lot)),
                )
            case SellToBank():
                paid = turn.lot.plus(Items(gold=state.bank_fee))
                sale = {"paid": paid, "worth": self.worth(paid), "size": turn.lot.size}
                return Message("Put {paid} in the bag, worth {worth}; draw {size}.", **sale)
            case Claim(gems):
                claim = {"gems": gems, "worth": self.worth(gems)}
                return Message("Shed {gems}, worth {worth}, and give the card back.", **claim)
            case TakeOption() if turn.option:
                gain = self.worth(turn.option.gets.minus(turn.option.gives))
                return Message("Take it: your score changes by {gain}.", gain=gain)
            case Peek(seat):
                peek = {"fee": gold(state.peek_fee), "colour": state.colours[seat]}
                return Message("Pay {fee} to see what {colour} is worth.", **peek)
            case Insure(size):
                cover = {"price": gold(size), "size": size}
                return Message(
                    "Pay {price} to shed up to {size} of the gems from a later sale.", **cover
                )
            case Rate(grid):
                rating = {"best": grid[0], "grade": GRADES[0], "worst": grid[-1]}
                return Message("Rate {best} best, as {grade}, and {worst} worst.", **rating)
        if state.phase is Phase.CLAIM:
            return Message("Keep the card for later.")
        return Message("Let the option go.")
