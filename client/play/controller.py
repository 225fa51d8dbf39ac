"""One person's game, with no terminal, from a lobby through every table that follows it.

The `Controller` owns the parts that do the work, and runs the loop that keeps them up to date. A
front awaits `run`, draws `snapshot` whenever `on_change` calls it, and ends with `departure`. A
typed word calls its part directly (see `ui.input`), guarded only by the snapshot's permissions.
"""

import asyncio
import math
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from carats.client.model import leaving_text
from carats.client.model.snapshot import (
    Adjournment,
    Guest,
    Lobby,
    Permissions,
    Proofs,
    Seats,
    Snapshot,
    Table,
    Vote,
)
from carats.client.play.current_table import CurrentTable, DecisionClock
from carats.client.play.evening import Evening
from carats.client.play.feed import Tutor
from carats.client.play.hosting import LocalHost
from carats.client.play.leaving import Departure, SeatHandover
from carats.client.play.lobby_keeper import LobbyKeeper
from carats.client.play.settings import Settings
from carats.client.session import deadlines, ways_out
from carats.client.session.session import Session
from carats.client.session.ways_out import Adjourner
from carats.client.storage import paths
from carats.errors import CaratsError
from carats.messages import Message
from carats.moves import Bid, Move
from carats.protocol import audit
from carats.protocol.table.lobby import NO_CUSTOMS, colours_for
from carats.rules import SEAT_COUNTS
from carats.server.system import clock
from carats.state import Phase
from carats.strategies import advice


