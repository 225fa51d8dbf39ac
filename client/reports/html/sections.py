"""Builds the contents of the web page's sections, which `page` gives titles and puts in order."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil, floor

from carats import events as e
from carats import messages
from carats.client.reports import analysis, review
from carats.client.reports.analysis import Bluff, PastSale, Story, worth
from carats.client.reports.html import markup
from carats.client.reports.html.markup import Content, Html, card, joined, row, tag, term
from carats.client.reports.review import JudgedMove, Review
from carats.client.text.results import BOTS_ARE_SHARED, redraws, sum_of_tokens
from carats.client.text.typeset import apart, cells, clip
from carats.extensions import ratings
from carats.extensions.sharks import settle
from carats.items import NOTHING, Amount, Colour, Items, gold
from carats.messages import Message, listed, sentences, word
from carats.narration import ROUND_WORDS, card_words, player, round_title, tell
from carats.scoring import Result
from carats.state import State
from carats.transfers import transfers


def _seats_by_rank(story: Story) -> list[int]:
    result = story.report.result
    return sorted(story.state.seats, key=lambda seat: result.ranks[seat] if result else seat)


def standings(story: Story) -> Html:
    return tag("ol.standings", (_standings_row(story, seat) for seat in _seats_by_rank(story)))


def _standings_row(story: Story, seat: int) -> Html:
    state, result = story.state, story.report.result
    valuation = story.valuations[seat]
    colour = state.colours[seat]
    notes = Message("{colour} is still secret", colour=colour)
    if valuation is not None:
        notes = Message("{colour} is worth {worth}", colour=colour, worth=markup.points(valuation))
    if seat in state.redrawn:
        notes = Message("{valuation} (redrawn)", valuation=notes)
    if seat in state.left:
        notes = Message("{valuation}, left the game", valuation=notes)
    return tag(
        "li.winner" if result and seat in result.winners else "li",
        tag("span.rank", str(result.ranks[seat])) if result else None,
        tag("span.who", markup.player(state, seat), tag("small", notes)),
        tag("span.score", markup.figure(result.scores[seat])) if result else None,
    )


def highlights(story: Story, reviews: Sequence[Review]) -> list[Html]:
    """Return tiles for the game's soundest play, costliest mistake and boldest bluff."""
    if None in story.valuations:
        return []
    state, tiles = story.state, []

    def add(title: Message, seat: int, cost: int, words: Message) -> None:
        headline = tag("p.headline", markup.player(state, seat), markup.points(-cost))
        tiles.append(card(title, headline, tag("p", words), kind="highlight"))

    if whole := [each for each in reviews if each.seat not in state.left and not each.stop]:
        best = min(whole, key=lambda each: (each.lost, len(each.mistakes)))
        add(Message("Soundest play"), best.seat, best.lost, review.summary(best))
    if mistakes := [mistake for each in reviews for mistake in each.mistakes]:
        worst = max(mistakes, key=lambda mistake: mistake.loss)
        add(Message("Costliest mistake"), worst.view.seat, worst.loss, _mistake_words(worst))
    if bluff := analysis.boldest_bluff(story):
        add(Message("Boldest bluff"), bluff.seat, bluff.cost, _bluff_words(state, bluff))
    return tiles


def accounts(story: Story, reviews: Sequence[Review]) -> Html:
    """Return a card for each player, with the parts of their score and the review of their play."""
    largest = max((abs(part.points) for each in reviews for part in each.parts), default=0)
    cards = (_review_card(story, reviews[seat], largest or 1) for seat in _seats_by_rank(story))
    return tag(f"div.cards.of-{len(story.state.seats)}", cards)


def _gain_row(source: Message, gain: int, largest: int) -> Html:
    width = f"width:{50 * abs(gain) / largest:.1f}%"
    bar = tag("i.up" if gain > 0 else "i.down", style=width) if gain else None
    return row(source, tag("td.bar", bar), tag("td", markup.points(gain)))


