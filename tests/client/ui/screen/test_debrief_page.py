"""The last screen of a game."""

import sys
from dataclasses import replace

import pytest

from carats.client.model.snapshot import Note
from carats.client.text import lines
from tests.support.terminals import control
from tests.tools.pictures import display, home_pages, tables
from tests.tools.pictures.pages import LONG_NAMES, STANDINGS


@pytest.fixture(scope="module")
def fullest():
    game = home_pages.lost_game(6, tables.EVERYTHING)
    return home_pages.ended(game, standings=STANDINGS)


@pytest.mark.parametrize("size", [(80, 24), (100, 30), (120, 38), (140, 42)])
async def test_six_seats_with_every_extension_fit_without_scrolling(fullest, size):
    async with display.opened(size) as shown:
        shown.screen.animator.is_on = False
        await shown.show(tables.front(shown.screen, fullest))
        for part in (
            "True wealth",
            "seemed",
            "Your score",
            "Your play",
            "evening",
        ):
            assert part in shown.text
        assert "PgDn" not in shown.text


async def test_the_smallest_screen_says_what_the_ratings_added(fullest):
    [bonus] = (each.bonus for each in fullest.debrief.finishers if each.is_you)
    async with display.opened((80, 24)) as shown:
        shown.screen.animator.is_on = False
        await shown.show(tables.front(shown.screen, fullest))
        assert f"with +{bonus} for ratings" in shown.text and "Play tokens" in shown.text


async def test_the_smallest_screen_has_the_balances_after_a_game_and_in_the_lobby(fullest):
    owed = (each._replace(balance=12550 - 5020 * n) for n, each in enumerate(STANDINGS.players))
    standings = STANDINGS._replace(players=tuple(owed))
    for now in (fullest, tables.lobby()):
        async with display.opened((80, 24)) as shown:
            shown.screen.animator.is_on = False
            await shown.show(tables.front(shown.screen, replace(now, standings=standings)))
            if now is fullest:
                shown.send("\x1b[6~")  # Six seats and their payments fill the first page.
            await shown.see("Balances: Ada 125.50")
            assert "-125.50" in shown.text


async def test_no_name_breaks_a_row():
    now = home_pages.ended(home_pages.lost_game(6), names=LONG_NAMES)
    async with display.opened() as shown:
        shown.screen.animator.is_on = False
        page = tables.front(shown.screen, now)
        for width, height in ((80, 22), (140, 40)):
            assert max(map(lines.length, page.rows(width, height))) <= width


async def test_it_follows_the_cards_shows_chat_and_gives_way_to_the_next_table(fullest):
    async with display.opened() as shown:
        page = tables.front(shown.screen, fullest)
        await shown.show(page)
        assert "True wealth" not in shown.text
        shown.send("\x1b[6~")
        await shown.see("True wealth")
        await shown.click(" debrief ")
        await shown.see("This is the debrief.")
        await shown.click("(?<=  )table ")
        await shown.see("each is worth")
        await shown.click(" debrief ")
        page.controls.snapshot = replace(fullest, notes=(*fullest.notes, Note("<Bo> again?")))
        await shown.until(lambda: "<Bo> again?" in shown.text and "True wealth" in shown.text)
        page.controls.snapshot = tables.lobby()
        shown.screen.refresh()
        await shown.see("Friends type")


async def test_one_key_opens_the_page_in_a_browser(fullest, tmp_path, monkeypatch):
    opened, browser = tmp_path / "opened", tmp_path / "browser.py"
    browser.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])", "utf-8")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BROWSER", f'"{sys.executable}" "{browser}" %s')
    async with display.opened() as shown:
        page = tables.front(shown.screen, fullest)
        page.controls.write_page = lambda: tmp_path / "a game.html"
        await shown.show(page)
        shown.send(control("o"))
        await shown.until(lambda: opened.exists() and opened.read_text("utf-8"))
    assert opened.read_text("utf-8") == (tmp_path / "a game.html").as_uri()
