"""This machine's network addresses, and which of the guests' addresses count as one."""

import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any, NamedTuple

_ALL_IPV4, _ALL_IPV6 = "255.255.255.255", "ff02::1"

# Linux's rtnetlink(7): a request for all addresses, and the parts of each answer.
_MESSAGE, _ADDRESS, _ATTRIBUTE = map(struct.Struct, ("=IHHII", "=BBBBI", "=HH"))
_RTM_NEWADDR, _RTM_GETADDR, _DUMP_REQUEST = 20, 22, 0x301
_IFA_ADDRESS, _IFA_LOCAL, _IFA_BROADCAST = 1, 2, 4
_DEPRECATED_OR_TENTATIVE = 0x60


class Origin(NamedTuple):
    """Where a connection comes from, for sharing a host out."""

    network: str
    is_local: bool = False  # The host's own machine: its seat, its bots, or a tunnel's end.

    @staticmethod
    def of(peer: str, own: str) -> "Origin":
        """One IPv6 subscriber can use any address of a /64, so that counts as one."""
        address = ip_address(peer.partition("%")[0])
        address = getattr(address, "ipv4_mapped", None) or address
        if address.is_loopback or peer == own:
            return Origin(str(address), is_local=True)
        return Origin(str(address if address.version == 4 else ip_network((address, 64), False)))


class Interface(NamedTuple):
    address: IPv4Address | IPv6Address
    network: IPv4Network | IPv6Network | None  # None where the system does not say.
    everyone: str  # The address that reaches every machine on this link.
    number: int  # The system's index of the interface, or 0.


def interfaces() -> list[Interface]:
    """This machine's addresses other than loopback, found without sending anything."""
    found: list[Interface] = []
    with suppress(OSError):
        found = list(_from_netlink())
    with suppress(OSError, UnicodeError):
        found = found or list(_from_own_name())
    return [interface for interface in found if not interface.address.is_loopback]


def host_in(socket_address: tuple[Any, ...]) -> str:
    """A link-local IPv6 address is no use without its interface, as in `fe80::1%2`."""
    host, _, *ipv6 = socket_address
    return f"{host.partition('%')[0]}%{ipv6[1]}" if ipv6 and ipv6[1] else str(host)


def _from_own_name() -> Iterator[Interface]:
    """Windows and macOS answer for the machine's own name from its interfaces."""
    for *_, found in socket.getaddrinfo(socket.gethostname(), None, type=socket.SOCK_DGRAM):
        address = ip_address(str(found[0]).partition("%")[0])
        everyone = _ALL_IPV4 if address.version == 4 else _ALL_IPV6
        yield Interface(address, None, everyone, found[3] if len(found) == 4 else 0)


def _from_netlink() -> Iterator[Interface]:
    for message in _netlink_messages():
        _, prefix, flags, _, number = _ADDRESS.unpack_from(message)
        attributes = dict(_split(message[_ADDRESS.size :], _ATTRIBUTE))
        packed = attributes.get(_IFA_LOCAL) or attributes.get(_IFA_ADDRESS, b"")
        if len(packed) in (4, 16) and not flags & _DEPRECATED_OR_TENTATIVE:
            address = ip_address(packed)
            everyone = _ALL_IPV4 if address.version == 4 else _ALL_IPV6
            if broadcast := attributes.get(_IFA_BROADCAST):
                everyone = str(ip_address(broadcast))
            yield Interface(address, ip_network((address, prefix), False), everyone, number)


def _netlink_messages() -> Iterator[bytes]:
    if sys.platform == "linux":
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
            size = _MESSAGE.size + _ADDRESS.size
            kernel.send(_MESSAGE.pack(size, _RTM_GETADDR, _DUMP_REQUEST, 1, 0).ljust(size, b"\0"))
            while True:
                for kind, message in _split(kernel.recv(65536), _MESSAGE):
                    if kind != _RTM_NEWADDR:
                        return
                    yield message


def _split(data: bytes, head: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Netlink's parts each begin with their size and kind, and are padded to four bytes."""
    while data:
        size, kind, *_ = head.unpack_from(data)
        yield kind, data[head.size : size]
        data = data[size + -size % 4 :]
