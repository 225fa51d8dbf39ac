"""The one reader of numbers as people write them: in options, typed lines and rules files."""

import re
import unicodedata
from fractions import Fraction

from carats.errors import CaratsError
from carats.messages import Message

# With an exponent of three digits, this keeps every number cheap to work out and to print.
MAX_LENGTH = 600

# Signs that keyboards, word processors and other scripts put in place of ours.
_PLAIN_SIGNS = {
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FULLWIDTH HYPHEN-MINUS}", "-"),
    **dict.fromkeys("\N{ARABIC DECIMAL SEPARATOR}\N{FULLWIDTH FULL STOP}", "."),
    **dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " "),
    **dict.fromkeys("'\N{RIGHT SINGLE QUOTATION MARK}\N{ARABIC THOUSANDS SEPARATOR}", " "),
    "\N{FULLWIDTH PLUS SIGN}": "+",
    "\N{FULLWIDTH COMMA}": ",",
    "\N{FRACTION SLASH}": "/",
}
_UNDERSCORE = re.compile(r"(?<=\d)_(?=\d)")
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?0*\d{1,3})?", re.IGNORECASE)
_FRACTION = re.compile(r"[+-]?\d+/0*[1-9]\d*")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[ ,.])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")


class NotANumber(CaratsError):
    """The text is not a number. A caller that knows what is allowed usually says that instead."""


class AmbiguousNumber(CaratsError):
    """The text could be two numbers, as `1,000` could. The message gives both."""


def read(written: object) -> Fraction:
    """Return the exact value of a number, or of a text such as `0,5`, `1/3`, `1e3` or `1 000`.

    A lone point is always a decimal point, as it is in TOML and in every script's output.
    """
    return _parse_number(written, doubtful_marks=",")


def whole(written: object) -> int:
    """Read a whole number as `read` does, except that `1.000` is ambiguous too."""
    value = _parse_number(written, doubtful_marks=",.")
    if value.denominator != 1:
        raise NotANumber(Message("{typed!r} is not a whole number", typed=str(written)[:40]))
    return value.numerator


def _parse_number(written: object, doubtful_marks: str) -> Fraction:
    if type(written) is int and written.bit_length() <= MAX_LENGTH:
        return Fraction(written)
    if type(written) is float:
        written = repr(written)  # 0.1 is a tenth, and not the binary fraction nearest to it.
        doubtful_marks = ""
    if not isinstance(written, str) or len(written := written.strip()) > MAX_LENGTH:
        raise NotANumber(Message("that is not a number of at most {most} digits", most=MAX_LENGTH))
    text, typed = _UNDERSCORE.sub("", "".join(map(_ascii_equivalent, written))), written[:40]
    if (doubt := _TWO_READINGS.fullmatch(text)) and doubt["mark"] in doubtful_marks:
        units, rest = text.split(doubt["mark"])
        small = f"{units}.{rest}".rstrip("0").rstrip(".")
        values = {"typed": typed, "large": units + rest, "small": small}
        raise AmbiguousNumber(
            Message("{typed!r} could be {large} or {small}: write the one that you mean", **values)
        )
    if _DECIMAL.fullmatch(text) or _FRACTION.fullmatch(text):
        return Fraction(text.replace(",", "."))
    if grouped := _THOUSANDS.fullmatch(text):
        return Fraction(text.replace(grouped["mark"], "").replace(",", "."))
    raise NotANumber(Message("{typed!r} is not a number", typed=typed))


def _ascii_equivalent(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return _PLAIN_SIGNS.get(character, character)
