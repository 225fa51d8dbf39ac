"""A seat's secrets and journal on disk, so that no crash loses a move."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from carats.client import home
from carats.client.ticket import Ticket as Ticket
from carats.errors import CaratsError
from carats.protocol.signatory import Secrets
from carats.protocol.wire import entries, limits, records
from carats.protocol.wire.encoding import blob, fields, pack, unpack
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed, NotALog
from carats.server.logfile import disk, write_all
from carats.server.table import name_in

SUFFIX = ".seat"


class CorruptSeat(CaratsError):
    """Signing from this file could contradict what the seat has signed before."""


class Saved(NamedTuple):
    ticket: Ticket
    secrets: Secrets
    proposal: Entry  # The `open` to use if the host has no such table.
    journal: list[Entry]  # Every entry that the seat has seen or signed, in that order.
    torn: int | None = None

    @property
    def table(self) -> bytes | None:
        return self.journal[0].table if self.journal else None


def parse(data: bytes) -> Saved:
    """Raises `NotALog` or `Malformed` unless all but a torn last record is sound."""
    contents = records.decode(data, records.SEAT)
    if contents.damage:
        raise Malformed(f"unreadable at byte {contents.damage[0]}")
    if not contents.records:
        raise Malformed("its keys are missing")
    saved = _read_head(contents.records[0][1])
    journal = [entries.parse(raw) for _, raw in contents.records[1:]]
    return saved._replace(journal=journal, torn=contents.torn)


def _read_head(raw: bytes) -> Saved:
    ticket, signing, seed, proposal = fields(unpack(raw), "ticket", "signing", "seed", "open")
    opening = entries.parse(proposal)
    name_in(opening)
    return Saved(Ticket.from_data(ticket), Secrets(blob(signing), blob(seed)), opening, [])


class SeatFile:
    """An open seat file, locked against any other process."""

    def __init__(self, path: Path, file: BinaryIO, saved: Saved) -> None:
        self.path, self.saved, self._file = path, saved, file

    @staticmethod
    def create(ticket: Ticket, secrets: Secrets, proposal: Entry) -> "SeatFile":
        path = home.seats() / f"{Signer(secrets.signing).key.hex()[:16]}{SUFFIX}"
        head = {"ticket": ticket.to_data(), **secrets._asdict(), "open": proposal.raw}
        with disk("save the seat in", path.parent):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            file = open(path, "a+b", 0, opener=lambda p, flags: os.open(p, flags, 0o600))  # noqa: SIM115
            try:
                _lock(file, wait=True)
                write_all(file, records.header(records.SEAT) + records.encode(pack(head)))
                os.fsync(file.fileno())
                _sync_folder(path.parent)
            except OSError:
                file.close()
                path.unlink()
                raise
        return SeatFile(path, file, Saved(ticket, secrets, proposal, []))

    def append(self, added: Iterable[Entry], *, sync: bool) -> None:
        if self._file.closed:
            return
        with disk("save the seat in", self.path):
            write_all(self._file, b"".join(records.encode(entry.raw) for entry in added))
            if sync:
                os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        """Delete the keys of a seat that has nothing more to sign."""
        with disk("delete", self.path):
            # Elsewhere the lock outlasts the name, so that nobody resumes it in between.
            if sys.platform == "win32":
                self.close()
            self.path.unlink(missing_ok=True)
            self.close()


def claim(wanted: Callable[[Ticket], bool]) -> SeatFile | None:
    """Open the most recent seat whose ticket is wanted and that no process is playing."""
    with disk("read the seats in", home.seats()):
        paths = sorted(home.seats().glob(f"*{SUFFIX}"), key=home.modified, reverse=True)
    for path in paths:
        with disk("open the seat file", path):
            if seat_file := _claim(path, wanted):
                return seat_file
    return None


def _claim(path: Path, wanted: Callable[[Ticket], bool]) -> SeatFile | None:
    ticket = _ticket_in(path)
    if ticket is not None and not wanted(ticket):
        return None
    try:
        file = path.open("r+b", buffering=0)
    except FileNotFoundError:
        return None
    try:
        data = file.read(limits.LOG_BYTES + 1) if _lock(file, wait=False) and path.exists() else b""
        if _never_finished(data) or not wanted((saved := parse(data)).ticket):
            file.close()
            return None
        file.truncate(file.seek(len(data) if saved.torn is None else saved.torn))
    except (Malformed, NotALog) as error:
        file.close()
        raise CorruptSeat(
            f"the seat file {path} cannot be trusted ({error}), so it signs nothing more. "
            "Move it away, or add --new, to take a new seat"
        ) from None
    return SeatFile(path, file, saved)


def _never_finished(data: bytes) -> bool:
    """Whether the first write was torn, so that the seat never signed anything."""
    if records.header(records.SEAT).startswith(data):
        return True
    contents = records.decode(data, records.SEAT)
    return not contents.records and not contents.damage


def _ticket_in(path: Path) -> Ticket | None:
    """A look without the lock, which must stay free for whoever wants this seat."""
    try:
        with path.open("rb") as file:
            start = file.read(2 * limits.FRAME_BYTES)
        return _read_head(records.decode(start, records.SEAT).records[0][1]).ticket
    except (OSError, CaratsError, IndexError):
        return None


def _lock(file: BinaryIO, *, wait: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            # Windows locks forbid reading too, so lock a byte that no file reaches.
            file.seek(limits.LOG_BYTES + 1)
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
            file.seek(0)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):
        return False
    return True


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
