"""Turns a typed line into a move or an action, in the same way for both fronts.

The `Interpreter` also asks for confirmation, previews a line and completes it. It is given its
actions (see `table_actions`), so that a page which imports it does not import a session.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum
from typing import Any, NamedTuple, Protocol, Self

from carats import numerals
from carats.client.model import leaving_text, status
from carats.client.model.snapshot import Snapshot
from carats.client.text import keywords
from carats.client.text.keywords import Keyword, begins
from carats.client.ui.input import notation
from carats.client.ui.input.notation import WORDS, NotUnderstood
from carats.errors import CaratsError, unknown
from carats.items import GOLD, Items
from carats.messages import ENGLISH, Message, Text, joined, speaking
from carats.moves import Bid, Claim, Move, Offer, Rate
from carats.protocol.audit import Report
from carats.protocol.wire import codes
from carats.protocol.wire.text import folded, without_stray_marks
from carats.state import Phase
from carats.view import View

LONGEST_LINE = 400

_ON_EMPTY_LINE = ("start", "next", "ready")
_TIPS_AFTER_GAME = {
    "rematch": Message("`rematch` plays again"),
    "replay": Message("`replay` or `browser` shows all"),
    "quit": Message("`quit` leaves"),
}


class Sitting(Protocol):
    """A person's time at a table, as a front sees it: a `Controller` or a `LocalGame`."""

    on_change: list[Callable[[], None]]
    on_turn: list[Callable[[], None]]
    on_alarm: list[Callable[[], None]]

    @property
    def snapshot(self) -> Snapshot: ...
    def report(self) -> Report: ...
    def play(self, move: Move, /) -> None: ...
    def wake(self) -> None: ...
    def leave(self) -> None: ...


class Page(Enum):
    HELP = "help"
    NOTEBOOK = "notebook"
    TABLE = "table"
    REPLAY = "replay"
    DEBRIEF = "debrief"


class Suggestion(NamedTuple):
    line: str  # As it would be typed.
    reason: Text


Reply = Message | Page | Suggestion | None


@dataclass(frozen=True)
class Action:
    """A word that can be typed at a table, other than a move.

    It decorates the function that does the work, which gets the game and a `Request`. An action
    with no function opens the `Page` of its name.
    """

    word: str
    summary: Message
    argument: Message | None = None  # What may follow the word, as the help shows it.
    _: KW_ONLY
    when: Callable[[Snapshot], object] = lambda now: True  # The action's only guard.
    choices: Callable[[Snapshot], Sequence[str]] = lambda now: ()
    alternatives: tuple[str, ...] = ()  # The actions that may be typed in answer to its question.
    confirmations: tuple[str, ...] = ()  # The actions whose words stand for a yes.
    run: Callable[[Any, "Request"], Reply] = lambda game, request: Page(request.action.word)

    def __call__(self, run: Callable[[Any, "Request"], Reply]) -> Self:
        return replace(self, run=run)

    @property
    def keyword(self) -> Keyword:
        """The word in the player's language. `word` itself is the action's name in the code."""
        return Keyword(self.word)

    @property
    def usage(self) -> Message:
        return joined(" ", filter(None, (self.keyword[0], self.argument)))

    @property
    def description(self) -> Message:
        return Message("`{usage}`: {summary}.", usage=self.usage, summary=self.summary)


@dataclass
class Request:
    """An action that was typed, with the rest of its line, and any question that it has asked."""

    action: Action
    rest: str
    question: Message | None = None
    details: Sequence[Text] = ()  # What the person should read before they answer.

    def confirm(self, question: Message, details: Sequence[Text] = ()) -> bool:
        """Return whether the person has agreed to something that cannot be undone.

        The first call asks, and returns False. After a yes the action is run again with this same
        request, and the yes counts only if the question is still the same.
        """
        if self.question is None:
            self.question, self.details = question, details
            return False
        if question != self.question:
            raise CaratsError(
                Message("the table has changed since you were asked, so nothing was done")
            )
        return True


def _as_typed(line: str) -> str:
    """Clean a line of what a paste may bring: invisible marks, and odd spaces after a word."""
    return " ".join(without_stray_marks(line).split(maxsplit=1)).strip()


def seat_code_in(line: str) -> str:
    """Return the seat code in a line, which may be a whole pasted `carats join` command."""
    _, is_command, after = line.partition("--seat")
    return "".join(after.lstrip("=").split()[:1]) if is_command else line


