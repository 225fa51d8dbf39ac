"""The full-screen implementation of `ui.front.Front`, with the pages of the home screen.

Each menu, question, table or replay is opened as a page of the one `FullScreen`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Mapping, Sequence
from functools import partial
from threading import Thread
from typing import Any, TypeVar

from prompt_toolkit.key_binding import KeyPressEvent
from prompt_toolkit.keys import Keys

from carats.client.model.debrief import Debrief, par_remark
from carats.client.model.snapshot import Note
from carats.client.reports import review
from carats.client.reports.analysis import Story, story_of
from carats.client.storage.preferences import Preferences
from carats.client.text import lines, results
from carats.client.text.lines import Line
from carats.client.text.typeset import cells
from carats.client.ui import attendance, front
from carats.client.ui.front import Menu, TextQuestion
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen import boxes, gems, theme
from carats.client.ui.screen.application import FullScreen
from carats.client.ui.screen.debrief_page import PastDebriefPage
from carats.client.ui.screen.page import DialoguePage, key_hint
from carats.client.ui.screen.prompt_rows import InputLine
from carats.client.ui.screen.replay_page import ReplayPage
from carats.client.ui.screen.table_front import TableFront
from carats.messages import Message, Text, unaccented, word
from carats.protocol.audit import Report
from carats.server.system.event_loop import unless

T = TypeVar("T")

_USUAL_WIDTH = 61  # Of the box, which is then as wide as the banner's gems.
_USUAL_HEIGHT = 12  # Left under the banner, which so stays in place from page to page.
_FEWEST_ITEMS = 3


def _under_banner(block: list[Line], width: int, height: int) -> list[Line]:
    needed = max(len(block), _USUAL_HEIGHT)
    top = gems.banner(width, height - needed - 1)
    rows = [*top, [], *block] if top else block
    above: list[Line] = [[] for _ in range((height - len(top) - needed) // 2)]
    return [*above, *(lines.centred(row, width) for row in rows)][:height]


def _news_rows(news: Sequence[Note], width: int) -> list[Line]:
    tinted = (lines.tinted(note.text, note.style) for note in news)
    return [row for line in tinted for row in lines.wrap(line, width - 4)]


class MenuPage(DialoguePage[T]):
    def __init__(self, menu: Menu[T]) -> None:
        super().__init__()
        self._menu, self._focus, self._first = menu, menu.focus, 0
        self.bind(partial(self._move_focus, -1), "up", "s-tab")
        self.bind(partial(self._move_focus, 1), "down", "tab")
        self.bind(partial(self.wheel, -10), "pageup")
        self.bind(partial(self.wheel, 10), "pagedown")
        self.bind(self._select_focused, "enter")
        self.keys.add(Keys.Any)(self._jump)

    def _move_focus(self, step: int) -> None:
        self._focus = (self._focus + step) % len(self._menu.items)

    def wheel(self, rows: int) -> None:
        self._focus = min(max(self._focus + rows, 0), len(self._menu.items) - 1)

    def _select_item(self, index: int) -> None:
        self.answers.put_nowait(self._menu.items[index].value)

    def _select_focused(self) -> None:
        self._select_item(self._focus)

    def _jump(self, event: KeyPressEvent) -> None:
        """Move the focus to the next item that begins with the typed letter."""
        items = self._menu.items
        for index in (*range(self._focus + 1, len(items)), *range(self._focus)):
            if unaccented(word(items[index].label)[:1]) == unaccented(event.data):
                self._focus = index
                return

    def toolbar(self, width: int) -> Line:
        way_back = Message("quit") if self._menu.is_main else Message("back")
        return [
            *key_hint("↑↓", Message("choose")),
            *key_hint(Message("Enter"), Message("or a click opens"), self._select_focused),
            *key_hint(Message("Esc"), way_back, self._go_back),
        ]

    def rows(self, width: int, height: int) -> list[Line]:
        menu, news = self._menu, _news_rows(self._menu.news, width)
        label_width = max(cells(word(item.label)) for item in menu.items) + 3
        widest = 2 + label_width + max(cells(word(item.detail)) for item in menu.items)
        box_width = min(width, max(_USUAL_WIDTH, widest + boxes.PADDING))
        room = max(_FEWEST_ITEMS, height - len(news) - 5)
        self._first = min(max(self._first, self._focus - room + 1), self._focus)
        shown = range(len(menu.items))[self._first : self._first + room]
        rows = [self._item_row(index, label_width, box_width - boxes.PADDING) for index in shown]
        place = Message("{number} of {count}", number=self._focus + 1, count=len(menu.items))
        footer = place if len(shown) < len(menu.items) else None
        box = boxes.box(menu.title, rows, box_width, footer=footer)
        return _under_banner([*box, *news] if menu.is_main else [*news, *box], width, height)

    def _item_row(self, index: int, label_width: int, width: int) -> Line:
        item, has_focus = self._menu.items[index], index == self._focus
        label = lines.fit(lines.tinted(item.label, "strong"), label_width)
        row = [("", "▸ " if has_focus else "  "), *label, *lines.tinted(item.detail, "faint")]
        row = lines.fit(row, width)
        shown = [("chosen", text) for _, text in row] if has_focus else row
        return lines.clickable(shown, partial(self._select_item, index))


class QuestionPage(DialoguePage[str]):
    def __init__(self, question: TextQuestion) -> None:
        super().__init__()
        self._question, self._line = question, InputLine(is_secret=question.is_secret)
        self.input_line = self._line.window
        self.bind(self._confirm, "enter")

    def _confirm(self) -> None:
        self.answers.put_nowait(self._line.text)

    def toolbar(self, width: int) -> Line:
        confirm = key_hint(Message("Enter"), Message("confirm"), self._confirm)
        return confirm + super().toolbar(width)

    def rows(self, width: int, height: int) -> list[Line]:
        question, box_width = self._question, min(width, _USUAL_WIDTH)
        box = boxes.text_box(question.title, [lines.tinted(question.text)], box_width)
        above = _under_banner([*box, *_news_rows(question.news, width)], width, height + 1)
        call = lines.rule(lines.tinted(Message("Type here, and press Enter"), "call"), width)
        return [*lines.filled(above, max(0, height - 1)), call]


class WaitPage(DialoguePage[None]):
    """A page that says what is being waited for, and lets the person cancel."""

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text

    def toolbar(self, width: int) -> Line:
        return key_hint(Message("Esc"), Message("cancel"), self._go_back)

    def rows(self, width: int, height: int) -> list[Line]:
        return _under_banner([[], *_news_rows([Note(self._text)], width)], width, height)


class ScreenFront(front.Front):
    """Shows menus, questions and games on the full screen. `Front` documents its methods."""

    themes: Mapping[str, Message] = {name: each.title for name, each in theme.THEMES.items()}

    def __init__(self, preferences: Preferences) -> None:
        self.screen = FullScreen()
        self.apply(preferences)
        # By game and seat. None until its thread has finished.
        self._pars: dict[Hashable, review.Estimate | None] = {}

    def apply(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.screen.set_theme(preferences.theme)
        self.screen.animator.is_on = preferences.animation

    async def run(self, work: Coroutine[Any, Any, T]) -> T | None:
        return await unless(self.screen.run(), work)

    async def choose(self, menu: Menu[T]) -> T | None:
        return await self._answer_of(MenuPage(menu))

    async def ask(self, question: TextQuestion) -> str | None:
        return await self._answer_of(QuestionPage(question))

    async def wait(self, text: Text, work: Awaitable[T]) -> T | None:
        page = WaitPage(text)
        with self.screen.showing(page):
            return await unless(page.answers.get(), work)

    async def show_table(self, interpreter: Interpreter) -> None:
        sitting = interpreter.sitting
        sitting.on_change.append(self.screen.refresh)
        sitting.on_alarm.append(self.screen.ring)
        if sitting.snapshot.rings_bell:
            sitting.on_turn.append(self.screen.ring)
        wants_replay = asyncio.Event()
        table = TableFront(
            self.screen, interpreter, wants_replay.set, partial(self._with_par, sitting.report)
        )
        with self.screen.showing(table):
            while await wants_replay.wait():
                if story := story_of(report := sitting.report()):
                    await self.show_replay(story, sitting.snapshot.seat)
                else:
                    table.prompt.remark(results.verdict_line(report))
                wants_replay.clear()

    async def show_replay(self, story: Story, seat: int | None, own: int = 0) -> None:
        page = ReplayPage(story, seat, own)
        with self.screen.showing(page):
            while view := await page.answers.get():
                await attendance.play_on(self, view, self._preferences)

    async def show_debrief(self, debrief: Debrief, report: Report) -> None:
        await self._answer_of(PastDebriefPage(partial(self._with_par, lambda: report, debrief)))

    def _with_par(self, report: Callable[[], Report], debrief: Debrief) -> Debrief:
        """Add par to a player's debrief. The first call starts a thread, which works it out."""
        if debrief.review is None:
            return debrief
        key = debrief.finishers, debrief.review.seat

        def work_out(story: Story) -> None:
            self._pars[key] = review.par(story, key[1])
            self.screen.refresh()

        if key not in self._pars and (story := story_of(report())):
            self._pars[key] = None
            Thread(target=work_out, args=[story], daemon=True).start()  # Quitting need not wait.
        return debrief._replace(remarks=(par_remark(self._pars.get(key)), *debrief.remarks))

    async def _answer_of(self, page: DialoguePage[T]) -> T | None:
        with self.screen.showing(page):
            return await page.answers.get()
