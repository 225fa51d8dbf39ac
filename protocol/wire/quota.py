"""How much each author may add to a table. Relay and referee count alike."""

from carats.protocol.wire import limits
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Refused


def share_of(entry: Entry) -> str:
    if entry.kind in ("chat", "ballot"):
        return entry.kind
    return "game" if entry.step or entry.kind in ("resign", "disclose") else "lobby"


class Quota:
    def __init__(self) -> None:
        self._used: dict[bytes, dict[str, tuple[int, int]]] = {}

    def spend(self, entry: Entry) -> None:
        if entry.author not in self._used and len(self._used) >= limits.AUTHORS:
            raise Refused("quota", f"{limits.AUTHORS} players have already been to this table")
        used, share = self._used.setdefault(entry.author, {}), share_of(entry)
        count, size = used.get(share, (0, 0))
        most, largest = limits.QUOTAS[share]
        if count >= most or size + len(entry.raw) > largest:
            raise Refused("quota", f"this seat has used up its {share} entries at this table")
        used[share] = (count + 1, size + len(entry.raw))
