"""A table as a relay sees it: a grow-only set of entries, and who may add to it.

A relay knows no rules. It reads only the entries that seat players or end the table.
"""

from collections import Counter
from contextlib import suppress

from carats.protocol.wire import entries, frames, limits, text
from carats.protocol.wire.entries import Entry, Quota, share_of
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.limits import KIB

# What a table may hold of each share of entries on a crowded host: still several games' worth.
# Beyond that, an author may add only what is left of its own equal part of the same amount.
_WHEN_CROWDED = {"game": 512 * KIB, "ballot": 64 * KIB, "lobby": 64 * KIB, "chat": 64 * KIB}


def _field(entry: Entry, key: str) -> object:
    """Return one value of an entry's payload, or None if the payload is no map or lacks it."""
    return entry.payload.get(key) if type(entry.payload) is dict else None


def name_in(opening: Entry) -> str:
    """Return the table's name from its `open` entry, or raise `Malformed`."""
    if opening.kind != "open" or type(opening.payload) is not dict:
        raise Malformed("a table begins with an `open` entry")
    return text.name(opening.payload.get("name"))


def _successor_in(entry: Entry, name: str) -> Entry | None:
    """Return the `open` entry inside a `next`, if the new table has the same name."""
    with suppress(Malformed):
        opening = entries.parse(_field(entry, "open"))
        if name_in(opening) == name:
            return opening
    return None


class Table:
    """The entries of one table, in the order in which they came."""

    def __init__(self, opening: Entry) -> None:
        self.opening, self.id, self.name = opening, opening.id, name_in(opening)
        clock = _field(opening, "clock")
        self.is_slow = type(clock) is int and clock > limits.LONGEST_LIVE_CLOCK
        self.frames: list[bytes] = []  # Each entry, ready to send, in the order that it came.
        self.ended = False
        self.successor: Entry | None = None  # The `open` of the table that this lobby moves to.
        self.announced: dict[bytes, bytes] = {}  # The table that each author's `next` names.
        self._sizes = dict.fromkeys(_WHEN_CROWDED, 0)
        self._sizes_by_author: Counter[tuple[bytes, str]] = Counter()
        self._ids: set[bytes] = set()
        self._joins: dict[bytes, bytes] = {}  # The author of each join.
        self._listed: set[bytes] | None = None  # The joins that `start` seats.
        self._roster = {opening.author}
        self._quota = Quota()

    @property
    def size(self) -> int:
        """The bytes that the table's entries take up."""
        return sum(self._sizes.values())

    @property
    def started(self) -> bool:
        return self._listed is not None

    @property
    def seats(self) -> int:
        """The number of players on the table's roster."""
        return len(self._roster)

    def has(self, entry: Entry) -> bool:
        return entry.id in self._ids

    def is_player(self, key: bytes | None) -> bool:
        return key in self._roster

    def add(self, entry: Entry, crowded: bool = False) -> bool:
        """Store an entry, or raise `Refused`. Return False for a repeat.

        `crowded` says that the relay is short of memory, so that lower limits apply.
        """
        if self.has(entry):
            return False
        self._check_roster(entry)
        # A busy lobby must not leave a crowded host without room for the deal.
        share = "game" if entry.kind in ("proof", "appendix") else share_of(entry)
        if crowded and not self._fits_when_crowded(entry, share):
            raise Refused("quota", f"this host has no room for more {share} entries at this table")
        if reason := self._quota.refusal(entry):
            raise Refused("quota", reason)
        self._quota.spend(entry)
        self._ids.add(entry.id)
        self.frames.append(frames.encode("entry", entry=entry.raw))
        self._sizes[share] += len(entry.raw)
        if entry.id != self.id:  # The rules, which can be long, are the whole table's.
            self._sizes_by_author[entry.author, share] += len(entry.raw)
        if not entry.step or entry.kind == "challenge":
            self._update_from_entry(entry)
        return True

    def _fits_when_crowded(self, entry: Entry, share: str) -> bool:
        """Whether the table has room for the entry, or else its author's own part has."""
        most = _WHEN_CROWDED[share]
        own = self._sizes_by_author[entry.author, share] + len(entry.raw)
        return self._sizes[share] <= most or own <= most // self.seats

    def _check_roster(self, entry: Entry) -> None:
        if entry.table != self.id:
            raise Refused("roster", "that entry belongs to another table")
        if entry.kind == "join" and not entry.step:
            if self._listed is not None and entry.id not in self._listed:
                raise frames.refusal("started")
        elif entry.author not in self._roster:
            raise Refused("roster", "that entry's author has no seat at this table")
        elif self._listed is None and share_of(entry) in ("game", "ballot"):
            raise Refused("roster", "the game at this table has not started")

    def _update_from_entry(self, entry: Entry) -> None:
        by_opener = entry.author == self.opening.author
        if entry.kind == "join":
            self._joins[entry.id] = entry.author
            self._roster.add(entry.author)
        elif entry.kind == "start" and by_opener and self._listed is None:
            joins = _field(entry, "joins")
            listed = joins if type(joins) is list else []
            self._listed = {id_ for id_ in listed if type(id_) is bytes}
            seated = {author for id_, author in self._joins.items() if id_ in self._listed}
            self._roster = seated | {self.opening.author}
        elif entry.kind in ("disclose", "challenge") or (
            entry.kind in ("leave", "next") and (by_opener or self.started)
        ):
            if entry.kind == "next" and not (self.ended or self.started):
                self.successor = _successor_in(entry, self.name)
            self.ended = True
        if entry.kind == "next" and self.ended and type(raw := _field(entry, "open")) is bytes:
            self.announced.setdefault(entry.author, entries.id_of(raw))
