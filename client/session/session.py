"""A session on the network: the core, with a connection that heals, a clock and waiting.

A chooser, be it a person or a bot, waits with `until`, looks at `referee` and `seat`, and decides
with `do`.
"""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint
from carats.client.net.reconnection import Players, Reconnector
from carats.client.session import deadlines
from carats.client.session.core import SessionCore
from carats.client.storage.seat_files import HostNotes, SeatFile, SessionStore
from carats.client.system.processes import cores
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.crypto.work import Job
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import frames
from carats.protocol.wire.encoding import blob
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import Wanted
from carats.server.system import clock
from carats.server.system.files import DiskError

# Threads are enough, as `cryptography` frees the interpreter while it multiplies.
_threads = ThreadPoolExecutor(cores(), thread_name_prefix="proofs")
# Sessions with the same job take turns, so the first does the work and the rest find its result.
_locks = WeakValueDictionary[tuple[asyncio.AbstractEventLoop, bytes], asyncio.Lock]()
_CLOSING_SECONDS = 3.0
_CHANGING_HANDS_SECONDS = 10.0
_SEED_SECONDS = 10.0  # After a proven game, how long to stay for the seeds of the others.


class JobRunner:
    """Makes and checks proofs away from the event loop, on all cores."""

    def __init__(
        self, on_done: Callable[[], None], on_error: Callable[[BaseException], None]
    ) -> None:
        self._on_done, self._on_error = on_done, on_error
        self._running: dict[bytes, asyncio.Task[None]] = {}

    def run_only(self, jobs: Iterable[Job]) -> None:
        """Start those of these that are not running, and cancel all others."""
        wanted = {job.id: job for job in jobs}
        for job_id in self._running.keys() - wanted.keys():
            self._running.pop(job_id).cancel()
        for job in wanted.values():
            if job.id not in self._running:
                self._running[job.id] = asyncio.create_task(self._run(job))

    async def _run(self, job: Job) -> None:
        try:
            await _run_to_completion(job)
            del self._running[job.id]
            self._on_done()
        except Exception as error:
            self._on_error(error)


async def _run_to_completion(job: Job) -> None:
    loop = asyncio.get_running_loop()
    async with _locks.setdefault((loop, job.id), asyncio.Lock()):
        with suppress(StopIteration):
            work = job.start()
            pieces = next(work)
            while True:
                results = (loop.run_in_executor(_threads, piece) for piece in pieces)
                pieces = work.send(await asyncio.gather(*results))


def players_at(referee: Referee, own: bytes | None) -> Players:
    """Return the keys whose signatures count when relays are compared."""
    if referee.game is None:
        opener = {referee.lobby.opener} if referee.lobby.opener else set()
        return Players({guest.key for guest in referee.lobby.guests} | opener, opener, own)
    in_play = {referee.game.seating.keys[seat] for seat in referee.game.state.in_play}
    return Players(in_play, in_play, own)


