"""The relay that a person's own process may run beside their seat."""

from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import replace

from carats.client.model.snapshot import Invitation
from carats.client.net import host_access
from carats.client.net.connection import Endpoint
from carats.client.session import relays
from carats.client.session.relays import HostSettings
from carats.client.session.session import Session
from carats.messages import Message, Text
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.server.relay import PortTaken, Relay
from carats.server.system.files import DiskError


class LocalHost:
    def __init__(self) -> None:
        self.relay: Relay | None = None
        self.is_solo = False  # For a game against bots alone: nobody else is told of the relay.
        self.warn: Callable[[Text], None] = lambda warning: None  # Until there is a feed.

    async def listen(self, hosted: HostSettings) -> Endpoint:
        self.relay = await relays.start(hosted, lambda warning: self.warn(warning))
        return relays.own_endpoint(self.relay, hosted.password)

    async def listen_alone(self) -> Endpoint:
        """Start a relay for a game against bots, which nobody else can enter."""
        self.is_solo = True
        self.relay, endpoint = await relays.start_alone()
        return endpoint

    async def take_over(self, session: Session) -> Endpoint:
        """Listen in place of the host that this session has lost. Raises `CaratsError`."""
        lost = session.endpoint
        password = await host_access.secret_for_hosting(
            session.notes,
            lost.password,
            lost.prompt.questions if lost.prompt else None,
            self.warn,
            Message("come back with CARATS_PASSWORD set"),
        )
        bind = relays.bind_in_place_of(lost)
        hosted = HostSettings(bind=bind, port=lost.address.port, password=password)
        try:
            own = await self.listen(hosted)
        except PortTaken:
            if not lost.roams:
                raise  # Clients of a loopback host never search, so no other port would do.
            own = await self.listen(replace(hosted, port=0))
        with suppress(DiskError):  # The others need a host more than this seat needs its notes.
            session.save_notes(relays.noted(session.notes, hosted, own))
        return own

    def invitation(
        self, session: Session, table: str, seat: str | None = None
    ) -> Invitation | None:
        """Return how friends can join the table or, given a seat code, take that seat."""
        if self.is_solo:
            return None
        named, endpoint = None if table == DEFAULT_TABLE else table, session.endpoint
        if relay := self.relay:
            commands = relays.join_commands(relay.public_hosts, relay.port, named, relay.code, seat)
            return Invitation(tuple(commands), relay.has_password)
        # A guest on the host's own machine came by an address that is no use to friends.
        told = session.public_hosts if endpoint.address.is_loopback else ()
        host, port = endpoint.address
        commands = relays.join_commands(told or [host], port, named, endpoint.code, seat)
        return Invitation(tuple(commands), bool(endpoint.guarded and not endpoint.code))

    def tables_served(self, own_keys: Set[bytes | None]) -> set[bytes]:
        """Return the ids of this relay's live tables that have a player of another process."""
        rooms = self.relay.directory.rooms if self.relay and not self.is_solo else {}
        return {
            table
            for table, room in rooms.items()
            if not (room.table.ended or own_keys >= set(room.connected))
        }

    def close(self) -> None:
        if self.relay:
            self.relay.close()
