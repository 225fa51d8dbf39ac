"""Which old seats `carats bot` goes back to. A bot cannot be asked, so it tries, and gives way."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from carats.client.net.connection import Endpoint
from carats.client.session import old_seats, seats
from carats.client.session.old_seats import Prospect
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile
from carats.client.storage.ticket import Ticket
from carats.errors import CaratsError
from carats.messages import Text

_LOOK_AGAIN_SECONDS = 2.0


async def resumable(
    ticket: Ticket, endpoint: Endpoint, report: Callable[[Text], None]
) -> SeatFile | None:
    """The seat to take back, if any."""
    waiting: SeatFile | None = None
    for seat_file in islice(seats.taken_by(ticket), old_seats.MOST_LOOKED_UP):
        prospect = await old_seats.prospect(seat_file, endpoint)
        is_recent = seat_files.is_recent(seat_file.path)
        # A crash may have come between the end of a game and the printing of its result.
        if prospect is Prospect.LIVE or (prospect is Prospect.ENDED and is_recent):
            if waiting:
                waiting.close()
            return seat_file
        if prospect in (Prospect.ENDED, Prospect.ENDED_WITHOUT_US):
            if news := await old_seats.settle(seat_file, endpoint):
                report(news)
        elif waiting or prospect is Prospect.PAST or not (is_recent or seat_file.saved.has_started):
            seat_file.close()
        else:
            waiting = seat_file
    if waiting and await old_seats.has_other_lobby(endpoint, ticket.table_name, waiting):
        waiting.close()
        return None
    return waiting


async def gives_way(
    playing: asyncio.Task[object], old: list[SeatFile], endpoint: Endpoint, name: str | None
) -> bool:
    """Cancel `playing` if a new table opens before anybody else comes back to the old game."""
    if not old:
        return False
    watching = asyncio.create_task(_is_superseded(old, endpoint, name))
    try:
        await asyncio.wait([playing, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
    if playing.done() or not watching.result():
        return False
    playing.cancel()
    await asyncio.wait([playing])
    return playing.cancelled()


async def _is_superseded(old: list[SeatFile], endpoint: Endpoint, name: str | None) -> bool:
    saved, ours = old[0].saved, {seat_file.saved.key for seat_file in old}
    seating = old_seats.replayed(saved).seating
    if seating is None or ours.issuperset(seating.keys):
        return False
    with suppress(CaratsError):  # The seats meet the same refusal, and report it.
        while True:
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
            prospect = await old_seats.prospect(old[0], endpoint, ours)
            if prospect not in (Prospect.DESERTED, Prospect.MISSING, Prospect.NO_HOST):
                break
            if await old_seats.has_other_lobby(endpoint, name, old[0]):
                return True
    return False
