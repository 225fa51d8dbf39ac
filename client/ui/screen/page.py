"""What the full screen needs of whatever it shows."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from prompt_toolkit.filters import FilterOrBool
from prompt_toolkit.key_binding import KeyBindings, KeyBindingsBase
from prompt_toolkit.layout import Window

from carats.client.text import lines
from carats.client.text.lines import Click, Line
from carats.messages import Text, word


class Page(ABC):
    input_line: Window | None = None  # Shown between the rows and the toolbar.

    def __init__(self) -> None:
        self._bindings = KeyBindings()
        self.keys: KeyBindingsBase = self._bindings

    @abstractmethod
    def rows(self, width: int, height: int) -> list[Line]:
        """At most `height` rows."""

    def toolbar(self, width: int) -> Line:
        """The keys that work now."""
        return []

    def wheel(self, rows: int) -> None:  # noqa: B027 (most pages have nothing to scroll)
        """The mouse wheel was turned: down, if `rows` is positive."""

    def bind(self, action: Callable[[], object], *keys: str, when: FilterOrBool = True) -> None:
        def handle(event: object) -> None:
            action()

        for key in keys:
            self._bindings.add(key, filter=when, eager=True)(handle)


def key_hint(key: Text, use: Text, click: Click | None = None) -> Line:
    """One entry of a toolbar."""
    hint = [("key", f" {word(key)}"), ("bar", f" {word(use)} ")]
    return lines.clickable(hint, click) if click else hint
