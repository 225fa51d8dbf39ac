"""Matching what is typed against keywords; and those that several layers show."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from carats.errors import CaratsError, unknown
from carats.messages import Keyword, Message, unaccented

T = TypeVar("T")

LEVELS = {"easy": Keyword("easy"), "normal": Keyword("normal"), "hard": Keyword("hard")}
EXTENSIONS = {
    "ratings": Keyword("ratings"),
    "options": Keyword("options"),
    "insurance": Keyword("insurance"),
    "sharks": Keyword("sharks"),
}


def meaning(typed: str, keywords: Mapping[T, Keyword]) -> T | None:
    return next((meant for meant, keyword in keywords.items() if typed in keyword), None)


def chosen(typed: str, keywords: Mapping[T, Keyword], problem: Message) -> T:
    """Raises `CaratsError`. `problem` is "unknown level"."""
    if (meant := meaning(typed, keywords)) is None:
        raise CaratsError(unknown(problem, typed, written(keywords)))
    return meant


def written(keywords: Mapping[T, Keyword]) -> list[str]:
    return [keyword[0] for keyword in keywords.values()]


def begins(typed: str, *wholes: str) -> bool:
    """Whether one of them begins so, whatever the case and the accents."""
    return any(unaccented(whole).startswith(unaccented(typed)) for whole in wholes)


def pattern(spellings: Iterable[str]) -> str:
    """A regular expression for any of them, with its accents or without."""
    every = {*spellings, *map(unaccented, spellings)}
    return "|".join(map(re.escape, sorted(every, key=len, reverse=True)))
