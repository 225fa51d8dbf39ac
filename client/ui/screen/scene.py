"""What the parts of the board are drawn from: the table, the sale on show, and the frame."""

from dataclasses import dataclass
from itertools import islice

from carats.client.model import sales
from carats.client.model.estimates import Estimates
from carats.client.model.sales import Sale
from carats.client.model.snapshot import Snapshot
from carats.client.ui.screen.animation import Animator
from carats.client.ui.screen.draft import Draft
from carats.state import Phase, State

_READING_PACES = 3  # How long a sale that has ended keeps the next one off the board.
_TURNING_SECONDS, _SWAP_SECONDS = 0.7, 0.7


@dataclass(frozen=True)
class Scene:
    snapshot: Snapshot
    estimates: Estimates
    draft: Draft | None  # If it is this person's move.
    sale: Sale | None = None
    last_sale: Sale | None = None  # The latest that has ended.
    is_held: bool = False  # The game has gone on, but `sale` is still to be read.
    turned: float = 1  # How far its sealed bids have turned over, from 0 to 1.
    swapped: float = 1  # How far its gems have changed hands.

    @property
    def state(self) -> State:
        return self.estimates.state

    @property
    def is_selling(self) -> bool:
        """Whether `sale` is under way."""
        return self.sale is not None and self.sale.end is None


def compose(
    snapshot: Snapshot, estimates: Estimates, draft: Draft | None, animator: Animator
) -> Scene:
    state, latest = estimates.state, list(islice(sales.latest_first(estimates.state), 2))
    if not latest:
        return Scene(snapshot, estimates, draft)
    sale, last = latest[0], next((sale for sale in latest if sale.end), None)

    def name(what: str, sale: Sale) -> tuple[object, ...]:
        """A card is played once in a game, so it names its sale."""
        return what, snapshot.table and snapshot.table.id, sale.offer.card

    is_read = not last or not animator.holds(name("read", last), _READING_PACES * snapshot.pace)
    has_gone_on = sale is not last or state.phase is Phase.GRIDS or draft is not None
    if last and not is_read:
        sale = last
    elif state.phase is Phase.GRIDS:
        return Scene(snapshot, estimates, draft, None, last)
    turned = swapped = 1.0
    if sale.bids and state.rules.deck[sale.offer.card].sealed:
        turned = animator.progress(name("turn", sale), _TURNING_SECONDS)
    if sale.end:
        swapped = animator.progress(name("swap", sale), _SWAP_SECONDS) if turned == 1 else 0
    is_held = has_gone_on and not is_read
    return Scene(snapshot, estimates, draft, sale, last, is_held, turned, swapped)
