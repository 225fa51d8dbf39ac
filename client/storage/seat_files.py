"""What a seat keeps on disk, so that no crash loses a move or makes the seat sign twice.

A seat file begins with the seat's keys and its `Ticket`, and then only grows by a journal of
entries. The process that plays the seat holds the file's lock. `SessionStore` keeps the file and
the game's log up to date.
"""

import os
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from carats.client.storage import folders
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.seat.holder import Holding
from carats.protocol.seat.seat import Secrets
from carats.protocol.table.referee import Referee
from carats.protocol.wire import codes, entries, limits, password, records
from carats.protocol.wire.encoding import blob, digest, fields, flag, pack, unpack
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed, NotALog
from carats.server.logfile import LogFile, first_record, renew_header
from carats.server.system import clock, files
from carats.server.system.files import DiskError, disk, write_all
from carats.server.table import name_in

HOUSE_BOT = "house bot"  # The command on the tickets of the bots that a person's process seats.

# These keys are the file format, whatever the class below calls its fields or adds to them.
# Release 1 reads a ticket only if it has exactly these, so all of them are always written.
_REQUIRED_KEYS = ("command", "name")
_OPTIONAL_KEYS = ("table_name", "asked_name", "strategy", "colour", "log", "follows", "address")
_KEYS = _REQUIRED_KEYS + _OPTIONAL_KEYS
_PATH_KEYS = ("strategy", "log")  # Stored as bytes if they are not UTF-8, as a path need not be.


@dataclass(frozen=True)
class Ticket:
    """The request that took a seat, by which the same command finds the seat again."""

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
        """Whether the seat looks for its host itself. House bots go where their owner goes."""
        return self.command not in ("play", HOUSE_BOT)

    def to_data(self) -> dict[str, object]:
        data = {key: getattr(self, key) for key in _KEYS}
        data |= {key: os.fsencode(data[key]) for key in _PATH_KEYS if not _is_utf8(data[key] or "")}
        return data | dict(self.unknown)

    @staticmethod
    def from_data(data: object) -> "Ticket":
        stored = data if isinstance(data, dict) else {}
        known = {key: stored[key] for key in _KEYS if stored.get(key) is not None}
        known |= {k: os.fsdecode(known[k]) for k in _PATH_KEYS if isinstance(known.get(k), bytes)}
        if not all(isinstance(known.get(key), str) for key in (*_REQUIRED_KEYS, *known)):
            raise Malformed(Message("its ticket is unreadable"))
        return Ticket(**known, unknown={k: v for k, v in stored.items() if k not in _KEYS})


def _is_utf8(text: str) -> bool:
    return text.encode(errors="replace").decode() == text


SUFFIX = ".seat"

_RECENT_SECONDS = 6 * 3600
_KNOCK = ".knock"
_KNOCK_LOOKS, _KNOCK_LOOK_SECONDS = 400, 0.05
_HOLDING_KEYS = ("holder_secret", "handover", "is_confirmed")
_MAPS = range(0x80, 0x90)  # The first byte of a small map. An entry begins with an array.


class CorruptSeat(CaratsError):
    """A seat file is damaged, so signing from it could contradict an earlier signature."""


class SavedSeat(NamedTuple):
    """The contents of a seat file."""

    ticket: Ticket
    secrets: Secrets
    proposal: Entry  # The `open` to use if the host has no such table.
    journal: Sequence[Entry] = ()  # Every entry that the seat has seen or signed, in that order.
    torn: int | None = None  # Where a last record that was only partly written begins.
    holding: Holding | None = None  # Only once the seat has a part in a handover.

    @property
    def table(self) -> bytes | None:
        return self.journal[0].table if self.journal else None

    @property
    def key(self) -> bytes:
        return Signer(self.secrets.signing).key

    @property
    def has_started(self) -> bool:
        return any(entry.step for entry in self.journal)

    @property
    def log(self) -> Path | None:
        """The path of the seat's log, which is in this home if the file was moved here."""
        if self.ticket.log is None:
            return None
        path = Path(self.ticket.log)
        has_moved = self.journal and not os.path.isdir(path.parent)  # noqa: PTH112
        return folders.logs() / path.name if has_moved else path

    def replayed(self) -> Referee:
        """Return a referee that has the seat's journal, and nothing else."""
        return Referee(self.table or b"", self.journal)


