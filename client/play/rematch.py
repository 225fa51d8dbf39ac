"""Who opens the table that follows: the last one's opener, for as long as they are there."""

from carats.client.model.snapshot import Rematch
from carats.client.session.session import Session
from carats.protocol.table import succession
from carats.protocol.table.lobby import Guest


def next_opener(session: Session) -> Guest | None:
    """After a game. None if it is whoever asks first."""
    referee = session.referee
    opener = referee.lobby.opener
    if opener in session.present and succession.keeps_evenings(referee, opener):
        return referee.lobby.guest(opener or b"")
    return next((g for g in succession.asking_again(referee) if g.key in session.present), None)


def is_ours_to_open(session: Session) -> bool:
    opener = next_opener(session)
    return session.signer is not None and (opener is None or opener.key == session.signer.key)


def heir(session: Session) -> Guest | None:
    """Who opens a lobby in place of one whose opener has left it."""
    referee = session.referee
    staying = (guest for guest in referee.lobby.lineup if guest.key in session.present)
    return next((guest for guest in staying if succession.keeps_evenings(referee, guest.key)), None)


def facts(session: Session, *, has_asked: bool) -> Rematch:
    key, opener = session.signer.key if session.signer else None, next_opener(session)
    askers = succession.asking_again(session.referee)
    return Rematch(
        asked_by=tuple(
            _person(session, g) for g in askers if g.key != key and g.key in session.present
        ),
        has_asked=has_asked,
        opener=_person(session, opener) if opener and opener.key != key else None,
    )


def _person(session: Session, guest: Guest) -> str:
    """Whoever took a seat over goes to the next table under their own name."""
    referee = session.referee
    seat = referee.seating.seat_of(guest.key) if referee.seating else None
    takeover = None if seat is None else referee.handovers.holders().get(seat)
    return (takeover or guest).name
