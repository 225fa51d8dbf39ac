"""The table as one person may see it at one moment.

A snapshot is made of plain values and is frozen all the way down. Nothing in it leads to a seed, a
signing key, a session or a socket: its only secrets are the person's own `view`, and the seat code
of a seat that they have given away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from carats.client.model.debrief import Debrief
from carats.client.model.estimates import Estimates
from carats.client.reports.ledger import Account
from carats.errors import CaratsError
from carats.items import Colour, Items
from carats.messages import Message, Text, listed
from carats.moves import Move
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Help
from carats.protocol.table.referee import Status
from carats.rules import Rules
from carats.state import Phase, State
from carats.view import View

Seats = tuple[int, ...]  # In seat order.


class Table(NamedTuple):
    id: bytes
    name: str
    rules: Rules
    seat_counts: tuple[int, ...]  # The numbers of players that it can start with.
    opener: Text


class Guest(NamedTuple):
    key: bytes  # Public. It tells two guests of one name apart.
    name: str
    colour: Colour | None  # None for a guest too many, whom the opener is about to turn away.
    is_you: bool
    is_bot: bool
    is_opener: bool
    is_connected: bool
    is_ready: bool
    owner: str | None = None  # For a bot, the player whose machine runs it, if that is stated.


class Invitation(NamedTuple):
    commands: tuple[str, ...]  # What friends type: one for each network that the host is on.
    has_password: bool


class Standings(NamedTuple):
    """How the players stand after the games that they have played together this evening."""

    games: int  # How many are counted. At least one.
    players: tuple[Account, ...]  # The leader first. Where people play each other, bots are last.
    payments: tuple[tuple[str, str, int], ...]  # Who pays whom how much, to settle up.
    caveats: tuple[Message, ...]  # Whoever shows the figures shows these too.


class Lobby(NamedTuple):
    guests: tuple[Guest, ...]  # As they will be seated.
    others: tuple[Guest, ...]  # All but this person, in order of arrival.
    opener_is_connected: bool
    is_yours: bool  # This person opened it.
    obstacle: Text | None  # Why the opener cannot start yet. Only the opener is told.
    bot_level: str | None  # None if the bots' strategies were named instead.
    invitation: Invitation | None  # None for a game against bots alone.


class Note(NamedTuple):
    """One line of the feed."""

    text: Text
    style: str = ""
    on_board: bool = False  # The full screen shows this elsewhere, so only the plain front says it.

    @staticmethod
    def of_error(error: CaratsError) -> "Note":
        return Note(Message("{reason!c}.", reason=error), "warning")


class Coaching(NamedTuple):
    """What the coach says at one step of a local game, such as the tutorial."""

    title: Message
    text: Message
    move: Move | None = None  # What the coach suggests. None if the step only waits for Enter.
    is_puzzle: bool = False  # Then the step waits for a move, and the coach suggests none.


class Vote(NamedTuple):
    """The vote on dropping seats, as it bears on this person's seat."""

    waits_for: Seats | None = None  # Who has yet to vote, if this seat's own ballot is undecided.
    motion: Seats = ()  # Whom the motion that waits for this seat's ballot would drop.
    backing: Seats = ()  # Whom this seat would drop by backing it: the absent voters too.
    may_back: bool = False
    is_early: bool = False  # At a slow table, the motion names a seat that still has time.
    candidates: Seats = ()  # Who is away or holds the table up, and could be dropped.
    may_drop_the_absent: bool = False
    is_against_you: bool = False  # An undecided motion would drop this seat.
    returns_needed: int = 0  # How many of the absent must return before there is a majority.


class Adjournment(NamedTuple):
    is_proposed: bool = False
    is_adjourned: bool = False
    waits_for: Seats = ()  # Who has yet to agree; once it is adjourned, to come back.
    unasked: Seats = ()  # Who has no say, being away.
    may_agree: bool = False  # Or propose.
    may_refuse: bool = False
    may_resume: bool = False
    must_leave: bool = False  # It has just been adjourned, which ends this person's stay.

    @property
    def waits_for_answers(self) -> bool:
        """Whether this person has agreed, and others have yet to."""
        return self.may_refuse and not self.may_agree and bool(self.waits_for)


