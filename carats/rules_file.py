"""Rules as TOML text: forgiving about how an editor saved it, strict about what it says."""

import codecs
import json
import re
import tomllib
from typing import Any

from carats.errors import RulesError
from carats.rules import MAX_DECK, MAX_FEE, MAX_TOKENS, Rules

VERSION = 1
MAX_BYTES = 256 * 1024

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors put in place of quotes and spaces, and the end-of-file mark of DOS.
_PLAIN = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\ufeff\x1a")
_QUOTED_NUMBER = re.compile(r"""(["'])(0|[1-9][0-9]{0,8})\1""")
_BARE_AMOUNT = re.compile(r"^([ \t]*(?:stake|ante)[ \t]*=[ \t]*)([0-9]+[,/][0-9]+)", re.MULTILINE)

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
        raise RulesError(f"a rules file has at most {MAX_BYTES // 1024} KiB")
    # No key or value depends on its letter case, so the whole text can lose it.
    text = "\n".join(_decode(raw).translate(_PLAIN).lower().splitlines())
    text = _BARE_AMOUNT.sub(r'\1"\2"', _QUOTED_NUMBER.sub(r"\2", text))
    try:
        data = tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise RulesError(
            f"not valid TOML: {str(error)[:200]}. "
            "`carats rules --template` prints a file to start from"
        ) from None
    version = data.pop("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise RulesError(
            f"version: this Carats reads rules files of version {VERSION}; "
            "a later version needs a later Carats"
        )
    return Rules.from_data(data)


def _decode(raw: bytes) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if raw.startswith(mark)), None)
    if encoding is None and b"\0" in raw[:2]:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise RulesError(f"not valid {encoding} text; save it again as UTF-8") from None
        return raw.decode("cp1252", errors="replace")


def render(rules: Rules, *, comments: bool = False) -> str:
    """The one text for these rules. `parse` reads it back."""
    lines = ["# House rules for Carats. Delete a key to keep its default."] if comments else []
    lines.append(f"version = {VERSION}")
    for key, value in rules.to_data().items():
        if comments:
            lines += ["", f"# {_COMMENTS[key]}"]
        lines.append(f"{key} = {_toml(key, value)}")
    return "\n".join(lines) + "\n"


def differences(rules: Rules) -> list[str]:
    """One line for each key that is not at its default, and one for each card of a house deck."""
    defaults, lines = Rules().to_data(), []
    for key, value in rules.to_data().items():
        if value == defaults[key]:
            continue
        if key == "deck":
            lines.append(f"a house deck of {len(value)} cards:")
            lines += [f"  {card['needs']}, {card['bids']} bids" for card in value]
        else:
            lines.append(f"{key} = {_toml(key, value)} (usually {_toml(key, defaults[key])})")
    return lines


def _toml(key: str, value: Any) -> str:
    if key == "deck":
        cards = (f'  {{ needs = "{card["needs"]}", bids = "{card["bids"]}" }},\n' for card in value)
        return f"[\n{''.join(cards)}]"
    if key in ("stake", "ante"):
        top, _, bottom = value.partition("/")
        if not bottom or 10**4 % int(bottom) == 0:
            return f"{int(top) / int(bottom or 1):.4f}".rstrip("0").rstrip(".")
    return json.dumps(value)
