"""One person's stay at a table: its lobby, its game, and any table that follows it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from carats.client.model.estimates import Estimates
from carats.client.net import passwords
from carats.client.net.connection import Endpoint
from carats.client.play import hosting
from carats.client.play.feed import Feed, Note
from carats.client.play.house_bots import Venue, bot_names
from carats.client.session import seats
from carats.client.session.session import Session
from carats.client.storage import folders
from carats.client.storage.seat_files import SeatFile
from carats.client.text.lessons import Tutor
from carats.errors import CaratsError
from carats.items import Colour
from carats.moves import Bid, Move
from carats.protocol.seat import admission, lobby_renewal
from carats.protocol.table.lobby import Opening
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Referee, Status
from carats.rules import Rules
from carats.server.relay import PortTaken
from carats.state import Phase
from carats.strategies import advice
from carats.view import View

HOSTLESS_SECONDS = 20.0  # After this long without a host, we offer to be one.
_MOVING_SECONDS = 5.0  # For this long, nobody is missed at a table that everyone moves to.


@dataclass(frozen=True)
class Habits:
    clock: float | None = None  # Seconds for each decision, after which the hint is played.
    bell: bool = False
    solo: bool = False  # Against bots alone, on a relay that nobody else is told of.
    wishes: tuple[Rules, int | None] | None = None  # The table options given, if any.


def watching(endpoint: Endpoint, opening: Opening, *, logged: bool = True) -> Session:
    """A spectator of this very table, whatever has become of its name."""
    session = Session(endpoint, log=folders.new_log() if logged else None)
    session.entered(opening.entry.id)
    session.referee.take(opening.entry)
    return session


class Controller:
    def __init__(self, session: Session, venue: Venue, habits: Habits) -> None:
        self.venue, self.habits = venue, habits
        self.notes: list[Note] = []
        self.arrived = asyncio.Event()  # Set once there is a table to show.
        self.on_change: list[Callable[[], None]] = []
        self.on_turn: list[Callable[[], None]] = []
        self.newcomers: list[str] = []  # Bots to seat, by name, once the lobby is ready for them.
        self.outdated: set[str] = set()  # Bots to replace with ones of the chosen level, by name.
        self.starts_itself = False
        self.abandoned = False
        self.ready_at: bytes | None = None  # A table to which the person's ready mark is carried.
        self._moving_until = 0.0
        self._watched: set[bytes] = set()  # The tables that a spectator has moved on from.
        self._tutor = Tutor()
        self._stirred = asyncio.Event()
        self._leaving = self._wants_to_host = False
        venue.warn = self._warn
        self._sit_at(session)

    def _sit_at(self, session: Session) -> None:
        self.session = session
        self.journal = Feed(session, self.notes)
        self.guesses: dict[Colour, int] = {}
        self.deadline: float | None = None
        self._onward: Session | None = None
        self._seen: tuple[Position | None, View | None] = (None, None)
        self._asked: Position | None = None
        self._next_card_at: float | None = None
        session.on_change.append(self.stir)
        session.on_notice.append(self._hear)

    # What there is to see

    @property
    def referee(self) -> Referee:
        return self.session.referee

    @property
    def opening(self) -> Opening | None:
        return self.referee.lobby.opening

    @property
    def key(self) -> bytes | None:
        return self.session.signer.key if self.session.signer else None

    @property
    def in_lobby(self) -> bool:
        return self.referee.status is Status.LOBBY and self.opening is not None

    @property
    def is_opener(self) -> bool:
        return self.in_lobby and self.referee.lobby.opener == self.key

    @property
    def view(self) -> View | None:
        """The same object throughout a step, so that its legal moves are listed once."""
        if self._seen[0] is not self.referee.position:
            seat = self.session.seat
            self._seen = (self.referee.position, seat.view() if seat else None)
        return self._seen[1]

    @property
    def deciding(self) -> View | None:
        """The view, if it is this person's move."""
        seat = self.session.seat
        return self.view if seat and self.session.online and seat.must_decide else None

    @property
    def estimates(self) -> Estimates | None:
        """None until the cards are dealt."""
        position = self.referee.position
        if position is None or not position.dealt:
            return None
        return Estimates(position.state, self.view, self.guesses)

    @property
    def company(self) -> list[str]:
        """The others at this table, apart from the bots of this process."""
        seating, ours = self.referee.seating, {self.key, *self.venue.bot_keys}
        guests = seating.guests if seating else self.referee.lobby.guests
        return [guest.name for guest in guests if guest.key not in ours]

    @property
    def is_moving(self) -> bool:
        """Whether this table follows another, and we or its opener are still on the way to it."""
        return time.monotonic() < self._moving_until

    @property
    def hostless_for(self) -> float:
        return 0.0 if self.session.online else time.monotonic() - self.session.online_changed

    # What a person can do

    def play(self, move: Move) -> None:
        view = self.view
        self.session.do(lambda seat: seat.play(move))
        if view and view.state.phase is Phase.SEALED_BIDS and isinstance(move, Bid):
            self.journal.add(f"You seal your bid of {move.items}.", "faint")

    def reopen(self, rules: Rules, seat_count: int | None) -> None:
        """Open the table that follows this one, and move to it."""
        self._move_to(seats.announce_next(self.session, rules, seat_count))

    def follow(self, successor: Opening) -> None:
        if self.session.seat:
            self._move_to(seats.following(self.session, successor))
        else:
            # By name, as the players go: they may have left that table too, or never met there.
            self._watched.add(self.referee.table)
            endpoint, log = self.session.uplink.endpoint, folders.new_log()
            self._onward = Session(
                endpoint, table_name=successor.name, opening=successor.entry, log=log
            )
            self.stir()

    def host_here(self) -> None:
        self._wants_to_host = True
        self.stir()

    def abandon(self) -> None:
        self.session.abandon()
        self.abandoned = True
        self.leave()

    def leave(self) -> None:
        self._leaving = True
        self.stir()

    def stir(self) -> None:
        self._stirred.set()

    def _move_to(self, seat_file: SeatFile) -> None:
        self._onward = Session(self.session.uplink.endpoint, seat_file)
        self.stir()

    # What happens by itself

    async def run(self) -> None:
        """Returns when the person leaves. Raises `CaratsError` if the table sends them away."""
        while True:
            async with self.session:
                await self._attend()
                if self._onward is None:
                    self._free_lobby_seat()
                    return
            self._sit_at(self._onward)
            self._moving_until = time.monotonic() + _MOVING_SECONDS

    def _free_lobby_seat(self) -> None:
        """Before the start a seat holds nothing to come back for, and would only block the rest."""
        if self.session.has_seat_file and not self.referee.seating:
            self.session.abandon()

    async def _attend(self) -> None:
        session = self.session
        while not self._leaving and self._onward is None:
            if session.failure:
                raise session.failure
            self._stirred.clear()
            if self._wants_to_host:
                await self._host()
            if session.online or session.resumed or self.arrived.is_set():
                self._keep_up()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds_to_next_duty()):
                    await self._stirred.wait()

    def _keep_up(self) -> None:
        if not self.arrived.is_set():
            self._greet()
        if self.is_moving and not self._end_move():
            return
        if self.session.online and not self.referee.seating:
            self._mind_lobby()
        self._turn_cards()
        self._mind_turn()
        for listener in self.on_change:
            listener()

    def _end_move(self) -> bool:
        """Whether this is the table to show. A spectator passes over those that are left behind."""
        session, referee = self.session, self.referee
        if not session.online:
            return False
        if not session.seat and referee.successor and referee.table not in self._watched:
            self.follow(referee.successor)
            return False
        if not self.in_lobby or referee.lobby.opener in session.present:
            self._moving_until = 0.0
        return True

    def _greet(self) -> None:
        self.arrived.set()
        opening, wishes = self.opening, self.habits.wishes
        if self.session.resumed:
            self.journal.add("You have your seat back. (`--new` would take a new one.)", "good")
        elif opening and wishes and wishes != (opening.rules, opening.seats):
            self._warn("The table was already open, so your table options are ignored.")

    def _mind_lobby(self) -> None:
        session, opening = self.session, self.opening
        if successor := self.referee.successor:
            self._follow_opener(successor)
        elif self.referee.status is Status.ABANDONED:
            raise admission.TurnedAway("the opener has closed the table")
        elif self.ready_at == self.referee.table:
            self.ready_at = None
            session.do(lambda seat: seat.set_ready(True))
        elif opening and self.is_opener and lobby_renewal.is_due(self.referee.entries.values()):
            self.reopen(opening.rules, opening.seats)
        elif opening and self.is_opener and session.seat and session.delivered:
            # Once the host has our removals, a new bot finds room.
            while self.newcomers:
                self.venue.seat_bot(session.uplink.endpoint, opening, self.newcomers.pop(0))
            here = {guest.name for guest in self.referee.lobby.guests}
            self.outdated &= self.venue.lineup
            if self.outdated and here >= self.outdated:
                self._replace_bots(here)
            elif self.starts_itself and here >= self.venue.lineup:
                self._start_if_all_are_ready()

    def _replace_bots(self, here: set[str]) -> None:
        leaving = [guest for guest in self.referee.lobby.guests if guest.name in self.outdated]
        self.newcomers += bot_names(len(leaving), here | self.venue.lineup)
        for guest in leaving:
            self.session.do(partial(admission.remove, key=guest.key))
        self.venue.lineup -= self.outdated
        self.outdated.clear()

    def _follow_opener(self, successor: Opening) -> None:
        opening, lobby = self.opening, self.referee.lobby
        if opening is None or (opening.rules, opening.seats) != (successor.rules, successor.seats):
            self.journal.add("Everyone moves to a new table: check its options.", "strong")
        else:
            self.journal.add("Everyone moves to a new table, with the same options.", "faint")
            if self.key and (lobby.is_ready(self.key) or self.ready_at == self.referee.table):
                self.ready_at = successor.entry.id
        self.follow(successor)

    def _start_if_all_are_ready(self) -> None:
        session = self.session
        if session.seat and admission.why_not_start(session.seat, session.present) is None:
            self.starts_itself = False
            session.do(lambda seat: admission.start(seat, session.present))

    def _turn_cards(self) -> None:
        """Keep the journal up to date, with a pause before each valuation of the ending."""
        if self._next_card_at is not None and self._next_card_at <= time.monotonic():
            self.journal.turned += 1
            self._next_card_at = None
        self.journal.catch_up(self.view)
        if not self.journal.in_suspense:
            self._next_card_at = None
        elif self._next_card_at is None:
            self._next_card_at = time.monotonic() + self.venue.pace

    def _mind_turn(self) -> None:
        view, clock = self.deciding, self.habits.clock
        if view is None:
            self._asked = self.deadline = None
        elif self._asked is not self.referee.position:
            self._asked = self.referee.position
            self.deadline = None if clock is None else time.monotonic() + clock
            if lesson := self._tutor.lesson(view.state):
                self.journal.add(lesson, "lesson")
            for listener in self.on_turn:
                listener()
        elif self.deadline is not None and self.deadline <= time.monotonic():
            self.journal.add("Your time is up, so the hint is played.", "warning")
            self.play(advice.hint(view).move)

    def _seconds_to_next_duty(self) -> float | None:
        """None when only the table or the person can change anything, so that waiting is free."""
        now, waits = time.monotonic(), []
        if self.deadline is not None:
            waits.append(max(0.0, self.deadline - now) % 1)  # The clock shows whole seconds.
        if self._next_card_at is not None:
            waits.append(self._next_card_at - now)
        if self.is_moving:
            waits.append(self._moving_until - now)
        if 0 < self.hostless_for < HOSTLESS_SECONDS:
            waits.append(HOSTLESS_SECONDS - self.hostless_for)
        return min(waits, default=None)

    async def _host(self) -> None:
        self._wants_to_host = False
        lost = self.session.uplink.endpoint
        bind = hosting.bind_in_place_of(lost)
        try:
            password = await passwords.to_host(
                self.session.notes,
                None if lost.guarded is False else lost.password,
                lost.prompt,
                self._warn,
                "come back with CARATS_PASSWORD set",
            )
            try:
                found = await self.venue.host(bind, lost.address.port, password)
            except PortTaken:
                if not lost.roams:
                    raise  # Clients of a loopback host never search, so no other port would do.
                found = await self.venue.host(bind, 0, password)
        except CaratsError as error:
            self._warn(f"Cannot host here: {error}.")
        else:
            self.journal.add("You are hosting the table. The others will find it.", "good")
            self.session.uplink.move_to(found.address, password)

    def _hear(self, notice: str) -> None:
        if not self.journal.concluded:
            self._warn(notice)

    def _warn(self, warning: str) -> None:
        self.journal.add(warning, "warning")
        self.stir()
