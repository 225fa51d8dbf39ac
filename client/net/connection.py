"""One connection to a relay, from the handshake until it breaks."""

import asyncio
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from carats.client.net.address import Address
from carats.client.net.passwords import Prompt
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import frames, invitation_codes, limits, password, refusals
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import GuestHandshake, UnprovenHost, Wanted
from carats.server import tls
from carats.server.system import advice, error_codes

CONNECT_SECONDS = 5.0
NEEDS_CODE = Message("this host is private: add --code, with the invitation code that it shows")
_MOST_UNSENT = 32 * limits.MIB


class ConnectionLost(CaratsError):
    """The host cannot be reached, or has stopped making sense. Trying again may help."""


class _WrongLink(Exception):
    """An open link to a host with TLS, or the reverse, in which case the host hangs up."""


@dataclass(frozen=True)
class Endpoint:
    """Where a host is, and how to get in."""

    address: Address
    password: str | None = field(default=None, repr=False)  # Or an invitation code.
    # Whether to search the LAN for the table when its host or its players go missing.
    roams: bool = False
    # Whether the table has a password, if that is known. If so, no host without one is entered.
    guarded: bool | None = None
    prompt: Prompt | None = None  # Whom to ask, if a host that returns refuses `password`.
    was_encrypted: bool = False  # Whether the last link to this table was.

    @property
    def code(self) -> str | None:
        """The invitation code, if the table is private."""
        return self.password if invitation_codes.is_code(self.password) else None


