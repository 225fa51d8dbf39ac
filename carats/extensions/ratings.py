"""Rating agencies: each player ranks the colours, and earns a bonus for each true place."""

from functools import lru_cache
from itertools import permutations

from carats.errors import IllegalMove
from carats.events import Rated
from carats.items import Colour
from carats.messages import Message, joined
from carats.moves import Rate
from carats.state import State, replaced

GRADES = (
    Message("Triple Ah"),
    Message("Double Ah"),
    Message("Simple Ah"),
    Message("Simple Bouh"),
    Message("Double Bouh"),
    Message("Triple Bouh"),
)
BONUS = 20


@lru_cache(maxsize=8)
def grids(colours: tuple[Colour, ...]) -> tuple[Rate, ...]:
    """Return every possible ranking of these colours, as moves."""
    return tuple(map(Rate, permutations(colours)))


def check_grid(state: State, grid: tuple[Colour, ...]) -> None:
    """Raise `IllegalMove` unless the grid ranks each colour in play once."""
    if sorted(grid) != sorted(state.colours):
        colours = joined(", ", state.colours)
        raise IllegalMove(
            Message("a grid ranks each of these once, best first: {all}", all=colours)
        )


def fill(state: State, seat: int, grid: tuple[Colour, ...]) -> State:
    """Return the state with a seat's ranking of the colours recorded."""
    check_grid(state, grid)
    return state.noting(Rated(seat, grid), grids=replaced(state.grids, seat, grid))


def official_grid(state: State) -> tuple[Colour, ...]:
    """Return the true ranking, once every valuation is face up."""
    ranked = sorted(zip(state.valuations, state.colours, strict=True), reverse=True)
    return tuple(colour for _, colour in ranked)


def bonus(state: State, seat: int) -> int:
    """Return the points that a seat earns for the colours that it ranked rightly."""
    places = zip(state.grids[seat], official_grid(state), strict=False)
    return BONUS * sum(guess == truth for guess, truth in places)
