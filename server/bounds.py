"""What one relay will hold and how long it will wait. docs/limits.md explains these."""

import sys
from dataclasses import dataclass

from carats.protocol.wire import frames
from carats.protocol.wire.limits import MIB


@dataclass(frozen=True)
class Bounds:
    connections: int = 10_000
    strangers: int = 500  # Connections that have not yet entered a table.
    visitors: int = 100  # Connections to one table, beside its players'.
    tables: int = 2_000
    crowded_bytes: int = 32 * MIB  # Past this in all, each table gets only what a game needs.
    stored_bytes: int = 512 * MIB  # Past this, no new table opens.
    refusals: int = 200  # Entries refused to one connection.
    repeats: int = 20_000  # Entries that one connection posts and the table already has.
    hello_seconds: float = 10
    ping_seconds: float = frames.PING_SECONDS
    silence_seconds: float = frames.SILENCE_SECONDS
    wrong_password_seconds: float = 1
    absent_opener_seconds: float = 120  # How long a lobby keeps its name without its opener.
    idle_table_seconds: float = 3600
    ended_table_seconds: float = 600


def open_files_allowed(wanted: int) -> int:
    """Raise this process's limit on open files as far towards `wanted` as it may go."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    target = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft == resource.RLIM_INFINITY or soft >= target:
        return target
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))
    except (ValueError, OSError):
        return soft
    return target
