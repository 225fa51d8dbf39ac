"""What can be typed other than a move. Each order knows when it applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from carats.client.play.controller import Controller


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
class Action:
    usage: str  # Its word, and then what may follow.
    summary: str
    applies: Callable[[Controller], object]
    run: Callable[[Controller, str], Reply]
    choices: Callable[[Controller], Sequence[str]] = lambda controller: ()
    # What to confirm first, if the order cannot be undone.
    question: Callable[[Controller, str], str | None] = lambda controller, rest: None

    @property
    def word(self) -> str:
        return self.usage.split()[0]
