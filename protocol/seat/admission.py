"""Getting into a lobby, and the opener's duty of keeping it in order."""

from carats.errors import CaratsError
from carats.protocol.seat.seat import Seat
from carats.protocol.table import lobby
from carats.protocol.table.lobby import Guest
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire.errors import Malformed
from carats.protocol.wire.text import folded, is_blank


class TurnedAway(CaratsError):
    """This seat has no place at the table, and never will."""


def _turned_away(referee: Referee, name: str, why: str) -> TurnedAway:
    table = referee.lobby.opening.name if referee.lobby.opening else "?"
    elsewhere = "Choose another with --table, or use `carats watch`"
    reasons = {
        "full": f"table '{table}' is full. {elsewhere}",
        "started": f"table '{table}' is full, and its game has started. {elsewhere}",
        "name": f"the name '{name}' is taken at table '{table}'. Choose another with --name",
        "absent": f"table '{table}' gave this seat up while it was away or not ready. Join again",
        "asked": f"the opener of table '{table}' has removed this seat",
    }
    return TurnedAway(reasons[why])


def check_welcome(seat: Seat, name: str) -> None:
    """Raise `TurnedAway` if this seat has no place at the table, or would get none by joining."""
    referee, room = seat.referee, seat.referee.lobby
    if seat.number is not None or referee.status is Status.VOID:
        return
    if room.unplayable:
        raise TurnedAway(f"this table's rules cannot be played: {room.unplayable}")
    if room.opening is None:
        raise Malformed("the host sent a table with no beginning")
    why = room.removal(seat.key) or ("started" if referee.seating else None)
    if why is None and room.guest(seat.key) is None and room.opener != seat.key:
        why = _objection(name, room.guests, max(room.opening.seat_counts))
    if why:
        raise _turned_away(referee, name, why)


def keep_order(seat: Seat) -> None:
    """Turn away blank names, and all but the first of those who raced for a name or a seat."""
    room = seat.referee.lobby
    if room.opening is None or room.opener != seat.key or seat.referee.status is not Status.LOBBY:
        return
    admitted: list[Guest] = []
    for guest in sorted(room.guests, key=lambda guest: guest.key != seat.key):
        why = _objection(guest.name, admitted, max(room.opening.seat_counts))
        if is_blank(guest.name) and guest.key != seat.key:
            why = "name"
        if why or lobby.clash(guest, admitted):
            remove(seat, guest.key, why or "asked")
        else:
            admitted.append(guest)


def join_namesake(seat: Seat, namesake: object) -> None:
    """Newcomers reach only the lobby that has the name, so one that needs them moves there."""
    room, payload = seat.referee.lobby, {"open": namesake}
    if namesake is None or room.opening is None or room.opener != seat.key:
        return
    if len(room.guests) < min(room.opening.seat_counts) and lobby.read_next(payload):
        seat.sign("next", payload)


def _objection(name: str, guests: list[Guest], most: int) -> str | None:
    if any(folded(guest.name) == folded(name) for guest in guests):
        return "name"
    return "full" if len(guests) >= most else None


def remove(seat: Seat, key: bytes, why: str = "asked") -> None:
    seat.sign("remove", {"key": key, "why": why})


def why_not_start(seat: Seat, present: frozenset[bytes]) -> str | None:
    room = seat.referee.lobby
    if room.opening is None or seat.referee.status is not Status.LOBBY:
        return "the table is not in its lobby"
    if room.opener != seat.key:
        return "only the opener can start the game"
    if len(room.guests) not in room.opening.seat_counts:
        counts = room.opening.seat_counts
        needed = next((count for count in counts if count > len(room.guests)), counts[-1])
        return f"the table needs {needed} players, and has {len(room.guests)}"
    for guest in room.guests:
        if guest.key != seat.key and not (guest.key in present and room.is_ready(guest.key)):
            return f"{guest.name} is not {'ready' if guest.key in present else 'connected'}"
    return None


def start(seat: Seat, present: frozenset[bytes]) -> None:
    if reason := why_not_start(seat, present):
        raise CaratsError(reason)
    seat.set_ready(True)
    seat.sign("start", {"joins": [guest.join.id for guest in seat.referee.lobby.lineup]})
