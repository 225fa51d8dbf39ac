"""What each phase asks of a player. It follows "you must", in the reason for a refused move."""

from carats.messages import InContext, Message
from carats.state import Phase

TASKS = {
    Phase.OPTION: Message("take the option or decline it"),
    Phase.LOT: Message("put up a lot"),
    Phase.SEALED_BIDS: InContext("you must", "bid"),
    Phase.OPEN_BID: InContext("you must", "bid"),
    Phase.CLOSE: Message("accept a bid or sell to the bank"),
    Phase.CLAIM: Message("claim on your insurance or decline"),
    Phase.GRIDS: Message("rank the colours"),
}
