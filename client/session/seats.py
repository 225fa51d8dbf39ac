"""Taking a seat: a new one, an old one back, or one at the table that follows."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from carats.client.session.session import Session
from carats.client.storage import folders, game_notes, seat_files
from carats.client.storage.game_notes import GameNotes
from carats.client.storage.seat_files import SavedSeat, SeatFile, Ticket
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.seat.seat import Secrets
from carats.protocol.table import lobby
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Opening
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.protocol.wire.text import folded, printable
from carats.rules import Rules

_USUAL_PLAYERS = 4


class TableOptions(NamedTuple):
    """The rules and the number of seats of a table that is to be opened."""

    rules: Rules = Rules()
    players: int | None = None  # None allows any number that the rules do.

    @property
    def usual_players(self) -> int:
        """The number of players asked for, or else the nearest to four that the deck allows."""
        return self.players or min(self.rules.seat_counts, key=lambda n: abs(n - _USUAL_PLAYERS))


def new(
    ticket: Ticket,
    rules: Rules,
    seats: int | None,
    customs: Customs = NO_CUSTOMS,
    earlier: tuple[bytes, ...] = (),
) -> SeatFile:
    """Create a seat that opens a table with these options if the host has none to join."""
    own, name = Secrets.fresh(), ticket.follows or ticket.table_name or DEFAULT_TABLE
    proposal = lobby.sign_opening(
        Signer(own.signing), name, rules, seats, secrets.token_bytes(16), customs
    )
    if earlier:  # First, so that no crash leaves an opener who has forgotten the evening.
        game_notes.write(proposal.id, GameNotes(None, None, "", earlier))
    return SeatFile.write(SavedSeat(ticket, own, proposal))


def beside(ticket: Ticket, opening: Opening) -> SeatFile:
    """Create a seat at a table that someone else has opened."""
    ticket = replace(ticket, follows=opening.name)
    return SeatFile.write(SavedSeat(ticket, Secrets.fresh(), opening.entry))


def by_id(typed: str, *commands: str) -> SeatFile:
    """Lock the seat that `carats seats` lists under this id, if one of these commands took it."""
    for path, head in seat_files.heads():
        if path.stem == typed and (head is None or head.ticket.command in commands):
            if seat_file := seat_files.claim(path):
                return seat_file
            raise CaratsError(Message("the seat {id} is being played by another process", id=typed))
    raise CaratsError(
        Message(
            "this command has no unfinished seat '{id}'. `carats seats` lists them",
            id=printable(typed, 40),
        )
    )


def of_opener(opening: Opening, name: str) -> SeatFile | None:
    """Return the seat that opened this table, if it is here under this name and nobody plays it."""
    for path, head in seat_files.heads():
        if head and head.key == opening.entry.author and folded(head.ticket.name) == folded(name):
            return seat_files.take(path)
    return None


def house_bots(table: bytes) -> list[SeatFile]:
    """Lock and return the seats that house bots left unfinished at this table."""
    return take_all(house_bot_paths().get(table, []))


def house_bot_paths() -> dict[bytes, list[Path]]:
    """Return the paths of all the house bots' seat files, by the id of their table."""
    paths: dict[bytes, list[Path]] = {}
    for path, head in seat_files.heads():
        if head and head.ticket.is_house_bot:
            paths.setdefault(head.proposal.id, []).append(path)
    return paths


def take_all(paths: list[Path]) -> list[SeatFile]:
    """Lock and return those of these seats that no process is playing."""
    return list(filter(None, map(seat_files.take, paths)))


def following(session: Session, successor: Opening) -> SeatFile:
    """Create the seat that follows the session's seat to the next table."""
    return _with_notes_of(session, beside(_ticket_for_next_table(session), successor))


def announce_next(
    session: Session,
    rules: Rules,
    seats: int | None,
    customs: Customs | None = None,
    earlier: tuple[bytes, ...] = (),
) -> SeatFile:
    """Name a successor to the session's table, for new options or a rematch, and open it.

    `earlier` has the ids of the evening's games so far.
    """
    room = session.referee.lobby
    assert room.opening is not None
    ticket = replace(_ticket_for_next_table(session), follows=room.opening.name)
    seat_file = new(ticket, rules, seats, customs or room.customs, earlier)
    try:
        _with_notes_of(session, seat_file)
        session.do(lambda seat: seat.sign("next", {"open": seat_file.saved.proposal.raw}))
    except BaseException:
        seat_file.discard()
        raise
    return seat_file


def _with_notes_of(session: Session, seat_file: SeatFile) -> SeatFile:
    """Copy the session's notes on its host to a new seat, before a crash can lose them."""
    if seat_file.saved.ticket.finds_its_host:
        seat_file.save_notes(session.notes)
    return seat_file


def _ticket_for_next_table(session: Session) -> Ticket:
    assert session.saved is not None
    ticket = session.saved.ticket
    if session.referee.game and ticket.log:  # The path of a mere lobby's log is still free.
        return replace(ticket, log=str(folders.new_log()))
    return ticket
