"""Agreeing to stop a game, and to go on another day.

Each proposal is a numbered *round*, in which a seat says each word at most once:

    yes      proposes to adjourn, or agrees
    no       refuses, or takes a yes back
    stop     has seen every connected seat say yes, so the game is adjourned
    back     has come back to the adjourned game
    resume   ends the adjournment

Words are only ever added, and a `stop` outweighs a `no` that crossed it on the way, since some
seats will have gone by then. It all bears on no verdict, but tells honest seats when not to vote.
"""

from collections import defaultdict
from collections.abc import Set
from enum import Enum

from carats.messages import Message
from carats.protocol.wire import limits
from carats.protocol.wire.encoding import fields, number
from carats.protocol.wire.errors import Malformed


class Word(Enum):
    YES = "yes"
    NO = "no"
    STOP = "stop"
    BACK = "back"
    RESUME = "resume"


def payload(round_number: int, word: Word) -> object:
    return {"round": round_number, "word": word.value}


def are_enough(agreeing: int, in_play: int) -> bool:
    """Half will do, as no vote to drop a seat can pass without one of them."""
    return 2 * agreeing >= in_play


class Adjournments:
    """Takes the seats' `adjourn` entries in any order."""

    def __init__(self) -> None:
        self.heard: list[tuple[int, Word, int]] = []  # Round, word and seat, in the order taken.
        self.last_round = 0
        self._said: dict[tuple[int, Word], set[int]] = defaultdict(set)

    def add(self, seat: int, data: object) -> None:
        """Raises `Malformed`."""
        round_number, word = fields(data, "round", "word")
        if not number(round_number, limits.ADJOURNMENTS) or word not in [w.value for w in Word]:
            raise Malformed(Message("not a word of any round"))
        self._said[round_number, Word(word)].add(seat)
        self.heard.append((round_number, Word(word), seat))
        self.last_round = max(self.last_round, round_number)

    def who_said(self, round_number: int, word: Word) -> Set[int]:
        return self._said.get((round_number, word), frozenset())

    def in_force(self, in_play: int) -> int | None:
        """The round in which the game was adjourned, unless it has been resumed."""
        for round_number in range(self.last_round, 0, -1):
            if self.who_said(round_number, Word.RESUME):
                return None
            if self._has_stopped(round_number, in_play):
                return round_number
        return None

    def proposed(self, in_play: int) -> int | None:
        """The round that waits for answers, if one does."""
        last = self.last_round
        is_closed = self.who_said(last, Word.NO) or self.who_said(last, Word.RESUME)
        is_open = self.who_said(last, Word.YES) and not is_closed
        return last if is_open and self.in_force(in_play) is None else None

    def _has_stopped(self, round_number: int, in_play: int) -> bool:
        agreeing = self.who_said(round_number, Word.YES)
        is_declared = not agreeing.isdisjoint(self.who_said(round_number, Word.STOP))
        return is_declared and are_enough(len(agreeing), in_play)
