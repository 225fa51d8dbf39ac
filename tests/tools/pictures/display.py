"""Runs a `FullScreen` in this process, on an emulated terminal."""

import asyncio
import gc
from contextlib import asynccontextmanager

import pyte
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from carats.client.ui.screen.application import FullScreen
from tests.support.terminals import PATIENCE, click_on, rows_of


class Display:
    encoding = "utf-8"

    def __init__(self, keyboard, size):
        self.send, self.written, self.repaints = keyboard.send_text, "", 0
        self.errors = []
        self.cells = pyte.Screen(*size)
        self._stream = pyte.Stream(self.cells)
        output = Vt100_Output(
            self,
            lambda: Size(size[1], size[0]),
            default_color_depth=ColorDepth.DEPTH_24_BIT,
            enable_cpr=False,
        )
        with create_app_session(keyboard, output):
            self.screen = FullScreen()
            self.task = asyncio.create_task(self.screen.run())

    def write(self, text):
        self.written += text
        self._stream.feed(text)

    def flush(self):
        self.repaints += 1

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in rows_of(self.cells))

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                assert not self.task.done(), self.task.result()
                if self.errors:
                    raise self.errors[0]
                await asyncio.sleep(0.002)

    async def see(self, text):
        await self.until(lambda: text in self.text)

    async def click(self, pattern, below=""):
        await self.until(lambda: click_on(self.cells, pattern, below))
        self.send(click_on(self.cells, pattern, below))

    async def show(self, page):
        before = self.repaints
        self.screen._set_page_stack([page])
        await self.until(lambda: self.repaints > before)


@asynccontextmanager
async def opened(size=(80, 24)):
    with create_pipe_input() as keyboard:
        display = Display(keyboard, size)
        await display.until(lambda: not display.task.done() and "\x1b[?1049h" in display.written)
        # The Application's own handler would wait for Enter.
        asyncio.get_running_loop().set_exception_handler(
            lambda loop, context: display.errors.append(context["exception"])
        )
        try:
            yield display
        finally:
            display.task.cancel()
            await asyncio.wait([display.task])
            gc.unfreeze()
