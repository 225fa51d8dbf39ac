"""Taking a seat: a new one, an old one back, or one at the table that follows."""

import secrets
from dataclasses import replace

from carats.client import home, seatfile
from carats.client.seatfile import SeatFile, Ticket
from carats.client.session import Session
from carats.protocol import lobby
from carats.protocol.lobby import Opening
from carats.protocol.signatory import Secrets
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.rules import Rules


def new(ticket: Ticket, rules: Rules, seats: int | None) -> SeatFile:
    """A fresh seat, which opens a table with these options if the host has none to join."""
    return _opening(ticket, ticket.table_name or DEFAULT_TABLE, rules, seats)


def _opening(ticket: Ticket, name: str, rules: Rules, seats: int | None) -> SeatFile:
    own = Secrets.fresh()
    proposal = lobby.sign_opening(Signer(own.signing), name, rules, seats, secrets.token_bytes(16))
    return SeatFile.create(ticket, own, proposal)


def beside(ticket: Ticket, opening: Opening) -> SeatFile:
    """A fresh seat at the table that someone else has opened."""
    return SeatFile.create(replace(ticket, follows=opening.name), Secrets.fresh(), opening.entry)


def taken_back(ticket: Ticket) -> SeatFile | None:
    """The unfinished seat that the same request took, whatever address it gave."""

    def request(ticket: Ticket) -> tuple[object, ...]:
        return ticket.command, ticket.asked_name, ticket.table_name, ticket.strategy is None

    def is_alike(other: Ticket) -> bool:
        return request(other) == request(ticket)

    def is_same(other: Ticket) -> bool:
        """Bots with no name differ only in these."""
        same_log = ticket.log in (None, other.log)
        return is_alike(other) and other.strategy == ticket.strategy and same_log

    return seatfile.claim(is_same) or seatfile.claim(is_alike)


def has_started(seat_file: SeatFile) -> bool:
    return any(entry.step for entry in seat_file.saved.journal)


def following(session: Session, successor: Opening) -> SeatFile:
    return beside(_next_ticket(session), successor)


def announce_next(session: Session, rules: Rules, seats: int | None) -> SeatFile:
    """Name a successor to the session's table, for new options or a rematch, and open it."""
    assert session.referee.lobby.opening is not None
    name = session.referee.lobby.opening.name
    seat_file = _opening(replace(_next_ticket(session), follows=name), name, rules, seats)
    try:
        session.do(lambda seat: seat.sign("next", {"open": seat_file.saved.proposal.raw}))
    except BaseException:
        seat_file.discard()
        raise
    return seat_file


def _next_ticket(session: Session) -> Ticket:
    assert session.saved is not None
    ticket = session.saved.ticket
    # A log is begun when its game starts, so the path of a mere lobby is still free.
    return (
        replace(ticket, log=str(home.new_log()))
        if session.referee.seating and ticket.log
        else ticket
    )
