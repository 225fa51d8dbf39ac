"""The line that is typed, picked with the arrows, completed with Tab or filled in by a hint."""

import string
from collections.abc import Callable, Iterator

from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Window
from prompt_toolkit.layout.processors import BeforeInput

from carats.protocol.wire.text import without_stray_marks


class LineCompleter(Completer):
    def __init__(self, whole_lines: Callable[[str], list[str]]) -> None:
        self._whole_lines = whole_lines

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        for line in self._whole_lines(document.text):
            yield Completion(line, -len(document.text), display=line.split()[-1])


class InputLine:
    def __init__(self, completer: Completer) -> None:
        self._buffer = Buffer(completer, multiline=False)
        self._picked: str | None = None  # The line, if the arrows or a hint wrote it.
        self._hinted: str | None = None  # The same, if a hint did.
        prompt = BeforeInput(" > ", "class:call")
        control = BufferControl(self._buffer, [prompt], key_bindings=self._keys())
        self.window = Window(control, height=1)

    @property
    def text(self) -> str:
        return self._buffer.text

    @property
    def is_picked(self) -> bool:
        return self.text == self._picked

    @property
    def completions(self) -> list[Completion]:
        """Those that Tab is going round."""
        return self._buffer.complete_state.completions if self._buffer.complete_state else []

    def pick(self, line: str) -> None:
        self._picked = line
        self._buffer.document = Document(line)

    def hint(self, line: str) -> None:
        self.pick(line)
        self._hinted = line

    def clear(self) -> None:
        self._picked = self._hinted = None
        self._buffer.reset()

    def complete(self) -> None:
        buffer = self._buffer
        if len(self.completions) < 2:
            # Not `start_completion`, whose task would finish after any keys that came with the Tab.
            whole = Document(buffer.text)
            found = list(buffer.completer.get_completions(whole, CompleteEvent()))
            buffer.complete_state = CompletionState(whole, found) if found else None
        if state := buffer.complete_state:
            index = -1 if state.complete_index is None else state.complete_index
            buffer.go_to_completion((index + 1) % len(state.completions))

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("tab")(lambda event: self.complete())
        keys.add(Keys.BracketedPaste)(self._paste)
        hinted = Condition(lambda: self.text == self._hinted)
        for key in string.ascii_letters + string.digits:
            keys.add(key, filter=hinted)(self._type_over)
        return keys

    def _paste(self, event: KeyPressEvent) -> None:
        """A pasted line break must neither split the input line nor play half a move."""
        self._buffer.insert_text(" ".join(without_stray_marks(event.data).split()))

    def _type_over(self, event: KeyPressEvent) -> None:
        """Whoever types after a hint has turned it down. A space or a plus adds to it instead."""
        self._hinted = None
        self._buffer.document = Document(event.data)