def _review_card(story: Story, reviewed: Review, largest: int) -> Html:
    state, result, seat = story.state, story.report.result, reviewed.seat
    score = tag("span.score", markup.figure(result.scores[seat])) if result else None
    sources = tag("table.sources", (_gain_row(p.title, p.points, largest) for p in reviewed.parts))
    play = sentences(review.summary(reviewed) if reviewed.decisions else None, reviewed.stop)
    mistakes = [tag("p.mistake", _mistake_words(each)) for each in reviewed.mistakes]
    details = tag("details", tag("summary", play), mistakes) if mistakes else play
    facts = [term(Message("Review"), details)]
    if seat == review.own_seat(story) and (par := review.par(story, seat)):  # Each takes seconds.
        mean = Message("{value} ±{error}: the expert's average with these cards.", **par._asdict())
        facts.append(term(Message("Par"), mean))
    if bluffs := [_bluff_words(state, b) for b in analysis.bluffs(story) if b.seat == seat]:
        facts.append(term(Message("Bluffs"), *bluffs))
    held = Message("Holdings at the end") if result else Message("Holdings")
    facts.append(term(held, markup.handful(state.holdings[seat])))
    heading = tag("h3.headline", markup.player(state, seat), score)
    return tag("article.card.account", heading, sources, tag("dl", facts))


def _with_sale_link(number: int, deed: Message) -> Message:
    link = tag("a", Message("Sale {n}", n=number), href=f"#sale-{number}")
    return Message("{sale}: {deed}", sale=link, deed=deed)


def _mistake_words(mistake: JudgedMove) -> Message:
    made = Message("{move}.", move=review.move_words(mistake.view, mistake.move))
    return _with_sale_link(mistake.sale, sentences(made, review.verdict(mistake)))


def _bluff_words(state: State, bluff: Bluff) -> Message:
    own = Amount(abs(bluff.gems), state.colours[bluff.seat])
    deed = Message("took in {gems}, knowing it was bad.", gems=own)
    if bluff.gems < 0:
        deed = Message("gave up {gems}, knowing it was good.", gems=own)
    return _with_sale_link(bluff.sale.number, deed)


def rating_grids(story: Story, result: Result) -> Html:
    """Return the table of each player's ranking of the colours, under the true ranking."""
    state, truth = story.state, result.official_grid or ()
    header = [tag("th", grade, scope="col") for grade in ratings.GRADES[: len(truth)]]
    true_ranking = (tag("td", _colour_with_icon(colour)) for colour in truth)
    rows = [
        tag("tr", tag("td"), tag("th", Message("bonus"), scope="col"), header),
        row(Message("Truth"), tag("td"), true_ranking, kind="truth"),
    ]
    for seat in _seats_by_rank(story):
        guesses = [
            tag("td.hit", _colour_with_icon(guess), " \N{CHECK MARK}")
            if guess == true
            else tag("td.miss", _colour_with_icon(guess))
            for guess, true in zip(state.grids[seat], truth, strict=False)
        ]
        ranking = guesses or tag("td.miss", Message("filled no grid"), colspan=len(truth))
        bonus = tag("td", markup.points(result.bonuses[seat]))
        rows.append(row(markup.name(state, seat), bonus, ranking))
    return tag("div.card.scrolls", tag("table.ratings", rows), tabindex=0)


def _colour_with_icon(colour: Colour) -> Html:
    return joined(markup.icon(colour), tag("span.word", colour.message))


def balances(story: Story, result: Result) -> Html:
    """Return the cards of the tokens won and lost, and of who pays whom."""
    state, owed = story.state, result.balances or ()
    standing = [_tokens_row(markup.player(state, s), owed[s]) for s in _seats_by_rank(story)]
    names = [markup.name(state, seat) for seat in state.seats]
    payments = [
        _tokens_row(Message("{a} pays {b}", a=names[payer], b=names[payee]), amount)
        for payer, payee, amount in result.payments
    ]
    paid = tag("table.sums", payments) if payments else tag("p", Message("Nobody owes anything."))
    note = tag("p.note", BOTS_ARE_SHARED) if list(result.payments) != settle(owed) else None
    won = card(Message("Won and lost"), tag("table.sums", standing))
    return tag("div.cards", won, card(Message("To settle"), paid, note))


def _tokens_row(words: Content, hundredths: int) -> Html:
    return row(words, tag("td", markup.figure(word(sum_of_tokens(hundredths)))))


# Every sale

# By the style class of a bid's row.
_LABELS = {"withdrawn": Message("withdrawn"), "taken": Message("taken")}


def rounds(story: Story) -> list[Html]:
    """Return each round's heading, and a card for each of its sales."""
    spares = story.state.spares
    return [
        joined(
            tag("h3.round", round_title(number)),
            (tag("p.note", tell(story.state, e.SpareTurned(v))) for v in spares[number:][:1]),
            tag(f"div.cards.of-{len(story.state.seats)}", (_sale(story, sale) for sale in sales)),
        )
        for number, sales in groupby(analysis.sales(story), key=lambda sale: sale.round)
    ]


