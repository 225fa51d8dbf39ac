"""Draws the last page of a game: who won, what the cards were, and why it went that way.

The facts come from `model.debrief`. The evening's standings are drawn here for other pages too.
"""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from carats.client.model import table_text
from carats.client.model.debrief import Debrief, Remark, SeatResult
from carats.client.model.snapshot import Snapshot, Standings
from carats.client.reports.ledger import account_rows
from carats.client.text import lines, results
from carats.client.text.lines import Line, Span
from carats.client.text.typeset import apart, cells
from carats.client.ui.screen import boxes, gems
from carats.client.ui.screen.page import DialoguePage, Scroll
from carats.items import COLOURS, GOLD, GOLD_VALUE, Amount
from carats.messages import Message, Plural, clauses, joined, sentences, word
from carats.narration import ROUND_WORDS, signed
from carats.protocol.audit import Verdict

_LARGE = (120, 30)
_CARD_HEIGHT, _WIDEST_CARD = 9, 26
_LEAST_CHART, _TALLEST_CHART = 7, 34
_ROWS_PER_LINE, _WIDE_CHART = 2, 60  # With less, it keeps to the two lines that matter most.
_LONGEST_NAME = 9
_NEWS = 2


class PastDebriefPage(DialoguePage[None]):
    """The debrief of an earlier game, opened from the home screen."""

    def __init__(self, debrief: Callable[[], Debrief]) -> None:
        super().__init__()
        self._debrief, self._scroll = debrief, Scroll()
        self.bind(self._go_back, "enter", "q")
        self.bind(self._scroll.page_up, "pageup")
        self.bind(self._scroll.page_down, "pagedown")

    def wheel(self, rows: int) -> None:
        self._scroll.move(rows)

    def rows(self, width: int, height: int) -> list[Line]:
        return self._scroll.in_view(rows(self._debrief(), None, width, height), width, height)


def rows(debrief: Debrief, standings: Standings | None, width: int, height: int) -> list[Line]:
    """Draw a debrief in the larger layout that fits. The small one may be taller than `height`."""
    top = _headline_and_verdict(debrief, width)
    room = height - len(top)
    is_large = width >= _LARGE[0] and height >= _LARGE[1]
    if not is_large or len(body := _large(debrief, standings, width, room)) > room:
        body = _small(debrief, standings, width, room)
    return top + body


def _headline_and_verdict(debrief: Debrief, width: int) -> list[Line]:
    headline = lines.inset(debrief.headline, "call")
    short = Message("Verdict: {verdict}.", verdict=results.VERDICT_WORDS[debrief.verdict])
    is_fair = debrief.verdict is Verdict.FAIR
    # Alone, the verdict reads like a mark for one's play.
    for words in (sentences(short, Message("No rule was broken.")), short) if is_fair else ():
        if lines.length(headline + (verdict := [*lines.inset(words, "good"), ("", " ")])) <= width:
            return [lines.spread(headline, verdict, width)]
    in_full = lines.paragraph(debrief.verdict_line, width, "good" if is_fair else "warning")
    return lines.wrap(headline, width, 1) + in_full


def news_rows(now: Snapshot, width: int) -> list[Line]:
    """Draw the last few notes, such as chat, that have arrived since the verdict."""
    since = now.notes[now.outcome.notes_told :] if now.outcome else ()
    latest = [note for note in since if not note.on_board][-_NEWS:]
    rows = [row for note in latest for row in lines.paragraph(note.text, width, note.style)]
    return rows[-2 * _NEWS :]


def _small(debrief: Debrief, standings: Standings | None, width: int, height: int) -> list[Line]:
    """Lay out the debrief for a small window: scores beside the chart, and remarks below."""
    evening = standings_paragraph(standings, width) if standings else []
    below, table = _remark_rows(debrief, width, gap=0) + evening, _table(debrief.finishers)
    if len(table) + 2 + len(below) > height:  # The replay has the lessons, and the rest must fit.
        rest = tuple(remark for remark in debrief.remarks if remark.style != "lesson")
        below = _remark_rows(debrief._replace(remarks=rest), width, gap=0) + evening
    tall = min(max(len(table) + 2, _LEAST_CHART, height - len(below)), _TALLEST_CHART)
    if tall - 2 >= 2 * len(table) - 1:
        table = [row for each in table for row in (each, [])][:-1]
    title = lines.tinted(Message("Scores and secret cards"), "strong")
    wide = max(map(lines.length, [*table, title])) + boxes.PADDING
    scores = boxes.box(title, table, wide, tall)
    return boxes.beside(scores, _chart(debrief, width - wide, tall)) + below


