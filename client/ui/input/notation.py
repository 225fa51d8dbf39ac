"""Reads and writes moves as people type them: `2r 1g`, `c2 2 red + gold`, `peek blue`, `take Bo`.

The customs of a table are read here too, for the lobby and for the command line.
Each `Keyword` takes its English spellings, and those in the catalogue of the player's language.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Final

from carats import events, legal, numerals
from carats.client.text import keywords
from carats.client.text.keywords import Keyword
from carats.errors import CaratsError, IllegalMove
from carats.items import COLOURS, GOLD, Colour, Items
from carats.messages import Message, either, unaccented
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
from carats.protocol.table.lobby import CLOCK_SECONDS, Help
from carats.protocol.wire.text import folded, matches, printable
from carats.state import Phase, State
from carats.view import View

# A letter means one thing at every table, whichever colours are in play, and in every language.
LETTERS = dict(zip("rbgkwp$", COLOURS, strict=True))
DAY = 24 * 3600


class Vocabulary:
    # Any beginning will do, if it fits one colour alone.
    colours: Final = {
        Colour.RED: Keyword("red", "reds"),
        Colour.BLUE: Keyword("blue", "blues"),
        Colour.GREEN: Keyword("green", "greens"),
        Colour.BLACK: Keyword("black", "blacks"),
        Colour.WHITE: Keyword("white", "whites"),
        Colour.PURPLE: Keyword("purple", "purples"),
        Colour.GOLD: Keyword("gold", "golds"),
    }
    other_colour_names: Final = {"nuggets": GOLD}  # These need three letters.
    numbers: Final = {
        1: Keyword("one"),
        2: Keyword("two"),
        3: Keyword("three"),
        4: Keyword("four"),
        5: Keyword("five"),
    }
    # Skipped between items and between colours.
    fillers = Keyword("and", "+", ",", ">", "&", "*", "x", "gem", "gems")
    yes = Keyword("yes", "y")
    no = Keyword("no", "n")
    back = Keyword("back", "quit", "exit")
    card = Keyword("c", "card")
    offer = Keyword("lot", "offer", "sell")
    bid_or_claim = Keyword("bid", "claim", "shed")
    rate = Keyword("rate", "rank")
    take = Keyword("take", "accept")
    decline = Keyword("decline", "pass", "none")
    bank = Keyword("bank", "sell", "take bank")
    peek = Keyword("peek")
    at = Keyword("at")
    insure = Keyword("insure", "insurance")
    any_number = Keyword("any")
    every = Keyword("all")
    not_one = Keyword("none")
    off = Keyword("off", "none", "no")  # For a clock, or for help.
    clock_units: Final = {  # By their length in seconds.
        1: Keyword("seconds", "second", "secs", "sec", "s"),
        60: Keyword("minutes", "minute", "mins", "min", "m"),
        3600: Keyword("hours", "hour", "h"),
        DAY: Keyword("days", "day", "d"),
    }
    help_levels: Final = {Help.ALL: every, Help.TALLY: Keyword("tally"), Help.NONE: not_one}
    to_bot = Keyword("bot")  # This and the next follow `handover`.
    by_code = Keyword("code", "person")
    # To the action's own word.
    action_aliases: Final = {
        "?": "help",
        "exit": "quit",
        "chat": "say",
        "notes": "notebook",
        "html": "page",
    }


WORDS = Vocabulary()


_TOKEN = re.compile(r"\d+|[^\W\d_]+|\S")
_LONGEST_QUOTED = 20
_NUMBER_AND_UNIT = re.compile(r"(.*?) *([^\W\d_]*)", re.DOTALL)


class NotUnderstood(CaratsError):
    """The words name no move, legal or not."""


def read_colour(word: str, in_play: Sequence[Colour]) -> Colour:
    word = folded(word)
    match _matching_colours(word):
        case [colour] if colour in in_play:
            return colour
        case [colour]:
            problem = Message("{colour} has no place here", colour=colour)
        case _ if not word:
            problem = Message("name a colour")
        case []:
            problem = Message("'{word}' is no colour", word=printable(word, _LONGEST_QUOTED))
        case several:
            raise _ambiguous_colour_error(word, several)
    raise _error_with_choices(in_play, problem)


def _matching_colours(word: str) -> list[Colour]:
    if word in LETTERS:
        return [LETTERS[word]]
    if (named := keywords.meaning(word, WORDS.colours)) is not None:
        return [named]
    others = WORDS.other_colour_names.items()
    return [colour for name, colour in others if len(word) > 2 and name.startswith(word)] or [
        colour for colour, names in WORDS.colours.items() if keywords.begins(word, *names)
    ]


def read_items(text: str, state: State) -> Items:
    counts, count = [0] * len(COLOURS), None
    for token in _tokenise(text):
        if not token.isdecimal():
            counts[read_colour(token, (*state.colours, GOLD))] += 1 if count is None else count
            count = None
        elif count is None:
            count = _read_count(token)
        else:
            break
    if count is not None:
        raise NotUnderstood(
            Message("{count} of what? Put a colour after each number, as in `2 gold`", count=count)
        )
    return Items._make(counts)


def read_name(text: str, names: Sequence[str]) -> int:
    """Return the index of the name that is typed, or of the only one that begins so."""
    typed = folded(text)
    begun = [index for index, name in enumerate(names) if folded(name).startswith(typed)]
    meant = matches(text.strip(), names) or begun
    if len(meant) == 1 and typed:
        return meant[0]
    unknown = Message("'{word}' is no player", word=printable(text.strip(), _LONGEST_QUOTED))
    raise _error_with_choices(names, Message("say who") if meant else unknown)


def seats_called(text: str, state: State, *, colour_first: bool) -> list[int]:
    """Return the seats whose name or colour is typed in full.

    A player may be called Red without being red. In a move the colour comes first, so that every
    seat can be named whatever its player is called; `carats replay --seat` puts the name first.
    """
    by_name = matches(text.strip(), state.names)
    typed = unaccented(folded(text))
    by_colour = [
        seat
        for seat, colour in enumerate(state.colours)
        if typed in (str(colour), unaccented(write_colour(colour)))
    ]
    return (by_colour or by_name) if colour_first else (by_name or by_colour)


def read_seat(text: str, state: State) -> int:
    """Return the seat that is named in full, or by the beginning of its name or its colour."""
    if len(seats := seats_called(text, state, colour_first=True)) == 1:
        return seats[0]
    try:
        seat = read_name(text, state.names)
    except NotUnderstood as error:
        with suppress(NotUnderstood):
            return state.colours.index(read_colour(text.strip(), state.colours))
        with suppress(NotUnderstood):
            return read_name(unaccented(text), list(map(unaccented, state.names)))
        raise error from None
    word = folded(text).strip()
    # In Portuguese, `ver` begins Vera, verde and vermelho.
    if others := [c for c in _begun_in_translation(word, state) if c is not state.colours[seat]]:
        raise _ambiguous_colour_error(word, [state.names[seat], *others])
    return seat


def _begun_in_translation(word: str, state: State) -> list[Colour]:
    """Return the colours whose translation the word begins, unless it begins an English one."""
    names = {colour: WORDS.colours[colour] for colour in state.colours}
    if word in LETTERS or any(keywords.begins(word, *each.english) for each in names.values()):
        return []
    return [colour for colour, each in names.items() if keywords.begins(word, *each.own)]


def read_lot(text: str, view: View) -> tuple[int | None, Items]:
    """Read an offer as its card, if one is named, and its items."""
    text, card = _without(text, WORDS.offer), None
    label = re.compile(rf"(?<![^\W\d_])(?:{keywords.pattern(WORDS.card)}) ?(\d)")
    if named := label.search(text):
        number = _read_count(named[1])
        card = dict(enumerate(dealt_cards(view), 1)).get(number)
        if card not in view.hand:
            labels = [card_label(view, card) for card in view.hand]
            raise _error_with_choices(labels, Message("you hold no card {number}", number=number))
        text = label.sub(" ", text, 1)
    return card, read_items(text, view.state)


def read_bundle(text: str, view: View) -> Items:
    """Read the items of a lot, a bid or a claim."""
    if view.state.phase is Phase.LOT:
        return read_lot(text, view)[1]
    return read_items(_without(text, WORDS.bid_or_claim), view.state)


def read_grid(text: str, state: State) -> tuple[Colour, ...]:
    """Read the colours in the order in which the player ranks them."""
    words = _tokenise(_without(text, WORDS.rate))
    return tuple(read_colour(word, state.colours) for word in words)


def read_move(text: str, view: View) -> Move:
    """Read a legal move, or raise `NotUnderstood` or `IllegalMove` with the reason."""
    move = _parse_for_phase(folded(text).strip(), view)
    view.check(move)
    return move


def _parse_for_phase(text: str, view: View) -> Move:
    state, declines = view.state, text in WORDS.decline or text in WORDS.no
    match state.phase:
        case Phase.OPTION if text in WORDS.take or text in WORDS.yes:
            return TakeOption()
        case Phase.OPTION | Phase.CLAIM if declines:
            return Decline()
        case Phase.OPTION:
            raise NotUnderstood(Message("type `take` or `decline`"))
        case Phase.LOT:
            return _read_sellers_move(text, view)
        case Phase.CLOSE if text in WORDS.bank:
            return SellToBank()
        case Phase.CLOSE:
            return Accept(read_seat(_without(text, WORDS.take), state))
        case Phase.CLAIM:
            return Claim(read_bundle(text, view))
        case Phase.GRIDS:
            return Rate(read_grid(text, state))
    if declines:
        raise NotUnderstood(Message("nobody may pass: bid at least one item"))
    return Bid(read_bundle(text, view))


def _read_sellers_move(text: str, view: View) -> Move:
    verb, _, rest = text.partition(" ")
    if verb in WORDS.peek:
        if not rest.strip():
            rivals = (view.state.names[s] for s in view.state.in_play if s != view.seat)
            raise NotUnderstood(Message("peek at whom? Choose {rivals}", rivals=either(rivals)))
        return Peek(read_seat(_without(rest, WORDS.at), view.state))
    if verb in WORDS.insure:
        try:
            return Insure(numerals.whole(rest))
        except numerals.NotANumber:
            raise NotUnderstood(Message("give the size of the card, as in `insure 2`")) from None
    card, lot = read_lot(text, view)
    return _best_card_for(lot, view) if card is None else Offer(card, lot)


def _best_card_for(lot: Items, view: View) -> Offer:
    """Offer a lot with the card that is hardest to meet, of those that allow it."""
    offers = [move for move in view.legal_moves if isinstance(move, Offer)]
    if fitting := [offer for offer in offers if offer.lot == lot]:
        return min(fitting, key=lambda offer: sum(other.card == offer.card for other in offers))
    playable = sorted({offer.card for offer in offers})
    nearest = min(playable, key=lambda card: view.state.condition(card, view.seat).shortfall(lot))
    try:
        view.check(Offer(nearest, lot))
    except legal.UnmetCondition:
        card = Message("{label}, the nearest card,", label=card_label(view, nearest))
        condition = view.state.condition(nearest, view.seat)
        raise IllegalMove(legal.what_is_missing(condition, lot, card)) from None
    return Offer(nearest, lot)


def dealt_cards(view: View) -> list[int]:
    """Return the seat's cards, played or not, in the order of their labels."""
    lots = (event for event in view.state.history if isinstance(event, events.LotOffered))
    return sorted({*view.hand, *(lot.card for lot in lots if lot.seat == view.seat)})


