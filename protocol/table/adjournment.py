"""Agreeing to stop a game, and to go on another day.

Each proposal is a numbered *round*, in which a seat says each word at most once:

    yes      proposes to adjourn, or agrees
    no       refuses, or takes a yes back
    stop     has seen every connected seat say yes, so the game is adjourned
    back     has come back to the adjourned game
    resume   ends the adjournment

Words are only ever added, and a `stop` outweighs a `no` that crossed it on the way, since some
seats will have gone by then. Only the words of seats in play count. Rounds are independent of each
other, and each seat may open only so many, so no seat can use up another's proposals. None of this
bears on a verdict, but it tells honest seats when not to vote.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from enum import Enum
from itertools import count

from carats.messages import Message
from carats.protocol.wire import limits
from carats.protocol.wire.encoding import fields, number
from carats.protocol.wire.errors import Malformed

_LAST_ROUND = 2**32


class Word(Enum):
    YES = "yes"
    NO = "no"
    STOP = "stop"
    BACK = "back"
    RESUME = "resume"


def payload(round_number: int, word: Word) -> object:
    return {"round": round_number, "word": word.value}


def are_enough(agreeing: int, in_play: int) -> bool:
    """Whether enough seats agree to adjourn. Half do, as no vote passes without one of them."""
    return 2 * agreeing >= in_play


class Adjournments:
    """Takes the seats' `adjourn` entries in any order, and tells whether the game is adjourned."""

    def __init__(self, in_play: Callable[[], Collection[int]]) -> None:
        self.heard: list[tuple[int, Word, int]] = []  # Round, word and seat, in the order taken.
        self._in_play = in_play
        self._said: dict[tuple[int, Word], set[int]] = defaultdict(set)
        self._opened: Counter[int] = Counter()  # How many rounds each seat has proposed.

    def add(self, seat: int, data: object) -> None:
        """Take the payload of a seat's `adjourn` entry. Raises `Malformed`."""
        round_number, word = fields(data, "round", "word")
        if not number(round_number, _LAST_ROUND) or word not in [w.value for w in Word]:
            raise Malformed(Message("not a word of any round"))
        if Word(word) is Word.YES and (round_number, Word.YES) not in self._said:
            if not self.may_propose(seat):
                return
            self._opened[seat] += 1
        self._said[round_number, Word(word)].add(seat)
        self.heard.append((round_number, Word(word), seat))

    def may_propose(self, seat: int) -> bool:
        return self._opened[seat] < limits.ADJOURNMENTS

    @property
    def fresh_round(self) -> int:
        """The lowest round in which nothing has been said, which is where to propose."""
        used = {round_number for round_number, _ in self._said}
        return next(round_number for round_number in count(1) if round_number not in used)

    def who_said(self, round_number: int | None, word: Word) -> set[int]:
        return self._said.get((round_number or 0, word), set()).intersection(self._in_play())

    @property
    def rounds(self) -> list[int]:
        """The rounds that somebody has proposed, in ascending order."""
        return sorted(round_number for round_number, word in self._said if word is Word.YES)

    @property
    def in_force(self) -> int | None:
        """The round in which the game was adjourned, unless it has been resumed."""
        stopped = filter(self._has_round_stopped_play, self.rounds)
        return next((each for each in stopped if not self.who_said(each, Word.RESUME)), None)

    @property
    def proposed(self) -> int | None:
        """The round that waits for answers, if one does."""
        return None if self.in_force else next(filter(self._is_round_open, self.rounds), None)

    def _is_round_open(self, round_number: int) -> bool:
        is_closed = self.who_said(round_number, Word.NO) or self.who_said(round_number, Word.RESUME)
        return bool(self.who_said(round_number, Word.YES)) and not is_closed

    def _has_round_stopped_play(self, round_number: int) -> bool:
        agreeing = self.who_said(round_number, Word.YES)
        is_declared = not agreeing.isdisjoint(self.who_said(round_number, Word.STOP))
        return is_declared and are_enough(len(agreeing), len(self._in_play()))
