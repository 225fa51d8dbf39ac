"""Plays a table line by line, for screen readers, pipes and dumb terminals.

It is the plain counterpart of `screen.table_front`, and takes the same typed lines.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from carats.client.model import debrief, leaving_text, status, table_text
from carats.client.model.estimates import Estimates
from carats.client.model.snapshot import Snapshot
from carats.client.reports import review
from carats.client.reports.analysis import story_of
from carats.client.storage import paths
from carats.client.text import lessons, lines, typeset
from carats.client.text.typeset import indented
from carats.client.ui.input.interpreter import Interpreter, Page, Reply, Suggestion
from carats.client.ui.input.notation import card_label, write_move
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.items import Colour
from carats.messages import Message, Text, clauses, either, joined, listed, sentences
from carats.moves import Insure, Peek
from carats.narration import card_words, player, signed
from carats.protocol.audit import Report
from carats.state import Phase
from carats.view import View


class Plain:
    """Prints a table's news and reads the player's lines. Call `catch_up` at each change."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._changed = asyncio.Event()
        self._told = 0
        self._said: dict[str, object] = {}  # The last news of each kind, which is not repeated.

    @property
    def _snapshot(self) -> Snapshot:
        return self._interpreter.snapshot

    async def run(self) -> None:
        """Read and carry out lines until the input ends or the task is cancelled."""
        self.catch_up()
        piped = self._interpreter.is_scripted = not questions.can_ask()
        while (line := await questions.next_line()) is not None:
            if piped:
                await self._wait_for_the_turn_of(line)
                is_done = self._snapshot.is_at_rest and not self._awaits_input()
                if (is_done or self._snapshot.is_concluded) and not self._applies(line):
                    return
            await self._handle_line("" if self._stands_for_enter(line) else line)
        if piped:
            await self._wait_until(self._needs_no_more_input)

    def _stands_for_enter(self, line: str) -> bool:
        """Whether the line is an `auto` that counts as Enter, so that a script can pass a lobby."""
        snapshot = self._snapshot
        has_no_moves = not snapshot.is_dealt or snapshot.is_coach_waiting
        return line.strip().lower() == "auto" and has_no_moves

    def _needs_no_more_input(self) -> bool:
        """Whether to stop, now that a script has run out: the table cannot go on by itself."""
        snapshot = self._snapshot
        if snapshot.is_spectator:
            return snapshot.is_concluded
        if snapshot.customs.is_slow:
            return snapshot.is_at_rest
        if snapshot.adjournment.waits_for_answers and snapshot.is_online:
            return False
        must_start = snapshot.is_opener and not snapshot.starts_itself
        return bool(self._awaits_input() or must_start or status.trouble(snapshot))

    async def _wait_for_the_turn_of(self, line: str) -> None:
        """Wait until a script's next line can be carried out, or waiting would be in vain."""
        await self._wait_until(
            lambda: self._applies(line) or self._awaits_input() or self._snapshot.is_at_rest
        )

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        await asyncio.sleep(0)  # Let the controller see to the last line first.
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def _applies(self, line: str) -> bool:
        """Whether the line names an action that can be carried out now."""
        action, _ = self._interpreter.action_in(line)
        if action and action.word == "start":
            return self._snapshot.can_start_now
        return action in self._interpreter.actions

    def _awaits_input(self) -> bool:
        snapshot = self._snapshot
        unready = snapshot.must_get_ready and not snapshot.is_opener
        is_at_end = snapshot.is_concluded and not (
            snapshot.rematch.has_asked and snapshot.is_online
        )
        asking = snapshot.is_deciding or self._interpreter.question or is_at_end
        return bool(asking or snapshot.is_coach_waiting or unready or snapshot.can_start_now)

    async def _handle_line(self, line: str) -> None:
        try:
            await self._print_reply(self._interpreter.enter(line))
        except CaratsError as error:
            say(Message("Not done. {reason!c}.", reason=error))
            self._said.pop("asked", None)

    async def _print_reply(self, reply: Reply) -> None:
        snapshot = self._snapshot
        table, estimates = snapshot.table, snapshot.estimates
        match reply:
            case Page.HELP:
                say(*lessons.for_help(table.rules if table else None, snapshot.state))
                say(*(action.description for action in self._interpreter.actions))
            case Page.NOTEBOOK if estimates:
                say(*_describe_notebook(estimates))
            case Page.TABLE:
                if estimates:
                    say(*_describe_table(estimates), *_describe_holders(snapshot))
                else:
                    say(*_describe_lobby(snapshot))
                self._said.pop("asked", None)
                self._said.pop("details", None)
            case Page.DEBRIEF if snapshot.debrief:
                say(*debrief.in_sentences(snapshot.debrief))
                await say_par(snapshot.debrief, self._interpreter.sitting.report())
            case Page.REPLAY if snapshot.log:
                log = paths.in_command(snapshot.log)
                say(Message("To go through the game: carats replay {log}", log=log))
            case Suggestion(line, reason):
                say(Message("Hint: `{line}`. {reason}", line=line, reason=reason))
            case Message():
                say(reply)

    def catch_up(self) -> None:
        """Print whatever has changed at the table since the last call, and prompt if need be."""
        snapshot = self._snapshot
        customs = table_text.customs_terms(snapshot)
        has_new_customs = self._is_news("customs", customs)
        if snapshot.lobby and snapshot.table and self._is_news("lobby", snapshot.table.id):
            say(*_describe_lobby(snapshot))
            say(Message("`help` lists what you can type."))
            self._said.pop("asked", None)
        elif snapshot.lobby and customs and has_new_customs:
            say(customs)
        say(*(note.text for note in snapshot.notes[self._told :]))
        self._told = len(snapshot.notes)
        has_par = bool(snapshot.debrief and snapshot.debrief.review)
        if self._is_news("par", has_par) and has_par:
            say(Message("`debrief` also tells what the expert scores with your cards."))
        if self._is_news("trouble", trouble := status.trouble(snapshot)) and trouble:
            say(trouble)
        if (way_out := status.way_out(snapshot)) and self._is_news("way out", way_out):
            say(way_out)
        view, estimates = snapshot.deciding, snapshot.estimates
        if self._is_news("view", view) and view and estimates:
            say(*_describe_decision(view, estimates))
        if self._is_news("details", details := self._interpreter.details):
            say(*details)
        asked = self._interpreter.headline, view, snapshot.coaching
        if self._is_worth_saying() and self._is_news("asked", asked):
            if view and snapshot.rings_bell:
                self.ring()
            say(self._prompt(snapshot))
        self._changed.set()

    def ring(self) -> None:
        print(end="\a")

    def _prompt(self, snapshot: Snapshot) -> Text:
        if self._interpreter.question:
            return self._interpreter.headline
        tip = self._interpreter.tip if self._awaits_input() else None
        return sentences(status.call(snapshot), table_text.time_left(snapshot), tip)

    def _is_worth_saying(self) -> bool:
        """Whether to print the prompt. Waits for bots and automatic steps are too short for it."""
        snapshot = self._snapshot
        if snapshot.is_deciding and snapshot.customs.is_slow and snapshot.due is None:
            return snapshot.is_at_rest  # The deadline is known in a moment.
        if self._awaits_input() or (snapshot.lobby and not snapshot.is_solo):
            return True
        if snapshot.adjournment.is_adjourned:
            return False  # The history has said so.
        if snapshot.customs.is_slow:
            return snapshot.is_at_rest
        if snapshot.proofs.are_awaited and not snapshot.proofs.is_working:
            return not set(snapshot.awaited) <= set(snapshot.house_bots)
        return snapshot.needs_decision and not set(snapshot.awaited) <= set(snapshot.bots)

    def _is_news(self, kind: str, news: object) -> bool:
        """Record the latest value of this kind, and return whether it differs from the last."""
        old, self._said[kind] = self._said.get(kind), news
        return old != news


