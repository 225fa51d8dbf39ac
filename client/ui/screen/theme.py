"""Colours and signs that can be read on any terminal."""

import locale
import sys

from carats.client.text.typeset import cells

# Mid-tones show on dark and light backgrounds alike; black and white bring their own background.
STYLES = {
    "red": "#e5484d",
    "blue": "#3b8eea",
    "green": "#23a55a",
    "black": "#eeeeee bg:#3a3a3a",
    "white": "#121212 bg:#dadada",
    "purple": "#b267e6",
    "gold": "#c99700",
    "bar": "reverse",
    "key": "reverse bold",
    "chosen": "reverse bold",
    "faint": "#808080",
    "strong": "bold",
    "typed": "bold",
    "call": "bold #00a3a3",
    "lesson": "#00a3a3",
    "chat": "italic",
    "good": "#23a55a bold",
    "warning": "#d9730d bold",
}

_ASCII = str.maketrans("─│·…▸✓✗■←→↑↓", "-|.~>+x#<>^v")


def terminal_encoding() -> str:
    """Python writes UTF-8 in the C locale, though the terminal there may not read it."""
    written = sys.stdout.encoding
    if sys.platform == "win32" or not written.lower().startswith("utf"):
        return written
    return locale.getencoding()


def legible(text: str, encoding: str) -> str:
    """The text in the same cells, with a stand-in for each sign that the encoding lacks."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return "".join(
        char if char.encode(encoding, "ignore") else "?" * cells(char)
        for char in text.translate(_ASCII)
    )
