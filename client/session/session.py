"""A seat or a spectator at one table, for any chooser to drive.

The session signs all that needs no decision. A chooser waits with `until`, looks at `referee` and
`seat`, and decides with `do`. Nothing is sent before it is on disk.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Self

from carats.client.net.connection import ConnectionLost, Endpoint
from carats.client.net.reconnection import Reconnector
from carats.client.storage.seat_files import CorruptSeat, SeatFile
from carats.client.storage.seat_notes import Notes
from carats.client.storage.table_store import Store
from carats.errors import CaratsError
from carats.items import GEMS
from carats.protocol.seat import admission
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.seat import Seat
from carats.protocol.seat.signatory import Unsendable
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import entries, frames, limits, text
from carats.protocol.wire.encoding import array, blob
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import Wanted
from carats.server.logfile import DiskError

_PARTING_SECONDS = 3.0


class Session:
    """Use with `async with`. A spectator has no seat file, and may name a table to watch,
    with the `opening` of another in case no table has that name.

    The seat file is deleted once it has signed its last; `keeps_seat` leaves that to `retire`.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        seat_file: SeatFile | None = None,
        *,
        table_name: str | None = None,
        opening: entries.Entry | None = None,
        log: Path | None = None,
        keeps_seat: bool = False,
    ) -> None:
        self.saved = saved = seat_file.saved if seat_file else None
        self.referee = Referee(b"")
        self.seat: Seat | None = None
        self.signer = Signer(saved.secrets.signing) if saved else None
        if seat_file and seat_file.notes.guarded is not None:
            endpoint = replace(endpoint, guarded=seat_file.notes.guarded)
        self.uplink = Reconnector(endpoint, self)
        self.online = False  # Connected, and level with the host.
        self.online_changed = time.monotonic()
        self.present: frozenset[bytes] = frozenset()
        self.failure: BaseException | None = None  # What ended the session, if anything has.
        self.changes = 0  # Goes up whenever anything here may have changed.
        self.on_change: list[Callable[[], None]] = []
        self.on_notice: list[Callable[[str], None]] = []
        self.resumed = bool(saved and saved.journal)
        self.log_path = log or (saved.log if saved else None)
        self._table_name = (
            (saved.ticket.follows or saved.ticket.table_name) if saved else table_name
        )
        self._proposal = saved.proposal if saved else opening
        self._store = Store(seat_file, self.log_path)
        self._on_host: set[bytes] = set()
        self._unwanted_chat: set[bytes] = set()  # Posting it again and again would be a flood.
        self._last_seen: dict[bytes, float] = {}
        self._changed = asyncio.Event()
        self._is_set_aside = False
        self._was_lost, self._keeps_seat = False, keeps_seat
        if saved and saved.table:
            self.entered(saved.table)
            for entry in saved.journal:
                self.referee.take(entry)

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._run())
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            if self.online and not self.failure:
                with suppress(CaratsError):
                    await self.until(lambda: self.delivered or not self.online, _PARTING_SECONDS)
        finally:
            self._task.cancel()
            self.on_change.clear()
            self.failure = self.failure or ConnectionLost("the session is closed")
            with suppress(DiskError):
                if not self.resumed and not self.referee.entries:
                    self._store.retire_seat()
            self._store.close()
            await asyncio.wait([self._task])

    # For choosers

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Wait for a condition; False if `seconds` pass first. Raises what ends the session."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    if self.failure:
                        raise self.failure
                    await self._changed.wait()
                return True
        return False

    def do(self, decision: Callable[[Seat], None]) -> None:
        """Let a decision sign its entries; then save and send them. It may raise `CaratsError`."""
        if self.failure:
            raise self.failure
        if self.seat is None or not self.online:
            raise CaratsError(
                "the host is out of reach" if self.seat else "a spectator cannot do that"
            )
        try:
            decision(self.seat)
            self._settle()
        except (Unsendable, DiskError) as error:
            self._fail(error)
            raise

    def chat(self, line: str) -> None:
        if len(line) > limits.CHAT_LENGTH:
            raise CaratsError(f"a chat line has at most {limits.CHAT_LENGTH} characters")
        # The count makes a line that is said twice two entries.
        payload = {"text": text.printable(line), "count": len(self.referee.lobby.chat)}
        self.do(lambda seat: seat.sign("chat", payload))

    def abandon(self) -> None:
        """Give the seat up for good, and tell the table if it can be reached."""
        self._sign_leave()
        self.retire()

    def set_aside(self) -> None:
        """Leave the table, which frees its name, but keep the seat file in case it plays on."""
        self._sign_leave()
        self._is_set_aside = True

    def _sign_leave(self) -> None:
        if self.online and not self.failure:
            # A seat that has used up its entries, or cannot save one, may still go.
            with suppress(CaratsError):
                self.do(lambda seat: seat.sign("leave", {}))

    def retire(self) -> None:
        if not self._is_set_aside:
            self._store.retire_seat()

    @property
    def has_seat_file(self) -> bool:
        """Whether the same command would take this seat back."""
        return self._store.seat_file is not None

    @property
    def delivered(self) -> bool:
        """Whether the host holds every entry that this session does."""
        return self.online and self._on_host >= self.referee.entries.keys()

    @property
    def over(self) -> bool:
        bound = self.seat is not None and self.seat.bound_by is not None and not self.referee.fouls
        return self.referee.status.is_final and not bound and self.delivered

    def away(self) -> dict[int, float]:
        """Each seat in play that is not connected, and since when we have known."""
        position, excusable = self.referee.position, self.referee.excusable
        if position is None or not self.online:
            return {}
        keys = {seat: position.seating.keys[seat] for seat in position.state.in_play}
        return {
            seat: self.missed_since(key)
            for seat, key in keys.items()
            if key not in self.present and seat not in excusable
        }

    def missed_since(self, key: bytes) -> float:
        return max(self.online_changed, self._last_seen.get(key, 0.0))

    # For the uplink

    def wanted(self) -> Wanted:
        opening = self.referee.lobby.opening
        if opening:
            return Wanted(self.referee.table, opening=opening.entry)
        return Wanted(name=self._table_name, opening=self._proposal)

    def reached(self, endpoint: Endpoint) -> None:
        if seat_file := self._store.seat_file:
            password = endpoint.password if endpoint.guarded else None
            seat_file.note_host(str(endpoint.address), password)

    @property
    def notes(self) -> Notes:
        """What is known of the table's password, which may be more than is on disk."""
        saved = self._store.seat_file.notes if self._store.seat_file else Notes()
        return saved._replace(guarded=self.uplink.endpoint.guarded)

    def entered(self, table: bytes) -> None:
        self._on_host = set(self._unwanted_chat)
        if table != self.referee.table:
            if self.referee.entries:
                raise Malformed("the host answered with another table")
            self.referee = Referee(table)
            self.seat = Seat(self.saved.secrets, self.referee) if self.saved else None

    def received(self, batch: list[Frame]) -> None:
        for kind, fields in batch:
            if kind == "entry":
                self._take(fields.get("entry"))
            elif kind == "present":
                now_here = frozenset(map(blob, array(fields.get("keys"), 0, 1000)))
                gone = filter(self.referee.lobby.guest, self.present - now_here)
                self._last_seen |= dict.fromkeys(gone, time.monotonic())
                self.present = now_here
            elif kind == "refused":
                self._hear_refusal(blob(fields.get("id")), text.printable(fields.get("reason")))
            elif kind == "synced" and not self.online:
                self._refill()
        if any(kind != "ping" for kind, _ in batch):
            self._settle()

    def lost(self, reason: str) -> None:
        if self.online or not self._was_lost:
            self._notify(f"Lost the host: {reason}. Trying again.")
        if self.online:
            self.online, self.online_changed = False, time.monotonic()
        self._was_lost, self.present = True, frozenset()
        self._wake()

    def company(self) -> int | None:
        in_lobby = self.referee.status is Status.LOBBY
        missing = any(guest.key not in self.present for guest in self.referee.lobby.guests)
        looking = not self.referee.status.is_final and (missing if in_lobby else self.away())
        return len(self.present) if looking else None

    async def _run(self) -> None:
        try:
            await self.uplink.run(persist=self.resumed)
        except ExceptionGroup as group:
            self._fail(group.exceptions[0])

    def _take(self, raw: object) -> None:
        entry_id = entries.id_of(raw) if isinstance(raw, bytes) else b""
        if entry_id not in self.referee.entries:
            try:
                entry = entries.parse(raw)
            except Malformed:
                return  # A forgery proves nothing about anybody.
            if self.signer and entry.author == self.signer.key:
                self._check_own(entry)
            if not self.referee.take(entry):
                return
        self._on_host.add(entry_id)

    def _check_own(self, entry: entries.Entry) -> None:
        if entry.kind != "open" and entry.table == self.referee.table:
            path = self._store.seat_file.path if self._store.seat_file else "of this seat"
            raise CorruptSeat(
                f"the seat file {path} lacks an entry that it signed, so it is a copy or was "
                "rolled back. It signs nothing more; add --new to take a new seat"
            )

    def _hear_refusal(self, entry_id: bytes, reason: str) -> None:
        entry = self.referee.entries.get(entry_id)
        if entry is None:
            return
        self._on_host.add(entry_id)  # Sending it again would not help.
        if entry.kind == "chat":
            self._unwanted_chat.add(entry_id)
        if self.signer and entry.author == self.signer.key:
            if entry.kind == "join" and not self.referee.seating:
                raise TurnedAway(f"the table is full: {reason}. Choose another with --table")
            self._notify(f"The host refused your `{entry.kind}`: {reason}.")

    def _refill(self) -> None:
        self.online, self.online_changed = True, time.monotonic()
        if self._was_lost:
            self._notify(f"Connected again, at {self.uplink.endpoint.address}.")
        self._store.save(self.referee, sync=True)
        self._send([e for e in self.referee.entries.values() if e.id not in self._on_host])

    def _settle(self) -> None:
        """Sign what is due, save everything, and only then send."""
        seat = self.seat
        if seat and self.online:
            if self.referee.status is Status.LOBBY or seat.number is None:
                self._attend_lobby(seat)
            seat.act()
        self._store.save(self.referee, sync=bool(seat and seat.outbox))
        if seat:
            self._send(seat.outbox)
            seat.outbox.clear()
            if not self._keeps_seat and self.has_seat_file and self._has_signed_its_last(seat):
                self._store.retire_seat()
        self._wake()

    def _attend_lobby(self, seat: Seat) -> None:
        assert self.saved is not None
        ticket = self.saved.ticket
        admission.check_welcome(seat, ticket.name)
        if self.referee.status is Status.LOBBY:
            wish = next((colour for colour in GEMS if str(colour) == ticket.colour), None)
            seat.join(ticket.name, wish, bot=ticket.strategy is not None)
            admission.keep_order(seat)
            if link := self.uplink.link:
                admission.join_namesake(seat, link.namesake)
                link.namesake = None  # It was news only on arrival.

    def _has_signed_its_last(self, seat: Seat) -> bool:
        return self.over or (seat.has_resigned and self.delivered)

    def _send(self, outgoing: list[entries.Entry]) -> None:
        if outgoing and self.uplink.link:
            self.uplink.link.send(b"".join(frames.encode("entry", entry=e.raw) for e in outgoing))

    def _fail(self, error: BaseException) -> None:
        self.failure, self.online = self.failure or error, False
        self._task.cancel()
        if isinstance(error, TurnedAway):
            with suppress(DiskError):
                self._store.retire_seat()
        self._wake()

    def _notify(self, notice: str) -> None:
        for listener in self.on_notice:
            listener(notice)

    def _wake(self) -> None:
        self.changes += 1
        self._changed.set()
        self._changed = asyncio.Event()
        for listener in list(self.on_change):
            listener()
