"""A table at a relay, with the clients that are connected to it and its log on disk.

A room also decides how long its table keeps its name, by which newcomers find it.
"""

import asyncio
import math
from collections import Counter
from contextlib import suppress
from typing import Protocol

from carats.protocol.wire import frames
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.handshake import Credentials
from carats.server.bounds import Bounds, Origin
from carats.server.logfile import HostLog
from carats.server.system import clock
from carats.server.table import Table


class Visitor(Protocol):
    """What a room needs of a client's connection."""

    key: bytes | None  # None for a spectator.
    credentials: Credentials | None  # Likewise.
    origin: Origin

    def catch_up(self) -> None:
        """Send the client whatever it has yet to get from the room."""

    def pass_on(self, frame: bytes) -> None:
        """Send the client a frame that the room does not keep, such as a nudge."""

    def refuse(self, error: Refused) -> None: ...


class Room:
    """One table's entries, its visitors and its log. It forwards each new entry to them all."""

    def __init__(self, table: Table, origin: Origin, bounds: Bounds, log: HostLog) -> None:
        self.table = table
        self.visitors: list[Visitor] = []
        self.presence = b""  # The frame that says who is connected.
        self._endorsements: dict[bytes, bytes] = {}  # By player. They outlast the connection.
        self.origin = origin  # Whose share of tables this is in.
        self.stored: Counter[Origin] = Counter()  # Bytes of entries, by who brought them.
        self.resumed = False  # Whether it was brought back by id, or all its players once left.
        self.empty_since = self.active_at = clock.monotonic()
        self._name_kept_until = self.empty_since + bounds.absent_opener_seconds
        self._stalled_at = self._name_ends_at = math.inf
        self._nudges = frames.NudgeRate(frames.RELAY_NUDGE_GAP_SECONDS)
        self._bounds, self.log = bounds, log
        table.add(table.opening)
        earlier = log.open()
        for entry in earlier:
            with suppress(Refused):
                table.add(entry)
                self._note_progress(entry)
        self._unsaved = [] if earlier else [table.opening]

    @property
    def connected(self) -> list[bytes]:
        """The keys of the visitors who are not spectators."""
        return [visitor.key for visitor in self.visitors if visitor.key]

    @property
    def is_kept(self) -> bool:
        """Whether this is a slow table that the relay keeps, with its name, while it is empty."""
        is_active = clock.monotonic() < self.active_at + self._bounds.slow_table_seconds
        return self.table.is_slow and is_active and not self.table.ended

    @property
    def holds_name(self) -> bool:
        """Whether newcomers who ask for this table's name are brought here."""
        if self.table.is_slow:
            return self.is_kept
        now, connected = clock.monotonic(), self.connected
        if self.table.ended or now >= min(self._stalled_at, self._name_ends_at):
            return False
        if self.table.started:
            # One old seat that turns up with its game is not a game that goes on.
            needed = max(2, self.table.seats / 2) if self.resumed else 1
            return sum(map(self.table.is_player, connected)) >= needed
        # A lobby is no use without its opener, who gets a while in which to restart.
        return self.table.opening.author in connected or now < self._name_kept_until

    def bring_back(self) -> None:
        """Mark the table as one that a returning seat has restored, perhaps weeks later."""
        self.resumed, self._name_kept_until = True, 0

    def lose_name(self, reason: str) -> None:
        """Disconnect a lobby's opener, who reconnects and hears which lobby has the name."""
        if not (self.table.started or self.table.ended):
            for opener in [v for v in self.visitors if v.key == self.table.opening.author]:
                opener.refuse(Refused("busy", reason))

    def admit(self, visitor: Visitor) -> None:
        """Add a visitor, in place of any older connection with its key. Raises `Refused`."""
        for other in [v for v in self.visitors if v.key and v.key == visitor.key]:
            other.refuse(frames.refusal("replaced"))
        if not self.table.is_player(visitor.key) and len(self.visitors) >= self._bounds.visitors:
            displaced = self._displaced_by(visitor)
            displaced.refuse(Refused("busy", "this table needed the room for another"))
        if visitor.key and visitor.origin != self.origin:
            self._expect_start()
        self.log.open()
        self.visitors.append(visitor)
        self._broadcast_presence()

    def _displaced_by(self, newcomer: Visitor) -> Visitor:
        """Choose the spectator who must make room: the oldest of the address that has most."""
        onlookers = [v for v in self.visitors if not self.table.is_player(v.key)]
        counts = Counter(onlooker.origin for onlooker in onlookers)
        oldest = max(onlookers, key=lambda onlooker: counts[onlooker.origin], default=None)
        if oldest and (newcomer.key or counts[oldest.origin] > counts[newcomer.origin] + 1):
            return oldest
        raise Refused("busy", "this table has all the spectators that it can take")

    def _expect_start(self) -> None:
        """Set the time at which a lobby that keeps its guests waiting loses its name."""
        if not self.table.started:
            deadline = clock.monotonic() + self._bounds.stalled_name_seconds
            self._stalled_at = min(self._stalled_at, deadline)

    def release(self, visitor: Visitor) -> None:
        """Remove a visitor whose connection has closed, and tell the others."""
        self.visitors.remove(visitor)
        if visitor.key:
            self.empty_since = clock.monotonic()
        if visitor.key == self.table.opening.author:
            self._name_kept_until = self.empty_since + self._bounds.absent_opener_seconds
        elif visitor.key:
            self._expect_start()
        self.resumed |= self.table.started and not self.connected
        self._broadcast_presence()
        if not self.visitors:
            self.log.close()

    def post(self, entry: Entry, crowded: bool) -> None:
        """Add a new entry, to be saved and forwarded soon. Raises `Refused`."""
        self.table.add(entry, crowded)
        if not self._unsaved:
            # Reading all ready sockets before writing to any shares writes and wake-ups.
            asyncio.get_running_loop().call_soon(self.forward)
        self._unsaved.append(entry)
        self._note_progress(entry)
        if entry.kind == "join":
            self._note_presence()
        if entry.kind == "leave":
            # A guest who gives up on an absent opener must find a new table on trying again.
            self._name_kept_until = 0

    def nudge(self, by: bytes | None, to: bytes) -> None:
        """Tell everyone here, if one player nudges another who has not just been nudged."""
        are_players = by != to and self.table.is_player(by) and self.table.is_player(to)
        if by and are_players and self._nudges.take(to, clock.monotonic()):
            frame = frames.encode("nudge", by=by, to=to)
            for visitor in self.visitors:
                visitor.pass_on(frame)

    def _note_progress(self, entry: Entry) -> None:
        now, bounds = clock.monotonic(), self._bounds
        if entry.step or entry.kind in ("join", "start"):
            self.active_at = now
            if self.table.started:
                self._stalled_at = now + bounds.stalled_name_seconds
                self._name_ends_at = min(self._name_ends_at, now + bounds.name_seconds)

    def forward(self) -> None:
        """Save what has been posted, and then send it on."""
        self.log.append(self._unsaved)
        self._unsaved = []
        for visitor in self.visitors:
            visitor.catch_up()

    def _broadcast_presence(self) -> None:
        self._note_presence()
        self.forward()

    def _note_presence(self) -> None:
        """List who is here. Only the roster's signatures are shown, so that they fit a frame."""
        signed = (visitor.credentials for visitor in self.visitors)
        players = [each for each in signed if each and self.table.is_player(each.key)]
        self._endorsements |= {each.key: each.endorsement for each in players if each.endorsement}
        self.presence = frames.encode(
            "present",
            keys=self.connected,
            signatures={each.key: each.presence for each in players},
            endorsements=self._endorsements,
        )
