"""Running a relay, and telling people how to reach it."""

import asyncio
import ipaddress
from collections.abc import Callable
from contextlib import closing
from tempfile import TemporaryFile
from typing import NoReturn

from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.play.questions import Questions
from carats.client.play.settings import HostSettings
from carats.client.storage import folders, host_codes
from carats.messages import Message, Text
from carats.protocol.wire import invitation_codes
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server import tls
from carats.server.logfile import disk
from carats.server.relay import EVERY_ADDRESS, Relay
from carats.server.system import advice, shell

_OFFLINE = Message("This machine is on no network, so no friend can join. Connect it to theirs.")


async def start(bind: str, port: int, password: str | None, warn: Callable[[Text], None]) -> Relay:
    logs = folders.logs()
    with disk(Message("cannot write logs in {path}", path=logs)):
        logs.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=logs).close()
    with disk(Message("cannot write the host's certificate to a temporary folder")):
        certificate = tls.Certificate()
    relay = Relay(logs=logs, password=password, certificate=certificate, warn=warn)
    await relay.listen(bind, port)
    if not relay.is_loopback and (news := advice.for_a_host() if relay.interfaces else _OFFLINE):
        warn(news)
    return relay


async def serve(hosted: HostSettings, questions: Questions, *, new_code: bool = False) -> NoReturn:
    """A relay alone, with no seat, until it is cancelled. A private one keeps its last code."""
    secret = hosted.password
    if hosted.is_private and secret is None:
        secret = (None if new_code else host_codes.read(hosted.port)) or invitation_codes.new()
    with closing(await start(hosted.bind, hosted.port, secret, questions.notice)) as relay:
        if secret and hosted.is_private:
            host_codes.write(relay.port, secret)
        questions.tell(*announcement(relay, None))
        while True:
            await asyncio.Event().wait()


def announcement(relay: Relay, table: str | None) -> list[Text]:
    listening = f"listening on {Address(relay.host, relay.port)}"  # Programs read this line.
    commands = join_commands(relay, table)
    return [listening, *(Message("To join: {command}", command=words) for words in commands)]


def own_endpoint(relay: Relay, password: str | None) -> Endpoint:
    """How the seats in the host's own process reach it."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(relay.host, relay.host)
    return Endpoint(Address(host, relay.port), password, roams=not relay.is_loopback)


def bind_in_place_of(lost: Endpoint) -> str:
    """Where a player should listen to replace a host. A table on loopback stays on loopback."""
    if lost.roams:
        return EVERY_ADDRESS
    try:
        address = ipaddress.ip_address(lost.address.host)
    except ValueError:
        return "127.0.0.1"
    return str(address) if address.is_loopback else "127.0.0.1"


def join_commands(relay: Relay, table: str | None = None, seat: str | None = None) -> list[str]:
    """What friends should type: one command for each network that the host is on."""
    addresses: list[Address | None] = [Address(host, relay.port) for host in relay.public_hosts]
    code = relay.gate.code if relay.gate else None
    return [join_command(address, table, code=code, seat=seat) for address in addresses or [None]]


def join_command(
    address: Address | None,
    table: str | None = None,
    name: str | None = None,
    code: str | None = None,
    seat: str | None = None,
) -> str:
    words = ["carats", "join"]
    if address:
        words.append(address.host if address.port == DEFAULT_PORT else str(address))
    words += ["--seat", seat] if seat else []
    words += ["--table", table] if table else []
    words += ["--name", name] if name else []
    words += ["--code", code] if code else []
    return shell.join(words)
