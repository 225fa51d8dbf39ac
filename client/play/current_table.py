"""The table that a person is at, with its nudges and its clock, and their move to the next one.

A signed table cannot change, so new options and a rematch each open another, and everyone moves.
`reopen`, `follow` and `change_seat` set `next_session`; the controller then closes the old session
and calls `move_on`.
"""

from collections.abc import Callable
from math import inf

from carats.client.bots import seated_bot
from carats.client.bots.group import HouseBots
from carats.client.play.feed import Feed
from carats.client.play.hosting import LocalHost
from carats.client.play.settings import Settings
from carats.client.session import seats, ways_out
from carats.client.session.session import Session
from carats.client.session.ways_out import Adjourner
from carats.client.storage import folders
from carats.client.storage.seat_files import SeatFile
from carats.errors import CaratsError
from carats.items import Colour
from carats.messages import Message, Text, listed
from carats.protocol.table.lobby import Customs, Guest, Opening
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import frames
from carats.protocol.wire.frames import Nudge, NudgeRate
from carats.rules import Rules
from carats.server.system import clock
from carats.view import View

HOSTLESS_SECONDS = 20.0  # After this long without a host, the person is invited to host.
_MOVING_SECONDS = 5.0  # For this long, nobody is missed at a table that everyone moves to.
_LAST_CALL_SECONDS = 10.0
_SUSPENDED_SECONDS = 0.25  # A tick that comes this late shows that the process was stopped.


class Nudger:
    """Nudges the people that a table waits for, and tells of the nudges of others."""

    def __init__(self, table: "CurrentTable") -> None:
        self._table, self._session = table, table.session
        self._sent = NudgeRate(frames.NUDGE_GAP_SECONDS)
        self._heard = NudgeRate(frames.RELAY_NUDGE_GAP_SECONDS)
        self._session.on_nudge.append(self._hear)

    @property
    def candidates(self) -> list[Guest]:
        """The people who can be nudged: those who are awaited and connected."""
        session = self._session
        if session.seat is None or not session.online:
            return []
        here = session.present - {session.seat.key}
        people = (g for g in self._awaited() if not session.referee.is_played_by_bot(g))
        return [guest for guest in people if guest.key in here]

    def nudge(self, name: str | None) -> None:
        """Nudge the named player, or all the candidates if no name is given."""
        session, now = self._session, clock.monotonic()
        chosen = [guest for guest in self.candidates if name in (None, guest.name)]
        who = listed(guest.name for guest in chosen)
        due = [guest for guest in chosen if self._sent.take(guest.key, now)]
        if not due:
            raise CaratsError(
                Message(
                    "give {who} a moment: one nudge in {seconds:g} s is enough",
                    who=who,
                    seconds=frames.NUDGE_GAP_SECONDS,
                )
            )
        for guest in due:
            session.nudge(guest.key)

    def _awaited(self) -> list[Guest]:
        """Return who has yet to move, vote, answer a proposal to adjourn, get ready or start."""
        referee, lobby = self._session.referee, self._session.referee.lobby
        if referee.game is None:
            unready = [
                g for g in lobby.guests if g.key != lobby.opener and not lobby.is_ready(g.key)
            ]
            return unready or [guest for guest in lobby.guests if guest.key == lobby.opener]
        if referee.status not in (Status.DEALING, Status.PLAYING) or referee.adjourned:
            return []
        asked = self._table.adjourner.unanswered if referee.adjournment_proposed else []
        seats, poll = {*referee.awaited, *asked}, referee.poll
        return [g for n, g in enumerate(referee.seated) if n in seats or poll.awaits(n)]

    def _hear(self, nudge: Nudge) -> None:
        """Tell of a nudge, after checking it again, since a relay could make one up."""
        table, lobby, now = self._table, self._session.referee.lobby, clock.monotonic()
        by, to = lobby.guest(nudge.by), lobby.guest(nudge.to)
        if by is None or to is None or not self._heard.take(to.key, now):
            return
        self._sent.take(to.key, now)
        if to.key == table.key and to in self._awaited():
            table.warn(Message("{name} nudges you: the table is waiting.", name=by.name))
            table.sound_alarm()
        elif by.key == table.key:
            table.feed.add(Message("You nudge {whom}.", whom=to.name), "faint")
        elif to.key != table.key:
            table.feed.add(Message("{name} nudges {whom}.", name=by.name, whom=to.name), "faint")


