"""From the bytes that an editor saved to TOML data.

Valid TOML means what `tomllib` says. Only a text that does not parse is repaired, and a repair
never turns a comment into a setting.
"""

import codecs
import re
import tomllib
from contextlib import suppress
from typing import Any

from carats.errors import RulesError
from carats.messages import Message

MAX_DEPTH = 8

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors put in place of quotes and spaces, and the end-of-file mark of DOS.
_PLAIN = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\ufeff\x1a")
# Closing quotes are optional, so that a match never fails and no text is scanned twice.
_STRING_OR_COMMENT = re.compile(
    r"""(
        "{3} (?: [^"\\] | \\[\s\S] | "(?!"") )* "{0,5}
      | '{3} (?: [^'] | '(?!'') )* '{0,5}
      | " (?: [^"\\\n] | \\. )* "?
      | ' [^'\n]* '?
      | \# .*
    )""",
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[][{}.=,\n]")
_OTHER_LINE_BREAK = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # Around a file that was copied from a chat.
_APOSTROPHE_IN_NUMBER = re.compile(r"(?<=\d)'(?=\d{3}\b)")
# A line's whole value, if it begins as a number does, as in `stake = 0,5`.
_BARE_NUMBER = re.compile(
    r"""^([ \t]*["']?\w+["']?[ \t]*=[ \t]*)([^\w\s"'[{]?\d[^"'\\=\n]*)$""", re.MULTILINE
)


class NotToml(RulesError):
    """The text does not parse."""


def load(raw: bytes) -> dict[str, Any]:
    """The file's data, with its keys and texts in lower case."""
    text = _decode(raw)
    if "\0" in text:
        raise NotToml(Message("not valid TOML, and not text at all: it holds zero bytes"))
    with suppress(NotToml):
        return _lower_table(_parse(text))
    return _lower_table(_parse(_repaired(text)))


def _decode(raw: bytes) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if raw.startswith(mark)), None)
    if encoding is None and b"\0" in raw[:2]:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        if encoding:
            problem = Message("not valid {name} text; save it again as UTF-8", name=encoding)
            raise RulesError(problem) from None
        return raw.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def _parse(text: str) -> dict[str, Any]:
    _check_depth(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise NotToml(Message("not valid TOML: {detail}", detail=str(error)[:200])) from None
    except ValueError:
        raise NotToml(Message("not valid TOML: a number has thousands of digits")) from None


def _check_depth(text: str) -> None:
    """`tomllib` recurses for each bracket, and needs memory in the square of a key's dots."""
    brackets = dots = 0
    for mark in _PUNCTUATION.findall(_STRING_OR_COMMENT.sub("", text)):
        brackets += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if max(brackets, dots) > MAX_DEPTH:
            raise NotToml(
                Message(
                    "not valid TOML for rules: keys or brackets are nested over {most} deep",
                    most=MAX_DEPTH,
                )
            )


def _repaired(text: str) -> str:
    """Undo what editors and habits do to TOML. Lines keep their numbers, for the error."""
    text = text.translate(_PLAIN).replace("\r\n", "\n").replace("\r", "\n")
    if "\n" not in text:
        text = _OTHER_LINE_BREAK.sub("\n", text)  # With no other line ends, these end comments.
    text = _APOSTROPHE_IN_NUMBER.sub(" ", _CODE_FENCE.sub("", text))
    parts = _STRING_OR_COMMENT.split(text)
    parts[::2] = [_OTHER_LINE_BREAK.sub("\n", bare.lower()) for bare in parts[::2]]
    text = "".join(part for part in parts if not part.startswith("#"))
    return _BARE_NUMBER.sub(_quote_unless_toml, text)


def _quote_unless_toml(line: re.Match[str]) -> str:
    """A quoted number goes to the reader of numbers, which knows more spellings than TOML."""
    try:
        _parse(line[0])
    except NotToml:
        return f'{line[1]}"{line[2]}"'
    return line[0]


def _lower_table(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {}
    for written, value in table.items():
        if (key := _lower(written)) in lowered:
            raise RulesError(Message("the key {key!r} is given twice", key=key[:40]))
        lowered[key] = _lower(value)
    return lowered


def _lower(value: object) -> Any:
    match value:
        case str():
            return value.translate(_PLAIN).lower()
        case list():
            return [_lower(item) for item in value]
        case dict():
            return _lower_table(value)
    return value
