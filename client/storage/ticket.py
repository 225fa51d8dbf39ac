"""The part of a seat file that says who asked for the seat, and how."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from carats.messages import Message
from carats.protocol.wire.errors import Malformed

HOUSE_BOT = "house bot"  # The command on the tickets of the bots that a person's process seats.

# These keys are the file format, whatever the class below calls its fields or adds to them.
# Release 1 reads a ticket only if it has exactly these, so all of them are always written.
_REQUIRED_KEYS = ("command", "name")
_OPTIONAL_KEYS = ("table_name", "asked_name", "strategy", "colour", "log", "follows", "address")
_KEYS = _REQUIRED_KEYS + _OPTIONAL_KEYS
_PATH_KEYS = ("strategy", "log")  # Stored as bytes if they are not UTF-8, as a path need not be.


@dataclass(frozen=True)
class Ticket:
    """The same request later finds the seat again."""

    command: str
    name: str
    table_name: str | None = None  # As asked for; None takes the host's obvious table.
    asked_name: str | None = None  # None if `name` was made up for want of one.
    strategy: str | None = None  # None for a person.
    colour: str | None = None
    log: str | None = None
    follows: str | None = None  # The name of the table that the seat was sent to, if it was.
    address: str | None = None  # Where the host was when the seat was taken.
    # Keys that a later Carats wrote. They pass unread to the seat at the next table.
    unknown: Mapping[str, object] = field(default_factory=dict, hash=False)

    @property
    def is_house_bot(self) -> bool:
        return self.command == HOUSE_BOT

    @property
    def finds_its_host(self) -> bool:
        """A solo game has no host to find again, and house bots go where their owner goes."""
        return self.command not in ("play", HOUSE_BOT)

    def to_data(self) -> dict[str, object]:
        data = {key: getattr(self, key) for key in _KEYS}
        data |= {key: os.fsencode(data[key]) for key in _PATH_KEYS if not _is_utf8(data[key] or "")}
        return data | dict(self.unknown)

    @staticmethod
    def from_data(data: object) -> "Ticket":
        if not isinstance(data, dict):
            raise Malformed(Message("its ticket is unreadable"))
        known = {key: value for key, value in data.items() if key in _KEYS}
        known |= {k: os.fsdecode(known[k]) for k in _PATH_KEYS if isinstance(known.get(k), bytes)}
        if not (
            all(isinstance(known.get(key), str) for key in _REQUIRED_KEYS)
            and all(isinstance(known.get(key), str | None) for key in _OPTIONAL_KEYS)
        ):
            raise Malformed(Message("its ticket is unreadable"))
        return Ticket(**known, unknown={k: v for k, v in data.items() if k not in _KEYS})


def _is_utf8(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
