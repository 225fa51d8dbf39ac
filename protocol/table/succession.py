"""How tables follow one another: who asks for the next, who opens it, and which came before.

None of this bears on a game or its verdict.
"""

from collections.abc import Iterator
from contextlib import suppress

from carats.protocol.table.lobby import Guest, Opening, read_next
from carats.protocol.table.referee import Referee
from carats.protocol.wire.encoding import array, blob, fields
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed

ASKS_AGAIN = "again"
FOLLOWS = "follows"
EVENING = "evening"
MOST_LISTED = 200  # Games in an `evening` entry. The oldest of them lists those before it.


def _entries_of_kind(referee: Referee, kind: str) -> Iterator[Entry]:
    return (entry for entry in referee.entries.values() if entry.kind == kind and not entry.step)


def keeps_evenings(referee: Referee, key: bytes | None) -> bool:
    """Whether this is a person, who will see the evening through. A bot leaves after its game."""
    guest = referee.lobby.guest(key or b"")
    return guest is not None and not guest.bot


def asking_again(referee: Referee) -> list[Guest]:
    """Return the seats that have asked for a rematch, in seat order."""
    authors = {entry.author for entry in _entries_of_kind(referee, ASKS_AGAIN)}
    return [guest for guest in referee.seated if guest.key in authors]


def successors(referee: Referee) -> list[Opening]:
    """Return the tables that anybody here has named. Of several, the relay may choose any."""
    authors = dict.fromkeys(entry.author for entry in _entries_of_kind(referee, "next"))
    return [opening for key in authors if (opening := referee.lobby.successor([key]))]


def replacement(referee: Referee) -> Opening | None:
    """Return the table that a guest has named to go on at, in a lobby that its opener has left."""
    return referee.lobby.successor([guest.key for guest in referee.lobby.lineup])


def claimed_predecessor(referee: Referee) -> Opening | None:
    """Return the game that is said to have come before this table, in the same evening.

    Only the opener is heard, since any stranger can be a guest. Guests speak for an opener who
    cannot.
    """
    lobby = referee.lobby
    if lobby.opener is None or lobby.guest(lobby.opener) is None:
        return None
    guests = referee.seated or lobby.lineup
    speakers = [lobby.opener]
    if not keeps_evenings(referee, lobby.opener):
        speakers += [guest.key for guest in guests]
    first = {entry.author: entry for entry in reversed([*_entries_of_kind(referee, FOLLOWS)])}
    claims = (read_next(first[key].payload) for key in speakers if key in first)
    return next(filter(None, claims), None)


def earlier_games(referee: Referee) -> tuple[bytes, ...]:
    """Return the ids of the evening's games before this table, oldest first, as its opener says.

    A table of release 1.1 names only the last of them.
    """
    for entry in _entries_of_kind(referee, EVENING):
        if entry.author == referee.lobby.opener:
            with suppress(Malformed):
                games = map(blob, array(fields(entry.payload, "games")[0], 1, MOST_LISTED))
                return tuple(game for game in dict.fromkeys(games) if game != referee.table)
    before = claimed_predecessor(referee)
    return (before.entry.id,) if before else ()