class Proofs(NamedTuple):
    """How far the proofs of a deal have come."""

    are_awaited: bool = False  # Whether the cards will be handed out as soon as all are checked.
    failed: Seats = ()
    is_working: bool = False  # This process is making or checking a proof.
    made: int = 0
    good: int = 0
    expected: int = 0


class Holder(NamedTuple):
    seat: int
    name: str | None  # As the taker claims it. None for a bot.


class Handovers(NamedTuple):
    holders: tuple[Holder, ...] = ()  # Of the seats that have changed hands.
    unclaimed: Seats = ()  # Waiting for somebody to come with their seat code.
    # Whose machines could run a bot in this person's seat, best first and their own last.
    # Empty unless the seat can be handed over now.
    machines: Seats = ()
    is_under_way: bool = False  # This person is giving a seat, or taking one.
    invitation: Invitation | None = None  # To the seat that this person gave, with its code.
    limit: Message | None = None  # Set once this person's seat has changed hands too often.


class Permissions(NamedTuple):
    """What this person can do now, as far as the rest of the snapshot does not tell."""

    change_table: bool = False  # Start, remove a guest, or set the level, the players or the rules.
    add_bot: bool = False
    get_ready: bool = False
    stop_being_ready: bool = False
    say: bool = False
    vote_to_drop: bool = False
    host: bool = False
    resign: bool = False
    abandon: bool = False
    rematch: bool = False
    review: bool = False  # Replay the game, or write its page.
    take_seat: bool = False
    expose_deal: bool = False


class Rematch(NamedTuple):
    """Who wants another game, between the end of one and the opening of the next table."""

    asked_by: tuple[str, ...] = ()  # The others who are waiting for one.
    has_asked: bool = False  # This person is waiting for it, or is about to move there.
    opener: str | None = None  # Who is to open it, if that is somebody else.