def _sale(story: Story, sale: PastSale) -> Html:
    state, offer = story.state, sale.offer
    number = tag("small", Message("Sale {n}", n=sale.number))
    heading = tag("h4", number, markup.player(state, sale.seller))
    split = sale.events.index(offer) if offer else len(sale.events)
    before, after = _asides(story, sale.events[:split]), _asides(story, sale.events[split:])
    auction = tag("p.close", Message("No lot was put up."))
    if offer:
        needs = card_words(state, offer.card, sale.seller)
        auction = joined(
            tag("p.aside", Message("Card: {card}.", card=needs)),
            tag("table.bids", _sale_table_rows(story, sale, offer)),
            tag("p.close", _sale_outcome(story, sale, offer)),
        )
    return tag("article.card.sale", heading, before, auction, after, id=f"sale-{sale.number}")


def _asides(story: Story, events: Sequence[e.Event]) -> list[Html]:
    """Return a line for each event of a sale that is not part of the auction, such as a peek."""
    lines = []
    for event in events:
        if isinstance(event, e.LotOffered | e.BidMade | e.DiceRolled | analysis.Close):
            continue
        words = tell(story.state, event)
        if isinstance(event, e.OptionDecided) and not event.taken:
            who = player(story.state, event.seat)
            words = Message("{who} declines the option to {option}.", who=who, option=event.option)
        gains = (worth(t.change, story.prices) for t in transfers(event) if t.change != NOTHING)
        lines.append(tag("p.aside", words, ((" ", markup.points(gain)) for gain in gains)))
    return lines


def _sale_table_rows(story: Story, sale: PastSale, offer: e.LotOffered) -> list[Html]:
    def priced(kind: str, who: Content, items: Items, label: Content = None, fee: int = 0) -> Html:
        real = worth(items.minus(Items(gold=fee)), story.prices)
        gems = tag("td", markup.handful(items), tag("span.label", label) if label else None)
        return row(who, gems, tag("td", markup.points(real)), kind=kind)

    close = sale.close
    kinds = dict.fromkeys(sale.withdrawn, "withdrawn")
    if isinstance(close, e.Swapped):
        kinds[close.buyer] = "taken"
    rows = [priced("lot", Message("The lot"), offer.lot)]
    for bid in (event for event in sale.events if isinstance(event, e.BidMade)):
        kind = kinds.get(bid.seat, "passed")
        rows.append(priced(kind, markup.name(story.state, bid.seat), bid.items, _LABELS.get(kind)))
    if isinstance(close, e.SoldToBank):
        label = Message("drawn, less {fee}", fee=gold(close.fee))
        rows.append(priced("taken", Message("The bag"), close.drawn, label, close.fee))
    return rows


def _sale_outcome(story: Story, sale: PastSale, offer: e.LotOffered) -> Content:
    state, close = story.state, sale.close
    if offer.lot == NOTHING:
        return Message("The seller held nothing to put up.")
    if close is None:
        return Message("This sale was never closed.")
    if isinstance(close, e.LotWentHome):
        return Message("There was no sale, and the lot went home.")
    return [
        (markup.name(state, seat), " ", markup.points(gain), ". ")
        for seat, gain in analysis.gains(close, story.prices)
    ]


# The SVG chart of each player's wealth, sale by sale.
#
# Places are percentages, with no view box, so the chart fills any width while its words keep their
# size. Lines differ in dash and marker, and each ends at its player's name.

_HEIGHT = 330
_TOP, _BOTTOM = 30, 296
_LABEL_GAP = 17
_LABEL_CELLS = 9
_MOST_GRID_LINES = 7
_GRID_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000)


def wealth_figure(story: Story) -> Html:
    """Return the card with the chart and its caption, or with the reason why there is none."""
    state, result = story.state, story.report.result
    sales, lines = analysis.sales(story), analysis.wealth_lines(story)
    if not sales:
        return tag("p.card", Message("No sale took place."))
    if lines is None:
        why = Message(
            "Nobody's wealth is known, since the log never shows the value of {colours}.",
            colours=listed(colour for colour in state.colours if colour not in story.prices),
        )
        return tag("p.card", why)
    bonus = Message("The rating bonus comes on top.") if result and result.official_grid else None
    words = sentences(Message("What each player held, at the true values."), bonus, *redraws(state))
    return tag("figure.card", _chart(state, sales, lines), tag("figcaption", words))


