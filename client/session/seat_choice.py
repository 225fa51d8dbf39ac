"""Choosing the unfinished seat that a person or a bot goes back to.

`take_best` visits each candidate's table, ranks the seats by what it finds there, and locks only
the one that it chooses.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from carats.client.net.connection import ConnectionLost, Endpoint
from carats.client.session import visits
from carats.client.session.old_seats import OldSeat, is_left_out
from carats.client.session.session import Session
from carats.client.storage import paths, seat_files
from carats.client.storage.seat_files import SeatFile
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.crypto import work
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.handshake import Wanted

_MOST_LOOKED_UP = 5  # Each table costs a connection, so only the latest are looked up in turn.
_SETTLE_SECONDS = 5.0


class TableStatus(Enum):
    """What an old seat would find at its table."""

    LIVE = auto()  # Others are at the table.
    DESERTED = auto()  # The host has the table, and nobody else is there.
    MISSING = auto()  # The host does not have the table.
    NO_HOST = auto()
    DROPPED = auto()  # The others play on without this seat.
    ENDED = auto()  # The host holds the end of the game.
    ENDED_WITHOUT_US = auto()  # The same, and this seat was dropped or the game never began.
    PAST = auto()  # There is nothing to play, and no ending to fetch.

    @property
    def has_ended(self) -> bool:
        return self in (TableStatus.ENDED, TableStatus.ENDED_WITHOUT_US)


class LockedSeat(NamedTuple):
    """A seat that has been locked, to go back to."""

    seat: OldSeat
    seat_file: SeatFile
    endpoint: Endpoint
    status: TableStatus


async def table_status(
    seat: OldSeat, endpoint: Endpoint, ours: Collection[bytes] = ()
) -> TableStatus:
    """Find out what going back to this seat would bring. The keys in `ours` are no company."""
    table, key, referee = seat.saved.table, seat.saved.key, seat.saved.replayed()
    # Given its opening, a slow table's own host reads it from its log again, even after the end.
    opening = referee.lobby.opening if seat.is_slow and seat.was_at(endpoint.address) else None
    wanted = Wanted(table, opening=opening.entry if opening else None)
    try:
        sight = await visits.look(endpoint, wanted, referee) if table else None
    except (ConnectionLost, Malformed):
        return TableStatus.PAST if is_left_out(seat.referee, key) else TableStatus.NO_HOST
    except Refused as refusal:
        if refusal.code == "busy":
            return TableStatus.LIVE  # Too full for a spectator, but a player always gets in.
        if endpoint.is_found:
            return TableStatus.DESERTED  # It may be a stranger's, so the seat goes on searching.
        if refusal.code == "invitation":
            return TableStatus.PAST  # The host at its address has another code by now.
        raise
    if sight is None:
        return TableStatus.PAST if is_left_out(seat.referee, key) else TableStatus.MISSING
    await asyncio.to_thread(work.run, referee.proof_checks())
    left_out = is_left_out(referee, key)
    if referee.status.is_final:
        if seat.is_slow and not referee.game and referee.successor and not left_out:
            return TableStatus.DESERTED  # Its seat goes on to the lobby with the new options.
        return TableStatus.ENDED_WITHOUT_US if left_out or not referee.game else TableStatus.ENDED
    company = any(referee.lobby.guest(other) for other in sight.present - {key, *ours})
    if left_out:
        plays_on = referee.game and (company or seat.is_slow)
        return TableStatus.DROPPED if plays_on else TableStatus.PAST
    return TableStatus.LIVE if company else TableStatus.DESERTED


async def take_best(
    candidates: Iterable[OldSeat],
    reach: Callable[[OldSeat], Awaitable[Endpoint | None]],
    takes_ending: Callable[[OldSeat, TableStatus], bool],
    tell_ending: Callable[[Session], None],
) -> LockedSeat | None:
    """Lock the best of these seats that no process is playing, if any is worth going back to.

    A game in which others wait comes first, then an ending that `takes_ending` wants, and then the
    latest game that could go on. Any other ending is fetched, and goes to `tell_ending`.
    """

    def take(seat: OldSeat, endpoint: Endpoint, found: TableStatus) -> LockedSeat | None:
        seat_file = seat_files.claim(seat.path)
        return LockedSeat(seat, seat_file, endpoint, found) if seat_file else None

    ranked, tables = [], set()
    for seat in candidates:
        tables.add(seat.saved.table)
        if len(tables) > _MOST_LOOKED_UP:
            break
        if (endpoint := await reach(seat)) is None:
            continue
        found = await table_status(seat, endpoint)
        if found is TableStatus.LIVE:
            if back := take(seat, endpoint, found):
                return back
        elif found.has_ended and not takes_ending(seat, found):
            if back := take(seat, endpoint, found):
                async with Session(endpoint, back.seat_file) as session:
                    with suppress(CaratsError):  # Fetching the ending retires the seat.
                        await session.until(lambda: session.over, _SETTLE_SECONDS)
                if session.referee.game:
                    tell_ending(session)
        elif found is not TableStatus.PAST and could_go_on(seat):
            ranked.append((seat, endpoint, found))
    ranked.sort(key=lambda each: not each[2].has_ended)
    return next(filter(None, (take(*each) for each in ranked)), None)


def could_go_on(seat: OldSeat) -> bool:
    """Whether a seat is worth going back to, which a live lobby from another day is not."""
    return seat.saved.has_started or seat.is_slow or seat_files.is_recent(seat.path)


def where_it_ended(session: Session) -> list[Text]:
    """Return the line that names the log of a game whose ending was fetched, if it has a log."""
    if session.log_path is None:
        return []
    path = paths.shown(session.log_path)
    return [Message("Your earlier game here has ended. Its log is {path}", path=path)]
