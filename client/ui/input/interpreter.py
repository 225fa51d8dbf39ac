"""From a typed line to a move or an order, the same for both fronts."""

from typing import NamedTuple

from carats.client.model import status
from carats.client.play.controller import Controller
from carats.client.ui.input import completion, lobby_actions, notation, table_actions
from carats.client.ui.input.actions import Action, Reply
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.protocol.wire.text import folded, printable, without_stray_marks

LONGEST_LINE = 400

_ORDERS = {order.word: order for order in (*lobby_actions.ACTIONS, *table_actions.ACTIONS)}
_ALIASES = {"?": "help", "exit": "quit", "chat": "say", "notes": "notebook", "html": "page"}
_BY_ENTER = ("start", "ready")
_AFTERWARDS = {
    "rematch": "`rematch` plays again",
    "replay": "`replay` shows all",
    "page": "`page` saves HTML",
    "quit": "`quit` ends",
}


class Question(NamedTuple):
    text: str
    order: Action
    rest: str


def sentence(error: CaratsError) -> str:
    text = printable(error)
    return f"{text[:1].upper()}{text[1:]}."


def _as_typed(line: str) -> str:
    """A paste may bring invisible marks, and another kind of space after the first word."""
    return " ".join(without_stray_marks(line).split(maxsplit=1)).strip()


def _continues(whole: str, typed: str) -> bool:
    return folded(whole).startswith(folded(typed) + " " * typed.endswith(" "))


class Interpreter:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.question: Question | None = None  # An order that waits for a yes.

    @property
    def orders(self) -> list[Action]:
        return [order for order in _ORDERS.values() if order.applies(self.controller)]

    @property
    def headline(self) -> str:
        return (
            f"{self.question.text} `yes` or `no`"
            if self.question
            else status.headline(self.controller)
        )

    @property
    def tip(self) -> str:
        if not self.controller.journal.concluded:
            return status.tip(self.controller)
        offers = (_AFTERWARDS[order.word] for order in self.orders if order.word in _AFTERWARDS)
        return f"{', '.join(offers)}."

    def order_in(self, line: str) -> tuple[Action | None, str]:
        """The order that a line names, whether or not it applies now, and the rest of the line."""
        word, _, rest = _as_typed(line).removeprefix("/").partition(" ")
        if not word:
            return next((order for order in self.orders if order.word in _BY_ENTER), None), ""
        return _ORDERS.get(
            _ALIASES.get(word, _ALIASES.get(folded(word), folded(word)))
        ), rest.strip()

    def enter(self, line: str) -> Reply:
        """Do what the line says. Raises `CaratsError`, with the reason, if nothing was done."""
        try:
            if len(line) > LONGEST_LINE:
                raise CaratsError(f"a line has at most {LONGEST_LINE} characters")
            return self._answer(self.question, line) if self.question else self._obey(line)
        finally:
            self.controller.stir()

    def interrupt(self) -> None:
        """Ctrl-C. If leaving needs a yes, a second one gives it."""
        asked, self.question = self.question, None
        if asked and asked.order.word == "quit":
            self.controller.leave()
        else:
            self.enter("quit")

    def preview(self, line: str) -> str:
        """What Enter would do. Raises `CaratsError` as `enter` would for a move."""
        order, _ = self.order_in(line)
        view, estimates = self.controller.deciding, self.controller.estimates
        if order:
            self._check(order)
            return f"`{order.usage}`: {order.summary}."
        if view is None or estimates is None or len(line) > LONGEST_LINE:
            raise self._not_understood(line)
        return estimates.appraise(notation.read_move(line, view))

    def completions(self, line: str) -> list[str]:
        """Whole lines that begin with this one, and lead to something that can be done now."""
        if self.question:
            return [word for word in ("yes", "no") if word.startswith(line.lower())]
        view = self.controller.deciding
        found = completion.for_move(line, view) if view and len(line) < LONGEST_LINE else []
        for order in self.orders:
            ends = (
                [f" {choice}" for choice in order.choices(self.controller)] if " " in line else [""]
            )
            found += [order.word + e for e in ends if _continues(order.word + e, line)]
        return found

    def _obey(self, line: str) -> Reply:
        order, rest = self.order_in(line)
        if order:
            self._check(order)
            if text := order.question(self.controller, rest):
                self.question = Question(text, order, rest)
                return None
            return order.run(self.controller, rest)
        if line.strip():
            if (view := self.controller.deciding) is None:
                raise self._not_understood(line)
            self.controller.play(notation.read_move(line, view))
        return None

    def _answer(self, question: Question, line: str) -> Reply:
        self.question = None
        if folded(line.strip()) not in notation.YES:
            return "Nothing was done."
        self._check(question.order)
        if question.order.question(self.controller, question.rest) not in (question.text, None):
            raise CaratsError("the table has changed since you were asked, so nothing was done")
        return question.order.run(self.controller, question.rest)

    def _check(self, order: Action) -> None:
        if not order.applies(self.controller):
            raise CaratsError(f"you cannot use `{order.word}` now; `help` lists what you can")

    def _not_understood(self, line: str) -> CaratsError:
        controller = self.controller
        if controller.view and not controller.journal.is_ending:
            why = "it is not your move" if controller.session.online else "the host is out of reach"
            return CaratsError(f"{why}. To chat, begin with `say`")
        words = (order.word for order in self.orders)
        return CaratsError(unknown(Message("unknown word"), "".join(line.split()[:1]), words))
