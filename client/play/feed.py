"""The history of a controller: the game, the chat, and who came and went."""

from collections.abc import Hashable
from typing import NamedTuple

from carats import events, narration
from carats.client.session.session import Session
from carats.client.storage import paths
from carats.client.text import results
from carats.client.text.typeset import listed
from carats.messages import Message, Text, joined
from carats.protocol import audit
from carats.protocol.table.position import Call, Position
from carats.protocol.table.referee import Status
from carats.scoring import Result
from carats.state import Phase, State
from carats.view import View


class Note(NamedTuple):
    text: str
    style: str = ""
    on_board: bool = False  # The full screen shows this elsewhere, so only `plain` tells it.


class Feed:
    """Tells one table, into a list of notes that the next table may carry on."""

    def __init__(self, session: Session, notes: list[Note]) -> None:
        self.notes = notes
        self.turned = 0  # How many valuations the ending has turned so far.
        self.in_suspense = False  # Whether the next one waits for `turned` to go up.
        self.concluded = False
        self._session, self._referee = session, session.referee
        self._history: tuple[events.Event, ...] = ()
        self._sealed = False
        self._chat = 0
        self._guests: dict[bytes, str] = {}
        self._away: set[int] = set()
        self._told: set[Hashable] = set()

    @property
    def is_ending(self) -> bool:
        return self.in_suspense or self.turned > 0 or self.concluded

    def add(self, text: Text, style: str = "", *, on_board: bool = False) -> None:
        self.notes.append(Note(str(text), style, on_board))

    def catch_up(self, view: View | None) -> None:
        referee = self._referee = self._session.referee
        if referee.status is Status.LOBBY:
            self._tell_lobby()
        if (position := referee.position) and position.dealt:
            self._tell_deal(position, view)
            self._tell_events(position.state, view)
            self._tell_seals(position)
            self._tell_departures(position.state)
        for author, line in referee.lobby.chat[self._chat :]:
            self.add(f"<{referee.name_of(author)}> {line}", "chat")
        self._chat = len(referee.lobby.chat)
        if not self.in_suspense:
            self._tell_outcome()

    def _once(self, key: Hashable, text: str, style: str = "", *, on_board: bool = False) -> None:
        if key not in self._told:
            self._told.add(key)
            self.add(text, style, on_board=on_board)

    def _tell_lobby(self) -> None:
        lobby = self._referee.lobby
        for guest in lobby.guests:
            who = f"{guest.name}{' (a bot)' * guest.bot}"
            self._once(guest.key, f"{who} sits down.", "faint", on_board=guest.bot)
            changes, ready = lobby.mark(guest.key)
            if changes and not guest.bot:
                mark = f"{guest.name} is {'ready' if ready else 'not ready'}."
                self._once((guest.key, changes), mark, on_board=True)
        guests = {guest.key: guest.name for guest in lobby.guests}
        for key in self._guests.keys() - guests.keys():
            self.add(f"{self._guests[key]} has left the table.", "faint")
        self._guests = guests

    def _tell_deal(self, position: Position, view: View | None) -> None:
        state = position.state
        seated = listed(f"{state.names[seat]} ({state.colours[seat]})" for seat in state.seats)
        self._once("seats", f"Clockwise: {seated}.", on_board=True)
        code = f"The cards are dealt. Everyone should see the same table code: {position.code}."
        self._once("code", code, "faint")
        if view:
            secret = f"Your secret: {view.colour} is worth {narration.signed(view.valuation)}."
            self._once("secret", secret, "strong")

    def _tell_events(self, state: State, view: View | None) -> None:
        history, told = state.history, len(self._history)
        if history[:told] != self._history:
            pairs = zip(history, self._history, strict=False)
            told = next((n for n, (a, b) in enumerate(pairs) if a != b), min(told, len(history)))
            self.add("A late vote takes the game back a step.", "warning")
        shown = sum(isinstance(event, events.ValuationShown) for event in history[:told])
        self.in_suspense = False
        for event in history[told:]:
            if isinstance(event, events.ValuationShown):
                self._once("ending", "== The cards are turned ==", "strong")
                shown += 1
                if shown > self.turned:
                    self.in_suspense = True
                    break
            self._tell(state, event, view)
            told += 1
        self._history = history[:told]

    def _tell(self, state: State, event: events.Event, view: View | None) -> None:
        text = narration.tell(state, event)
        match event:
            case events.RoundBegan() | events.TurnBegan():
                self.add(text, "strong")
            case events.LotOffered(card=card):
                self._sealed = state.rules.deck[card].sealed
                self.add(text)
            case events.BidMade(seat, items) if self._sealed:
                who = narration.player(state, seat)
                self.add(Message("{who} bids {items} (seal verified).", who=who, items=items))
            case events.Peeked(seat, target) if (
                view and seat == view.seat and target in view.peeked
            ):
                worth = narration.signed(view.peeked[target])
                self.add(text)
                self.add(f"Only you see it: {state.colours[target]} is worth {worth}.", "strong")
            case _:
                self.add(text, "warning" if isinstance(event, events.Left) else "")

    def _tell_seals(self, position: Position) -> None:
        what = "grid" if position.state.phase is Phase.GRIDS else "bid"
        step = position.step - (position.call is Call.REVEAL)
        for seat in sorted(self._referee.sealed):
            text = f"{position.state.names[seat]} has sealed a {what}."
            self._once(("seal", step, seat), text, on_board=True)

    def _tell_departures(self, state: State) -> None:
        referee, names = self._referee, state.names
        for seat in referee.resigned - state.left:
            self._once(("resign", seat), f"{names[seat]} is resigning.", "warning")
        for poll in referee.polls:
            for number, ballots in poll.rounds.items():
                for seat, motion in ballots.items():
                    whom = listed(names[dropped] for dropped in motion.drop)
                    vote = f"drop {whom}" if motion.drop else "keep everyone"
                    text = f"{names[seat]} votes to {vote}."
                    self._once(("ballot", poll.position.step, number, seat), text, "warning")
        if self._session.online and referee.status is Status.PLAYING:
            away = set(self._session.away())
            for seat in sorted(away - self._away):
                self.add(f"{names[seat]} is not connected.", "warning")
            for seat in sorted(self._away - away - state.left - referee.resigned):
                self.add(f"{names[seat]} is back.", "good")
            self._away = away

    def _tell_outcome(self) -> None:
        referee, log = self._referee, self._session.log_path
        if self.concluded or not (referee.wants_seeds or referee.status.is_final):
            return
        if not referee.seating and not referee.fouls:
            return
        report = audit.report(referee)
        if report.state and report.result and "scores" not in self._told:
            self._told.add("scores")
            self._tell_scores(report.state, report.result)
        if referee.status.is_final:
            self.concluded = True
            fair = report.verdict is audit.Verdict.FAIR
            self.add(results.verdict_line(report), "good" if fair else "warning")
            if log:
                self.add(f"The log is {paths.shown(log)}", "faint")

    def _tell_scores(self, state: State, result: Result) -> None:
        for line in ("", *results.scores(state, result)):
            self.add(line)
        if payments := results.payments(state, result):
            # Run together, so that the whole result of six sharks fits the smallest screen.
            self.add(Message("{payments}.", payments=joined("; ", payments)))
        for line in results.winners(state, result):
            self.add(line, "strong")
