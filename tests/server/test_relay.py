import asyncio
import socket
from contextlib import closing
from ipaddress import ip_address, ip_network

import pytest

from carats.client.net.address import Address
from carats.client.net.connection import HostConnection
from carats.protocol import audit
from carats.protocol.wire import frames, limits
from carats.protocol.wire.datagrams import Query
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.handshake import Wanted
from carats.server.bounds import Bounds
from carats.server.relay import Relay
from carats.server.system.interfaces import Interface
from tests.support.marks import needs_linux
from tests.support.peers import HELLO, Peer, endpoint, eventually

STEP = (1, bytes(32))


async def test_simultaneous_openers_meet_at_one_table_and_other_names_get_their_own(relays):
    relay = await relays()
    peers = await asyncio.gather(*(Peer.seated(relay.port, name) for name in ("a", "A", "a", "b")))
    assert peers[0].table == peers[1].table == peers[2].table != peers[3].table


async def test_it_forwards_what_it_cannot_read_and_both_halves_of_a_double_signing(
    relays, tmp_path
):
    relay = await relays(logs=tmp_path)
    opener, watcher = await Peer.seated(relay.port), await Peer.seated(relay.port, watch=True)
    posted = [
        opener.post("start", {"joins": []}),
        *(opener.post("novel", n, *STEP) for n in (1, 2)),
    ]
    opener.send("entry", entry=posted[1].raw)
    posted.append(opener.post("chat", "last"))
    assert [(await watcher.expect("entry"))["entry"] for _ in posted] == [e.raw for e in posted]
    [log] = tmp_path.iterdir()
    assert audit.read_copy("log", log.read_bytes()).entries[1:] == posted


async def test_neither_end_holds_small_frames_back(relays):
    relay = await relays()
    link = await HostConnection.greet(Address(relay.host, relay.port))
    [theirs] = relay._strangers
    for end in (link._writer, theirs._transport):
        assert end.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
    link.close()


async def test_only_so_many_strangers_may_stop_in_mid_frame(relays):
    relay = await relays(bounds=Bounds(strangers_in_mid_frame=2))
    hello = HELLO
    patient = await Peer.connect(relay.port)
    first, *others = [await Peer.connect(relay.port) for _ in range(3)]
    first.writer.write(hello[:-1])
    await eventually(lambda: relay._in_mid_frame)
    for peer in others:
        peer.writer.write(hello[:-1])
    assert (await first.expect("error"))["code"] == "busy"
    patient.writer.write(hello)
    for peer in others:
        peer.writer.write(hello[-1:])
    for peer in (patient, *others):
        await peer.expect("welcome")


async def test_only_the_roster_may_post(relays):
    relay = await relays()
    opener, guest, late = [await Peer.seated(relay.port) for _ in range(3)]
    await guest.expect("refused", id=guest.post("chat", 1).id, code="roster")
    join = guest.post("join", {})
    await guest.expect("refused", id=guest.post("bid", 1, *STEP).id, code="roster")
    await opener.expect("entry", entry=opener.post("start", {"joins": [join.id]}).raw)
    await late.expect("refused", id=late.post("join", {}).id, code="started")
    await late.expect("entry", entry=guest.post("bid", 1, *STEP).raw)
    guest.table = bytes(32)
    await guest.expect("refused", id=guest.post("chat", 1).id, code="roster")


async def test_an_opening_that_claims_a_step_opens_no_table(relays):
    relay = await relays()
    opening = Signer(bytes(32)).sign(b"", "open", {"name": "main"}, *STEP)
    await (await Peer.enter(relay.port, open=opening.raw)).expect("error", code="roster")
    assert not relay.directory.rooms


async def test_chat_has_a_quota_and_cannot_use_up_the_games(relays):
    opener = await Peer.seated((await relays()).port)
    opener.post("start", {"joins": []})
    lines = [opener.post("chat", n) for n in range(limits.QUOTAS["chat"][0] + 1)]
    assert await opener.expect("refused") == {
        "id": lines[-1].id,
        "code": "quota",
        "reason": "this seat has used up its chat entries at this table",
    }
    await opener.expect("entry", entry=opener.post("bid", 1, *STEP).raw)
    for number in range(Bounds().refusals):
        opener.post("chat", -number - 1)
    await opener.expect("error", code="flood")


async def test_a_crowded_host_refuses_chatter_and_still_carries_games(relays):
    relay = await relays(bounds=Bounds(crowded_bytes=100_000))
    opener = await Peer.seated(relay.port)
    opener.post("start", {"joins": []})
    lines = [opener.post("chat", [number, bytes(20_000)]) for number in range(6)]
    await opener.expect("refused", id=lines[5].id, code="quota")
    await opener.expect("entry", entry=opener.post("bid", 1, *STEP).raw)
    assert relay.directory.stored == relay.directory.rooms[opener.table].table.size


