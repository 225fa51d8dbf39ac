"""Errors of the disk, private folders, locks, durable writes, and files that are held open."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import limits, text
from carats.protocol.wire.errors import NotALog
from carats.server.system import error_codes

# A lock on Windows forbids reading too, so it goes on a byte that no file of ours reaches.
_LOCKED_BYTE = limits.LOG_BYTES + 1


class DiskError(CaratsError):
    """A file could not be read or saved."""


@contextmanager
def disk(failure: Message) -> Iterator[None]:
    """Turn an `OSError` into this failure, followed by the system's reason."""
    try:
        yield
    except OSError as error:
        reason = error_codes.file_reason(error)
        raise DiskError(
            Message("{failure}: {reason}", failure=with_printable_paths(failure), reason=reason)
        ) from None


def with_printable_paths(message: Message) -> Message:
    """Return the message with its paths made safe to print on a terminal."""
    values = {
        key: text.printable(value, len(str(value))) if isinstance(value, Path) else value
        for key, value in message.values
    }
    return Message(message.template, **values)


def read_start(path: Path, size: int) -> bytes:
    """Return up to `size` bytes of a file. Refuse a pipe or a device, which could block."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise NotALog(Message("not a regular file: save the log to a file first"))
    with path.open("rb") as file:
        return file.read(min(size, os.fstat(file.fileno()).st_size))


def write_all(file: BinaryIO, data: bytes) -> None:
    """Write all of the data, since an unbuffered file may take only a part at a time."""
    while data:
        data = data[file.write(data) :]


def data_folder() -> str:
    """Return where this system's programs keep a user's data. It may begin with `~`."""
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    return os.environ.get("XDG_DATA_HOME") or "~/.local/share"


def private_folder(folder: Path) -> Path:
    """Make the folder if it is missing, shut other users out, and return its path for others.

    A folder that is meant for all, such as /tmp, is left as it is. A failure is ignored, since
    whoever writes in the folder next will meet it too, and can say what was lost.
    """
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if sys.platform == "win32":
            # The Microsoft Store's Python is given a stand-in, which lies elsewhere.
            return folder.resolve()
        found = folder.stat()
        if (
            found.st_mode & 0o077
            and found.st_uid == os.getuid()
            and not found.st_mode & stat.S_ISVTX
        ):
            folder.chmod(found.st_mode & ~0o077)
    return folder


def browser_address(page: Path) -> str:
    """Return an address at which a browser can open this file. Raises `OSError`.

    A browser that is a snap reads only the home folder, and no hidden folder at its top. So a
    person who uses snaps gets a copy of such a page in `~/carats-pages`.
    """
    page = Path(os.path.realpath(page))
    if sys.platform == "win32":
        return str(page)  # Windows would not decode the accents in a `file:` address.
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
    if (home / "snap").is_dir() and os.path.relpath(page, home).startswith("."):
        page = Path(shutil.copyfile(page, private_folder(home / "carats-pages") / page.name))
    return page.as_uri()


def lock(file: BinaryIO, *, wait: bool) -> bool:
    """Lock a file until it is closed, or return False if somebody else has the lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            position = file.tell()
            file.seek(_LOCKED_BYTE)
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
            finally:
                file.seek(position)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):
        return False
    return True


def sync(descriptor: int) -> None:
    """Return once all that was written would survive a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # There, `fsync` stops at the drive's cache. It is all that some network disks offer.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a folder's list of names survive a power cut. Windows needs no such step."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def replace(draft: Path, target: Path) -> None:
    """Move `draft` over `target` atomically.

    If a program on Windows has `target` open, it is written over in place instead.
    """
    try:
        draft.replace(target)
    except PermissionError:
        if sys.platform != "win32":
            raise
        shutil.copyfile(draft, target)
        delete(draft)


def delete(path: Path) -> None:
    """Delete a file if it exists. On Windows, one that a program has open is emptied instead."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        if sys.platform != "win32":
            raise
        if path.stat().st_size:
            os.truncate(path, 0)


def delete_locked(path: Path, file: BinaryIO) -> None:
    """Delete and close a locked file, so that nobody who locks it next finds its contents."""
    with closing(file):
        if sys.platform == "win32" and not file.closed:
            file.truncate(0)
            file.close()
        delete(path)
