"""The unfinished seats of this home, as far as their files tell: listing them, and giving one up.

`OldSeat` says how a seat's game stands, and `OldSeat.command` how to take the seat back. Reading a
seat takes no lock, so it never disturbs a process that is playing it. `visits` asks the hosts for
news, and `seat_choice` picks the seat to go back to.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from carats.client.net import host_access
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.session import deadlines, seats
from carats.client.session.deadlines import Decision
from carats.client.session.session import Session
from carats.client.storage import folders, seat_files
from carats.client.storage.seat_files import SavedSeat, Ticket
from carats.client.system import shell
from carats.client.text import phrases, results
from carats.errors import CaratsError
from carats.messages import Message, listed, sentences
from carats.protocol import audit
from carats.protocol.seat.holder import Holder
from carats.protocol.seat.seat import Seat
from carats.protocol.table.lobby import read_opening
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import limits, records
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.protocol.wire.text import folded
from carats.server.logfile import host_log


def has_given(saved: SavedSeat, referee: Referee) -> bool:
    """Whether this file's holder has handed the seat over."""
    return Holder(Seat(saved.secrets, referee), saved.secrets, saved.holding).given is not None


def is_left_out(referee: Referee, key: bytes) -> bool:
    """Whether the table has gone on without this seat."""
    if (game := referee.game) is None:
        return referee.lobby.removal(key) is not None
    seat = game.seating.seat_of(key)
    return seat is None or seat in game.position.dropped