async def say_par(told: debrief.Debrief, report: Report) -> None:
    """Work out a player's par, which takes seconds, and print it."""
    if told.review and (story := story_of(report)):
        say(debrief.par_remark(None).text)
        if par := await asyncio.to_thread(review.par, story, told.review.seat):
            say(review.par_words(par))


def say(*told: Text) -> None:
    """Print each text on a line, without styles, in characters that the terminal can show."""
    for text in told:
        typeset.print_legibly(lines.bare(lines.tinted(text)))


# The table in sentences, since a screen reader cannot make sense of a grid


def _describe_lobby(snapshot: Snapshot) -> list[Text]:
    if snapshot.table is None:
        return []
    return [
        Message("Table '{name}':", name=snapshot.table.name),
        *map(lines.bare, table_text.guest_rows(snapshot, ready=Message("ready"))),
        *indented(table_text.lobby_terms(snapshot), " "),
        *(table_text.standings_lines(snapshot.standings) if snapshot.standings else ()),
    ]


def _describe_decision(view: View, estimates: Estimates) -> list[Message]:
    """List what the player needs to know for this move, as there is no board to glance at."""
    prices = clauses(joined(" ", [kind, estimates.price(kind)]) for kind in estimates.kinds)
    told = [Message("You hold {held}. Each is worth: {prices}.", held=view.holdings, prices=prices)]
    if view.state.phase is Phase.LOT:
        told += _describe_cards(view)
        if before := [move for move in view.legal_moves if isinstance(move, Peek | Insure)]:
            moves = (Message("`{move}`", move=write_move(move, view)) for move in before)
            told.append(Message("First, if you like: {moves}.", moves=joined(", ", moves)))
    elif view.state.phase in (Phase.CLOSE, Phase.OPTION):
        told += [
            Message("`{move}`: {effect}", move=write_move(m, view), effect=estimates.appraise(m))
            for m in view.legal_moves
        ]
    return told


