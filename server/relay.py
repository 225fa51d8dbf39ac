"""The relay: it listens, and keeps the number of connections within bounds."""

import asyncio
import errno
import ipaddress
import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

from carats.errors import CaratsError
from carats.protocol.wire.datagrams import Listing, Query, Reply
from carats.server import beacon
from carats.server.bounds import Bounds, open_files_allowed
from carats.server.connection import Connection
from carats.server.directory import Directory
from carats.server.gate import Gate

_BACKLOG = 128
# Beside its connections a relay has logs open, and accepts a backlog before it can shed any.
_SPARE_FILES = 4 * _BACKLOG


class Relay:
    def __init__(
        self,
        *,
        logs: Path | None = None,
        password: str | None = None,
        bounds: Bounds | None = None,
        warn: Callable[[str], None] = lambda warning: None,
    ) -> None:
        self.id = secrets.token_bytes(16)
        self.bounds = bounds = bounds or Bounds()
        self.directory = Directory(bounds, logs, warn)
        self.gate = Gate(password, bounds.wrong_password_seconds) if password else None
        # Small, so that one busy client cannot hold the loop for long. Reads never overlap.
        self.read_buffer = bytearray(16 * 1024)
        self.host, self.port = "", 0
        self._warn = warn
        files = open_files_allowed(bounds.connections + bounds.tables + _SPARE_FILES)
        self._most_connections = min(bounds.connections, max(64, (files - _SPARE_FILES) * 5 // 6))
        self._strangers: dict[Connection, None] = {}  # Dicts keep the oldest first.
        self._visitors: dict[Connection, None] = {}
        self._closers: list[Callable[[], None]] = []
        self._sweeper: asyncio.TimerHandle | None = None

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback

    async def listen(self, host: str, port: int) -> None:
        loop = asyncio.get_running_loop()
        listener = _bind(host, port)
        self.host, self.port = listener.getsockname()[:2]
        server = await loop.create_server(lambda: Connection(self), sock=listener, backlog=_BACKLOG)
        self._closers.append(server.close)
        self._sweep()
        if not self.is_loopback:
            try:
                self._closers.append((await beacon.light(self.answer)).close)
            except OSError as error:
                self._warn(
                    f"Searches will not find this host ({error.strerror}); give its address."
                )

    def close(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()
        for close in (*self._closers, *(c.close for c in (*self._strangers, *self._visitors))):
            close()

    def answer(self, query: Query) -> Reply | None:
        rooms = self.directory.listed
        if query.table is not None:
            if query.table not in self.directory.rooms:
                return None
            rooms = [self.directory.rooms[query.table]]
        tables = tuple(
            Listing(room.table.id, room.table.name, room.table.started, len(room.connected))
            for room in rooms
        )
        return Reply(query.nonce, self.id, self.port, self.gate is not None, tables)

    def arrived(self, connection: Connection) -> None:
        self._strangers[connection] = None
        crowded = len(self._strangers) + len(self._visitors) > self._most_connections
        if crowded or len(self._strangers) > self.bounds.strangers:
            self._least_needed(connection).refuse("busy", "this host has too many connections")

    def _least_needed(self, newcomer: Connection) -> Connection:
        """Junk and silence make way for the newcomer, and then onlookers; players never do."""
        oldest = next(iter(self._strangers))
        if oldest is not newcomer:
            return oldest
        onlookers = (v for v in self._visitors if v.room and not v.room.table.is_player(v.key))
        return next(onlookers, newcomer)

    def entered(self, connection: Connection) -> None:
        del self._strangers[connection]
        self._visitors[connection] = None

    def left(self, connection: Connection) -> None:
        self._strangers.pop(connection, None)
        self._visitors.pop(connection, None)

    def _sweep(self) -> None:
        self.directory.sweep()
        pause = min(self.bounds.ended_table_seconds, self.bounds.idle_table_seconds) / 4
        self._sweeper = asyncio.get_running_loop().call_later(pause, self._sweep)


def _bind(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda info: info[0] != socket.AF_INET)
        both = host == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except (socket.gaierror, UnicodeError):
        raise CaratsError(f"cannot listen on '{host}': give an address of this machine") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortTaken(
                f"port {port} is taken, perhaps by another host. --port 0 picks a free one"
            ) from None
        reason = os.strerror(error.errno or 0)
        raise CaratsError(
            f"cannot listen on {host} port {port}: {reason}. Check --bind and --port"
        ) from None


class PortTaken(CaratsError):
    pass
