"""What stops a game."""

from typing import NamedTuple

from carats.protocol.wire.entries import Entry


class Foul(NamedTuple):
    """Signed proof against the author of `entry`."""

    entry: Entry
    reason: str
    also: tuple[Entry, ...] = ()  # Other entries that the proof needs.


class Fouled(Exception):
    def __init__(self, entry: Entry, reason: str, *also: Entry) -> None:
        super().__init__(reason)
        self.foul = Foul(entry, reason, also)


class Spoiled(Exception):
    """The deal is provably wrong, and only the seeds can tell who made it so."""