def _describe_cards(view: View) -> list[Message]:
    cards = {card_label(view, card): card_words(view.state, card, view.seat) for card in view.hand}
    return [Message("Card {label}: {card}.", label=label, card=cards[label]) for label in cards]


def _describe_table(estimates: Estimates) -> list[Message]:
    state, view = estimates.state, estimates.view
    told = [Message("{progress}.", progress=table_text.progress(state))]
    told += [_describe_seat(estimates, seat) for seat in state.seats]
    bank = table_text.bank_terms(state)
    if "options" in state.rules.extensions:
        told.append(Message("{bank}; holds {bag}.", bank=bank, bag=state.bank))
    else:
        told.append(Message("{bank}.", bank=bank))
    if view:
        worth = signed(view.valuation)
        told.append(Message("Your {colour} is worth {worth}.", colour=view.colour, worth=worth))
        told += _describe_cards(view)
    return told


def _describe_holders(snapshot: Snapshot) -> list[Message]:
    """Say who now plays each seat that has changed hands."""
    names = snapshot.state.names if snapshot.state else ()
    return [
        Message("{name}'s seat: {holder}.", name=name, holder=holder)
        for seat, name in enumerate(names)
        if (holder := leaving_text.holder_of(snapshot, seat))
    ]


def _describe_seat(estimates: Estimates, seat: int) -> Message:
    state, turn = estimates.state, estimates.state.turn
    facts: list[object] = [state.colours[seat]]
    if side := table_text.side(state, seat, estimates.seat):
        facts.append(side)
    if seat in state.left:
        facts.append(Message("has quit"))
    if state.insurance[seat]:
        facts.append(Message("insurance {size}", size=state.insurance[seat]))
    if state.rules.open_screens or seat == estimates.seat:
        facts.append(Message("holds {items}", items=state.holdings[seat]))
    if seat == turn.seller and turn.card is not None:
        facts.append(Message("puts up {items}", items=turn.lot))
    facts += [Message("bids {items}", items=bid) for bidder, bid in turn.bids if bidder == seat]
    return Message("{who}: {facts}.", who=player(state, seat), facts=joined(", ", facts))


def _describe_notebook(estimates: Estimates) -> list[Message]:
    state = estimates.state
    told = [Message("An unseen colour can be {any}.", any=either(map(signed, estimates.unseen)))]
    tallies = table_text.tallies(state)
    for colour in state.colours:
        offered, taken = (
            listed(joined(" ", [player(state, s), n]) for s in state.seats if (n := t[s, colour]))
            for t in tallies
        )
        trade = Message("Offered by {offered}. Taken by {taken}.", offered=offered, taken=taken)
        told.append(sentences(_worth(colour, estimates), trade if estimates.has_tally else None))
    return told


def _worth(colour: Colour, estimates: Estimates) -> Message:
    if colour in estimates.known:
        return Message("{colour!c} is worth {worth}.", colour=colour, worth=estimates.price(colour))
    guess = estimates.guesses.get(colour)
    own = None if guess is None else Message("You guess {guess}.", guess=signed(guess))
    if not estimates.are_shown:
        return sentences(Message("{colour!c} is unseen.", colour=colour), own)
    reading = replace(estimates, guesses={}).price(colour)
    return sentences(Message("{colour!c} looks like {worth}.", colour=colour, worth=reading), own)
