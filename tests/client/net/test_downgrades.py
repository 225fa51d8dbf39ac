"""A link is open only if its host has no TLS, and then not before a person has agreed."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from carats import Rules
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, HostConnection
from carats.client.net.passwords import Prompt
from carats.client.play import earlier_games
from carats.client.session import old_seats, seats
from carats.client.session.session import Session
from carats.protocol.wire import invitation_codes
from carats.server import tls
from tests.client.net.test_private_tables import CERTIFICATE, Middle
from tests.support.peers import endpoint, taken_back, ticket

REQUEST = replace(ticket("Ada"), command="join")


class Cutter(Middle):
    """Hangs up on so many TLS handshakes, and passes all else on."""

    def __init__(self, relay, cuts):
        super().__init__(relay)
        self.cuts = cuts

    async def _copy(self, reader, writer):
        first = await reader.read(1)
        if first == bytes([tls.FIRST_BYTE]) and self.cuts:
            self.cuts -= 1
            writer.close()
        else:
            writer.write(first)
            await super()._copy(reader, writer)


@pytest.mark.parametrize("secret", [None, "pw", invitation_codes.new()], ids=["open", "pw", "code"])
async def test_a_broken_handshake_never_leads_to_an_open_link_with_a_host_that_has_tls(
    relays, secret
):
    relay = await relays(password=secret, certificate=CERTIFICATE)
    async with Cutter(relay, cuts=3) as cutter:
        with pytest.raises(ConnectionLost, match="something on the way cuts it off"):
            await HostConnection.greet(Address(cutter.host, cutter.port))
        connection = await HostConnection.greet(Address(cutter.host, cutter.port))
        connection.close()
    assert (cutter.cuts, connection.is_encrypted) == (0, True)


@asynccontextmanager
async def downgraded(relays):
    """Ada's last session, which had TLS, and a tap on a host that has none."""
    relay = await relays(password="pw", certificate=CERTIFICATE)
    async with Session(endpoint(relay, "pw"), seats.new(REQUEST, Rules(), 3)) as ada:
        await ada.until(lambda: ada.delivered)
    async with Middle(await relays(password="pw")) as tap:
        yield ada, tap


@pytest.mark.parametrize("answer", [True, False, None], ids=["yes", "no", "nobody to ask"])
async def test_a_seat_that_had_an_encrypted_link_is_asked_before_an_open_one(relays, answer):
    asked, notices = [], []

    async def confirm(question):
        asked.append(str(question))
        return answer

    async with downgraded(relays) as (_, tap):
        way = replace(endpoint(tap, "pw"), prompt=None if answer is None else Prompt(None, confirm))
        seat_file = taken_back(REQUEST)
        # As `join` does: it looks at the table before it takes the seat back.
        await old_seats.prospect(seat_file, way)
        await old_seats.has_other_lobby(way, None, seat_file)
        ada = Session(way, seat_file)
        ada.on_notice.append(lambda notice: notices.append(str(notice)))
        async with ada:
            await ada.until(lambda: ada.online or notices)
            assert len(asked) == (answer is not None)
            assert ada.online == (b"enter" in tap.seen) == (answer is not False)
            assert any("open link" in notice for notice in notices) == (answer is not True)


async def test_fetching_an_earlier_game_takes_no_open_link_in_place_of_an_encrypted_one(relays):
    async with downgraded(relays) as (ada, tap), asyncio.timeout(60):
        way = replace(ada.endpoint, address=Address(tap.host, tap.port))
        trail = await earlier_games.trace(way, ada.referee.lobby.opening, ())
    assert (trail.is_whole, b"welcome" in tap.seen, b"enter" in tap.seen) == (False, True, False)
