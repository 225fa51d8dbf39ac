"""Somebody at the home screen, in this process: the real Application, with keys through a pipe."""

import asyncio
import time
from contextlib import ExitStack
from itertools import groupby

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from carats.client.storage import preferences
from carats.client.text import lines
from carats.client.ui.home.main_menu import Home
from carats.client.ui.screen.screen_front import ScreenFront
from carats.messages import worded
from tests.support.terminals import PATIENCE

ESCAPE = "\x1b"


class Visitor:
    async def __aenter__(self):
        self._stack = ExitStack()
        self._keyboard = self._stack.enter_context(create_pipe_input())
        with create_app_session(self._keyboard, DummyOutput()):
            self.front = ScreenFront(preferences.load())
            home = Home(self.front, preferences.load())
            self.task = asyncio.create_task(self.front.run(home.run()))
        await self.see(worded("Home"))
        return self

    async def __aexit__(self, *error):
        self.task.cancel()
        await asyncio.wait([self.task])
        self._stack.close()

    def rows(self, width=80, height=24):
        page = self.front.screen.page
        room = height - 1 - bool(page.input_line)
        return [*lines.filled(page.rows(width, room), room), page.toolbar(width)]

    @property
    def text(self):
        return " ".join(" ".join(map(lines.bare, self.rows(120, 40))).split())

    def send(self, keys):
        self._keyboard.send_text(keys)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.task.done():
                self.task.result()
            assert time.monotonic() < deadline, f"the screen stayed at: {self.text}"
            await asyncio.sleep(0.005)

    async def see(self, text):
        await self.until(lambda: text in self.text)

    async def click(self, *labels):
        """Each in turn, as soon as it is on the screen."""
        for label in labels:
            await self.until(lambda label=label: self._clicks_on(label))
            page = self.front.screen.page
            self._clicks_on(label)[0]()
            await self.until(lambda page=page: self.front.screen.page is not page)

    def _clicks_on(self, label):
        spans = (span for row in self.rows() for span in row)
        runs = groupby(spans, lambda span: getattr(span[0], "click", None))
        return [click for click, run in runs if click and label in lines.bare(list(run))]