class CurrentTable:
    """What all the parts of a `Controller` share: the session, the feed, the bots and the relay."""

    def __init__(
        self, session: Session, settings: Settings, host: LocalHost, wake: Callable[[], None]
    ) -> None:
        self.settings, self.host, self.wake = settings, host, wake
        pacing = seated_bot.BotSettings(settings.pace, settings.patience)
        self.bots = HouseBots(pacing, settings.level, settings.strategies, self.warn)
        self.on_alarm: list[Callable[[], None]] = []  # For a nudge, or a vote to drop the person.
        self._moving_until = 0.0
        self._left_behind: set[bytes] = set()  # The tables that a spectator has moved on from.
        self.evening_games: tuple[bytes, ...] = ()  # The ids of those so far. `Evening` sets them.
        self.guesses: dict[Colour, int] = {}  # The person's own, at what the colours are worth.
        self.feed = Feed(session, settings.pace, wake)
        self._enter(session)

    def _enter(self, session: Session) -> None:
        self.session = session
        self.adjourner, self.nudger = Adjourner(session), Nudger(self)
        self.next_session: Session | None = None
        self._seen: tuple[Position | None, View | None] = (None, None)
        session.on_change.append(self.wake)

    def warn(self, warning: Text) -> None:
        self.feed.add(warning, "warning")

    def sound_alarm(self) -> None:
        for listener in self.on_alarm:
            listener()

    @property
    def referee(self) -> Referee:
        return self.session.referee

    @property
    def opening(self) -> Opening | None:
        """The table's name, rules and seats as its opener signed them, once they are known."""
        return self.referee.lobby.opening

    @property
    def key(self) -> bytes | None:
        """The person's public key, or None for a spectator."""
        return self.session.signer.key if self.session.signer else None

    @property
    def own_keys(self) -> set[bytes | None]:
        """The keys of the person and of their bots."""
        return {self.key, *self.bots.keys}

    @property
    def in_lobby(self) -> bool:
        return self.referee.status is Status.LOBBY and self.opening is not None

    @property
    def is_opener(self) -> bool:
        return self.in_lobby and self.referee.lobby.opener == self.key

    @property
    def view(self) -> View | None:
        """The game as this person sees it. It is the same object throughout a step."""
        if (seat := self.session.seat) is None:
            return None
        if self._seen[0] is not self.referee.position:
            self._seen = (self.referee.position, seat.view())
        return self._seen[1]

    @property
    def deciding(self) -> View | None:
        """The view, if it is this person's move."""
        seat, is_live = self.session.seat, self.session.online and not self.referee.adjourned
        return self.view if seat and is_live and seat.must_decide else None

    @property
    def is_moving(self) -> bool:
        """Whether this table follows another, and we or its opener are still on the way to it."""
        return clock.monotonic() < self._moving_until

    @property
    def is_host_overdue(self) -> bool:
        """Whether we have been offline for so long that the person is invited to host."""
        return not self.session.online and clock.monotonic() >= self._hostless_deadline

    @property
    def _hostless_deadline(self) -> float:
        return self.session.online_changed + HOSTLESS_SECONDS

    @property
    def next_timeout(self) -> float | None:
        """When `is_moving` or `is_host_overdue` will change by the passing of time alone."""
        times = [self._moving_until, *([] if self.session.online else [self._hostless_deadline])]
        return min((at for at in times if at > clock.monotonic()), default=None)

    def reopen(self, rules: Rules, seat_count: int | None, customs: Customs | None = None) -> None:
        """Open the table that follows, by default with these customs, and set out for it."""
        seat_file = seats.announce_next(
            self.session, rules, seat_count, customs, self.evening_games
        )
        self._queue_next(Session(self.session.endpoint, seat_file))

    def follow(self, successor: Opening) -> None:
        """Set out for a table that somebody else has opened."""
        endpoint = self.session.endpoint
        if self.session.saved:
            self._queue_next(Session(endpoint, seats.following(self.session, successor)))
        else:
            # By name, as the players go: they may have left that table too, or never met there.
            self._left_behind.add(self.referee.table)
            name, log = successor.name, folders.new_log()
            self._queue_next(Session(endpoint, table_name=name, opening=successor.entry, log=log))

    def change_seat(self, seat_file: SeatFile) -> None:
        """Set out for another seat at this same table, and delete the file of the old one."""
        self._queue_next(Session(self.session.endpoint, seat_file))
        self.session.retire()

    def _queue_next(self, session: Session) -> None:
        self.next_session = session
        self.wake()

    def move_on(self) -> None:
        """Make the next session the current one, once the old one is closed."""
        assert self.next_session is not None
        if self.next_session.holder and self.next_session.referee.table == self.referee.table:
            self.feed.listen_to(self.next_session)
        else:
            self.feed = self.feed.carried_to(self.next_session)
            self.guesses.clear()
            self._moving_until = clock.monotonic() + _MOVING_SECONDS
        self._enter(self.next_session)

    def settle_in(self) -> bool:
        """Return whether to show this table. A spectator passes over those left behind."""
        session, referee = self.session, self.referee
        if not self.is_moving:
            return True
        if not session.online:
            return False
        if not session.seat and referee.successor and referee.table not in self._left_behind:
            self.follow(referee.successor)
            return False
        if not self.in_lobby or referee.lobby.opener in session.present or session.is_slow:
            self._moving_until = 0.0
        return True


