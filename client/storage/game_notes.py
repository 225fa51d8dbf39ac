"""What a person's client knows of a game that its log does not say, in a file named for the table.

The log is the same for everyone at the table. It cannot tell whose copy it is, how strong the
bots were, or when this person last played it.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from carats.client.storage import folders
from carats.protocol.wire import text
from carats.protocol.wire.encoding import blob, flag, number, pack, unpack
from carats.protocol.wire.errors import Malformed
from carats.server.logfile import SUFFIX
from carats.server.system import clock

VERSION = 2
FETCHED_LOGS = "fetched-logs"

_LATEST_TIME = 2**53


class GameNotes(NamedTuple):
    key: bytes | None  # Of this person's seat. None for a spectator.
    level: str | None  # Of the bots that this person seated, if they seated any.
    log: str  # The name of this person's log. Empty for a lobby whose game has not started.
    earlier: tuple[bytes, ...]  # The tables of the evening's earlier games, oldest first.
    played: int = 0  # From `timestamp`. Release 1.1 did not note it.
    with_people: bool = False  # Whether two or more people played, in case the log is lost.


def read(table: str) -> GameNotes | None:
    """Return the notes on the table with this id in hex, or None if there are none to read."""
    with suppress(ValueError, Malformed):
        match unpack(folders.read_small(_notes_path(bytes.fromhex(table)))):
            case {
                "key": bytes() | None as key,
                "level": str() | None as level,
                "log": str(log),
                "earlier": list(earlier),
                **rest,
            }:
                return GameNotes(
                    key,
                    level and text.name(level),
                    Path(log).name,
                    tuple(blob(table) for table in earlier),
                    number(rest.get("played", 0), _LATEST_TIME),
                    flag(rest.get("with_people", False)),
                )
    return None


def read_all() -> dict[str, GameNotes]:
    """Return the notes on every game that has started, by the id of its table in hex."""
    found = {path.stem: read(path.stem) for path in _notes_folder().glob("*.notes")}
    return {table: notes for table, notes in found.items() if notes and notes.log}


def write(table: bytes, notes: GameNotes) -> None:
    """Save the notes on a table. A failure is ignored, since the game needs none of them."""
    with suppress(OSError):
        folders.write_whole(_notes_path(table), pack({"version": VERSION, **notes._asdict()}))


def timestamp() -> int:
    """Return the milliseconds since 1970, or more if the clock was set back.

    Each call in this home returns more than the one before, so the games stay in their order.
    """
    path, now = _notes_folder() / "clock", int(1000 * clock.wall())
    with suppress(Malformed):
        match unpack(folders.read_small(path)):
            case {"version": 1, "latest": latest}:
                now = max(now, number(latest, _LATEST_TIME // 2) + 1)
    with suppress(OSError):
        folders.write_whole(path, pack({"version": 1, "latest": now}))
    return now


def fetched_logs() -> Path:
    """Return the folder for the logs of an evening's games that this person missed."""
    return folders.folder() / FETCHED_LOGS


def fetched_log(table: bytes) -> Path:
    """Return the path for a log of this table that is fetched from a host."""
    return fetched_logs() / f"{table.hex()}{SUFFIX}"


def _notes_path(table: bytes) -> Path:
    return _notes_folder() / f"{table.hex()}.notes"


def _notes_folder() -> Path:
    return folders.folder() / "game-notes"
