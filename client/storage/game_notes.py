"""What a person's client knows of a game that its log does not say, in a file named for the table.

The log is the same for everyone at the table. It cannot tell whose copy it is, how strong the
bots were, or which games came before it in the evening.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from carats.client.storage import drafts, folders
from carats.protocol.wire import limits, text
from carats.protocol.wire.encoding import blob, pack, unpack
from carats.protocol.wire.errors import Malformed
from carats.server.logfile import SUFFIX

VERSION = 1
FETCHED_LOGS = "fetched-logs"

_MOST_BYTES = 64 * limits.KIB


class GameNotes(NamedTuple):
    key: bytes | None  # Of this person's seat. None for a spectator.
    level: str | None  # Of the bots that this person seated, if they seated any.
    log: str  # The name of this person's log.
    earlier: tuple[bytes, ...]  # The tables of the evening's earlier games, oldest first.


def read(table: str) -> GameNotes | None:
    """`table` is in hex. None if the notes are missing or unreadable, as for a released log."""
    with suppress(OSError, ValueError, Malformed):
        if (path := _path(bytes.fromhex(table))).is_file():
            with path.open("rb") as file:
                return _parse(file.read(_MOST_BYTES))
    return None


def _parse(data: bytes) -> GameNotes | None:
    match unpack(data):
        case {
            "key": bytes() | None as key,
            "level": str() | None as level,
            "log": str(log),
            "earlier": list(earlier),
        }:
            tables = tuple(blob(table) for table in earlier)
            return GameNotes(key, level and text.name(level), Path(log).name, tables)
    return None


def write(table: bytes, notes: GameNotes) -> None:
    """Raises `OSError`."""
    drafts.write(_path(table), pack({"version": VERSION, **notes._asdict()}))


def fetched_logs() -> Path:
    """Where the logs of an evening's games that this person missed are kept."""
    return folders.folder() / FETCHED_LOGS


def fetched_log(table: bytes) -> Path:
    return fetched_logs() / f"{table.hex()}{SUFFIX}"


def _path(table: bytes) -> Path:
    return folders.folder() / "game-notes" / f"{table.hex()}.notes"
