"""The tables of one relay: found by id or by name, opened on demand, and freed when idle."""

import time
from collections.abc import Callable
from pathlib import Path

from carats.protocol.wire import text
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.server.bounds import Bounds
from carats.server.room import Room
from carats.server.table import name_in


class Directory:
    def __init__(self, bounds: Bounds, logs: Path | None, warn: Callable[[str], None]) -> None:
        self.rooms: dict[bytes, Room] = {}
        self.stored = 0  # Bytes of entries, at all tables.
        self._named: dict[str, Room] = {}
        self._bounds, self._logs, self._warn = bounds, logs, warn

    @property
    def listed(self) -> list[Room]:
        """The tables that can be reached by name, lobbies first."""
        rooms = [room for room in self._named.values() if room.holds_name]
        return sorted(rooms, key=lambda room: room.table.started)

    def by_id(self, table: bytes, opening: Entry | None) -> Room:
        if table not in self.rooms:
            if opening is None or opening.id != table:
                raise Refused("no-table", "this host does not have that table")
            self._open(opening)
        room = self.rooms[table]
        name = text.folded(room.table.name)
        if name not in self._named or not (room.table.ended or self._named[name].holds_name):
            self._named[name] = room
        return room

    def namesake(self, room: Room) -> Entry | None:
        """The `open` of a lobby that took this one's name while it was away."""
        holder = self._named.get(text.folded(room.table.name), room)
        if holder is room or not holder.holds_name or holder.table.started or room.table.started:
            return None
        return holder.table.opening

    def by_name(self, name: str | None, opening: Entry | None) -> Room:
        """The table of that name or, failing that, a new one. With no name, the obvious table."""
        if name is None:
            obvious = [room for room in self.listed if opening is None or not room.table.started]
            name = obvious[0].table.name if len(obvious) == 1 else DEFAULT_TABLE
        room = self._named.get(text.folded(name))
        if room and (room.holds_name or opening is None):
            return room
        if opening is None:
            others = ", ".join(room.table.name for room in self.listed[:8])
            hint = f"choose one with --table: {others}" if others else "nobody has opened one yet"
            raise Refused("no-table", f"this host has no table '{name}'; {hint}")
        return self.by_id(opening.id, opening)

    def _open(self, opening: Entry) -> None:
        name_in(opening)  # A bad one must not cost another table its room.
        self._make_room()
        room = self.rooms[opening.id] = Room(opening, self._bounds, self._logs, self._warn)
        self.stored += room.table.size

    def post(self, room: Room, entry: Entry) -> bool:
        """False for a repeat."""
        added = room.post(entry, crowded=self.stored > self._bounds.crowded_bytes)
        self.stored += added * len(entry.raw)
        return added

    def _make_room(self) -> None:
        while len(self.rooms) >= self._bounds.tables or self.stored > self._bounds.stored_bytes:
            empty = [room for room in self.rooms.values() if not room.visitors]
            if not empty:
                raise Refused("busy", "this host has all the tables that it can take")
            # Nothing is lost: players who come back refill their table.
            self._free(min(empty, key=lambda room: room.empty_since))

    def sweep(self) -> None:
        now, bounds = time.monotonic(), self._bounds
        for room in list(self.rooms.values()):
            keep = bounds.ended_table_seconds if room.table.ended else bounds.idle_table_seconds
            if not room.visitors and now - room.empty_since >= keep:
                self._free(room)

    def _free(self, room: Room) -> None:
        room.close()
        self.stored -= room.table.size
        del self.rooms[room.table.id]
        if self._named.get(name := text.folded(room.table.name)) is room:
            del self._named[name]
