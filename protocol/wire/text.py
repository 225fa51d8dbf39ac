"""Names and chat: text from strangers that will be shown on a terminal."""

import re
import unicodedata

from carats.protocol.wire import limits
from carats.protocol.wire.errors import Malformed

# Fixed ranges, not Unicode's tables, so that every client agrees whatever its Unicode version:
# controls, direction overrides, line separators, invisible spaces and surrogates.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff]"
)


def printable(text: object, longest: int = limits.CHAT_LENGTH) -> str:
    return _UNSAFE.sub("?", str(text)[:longest])


def name(value: object) -> str:
    """Check the name of a player or a table."""
    if (
        type(value) is not str
        or not 1 <= len(value) <= limits.NAME_LENGTH
        or value != value.strip(" ")
        or _UNSAFE.search(value)
    ):
        raise Malformed(
            f"'{printable(value, 40)}' cannot be a name: "
            f"use 1 to {limits.NAME_LENGTH} characters, and no control characters"
        )
    return value


def typed_name(text: str) -> str:
    return name(unicodedata.normalize("NFC", text).strip())


def folded(text: str) -> str:
    """Equal for names that people would take for the same."""
    return unicodedata.normalize("NFKC", text).casefold()
