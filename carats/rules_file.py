"""Reading and writing rules as TOML: forgiving about how an editor saved it, strict about content.

Valid TOML means what `tomllib` says. Only a text that does not parse is repaired, and a repair
never turns a comment into a setting.
"""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from carats import numerals
from carats.cards import Card
from carats.errors import CaratsError, RulesError
from carats.messages import Message, Text
from carats.rules import MAX_DECK, MAX_FEE, MAX_TOKENS, Rules

VERSION = 1
MAX_BYTES = 256 * 1024
# The characters of all cards' `needs` that leave room for the rest of the entry that opens a table.
MAX_DECK_TEXT = 19_000

_COMMENTS = {
    "extensions": 'Any of "ratings", "options", "insurance" and "sharks", or "all".',
    "peek_fee": f"Nuggets for a peek: morning, midday, night, or one for all. 0 to {MAX_FEE}.",
    "bank_fee": "Nuggets for a sale to the bank, likewise.",
    "spare_cards": "Open each round by turning up a valuation card that nobody was dealt.",
    "open_screens": "Show every player's gems and gold to all.",
    "stake": f'With sharks: play tokens a point, such as 2, 0.5 or "1/3". 0 to {MAX_TOKENS}.',
    "ante": "With sharks: play tokens that each player puts into a pot for the winners.",
    "deck": (
        f"The transaction cards: 3 for each player, {MAX_DECK} at most.\n"
        '# needs: clauses joined by "+", each met by a colour of its own. A clause is a count,\n'
        '# or "no", and then own, left, right, neighbour (either), other (not own) or any.\n'
        '# bids: "sealed" (simultaneous) or "open" (successive).'
    ),
}