def card_label(view: View, card: int) -> str:
    """Return the card's label, such as `c2`, which it keeps for the whole game."""
    return f"{WORDS.card[0]}{dealt_cards(view).index(card) + 1}"


def write_colour(colour: Colour, count: int = 1) -> str:
    """Return a colour's name as it is typed, in the plural if `count` calls for one."""
    return WORDS.colours[colour].own[:2][-1 if count > 1 else 0]


def write_items(items: Items) -> str:
    """Write items as they are typed, such as `2 red + gold`. No items give an empty string."""
    return " + ".join(
        f"{n} {write_colour(kind, n)}" for kind, n in zip(COLOURS, items, strict=True) if n
    )


def write_lot(view: View, card: int | None, lot: Items) -> str:
    return f"{'' if card is None else card_label(view, card)} {write_items(lot)}".strip()


def write_grid(grid: Iterable[Colour]) -> str:
    return " > ".join(map(write_colour, grid))


def write_move(move: Move, view: View) -> str:
    """Return words that `read_move` reads back as this move."""
    match move:
        case Offer(card, lot):
            return write_lot(view, card, lot)
        case Bid(items) | Claim(items):
            return write_items(items)
        case Peek(seat):
            return f"{WORDS.peek[0]} {write_colour(view.state.colours[seat])}"
        case Insure(size):
            return f"{WORDS.insure[0]} {size}"
        case Accept(seat):
            return f"{WORDS.take[0]} {_plainest_name(seat, view.state)}"
        case Rate(grid):
            return write_grid(grid)
        case SellToBank():
            return WORDS.bank[0]
    return WORDS.take[0] if move == TakeOption() else WORDS.decline[0]