def _large(debrief: Debrief, standings: Standings | None, width: int, height: int) -> list[Line]:
    """Lay out the debrief for a large window: the players' cards, over the chart and remarks."""
    size = min(_WIDEST_CARD, width // len(debrief.finishers))
    is_seated = any(each.is_you for each in debrief.finishers)
    cards = boxes.beside(*(_card(each, size, is_seated=is_seated) for each in debrief.finishers))
    side, room = width * 2 // 5, min(height - len(cards), _TALLEST_CHART)
    evening = standings_box(standings, side) if standings else []
    heap = _heap(debrief.finishers, side)
    layouts = ((1, heap + evening), (0, heap + evening), (1, evening), (0, evening))
    for gap, rest in layouts:
        remarks = _remark_rows(debrief, side - 3, gap=gap)
        if len(remarks) + 2 + len(rest) <= room:
            break
    tall = max(len(remarks) + 2 + len(rest), room)
    looking_back = boxes.box(Message("Looking back"), remarks, side, tall - len(rest), margin=0)
    below = boxes.beside(_chart(debrief, width - side, tall), looking_back + rest)
    return [*(lines.centred(row, width) for row in cards), *below]


def _heap(finishers: Sequence[SeatResult], width: int) -> list[Line]:
    """Draw a box that breaks a score down by colour: the player's own, or else the winner's."""
    owner = next((each for each in finishers if each.is_you), finishers[0])
    prices = {each.colour: each.truth for each in finishers} | {GOLD: GOLD_VALUE}
    sums = {kind: owner.heap[kind] * price for kind, price in prices.items()}
    kinds = sorted(sums, key=lambda kind: -sums[kind])
    names = [gems.named(kind, Amount(owner.heap[kind], kind)) for kind in kinds]
    points = [sums[kind] for kind in kinds]
    if owner.bonus:
        names, points = [*names, lines.tinted(Message("ratings"))], [*points, owner.bonus]
    amounts = [lines.right(gems.exact_value(each), 5) for each in points]
    figures = boxes.beside(names, amounts, gap=1)
    scale = (width - boxes.PADDING - lines.length(figures[0]) - 1) / max(1, *map(abs, points))
    bars = [[("good" if each > 0 else "bad", "━" * round(abs(each) * scale))] for each in points]
    title = Message("How {who}'s score adds up", who=owner.name)
    title = Message("How your score adds up") if owner.is_you else title
    return boxes.box(title, boxes.beside(figures, bars, gap=1), width)


def _table(finishers: Sequence[SeatResult]) -> list[Line]:
    """Tabulate each player's score, what their colour seemed to be worth, and its true value."""
    are_guesses = all(each.was_guessed or each.was_seen for each in finishers)
    believed = Message("you thought") if are_guesses else Message("seemed")
    titles = (Message("score"), believed, Message("truth"))
    rows: list[list[Line]] = [[[], *(lines.tinted(title, "faint") for title in titles)]]
    knew = lines.tinted(Message("knew"), "faint")
    for each in finishers:
        style = "call" if each.is_you else ""
        name = lines.clipped(lines.tinted(each.name, style), _LONGEST_NAME)
        score = [(style or "strong", str(each.score))]
        belief = knew if each.was_seen else gems.exact_value(each.belief)
        truth = [*gems.gem(each.colour), *lines.right(_worth(each), 4)]
        rows.append([[("faint", f"{each.rank} "), *name], score, belief, truth])
    names, *figures = zip(*rows, strict=True)
    aligned = ([lines.right(c, max(map(lines.length, cs))) for c in cs] for cs in figures)
    footnote = [lines.tinted(Message("* redrawn"), "warning")]
    is_starred = any(each.is_redrawn for each in finishers)
    return boxes.beside(names, *aligned, gap=2) + (footnote if is_starred else [])


def _worth(finisher: SeatResult) -> Line:
    """Return the value of a finisher's colour, with a star if it was redrawn."""
    return [("warning", "*" * finisher.is_redrawn), *gems.exact_value(finisher.truth)]


def _card(finisher: SeatResult, width: int, *, is_seated: bool) -> list[Line]:
    belief = Message("seemed {worth}", worth=signed(finisher.belief))
    if finisher.is_redrawn:
        belief = Message("* redrawn")
    elif finisher.was_seen:
        belief = Message("you knew it") if is_seated else Message("was shown")
    elif finisher.was_guessed:
        belief = Message("you thought {worth}", worth=signed(finisher.belief))
    score = Plural("{count} point", "{count} points", finisher.score)
    inside = [
        lines.tinted(score, "call" if finisher.rank == 1 else "strong"),
        [],
        *gems.picture(finisher.colour),
        [*lines.tinted(finisher.colour), ("", " "), *_worth(finisher)],
        lines.tinted(belief, "faint"),
    ]
    title = [("strong", f"{finisher.rank}. "), *lines.tinted(finisher.name, "strong")]
    style = str(finisher.colour)
    return boxes.framed(title, inside, width, _CARD_HEIGHT, style=style, heavy=finisher.is_you)


def _chart(debrief: Debrief, width: int, height: int) -> list[Line]:
    """Draw the box with the chart of wealth. A small one shows only two players."""
    shown = sorted(debrief.finishers, key=lambda each: not each.is_you)
    if height - 3 < _ROWS_PER_LINE * len(shown) or width < _WIDE_CHART:
        shown = shown[:2]
    chart = _plot(shown, debrief.rounds, width - 3, height - 2)
    title = Message("True wealth, sale by sale")
    first, *_, last = shown[0].wealth
    start = Message("all began on {wealth}", wealth=first)
    if shown[0].is_you and shown[0].bonus:
        figures = {"first": first, "last": last, "bonus": signed(shown[0].bonus)}
        start = Message("from {first} to {last}, with {bonus} for ratings", **figures)
    elif shown[0].is_you:
        start = Message("you went from {first} to {last}", first=first, last=last)
    inside = [[("", " "), *row] for row in chart]
    return boxes.box(title, inside, width, height, margin=0, footer=start)


def _remark_rows(debrief: Debrief, width: int, *, gap: int) -> list[Line]:
    """Draw the remarks with their titles: beside the text, or above it if there is a `gap`."""
    remarks = [*debrief.remarks]
    if debrief.payments:
        remarks.append(Remark(Message("Play tokens"), debrief.payments, "strong"))
    indent = 1 if gap else max((cells(word(each.title)) for each in remarks), default=0) + 3
    rows: list[Line] = []
    for title, text, style in remarks:
        heading = lines.inset(title, f"strong {style}")
        wrapped = lines.wrap(gems.pictured(text), width - indent)
        if len(wrapped) > 1:  # A row of gems would be broken in two.
            wrapped = lines.wrap(lines.tinted(text), width - indent)
        if gap:
            rows += [heading, *([("", " "), *row] for row in wrapped), []]
        else:
            rows += boxes.beside([lines.fit(heading, indent)], wrapped)
    return rows[: len(rows) - gap]


# The chart of wealth

_NAME = 8
_MARK_EVERY = 5  # Columns. The gems on a line tell whose it is, where there is no colour.


def _plot(
    shown: Sequence[SeatResult], rounds: Sequence[int], width: int, height: int
) -> list[Line]:
    """Plot each player's wealth, sale by sale. Where lines cross, the earlier player's wins."""
    figures = [wealth for each in shown for wealth in each.wealth]
    low, high, bottom = min(figures), max(figures), height - 2
    span = max(1, high - low)
    margin = max(len(str(low)), len(str(high))) + 1
    name_width = min(_NAME, max(cells(each.name) for each in shown)) + 2
    columns = width - margin - name_width - 2

    def row_of(wealth: int) -> int:
        return round((high - wealth) * bottom / span)

    plot: list[list[Span]] = [[("", " ")] * columns for _ in range(bottom + 1)]
    plot[row_of(shown[0].wealth[0])] = [("edge", "·")] * columns
    for each in reversed(shown):
        heights = [row_of(each.wealth[x * len(each.wealth) // columns]) for x in range(columns)]
        _draw(plot, heights, each)
    ends = apart([row_of(each.wealth[-1]) for each in shown], 1, bottom)
    names = {
        y: lines.clipped(gems.named(each.colour, each.name, "strong" * each.is_you), name_width)
        for y, each in zip(ends, shown, strict=True)
    }
    levels = {row_of(wealth): wealth for wealth in (shown[0].wealth[0], low, high)}
    chart = [
        [("faint", f"{levels.get(y, ''):>{margin - 1}} "), *signs, ("", " "), *names.get(y, [])]
        for y, signs in enumerate(plot)
    ]
    return [*chart, [("", " " * margin), *_round_names(rounds, columns)]]


def _draw(plot: list[list[Span]], heights: list[int], finisher: SeatResult) -> None:
    """Draw one player's stepped line into `plot`, given its row in each column."""
    strokes = boxes.HEAVY if finisher.is_you else boxes.LIGHT
    top_left, top_right, bottom_left, bottom_right, across, down = strokes
    first = COLOURS.index(finisher.colour) % _MARK_EVERY
    marked = () if finisher.is_you else range(first, len(heights) - 2, _MARK_EVERY)
    for x, (before, now) in enumerate(pairwise([heights[0], *heights])):
        signs = dict.fromkeys(range(min(before, now), max(before, now)), down)
        if now < before:
            signs |= {before: bottom_right, now: top_left}
        else:
            signs |= {before: top_right, now: bottom_left} if now > before else {now: across}
        for y, sign in signs.items():
            is_marked = sign == across and x in marked
            plot[y][x] = gems.gem(finisher.colour)[0] if is_marked else (str(finisher.colour), sign)


def _round_names(rounds: Sequence[int], columns: int) -> Line:
    """Label the chart's axis, with each round's name as near the middle of its sales as fits."""
    line: Line = []
    sales = 0
    for number, group in groupby(rounds):
        first, sales = sales, sales + len(list(group))
        middle = (first + sales + 2) * columns // (2 * len(rounds) + 2)
        name = lines.tinted(ROUND_WORDS[number], "faint")
        gap = max(bool(line), middle - lines.length(name) // 2 - lines.length(line))
        line += [("", " " * gap), *name]
    return line


# The evening's standings

_GAP = 2


def standings_box(evening: Standings, width: int, least_height: int = 0) -> list[Line]:
    """Draw the evening's standings as a box, with a bar for each player's points."""
    room = width - boxes.PADDING
    rows = account_rows(evening.players)
    heading, leader, *others = (lines.bare(lines.tinted(row)) for row in rows)
    if lines.length([("", heading)]) > room:  # Long names: cutting would lose the figures.
        inside = lines.wrap(lines.tinted(_evening_totals(evening)), room)
    else:
        inside = [[("faint", heading)], [("call", leader)], *([("", row)] for row in others)]
        bars = _bars(evening, room - max(map(lines.length, inside)) - _GAP)
        inside = boxes.beside(inside, [[], *bars], gap=_GAP)
    for note in table_text.standings_notes(evening):
        inside += lines.wrap(lines.tinted(note, "faint"), room)
    title = Plural(
        "The evening, after {count} game", "The evening, after {count} games", evening.games
    )
    return boxes.box(title, inside, width, least_height=least_height)


def _bars(evening: Standings, width: int) -> list[Line]:
    """Draw each player's points as a bar to the left or the right of zero."""
    points = [each.points for each in evening.players]
    least, most = min(0, *points), max(0, *points)
    scale = max(0, width - 1) / max(1, most - least)
    zero, bars = round(-least * scale), []
    for each in points:
        size = round(abs(each) * scale)
        start = zero if each >= 0 else zero - size
        bars.append([("", " " * start), ("good" if each >= 0 else "bad", "━" * size)])
    return bars


def standings_paragraph(evening: Standings, width: int) -> list[Line]:
    """Give the evening's standings in sentences, where there is no room for a box."""
    return lines.paragraph(sentences(_evening_totals(evening), *evening.caveats), width)


def _evening_totals(evening: Standings) -> Message:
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
