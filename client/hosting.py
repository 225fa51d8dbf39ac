"""Running a relay from the command line, and telling people how to reach it."""

import ipaddress
import shlex
import subprocess
import sys
from collections.abc import Callable
from tempfile import TemporaryFile

from carats.client import discovery, home
from carats.client.address import Address
from carats.client.link import Endpoint
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.logfile import disk
from carats.server.relay import Relay

EVERY_INTERFACE = "0.0.0.0"


async def start(bind: str, port: int, password: str | None, warn: Callable[[str], None]) -> Relay:
    logs = home.logs()
    with disk("write logs in", logs):
        logs.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=logs).close()
    relay = Relay(logs=logs, password=password, warn=warn)
    await relay.listen(bind, port)
    return relay


def own_endpoint(relay: Relay, password: str | None) -> Endpoint:
    """How the seats in the host's own process reach it."""
    host = {EVERY_INTERFACE: "127.0.0.1", "::": "::1"}.get(relay.host, relay.host)
    return Endpoint(Address(host, relay.port), password, roams=not relay.is_loopback)


def bind_in_place_of(lost: Endpoint) -> str:
    """Where a player should listen to replace a host. A table on loopback stays on loopback."""
    if lost.roams:
        return EVERY_INTERFACE
    try:
        address = ipaddress.ip_address(lost.address.host)
    except ValueError:
        return "127.0.0.1"
    return str(address) if address.is_loopback else "127.0.0.1"


def join_commands(relay: Relay, table: str | None = None) -> list[str]:
    """What friends should type: one command for each network that the host is on."""
    hosts = [relay.host]
    if relay.host in (EVERY_INTERFACE, "::"):
        hosts = [interface.address for interface in discovery.interfaces()] or ["127.0.0.1"]
    return [join_command(Address(host, relay.port), table) for host in hosts]


def join_command(address: Address, table: str | None = None, name: str | None = None) -> str:
    words = ["carats", "join", address.host if address.port == DEFAULT_PORT else str(address)]
    words += ["--table", table] if table else []
    words += ["--name", name] if name else []
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
