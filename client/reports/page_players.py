"""The page's sections on the players: standings, highlights, accounts, ratings and balances."""

from carats.client.reports import analysis, gems
from carats.client.reports.analysis import Bluff, Deal, Sale
from carats.client.reports.markup import Content, Html, joined, tag
from carats.client.reports.story import INSURANCE, OPTIONS, PEEKS, Story, worth
from carats.extensions import ratings
from carats.extensions.sharks import tokens
from carats.items import Colour
from carats.scoring import Result
from carats.state import State


def by_rank(story: Story) -> list[int]:
    result = story.report.result
    return sorted(story.state.seats, key=lambda seat: result.ranks[seat] if result else seat)


def standings(story: Story) -> Html:
    return tag("ol.standings", (_standing(story, seat) for seat in by_rank(story)))


def _standing(story: Story, seat: int) -> Html:
    state, result = story.state, story.report.result
    valuation = story.valuations[seat]
    notes = joined(
        f"{state.colours[seat]} is ",
        "still secret" if valuation is None else ("worth ", gems.points(valuation)),
        " (drawn anew)" * (seat in state.redrawn),
        ", left the game" * (seat in state.left),
    )
    return tag(
        "li.winner" if result and seat in result.winners else "li",
        tag("span.rank", str(result.ranks[seat])) if result else None,
        tag("span.who", gems.player(state, seat), tag("small", notes)),
        tag("span.score", gems.figure(result.scores[seat])) if result else None,
    )


def highlights(story: Story) -> list[Html]:
    if None in story.valuations:
        return []
    state, tiles = story.state, []
    best = max(analysis.deals(story), key=lambda deal: deal.gain, default=None)
    if best and best.gain > 0:
        words = _deal_words(state, best)
        tiles.append(_tile("Deal of the game", state, best.transfer.seat, best.gain, words))
    regrets = [(analysis.regret(sale, story.prices), sale) for sale in analysis.sales(story)]
    missed = [(r.points, r.best, sale) for r, sale in regrets if r and r.best is not None]
    if missed:
        lost, bidder, sale = max(missed, key=lambda miss: miss[0])
        words = joined(_link(sale), ": passed over the bid of ", gems.name(state, bidder), ".")
        tiles.append(_tile("Costliest choice", state, sale.seller, -lost, words))
    if bluff := max(analysis.bluffs(story), key=lambda bluff: bluff.cost, default=None):
        words = _bluff_words(state, bluff)
        tiles.append(_tile("Boldest bluff", state, bluff.seat, -bluff.cost, words))
    return tiles


def _tile(title: str, state: State, seat: int, gain: int, words: Content) -> Html:
    headline = tag("p.headline", gems.player(state, seat), gems.points(gain))
    return tag("article.card.highlight", tag("h3", title), headline, tag("p", words))


def accounts(story: Story) -> Html:
    parts = {seat: _parts(story, seat) for seat in story.state.seats}
    largest = max(abs(points or 0) for own in parts.values() for points in own.values())
    deals, bluffs = analysis.deals(story), analysis.bluffs(story)
    cards = (
        _account(
            story,
            seat,
            tag("table.sources", (_source(*part, largest or 1) for part in parts[seat].items())),
            [deal for deal in deals if deal.transfer.seat == seat],
            [bluff for bluff in bluffs if bluff.seat == seat],
        )
        for seat in by_rank(story)
    )
    return tag(f"div.cards.of-{len(story.state.seats)}", cards)


def _parts(story: Story, seat: int) -> dict[str, int | None]:
    """These add up to the score."""
    state, result = story.state, story.report.result
    in_use = {name: name in state.rules.extensions for name in (OPTIONS, INSURANCE)}
    in_use[PEEKS] = bool(state.peeks)
    parts = {"at the start": worth(story.start.holdings[seat], story.prices)}
    parts |= {s: gain for s, gain in analysis.sources(story, seat).items() if in_use.get(s, True)}
    if result and result.official_grid:
        parts["ratings"] = result.bonuses[seat]
    return parts


