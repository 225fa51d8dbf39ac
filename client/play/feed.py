"""The running account of a table: the game, the chat, and who came and went.

After each change the `Feed` adds a note for all that it has not told yet. Both fronts show them.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress

from carats import events, narration
from carats.client.model import debrief, table_text
from carats.client.model.snapshot import Note, Outcome
from carats.client.reports.analysis import story_of
from carats.client.session.session import Session
from carats.client.storage import folders, paths
from carats.client.text import handovers, lessons, results
from carats.items import Colour, Items
from carats.messages import Message, Text, clauses, listed, sentences
from carats.protocol import audit
from carats.protocol.table.adjournment import Word
from carats.protocol.table.lobby import NO_CUSTOMS
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Referee, Status
from carats.rules import Rules
from carats.scoring import Result
from carats.server.system import clock
from carats.state import Phase, State
from carats.view import View

_AS_THEY_ARE_MET = ("options", "insurance", "sharks", "ratings")


class Feed:
    """Tells one table's news, in a list of notes that the next table may carry on."""

    def __init__(self, session: Session, pace: float, wake: Callable[[], None]) -> None:
        self.notes: list[Note] = []
        self.pace = pace
        self.next_card_at: float | None = None  # The end of the pause before a valuation is told.
        self.outcome: Outcome | None = None  # Once the verdict is told.
        self._wake = wake
        self._turned = 0  # How many valuations have had their pause.
        self._history: tuple[events.Event, ...] = ()
        self._is_sealed_sale = False
        self._own_bids: dict[int | None, Items] = {}  # The sealed ones, by the sale's card.
        self._chat = 0
        self._guests: dict[bytes, str] = {}
        self._moving_in: set[str] = set()  # Those whose arrival was told in an earlier lobby.
        self._away: set[int] = set()
        self._told: set[Hashable] = set()
        self._changing_hands: set[int] = set()  # Their new holders have yet to connect.
        self._news_from = _last_move(session) if session.is_slow else None
        self.listen_to(session)

    def listen_to(self, session: Session) -> None:
        """Tell this session's news from now on. It must be at the same table."""
        self._session = session
        session.on_notice.append(self._on_notice)

    def carried_to(self, session: Session) -> "Feed":
        """Return the next table's feed. If this table was only a lobby, arrivals are old news."""
        feed = Feed(session, self.pace, self._wake)
        feed.notes = self.notes
        if self._referee.game is None:
            feed._moving_in = {*self._guests.values(), *self._moving_in}
        return feed

    @property
    def _referee(self) -> Referee:
        return self._session.referee

    @property
    def in_suspense(self) -> bool:
        """Whether the ending is being shown card by card, and another card is to come."""
        return self.next_card_at is not None

    @property
    def is_ending(self) -> bool:
        return self.in_suspense or self._turned > 0 or self.outcome is not None

    @property
    def face_up(self) -> tuple[int, ...]:
        """The seats whose valuations have been told."""
        shown = events.ValuationShown | events.Left
        return tuple(
            e.seat for e in self._history if isinstance(e, shown) and e.valuation is not None
        )

    @property
    def sealed_bid(self) -> Items | None:
        """The person's own sealed bid in the current sale, if they have made one."""
        state = self._referee.state
        return self._own_bids.get(state.turn.card) if state else None

    def seal(self, state: State, bid: Items) -> None:
        """Note the person's own sealed bid, which no entry tells until all are opened."""
        self._own_bids = {state.turn.card: bid}
        self.add(Message("You seal your bid of {items}.", items=bid), "faint")

    def add(self, text: Text, style: str = "", *, on_board: bool = False) -> None:
        """Add a note of news that the table's entries do not tell."""
        self._note(text, style, on_board=on_board)
        self._wake()

    def catch_up(self, view: View | None, guesses: Mapping[Colour, int]) -> None:
        """Add notes for whatever has happened at the table since the last call."""
        referee = self._referee
        if referee.status is Status.LOBBY:
            self._tell_lobby()
        if referee.status is Status.DEALING and self._session.jobs() and not self._is_alone:
            self._once("proving", Message("Proving the deal."), on_board=True)
        if (position := referee.position) and position.dealt:
            self._tell_deal(position, view)
            self._tell_events(position.state, view)
            self._tell_sealed_moves(position)
            self._tell_handovers()
            self._tell_departures(position.state)
            for key, news in _adjournment_news(referee).items():
                self._once(("adjourn", key), news, "warning")
        for author, line in referee.lobby.chat[self._chat :]:
            self._note(Message("<{name}> {line}", name=referee.name_of(author), line=line), "chat")
        self._chat = len(referee.lobby.chat)
        if not self.in_suspense:
            self._tell_outcome(view, guesses)

    def _on_notice(self, notice: Text) -> None:
        if self.outcome is None:
            self.add(notice, "warning")

    def _note(self, text: Text, style: str = "", *, on_board: bool = False) -> None:
        self.notes.append(Note(text, style, on_board))

    def _once(self, key: Hashable, text: Text, style: str = "", *, on_board: bool = False) -> None:
        """Add a note, unless one has already been added under this key."""
        if key not in self._told:
            self._told.add(key)
            self._note(text, style, on_board=on_board)

    def _tell_lobby(self) -> None:
        lobby = self._referee.lobby
        for guest in lobby.guests:
            name, (changes, ready) = guest.name, lobby.mark(guest.key)
            if name in self._moving_in:
                self._moving_in.remove(name)
                self._told.add(guest.key)
            if guest.bot:
                arrival = Message("{name} (a bot) sits down.", name=name)
                self._once(guest.key, arrival, "faint", on_board=True)
                continue
            self._once(guest.key, Message("{name} sits down.", name=name), "faint")
            if changes:
                is_ready = Message("{name} is ready.", name=name)
                mark = is_ready if ready else Message("{name} is not ready.", name=name)
                self._once((guest.key, changes), mark, on_board=True)
        guests = {guest.key: guest.name for guest in lobby.guests}
        for key in self._guests.keys() - guests.keys():
            self._note(Message("{name} has left the table.", name=self._guests[key]), "faint")
        self._guests = guests

    def _tell_deal(self, position: Position, view: View | None) -> None:
        seated = listed(
            Message("{name} ({colour})", name=name, colour=colour)
            for name, colour in zip(position.state.names, position.state.colours, strict=True)
        )
        self._once("seats", Message("Clockwise: {seated}.", seated=seated), on_board=True)
        code = Message(
            "The cards are dealt. Everyone should see the same check number: {code}.",
            code=position.code,
        )
        self._once("code", Message("The cards are dealt.") if self._is_alone else code, "faint")
        if (customs := self._referee.lobby.customs) != NO_CUSTOMS:
            self._once("customs", table_text.customs_summary(customs))
        for guest in position.seating.guests:
            if guest.bot and not self._is_alone:
                told = handovers.bot_and_owner(self._referee, guest)
                self._once(("owner", guest.key), told, "faint")
        if view:
            colour, worth = view.colour, narration.signed(view.valuation)
            secret = Message("Your secret: {colour} is worth {worth}.", colour=colour, worth=worth)
            self._once("secret", secret, "strong")

    @property
    def _is_alone(self) -> bool:
        """Whether this is a game against one's own bots."""
        return self._session.saved is not None and not self._session.saved.ticket.finds_its_host

    def _tell_events(self, state: State, view: View | None) -> None:
        history, told = state.history, len(self._history)
        if history[:told] != self._history:
            pairs = zip(history, self._history, strict=False)
            told = next((n for n, (a, b) in enumerate(pairs) if a != b), min(told, len(history)))
            self._note(Message("A late vote takes the game back a step."), "warning")
        shown = sum(isinstance(event, events.ValuationShown) for event in history[:told])
        pause_ends, self.next_card_at = self.next_card_at, None
        if pause_ends is not None and pause_ends <= clock.monotonic():
            self._turned, pause_ends = self._turned + 1, None
        for event in history[told:]:
            if isinstance(event, events.ValuationShown):
                self._once("ending", Message("== The cards are turned =="), "strong")
                shown += 1
                if shown > self._turned:
                    self.next_card_at = pause_ends or clock.monotonic() + self.pace
                    break
            if told == self._news_from:
                self._once("news", Message("== Since your last move =="), "strong")
            self._tell_event(state, event, view)
            told += 1
        self._history = history[:told]

    def _tell_event(self, state: State, event: events.Event, view: View | None) -> None:
        if isinstance(event, events.LotOffered):
            self._is_sealed_sale = state.rules.deck[event.card].sealed
        if isinstance(event, events.BidMade) and self._is_sealed_sale:
            who, items = narration.player(state, event.seat), event.items
            self._note(Message("{who} bids {items} (seal verified).", who=who, items=items))
        else:
            self.notes += notes_of(state, event, view)

    def _tell_sealed_moves(self, position: Position) -> None:
        step = position.step - (position.call is Call.REVEAL)
        for seat in sorted(self._referee.sealed):
            name = position.state.names[seat]
            if position.state.phase is Phase.GRIDS:
                text = Message("{name} has sealed a grid.", name=name)
            else:
                text = Message("{name} has sealed a bid.", name=name)
            self._once(("seal", step, seat), text, on_board=True)

    def _tell_handovers(self) -> None:
        referee, present = self._referee, self._session.present
        self._changing_hands |= {
            given.seat for given in referee.handovers.given.values() if given.id not in self._told
        }
        for entry_id, text in handovers.account(referee):
            self._once(entry_id, text, "strong")
        self._away -= self._changing_hands
        for seat, takeover in referee.handovers.holders().items():
            if takeover and referee.started.seating.keys[seat] in present:
                self._changing_hands.discard(seat)

    def _tell_departures(self, state: State) -> None:
        referee, names = self._referee, state.names
        for seat in referee.resigned - state.left:
            self._once(
                ("resign", seat), Message("{name} is resigning.", name=names[seat]), "warning"
            )
        for poll in referee.polls:
            for number, ballots in poll.rounds.items():
                for seat, motion in ballots.items():
                    text = _vote_text(names[seat], [names[dropped] for dropped in motion.drop])
                    self._once(("ballot", poll.position.step, number, seat), text, "warning")
        if self._session.online and referee.status is Status.PLAYING:
            away = set(self._session.away()) - self._changing_hands
            for seat in sorted(away - self._away):
                gone = Message("{name} is not connected.", name=names[seat])
                late = Message("The time is up for {who}.", who=names[seat])
                self._note(late if self._session.is_slow else gone, "warning")
            for seat in sorted(self._away - away - state.left - referee.resigned):
                self._note(Message("{name} is back.", name=names[seat]), "good")
            self._away = away

    def _tell_outcome(self, view: View | None, guesses: Mapping[Colour, int]) -> None:
        referee, log = self._referee, self._session.log_path
        if self.outcome or not (referee.wants_seeds or referee.status.is_final):
            return
        if (not referee.game and not referee.fouls) or self._awaits_proofs:
            return
        report = audit.report(referee)
        if report.state and report.result and "scores" not in self._told:
            self._told.add("scores")
            self._tell_scores(report.state, results.settled(report))
        if referee.status.is_final:
            story = story_of(report) if report.result else None
            looking_back = debrief.of_game(story, view, guesses) if story else None
            for line in debrief.in_sentences(looking_back) if looking_back else ():
                self._note(line, on_board=True)
            fair = report.verdict is audit.Verdict.FAIR
            self._note(results.verdict_line(report), "good" if fair else "warning")
            if referee.fouls:
                share = Message("Share your log with the others: the host may have hidden this.")
                self._note(share, "warning")
            if log:
                self._note(Message("The log is {path}", path=paths.shown(log)), on_board=True)
            told, status = tuple(results.lines(report)), report.verdict.exit_status
            self.outcome = Outcome(told, status, looking_back, len(self.notes))
            self._wake()  # A spectator may now move on.

    @property
    def _awaits_proofs(self) -> bool:
        """Whether proofs are still being checked, which an audit would do on the event loop."""
        return self._session.online and bool(self._session.jobs())

    def _tell_scores(self, state: State, result: Result) -> None:
        for line in ("", *results.scores(state, result)):
            self._note(line)
        if payments := results.payments(state, result):
            # Run together, so that the whole result of six sharks fits the smallest screen.
            self._note(Message("{payments}.", payments=clauses(payments)))
        for line in results.winners(state, result):
            self._note(line, "strong")


