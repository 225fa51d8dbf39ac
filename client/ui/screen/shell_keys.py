"""What the table's screen and the replay share: keys that act as in a shell, and whole rows."""

from typing import Any

from prompt_toolkit.application import Application, get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent, merge_key_bindings
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout

from carats.client.ui.screen.repaint import RowRepainter

_ESCAPE_SECONDS = 0.05  # How long Esc may be the beginning of another key.
# Another program may have left the keypad in application mode, where it sends Esc, O and a letter.
_KEYPAD = dict(zip("pqrstuvwxyjklmnoXM", "0123456789*+,-./=\r", strict=True))


@Condition
def is_last_key() -> bool:
    """Alt with a key arrives as Esc and that key at once, so only an Esc that is last is itself."""
    return not get_app().key_processor.input_queue


def application(layout: Layout, keys: KeyBindings, **options: Any) -> Application[Any]:
    app: Application[Any] = Application(
        layout,
        key_bindings=merge_key_bindings([_shell_keys(), keys]),
        full_screen=True,
        after_render=RowRepainter(),
        **options,
    )
    app.ttimeoutlen = _ESCAPE_SECONDS
    return app


def _shell_keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("c-z")
    def suspend(event: KeyPressEvent) -> None:
        event.app.suspend_to_background()

    @keys.add("escape", eager=is_last_key)
    @keys.add("escape", Keys.Any)
    def ignore(event: KeyPressEvent) -> None:
        """Alt with a key that has no use must not count as Esc and then that key."""

    @keys.add("escape", "O", Keys.Any)
    def press_on_keypad(event: KeyPressEvent) -> None:
        if sign := _KEYPAD.get(event.data):
            key = Keys.Enter if sign == "\r" else sign
            event.key_processor.feed(KeyPress(key, sign), first=True)

    return keys
