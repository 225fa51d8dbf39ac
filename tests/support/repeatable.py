"""Peek envelopes without fresh randomness, so that a seed always gives the same game.

An envelope's bytes feed every later toss. `cryptography` offers no way to seed HPKE, so seeded
games seal by hand, as RFC 9180 describes. The product's own code still opens what they seal.
A test of secrecy must not use this: see `Table.run_with_real_envelopes`.
"""

import hashlib
import hmac
from unittest import mock

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from carats.protocol.crypto import sealing
from carats.protocol.wire.encoding import labelled

_KEM, _SUITE = b"KEM\0\x20", b"HPKE\0\x20\0\1\0\3"


def _extract(suite, salt, label, material):
    return hmac.digest(salt, b"HPKE-v1" + suite + label + material, "sha256")


def _expand(suite, key, label, info, size):
    message = size.to_bytes(2) + b"HPKE-v1" + suite + label + info + b"\1"
    return hmac.digest(key, message, "sha256")[:size]


def _seal(card_key, recipient, request_id):
    ephemeral = X25519PrivateKey.from_private_bytes(hashlib.sha256(card_key + request_id).digest())
    public = ephemeral.public_key().public_bytes_raw()
    agreed = ephemeral.exchange(X25519PublicKey.from_public_bytes(recipient))
    extracted = _extract(_KEM, b"", b"eae_prk", agreed)
    shared = _expand(_KEM, extracted, b"shared_secret", public + recipient, 32)
    context = b"\0" + _extract(_SUITE, b"", b"psk_id_hash", b"")
    context += _extract(_SUITE, b"", b"info_hash", labelled("peek", request_id))
    secret = _extract(_SUITE, shared, b"secret", b"")
    cipher = ChaCha20Poly1305(_expand(_SUITE, secret, b"key", context, 32))
    return public + cipher.encrypt(
        _expand(_SUITE, secret, b"base_nonce", context, 12), card_key, b""
    )


def envelopes(function):
    return mock.patch.object(sealing, "seal", _seal)(function)
