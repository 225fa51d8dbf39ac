"""TLS on the relay's port, and tables that only an invitation code opens."""

import asyncio
import re
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace

import pytest

from carats import Rules
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.play.hosting import LocalHost
from carats.client.session import seats
from carats.client.session.session import Session
from carats.errors import CaratsError
from carats.protocol.wire import codes, datagrams, frames
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.handshake import Wanted
from carats.server import tls
from carats.server.bounds import Bounds
from tests.support.peers import (
    Peer,
    bot,
    endpoint,
    eventually,
    person,
    play_by_hand,
    taken_back,
    ticket,
    tls_greeting,
)
from tests.support.processes import result_of

CODE, OTHER_CODE = "GEM-7K2M-Q9XD-4TBH", "GEM-7K2M-Q9XD-4TBJ"
CERTIFICATE = tls.Certificate()


class Middle:
    """Passes bytes on and keeps them. With a certificate, it opens TLS and closes it again."""

    host = "127.0.0.1"

    def __init__(self, relay, certificate=None):
        self._relay, self._certificate = relay, certificate
        self.seen = bytearray()

    async def __aenter__(self):
        context = self._certificate and self._certificate.context
        self._server = await asyncio.start_server(self._serve, self.host, 0, ssl=context)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _serve(self, reader, writer):
        far = await Peer.connect(self._relay.port, raw=not self._certificate)
        copies = (self._copy(reader, far.writer), self._copy(far.reader, writer))
        await asyncio.gather(*copies, return_exceptions=True)

    async def _copy(self, reader, writer):
        while data := await reader.read(65536):
            self.seen += data
            writer.write(data)
        writer.close()


async def enter(relay, secret):
    with closing(await HostConnection.greet(Address(relay.host, relay.port))) as connection:
        return await connection.enter(endpoint(relay, secret), Wanted(name="main"), None)


@pytest.mark.parametrize("secret", [None, CODE])
async def test_a_tap_reads_nothing_of_a_table(relays, secret):
    relay = await relays(password=secret)
    async with Middle(relay) as tap, person(tap, "Adalbert", password=secret) as ada:
        await ada.until(lambda: ada.online)
        ada.chat("my card is terrible")
        bots = [bot(tap, name, password=secret) for name in ("Boniface", "Cyprian")]
        await ada.until(lambda: len(ada.referee.lobby.guests) == 3)
        await ada.until(lambda: ada.delivered)
        for task in bots:
            task.cancel()
        await asyncio.wait(bots)
    words = [b"Adalbert", b"Boniface", b"terrible", b"welcome", b"entry", ada.referee.table]
    assert len(tap.seen) > 2000
    assert [word for word in words if word in tap.seen] == []


async def test_a_private_host_tells_a_search_no_name(relays):
    relay = await relays(password=CODE)
    async with person(relay, "Ada", password=CODE, table_name="birthday") as ada:
        await ada.until(lambda: ada.online)
        anyone, member = (
            relay.answer(datagrams.Query(bytes(16), table)) for table in (None, ada.referee.table)
        )
    assert anyone.tables == ()
    assert [listing.table for listing in member.tables] == [ada.referee.table]
    assert b"birthday" not in datagrams.encode_reply(member)


@pytest.mark.parametrize(("secret", "refusal"), [(CODE, "invitation"), ("a password", "password")])
async def test_a_relay_in_the_middle_gets_nowhere(relays, secret, refusal):
    relay = await relays(password=secret)
    async with person(relay, "Adalbert", password=secret) as ada:
        await ada.until(lambda: ada.delivered)
        assert await enter(relay, secret) == ada.referee.table
        async with Middle(relay, tls.Certificate()) as middle:
            with pytest.raises(Refused) as refused:
                await enter(middle, secret)
    assert refused.value.code == refusal
    assert b"hello" in middle.seen
    assert b"main" not in middle.seen and b"Adalbert" not in middle.seen


async def test_a_relay_in_the_middle_of_an_open_table_cannot_enter_as_its_player(relays):
    async with Middle(await relays(), tls.Certificate()) as middle:
        with pytest.raises(Refused, match="a signature does not match"):
            async with person(middle, "Ada") as ada:
                await ada.until(lambda: ada.online)


@pytest.mark.parametrize(
    ("secret", "hosts", "reason"),
    [(CODE, None, "not private"), (CODE, "x", "not private"), ("x", None, "has no password")],
)
async def test_a_guest_with_a_secret_gives_a_host_without_it_nothing(relays, secret, hosts, reason):
    relay = await relays(password=hosts)
    with pytest.raises(ConnectionLost, match=reason):
        async with person(relay, "Ada", password=secret) as ada:
            await ada.until(lambda: ada.online)
    assert not relay.directory.rooms


@asynccontextmanager
async def pretender(share=b"\x09" * 32):
    """The address of a host that says it is private and echoes a tag, and the frames it gets."""
    heard = []

    async def pretend(reader, writer):
        decoder = frames.Decoder()
        welcome = frames.encode("welcome", version=2, nonce=bytes(32), share=share, private=True)
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                for kind, fields in decoder.feed(data):
                    heard.append(kind)
                    echo = frames.encode("proven", tag=fields.get("tag"))
                    writer.write(welcome if kind == "hello" else echo)

    async with await asyncio.start_server(pretend, "127.0.0.1", 0, ssl=CERTIFICATE.context) as host:
        yield Address(*host.sockets[0].getsockname()), heard


async def test_a_host_that_cannot_prove_the_code_is_told_no_table():
    async with pretender() as (address, heard):
        with pytest.raises(ConnectionLost, match="does not know"):
            await enter(address, CODE)
    assert heard == ["hello", "prove"]
    async with pretender(share=bytes(32)) as (address, heard):
        with pytest.raises(Malformed, match="low order"):
            await enter(address, CODE)
    assert heard == ["hello"]


