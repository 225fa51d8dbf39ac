"""The line-by-line front, for screen readers, pipes and dumb terminals."""

import asyncio
from collections.abc import Callable, Iterable

from carats.client.model import status
from carats.client.model.estimates import Estimates
from carats.client.storage import paths
from carats.client.text import lessons, lines
from carats.client.ui.input.actions import Page, Reply, Suggestion
from carats.client.ui.input.interpreter import Interpreter, sentence
from carats.client.ui.input.notation import card_label, write_move
from carats.client.ui.plain import standard_input
from carats.client.ui.screen import lobby_page, notebook_page, table_page, theme
from carats.errors import CaratsError
from carats.messages import word
from carats.moves import Insure, Peek
from carats.narration import card_words, signed
from carats.protocol.seat import admission
from carats.state import Phase
from carats.view import View

_UNWRAPPED = 10_000


class Plain:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._controller = interpreter, interpreter.controller
        self._encoding = theme.terminal_encoding()
        self._changed = asyncio.Event()
        self._told = 0
        self._said: dict[str, object] = {}  # The last news of each kind, which is not repeated.

    async def run(self) -> None:
        """Until cancelled, or until the input ends."""
        self._controller.on_change.append(self.catch_up)
        self.catch_up()
        piped = not standard_input.is_terminal()
        while (line := await standard_input.next_line()) is not None:
            if piped:
                await self._wait_for_the_turn_of(line)
                if self._controller.journal.concluded and not self._applies(line):
                    return
            self._enter("" if self._stands_for_enter(line) else line)
        if piped:
            await self._until(self._needs_no_more_input)

    def _stands_for_enter(self, line: str) -> bool:
        """So that a script of nothing but `auto` gets through a lobby too."""
        return line.strip().lower() == "auto" and self._controller.estimates is None

    def _needs_no_more_input(self) -> bool:
        """A script's last move is not the end of its game, and a spectator needs no input."""
        controller = self._controller
        if controller.key is None:
            return controller.journal.concluded
        must_start = controller.is_opener and not controller.starts_itself
        return bool(self._is_asking() or must_start or status.trouble(controller))

    async def _wait_for_the_turn_of(self, line: str) -> None:
        """A script types ahead, so its line waits until it can be carried out, or is asked for."""
        await self._until(lambda: self._applies(line) or self._is_asking())

    async def _until(self, condition: Callable[[], bool]) -> None:
        await asyncio.sleep(0)  # Let the controller see to the last line first.
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def _applies(self, line: str) -> bool:
        order, _ = self._interpreter.order_in(line)
        if order and order.word == "start":
            return self._may_start()
        return order in self._interpreter.orders

    def _may_start(self) -> bool:
        seat, present = self._controller.session.seat, self._controller.session.present
        return bool(
            seat
            and not self._controller.starts_itself
            and not admission.why_not_start(seat, present)
        )

    def _is_asking(self) -> bool:
        controller = self._controller
        unready = status.must_get_ready(controller) and not controller.is_opener
        asking = controller.deciding or self._interpreter.question or controller.journal.concluded
        return bool(asking or unready or self._may_start())

    def _enter(self, line: str) -> None:
        try:
            self._show(self._interpreter.enter(line))
        except CaratsError as error:
            self._say([f"Not done. {sentence(error)}"])
            self._said.pop("asked", None)

    def _show(self, reply: Reply) -> None:
        controller, estimates = self._controller, self._controller.estimates
        match reply:
            case Page.HELP:
                rules = controller.opening.rules if controller.opening else None
                self._say(lessons.for_help(rules, controller.referee.state))
                self._say(
                    f"`{order.usage}`: {order.summary}." for order in self._interpreter.orders
                )
            case Page.NOTEBOOK if estimates:
                self._say(notebook_page.sentences(estimates))
            case Page.TABLE:
                self._say(_table(estimates) if estimates else self._lobby())
                self._said.pop("asked", None)
            case Page.REPLAY:
                if log := controller.session.log_path:
                    self._say([f"To go through the game: carats replay {paths.in_command(log)}"])
            case Suggestion(line, reason):
                self._say([f"Hint: `{line}`. {reason}"])
            case str():
                self._say([reply])

    def catch_up(self) -> None:
        controller, interpreter = self._controller, self._interpreter
        if controller.in_lobby and self._is_news("lobby", controller.referee.table):
            self._say([*self._lobby(), "`help` lists what you can type."])
        self._say(note.text for note in controller.notes[self._told :])
        self._told = len(controller.notes)
        if self._is_news("trouble", trouble := status.trouble(controller)) and trouble:
            self._say([trouble])
        if (way_out := status.way_out(controller)) and self._is_news("way out", way_out):
            self._say([way_out])
        view, estimates = controller.deciding, controller.estimates
        if self._is_news("view", view) and view and estimates:
            self._say(_decision(view, estimates))
        if self._is_worth_saying() and self._is_news("asked", (interpreter.headline, view)):
            bell = "\a" if view and controller.habits.bell else ""
            self._say([f"{bell}{self._prompt()}"])
        self._changed.set()

    def _prompt(self) -> str:
        interpreter, clock = self._interpreter, self._controller.habits.clock
        if interpreter.question:
            return interpreter.headline
        limit = f" You have {clock:g} s." if clock is not None and self._controller.deciding else ""
        stop = "" if interpreter.headline.endswith("?") else "."
        tip = interpreter.tip if self._is_asking() else ""
        return f"{interpreter.headline}{stop}{limit} {tip}".strip()

    def _is_worth_saying(self) -> bool:
        """Bots and the steps that need no decision are too quick to announce."""
        referee = self._controller.referee
        if self._is_asking() or (self._controller.in_lobby and not self._controller.habits.solo):
            return True
        position = referee.position
        if position is None or not position.call.needs_decision:
            return False
        return any(not position.seating.guests[seat].bot for seat in referee.awaited)

    def _is_news(self, kind: str, news: object) -> bool:
        old, self._said[kind] = self._said.get(kind), news
        return old != news

    def _lobby(self) -> list[str]:
        if (opening := self._controller.opening) is None:
            return []
        rows = lobby_page.describe(self._controller, opening, _UNWRAPPED)
        return [f"Table '{opening.name}':", *(lines.bare(row).replace("✓ ", "") for row in rows)]

    def _say(self, told: Iterable[object]) -> None:
        for text in told:
            print(theme.legible(word(text), self._encoding))


