import os
import re
import shutil
from html.parser import HTMLParser

import pytest

from carats import events
from carats.client.reports.html import page
from carats.client.reports.html.markup import Html, tag
from carats.protocol.wire import records
from tests.support import logged_games, marks

# What no page may do, as a list of the elements that do it.
FAULTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const width = document.documentElement.clientWidth;
    const labels = all('.chart .label text').map(text => text.getBoundingClientRect());
    return {
        sideways: document.documentElement.scrollWidth > width,
        cutLabels: labels.filter(box => box.right > width).length,
        crossedLabels: labels.filter((a, i) =>
            labels.slice(0, i).some(b => Math.abs(a.top - b.top) < 14)).length,
        injected: all('script, img').length,
        deadLinks: all('[href^="#"]').filter(link =>
            !document.querySelector(link.getAttribute('href'))).length,
    };
}"""


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def count(self, class_name):
        return sum(class_name in (own.get("class") or "").split() for _, own in self.elements)


@pytest.fixture(scope="module")
def browser():
    programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = next(filter(None, programs), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome is installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("name", logged_games.LOGS)
def test_any_game_makes_a_page_that_needs_nothing_else(name, carats, saved, tmp_path):
    verdict, log = logged_games.LOGS[name]
    run = carats("replay", saved(log()), "--html", tmp_path / "new" / "game.html")
    html = (tmp_path / "new" / "game.html").read_text(encoding="utf-8")
    parsed, state = Parsed(html), logged_games.report(name).state
    assert (run.status, parsed.count(verdict)) == (0, 1)
    history = state.history if state else ()
    assert parsed.count("sale") == sum(isinstance(e, events.TurnBegan) for e in history)
    bids = sum(isinstance(e, events.BidMade | events.SoldToBank) for e in history)
    assert sum(map(parsed.count, ("passed", "taken", "withdrawn"))) == bids
    links = [own[key] for _, own in parsed.elements for key in ("href", "src") if key in own]
    assert all(link.startswith(("#", "data:")) for link in links)
    assert not re.search(r"url\(|@import|https?:", html)
    assert str(tmp_path) not in html


@pytest.mark.parametrize("name", logged_games.FINISHED)
def test_each_line_of_the_chart_ends_on_the_score_less_the_bonus(name):
    report = logged_games.report(name)
    parsed, state, result = Parsed(page.render(report)), report.state, report.result
    grid = [own for _, own in parsed.elements if "grid" in (own.get("class") or "")]
    levels = re.findall(r'class="level"[^>]*>([^<s]+)<', page.render(report))
    low, high = (int(levels[end].replace("\N{MINUS SIGN}", "-")) for end in (0, -1))
    bottom, top = float(grid[0]["y1"]), float(grid[-1]["y1"])
    lines = [own["points"] for element, own in parsed.elements if element == "polyline"]
    for seat, points in zip(state.seats, lines, strict=True):
        x, y = map(float, points.split()[-1].split(","))
        drawn = low + (bottom - y) / (bottom - top) * (high - low)
        assert (x, round(drawn) + result.bonuses[seat]) == (100, result.scores[seat])


def test_the_stake_is_written_as_it_is_at_the_table():
    text = Parsed(page.render(logged_games.report("six seats and every extension"))).text
    assert "at 0.5 a point, with an ante of 5." in text


def test_a_void_game_shows_its_proof_and_no_chart():
    parsed = Parsed(page.render(logged_games.report("a changed bid")))
    assert re.search("Bo cheated in the .* round.*Signeda bid of .*Owedwhat it sealed", parsed.text)
    assert "never shows the value of red, blue, green and black" in parsed.text
    assert parsed.count("chart") == 0


def test_plain_strings_are_escaped_wherever_they_go():
    made = tag("p.a", "<", [Html("<br>"), None, ("&",)], Html("<i>") + "x", title='"')
    assert made == '<p class="a" title="&quot;">&lt;<br>&amp;&lt;i&gt;x</p>'


KEPT = {
    "game.carats": lambda: logged_games.log(logged_games.fair()),
    "log.html": lambda: logged_games.log(logged_games.fair()),
    "damaged.html": lambda: logged_games.flipped(logged_games.log(logged_games.fair()), 0),
    "newer.html": lambda: b"carats log 2\n",
    "seat.html": lambda: records.header(records.SEAT),
    "game.carats.gz": lambda: b"\x1f\x8b",
}


@pytest.mark.parametrize("name", KEPT)
@marks.needs_symlinks
def test_a_page_overwrites_no_log_or_seat_file(name, carats, saved, tmp_path):
    log, kept = saved(logged_games.log(logged_games.fair()), "source"), saved(KEPT[name](), name)
    (tmp_path / "link.html").symlink_to(kept)
    for target in (kept, tmp_path / "link.html"):
        run = carats("replay", log, "--html", target)
        assert (run.status, kept.read_bytes()) == (2, KEPT[name]())
        assert "Choose another name" in run.err


def test_a_page_replaces_a_page_and_reports_where_it_cannot_be_written(carats, saved, tmp_path):
    log, old = saved(logged_games.log(logged_games.fair())), saved(b"<p>old</p>", "old.html")
    for target in (old, tmp_path / "bare", tmp_path / "bare"):
        assert carats("replay", log, "--html", target).status == 0
    assert "wins with" in old.read_text(encoding="utf-8")
    assert "is a folder" in carats("replay", log, "--html", tmp_path).err
    assert "cannot write the page" in carats("replay", log, "--html", log / "game.html").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bare", "game.carats", "old.html"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["six seats and every extension", "hostile names", "a changed bid"]
)
def test_a_browser_shows_the_page_on_a_phone_and_a_desktop(name, browser, tmp_path):
    report, path = logged_games.report(name), tmp_path / "game.html"
    page.write_page(report, path)
    tab, complaints, requests = browser.new_page(), [], []
    for kind in ("console", "pageerror", "dialog"):
        tab.on(kind, lambda complaint: complaints.append(complaint))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri(), timeout=120_000)
    backgrounds = set()
    for width, scheme in ((360, "dark"), (1280, "light")):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        faults = tab.evaluate(FAULTS)
        assert not any(faults.values()), (width, faults)
        backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert (complaints, requests) == ([], [path.as_uri()])
    assert set(tab.locator(".standings bdi").all_text_contents()) == set(report.state.names)
    if name == "hostile names":
        assert "</li><script>alert(2)</script> ?[2J" in tab.inner_text("#chat")
    tab.close()
