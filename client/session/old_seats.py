"""Unfinished seats: listing them, asking their hosts, and going back to one.

`every_seat` reads the seats of this home, and `refresh` adds what their hosts know. `take_best`
chooses the seat that a person or a bot goes back to, and `OldSeat.command` tells how to ask for
one. Hosts are only ever asked by `look`, as a spectator, and a seat is locked only once it is
chosen. So none of this disturbs a process that is playing the seat.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from carats.client.net import host_access
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.session import deadlines, seats
from carats.client.session.deadlines import Decision
from carats.client.session.session import Session
from carats.client.storage import folders, paths, seat_files
from carats.client.storage.seat_files import SavedSeat, SeatFile, SessionStore, Ticket
from carats.client.system import shell
from carats.client.text import phrases, results
from carats.errors import CaratsError
from carats.messages import Message, Text, listed, sentences
from carats.protocol import audit
from carats.protocol.crypto import work
from carats.protocol.seat.holder import Holder
from carats.protocol.seat.seat import Seat
from carats.protocol.table.lobby import read_opening
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import entries, frames, limits, records
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.protocol.wire.handshake import Wanted
from carats.protocol.wire.text import folded
from carats.server.logfile import host_log
from carats.server.system import event_loop

REFRESH_SECONDS = 2.0  # For all the hosts together.

_MOST_LOOKED_UP = 5  # Each table costs a connection, so only the latest are looked up in turn.
_LOOK_SECONDS = 15.0
_SETTLE_SECONDS = 5.0


# Looking at a table


class TableVisit(NamedTuple):
    """What a spectator's short visit learnt of a table."""

    referee: Referee
    present: frozenset[bytes]  # The keys that are connected.
    has_game: bool  # Whether the host holds more than the table's lobby.
    uptime: frames.Uptime | None  # Only at a slow table.
    held: int  # How many entries the host sent.


async def look(endpoint: Endpoint, wanted: Wanted, referee: Referee | None) -> TableVisit | None:
    """Add the host's entries to the referee, as a spectator. Return None for no such table."""
    connection = await HostConnection.greet(endpoint.address)
    present, has_game, uptime, held = frozenset[bytes](), False, None, 0
    try:
        async with asyncio.timeout(_LOOK_SECONDS):
            table = await connection.enter(endpoint, wanted, None)
            referee = referee or Referee(table)
            while True:
                for kind, fields in await connection.receive():
                    if kind == "entry":
                        has_game |= _add(referee, fields.get("entry"))
                        held += 1
                    elif kind == "present":
                        present = frames.present_keys(fields)
                    elif kind == "ping":
                        uptime = frames.Uptime.read(fields.get("uptime"))
                    elif kind == "synced":
                        return TableVisit(referee, present, has_game, uptime, held)
    except TimeoutError:
        raise ConnectionLost(Message("the host has gone silent")) from None
    except Refused as refusal:
        if refusal.code == "no-table":
            return None
        raise
    finally:
        connection.close()


def _add(referee: Referee, raw: object) -> bool:
    """Give the referee this entry if it is new. Return whether it is a step of the game."""
    with suppress(Malformed):
        if isinstance(raw, bytes):
            if (entry := referee.entries.get(entries.id_of(raw))) is None:
                referee.take(entry := entries.parse(raw))
            return bool(entry.step)
    return False


def write_log(referee: Referee, path: Path) -> Path:
    """Add to a game's log whatever it lacks of the referee's entries."""
    with closing(SessionStore(None, path)) as store:
        store.save(referee, sync=True)
    return path


# What is known of a seat


def replayed(saved: SavedSeat) -> Referee:
    """Return a referee that has the seat's journal, and nothing else."""
    referee = Referee(saved.table or b"")
    for entry in saved.journal:
        referee.take(entry)
    return referee


def has_given(saved: SavedSeat, referee: Referee) -> bool:
    """Whether this file's holder has handed the seat over."""
    return Holder(Seat(saved.secrets, referee), saved.secrets, saved.holding).given is not None


def _is_left_out(referee: Referee, key: bytes) -> bool:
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
        referee = replayed(self.saved)
        for log in filter(None, (self.saved.log, host_log(folders.logs(), referee.table))):
            with suppress(OSError, CaratsError):
                # A device or a pipe has no size, and so is never read.
                if referee.entries and 0 < log.stat().st_size <= limits.LOG_BYTES:
                    for _, raw in records.decode(log.read_bytes(), records.LOG).records:
                        _add(referee, raw)
        return referee

    @property
    def _number(self) -> int | None:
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
        due = deadlines.deadline(self.notes.timing, self.referee, self._number)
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
        return deadlines.late_seats(self.notes.timing, self.referee, self._number)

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
        return self.referee.status.is_final or _is_left_out(self.referee, self.saved.key)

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
        is_awaited = bool(self.awaited) and self._number in self.referee.awaited
        return is_awaited and not has_given(self.saved, self.referee)

    @property
    def standing(self) -> Message:
        """How the game stands, in sentences, and as of when if its host has not just said so."""
        referee, game = self.referee, self.referee.game
        dropped = game and self._number in game.position.dropped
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


