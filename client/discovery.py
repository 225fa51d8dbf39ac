"""Finding hosts on the local network, and this machine's own addresses on it."""

import asyncio
import secrets
import socket
import struct
import sys
from contextlib import suppress
from typing import Any, NamedTuple

from carats.client.address import Address
from carats.protocol.wire import datagrams
from carats.protocol.wire.datagrams import Query, Reply
from carats.protocol.wire.errors import Malformed

_EVERYONE = "255.255.255.255"
_QUERIES = 3  # Wi-Fi loses broadcasts.
_MOST_HOSTS = 64
_SIOCGIFADDR, _SIOCGIFBRDADDR = 0x8915, 0x8919


class Found(NamedTuple):
    address: Address
    reply: Reply


class Interface(NamedTuple):
    address: str
    broadcast: str


def interfaces() -> list[Interface]:
    """This machine's IPv4 addresses other than loopback, found without sending anything."""
    found = []
    if sys.platform == "linux":
        import fcntl

        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            for _, name in socket.if_nameindex():
                request = struct.pack("256s", name.encode())
                with suppress(OSError):
                    address, broadcast = (
                        socket.inet_ntoa(fcntl.ioctl(probe, code, request)[20:24])
                        for code in (_SIOCGIFADDR, _SIOCGIFBRDADDR)
                    )
                    found.append(
                        Interface(address, _EVERYONE if broadcast == "0.0.0.0" else broadcast)
                    )
    else:
        # Windows and macOS answer for the machine's own name from its interfaces.
        with suppress(OSError):
            found = [
                Interface(a, _EVERYONE) for a in socket.gethostbyname_ex(socket.gethostname())[2]
            ]
    return [interface for interface in found if not Address(interface.address).is_loopback]


class _Listener(asyncio.DatagramProtocol):
    def __init__(self, nonce: bytes, hosts: dict[bytes, Found]) -> None:
        self._nonce, self._hosts = nonce, hosts

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        with suppress(Malformed):
            reply = datagrams.decode_reply(data)
            if reply.nonce == self._nonce and len(self._hosts) < _MOST_HOSTS:
                self._hosts.setdefault(reply.relay, Found(Address(addr[0], reply.port), reply))


async def search(table: bytes | None = None, seconds: float = 0.9) -> list[Found]:
    """The hosts that answer within `seconds`: all of them, or those that have this table."""
    loop, nonce = asyncio.get_running_loop(), secrets.token_bytes(16)
    hosts: dict[bytes, Found] = {}
    senders = []
    try:
        for address, broadcast in interfaces():
            with suppress(OSError):
                transport, _ = await loop.create_datagram_endpoint(
                    lambda: _Listener(nonce, hosts), local_addr=(address, 0), allow_broadcast=True
                )
                senders.append((transport, broadcast))
        for _ in range(_QUERIES if senders else 0):
            for transport, broadcast in senders:
                transport.sendto(
                    datagrams.encode_query(Query(nonce, table)), (broadcast, datagrams.PORT)
                )
            await asyncio.sleep(seconds / _QUERIES)
    finally:
        for transport, _ in senders:
            transport.close()
    return list(hosts.values())