class DecisionClock:
    """Notices each new decision of the person's, and times every decision at the table.

    Each client counts from when it saw the step begin, so two screens differ by the delay between
    them. The clock of a person who plays only against bots stands still while the process does.
    """

    def __init__(self, table: CurrentTable, own_seconds: float | None) -> None:
        self._table, self._own_seconds = table, own_seconds
        self._deciding: View | None = None
        self._timed_step: bytes | None = None
        self._deciding_since = self._step_since = 0.0
        self._has_called = False
        self._vote_since: float | None = None  # Since when a vote has waited for bots alone.
        self._last_look, self._tick_due = 0.0, inf

    def catch_up(self) -> bool:
        """Start timing any new step, and return whether the person has a new decision."""
        now, deciding, step = clock.monotonic(), self._table.deciding, self._step_to_time()
        if now - self._tick_due > _SUSPENDED_SECONDS and self._is_alone:
            self._deciding_since += now - self._last_look
            self._step_since += now - self._last_look
        if step != self._timed_step:
            self._timed_step, self._step_since = step, now
        if has_changed := deciding is not self._deciding:
            self._deciding, self._deciding_since, self._has_called = deciding, now, False
        self._vote_since = (self._vote_since or now) if self._vote_awaits_bots else None
        self._last_look, self._tick_due = now, self.next_tick(now) or inf
        return has_changed and deciding is not None

    @property
    def _is_alone(self) -> bool:
        """Whether bots play every seat but one, so that a pause keeps no person waiting."""
        referee = self._table.referee
        return sum(not referee.is_played_by_bot(guest) for guest in referee.seated) == 1

    @property
    def _vote_awaits_bots(self) -> bool:
        session, referee = self._table.session, self._table.referee
        if not ways_out.is_playing(session) or self._table.deciding or session.is_slow:
            return False
        return any(ways_out.all_people_back(referee, each) for _, each in referee.poll.standing())

    def _step_to_time(self) -> bytes | None:
        """Return the id of this step if it waits for a connected person, and otherwise None."""
        session, referee = self._table.session, self._table.referee
        position = referee.position
        if not (position and position.call.needs_decision and session.online) or referee.adjourned:
            return None
        awaited = (position.seating.guests[seat] for seat in referee.awaited)
        people = {guest.key for guest in awaited if not referee.is_played_by_bot(guest)}
        return position.prev if people & session.present else None

    @property
    def seconds(self) -> float | None:
        """The time limit of this decision. A person's own clock can only shorten the table's."""
        if self._table.session.is_slow:
            return None  # There, no move is ever made for the person.
        own = self._own_seconds if self._deciding else None
        limits = (self._table.referee.lobby.customs.clock, own)
        return min((limit for limit in limits if limit is not None), default=None)

    @property
    def deadline(self) -> float | None:
        """When the decision at hand is due, or the ballots of the bots that a vote waits for."""
        if self._vote_since is not None and not self._deciding:
            return self._vote_since + seated_bot.WARNING_SECONDS
        if self.seconds is None or not (self._deciding or self._timed_step):
            return None
        return self.seconds + (self._deciding_since if self._deciding else self._step_since)

    @property
    def _own_time_left(self) -> float:
        # A fresh reading of the clock could include a stop that `catch_up` has yet to allow for.
        return self.deadline - self._last_look if self._deciding and self.deadline else inf

    @property
    def has_run_out(self) -> bool:
        return self._own_time_left <= 0

    def last_call(self) -> float | None:
        """Return the seconds left if it is time to warn of them, which is once in a decision."""
        is_long = (self.seconds or 0) >= 2 * _LAST_CALL_SECONDS
        if self._has_called or not is_long or self._own_time_left > _LAST_CALL_SECONDS:
            return None
        self._has_called = True
        return self._own_time_left

    def next_tick(self, now: float) -> float | None:
        """Return when the whole seconds that are shown will next change."""
        deadline = self.deadline
        if deadline is None or (deadline <= now and not self._deciding):
            return None
        return now + max(0.0, deadline - now) % 1
