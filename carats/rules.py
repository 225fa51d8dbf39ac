"""A table's rules, and their one strict reading, for files and the network alike."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from carats import numerals
from carats.cards import STANDARD_DECK, WHOSE, Card, Clause, condition
from carats.errors import RulesError, unknown
from carats.items import GEMS, MAX_ITEMS
from carats.messages import Message, Text

ROUNDS = ("morning", "midday", "night")
EXTENSIONS = ("ratings", "options", "insurance", "sharks")
SEAT_COUNTS = range(3, 7)
HAND_SIZE = len(ROUNDS)
MIN_SEATS_TO_PEEK = 4
MAX_FEE = 30
MAX_DECK = 200
MAX_TOKENS = 10_000

# The keys of a table's rules in wire protocol 1, log 1 and bot protocol 1. Signatures cover them,
# so this list never changes: a rule that is added needs a new version of those formats.
WIRE_KEYS = (
    "extensions",
    "peek_fee",
    "bank_fee",
    "spare_cards",
    "open_screens",
    "stake",
    "ante",
    "deck",
)

# A stake or an ante travels as a fraction in its lowest terms, which stay below these.
_NUMERATOR_LIMIT = 10**9
_DENOMINATOR_LIMIT = 10**7
_CLAUSE = re.compile(r"(\d{1,3}|no)\s+([a-z]{1,20})")
_BIDS = {"sealed": True, "simultaneous": True, "open": False, "successive": False}

_Number = TypeVar("_Number", int, Fraction)


@dataclass(frozen=True, slots=True)
class Rules:
    """The settings that a table plays by. The defaults are those of the standard game."""

    extensions: tuple[str, ...] = ()
    peek_fee: tuple[int, ...] = (4, 3, 2)
    bank_fee: tuple[int, ...] = (4, 3, 2)
    spare_cards: bool = False
    open_screens: bool = False
    stake: Fraction = Fraction(1)
    ante: Fraction = Fraction(0)
    deck: tuple[Card, ...] = STANDARD_DECK

    @staticmethod
    def from_data(data: Mapping[Any, object]) -> "Rules":
        """Check plain data and return its rules. A missing key keeps its default."""
        for key in data:
            if key not in _READERS:
                raise RulesError(unknown(Message("unknown key"), key, _READERS))
        rules = Rules(**{key: _READERS[key](key, value) for key, value in data.items()})
        if all(map(rules._seat_count_problem, SEAT_COUNTS)):
            # The largest table that the deck can deal to gives the most telling reason.
            rules.check_for(max(SEAT_COUNTS[0], min(SEAT_COUNTS[-1], len(rules.deck) // HAND_SIZE)))
        return rules

    def to_data(self) -> dict[str, Any]:
        return {
            "extensions": list(self.extensions),
            "peek_fee": list(self.peek_fee),
            "bank_fee": list(self.bank_fee),
            "spare_cards": self.spare_cards,
            "open_screens": self.open_screens,
            "stake": str(self.stake),
            "ante": str(self.ante),
            "deck": [
                {"needs": card.needs, "bids": "sealed" if card.sealed else "open"}
                for card in self.deck
            ],
        }

    @property
    def seat_counts(self) -> list[int]:
        """The table sizes that this deck can serve."""
        return [seats for seats in SEAT_COUNTS if self._seat_count_problem(seats) is None]

    def check_for(self, seats: int) -> None:
        """Raise `RulesError` unless this many players can play by these rules."""
        if reason := self._seat_count_problem(seats):
            raise RulesError(reason)

    def _seat_count_problem(self, seats: int) -> Message | None:
        if seats not in SEAT_COUNTS:
            return Message("a table has 3 to 6 players, not {seats}", seats=seats)
        if len(self.deck) < seats * HAND_SIZE:
            return Message(
                "deck: {cards} cards are too few for {seats} players, who need {needed}",
                cards=len(self.deck),
                seats=seats,
                needed=seats * HAND_SIZE,
            )
        for number, card in enumerate(self.deck, 1):
            if not condition(card.clauses, GEMS[:seats], 0).is_possible:
                return Message(
                    "deck card {number} ({needs}): no lot can meet it with {seats} players; "
                    "each clause needs a colour of its own that the card does not forbid",
                    number=number,
                    needs=card.needs,
                    seats=seats,
                )
        return None


def to_wire(rules: Rules) -> dict[str, Any]:
    """Return the rules as the plain data that entries, logs and bots are given."""
    data = rules.to_data()
    return {key: data[key] for key in WIRE_KEYS}


def read_extensions(key: str, value: object) -> tuple[str, ...]:
    """Read extensions from a list of names, or a text such as "ratings,sharks" or "all"."""
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise _error_at(key, Message('give a list of names, such as ["ratings", "sharks"]'))
    chosen = [name.strip().lower() for name in names]
    allowed = (*EXTENSIONS, "all", "none")
    for name in chosen:
        if name not in allowed:
            raise RulesError(unknown(Message("unknown extension"), name, allowed))
    return tuple(name for name in EXTENSIONS if name in chosen or "all" in chosen)


def _read_number(
    key: str, value: object, read: Callable[[object], _Number], most: int, advice: Message
) -> _Number:
    try:
        if 0 <= (number := read(value)) <= most:
            return number
    except numerals.AmbiguousNumber as error:
        raise _error_at(key, error.message) from None
    except numerals.NotANumber:
        pass
    raise _error_at(key, advice)


def _read_fees(key: str, value: object) -> tuple[int, ...]:
    advice = Message(
        "give one whole number from 0 to {most}, or three for morning, "
        "midday and night, such as [4, 3, 2]",
        most=MAX_FEE,
    )
    fees = value if isinstance(value, list | tuple) else [value] * len(ROUNDS)
    if len(fees) != len(ROUNDS):
        raise _error_at(key, advice)
    return tuple(_read_number(key, fee, numerals.whole, MAX_FEE, advice) for fee in fees)


def _read_boolean(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _error_at(key, Message("give true or false, without quotes"))
    return value


def _read_tokens(key: str, value: object) -> Fraction:
    advice = Message(
        "give a number of tokens from 0 to {most}, with at most six decimals, "
        'such as 2, 0.5 or "1/3"',
        most=MAX_TOKENS,
    )
    amount = _read_number(key, value, numerals.read, MAX_TOKENS, advice)
    if amount.numerator >= _NUMERATOR_LIMIT or amount.denominator >= _DENOMINATOR_LIMIT:
        raise _error_at(key, Message("that is too fine a fraction; round it to two decimals"))
    return amount


def _read_deck(key: str, value: object) -> tuple[Card, ...]:
    if not isinstance(value, list | tuple) or len(value) > MAX_DECK:
        raise _error_at(key, Message("give a list of at most {most} cards", most=MAX_DECK))
    return tuple(_read_card(n, card) for n, card in enumerate(value, 1))


def _read_card(number: int, card: object) -> Card:
    where = Message("deck card {number}", number=number)
    shape = Message('write a card as {{ needs = "2 own + 1 left", bids = "sealed" }}')
    if not isinstance(card, dict):
        raise _error_at(where, shape)
    for key in card:
        if key not in ("needs", "bids"):
            raise _error_at(where, unknown(Message("unknown key"), key, ("needs", "bids")))
    needs, bids = card.get("needs"), card.get("bids")
    if not isinstance(needs, str) or not isinstance(bids, str):
        raise _error_at(where, shape)
    if (sealed := _BIDS.get(bids.strip().lower())) is None:
        raise _error_at(where, unknown(Message("unknown kind of bids"), bids.lower(), _BIDS))
    clauses = tuple(_read_clause(where, part) for part in needs.lower().split("+"))
    if not 1 <= sum(clause.gems for clause in clauses) <= MAX_ITEMS or len(clauses) > 8:
        raise RulesError(
            Message(
                "{where} ({needs!r}): no lot can meet it; "
                "a card asks for 1 to {most} gems in all, in at most 8 clauses",
                where=where,
                needs=needs[:60],
                most=MAX_ITEMS,
            )
        )
    return Card(clauses, sealed)


def _read_clause(where: Message, text: str) -> Clause:
    match = _CLAUSE.fullmatch(text.strip())
    if not match or (match[1] != "no" and not numerals.whole(match[1])):
        text = text.strip()[:40]
        raise _error_at(
            where, Message('cannot read {text!r}; write a clause as "2 own" or "no own"', text=text)
        )
    whose = "neighbour" if match[2] == "neighbor" else match[2]
    if whose not in WHOSE:
        raise _error_at(where, unknown(Message("unknown colour word"), whose, WHOSE))
    return Clause(0 if match[1] == "no" else numerals.whole(match[1]), whose)


def _error_at(where: Text, problem: Text) -> RulesError:
    return RulesError(Message("{where}: {problem}", where=where, problem=problem))


_READERS: dict[str, Callable[[str, object], Any]] = {
    "extensions": read_extensions,
    "peek_fee": _read_fees,
    "bank_fee": _read_fees,
    "spare_cards": _read_boolean,
    "open_screens": _read_boolean,
    "stake": _read_tokens,
    "ante": _read_tokens,
    "deck": _read_deck,
}
