"""Choosing with the arrow keys or the mouse. A picker rewrites the input line, as typing would."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.text.typeset import clip
from carats.client.ui.input import notation, vocabulary
from carats.client.ui.screen import boxes
from carats.client.ui.screen.draft import Draft, least_offers
from carats.items import NOTHING, Amount, Items
from carats.messages import InContext, Message
from carats.moves import Accept, Decline, Insure, Peek
from carats.state import Phase

Drafting = Callable[[str], Draft]  # The draft that an input line holds.


class Picker(Protocol):
    legend: Message  # What the arrows do.

    def press(self, text: str, across: int, up: int) -> str:
        """The input line after an arrow key."""

    def rows(self, text: str, width: int) -> list[Line]: ...


def _buttons(
    buttons: Sequence[tuple[object, Click | None]], focus: int | None, width: int
) -> list[Line]:
    """Spaced out, if that takes no more rows."""
    drawn = [
        boxes.button(label, click, chosen=index == focus)
        for index, (label, click) in enumerate(buttons)
    ]
    rows = min((lines.flow(drawn, width - 1, gap) for gap in (1, 0)), key=len)
    return [[("", " "), *row] for row in rows]


class Menu:
    legend = Message("choose")

    def __init__(self, choices: dict[str, str], click: Callable[[str], object]) -> None:
        """`choices` gives a label for each line that can be chosen, and `click` gets the line."""
        self._choices, self._texts, self._click = choices, list(choices), click

    def press(self, text: str, across: int, up: int) -> str:
        step = across - up
        if text not in self._texts:
            return self._texts[0]
        return self._texts[(self._texts.index(text) + step) % len(self._texts)]

    def rows(self, text: str, width: int) -> list[Line]:
        focus = self._texts.index(text) if text in self._texts else None
        buttons = [(label, partial(self._click, line)) for line, label in self._choices.items()]
        return _buttons(buttons, focus, width)


class Dials:
    """A count for each kind of item, up to what there is to take from."""

    legend: Message = InContext("a verb", "build")

    def __init__(self, drafting: Drafting) -> None:
        self._drafting, self._focus = drafting, 0
        draft = drafting("")
        self.kinds = [kind for kind in draft.estimates.kinds if draft.stock[kind]]
        self._may_decline = draft.phase is Phase.CLAIM

    def press(self, text: str, across: int, up: int) -> str:
        self._focus = (self._focus + across) % len(self.kinds)
        items = self.turned(text, self._focus, up)
        declines = self._may_decline and items == NOTHING
        return vocabulary.WORDS.decline[0] if declines else notation.write_items(items)

    def rows(self, text: str, width: int) -> list[Line]:
        buttons = self.buttons(text)
        if self._may_decline:
            buttons.append((vocabulary.WORDS.decline[0], self._drafting(text).choosing(Decline())))
        return _buttons(buttons, self._focus, width)

    def turned(self, text: str, dial: int, up: int) -> Items:
        draft, kind = self._drafting(text), self.kinds[dial]
        if up > 0 and draft.adding(kind):
            return draft.items.plus(Items.of([kind]))
        return draft.items.minus(Items.of([kind])) if up < 0 and draft.items[kind] else draft.items

    def buttons(self, text: str) -> list[tuple[object, Click | None]]:
        draft = self._drafting(text)
        return [(Amount(draft.items[kind], kind), draft.adding(kind)) for kind in self.kinds]


class LotDials:
    """The first dial runs through the cards, each with a least lot, then peeks and insurance."""

    legend: Message = InContext("a verb", "build")

    def __init__(self, drafting: Drafting) -> None:
        self._drafting, self._dials, self._focus = drafting, Dials(drafting), 0
        draft = drafting("")
        self._view = view = draft.view
        least = least_offers(view, draft.estimates)
        others = [move for move in view.legal_moves if isinstance(move, Peek | Insure)]
        self._starts = [notation.write_move(move, view) for move in (*least.values(), *others)]
        self._heads = [notation.card_label(view, card) for card in least]
        self._heads += self._starts[len(least) :]
        self._cards = list(least)

    def press(self, text: str, across: int, up: int) -> str:
        head = self._head(text)
        self._focus = (self._focus + across) % (1 + len(self._dials.kinds))
        if self._focus == 0:
            return self._next_start(head, -up) if up or head is None else text
        if not text.strip() or (head or 0) >= len(self._cards):
            text, head = self._starts[0], 0
        lot = self._dials.turned(text, self._focus - 1, up)
        return notation.write_lot(self._view, None if head is None else self._cards[head], lot)

    def rows(self, text: str, width: int) -> list[Line]:
        head = self._head(text)
        label = Message("card") if head is None else self._heads[head]
        turn = partial(self._drafting(text).pick, self._next_start(head, 1))
        return _buttons([(label, turn), *self._dials.buttons(text)], self._focus, width)

    def _next_start(self, head: int | None, step: int) -> str:
        return self._starts[0 if head is None else (head + step) % len(self._starts)]

    def _head(self, text: str) -> int | None:
        return next((n for n, head in enumerate(self._heads) if text.startswith(head)), None)


class Ranking:
    """Up moves the colour in focus towards the best place, and down towards the worst."""

    legend: Message = InContext("a verb", "rank")

    def __init__(self, drafting: Drafting) -> None:
        self._drafting, self._focus = drafting, 0

    def press(self, text: str, across: int, up: int) -> str:
        grid, before = self._drafting(text).grid, self._focus
        self._focus = min(max(before + across - up, 0), len(grid) - 1)
        if up:
            grid.insert(self._focus, grid.pop(before))
        return notation.write_grid(grid)

    def rows(self, text: str, width: int) -> list[Line]:
        draft = self._drafting(text)
        buttons = [
            (Message("{place}. {colour}", place=place, colour=colour), draft.promoting(colour))
            for place, colour in enumerate(draft.grid, 1)
        ]
        return _buttons(buttons, self._focus, width)


def for_move(drafting: Drafting, choose: Callable[[str], object]) -> Picker:
    view = drafting("").view
    match view.state.phase:
        case Phase.LOT:
            return LotDials(drafting)
        case Phase.SEALED_BIDS | Phase.OPEN_BID | Phase.CLAIM:
            return Dials(drafting)
        case Phase.GRIDS:
            return Ranking(drafting)
    names, choices = view.state.names, {}
    for move in view.legal_moves:
        text = notation.write_move(move, view)
        choices[text] = clip(names[move.seat], 11) if isinstance(move, Accept) else text
    return Menu(choices, choose)
