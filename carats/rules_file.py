"""Rules as TOML text: forgiving about how an editor saved it, strict about what it says."""

import json
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from carats import numerals, toml_text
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
    if len(raw) > MAX_BYTES:
        raise RulesError(Message("a rules file has at most {most} KiB", most=MAX_BYTES // 1024))
    try:
        data = toml_text.load(raw)
    except toml_text.NotToml as error:
        raise RulesError(
            Message(
                "{problem}. `carats rules --template` prints a file to start from",
                problem=error,
            )
        ) from None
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
    """A second `no left` says nothing, and only such repeats make a deck too long for an entry."""
    clauses = card.clauses
    kept = (clause for n, clause in enumerate(clauses) if clause.gems or clause not in clauses[:n])
    return replace(card, clauses=tuple(kept))


def render(rules: Rules, *, comments: bool = False) -> str:
    """The one text for these rules. `parse` reads it back."""
    lines = ["# House rules for Carats. Delete a key to keep its default."] if comments else []
    lines.append(f"version = {VERSION}")
    for key, value in rules.to_data().items():
        if comments:
            lines += ["", f"# {_COMMENTS[key]}"]
        lines.append(f"{key} = {_toml(key, value)}")
    return "\n".join(lines) + "\n"


def differences(rules: Rules) -> list[Text]:
    """One line for each key that is not at its default, and one for each card of a house deck."""
    defaults = Rules().to_data()
    lines: list[Text] = []
    for key, value in rules.to_data().items():
        if value == defaults[key]:
            continue
        if key == "deck":
            lines.append(Message("a house deck of {number} cards:", number=len(value)))
            lines += map(_card_as_written, rules.deck)
        else:
            setting, usual = f"{key} = {_toml(key, value)}", _toml(key, defaults[key])
            lines.append(Message("{setting} (usually {usual})", setting=setting, usual=usual))
    return lines


def _card_as_written(card: Card) -> Message:
    if card.sealed:
        return Message("{needs}, sealed bids", needs=card.needs)
    return Message("{needs}, open bids", needs=card.needs)


def _toml(key: str, value: Any) -> str:
    if key == "deck":
        cards = (f'  {{ needs = "{card["needs"]}", bids = "{card["bids"]}" }},\n' for card in value)
        return f"[\n{''.join(cards)}]"
    if key in ("stake", "ante") and "/" not in (amount := tokens_as_written(Fraction(value))):
        return amount
    return json.dumps(value)


def tokens_as_written(amount: Fraction) -> str:
    """A stake or an ante: as a decimal where a short one is exact, or else as a fraction."""
    if 10**4 % amount.denominator:
        return str(amount)
    return f"{float(amount):.4f}".rstrip("0").rstrip(".")
