"""Moves as people type them: `2r 1g`, `c2 2 red + gold`, `peek blue`, `take Bo`."""

import re
from collections.abc import Sequence

from carats import numerals
from carats.client.text.typeset import listed
from carats.errors import CaratsError, IllegalMove
from carats.items import COLOURS, GOLD, NOTHING, Colour, Items
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    Rate,
    SellToBank,
    TakeOption,
)
from carats.protocol.wire.text import folded, matches, printable
from carats.state import Phase, State
from carats.view import View

# A letter means one thing at every table, whichever colours are in play.
LETTERS = dict(zip("rbgkwp$", COLOURS, strict=True))
YES = ("yes", "y")
NO = ("no", "n")

_TOKEN = re.compile(r"\d+|[^\W\d_]+|\S")
_FILLERS = ("+", ",", ">", "&", "*", "x", "and", "gem", "gems")
_NUMBERS = {word: str(n) for n, word in enumerate(("one", "two", "three", "four", "five"), 1)}
_CARD = re.compile(r"(?<![a-z])(?:card|c) ?(\d)")
_DECLINE = ("decline", "pass", "none", *NO)


class NotUnderstood(CaratsError):
    """The words name no move, legal or not."""


def read_colour(word: str, in_play: Sequence[Colour]) -> Colour:
    word = folded(word)
    if word in LETTERS:
        meant = [LETTERS[word]]
    elif len(word) > 2 and "nuggets".startswith(word):
        meant = [GOLD]
    else:
        meant = [colour for colour in COLOURS if f"{colour}s".startswith(word)]
    if len(meant) > 1 and word:
        raise NotUnderstood(
            f"'{word}' could be {listed(map(str, meant), 'or')}: type one more letter"
        )
    if len(meant) != 1 or meant[0] not in in_play:
        what = f"{meant[0]} has no place here" if len(meant) == 1 else _no_such("colour", word)
        raise NotUnderstood(f"{what}: choose {listed(map(str, in_play), 'or')}")
    return meant[0]


def read_items(text: str, state: State) -> Items:
    counts, count = [0] * len(COLOURS), None
    for token in _tokens(text):
        if not token.isdecimal():
            counts[read_colour(token, (*state.colours, GOLD))] += 1 if count is None else count
            count = None
        elif count is None:
            count = _count(token)
        else:
            break
    if count is not None:
        raise NotUnderstood(f"{count} of what? Put a colour after each number, as in `2 gold`")
    return Items._make(counts)


def read_name(text: str, names: Sequence[str]) -> int:
    """The index of the name that is typed, or of the only one that begins so."""
    typed = folded(text)
    begun = [index for index, name in enumerate(names) if folded(name).startswith(typed)]
    meant = matches(text.strip(), names) or begun
    if len(meant) != 1 or not typed:
        what = "say who" if meant else _no_such("player", text.strip())
        raise NotUnderstood(f"{what}: choose {listed(names, 'or')}")
    return meant[0]


def read_seat(text: str, state: State) -> int:
    """A seat, by its colour in full, or else by its player's name, or else by its colour."""
    colours = [str(colour) for colour in state.colours]
    if folded(text.strip()) in colours:
        return colours.index(folded(text.strip()))
    try:
        return read_name(text, state.names)
    except NotUnderstood as error:
        try:
            return state.colours.index(read_colour(text.strip(), state.colours))
        except NotUnderstood:
            raise error from None


def read_lot(text: str, view: View) -> tuple[int | None, Items]:
    """The card, if one is named, and the items."""
    text, card = _without(text, "lot", "offer", "sell"), None
    if named := _CARD.search(text):
        if not 1 <= (number := _count(named[1])) <= len(view.hand):
            labels = listed((card_label(view, card) for card in view.hand), "or")
            raise NotUnderstood(f"you hold no card {named[1]}: choose {labels}")
        card, text = view.hand[number - 1], _CARD.sub(" ", text, 1)
    return card, read_items(text, view.state)


def read_bundle(text: str, view: View) -> Items:
    """The items of a lot, a bid or a claim."""
    if view.state.phase is Phase.LOT:
        return read_lot(text, view)[1]
    return read_items(_without(text, "bid", "claim", "shed"), view.state)


def read_grid(text: str, state: State) -> tuple[Colour, ...]:
    words = _tokens(_without(text, "rate", "rank"))
    return tuple(read_colour(word, state.colours) for word in words)


