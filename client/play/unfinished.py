"""A person's unfinished games: what there is to say of each, and giving one up."""

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from carats.client.net.address import Address
from carats.client.session import old_seats, seats
from carats.client.storage import folders, seat_files, seat_notes
from carats.client.storage.seat_files import Saved, SeatFile
from carats.client.storage.table_store import Store
from carats.client.text import phrases
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.table.referee import Referee
from carats.protocol.wire.frames import DEFAULT_PORT


@dataclass(frozen=True)
class Game:
    path: Path
    played: float  # When the seat file last changed.
    state: str  # "lobby", "playing", "over" or "unreadable".
    saved: Saved | None = None  # None if the file is unreadable.
    table_name: str | None = None
    others: tuple[str, ...] = ()
    address: str | None = None  # None for a game against bots alone.
    guarded: bool | None = None
    bind: str | None = None
    is_adjourned: bool = False
    is_private: bool = False  # Guarded by an invitation code, which the seat remembers.

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def when(self) -> Message:
        return phrases.day_and_time(datetime.fromtimestamp(self.played))

    @property
    def table(self) -> bytes | None:
        return self.saved.table if self.saved else None

    @property
    def loss_on_giving_up(self) -> Message:
        if self.state == "playing" and self.address:
            return Message(
                "Nobody can play this seat again. The others can go on only by voting it out, "
                "which makes their result provisional."
            )
        if self.state == "playing":
            return Message("This game can never be finished, and has no result.")
        return Message("Nobody can take this seat back.")

    @property
    def command(self) -> list[str] | None:
        """The words that go on with this game."""
        if self.saved is None or self.state == "over":
            return None
        ticket = self.saved.ticket
        if ticket.command == "play":
            words = ["play"]
        elif ticket.command == "host":
            port = Address.parse(ticket.address).port if ticket.address else DEFAULT_PORT
            words = ["host", *(["--bind", self.bind] if self.bind else [])]
            words += ["--port", str(port)] if port != DEFAULT_PORT else []
        elif ticket.strategy:
            words = ["bot", self.address or "ADDRESS", "--strategy", ticket.strategy]
        else:
            words = ["join", *filter(None, [self.address])]
        return ["carats", *words, "--resume", self.id]


def games() -> list[Game]:
    """Latest first. House bots are part of their owner's game, unless that seat is gone."""
    found = seat_files.heads()
    of_bots = {path for path, head in found if head and head.ticket.is_house_bot}
    owned = [_read(path) for path, _ in found if path not in of_bots]
    tables = {game.table for game in owned}
    orphans = {
        head.proposal.id: path
        for path, head in found
        if head and path in of_bots and head.proposal.id not in tables
    }
    return sorted([*owned, *map(_read, orphans.values())], key=lambda game: -game.played)


def _read(path: Path) -> Game:
    try:
        return _game(path, seat_files.read(path))
    except CaratsError:
        return Game(path, folders.modified(path), "unreadable")


def _game(path: Path, saved: Saved) -> Game:
    referee, notes = old_seats.last_known(saved), seat_notes.read(path)
    guests = referee.seating.guests if referee.seating else referee.lobby.guests
    over = old_seats.is_over(saved, referee) or (
        saved.ticket.is_house_bot and not referee.adjourned
    )
    state = "playing" if referee.seating else "lobby"
    return Game(
        path,
        folders.modified(path),
        "over" if over else state,
        saved,
        referee.lobby.opening.name if referee.lobby.opening else None,
        tuple(guest.name for guest in guests if guest.key != saved.key),
        None if saved.ticket.command == "play" else notes.address or saved.ticket.address,
        notes.guarded,
        notes.bind,
        referee.adjourned is not None,
        notes.code is not None,
    )


def describe(seat_file: SeatFile) -> Game:
    return _game(seat_file.path, seat_file.saved)


def give_up(game: Game, every: list[Game]) -> Path | None:
    """Delete the seat and its house bots. Returns the log, if the game had begun."""
    if game.saved is None:
        seat_files.discard_unreadable(game.path)
        return None
    seat_file = seat_files.take(game.path)
    if seat_file is None:
        raise CaratsError(
            Message("that seat is being played: `resign` or `abandon` it there, or quit first")
        )
    with closing(seat_file):
        referee = old_seats.last_known(seat_file.saved)
        log = _complete_log(seat_file, referee) if referee.seating else None
        # Two people who share a home folder may both be at the table, and either runs its bots.
        if not any(
            other.command and other.table == game.table for other in every if other is not game
        ):
            for bot in seats.house_bots(game.table or b""):
                bot.discard()
        seat_file.discard()
    return log


def _complete_log(seat_file: SeatFile, referee: Referee) -> Path:
    """The journal may hold entries that the log lacks, or the log may be gone."""

    def write(path: Path) -> Path:
        with closing(Store(None, path)) as store:
            store.save(referee, sync=True)
        return path

    try:
        return write(seat_file.saved.log or folders.new_log())
    except CaratsError:
        return write(folders.new_log())
