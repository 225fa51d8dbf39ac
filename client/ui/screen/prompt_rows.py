"""The rows around the input line: what is asked, the picker, and what Enter would do."""

import math
import time

from carats.client.model import status
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input.actions import Page
from carats.client.ui.input.interpreter import Interpreter, sentence
from carats.client.ui.screen import pickers
from carats.client.ui.screen.pickers import Menu, Picker
from carats.errors import CaratsError

_FEEDBACK_ROWS = 2
_NOT_ON_MENU = ("say", "rules", "guess", "table", "auto", "hint")


class PromptRows:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._controller = interpreter, interpreter.controller
        self._picker: tuple[object, Picker | None] = (None, None)
        self._remark: tuple[object, Line] = (None, [])
        self._ends: list[str] = []  # The completions that Tab is going round.

    def remark(self, text: str, style: str, typed: str) -> None:
        """Say this in place of the preview, until the input line or the step changes."""
        self._remark = (self._moment(typed), lines.inset(text, style))

    def picker(self, typed: str) -> Picker:
        view, estimates = self._controller.deciding, self._controller.estimates
        if self._interpreter.question:
            return Menu({"no": "no", "yes": "yes"})
        if view is None or estimates is None:
            return self._menu(typed)
        if self._picker[0] is not view or self._picker[1] is None:
            picker = pickers.for_move(view, estimates)
            self._picker = (view, picker)
            return picker
        return self._picker[1]

    def _menu(self, typed: str) -> Menu:
        """The orders that apply; or, after an order and a space, what may follow it."""
        order, _ = self._interpreter.order_in(typed)
        if order and " " in typed and order.applies(self._controller):
            choices = {
                f"{order.word} {choice}": choice for choice in order.choices(self._controller)
            }
            if choices:
                return Menu(choices)
        words = [order.word for order in self._interpreter.orders if order.word not in _NOT_ON_MENU]
        return Menu({word: word for word in words})

    def complete(self, typed: str) -> str:
        """The line after Tab. Further presses go round the other completions."""
        if len(self._ends) > 1 and typed in self._ends:
            return self._ends[(self._ends.index(typed) + 1) % len(self._ends)]
        self._ends = self._interpreter.completions(typed)
        return self._ends[0] if self._ends else typed

    def rows(self, typed: str, width: int, *, picking: bool) -> list[Line]:
        controller, interpreter = self._controller, self._interpreter
        style = (
            "warning"
            if interpreter.question
            else "call"
            if controller.deciding or controller.in_lobby
            else ""
        )
        rows = [lines.rule(lines.tinted(interpreter.headline, style), width, self._clock())]
        if trouble := status.trouble(controller):
            rows += lines.paragraph(trouble, width, "warning")
        if typed not in self._ends:
            self._ends = []
        if len(self._ends) > 1:
            rows.append(Menu({end: end.split()[-1] for end in self._ends}).line(typed, width))
        elif (
            picking
            or interpreter.question
            or controller.deciding
            or controller.in_lobby
            or controller.journal.concluded
        ):
            rows.append(self.picker(typed).line(typed, width))
        feedback = self._feedback(typed)
        return rows + lines.wrap(feedback, width, 3)[:_FEEDBACK_ROWS] if feedback else rows

    def _clock(self) -> str:
        deadline = self._controller.deadline
        return "" if deadline is None else f"{max(0, math.ceil(deadline - time.monotonic()))} s"

    def _feedback(self, typed: str) -> Line:
        if self._remark[0] == self._moment(typed):
            return self._remark[1]
        self._remark = (None, [])
        if self._interpreter.question:
            return []
        if not typed.strip():
            tip = self._interpreter.tip
            return lines.tinted(f" {tip}", "faint") if tip else []
        try:
            return [("good", " ✓ "), *lines.tinted(self._interpreter.preview(typed))]
        except CaratsError as error:
            ends = self._interpreter.completions(typed)
            if ends and typed[-1].isalpha() and typed.lower() not in map(str.lower, ends):
                return [("faint", f" Tab: {', '.join(end.split()[-1] for end in ends)}")]
            return [("warning", " ✗ "), *lines.tinted(sentence(error))]

    def _moment(self, typed: str) -> object:
        referee = self._controller.referee
        return typed, referee.position.prev if referee.position else len(referee.entries)

    def toolbar(self, typed: str, width: int, page: Page) -> Line:
        """The keys that work now, the most useful first, for as far as the row goes."""
        applies = {order.word for order in self._interpreter.orders}
        keys = [
            ("Esc", "table", page is not Page.TABLE),
            ("Esc", "clear", page is Page.TABLE and bool(typed)),
            ("^R", "rematch", "rematch" in applies),
            ("←→↑↓", self.picker(typed).legend, True),
            ("^T", "hint", "hint" in applies),
            ("^N", "notebook", "notebook" in applies),
            ("?", "help", True),
            ("^C", "leave", True),
            ("PgUp", "history", page is Page.TABLE),
            ("Tab", "complete", True),
            ("say", "chat", "say" in applies),
        ]
        parts = [[("key", f" {key}"), ("bar", f" {what} ")] for key, what, works in keys if works]
        while sum(map(lines.length, parts)) > width:
            parts.pop()
        return lines.fit([span for part in parts for span in part], width, ("bar", " "))
