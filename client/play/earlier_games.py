"""The games of an evening from before a person came, or came back.

Nobody is asked for a result. Each table names the game before it, whose log is fetched from the
host and audited here.
"""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from carats.client.net.connection import Endpoint
from carats.client.net.passwords import Prompt
from carats.client.reports import summary
from carats.client.reports.log_files import LogFiles
from carats.client.reports.summary import Summary
from carats.client.session.session import Session
from carats.client.storage import folders, game_notes
from carats.errors import CaratsError
from carats.protocol.table import succession
from carats.protocol.table.lobby import Opening
from carats.protocol.table.referee import Referee

MOST_FETCHED = 30
_FETCH_SECONDS = 20.0


class EveningGame(NamedTuple):
    summary: Summary
    is_claimed: bool  # This person missed it, so only another's word puts it in the evening.


class Trail(NamedTuple):
    tables: list[bytes]  # Oldest first.
    is_whole: bool  # It leads back to the evening's first game, or to one that was known.


async def trace(endpoint: Endpoint, latest: Opening, known: Container[bytes]) -> Trail:
    """Fetch the log of this game, and those of the games before it."""
    tables: list[bytes] = []
    opening: Opening | None = latest
    while opening and (table := opening.entry.id) not in known and table not in tables:
        referee = await _fetch(endpoint, opening) if len(tables) < MOST_FETCHED else None
        if referee is None:
            notes = game_notes.read(table.hex())
            own = [*notes.earlier, table] if notes else []
            return Trail([*own, *tables], is_whole=notes is not None)
        tables.insert(0, table)
        opening = succession.claimed_predecessor(referee)
    return Trail(tables, is_whole=True)


async def _fetch(endpoint: Endpoint, opening: Opening) -> Referee | None:
    """None if the host lacks the game, as one that took over in the meantime does."""
    table = opening.entry.id
    watcher = Session(
        replace(endpoint, roams=False, prompt=Prompt.declining()), log=game_notes.fetched_log(table)
    )
    watcher.entered(table)
    watcher.referee.take(opening.entry)
    with suppress(CaratsError):
        async with watcher:
            if await watcher.until(lambda: watcher.online, _FETCH_SECONDS):
                return watcher.referee if watcher.referee.seating else None
    return None


def audit(tables: Iterable[bytes]) -> dict[bytes, EveningGame]:
    """From the logs in this home. A table that has none is left out."""
    found = {}
    for table in tables:
        notes = game_notes.read(table.hex())
        logs = [*([folders.logs() / notes.log] if notes else []), game_notes.fetched_log(table)]
        for game in LogFiles(logs).games():
            if game.report.referee.table == table:
                found[table] = EveningGame(summary.of_report(game.report), is_claimed=not notes)
    return found