class OldSeat:
    """A seat file as it was read, without its lock. Reading one may raise `CaratsError`."""

    def __init__(self, path: Path, saved: SavedSeat | None = None) -> None:
        self.path, self.id, self.played = path, path.stem, folders.modified(path)
        self.saved, self.notes = saved or seat_files.read(path), seat_files.read_notes(path)
        self.ticket = self.saved.ticket
        self.is_fresh = False  # Whether its host has just told how the game stands.

    @cached_property
    def referee(self) -> Referee:
        """The game as far as it is known. Its logs may have gone on after the journal stopped."""
        referee = self.saved.replayed()
        for log in filter(None, (self.saved.log, host_log(folders.logs(), referee.table))):
            with suppress(OSError, CaratsError):
                # A device or a pipe has no size, and so is never read.
                if referee.entries and 0 < log.stat().st_size <= limits.LOG_BYTES:
                    for _, raw in records.decode(log.read_bytes(), records.LOG).records:
                        referee.take_raw(raw)
        return referee

    @property
    def _seat_number(self) -> int | None:
        return self.referee.seat_of(self.saved.key)

    @property
    def when(self) -> Message:
        """The day and time at which the seat was last played, in words."""
        return phrases.day_and_time(datetime.fromtimestamp(self.played))

    @property
    def table_name(self) -> str | None:
        return self.referee.lobby.opening.name if self.referee.lobby.opening else None

    @property
    def others(self) -> list[str]:
        """The names of the other players at the table."""
        guests = (self.referee.game.seating if self.referee.game else self.referee.lobby).guests
        return [guest.name for guest in guests if guest.key != self.saved.key]

    @property
    def address(self) -> Address | None:
        """The address at which the seat last was, or None for a game against bots alone."""
        last = self.notes.address or self.ticket.address
        return Address.parse(last) if last and self.ticket.command != "play" else None

    def was_at(self, address: Address) -> bool:
        """Whether the seat was taken at this address, or was last there."""
        known = filter(None, (self.notes.address, self.ticket.address))
        return any(_is_same_host(Address.parse(old), address) for old in known)

    @property
    def is_host(self) -> bool:
        """Whether its owner hosted the table last. Release 1 noted only the first command."""
        if self.notes.hosted_at is None or self.address is None:
            return self.ticket.command == "host"
        return _is_same_host(Address.parse(self.notes.hosted_at), self.address)

    def endpoint(self, retry_seconds: float = Endpoint.retry_seconds) -> Endpoint:
        """Return the way to the seat's last host, which asks nobody for a password."""
        assert self.address is not None
        notes = self.notes
        secret = notes.code or (host_access.secret_from_environment() if notes.guarded else None)
        return Endpoint(
            self.address, secret, guarded=notes.guarded, is_given=False, retry_seconds=retry_seconds
        )

    @property
    def title(self) -> Message:
        others = self.others
        return Message("Your game with {others}", others=listed(others)) if others else self.when

    @property
    def is_slow(self) -> bool:
        """Whether the table is slow, or the one to which the seat was on its way."""
        with suppress(CaratsError):
            if self.ticket.follows and not self.saved.journal:
                return read_opening(self.saved.proposal).customs.is_slow
        return self.referee.lobby.customs.is_slow

    @property
    def deadline(self) -> float | None:
        """When the step is due, in seconds since 1970, if the table is slow."""
        due = deadlines.deadline(self.notes.timing, self.referee, self._seat_number)
        return None if self.is_over else due

    @property
    def deadline_as_data(self) -> str | None:
        if self.deadline is None:
            return None
        return datetime.fromtimestamp(self.deadline).astimezone().isoformat(timespec="seconds")

    @cached_property
    def decision(self) -> Decision | None:
        """What a slow table awaits from this seat's player. It is cached, so `refresh` first."""
        if not self.is_slow or self.is_over or has_given(self.saved, self.referee):
            return None
        seat = Seat(self.saved.secrets, self.referee)
        return deadlines.decision_for(seat, self._late_seats)

    @property
    def _late_seats(self) -> list[int]:
        return deadlines.late_seats(self.notes.timing, self.referee, self._seat_number)

    def wanted(self, decision: Decision) -> Message:
        """Say what the table awaits from this seat's player."""
        late = listed(self.referee.seated[seat].name for seat in self._late_seats)
        missed = Message("The time is up for {who}.", who=late) if self._late_seats else None
        return {
            Decision.READY: Message("The table waits for you to be ready."),
            Decision.START: Message("Everyone is ready, so you can start."),
            Decision.MOVE: sentences(Message("It is your move."), phrases.due(self.deadline)),
            Decision.VOTE: sentences(missed, Message("Your vote is wanted.")),
            Decision.ADJOURN: Message("There is a proposal to adjourn."),
            Decision.ABANDON: sentences(missed, Message("Wait, or `abandon`.")),
        }[decision]

    @property
    def is_adjourned(self) -> bool:
        return self.referee.adjourned is not None

    @property
    def is_over(self) -> bool:
        """Whether the seat has nothing more to play."""
        return self.referee.status.is_final or is_left_out(self.referee, self.saved.key)

    @property
    def state(self) -> str:
        """The seat's stage, which is "lobby", "playing" or "over".

        A house bot is listed only once its owner is gone, so it is "over" unless adjourned.
        """
        if self.is_over or (self.ticket.is_house_bot and not self.is_adjourned):
            return "over"
        return "playing" if self.referee.game else "lobby"

    @property
    def awaited(self) -> list[str]:
        """The names of those for whom the game waits."""
        referee = self.referee
        if referee.status.is_final or self.is_adjourned:
            return []
        return [referee.seated[seat].name for seat in referee.awaited]

    @property
    def is_my_move(self) -> bool:
        """Whether the game waits for this seat, be it only for a step that needs no decision."""
        is_awaited = bool(self.awaited) and self._seat_number in self.referee.awaited
        return is_awaited and not has_given(self.saved, self.referee)

    @property
    def standing(self) -> Message:
        """How the game stands, in sentences, and as of when if its host has not just said so."""
        referee, game = self.referee, self.referee.game
        dropped = game and self._seat_number in game.position.dropped
        fate = Message("You were dropped from the game.") if dropped else None
        if referee.status.is_final:
            return sentences(fate, _describe_ending(referee))
        if self.state == "over":
            now = fate or Message("There is nothing left to play.")
        elif self.is_adjourned:
            now = Message("The game is adjourned.")
        elif self.decision:
            now = self.wanted(self.decision)
        elif game is None:
            now = Message("The game has not started.")
        elif self.is_my_move and self.is_slow:
            now = Message("The game waits for your computer: open it, or run `carats wait`.")
            now = sentences(now, phrases.due(self.deadline))
        elif self.is_my_move:
            now = self.wanted(Decision.MOVE)
        elif self.awaited:
            now = Message("The game waits for {who}.", who=listed(self.awaited))
            now = sentences(now, phrases.due(self.deadline))
        else:
            now = Message("The game is in play.")
        if self.is_fresh or self.address is None:
            return now
        known = max(self.played, folders.modified(self.saved.log) if self.saved.log else 0)
        when = phrases.day_and_time(datetime.fromtimestamp(known))
        return sentences(now, Message("No news from its host since {when}.", when=when))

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

    def command(self, *, as_guest: bool = False) -> list[str]:
        """Return the words that take this seat back. They hold no secret, as its notes have that.

        Whoever hosted last hosts again, unless `as_guest` says that their relay is still running.
        """
        ticket, address = self.ticket, self.address
        if ticket.strategy:
            words = ["bot", str(address or "ADDRESS"), *shell.option("--strategy", ticket.strategy)]
        elif ticket.command == "play":
            words = ["play"]
        elif self.is_host and not as_guest:
            words = ["host", *host_options(self.notes, address.port if address else DEFAULT_PORT)]
        else:
            words = ["join", *([str(address)] if address else [])]
        return ["carats", *words, *shell.option("--resume", self.id)]


def _is_same_host(one: Address, other: Address) -> bool:
    return one == other or (one.port == other.port and one.is_loopback and other.is_loopback)


