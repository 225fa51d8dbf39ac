"""How the evening stands: a box where there is room for one, and else a sentence."""

from carats.client.model import standings
from carats.client.model.standings import Standings
from carats.client.text import lines, results
from carats.client.text.lines import Line
from carats.client.ui.screen import boxes
from carats.messages import Message, Plural, clauses, joined, sentences


def box(evening: Standings, width: int) -> list[Line]:
    room = width - boxes.PADDING
    heading, leader, *others = (lines.bare(lines.tinted(row)) for row in standings.rows(evening))
    if lines.length([("", heading)]) > room:  # Long names: cutting would lose the figures.
        inside = lines.wrap(lines.tinted(_figures(evening)), room)
    else:
        inside = [[("faint", heading)], [("call", leader)], *([("", row)] for row in others)]
    for note in standings.lines(evening)[len(evening.players) + 2 :]:
        inside += lines.wrap(lines.tinted(note, "faint"), room)
    title = Plural(
        "The evening, after {count} game", "The evening, after {count} games", evening.games
    )
    return boxes.box(lines.tinted(title, "strong"), inside, width)


def paragraph(evening: Standings, width: int) -> list[Line]:
    return lines.paragraph(sentences(_figures(evening), *evening.caveats), width)


def _figures(evening: Standings) -> Message:
    points = (joined(" ", [each.name, each.points]) for each in evening.players)
    balances = [
        joined(" ", [each.name, results.sum_of_tokens(each.balance)])
        for each in evening.players
        if each.balance is not None
    ]
    return sentences(
        Message("Points this evening: {points}.", points=joined(", ", points)),
        Message("Balances: {balances}.", balances=clauses(balances)) if balances else None,
    )
