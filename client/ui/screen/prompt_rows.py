"""The rows above the input line: what is asked, the picker, and what Enter would do."""

from collections.abc import Callable
from functools import partial

from carats.client.model import customs_text, status
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input import vocabulary
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen import boxes, coach, pickers
from carats.client.ui.screen.draft import Draft
from carats.client.ui.screen.input_line import InputLine
from carats.client.ui.screen.pickers import Menu, Picker
from carats.errors import CaratsError
from carats.messages import Message, Text, joined
from carats.view import View

_FEEDBACK_ROWS = 2
_REMARK_ROWS = 4  # A hint with a bluff besides needs these at 80 columns.
USUAL_ROWS = 2 + _FEEDBACK_ROWS
_HURRY_SECONDS = 10
_NOT_ON_MENU = ("say", "rules", "guess", "table", "auto", "hint", "seat")
_NOT_ON_LAST_MENU = ("say", "guess", "notebook", "page", "seat")
_FOR_SHARKS = ("stake", "ante")


class PromptRows:
    def __init__(
        self, interpreter: Interpreter, line: InputLine, enter: Callable[[], None]
    ) -> None:
        self._interpreter, self._line, self._enter = interpreter, line, enter
        self._picker: tuple[View, Picker] | None = None  # Kept for a step, since it has a focus.
        self._remark: tuple[object, Line] = (None, [])

    def remark(self, text: Text, style: str = "") -> None:
        """Say this in place of the preview, until the input line or the step changes."""
        self._remark = (self._moment(), lines.inset(text, style))

    def draft(self, text: str | None = None) -> Draft | None:
        """Of the input line, unless another is given. None unless a move is being asked for."""
        snapshot = self._interpreter.snapshot
        view, estimates = snapshot.deciding, snapshot.estimates
        if view is None or estimates is None or self._interpreter.question:
            return None
        text = self._line.text if text is None else text
        return Draft(view, estimates, text, self._line.pick, self._enter)

    def choose(self, line: str) -> None:
        """As if the line had been picked from a menu, and then entered."""
        self._line.pick(line)
        self._enter()

    def _consider(self, line: str) -> None:
        """A move takes two clicks, so that its worth can be read before it is played."""
        if self._line.text == line:
            self._enter()
        else:
            self._line.pick(line)

    def picker(self) -> Picker:
        snapshot = self._interpreter.snapshot
        view, estimates = snapshot.deciding, snapshot.estimates
        if question := self._interpreter.question:
            answers = [vocabulary.WORDS.no[0], vocabulary.WORDS.yes[0]]
            for action in self._interpreter.actions:
                if action.word in question.action.alternatives:
                    choices = [
                        f"{action.keyword[0]} {choice}" for choice in action.choices(snapshot)
                    ]
                    answers += choices or [action.keyword[0]]
            return Menu({answer: answer for answer in answers}, self.choose)
        if view is None or estimates is None:
            return self._menu(snapshot)
        if self._picker is None or self._picker[0] is not view:
            drafting = partial(Draft, view, estimates, pick=self._line.pick, enter=self._enter)
            self._picker = (view, pickers.for_move(drafting, self._consider))
        return self._picker[1]

    def _menu(self, snapshot: Snapshot) -> Menu:
        """The actions that apply; or, after an action and a space, what may follow it."""
        typed, usable = self._line.text, self._interpreter.actions
        action, _ = self._interpreter.action_in(typed)
        if action and action in usable and " " in typed and (choices := action.choices(snapshot)):
            return Menu(
                {f"{action.keyword[0]} {choice}": choice for choice in choices}, self.choose
            )
        left_out: tuple[str, ...] = _NOT_ON_LAST_MENU if snapshot.debrief else _NOT_ON_MENU
        if not (snapshot.table and "sharks" in snapshot.table.rules.extensions):
            left_out += _FOR_SHARKS
        words = [action.keyword[0] for action in usable if action.word not in left_out]
        return Menu({word: word for word in words}, self.choose)

    def rows(self, width: int, *, is_early: bool = False) -> list[Line]:
        """`is_early` if the board still shows the sale before this move's."""
        interpreter, typed = self._interpreter, self._line.text
        snapshot = interpreter.snapshot
        if is_early and not (typed or interpreter.question or snapshot.coaching):
            soon = lines.tinted(Message("You are next: any key goes on"), "call")
            end = _clock(snapshot)
            return [[*lines.rule(soon, width - lines.length(end)), *end]]
        is_called = snapshot.is_deciding or snapshot.lobby or snapshot.coaching
        style = "warning" if interpreter.question else "call" if is_called else ""
        feedback, is_sound = self._feedback(typed)
        end = _clock(snapshot)
        if is_sound:
            end += boxes.button(Message("Enter ▸"), self._enter, chosen=True)
        title = lines.rule(lines.tinted(interpreter.headline, style), width - lines.length(end) - 1)
        rows = [*coach.rows(snapshot, width), [*title, *end, ("edge", "─")]]
        if trouble := status.trouble(snapshot):
            rows += lines.paragraph(trouble, width, "warning")
        if len(completions := self._line.completions) > 1:
            words = {completion.text: completion.display_text for completion in completions}
            rows += Menu(words, self._line.pick).rows(typed, width)
        elif (
            self._line.is_picked
            or interpreter.question
            or is_called
            or snapshot.is_concluded
            or trouble
        ):
            rows += self.picker().rows(typed, width)
        most = _REMARK_ROWS if self._remark[1] else _FEEDBACK_ROWS
        return rows + lines.wrap(feedback, width, 3)[:most] if feedback else rows

    def _feedback(self, typed: str) -> tuple[Line, bool]:
        """What to say about the line, and whether Enter would carry it out."""
        preview, is_sound = self._preview(typed)
        if self._remark[0] == self._moment():
            return self._remark[1], is_sound
        self._remark = (None, [])
        return preview, is_sound

    def _preview(self, typed: str) -> tuple[Line, bool]:
        if self._interpreter.question:
            return [], False
        if not typed.strip():
            # A debrief needs the row, and its buttons say as much.
            tip = None if self._interpreter.snapshot.debrief else self._interpreter.tip
            return lines.inset(tip, "faint") if tip else [], False
        try:
            return [("good", " ✓ "), *lines.tinted(self._interpreter.preview(typed))], True
        except CaratsError as error:
            ends = self._interpreter.completions(typed)
            if ends and typed[-1].isalpha() and typed.lower() not in map(str.lower, ends):
                words = joined(", ", (end.split()[-1] for end in ends))
                return lines.inset(Message("Tab: {words}", words=words), "faint"), False
            return [("warning", " ✗ "), *lines.tinted(Message("{reason!c}.", reason=error))], False

    def _moment(self) -> object:
        return self._line.text, self._interpreter.snapshot.moment


def _clock(snapshot: Snapshot) -> Line:
    if (seconds := customs_text.seconds_left(snapshot)) is None:
        return []
    left = Message("{seconds} s left", seconds=seconds)
    return [*lines.inset(left, "warning" if seconds <= _HURRY_SECONDS else "strong"), ("", " ")]