class HostConnection:
    def __init__(
        self, address: Address, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.address = address
        # A name may stand for loopback too, so this goes by where the socket really leads.
        self.is_loopback = Address((writer.get_extra_info("peername") or address)[0]).is_loopback
        self.relay = b""
        self.salt: bytes | None = None  # Set if the host has a password.
        self.namesake: object = None  # The `open` of another lobby that has our table's name.
        self._reader, self._writer = reader, writer
        self._tunnel: tls.Tunnel | None = None
        self._handshake = GuestHandshake()
        self._decoder = frames.Decoder()
        self._frames: deque[Frame] = deque()
        self._pinger: asyncio.TimerHandle | None = None

    @property
    def relay_features(self) -> frozenset[str]:
        return self._handshake.relay_features

    @property
    def is_encrypted(self) -> bool:
        return self._tunnel is not None

    @property
    def is_private(self) -> bool:
        return self.is_encrypted and self.salt is not None and self._handshake.is_private

    @staticmethod
    async def greet(address: Address) -> "HostConnection":
        """Connect, over TLS if the host has it, and agree on the protocol."""
        # A handshake also breaks when a host restarts, or sheds connections. The open link is
        # then turned down, as its host says that it has TLS.
        for encrypted in (True, False, True):
            with suppress(_WrongLink):
                return await HostConnection._greet(address, encrypted=encrypted)
        raise ConnectionLost(
            Message(
                "the host at {address} has encryption, but something on the way cuts it off",
                address=address,
            )
        )

    @staticmethod
    async def _greet(address: Address, *, encrypted: bool) -> "HostConnection":
        connection = HostConnection(address, *await _connect(address))
        with ExitStack() as undo, _greeting_errors(address):
            undo.callback(connection.close)
            async with asyncio.timeout(CONNECT_SECONDS):
                if encrypted:
                    await connection._start_tls()
                connection.send(connection._handshake.hello())
                await connection._read_welcome()
            undo.pop_all()
        return connection

    async def _read_welcome(self) -> None:
        try:
            self.relay, self.salt = self._handshake.read_welcome(await self._expect("welcome"))
        except Refused as refusal:
            if refusal.code == "private" and not self.is_encrypted:
                raise _WrongLink from None
            raise
        if self._handshake.host_has_tls and not self.is_encrypted:
            raise _WrongLink

    async def _start_tls(self) -> None:
        tunnel = tls.Tunnel()
        with suppress(Malformed, ConnectionError):
            self._writer.write(tunnel.greeting())
            while not tunnel.is_ready and (data := await self._reader.read(64 * limits.KIB)):
                tunnel.decrypt(data)
                self._writer.write(tunnel.encrypt(b""))  # The host may ask for a second hello.
        if not tunnel.is_ready:
            raise _WrongLink
        self._tunnel, self._handshake = tunnel, GuestHandshake(tunnel.certificate_hash)

    async def check_downgrade(self, endpoint: Endpoint) -> bool:
        """Whether entering would answer a password in the open, where the last link had TLS.

        If so, any person is asked first, and a no raises `ConnectionLost`. Without a password
        anybody may watch anyway, and a code is never used on such a link.
        """
        if self.is_encrypted or not (endpoint.was_encrypted and self.salt) or endpoint.code:
            return False
        if endpoint.prompt and not await endpoint.prompt.allows_open_link(self.relay, self.address):
            raise ConnectionLost(
                Message("the host at {address} offers only an open link", address=self.address)
            )
        return True

    async def enter(self, wanted: Wanted, signer: Signer | None, secret: str | None) -> bytes:
        """Enter a table, and return its id. Its entries follow."""
        key = None
        if invitation_codes.is_code(secret) and not self.is_private:
            raise ConnectionLost(
                Message(
                    "the host at {address} is not private, so the invitation code is not for it",
                    address=self.address,
                )
            )
        if self.salt:
            if secret is None and self.is_private:
                raise Refused("invitation", NEEDS_CODE)
            if secret is None:
                raise Refused(
                    "password", Message("this host asks for a password; set CARATS_PASSWORD")
                )
            key = await asyncio.to_thread(password.stretch, secret, self.salt)
        self.send(self._handshake.enter(wanted, signer, key))
        try:
            table, self.namesake = self._handshake.read_table(await self._expect("table"))
        except UnprovenHost:
            raise ConnectionLost(
                Message("the host at {address} does not know the password", address=self.address)
            ) from None
        self._ping()
        return table

    async def _expect(self, kind: str) -> dict[str, Any]:
        found, fields = await self._next()
        if found != kind:
            raise Malformed(f"expected a '{kind}' frame")
        return fields

    async def receive(self) -> list[Frame]:
        """At least one frame, and all that have come with it up to any `error`."""
        received = [await self._next()]
        while self._frames and self._frames[0][0] != "error":
            received.append(self._frames.popleft())
        return received

    async def _next(self) -> Frame:
        try:
            async with asyncio.timeout(frames.SILENCE_SECONDS):
                while not self._frames:
                    if not (data := await self._reader.read(64 * limits.KIB)):
                        raise ConnectionLost(Message("the host closed the connection"))
                    data = self._tunnel.decrypt(data) if self._tunnel else data
                    self._frames.extend(self._decoder.feed(data))
        except TimeoutError:
            raise ConnectionLost(Message("the host has gone silent")) from None
        except OSError:
            raise ConnectionLost(Message("the connection to the host broke")) from None
        kind, fields = self._frames.popleft()
        if kind == "error":
            raise refusals.read(fields)
        return kind, fields

    def send(self, data: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(self._tunnel.encrypt(data) if self._tunnel else data)

    def _ping(self) -> None:
        self.send(frames.encode("ping"))
        self._pinger = asyncio.get_running_loop().call_later(frames.PING_SECONDS, self._ping)

    def close(self) -> None:
        if self._pinger:
            self._pinger.cancel()
        self._writer.transport.abort()


@contextmanager
def _greeting_errors(address: Address) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise ConnectionLost(
            Message(
                "what listens at {address} does not answer: it is stuck, or not a Carats host",
                address=address,
            )
        ) from None
    except (Malformed, ConnectionLost, OSError):
        raise ConnectionLost(
            Message(
                "what answers at {address} is not a Carats host. Check the address and port",
                address=address,
            )
        ) from None


async def _connect(address: Address) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            # asyncio sets TCP_NODELAY on the sockets that it makes.
            return await asyncio.open_connection(address.host, address.port)
    except (socket.gaierror, UnicodeError):
        raise ConnectionLost(
            Message(
                "no machine is called '{host}'. Check the name, or use its IP address",
                host=address.host,
            )
        ) from None
    except OSError as error:
        problem = Message(
            "no host at {address} ({reason}). Check the address, and that `carats host` runs there",
            address=address,
            reason=error_codes.network_reason(error),
        )
        if not (address.is_loopback or isinstance(error, ConnectionRefusedError)):
            problem = Message(
                "{problem}. {advice}", problem=problem, advice=advice.when_nobody_answers()
            )
        raise ConnectionLost(problem) from None
