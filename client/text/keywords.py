"""Names that options and files have in English, as a player reads them and types them."""

from collections.abc import Mapping
from typing import TypeVar

from carats.messages import Keyword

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
