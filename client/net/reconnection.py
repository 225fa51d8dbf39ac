"""A connection that heals: it reconnects, and follows its table from host to host.

Anybody on the network can answer a search, so a reply only says where to look. `survey` visits
each relay as a spectator, and ranks it by the signatures of the table's players that it shows.
A client gives up a working link only for a relay that a player has endorsed. With no link it
takes the best that there is, and goes on searching until that one is endorsed.
"""

import asyncio
from collections.abc import Callable, Iterable, Set
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple, Protocol

from carats.client.net import discovery
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import Frame
from carats.protocol.wire.handshake import Wanted
from carats.server.system import clock

_FIRST_RETRY_SECONDS = 0.05
_SEARCH_SECONDS = 5.0
_VISIT_SECONDS = 3.0
# Refusals that trying again will not change.
_FINAL = ("version", "outdated", "outsider", "password", "invitation", "replaced")


class Players(NamedTuple):
    """The keys whose signatures count when relays are ranked."""

    keys: Set[bytes]
    endorsers: Set[bytes]  # The seats in play or, in a lobby, the opener.
    own: bytes | None


class Rank(NamedTuple):
    """How good a relay is for a table. All clients prefer the highest, and so settle on one."""

    is_endorsed: bool
    present: int
    certificate: bytes


class Subscriber(Protocol):
    """The session that a `Reconnector` keeps connected."""

    signer: Signer | None

    def table_to_enter(self) -> Wanted:
        """Return the table to ask a relay for."""

    def reached(self, endpoint: Endpoint) -> None:
        """Note the endpoint of a relay that has let the session in."""

    def entered(self, table: bytes, namesake: object) -> None:
        """Note the id of the table that the relay has let the session into."""

    def received(self, frames: list[Frame]) -> None:
        """Handle frames that have come from the relay."""

    def lost(self, reason: CaratsError) -> None:
        """Note that the connection has failed, and will be tried again."""

    def warn(self, warning: Message) -> None: ...

    def reentering(self) -> None:
        """Note that the connection is being replaced at once, since `signer` has changed."""

    def players(self) -> Players:
        """Return the players' keys, whose signatures count when relays are ranked."""

    def misses_somebody(self) -> bool:
        """Whether a player is not connected here, and so may be at another relay."""