class Controller:
    def __init__(self, session: Session, settings: Settings, host: LocalHost | None = None) -> None:
        self.arrived = asyncio.Event()  # Set once there is a table to show.
        self.on_change: list[Callable[[], None]] = []
        self.on_turn: list[Callable[[], None]] = []  # Called when a decision is first asked.
        self._settings, self.host, self._tutor = settings, host or LocalHost(), Tutor()
        self.table = table = CurrentTable(session, settings, self.host, self.wake)
        self.bots, self.guesses, self.on_alarm = table.bots, table.guesses, table.on_alarm
        self.bots.on_rest = self._on_bots_idle
        self.warn = self.host.warn = table.warn
        self._evening = Evening(table)
        self.lobby = LobbyKeeper(table, self._evening)
        self._clock = DecisionClock(table, settings.clock)
        self.handover = SeatHandover(table)
        self.departure = Departure(table, self.handover)
        self.wants_to_host = False  # Then `run` starts a relay here, in place of the lost one.
        self._snapshot: Snapshot | None = None
        self._woken = asyncio.Event()
        self._is_leaving = self._is_threatened = False
        if session.resumed:
            self.bots.resume(session.endpoint, session.referee.table)
        self.handover.arrive()

    @property
    def snapshot(self) -> Snapshot:
        """The table as this person may see it now. It is rebuilt only after a change."""
        if self._snapshot is None:
            self._snapshot = self._take_snapshot()
        return self._snapshot

    @property
    def session(self) -> Session:
        return self.table.session

    def report(self) -> audit.Report:
        """Audit the game at the current table, as far as it has got."""
        return audit.report(self.table.referee)

    def wake(self) -> None:
        """Note that something has changed, so that `run` acts on it and calls `on_change`."""
        self._snapshot = None
        self._woken.set()

    def _on_bots_idle(self) -> None:
        if self.session.is_slow:  # Only there does a script's end depend on it.
            self.wake()

    def bring_bots(self, count: int, *, start: bool = False) -> None:
        """Ask for bots to be seated if this person opens the table, and perhaps for a start."""
        assert self.session.saved is not None
        self.lobby.add_bots(count, self.session.saved.ticket.name)
        self.lobby.starts_itself = start

    def play(self, move: Move) -> None:
        view = self.table.view
        self.session.do(lambda seat: seat.play(move))
        if view and view.state.phase is Phase.SEALED_BIDS and isinstance(move, Bid):
            self.table.feed.seal(view.state, move.items)

    def play_hint(self) -> None:
        """Make a sound move for the person, with no more help than the table allows."""
        if (view := self.table.deciding) is None:
            raise CaratsError(Message("it is not your move"))
        has_hints, guesses = self.snapshot.has_hints, self.table.guesses
        self.play(advice.hint(view).move if has_hints else advice.unaided_move(view, guesses))

    def write_page(self) -> Path:
        """Write the finished game as a web page beside its log, and return the page's path."""
        from carats.client.reports.html.page import write_page  # A game starts sooner without it.

        assert self.session.log_path is not None
        path = self.session.log_path.with_suffix(".html")
        write_page(self.report(), path)
        self.table.feed.add(Message("The page is {path}", path=paths.shown(path)), "good")
        return path

    def leave(self) -> None:
        self._is_leaving = True
        self.wake()

    # What happens by itself

    async def run(self) -> None:
        """Run the game until the person leaves, or raise `CaratsError` if they are sent away."""
        while True:
            try:
                async with self.session as session:
                    while self._is_staying and self.table.next_session is None:
                        await self._attend(session)
                    if self.table.next_session is None:
                        self._evening.close()
                        self.departure.free_lobby_seat()
                        return
            finally:
                self.wake()  # A session that is closing reports no change.
            self.table.move_on()
            self.handover.arrive()
            self._clock.catch_up()
            self.wake()

    @property
    def _is_staying(self) -> bool:
        """Whether to go on. A person who leaves stays until a bot has taken their seat over."""
        return not self._is_leaving or self.handover.deadline is not None

    async def _attend(self, session: Session) -> None:
        """Do all that is due, and wait until there is more."""
        if session.failure:
            raise session.failure
        self._woken.clear()
        timeout = self.table.next_timeout  # Before any snapshot, so that none misses it.
        self._snapshot = None
        if self.wants_to_host:
            await self._take_over_hosting()
        is_back = session.resumed and (session.has_tried_host or not session.is_slow)
        if not self.arrived.is_set() and (session.online or is_back):
            self._greet()
        if self.arrived.is_set() and self.table.settle_in():
            self._catch_up()
        tick = self._clock.next_tick(clock.monotonic())
        times = (tick, self.table.feed.next_card_at, self.handover.deadline, timeout)
        waits = (at - clock.monotonic() for at in times if at is not None)
        if not self._is_staying:
            return
        with suppress(TimeoutError):
            # With no timeout at all, an idle table costs nothing.
            async with asyncio.timeout(min(waits, default=None)):
                await self._woken.wait()

    def _greet(self) -> None:
        """Tell the person how they have arrived, unless it is just as they asked."""
        self.arrived.set()
        opening, options = self.table.opening, self._settings.options
        holder = self.session.holder
        if holder and holder.given:
            self.table.feed.add(Message("You have handed your seat over, and are watching."))
        elif holder and holder.is_taking:
            self.table.feed.add(leaving_text.price_of_taking(), "lesson")
        elif self.session.resumed:
            back = Message("You have your seat back. (`--new` would take a new one.)")
            if self._settings.resume:  # It was chosen, so it comes as no surprise.
                back = Message("You have your seat back.")
            self.table.feed.add(back, "good")
        elif opening and (
            options not in (None, (opening.rules, opening.seats))
            or self._settings.customs not in (NO_CUSTOMS, self.table.referee.lobby.customs)
        ):
            self.warn(Message("The table was already open, so your table options are ignored."))

    def _catch_up(self) -> None:
        """Let each part act on what has changed, and then tell the front."""
        self.lobby.catch_up()
        self.bots.state_ownership(self.session)
        self.handover.catch_up()
        self.table.adjourner.attend()
        self.table.feed.catch_up(self.table.view, self.table.guesses)
        self._evening.catch_up()
        # The news of bots that sit down would push a lesson out of sight.
        is_calm = self.table.in_lobby and not self.lobby.awaits_bots
        opening = self.table.opening if is_calm else None
        if opening and (introduction := self._tutor.introduction(opening.rules)):
            self.table.feed.add(introduction, "lesson")
        view = self.table.deciding
        is_new = self._clock.catch_up()
        if view and is_new and (lesson := self._tutor.lesson(view.state)):
            self.table.feed.add(lesson, "lesson")
        elif not is_new:
            self._enforce_clock()
        was_threatened = self._is_threatened
        self._is_threatened = ways_out.is_threatened(self.session)
        if self._is_threatened and not was_threatened:
            self.table.sound_alarm()
        if self.table.adjourner.must_leave:
            self.leave()
        self._snapshot = None
        for listener in (*self.on_turn, *self.on_change) if is_new else self.on_change:
            listener()

    def _enforce_clock(self) -> None:
        if self._clock.has_run_out:
            hinted = Message("Your time is up, so the hint is played.")
            unaided = Message("Your time is up, so a move is made from what you have seen.")
            self.warn(hinted if self.snapshot.has_hints else unaided)
            self.play_hint()
        elif (seconds := self._clock.last_call()) is not None:
            left = Message("You have {seconds} s left.", seconds=math.ceil(seconds))
            self.table.feed.add(left, "warning", on_board=True)

    async def _take_over_hosting(self) -> None:
        self.wants_to_host, session = False, self.session
        try:
            endpoint = await self.host.take_over(session)
        except CaratsError as error:
            self.warn(Message("Cannot host here: {why}.", why=error.message))
        else:
            hosted = Message("You are hosting the table. The others will find it.")
            self.table.feed.add(hosted, "good")
            self.bots.move_to(endpoint)
            session.move_to(endpoint.address, endpoint.password)

    # The snapshot: a copy of all that a page may know

    def _take_snapshot(self) -> Snapshot:
        table, session, referee = self.table, self.table.session, self.table.referee
        feed, position, vote = table.feed, referee.position, _vote(session)
        guests = referee.seated if referee.game else referee.lobby.guests
        ours, bots = table.own_keys, filter(referee.is_played_by_bot, referee.seated)
        return Snapshot(
            table=self._table_facts(),
            stage=referee.status,
            lobby=self._lobby_facts(),
            company=tuple(guest.name for guest in guests if guest.key not in ours),
            is_online=session.online,
            is_host_overdue=table.is_host_overdue,
            is_moving=table.is_moving,
            is_rematch_offered=session.online and referee.successor is not None,
            moment=position.prev if position else len(referee.entries),
            customs=referee.lobby.customs,
            state=referee.state,
            is_dealt=position is not None and position.dealt,
            code=position.code if position else None,
            needs_decision=position is not None and position.call.needs_decision,
            awaited=tuple(referee.awaited),
            sealed=tuple(sorted(referee.sealed)),
            connected=self._seats_of_keys(session.attending),
            away=tuple(session.away()),
            bots=self._seats_of_keys({bot.key for bot in bots}),
            owners=tuple(map(referee.owner_name, referee.seated)),
            house_bots=self._seats_of_keys(self.bots.running_keys),
            vote=vote,
            proofs=self._proof_progress(),
            handovers=self.handover.facts(),
            adjournment=_adjournment_state(session, table.adjourner),
            nudgeable=tuple(guest.name for guest in table.nudger.candidates),
            is_spectator=table.key is None,
            seat=session.seat_number,
            view=table.view,
            is_deciding=table.deciding is not None,
            sealed_bid=feed.sealed_bid,
            must_get_ready=self.lobby.must_get_ready,
            starts_itself=self.lobby.starts_itself,
            may=self._permissions(vote),
            guesses=tuple(table.guesses.items()),
            clock=self._clock.seconds,
            deadline=self._clock.deadline,
            due=session.deadline,
            is_at_rest=self._is_idle,
            rings_bell=self._settings.bell,
            is_solo=self.host.is_solo,
            is_hosting=self.host.relay is not None,
            is_scripted=self._settings.is_scripted,
            notes=tuple(feed.notes),
            is_ending=feed.is_ending,
            face_up=feed.face_up,
            pace=self._settings.pace,
            in_suspense=feed.in_suspense,
            outcome=feed.outcome,
            log=session.log_path,
            standings=self._evening.standings,
            rematch=self.lobby.rematch_facts(),
        )

    @property
    def _is_idle(self) -> bool:
        table = self.table
        if not table.session.is_slow or self._woken.is_set() or table.next_session:
            return False
        is_busy = table.feed.in_suspense or (table.is_opener and self.lobby.awaits_bots)
        if table.session.online and (is_busy or self.handover.deadline):
            return False
        return self.bots.are_at_rest_with(table.session)

    def _seats_of_keys(self, keys: Container[bytes]) -> Seats:
        return tuple(n for n, guest in enumerate(self.table.referee.seated) if guest.key in keys)

    def _proof_progress(self) -> Proofs:
        session, referee = self.table.session, self.table.referee
        if not (referee.game and referee.keys_are_owed):
            return Proofs()
        expected = 2 * len(referee.game.state.seats)
        good, made = (min(count, expected) for count in referee.game.proofs.count)
        return Proofs(
            are_awaited=referee.awaits_proofs,
            failed=tuple(referee.game.proofs.failed),
            is_working=bool(session.jobs()),
            made=made,
            good=good,
            expected=expected,
        )

    def _table_facts(self) -> Table | None:
        if (opening := self.table.opening) is None:
            return None
        opener = self.table.referee.name_of(opening.entry.author)
        return Table(
            opening.entry.id, opening.name, opening.rules, tuple(opening.seat_counts), opener
        )

    def _lobby_facts(self) -> Lobby | None:
        table, lobby, present = self.table, self.table.referee.lobby, self.table.session.attending
        if table.opening is None or not table.in_lobby:
            return None
        seated = lobby.lineup[: SEAT_COUNTS[-1]]
        colours = dict(zip((guest.key for guest in seated), colours_for(seated), strict=True))
        guests = {
            guest.key: Guest(
                guest.key,
                guest.name,
                colours.get(guest.key),
                is_you=guest.key == table.key,
                is_bot=guest.bot,
                is_opener=guest.key == lobby.opener,
                is_connected=guest.key in present,
                is_ready=lobby.is_ready(guest.key),
                owner=table.referee.owner_name(guest),
            )
            for guest in lobby.guests
        }
        return Lobby(
            guests=tuple(guests[guest.key] for guest in lobby.lineup),
            others=tuple(guest for guest in guests.values() if not guest.is_you),
            opener_is_connected=lobby.opener in present or lobby.customs.is_slow,
            is_yours=table.is_opener,
            obstacle=self.lobby.obstacle,
            bot_level=self.bots.level,
            invitation=self.host.invitation(table.session, table.opening.name),
        )

    def _permissions(self, vote: Vote) -> Permissions:
        table, session, referee = self.table, self.table.session, self.table.referee
        is_seated, is_over = session.seat is not None, table.feed.outcome is not None
        is_guest = is_seated and table.in_lobby and not table.is_opener
        is_stranded = not session.online and table.opening is not None and session.has_seat_file
        has_motion = session.online and bool(vote.motion)
        has_next_table = referee.game is not None and (is_seated or referee.successor is not None)
        return Permissions(
            change_table=table.is_opener and session.online,
            add_bot=self.lobby.has_room,
            get_ready=self.lobby.must_get_ready and not table.is_opener,
            stop_being_ready=is_guest and not self.lobby.must_get_ready,
            say=is_seated and session.online,
            vote_to_drop=not referee.adjourned and (has_motion or bool(vote.candidates)),
            host=is_stranded and self.host.relay is None,
            expose_deal=session.online and bool(session.seat and session.seat.may_expose_deal),
            resign=ways_out.may_resign(session),
            abandon=ways_out.may_abandon(session),
            rematch=is_over and session.online and has_next_table and not self.lobby.awaits_rematch,
            review=is_over and referee.position is not None and referee.position.dealt,
            take_seat=not is_seated and session.online and table.next_session is None,
        )