def _source(source: str, gain: int | None, largest: int) -> Html:
    width = f"width:{50 * abs(gain or 0) / largest:.1f}%"
    bar = tag("i.up" if gain and gain > 0 else "i.down", style=width) if gain else None
    cells = tag("td.bar", bar), tag("td", gems.points(gain))
    return tag("tr", tag("th", source, scope="row"), cells)


def _account(
    story: Story, seat: int, sources: Html, deals: list[Deal], bluffs: list[Bluff]
) -> Html:
    state, result = story.state, story.report.result
    score = tag("span.score", gems.figure(result.scores[seat])) if result else None
    ranked = sorted(deals, key=lambda deal: -deal.gain)
    notable = {"Best deal": ranked[0], "Worst deal": ranked[-1]} if len(ranked) > 1 else {}
    notable = {"Only deal": ranked[0]} if len(ranked) == 1 else notable
    facts = [
        (tag("dt", title, " ", gems.points(deal.gain)), tag("dd", _deal_words(state, deal)))
        for title, deal in notable.items()
    ]
    if bluffs:
        told = joined(tag("dd", _bluff_words(state, bluff)) for bluff in bluffs)
        facts.append((tag("dt", "Bluffs"), told))
    held = "Holdings at the end" if result else "Holdings"
    facts.append((tag("dt", held), tag("dd", gems.handful(state.holdings[seat]))))
    heading = tag("h3.headline", gems.player(state, seat), score)
    return tag("article.card.account", heading, sources, tag("dl", facts))


def _link(sale: Sale) -> Html:
    return tag("a", f"Sale {sale.number}", href=f"#sale-{sale.number}")


def _deal_words(state: State, deal: Deal) -> Html:
    partner = "the bank" if deal.partner is None else gems.name(state, deal.partner)
    gave, got = gems.handful(deal.transfer.gave), gems.handful(deal.transfer.got)
    return joined(_link(deal.sale), ": gave ", partner, " ", gave, " for ", got)


def _bluff_words(state: State, bluff: Bluff) -> Html:
    deed, quality = ("gave up", "good") if bluff.gems < 0 else ("took in", "bad")
    own = f"{abs(bluff.gems)} {state.colours[bluff.seat]}"
    return joined(_link(bluff.sale), f": {deed} {own}, knowing it was {quality}.")


def rating_grids(story: Story, result: Result) -> Html:
    state, truth = story.state, result.official_grid or ()
    header = [tag("th", grade, scope="col") for grade in ratings.GRADES[: len(truth)]]
    rows = [
        tag("tr", tag("td"), tag("th", "bonus", scope="col"), header),
        tag(
            "tr.truth",
            tag("th", "Truth", scope="row"),
            tag("td"),
            (tag("td", _graded(colour)) for colour in truth),
        ),
    ]
    for seat in by_rank(story):
        guesses = [
            tag("td.hit", _graded(guess), " \N{CHECK MARK}")
            if guess == true
            else tag("td.miss", _graded(guess))
            for guess, true in zip(state.grids[seat], truth, strict=False)
        ]
        rows.append(
            tag(
                "tr",
                tag("th", gems.name(state, seat), scope="row"),
                tag("td", gems.points(result.bonuses[seat])),
                guesses or tag("td.miss", "filled no grid", colspan=len(truth)),
            )
        )
    return tag("div.card.scrolls", tag("table.ratings", rows), tabindex=0)


def _graded(colour: Colour) -> Html:
    return joined(gems.icon(colour), tag("span.word", str(colour)))


def balances(story: Story, result: Result) -> Html:
    state, owed = story.state, result.balances or ()

    def row(words: Content, hundredths: int) -> Html:
        return tag("tr", tag("th", words, scope="row"), tag("td", gems.figure(tokens(hundredths))))

    standing = [row(gems.player(state, seat), owed[seat]) for seat in by_rank(story)]
    payments = [
        row((gems.name(state, payer), " pays ", gems.name(state, payee)), amount)
        for payer, payee, amount in result.payments
    ]
    settled = tag("table.sums", payments) if payments else tag("p", "Nobody owes anything.")
    return tag(
        "div.cards",
        tag("article.card", tag("h3", "Won and lost"), tag("table.sums", standing)),
        tag("article.card", tag("h3", "To settle"), settled),
    )