def _decision(view: View, estimates: Estimates) -> list[str]:
    """What this move needs to be in mind, since there is no board to glance at."""
    prices = ", ".join(f"{kind} {estimates.price(kind)}" for kind in estimates.kinds)
    told = [f"You hold {view.holdings}. Each is worth: {prices}."]
    if view.state.phase is Phase.LOT:
        before = [move for move in view.legal_moves if isinstance(move, Peek | Insure)]
        told += _cards(view)
        if before:
            told.append(
                f"First, if you like: {', '.join(f'`{write_move(m, view)}`' for m in before)}."
            )
    elif view.state.phase in (Phase.CLOSE, Phase.OPTION):
        told += [f"`{write_move(m, view)}`: {estimates.appraise(m)}" for m in view.legal_moves]
    return told


def _cards(view: View) -> list[str]:
    return [
        f"Card {card_label(view, c)}: {card_words(view.state, c, view.seat)}." for c in view.hand
    ]


def _table(estimates: Estimates) -> list[str]:
    state, view = estimates.state, estimates.view
    told, bids = [f"{table_page.progress(state)}."], dict(state.turn.bids)
    for seat in state.seats:
        facts = [
            str(state.colours[seat]),
            table_page.side(state, seat, estimates.seat),
            "gone" * (seat in state.left),
            f"insurance {state.insurance[seat]}" * bool(state.insurance[seat]),
            f"holds {state.holdings[seat]}" * (state.rules.open_screens or seat == estimates.seat),
            f"puts up {state.turn.lot}"
            * (seat == state.turn.seller and state.turn.card is not None),
            f"bids {bids[seat]}" if seat in bids else "",
        ]
        told.append(f"{state.names[seat]}: {', '.join(filter(None, facts))}.")
    bag = f"; holds {state.bank}" * ("options" in state.rules.extensions)
    told.append(f"{table_page.bank_terms(state)}{bag}.")
    if view:
        told += [f"Your {view.colour} is worth {signed(view.valuation)}.", *_cards(view)]
    return told
