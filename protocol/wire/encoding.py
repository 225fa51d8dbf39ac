"""Canonical msgpack, labelled hashes, and the checks that turn loose data into typed fields."""

import hashlib
from typing import Any

import msgpack

from carats.protocol.wire import limits
from carats.protocol.wire.errors import Malformed

VERSION = 1
HASH_BYTES = 32

_LABEL_PREFIX = f"carats/{VERSION}/"
_SCALARS = frozenset({int, bytes, str, bool, type(None)})


def pack(value: object) -> bytes:
    return msgpack.packb(value)


def unpack(data: bytes) -> Any:
    """Decode one value, and only if `data` is the one encoding that `pack` gives it."""
    try:
        # Decoding allocates for the sizes that the data claims, so first check that it has them.
        skipper = msgpack.Unpacker(max_buffer_size=len(data) + 1)
        skipper.feed(data)
        skipper.skip()
        value = msgpack.unpackb(data)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
        raise Malformed("not valid msgpack") from None
    _check_types([value], limits.NESTING)
    if pack(value) != data:
        raise Malformed("not in canonical form")
    return value


def _check_types(values: Any, depth: int) -> None:
    """Raise `Malformed` if these values hold a forbidden type, or nest deeper than `depth`."""
    for value in values:
        kind = type(value)
        if kind in _SCALARS:
            continue
        if kind is not list and kind is not dict:
            raise Malformed("floats and extension types are not allowed")
        if depth == 0:
            raise Malformed(f"nested more than {limits.NESTING} deep")
        _check_types(value if kind is list else value.values(), depth - 1)


def labelled(label: str, *parts: object) -> bytes:
    """Return the bytes to hash or sign, with a label so that no use can stand in for another."""
    return pack((_LABEL_PREFIX + label, *parts))


def digest(label: str, *parts: object) -> bytes:
    """Return the SHA-256 hash of the labelled parts."""
    return hashlib.sha256(labelled(label, *parts)).digest()


def fields(value: Any, *names: str) -> list[Any]:
    """Return the values of a map that has exactly these keys, or raise `Malformed`."""
    if type(value) is not dict or value.keys() != set(names):
        raise Malformed(f"expected a map of {', '.join(names) or 'nothing'}")
    return [value[name] for name in names]


def blob(value: object, size: int = HASH_BYTES) -> bytes:
    """Return the value if it is exactly `size` bytes, or raise `Malformed`."""
    if type(value) is not bytes or len(value) != size:
        raise Malformed(f"expected {size} bytes")
    return value


def number(value: object, highest: int) -> int:
    """Return the value if it is a whole number from 0 to `highest`, or raise `Malformed`."""
    if type(value) is not int or not 0 <= value <= highest:
        raise Malformed(f"expected a whole number from 0 to {highest}")
    return value


def flag(value: object) -> bool:
    """Return the value if it is a boolean, or raise `Malformed`."""
    if type(value) is not bool:
        raise Malformed("expected true or false")
    return value


def array(value: object, shortest: int, longest: int | None = None) -> list[Any]:
    """Return the value if it is a list of `shortest` (to `longest`) items, or raise `Malformed`."""
    longest = shortest if longest is None else longest
    if type(value) is not list or not shortest <= len(value) <= longest:
        size = shortest if shortest == longest else f"{shortest} to {longest}"
        raise Malformed(f"expected a list of {size}")
    return value
