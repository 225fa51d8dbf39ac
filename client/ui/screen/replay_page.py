"""The replay on a full screen, to step through with the keyboard."""

from collections.abc import Callable

from prompt_toolkit.application import Application, get_app
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window

from carats.client.reports import replay_text
from carats.client.reports.replay_text import Telling
from carats.client.reports.story import Story, story_of
from carats.client.text.typeset import cells, room_for
from carats.client.ui.screen import shell_keys
from carats.messages import Message, Text, word
from carats.protocol.audit import Report

_BAR_ROWS = 2
_FEWEST_STORY_ROWS = 4
_HANGING_INDENT = "    "
_KEYS = (
    Message("Left/Right step  PgUp/PgDn sale  Home/End  Up/Down scroll  Tab viewpoint  q quit"),
    Message("Left/Right step  PgUp/PgDn sale  Home/End  Tab viewpoint  q quit"),
    Message("Left/Right  PgUp/PgDn  Tab  q quit"),
)


async def browse(report: Report, viewer: int | None = None) -> None:
    """Until the person quits. A table that never started has only its verdict, which is printed."""
    story = story_of(report)
    if story is None:
        print(*map(word, replay_text.ending(report)), sep="\n")
        return
    try:
        await Stepper(story, viewer).application().run_async()
    except EOFError:
        return  # The terminal has gone.


class Stepper:
    def __init__(self, story: Story, viewer: int | None) -> None:
        self._telling = Telling(story, viewer)
        self._number = 0
        self._top: int | None = None  # The first row shown; None follows the latest event.
        self._top_shown = 0

    def application(self) -> Application[None]:
        layout = HSplit(
            [
                Window(FormattedTextControl(self._title), height=1, style="reverse bold"),
                Window(FormattedTextControl(self._body), always_hide_cursor=True),
                Window(FormattedTextControl(self._key_help), height=1, style="reverse"),
            ]
        )
        return shell_keys.application(Layout(layout), self._bindings())

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()

        def bind(action: Callable[[], None], *keys: str) -> None:
            def handle(_: KeyPressEvent) -> None:
                action()

            for key in keys:
                bindings.add(key)(handle)

        bind(lambda: self._go(self._number + 1), "right", "space", "enter", "l")
        bind(lambda: self._go(self._number - 1), "left", "backspace", "h")
        bind(self._next_part, "pagedown", "n")
        bind(self._previous_part, "pageup", "p")
        bind(lambda: self._go(0), "home", "g")
        bind(lambda: self._go(self._telling.last), "end", "G")
        bind(lambda: self._scroll(1), "down", "j")
        bind(lambda: self._scroll(-1), "up", "k")
        bind(lambda: self._change_viewer(1), "tab", "v")
        bind(lambda: self._change_viewer(-1), "s-tab")
        bind(_quit, "q", "Q", "c-c", "c-d")
        return bindings

    def _go(self, number: int) -> None:
        self._number, self._top = max(0, min(number, self._telling.last)), None

    def _part_ends(self) -> list[int]:
        """A jump shows a sale whole, so it lands on the last event."""
        return [*(start - 1 for start in self._telling.part_starts[1:]), self._telling.last]

    def _next_part(self) -> None:
        self._go(
            min((end for end in self._part_ends() if end > self._number), default=self._number)
        )

    def _previous_part(self) -> None:
        self._go(max((end for end in self._part_ends() if end < self._number), default=0))

    def _scroll(self, rows: int) -> None:
        self._top = self._top_shown = max(0, self._top_shown + rows)

    def _change_viewer(self, direction: int) -> None:
        story = self._telling.story
        viewers = [None, *story.state.seats]
        viewer = viewers[(viewers.index(self._telling.viewer) + direction) % len(viewers)]
        self._telling, self._top = Telling(story, viewer), None

    def _title(self) -> str:
        telling = self._telling
        title = telling.scene(self._number).title
        return f" {word(title)} | {self._number}/{telling.last} | {word(telling.viewpoint)}"

    def _key_help(self) -> str:
        columns = get_app().output.get_size().columns
        return next((keys for keys in map(word, _KEYS) if len(keys) <= columns), word(_KEYS[-1]))

    def _body(self) -> StyleAndTextTuples:
        size = get_app().output.get_size()
        scene = self._telling.scene(self._number)
        board = [("", row) for row in (*scene.board, "")] if scene.board else []
        room = max(1, size.rows - _BAR_ROWS)
        if room - len(board) < _FEWEST_STORY_ROWS:
            board = []
        earlier = [("", row) for line in scene.earlier for row in wrapped(line, size.columns)]
        style = "bold" if 0 < self._number < self._telling.last else ""
        latest = [(style, row) for line in scene.latest for row in wrapped(line, size.columns)]
        rows = self._window(earlier, latest, room - len(board))
        return [(style, row + "\n") for style, row in (*board, *rows)]

    def _window(
        self, earlier: list[tuple[str, str]], latest: list[tuple[str, str]], room: int
    ) -> list[tuple[str, str]]:
        rows = earlier + latest
        lowest = max(0, len(rows) - room)
        self._top_shown = top = min(len(earlier) if self._top is None else self._top, lowest)
        shown = rows[top : top + room]
        if top < lowest and room > 1:
            more = Message("({lines} more lines: press Down)", lines=lowest - top + 1)
            shown[-1] = ("italic", word(more))
        return shown


def _quit() -> None:
    # Keys that arrive together are all handled, even after the one that quits.
    if not get_app().is_done:
        get_app().exit()


def wrapped(line: Text, columns: int) -> list[str]:
    """Broken at spaces, by terminal cells: `textwrap` would count a wide letter as one."""
    rows, row, columns = [], "", room_for(word(line), columns)
    for char in word(line):
        if cells(row + char) > max(columns, 2 * len(_HANGING_INDENT)):
            head, _, tail = row.rpartition(" ")
            if char == " " or not head.strip():
                head, tail = row, ""
            rows.append(head)
            row = _HANGING_INDENT + tail + char.strip(" ")
        else:
            row += char
    return [*rows, row]