def _last_move(session: Session) -> int | None:
    """Return how many events the game had before this seat's latest decision, if it made one."""
    referee, own = session.referee, session.seat_number
    decisions = (each for each in reversed(referee.positions) if each.call.needs_decision)
    return next((len(p.state.history) for p in decisions if own in referee.entries_at(p)), None)


def _adjournment_news(referee: Referee) -> dict[object, Message]:
    """Return a line for each word said on adjourning, under a key by which to tell it once."""
    told: dict[object, Message] = {}
    agreeing: set[tuple[int, int]] = set()
    for round_number, word, seat in referee.adjournments.heard:
        name, key = referee.started.seating.guests[seat].name, (round_number, word)
        if word is Word.YES:
            if key not in told:
                told[key] = Message("{name} proposes to adjourn.", name=name)
            elif not referee.is_played_by_bot(referee.started.seating.guests[seat]):
                told[key, seat] = Message("{name} agrees to adjourn.", name=name)
            agreeing.add((round_number, seat))
        elif key in told:
            continue  # Seats repeat the word that closes a round.
        elif word is Word.NO and (round_number, seat) in agreeing:
            told[key] = Message("{name} would rather play on after all.", name=name)
        elif word is Word.NO:
            told[key] = Message("{name} wants to play on.", name=name)
        elif word is Word.STOP and (round_number, seat) in agreeing:
            told[key] = Message("The game is adjourned.")
        elif word is Word.RESUME:
            told[key] = Message("The adjourned game goes on.")
    return told