def parse(data: bytes) -> SavedSeat:
    """Read a seat file's bytes. Raises `NotALog` or `Malformed`, except for a torn last record."""
    contents = records.decode(data, records.SEAT)
    if contents.damage:
        raise Malformed(Message("unreadable at byte {offset}", offset=contents.damage[0]))
    if not contents.records:
        raise Malformed(Message("its keys are missing"))
    saved, journal = _read_head(contents.records[0][1]), []
    for _, raw in contents.records[1:]:
        if raw[0] in _MAPS:
            saved = saved._replace(holding=_read_holding(unpack(raw)))
        else:
            journal.append(entries.parse(raw))
    return saved._replace(journal=journal, torn=contents.torn)


def beginning(saved: SavedSeat) -> bytes:
    """Return the bytes of a new seat file, with a taker's holding in its first record."""
    head = {"ticket": saved.ticket.to_data(), **saved.secrets._asdict(), "open": saved.proposal.raw}
    if saved.holding:
        head["holding"] = _holding_to_dict(saved.holding)
    written = [pack(head), *(entry.raw for entry in saved.journal)]
    return records.header(records.SEAT) + b"".join(map(records.encode, written))


def holding_record(holding: Holding) -> bytes:
    """Encode a `Holding` as a record of a seat file."""
    return records.encode(pack(_holding_to_dict(holding)))


def _holding_to_dict(holding: Holding) -> dict[str, object]:
    return dict(zip(_HOLDING_KEYS, holding, strict=True))


def _read_holding(data: object) -> Holding:
    secret, handover, is_confirmed = fields(data, *_HOLDING_KEYS)
    return Holding(blob(secret), None if handover is None else blob(handover), flag(is_confirmed))


def _read_head(raw: bytes) -> SavedSeat:
    head = unpack(raw)
    is_taken = isinstance(head, dict) and "holding" in head
    holding = _read_holding(head.pop("holding")) if is_taken else None
    ticket, signing, seed, proposal = fields(head, "ticket", "signing", "seed", "open")
    opening = entries.parse(proposal)
    name_in(opening)
    own = Secrets(blob(signing), blob(seed))
    return SavedSeat(Ticket.from_data(ticket), own, opening, holding=holding)


# What a seat has learnt of its table's host, in a small file named after the seat file.
#
# A seat file only grows, and release 1 refuses one that holds anything new. These notes change
# whenever the table changes hosts, and every release can do without them.

_NOTES_VERSION = 2  # Version 1 lacks `timing` and `calls`.
_MOST_CALLS = 8

# Enough to catch all but one typing mistake in 65,536, and too little to single a password out.
_CHECK_BYTES = 2
_SALT_BYTES = 16


class Count(NamedTuple):
    """How long a slow table has waited in its step. Times of day are seconds since 1970."""

    step: bytes  # From `deadlines.timed_step`.
    before: int  # The last look at which the step had not begun.
    since: int  # The first look at which it had.
    looked: int  # The latest look.
    served: int  # For how many seconds a relay has run between `since` and `looked`.
    relay: bytes  # This and the next are the relay's `Uptime` at the latest look.
    uptime: int

    @staticmethod
    def read(data: object) -> "Count | None":
        kinds = [bytes, int, int, int, int, bytes, int]
        if not isinstance(data, list) or list(map(type, data)) != kinds:
            return None
        return Count(*data) if all(0 <= n < 2**33 for n in data if type(n) is int) else None


