"""The tables of one relay: found by id or by name, opened on demand, and freed when idle.

Players refill a live table after a restart, but nobody may come to a slow one for days. So the
directory saves a list of its slow tables, with its uptime, and reads them from their logs again.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import limits, text
from carats.protocol.wire.encoding import pack, unpack
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.frames import DEFAULT_TABLE, Uptime
from carats.server.bounds import Bounds, Origin
from carats.server.logfile import HostLog, host_log, opening_in
from carats.server.room import Room
from carats.server.system import clock, files
from carats.server.table import Table

_FEWEST_PLAYERS = 3
_LIST_VERSION = 1


class Directory:
    """Finds and opens a relay's rooms, and limits the tables and memory of each address."""

    def __init__(self, bounds: Bounds, logs: Path | None, warn: Callable[[Message], None]) -> None:
        self.rooms: dict[bytes, Room] = {}
        self.stored = 0  # Bytes of entries, at all tables.
        self._stored_by: Counter[Origin] = Counter()
        self._named: dict[str, Room] = {}
        self._bounds, self._logs, self._warn = bounds, logs, warn
        self._id, self._began = secrets.token_bytes(16), clock.monotonic()  # For `uptime`.
        self._list: Path | None = None  # The file that lists the slow tables.

    @property
    def uptime(self) -> Uptime:
        return Uptime(self._id, int(clock.monotonic() - self._began))

    def restore(self, port: int) -> None:
        """Take up the uptime and the slow tables of the last relay that listened on this port."""
        if self._logs is None:
            return
        self._list = self._logs / f"relay-{port}.tables"
        with suppress(OSError, CaratsError), self._list.open("rb") as file:
            match unpack(file.read(limits.MIB)):
                case {"version": 1, "uptime": saved, "tables": list() as tables}:
                    if uptime := Uptime.read(saved):
                        self._id, self._began = uptime.relay, clock.monotonic() - uptime.seconds
                    for table in tables:
                        with suppress(OSError, CaratsError):
                            self._restore_table(self._logs, table)

    def _restore_table(self, logs: Path, saved: object) -> None:
        match saved:
            case [bytes() as table, str() as network, bool() as is_local, int() as idle]:
                opening = opening_in(host_log(logs, table))
                room = self.by_id(table, opening, Origin(network, is_local))
                room.active_at = clock.monotonic() - idle
                room.log.close()  # Its log is opened again for its first visitor.

    def save(self) -> None:
        """Write the list of slow tables. A relay that has never had one writes nothing."""
        now, slow = clock.monotonic(), [room for room in self.rooms.values() if room.table.is_slow]
        if self._list is None or not (slow or self._list.exists()):
            return
        kept = [(r.table.id, *r.origin, int(now - r.active_at)) for r in slow if r.is_kept]
        draft = self._list.with_suffix(".new")
        try:
            with files.disk(Message("cannot write logs in {path}", path=self._list.parent)):
                data = {"version": _LIST_VERSION, "uptime": self.uptime, "tables": kept}
                draft.write_bytes(pack(data))
                files.replace(draft, self._list)
        except files.DiskError as error:
            self._warn(Message("{reason!c}.", reason=error))

    @property
    def listed(self) -> list[Room]:
        """The tables that can be reached by name, lobbies first."""
        rooms = [room for room in self._named.values() if room.holds_name]
        return sorted(rooms, key=lambda room: room.table.started)

    def by_id(self, table: bytes, opening: Entry | None, origin: Origin) -> Room:
        """Return the room of the table with this id, restoring it from `opening` if need be."""
        if table not in self.rooms:
            if opening is None or opening.id != table:
                raise Refused("no-table", "this host does not have that table")
            self._open_room(opening, origin).bring_back()
        return self._offer_name(self.rooms[table])

    def _offer_name(self, room: Room) -> Room:
        """Give a table its name, unless another holds it."""
        name = text.folded(room.table.name)
        holder = self._named.setdefault(name, room)
        if holder is not room and not (room.table.ended or holder.holds_name):
            self._named[name] = room
        return room

    def namesake(self, room: Room) -> Entry | None:
        """Return the `open` entry of any lobby that took this one's name while it was away."""
        holder = self._named.get(text.folded(room.table.name), room)
        if holder is room or not holder.holds_name or holder.table.started or room.table.started:
            return None
        return holder.table.opening

    def by_name(self, name: str | None, opening: Entry | None, origin: Origin) -> Room:
        """Return the room that has this name, or else open one with `opening`.

        With no name, this picks the only suitable table, or else the default name.
        """
        if name is None:
            obvious = [room for room in self.listed if opening is None or not room.table.started]
            if opening is None and not obvious:  # A game whose players are still coming back.
                obvious = [r for r in self._named.values() if r.connected and not r.table.ended]
            name = obvious[0].table.name if len(obvious) == 1 else DEFAULT_TABLE
        room = self._named.get(text.folded(name))
        if room and opening and (successor := room.table.successor) and room.visitors:
            # Those who are leaving this lobby go by its name, so no newcomer may take that first.
            opening = opening if successor.id in self.rooms else successor
        if room and opening is None:
            return room
        if room and opening and room.holds_name:
            return self._sequel(opening, room, origin) or room
        if opening is None:
            others = ", ".join(room.table.name for room in self.listed[:8])
            hint = f"choose one with --table: {others}" if others else "nobody has opened one yet"
            raise Refused("no-table", f"this host has no table '{name}'; {hint}")
        found = self._offer_name(self.rooms.get(opening.id) or self._open_room(opening, origin))
        if room and self._named.get(text.folded(name)) not in (room, None):
            room.lose_name("this lobby did not start in time, and has lost its name")
        return found

    def _sequel(self, opening: Entry, holder: Room, origin: Origin) -> Room | None:
        """Return the room that a finished table's players agreed on with `next`, if any.

        This keeps them together even if strangers have taken their table's name.
        """
        for room in self.rooms.values():
            announced = room.table.announced.values()
            if opening.id in announced and holder.table.id not in announced:
                opened = (self.rooms[table] for table in announced if table in self.rooms)
                sequel = next(opened, None) or self._open_sequel(opening, holder, origin)
                return None if sequel.table.ended else sequel
        return None

    def _open_sequel(self, opening: Entry, holder: Room, origin: Origin) -> Room:
        """Open the players' next table, taking its name back from a lobby that is waiting."""
        sequel, table = self._open_room(opening, origin), holder.table
        name = text.folded(table.name)
        is_waiting = not table.started and table.seats < _FEWEST_PLAYERS
        if is_waiting and name == text.folded(sequel.table.name):
            self._named[name] = sequel
            holder.lose_name("the players of the last game have opened their next table")
        return sequel

    def _open_room(self, opening: Entry, origin: Origin) -> Room:
        table = Table(opening)  # First, since a bad one must not cost another table its room.
        bounds = self._bounds
        most = bounds.tables_each * bounds.shares(origin)
        own = [room for room in self.rooms.values() if room.origin == origin]
        if len(own) >= most and not self._free_one_of(own):
            reason = f"your address has {most} tables at this host, which is its share"
            raise Refused("busy", reason)
        self._make_room_for(opening, origin, "busy")
        while len(self.rooms) >= bounds.tables or self.stored > bounds.stored_bytes:
            if not self._free_one_of(self.rooms.values()):
                raise Refused("busy", "this host has all the tables that it can take")
        log = HostLog(self._logs, table.id, self._warn)
        room = self.rooms[table.id] = Room(table, origin, bounds, log)
        self._count_stored_bytes(room, origin, room.table.size)
        return room

    def post(self, room: Room, entry: Entry, origin: Origin) -> bool:
        """Add an entry to a room and charge it to its sender. Return False for a repeat."""
        if room.table.has(entry):
            return False
        self._make_room_for(entry, origin, "quota")
        room.post(entry, crowded=self.stored > self._bounds.crowded_bytes)
        self._count_stored_bytes(room, origin, len(entry.raw))
        return True

    def _count_stored_bytes(self, room: Room, origin: Origin, size: int) -> None:
        self.stored += size
        self._stored_by[origin] += size
        room.stored[origin] += size

    def _make_room_for(self, entry: Entry, origin: Origin, code: str) -> None:
        """Free empty tables until an address has memory for the entry, or raise `Refused`."""
        most = self._bounds.stored_bytes_each * self._bounds.shares(origin)
        while self._stored_by[origin] + len(entry.raw) > most:
            empty = (r for r in self.rooms.values() if origin in r.stored and not r.visitors)
            if not self._free_one_of(empty):
                raise Refused(code, "your address has used up its share of this host's memory")

    def _free_one_of(self, rooms: Iterable[Room]) -> bool:
        """Free the room that has been empty longest, or else an idle one, and say if any was.

        Slow tables go last. Nothing is lost, since players who come back refill their table.
        """
        long_ago = clock.monotonic() - self._bounds.idle_table_seconds
        spare = [room for room in rooms if not room.visitors or room.active_at <= long_ago]
        if spare:
            self._evict_room(min(spare, key=lambda r: (r.is_kept, bool(r.visitors), r.empty_since)))
        return bool(spare)

    def sweep(self) -> None:
        """Free the rooms that have been empty for too long."""
        now, bounds = clock.monotonic(), self._bounds
        for room in list(self.rooms.values()):
            keep = bounds.ended_table_seconds if room.table.ended else bounds.idle_table_seconds
            if not (room.visitors or room.is_kept) and now - room.empty_since >= keep:
                self._evict_room(room)
        self.save()

    def _evict_room(self, room: Room) -> None:
        for visitor in list(room.visitors):
            visitor.refuse(Refused("busy", "this table was idle, and the host needed its room"))
        room.log.close()
        self._stored_by -= room.stored
        self.stored -= room.table.size
        del self.rooms[room.table.id]
        if self._named.get(name := text.folded(room.table.name)) is room:
            del self._named[name]
