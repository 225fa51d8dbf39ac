"""Keys that act as in a shell, on every page."""

from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys

ESCAPE_SECONDS = 0.05  # How long Esc may be the beginning of another key.
# Another program may have left the keypad in application mode, where it sends Esc, O and a letter.
_KEYPAD = dict(zip("pqrstuvwxyjklmnoXM", "0123456789*+,-./=\r", strict=True))


@Condition
def is_last_key() -> bool:
    """Alt with a key arrives as Esc and that key at once, so only an Esc that is last is itself."""
    return not get_app().key_processor.input_queue


def bindings() -> KeyBindings:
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