def _why_withheld(word: str, now: Snapshot) -> Message | None:
    """Return why the table's customs rule an action out, if they do."""
    if word == "hint" and not now.has_hints:
        return Message("this table plays without hints. `auto` moves by what you have seen")
    if word == "notebook" and now.is_dealt and not now.has_notebook:
        return Message("this table plays without the notebook")
    return None


def _is_completion_of(whole: str, typed: str) -> bool:
    return keywords.begins(folded(typed) + " " * typed.endswith(" "), folded(whole))


class Interpreter:
    def __init__(self, sitting: Sitting, actions: Sequence[Action]) -> None:
        self.sitting = sitting
        self._actions = {action.word: action for action in actions}
        self.question: Request | None = None  # An action that waits for a yes.
        # A script's line that is a move in English is that move, whatever else it could mean.
        self.is_scripted = False

    @property
    def snapshot(self) -> Snapshot:
        return self.sitting.snapshot

    @property
    def actions(self) -> list[Action]:
        """The actions that can be used now."""
        now = self.snapshot
        return [action for action in self._actions.values() if action.when(now)]

    @property
    def headline(self) -> Message:
        if asked := self.question:
            return Message("{question} `yes` or `no`", question=asked.question)
        return status.headline(self.snapshot)

    @property
    def details(self) -> Sequence[Text]:
        """The lines under the headline: what a yes would cost, or a seat code to pass on."""
        if self.question:
            return self.question.details
        return leaving_text.how_to_take(self.snapshot.handovers.invitation)

    @property
    def tip(self) -> Message | None:
        """A line of advice on what to type now, if there is any."""
        now = self.snapshot
        if now.coaching and now.coaching.move and now.view:
            line = notation.write_move(now.coaching.move, now.view)
            return Message("Type `{line}` and press Enter, or try a move of your own.", line=line)
        if not now.is_concluded:
            return status.tip(now)
        tips = filter(None, (_TIPS_AFTER_GAME.get(action.word) for action in self.actions))
        return Message("{tips}.", tips=joined(", ", tips))

    def action_in(self, line: str) -> tuple[Action | None, str]:
        """Return the action that a line names, even if it does not apply, and the line's rest."""
        word, _, rest = _as_typed(line).removeprefix("/").partition(" ")
        if not word:
            return next((each for each in self.actions if each.word in _ON_EMPTY_LINE), None), ""
        word = folded(word)
        action = self._actions.get(WORDS.action_aliases.get(word, word))
        if action is None and not (self.is_scripted and self._names_seat_in_english(line)):
            action = next((each for each in self._actions.values() if word in each.keyword), None)
        if (
            action is None
            and self.snapshot.is_spectator
            and codes.resembles_seat_code(seat_code_in(line))
        ):
            return self._actions["seat"], _as_typed(line)
        return action, rest.strip()

    def _names_seat_in_english(self, line: str) -> bool:
        """Whether the line names a player, who may be called like an action, as Aide is."""
        with speaking(ENGLISH), suppress(CaratsError):
            if state := self.snapshot.state:
                notation.read_seat(line, state)
                return True
        return False

    def _parse_move(self, line: str, view: View) -> Move:
        if self.is_scripted:
            with speaking(ENGLISH), suppress(CaratsError):
                return notation.read_move(line, view)
        return notation.read_move(line, view)

    def enter(self, line: str) -> Reply:
        """Do what the line says. Raises `CaratsError`, with the reason, if nothing was done."""
        try:
            if len(line) > LONGEST_LINE:
                raise CaratsError(
                    Message("a line has at most {most} characters", most=LONGEST_LINE)
                )
            return self._answer(self.question, line) if self.question else self._execute_line(line)
        finally:
            self.sitting.wake()

    def cancel_question(self) -> None:
        self.question = None

    def interrupt(self) -> None:
        """Handle Ctrl-C as `quit`. If leaving needs a yes, a second Ctrl-C gives it."""
        asked, self.question = self.question, None
        if asked and asked.action.word == "quit":
            self.sitting.leave()
        else:
            self.enter("quit")

    def preview(self, line: str) -> Message:
        """Say what Enter would do. Raises `CaratsError` as `enter` would for a move."""
        action, _ = self.action_in(line)
        if action:
            self._require_available(action)
            return action.description
        now = self.snapshot
        if now.deciding is None or now.estimates is None or len(line) > LONGEST_LINE:
            raise CaratsError(self._explain_no_move(line))
        return now.estimates.appraise(notation.read_move(line, now.deciding))

    def completions(self, line: str) -> list[str]:
        """Return the lines that begin with this one, and lead to something possible now."""
        if self.question:
            return [word for word in (WORDS.yes[0], WORDS.no[0]) if _is_completion_of(word, line)]
        now = self.snapshot
        view = now.deciding
        found = for_move(line, view) if view and len(line) < LONGEST_LINE else []
        for action in self.actions:
            ends = [f" {choice}" for choice in action.choices(now)] if " " in line else [""]
            word = action.keyword[0]
            found += [word + end for end in ends if _is_completion_of(word + end, line)]
        return found

    def _execute_line(self, line: str) -> Reply:
        action, rest = self.action_in(line)
        if action:
            reply = self._run(request := Request(action, rest))
            self.question = request if request.question else None
            return reply
        if line.strip():
            if (view := self.snapshot.deciding) is None:
                raise CaratsError(self._explain_no_move(line))
            self.sitting.play(self._parse_move(line, view))
        return None

    def _answer(self, question: Request, line: str) -> Reply:
        self.question = None
        other, _ = self.action_in(line)
        if other and other.word in question.action.alternatives:
            return self._execute_line(line)
        confirms = other is not None and other.word in question.action.confirmations
        if not confirms and folded(line.strip()) not in WORDS.yes:
            return Message("Nothing was done.")
        return self._run(question)

    def _run(self, request: Request) -> Reply:
        self._require_available(request.action)
        return request.action.run(self.sitting, request)

    def _require_available(self, action: Action) -> None:
        if not action.when(self.snapshot):
            raise CaratsError(
                _why_withheld(action.word, self.snapshot)
                or Message(
                    "you cannot use `{word}` now; `help` lists what you can", word=action.keyword
                )
            )

    def _explain_no_move(self, line: str) -> Message:
        now = self.snapshot
        if now.is_coach_waiting:
            return Message("there is no move to make yet. Enter on an empty line goes on")
        if now.view is None or now.is_ending:
            words = (action.keyword[0] for action in self.actions)
            return unknown(Message("unknown word"), "".join(line.split()[:1]), words)
        if now.is_online:
            return Message("it is not your move. To chat, begin with `say`")
        return Message("the host is out of reach. To chat, begin with `say`")


