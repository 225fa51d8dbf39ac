"""The frames that take a TLS connection to a table, for both sides, with no sockets.

    guest                host
    hello      ->                    the guest's version and nonce
               <-        welcome     the host's; and its share, if it has a password or a code
    prove      ->                    only with a secret: the guest's share and tag
               <-        proven      only with a secret: the host's tag
    enter      ->                    the table wanted, and a player's signatures
               <-        table       the table's id

Each side has one object for each connection, whose methods are called in the order written. They
take the fields of a frame that came, and return the bytes of a frame to send. Each side is given
the hash of the host's certificate, which every proof and signature covers.

A relay keeps its players' signatures and shows them to whoever enters. `signatories` checks them,
and a client judges by them whether to move to that relay.
"""

import secrets
from collections.abc import Set
from contextlib import suppress
from typing import Any, NamedTuple

from carats.protocol.wire import codes, entries, frames, password, text
from carats.protocol.wire.encoding import blob
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed

_NONCE_BYTES = 32


class Wanted(NamedTuple):
    """The table that a guest asks for, by id or name. `opening` opens it if the host lacks it."""

    table: bytes | None = None
    name: str | None = None
    opening: Entry | None = None


class Credentials(NamedTuple):
    """What a player signed on entering a relay."""

    key: bytes
    presence: bytes  # The relay's nonce, then a signature over the certificate and that nonce.
    endorsement: bytes | None  # A signature over the certificate alone.


class GuestHandshake:
    """The client's side of the handshake on one connection."""

    def __init__(self, certificate: bytes) -> None:
        self.certificate = certificate
        self.has_secret = False  # Whether the host asks for a password or an invitation code.
        self.is_private = False  # Whether it says that the secret is an invitation code.
        self._own_nonce = secrets.token_bytes(_NONCE_BYTES)
        self._table: bytes | None = None

    def hello(self) -> bytes:
        return frames.encode("hello", version=frames.WIRE_VERSION, nonce=self._own_nonce)

    def read_welcome(self, fields: dict[str, Any]) -> None:
        """Check the host's version, and note whether it asks for a secret."""
        _check_version(fields, if_older="version", if_newer="outdated")
        self._nonce = blob(fields.get("nonce"), _NONCE_BYTES)
        self._hosts_share = fields.get("share")
        self.has_secret = self._hosts_share is not None
        self.is_private = self.has_secret and fields.get("private") is True

    def prove(self, secret: str) -> bytes:
        """Return the frame that proves that the guest knows the password or invitation code."""
        proof = password.PasswordProof(secret, self.certificate, self._own_nonce + self._nonce)
        self._hosts_tag, tag = proof.tags(self._hosts_share, as_host=False)
        return frames.encode("prove", share=proof.share, tag=tag)

    def is_proven(self, fields: dict[str, Any]) -> bool:
        """Whether the host knows the secret. If it does not, the guest must send nothing more."""
        return password.matches(fields.get("tag"), self._hosts_tag)

    def enter(self, wanted: Wanted, signer: Signer | None, *, endorses: bool = False) -> bytes:
        """Ask for a table. A spectator has no signer, and endorses nothing."""
        self._table = wanted.table
        fields: dict[str, object] = {"table": wanted.table, "name": wanted.name}
        if wanted.opening:
            fields["open"] = wanted.opening.raw
        if signer:
            signature = signer.signature("presence", self.certificate + self._nonce)
            fields |= {"key": signer.key, "signature": signature}
            if endorses:
                fields["endorsement"] = signer.signature("endorse", self.certificate)
        return frames.encode("enter", **fields)

    def read_table(self, fields: dict[str, Any]) -> tuple[bytes, object]:
        """Return the table's id, and the unchecked `open` of any other lobby that has its name."""
        table = blob(fields.get("table"))
        if self._table not in (None, table):
            raise Malformed("the host answered with another table")
        return table, fields.get("namesake")


class HostHandshake:
    """The relay's side of the handshake on one connection."""

    def __init__(self, certificate: bytes, secret: str | None) -> None:
        self.expected: str | None = "hello"  # The one frame of the handshake that may come next.
        self._certificate, self._secret = certificate, secret
        self._is_private = codes.is_invitation(secret)
        self._nonce = secrets.token_bytes(_NONCE_BYTES)

    def welcome(self, hello: dict[str, Any]) -> bytes:
        """Check a guest's `hello`, and return the frame that answers it."""
        _check_version(hello, if_older="outdated", if_newer="version")
        nonces = blob(hello.get("nonce"), _NONCE_BYTES) + self._nonce
        fields: dict[str, object] = {"version": frames.WIRE_VERSION, "nonce": self._nonce}
        if self._secret:
            self._proof = password.PasswordProof(self._secret, self._certificate, nonces)
            fields |= {"share": self._proof.share, "private": self._is_private}
        self.expected = "prove" if self._secret else "enter"
        return frames.encode("welcome", **fields)

    def proven(self, prove: dict[str, Any]) -> bytes:
        """Check the guest's tag, and only then give the host's own."""
        tag, guests_tag = self._proof.tags(prove.get("share"), as_host=True)
        if not password.matches(prove.get("tag"), guests_tag):
            raise frames.refusal("invitation" if self._is_private else "password")
        self.expected = "enter"
        return frames.encode("proven", tag=tag)

    def read_enter(self, fields: dict[str, Any]) -> tuple[Credentials | None, Wanted]:
        """Return what the guest has signed, unless it is a spectator, and the table it wants."""
        self.expected = None
        table, name, raw = map(fields.get, ("table", "name", "open"))
        player = None if fields.get("key") is None else self._read_credentials(fields)
        opening = None if raw is None else entries.parse(raw)
        if table is not None:
            return player, Wanted(table=blob(table), opening=opening)
        return player, Wanted(name=None if name is None else text.name(name), opening=opening)

    def _read_credentials(self, fields: dict[str, Any]) -> Credentials:
        key, endorsement = fields["key"], fields.get("endorsement")
        presence = self._nonce + blob(fields.get("signature"), entries.SIGNATURE_BYTES)
        _verify(key, presence, "presence", self._certificate)
        if endorsement is not None:
            _verify(key, endorsement, "endorse", self._certificate)
        return Credentials(key, presence, endorsement)

    def table(self, table: bytes, namesake: Entry | None) -> bytes:
        """Return the frame that tells the guest which table it has entered."""
        return frames.encode("table", table=table, namesake=namesake.raw if namesake else None)


def signatories(shown: object, label: str, certificate: bytes, keys: Set[bytes]) -> set[bytes]:
    """Return those of `keys` that have a good signature in a map from a `present` frame.

    `label` is "presence" or "endorse". A signature that was made for another relay is not good.
    """
    good = set()
    for key in keys:
        with suppress(Malformed):
            _verify(key, shown.get(key) if type(shown) is dict else None, label, certificate)
            good.add(key)
    return good


def _verify(key: object, signed: object, label: str, certificate: bytes) -> None:
    start = _NONCE_BYTES if label == "presence" else 0
    signed = blob(signed, start + entries.SIGNATURE_BYTES)
    entries.verify(key, signed[start:], label, certificate + signed[:start])


def _check_version(fields: dict[str, Any], *, if_older: str, if_newer: str) -> None:
    """Refuse a peer of another version, with the code that says which machine to update."""
    version = fields.get("version")
    if type(version) is not int:
        raise Malformed("a version is a whole number")
    if version != frames.WIRE_VERSION:
        raise frames.refusal(if_older if version < frames.WIRE_VERSION else if_newer)