GUESSER = """
import asyncio, sys
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.session.visits import look
from carats.protocol.wire.handshake import Wanted

async def main():
    way = Endpoint(Address.parse(sys.argv[1]), sys.argv[2])
    await asyncio.gather(*(look(way, Wanted(), None) for _ in range(20)), return_exceptions=True)

asyncio.run(main())
"""


async def test_a_guest_lets_a_false_host_test_only_a_few_guesses(processes):
    """In a process of its own, since the throttle is the whole process's."""
    async with pretender() as (address, heard):
        processes.python("-c", GUESSER, address, CODE)
        await eventually(lambda: heard.count("hello") == 20 and heard.count("prove") >= 8)
        assert heard.count("prove") < 12


async def test_a_broken_or_stalled_handshake_costs_only_its_own_connection(relays, clock):
    relay = await relays()
    greeting = tls_greeting()
    endless = b"\x16\x03\x01\x40\x00\x01\x01\xff\xff" + bytes(16380) + b"\x16\x03\x01\x40\x00" * 9
    starts = [b"\x16", greeting[:40], greeting, greeting + b"junk" * 9, b"\x16junk" * 9, endless]
    async with person(relay, "Ada") as ada:
        await ada.until(lambda: ada.online)
        for start in starts:
            (await Peer.connect(relay.port, raw=True)).writer.write(start)
        await clock.advance(Bounds().hello_seconds + Bounds().ping_seconds)
        async with asyncio.timeout(60):
            for peer in Peer.opened:
                await asyncio.gather(peer.reader.read(), return_exceptions=True)
        ada.chat("still here")
        await ada.until(lambda: ada.delivered)
        assert not relay._strangers


@pytest.mark.parametrize("curve", ["prime256v1", "secp384r1"])
async def test_a_guest_says_hello_again_to_a_host_that_wants_another_curve(relays, curve):
    """Which curve a first hello offers depends on the machine's OpenSSL."""
    relay = await relays()
    relay.certificate.context.set_ecdh_curve(curve)
    with closing(await HostConnection.greet(endpoint(relay).address)) as connection:
        assert connection.handshake.certificate == relay.certificate.hash


def test_a_hello_that_claims_more_than_its_record_gets_no_memory_set_aside():
    host = tls.Tunnel(CERTIFICATE)
    for byte in b"\x16\x03\x01\x00\x04\x01\x01\xff":
        host.decrypt(bytes([byte]))
    with pytest.raises(Malformed, match="must fill one record"):
        host.decrypt(b"\xff")


@pytest.mark.slow
async def test_a_private_table_stays_private_through_a_crash_and_a_change_of_host(relays):
    relay = await relays(password=CODE)
    request = replace(ticket("Ada"), command="join")
    bots = [bot(relay, name, password=CODE) for name in ("Bo", "Cy")]
    await eventually(lambda: relay.directory.rooms)
    async with Session(endpoint(relay, CODE), seats.new(request, Rules(), 3)) as ada:
        await play_by_hand(ada, until=lambda: ada.seat.must_decide)
    relay.close()
    host = LocalHost()
    # Nothing but the seat's own files knows the code now.
    async with Session(Endpoint(Address(relay.host, relay.port)), taken_back(request)) as ada:
        own = await host.take_over(ada)
        try:
            assert host.invitation(ada, "main").commands[0].endswith(f" --code {CODE}")
            for secret in (None, OTHER_CODE):
                with pytest.raises(Refused, match="invitation code"):
                    await enter(host.relay, secret)
            ada.move_to(own.address, own.password)
            await play_by_hand(ada)
            assert all(session.over for session in await asyncio.gather(*bots))
        finally:
            host.close()


@pytest.mark.slow
def test_a_headless_private_host_keeps_its_code_and_refuses_any_other(processes):
    def start(*words, port=0):
        host, address = processes.host("--private", *words, port=port)
        line = re.fullmatch(
            rf"To join: carats join {address} --code (.*)\n", host.stdout.readline()
        )
        return host, address, line[1]

    host, address, code = start()
    processes.kill(host)
    host, _, again = start(port=address.split(":")[1])
    assert again == code
    for words, reason in [
        ((), "add --code"),
        (("--code", OTHER_CODE), "wrong invitation code"),
        (("--code", code[:-1]), "not an invitation code"),
    ]:
        refused = processes.run("watch", address, *words)
        assert (refused.returncode, reason in refused.stderr) == (2, True), refused.stderr
    typed = code.lower().replace("-", "")
    words = ("bot", address, "--count", 3, "--players", 3, "--json")
    bots = processes.start(*words, env={"CARATS_PASSWORD": typed})
    assert result_of(bots)["verdict"] == "fair"
    processes.kill(host)
    assert start("--new", port=address.split(":")[1])[2] != code


@pytest.mark.parametrize(
    "typed", ["gem-0a1b-2c3d-4e5f", "GEMOALB 2C3D\u20114E5F", "\u200bGEM-OAIB-2C3D-4E5F."]
)
def test_a_code_is_read_as_people_copy_it(typed):
    assert codes.read_invitation(typed) == "GEM-0A1B-2C3D-4E5F"


@pytest.mark.parametrize("typed", ["", "GEM", "0A1B-2C3D-4E5F", "GEM-0A1B-2C3D-4E5U", CODE + "7"])
def test_anything_else_is_no_code(typed):
    assert not codes.is_invitation(typed)
    with pytest.raises(CaratsError, match="not an invitation code"):
        codes.read_invitation(typed)