def _describe_ending(referee: Referee) -> Message:
    report = audit.report(referee)
    if referee.status is Status.VOID:
        return Message("The game is void, since a foul was proved.")
    if not (report.state and report.result):
        return Message("The game was abandoned.")
    return sentences(Message("The game is over."), *results.winners(report.state, report.result))


# Commands for a person to copy


def host_options(notes: seat_files.HostNotes, port: int) -> list[str]:
    """Return the options of `carats host` that listen as the noted relay did."""
    words = shell.option("--bind", notes.bind)
    words += ["--port", str(port)] if port != DEFAULT_PORT else []
    return [*words, "--public"] if notes.is_public and not notes.guarded else words


def commands_back(session: Session, *, as_guest: bool = False) -> list[str]:
    """Return the command for the session's seat; or, if that is gone, one for each house bot."""
    found = [session.seat_path] if session.seat_path else []
    if session.saved and not found:
        for bot in seats.house_bots(session.referee.table):
            with closing(bot), suppress(CaratsError):  # It must find the table by itself now.
                bot.save_notes(session.notes._replace(address=str(session.endpoint.address)))
            found.append(bot.path)
    return [shell.join(seat.command(as_guest=as_guest)) for seat in filter(None, map(_read, found))]


def after_adjourning(session: Session, commands: Sequence[str]) -> list[Message]:
    """Return what to tell whoever leaves an adjourned game, given their commands to go on."""
    told = [Message("To go on, any day: {command}", command=command) for command in commands]
    if session.endpoint.guarded and not session.endpoint.code and commands:
        told.append(Message("You will need the table's password again."))
    if (seat := session.seat_path and _read(session.seat_path)) and seat.ticket.finds_its_host:
        told.append(Message("Come back in any order: nobody is voted out for being late."))
        if not seat.is_host:
            told.append(Message("If the host has another address by then, give that one instead."))
    return [*told, Message("`carats seats` lists what is kept.")] if told else []


# Listing seats


def _read(path: Path) -> OldSeat | None:
    try:
        return OldSeat(path)
    except CaratsError:
        return None


def every_seat() -> dict[Path, OldSeat | None]:
    """Return the seats of this home, latest first, with None for a file that is unreadable.

    House bots are part of their owner's game. If that seat is gone, one of them stands for all.
    """
    heads = seat_files.heads()
    bots = {path: head.proposal.id for path, head in heads if head and head.ticket.is_house_bot}
    found = {path: _read(path) for path, _ in heads if path not in bots}
    owned = {seat.saved.table for seat in found.values() if seat}
    orphans = {table: path for path, table in bots.items() if table not in owned}
    found |= {path: _read(path) for path in orphans.values()}
    return {path: found[path] for path, _ in heads if path in found}


def matching(wanted: Callable[[Ticket], bool]) -> Iterator[OldSeat]:
    """Yield the seats whose tickets are wanted, latest first. Raises `CorruptSeat`."""
    for path, head in seat_files.heads():
        if head is None or wanted(head.ticket):
            if (seat := _read(path)) and wanted(seat.ticket):
                yield seat
            # An unreadable file may be the seat of a game in play, and taking it says what is wrong
            # with it. One from another day is in nobody's way.
            elif not seat and seat_files.is_recent(path) and (taken := seat_files.take(path)):
                taken.close()


def taken_by(ticket: Ticket) -> Iterator[OldSeat]:
    """Yield the seats that the same request took, whatever address it gave, best match first."""

    def request(ticket: Ticket) -> tuple[object, ...]:
        names = (folded(name or "") for name in (ticket.asked_name, ticket.table_name))
        return ticket.command, *names, ticket.strategy is None

    def is_same(other: Ticket) -> bool:
        """Compare the strategy and the log, which alone tell two nameless bots apart."""
        return other.strategy == ticket.strategy and ticket.log in (None, other.log)

    yield from matching(lambda other: request(other) == request(ticket) and is_same(other))
    yield from matching(lambda other: request(other) == request(ticket) and not is_same(other))


def give_up(seat: OldSeat) -> Path | None:
    """Delete the seat and its house bots. Return the log, if the game had begun."""
    if (seat_file := seat_files.claim(seat.path)) is None:
        raise CaratsError(
            Message("that seat is being played: `resign` or `abandon` it there, or quit first")
        )
    with closing(seat_file):
        seat, log, table = OldSeat(seat.path, seat_file.saved), None, seat.saved.table
        if seat.referee.game:
            try:
                log = seat_files.write_log(seat.referee, seat.saved.log or folders.new_log())
            except CaratsError:
                log = seat_files.write_log(seat.referee, folders.new_log())
        # Two people who share a home folder may both be at the table, and either runs its bots.
        others = (each for each in every_seat().values() if each and each.path != seat.path)
        if not any(
            each.saved.table == table and not (each.ticket.is_house_bot or each.is_over)
            for each in others
        ):
            for bot in seats.house_bots(table or b""):
                bot.discard()
        seat_file.discard()
    return log
