"""What can be typed other than a move. Each action knows when it applies."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple, Protocol

from carats.client.model.snapshot import Guest, Snapshot
from carats.items import Colour
from carats.messages import Keyword, Message, Text, joined
from carats.moves import Move
from carats.protocol.table.customs import Customs
from carats.rules import Rules


class Controls(Protocol):
    """All of `play.controller.Controller` that a typed line can reach."""

    @property
    def snapshot(self) -> Snapshot: ...
    def wake(self) -> None: ...
    def start(self) -> None: ...
    def set_ready(self, ready: bool, /) -> None: ...
    def add_bot(self) -> None: ...
    def remove(self, guest: Guest, /) -> None: ...
    def set_level(self, level: str, /) -> None: ...
    def set_players(self, count: int | None, /) -> None: ...
    def set_rules(self, rules: Rules, /) -> None: ...
    def set_customs(self, customs: Customs, /) -> None: ...
    def play(self, move: Move, /) -> None: ...
    def play_hint(self) -> None: ...
    def guess(self, colour: Colour, value: int | None, /) -> None: ...
    def say(self, text: str, /) -> None: ...
    def nudge(self, name: str | None, /) -> None: ...
    def agree_to_adjourn(self) -> None: ...
    def refuse_to_adjourn(self) -> None: ...
    def resume(self) -> None: ...
    def vote_to_drop(self, seat: int | None, /) -> None: ...
    def vote_to_keep(self) -> None: ...
    def host_here(self) -> None: ...
    def resign(self) -> None: ...
    def abandon(self) -> None: ...
    def hand_over_to_bot(self, machine: int, /) -> None: ...
    def hand_over_by_code(self) -> None: ...
    def take_seat(self, code: bytes, /) -> None: ...
    def rematch(self) -> None: ...
    def write_page(self) -> Path: ...
    def leave(self) -> None: ...


class Page(Enum):
    HELP = "help"
    NOTEBOOK = "notebook"
    TABLE = "table"
    REPLAY = "replay"
    DEBRIEF = "debrief"


class Suggestion(NamedTuple):
    line: str  # As it would be typed.
    reason: Text


Reply = Message | Page | Suggestion | None


@dataclass(frozen=True)
class Action:
    """`run` and `question` also get the rest of the typed line."""

    word: str
    summary: Message
    applies: Callable[[Snapshot], object]
    run: Callable[[Controls, str], Reply]
    _: KW_ONLY
    argument: Message | None = None  # What may follow the word, as the help shows it.
    choices: Callable[[Snapshot], Sequence[str]] = lambda now: ()
    # What to confirm first, if the action cannot be undone.
    question: Callable[[Snapshot, str], Message | None] = lambda now, rest: None
    # What the person should read before they answer.
    details: Callable[[Snapshot, str], Sequence[Text]] = lambda now, rest: ()
    alternatives: tuple[str, ...] = ()  # The actions that may be typed in answer.
    confirmations: tuple[str, ...] = ()  # The actions whose words stand for a yes.

    @property
    def keyword(self) -> Keyword:
        """What the player types and reads. `word` is the action's name in the code."""
        return Keyword(self.word)

    @property
    def usage(self) -> Message:
        return joined(" ", filter(None, (self.keyword[0], self.argument)))

    @property
    def description(self) -> Message:
        return Message("`{usage}`: {summary}.", usage=self.usage, summary=self.summary)
