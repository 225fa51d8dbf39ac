"""The four frames that take a connection to a table, for both sides, with no sockets.

    guest                host
    hello      ->                    the guest's version
               <-        welcome     a nonce, its features, and a salt if there is a password
    enter      ->                    the table wanted; proofs of the seat's key and the password
               <-        table       the table's id; the host's own proof of the password

Each side has one object for each connection, whose methods are called in the order written. They
take the fields of a frame that came, and return the bytes of a frame to send. A password is given
as its stretched key, because stretching is slow and the caller knows where it can afford that.
Over TLS, each side is given the hash of the host's certificate.
"""

import secrets
from typing import Any, NamedTuple

from carats.messages import Message
from carats.protocol.wire import entries, frames, limits, nudges, password, refusals, text
from carats.protocol.wire.encoding import VERSION, array, blob
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed, Refused

_NONCE_BYTES = 32
# What a relay can do beyond the first release, which hangs up on a frame that it does not know.
RELAY_FEATURES = (nudges.FEATURE,)


class Wanted(NamedTuple):
    """A table by id, or else by name. `opening` opens it, or refills it, if the host lacks it."""

    table: bytes | None = None
    name: str | None = None
    opening: Entry | None = None


class UnprovenHost(Malformed):
    """The host asked for the password, and then did not show that it knows it."""


class GuestHandshake:
    def __init__(self, certificate: bytes | None = None) -> None:
        self.relay_features: frozenset[str] = frozenset()
        self.is_private = False  # Whether the host says that its secret is an invitation code.
        self.host_has_tls = False  # By its own word, whatever this link is.
        self._certificate = certificate
        self._nonce = b""
        self._table: bytes | None = None
        self._proof: bytes | None = None  # What the host must answer.

    def hello(self) -> bytes:
        return frames.encode("hello", version=VERSION)

    def read_welcome(self, fields: dict[str, Any]) -> tuple[bytes, bytes | None]:
        """The relay's id, and its salt if it has a password."""
        if fields.get("version") != VERSION:
            theirs = text.printable(fields.get("version"), 20)
            raise Refused(
                "version",
                Message(
                    "the host speaks protocol {theirs} and this Carats speaks {ours}; "
                    "upgrade the older of the two",
                    theirs=theirs,
                    ours=VERSION,
                ),
            )
        relay, salt = blob(fields.get("relay"), 16), fields.get("salt")
        self._nonce = blob(fields.get("nonce"), _NONCE_BYTES)
        listed = array(fields.get("can") or [], 0, limits.FEATURES)
        self.relay_features = frozenset(known for known in RELAY_FEATURES if known in listed)
        self.is_private = fields.get("private") is True
        self.host_has_tls = fields.get("tls") is True
        return relay, None if salt is None else blob(salt, password.SALT_BYTES)

    def enter(self, wanted: Wanted, signer: Signer | None, password_key: bytes | None) -> bytes:
        """A spectator has no signer."""
        self._table = wanted.table
        fields: dict[str, object] = {"table": wanted.table, "name": wanted.name}
        if wanted.opening:
            fields["open"] = wanted.opening.raw
        if signer:
            fields |= {"key": signer.key, "signature": signer.signature("presence", self._nonce)}
        if password_key:
            own = secrets.token_bytes(_NONCE_BYTES)
            proof, self._proof = _proofs(password_key, self._nonce, own, self._certificate)
            fields |= {"nonce": own, "password": proof}
        return frames.encode("enter", **fields)

    def read_table(self, fields: dict[str, Any]) -> tuple[bytes, object]:
        """The table's id, and the unchecked `open` of another lobby that has its name, if any."""
        if self._proof and not password.matches(fields.get("password"), self._proof):
            raise UnprovenHost("the host does not know the password")
        table = blob(fields.get("table"))
        if self._table not in (None, table):
            raise Malformed("the host answered with another table")
        return table, fields.get("namesake")


class HostHandshake:
    def __init__(
        self, certificate: bytes | None = None, *, is_private: bool = False, has_tls: bool = False
    ) -> None:
        self._certificate, self._is_private, self._has_tls = certificate, is_private, has_tls
        self._nonce = b""
        self._proof: bytes | None = None

    @property
    def welcomed(self) -> bool:
        return bool(self._nonce)

    def welcome(self, hello: dict[str, Any], relay: bytes, salt: bytes | None) -> bytes:
        version = hello.get("version")
        if type(version) is not int or version != VERSION:
            raise Refused(
                "version",
                f"this host speaks protocol {VERSION}, not {text.printable(version, 20)}; "
                "both sides need a Carats that speaks the same",
            )
        if self._is_private and self._certificate is None:
            raise refusals.of("private")
        self._nonce = secrets.token_bytes(_NONCE_BYTES)
        return frames.encode(
            "welcome",
            version=VERSION,
            relay=relay,
            nonce=self._nonce,
            salt=salt,
            can=RELAY_FEATURES,
            private=self._is_private,
            tls=self._has_tls,
        )

    def read_enter(
        self, fields: dict[str, Any], password_key: bytes | None
    ) -> tuple[bytes | None, Wanted]:
        """The key that the guest has proved to be its own, if any, and the table that it wants."""
        if password_key:
            theirs = blob(fields.get("nonce"), _NONCE_BYTES)
            expected, proof = _proofs(password_key, self._nonce, theirs, self._certificate)
            if not password.matches(fields.get("password"), expected):
                raise refusals.of("invitation" if self._is_private else "password")
            self._proof = proof
        key, table, name, raw = map(fields.get, ("key", "table", "name", "open"))
        if key is not None:
            entries.verify(key, fields.get("signature"), "presence", self._nonce)
        opening = None if raw is None else entries.parse(raw)
        if table is not None:
            return key, Wanted(table=blob(table), opening=opening)
        return key, Wanted(name=None if name is None else text.name(name), opening=opening)

    def table(self, table: bytes, namesake: Entry | None) -> bytes:
        other = namesake.raw if namesake else None
        return frames.encode("table", table=table, password=self._proof, namesake=other)


def _proofs(
    key: bytes, host_nonce: bytes, guest_nonce: bytes, certificate: bytes | None
) -> tuple[bytes, bytes]:
    """The guest's proof of the password, and the host's."""
    covered = (host_nonce, guest_nonce, certificate)
    return password.response(key, "guest", *covered), password.response(key, "host", *covered)
