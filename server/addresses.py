"""Socket addresses as text, and which of the guests' addresses count as one."""

from ipaddress import ip_address, ip_network
from typing import Any, NamedTuple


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


def host_in(socket_address: tuple[Any, ...]) -> str:
    """A link-local IPv6 address is no use without its interface, as in `fe80::1%2`."""
    host, _, *ipv6 = socket_address
    return f"{host.partition('%')[0]}%{ipv6[1]}" if ipv6 and ipv6[1] else str(host)
