"""Choosing with the arrow keys. A picker rewrites the input line, so keys and typing mix freely."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from carats.client.model.estimates import Estimates
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.text.typeset import clip
from carats.client.ui.input import notation, vocabulary
from carats.client.ui.input.notation import NotUnderstood
from carats.items import MAX_ITEMS, NOTHING, Amount, Colour, Items
from carats.messages import Message, word
from carats.moves import Accept, Insure, Move, Offer, Peek
from carats.state import Phase
from carats.view import View


class Picker(Protocol):
    legend: Message  # What the arrows do.

    def press(self, text: str, across: int, up: int) -> str:
        """The input line after an arrow key."""

    def line(self, text: str, width: int) -> Line: ...


def _row(labels: Sequence[Line], focus: int | None, width: int) -> Line:
    """The labels side by side, without the first few if the one in focus would not fit."""
    cells = [
        [("chosen", f"[{lines.bare(label)}]")] if index == focus else [("", " "), *label, ("", " ")]
        for index, label in enumerate(labels)
    ]
    first = 0
    while focus and first < focus and sum(map(lines.length, cells[first : focus + 1])) >= width:
        first += 1
    return [span for cell in cells[first:] for span in cell]


class Menu:
    legend = Message("choose")

    def __init__(self, choices: dict[str, str]) -> None:
        """`choices` gives a label for each line that can be chosen."""
        self._choices, self._texts = choices, list(choices)

    def press(self, text: str, across: int, up: int) -> str:
        step = across - up
        if text not in self._texts:
            return self._texts[0]
        return self._texts[(self._texts.index(text) + step) % len(self._texts)]

    def line(self, text: str, width: int) -> Line:
        focus = self._texts.index(text) if text in self._texts else None
        return _row([lines.tinted(label) for label in self._choices.values()], focus, width)


class Dials:
    """A count for each kind of item, up to what `stock` holds."""

    legend = Message("build")

    def __init__(self, view: View, stock: Items, most: int, if_none: str = "") -> None:
        self._view, self._stock, self._most, self._if_none = view, stock, most, if_none
        self.kinds = [kind for kind in (*view.state.colours, Colour.GOLD) if stock[kind]]
        self._focus = 0

    def press(self, text: str, across: int, up: int) -> str:
        self._focus = (self._focus + across) % len(self.kinds)
        items = self.turned(text, self._focus, up)
        return self._if_none if items == NOTHING else notation.write_items(items)

    def line(self, text: str, width: int) -> Line:
        return _row(self.labels(text), self._focus, width)

    def turned(self, text: str, dial: int, up: int) -> Items:
        items, one = self._items(text), Items.of([self.kinds[dial]])
        if up > 0 and items.size < self._most and self._stock.covers(items.plus(one)):
            return items.plus(one)
        return items.minus(one) if up < 0 and items.covers(one) else items

    def labels(self, text: str) -> list[Line]:
        items = self._items(text)
        amounts = (Amount(items[kind], kind) for kind in self.kinds)
        return [lines.tinted(a) if a.count else [("faint", word(a))] for a in amounts]

    def _items(self, text: str) -> Items:
        with suppress(NotUnderstood):
            return notation.read_bundle(text, self._view)
        return NOTHING


class LotDials:
    """The first dial runs through the cards, each with a least lot, then peeks and insurance."""

    legend = Message("build")

    def __init__(self, view: View, estimates: Estimates) -> None:
        self._view, self._focus = view, 0
        self._dials = Dials(view, view.holdings, MAX_ITEMS)
        offers = [move for move in view.legal_moves if isinstance(move, Offer)]
        offers.sort(
            key=lambda offer: (offer.card, offer.lot.size, offer.lot.worth(estimates.prices))
        )
        least: dict[int, Move] = {}
        for offer in offers:
            least.setdefault(offer.card, offer)
        others = [move for move in view.legal_moves if isinstance(move, Peek | Insure)]
        self._starts = [notation.write_move(move, view) for move in (*least.values(), *others)]
        self._heads = [notation.card_label(view, card) for card in least]
        self._heads += self._starts[len(least) :]
        self._cards = list(least)

    def press(self, text: str, across: int, up: int) -> str:
        head = self._head(text)
        self._focus = (self._focus + across) % (1 + len(self._dials.kinds))
        if self._focus == 0:
            if head is None:
                return self._starts[0]
            return self._starts[(head - up) % len(self._starts)] if up else text
        if not text.strip() or (head or 0) >= len(self._cards):
            text, head = self._starts[0], 0
        lot = self._dials.turned(text, self._focus - 1, up)
        return notation.write_lot(self._view, None if head is None else self._cards[head], lot)

    def line(self, text: str, width: int) -> Line:
        head = self._head(text)
        first = lines.tinted(Message("card") if head is None else self._heads[head])
        return _row([first, *self._dials.labels(text)], self._focus, width)

    def _head(self, text: str) -> int | None:
        return next((n for n, head in enumerate(self._heads) if text.startswith(head)), None)


class Ranking:
    """Up moves the colour in focus towards the best place, and down towards the worst."""

    legend = Message("rank")

    def __init__(self, estimates: Estimates) -> None:
        self._state, self._focus = estimates.state, 0
        self._likely = sorted(self._state.colours, key=lambda colour: -estimates.prices[colour])

    def press(self, text: str, across: int, up: int) -> str:
        grid, before = self._grid(text), self._focus
        self._focus = min(max(before + across - up, 0), len(grid) - 1)
        if up:
            grid.insert(self._focus, grid.pop(before))
        return notation.write_grid(grid)

    def line(self, text: str, width: int) -> Line:
        labels = [
            lines.tinted(Message("{place}. {colour}", place=place, colour=colour))
            for place, colour in enumerate(self._grid(text), 1)
        ]
        return _row(labels, self._focus, width)

    def _grid(self, text: str) -> list[Colour]:
        typed: tuple[Colour, ...] = ()
        with suppress(NotUnderstood):
            typed = notation.read_grid(text, self._state)
        return list(dict.fromkeys((*typed, *self._likely)))


def for_move(view: View, estimates: Estimates) -> Picker:
    state = view.state
    match state.phase:
        case Phase.LOT:
            return LotDials(view, estimates)
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            return Dials(view, view.holdings, MAX_ITEMS)
        case Phase.CLAIM:
            gems, decline = state.turn.claims[0][1].gems, vocabulary.WORDS.decline[0]
            return Dials(view, gems, state.insurance[view.seat], decline)
        case Phase.GRIDS:
            return Ranking(estimates)
    choices = {}
    for move in view.legal_moves:
        text = notation.write_move(move, view)
        choices[text] = clip(state.names[move.seat], 12) if isinstance(move, Accept) else text
    return Menu(choices)
