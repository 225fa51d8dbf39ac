"""What one seat knows: all that a person's screen or a bot ever gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from carats import legal, turn
from carats.errors import IllegalMove
from carats.items import GOLD, GOLD_VALUE, VALUATIONS, Colour, Items
from carats.moves import Move, Offer
from carats.state import Phase, State


@dataclass(slots=True)
class View:
    state: State
    seat: int
    valuation: int
    hand: tuple[int, ...]  # Unplayed cards, as indexes into `state.rules.deck`.
    peeked: Mapping[int, int]  # The valuations that this seat has paid to see, by seat.
    _moves: tuple[Move, ...] = field(default=(), init=False, repr=False, compare=False)

    @property
    def colour(self) -> Colour:
        return self.state.colours[self.seat]

    @property
    def holdings(self) -> Items:
        return self.state.holdings[self.seat]

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """Empty unless it is this seat's move."""
        self._moves = self._moves or legal.moves(self.state, self.seat, self.hand)
        return self._moves

    @property
    def known(self) -> dict[Colour, int]:
        """The value of gold, and of each colour whose card this seat has seen."""
        state = self.state
        face_up = {seat: value for seat, value in enumerate(state.valuations) if value is not None}
        seen = {**self.peeked, self.seat: self.valuation, **face_up}
        return {GOLD: GOLD_VALUE} | {state.colours[seat]: value for seat, value in seen.items()}

    @property
    def unseen(self) -> list[int]:
        """The valuations that a colour outside `known` may have."""
        seen = {value for colour, value in self.known.items() if colour is not GOLD}
        return [value for value in VALUATIONS if value not in seen.union(self.state.spares)]

    def shown_with(self, move: Move) -> tuple[int, ...]:
        """The cards that this move obliges the seat to show."""
        if not isinstance(move, Offer) or self.state.phase is not Phase.LOT:
            return ()
        if move.card not in self.hand:
            raise IllegalMove("you do not hold that card")
        return self.hand if legal.must_show(self.state, self.hand) else ()

    def check(self, move: Move) -> None:
        """Raise `IllegalMove`, with the reason, unless the move is one of `legal_moves`."""
        turn.play(self.state, self.seat, move, self.shown_with(move))


class Bot(Protocol):
    """A strategy. Each seat of each game gets an instance of its own."""

    def choose(self, view: View) -> Move:
        """Return one of `view.legal_moves`."""
