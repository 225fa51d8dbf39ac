"""Draws the middle band of the `board`: the sale, or the move that is being built, and the bank."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from carats import events
from carats.client.reports.analysis import Close
from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.ui.screen import boxes, gems
from carats.client.ui.screen.scene import Draft, Scene
from carats.extensions import insurance, ratings
from carats.items import NOTHING, Colour, Items, gold
from carats.legal import can_pay_bank
from carats.messages import InContext, Message, Text
from carats.moves import Accept, Insure, SellToBank, TakeOption
from carats.narration import card_words, player, signed
from carats.rules import MIN_SEATS_TO_PEEK
from carats.state import Phase, State

LARGE_HEIGHT = 2 + 2 * gems.LARGE_HEIGHT + 1
_BANK_WIDTH, _BANK_WIDTH_WITH_BAG = 27, 31
_LEAST_NOTES, _NOTES_WIDTH = 21, 30  # Beside large gems.
_LAST_SALE, _HELD = Message("the last sale"), Message("the last sale: any key goes on")
_NAME_WIDTH = 12


class _Contents(NamedTuple):
    title: Text
    rows: list[Line]
    footer: Message | None = None


def rows(scene: Scene, width: int, height: int) -> list[Line]:
    """Draw the sale's box and the bank's box side by side, on the felt."""
    right = _BANK_WIDTH_WITH_BAG if "options" in scene.state.rules.extensions else _BANK_WIDTH
    sale, bank = _SaleBox(scene, width - right, height).rows(), _bank_box(scene, right, height)
    return [lines.styled(row, "felt") for row in boxes.beside(sale, bank)]


class _SaleBox:
    """Lays out the box of the sale, as bands of gems that each have a label and a note."""

    def __init__(self, scene: Scene, width: int, height: int) -> None:
        self._scene, self._state = scene, scene.state
        self._width, self._height = width - boxes.PADDING, height - 2
        self._is_large = height >= LARGE_HEIGHT
        # A player's box has a band of gems for each side of a trade. A spectator's has the lot.
        bands = 1 if scene.offer and not scene.end and scene.estimates.seat is None else 2
        self._tall = max(gems.LARGE_HEIGHT, (self._height - 2) // bands) if self._is_large else 1
        self._cut = gems.cut_for_lot(self._width - _LEAST_NOTES, self._tall)
        spare = max(0, self._width - self._cut.row_width - _NOTES_WIDTH) if self._is_large else 0
        self._indent: Line = [("", " " * (spare // 2))]
        taken = spare // 2 if self._is_large else _label_width()
        self._note_width = self._width - taken - self._cut.row_width - 2
        self._air: list[Line] = [[]] if self._is_large else []

    def rows(self) -> list[Line]:
        scene = self._scene
        title, inside, footer = self._contents()
        if scene.last_end and footer is not _LAST_SALE and not scene.is_held:
            air: list[Line] = [[]] if len(inside) + 2 <= self._height else []
            inside = [*inside, *air, [*self._indent, *_summary(self._state, scene.last_end)]]
        is_own = scene.draft is not None and not scene.is_held
        wordings = (lines.tinted(footer, "faint"), gems.shaped(footer, "faint")) if footer else ()
        return boxes.box(
            lines.tinted(title, "call" if is_own else "strong"),
            boxes.middle(inside, 0, self._height),
            self._width + boxes.PADDING,
            self._height + 2,
            style="call" if is_own else "edge",
            footer=lines.first_fitting(wordings, self._width),
        )

    def _contents(self) -> _Contents:
        scene, state = self._scene, self._state
        draft = None if scene.is_held else scene.draft
        if draft and draft.phase is Phase.LOT:
            return self._own_lot_contents(draft)
        if draft and draft.phase is Phase.CLAIM:
            return self._claim_contents(draft)
        if draft and draft.phase is Phase.GRIDS:
            return self._ranking_contents(draft)
        if state.phase is Phase.OPTION and state.turn.option and not scene.is_held:
            return self._option_contents(state.turn.option, draft)
        if scene.offer:
            return self._ended(scene.end) if scene.end else self._sale_contents(scene.offer, draft)
        if state.phase is Phase.GRIDS:
            ranking = lines.tinted(Message("The players are ranking the colours."), "faint")
            return _Contents(Message("The ratings"), [ranking])
        title = Message("{who} sells first", who=player(state, state.turn.seller))
        return _Contents(title, [lines.tinted(Message("No lot is up yet."), "faint")])

    def _sale_contents(self, offer: events.LotOffered, draft: Draft | None) -> _Contents:
        estimates, seller, lot = self._scene.estimates, offer.seat, offer.lot
        inside = self._items(Message("The lot"), lot)
        own = None if estimates.seat is None else self._scene.bids.get(estimates.seat)
        own = draft.items if draft and draft.is_bid else own or self._scene.snapshot.sealed_bid
        if own is not None:
            note = lines.tinted(Message("click your gems"), "faint")
            if own.size:
                note = gems.gain_from(lot.minus(own), estimates, self._note_width)
            inside += self._air
            inside += self._items(Message("Your bid"), own, note, draft.removing if draft else None)
        if draft and (other_side := self._closing(lot, draft)):
            inside += self._air + other_side
        title = Message("{who} sells", who=player(self._state, seller))
        if seller == estimates.seat:
            title = Message("You sell")
        return _Contents(title, inside, self._card_caption(offer.card, seller))

    def _closing(self, lot: Items, draft: Draft) -> list[Line]:
        """Draw what the seller would get by the move on the input line."""
        label = Message("You get")
        if isinstance(draft.move, Accept):
            bid = self._scene.bids[draft.move.seat]
            gain = gems.gain_from(bid.minus(lot), self._scene.estimates, self._note_width)
            return self._items(label, bid, gain)
        if draft.move == SellToBank():
            cut = self._cut
            backs = [lines.fit(row, cut.row_width + 1) for row in gems.backs(lot.size, cut)]
            source = lines.tinted(Message("maybe your own back"), "faint")
            note = lines.tinted(Message("drawn by chance"), "faint")
            return self._item_rows(label, backs, source, note)
        if draft.phase is Phase.CLOSE:
            return self._items(label, NOTHING, lines.tinted(Message("click a bid"), "faint"))
        return []

    def _own_lot_contents(self, draft: Draft) -> _Contents:
        hint = None if draft.items.size else lines.tinted(Message("click a card or gems"), "faint")
        inside = self._items(Message("Your lot"), draft.items, hint, draft.removing)
        card = None if draft.card is None else self._card_caption(draft.card, draft.view.seat)
        return _Contents(Message("You sell"), inside, card)

    def _claim_contents(self, draft: Draft) -> _Contents:
        kept = draft.stock.minus(draft.items)
        hint = lines.tinted(Message("click your gems"), "faint")
        keep = self._items(Message("You keep"), kept, None if kept.size else [], draft.adding)
        shed = self._items(Message("You shed"), draft.items, hint, draft.removing)
        return _Contents(Message("Your insurance"), keep + self._air + shed)

    def _option_contents(self, option: events.Option, draft: Draft | None) -> _Contents:
        who = player(self._state, self._state.turn.seller)
        gives = self._items(Message("Gives"), option.gives)
        gets = self._items(Message("Gets"), option.gets)
        click = draft.choosing(TakeOption()) if draft else None
        title = Message("The dice, for {who}: {option}", who=who, option=option)
        if lines.length(lines.tinted(title)) > self._width:  # The rows give the option too.
            title = Message("The dice, for {who}", who=who)
        return _Contents(title, boxes.clickable(gives + self._air + gets, click))

    def _ranking_contents(self, draft: Draft) -> _Contents:
        needs = {colour: lines.length(lines.tinted(colour)) + 1 for colour in draft.grid}
        # Places are equally wide, but a long name borrows from the others.
        rest = self._width - max(needs.values())
        share = min(self._width // len(needs), rest // (len(needs) - 1))
        cut, places = gems.cut_for_gem(share - 1, self._height - 5), []
        for place, colour in enumerate(draft.grid, 1):
            cell = max(share, needs[colour])
            picture = [*gems.picture(colour, cut), []] if self._is_large else []
            label = [("faint", f"{place}. "), *gems.gem(colour)]
            block = [*picture, label, lines.tinted(colour)]
            block = [lines.fit(lines.centred(row, cell), cell) for row in block]
            places.append(boxes.clickable(block, draft.promoting(colour)))
        title = Message("Your ratings: +{bonus} for each true place", bonus=ratings.BONUS)
        return _Contents(title, boxes.beside(*places), Message("click a colour to move it up"))

    def _ended(self, end: Close) -> _Contents:
        """Return the box's contents for a sale that has ended."""
        state = self._state
        who, footer = player(state, end.seat), _HELD if self._scene.is_held else _LAST_SALE
        other: object = Message("the bank")
        if isinstance(end, events.Swapped):
            other, back = player(state, end.buyer), end.bid
            title = Message("{who} swaps with {buyer}", who=who, buyer=other)
        elif isinstance(end, events.SoldToBank):
            back = end.drawn
            title = Message("{who} sells to the bank, and pays {fee}", who=who, fee=gold(end.fee))
        else:
            kept = self._items(Message("The lot"), end.lot, [])
            return _Contents(Message("{who} keeps the lot", who=who), kept, footer)
        names = [lines.clipped(lines.tinted(name, "strong"), _NAME_WIDTH) for name in (who, other)]
        there = self._lane(names, end.lot, self._scene.swapped, "→")
        home = self._lane(names, back, 1 - self._scene.swapped, "←")
        return _Contents(title, there + self._air + home, footer)

    def _lane(self, names: Sequence[Line], items: Items, place: float, arrow: str) -> list[Line]:
        """Draw gems on their way between two names. `place` runs from 0 at the left to 1."""
        room = self._width - sum(map(lines.length, names)) - 6
        block = gems.pictures(items, gems.cut_for_lot(room - 2, self._tall))
        track = room - lines.length(block[0]) - 2
        before = round(place * track)
        start = [*names[0], ("call", f" {arrow} "), ("edge", "·" * before + " ")]
        end = [("edge", " " + "·" * (track - before)), ("call", f" {arrow} "), *names[1]]
        left, right = (boxes.middle([row], 0, len(block)) for row in (start, end))
        return boxes.beside(left, block, right)

    def _items(
        self,
        label: Message,
        items: Items,
        note: Line | None = None,
        click: Callable[[Colour], Click | None] | None = None,
    ) -> list[Line]:
        """Draw a lot or a bid in its five places, with a note that by default gives its worth."""
        if note is None:
            note = gems.worth_of(items, self._scene.estimates, self._width)
        shown = gems.in_places(items, click, self._cut)
        return self._item_rows(label, shown, lines.tinted(items) if items.size else [], note)

    def _item_rows(self, label: Message, shown: list[Line], words: Line, note: Line) -> list[Line]:
        room = self._width - lines.length([*self._indent, *shown[0]]) - 1
        if self._is_large:
            named = [words] if 0 < lines.length(words) <= room else []
            text = [lines.tinted(label, "faint"), *named, lines.clipped(note, room)]
            text = lines.filled(text, gems.LARGE_HEIGHT)
            band = boxes.beside(shown, boxes.middle(text, 0, len(shown)), gap=1)
            return [[*self._indent, *row] for row in band]
        start = [*lines.fit(lines.tinted(label, "faint"), _label_width()), *shown[0], ("", " ")]
        both = [*start, *words, ("", "  " if words else ""), *note]
        return [lines.first_fitting([both, [*start, *note]], self._width)]

    def _card_caption(self, card: int, seller: int) -> Message:
        return Message("card: {card}", card=card_words(self._state, card, seller))


