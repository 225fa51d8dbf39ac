"""Running a relay in this process, and writing the commands with which friends reach it.

`carats host --headless` needs only this. A person's game uses it through `LocalHost`.
"""

import asyncio
import ipaddress
import secrets
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import NoReturn

from carats.client.net import host_access
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.net.questions import Questions
from carats.client.storage import folders
from carats.client.storage.seat_files import HostNotes
from carats.client.system import shell
from carats.messages import Message, Text
from carats.protocol.wire import codes
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.relay import EVERY_ADDRESS, Relay
from carats.server.system import error_codes
from carats.server.system.files import disk

_INVITATION_HEADER = "carats invitation 1\n"
_OFFLINE = Message("This machine is on no network, so no friend can join. Connect it to theirs.")


@dataclass(frozen=True, kw_only=True)
class HostSettings:
    """Where a relay is to listen, whom it admits, and how many bots its host brings."""

    bind: str = EVERY_ADDRESS
    port: int = DEFAULT_PORT  # 0 picks a free one.
    password: str | None = field(default=None, repr=False)
    is_private: bool = False  # With a new invitation code, unless `password` is one.
    is_public: bool = False  # Whether an open host admits people from outside its own networks.
    bots: int = 0


async def start(hosted: HostSettings, warn: Callable[[Text], None]) -> Relay:
    """Start a relay that listens as the settings say, and keeps its logs in this home."""
    logs = folders.logs()
    with disk(Message("cannot write logs in {path}", path=logs)):
        logs.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=logs).close()
    relay = Relay(logs=logs, password=hosted.password, is_public=hosted.is_public, warn=warn)
    await relay.listen(hosted.bind, hosted.port)
    if not relay.is_loopback:
        news = error_codes.advice_for_a_host() if relay.interfaces else _OFFLINE
        if news:
            warn(news)
    return relay


def chosen_secret(hosted: HostSettings, last_code: str | None) -> str | None:
    """Return the secret that the options ask for. A private host keeps `last_code` if it can."""
    if hosted.password or not hosted.is_private:
        return hosted.password
    return host_access.code_from_environment() or last_code or codes.new_invitation()


async def serve(hosted: HostSettings, questions: Questions, *, new_code: bool = False) -> NoReturn:
    """Run a relay with no seat at it, until cancelled. A private one keeps its last code."""
    last_code = None if new_code else _kept_invitation(hosted.port)
    secret = chosen_secret(hosted, last_code) or host_access.secret_from_environment()
    with closing(await start(replace(hosted, password=secret), questions.notice)) as relay:
        if secret and hosted.is_private and secret != _kept_invitation(relay.port):
            path = _invitation_path(relay.port)
            with disk(Message("cannot keep the invitation code in {path}", path=path)):
                line = f"{_INVITATION_HEADER}{secret}\n"
                folders.write_whole(path, line.encode(), is_secret=True)
        questions.tell(*announcement(relay, None))
        while True:
            await asyncio.Event().wait()


def _kept_invitation(port: int) -> str | None:
    """Return the code of the last private host on this port, which lets the same friends in."""
    stored = folders.read_small(_invitation_path(port)).decode("ascii", "replace")
    code = stored.removeprefix(_INVITATION_HEADER).strip()
    return code if codes.is_invitation(code) else None


def _invitation_path(port: int) -> Path:
    return folders.folder() / "invitations" / f"port-{port}"


def announcement(relay: Relay, table: str | None) -> list[Text]:
    """Return the lines that a new host prints: where it listens, and how to join."""
    listening = f"listening on {Address(relay.host, relay.port)}"  # Programs read this line.
    commands = join_commands(relay.public_hosts, relay.port, table, relay.code)
    return [listening, *(Message("To join: {command}", command=words) for words in commands)]


def own_endpoint(relay: Relay, password: str | None) -> Endpoint:
    """Return the endpoint by which the seats in the host's own process reach its relay."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(relay.host, relay.host)
    return Endpoint(Address(host, relay.port), password, roams=not relay.is_loopback)


async def start_alone() -> tuple[Relay, Endpoint]:
    """Start a relay that keeps no log, and whose secret only this process knows."""
    relay = Relay(password=secrets.token_hex(16))
    await relay.listen("127.0.0.1", 0)
    return relay, Endpoint(Address(relay.host, relay.port), relay.secret, is_solo=True)


def bind_in_place_of(lost: Endpoint) -> str:
    """Return the address to listen on to replace a lost host. Loopback stays loopback."""
    if lost.roams:
        return EVERY_ADDRESS
    with suppress(ValueError):
        if (address := ipaddress.ip_address(lost.address.host)).is_loopback:
            return str(address)
    return "127.0.0.1"


def join_commands(
    hosts: Sequence[str], port: int, table: str | None, code: str | None, seat: str | None = None
) -> list[str]:
    """Return the command that friends type for each of a host's addresses, or one that searches."""
    options = shell.option("--seat", seat) + shell.option("--table", table)
    options += shell.option("--code", code)
    places = [[host if port == DEFAULT_PORT else str(Address(host, port))] for host in hosts]
    return [shell.join(["carats", "join", *place, *options]) for place in places or [[]]]


def noted(notes: HostNotes, hosted: HostSettings, own: Endpoint) -> HostNotes:
    """Return a seat's notes with how its owner hosts the table, so that they can do so again."""
    bind, address = None if hosted.bind == EVERY_ADDRESS else hosted.bind, str(own.address)
    return notes._replace(address=address, hosted_at=address, bind=bind, is_public=hosted.is_public)
