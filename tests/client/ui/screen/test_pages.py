"""One running Application, in this process, given one page after another."""

import asyncio
import gc

import pyte
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.vt100 import Vt100_Output

from carats.client.ui.screen.application import Screen
from carats.client.ui.screen.table_front import TableFront
from tests.support.party import Party
from tests.support.terminals import ENTER, PATIENCE, RIGHT, TAB

OPENS_FULL_SCREEN, CLOSES_FULL_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


class Display:
    """The terminal of a `Screen`."""

    encoding = "utf-8"

    def __init__(self, keyboard):
        self.send, self.written = keyboard.send_text, ""
        self._cells = pyte.Screen(80, 24)
        self._stream = pyte.Stream(self._cells)
        output = Vt100_Output(self, lambda: Size(24, 80), enable_cpr=False)
        with create_app_session(keyboard, output):
            self.screen = Screen()
            self.task = asyncio.create_task(self.screen.run())

    def write(self, text):
        self.written += text
        self._stream.feed(text)

    def flush(self):
        pass

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self._cells.display)

    def seat(self, person):
        self.screen.show(TableFront(self.screen, person.interpreter, person.controller.report))
        person.controller.on_change.append(self.screen.refresh)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                assert not self.task.done(), self.task.result()
                await asyncio.sleep(0.005)

    async def see(self, text):
        await self.until(lambda: text in self.text)


@pytest.fixture
async def display():
    with create_pipe_input() as keyboard:
        display = Display(keyboard)
        await display.until(lambda: OPENS_FULL_SCREEN in display.written)
        yield display
        display.screen.close()
        await display.task
    gc.unfreeze()


async def test_the_application_outlives_its_tables_and_shows_the_replay_itself(party, display):
    [ada] = await party.start("Ada", bots=2)
    display.seat(ada)
    await display.see(f"table code {ada.snapshot.code}")
    await ada.type("resign", confirm=True)
    await display.see("The game is over")
    display.send("replay" + ENTER + RIGHT)
    await display.see("| 1/")
    display.send("qsay half a line")
    await display.see(" > say half a line")
    await ada.leave()

    async with Party() as elsewhere:
        display.seat(await elsewhere.sit("Bo"))
        display.send("say hello" + ENTER)
        await display.see("<Bo> hello")
        assert "Ada" not in display.text and "half a line" not in display.text
    assert display.written.count(OPENS_FULL_SCREEN) == 1
    assert CLOSES_FULL_SCREEN not in display.written


async def test_tab_goes_round_the_completions_and_counts_before_the_next_key(party, display):
    display.seat(await party.sit("Ada"))
    display.send("level ")
    for level in ("easy", "normal", "hard", "easy"):
        display.send(TAB)
        await display.see(f" > level {level}\n")
        assert f"[{level}]" in display.text
    display.send(f"\x15lev{TAB} ha{TAB}{ENTER}")
    await display.see("Bots: hard.")
