"""A host's password, as a challenge and response in both directions."""

import hmac
import unicodedata

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from carats.protocol.wire.encoding import labelled

SALT_BYTES = 16


def stretch(password: str, salt: bytes) -> bytes:
    text = unicodedata.normalize("NFKC", password).encode(errors="backslashreplace")
    return Scrypt(labelled("password", salt), length=32, n=2**14, r=8, p=1).derive(text)


def response(
    key: bytes, side: str, host_nonce: bytes, guest_nonce: bytes, certificate: bytes | None = None
) -> bytes:
    """`side` is "guest" or "host", so that neither can echo the other.

    Over TLS it covers the hash of the host's `certificate`. Someone in the middle must show a
    certificate of their own, and so gets an answer that the real host refuses.
    """
    if certificate is None:
        signed = labelled(f"password-{side}", host_nonce, guest_nonce)
    else:
        signed = labelled(f"password-tls-{side}", host_nonce, guest_nonce, certificate)
    return hmac.digest(key, signed, "sha256")


def matches(given: object, expected: bytes) -> bool:
    return type(given) is bytes and hmac.compare_digest(given, expected)
