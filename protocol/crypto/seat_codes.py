"""The code under which a seat is handed to a person: 80 secret bits, and 20 that check them."""

import re

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.crypto.seed import derive
from carats.protocol.wire import invitation_codes
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.text import folded

BYTES = 10

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # Crockford's, which has no look-alikes.
_LOOK_ALIKES = str.maketrans("oil", "011")
_LENGTH = 20
_CHECK_BITS = 20
_GROUP = 4


class BadCode(CaratsError):
    """A seat code that is mistyped, spent or of another table."""


def write(code: bytes) -> str:
    check = int.from_bytes(digest("seat-code-check", code)) >> (256 - _CHECK_BITS)
    number = int.from_bytes(code) << _CHECK_BITS | check
    letters = "".join(_ALPHABET[number >> 5 * n & 31] for n in reversed(range(_LENGTH)))
    return "-".join(letters[n : n + _GROUP] for n in range(0, _LENGTH, _GROUP)).upper()


def read(typed: str) -> bytes:
    """In any letter case, and with anything or nothing between the groups. Raises `BadCode`."""
    letters = _letters(typed)
    if letters.startswith("gem") and len(letters) == invitation_codes.LENGTH:
        raise BadCode(
            Message(
                "that is the host's invitation code. A seat code follows `--seat`, and is longer"
            )
        )
    if len(letters) != _LENGTH:
        raise BadCode(
            Message(
                "that seat code is mistyped: it should have {length} letters and digits, "
                "and has {count}",
                length=_LENGTH,
                count=len(letters),
            )
        )
    if set(letters) <= set(_ALPHABET):
        number = sum(_ALPHABET.index(letter) << 5 * n for n, letter in enumerate(letters[::-1]))
        code = (number >> _CHECK_BITS).to_bytes(BYTES)
        if _letters(write(code)) == letters:
            return code
    raise BadCode(Message("that seat code is mistyped: check each letter and digit"))


def is_attempt(typed: str) -> bool:
    """Whether a line seems meant as a code, even if a few characters are wrong or missing."""
    words = re.findall(r"[^\W_]+", typed)
    is_grouped = len(words) == 1 or sum(len(word) == _GROUP for word in words) >= len(words) - 1
    return is_grouped and abs(len(_letters(typed)) - _LENGTH) <= _GROUP


def private_key(code: bytes, table: bytes) -> bytes:
    """The X25519 key that opens the envelope. With the table in it, a guess tries one table."""
    return derive(code, "seat-code", table)


def _letters(typed: str) -> str:
    return "".join(filter(str.isalnum, folded(typed))).translate(_LOOK_ALIKES)
