"""Finding a table when no address is given."""

from contextlib import suppress
from typing import NamedTuple

from carats import numerals
from carats.client.net import discovery
from carats.client.net.address import Address
from carats.client.net.discovery import Found
from carats.client.ui.plain import standard_input
from carats.errors import CaratsError
from carats.protocol.wire.text import folded

_NONE_FOUND = (
    "found no {what} on this network. Ask a friend to run `carats host`, or run it yourself. "
    "If one is running, type the command that it shows, address and all: guest Wi-Fi, a VPN "
    "or a firewall (UDP and TCP port 3030) can hide it from a search"
)


class Choice(NamedTuple):
    address: Address
    table: str | None  # None for a host where nobody has opened one.
    description: str


def choices(hosts: list[Found], table: str | None, *, to_sit: bool) -> list[Choice]:
    """The tables that fit; or, for someone who wants a seat, the hosts that could open one."""
    tables, empty = [], []
    for address, reply in sorted(hosts):
        where = f"at {address}{', with a password' * reply.password}"
        for listing in reply.tables:
            named = table is None or folded(table) == folded(listing.name)
            if named and not (to_sit and listing.started):
                doing = "playing" if listing.started else "in the lobby"
                words = f"'{listing.name}' {where}: {listing.connected} {doing}"
                tables.append(Choice(address, listing.name, words))
        if to_sit and not reply.tables:
            empty.append(Choice(address, table, f"a new table {where}"))
    return tables or empty


async def choose(table: str | None, *, to_sit: bool) -> Choice:
    print("Looking for tables on this network...")
    hosts = await discovery.search()
    found = choices(hosts, table, to_sit=to_sit)
    if not found:
        if choices(hosts, table, to_sit=False):
            raise CaratsError("every table found has started its game. `carats watch` shows one")
        raise CaratsError(_NONE_FOUND.format(what=f"table '{table}'" if table else "table"))
    if len(found) == 1:
        print(f"Found {found[0].description}.")
        return found[0]
    numbered = dict(enumerate(found, 1))
    for number, choice in numbered.items():
        print(f"  {number}. {choice.description}")
    while True:
        print(f"Which table? 1 to {len(found)}; Enter takes the first.")
        if (answer := await standard_input.next_line()) is None:
            raise CaratsError("there are several tables: give an address, or --table")
        with suppress(CaratsError, KeyError):
            return numbered[numerals.whole(answer.strip() or "1")]
