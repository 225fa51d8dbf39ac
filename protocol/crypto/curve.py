"""Commutative locks on P-256. A point is its x coordinate; `cryptography` does the arithmetic."""

from collections.abc import Iterable
from itertools import count
from math import prod

from cryptography.hazmat.primitives.asymmetric import ec

from carats.messages import Message
from carats.protocol.wire.encoding import blob, digest
from carats.protocol.wire.errors import Malformed

ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551

_CURVE = ec.SECP256R1()
_ECDH = ec.ECDH()


class Point:
    __slots__ = ("public", "x")

    def __init__(self, x: object) -> None:
        self.x = blob(x)
        try:
            # Either y will do: a point and its negative have the same multiples, as x goes.
            self.public = ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, b"\x02" + self.x)
        except ValueError:
            raise Malformed(Message("a point is not on the curve")) from None


def hash_to_point(label: str, *parts: object) -> Point:
    """A point whose ratio to any other is unknown. Half of all hashes are an x coordinate."""
    for attempt in count():
        try:
            return Point(digest(label, *parts, attempt))
        except Malformed:
            continue
    raise AssertionError("unreachable")


def multiply(scalar: int, points: Iterable[Point]) -> list[bytes]:
    key = ec.derive_private_key(scalar, _CURVE)
    return [key.exchange(_ECDH, point.public) for point in points]


def undo(*scalars: int) -> int:
    """The scalar that takes all of these locks off."""
    return pow(prod(scalars) % ORDER, -1, ORDER)


def read_scalar(value: object) -> int:
    scalar = int.from_bytes(blob(value))
    if not 0 < scalar < ORDER:
        raise Malformed(Message("a key is out of range"))
    return scalar


def write_scalar(scalar: int) -> bytes:
    return scalar.to_bytes(32)
