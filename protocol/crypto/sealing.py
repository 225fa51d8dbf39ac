"""Commitments to bids and grids, and the envelopes that answer peeks and hand seats over."""

from collections.abc import Sequence

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from carats.messages import Message
from carats.protocol.crypto.seed import derive
from carats.protocol.wire.encoding import blob, digest, labelled
from carats.protocol.wire.errors import Malformed

ENVELOPE_BYTES = 80
SEAT_ENVELOPE_BYTES = 112

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)


def commitment(table: bytes, step: int, author: bytes, salt: bytes, choice: Sequence[int]) -> bytes:
    """Return the hash that binds a seat to a sealed bid or grid without showing it."""
    return digest("commit", table, step, author, salt, list(choice))


def peek_key(secret: bytes) -> bytes:
    """Return the public key to which envelopes for the holder of `secret` are sealed."""
    return X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def read_peek_key(value: object) -> bytes:
    """Return the value if it is a safe X25519 public key, or raise `Malformed`."""
    try:
        # A small-order key gives an all-zero secret with any partner, which `exchange` refuses.
        X25519PrivateKey.generate().exchange(X25519PublicKey.from_public_bytes(blob(value)))
    except ValueError:
        raise Malformed(Message("a weak peek key")) from None
    return blob(value)


def seal(card_key: bytes, recipient: bytes, request_id: bytes) -> bytes:
    """Encrypt a card key for the player who paid to peek."""
    public = X25519PublicKey.from_public_bytes(recipient)
    return _SUITE.encrypt(card_key, public, info=labelled("peek", request_id))


def unseal(envelope: bytes, secret: bytes, request_id: bytes) -> bytes:
    """Decrypt the card key in the answer to a peek."""
    return _decrypt(envelope, secret, labelled("peek", request_id))


def seal_seat(secrets: bytes, recipient: bytes, table: bytes, author: bytes) -> bytes:
    """Encrypt a seat's secrets for whoever is to take the seat over."""
    public = X25519PublicKey.from_public_bytes(recipient)
    return _SUITE.encrypt(secrets, public, info=labelled("handover", table, author))


def unseal_seat(envelope: bytes, secret: bytes, table: bytes, author: bytes) -> bytes:
    """Decrypt the secrets of a seat that is handed over."""
    return _decrypt(envelope, secret, labelled("handover", table, author))


def _decrypt(envelope: bytes, secret: bytes, info: bytes) -> bytes:
    try:
        return _SUITE.decrypt(envelope, X25519PrivateKey.from_private_bytes(secret), info=info)
    except (InvalidTag, ValueError):
        raise Malformed(Message("the envelope does not open")) from None


def seat_code_key(code: bytes, table: bytes) -> bytes:
    """Return the X25519 key with which a seat code opens its envelope.

    The key depends on the table, so that a guess at a code tries one table only.
    """
    return derive(code, "seat-code", table)