@pytest.mark.parametrize(
    "junk",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        (limits.FRAME_BYTES + 1).to_bytes(4),
        b"\0\0\0\1\xc1",
        b"\0\0\0\0",
        b"\0\0\x04\0" + b"\x91" * 1024,
        b"\0\0\0\5\xdd\xff\xff\xff\xff",
        frames.encode("entry", entry=b"x" * 100),
        frames.encode("entry", entry=None),
        HELLO,
        frames.encode("\x1b[2J"),
    ],
    ids=lambda junk: junk[:12].hex(),
)
async def test_a_malformed_frame_costs_only_its_sender(relays, junk):
    relay = await relays()
    opener, vandal = await Peer.seated(relay.port), await Peer.seated(relay.port)
    vandal.writer.write(junk)
    assert (await vandal.expect("error", code="malformed"))["reason"].isprintable()
    await vandal.closed()
    await opener.expect("present", keys=[opener.signer.key])
    await opener.expect("entry", entry=opener.post("chat", 1).raw)


@pytest.mark.parametrize(
    ("version", "raw", "advice"),
    [(1, True, "your own machine"), (1, False, "your own machine"), (3, False, "host's machine")],
    ids=["release 1.0", "release 1.1", "a later release"],
)
async def test_another_release_is_told_which_machine_to_update(relays, version, raw, advice):
    peer = await Peer.connect((await relays()).port, raw=raw)
    peer.send("hello", version=version)
    assert advice in (await peer.expect("error"))["reason"]


async def test_nobody_can_be_present_as_someone_else(relays):
    relay = await relays()
    opener = await Peer.seated(relay.port)
    await (await Peer.enter(relay.port, key=opener.signer.key)).expect("error", code="malformed")
    await Peer.seated(relay.port, signer=opener.signer)
    await opener.expect("error", code="replaced")


async def test_the_silent_are_cut_off_and_the_living_are_pinged(relays, clock):
    relay = await relays()
    mute, seated = await Peer.connect(relay.port), await Peer.seated(relay.port)
    await clock.advance(Bounds().silence_seconds + Bounds().ping_seconds)
    await seated.expect("ping")
    await mute.expect("error", code="timeout")
    await seated.closed()
    assert not relay.directory.rooms[seated.table].visitors


async def test_junk_connections_make_way_for_players_and_players_for_nobody(relays):
    relay = await relays(bounds=Bounds(connections=4))
    idlers = [await Peer.connect(relay.port) for _ in range(10)]
    players = [await Peer.seated(relay.port, "a")]
    watcher = await Peer.seated(relay.port, "a", watch=True)
    players += [await Peer.seated(relay.port, name) for name in "bcd"]
    for shed in (*idlers, watcher, await Peer.connect(relay.port, raw=True)):
        await shed.expect("error", code="busy")
    for player in players:
        await player.expect("entry", entry=player.post("chat", 1).raw)


async def test_spectators_cannot_fill_a_table(relays):
    relay = await relays(bounds=Bounds(visitors=2))
    await Peer.seated(relay.port)
    watcher = await Peer.seated(relay.port, watch=True)
    await (await Peer.enter(relay.port, watch=True)).expect("error", code="busy")
    await Peer.seated(relay.port)
    await watcher.expect("error", code="busy")


async def test_a_slow_reader_delays_nobody_and_is_cut_off(relays, clock):
    relay = await relays()
    await Peer.seated(relay.port)
    slow = await Peer.seated(relay.port, watch=True)
    room = relay.directory.rooms[slow.table]
    reader = room.visitors[-1]
    reader._transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    slow.writer.transport.pause_reading()
    for _ in range(6):
        talker = await Peer.seated(relay.port)
        talker.post("join", {})
        for number in range(10):
            await talker.expect("entry", entry=talker.post("chat", [number, bytes(20_000)]).raw)
            slow.send("ping")
    assert reader._transport.get_write_buffer_size() < room.table.size / 2
    await clock.until(lambda: slow.send("ping") or reader not in room.visitors, within=30)


async def test_a_name_is_free_again_when_its_table_ends(relays):
    relay = await relays()
    opener = await Peer.seated(relay.port)
    await opener.expect("entry", entry=opener.post("leave", {}).raw)
    assert (await Peer.seated(relay.port)).table != opener.table
    assert (await Peer.seated(relay.port, table=opener.table)).table == opener.table


async def test_guests_do_not_keep_the_name_of_a_lobby_whose_opener_stays_away(relays):
    relay = await relays(bounds=Bounds(absent_opener_seconds=0))
    opener, guest = await Peer.seated(relay.port), await Peer.seated(relay.port)
    opener.close()
    await guest.expect("present", keys=[guest.signer.key])
    assert guest.table == opener.table != (await Peer.seated(relay.port)).table


async def test_with_no_name_a_client_gets_the_only_table_or_a_list(relays):
    relay = await relays()
    friday = await Peer.seated(relay.port, "friday")
    assert (await Peer.seated(relay.port, None, watch=True)).table == friday.table
    await Peer.seated(relay.port, "sunday")
    refusal = await (await Peer.enter(relay.port, None, watch=True)).expect(
        "error", code="no-table"
    )
    assert "--table: friday, sunday" in refusal["reason"]
    assert [row.name for row in relay.answer(Query(bytes(16), friday.table)).tables] == ["friday"]
    assert relay.answer(Query(bytes(16), bytes(32))) is None


