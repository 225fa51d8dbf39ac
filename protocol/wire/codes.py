"""The two secret codes that people pass to each other, both written in Crockford's base 32.

An invitation code, such as GEM-7K2M-Q9XD-4TBH, is the 60-bit secret of a private host. It takes the
place of a password, and is known from one by its form. Unlike a password, it is kept beside the
seat, and a host that has one does not list its tables.

A seat code lets a person take over a seat. It has 80 secret bits, and 20 more that check them.
"""

import re
import secrets

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.text import folded

SEAT_CODE_BYTES = 10

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # No two of these look alike.
_LOOK_ALIKES = str.maketrans("OIL", "011")
_GROUP = 4
_INVITATION = re.compile(rf"GEM(-[{_ALPHABET}]{{4}}){{3}}")
_INVITATION_LENGTH, _SEAT_CODE_LENGTH = 15, 20  # Without the dashes.
_CHECK_BITS = 20


class BadCode(CaratsError):
    """A seat code that is mistyped, spent or of another table."""


def new_invitation() -> str:
    return "GEM-" + _hyphenate(_base32(secrets.randbits(60), 12))


def is_invitation(secret: str | None) -> bool:
    """Whether a host's secret is an invitation code, and not a password."""
    return secret is not None and _INVITATION.fullmatch(secret) is not None


def read_invitation(typed: str) -> str:
    """Return the standard form of an invitation code, whatever its letter case and dashes."""
    letters = _letters(typed)
    if is_invitation(code := f"{letters[:3]}-{_hyphenate(letters[3:])}"):
        return code
    raise CaratsError(
        Message(
            "that is not an invitation code. One has GEM and twelve more letters or digits, "
            "and is in the line that the host shows"
        )
    )


def write_seat_code(code: bytes) -> str:
    """Return a seat code as a person sees it: five groups of four letters and digits."""
    check = int.from_bytes(digest("seat-code-check", code)) >> (256 - _CHECK_BITS)
    return _hyphenate(_base32(int.from_bytes(code) << _CHECK_BITS | check, _SEAT_CODE_LENGTH))


def read_seat_code(typed: str) -> bytes:
    """Return the bytes of a seat code, whatever its letter case and dashes, or raise `BadCode`."""
    letters = _letters(typed)
    if letters.startswith("GEM") and len(letters) == _INVITATION_LENGTH:
        raise BadCode(
            Message(
                "that is the host's invitation code. A seat code follows `--seat`, and is longer"
            )
        )
    if len(letters) != _SEAT_CODE_LENGTH:
        raise BadCode(
            Message(
                "that seat code is mistyped: it should have {length} letters and digits, "
                "and has {count}",
                length=_SEAT_CODE_LENGTH,
                count=len(letters),
            )
        )
    if set(letters) <= set(_ALPHABET):
        number = sum(_ALPHABET.index(letter) << 5 * n for n, letter in enumerate(reversed(letters)))
        code = (number >> _CHECK_BITS).to_bytes(SEAT_CODE_BYTES)
        if _letters(write_seat_code(code)) == letters:
            return code
    raise BadCode(Message("that seat code is mistyped: check each letter and digit"))


def resembles_seat_code(typed: str) -> bool:
    """Whether a line seems meant as a seat code, even if a few characters are wrong or missing."""
    words = re.findall(r"[^\W_]+", typed)
    is_grouped = len(words) == 1 or sum(len(word) == _GROUP for word in words) >= len(words) - 1
    return is_grouped and abs(len(_letters(typed)) - _SEAT_CODE_LENGTH) <= _GROUP


def _base32(number: int, length: int) -> str:
    return "".join(_ALPHABET[number >> 5 * n & 31] for n in reversed(range(length)))


def _hyphenate(letters: str) -> str:
    return "-".join(letters[n : n + _GROUP] for n in range(0, len(letters), _GROUP))


def _letters(typed: str) -> str:
    """Return the letters and digits of a typed code in capitals, with look-alikes put right."""
    return "".join(filter(str.isalnum, folded(typed))).upper().translate(_LOOK_ALIKES)
