"""A table's log on disk. Hosts and clients write the same format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from carats.errors import CaratsError
from carats.protocol.wire import entries, limits, records, text
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed, NotALog

SUFFIX = ".carats"


class DiskError(CaratsError):
    """A file could not be read or saved."""


@contextmanager
def disk(doing: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiskError(f"cannot {doing} {_shown(path)}: {error.strerror or error}") from None


def _shown(path: Path) -> str:
    return text.printable(path, len(str(path)))


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered file may take part of a write, and only say why on the next."""
    while data:
        data = data[file.write(data) :]


def host_log(logs: Path, table: bytes) -> Path:
    """Where a relay keeps its own log of a table."""
    return logs / f"host-{table.hex()[:24]}{SUFFIX}"


class LogFile:
    """Appends to the log of `table`, going on from whatever an earlier run left there."""

    def __init__(self, path: Path, table: bytes) -> None:
        self.path = path
        with disk("write the log", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
            try:
                self.earlier = self._recover(table)
            except BaseException:
                self._file.close()
                raise

    def _recover(self, table: bytes) -> list[Entry]:
        taken = DiskError(f"{_shown(self.path)} holds something else, and is never overwritten")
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
        found = list(_sound_entries(raw for _, raw in contents.records))
        if any(entry.table != table for entry in found):
            raise taken
        if contents.torn is not None:
            self._file.truncate(contents.torn)
        return found

    def append(self, added: Iterable[Entry]) -> None:
        with disk("write the log", self.path):
            write_all(self._file, b"".join([records.encode(entry.raw) for entry in added]))

    def sync(self) -> None:
        with disk("write the log", self.path):
            if self.path.is_file() and not self._file.closed:
                os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def _sound_entries(raws: Iterable[bytes]) -> Iterator[Entry]:
    for raw in raws:
        try:
            yield entries.parse(raw)
        except Malformed:
            continue  # It stays in the file, for the audit to report.
