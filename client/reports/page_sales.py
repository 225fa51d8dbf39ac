"""The page's account of every sale: the lot, the bids, and what each was really worth."""

from itertools import groupby

from carats import events as e
from carats.client.reports import analysis, gems
from carats.client.reports.analysis import Sale
from carats.client.reports.markup import Content, Html, joined, tag
from carats.client.reports.story import Story, transfers, worth
from carats.items import NOTHING, Items
from carats.narration import card_words, tell
from carats.rules import ROUNDS


def rounds(story: Story) -> list[Html]:
    spares = story.state.spares
    return [
        joined(
            tag("h3.round", ROUNDS[number].title()),
            (tag("p.note", tell(story.state, e.SpareTurned(v))) for v in spares[number:][:1]),
            tag(f"div.cards.of-{len(story.state.seats)}", (_sale(story, sale) for sale in sales)),
        )
        for number, sales in groupby(analysis.sales(story), key=lambda sale: sale.round)
    ]


def _sale(story: Story, sale: Sale) -> Html:
    state, offer = story.state, sale.offer
    heading = tag("h4", tag("small", f"Sale {sale.number}"), gems.player(state, sale.seller))
    split = sale.events.index(offer) if offer else len(sale.events)
    before, after = _asides(story, sale.events[:split]), _asides(story, sale.events[split:])
    auction = tag("p.close", "No lot was put up.")
    if offer:
        auction = joined(
            tag("p.aside", f"Card: {card_words(state, offer.card, sale.seller)}."),
            tag("table.bids", _rows(story, sale, offer)),
            tag("p.close", _close(story, sale, offer)),
        )
    return tag("article.card.sale", heading, before, auction, after, id=f"sale-{sale.number}")


def _asides(story: Story, events: tuple[e.Event, ...]) -> list[Html]:
    lines = []
    for event in events:
        if isinstance(event, e.LotOffered | e.BidMade | e.DiceRolled | analysis.Close):
            continue
        words = tell(story.state, event)
        if isinstance(event, e.OptionDecided) and not event.taken:
            words = f"{words.removesuffix('.')} to {event.option}."
        gains = (worth(t.change, story.prices) for t in transfers(event) if t.change != NOTHING)
        lines.append(tag("p.aside", words, ((" ", gems.points(gain)) for gain in gains)))
    return lines


def _rows(story: Story, sale: Sale, offer: e.LotOffered) -> list[Html]:
    def row(kind: str, who: Content, items: Items, label: str = "", fee: int = 0) -> Html:
        real = worth(items.minus(Items(gold=fee)), story.prices)
        return tag(
            f"tr.{kind}",
            tag("th", who, scope="row"),
            tag("td", gems.handful(items), tag("span.label", label) if label else None),
            tag("td", gems.points(real)),
        )

    close, regret = sale.close, analysis.regret(sale, story.prices)
    labels = dict.fromkeys(sale.withdrawn, "withdrawn")
    if regret and regret.best is not None:
        labels[regret.best] = "best"
    if isinstance(close, e.Swapped):
        labels[close.buyer] = "taken"
    rows = [row("lot", "The lot", offer.lot)]
    for bid in sale.bids:
        label = labels.get(bid.seat, "")
        rows.append(row(label or "passed", gems.name(story.state, bid.seat), bid.items, label))
    if isinstance(close, e.SoldToBank):
        rows.append(
            row("taken", "The bag", close.drawn, f"drawn, less {close.fee} gold", close.fee)
        )
    return rows


def _close(story: Story, sale: Sale, offer: e.LotOffered) -> Content:
    state, close = story.state, sale.close
    if offer.lot == NOTHING:
        return "The seller held nothing to put up."
    if close is None:
        return "This sale was never closed."
    if isinstance(close, e.LotWentHome):
        return "There was no sale, and the lot went home."
    gains = [
        (gems.name(state, side.seat), " ", gems.points(gain), ". ")
        for side in transfers(close)
        if (gain := worth(side.change, story.prices)) is not None
    ]
    regret = analysis.regret(sale, story.prices)
    if regret is None:
        return gains
    if regret.best is None:
        return gains, "No bid was worth more."
    seller, bidder = gems.name(state, sale.seller), gems.name(state, regret.best)
    passed_over = seller, f" gave up {regret.points} by passing over ", bidder, "."
    return gains, tag("strong", passed_over)
