"""TLS 1.3: a host's certificate, its end of a connection, and the settings of a guest's end.

Nobody checks a certificate against an authority: the handshake's proofs cover its hash instead.
A host does not use asyncio's own TLS, which keeps 256 KiB for each connection.
"""

import secrets
import ssl
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    PrivateFormat,
)

from carats.messages import Message
from carats.protocol.wire.errors import Malformed
from carats.server.system.files import disk

# A TLS handshake begins with this byte. A frame begins with 0, the top byte of its length.
FIRST_BYTE = 0x16

_RECORD_BYTES = 16 * 1024
_MOST_HANDSHAKE_BYTES = 16 * 1024  # Several times what either side needs.


class Certificate:
    """A fresh key and its self-signed certificate, for the life of one relay."""

    def __init__(self) -> None:
        from cryptography import x509  # It is slow to import, and only a host needs it.

        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "carats")])
        always = datetime(2000, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *always)
        certificate = builder.sign(key, hashes.SHA256())
        self.hash = certificate.fingerprint(hashes.SHA256())
        self.context = _make_tls_context(ssl.PROTOCOL_TLS_SERVER)
        self.context.num_tickets = 0  # A resumed session would show no certificate.
        # `ssl` reads a key only from a file, so it goes there under a passphrase that does not.
        passphrase = secrets.token_hex(32).encode()
        encryption = BestAvailableEncryption(passphrase)
        locked_key = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption)
        problem = Message("cannot write the host's certificate to a temporary folder")
        with disk(problem), TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder) / "host.pem"
            path.write_bytes(locked_key + certificate.public_bytes(Encoding.PEM))
            self.context.load_cert_chain(path, password=passphrase)


class Tunnel:
    """The host's end of one connection, as bytes in and bytes out."""

    def __init__(self, certificate: Certificate) -> None:
        self.is_ready = False
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = certificate.context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._handshake_bytes = 0
        self._unchecked = b""  # Of a guest's handshake, the start of a record.

    def decrypt(self, data: bytes) -> bytes:
        """Take bytes from the socket, and return the plain text of the records now complete.

        During the handshake, the answer is left for `encrypt` to send.
        """
        self._incoming.write(data)
        received = b""
        try:
            if not self.is_ready:
                self._shake_hands(data)
            # Asking for a record that has not come costs an exception, so look first.
            while self._incoming.pending and (record := self._tls.read(_RECORD_BYTES)):
                received += record
        except ssl.SSLWantReadError:
            return received
        except ssl.SSLError:
            raise Malformed("the bytes are not those of this TLS connection") from None
        if self._incoming.pending:
            raise Malformed("bytes follow the end of the TLS connection")
        return received

    def encrypt(self, data: bytes) -> bytes:
        """Return the bytes to send for `data`, after any that the handshake has to send."""
        sent = b""
        # A record at a time, since OpenSSL's buffer stays as large as it has ever been.
        for start in range(0, len(data) if self.is_ready else 0, _RECORD_BYTES):
            try:
                self._tls.write(data[start : start + _RECORD_BYTES])
            except ssl.SSLError:
                break  # `decrypt` has reported what broke the connection.
            sent += self._outgoing.read()
        return sent or self._outgoing.read()

    def _shake_hands(self, data: bytes) -> None:
        if self._handshake_bytes > _MOST_HANDSHAKE_BYTES:
            raise Malformed("the TLS handshake is too long")
        self._handshake_bytes += len(data)
        self._unchecked = _after_whole_hellos(self._unchecked + data)
        self._tls.do_handshake()
        self.is_ready, self._unchecked = True, b""


def _after_whole_hellos(data: bytes) -> bytes:
    """Check that each whole record in the clear holds one message, and return the rest.

    OpenSSL clears memory for the length that a hello claims, so nine bytes could cost 128 KiB.
    """
    start = 0
    while (end := start + 5 + int.from_bytes(data[start + 3 : start + 5])) <= len(data):
        claimed = int.from_bytes(data[start + 6 : start + 9])
        if data[start] == FIRST_BYTE and start + 9 + claimed != end:
            raise Malformed("a TLS hello must fill one record")
        start = end
    return data[start:]


@cache
def guests_context() -> ssl.SSLContext:
    """Return a client's TLS settings, which accept any certificate."""
    context = _make_tls_context(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _make_tls_context(side: int) -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    return context
