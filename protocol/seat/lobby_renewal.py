"""When a lobby must move to a fresh table, because its limits are running out.

Entries are never taken back, so guests who come and go use up a table's authors, and those who
stay use up their quotas. The opener then names a successor with the same options, which clients
of every version follow.
"""

from collections import Counter
from collections.abc import Collection

from carats.protocol.wire import limits
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.quota import share_of

# The rest is room for guests who arrive while the opener moves.
_MOST_AUTHORS = limits.AUTHORS * 3 // 4
# Of each share, over all authors. That leaves any one of them most of its quota for the game, and
# stays below what a crowded host allows a table.
_MOST_ENTRIES = 200
_MOST_BYTES = 48 * limits.KIB


def is_due(entries: Collection[Entry]) -> bool:
    """Whether a lobby with these entries should move."""
    counts, sizes = Counter[str](), Counter[str]()
    for entry in entries:
        counts[share_of(entry)] += 1
        sizes[share_of(entry)] += len(entry.raw)
    return (
        len({entry.author for entry in entries}) >= _MOST_AUTHORS
        or any(count >= _MOST_ENTRIES for count in counts.values())
        or any(size >= _MOST_BYTES for size in sizes.values())
    )