_LAST_WORD = re.compile(r"[^\W\d_]*$")
_COUNT = re.compile(rf"(?<!{WORDS.card.english[0]})(?<!\d)(\d{{1,2}}) *$")  # Not the 1 of `c1`.


def for_move(text: str, view: View) -> list[str]:
    """Complete a typed move: return the whole lines that are legal moves, or begin one."""
    text = text.lower()
    # All the lots that one card allows begin alike.
    moves = {m.card if isinstance(m, Offer) else m: m for m in view.legal_moves}
    whole = dict.fromkeys(_typed_start_of_move(move, view) for move in moves.values())
    found = [words for words in whole if words and begins(text.lstrip(), words)]
    before = _LAST_WORD.sub("", text, 1)
    try:
        colours = _colour_completions(before, view)
    except NotUnderstood:
        colours = []
    gap = " " if before[-1:].strip() else ""
    return found + [before + gap + c for c in colours if begins(text[len(before) :], c)]


def _typed_start_of_move(move: Move, view: View) -> str:
    if isinstance(move, Offer):
        return notation.card_label(view, move.card)
    return "" if isinstance(move, Bid | Claim | Rate) else notation.write_move(move, view)


def _colour_completions(before: str, view: View) -> list[str]:
    state = view.state
    if state.phase is Phase.GRIDS:
        ranked = notation.read_grid(before, state)
        return [notation.write_colour(colour) for colour in state.colours if colour not in ranked]
    counted = _COUNT.search(before)
    count, before = (
        (numerals.whole(counted[1]), before[: counted.start()]) if counted else (1, before)
    )
    card = notation.read_lot(before, view)[0] if state.phase is Phase.LOT else None
    so_far = notation.read_bundle(before, view)
    bundles = {_items_of_move(move, card) for move in view.legal_moves}
    wider = {kind: so_far.plus(Items.of([kind] * count)) for kind in (*state.colours, GOLD)}
    return [
        notation.write_colour(kind, count)
        for kind, items in wider.items()
        if any(bundle and bundle.covers(items) for bundle in bundles)
    ]


def _items_of_move(move: Move, card: int | None) -> Items | None:
    match move:
        case Offer() if card in (None, move.card):
            return move.lot
        case Bid(items) | Claim(items):
            return items
    return None
