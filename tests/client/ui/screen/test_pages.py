"""One running Application, in this process, given one page after another."""

import asyncio

import pytest

from carats.client.storage.preferences import Preferences
from carats.client.ui.screen.screen_front import ScreenFront
from tests.support.party import Party
from tests.support.terminals import ENTER, RIGHT, TAB
from tests.tools.pictures.display import opened

OPENS_FULL_SCREEN, CLOSES_FULL_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


@pytest.fixture
async def display():
    async with opened() as display:
        yield display


def seat(display, person):
    front = ScreenFront(Preferences())
    front.screen = display.screen
    display.table = asyncio.create_task(front.show_table(person.interpreter))


@pytest.mark.slow
async def test_the_application_outlives_its_tables_and_shows_the_replay_itself(party, display):
    [ada] = await party.start("Ada", bots=2)
    seat(display, ada)
    await display.see(f"check number {ada.snapshot.code}")
    await ada.type("resign", confirm=True)
    await display.see("The game is over")
    display.send("replay" + ENTER)
    await display.see("| 0/")
    display.send(RIGHT)
    await display.see("| 1/")
    display.send("q")
    await display.see("The game is over")
    display.send("say half a line")
    await display.see(" > say half a line")
    await ada.leave()

    async with Party() as elsewhere:
        seat(display, await elsewhere.sit("Bo"))
        display.send("say hello" + ENTER)
        await display.see("<Bo> hello")
        assert "Ada" not in display.text and "half a line" not in display.text
    assert display.written.count(OPENS_FULL_SCREEN) == 1
    assert CLOSES_FULL_SCREEN not in display.written


async def test_tab_goes_round_the_completions_and_counts_before_the_next_key(party, display):
    seat(display, await party.sit("Ada"))
    display.send("level ")
    for level in ("easy", "normal", "hard", "easy"):
        display.send(TAB)
        await display.see(f" > level {level}\n")
        assert f"[{level}]" in display.text
    display.send(f"\x15lev{TAB} ha{TAB}{ENTER}")
    await display.see("Bots: hard.")
