"""The numbers of `carats games`, in the place of logs."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from carats import numerals
from carats.client.reports import history
from carats.client.reports.log_files import LogFiles, Unreadable
from carats.errors import CaratsError
from carats.messages import Message, Plural


def log_files(paths: Sequence[Path]) -> LogFiles:
    """The logs at these paths, of which one that names no file may be the number of a game."""
    numbers = {path: number for path in paths if (number := _number_in(path)) is not None}
    games = history.read().games if numbers else []
    logs = {path: games[n - 1].logs for path, n in numbers.items() if 1 <= n <= len(games)}
    files = LogFiles([log for path in paths for log in logs.get(path, [path])])
    reason: Message = Plural(
        "no such file, and `carats games` lists {count} game",
        "no such file, and `carats games` lists {count} games",
        len(games),
    )
    unknown = set(map(str, numbers))
    files.unreadable = [
        Unreadable(file.log, reason) if file.log in unknown else file for file in files.unreadable
    ]
    return files


def _number_in(path: Path) -> int | None:
    with suppress(CaratsError):
        if not os.path.lexists(path) and len(path.parts) == 1:
            return numerals.whole(path.name.removeprefix("#"))
    return None
