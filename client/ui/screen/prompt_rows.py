"""The rows above the input line: what is asked, the picker, and what Enter would do."""

import math
import time

from carats.client.model import status
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input import vocabulary
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen import pickers
from carats.client.ui.screen.input_line import InputLine
from carats.client.ui.screen.pickers import Menu, Picker
from carats.errors import CaratsError
from carats.messages import Message, Text, joined
from carats.view import View

_FEEDBACK_ROWS = 2
_NOT_ON_MENU = ("say", "rules", "guess", "table", "auto", "hint")


class PromptRows:
    def __init__(self, interpreter: Interpreter, line: InputLine) -> None:
        self._interpreter, self._line = interpreter, line
        self._picker: tuple[View, Picker] | None = None  # Kept for a step, since it has a focus.
        self._remark: tuple[object, Line] = (None, [])

    def remark(self, text: Text, style: str = "") -> None:
        """Say this in place of the preview, until the input line or the step changes."""
        self._remark = (self._moment(), lines.inset(text, style))

    def picker(self) -> Picker:
        snapshot = self._interpreter.snapshot
        view, estimates = snapshot.deciding, snapshot.estimates
        if self._interpreter.question:
            return Menu({word: word for word in (vocabulary.WORDS.no[0], vocabulary.WORDS.yes[0])})
        if view is None or estimates is None:
            return self._menu(snapshot)
        if self._picker is None or self._picker[0] is not view:
            self._picker = (view, pickers.for_move(view, estimates))
        return self._picker[1]

    def _menu(self, snapshot: Snapshot) -> Menu:
        """The actions that apply; or, after an action and a space, what may follow it."""
        typed, usable = self._line.text, self._interpreter.actions
        action, _ = self._interpreter.action_in(typed)
        if action and action in usable and " " in typed and (choices := action.choices(snapshot)):
            return Menu({f"{action.word} {choice}": choice for choice in choices})
        return Menu({a.word: a.word for a in usable if a.word not in _NOT_ON_MENU})

    def rows(self, width: int) -> list[Line]:
        interpreter, typed = self._interpreter, self._line.text
        snapshot = interpreter.snapshot
        is_called = snapshot.is_deciding or snapshot.lobby
        style = "warning" if interpreter.question else "call" if is_called else ""
        rows = [lines.rule(lines.tinted(interpreter.headline, style), width, _clock(snapshot))]
        if trouble := status.trouble(snapshot):
            rows += lines.paragraph(trouble, width, "warning")
        if len(completions := self._line.completions) > 1:
            rows.append(Menu({c.text: c.display_text for c in completions}).line(typed, width))
        elif self._line.is_picked or interpreter.question or is_called or snapshot.is_concluded:
            rows.append(self.picker().line(typed, width))
        feedback = self._feedback(typed)
        return rows + lines.wrap(feedback, width, 3)[:_FEEDBACK_ROWS] if feedback else rows

    def _feedback(self, typed: str) -> Line:
        if self._remark[0] == self._moment():
            return self._remark[1]
        self._remark = (None, [])
        if self._interpreter.question:
            return []
        if not typed.strip():
            tip = self._interpreter.tip
            return lines.inset(tip, "faint") if tip else []
        try:
            return [("good", " ✓ "), *lines.tinted(self._interpreter.preview(typed))]
        except CaratsError as error:
            ends = self._interpreter.completions(typed)
            if ends and typed[-1].isalpha() and typed.lower() not in map(str.lower, ends):
                words = joined(", ", (end.split()[-1] for end in ends))
                return lines.inset(Message("Tab: {words}", words=words), "faint")
            return [("warning", " ✗ "), *lines.tinted(Message("{reason!c}.", reason=error))]

    def _moment(self) -> object:
        return self._line.text, self._interpreter.snapshot.moment


def _clock(snapshot: Snapshot) -> Text:
    if snapshot.deadline is None:
        return ""
    return Message("{seconds} s", seconds=max(0, math.ceil(snapshot.deadline - time.monotonic())))
