"""The one reader of dates as people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta

from carats.client.text import keywords
from carats.errors import CaratsError
from carats.messages import Keyword, Message, unaccented
from carats.protocol.wire.text import printable

_MONTHS = (
    Keyword("january"),
    Keyword("february"),
    Keyword("march"),
    Keyword("april"),
    Keyword("may"),
    Keyword("june"),
    Keyword("july"),
    Keyword("august"),
    Keyword("september"),
    Keyword("october"),
    Keyword("november"),
    Keyword("december"),
)
_WEEKDAYS = (
    Keyword("monday"),
    Keyword("tuesday"),
    Keyword("wednesday"),
    Keyword("thursday"),
    Keyword("friday"),
    Keyword("saturday"),
    Keyword("sunday"),
)
_OTHER_WORDS = (
    Keyword("today"),
    Keyword("yesterday"),
    Keyword("day"),
    Keyword("week"),
    Keyword("month"),
    Keyword("year"),
    Keyword("ago"),
    Keyword("last"),
    Keyword("one"),
    Keyword("the"),
)
_DAYS_AGO = {"today": 0, "tonight": 0, "yesterday": 1, "last night": 1, "last week": 7}
_AGO = re.compile(r"(\d{1,4}|an?|one) ?(day|week|month|year)s?(?: ago)?")
_TIME = re.compile(r"(?:t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?$")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_MONTH_DAY = (
    "\u5e74\u6708\u65e5\ub144\uc6d4\uc77c"  # As Chinese, Japanese and Korean mark them.
)
_WORD = re.compile(rf"\d+|[^\W\d_{_YEAR_MONTH_DAY}]+")
_LONGEST = 60

_Reading = tuple[str | None, int, int]  # The year as written, if it is; the month; the day.


def read(typed: str, today: date) -> date:
    """With no year, the latest such day. A month or a year alone stands for its first day."""
    plain = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    found: set[date] = set()
    if len(plain) <= _LONGEST:
        found = _meanings(plain, today) or _meanings(_in_english(plain), today)
    shown = printable(typed, _LONGEST)
    if not found:
        raise CaratsError(
            Message(
                "'{typed}' is not a date. Write {today}, `3 March`, `friday` or `2 weeks ago`",
                typed=shown,
                today=today,
            )
        )
    first, *others = sorted(found)
    if others:
        raise CaratsError(
            Message(
                "'{typed}' could be {first} or {second}: write the one that you mean",
                typed=shown,
                first=first,
                second=others[0],
            )
        )
    return first


def _meanings(plain: str, today: date) -> set[date]:
    with suppress(ValueError, OverflowError):
        return _relative(plain, today) or _absolute(_TIME.sub("", plain), today)
    return set()


def _in_english(plain: str) -> str:
    """Word for word, and then in English order: "vendredi dernier" is "last friday"."""
    plain = unaccented(plain).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    known = {unaccented(own): each.template for each in _OTHER_WORDS for own in each.own}
    names = {unaccented(own): each.template for each in (*_MONTHS, *_WEEKDAYS) for own in each.own}

    def english(found: re.Match[str]) -> str:
        begun = {name for own, name in names.items() if found[0][2:] and own.startswith(found[0])}
        meant = (known | names).get(found[0]) or (begun.pop() if len(begun) == 1 else found[0])
        return f" {meant} "

    words = re.sub(rf"(?:{keywords.pattern(known | names)})\b|[^\W\d_]+", english, plain).split()
    kept = (word for word in words if word not in ("ago", "the"))
    return " ".join(sorted(kept, key=lambda word: word != "last"))


def _relative(plain: str, today: date) -> set[date]:
    if plain in _DAYS_AGO:
        return {today - timedelta(_DAYS_AGO[plain])}
    if (weekday := _index(plain.removeprefix("last ").rstrip("."), _WEEKDAYS)) is not None:
        days = (today.weekday() - weekday) % 7
        return {today - timedelta(days or 7 * plain.startswith("last "))}
    if not (ago := _AGO.fullmatch(plain.replace("last ", "1 "))):
        return set()
    count, unit = int(ago[1]) if ago[1].isdecimal() else 1, ago[2]
    if unit in ("day", "week"):
        return {today - timedelta(count * (7 if unit == "week" else 1))}
    months = 12 * today.year + today.month - 1 - count * (12 if unit == "year" else 1)
    first = date(months // 12, months % 12 + 1, 1)
    last = (first + timedelta(31)).replace(day=1) - timedelta(1)
    return {first.replace(day=min(today.day, last.day))}


def _absolute(plain: str, today: date) -> set[date]:
    compact = _COMPACT.fullmatch(plain)
    words = compact.groups() if compact else _WORD.findall(_FILLER.sub(" ", plain))
    numbers = [word for word in words if word.isdecimal()]
    match [_index(w, _MONTHS) for w in words if w not in numbers and _index(w, _WEEKDAYS) is None]:
        case []:
            readings = _in_figures(numbers)
        case [int(month)]:
            readings = _with_month(month + 1, numbers)
        case _:
            readings = []
    return {day for reading in readings if (day := _day_of(reading, today))}


def _in_figures(numbers: list[str]) -> list[_Reading]:
    """After a year of four digits comes the month. Otherwise it is either side of the day."""
    if numbers and len(numbers[0]) == 4 and len(numbers) <= 3:
        year, month, day, *_ = *numbers, "1", "1"
        return [(year, int(month), int(day))]
    match numbers:
        case [month, year] if len(year) == 4:
            return [(year, int(month), 1)]
        case [one, other] | [one, other, _]:
            written = numbers[2] if numbers[2:] else None
            return [(written, int(one), int(other)), (written, int(other), int(one))]
    return []


def _with_month(month: int, numbers: list[str]) -> list[_Reading]:
    match sorted(numbers, key=lambda number: len(number) == 4):
        case []:
            return [(None, month, 1)]
        case [year] if len(year) == 4:
            return [(year, month, 1)]
        case [day]:
            return [(None, month, int(day))]
        case [day, year]:
            return [(year, month, int(day))]
    return []


def _day_of(reading: _Reading, today: date) -> date | None:
    written, month, day = reading
    # Leap years are at most eight apart.
    years = range(today.year, today.year - 9, -1)
    if written is not None:
        year = {2: 2000 + int(written), 4: int(written)}.get(len(written), 0)
        years = range(year, year + 1)
    for year in years:
        with suppress(ValueError):
            if (found := date(year, month, day)) <= today or written:
                return found
    return None


def _index(word: str, names: tuple[Keyword, ...]) -> int | None:
    """A name may be cut to three letters or more."""
    begun = (n for n, name in enumerate(names) if word[2:] and name.template.startswith(word))
    return next(begun, None)
