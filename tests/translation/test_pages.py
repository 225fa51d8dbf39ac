"""Every page, in every language."""

import pytest

from carats import messages
from carats.client.text import languages, lines, results
from carats.client.ui.screen.page import Scroll
from tests.support import logged_games
from tests.tools.pictures import pages, tables
from tests.tools.translation import made_up, screens

NAMES = (*tables.NAMES, *pages.LONG_NAMES, "Cy", "Di", "Eve", "Flo", "Fay", "Ed")


class Cuts:
    """Watches the two ways in which text is lost: from a row's end, and from a paragraph's."""

    def __init__(self, monkeypatch):
        self._found = []  # What is left of a text, and the end of it.
        fit, wrap, in_view = lines.fit, lines.wrap, Scroll.in_view

        def fitted(line, width, *fill):
            row = fit(line, width, *fill)
            if lines.length([("", lines.bare(line))]) > width > 0:
                self._found.append((lines.bare(row), lines.bare(line)))
            return row

        def wrapped(*arguments):
            rows = wrap(*arguments)
            self._found += [(lines.bare(row), lines.bare(rows[-1])) for row in rows[:-1]]
            return rows

        def scrolled(scroll, rows, width, height):
            self._scrolled = rows  # The rest is a key away.
            return in_view(scroll, rows, width, height)

        monkeypatch.setattr(lines, "fit", fitted)
        monkeypatch.setattr(lines, "wrap", wrapped)
        monkeypatch.setattr(Scroll, "in_view", scrolled)

    def of(self, page):
        self._found, self._scrolled = [], []
        rows = screens.drawn(page)
        assert len(rows) <= 24 - bool(page.input_line)
        text = "\n".join(map(lines.bare, rows + self._scrolled))
        too_long = [lines.bare(row) for row in rows if lines.length([("", lines.bare(row))]) > 80]
        lost = [
            f"{left.strip()} >>> {end.strip()}"
            for left, end in self._found
            if left.strip() in text
            if left.count("…") > end.count("…") or end.strip() not in text
            if not any(name[:8] in end for name in pages.LONG_NAMES[1:3])
        ]
        return too_long + lost


@pytest.mark.slow
@pytest.mark.parametrize("code", languages.NAMES)
async def test_every_page_fits_80_by_24_with_nothing_cut_off(code, monkeypatch):
    messages.speak(languages.load(code))
    cuts, found = Cuts(monkeypatch), {}
    async for name, page in screens.every_page():
        found |= {cut: name for cut in cuts.of(page) if cut not in found}
    assert not found, "\n".join(f"{name}: {cut}" for cut, name in found.items())


@pytest.mark.parametrize("code", languages.NAMES)
def test_the_table_of_scores_is_not_wrapped_in_the_history(code):
    messages.speak(languages.load(code))
    report = logged_games.report("six seats and every extension")
    table = results.scores(report.state, report.result)[: 2 + 6]
    assert max(len(messages.word(row)) for row in table) < 80


@pytest.mark.slow
async def test_no_page_has_an_untranslated_word():
    messages.speak(made_up.LANGUAGE)
    allowed, found = (*NAMES, *languages.NAMES.values(), "main", "join", "one moment"), {}
    async for name, page in screens.every_page():
        for size in pages.SIZES:
            text = "\n".join(map(lines.bare, screens.drawn(page, *size)))
            found |= dict.fromkeys(made_up.english_in(text, allowed), name)
    assert found == {}
