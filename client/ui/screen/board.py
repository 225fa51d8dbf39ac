"""Draws a game's board from a `Scene`, and the secret cards that turn over at its end.

The board has three bands: the other players, the sale (drawn by `sale_boxes`), and the player's own
secret, gems and cards. Each band has several sizes, and `rows` picks the largest that fit.
"""

import math
from itertools import zip_longest
from typing import NamedTuple

from carats.client.model import leaving_text, table_text
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.input.notation import card_label, dealt_cards
from carats.client.ui.screen import boxes, gems, sale_boxes
from carats.client.ui.screen.gems import Cut
from carats.client.ui.screen.scene import Animator, Scene
from carats.events import LotOffered
from carats.items import (
    GOLD,
    GOLD_VALUE,
    MAX_ITEMS,
    NOTHING,
    VALUATIONS,
    Amount,
    Colour,
    Items,
    gold,
)
from carats.messages import InContext, Message
from carats.moves import Accept, Peek
from carats.narration import signed
from carats.rules import ROUNDS
from carats.state import Phase, State
from carats.view import View

_LEAST_SALE = 4
_MOST_IN_A_ROW = 4  # For a spectator, who has room for two rows of seats.
_EMBLEM = gems.LARGE_HEIGHT + 1


class _Heights(NamedTuple):
    seats: int  # The height of one row of seats.
    sale: int
    own: int


