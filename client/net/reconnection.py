"""A connection that heals: it reconnects, and follows its table from host to host."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from carats.client.net import discovery
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import Wanted

_FIRST_RETRY_SECONDS = 0.05
_LONGEST_RETRY_SECONDS = 2.0
_SEARCH_SECONDS = 5.0
# Refusals that trying again will not change.
_FINAL = ("version", "password", "invitation", "replaced")


class Subscriber(Protocol):
    """The session that a `Reconnector` keeps connected."""

    signer: Signer | None

    def wanted(self) -> Wanted: ...

    def reached(self, endpoint: Endpoint) -> None: ...

    def entered(self, table: bytes, namesake: object) -> None: ...

    def received(self, frames: list[Frame]) -> None: ...

    def lost(self, reason: CaratsError) -> None: ...

    def warn(self, warning: Message) -> None: ...

    def reentering(self) -> None:
        """The connection is being replaced at once, since `signer` has changed."""

    def company(self) -> int | None:
        """How many seats are connected, if any seat in play is not."""


class Reconnector:
    def __init__(self, endpoint: Endpoint, subscriber: Subscriber) -> None:
        self.endpoint = endpoint
        self.connection: HostConnection | None = None
        self._subscriber = subscriber
        self._moved = asyncio.Event()

    async def run(self, persist: bool) -> None:
        """Serve until cancelled. Unless `persist`, failing to get in at first is an error."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_table())
            pause = _FIRST_RETRY_SECONDS
            while True:
                began = time.monotonic()
                try:
                    await self._serve_one_connection()
                    persist, self.connection = True, None
                    self._subscriber.reentering()
                    continue
                except (ConnectionLost, Malformed, Refused) as error:
                    persist = persist or self.connection is not None
                    code = error.code if isinstance(error, Refused) else None
                    prompt = self.endpoint.prompt if code == "password" else None
                    if not persist or (code in _FINAL and not prompt):
                        raise
                    self.connection = None
                    self._subscriber.lost(error)
                    if prompt:
                        password = await prompt.instead_of(self.endpoint.password)
                        self.endpoint = replace(self.endpoint, password=password)
                        continue
                lasted = time.monotonic() - began > _LONGEST_RETRY_SECONDS
                pause = _FIRST_RETRY_SECONDS if lasted else min(2 * pause, _LONGEST_RETRY_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._moved.wait(), pause)

    def move_to(self, address: Address, password: str | None = None) -> None:
        password = password or self.endpoint.password
        self.endpoint = replace(self.endpoint, address=address, password=password)
        self._moved.set()
        if self.connection:
            self.connection.close()

    async def _serve_one_connection(self) -> None:
        """Returns if the subscriber gains or loses its seat: a key is shown only on entering."""
        self._moved.clear()
        connection = await HostConnection.greet(self.endpoint.address)
        try:
            if self.endpoint.guarded and not connection.salt:
                raise ConnectionLost(
                    Message(
                        "the host at {address} has no password, and this table has one",
                        address=connection.address,
                    )
                )
            signer = self._subscriber.signer
            if await connection.check_downgrade(self.endpoint) and not self.endpoint.prompt:
                self._subscriber.warn(
                    Message(
                        "The host at {address} has no encryption: taking an open link.",
                        address=connection.address,
                    )
                )
            table = await connection.enter(
                self._subscriber.wanted(), signer, self.endpoint.password
            )
            self.connection, self.endpoint = (
                connection,
                replace(
                    self.endpoint,
                    guarded=bool(connection.salt),
                    was_encrypted=connection.is_encrypted,
                ),
            )
            self._subscriber.reached(self.endpoint)
            self._subscriber.entered(table, connection.namesake)
            while not self._moved.is_set():
                self._subscriber.received(await connection.receive())
                if bool(self._subscriber.signer) != bool(signer):
                    return
            raise ConnectionLost(Message("the table has moved to another host"))
        finally:
            connection.close()

    async def _follow_table(self) -> None:
        """All prefer the relay with the most seats, then the highest id, and so settle on one."""
        while self.endpoint.roams:
            await asyncio.sleep(_SEARCH_SECONDS)
            table = self._subscriber.wanted().table
            if table is None or (self.connection and self._subscriber.company() is None):
                continue
            offers = {
                (listing.connected, found.reply.relay): found.address
                for found in await discovery.search(table)
                for listing in found.reply.tables
                if listing.table == table and self.endpoint.guarded in (None, found.reply.password)
            }
            if not offers:
                continue
            best, company = max(offers), self._subscriber.company()
            if self.connection is None or (
                company is not None
                and best[1] != self.connection.relay
                and best > (company, self.connection.relay)
            ):
                self.move_to(offers[best])
