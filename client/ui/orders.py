"""What can be typed other than a move. Each order knows when it applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from carats.client.ui.visit import Visit


class Page(Enum):
    HELP = "help"
    NOTEBOOK = "notebook"
    TABLE = "table"
    REPLAY = "replay"


class Suggestion(NamedTuple):
    line: str  # As it would be typed.
    reason: str


Reply = str | Page | Suggestion | None


@dataclass(frozen=True)
class Order:
    usage: str  # Its word, and then what may follow.
    summary: str
    applies: Callable[[Visit], object]
    run: Callable[[Visit, str], Reply]
    choices: Callable[[Visit], Sequence[str]] = lambda visit: ()
    # What to confirm first, if the order cannot be undone.
    question: Callable[[Visit, str], str | None] = lambda visit, rest: None

    @property
    def word(self) -> str:
        return self.usage.split()[0]
