"""Short visits to a table as a spectator, to learn how it stands without taking a seat.

`look` makes one visit. `refresh` visits the tables of unfinished seats, and saves what it learns.
A visit never disturbs a process that is playing the seat.
"""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.session import deadlines, old_seats
from carats.client.session.old_seats import OldSeat
from carats.client.storage import seat_files
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.crypto import work
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import frames
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.handshake import Wanted
from carats.server.system import event_loop

REFRESH_SECONDS = 2.0  # For all the hosts together.

_LOOK_SECONDS = 15.0


class TableVisit(NamedTuple):
    """What a spectator's short visit learnt of a table."""

    referee: Referee
    present: frozenset[bytes]  # The keys that are connected.
    has_game: bool  # Whether the host holds more than the table's lobby.
    uptime: frames.Uptime | None  # Only at a slow table.
    held: int  # How many entries the host sent.


async def look(endpoint: Endpoint, wanted: Wanted, referee: Referee | None) -> TableVisit | None:
    """Add the host's entries to the referee, as a spectator. Return None for no such table."""
    connection = await HostConnection.greet(endpoint.address)
    present, has_game, uptime, held = frozenset[bytes](), False, None, 0
    try:
        async with asyncio.timeout(_LOOK_SECONDS):
            table = await connection.enter(endpoint, wanted, None)
            referee = referee or Referee(table)
            while True:
                for kind, fields in await connection.receive():
                    if kind == "entry":
                        entry = referee.take_raw(fields.get("entry"))
                        has_game |= bool(entry and entry.step)
                        held += 1
                    elif kind == "present":
                        present = frames.present_keys(fields)
                    elif kind == "ping":
                        uptime = frames.Uptime.read(fields.get("uptime"))
                    elif kind == "synced":
                        return TableVisit(referee, present, has_game, uptime, held)
    except TimeoutError:
        raise ConnectionLost(Message("the host has gone silent")) from None
    except Refused as refusal:
        if refusal.code == "no-table":
            return None
        raise
    finally:
        connection.close()


async def has_other_lobby(endpoint: Endpoint, name: str | None, seat: OldSeat) -> bool:
    """Whether a newcomer who asked for this name would find people at another table's lobby."""
    with suppress(ConnectionLost, Malformed, Refused):
        if sight := await look(endpoint, Wanted(name=name), None):
            is_other = sight.referee.table != seat.saved.table
            return is_other and sight.referee.status is Status.LOBBY and bool(sight.present)
    return False


async def refresh(old: Iterable[OldSeat | None]) -> None:
    """Ask the hosts of these seats side by side, and complete the logs. Nobody is prompted."""
    known = await asyncio.to_thread(lambda: [s for s in old if s and s.referee.entries])
    with suppress(TimeoutError):
        async with asyncio.timeout(REFRESH_SECONDS):
            await asyncio.gather(*map(_refresh_from_host, known))
    for seat in known:
        await asyncio.to_thread(work.run, seat.referee.proof_checks())
        has_news = len(seat.referee.entries) > len(seat.saved.journal)
        if seat.is_fresh and (has_news or seat.is_slow):
            with suppress(CaratsError):
                _store_news(seat, has_entries=has_news)


def _store_news(seat: OldSeat, *, has_entries: bool) -> None:
    """Save what a seat's host has told, unless a process plays the seat and does so itself."""
    if seat_file := seat_files.take(seat.path):
        with closing(seat_file):
            if seat.is_slow:
                notes = seat_file.notes._replace(timing=seat.notes.timing)
                seat_files.write_notes(seat.path, notes)
            if has_entries and seat.saved.log:
                seat_files.write_log(seat.referee, seat.saved.log)


def complete_logs(named: Sequence[Path]) -> None:
    """Ask the hosts for the rest of the unfinished games that `with_logs_at` finds."""
    with suppress(CaratsError):  # The logs may be readable even if the seats are not.
        if found := seat_files.with_logs_at(named):
            listed_seats = (seat for path, seat in old_seats.every_seat().items() if path in found)
            event_loop.run(refresh([seat for seat in listed_seats if seat and seat.address]))


async def _refresh_from_host(seat: OldSeat) -> None:
    referee, notes = seat.referee, seat.notes
    # Given a game's opening, a host that has been restarted reads the rest from its own log.
    opening = referee.lobby.opening if referee.game or seat.is_slow else None
    wanted = Wanted(referee.table, opening=opening.entry if opening else None)
    with suppress(CaratsError):
        if seat.address and not referee.status.is_final:
            sight = await look(seat.endpoint(), wanted, referee)
            seat.is_fresh = sight is not None and (sight.has_game or not seat.saved.has_started)
            # A relay that lacks some entries may not have this step for its player to see.
            if sight and sight.uptime and sight.held >= len(referee.entries):
                count = deadlines.after_look(notes.timing, referee, sight.uptime)
                seat.notes = notes._replace(timing=count)
