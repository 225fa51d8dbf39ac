"""Several bots in one process."""

import asyncio

import pytest

from carats import Rules
from carats.client.bots import loader
from carats.client.bots.group import BotGroup
from carats.client.bots.seated_bot import BotSettings
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint
from tests.support.peers import ticket


async def test_no_seat_outlives_the_failure_of_another():
    """Its own failure would be printed as a traceback."""
    connections = []

    def hang_up_on_all_but_the_first(_, writer):
        if connections:
            writer.close()
        connections.append(writer)

    tickets = [ticket(name, "random") for name in ("Ada", "Bo")]
    group = BotGroup(loader.load("random"), tickets, BotSettings(), Rules(), 3)
    async with await asyncio.start_server(hang_up_on_all_but_the_first, "127.0.0.1", 0) as server:
        with pytest.raises(ConnectionLost):
            await group.play_anew(Endpoint(Address(*server.sockets[0].getsockname())))
        connections[0].close()
        assert not [task for task in asyncio.all_tasks() if "_play_seat" in repr(task)]