def read_move(text: str, view: View) -> Move:
    """A legal move. Raises `NotUnderstood` or `IllegalMove`, with the reason."""
    move = _read(folded(text).strip(), view)
    view.check(move)
    return move


def _read(text: str, view: View) -> Move:
    state = view.state
    match state.phase:
        case Phase.OPTION if text in ("take", "accept", *YES):
            return TakeOption()
        case Phase.OPTION | Phase.CLAIM if text in _DECLINE:
            return Decline()
        case Phase.OPTION:
            raise NotUnderstood("type `take` or `decline`")
        case Phase.LOT:
            return _read_sellers_move(text, view)
        case Phase.CLOSE if text in ("bank", "sell", "take bank"):
            return SellToBank()
        case Phase.CLOSE:
            return Accept(read_seat(_without(text, "take", "accept"), state))
        case Phase.CLAIM:
            return Claim(read_bundle(text, view))
        case Phase.GRIDS:
            return Rate(read_grid(text, state))
    if text in _DECLINE:
        raise NotUnderstood("nobody may pass: bid at least one item")
    return Bid(read_bundle(text, view))


def _read_sellers_move(text: str, view: View) -> Move:
    verb, _, rest = text.partition(" ")
    if verb == "peek":
        if not rest.strip():
            rivals = (view.state.names[s] for s in view.state.in_play if s != view.seat)
            raise NotUnderstood(f"peek at whom? Choose {listed(rivals, 'or')}")
        return Peek(read_seat(_without(rest, "at"), view.state))
    if verb in ("insure", "insurance"):
        try:
            return Insure(numerals.whole(rest))
        except numerals.NotANumber:
            raise NotUnderstood("give the size of the card, as in `insure 2`") from None
    card, lot = read_lot(text, view)
    return _best_card_for(lot, view) if card is None else Offer(card, lot)


def _best_card_for(lot: Items, view: View) -> Offer:
    """Of the cards that allow this lot, spend the one that is hardest to meet."""
    offers = [move for move in view.legal_moves if isinstance(move, Offer)]
    if fitting := [offer for offer in offers if offer.lot == lot]:
        return min(fitting, key=lambda offer: sum(other.card == offer.card for other in offers))
    playable = sorted({offer.card for offer in offers})
    nearest = min(playable, key=lambda card: view.state.condition(card, view.seat).shortfall(lot))
    try:
        view.check(Offer(nearest, lot))
    except IllegalMove as error:
        reason = str(error).replace("this card", f"{card_label(view, nearest)}, the nearest card,")
        raise IllegalMove(reason) from None
    return Offer(nearest, lot)


def card_label(view: View, card: int) -> str:
    return f"c{view.hand.index(card) + 1}"


def write_move(move: Move, view: View) -> str:
    """Words that `read_move` reads back as this move."""
    match move:
        case Offer(card, lot):
            return f"{card_label(view, card)} {lot if lot != NOTHING else ''}".strip()
        case Bid(items) | Claim(items):
            return str(items)
        case Peek(seat):
            return f"peek {view.state.colours[seat]}"
        case Insure(size):
            return f"insure {size}"
        case Accept(seat):
            return f"take {_plainest_name(seat, view.state)}"
        case Rate(grid):
            return " > ".join(map(str, grid))
        case SellToBank():
            return "bank"
    return "take" if move == TakeOption() else "decline"


def _plainest_name(seat: int, state: State) -> str:
    """The player's name, unless it could be taken for another seat or for the bank."""
    name = state.names[seat]
    words = [*state.names, *map(str, state.colours), "bank"]
    is_plain = name.isalnum() and list(map(folded, words)).count(folded(name)) == 1
    return name if is_plain else str(state.colours[seat])


def _count(digits: str) -> int:
    try:
        return numerals.whole(digits)
    except numerals.NotANumber as error:
        raise NotUnderstood(str(error)) from None


def _tokens(text: str) -> list[str]:
    words = _TOKEN.findall(folded(text))
    return [_NUMBERS.get(word, word) for word in words if word not in _FILLERS]


def _without(text: str, *verbs: str) -> str:
    """The text after a verb that may be left out."""
    first, _, rest = folded(text).strip().partition(" ")
    return rest if first in verbs else f"{first} {rest}"


def _no_such(what: str, word: str) -> str:
    return f"'{printable(word, 20)}' is no {what}" if word else f"name a {what}"
