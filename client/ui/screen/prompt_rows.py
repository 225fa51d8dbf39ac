"""The prompt at the foot of a table: the input line, the pickers, and a preview of what Enter does.

Typing, the arrow keys and the mouse all write to the same input line, so they can be mixed freely.
Nothing is played until that line is entered.
"""

import string
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Window
from prompt_toolkit.layout.processors import BeforeInput, ConditionalProcessor, PasswordProcessor

from carats.client.model import status, table_text
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.client.text.typeset import clip
from carats.client.ui.input import notation
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.screen import boxes
from carats.client.ui.screen.scene import Draft
from carats.errors import CaratsError
from carats.items import NOTHING, Amount
from carats.messages import InContext, Message, Text, joined
from carats.moves import Accept, Decline, Insure, Peek
from carats.protocol.wire.text import without_stray_marks
from carats.state import Phase
from carats.view import View

# The input line


class InputLine:
    """The line of text that is typed, picked with the arrows, completed or filled in by a hint."""

    def __init__(self, *, is_secret: bool = False) -> None:
        self._buffer = Buffer(multiline=False)
        self._picked: str | None = None  # The line, if the arrows or a hint wrote it.
        self._hinted: str | None = None  # The same, if a hint did.
        mask = ConditionalProcessor(PasswordProcessor(), is_secret)
        prompt = BeforeInput(" > ", "class:call")
        control = BufferControl(self._buffer, [mask, prompt], key_bindings=self._key_bindings())
        self.window = Window(control, height=1)

    @property
    def text(self) -> str:
        return self._buffer.text

    @property
    def is_picked(self) -> bool:
        """Whether the text was written by `pick`, and has not been edited since."""
        return self.text == self._picked

    @property
    def completions(self) -> list[str]:
        """The whole lines that Tab is cycling through."""
        state = self._buffer.complete_state
        return [each.text for each in state.completions] if state else []

    def pick(self, line: str) -> None:
        """Replace the text with a line that was chosen by the arrows or the mouse."""
        self._picked = line
        self._buffer.document = Document(line)

    def hint(self, line: str) -> None:
        """Replace the text with a suggested move, which typing a letter or a digit discards."""
        self.pick(line)
        self._hinted = line

    def clear(self) -> None:
        self._picked = self._hinted = None
        self._buffer.reset()

    def complete(self, lines_for: Callable[[str], list[str]]) -> None:
        """Move on to the next of the whole lines that `lines_for` gives for the text."""
        buffer, text = self._buffer, self.text
        if len(self.completions) < 2:
            # Not `start_completion`, whose task would finish after any keys that came with the Tab.
            found = [Completion(line, -len(text)) for line in lines_for(text)]
            buffer.complete_state = CompletionState(Document(text), found) if found else None
        if state := buffer.complete_state:
            index = -1 if state.complete_index is None else state.complete_index
            buffer.go_to_completion((index + 1) % len(state.completions))

    def _key_bindings(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add(Keys.BracketedPaste)(self._paste)
        hinted = Condition(lambda: self.text == self._hinted)
        for key in string.ascii_letters + string.digits:
            keys.add(key, filter=hinted)(self._type_over)
        return keys

    def _paste(self, event: KeyPressEvent) -> None:
        """Insert pasted text as one line, so that a line break in it cannot play half a move."""
        self._buffer.insert_text(" ".join(without_stray_marks(event.data).split()))

    def _type_over(self, event: KeyPressEvent) -> None:
        """Replace a hint with the character that was typed."""
        self._hinted = None
        self._buffer.document = Document(event.data)


# A picker is a row of buttons that writes the input line, in response to arrow keys and clicks.
# Its `press` returns the line's new text after an arrow key, and its `legend` says what arrows do.

Drafting = Callable[[str], Draft]  # The draft that an input line holds.


def _buttons(
    buttons: Sequence[tuple[object, Click | None]], focus: int | None, width: int
) -> list[Line]:
    """Draw buttons in as few rows as possible, with gaps between them if those cost no row."""
    drawn = [
        boxes.button(label, click, chosen=index == focus)
        for index, (label, click) in enumerate(buttons)
    ]
    rows = min((lines.flow(drawn, width - 1, gap) for gap in (1, 0)), key=len)
    return [[("", " "), *row] for row in rows]


class ChoicePicker:
    """Picks one of a fixed list of lines."""

    legend = Message("choose")

    def __init__(self, choices: dict[str, str], click: Callable[[str], object]) -> None:
        """`choices` gives a label for each line that can be chosen, and `click` gets the line."""
        self._choices, self._texts, self._click = choices, list(choices), click

    def press(self, text: str, across: int, up: int) -> str:
        place = self._texts.index(text) + across - up if text in self._texts else 0
        return self._texts[place % len(self._texts)]

    def rows(self, text: str, width: int) -> list[Line]:
        focus = self._texts.index(text) if text in self._texts else None
        buttons = [(label, partial(self._click, line)) for line, label in self._choices.items()]
        return _buttons(buttons, focus, width)


class ItemPicker:
    """Picks the items of a bid or an insurance claim, with a counter for each kind."""

    legend: Message = InContext("a verb", "build")

    def __init__(self, drafting: Drafting) -> None:
        self._drafting, self._focus = drafting, 0
        draft = drafting("")
        self._kinds = [kind for kind in draft.estimates.kinds if draft.stock[kind]]

    def press(self, text: str, across: int, up: int) -> str:
        self._focus = (self._focus + across) % len(self._kinds)
        draft = self._drafting(text)
        items = draft.changed(self._kinds[self._focus], up)
        declines = draft.phase is Phase.CLAIM and items == NOTHING
        return notation.WORDS.decline[0] if declines else notation.write_items(items)

    def rows(self, text: str, width: int) -> list[Line]:
        draft = self._drafting(text)
        buttons = self._counters(draft)
        if draft.phase is Phase.CLAIM:
            buttons.append((notation.WORDS.decline[0], draft.choosing(Decline())))
        return _buttons(buttons, self._focus, width)

    def _counters(self, draft: Draft) -> list[tuple[object, Click | None]]:
        return [(Amount(draft.items[kind], kind), draft.adding(kind)) for kind in self._kinds]


class LotPicker(ItemPicker):
    """Picks a seller's move. The first button cycles through cards, peeks and insurance.

    The other buttons are counters for the lot, which starts as the least that the card asks.
    """

    def __init__(self, drafting: Drafting) -> None:
        super().__init__(drafting)
        draft = drafting("")
        view, least = draft.view, draft.least_offers()
        others = [move for move in view.legal_moves if isinstance(move, Peek | Insure)]
        self._starts = [notation.write_move(move, view) for move in (*least.values(), *others)]
        self._heads = [notation.card_label(view, card) for card in least]
        self._heads += self._starts[len(least) :]
        self._cards = list(least)

    def press(self, text: str, across: int, up: int) -> str:
        head = self._head(text)
        self._focus = (self._focus + across) % (1 + len(self._kinds))
        if self._focus == 0:
            return self._next_start(head, -up) if up or head is None else text
        if not text.strip() or (head or 0) >= len(self._cards):
            text, head = self._starts[0], 0
        draft = self._drafting(text)
        lot = draft.changed(self._kinds[self._focus - 1], up)
        return notation.write_lot(draft.view, None if head is None else self._cards[head], lot)

    def rows(self, text: str, width: int) -> list[Line]:
        head, draft = self._head(text), self._drafting(text)
        label = Message("card") if head is None else self._heads[head]
        turn = partial(draft.pick, self._next_start(head, 1))
        return _buttons([(label, turn), *self._counters(draft)], self._focus, width)

    def _next_start(self, head: int | None, step: int) -> str:
        return self._starts[0 if head is None else (head + step) % len(self._starts)]

    def _head(self, text: str) -> int | None:
        """Return the index of the card, peek or insurance that the text begins with."""
        return next((n for n, head in enumerate(self._heads) if text.startswith(head)), None)


class RankingPicker:
    """Picks the order of the colours. Up and down move the colour in focus."""

    legend: Message = InContext("a verb", "rank")

    def __init__(self, drafting: Drafting) -> None:
        self._drafting, self._focus = drafting, 0

    def press(self, text: str, across: int, up: int) -> str:
        grid, before = self._drafting(text).grid, self._focus
        self._focus = min(max(before + across - up, 0), len(grid) - 1)
        if up:
            grid.insert(self._focus, grid.pop(before))
        return notation.write_grid(grid)

    def rows(self, text: str, width: int) -> list[Line]:
        draft = self._drafting(text)
        buttons = [
            (Message("{place}. {colour}", place=place, colour=colour), draft.promoting(colour))
            for place, colour in enumerate(draft.grid, 1)
        ]
        return _buttons(buttons, self._focus, width)


Picker = ChoicePicker | ItemPicker | RankingPicker


def picker_for_move(drafting: Drafting, choose: Callable[[str], object]) -> Picker:
    """Return the picker that suits the decision that the player faces."""
    view = drafting("").view
    match view.state.phase:
        case Phase.LOT:
            return LotPicker(drafting)
        case Phase.SEALED_BIDS | Phase.OPEN_BID | Phase.CLAIM:
            return ItemPicker(drafting)
        case Phase.GRIDS:
            return RankingPicker(drafting)
    names, choices = view.state.names, {}
    for move in view.legal_moves:
        text = notation.write_move(move, view)
        choices[text] = clip(names[move.seat], 11) if isinstance(move, Accept) else text
    return ChoicePicker(choices, choose)


# The prompt

_FEEDBACK_ROWS = 2
_REMARK_ROWS = 4  # A hint with a bluff besides needs these at 80 columns.
USUAL_ROWS = 2 + _FEEDBACK_ROWS
_HURRY_SECONDS = 10
_NOT_ON_MENU = ("say", "rules", "guess", "table", "auto", "hint", "seat")
_NOT_ON_LAST_MENU = ("say", "guess", "notebook", "page", "seat")
_FOR_SHARKS = ("stake", "ante")


class PromptRows:
    """Draws the rows above the input line: the headline, any trouble, the picker and a preview."""

    def __init__(
        self, interpreter: Interpreter, line: InputLine, enter: Callable[[], None]
    ) -> None:
        self._interpreter, self._line, self._enter = interpreter, line, enter
        self._picker: tuple[View, Picker] | None = None  # Kept for a step, since it has a focus.
        self._remark: tuple[object, Line] | None = None

    def remark(self, text: Text, style: str = "") -> None:
        """Show a text in place of the preview, until the input line or the step changes."""
        self._remark = (self._input_state(), lines.inset(text, style))

    def draft(self) -> Draft | None:
        """Return the move being built on the input line, or None if no move is asked for."""
        snapshot = self._interpreter.snapshot
        view, estimates = snapshot.deciding, snapshot.estimates
        if view is None or estimates is None or self._interpreter.question:
            return None
        return Draft(view, estimates, self._line.text, self._line.pick, self._enter)

    def choose(self, line: str) -> None:
        """Put a line on the input line, and enter it."""
        self._line.pick(line)
        self._enter()

    def _consider(self, line: str) -> None:
        """Preview a move on the first click, and play it on the second."""
        if self._line.text == line:
            self._enter()
        else:
            self._line.pick(line)

    def picker(self) -> Picker:
        """Return the picker for the open question, or else for the move or the actions."""
        snapshot = self._interpreter.snapshot
        if question := self._interpreter.question:
            answers = [notation.WORDS.no[0], notation.WORDS.yes[0]]
            for action in self._interpreter.actions:
                if action.word in question.action.alternatives:
                    word = action.keyword[0]
                    answers += [f"{word} {choice}" for choice in action.choices(snapshot)] or [word]
            return ChoicePicker({answer: answer for answer in answers}, self.choose)
        if (draft := self.draft()) is None:
            return self._menu(snapshot)
        if self._picker is None or self._picker[0] is not draft.view:
            picker = picker_for_move(lambda text: replace(draft, text=text), self._consider)
            self._picker = (draft.view, picker)
        return self._picker[1]

    def _menu(self, snapshot: Snapshot) -> ChoicePicker:
        """Return a picker of the usable actions, or of the arguments of one that has been typed."""
        typed, usable = self._line.text, self._interpreter.actions
        action, _ = self._interpreter.action_in(typed)
        if action and action in usable and " " in typed and (choices := action.choices(snapshot)):
            labels = {f"{action.keyword[0]} {choice}": choice for choice in choices}
            return ChoicePicker(labels, self.choose)
        left_out: tuple[str, ...] = _NOT_ON_LAST_MENU if snapshot.debrief else _NOT_ON_MENU
        if not (snapshot.table and "sharks" in snapshot.table.rules.extensions):
            left_out += _FOR_SHARKS
        words = [action.keyword[0] for action in usable if action.word not in left_out]
        return ChoicePicker({word: word for word in words}, self.choose)

    def rows(self, width: int, *, is_early: bool = False) -> list[Line]:
        """Draw the prompt. `is_early` says that the board still shows the previous sale."""
        interpreter, typed = self._interpreter, self._line.text
        snapshot = interpreter.snapshot
        end = _clock_spans(snapshot)
        if is_early and not (typed or interpreter.question or snapshot.coaching):
            soon = lines.tinted(Message("You are next: any key goes on"), "call")
            return [[*lines.rule(soon, width - lines.length(end)), *end]]
        is_called = snapshot.is_deciding or snapshot.lobby or snapshot.coaching
        is_asked = is_called or interpreter.question
        style = "warning" if interpreter.question else "call" if is_called else ""
        feedback, is_sound = self._preview(typed)
        if is_sound:
            end += boxes.button(Message("Enter ▸"), self._enter, chosen=True)
        title = lines.rule(lines.tinted(interpreter.headline, style), width - lines.length(end) - 1)
        rows = [*coach_rows(snapshot, width), [*title, *end, ("edge", "─")]]
        if trouble := status.trouble(snapshot):
            rows += lines.paragraph(trouble, width, "warning")
        if len(completions := self._line.completions) > 1:
            words = {line: line.split()[-1] for line in completions}
            rows += ChoicePicker(words, self._line.pick).rows(typed, width)
        elif self._line.is_picked or is_asked or snapshot.is_concluded or trouble:
            rows += self.picker().rows(typed, width)
        most = _FEEDBACK_ROWS
        if self._remark and self._remark[0] == self._input_state():
            feedback, most = self._remark[1], _REMARK_ROWS
        else:
            self._remark = None
        return rows + lines.wrap(feedback, width, 3)[:most] if feedback else rows

    def _preview(self, typed: str) -> tuple[Line, bool]:
        """Return what to say about the typed line, and whether Enter would carry it out."""
        if self._interpreter.question:
            return [], False
        if not typed.strip():
            # A debrief needs the row, and its buttons say as much.
            tip = None if self._interpreter.snapshot.debrief else self._interpreter.tip
            return lines.inset(tip, "faint") if tip else [], False
        try:
            return [("good", " ✓ "), *lines.tinted(self._interpreter.preview(typed))], True
        except CaratsError as error:
            ends = self._interpreter.completions(typed)
            if ends and typed[-1].isalpha() and typed.lower() not in map(str.lower, ends):
                words = joined(", ", (end.split()[-1] for end in ends))
                return lines.inset(Message("Tab: {words}", words=words), "faint"), False
            return [("warning", " ✗ "), *lines.tinted(Message("{reason!c}.", reason=error))], False

    def _input_state(self) -> object:
        return self._line.text, self._interpreter.snapshot.moment


def _clock_spans(snapshot: Snapshot) -> Line:
    if (seconds := table_text.seconds_left(snapshot)) is None:
        due = table_text.time_left(snapshot)  # At a slow table.
        return [*lines.inset(due, "strong"), ("", " ")] if due else []
    left = Message("{seconds} s left", seconds=seconds)
    return [*lines.inset(left, "warning" if seconds <= _HURRY_SECONDS else "strong"), ("", " ")]


_WIDEST = 100  # Longer rows are hard to read.


def coach_rows(snapshot: Snapshot, width: int) -> list[Line]:
    if (coaching := snapshot.coaching) is None:
        return []
    text = lines.wrap(lines.tinted(coaching.text, "lesson"), min(width, _WIDEST) - 2)
    panel = (lines.fit([("", " "), *row], width) for row in text)
    title = lines.fit(lines.inset(coaching.title, "call"), width)
    return [lines.styled(row, "panel") for row in (title, *panel)]
