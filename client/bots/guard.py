"""Keeps a bot's mistakes from stopping a table. Every seated bot plays through `GuardedBot`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from traceback import format_exc

from carats.errors import IllegalMove
from carats.moves import Move
from carats.scoring import Result
from carats.strategies.yardsticks import Steady
from carats.view import Bot, View

_MAX_REASON = 400
_MAX_DETAIL_BYTES = 48 * 1024  # As JSON, so that it fits in a line of the bots' protocol.


class Fault(Exception):
    """What a bot did in place of a legal move: a reason of one line, and a longer `detail`."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(printable(reason))
        while len(json.dumps(detail)) > _MAX_DETAIL_BYTES:
            detail = f"{detail[: len(detail) // 3]}\n...\n{detail[-len(detail) // 3 :]}"
        self.detail = "\n".join(map(_blank_unprintable, detail.splitlines()))


def printable(text: str) -> str:
    """Return a bot's words as one short line that cannot rewrite a terminal."""
    return _blank_unprintable(text[:_MAX_REASON])


def _blank_unprintable(line: str) -> str:
    return "".join(c if c.isprintable() else " " for c in line)


class GuardedBot:
    """A bot that always moves. Each fault is reported, and `steady` moves instead."""

    def __init__(self, bot: Bot, random: Random, report: Callable[[str], None]) -> None:
        self._bot, self._report = bot, report
        self._stand_in = Steady(random)
        self._closed = False
        self.fault: Fault | None = None  # The fault of the latest call, if it had one.

    def choose(self, view: View) -> Move:
        """Block until there is a legal move: the bot's own, or else the one `steady` would play."""
        with self._catching_faults():
            move = self._bot.choose(view)
            try:
                view.check(move)
            except IllegalMove as error:
                raise Fault(f"chose an illegal move: {error}", repr(move)) from None
            return move
        return self._stand_in.choose(view)

    def on_result(self, view: View, result: Result) -> None:
        with self._catching_faults():
            self._call_if_defined("on_result", view, result)

    def close(self) -> None:
        """End the bot's process, if it has one. Any thread may call this, any number of times."""
        self._closed = True
        self._call_if_defined("close")

    @contextmanager
    def _catching_faults(self) -> Iterator[None]:
        self.fault = None
        try:
            yield
        except Fault as fault:
            self._record_fault(fault)
        except Exception as error:  # Not even a slip in a built-in bot may stop a table.
            self._record_fault(Fault(f"raised {type(error).__name__}: {error}", format_exc()))

    def _record_fault(self, fault: Fault) -> None:
        if self._closed:
            return  # Being cut off in mid-thought is not the bot's fault.
        self.fault = fault
        self._call_if_defined("on_fault", str(fault))
        self._report(str(fault))

    def _call_if_defined(self, name: str, *arguments: object) -> None:
        if method := getattr(self._bot, name, None):
            method(*arguments)