class HostNotes(NamedTuple):
    """What a seat has learnt of its table's host."""

    guarded: bool | None = None  # Whether the table has a password; None if the seat cannot tell.
    check: bytes | None = None  # From `_check_of`.
    address: str | None = None  # Where the seat last reached its table.
    bind: str | None = None  # What `host --bind` was, if it was given.
    code: str | None = None  # The invitation code of a private table.
    hosted_at: str | None = None  # `address` as it was when the seat's owner last hosted the table.
    is_public: bool = False  # Whether that host was given `--public`.
    timing: Count | None = None  # Only at a slow table.
    calls: tuple[bytes, ...] = ()  # The latest decisions for which `carats wait` has called.

    def with_call(self, call: bytes) -> "HostNotes":
        return self._replace(calls=(*self.calls, call)[-_MOST_CALLS:])

    def with_password(self, secret: str) -> "HostNotes":
        if codes.is_invitation(secret):
            return self._replace(guarded=True, check=None, code=secret)
        return self._replace(guarded=True, check=_check_of(secret, self.check), code=None)

    def without_password(self) -> "HostNotes":
        return self._replace(guarded=False, check=None, code=None)

    def rule_out(self, secret: str) -> bool:
        """Whether this secret is known not to be the table's password."""
        return bool(self.check) and self.check != _check_of(secret, self.check)


def _check_of(secret: str, like: bytes | None) -> bytes:
    """Return a salt and the first bytes of the stretched password. `like` lends its salt."""
    salt = like[:_SALT_BYTES] if like else secrets.token_bytes(_SALT_BYTES)
    return salt + password.stretch(secret, salt)[:_CHECK_BYTES]


def read_notes(seat_path: Path) -> HostNotes:
    """Return the notes of a seat file, with the default for any that is missing or unreadable."""
    with suppress(Malformed):
        if isinstance(stored := unpack(folders.read_small(_notes_path(seat_path))), dict):
            stored["timing"], calls = Count.read(stored.get("timing")), stored.pop("calls", None)
            types = HostNotes.__annotations__
            notes = {k: v for k, v in stored.items() if k in types and isinstance(v, types[k])}
            return HostNotes(**notes, calls=tuple(calls) if isinstance(calls, list) else ())
    return HostNotes()


def write_notes(seat_path: Path, notes: HostNotes) -> None:
    """Replace the notes of a seat whose lock the caller holds."""
    with disk(Message("cannot save the seat in {path}", path=seat_path)):
        data = pack({"version": _NOTES_VERSION, **notes._asdict()})
        folders.write_whole(_notes_path(seat_path), data, is_secret=True)


def _notes_path(seat_path: Path) -> Path:
    return seat_path.parent.with_name("seat-notes") / f"{seat_path.stem}.notes"


# The open file.


class SeatFile:
    """An open seat file, locked against any other process."""

    def __init__(self, path: Path, file: BinaryIO, saved: SavedSeat, is_old: bool = False) -> None:
        self.path, self.saved, self.notes = path, saved, read_notes(path)
        self._file, self._is_of_older_format = file, is_old

    @staticmethod
    def write(saved: SavedSeat) -> "SeatFile":
        """Create a seat file with these contents, safely on disk and locked."""
        # A seat's giver and its taker may share a home folder.
        name = digest("seat-file", saved.holding.secret) if saved.holding else saved.key
        path = folders.seats() / f"{name.hex()[:16]}{SUFFIX}"
        with disk(Message("cannot save the seat in {path}", path=path.parent)):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            file = open(path, "a+b", 0, opener=folders.open_privately)  # noqa: SIM115
            try:
                files.lock(file, wait=True)
                write_all(file, beginning(saved))
                files.sync(file.fileno())
                files.sync_folder(path.parent)
            except OSError:
                file.close()
                path.unlink()
                raise
        return SeatFile(path, file, saved)

    def append(self, added: Iterable[Entry], *, sync: bool) -> None:
        if self._file.closed:
            return
        with disk(Message("cannot save the seat in {path}", path=self.path)):
            data = b"".join(records.encode(entry.raw) for entry in added)
            if data and self._is_of_older_format:
                renew_header(self._file, records.SEAT)
                self._is_of_older_format = False
            write_all(self._file, data)
            if sync:
                files.sync(self._file.fileno())

    def append_holding(self, holding: Holding) -> None:
        """Record the seat's part in a handover. It is synced with the next signed entry."""
        if not self._file.closed:
            with disk(Message("cannot save the seat in {path}", path=self.path)):
                write_all(self._file, holding_record(holding))

    def save_notes(self, notes: HostNotes) -> None:
        if self._file.closed:
            return
        with disk(Message("cannot save the seat in {path}", path=self.path)):
            os.utime(self.path)  # Being at the table makes a seat recent, even with no move.
        if notes != self.notes:
            write_notes(self.path, notes)
        self.notes = notes

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        """Delete the keys of a seat that has nothing more to sign."""
        with disk(Message("cannot delete {path}", path=self.path)):
            _delete_with_notes(self.path, self._file)


