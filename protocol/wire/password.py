"""How a host and a guest prove to each other that they know a password or an invitation code.

They use CPace, the CFRG's password-authenticated key exchange, with X25519 and SHA-512, in the
initiator-responder mode of draft-irtf-cfrg-cpace. `handshake` puts it in frames.

Each side hashes the password to a point of the curve, and sends a secret multiple of that point,
called its share. The two get the same key only if they had the same password. A recording tells
nothing about the password, and a side that lacks it can test one guess in each exchange.
"""

import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from carats.protocol.wire.encoding import blob, labelled
from carats.protocol.wire.errors import Malformed

_DOMAIN = b"CPace255"
_HASH_BLOCK_BYTES = 128
_PRIME, _A = 2**255 - 19, 486662  # The field of Curve25519, and the coefficient in its equation.
_MOST_ADDRESSES = 4096


class PasswordProof:
    """One side's part in CPace on one connection. Send `share`, and give the other's to `tags`.

    The exchange covers the hash of the host's certificate. Someone in the middle must show the
    guest a certificate of their own, and so gets a tag that the real host refuses.
    """

    def __init__(
        self, password: str, certificate: bytes, nonces: bytes, scalar: bytes | None = None
    ) -> None:
        self._session = nonces
        self._scalar = X25519PrivateKey.from_private_bytes(scalar or secrets.token_bytes(32))
        channel = labelled("channel", certificate)
        self.share = self._multiply(generator(_encoded(password), channel, nonces))

    def tags(self, their_share: object, *, as_host: bool) -> tuple[bytes, bytes]:
        """Return the host's tag and the guest's, by which each confirms that it has the key.

        Raises `Malformed` for a share of low order, which would give a key that anybody knows.
        """
        theirs = blob(their_share)
        hosts, guests = (self.share, theirs) if as_host else (theirs, self.share)
        # The host is the draft's initiator, and each side's role is its associated data.
        first, second = _join(hosts, b"host"), _join(guests, b"guest")
        secret = _join(_DOMAIN + b"_ISK", self._session, self._multiply(theirs))
        session_key = hashlib.sha512(secret + first + second).digest()
        mac_key = hashlib.sha512(b"CPaceMac" + self._session + session_key).digest()
        return hmac.digest(mac_key, first, "sha512"), hmac.digest(mac_key, second, "sha512")

    def _multiply(self, point: bytes) -> bytes:
        try:
            return self._scalar.exchange(X25519PublicKey.from_public_bytes(point))
        except ValueError:
            raise Malformed("a share of the password exchange is a point of low order") from None


def generator(password: bytes, channel: bytes, session: bytes) -> bytes:
    """Hash a password to a point, by the Elligator 2 map in a form that has no branch."""
    padding = bytes(max(0, _HASH_BLOCK_BYTES - 1 - len(_join(_DOMAIN, password))))
    hashed = hashlib.sha512(_join(_DOMAIN, password, padding, channel, session)).digest()
    r = int.from_bytes(hashed[:32], "little") % 2**255
    v = -_A * pow(1 + 2 * r * r, _PRIME - 2, _PRIME) % _PRIME
    sign = pow(v**3 + _A * v * v + v, (_PRIME - 1) // 2, _PRIME)
    return ((sign * v - (1 - sign) * (_A // 2)) % _PRIME).to_bytes(32, "little")


def _join(*parts: bytes) -> bytes:
    """Concatenate the parts, each after its length in LEB128."""
    joined = bytearray()
    for part in parts:
        length = len(part)
        while length >= 128:
            joined.append(128 + length % 128)
            length //= 128
        joined += bytes([length]) + part
    return bytes(joined)


def _encoded(password: str) -> bytes:
    """Return the bytes of a password, which are the same however its accents were typed."""
    return unicodedata.normalize("NFKC", password).encode(errors="backslashreplace")


def stretch(password: str, salt: bytes) -> bytes:
    """Return a slow hash of a password. A seat's notes keep two bytes of it, to catch a slip."""
    scrypt = Scrypt(labelled("password", salt), length=32, n=2**14, r=8, p=1)
    return scrypt.derive(_encoded(password))


def matches(given: object, expected: bytes) -> bool:
    """Whether a peer's tag is the expected one, compared in constant time."""
    return type(given) is bytes and hmac.compare_digest(given, expected)


class Throttle:
    """Limits the exchanges that go unconfirmed, since each lets the other side test one guess.

    After `burst` of them, one address gets one in `gap` seconds, and all addresses together get
    one in `total_gap` seconds.
    """

    def __init__(
        self, clock: Callable[[], float], gap: float, total_gap: float, burst: int = 1
    ) -> None:
        self._clock = clock
        self._gap, self._total_gap, self._burst = gap, total_gap, burst
        self._paid_off: dict[str, float] = {}  # When each address has its whole burst again.
        self._all_paid_off = 0.0

    def wait_for(self, address: str) -> float:
        """Return the seconds until this address may have another exchange."""
        own = self._paid_off.get(address, 0.0) - (self._burst - 1) * self._gap
        shared = self._all_paid_off - (self._burst - 1) * self._total_gap
        return max(0.0, max(own, shared) - self._clock())

    def charge(self, address: str) -> None:
        """Count an unconfirmed exchange."""
        now = self._clock()
        self._paid_off[address] = max(self._paid_off.pop(address, now), now) + self._gap
        self._all_paid_off = max(self._all_paid_off, now) + self._total_gap
        if len(self._paid_off) > _MOST_ADDRESSES:
            del self._paid_off[next(iter(self._paid_off))]

    def refund(self, address: str) -> None:
        """Take back the charge for an exchange that has now been confirmed."""
        self._paid_off[address] = self._paid_off.get(address, 0.0) - self._gap
        self._all_paid_off -= self._total_gap
