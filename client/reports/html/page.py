"""Writes a game as one self-contained web page with no script, for `carats replay --html`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from importlib import resources
from pathlib import Path

from carats import messages
from carats.client.reports import analysis, audit_text, review
from carats.client.reports.analysis import Story, story_of
from carats.client.reports.audit_text import UNPROVED, checks
from carats.client.reports.foul_text import describe_fouls
from carats.client.reports.html import markup, sections
from carats.client.reports.html.markup import Content, Html, card, joined, row, tag, term
from carats.client.storage import folders, paths
from carats.client.text import handovers, keywords, results
from carats.client.text.phrases import check_number
from carats.errors import CaratsError
from carats.extensions import ratings
from carats.messages import Message, Plural, Text, listed, sentences, spoken
from carats.protocol.audit import Report, Verdict
from carats.protocol.wire import limits, records
from carats.protocol.wire.errors import NotALog
from carats.server.logfile import SUFFIX
from carats.server.system.files import disk, read_start

_PREAMBLE = Html('<meta charset="utf-8">\n<meta name="generator" content="Carats">\n')
_HEAD = Html(
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta name="color-scheme" content="light dark">\n'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    '<link rel="icon" href="data:,">\n'
)
_PAGE_SUFFIXES = (".html", ".htm")


def write_page(report: Report, path: Path) -> None:
    """Save a game's web page at `path`.

    Raises `CaratsError` if the page cannot be saved, or would replace anything but a page.
    """
    page = render(report).encode()
    with disk(Message("cannot write the page {path}", path=path)):
        target = Path(os.path.realpath(path))
        if problem := _why_not_overwrite(target, paths.shown(path)):
            raise CaratsError(sentences(problem, Message("Choose another name, such as game.html")))
        folders.write_whole(target, page)


def _why_not_overwrite(path: Path, name: str) -> Message | None:
    if path.suffix.lower() == SUFFIX:
        return Message("{name} is a log's name, and a page never overwrites a log.", name=name)
    if not path.exists():
        return None
    if not path.is_file():
        return Message("{name} is a folder or a device, not a file for a page.", name=name)
    start = read_start(path, limits.FRAME_BYTES)
    if _holds_records(start):
        return Message("{name} is a log or a seat file, and is never overwritten.", name=name)
    if start and path.suffix.lower() not in _PAGE_SUFFIXES and _PREAMBLE.encode() not in start:
        return Message("{name} exists, and is not a page, so it is left alone.", name=name)
    return None


def _holds_records(start: bytes) -> bool:
    """Whether a file begins like a log or a seat file, of any version, even if it is damaged."""
    for kind in (records.LOG, records.SEAT):
        with suppress(NotALog):
            records.decode(start, kind)
            return True
    return start.startswith((b"carats log ", b"carats seat "))


def render(report: Report) -> str:
    """Return the whole HTML document for an audited game."""
    story = story_of(report)
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    command = tag("code", "carats audit")
    body = tag(
        "body",
        markup.shapes(),
        _header(report),
        tag("main", _wrongs(report), _game(story) if story else None, _checks_section(report)),
        tag("footer", Message("Made from the game's signed log, which {it} checks.", it=command)),
    )
    title = tag("title", _headline(report), " \N{MIDDLE DOT} 30 Carats")
    start = Html(f'<!doctype html>\n<html lang="{spoken().code.replace("_", "-")}">\n')
    head = (_PREAMBLE, _HEAD, title, tag("style", Html(style)))
    return joined(start, head, body, Html("\n</html>\n"))


def _headline(report: Report) -> Message:
    state, result = report.state, report.result
    if state and result and result.winners:
        names = listed(state.names[seat] for seat in result.winners)
        win = {"who": names, "score": markup.figure(result.scores[result.winners[0]])}
        count = len(result.winners)
        return Plural("{who} wins with {score}", "{who} share the win with {score}", count, **win)
    if report.verdict is Verdict.CHEATED:
        return Message("A void game")
    return Message("A game with no winner") if state else Message("No game to replay")


def _header(report: Report) -> Html:
    state = report.state
    facts: list[Text] = []
    if state:
        facts += [Message("{count} players", count=len(state.seats))]
        facts += [keywords.EXTENSIONS[name] for name in state.rules.extensions]
    if code := check_number(report):
        facts.append(Message("check number {code}", code=code))
    verdict = tag("a", results.VERDICT_WORDS[report.verdict], href="#checked")
    return tag(
        "header",
        tag("p.brand", map(markup.icon, state.colours if state else ()), tag("span", "30 Carats")),
        tag("h1", _headline(report)),
        tag("p.facts", messages.joined(" \N{MIDDLE DOT} ", facts)),
        tag(f"p.verdict.{report.verdict.value}", verdict, " ", tag("span", results.reason(report))),
    )


def _section(key: str, title: Message, note: Message | None, *contents: Content) -> Html:
    return tag("section", tag("h2", title), tag("p.note", note) if note else None, contents, id=key)


def _wrongs(report: Report) -> Content:
    """Return the section on fouls and damage, or None for a fair game."""
    if report.verdict is Verdict.FAIR:
        return None
    cards = [
        card(
            Message("{who} cheated {when}", who=proof.name, when=proof.when),
            tag(
                "dl",
                term(Message("Signed"), proof.signed),
                term(Message("Owed"), proof.owed),
                term(Message("Proof"), *(tag("code", entry) for entry in proof.entries)),
            ),
            kind="proof",
        )
        for proof in describe_fouls(report)
    ]
    # The lines of damage name files, and a page that is shared must not give their paths away.
    places = len(report.damage)
    damage = Plural(
        "The log is damaged in {count} place.", "The log is damaged in {count} places.", places
    )
    holds = sentences(damage if places else None, audit_text.what_holds(report))
    return tag("section", cards, tag("p.card", holds), id="wrongs")


def _game(story: Story) -> Iterator[Html]:
    """Yield the sections about the game itself, leaving out those with nothing to show."""
    state, result, referee = story.state, story.report.result, story.report.referee
    has_sales = bool(analysis.sales(story))
    reviews = [review.of_seat(story, seat) for seat in state.seats]
    if notice := results.redraw_notice(state):
        yield tag("section", tag("p.card", notice), id="redrawn")
    title = Message("Result") if result else Message("Players")
    standings = _section("result", title, None, sections.standings(story))
    wealth = sections.wealth_figure(story)
    title = Message("True wealth, sale by sale")
    yield tag("div.overview", standings, _section("wealth", title, None, wealth))
    if tiles := sections.highlights(story, reviews):
        yield tag("section.cards", tiles, id="highlights", aria_label=Message("Highlights"))
    if has_sales:
        title = Message("Where the points came from")
        note = Message(
            "Skill apart from luck. Each move is judged by what its player knew at the time."
        )
        yield _section("players", title, note, sections.accounts(story, reviews))
    if result and result.official_grid:
        note = Message("Each colour ranked in its true place earns {bonus}.", bonus=ratings.BONUS)
        yield _section("ratings", Message("Ratings"), note, sections.rating_grids(story, result))
    if result and result.balances:
        terms = results.stakes(state.rules)
        note = Message("In play tokens, at {stake} a point.", **terms)
        if state.rules.ante:
            note = Message("In play tokens, at {stake} a point, with an ante of {ante}.", **terms)
        balances = sections.balances(story, results.settled(story.report))
        yield _section("balances", Message("Balances"), note, balances)
    if has_sales:
        note = Message("Each lot and bid, with what it was really worth.")
        if None in story.valuations:
            note = sentences(note, Message("A ? depends on a valuation that is still secret."))
        note = sentences(note, *results.redraws(state))
        yield _section("sales", Message("Every sale"), note, sections.rounds(story))
    if played := [*handovers.changes(referee), *handovers.bots(referee)]:
        note = Message(
            "The machine that runs a bot knows its card. A taker's name is its own claim."
        )
        told = tag("ul.card.chat", (tag("li", line) for line in played))
        yield _section("seats", Message("Who played"), note, told)
    if story.chat:
        said = (
            tag("li", tag("b", tag("bdi", r.name)), " ", tag("bdi", r.words)) for r in story.chat
        )
        yield _section("chat", Message("Table talk"), None, tag("ul.card.chat", said))


def _checks_section(report: Report) -> Html:
    rows = (
        row(subject, tag("td", tag("b", str(number)), " ", detail))
        for subject, number, detail in checks(report)
    )
    limits_of_proof = None
    if report.verdict is Verdict.FAIR:
        unproved = tag("ul", (tag("li", line) for line in UNPROVED))
        limits_of_proof = card(Message("A fair verdict does not prove"), unproved)
    key = tag("code", report.referee.table.hex() or Message("unknown"))
    table = tag("p.note", Message("Table {key}", key=key))
    cards = tag("div.cards", tag("article.card", tag("table.checks", rows)), limits_of_proof)
    return _section("checked", Message("What the audit checked"), None, cards, table)