def is_recent(path: Path) -> bool:
    """Whether this seat was played lately enough to belong to the same evening."""
    return clock.wall() - folders.modified(path) < _RECENT_SECONDS


def heads() -> list[tuple[Path, SavedSeat | None]]:
    """List the seat files, latest first, each without its journal or as None if unreadable.

    No lock is taken, since it must stay free for whoever wants the seat.
    """
    with disk(Message("cannot read the seats in {path}", path=folders.seats())):
        paths = sorted(folders.seats().glob(f"[!.]*{SUFFIX}"), key=folders.modified, reverse=True)
    return [(path, head_in(path)) for path in paths if not _is_emptied(path)]


def with_logs_at(named: Sequence[Path]) -> set[Path]:
    """Return the seat files whose logs are at or under these paths.

    No path stands for all logs, and so does one that names no file, as it may be a game's number.
    """
    places = [Path(os.path.realpath(path)) for path in named]
    is_any = not places or not all(map(os.path.exists, places))
    found = set()
    with suppress(CaratsError):
        for path, _ in heads():
            with suppress(CaratsError):
                log = read(path).log
                if log and (is_any or any(map(Path(os.path.realpath(log)).is_relative_to, places))):
                    found.add(path)
    return found


def _is_emptied(path: Path) -> bool:
    """Whether a seat file is empty. An old one is deleted; a recent one may be being created."""
    with suppress(OSError):
        if path.stat().st_size:
            return False
        if not is_recent(path):
            path.unlink()
    return True


def take(path: Path) -> SeatFile | None:
    """Lock and open a seat file. Return None if it is gone, was never finished, or is in play."""
    with disk(Message("cannot open the seat file {path}", path=path)), ExitStack() as unless_taken:
        file = _open_and_lock(path, unless_taken)
        try:
            if file is None or _never_finished(data := file.read(limits.LOG_BYTES + 1)):
                return None
            saved = parse(data)
        except (Malformed, NotALog) as error:
            raise CorruptSeat(
                Message(
                    "the seat file {path} cannot be trusted ({reason}), so it signs nothing more. "
                    "Move it away, or add --new, to take a new seat",
                    path=path,
                    reason=error,
                )
            ) from None
        if saved.torn is not None:
            file.truncate(file.seek(saved.torn))
        unless_taken.pop_all()
        return SeatFile(path, file, saved, not data.startswith(records.header(records.SEAT)))


def claim(path: Path) -> SeatFile | None:
    """Take a seat for a person, as `take` does, even if `carats wait` is looking after it.

    The person knocks by creating a file, which `carats wait` deletes once it has let go.
    """
    if (seat_file := take(path)) or not path.exists():
        return seat_file
    if lock := lock_for_waiting():  # So it is not running.
        lock.close()
        return take(path)
    knock = folders.folder() / f"{path.stem}{_KNOCK}"
    with disk(Message("cannot open the seat file {path}", path=path)):
        knock.touch()
        for _ in range(_KNOCK_LOOKS):
            if knock.exists():
                time.sleep(_KNOCK_LOOK_SECONDS)
        knock.unlink(missing_ok=True)
    return take(path)


def knocks() -> list[tuple[Path, Path]]:
    """Return each file that `claim` has created, with the seat file that it asks for."""
    home = folders.folder()
    return [(knock, folders.seats() / f"{knock.stem}{SUFFIX}") for knock in home.glob(f"*{_KNOCK}")]


