"""The relay: the server that passes signed entries between players, and knows no rules.

`Relay` listens, limits the number of connections, and answers discovery queries. Each client is
served by a `Connection`, which finds its table's `Room` in the relay's `Directory`.
"""

import asyncio
import errno
import secrets
import socket
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from ipaddress import ip_address
from itertools import chain
from pathlib import Path
from typing import Any, cast

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import codes, datagrams, entries, frames, text
from carats.protocol.wire.datagrams import Listing, Query, Reply
from carats.protocol.wire.encoding import blob, pack, unpack
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.handshake import Credentials, HostHandshake
from carats.protocol.wire.password import Throttle
from carats.server import tls
from carats.server.bounds import Bounds, Origin, host_in, is_near
from carats.server.directory import Directory
from carats.server.room import Room
from carats.server.system import clock, error_codes, event_loop, interfaces
from carats.server.system.interfaces import Interface

EVERY_ADDRESS = "*"  # IPv4 and IPv6 alike, as far as this machine has them.

_BACKLOG = 128
_FRAMES_PER_WRITE = 16
_INTERFACE_SECONDS = 5.0
_PING = frames.encode("ping")
_TOO_MANY = Refused("busy", "this host has too many connections")


class PortTaken(CaratsError):
    """Another program already listens on the port."""