def _adjournment_state(session: Session, adjourner: Adjourner) -> Adjournment:
    referee, is_playing = session.referee, ways_out.is_playing(session)
    if referee.adjourned:
        return Adjournment(
            is_adjourned=True,
            waits_for=tuple(adjourner.missing),
            may_resume=is_playing and not adjourner.must_leave,
            must_leave=adjourner.must_leave,
        )
    unasked = tuple(adjourner.unasked)
    if not referee.adjournment_proposed:
        return Adjournment(unasked=unasked, may_agree=is_playing)
    unanswered = tuple(adjourner.unanswered)
    return Adjournment(
        is_proposed=True,
        waits_for=unanswered,
        unasked=unasked,
        may_agree=is_playing and session.seat is not None and session.seat.number in unanswered,
        may_refuse=is_playing,
    )


def _vote(session: Session) -> Vote:
    """Describe the vote on dropping seats, as it bears on this person."""
    seat, away = session.seat, session.away()
    if seat is None or session.referee.game is None:
        return Vote()
    may_propose = ways_out.is_playing(session) and not session.referee.adjourned
    blocking = sorted({*away, *session.referee.awaited}) if may_propose else []
    vote = Vote(
        candidates=tuple(other for other in blocking if _may_drop(session, other)),
        may_drop_the_absent=ways_out.motion_to_drop(session, away) is not None,
        is_against_you=ways_out.is_threatened(session),
        returns_needed=_returns_needed(session),
    )
    if poll := seat.bound_by:
        return vote._replace(waits_for=tuple(filter(poll.awaits, poll.position.state.in_play)))
    if motion := ways_out.open_motion(session):
        backing = ways_out.seconding(session, motion)
        may_back = not (seat.why_not_vote(backing) or ways_out.too_early_for(session, backing))
        vote = vote._replace(is_early=deadlines.is_early(motion, session.referee, session.late))
        return vote._replace(motion=motion.drop, backing=backing.drop, may_back=may_back)
    return vote


def _may_drop(session: Session, named: int) -> bool:
    """Whether `drop` with this seat's name would call a vote."""
    motion = ways_out.motion_to_drop(session, {named, *session.away()})
    return motion is not None and not ways_out.too_early_for(session, motion)


def _returns_needed(session: Session) -> int:
    """Count the absent players who must return before a vote can have a majority."""
    away = session.away()
    if not ways_out.lacks_majority(session):
        return 0
    here = set(session.referee.in_play) - set(away) - set(session.referee.excusable)
    return (len(away) - len(here)) // 2 + 1