def notes_of(state: State, event: events.Event, view: View | None) -> Iterator[Note]:
    """Yield the line that tells an event of the game, and what a peek showed to this person."""
    is_heading = isinstance(event, events.RoundBegan | events.TurnBegan)
    style = "strong" if is_heading else "warning" if isinstance(event, events.Left) else ""
    yield Note(narration.tell(state, event), style)
    match event:
        case events.Peeked(seat, target) if view and seat == view.seat and target in view.peeked:
            colour, worth = state.colours[target], narration.signed(view.peeked[target])
            seen = Message(
                "Only you see it: {colour} is worth {worth}.", colour=colour, worth=worth
            )
            yield Note(seen, "strong")


def _vote_text(name: str, dropped: list[str]) -> Message:
    if dropped:
        return Message("{name} votes to drop {whom}.", name=name, whom=listed(dropped))
    return Message("{name} votes to keep everyone.", name=name)


class Tutor:
    """Explains each step and extension once, and remembers that from game to game."""

    def __init__(self) -> None:
        self._path = folders.folder() / "lessons"
        self._taught = set(folders.read_small(self._path).decode("ascii", "ignore").split())

    def introduction(self, rules: Rules) -> Text | None:
        """Explain the extensions in these rules that the person has not met in a lobby before."""
        new = [name for name in rules.extensions if self._is_new(f"lobby-{name}")]
        return sentences(*map(lessons.EXTENSIONS.get, new)) if new else None

    def lesson(self, state: State) -> Text | None:
        """Explain one thing that is new at this decision: the step, or else an extension."""
        if self._is_new(state.phase.value):
            return lessons.of_step(state)
        in_play = (name for name in _AS_THEY_ARE_MET if name in state.rules.extensions)
        return next((lessons.EXTENSIONS[name] for name in in_play if self._is_new(name)), None)

    def _is_new(self, topic: str) -> bool:
        """Return whether a topic has yet to be taught, and mark it as taught."""
        if topic in self._taught:
            return False
        self._taught.add(topic)
        with suppress(OSError):  # At worst, the lesson is given again.
            folders.write_whole(self._path, ("\n".join(sorted(self._taught)) + "\n").encode())
        return True
