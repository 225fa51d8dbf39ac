"""Argument types and options that several commands share."""

import argparse
import getpass
import json
import math
import signal
import sys

from carats import numerals
from carats.client import interrupts
from carats.client.commands import value_types
from carats.client.net import passwords
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.text import results
from carats.client.ui.plain import password_prompt
from carats.errors import CaratsError
from carats.messages import Text, joined
from carats.protocol.audit import Report
from carats.protocol.wire import text
from carats.protocol.wire.errors import Malformed


def name(typed: str) -> str:
    try:
        return text.typed_name(typed)
    except Malformed as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def seconds(typed: str) -> float:
    try:
        value = value_types.number(typed)
    except numerals.AmbiguousNumber as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    except numerals.NotANumber:
        value = math.nan
    if not 0 <= value <= 10**7:
        raise argparse.ArgumentTypeError(f"give seconds, such as 0.5 or 30, not {typed!r}")
    return value


def configure_seat_choice(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--new", action="store_true", help="take a new seat, even if an old one is unfinished")
    add("--resume", metavar="ID", help="take this seat back; `carats seats` lists them")


def notice(line: Text) -> None:
    """Standard output is for the result alone."""
    print(line, file=sys.stderr)


def password(prompt: str = "Password: ") -> str:
    if secret := passwords.from_environment():
        return secret
    if not sys.stdin or not sys.stdin.isatty():
        raise CaratsError("a password is needed, and there is no terminal: set CARATS_PASSWORD")
    # A running event loop would hold the first Ctrl-C back until the prompt was answered.
    with interrupts.handling(signal.SIGINT, signal.default_int_handler):
        try:
            secret = getpass.getpass(prompt)
        except EOFError:
            secret = ""
    if not secret:
        raise CaratsError("no password was given")
    return secret


async def endpoint(address: Address) -> Endpoint:
    """How to get into the host at `address`, asking for its password if it has one."""
    secret, prompt = passwords.from_environment(), password_prompt.prompt()
    try:
        link = await HostConnection.greet(address)
    except ConnectionLost:
        # A seat that is taken back may outwait its host; any other gets this error soon enough.
        return Endpoint(address, secret, roams=not address.is_loopback, prompt=prompt)
    link.close()
    secret = password() if link.salt else secret
    return Endpoint(address, secret, roams=not link.is_loopback, prompt=prompt)


def conclude(report: Report, *, as_json: bool) -> int:
    print(json.dumps(report.to_json()) if as_json else joined("\n", results.lines(report)))
    return report.verdict.exit_status
