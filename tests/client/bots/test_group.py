"""Several bots in one process."""

import asyncio

import pytest

from carats import Rules
from carats.client.bots import loader
from carats.client.bots.group import BotGroup
from carats.client.bots.seated_bot import BotSettings
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint
from carats.client.storage import seat_files
from carats.protocol import audit
from tests.support.peers import endpoint, eventually, ticket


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


async def test_a_group_that_is_stopped_in_a_lobby_gives_up_its_seats_first(relays):
    relay = await relays()
    group = BotGroup(loader.load("random"), [ticket("Ada", "random")], BotSettings(), Rules(), 3)
    playing = asyncio.create_task(group.resume_or_play_anew(endpoint(relay)))
    await eventually(lambda: any(seat.journal[2:] for seat in _saved_seats()))  # It is ready.
    playing.cancel()
    await asyncio.wait([playing])
    assert playing.cancelled() and _saved_seats() == []


def _saved_seats():
    return [seat_files.read(path) for path, _ in seat_files.heads()]


@pytest.mark.slow
async def test_a_group_plays_a_seat_that_is_handed_to_it_to_the_end(party):
    ada, notices = await party.sit("Ada"), []
    tickets = [ticket(name, "random") for name in ("Bo", "Cy")]
    settings = BotSettings(report=notices.append)
    group = BotGroup(loader.load("random"), tickets, settings, Rules(), 3)
    playing = asyncio.create_task(group.play_anew(party.endpoint))
    lobby = ada.referee.lobby
    await ada.until(lambda: sum(g.bot and lobby.is_ready(g.key) for g in lobby.guests) == 2)
    await ada.type("start")
    await ada.until(lambda: ada.snapshot.view)
    await ada.type("handover bot", confirm=True)
    report = audit.report((await playing)[0].referee).to_json()
    assert (report["verdict"], len(report["handovers"])) == ("fair", 1)
    assert any("to a bot in this process" in str(notice) for notice in notices)
    assert not [task for task in asyncio.all_tasks() if "_stand_in" in repr(task)]
