"""Advice for one seat: the odds of each hidden card, a hint, and sometimes a bluff to try.

The client's notebook, its `hint` command and its move clock use this module, and a bot may use the
names in `__all__`. The advice comes from the networks that `expert` plays by, but it allows for
their being wrong, and a hint never gives up points to mislead the other players.
"""

from collections.abc import Mapping
from operator import sub
from statistics import fmean
from typing import NamedTuple

from carats import deck_odds
from carats.dealing import check_view
from carats.items import COLOURS, NOTHING, VALUATIONS, Colour, Items
from carats.messages import Message
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek, Rate, SellToBank, TakeOption
from carats.narration import signed
from carats.state import Phase, State
from carats.strategies import networks
from carats.strategies.evaluation import Character, Outlook, card_weights
from carats.strategies.networks import Row
from carats.strategies.reading import Position, read, worth
from carats.strategies.yardsticks import gain
from carats.view import View, known_values

__all__ = ["Hint", "beliefs", "bluff", "hint", "move_values"]

# The chance that the reading of a seat is worthless, since its style may be new to the network.
# A morning is too short to tell a steady bluffer from an honest trader, so it falls over midday.
_EARLY_DOUBT, _LASTING_DOUBT = 0.2, 0.03
_BOLD = Character(bluff=(10, 3, 0))
_BLUFF_WORTH_NAMING = 0.25  # How often a bot of that character must bluff here.


class Hint(NamedTuple):
    """A move to play, and the reason for it in English."""

    move: Move
    reason: str  # One sentence for a player.


class Suggestion(NamedTuple):
    """A move to play, with a reason that the client can translate."""

    move: Move
    reason: Message


class Appraisal(NamedTuple):
    """All the legal moves of one decision, rated at the notebook's odds."""

    values: dict[Move, float]  # As `move_values` gives them.
    scores: dict[Move, float]  # The expert's own, which always count what a move reveals.
    hinted: Move
    prices: Row  # The expected value of each of `COLOURS`.


def beliefs(view: View | State) -> dict[Colour, dict[int, float]]:
    """Return, for each colour in play, the probability of each of the 13 valuations.

    Given a state, these are the beliefs of a spectator. An impossible view raises `CaratsError`.
    """
    if isinstance(view, View):
        check_view(view)
    state = view if isinstance(view, State) else view.state
    known = known_values(state, {}) if isinstance(view, State) else view.known
    rows = zip(state.colours, _odds_by_seat(state, known), strict=True)
    return {colour: dict(zip(VALUATIONS, row, strict=True)) for colour, row in rows}


def move_values(view: View) -> dict[Move, float]:
    """Rate every legal move in expected points, against the best: 0 for that, and less for others.

    All go by the seat's `beliefs`. A close, an option or a grid is rated by its immediate gain. The
    other moves have the expert's scores, which also count what a move reveals and whom it helps,
    and which are rough for very poor moves. Raises `IllegalMove` unless it is this seat's move.
    """
    outlook = _outlook(view, Character())
    return _values(outlook, outlook.scores())


def appraise(view: View) -> Appraisal:
    """Work out at once all that a review needs to judge this decision."""
    outlook = _outlook(view, Character())
    scores = outlook.scores()
    values, hinted = _values(outlook, scores), _hinted(outlook, scores)
    return Appraisal(values, scores, hinted, outlook.values_by_colour)


def hint(view: View) -> Hint:
    """Suggest the expert's best move that gives up no points to mislead, and say why.

    It raises `IllegalMove` unless it is this seat's move.
    """
    move, reason = suggest_move(view)
    return Hint(move, str(reason))


def bluff(view: View) -> Hint | None:
    """Suggest a move that pays to make the seat's good colour look bad, if a bold expert would."""
    found = suggest_bluff(view)
    return Hint(found.move, str(found.reason)) if found else None


def suggest_move(view: View) -> Suggestion:
    """Return the move of `hint`, with a reason that can be translated."""
    outlook = _outlook(view, Character())
    move = _hinted(outlook, outlook.scores())
    return Suggestion(move, _reason(outlook, move))


def suggest_bluff(view: View) -> Suggestion | None:
    """Return the move of `bluff`, with a reason that can be translated."""
    advised = suggest_move(view).move
    if view.valuation <= 0 or not isinstance(advised, Bid | Offer):
        return None
    outlook = _outlook(view, _BOLD)
    scored = _alike(advised, outlook.scores())
    sound = _sound_choices(outlook, scored)
    least = min(_own_gems(view, move) for move in scored)
    bluffs = {
        move: chance
        for move, chance in zip(scored, networks.chances(list(scored.values())), strict=True)
        if move not in sound and _own_gems(view, move) > least
    }
    if sum(bluffs.values()) < _BLUFF_WORTH_NAMING:
        return None
    if isinstance(move := _best(bluffs), Offer):
        reason = Message(
            "This is a bluff, to make {colour} look bad: the lot is worth about {worth}.",
            colour=view.colour,
            worth=signed(outlook.worth(move.lot)),
        )
    else:
        reason = Message(
            "This is a bluff, to make {colour} look bad: if taken, it is worth about {gain}.",
            colour=view.colour,
            gain=signed(_gain(outlook, move)),
        )
    return Suggestion(move, reason)


