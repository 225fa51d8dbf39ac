"""The page's account of every sale: the lot, the bids, and what each was really worth."""

from itertools import groupby

from carats import events as e
from carats.client.reports import analysis
from carats.client.reports.analysis import Sale
from carats.client.reports.html import gems
from carats.client.reports.html.markup import Content, Html, joined, tag
from carats.client.reports.story import Story, worth
from carats.items import NOTHING, Items, gold
from carats.messages import Message
from carats.narration import card_words, player, round_title, tell
from carats.transfers import transfers

# By the style class of a bid's row.
_LABELS = {"withdrawn": Message("withdrawn"), "best": Message("best"), "taken": Message("taken")}


def rounds(story: Story) -> list[Html]:
    spares = story.state.spares
    return [
        joined(
            tag("h3.round", round_title(number)),
            (tag("p.note", tell(story.state, e.SpareTurned(v))) for v in spares[number:][:1]),
            tag(f"div.cards.of-{len(story.state.seats)}", (_sale(story, sale) for sale in sales)),
        )
        for number, sales in groupby(analysis.sales(story), key=lambda sale: sale.round)
    ]


def _sale(story: Story, sale: Sale) -> Html:
    state, offer = story.state, sale.offer
    number = tag("small", Message("Sale {n}", n=sale.number))
    heading = tag("h4", number, gems.player(state, sale.seller))
    split = sale.events.index(offer) if offer else len(sale.events)
    before, after = _asides(story, sale.events[:split]), _asides(story, sale.events[split:])
    auction = tag("p.close", Message("No lot was put up."))
    if offer:
        card = card_words(state, offer.card, sale.seller)
        auction = joined(
            tag("p.aside", Message("Card: {card}.", card=card)),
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
            who = player(story.state, event.seat)
            words = Message("{who} declines the option to {option}.", who=who, option=event.option)
        gains = (worth(t.change, story.prices) for t in transfers(event) if t.change != NOTHING)
        lines.append(tag("p.aside", words, ((" ", gems.points(gain)) for gain in gains)))
    return lines


def _rows(story: Story, sale: Sale, offer: e.LotOffered) -> list[Html]:
    def row(kind: str, who: Content, items: Items, label: Content = None, fee: int = 0) -> Html:
        real = worth(items.minus(Items(gold=fee)), story.prices)
        return tag(
            f"tr.{kind}",
            tag("th", who, scope="row"),
            tag("td", gems.handful(items), tag("span.label", label) if label else None),
            tag("td", gems.points(real)),
        )

    close, regret = sale.close, analysis.regret(sale, story.prices)
    kinds = dict.fromkeys(sale.withdrawn, "withdrawn")
    if regret and regret.best is not None:
        kinds[regret.best] = "best"
    if isinstance(close, e.Swapped):
        kinds[close.buyer] = "taken"
    rows = [row("lot", Message("The lot"), offer.lot)]
    for bid in sale.bids:
        kind = kinds.get(bid.seat, "passed")
        rows.append(row(kind, gems.name(story.state, bid.seat), bid.items, _LABELS.get(kind)))
    if isinstance(close, e.SoldToBank):
        label = Message("drawn, less {fee}", fee=gold(close.fee))
        rows.append(row("taken", Message("The bag"), close.drawn, label, close.fee))
    return rows


def _close(story: Story, sale: Sale, offer: e.LotOffered) -> Content:
    state, close = story.state, sale.close
    if offer.lot == NOTHING:
        return Message("The seller held nothing to put up.")
    if close is None:
        return Message("This sale was never closed.")
    if isinstance(close, e.LotWentHome):
        return Message("There was no sale, and the lot went home.")
    gains = [
        (gems.name(state, side.seat), " ", gems.points(gain), ". ")
        for side in transfers(close)
        if (gain := worth(side.change, story.prices)) is not None
    ]
    regret = analysis.regret(sale, story.prices)
    if regret is None:
        return gains
    if regret.best is None:
        return gains, Message("No bid was worth more.")
    who = {"seller": gems.name(state, sale.seller), "bidder": gems.name(state, regret.best)}
    passed_over = Message("{seller} gave up {n} by passing over {bidder}.", n=regret.points, **who)
    return gains, tag("strong", passed_over)
