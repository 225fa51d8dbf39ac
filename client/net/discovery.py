"""Finding hosts on the local network, by broadcasting a query on each interface."""

import asyncio
import secrets
import socket
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from typing import Any, NamedTuple

from carats.client.net.address import Address
from carats.errors import CaratsError
from carats.messages import Message, Plural
from carats.protocol.wire import datagrams
from carats.protocol.wire.datagrams import Query, Reply
from carats.protocol.wire.errors import Malformed
from carats.protocol.wire.text import folded
from carats.server import bounds
from carats.server.system import error_codes, event_loop, interfaces
from carats.server.system.interfaces import Interface

_QUERIES = 3  # Wi-Fi loses broadcasts.
_MOST_HOSTS = 64
_MOST_PORTS = 8  # Of one machine, so that its replies cannot crowd out all the others.


class FoundHost(NamedTuple):
    """A host that answered a search."""

    address: Address
    reply: Reply


def _awkwardness(found: FoundHost) -> tuple[int, bool]:
    """Return a sort key that puts IPv4 first, and link-local addresses last."""
    address = ip_address(found.address.host)
    return address.version, address.is_link_local


def _broadcast_from(sender: socket.socket, interface: Interface) -> None:
    """Make a socket send to everyone on one interface's link, from that interface's address."""
    if interface.address.version == 4:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        sender.bind((str(interface.address), 0))
    else:
        sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_IF, interface.number)
        sender.bind((str(interface.address), 0, 0, interface.number))


async def search(table: bytes | None = None, seconds: float = 0.9) -> list[FoundHost]:
    """Return the hosts that answer within `seconds`: all, or those that have this table.

    A list of all hosts has each once. A search for a table gives every address that answered,
    since a stranger could otherwise hide the real host by claiming its id.
    """
    query = Query(secrets.token_bytes(16), table)
    hosts: dict[Address, FoundHost] = {}

    def hear(data: bytes, peer: tuple[Any, ...]) -> None:
        with suppress(Malformed):
            reply = datagrams.decode_reply(data)
            address = Address(bounds.host_in(peer), reply.port)
            ports = sum(known.host == address.host for known in hosts)
            if reply.nonce == query.nonce and len(hosts) < _MOST_HOSTS and ports < _MOST_PORTS:
                hosts.setdefault(address, FoundHost(address, reply))

    with ExitStack() as sockets:
        senders = []
        for interface in await interfaces.find():
            family = socket.AF_INET if interface.address.version == 4 else socket.AF_INET6
            with suppress(OSError):
                sender = sockets.enter_context(socket.socket(family, socket.SOCK_DGRAM))
                _broadcast_from(sender, interface)
                sockets.enter_context(event_loop.receiving(sender, hear))
                senders.append((sender, interface.everyone))
        for _ in range(_QUERIES if senders else 0):
            for sender, everyone in senders:
                with suppress(OSError):
                    sender.sendto(datagrams.encode_query(query), (everyone, datagrams.PORT))
            await asyncio.sleep(seconds / _QUERIES)
    found = sorted(hosts.values(), key=_awkwardness)
    return found if table else list({each.reply.relay: each for each in found[::-1]}.values())


# Which tables of the local network suit a person who gave no address.


class FoundTable(NamedTuple):
    """A table that a search found, with the words that describe it in a list."""

    address: Address
    table: str | None  # None for a host where nobody has opened one.
    description: Message


async def find_tables(table: str | None, *, to_sit: bool) -> list[FoundTable]:
    """Search the network for tables that fit. Raises `CaratsError`, with advice, if none does."""
    hosts = await search()
    if found := choices(hosts, table, to_sit=to_sit):
        return found
    if choices(hosts, table, to_sit=False):
        raise CaratsError(
            Message("every table found has started its game. `carats watch` shows one")
        )
    problem = Message("found no table on this network")
    if table:
        problem = Message("found no table '{table}' on this network", table=table)
    raise CaratsError(
        Message(
            "{problem}. Ask a friend to run `carats host`, or run it yourself. If one is running, "
            "type the command that it shows, address and all: guest Wi-Fi or a VPN can hide it "
            "from a search. {advice}",
            problem=problem,
            advice=error_codes.advice_when_nobody_answers(),
        )
    )


def choices(hosts: list[FoundHost], table: str | None, *, to_sit: bool) -> list[FoundTable]:
    """Return the tables that fit, or else, with `to_sit`, the hosts at which one can be opened."""
    tables, empty = [], []
    for address, reply in sorted(hosts):
        host = Message("{address}, with a password", address=address) if reply.password else address
        for _, name, has_started, count in reply.tables:
            is_wanted = table is None or folded(table) == folded(name)
            if is_wanted and not (to_sit and has_started):
                people = Plural("{count} in the lobby", "{count} in the lobby", count)
                if has_started:
                    people = Plural("{count} playing", "{count} playing", count)
                words = Message("'{name}' at {host}: {people}", name=name, host=host, people=people)
                tables.append(FoundTable(address, name, words))
        if to_sit and not reply.tables:
            empty.append(FoundTable(address, table, Message("a new table at {host}", host=host)))
    return tables or empty
