"""This machine's network addresses, asked of the system: no name is looked up, and nothing sent."""

import asyncio
import sys
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

_ALL_IPV4, _ALL_IPV6 = "255.255.255.255", "ff02::1"
_LONGEST_BROADCAST_PREFIX = 30  # A smaller network has no address to spare.


class Interface(NamedTuple):
    address: IPv4Address | IPv6Address
    network: IPv4Network | IPv6Network
    number: int  # The system's index of the interface.

    @property
    def everyone(self) -> str:
        """The address that reaches every machine on this link."""
        if self.address.version == 6:
            return _ALL_IPV6
        if self.network.prefixlen > _LONGEST_BROADCAST_PREFIX:
            return _ALL_IPV4
        return str(self.network.broadcast_address)


async def find() -> list[Interface]:
    """All but loopback. In a thread, since a system may be slow while its networks change."""
    try:
        rows = await asyncio.to_thread(lambda: list(_addresses()))
    except OSError:
        return []
    found = (
        Interface(ip_address(packed), ip_network((packed, prefix), strict=False), number)
        for packed, prefix, number in rows
    )
    return [interface for interface in found if not interface.address.is_loopback]


def _addresses() -> Iterable[tuple[bytes, int, int]]:
    """For each address that is in use: its bytes, its prefix's length and its interface's index."""
    if sys.platform == "linux":
        from carats.server.system.interfaces import linux as reader
    elif sys.platform == "win32":
        from carats.server.system.interfaces import windows as reader
    else:
        from carats.server.system.interfaces import macos as reader
    return reader.addresses()
