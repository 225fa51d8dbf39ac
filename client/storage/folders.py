"""Carats' own folder, the names of the logs in it, and the reading and writing of small files."""

import glob
import os
import re
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from carats.client.storage import paths
from carats.errors import CaratsError
from carats.messages import Message
from carats.server.logfile import SUFFIX
from carats.server.system import clock, files
from carats.server.system.files import disk


def folder() -> Path:
    """Return Carats' own folder, after making sure that it exists and is its owner's alone."""
    chosen = os.environ.get("CARATS_HOME")
    path = paths.read(chosen) if chosen else paths.read(files.data_folder()) / "carats"
    return files.private_folder(path.absolute())


def seats() -> Path:
    return folder() / "seats"


def logs() -> Path:
    return folder() / "logs"


def new_log() -> Path:
    """Return an unused path for a log, named after the present time."""
    now = datetime.fromtimestamp(clock.wall())
    return logs() / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{SUFFIX}"


def time_in_name(log: Path) -> datetime | None:
    """Return the local time in the name of a log that `new_log` named, or else None."""
    if stamp := re.match(r"(\d{8})-(\d{6})-", log.name):
        with suppress(ValueError):
            return datetime.fromisoformat("T".join(stamp.groups()))
    return None


def next_numbered(path: Path) -> Path:
    """For `game.carats`, return the first free name of `game-1.carats`, `game-2.carats`..."""
    numbered = (path.parent / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    return next(name for name in numbered if not os.path.lexists(name))


def check_log_is_free(path: Path) -> None:
    """Raise `CaratsError` unless a new log can be written at this path."""
    with disk(Message("cannot write the log {path}", path=path)):
        if path.is_dir() or (path.exists() and path.stat().st_size):
            raise CaratsError(
                Message(
                    "{path} exists, and a log never overwrites it. Choose another --log",
                    path=paths.shown(path),
                )
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch()
            path.unlink()


def modified(path: Path) -> float:
    """Return a file's modification time, or 0 if another process has just deleted it."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


# Small files are read whole, and replaced whole, though several processes may do so at once.
#
# The new contents go into a draft beside the file, which then takes the file's name. A process that
# is killed in between leaves its draft behind, so each command begins by clearing all drafts. It
# cannot tell them from the draft of a living process, which therefore writes a lost draft again.

MOST_SMALL_BYTES = 64 * 1024
_ENDING = f".{'[0-9a-f]' * 8}.draft"
_ATTEMPTS = 5


def read_small(path: Path) -> bytes:
    """Return the start of a small file, or nothing if it is missing, unreadable or a device."""
    with suppress(OSError, CaratsError):
        return files.read_start(path, MOST_SMALL_BYTES)
    return b""


def write_whole(path: Path, data: bytes, *, is_secret: bool = False) -> None:
    """Replace the file, so that a reader finds the old contents or the new. Raises `OSError`.

    A symbolic link stays a link, and the file keeps its permissions. A secret is for its owner's
    eyes alone, and since it cannot be made again, it is synced before it replaces the old one.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(0o700 if is_secret else 0o777, parents=True, exist_ok=True)
    for _ in range(_ATTEMPTS - 1):
        with suppress(FileNotFoundError):
            return _write_through_draft(target, data, is_secret)
    return _write_through_draft(target, data, is_secret)


def _write_through_draft(target: Path, data: bytes, is_secret: bool) -> None:
    draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.draft")
    try:
        with open(draft, "xb", opener=open_privately if is_secret else None) as file:
            if not is_secret:
                with suppress(OSError):  # The file may be new, or on a disk without permissions.
                    shutil.copymode(target, draft)
            file.write(data)
            if is_secret:
                file.flush()
                files.sync(file.fileno())
        files.replace(draft, target)
    finally:
        files.delete(draft)


def open_privately(path: str, flags: int) -> int:
    """Serve as the `opener` of `open`, to create a file that only its owner can read."""
    return os.open(path, flags, 0o600)


def clear_drafts(folder: Path) -> None:
    """Delete the drafts in the folder, in its subfolders, and beside the files that it links to."""
    with suppress(OSError):
        linked = (os.path.realpath(path) for path in folder.iterdir() if path.is_symlink())
        inside = glob.escape(str(folder))
        for start in (f"{inside}/*", f"{inside}/*/*", *map(glob.escape, linked)):
            for draft in glob.glob(start + _ENDING):  # noqa: PTH207
                with suppress(OSError):
                    Path(draft).unlink()