def _odds_by_seat(state: State, known: Mapping[Colour, int]) -> list[list[float]]:
    """Return the odds of each valuation for each seat's card. Random-looking play counts less."""
    rounds_played = (state.sale_number - 1) / len(state.seats)
    share_of_midday = min(1.0, max(0.0, rounds_played - 1))
    doubt = _EARLY_DOUBT + share_of_midday * (_LASTING_DOUBT - _EARLY_DOUBT)
    evidence = []
    for seen in read(state, networks.NOTEBOOK).impressions:
        telling = (1 - doubt) * min(1, max(0, 1.1 - 1.2 * seen.habits.aimless))
        evidence.append([telling * p + (1 - telling) / len(VALUATIONS) for p in seen.bold_odds])
    return deck_odds.by_valuation(card_weights(state, known, evidence))


def _outlook(view: View, character: Character) -> Outlook:
    """See the view at the notebook's odds, so that a reason agrees with what the person sees."""
    check_view(view)
    return Outlook(view, character, _odds_by_seat(view.state, view.known))


def _values(outlook: Outlook, scores: Mapping[Move, float]) -> dict[Move, float]:
    """Turn the expert's scores into the ratings that `move_values` describes."""
    if outlook.state.phase in (Phase.CLOSE, Phase.OPTION):
        scores = {move: _gain(outlook, move) for move in scores}
    best = max(scores.values())
    return {move: score - best for move, score in scores.items()}


def _hinted(outlook: Outlook, scores: Mapping[Move, float]) -> Move:
    """Return the best move that gives up no points to mislead the other players."""
    return _best(_sound_choices(outlook, scores))


def _best(scored: Mapping[Move, float]) -> Move:
    return max(scored, key=scored.__getitem__)


def _alike(model: Move, scored: Mapping[Move, float]) -> Mapping[Move, float]:
    """If the model is an offer, keep only the offers of the same card."""
    if not isinstance(model, Offer):
        return scored
    return {
        m: score for m, score in scored.items() if isinstance(m, Offer) and m.card == model.card
    }


def _sound_choices(outlook: Outlook, scored: Mapping[Move, float]) -> Mapping[Move, float]:
    """Keep the choices that give up no points for the sake of appearances."""
    merits: dict[Move, float]
    match favourite := _best(scored):
        case Offer() if outlook.view.valuation > 0:
            merits = {move: -_own_gems(outlook.view, move) for move in _alike(favourite, scored)}
        case Bid():
            # Any bid that gains is sound, since a more generous one is more likely to be taken.
            merits = {move: min(0, _gain(outlook, move)) for move in scored}
        case _ if outlook.state.phase in (Phase.CLOSE, Phase.OPTION):
            merits = {move: _gain(outlook, move) for move in scored}
        case _:
            return scored
    best = max(merits.values())
    return {move: scored[move] for move, merit in merits.items() if merit == best}


def _own_gems(view: View, move: Move) -> int:
    """Count the gems of the seat's own colour in a bid or a lot."""
    assert isinstance(move, Bid | Offer)
    return (move.items if isinstance(move, Bid) else move.lot)[view.colour]


def _gain(outlook: Outlook, move: Move) -> float:
    """Return the points that this seat expects from the move's exchange, and from any claim."""
    received = outlook.position.bids[move.seat] if isinstance(move, Accept) else None
    insured = outlook.insured_gain(received, outlook.values) if received else 0
    return expected_gain(outlook.view, move, outlook.values_by_colour) + insured


def expected_change(view: View, move: Move) -> Row:
    """Return the items that a move brings, less those it gives. The bag gives its average draw."""
    state, turn = view.state, view.state.turn
    match move:
        case Offer(_, lot):
            return NOTHING.minus(lot)
        case Bid(items):
            return turn.lot.minus(items)
        case Accept(seat):
            return dict(turn.bids)[seat].minus(turn.lot)
        case SellToBank():
            position = Position(state)
            return list(map(sub, position.by_colour(position.bank_sale), turn.lot))
        case TakeOption() if turn.option:
            return turn.option.gets.minus(turn.option.gives)
        case Claim(gems):
            return NOTHING.minus(gems)
        case Peek() | Insure():
            return Items(gold=-move.size if isinstance(move, Insure) else -state.peek_fee)
    return NOTHING


def expected_gain(view: View, move: Move, prices: Row) -> float:
    """Return the points that a move's exchange brings, at these prices for each of `COLOURS`."""
    return worth(expected_change(view, move), prices)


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
                colour=state.colours[min(state.seats, key=outlook.values.__getitem__)],
            )
        case Claim(gems):
            harm = signed(outlook.worth(gems))
            return Message("These gems should be worth {worth}, so shed them.", worth=harm)
        case Rate():
            return Message("No ranking is expected to have more colours in their true places.")
    if state.phase is Phase.CLAIM:
        return Message("These gems are not bad enough to spend the card on.")
    gain = signed(_gain(outlook, TakeOption()))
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


def unaided_move(view: View, guesses: Mapping[Colour, int]) -> Move:
    """Choose a move from only the cards that the player has seen or guessed.

    This is for tables that allow no hints, so it reads nothing into anyone's offers. A colour
    that is neither seen nor guessed counts as the mean of the unseen cards.
    """
    believed, mean = {**guesses, **view.known}, fmean(view.unseen)
    prices = [believed.get(colour, mean) for colour in COLOURS]
    moves = (each for each in view.legal_moves if not isinstance(each, Peek | Insure))
    return max(moves, key=lambda each: gain(view, each, prices))