async def test_tables_are_bounded_and_idle_ones_are_freed(relays, clock):
    relay = await relays(bounds=Bounds(tables=2, idle_table_seconds=60))
    first, second = [await Peer.seated(relay.port, name) for name in "ab"]
    await (await Peer.enter(relay.port, "c")).expect("error", code="busy")
    first.close()
    await clock.until(lambda: second.send("ping") or list(relay.directory.rooms) == [second.table])
    await Peer.seated(relay.port, "c")


async def test_a_restarted_relay_goes_on_with_its_log(relays, tmp_path):
    first = await relays(logs=tmp_path)
    opener = await Peer.enter(first.port)
    opener.table = (await opener.expect("table"))["table"]
    opening = (await opener.expect("entry"))["entry"]
    said = opener.post("chat", 1)
    await opener.expect("entry", entry=said.raw)
    first.close()
    [log] = tmp_path.iterdir()
    log.write_bytes(log.read_bytes() + b"\xca\x30\0")
    back = await Peer.enter((await relays(logs=tmp_path)).port, table=opener.table, open=opening)
    await back.expect("entry", entry=said.raw)
    copy = audit.read_copy("log", log.read_bytes())
    assert (len(copy.entries), copy.damage, copy.torn) == (2, [], None)


async def test_a_relay_that_cannot_log_says_so_and_goes_on(relays, tmp_path):
    (tmp_path / "file").touch()
    warnings = []
    opener = await Peer.seated((await relays(logs=tmp_path / "file", warn=warnings.append)).port)
    await opener.expect("entry", entry=opener.post("chat", 1).raw)
    assert len(warnings) == 1
    assert "cannot write the log" in str(warnings[0])


async def enter(relay, password):
    with closing(await HostConnection.greet(Address(relay.host, relay.port))) as link:
        await link.enter(endpoint(relay, password), Wanted(), None)


async def guess(relay, source="127.0.0.1", share=b"\x09" * 32):
    peer = await Peer.connect(relay.port, source)
    peer.writer.write(HELLO)
    await peer.expect("welcome")
    peer.send("prove", share=share, tag=bytes(64))
    return peer


async def test_a_password_guards_every_entry_and_wrong_guesses_wait(relays):
    relay = await relays(password="s\u00e9same", bounds=Bounds(wrong_password_seconds=1000))
    with pytest.raises(Refused, match="nobody has opened one"):
        await enter(relay, "se\u0301same")
    with pytest.raises(Refused, match="set CARATS_PASSWORD"):
        await enter(relay, None)
    await (await Peer.enter(relay.port)).expect("error", code="malformed")
    assert relay.guesses.wait_for("127.0.0.1") == 0
    with pytest.raises(Refused, match="wrong password"):
        await enter(relay, "sesame")
    assert relay.guesses.wait_for("127.0.0.1") > 900
    assert not relay.directory.rooms


@pytest.mark.parametrize(
    ("share", "code"),
    [(b"\x09" * 32, "password"), (bytes(32), "malformed"), (b"", "malformed"), ([], "malformed")],
    ids=["wrong", "low order", "short", "no bytes"],
)
async def test_a_wrong_or_malformed_guess_costs_only_its_own_connection(relays, share, code):
    relay = await relays(password="x", bounds=Bounds(wrong_password_seconds=0.2))
    guesser = await guess(relay, share=share)
    assert (await guesser.next())[1]["code"] == code
    assert await guesser.next() is None
    with pytest.raises(Refused, match="nobody has opened one"):
        await enter(relay, "x")


@needs_linux("all of 127.0.0.0/8")
async def test_guesses_from_many_addresses_wait_for_each_other(relays):
    relay = await relays(password="x", bounds=Bounds(any_wrong_password_seconds=1000))
    await (await guess(relay, "127.0.0.2")).expect("error", code="password")
    waiting = await guess(relay, "127.0.0.3")
    await eventually(lambda: [c._handshake.expected for c in relay._strangers] == [None])
    waiting.send("prove")
    assert (await waiting.next())[1]["code"] == "malformed"  # The first still has no answer.


@pytest.mark.parametrize(
    ("peer", "is_near"),
    [
        *((near, True) for near in ("::1", "10.9.8.7", "::ffff:192.168.7.7", "100.64.0.9")),
        *((near, True) for near in ("fe80::1%2", "fd00::1", "169.254.1.1", "2001:db8:0:1::7")),
        *((far, False) for far in ("2001:db8:0:2::7", "203.0.113.5", "::ffff:203.0.113.5")),
        *((far, False) for far in ("2001::1", "2002:a00:1::1", "100.128.0.1")),
    ],
)
def test_an_open_host_admits_only_its_own_networks(peer, is_near):
    relay = Relay()
    relay.interfaces = [
        Interface(ip_address("2001:db8:0:1::1"), ip_network("2001:db8:0:1::/64"), 2)
    ]
    assert relay.admits(peer) == is_near
    assert Relay(is_public=True).admits(peer) and Relay(password="x").admits(peer)
