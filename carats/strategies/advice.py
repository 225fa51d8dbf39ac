"""The expert's thinking, for a person's notebook and hints."""

from carats.items import VALUATIONS, Colour
from carats.strategies.outlook import Hint, Outlook
from carats.strategies.traders import EXPERT, decide
from carats.view import View

__all__ = ["Hint", "beliefs", "hint"]


def beliefs(view: View) -> dict[Colour, dict[int, float]]:
    """For each colour in play, the probability of each of the 13 valuations. Any view will do."""
    rows = zip(view.state.colours, Outlook(view, EXPERT).odds, strict=True)
    return {colour: dict(zip(VALUATIONS, row, strict=True)) for colour, row in rows}


def hint(view: View) -> Hint:
    """The expert's move and its reason. Raises `IllegalMove` unless it is this seat's move."""
    return decide(view, EXPERT)
