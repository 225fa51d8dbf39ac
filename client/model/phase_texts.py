"""How each kind of decision is put: to those who wait for it, and to the one who makes it."""

from collections.abc import Callable
from typing import NamedTuple

from carats.legal import can_pay_bank
from carats.messages import Message, joined
from carats.state import Phase
from carats.view import View


class PhaseTexts(NamedTuple):
    waiting: Callable[[Message], Message]  # Given whom the table waits for.
    task: Callable[[View], Message]
    tip: Callable[[View], Message]
    is_question: bool = False  # Then `task` has its own closing mark.


def _how_to_bid(view: View) -> Message:
    return Message("Type 1 to 5 items, as in `2 {colour} + gold`.", colour=view.colour)


PHASE_TEXTS = {
    Phase.OPTION: PhaseTexts(
        lambda who: Message("Waiting for {who} to take or decline the option", who=who),
        lambda view: Message("Your move: {option}?", option=view.state.turn.option),
        lambda view: Message("Type `take` or `decline`."),
        is_question=True,
    ),
    Phase.LOT: PhaseTexts(
        lambda who: Message("Waiting for {who} to put up a lot", who=who),
        lambda view: Message("Your move: put up a lot"),
        lambda view: Message(
            "Type items, as in `2 {colour} + gold`; `c1` in front picks the card.",
            colour=view.colour,
        ),
    ),
    Phase.SEALED_BIDS: PhaseTexts(
        lambda who: Message("Waiting for {who} to seal a bid", who=who),
        lambda view: Message("Your move: seal a bid for {lot}", lot=view.state.turn.lot),
        _how_to_bid,
    ),
    Phase.OPEN_BID: PhaseTexts(
        lambda who: Message("Waiting for {who} to bid", who=who),
        lambda view: Message("Your move: bid openly for {lot}", lot=view.state.turn.lot),
        _how_to_bid,
    ),
    Phase.CLOSE: PhaseTexts(
        lambda who: Message("Waiting for {who} to choose a bid", who=who),
        lambda view: (
            Message("Your move: take a bid, or sell to the bank")
            if can_pay_bank(view.state)
            else Message("Your move: take a bid")
        ),
        lambda view: (
            Message("Type `take` and a name, or `bank`.")
            if can_pay_bank(view.state)
            else Message("Type `take` and a name.")
        ),
    ),
    Phase.CLAIM: PhaseTexts(
        lambda who: Message("Waiting for {who} to decide on insurance", who=who),
        lambda view: Message(
            "Your move: shed up to {size} of {gems}?",
            size=view.state.insurance[view.seat],
            gems=view.state.turn.claims[0][1].gems,
        ),
        lambda view: Message("Type the gems to shed, or `decline`."),
        is_question=True,
    ),
    Phase.GRIDS: PhaseTexts(
        lambda who: Message("Waiting for {who} to rank the colours", who=who),
        lambda view: Message("Your move: rank the colours, best first"),
        lambda view: Message(
            "Type them in order, as in `{colours}`.", colours=joined(" ", view.state.colours)
        ),
    ),
}