def _chart(state: State, sales: Sequence[PastSale], lines: Sequence[Sequence[int]]) -> Html:
    """Return the chart of `lines`, each seat's wealth from the start. There must be a sale."""
    plot = _Plot(len(sales), [wealth for line in lines for wealth in line])
    label_heights = apart([plot.y(line[-1]) for line in lines], _LABEL_GAP, _BOTTOM)
    ends = messages.joined(", ", (f"{state.names[n]} {line[-1]}" for n, line in enumerate(lines)))
    chart = tag(
        "svg.chart",
        _chart_round_bands(plot, sales),
        _chart_grid_lines(plot, sales),
        (_curve(plot, state, seat, line, label_heights[seat]) for seat, line in enumerate(lines)),
        height=_HEIGHT,
        role="img",
        aria_label=Message("Each player's wealth, sale by sale. After the last: {all}.", all=ends),
    )
    name_cells = max(cells(clip(name, _LABEL_CELLS)) for name in state.names)
    return tag("div.plot", chart, style=f"--name-cells:{name_cells}")


class _Plot:
    """The chart's scales, which turn a sale and a wealth into a place."""

    def __init__(self, sales: int, values: Sequence[int]) -> None:
        self._sales = sales
        span = max(values) - min(values)
        step = next((s for s in _GRID_STEPS if span <= s * _MOST_GRID_LINES), _GRID_STEPS[-1])
        low = floor(min(values) / step) * step
        high = max(ceil(max(values) / step) * step, low + step)
        self.levels = range(low, high + 1, step)

    def percent(self, sale: float) -> float:
        """Return how far across the chart a sale is, as a percentage of its width."""
        return round(100 * sale / self._sales, 2)

    def x(self, sale: float) -> str:
        return f"{self.percent(sale)}%"

    def y(self, wealth: int) -> float:
        share = (wealth - self.levels[0]) / (self.levels[-1] - self.levels[0])
        return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _chart_round_bands(plot: _Plot, sales: Sequence[PastSale]) -> Iterator[Html]:
    for number, group in groupby(sales, key=lambda sale: sale.round):
        numbers = [sale.number for sale in group]
        before, count = numbers[0] - 1, len(numbers)
        if number % 2:
            yield tag("rect.band", x=plot.x(before), width=plot.x(count), y=0, height=_BOTTOM)
        yield tag("text.round", ROUND_WORDS[number], x=plot.x(before + count / 2), y=17)


def _chart_grid_lines(plot: _Plot, sales: Sequence[PastSale]) -> Iterator[Html]:
    for level in plot.levels:
        y = plot.y(level)
        yield tag("line.grid" if level else "line.grid.zero", x1=0, x2="100%", y1=y, y2=y)
        yield tag("text.level", markup.figure(level), x=-8, y=y + 4)
    for sale in sales:
        crowded = ".minor" if sale.number % 3 else ""
        yield tag(f"text.tick{crowded}", str(sale.number), x=plot.x(sale.number), y=_BOTTOM + 20)
    yield tag("text.level", Message("sale"), x=-8, y=_BOTTOM + 20)


def _curve(plot: _Plot, state: State, seat: int, line: Sequence[int], label_y: float) -> Html:
    colour, name = state.colours[seat], state.names[seat]
    corners = " ".join(f"{plot.percent(n)},{plot.y(wealth)}" for n, wealth in enumerate(line))
    polyline = tag("polyline", points=corners)
    stretched = tag("svg", polyline, viewBox=f"0 0 100 {_HEIGHT}", preserveAspectRatio="none")
    markers = []
    for n, points in enumerate(line[1:], 1):
        kind = "svg.point.minor" if n % 3 and n < len(line) - 1 else "svg.point"
        title = tag("title", Message("{who} after sale {n}: {sum}", who=name, n=n, sum=points))
        markers.append(tag(kind, title, markup.marker(colour), x=plot.x(n), y=plot.y(points)))
    label = tag(
        "svg.label",
        tag("line.leader", x1=6, y1=round(plot.y(line[-1]) - label_y, 1), x2=15, y2=0),
        markup.marker(colour, x=22),
        tag("text", clip(name, _LABEL_CELLS), x=33, y=4.5),
        x="100%",
        y=round(label_y, 1),
    )
    return tag(f"g.series.{colour}", stretched, markers, label)