def _plainest_name(seat: int, state: State) -> str:
    """Write a seat as its player's name, unless that could mean another seat or the bank."""
    name = state.names[seat]
    colours = (spelling for colour in state.colours for spelling in WORDS.colours[colour])
    words = [unaccented(folded(word)) for word in (*state.names, *colours, WORDS.bank[0], "bank")]
    is_plain = name.isalnum() and words.count(unaccented(folded(name))) == 1
    return name if is_plain else write_colour(state.colours[seat])


def _read_count(digits: str) -> int:
    try:
        return numerals.whole(digits)
    except numerals.NotANumber as error:
        raise NotUnderstood(error.message) from None


def _tokenise(text: str) -> list[str]:
    text = folded(text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    for colour, names in WORDS.colours.items():  # "2 pépites d'or" names gold once.
        if phrases := [name for name in names if not name.isalpha()]:
            text = re.sub(keywords.pattern(phrases), f" {colour} ", text)
    words = (word for word in _TOKEN.findall(text) if word not in WORDS.fillers)
    return [str(keywords.meaning(word, WORDS.numbers) or word) for word in words]


def _without(text: str, verbs: Keyword) -> str:
    """Return the text after a verb that may be left out."""
    first, _, rest = folded(text).strip().partition(" ")
    return rest if first in verbs else f"{first} {rest}"


def _ambiguous_colour_error(word: str, meanings: Iterable[object]) -> NotUnderstood:
    said = {"word": word, "colours": either(meanings)}
    return NotUnderstood(Message("'{word}' could be {colours}: type one more letter", **said))


def _error_with_choices(choices: Iterable[object], problem: Message) -> NotUnderstood:
    return NotUnderstood(Message("{problem}: choose {any}", problem=problem, any=either(choices)))


# The customs of a table


def read_clock(typed: str) -> int | None:
    """Read a time limit such as "45" or "1.5 min" as seconds. "off" gives None."""
    words = folded(typed.strip())
    if words in WORDS.off:
        return None
    match = _NUMBER_AND_UNIT.fullmatch(words)
    if match and (unit := keywords.meaning(match[2], WORDS.clock_units) if match[2] else 1):
        with suppress(numerals.NotANumber):
            seconds = numerals.read(match[1]) * unit
            if seconds == 0:
                return None
            if CLOCK_SECONDS[0] <= seconds <= CLOCK_SECONDS[-1] and seconds == int(seconds):
                return int(seconds)
    raise CaratsError(
        Message(
            "give {least} seconds to {most} days, as in `30`, `2 min` or `1 day`; or `off`",
            least=CLOCK_SECONDS[0],
            most=CLOCK_SECONDS[-1] // DAY,
        )
    )


def read_help(typed: str) -> Help:
    """Read a level of help, such as "tally"."""
    if typed.strip() in WORDS.off:
        return Help.NONE
    return keywords.chosen(typed.strip(), WORDS.help_levels, Message("unknown level of help"))
