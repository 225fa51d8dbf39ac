"""A client's connection to a relay, from the handshake until it breaks.

`reconnection` makes a new one when that happens.
"""

import asyncio
import errno
import hashlib
import re
import socket
import ssl
from collections import deque
from collections.abc import Set
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from carats.client.net.address import Address
from carats.client.net.questions import SharedPassword
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import frames, limits
from carats.protocol.wire.codes import is_invitation
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import GuestHandshake, Wanted, signatories
from carats.protocol.wire.password import Throttle
from carats.server import tls
from carats.server.system import clock, error_codes

CONNECT_SECONDS = 5.0
NEEDS_CODE = Message(
    "this host is private: add --code with the invitation code that it shows, "
    "or put that code in CARATS_PASSWORD"
)
_NEXT_ADDRESS_SECONDS = 0.25  # Until a name's next address is tried as well, as in RFC 8305.
_MOST_UNSENT = 32 * limits.MIB
# For the whole process. Relays that were merely found have a throttle of their own, so that
# strangers cannot use up the tries that the table's own host needs.
_GUESSES, _GUESSES_IF_FOUND = (
    Throttle(clock.monotonic, gap=5, total_gap=1, burst=8) for _ in range(2)
)
_THROTTLE_SECONDS = 0.05  # Between looks at a throttle, which a refund may open at any time.


class ConnectionLost(CaratsError):
    """The host cannot be reached, or has stopped making sense. Trying again may help."""


@dataclass(frozen=True)
class Endpoint:
    """Where a host is, and how to get in."""

    address: Address
    password: str | None = field(default=None, repr=False)  # Or an invitation code.
    # Whether to search the LAN for the table when its host or its players go missing.
    roams: bool = False
    # Whether the table has a password, if that is known. If so, no host without one is entered.
    guarded: bool | None = None
    prompt: SharedPassword | None = None  # Asks again, if a returning host refuses `password`.
    # Whether the player gave the address, or runs the relay. Only then does a seat endorse it.
    is_given: bool = True
    # Set while `address` is one that a search found: where the table was before. `is_given` is
    # then about this address.
    home: Address | None = None
    is_solo: bool = False  # Whether `password` was made up to keep other processes out.
    retry_seconds: float = 2.0  # The longest pause between two tries to connect again.

    @property
    def code(self) -> str | None:
        """The invitation code, if the table is private."""
        return self.password if is_invitation(self.password) else None

    @property
    def is_found(self) -> bool:
        """Whether the address came from a search, and so may be a stranger's."""
        return self.home is not None

    @property
    def is_vouched_for(self) -> bool:
        """Whether the player named this relay or runs it, so that their seat endorses it."""
        return self.is_given and not self.is_found

    def moved_to(self, found: Address) -> "Endpoint":
        """Return the way to a relay that a search found, which may be back at `home`."""
        home = self.home or self.address
        return replace(self, address=found, home=None if found == home else home)