class Relay:
    """A server for any number of tables. Call `listen` to start it, and `close` to stop it.

    A connection is a *stranger* until it has entered a table.
    """

    def __init__(
        self,
        *,
        logs: Path | None = None,
        password: str | None = None,
        is_public: bool = False,
        bounds: Bounds | None = None,
        warn: Callable[[Message], None] = lambda warning: None,
    ) -> None:
        self.id = secrets.token_bytes(16)
        self.bounds = bounds = (bounds or Bounds()).within_open_files()
        self.directory = Directory(bounds, logs, warn)
        self.secret = password or None  # A password or an invitation code.
        self.code = password if codes.is_invitation(password) else None
        self.is_public = is_public
        self.guesses = Throttle(
            clock.monotonic, bounds.wrong_password_seconds, bounds.any_wrong_password_seconds
        )
        self.certificate = tls.Certificate()
        # Small, so that one busy client cannot hold the loop for long. Reads never overlap.
        self.read_buffer = bytearray(16 * 1024)
        self.host, self.port = "", 0
        self._warn = warn
        self._families: set[socket.AddressFamily] = set()  # Those in which it listens.
        self.interfaces: list[Interface] = []  # Stays empty for a relay on loopback.
        self._connections_from: Counter[Origin] = Counter()
        self._connections: dict[Connection, None] = {}  # Dicts keep the oldest first.
        self._strangers: dict[Connection, None] = {}
        self._in_mid_frame: dict[Connection, None] = {}  # Of the strangers.
        self._on_close = ExitStack()
        self._sweeper: asyncio.TimerHandle | None = None

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.host).is_loopback

    @property
    def has_password(self) -> bool:
        """Whether guests must type a password. An invitation code does not count as one."""
        return self.secret is not None and self.code is None

    def admits(self, peer: str) -> bool:
        """Whether an address may try to enter. An open relay keeps to its own networks."""
        return bool(self.secret) or self.is_public or is_near(peer, self.interfaces)

    @property
    def public_hosts(self) -> list[str]:
        """The addresses to give to friends: one for each network that the relay listens on.

        A link-local IPv6 address is left out, since each machine writes it differently.
        """
        own = [ip_address(self.host)]
        if own[0].is_unspecified:
            versions = [4 if family == socket.AF_INET else 6 for family in self._families]
            # A machine has several IPv6 addresses on one network, and one of them is enough.
            by_network = {each.network: each.address for each in self.interfaces}
            own = [address for address in by_network.values() if address.version in versions]
            if not own:
                return ["::1" if self.host == "::" else "127.0.0.1"]
        portable = [address for address in own if address.version == 4 or not address.is_link_local]
        if self.host != "::":
            portable = [address for address in portable if address.version == 4] or portable
        return list(map(str, portable))

    async def listen(self, host: str, port: int) -> None:
        """Start accepting connections and, except on loopback, answering discovery queries."""
        listener = _bind_listener("0.0.0.0" if host == EVERY_ADDRESS else host, port)
        bound = listener.getsockname()
        self.host, self.port = host_in(bound), bound[1]
        self.directory.restore(self.port)
        with listener:  # Serving detaches it, so this closes it only if the start is cancelled.
            self.interfaces = [] if self.is_loopback else await interfaces.find()
            await self._serve(listener)
        if host == EVERY_ADDRESS:
            with suppress(OSError):  # Many machines have no IPv6.
                await self._serve(socket.create_server(("::", self.port), family=socket.AF_INET6))
        elif self.host == "::" and socket.has_dualstack_ipv6():
            self._families.add(socket.AF_INET)
        self._sweep_periodically()
        if not self.is_loopback:
            self._on_close.callback(asyncio.create_task(self._follow_interfaces()).cancel)
            for family in sorted(self._families):
                try:
                    self._answer_searches(family, bound)
                except OSError as error:
                    self._warn(
                        Message(
                            "Searches may not find this host ({reason}); give its address.",
                            reason=error_codes.network_reason(error),
                        )
                    )

    async def _follow_interfaces(self) -> None:
        """Keep `interfaces` up to date, since a laptop may join another network."""
        while True:
            await asyncio.sleep(_INTERFACE_SECONDS)
            self.interfaces = await interfaces.find()

    async def _serve(self, listener: socket.socket) -> None:
        listener = event_loop.Listener(fileno=listener.detach())
        server = await asyncio.get_running_loop().create_server(
            partial(Connection, self), sock=listener, backlog=self.bounds.accepts
        )
        # asyncio has one number for how many it accepts at a time and how many may queue.
        listener.listen(_BACKLOG)
        self._on_close.callback(server.close)
        self._families.add(listener.family)

    def _answer_searches(self, family: socket.AddressFamily, bound: tuple[Any, ...]) -> None:
        """Start answering discovery queries in one address family. Nothing is sent unasked."""
        own = ip_address(bound[0].partition("%")[0])
        # A relay on one address is out of reach for searchers on this machine's other networks.
        network = next((each.network for each in self.interfaces if each.address == own), None)
        sender = listener = self._on_close.enter_context(socket.socket(family, socket.SOCK_DGRAM))
        if not own.is_unspecified:  # A searcher connects to wherever the reply came from.
            sender = self._on_close.enter_context(socket.socket(family, socket.SOCK_DGRAM))
            sender.bind((bound[0], 0, *bound[2:]))
            sender.setblocking(False)
        # Several hosts on one machine share the port, and each hears every broadcast.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(socket, "SO_REUSEPORT"):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        if family == socket.AF_INET6:
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        listener.bind(("", datagrams.PORT))

        def respond(data: bytes, peer: tuple[Any, ...]) -> None:
            if network and ip_address(peer[0]) not in network:
                return
            # A reply that cannot go at once is dropped, not queued: searchers ask several times.
            with suppress(Malformed, OSError):
                query = datagrams.decode_query(data)
                if is_near(peer[0], self.interfaces) and (reply := self.answer(query)):
                    sender.sendto(datagrams.encode_reply(reply), peer)

        self._on_close.enter_context(event_loop.receiving(listener, respond))

    def close(self) -> None:
        """Stop listening, save the list of slow tables, and close every connection."""
        if self._sweeper:
            self._sweeper.cancel()
            self._sweeper = None
            self.directory.save()
        self._on_close.close()
        for connection in list(self._connections):
            connection.close()

    def answer(self, query: Query) -> Reply | None:
        """Return the reply to a discovery query, or None if it asks for an unknown table."""
        # Datagrams can be read by anybody, so a private host lists no table and gives no name.
        is_private = self.code is not None
        rooms = [] if is_private else self.directory.listed
        if query.table is not None:
            if query.table not in self.directory.rooms:
                return None
            rooms = [self.directory.rooms[query.table]]
        tables = []
        for room in rooms:
            name = "private" if is_private else room.table.name
            tables.append(Listing(room.table.id, name, room.table.started, len(room.connected)))
        return Reply(query.nonce, self.id, self.port, self.secret is not None, tuple(tables))

    def arrived(self, connection: "Connection") -> None:
        """Count a new connection, and close the least needed one if there are too many."""
        self._connections[connection] = self._strangers[connection] = None
        bounds, origin = self.bounds, connection.origin
        self._connections_from[origin] += 1
        share = bounds.connections_each * bounds.shares(origin)
        if self._connections_from[origin] > share:
            reason = f"your address has {share} connections to this host, which is its share"
            self._least_needed(connection, origin).refuse(Refused("busy", reason))
        elif len(self._connections) > bounds.connections or len(self._strangers) > bounds.strangers:
            self._least_needed(connection).refuse(_TOO_MANY)

    def _least_needed(self, newcomer: "Connection", origin: Origin | None = None) -> "Connection":
        """Choose a connection to close: a stranger, else a spectator, else the newcomer."""
        strangers = (s for s in self._strangers if s is not newcomer)
        onlookers = (c for c in self._connections if c.room and not c.room.table.is_player(c.key))
        spare = (c for c in chain(strangers, onlookers) if origin in (None, c.origin))
        return next(spare, newcomer)

    def heard(self, connection: "Connection", *, in_mid_frame: bool) -> None:
        """Note how far a connection has got, and limit the strangers with a half-sent frame."""
        if connection.room:
            self._strangers.pop(connection, None)
        if in_mid_frame and connection in self._strangers:
            self._in_mid_frame[connection] = None
        else:
            self._in_mid_frame.pop(connection, None)
        if len(self._in_mid_frame) > self.bounds.strangers_in_mid_frame:
            next(iter(self._in_mid_frame)).refuse(_TOO_MANY)

    def left(self, connection: "Connection") -> None:
        """Forget a connection that has closed."""
        for group in (self._connections, self._strangers, self._in_mid_frame):
            group.pop(connection, None)
        if self._sweeper and connection.key and connection.room and connection.room.table.is_slow:
            self.directory.save()  # So that a crash forgets neither a new table nor a time told.
        self._connections_from[connection.origin] -= 1
        if not self._connections_from[connection.origin]:
            del self._connections_from[connection.origin]

    def _sweep_periodically(self) -> None:
        self.directory.sweep()
        pause = min(self.bounds.ended_table_seconds, self.bounds.idle_table_seconds) / 4
        self._sweeper = asyncio.get_running_loop().call_later(pause, self._sweep_periodically)


