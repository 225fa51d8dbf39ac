"""Matches typed words against translated keywords, such as the levels and the extensions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from carats.errors import CaratsError, unknown
from carats.messages import ALTERNATIVE, InContext, Message, spoken, unaccented

T = TypeVar("T")


@dataclass(frozen=True, init=False)
class Keyword(InContext):
    """Something to type, with its other English spellings: `Keyword("take", "accept")`.

    It is a sequence of spellings, the player's own and then the English ones. The first is the
    one to write, and `typed in keyword` takes any of them, with or without accents.
    """

    synonyms: tuple[str, ...]

    def __init__(self, first: str, /, *synonyms: str) -> None:
        super().__init__("typed", first)
        object.__setattr__(self, "synonyms", synonyms)

    @property
    def english(self) -> tuple[str, ...]:
        """Every English spelling of the word."""
        return (self.template, *self.synonyms)

    @property
    def own(self) -> list[str]:
        """The spellings in the player's language. In English, just the first."""
        return self.translated(spoken()).split(ALTERNATIVE)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.own, *self.english]))

    def __getitem__(self, index: int) -> str:
        return list(iter(self))[index]

    def __contains__(self, typed: str) -> bool:
        return unaccented(typed) in map(unaccented, self)


LEVELS = {"easy": Keyword("easy"), "normal": Keyword("normal"), "hard": Keyword("hard")}
EXTENSIONS = {
    "ratings": Keyword("ratings"),
    "options": Keyword("options"),
    "insurance": Keyword("insurance"),
    "sharks": Keyword("sharks"),
}


def meaning(typed: str, keywords: Mapping[T, Keyword]) -> T | None:
    """Return the key of the keyword that was typed, or None if there is none."""
    return next((meant for meant, keyword in keywords.items() if typed in keyword), None)


def chosen(typed: str, keywords: Mapping[T, Keyword], problem: Message) -> T:
    """Return the key of the keyword that was typed, or raise `CaratsError` with the choices.

    The error begins with `problem`, such as "unknown level".
    """
    if (meant := meaning(typed, keywords)) is None:
        raise CaratsError(unknown(problem, typed, written(keywords)))
    return meant


def written(keywords: Mapping[T, Keyword]) -> list[str]:
    """Return the usual spelling of each keyword, in the current language."""
    return [keyword[0] for keyword in keywords.values()]


def begins(typed: str, *wholes: str) -> bool:
    """Whether any of `wholes` begins with what was typed, ignoring case and accents."""
    return any(unaccented(whole).startswith(unaccented(typed)) for whole in wholes)


def pattern(spellings: Iterable[str]) -> str:
    """Return a regular expression that matches any of the spellings, with or without accents."""
    every = {*spellings, *map(unaccented, spellings)}
    return "|".join(map(re.escape, sorted(every, key=len, reverse=True)))