async def refresh(old: Iterable[OldSeat | None]) -> None:
    """Ask the hosts of these seats side by side, and complete the logs. Nobody is prompted."""
    known = await asyncio.to_thread(lambda: [s for s in old if s and s.referee.entries])
    with suppress(TimeoutError):
        async with asyncio.timeout(REFRESH_SECONDS):
            await asyncio.gather(*map(_ask_host, known))
    for seat in known:
        await asyncio.to_thread(work.run, seat.referee.proof_checks())
        has_news = len(seat.referee.entries) > len(seat.saved.journal)
        if seat.is_fresh and (has_news or seat.is_slow):
            with suppress(CaratsError):
                _store_news(seat, has_entries=has_news)


def _store_news(seat: OldSeat, *, has_entries: bool) -> None:
    """Save what a seat's host has told, unless a process plays the seat and does so itself."""
    if seat_file := seat_files.take(seat.path):
        with closing(seat_file):
            if seat.is_slow:
                notes = seat_file.notes._replace(timing=seat.notes.timing)
                seat_files.write_notes(seat.path, notes)
            if has_entries and seat.saved.log:
                write_log(seat.referee, seat.saved.log)


def complete_logs(named: Sequence[Path]) -> None:
    """Ask the hosts for the rest of the unfinished games that `with_logs_at` finds."""
    with suppress(CaratsError):  # The logs may be readable even if the seats are not.
        if found := seat_files.with_logs_at(named):
            listed_seats = (seat for path, seat in every_seat().items() if path in found)
            event_loop.run(refresh([seat for seat in listed_seats if seat and seat.address]))


async def _ask_host(seat: OldSeat) -> None:
    referee, notes = seat.referee, seat.notes
    # Given a game's opening, a host that has been restarted reads the rest from its own log.
    opening = referee.lobby.opening if referee.game or seat.is_slow else None
    wanted = Wanted(referee.table, opening=opening.entry if opening else None)
    with suppress(CaratsError):
        if seat.address and not referee.status.is_final:
            sight = await look(seat.endpoint(), wanted, referee)
            seat.is_fresh = sight is not None and (sight.has_game or not seat.saved.has_started)
            # A relay that lacks some entries may not have this step for its player to see.
            if sight and sight.uptime and sight.held >= len(referee.entries):
                count = deadlines.after_look(notes.timing, referee, sight.uptime)
                seat.notes = notes._replace(timing=count)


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
                log = write_log(seat.referee, seat.saved.log or folders.new_log())
            except CaratsError:
                log = write_log(seat.referee, folders.new_log())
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


# Choosing the seat to go back to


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
    table, key, referee = seat.saved.table, seat.saved.key, replayed(seat.saved)
    # Given its opening, a slow table's own host reads it from its log again, even after the end.
    opening = referee.lobby.opening if seat.is_slow and seat.was_at(endpoint.address) else None
    wanted = Wanted(table, opening=opening.entry if opening else None)
    try:
        sight = await look(endpoint, wanted, referee) if table else None
    except (ConnectionLost, Malformed):
        return TableStatus.PAST if _is_left_out(seat.referee, key) else TableStatus.NO_HOST
    except Refused as refusal:
        if refusal.code == "busy":
            return TableStatus.LIVE  # Too full for a spectator, but a player always gets in.
        if endpoint.is_found:
            return TableStatus.DESERTED  # It may be a stranger's, so the seat goes on searching.
        if refusal.code == "invitation":
            return TableStatus.PAST  # The host at its address has another code by now.
        raise
    if sight is None:
        return TableStatus.PAST if _is_left_out(seat.referee, key) else TableStatus.MISSING
    await asyncio.to_thread(work.run, referee.proof_checks())
    left_out = _is_left_out(referee, key)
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


async def has_other_lobby(endpoint: Endpoint, name: str | None, seat: OldSeat) -> bool:
    """Whether a newcomer who asked for this name would find people at another table's lobby."""
    with suppress(ConnectionLost, Malformed, Refused):
        if sight := await look(endpoint, Wanted(name=name), None):
            is_other = sight.referee.table != seat.saved.table
            return is_other and sight.referee.status is Status.LOBBY and bool(sight.present)
    return False
