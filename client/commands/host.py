"""Host a table for friends on your network."""

import argparse
import asyncio

from carats.client import hosting
from carats.client.address import Address
from carats.client.commands import arguments
from carats.protocol.wire.frames import DEFAULT_PORT


def _port(typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) <= 5 and int(typed) < 65536):
        raise argparse.ArgumentTypeError(f"a port is from 0 to 65535, not {typed!r}")
    return int(typed)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bind", default=hosting.EVERY_INTERFACE, metavar="A", help="the address to listen on")
    add("--port", type=_port, default=DEFAULT_PORT, metavar="P", help="0 picks a free one")
    add("--password", action="store_true", help="ask for a password, or use CARATS_PASSWORD")
    add("--headless", action="store_true", required=True, help="run the relay alone")


def run(args: argparse.Namespace) -> int:
    password = arguments.password("Password for this host: ") if args.password else None
    asyncio.run(_serve(args, password))
    return 0


async def _serve(args: argparse.Namespace, password: str | None) -> None:
    relay = await hosting.start(args.bind, args.port, password, arguments.notice)
    try:
        print(f"listening on {Address(relay.host, relay.port)}")
        for command in hosting.join_commands(relay):
            print(f"To join: {command}")
        await asyncio.Event().wait()
    finally:
        relay.close()
