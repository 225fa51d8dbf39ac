"""How a person leaves a game: by handing their seat over, or by going and perhaps coming back.

`SeatHandover` gives a seat away, takes one, and lends this machine to a bot. `Departure` says what
has become of the seat, and keeps the relay and the bots running while others need them.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from carats.client.model import leaving_text
from carats.client.model.snapshot import Handovers, Holder, Invitation
from carats.client.play.current_table import CurrentTable
from carats.client.session import given_seats, old_seats, relays
from carats.client.session.core import Retention
from carats.client.session.session import Session
from carats.client.storage.seat_files import SeatFile
from carats.client.system import shell
from carats.errors import CaratsError
from carats.messages import Message, Text, listed, sentences
from carats.protocol.seat.holder import is_taken
from carats.protocol.table.handovers import Handover, Request
from carats.protocol.table.referee import Status
from carats.protocol.wire import codes, limits
from carats.server.system import clock
from carats.server.system.files import DiskError

ANSWER_SECONDS = 20.0  # For a machine to consent, and for its bot to sit down.
_LOOK_SECONDS = 1.0
_ADJOURNING_SECONDS = 5.0  # For the news to reach everyone.
_STOP = Message("Ctrl-C stops hosting, and stalls them until somebody else hosts.")


class SeatHandover:
    def __init__(self, table: CurrentTable) -> None:
        self.deadline: float | None = None  # Set while the seat is on its way to a bot.
        self._table, self._bots, self._host = table, table.bots, table.host
        self._request: Request | None = None
        self.came_by_code = bool(table.settings.seat_code)  # Then the same command will not do.

    @property
    def _session(self) -> Session:
        return self._table.session

    @property
    def given(self) -> Handover | None:
        """The handover by which the person gave their seat away, if they did."""
        return self._session.holder.given if self._session.holder else None

    def arrive(self) -> None:
        """Prepare a new session, before it connects, to take seats for bots."""
        session = self._session

        def start_bot(_: object, seat_file: SeatFile) -> None:
            self._bots.start(session.endpoint, seat_file)
            self._table.feed.add(
                Message("A bot on this machine has that seat, and plays only while you are here.")
            )

        self.deadline = self._request = None
        self._keep_seat_for_duties()
        given_seats.take_for_bots(session, start_bot, self._table.warn)

    def _keep_seat_for_duties(self) -> None:
        self._session.keep_for_duties(self._host.relay is not None or self._bots.are_running)

    # What the person asks for

    def give(self, machine: int | None) -> None:
        """Give the seat up for a code, or ask the machine of that seat to run a bot in it.

        In the second case, `catch_up` gives the seat once the machine has consented.
        """
        holder = self._session.holder
        assert holder is not None
        if machine is None:
            self._session.do(lambda seat: holder.give(None))
            return

        def ask(_: object) -> None:
            self._request = holder.ask(machine)

        self._session.do(ask)
        self.deadline = clock.monotonic() + ANSWER_SECONDS

    def take(self, code: bytes) -> None:
        """Have a spectator sit down in a seat with its code. A refused code changes nothing."""
        session = self._session
        if session.saved:
            ticket = session.saved.ticket
        else:
            ticket = self._table.settings.ticket("join", session.endpoint.address)
            ticket = replace(ticket, log=str(session.log_path or ticket.log))
        seat_file = given_seats.by_code(session.referee, code, ticket)
        with suppress(DiskError):  # The giver may be the host, and stays so.
            seat_file.save_notes(session.notes)
        self._table.change_seat(seat_file)
        self.came_by_code = True

    # Carrying it out

    def catch_up(self) -> None:
        """Give the seat once the machine has consented, or stop waiting when the time is up."""
        self._keep_seat_for_duties()
        session, handovers = self._session, self._session.referee.handovers
        request, holder = self._request, session.holder
        if self.deadline is None or request is None or holder is None:
            return
        is_late = self.deadline <= clock.monotonic()
        if given := self.given:
            if handovers.takeovers_of(given):
                self.deadline = None
            elif is_late:
                self._stop_waiting(
                    Message("No bot has sat down in your seat yet. That machine goes on trying.")
                )
        elif session.online and (consent := handovers.consent_to(request)):
            try:
                session.do(lambda seat: holder.give(consent))
            except CaratsError as error:
                self._stop_waiting(Message("No bot can take the seat: {why}.", why=error.message))
        elif is_late:
            self._stop_waiting(
                Message("That machine has not answered, so you still have your seat.")
            )

    def _stop_waiting(self, reason: Message) -> None:
        self.deadline = None
        self._table.warn(reason)

    # What is shown

    def facts(self) -> Handovers:
        """Describe the handovers at this table for the snapshot."""
        session, referee, holder = self._session, self._session.referee, self._session.holder
        takeovers = referee.handovers.holders().items()
        unclaimed = tuple(
            seat
            for seat, takeover in takeovers
            if takeover is None and self._awaits_code(referee.handovers.of_seat(seat)[-1])
        )
        is_taking = holder is not None and holder.is_taking
        return Handovers(
            holders=tuple(Holder(seat, None if t.bot else t.name) for seat, t in takeovers if t),
            unclaimed=unclaimed,
            machines=self._machines(),
            is_under_way=bool(self.deadline or session.is_reentering or is_taking),
            invitation=self.invitation,
            limit=self._handover_limit_reason(),
        )

    def _awaits_code(self, handover: Handover) -> bool:
        """Whether a seat was given for a code, which can still be used."""
        referee = self._session.referee
        is_closed = is_taken(referee, handover) or given_seats.why_too_late(referee, handover)
        return handover.consent is None and not is_closed

    def _handover_limit_reason(self) -> Message | None:
        session, seat = self._session, self._session.seat
        if session.holder is None or seat is None or seat.number is None:
            return None
        is_used_up = len(session.referee.handovers.of_seat(seat.number)) >= limits.HANDOVERS
        is_in_play = session.referee.status is Status.PLAYING
        return session.holder.why_not_give() if is_used_up and is_in_play else None

    @property
    def invitation(self) -> Invitation | None:
        """How to take the seat that this person gave for a code, while the code can be used."""
        session, given, opening = self._session, self.given, self._table.opening
        if not (session.holder and given and opening and self._awaits_code(given)):
            return None
        return self._host.invitation(
            session, opening.name, codes.write_seat_code(session.holder.code)
        )

    def _machines(self) -> tuple[int, ...]:
        """Return the seats whose machines could run our bot: people, then bots, then our own."""
        session, referee = self._session, self._session.referee
        if not session.online or self.deadline or referee.status is not Status.PLAYING:
            return ()
        if session.holder is None or session.holder.why_not_give():
            return ()
        own, guests = session.holder.seat.number, referee.seated
        assert own is not None
        elsewhere = session.present - self._table.own_keys
        others = [
            s for s in referee.in_play if s not in referee.resigned and guests[s].key in elsewhere
        ]
        return (*sorted(others, key=lambda seat: referee.is_played_by_bot(guests[seat])), own)


class Departure:
    def __init__(self, table: CurrentTable, handover: SeatHandover) -> None:
        self.has_abandoned = False
        self._table, self._bots, self._host = table, table.bots, table.host
        self._handover = handover
        # What has become of the game since the person left, as `_watch_to_the_end` finds out.
        self._has_ended = self._was_adjourned = False

    @property
    def is_adjourned(self) -> bool:
        return self._was_adjourned or self._table.referee.adjourned is not None

    @property
    def _game_goes_on(self) -> bool:
        return not (self._table.referee.status.is_final or self.is_adjourned)

    @property
    def keeps_seat(self) -> bool:
        return self._keeps_file and not self._has_left_for_good

    @property
    def _keeps_file(self) -> bool:
        return self._table.session.has_seat_file and not self._has_ended

    @property
    def _has_left_for_good(self) -> bool:
        """Whether the person has handed over or resigned, though their seat file may stay."""
        holder = self._table.session.holder
        is_lent = holder is not None and holder.seat.has_resigned and holder.has_consented
        return is_lent or self._handover.given is not None

    @property
    def playing_for(self) -> list[str]:
        """The names of the bots that this process must go on running after the person leaves."""
        referee, running = self._table.referee, self._bots.running_keys
        if not (self._has_left_for_good and referee.game and self._game_goes_on):
            return []
        guests = () if self._host.is_solo else referee.seated
        return [guest.name for guest in guests if guest.key in running]

    @property
    def is_still_needed(self) -> bool:
        """Whether this process must go on hosting, or running bots, after the person leaves."""
        return self.serves_others or self.hosts_game_in_play or bool(self.playing_for)

    @property
    def seat_code_lines(self) -> list[Text]:
        return [] if self._has_ended else leaving_text.how_to_take(self._handover.invitation)

    def last_words(self) -> list[Text]:
        """Return the lines that say how to come back, if there is anything to come back to."""
        if self.is_adjourned:
            way_back = old_seats.after_adjourning(self._table.session, self._commands_back())
            return [Message("The game is adjourned."), *self.seat_code_lines, *way_back]
        if not self.keeps_seat:
            has_duties = self._keeps_file and self._table.session.retention is Retention.FOR_DUTIES
            duties = Message("The game needs this machine: the same command brings its part back.")
            return [*self.seat_code_lines, *[duties] * has_duties]
        if self._handover.came_by_code:
            return [
                Message("Your seat is kept. To take it back: {command}", command=command)
                for command in self._commands_back()
            ]
        wait = Message("`carats wait` looks after it, and calls you at your move.")
        kept = Message("Your seat is kept: the same command takes it back.")
        return [kept, wait] if self._table.session.is_slow else [kept]

    @property
    def serves_others(self) -> bool:
        """Whether this process still hosts a table at which other people are playing."""
        return len(self._tables_served) > self._serves_adjourned_game

    @property
    def _serves_adjourned_game(self) -> bool:
        return self.is_adjourned and self._table.referee.table in self._tables_served

    @property
    def _tables_served(self) -> set[bytes]:
        return self._host.tables_served(self._table.own_keys)

    @property
    def hosts_game_in_play(self) -> bool:
        """Whether other people have seats in a game on this relay, be they connected or not."""
        referee, ours = self._table.referee, self._table.own_keys
        if self._host.relay is None or self.has_abandoned:
            return False
        if referee.game is None:
            return self._table.session.is_slow and self._game_goes_on
        return self._game_goes_on and not ours >= set(referee.game.seating.keys)

    def abandon(self) -> None:
        self._table.session.abandon()
        self.has_abandoned = True

    def free_lobby_seat(self) -> None:
        """Give up a seat in a lobby, where it would only block the others, unless it is slow."""
        is_kept = self._table.session.is_slow and self._table.in_lobby
        if self._table.session.has_seat_file and not (self._table.referee.game or is_kept):
            self._table.session.abandon()

    async def host_on(self, company: Sequence[str], say: Callable[[Text], None]) -> None:
        """Keep the relay and the bots running for as long as anybody else needs them."""
        if self._host.is_solo:
            return
        if self.hosts_game_in_play:
            news = Message(
                "Still hosting for {who}, until their game ends.",
                who=listed(company or [Message("the others")]),
            )
            say(sentences(news, _STOP))
            await self._watch_to_the_end(say)
        elif bots := self.playing_for:
            news = Message("Still playing for {who}, until the game ends.", who=listed(bots))
            say(sentences(news, Message("Ctrl-C stops that, and stalls the others.")))
            await self._watch_to_the_end(say)
        closes_at = clock.monotonic() + _ADJOURNING_SECONDS
        while self._serves_adjourned_game and clock.monotonic() < closes_at:
            await asyncio.sleep(_LOOK_SECONDS / 10)
        if self.serves_others:
            say(sentences(Message("Still hosting for the others here, until they leave."), _STOP))
        while self.serves_others:
            await asyncio.sleep(_LOOK_SECONDS)

    async def close(self) -> None:
        """Stop the bots and the relay. The bots keep their seats if the game may go on."""
        await self._bots.stop()
        self._host.close()
        if not (self._keeps_file or self.is_adjourned):
            self._bots.give_up_seats()

    def _commands_back(self) -> list[str]:
        """Return the commands that bring this person's seat, or their relay alone, back."""
        session, relay = self._table.session, None if self._host.is_solo else self._host.relay
        commands = old_seats.commands_back(session)
        if relay and not session.has_seat_file:
            words = ["carats", "host", "--headless"]
            words += old_seats.host_options(session.notes, relay.port)
            words += ["--password"] if relay.has_password else shell.option("--code", relay.code)
            commands.insert(0, shell.join(words))
        return commands

    async def _watch_to_the_end(self, say: Callable[[Text], None]) -> None:
        session, relay, opening = self._table.session, self._host.relay, self._table.opening
        assert opening is not None
        for line in self.seat_code_lines:
            say(line)
        for command in old_seats.commands_back(session, as_guest=True) if self.keeps_seat else ():
            say(
                Message(
                    "To take your seat back meanwhile, in another terminal: {command}",
                    command=command,
                )
            )
        endpoint = relays.own_endpoint(relay, session.endpoint.password) if relay else None
        # Nobody comes back to a seat that was given up, so its log is completed here.
        log = session.log_path if self._has_left_for_good else None
        entry = opening.entry  # This very table, whatever has become of its name.
        watcher = Session(endpoint or session.endpoint, table=entry.id, opening=entry, log=log)
        async with watcher:
            await watcher.until(
                lambda: watcher.over or (watcher.online and watcher.referee.adjourned)
            )
            self._has_ended, self._was_adjourned = watcher.over, not watcher.over
        if self._has_left_for_good and self._has_ended:
            session.retire()