def rows(scene: Scene, width: int, height: int, *, fills: bool = False) -> list[Line]:
    """Draw the largest board that fits, or else the smallest. `fills` stretches it to `height`."""
    view, groups = scene.estimates.view, _seat_groups(scene)

    def total(heights: _Heights) -> int:
        return heights.seats * len(groups) + heights.sale + heights.own

    least = _least_seat_height(scene, len(groups[0]), width)
    small, large = (_SMALL_HEIGHT, _LARGE_HEIGHT) if view else (0, 0)
    sizes = [
        _Heights(least, _LEAST_SALE, small),
        _Heights(least, _LEAST_SALE + 1, small),
        _Heights(least, sale_boxes.LARGE_HEIGHT, small),
        _Heights(least + _EMBLEM, sale_boxes.LARGE_HEIGHT, small),
        _Heights(least + _EMBLEM, sale_boxes.LARGE_HEIGHT, large),
    ]
    seats, sale, own = best = max((s for s in sizes if total(s) <= height), default=sizes[0])
    if fills and (spare := height - total(best)) > 0:
        share = math.ceil(spare / (len(groups) + 1 + bool(view)))
        more = min(share, spare // len(groups))
        spare -= more * len(groups)
        more_own = spare // 2 if own == _LARGE_HEIGHT else 0
        seats, sale, own = seats + more, sale + spare - more_own, own + more_own
    return [
        *(row for group in groups for row in _seat_boxes(scene, group, width, seats)),
        *sale_boxes.rows(scene, width, sale),
        *(_own_rows(scene, view, width, own) if view else []),
    ]


def _seat_groups(scene: Scene) -> list[list[int]]:
    """Arrange the other seats in rows, clockwise from the player's left-hand neighbour."""
    own, seats = scene.estimates.seat, list(scene.state.seats)
    if own is not None:
        return [seats[own + 1 :] + seats[:own]]
    if len(seats) <= _MOST_IN_A_ROW:
        return [seats]
    first = boxes.shares(len(seats), 2)[-1]
    return [seats[:first], seats[first:]]


# The other players

_SMALL_ROWS = 3
_WIDEST_BAR, _TALLEST_BAR = 4, 4


def _least_seat_height(scene: Scene, count: int, width: int) -> int:
    """Return the least height of a seat's box, when `count` of them share the width."""
    held = (_holdings_rows(scene, seat, width // count - 2) for seat in scene.state.seats)
    return 2 + _SMALL_ROWS + max(map(len, held))


def _seat_boxes(scene: Scene, seats: list[int], width: int, height: int) -> list[Line]:
    state, draft = scene.state, scene.draft
    spare = height - _least_seat_height(scene, len(seats), width)
    enter = [*lines.inset(Message("Enter"), "chosen"), ("chosen", " ")]
    drawn = []
    for seat, size in zip(seats, boxes.shares(width, len(seats)), strict=True):
        is_chosen = draft is not None and draft.move in (Accept(seat), Peek(seat))
        box = boxes.framed(
            gems.named(state.colours[seat], state.names[seat], "strong"),
            _contents(scene, seat, width // len(seats) - 2, spare),
            size,
            height,
            style="edge" if seat in state.left else str(state.colours[seat]),
            footer=enter if is_chosen else _footer(scene, seat, size - boxes.PADDING),
            chosen=is_chosen,
            heavy=scene.has_won(seat) and (scene.is_held or draft is None),
        )
        drawn.append(boxes.clickable(box, draft.on_seat(seat) if draft else None))
    return boxes.beside(*drawn)


def _footer(scene: Scene, seat: int, width: int) -> Line:
    """Return the labels that fit at the foot of a seat's box, such as "away" or "insured 2"."""
    now, labels = scene.snapshot, []
    if seat in now.away and seat not in now.handovers.unclaimed:
        return lines.tinted(Message("away"), "warning")
    if scene.has_won(seat):
        labels.append(lines.tinted(Message("✓ taken"), "good"))
    if holder := leaving_text.holder_of(now, seat):
        labels.append(lines.tinted(holder, "strong"))
    if size := scene.state.insurance[seat]:
        labels.append(lines.tinted(Message("insured {size}", size=size), "faint"))
    if seat in now.bots and not (holder or now.is_solo):
        owner = dict(enumerate(now.owners)).get(seat)
        bot = table_text.bot_label(owner) if owner else Message("bot")
        labels.append(lines.tinted(bot, "faint"))
    choices = (boxes.in_a_row(labels[:count]) for count in range(len(labels), 0, -1))
    return lines.first_fitting(choices, width)


class _Part(NamedTuple):
    """The drawing of a seat's part in the sale on show, such as its bid."""

    picture: list[Line]
    about: Line  # Goes under the picture.
    caption: Line  # Goes over it, if there is room.


def _contents(scene: Scene, seat: int, width: int, spare: int) -> list[Line]:
    """Draw the inside of a seat's box: what its colour seems to be worth, and its bid.

    `spare` rows go first to larger gems for the bid, then to a picture of the colour.
    """
    estimates, colour = scene.estimates, scene.state.colours[seat]
    cut = gems.cut_for_lot(width, max(gems.LARGE_HEIGHT, spare - gems.LARGE_HEIGHT))
    if spare < cut.height + (gems.LARGE_HEIGHT if cut is gems.MEDIUM else 0):
        cut = gems.SMALL
    picture, about, caption = _draw_role_in_sale(scene, seat, width, cut)
    offer = lines.filled(boxes.middle(picture, 0, cut.height), cut.height)
    spare -= cut.height - 1
    price = gems.named_price(colour, estimates, width)
    belief = [price]
    # A spectator may have no notebook in view, and large gems would outshine the picture.
    has_bars = estimates.seat is None or cut.height >= gems.LARGE_HEIGHT
    if has_bars and estimates.are_shown and spare >= 2:
        cell = min(_WIDEST_BAR, (width - 2) // len(VALUATIONS))
        bars = gems.bars(colour, estimates.odds[colour], cell, min(_TALLEST_BAR, max(1, spare - 2)))
        belief = [price, *bars, gems.axis(cell)]
    elif spare >= gems.LARGE_HEIGHT:
        belief = [*gems.picture(colour, gems.cut_for_gem(width, spare - 2)), price]
    between = [[], caption][max(0, 1 + len(belief) - spare) :]
    if caption and not between:
        about = lines.first_fitting([boxes.in_a_row([caption, about]), about], width)
    return [*belief, *between, *offer, about, *_holdings_rows(scene, seat, width)]


def _draw_role_in_sale(scene: Scene, seat: int, width: int, cut: Cut) -> _Part:
    state, offer = scene.state, scene.offer
    if seat in state.left:
        return _Part([lines.tinted(Message("has quit"), "faint")], [], [])
    if offer and seat in scene.bids:
        is_turned = list(scene.bids).index(seat) < int(scene.turned * (len(scene.bids) + 1))
        return _bid_display(scene, offer, seat, width, cut) if is_turned else _sealed(cut)
    if scene.is_held:
        has_sold = offer and seat == offer.seat
        return _Part([lines.tinted(Message("sold") if has_sold else "")], [], [])
    if seat in scene.snapshot.sealed:
        return _sealed(cut)
    is_seller = seat == state.turn.seller and state.phase is not Phase.GRIDS
    role = lines.tinted(Message("▸ sells"), "call") if is_seller else []
    doing = lines.tinted(Message("thinking…") if seat in state.actors else "", "faint")
    return _Part([role], doing, [])


def _bid_display(scene: Scene, offer: LotOffered, seat: int, width: int, cut: Cut) -> _Part:
    bid, estimates = scene.bids[seat], scene.estimates
    said = Message("bids {items}", items=bid)
    if scene.end:
        words = Message("bid, and won") if scene.buyer == seat else Message("last bid")
        about, wordings = lines.tinted(words, "faint"), [lines.tinted(bid), gems.row(bid)]
    else:
        about = gems.worth_of(bid, estimates, width)
        if offer.seat == estimates.seat:
            about = gems.gain_from(bid.minus(offer.lot), estimates, width)
        wordings = [lines.tinted(said, "faint"), gems.pictured(said, "faint"), gems.row(bid)]
    if cut is gems.SMALL:
        return _Part([lines.first_fitting(wordings[1:], width)], about, [])
    return _Part(gems.pictures(bid, cut), about, lines.first_fitting(wordings, width))


def _sealed(cut: Cut) -> _Part:
    """Draw a sealed bid. It always has five places, so that it gives nothing away."""
    words = lines.tinted(InContext("one bid", "sealed"), "faint")
    return _Part(gems.backs(MAX_ITEMS, cut), words, [])


def _holdings_rows(scene: Scene, seat: int, width: int) -> list[Line]:
    if not scene.state.rules.open_screens:
        return []
    return gems.counts(scene.state.holdings[seat], scene.estimates.kinds, width)


# The player's own secret, gems and cards

_SMALL_HEIGHT = 5
_CARD_HEIGHT = 4
_LARGE_HEIGHT = 2 + gems.LARGE_HEIGHT + 2 + _CARD_HEIGHT
_SECRET_WIDTH, _WIDEST_CARDS = 15, 37
_LARGE_SECRET_WIDTH = 17
_WIDEST_SECRET = gems.LARGE_WIDTH + gems.LARGE_FIGURE_WIDTH + 7
_LEAST_PILE = 10
_EACH_ROUND = Message("play one each round")


def _own_rows(scene: Scene, view: View, width: int, height: int) -> list[Line]:
    if height >= _LARGE_HEIGHT:
        upper = height - (_CARD_HEIGHT if view.hand else 0)
        is_roomy = width - _WIDEST_SECRET >= _LEAST_PILE * len(scene.estimates.kinds)
        left = _WIDEST_SECRET if is_roomy else _LARGE_SECRET_WIDTH
        secret, held = _secret(scene, view, left, upper), _gems(scene, view, width - left, upper)
        return [*boxes.beside(secret, held), *_large_cards(scene, view, width)]
    cards = _small_cards(scene, view, height)
    rest = width - _SECRET_WIDTH - (lines.length(cards[0]) if cards else 0)
    secret = _secret(scene, view, _SECRET_WIDTH, height)
    return boxes.beside(secret, _gems(scene, view, rest, height), cards)


def _secret(scene: Scene, view: View, width: int, height: int) -> list[Line]:
    """Draw the box that tells the player what their own colour is worth."""
    colour, size = view.colour, scene.state.insurance[view.seat]
    words = lines.wrap(lines.tinted(Message("each {colour} is worth", colour=colour)), width - 4)
    value = [("good" if view.valuation > 0 else "bad", signed(view.valuation))]
    inside = [*words[:2], [*gems.gem(colour), ("", " "), *value]]
    if height - 2 > gems.LARGE_HEIGHT + 1:
        each = lines.tinted(Message("each is {points}", points=signed(view.valuation)), value[0][0])
        inside = [*gems.picture(colour), lines.tinted(colour), each]
    if width >= _WIDEST_SECRET:
        picture = boxes.beside(gems.picture(colour), gems.large_figure(view.valuation), gap=2)
        inside = [*picture, [], gems.named_price(colour, scene.estimates, width - 2)]
    footer = Message("insured {size}", size=size) if size else None
    title = Message("Your secret")
    return boxes.framed(title, inside, width, height, style=str(colour), footer=footer)


def _gems(scene: Scene, view: View, width: int, height: int) -> list[Line]:
    """Draw the box of the player's gems, without those that are in the move being built."""
    draft, kinds = scene.draft, scene.estimates.kinds
    held = view.holdings.minus(draft.items if draft else NOTHING)
    is_large = height - 2 > gems.LARGE_HEIGHT + 1
    across = len(kinds) if is_large else math.ceil(len(kinds) / (height - 2))
    cell, inside = (width - (2 if is_large else 3)) // across, []
    cut = gems.cut_for_gem(cell - 2, height - 5)
    for first in range(0, len(kinds), across):
        piles = []
        for kind in kinds[first : first + across]:
            pile = [_pile(kind, held, cell)]
            if is_large:
                pile = _large_pile(scene, kind, held, cell, cut)
            pile = [lines.fit(row, cell) for row in pile]
            piles.append(boxes.clickable(pile, draft.adding(kind) if draft else None))
        inside += [lines.fit(row, across * cell) for row in boxes.beside(*piles)]
    footer = gems.heap(view.holdings, scene.estimates, width - boxes.PADDING)
    return boxes.framed(Message("Your gems"), inside, width, height, footer=footer)


def _pile(kind: Colour, held: Items, width: int) -> Line:
    """Draw a count, and as many of its gems as leave two blank cells before the next pile."""
    count = held[kind]
    if not count:
        return [("faint", f"{count:2} {gems.SHAPES[kind]}")]
    shown = count if 2 * count + 4 <= width else max(1, (width - 5) // 2)
    shapes = gems.row(Items.of([kind] * shown))
    return [("strong", f"{count:2} "), *shapes, (str(kind), "…" if shown < count else "")]


def _large_pile(scene: Scene, kind: Colour, held: Items, width: int, cut: Cut) -> list[Line]:
    picture, count = gems.picture(kind, cut), held[kind]
    if not count:
        picture = [[("edge", "".join(text for _, text in row))] for row in picture]
    counts = lines.tinted(Amount(count, kind)), [("strong", f"{count} "), *gems.gem(kind)]
    block = [*picture, lines.first_fitting(counts, width - 1), gems.price(kind, scene.estimates)]
    return [lines.centred(row, width) for row in block]


def _bidding(scene: Scene, card: int) -> Message:
    """Return the word for how a card's sale is bid: "sealed" or "open"."""
    is_sealed = scene.state.rules.deck[card].sealed
    return InContext("a card's bids", "sealed") if is_sealed else InContext("a card's bids", "open")


def _small_cards(scene: Scene, view: View, height: int) -> list[Line]:
    if not view.hand:
        return []
    draft, title = scene.draft, lines.tinted(Message("Your cards"), "strong")
    needs = [gems.shaped(scene.state.condition(card, view.seat).terse) for card in view.hand]
    ends = [lines.inset(_bidding(scene, card), "faint") for card in view.hand]
    widest = max(lines.length([*title, ("", " ")]), 3 + max(map(lines.length, needs)))
    width = min(_WIDEST_CARDS, widest + max(map(lines.length, ends)) + boxes.PADDING)
    inside = []
    for card, need, end in zip(view.hand, needs, ends, strict=True):
        is_chosen = draft is not None and draft.card == card
        label = [("chosen" if is_chosen else "typed", card_label(view, card))]
        start = [*label, ("call", "▸" if is_chosen else " "), *need]
        row = lines.spread(start, end, width - boxes.PADDING)
        inside += boxes.clickable([row], draft.playing(card) if draft else None)
    return boxes.box(title, inside, width, height, footer=boxes.legend(_EACH_ROUND, width))


def _large_cards(scene: Scene, view: View, width: int) -> list[Line]:
    draft, cards = scene.draft, []
    if not view.hand:
        return []
    for card, size in zip_longest(dealt_cards(view), boxes.shares(width, len(ROUNDS))):
        if card not in view.hand:
            played = [lines.tinted(Message("already played"), "faint")]
            cards.append(boxes.framed([], played, size, _CARD_HEIGHT))
            continue
        box = boxes.framed(
            Message("Your card {label}", label=card_label(view, card)),
            _card_face(scene, view, card, size - 2),
            size,
            _CARD_HEIGHT,
            footer=_EACH_ROUND if card == view.hand[0] else None,
            chosen=draft is not None and draft.card == card,
        )
        cards.append(boxes.clickable(box, draft.playing(card) if draft else None))
    return boxes.beside(*cards)


def _card_face(scene: Scene, view: View, card: int, width: int) -> list[Line]:
    """Describe a transaction card in two rows, with shapes for colours if words do not fit."""
    needs = scene.state.condition(card, view.seat).terse
    is_sealed = scene.state.rules.deck[card].sealed
    bids = lines.tinted(Message("sealed bids") if is_sealed else Message("open bids"), "faint")
    end = [("faint", ", "), *lines.tinted(_bidding(scene, card), "faint")]
    faces = [
        [lines.tinted(Message("a lot with {needs}", needs=needs)), bids],
        [lines.tinted(needs), bids],
        lines.wrap(lines.tinted(needs) + end, width),
        lines.wrap(gems.shaped(needs) + end, width),
    ]
    fitting = (face for face in faces if len(face) <= 2 and max(map(lines.length, face)) <= width)
    return next(fitting, faces[-1])


# The secret cards, which turn over one by one when the trading is done

LEAST_CARD_HEIGHT = 2 + gems.LARGE_HEIGHT + 2
MOST_CARD_HEIGHT = 18
_WIDEST_CARD = 24
_TURN_SECONDS = 0.5
_NARROWEST_CARD = 4


def secret_cards(snapshot: Snapshot, animator: Animator, width: int, height: int) -> list[Line]:
    """Draw every seat's secret card side by side, turning over those that have been shown."""
    if (state := snapshot.state) is None:
        return []
    size, height = min(_WIDEST_CARD, width // len(state.names)), min(height, MOST_CARD_HEIGHT)
    cards = []
    for seat in state.seats:
        turned = 0.0
        if seat in snapshot.face_up:
            turned = animator.progress(("card", snapshot.code, seat), _TURN_SECONDS)
        # A card narrows to its edge, and widens again with its face up.
        seen = max(_NARROWEST_CARD, round(size * abs(1 - 2 * turned)))
        card = _secret_card(snapshot, state, seat, seen, height, is_face_up=turned >= 0.5)
        cards.append([lines.fit(lines.centred(row, size), size) for row in card])
    return [lines.centred(row, width) for row in boxes.beside(*cards)]


def score_so_far(snapshot: Snapshot, state: State) -> Line:
    """Say what the player's heap is worth, counting only the cards that have been turned."""
    if snapshot.view is None:
        return []
    held = snapshot.view.holdings
    values = {state.colours[seat]: state.valuations[seat] or 0 for seat in snapshot.face_up}
    points = held[GOLD] * GOLD_VALUE + sum(held[colour] * value for colour, value in values.items())
    so_far = Message(
        "Your heap so far, with {gold}: {points}", gold=gold(held[GOLD]), points=signed(points)
    )
    return lines.tinted(so_far, "call")


def _secret_card(
    snapshot: Snapshot, state: State, seat: int, width: int, height: int, *, is_face_up: bool
) -> list[Line]:
    colour, value = state.colours[seat], state.valuations[seat]
    if is_face_up and value is not None:
        held = snapshot.view.holdings[colour] if snapshot.view else None
        inside = _face(colour, value, held, width - 2, height - 2 - (seat in state.redrawn))
        if seat in state.redrawn:  # It takes the place of the picture's top, if there is no room.
            inside = [*inside, lines.tinted(Message("redrawn"), "warning")][2 - height :]
    else:  # The back is a lattice of the colour's shape.
        across = max(1, (width - 1) // 4)
        shapes = (gems.SHAPES[colour] * (across - row % 2) for row in range(height - 2))
        inside = [[(f"{colour} shadow", "   ".join(row))] for row in shapes]
    title = gems.named(colour, state.names[seat], "strong") if width > _NARROWEST_CARD + 2 else []
    return boxes.framed(title, inside, width, height, style=str(colour))


def _face(colour: Colour, value: int, held: int | None, width: int, height: int) -> list[Line]:
    """Draw the face of a secret card, and what the player's `held` gems of it are worth."""
    worth = gems.exact_value(value)
    words = [lines.tinted(colour), worth]
    if height >= gems.LARGE_HEIGHT + 7 and width >= gems.LARGE_FIGURE_WIDTH:
        caption = lines.first_fitting([[*words[0], ("", " "), *worth], words[0]], width)
        words = [caption, [], *gems.large_figure(value)]
    if held is not None and height >= gems.LARGE_HEIGHT + len(words) + 2:
        counts = (Message("you hold {count}", count=held), f"x {held}")
        count = lines.first_fitting((lines.tinted(text, "faint") for text in counts), width)
        words += [count, [("strong", f"= {signed(held * value)}")]]
    return [*gems.picture(colour, gems.cut_for_gem(width - 2, height - len(words) - 1)), *words]