class Outcome(NamedTuple):
    """What the audit found at the end of a game."""

    lines: tuple[Text, ...]  # The scores, if there are any, and the verdict.
    exit_status: int
    debrief: Debrief | None = None  # None unless the game was played out.
    notes_told: int = 0  # Any later note is news.


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    # The table
    table: Table | None  # None until the host has sent it.
    stage: Status
    lobby: Lobby | None = None  # None unless the table waits for its start.
    company: tuple[str, ...] = ()  # The others at the table, apart from this process's bots.
    is_online: bool
    is_host_overdue: bool = False  # Out of reach for so long that somebody else should host.
    is_moving: bool = False  # On the way to the table that follows this one.
    is_rematch_offered: bool = False
    moment: bytes | int  # Differs for each step of a game, and each change in a lobby.

    # The game
    customs: Customs = NO_CUSTOMS
    state: State | None  # None before the start.
    is_dealt: bool
    code: str | None = None  # For the players to compare aloud.
    needs_decision: bool = False  # This step waits for a choice, and not for routine signing.
    awaited: Seats = ()
    sealed: Seats = ()
    connected: Seats
    away: Seats = ()  # In play, needed, and not connected; or late, at a slow table.
    bots: Seats
    owners: tuple[str | None, ...] = ()  # By seat, whose machine runs the bot, if that is stated.
    house_bots: Seats  # The bots that this process is running.
    vote: Vote = field(default_factory=Vote)
    proofs: Proofs = field(default_factory=Proofs)
    handovers: Handovers = field(default_factory=Handovers)
    adjournment: Adjournment = field(default_factory=Adjournment)
    nudgeable: tuple[str, ...] = ()  # The names of the people that this person could nudge.

    # This person
    is_spectator: bool = False
    seat: int | None  # None for a spectator, and before the start.
    view: View | None  # The same object throughout a step, so that its moves are listed once.
    is_deciding: bool = False
    sealed_bid: Items | None = None  # This person's own, in the sale under way.
    must_get_ready: bool = False
    starts_itself: bool = False  # The game will start as soon as the bots have sat down.
    may: Permissions = field(default_factory=Permissions)
    guesses: tuple[tuple[Colour, int], ...] = ()
    clock: float | None = None  # Seconds for the decision at hand.
    deadline: float | None = None  # For this step, whoever decides, on `clock.monotonic`.
    due: float | None = None  # A slow table's deadline for this step, in seconds since 1970.
    is_at_rest: bool = False  # At a slow table, this process has done all that it can by itself.
    rings_bell: bool = False
    is_solo: bool  # Against bots alone, on a relay that nobody else is told of.
    is_hosting: bool = False
    is_scripted: bool = False  # The input is piped.

    # The feed and the ending
    notes: tuple[Note, ...]  # Only ever added to, from one table to the next.
    is_ending: bool  # From the turning of the first card on.
    face_up: Seats = ()  # Whose valuations the feed has told.
    pace: float = 0  # The seconds that this person wants between the bots' moves.
    in_suspense: bool = False  # Pausing before the next card is turned.
    outcome: Outcome | None = None  # Once the feed has told the verdict.
    log: Path | None = None
    coaching: Coaching | None = None  # Only in a local game.
    occasion: Message | None = None  # What a local game or a replay is, for the header.

    # The evening
    standings: Standings | None = None  # None until there is a game to count.
    rematch: Rematch = field(default_factory=Rematch)

    @property
    def deciding(self) -> View | None:
        """The view, if it is this person's move."""
        return self.view if self.is_deciding else None

    @property
    def estimates(self) -> Estimates | None:
        """What the person can work out about each colour, or None until the cards are dealt."""
        if self.state is None or not self.is_dealt:
            return None
        return Estimates(self.state, self.view, dict(self.guesses), self.customs.help)

    @property
    def has_hints(self) -> bool:
        return self.customs.help is Help.ALL

    @property
    def has_notebook(self) -> bool:
        return self.is_dealt and self.customs.help is not Help.NONE

    @property
    def is_opener(self) -> bool:
        """Whether this is a lobby, and this person's own."""
        return self.lobby is not None and self.lobby.is_yours

    @property
    def can_start_now(self) -> bool:
        lobby = self.lobby
        return bool(lobby and lobby.is_yours and not lobby.obstacle and not self.starts_itself)

    @property
    def is_coach_waiting(self) -> bool:
        return self.coaching is not None and not self.is_deciding

    @property
    def is_concluded(self) -> bool:
        return self.outcome is not None

    @property
    def debrief(self) -> Debrief | None:
        return self.outcome.debrief if self.outcome else None

    def names(self, seats: Sequence[int]) -> list[str]:
        return [self.state.names[seat] for seat in seats] if self.state else []

    def who(self, seats: Sequence[int]) -> Message:
        """List the players of these seats in words: "Ada, Bo and Cy"."""
        return listed(self.names(seats))


def local_snapshot(
    state: State, view: View | None, notes: Sequence[Note], occasion: Message
) -> Snapshot:
    """Return the snapshot of a game that is at no real table, and waits for nobody."""
    is_over = state.phase is Phase.OVER
    others = tuple(seat for seat in state.seats if view is None or seat != view.seat)
    return Snapshot(
        table=Table(b"local", "local", state.rules, (len(state.names),), ""),
        stage=Status.FINISHED if is_over else Status.PLAYING,
        is_online=True,
        moment=len(notes),
        state=state,
        is_dealt=True,
        connected=tuple(state.seats),
        bots=others,
        house_bots=others,
        seat=view.seat if view else None,
        view=view,
        is_solo=True,
        notes=tuple(notes),
        is_ending=is_over,
        face_up=tuple(seat for seat in state.seats if state.valuations[seat] is not None),
        occasion=occasion,
    )
