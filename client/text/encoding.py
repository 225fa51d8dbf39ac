"""Text for a terminal whose encoding may lack some of its signs."""

import locale
import sys

from carats.client.text.typeset import cells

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