class HostConnection:
    """A link to a relay. `greet` makes one; then `enter` a table, `send`, `receive` and `close`."""

    def __init__(
        self, address: Address, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.address = address
        # A name may stand for loopback too, so this goes by where the socket really leads.
        self.is_loopback = Address((writer.get_extra_info("peername") or address)[0]).is_loopback
        self.namesake: object = None  # The `open` of another lobby that has our table's name.
        self._present: dict[str, Any] = {}  # The fields of the latest `present` frame.
        secured = writer.get_extra_info("ssl_object")
        certificate = secured.getpeercert(binary_form=True) if secured else None
        self.handshake = GuestHandshake(hashlib.sha256(certificate or b"").digest())
        self._reader, self._writer = reader, writer
        self._decoder = frames.Decoder()
        self._frames: deque[Frame] = deque()
        self._pinger: asyncio.TimerHandle | None = None

    @staticmethod
    async def greet(address: Address) -> "HostConnection":
        """Connect over TLS, and agree on the protocol. Raises `ConnectionLost` or `Refused`."""
        with suppress(_NoTLS):
            return await HostConnection._say_hello(address, tls.guests_context())
        # A host of release 1.0, or one with no room, says why only outside TLS. Nothing but a
        # hello is ever sent there, and no answer leads to a table.
        try:
            (await HostConnection._say_hello(address, None)).close()
        except Refused as refusal:
            if refusal.code in ("version", "busy"):
                raise
        raise _HungUp(address)

    @staticmethod
    async def _say_hello(address: Address, context: ssl.SSLContext | None) -> "HostConnection":
        connection = HostConnection(address, *await _connect(address, context))
        with ExitStack() as undo:
            undo.callback(connection.close)
            connection.send(connection.handshake.hello())
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    connection.handshake.read_welcome(await connection._expect_frame("welcome"))
            except TimeoutError:
                raise _NoAnswer(address) from None
            except ConnectionLost:
                raise _HungUp(address) from None
            except Malformed:
                raise ConnectionLost(
                    Message(
                        "what answers at {address} is not a Carats host. "
                        "Check the address and port",
                        address=address,
                    )
                ) from None
            undo.pop_all()
        return connection

    async def enter(self, endpoint: Endpoint, wanted: Wanted, signer: Signer | None) -> bytes:
        """Enter a table, and return its id. Its entries follow.

        With a secret, the host learns nothing of the table until it has proved that secret.
        """
        self._check_kind_of_secret(endpoint)
        if endpoint.password:
            throttle = _GUESSES_IF_FOUND if endpoint.is_found else _GUESSES
            await self._prove_secret(endpoint.password, throttle)
        self.send(self.handshake.enter(wanted, signer, endorses=endpoint.is_vouched_for))
        table, self.namesake = self.handshake.read_table(await self._expect_frame("table"))
        self._ping()
        return table

    def _check_kind_of_secret(self, endpoint: Endpoint) -> None:
        """Raise an error unless we have just the kind of secret that the host asks for."""
        host, address = self.handshake, self.address
        if host.is_private and not endpoint.code:
            raise Refused("invitation", NEEDS_CODE)
        if host.has_secret and not endpoint.password:
            needed = Message("this host asks for a password; set CARATS_PASSWORD")
            raise Refused("password", needed)
        if endpoint.code and not host.is_private:
            problem = Message(
                "the host at {address} is not private, so the invitation code is not for it",
                address=address,
            )
        elif endpoint.guarded and not host.has_secret:
            problem = Message(
                "the host at {address} has no password, and this table has one", address=address
            )
        elif endpoint.password and not host.has_secret:
            problem = Message(
                "the host at {address} has no password, and you gave one. "
                "If it is the host that you mean, unset CARATS_PASSWORD",
                address=address,
            )
        else:
            return
        raise ConnectionLost(problem)

    async def _prove_secret(self, secret: str, throttle: Throttle) -> None:
        machine = self.address.host
        while throttle.wait_for(machine):
            await asyncio.sleep(_THROTTLE_SECONDS)
        throttle.charge(machine)
        self.send(self.handshake.prove(secret))
        if not self.handshake.is_proven(await self._expect_frame("proven")):
            raise ConnectionLost(
                Message("the host at {address} does not know the password", address=self.address)
            )
        throttle.refund(machine)

    async def _expect_frame(self, kind: str) -> dict[str, Any]:
        found, fields = await self._read_frame()
        if found != kind:
            raise Malformed(f"expected a '{kind}' frame")
        return fields

    async def receive(self) -> list[Frame]:
        """Wait for a frame, and return it with all that came with it, up to any `error`."""
        received = [await self._read_frame()]
        while self._frames and self._frames[0][0] != "error":
            received.append(self._frames.popleft())
        for kind, fields in received:
            if kind == "present":
                self._present = fields
        return received

    def signatories(self, label: str, keys: Set[bytes]) -> set[bytes]:
        """Return those of `keys` whose "presence" or "endorse" signature this relay shows."""
        shown = self._present.get("signatures" if label == "presence" else "endorsements")
        return signatories(shown, label, self.handshake.certificate, keys)

    async def _read_frame(self) -> Frame:
        try:
            async with asyncio.timeout(frames.SILENCE_SECONDS):
                while not self._frames:
                    if not (data := await self._reader.read(64 * limits.KIB)):
                        raise ConnectionLost(Message("the host closed the connection"))
                    self._frames.extend(self._decoder.feed(data))
        except TimeoutError:
            raise ConnectionLost(Message("the host has gone silent")) from None
        except OSError:
            raise ConnectionLost(Message("the connection to the host broke")) from None
        kind, fields = self._frames.popleft()
        if kind == "error":
            raise frames.read_refusal(fields)
        return kind, fields

    def send(self, data: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(data)

    def _ping(self) -> None:
        self.send(frames.encode("ping"))
        self._pinger = asyncio.get_running_loop().call_later(frames.PING_SECONDS, self._ping)

    def close(self) -> None:
        if self._pinger:
            self._pinger.cancel()
        self._writer.transport.abort()


class _NoAnswer(ConnectionLost):
    def __init__(self, address: Address) -> None:
        super().__init__(
            Message(
                "what listens at {address} does not answer: it is stuck, or not a Carats host",
                address=address,
            )
        )


class _HungUp(ConnectionLost):
    def __init__(self, address: Address) -> None:
        super().__init__(
            Message(
                "the connection to {address} was closed with no answer. "
                "The host may be down, if a tunnel or a proxy leads to it",
                address=address,
            )
        )


class _NoTLS(_HungUp):
    """Something took the connection, and then hung up or sent what is not TLS."""


async def _connect(
    address: Address, context: ssl.SSLContext | None
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    try:
        # The handshake's limit comes first, which tells a mute listener from a mute network.
        async with asyncio.timeout(CONNECT_SECONDS + 1):
            # asyncio sets TCP_NODELAY on the sockets that it makes.
            return await asyncio.open_connection(
                address.host,
                address.port,
                ssl=context,
                ssl_handshake_timeout=CONNECT_SECONDS if context else None,
                happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS,
            )
    except (socket.gaierror, UnicodeError):
        raise ConnectionLost(
            Message(
                "no machine is called '{host}'. Check the name, or use its IP address",
                host=address.host,
            )
        ) from None
    except (ssl.SSLError, ConnectionResetError, ConnectionAbortedError, BrokenPipeError) as error:
        is_timeout = isinstance(error, ConnectionAbortedError) and not error.errno
        raise (_NoAnswer(address) if is_timeout else _NoTLS(address)) from None
    except OSError as error:
        raise _unreachable_error(address, error) from None


def _unreachable_error(address: Address, error: OSError) -> ConnectionLost:
    # When all of a name's addresses fail, Python 3.11 keeps their codes only in the text.
    codes = [error.errno or 0, *map(int, re.findall(r"\[Errno (\d+)]", str(error)))]
    is_refused = errno.ECONNREFUSED in codes  # So the machine is there, and no firewall hides it.
    cause = OSError(errno.ECONNREFUSED if is_refused else codes[0] or codes[-1], "")
    problem = Message(
        "no host at {address} ({reason}). Check the address, and that `carats host` runs there",
        address=address,
        reason=error_codes.network_reason(cause),
    )
    if not (address.is_loopback or is_refused):
        advised = error_codes.advice_when_nobody_answers()
        problem = Message("{problem}. {advice}", problem=problem, advice=advised)
    return ConnectionLost(problem)