def lock_for_waiting() -> BinaryIO | None:
    """Take the lock that `carats wait` holds while it runs. Return None if it is taken."""
    path = folders.folder() / "wait.lock"
    with disk(Message("cannot open the seat file {path}", path=path)):
        if files.lock(file := path.open("ab"), wait=False):
            return file
        file.close()
        return None


def read(path: Path) -> SavedSeat:
    """Read a seat file without locking it, even while another process plays it."""
    with disk(Message("cannot read the seat file {path}", path=path)), path.open("rb") as file:
        return parse(file.read(limits.LOG_BYTES + 1))


def discard_unreadable(path: Path) -> None:
    with disk(Message("cannot delete {path}", path=path)), ExitStack() as stack:
        if (file := _open_and_lock(path, stack)) is None:
            raise CaratsError(Message("the seat file {path} is in use", path=path))
        _delete_with_notes(path, file)


def _delete_with_notes(path: Path, locked: BinaryIO) -> None:
    files.delete_locked(path, locked)
    files.delete(_notes_path(path))


def _open_and_lock(path: Path, stack: ExitStack) -> BinaryIO | None:
    try:
        file = stack.enter_context(path.open("r+b", buffering=0))
    except FileNotFoundError:
        return None
    return file if files.lock(file, wait=False) and path.exists() else None


def _never_finished(data: bytes) -> bool:
    """Whether the first write was torn, so that the seat never signed anything."""
    if records.is_blank(data, records.SEAT):
        return True
    contents = records.decode(data, records.SEAT)
    return not contents.records and not contents.damage


def head_in(path: Path) -> SavedSeat | None:
    """Return a seat file's contents without the journal, or None if they are unreadable."""
    try:
        return _read_head(first_record(path, records.SEAT))
    except (OSError, CaratsError):
        return None


class SessionStore:
    """Writes what a session's referee learns to the seat file and to the log."""

    def __init__(self, seat_file: SeatFile | None, log_path: Path | None) -> None:
        self.seat_file, self.log_path = seat_file, log_path
        self._log: LogFile | None = None
        self._saved = len({entry.id for entry in seat_file.saved.journal}) if seat_file else 0
        self._holding = seat_file.saved.holding if seat_file else None

    def save(self, referee: Referee, holding: Holding | None = None, *, sync: bool) -> None:
        """Append the referee's new entries. With `sync`, they are on disk when this returns."""
        if self.seat_file and holding and holding != self._holding:
            self.seat_file.append_holding(holding)  # First, as the entries may need its secret.
            self._holding = holding
        count = len(referee.entries) - self._saved
        fresh = list(islice(reversed(referee.entries.values()), count))[::-1]
        if self.seat_file and (fresh or sync):
            self.seat_file.append(fresh, sync=sync)
        self._saved += count
        if fresh and self.seat_file and self.log_path is None and referee.fouls:
            self.log_path = folders.new_log()  # This seat may be the only one that has the proof.
        if self._log:
            self._log.append(fresh)
        elif self.log_path and (referee.game or referee.fouls):
            # A lobby that never starts is worth no log.
            self._log = LogFile(self.log_path, referee.table)
            logged = {entry.id for entry in self._log.earlier}
            self._log.append(e for e in referee.entries.values() if e.id not in logged)

    def retire_seat(self) -> None:
        """Delete the seat file, once the log is safely on disk."""
        if self.seat_file:
            if self._log:
                self._log.sync()
            self.seat_file.discard()
            self.seat_file = None

    def close(self) -> None:
        if self.seat_file:
            self.seat_file.close()
        if self._log:
            with suppress(DiskError):  # The seat file, if it is still there, can refill the log.
                self._log.sync()
            self._log.close()


def write_log(referee: Referee, path: Path) -> Path:
    """Add to a game's log whatever it lacks of the referee's entries."""
    with closing(SessionStore(None, path)) as store:
        store.save(referee, sync=True)
    return path
