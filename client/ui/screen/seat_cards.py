"""The other players, a box each: what their colour seems to be worth, and what they bid."""

from carats.client.model import leaving_text
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes, figures, gems
from carats.client.ui.screen.scene import Scene
from carats.items import MAX_ITEMS, VALUATIONS
from carats.messages import InContext, Message
from carats.moves import Accept, Peek
from carats.state import Phase

_SMALL_ROWS = 3


def least_height(scene: Scene, count: int, width: int) -> int:
    """Of `count` boxes side by side."""
    held = (_holdings(scene, seat, width // count - 2) for seat in scene.state.seats)
    return 2 + _SMALL_ROWS + max(map(len, held))


def rows(scene: Scene, seats: list[int], width: int, height: int) -> list[Line]:
    spare = height - least_height(scene, len(seats), width)
    widths = boxes.shares(width, len(seats))
    cards = (
        _card(scene, seat, size, height, _contents(scene, seat, min(widths) - 2, spare))
        for seat, size in zip(seats, widths, strict=True)
    )
    return boxes.beside(*cards)


def _card(scene: Scene, seat: int, width: int, height: int, contents: list[Line]) -> list[Line]:
    state, draft, sale = scene.state, scene.draft, scene.sale
    colour = state.colours[seat]
    is_chosen = draft is not None and draft.move in (Accept(seat), Peek(seat))
    has_won = sale is not None and sale.buyer == seat and scene.turned == 1
    card = boxes.framed(
        gems.named(colour, state.names[seat], "strong"),
        contents,
        width,
        height,
        style="call" if is_chosen else "edge" if seat in state.left else str(colour),
        footer=_footer(scene, seat, width - boxes.PADDING, is_chosen=is_chosen, has_won=has_won),
        heavy=is_chosen or (has_won and (scene.is_held or draft is None)),
    )
    return boxes.clickable(card, draft.on_seat(seat) if draft else None)


def _footer(scene: Scene, seat: int, width: int, *, is_chosen: bool, has_won: bool) -> Line:
    if is_chosen:
        return [("chosen", " "), *lines.tinted(Message("Enter"), "chosen"), ("chosen", " ")]
    if seat in scene.snapshot.away and seat not in scene.snapshot.handovers.unclaimed:
        return lines.tinted(Message("away"), "warning")
    won = lines.tinted(Message("✓ taken"), "good") if has_won else []
    size = scene.state.insurance[seat]
    insured = lines.tinted(Message("insured {size}", size=size), "faint") if size else []
    holder = leaving_text.holder_of(scene.snapshot, seat)
    parts = list(filter(None, [won, lines.tinted(holder, "strong") if holder else [], insured]))
    choices = [_spaced(parts[:count]) for count in range(len(parts), 0, -1)]
    return lines.first_fitting(choices, width) if parts else []


def _spaced(parts: list[Line]) -> Line:
    return [span for part in parts for span in (("", " "), *part)][1:]


def _contents(scene: Scene, seat: int, width: int, spare: int) -> list[Line]:
    """`spare` rows go to large gems for the bid, then to a picture of the colour, then to air."""
    estimates, colour = scene.estimates, scene.state.colours[seat]
    is_large = spare >= gems.LARGE_HEIGHT and width >= gems.LARGE_ROW_WIDTH
    offer, about = _part_in_sale(scene, seat, width, is_large=is_large)
    offer = boxes.middle(offer, 0, gems.LARGE_HEIGHT) if is_large else offer
    offer = lines.filled(offer, gems.LARGE_HEIGHT if is_large else 1)
    spare -= len(offer) - 1
    price = figures.named_price(colour, estimates, width)
    belief = [price]
    if is_large and estimates.are_shown and spare >= 2:
        cell = min(3, (width - 2) // len(VALUATIONS))
        bars = figures.bars(colour, estimates.odds[colour], cell, min(3, spare - 1))
        belief = [price, *bars, figures.axis(cell)]
    elif not is_large and spare >= gems.LARGE_HEIGHT:
        belief = [*gems.large(colour), price]
    air: list[Line] = [[]] if spare >= len(belief) else []
    return [*belief, *air, *offer, about, *_holdings(scene, seat, width)]


def _part_in_sale(
    scene: Scene, seat: int, width: int, *, is_large: bool
) -> tuple[list[Line], Line]:
    """A bid or a state of affairs, and a row about it."""
    state, sale = scene.state, scene.sale
    if seat in state.left:
        return [lines.tinted(Message("has quit"), "faint")], []
    if sale and seat in sale.bids:
        if list(sale.bids).index(seat) >= int(scene.turned * (len(sale.bids) + 1)):
            return _sealed(is_large=is_large)
        bid = sale.bids[seat]
        said = gems.pictured(Message("bids {items}", items=bid), "faint")
        row = gems.row(bid) if sale.end or lines.length(said) > width else said
        shown = gems.large_row(bid) if is_large else [row]
        if sale.end:
            words = Message("bid, and won") if sale.buyer == seat else Message("last bid")
            return shown, lines.tinted(words, "faint")
        if sale.offer.seat == scene.estimates.seat:
            return shown, figures.gain_from(bid.minus(sale.offer.lot), scene.estimates, width)
        return shown, figures.worth_of(bid, scene.estimates, width)
    if scene.is_held:
        return [lines.tinted(Message("sold") if sale and seat == sale.offer.seat else "")], []
    if seat in scene.snapshot.sealed:
        return _sealed(is_large=is_large)
    is_seller = seat == state.turn.seller and state.phase is not Phase.GRIDS
    role = lines.tinted(Message("▸ sells"), "call") if is_seller else []
    return [role], lines.tinted(Message("thinking…") if seat in state.actors else "", "faint")


def _sealed(*, is_large: bool) -> tuple[list[Line], Line]:
    """Always five places, so that it tells nothing of the bid."""
    backs: Line = [("faint", " ".join(["░░░░░" if is_large else "░"] * MAX_ITEMS))]
    words = lines.tinted(InContext("one bid", "sealed"), "faint")
    return [backs] * (gems.LARGE_HEIGHT if is_large else 1), words


def _holdings(scene: Scene, seat: int, width: int) -> list[Line]:
    if not scene.state.rules.open_screens:
        return []
    return gems.counts(scene.state.holdings[seat], scene.estimates.kinds, width)
