"""Coming by a seat that another player has handed over: with its seat code, or for a bot.

A stale host would take a used seat code for unspent, so each leaves an empty file in this home.
"""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from carats.client.net.connection import Endpoint
from carats.client.session import old_seats, visits
from carats.client.session.session import Session
from carats.client.storage import folders, seat_files
from carats.client.storage.seat_files import HOUSE_BOT, SavedSeat, SeatFile, Ticket
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.seat import holder
from carats.protocol.seat.holder import SPENT, Holding, OpenedHandover
from carats.protocol.table.handovers import Handover
from carats.protocol.table.referee import Referee
from carats.protocol.wire.codes import BadCode
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.handshake import Wanted
from carats.server.system import files
from carats.strategies import LEVELS

_BOT = LEVELS["normal"][0]  # Never the machine's own program, which might pool what both seats see.
_RETRY_SECONDS = 2.0


def by_code(referee: Referee, code: bytes, ticket: Ticket) -> SeatFile:
    """Return the file for the seat that a code opens, or raise `CaratsError` and write nothing."""
    mark = _spent_mark(code)
    if (gift := holder.open_with_code(referee, code)) is None:
        elsewhere = Message(
            "that seat code belongs to another table: no seat of '{table}' was handed over with it",
            table=referee.lobby.opening.name if referee.lobby.opening else "",
        )
        raise BadCode(SPENT if os.path.lexists(mark) else elsewhere)
    if seat_file := _already_here(referee, gift):
        return seat_file
    if os.path.lexists(mark) or holder.is_taken(referee, gift.handover):
        raise BadCode(SPENT)
    if reason := why_too_late(referee, gift.handover) or holder.why_no_seat_code(referee):
        raise BadCode(reason)
    seat_file = SeatFile.write(saved_for(gift, referee, ticket))
    with files.disk(Message("cannot note the seat code in {path}", path=mark.parent)):
        mark.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        mark.touch()
        files.sync_folder(mark.parent)
    return seat_file


async def look_up(endpoint: Endpoint, code: bytes, ticket: Ticket) -> SeatFile:
    """Fetch the table that the ticket names, and take a seat there as `by_code` does."""
    if (seen := await visits.look(endpoint, Wanted(name=ticket.table_name), None)) is None:
        nowhere = Message("that seat code belongs to another table: this host has no such game")
        raise BadCode(SPENT if os.path.lexists(_spent_mark(code)) else nowhere)
    return by_code(seen.referee, code, ticket)


def saved_for(gift: OpenedHandover, referee: Referee, ticket: Ticket) -> SavedSeat:
    """Return the contents of a new seat file for whoever takes this seat."""
    assert referee.lobby.opening is not None
    opening, holding = referee.lobby.opening, Holding.fresh(gift.handover.id)
    ticket, journal = replace(ticket, follows=opening.name), list(referee.entries.values())
    return SavedSeat(ticket, gift.secrets, opening.entry, journal, holding=holding)


def _spent_mark(code: bytes) -> Path:
    """Return the file that exists once this home has taken a seat with this code."""
    return folders.folder() / "spent-codes" / digest("spent-code", code).hex()[:32]


def why_too_late(referee: Referee, handover: Handover) -> Message | None:
    """Return why a handed seat can no longer be taken, or None if it can."""
    if handover.seat in referee.started.position.dropped:
        return Message("that seat code came too late: the others have voted the seat out")
    if referee.status.is_final:
        return Message("that seat code came too late: the game is over")
    return None


def _already_here(referee: Referee, gift: OpenedHandover) -> SeatFile | None:
    """Return a file here that holds the seat. It may have entries that a stale host lacks."""
    for path, head in seat_files.heads():
        is_own = head and head.secrets == gift.secrets and not head.ticket.is_house_bot
        saved = seat_files.read(path) if is_own else None
        if saved and not old_seats.has_given(saved, saved.replayed()):
            if seat_file := seat_files.take(path):
                return seat_file
            raise BadCode(Message("that seat code is spent: another process here plays the seat"))
    return None


def take_for_bots(
    session: Session,
    start_bot: Callable[[Endpoint, SeatFile], None],
    warn: Callable[[Message], None],
) -> None:
    """Have this session consent to requests, and start a bot for each seat that it is handed.

    A seat that cannot be saved, as on a full disk, is tried again for as long as the session lasts.
    """
    seen: set[bytes] = set()

    def start(gift: OpenedHandover, *, is_first_try: bool) -> None:
        try:
            if not session.failure and (seat_file := _for_bot(session, gift)):
                start_bot(session.endpoint, seat_file)
        except CaratsError as error:
            if is_first_try:
                why = error.message
                warn(Message("No bot can take the seat yet: {why}. Trying again.", why=why))
            loop = asyncio.get_running_loop()
            loop.call_later(_RETRY_SECONDS, lambda: start(gift, is_first_try=False))

    def look() -> None:
        for gift in session.holder.opened_handovers() if session.holder and session.online else ():
            if gift.handover.id not in seen:
                seen.add(gift.handover.id)
                start(gift, is_first_try=True)

    session.takes_seats = True
    session.on_change.append(look)
    look()


def _for_bot(session: Session, gift: OpenedHandover) -> SeatFile | None:
    """Return the file for a bot in this seat, or None if one plays it or has finished."""
    referee = session.referee
    for path, head in seat_files.heads():
        if head and head.holding and head.holding.handover == gift.handover.id:
            return seat_files.take(path)
    if holder.is_taken(referee, gift.handover) or why_too_late(referee, gift.handover):
        return None
    assert session.saved is not None
    ticket = Ticket(HOUSE_BOT, session.saved.ticket.name, strategy=_BOT)
    return SeatFile.write(saved_for(gift, referee, ticket))
