"""How long a bot waits for each thing, in seconds. docs/limits.md has them as a table."""

from math import inf
from typing import NamedTuple

# However small `--patience` is, a seat needs time to shuffle, and a process to restart.
LEAST_SECONDS = 10.0
WARNING_SECONDS = 30.0  # What a connected player has, from a warning to any vote by a bot.
LOBBY_SECONDS = 24 * 3600.0


class Waits(NamedTuple):
    absent: float  # For a seat that is not connected.
    absent_from_deal: float = inf
    idle: float = inf  # For a connected guest to get ready, or to sign what it owes.
    stuck: float = inf  # At a table that no vote has got going, or for a host.
    lobby: float = inf  # For enough players to come, or for all to return to an adjourned game.


def waits_for(patience: float, delay: float, *, has_owner: bool) -> Waits:
    """A bot that a person seated beside them leaves it to that person to give anything up."""
    if has_owner:
        return Waits(patience)
    idle = max(5 * patience, LEAST_SECONDS) + delay  # Its fellow bots pause for as long.
    stuck = idle + 2 * max(idle, WARNING_SECONDS)  # A warning, and the vote after it, come first.
    return Waits(patience, max(patience, LEAST_SECONDS), idle, stuck, max(LOBBY_SECONDS, idle))


class Delays:
    """For how long in all each guest has held a lobby up.

    It goes by name and adds up, so that neither a moment of being ready nor a new key resets it.
    """

    def __init__(self) -> None:
        self._seconds: dict[str, float] = {}
        self._delaying: list[str] = []
        self._since = 0.0

    def note(self, delaying: list[str], now: float) -> None:
        """From now on, these are the guests who hold the lobby up."""
        for name in self._delaying:
            self._seconds[name] = self.of(name) + now - self._since
        self._delaying, self._since = delaying, now

    def of(self, name: str) -> float:
        return self._seconds.get(name, 0.0)

    def forget(self, name: str) -> None:
        self._seconds.pop(name, None)
        self._delaying = [other for other in self._delaying if other != name]