class Session(SessionCore):
    """A seat or a spectator, connected to its table for the length of an `async with`.

    A spectator has no seat file, and may give the id or the name of a table to watch, with an
    `opening` in case the host has no such table.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        seat_file: SeatFile | None = None,
        *,
        table: bytes | None = None,
        table_name: str | None = None,
        opening: Entry | None = None,
        log: Path | None = None,
        keeps_seat: bool = False,
    ) -> None:
        if seat_file:
            saved = seat_file.saved
            table_name, opening = saved.ticket.follows or saved.ticket.table_name, saved.proposal
            log = log or saved.log
            if seat_file.notes.guarded is not None:
                endpoint = replace(endpoint, guarded=seat_file.notes.guarded)
            if seat_file.notes.code and endpoint.password is None:
                endpoint = replace(endpoint, password=seat_file.notes.code)
        super().__init__(SessionStore(seat_file, log), keeps_seat=keeps_seat)
        self.log_path = log
        self._seat_file = seat_file  # Its notes outlast the file, for the table that follows.
        self.online_changed = clock.monotonic()
        self.present: frozenset[bytes] = frozenset()
        self.public_hosts: tuple[str, ...] = ()  # A relay tells them to its own machine.
        self.changes = 0  # Goes up whenever anything here may have changed.
        self.on_change: list[Callable[[], None]] = []
        self.on_nudge: list[Callable[[frames.Nudge], None]] = []
        self._reconnector = Reconnector(endpoint, self)
        self._first_wanted = Wanted(table, table_name, opening)
        self._last_seen: dict[bytes, float] = {}
        self._changed = asyncio.Event()
        self._job_runner = JobRunner(self.job_done, self.fail)
        self._was_lost = False
        self._count = seat_file.notes.timing if seat_file else None
        self._is_counted = False  # Whether the relay has told its time since its latest entry.
        self._last_late: list[int] = []
        self._seed_timer: asyncio.TimerHandle | None = None
        self._stays_for_seeds = True
        self.is_reentering = False  # Offline for a moment, to enter with or without the seat's key.
        self._noted_password: str | None = None  # Noting one is slow, so it is done once.

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._run())
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if not self.failure:
                with suppress(CaratsError):
                    await self.until(lambda: not self.is_reentering, _CLOSING_SECONDS)
                    await self.until(
                        lambda: (self.delivered and not self._expects_seeds) or not self.online,
                        _CLOSING_SECONDS,
                    )
        finally:
            if self._seed_timer:
                self._seed_timer.cancel()
            self._task.cancel()
            self._job_runner.run_only(())
            self.on_change.clear()
            self.failure = self.failure or ConnectionLost(Message("the session is closed"))
            with suppress(DiskError):
                self._save_timing()
                if not self.resumed and not self.referee.entries:
                    self._store.retire_seat()
            self._store.close()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        try:
            await self._reconnector.run(persist=self.resumed)
        except ExceptionGroup as group:
            self.fail(group.exceptions[0])

    # For choosers

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Return whether a condition came true within `seconds`. Raises what ends the session."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    if self.failure:
                        raise self.failure
                    await self._changed.wait()
                return True
        return False

    @property
    def over(self) -> bool:
        return super().over and not self._expects_seeds

    @property
    def _expects_seeds(self) -> bool:
        """Whether a game has just ended, and some seeds are still to come.

        The result does not need them. But they make the log quicker to check, and each shows that
        its seat has seen the end, so that a host may close.
        """
        if self.referee.status is not Status.FINISHED or self.is_slow or not self._stays_for_seeds:
            return False
        tip = self.referee.started.position
        return bool(set(tip.state.seats).difference(tip.dropped, self.referee.seeds))

    def _stop_expecting_seeds(self) -> None:
        self._stays_for_seeds = False
        if not self.failure:
            try:
                self.job_done()
            except CaratsError as error:
                self.fail(error)

    def nudge(self, key: bytes) -> None:
        """Ask the relay to remind the player with this key that the table is waiting."""
        if connection := self._reconnector.connection:
            connection.send(frames.encode("nudge", to=key))

    @property
    def endpoint(self) -> Endpoint:
        """The host that the session is at, or is trying to reach."""
        return self._reconnector.endpoint

    def move_to(self, address: Address, password: str | None = None) -> None:
        self._reconnector.move_to(address, password)

    @property
    def notes(self) -> HostNotes:
        """What is known of the table's host, which may be more than is on disk."""
        saved = self._seat_file.notes if self._seat_file else HostNotes()
        return saved._replace(guarded=self.endpoint.guarded, timing=self._count)

    def save_notes(self, notes: HostNotes) -> None:
        if self._seat_file:
            self._seat_file.save_notes(notes)

    @property
    def seat_path(self) -> Path | None:
        """The seat's file, for as long as there is one."""
        return self._store.seat_file.path if self._store.seat_file else None

    @property
    def is_slow(self) -> bool:
        """Whether the table plays by correspondence."""
        return self.referee.lobby.customs.is_slow

    @property
    def late(self) -> list[int]:
        """The other seats that have missed a slow table's deadline."""
        return (
            deadlines.late_seats(self._count, self.referee, self.seat_number) if self.online else []
        )

    @property
    def deadline(self) -> float | None:
        """When a slow table's step is due, in seconds since 1970."""
        return deadlines.deadline(self._count, self.referee, self.seat_number)

    @property
    def attending(self) -> frozenset[bytes]:
        """The keys that count as being here: the connected, or at a slow table all but the late."""
        if not self.is_slow:
            return self.present
        late = {self.referee.seated[seat].key for seat in self.late}
        return frozenset(guest.key for guest in self.referee.lobby.guests) - late

    @property
    def has_tried_host(self) -> bool:
        """Whether the host has answered, or has been found to be out of reach."""
        return self.online or (self._was_lost and not self.is_reentering)

    @property
    def is_at_rest(self) -> bool:
        """Whether this session can do no more by itself until it has news."""
        if not self.online:
            return self.has_tried_host
        return self.delivered and not self.jobs() and (self._is_counted or not self.is_slow)

    def away(self) -> dict[int, float]:
        """Return each seat in play that is not connected, and since when it counts as missed.

        One that was handed over counts a little later, since its taker needs time to connect. At a
        slow table it is the seats that are late, whether or not they are connected.
        """
        if self.is_slow:
            return dict.fromkeys(self.late, -inf)
        if not self.online:
            return {}
        excusable = self.referee.excusable
        keys = {seat: self.referee.seated[seat].key for seat in self.referee.in_play}
        handed = {handover.seat for handover in self.referee.handovers.given.values()}
        return {
            seat: self.missed_since(key) + _CHANGING_HANDS_SECONDS * (seat in handed)
            for seat, key in keys.items()
            if key not in self.present and seat not in excusable
        }

    def missed_since(self, key: bytes) -> float:
        """Return the time from which this session can tell that an absent key has been away."""
        return max(self.online_changed, self._last_seen.get(key, 0.0))

    # For the reconnector

    def table_to_enter(self) -> Wanted:
        opening = self.referee.lobby.opening
        return Wanted(self.referee.table, opening=opening.entry) if opening else self._first_wanted

    def reached(self, endpoint: Endpoint) -> None:
        """Note where the table is, and whether it has a password, for a later run."""
        seat_file = self._store.seat_file
        if seat_file is None or not seat_file.saved.ticket.finds_its_host:
            return
        notes = seat_file.notes
        if self._reconnector.is_trusted:  # The player will be told to type this address.
            notes = notes._replace(address=str(endpoint.address))
        if endpoint.guarded and endpoint.password is not None:
            notes = notes._replace(guarded=True)
            is_needed = seat_file.saved.ticket.strategy is None or endpoint.code or notes.code
            if is_needed and endpoint.password != self._noted_password:  # A bot never hosts.
                notes = notes.with_password(endpoint.password)
                self._noted_password = endpoint.password
        elif notes.guarded or not self.resumed:
            # Otherwise this is a file of release 1, whose table may have lost a password by now.
            notes = notes.without_password()
        seat_file.save_notes(notes)

    def received(self, batch: list[Frame]) -> None:
        if all(kind == "ping" for kind, _ in batch):
            if self._count_time(batch):
                self.wake()
            return
        was_online, now = self.online, clock.monotonic()
        if any(map(self._is_refused_join, batch)) and not self._reconnector.is_trusted:
            # The seat would be given up on a stranger's word.
            raise ConnectionLost(Message("a host that nobody vouches for refused a player"))
        super().received(batch)
        self._count_time(batch)
        for kind, fields in batch:
            if kind == "present":
                now_here = frames.present_keys(fields)
                gone = filter(self.referee.lobby.guest, self.present - now_here)
                self._last_seen |= dict.fromkeys(gone, now)
                self.present = now_here
                if self.endpoint.is_found:
                    self.reached(self.endpoint)  # It may have been endorsed by now.
            elif kind == "nudge":
                for listener in self.on_nudge:
                    listener(frames.read_nudge_delivery(fields))
            elif kind == "synced":
                self.public_hosts = frames.public_hosts(fields)
        if self.online and not was_online:
            self.online_changed = clock.monotonic()
            if self._was_lost and not self.is_reentering:
                self.warn(Message("Connected again, at {address}.", address=self.endpoint.address))
            self.is_reentering = False
        self.wake()

    def _count_time(self, batch: list[Frame]) -> bool:
        """Count a slow table's time by the relay's pings. Return whether that changed anything.

        An uptime counts only if the relay held every entry when it told it. Otherwise the count
        of a step could begin before the step was there for the awaited player to see.
        """
        uptime, was_counted = None, self._is_counted
        for kind, fields in batch:
            if kind == "entry":
                uptime, self._is_counted = None, False
            elif kind == "ping":
                uptime = frames.Uptime.read(fields.get("uptime"))
        if not (self.is_slow and uptime and self.delivered):
            return False
        old, new = self._count, deadlines.after_look(self._count, self.referee, uptime)
        self._count, self._is_counted = new, True
        if old is None or (old.step, old.relay) != (new.step, new.relay):
            self._save_timing()
        was_late, self._last_late = self._last_late, self.late
        return not was_counted or was_late != self._last_late

    def _save_timing(self) -> None:
        if self._count and (seat_file := self._store.seat_file):
            seat_file.save_notes(seat_file.notes._replace(timing=self._count))

    def _is_refused_join(self, frame: Frame) -> bool:
        kind, fields = frame
        entry = self.referee.entries.get(blob(fields.get("id"))) if kind == "refused" else None
        is_own_join = entry is not None and entry.kind == "join" and self._is_own(entry)
        return is_own_join and self.referee.game is None

    def lost(self, reason: CaratsError) -> None:
        """Note that the connection to the host has failed, and warn the player once."""
        if self.online or not self._was_lost:
            self.warn(Message("Lost the host: {reason}. Trying again.", reason=reason))
        if self.online:
            self.online, self.online_changed = False, clock.monotonic()
        self._was_lost, self.is_reentering, self.present = True, False, frozenset()
        self.wake()

    def reentering(self) -> None:
        self.online, self.online_changed = False, clock.monotonic()
        self.is_reentering = True

    def players(self) -> Players:
        return players_at(self.referee, self.signer.key if self.signer else None)

    def misses_somebody(self) -> bool:
        if self.is_slow or self.referee.status.is_final:
            return False
        if self.referee.game:
            return bool(self.away())
        return any(guest.key not in self.present for guest in self.referee.lobby.guests)

    # For the core

    def fail(self, error: BaseException) -> None:
        super().fail(error)
        self._task.cancel()
        self.wake()

    def _send(self, outgoing: list[Entry]) -> None:
        if outgoing and (connection := self._reconnector.connection):
            connection.send(b"".join(frames.encode("entry", entry=e.raw) for e in outgoing))

    def wake(self) -> None:
        """Start the jobs that are due, and tell listeners that the session has changed."""
        if self.online or self.failure:
            self._job_runner.run_only(() if self.failure else self.jobs())
        if self._seed_timer is None and self._expects_seeds:
            loop = asyncio.get_running_loop()
            self._seed_timer = loop.call_later(_SEED_SECONDS, self._stop_expecting_seeds)
        self.changes += 1
        self._changed.set()
        self._changed = asyncio.Event()
        for listener in list(self.on_change):
            listener()
