"""The rules of the step at hand, and what can be typed now."""

from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen.scrolling import ScrollingPage
from carats.messages import Message

_USAGE = 17


class HelpPage(ScrollingPage):
    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__(lambda: interpreter.snapshot)
        self._interpreter = interpreter

    def rows(self, width: int, height: int) -> list[Line]:
        snapshot = self._snapshot()
        rules = snapshot.table.rules if snapshot.table else None
        first, *others = lessons.for_help(rules, snapshot.state)
        rows = lines.paragraph(first, width, "lesson")
        for lesson in others:
            rows += lines.paragraph(lesson, width)
        rows.append(lines.rule(lines.tinted(Message("You can also type"), "strong"), width))
        for action in self._interpreter.actions:
            usage = lines.fit(lines.inset(action.usage, "typed"), _USAGE)
            rows.append(usage + lines.tinted(action.summary))
        if snapshot.is_dealt:
            rows += lines.paragraph(lessons.BOARD, width)
        return self._in_view(rows, width, height)
