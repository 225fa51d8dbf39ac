"""A bot that always moves: a fault is counted and explained, and the table goes on."""

from collections.abc import Callable
from random import Random

from carats.client.bots.external_bot import Fault, Program
from carats.errors import IllegalMove
from carats.moves import Move
from carats.strategies.yardsticks import Steady
from carats.view import Bot, View

_MAX_REASON = 400


class GuardedBot:
    def __init__(self, bot: Bot, random: Random, report: Callable[[str], None]) -> None:
        self._bot, self._report = bot, report
        self._stand_in = Steady(random)
        self._closed = False
        self.faults = 0

    def choose(self, view: View) -> Move:
        """Block until there is a legal move: the bot's own, or else the one `steady` would play."""
        try:
            move = self._bot.choose(view)
            view.check(move)
        except IllegalMove as error:
            self._count(f"chose an illegal move: {error}")
        except Fault as fault:
            self._count(str(fault))
        except Exception as error:  # Not even a slip in a built-in bot may stop a table.
            self._count(f"raised {type(error).__name__}: {error}")
        else:
            return move
        return self._stand_in.choose(view)

    def close(self) -> None:
        """End the bot's process, if it has one. Any thread may call this, any number of times."""
        self._closed = True
        if isinstance(self._bot, Program):
            self._bot.close()

    def _count(self, reason: str) -> None:
        if self._closed:
            return  # Being cut off in mid-thought is not the bot's fault.
        self.faults += 1
        reason = printable(reason)
        if isinstance(self._bot, Program):
            self._bot.tell(reason)
        self._report(reason)


def printable(text: str) -> str:
    """A bot's words as one short line that cannot rewrite a terminal."""
    return "".join(c if c.isprintable() else " " for c in text[:_MAX_REASON])
