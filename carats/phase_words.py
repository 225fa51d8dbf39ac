"""What each phase asks of a player, as verb phrases."""

from typing import NamedTuple

from carats.messages import Message
from carats.state import Phase


class Task(NamedTuple):
    required: Message  # Follows "you must". A refused move's reason is in the audit's JSON.
    awaited: Message  # Follows "Waiting for Ada to".


TASKS = {
    Phase.OPTION: Task(
        Message("take the option or decline it"), Message("take or decline the option")
    ),
    Phase.LOT: Task(Message("put up a lot"), Message("put up a lot")),
    Phase.SEALED_BIDS: Task(Message("bid"), Message("seal a bid")),
    Phase.OPEN_BID: Task(Message("bid"), Message("bid")),
    Phase.CLOSE: Task(Message("accept a bid or sell to the bank"), Message("choose a bid")),
    Phase.CLAIM: Task(
        Message("claim on your insurance or decline"), Message("decide on insurance")
    ),
    Phase.GRIDS: Task(Message("rank the colours"), Message("rank the colours")),
}
