"""The rules of each kind of step, short enough to read while the table waits."""

from contextlib import suppress

from carats.client.storage import folders
from carats.extensions.ratings import BONUS
from carats.rules import MIN_SEATS_TO_PEEK
from carats.state import Phase, State

GOAL = (
    "The most valuable heap wins. Your secret card, from -30 to +30, is what each gem of your "
    "colour is worth to anyone; gold is +10. Work out the other colours from what their owners "
    "offer and take, and keep them guessing about yours."
)
TYPING = (
    "Type items as `2 red + gold` or `2r 1$`: r red, b blue, g green, k black, w white, "
    "p purple, $ gold. Or use the arrow keys."
)
BOARD = (
    "On the board, ▸ is the seller, `left` and `right` are your neighbours, and `c1` is a card of "
    "yours. `bid✓` is a sealed bid that checked out, and `won` marks the bid that was taken. The "
    "bank's prices are in gold. A worth with ? counts unseen colours at your guess, or else at the "
    "mean of the unseen cards; the notebook and the hint read the bids instead."
)
EXTENSIONS = {
    "ratings": (
        f"Ratings: at the end you rank the colours, for +{BONUS} each in its true place. The "
        "grades run from Triple Ah, the best, down to the Bouhs."
    ),
    "options": "Options: two dice offer each seller a small deal with the bank.",
    "insurance": "Insurance: ins2 is a card that sheds, once, up to 2 gems just received.",
    "sharks": "Sharks: each point above or below the mean score wins or loses play tokens.",
}


def of_step(state: State) -> str | None:
    """None unless the game waits for a decision."""
    match state.phase:
        case Phase.OPTION:
            return "The dice offer the seller a small deal with the bank: take it or let it go."
        case Phase.LOT:
            return (
                "The seller spends a card and puts up 1 to 5 items, with at least what the card "
                f"asks. Everyone else must bid for them.{_preparations(state)}"
            )
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            how = "in secret" if state.phase is Phase.SEALED_BIDS else "in turn, openly"
            return (
                f"All must bid 1 to 5 items, {how}, and not the same as the lot. The seller may "
                "swap the lot for one bid. Offer what you think is worth less than it looks."
            )
        case Phase.CLOSE:
            return (
                "The seller swaps the lot for one bid; or puts it in the bank's bag with "
                f"{state.bank_fee} gold, and draws as many items as the lot had, blind."
            )
        case Phase.CLAIM:
            return (
                "An insurance card sheds up to its size of the gems just received, once. "
                "Decline, and you keep the card for a later sale."
            )
        case Phase.GRIDS:
            return f"Rank the colours, best first. Each one in its true place earns +{BONUS}."
    return None


def _preparations(state: State) -> str:
    peek = f" First, `peek` shows one rival's card for {state.peek_fee} gold."
    insure = " `insure 2` buys the right to shed 2 gems later."
    may_peek, may_insure = (
        len(state.names) >= MIN_SEATS_TO_PEEK,
        "insurance" in state.rules.extensions,
    )
    return peek * may_peek + insure * may_insure


class Tutor:
    """Remembers, from game to game, which kinds of step this person has had explained."""

    def __init__(self) -> None:
        self._path = folders.folder() / "lessons"
        self._taught: set[str] = set()
        with suppress(OSError, UnicodeError):
            self._taught = set(self._path.read_text("ascii").split())

    def lesson(self, state: State) -> str | None:
        if state.phase.value in self._taught:
            return None
        self._taught.add(state.phase.value)
        with suppress(OSError):  # At worst, the lesson is given again.
            self._path.write_text("\n".join(sorted(self._taught)) + "\n", "ascii")
        return of_step(state)