class Reconnector:
    """Keeps a session connected to its table, retrying and moving between relays as needed."""

    def __init__(self, endpoint: Endpoint, subscriber: Subscriber) -> None:
        self.endpoint = endpoint
        self.connection: HostConnection | None = None
        self._subscriber = subscriber
        self._moved = asyncio.Event()
        self._has_told_of_refusal = False

    @property
    def is_trusted(self) -> bool:
        """Whether the relay's word counts: it was not merely found, or a player endorses it."""
        if not self.endpoint.is_found:
            return True
        link = self.connection
        return bool(link and link.signatories("endorse", self._subscriber.players().endorsers))

    async def run(self, persist: bool) -> None:
        """Serve until cancelled. Unless `persist`, failing to get in at first is an error."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_table())
            pause = _FIRST_RETRY_SECONDS
            while True:
                began = clock.monotonic()
                try:
                    await self._serve_one_connection()
                    persist, self.connection = True, None
                    self._subscriber.reentering()
                    continue
                except (ConnectionLost, Malformed, Refused) as error:
                    persist = persist or self.connection is not None
                    counts = self.is_trusted and not self._moved.is_set()
                    code = error.code if counts and isinstance(error, Refused) else None
                    prompt = self.endpoint.prompt if code == "password" else None
                    if not persist or (code in _FINAL and not prompt):
                        raise
                    self.connection = None
                    self._subscriber.lost(error)
                    if prompt:
                        password = await prompt.instead_of(self.endpoint.password)
                        self.endpoint = replace(self.endpoint, password=password)
                        continue
                longest = self.endpoint.retry_seconds
                lasted = clock.monotonic() - began > longest
                pause = _FIRST_RETRY_SECONDS if lasted else min(2 * pause, longest)
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):  # `wait_for` can swallow a cancellation.
                        await self._moved.wait()

    def move_to(self, address: Address, password: str | None = None) -> None:
        """Go to a relay that the player runs or has named. The seat will endorse it."""
        password = password or self.endpoint.password
        self._switch_endpoint(
            replace(self.endpoint, address=address, password=password, is_given=True, home=None)
        )

    def _switch_endpoint(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._moved.set()
        if self.connection:
            self.connection.close()

    async def _serve_one_connection(self) -> None:
        """Connect, and pass frames to the subscriber until the connection fails.

        It returns if the subscriber gains or loses its seat, since a key is shown only on entering.
        """
        self._moved.clear()
        endpoint = self.endpoint  # A move during the handshake must not lend this relay its trust.
        with closing(await HostConnection.greet(endpoint.address)) as connection:
            signer = self._subscriber.signer
            table = await connection.enter(endpoint, self._subscriber.table_to_enter(), signer)
            if not self._moved.is_set():
                guarded = connection.handshake.has_secret and not endpoint.is_solo
                self.connection, self.endpoint = connection, replace(endpoint, guarded=guarded)
                self._subscriber.reached(self.endpoint)
                # An opener follows a namesake, so a stranger could lead the lobby away with one.
                self._subscriber.entered(table, None if endpoint.is_found else connection.namesake)
            while not self._moved.is_set():
                self._subscriber.received(await connection.receive())
                if bool(self._subscriber.signer) != bool(signer):
                    return
            raise ConnectionLost(Message("the table has moved to another host"))

    async def _follow_table(self) -> None:
        """Search the network for a better relay, while the link or a player is missing."""
        while self.endpoint.roams:
            await asyncio.sleep(_SEARCH_SECONDS)
            table = self._subscriber.table_to_enter().table
            is_settled = self.connection and self.is_trusted
            if table and (not is_settled or self._subscriber.misses_somebody()):
                await self.consider(each.address for each in await discovery.search(table))

    async def consider(self, found: Iterable[Address]) -> None:
        """Move to the best of these relays, or back home, if it is better than the present one."""
        table, endpoint = self._subscriber.table_to_enter().table, self.endpoint
        assert table is not None
        players = self._subscriber.players()
        # Whoever is here is not there, so another relay gains nothing by their old signatures.
        link = self.connection
        with_us = link.signatories("presence", players.keys) if link else set()
        elsewhere = players._replace(keys=players.keys - with_us)
        places = map(endpoint.moved_to, {*found, endpoint.home or endpoint.address})
        others = (place for place in places if place.address != endpoint.address)
        offers = await survey(others, table, elsewhere, self._tell_of_refusal)
        if self.endpoint.address != endpoint.address:
            return
        here = _rank_host(self.connection, players) if self.connection else None
        for rank, offer in offers:
            may_leave = rank.is_endorsed or not offer.is_found
            if not here or (may_leave and rank > here and rank.certificate != here.certificate):
                self._switch_endpoint(self.endpoint.moved_to(offer.address))
                return

    def _tell_of_refusal(self, address: Address, refusal: Refused) -> None:
        """Warn a player who has no link, once, that a relay with their table refuses them."""
        if self.connection is None and not self._has_told_of_refusal:
            self._has_told_of_refusal = True
            self._subscriber.warn(
                Message(
                    "A host at {address} says that it has this table, but refuses you: {reason}. "
                    "If it is your table's new host, quit, and join it by that address.",
                    address=address,
                    reason=refusal,
                )
            )


async def survey(
    places: Iterable[Endpoint],
    table: bytes,
    players: Players,
    on_refusal: Callable[[Address, Refused], None] = lambda address, refusal: None,
) -> list[tuple[Rank, Endpoint]]:
    """Return the relays that prove the table's secret, if it has one, the best first."""
    offers: list[tuple[Rank, Endpoint]] = []

    async def visit(place: Endpoint) -> None:
        try:
            async with asyncio.timeout(_VISIT_SECONDS):
                offers.append((await _visit(place, table, players), place))
        except (ConnectionLost, Malformed, TimeoutError):
            pass
        except Refused as refusal:
            if refusal.code in _FINAL:
                on_refusal(place.address, refusal)

    await asyncio.gather(*map(visit, places))

    def preference(offer: tuple[Rank, Endpoint]) -> tuple[object, ...]:
        """Return a sort key. Among one relay's addresses, home is best, and then IPv4."""
        rank, place = offer
        return rank, not place.is_found, ":" not in place.address.host

    return sorted(offers, key=preference, reverse=True)


async def _visit(place: Endpoint, table: bytes, players: Players) -> Rank:
    """Enter a relay as a spectator, and return its rank."""
    with closing(await HostConnection.greet(place.address)) as link:
        try:
            await link.enter(place, Wanted(table), None)
            await link.receive()  # A relay sends `present` first.
        except Refused as refusal:
            if place.is_found or refusal.code != "no-table":  # A host at home may have restarted.
                raise
        rank = _rank_host(link, players)
    would_endorse = place.is_vouched_for and players.own in players.endorsers
    return rank._replace(is_endorsed=rank.is_endorsed or would_endorse)


def _rank_host(link: HostConnection, players: Players) -> Rank:
    is_endorsed = bool(link.signatories("endorse", players.endorsers))
    present = link.signatories("presence", players.keys)
    return Rank(is_endorsed, len(present), link.handshake.certificate)