def _label_width() -> int:
    labels = (Message("The lot"), Message("Your bid"), Message("You keep"), Message("You shed"))
    more = (Message("Your lot"), Message("You get"), Message("Gives"), Message("Gets"))
    return 2 + max(lines.length(lines.tinted(label)) for label in (*labels, *more))


def _summary(state: State, end: Close) -> Line:
    """Sum up a finished sale in one faint line."""
    who, lot = player(state, end.seat), end.lot
    match end:
        case events.Swapped(buyer=seat, bid=bid):
            swap = {"who": who, "buyer": player(state, seat), "lot": lot, "bid": bid}
            text = Message("Last sale: {who} {lot} ↔ {bid} {buyer}", **swap)
        case events.SoldToBank(drawn=drawn):
            text = Message("Last sale: {who} {lot} ↔ {drawn} bank", who=who, lot=lot, drawn=drawn)
        case _:
            text = Message("Last sale: {who} kept {lot}", who=who, lot=lot)
    return gems.pictured(text, "faint")


# The bank


def _bank_box(scene: Scene, width: int, height: int) -> list[Line]:
    """Draw the bank: its fees, its insurance and, where the rules show them, its bag and spares."""
    state, draft = scene.state, scene.draft
    is_chosen = draft is not None and draft.move == SellToBank()
    inside = [lines.tinted(Message("Fee to sell: {fee}", fee=gold(state.bank_fee)))]
    is_closing = draft is not None and draft.phase is Phase.CLOSE
    if is_closing and not can_pay_bank(state):
        inside.append(lines.tinted(Message("too little gold"), "warning"))
    elif is_closing and scene.estimates.are_shown:
        inside.append(gems.gain(scene.estimates.bank_sale(), width - boxes.PADDING))
    elif len(state.names) >= MIN_SEATS_TO_PEEK:
        inside.append(lines.tinted(Message("Fee to peek: {fee}", fee=gold(state.peek_fee))))
    if "insurance" in state.rules.extensions:
        inside.append(_insurance_line(state, draft))
    if draft and draft.phase is Phase.LOT:
        inside = inside[2 - height :]  # A small box drops what cannot be bought at this step.
    bag: Line = []
    if "options" in state.rules.extensions:
        bag, *more = gems.counts(state.bank, scene.estimates.kinds, width - boxes.PADDING)
        if len(inside) + len(more) + 2 <= height - 2:
            inside, bag = [*inside, lines.tinted(Message("In the bag:"), "faint"), bag, *more], []
        else:
            bag = _bag_in_a_row(scene, width - boxes.PADDING)
    if state.spares and len(inside) + 2 <= height - 2:
        spares = " ".join(map(signed, state.spares))
        inside += [lines.tinted(Message("No colour is worth:"), "faint"), [("strong", spares)]]
    if len(inside) + gems.LARGE_HEIGHT <= height - 2:
        inside = [*gems.picture(Colour.GOLD), *inside]
    footer = bag or _trend(state)
    bank = boxes.framed(Message("The bank"), inside, width, height, footer=footer, chosen=is_chosen)
    return boxes.clickable(bank, draft.choosing(SellToBank()) if draft and is_closing else None)


def _trend(state: State) -> Message | None:
    """Say that the bank's fee falls in the next round, if it does."""
    fees = state.rules.bank_fee
    does_fall = state.round + 1 < len(fees) and fees[state.round + 1] < state.bank_fee
    return Message("cheaper next round") if does_fall else None


def _bag_in_a_row(scene: Scene, width: int) -> Line:
    label = [*lines.tinted(InContext("the bank's", "bag"), "faint"), ("", " ")]
    spaced = gems.counts(scene.state.bank, scene.estimates.kinds, 2 * width)[0]
    return lines.first_fitting([label + spaced, spaced], width)


def _insurance_line(state: State, draft: Draft | None) -> Line:
    sizes = [size for size in insurance.SIZES if size not in state.insurance]
    if not sizes:
        return lines.tinted(Message("No insurance is left"), "faint")
    row = lines.tinted(Message("Insurance:"))
    for size in sizes:
        if draft and draft.phase is Phase.LOT:
            click = draft.choosing(Insure(size))
            row += [("", " "), *boxes.button(size, click, chosen=draft.move == Insure(size))]
        else:
            row += [("", f" {size}")]
    return row
