"""What one seat knows: all that a person's screen or a bot ever gets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NoReturn, Protocol

from carats import legal, turn
from carats.errors import IllegalMove
from carats.items import GOLD, GOLD_VALUE, VALUATIONS, Colour, Items
from carats.messages import Message
from carats.moves import Move
from carats.state import State


class _FrozenDict(dict[int, int]):
    """A read-only dict. Unlike `MappingProxyType`, it can be pickled and written as JSON."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a view cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return _FrozenDict, (dict(self),)


_NO_PEEKS = _FrozenDict()


@dataclass(frozen=True, init=False)
class View:
    """The public state, and the secrets of one seat."""

    state: State
    seat: int
    valuation: int
    hand: tuple[int, ...]  # Unplayed cards, as indexes into `state.rules.deck`.
    peeked: Mapping[int, int]  # The valuations that this seat has paid to see, by seat.
    sealed: Move | None = None  # Its own choice, while a `Game` waits for the others'.

    def __init__(
        self,
        state: State,
        seat: int,
        valuation: int,
        hand: Iterable[int],
        peeked: Mapping[int, int],
        sealed: Move | None = None,
    ) -> None:
        # A frozen dataclass's own `__init__` is several times slower, and every move needs a view.
        fields = self.__dict__
        fields["state"], fields["seat"], fields["valuation"] = state, seat, valuation
        fields["hand"], fields["sealed"] = tuple(hand), sealed
        fields["peeked"] = _FrozenDict(peeked) if peeked else _NO_PEEKS

    @property
    def colour(self) -> Colour:
        return self.state.colours[self.seat]

    @property
    def holdings(self) -> Items:
        return self.state.holdings[self.seat]

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """Every move that this seat may make now, which is none unless it is an actor."""
        return () if self.sealed else legal.moves(self.state, self.seat, self.hand)

    @property
    def known(self) -> dict[Colour, int]:
        """The value of gold, and of each colour whose card this seat has seen."""
        return known_values(self.state, {**self.peeked, self.seat: self.valuation})

    @property
    def unseen(self) -> list[int]:
        """The valuations that a colour outside `known` may have."""
        return unseen_values(self.state, self.known)

    def shown_with(self, move: Move) -> tuple[int, ...]:
        """Return the cards that this move obliges the seat to show."""
        return legal.shown_with(self.state, self.hand, move)

    def check(self, move: Move) -> None:
        """Raise `IllegalMove`, with the reason, unless the move is one of `legal_moves`."""
        if self.sealed:
            raise IllegalMove(Message("it is not your move"))
        turn.play(self.state, self.seat, move, self.shown_with(move))


def known_values(state: State, secrets: Mapping[int, int]) -> dict[Colour, int]:
    """Return by colour the values of gold, the face-up cards and `secrets`, which is by seat."""
    face_up = {seat: value for seat, value in enumerate(state.valuations) if value is not None}
    seen = {**secrets, **face_up}
    return {GOLD: GOLD_VALUE} | {state.colours[seat]: value for seat, value in seen.items()}


def unseen_values(state: State, known: Mapping[Colour, int]) -> list[int]:
    """List the valuations that a colour outside `known` may have."""
    seen = {value for colour, value in known.items() if colour is not GOLD}.union(state.spares)
    return [value for value in VALUATIONS if value not in seen]


class Bot(Protocol):
    """A strategy. Each seat of each game gets an instance of its own."""

    def choose(self, view: View) -> Move:
        """Return one of `view.legal_moves`."""
