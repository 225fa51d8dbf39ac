"""A table with its visitors and its log."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from carats.protocol.wire import frames
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Refused
from carats.server.bounds import Bounds
from carats.server.logfile import SUFFIX, DiskError, LogFile
from carats.server.table import Table


class Visitor(Protocol):
    key: bytes | None  # None for a spectator.

    def catch_up(self) -> None: ...

    def refuse(self, code: str, reason: str) -> None: ...


class Room:
    def __init__(
        self, opening: Entry, bounds: Bounds, logs: Path | None, warn: Callable[[str], None]
    ) -> None:
        self.table = Table(opening)
        self.visitors: list[Visitor] = []
        self.presence = b""  # The frame that says who is connected.
        self.empty_since = time.monotonic()
        self._name_kept_until = self.empty_since + bounds.absent_opener_seconds
        self._bounds, self._warn = bounds, warn
        self._path = logs / f"host-{opening.id.hex()[:24]}{SUFFIX}" if logs else None
        self._log: LogFile | None = None
        self._unsaved: list[Entry] = []
        self.table.add(opening)
        earlier = self._open_log()
        for entry in earlier:
            with suppress(Refused):
                self.table.add(entry)
        if not earlier:
            self._unsaved.append(opening)

    @property
    def connected(self) -> list[bytes]:
        return [visitor.key for visitor in self.visitors if visitor.key]

    @property
    def holds_name(self) -> bool:
        """A lobby is no use without its opener, who gets a while in which to restart."""
        if self.table.ended:
            return False
        if self.table.started:
            return bool(self.connected)
        opener = self.table.opening.author
        return opener in self.connected or time.monotonic() < self._name_kept_until

    def admit(self, visitor: Visitor) -> None:
        for other in [v for v in self.visitors if v.key and v.key == visitor.key]:
            other.refuse("replaced", "this seat has connected from somewhere else")
        if not self.table.is_player(visitor.key) and len(self.visitors) >= self._bounds.visitors:
            # The longest-standing onlooker makes way, so that idlers cannot keep a player out.
            onlookers = [v for v in self.visitors if not self.table.is_player(v.key)]
            if visitor.key is None or not onlookers:
                raise Refused("busy", "this table has all the spectators that it can take")
            onlookers[0].refuse("busy", "this table needed the room for a player")
        if self._log is None:
            self._open_log()
        self.visitors.append(visitor)
        self._announce()

    def release(self, visitor: Visitor) -> None:
        self.visitors.remove(visitor)
        if visitor.key:
            self.empty_since = time.monotonic()
        if visitor.key == self.table.opening.author:
            self._name_kept_until = self.empty_since + self._bounds.absent_opener_seconds
        self._announce()
        if not self.visitors:
            self.close()

    def post(self, entry: Entry, crowded: bool) -> bool:
        added = self.table.add(entry, crowded)
        if added:
            if not self._unsaved:
                # Reading all ready sockets before writing to any shares writes and wake-ups.
                asyncio.get_running_loop().call_soon(self.forward)
            self._unsaved.append(entry)
            if entry.kind == "leave":
                # A guest who gives up on an absent opener must find a new table on trying again.
                self._name_kept_until = 0
        return added

    def forward(self) -> None:
        """Save what has been posted, and then send it on."""
        unsaved, self._unsaved = self._unsaved, []
        if self._log and unsaved:
            try:
                self._log.append(unsaved)
            except DiskError as error:
                self._give_up_log(error)
        for visitor in self.visitors:
            visitor.catch_up()

    def close(self) -> None:
        if self._log:
            self._log.close()
            self._log = None

    def _announce(self) -> None:
        self.presence = frames.encode("present", keys=self.connected)
        self.forward()

    def _open_log(self) -> list[Entry]:
        if self._path is None:
            return []
        try:
            self._log = LogFile(self._path, self.table.id)
        except DiskError as error:
            self._give_up_log(error)
            return []
        earlier, self._log.earlier = self._log.earlier, []
        return earlier

    def _give_up_log(self, error: DiskError) -> None:
        # Each player has saved its entries before sending them, so no move is at stake.
        self._warn(f"{error}. The game goes on, and the players' own logs will hold all of it.")
        self.close()
        self._path = None