def parse(raw: bytes) -> Rules:
    """Return the rules in a file's bytes, or raise `RulesError`."""
    if len(raw) > MAX_BYTES:
        raise RulesError(Message("a rules file has at most {most} KiB", most=MAX_BYTES // 1024))
    data = _lowercase(_load(raw))
    _check_version(data.pop("version", VERSION))
    rules = Rules.from_data(data)
    if sum(len(card.needs) for card in rules.deck) > MAX_DECK_TEXT:
        return replace(rules, deck=tuple(map(_without_repeated_bans, rules.deck)))
    return rules


def _check_version(written: object) -> None:
    with suppress(CaratsError):
        if numerals.whole(written) == VERSION:
            return
    raise RulesError(
        Message(
            "version: this Carats reads rules files of version {version}; "
            "a later version needs a later Carats",
            version=VERSION,
        )
    )


def _without_repeated_bans(card: Card) -> Card:
    """Drop a card's repeated `no` clauses, which can make a deck too long for an entry."""
    clauses = card.clauses
    kept = (clause for n, clause in enumerate(clauses) if clause.gems or clause not in clauses[:n])
    return replace(card, clauses=tuple(kept))


def render(rules: Rules, *, comments: bool = False) -> str:
    """Return the rules as TOML text, which `parse` reads back."""
    lines = ["# House rules for Carats. Delete a key to keep its default."] if comments else []
    lines.append(f"version = {VERSION}")
    for key, value in rules.to_data().items():
        if comments:
            lines += ["", f"# {_COMMENTS[key]}"]
        lines.append(f"{key} = {_to_toml(key, value)}")
    return "\n".join(lines) + "\n"


def differences(rules: Rules) -> list[Text]:
    """Return a line for each key that is not at its default, and each card of a house deck."""
    defaults = Rules().to_data()
    lines: list[Text] = []
    for key, value in rules.to_data().items():
        if value == defaults[key]:
            continue
        if key == "deck":
            lines.append(Message("a house deck of {number} cards:", number=len(value)))
            lines += (card.described(card.needs) for card in rules.deck)
        else:
            setting, usual = f"{key} = {_to_toml(key, value)}", _to_toml(key, defaults[key])
            lines.append(Message("{setting} (usually {usual})", setting=setting, usual=usual))
    return lines


def _to_toml(key: str, value: Any) -> str:
    if key == "deck":
        cards = (f'  {{ needs = "{card["needs"]}", bids = "{card["bids"]}" }},\n' for card in value)
        return f"[\n{''.join(cards)}]"
    if key in ("stake", "ante") and "/" not in (amount := tokens_as_written(Fraction(value))):
        return amount
    return json.dumps(value)


def tokens_as_written(amount: Fraction) -> str:
    """Write a stake or an ante as a decimal if a short one is exact, or else as a fraction."""
    if 10**4 % amount.denominator:
        return str(amount)
    return f"{float(amount):.4f}".rstrip("0").rstrip(".")


# From the bytes that an editor saved to TOML data.

_MAX_DEPTH = 8
_MAX_PARTS = 4000  # Keys, tables and lists. The largest deck has about 800.

_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
# Closing quotes are optional, so that a match never fails and no text is scanned twice.
_STRING_OR_COMMENT = re.compile(
    r"""(
        "{3} (?: [^"\\]+ | \\[\s\S] | "(?!"") )* "{0,5}
      | '{3} (?: [^']+ | '(?!'') )* '{0,5}
      | " (?: [^"\\\n]+ | \\. )* "?
      | ' [^'\n]* '?
      | \# .*
    )""",
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[][{}.=,\n]")
_APOSTROPHE_IN_NUMBER = re.compile(r"(?<=\d)'(?=\d{3}\b)")
# A line's whole value, if it begins as a number does, as in `stake = 0,5`.
_BARE_NUMBER = re.compile(
    r"""^([ \t]*["']?\w+["']?[ \t]*=[ \t]*)([^\w\s"'[{]?\d[^"'\\=\n]*)$""", re.MULTILINE
)


class _NotToml(RulesError):
    """The text does not parse."""


def _load(raw: bytes) -> dict[str, Any]:
    """Return a file's TOML data, after repairing its text if that does not parse."""
    # An accent in an older encoding can only be in a comment, so nothing is lost with it.
    text = raw.decode(json.detect_encoding(raw), "replace")
    try:
        if "\0" in text:
            raise _NotToml(Message("not valid TOML, and not text at all: it holds zero bytes"))
        with suppress(_NotToml):
            return _parse_toml(text)
        return _parse_toml(_repaired(text))
    except _NotToml as why:
        raise RulesError(
            Message("{problem}. `carats rules --template` prints a file to start from", problem=why)
        ) from None


def _parse_toml(text: str) -> dict[str, Any]:
    _check_size(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _NotToml(Message("not valid TOML: {detail}", detail=str(error)[:200])) from None
    except ValueError:
        raise _NotToml(Message("not valid TOML: a number has thousands of digits")) from None


def _check_size(text: str) -> None:
    """Refuse a text that has more structure than any rules have, before `tomllib` reads it.

    `tomllib` recurses for each bracket, needs memory in the square of a key's dots, and slows down
    as its tables pile up.
    """
    brackets = dots = parts = 0
    for mark in _PUNCTUATION.findall(_STRING_OR_COMMENT.sub("", text)):
        parts += mark in "[{.="
        brackets += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if max(brackets, dots) > _MAX_DEPTH:
            raise _NotToml(
                Message(
                    "not valid TOML for rules: keys or brackets are nested over {most} deep",
                    most=_MAX_DEPTH,
                )
            )
    if parts > _MAX_PARTS:
        raise RulesError(
            Message("a rules file has at most {most} keys, tables and lists", most=_MAX_PARTS)
        )


def _repaired(text: str) -> str:
    """Undo what editors and habits do to TOML. Lines keep their numbers, for the error."""
    text = text.translate(_STRAIGHT_QUOTES).replace("\r\n", "\n").replace("\r", "\n")
    parts = _STRING_OR_COMMENT.split(_APOSTROPHE_IN_NUMBER.sub(" ", text))
    parts[::2] = map(str.lower, parts[::2])
    text = "".join(part for part in parts if not part.startswith("#"))
    return _BARE_NUMBER.sub(_quote_unless_toml, text)


def _quote_unless_toml(line: re.Match[str]) -> str:
    """Quote a number that TOML cannot read, so that `numerals` gets to read it."""
    try:
        _parse_toml(line[0])
    except _NotToml:
        return f'{line[1]}"{line[2]}"'
    return line[0]


def _lowercase(value: object) -> Any:
    """Return TOML data with all its keys and texts in lower case."""
    match value:
        case str():
            return value.lower()
        case list():
            return [_lowercase(item) for item in value]
        case dict():
            table = {}
            for written, item in value.items():
                if (key := written.lower()) in table:
                    raise RulesError(Message("the key {key!r} is given twice", key=key[:40]))
                table[key] = _lowercase(item)
            return table
    return value
