"""Moves to suggest to a person, with reasons: a sound one, and sometimes a bluff besides."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from carats.messages import Message
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek, Rate, SellToBank
from carats.narration import signed
from carats.state import Phase
from carats.strategies import extension_moves, networks, notebook_odds, scores
from carats.strategies.characters import BOLDEST, Character, expert_character
from carats.strategies.outlook import Outlook
from carats.strategies.position import worth
from carats.strategies.traders import decide
from carats.view import View

_BLUFF_WORTH_NAMING = 0.25  # How often an expert in its boldest mood must bluff here.


class Suggestion(NamedTuple):
    move: Move
    reason: Message


def sound(view: View) -> Suggestion:
    """Raises `IllegalMove` unless it is this seat's move."""
    outlook = _outlook(view, Character())
    move = decide(outlook, lambda scored: _best(_sound_choices(outlook, scored)))
    return Suggestion(move, _reason(outlook, move))


def bluff(view: View) -> Suggestion | None:
    """How a bold expert would offer its good gems for show, if it often would here."""
    outlook = _outlook(view, expert_character(BOLDEST))
    scored: Mapping[Any, float]
    match sound(view).move:
        case Bid() if view.valuation > 0:
            scored = scores.of_bids(outlook)
        case Offer(card) if view.valuation > 0:
            scored = scores.of_lots(outlook, card)
        case _:
            return None
    safe = _sound_choices(outlook, scored)
    least = min(_own_gems(outlook, move) for move in scored)
    bluffs: dict[Any, float] = {
        move: chance
        for move, chance in zip(scored, networks.chances(list(scored.values())), strict=True)
        if move not in safe and _own_gems(outlook, move) > least
    }
    if sum(bluffs.values()) < _BLUFF_WORTH_NAMING:
        return None
    if isinstance(move := _best(bluffs), Bid):
        reason = Message(
            "This is a bluff, to make {colour} look bad: if taken, it is worth about {gain}.",
            colour=view.colour,
            gain=signed(_gain(outlook, move)),
        )
    else:
        reason = Message(
            "This is a bluff, to make {colour} look bad: the lot is worth about {worth}.",
            colour=view.colour,
            worth=signed(outlook.worth(move.lot)),
        )
    return Suggestion(move, reason)


def _outlook(view: View, character: Character) -> Outlook:
    """At the notebook's odds, so that a reason's figure agrees with what the person sees."""
    return Outlook(view, character, notebook_odds.by_seat(view.state, view.known))


def _best(scored: Mapping[Any, float]) -> Any:
    return max(scored, key=scored.__getitem__)


def _sound_choices(outlook: Outlook, scored: Mapping[Any, float]) -> Mapping[Any, float]:
    """The choices that give up no points for the sake of appearances."""
    match next(iter(scored)):
        case Offer() if outlook.view.valuation > 0:
            merits = {move: -_own_gems(outlook, move) for move in scored}
        case Bid():
            # Any bid that gains is sound, since a more generous one is more likely to be taken.
            merits = {move: min(0, _gain(outlook, move)) for move in scored}
        case Accept() | SellToBank():
            merits = {move: _gain(outlook, move) for move in scored}
        case _:
            return scored
    best = max(merits.values())
    return {move: score for move, score in scored.items() if merits[move] == best}


def _own_gems(outlook: Outlook, move: Any) -> float:
    return (move.items if isinstance(move, Bid) else move.lot)[outlook.view.colour]


def _gain(outlook: Outlook, move: Bid | Accept | SellToBank) -> float:
    """The points that this seat expects from the exchange, if it is made."""
    turn = outlook.state.turn
    match move:
        case Bid(items):
            return outlook.worth(turn.lot.minus(items))
        case Accept(seat):
            bid = dict(turn.bids)[seat]
            return outlook.worth(bid.minus(turn.lot)) + extension_moves.insured_gain(outlook, bid)
    return worth(outlook.position.bank_sale(), outlook.knowledge.values) - outlook.worth(turn.lot)


def _reason(outlook: Outlook, move: Move) -> Message:
    state = outlook.state
    match move:
        case Bid() | Accept() | SellToBank():
            return _reason_for_exchange(move, _gain(outlook, move))
        case Offer(_, lot):
            return _reason_for_lot(lot.size, outlook.worth(lot))
        case Peek(seat):
            colour = state.colours[seat]
            return Message("Knowing what {colour} is worth should repay the fee.", colour=colour)
        case Insure():
            return Message(
                "Shedding {colour} from a later sale should save more than the card costs.",
                colour=min(state.colours, key=outlook.values.__getitem__),
            )
        case Claim(gems):
            harm = signed(outlook.worth(gems))
            return Message("These gems should be worth {worth}, so shed them.", worth=harm)
        case Rate():
            return Message("No ranking is expected to have more colours in their true places.")
    if state.phase is Phase.CLAIM:
        return Message("These gems are not bad enough to spend the card on.")
    gain = signed(extension_moves.option_gain(outlook))
    return Message("The deal should be worth {gain} to you.", gain=gain)


def _reason_for_exchange(move: Move, points: float) -> Message:
    gain = signed(points)
    if isinstance(move, Accept):
        return Message("This swap should be worth {gain} to you: no choice is better.", gain=gain)
    if isinstance(move, SellToBank):
        return Message("With its fee, the bank should be worth {gain}: no bid beats it.", gain=gain)
    if points < 0:
        return Message("No bid gains from this lot, and this risks least: about {gain}.", gain=gain)
    return Message("If this bid is taken, the swap should be worth {gain} to you.", gain=gain)


def _reason_for_lot(size: int, points: float) -> Message:
    figure = signed(points)
    if not size:
        return Message("You hold nothing, so all you can do is spend a card.")
    if round(points) < 0:
        return Message("This lot should be worth {worth}, so be rid of it.", worth=figure)
    return Message(
        "Each card must be played in some round, and this lot should be worth {worth}, "
        "so hope for a bid above that.",
        worth=figure,
    )
