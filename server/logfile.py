"""A table's log on disk. Hosts and clients write the same format."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from carats.messages import Message
from carats.protocol.wire import entries, limits, records
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed, NotALog
from carats.server.system import files
from carats.server.system.files import DiskError, disk, with_printable_paths, write_all

SUFFIX = ".carats"


def renew_header(file: BinaryIO, kind: str) -> None:
    """Mark a stored file as being of today's format, so that an older Carats refuses it.

    `file` must not be open for appending, since it could not then be written at its start.
    """
    file.seek(0)
    write_all(file, records.header(kind))
    file.seek(0, os.SEEK_END)


def host_log(logs: Path, table: bytes) -> Path:
    """Return the path of a relay's own log of a table."""
    return logs / f"host-{table.hex()[:24]}{SUFFIX}"


def first_record(path: Path, kind: str) -> bytes:
    """Return the first record of a log or a seat file. Raises `OSError` or `CaratsError`."""
    for _, raw in records.decode(files.read_start(path, 2 * limits.FRAME_BYTES), kind).records:
        return raw
    raise Malformed("the file has no record")


def opening_in(path: Path) -> Entry:
    """Return the first entry of a log. Raises `OSError` or `CaratsError`."""
    return entries.parse(first_record(path, records.LOG))


class LogFile:
    """Appends to the log of `table`, going on from whatever an earlier run left there."""

    def __init__(self, path: Path, table: bytes) -> None:
        self.path = path
        self._is_of_older_format = False
        self._failure = Message("cannot write the log {path}", path=path)
        with disk(self._failure):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
            try:
                self.earlier = self._recover(table)
            except BaseException:
                self._file.close()
                raise

    def _recover(self, table: bytes) -> list[Entry]:
        """Return the entries that the file already holds, and cut off a torn last write."""
        problem = Message("{path} holds something else, and is never overwritten", path=self.path)
        taken = DiskError(with_printable_paths(problem))
        size = os.fstat(self._file.fileno()).st_size
        if size > limits.LOG_BYTES:
            raise taken
        data = b""
        if size:
            self._file.seek(0)
            data = self._file.read(size)
        if records.is_blank(data, records.LOG):
            if data:
                self._file.truncate(0)
            write_all(self._file, records.header(records.LOG))
            return []
        try:
            contents = records.decode(data, records.LOG)
        except NotALog:
            raise taken from None
        found = []
        for _, raw in contents.records:
            with suppress(Malformed):  # A bad entry stays in the file, for the audit to report.
                found.append(entries.parse(raw))
        if any(entry.table != table for entry in found):
            raise taken
        if contents.torn is not None:
            self._file.truncate(contents.torn)
        self._is_of_older_format = data.startswith(records.header(records.LOG, 1))
        return found

    def append(self, added: Iterable[Entry]) -> None:
        data = b"".join([records.encode(entry.raw) for entry in added])
        with disk(self._failure):
            if data and self._is_of_older_format:
                with self.path.open("r+b", buffering=0) as file:
                    renew_header(file, records.LOG)
                self._is_of_older_format = False
            write_all(self._file, data)

    def sync(self) -> None:
        """Return once all that was appended would survive a power cut."""
        with disk(self._failure):
            if self.path.is_file() and not self._file.closed:
                files.sync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


class HostLog:
    """A relay's log of one table, open only while it is in use, and given up if the disk fails.

    Each player has saved its entries before sending them, so no move depends on this log.
    """

    def __init__(self, logs: Path | None, table: bytes, warn: Callable[[Message], None]) -> None:
        self._path = host_log(logs, table) if logs else None
        self._table, self._warn = table, warn
        self._file: LogFile | None = None

    def open(self) -> list[Entry]:
        """Open the log if it is closed, and return the entries that were found in it."""
        earlier: list[Entry] = []
        if self._path and not self._file:
            try:
                self._file = LogFile(self._path, self._table)
                earlier, self._file.earlier = self._file.earlier, []
            except DiskError as error:
                self._stop_logging(error)
        return earlier

    def append(self, added: list[Entry]) -> None:
        if self._file and added:
            try:
                self._file.append(added)
            except DiskError as error:
                self._stop_logging(error)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _stop_logging(self, error: DiskError) -> None:
        self.close()
        self._path = None
        self._warn(
            Message(
                "{error}. The game goes on, and the players' own logs will hold all of it.",
                error=error,
            )
        )