class Connection(asyncio.BufferedProtocol):
    """Serves one client: TLS, then the handshake, then the entries of its table.

    Nothing is queued for a client. It has a cursor into its table's entries, which moves only
    while the socket takes data, so a slow reader costs no memory and delays nobody.
    """

    def __init__(self, relay: Relay) -> None:
        self.key: bytes | None = None
        self.credentials: Credentials | None = None
        self.room: Room | None = None
        self._relay = relay
        self._decoder = frames.Decoder()
        self._tunnel: tls.Tunnel | None = None
        self._handshake = HostHandshake(relay.certificate.hash, relay.secret)
        self._synced = self._closed = False
        self._cursor = self._refusals = self._repeats = 0
        self._presence = b""
        self._born = self._heard = clock.monotonic()
        self._stalled_since: float | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # asyncio does this only for listeners that it made itself.
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._transport = cast(asyncio.Transport, transport)
        peer, own = map(transport.get_extra_info, ("peername", "sockname"))
        self.origin = Origin.of(peer[0], own[0]) if peer and own else Origin("gone")
        self._peer: str | None = peer[0] if peer else None
        self._schedule_timeout_check()
        self._relay.arrived(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.close()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._timer.cancel()
        # Closing politely would wait for a peer that may never read.
        if self._transport.get_write_buffer_size():
            self._transport.abort()
        else:
            self._transport.close()
        self._relay.left(self)
        if self.room:
            self.room.release(self)

    def refuse(self, error: Malformed | Refused) -> None:
        """Send the client an error, and close the connection."""
        self._send(frames.encode("error", code=error.code, reason=str(error)))
        self.close()

    # Reading

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._relay.read_buffer

    def buffer_updated(self, nbytes: int) -> None:
        data = bytes(self._relay.read_buffer[:nbytes])
        try:
            for kind, fields in self._decoder.feed(self._decrypt_incoming(data)):
                if self._closed:
                    return
                self._heard = clock.monotonic()
                self._handle_frame(kind, fields)
        except (Malformed, Refused) as error:
            self.refuse(error)
        self._relay.heard(self, in_mid_frame=self._decoder.is_in_mid_frame)

    def _decrypt_incoming(self, data: bytes) -> bytes:
        if self._tunnel is None:
            if data[0] != tls.FIRST_BYTE:
                raise frames.refusal("outdated")  # Release 1.0 has no TLS, and reads this as it is.
            self._tunnel = tls.Tunnel(self._relay.certificate)
        data = self._tunnel.decrypt(data)
        if not self._tunnel.is_ready:
            self._send(b"")
        return data

    def _handle_frame(self, kind: str, fields: dict[str, Any]) -> None:
        if kind == "entry" and self.room:
            self._post_entry(self.room, entries.parse(fields.get("entry")))
        elif kind == "nudge" and self.room:
            self.room.nudge(self.key, blob(fields.get("to")))
        elif kind == self._handshake.expected == "hello":
            if not (self.origin.is_local or (self._peer and self._relay.admits(self._peer))):
                raise frames.refusal("outsider")
            self._send(self._handshake.welcome(fields))
        elif kind == self._handshake.expected == "prove":
            self._handshake.expected = None
            # Kept packed while it waits, since a decoded frame can take 70 times its size.
            self._check_secret(pack(fields))
        elif kind == self._handshake.expected == "enter":
            self._handle_enter_frame(fields)
        elif kind != "ping":
            raise Malformed(f"a '{text.printable(kind, 20)}' frame has no place here")

    def _check_secret(self, packed: bytes) -> None:
        """Judge a `prove` frame when the throttle allows: guessing in parallel gains nothing."""
        guesses, network = self._relay.guesses, self.origin.network
        if self._closed:
            return
        if wait := guesses.wait_for(network):
            asyncio.get_running_loop().call_later(wait, self._check_secret, packed)
            return
        try:
            self._send(self._handshake.proven(unpack(packed)))
        except (Malformed, Refused) as error:
            guesses.charge(network)
            self.refuse(error)

    def _handle_enter_frame(self, fields: dict[str, Any]) -> None:
        self.credentials, wanted = self._handshake.read_enter(fields)
        self.key = self.credentials.key if self.credentials else None
        directory = self._relay.directory
        if wanted.table is not None:
            room = directory.by_id(wanted.table, wanted.opening, self.origin)
        else:
            room = directory.by_name(wanted.name, wanted.opening, self.origin)
        room.admit(self)
        self.room = room
        self._send(self._handshake.table(room.table.id, directory.namesake(room)))
        self._send_presence(room)  # Before the entries, for a client that is only comparing relays.
        self.catch_up()

    def _post_entry(self, room: Room, entry: entries.Entry) -> None:
        bounds = self._relay.bounds
        try:
            self._repeats += not self._relay.directory.post(room, entry, self.origin)
        except Refused as error:
            self._refusals += 1
            self._send(frames.encode("refused", id=entry.id, code=error.code, reason=str(error)))
        if self._refusals > bounds.refusals or self._repeats > bounds.repeats:
            raise frames.refusal("flood")

    # Writing

    def catch_up(self) -> None:
        """Send the entries that this client lacks, for as long as its socket takes them."""
        if self.room is None:
            return
        pending = self.room.table.frames
        while self._cursor < len(pending) and self._stalled_since is None:
            batch = pending[self._cursor : self._cursor + _FRAMES_PER_WRITE]
            self._cursor += len(batch)
            self._send(b"".join(batch) + self._uptime_ping(self.room))
        if self._stalled_since is None:
            self._send_presence(self.room)
            if not self._synced:
                self._synced = True
                hosts = {"hosts": self._relay.public_hosts} if self.origin.is_local else {}
                self._send(frames.encode("synced", **hosts) + self._uptime_ping(self.room))

    def _send_presence(self, room: Room) -> None:
        if self._presence != room.presence:
            self._presence = room.presence
            self._send(self._presence)

    def pass_on(self, frame: bytes) -> None:
        """Send a frame that is worth nothing later, unless this client is behind."""
        if self._synced and self._stalled_since is None:
            self._send(frame)

    def _send(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(self._tunnel.encrypt(data) if self._tunnel else data)

    def pause_writing(self) -> None:
        self._stalled_since = clock.monotonic()

    def resume_writing(self) -> None:
        self._stalled_since = None
        if self.room:
            self.room.forward()

    # Time

    def _schedule_timeout_check(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(
            self._relay.bounds.ping_seconds, self._check_timeouts
        )

    def _check_timeouts(self) -> None:
        now, bounds = clock.monotonic(), self._relay.bounds
        self._schedule_timeout_check()
        if self.room is None and now - self._born >= bounds.hello_seconds:
            self.refuse(frames.refusal("timeout"))
        elif now - min(self._heard, self._stalled_since or now) >= bounds.silence_seconds:
            self.close()
        elif self.room and self._stalled_since is None:
            self._send(self._uptime_ping(self.room) or _PING)

    def _uptime_ping(self, room: Room) -> bytes:
        """Return the ping by which clients count a slow table's deadlines, if one may be sent."""
        if room.table.is_slow and self._cursor == len(room.table.frames):
            return frames.encode("ping", uptime=self._relay.directory.uptime)
        return b""


def _bind_listener(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda info: info[0] != socket.AF_INET)
        both = address[0] == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except (socket.gaierror, UnicodeError):
        raise CaratsError(
            Message("cannot listen on '{host}': give an address of this machine", host=host)
        ) from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortTaken(
                Message(
                    "port {port} is taken, perhaps by another host. --port 0 picks a free one",
                    port=port,
                )
            ) from None
        raise CaratsError(
            Message(
                "cannot listen on {host} port {port}: {reason}. Check --bind and --port",
                host=host,
                port=port,
                reason=error_codes.network_reason(error),
            )
        ) from None
