import asyncio
import socket

import pytest

from carats.client.net.address import Address
from carats.client.net.connection import HostConnection
from carats.protocol import audit
from carats.protocol.wire import frames, limits
from carats.protocol.wire.datagrams import Query
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.handshake import Wanted
from carats.server.bounds import Bounds
from tests.support.peers import Peer, eventually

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
    hello = frames.encode("hello", version=1)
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
        frames.encode("hello", version=1),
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


async def test_another_protocol_version_is_told_so(relays):
    peer = await Peer.connect((await relays()).port)
    peer.send("hello", version=2)
    assert "protocol 1, not 2" in (await peer.expect("error", code="version"))["reason"]


async def test_nobody_can_be_present_as_someone_else(relays):
    relay = await relays()
    opener = await Peer.seated(relay.port)
    await (await Peer.enter(relay.port, key=opener.signer.key)).expect("error", code="malformed")
    await Peer.seated(relay.port, signer=opener.signer)
    await opener.expect("error", code="replaced")


async def test_the_silent_are_cut_off_and_the_living_are_pinged(relays):
    relay = await relays(bounds=Bounds(ping_seconds=0.02, hello_seconds=1, silence_seconds=1))
    mute, seated = await Peer.connect(relay.port), await Peer.seated(relay.port)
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
    for shed in (*idlers, watcher, await Peer.connect(relay.port)):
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


async def test_a_slow_reader_delays_nobody_and_is_cut_off(relays):
    relay = await relays(bounds=Bounds(ping_seconds=0.05, silence_seconds=2))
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
    await eventually(lambda: slow.send("ping") or reader not in room.visitors)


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


async def test_tables_are_bounded_and_idle_ones_are_freed(relays):
    relay = await relays(bounds=Bounds(tables=2, idle_table_seconds=0.2))
    first, second = [await Peer.seated(relay.port, name) for name in "ab"]
    await (await Peer.enter(relay.port, "c")).expect("error", code="busy")
    first.close()
    await eventually(lambda: list(relay.directory.rooms) == [second.table])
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


async def test_a_password_guards_every_entry_and_wrong_guesses_wait(relays):
    relay = await relays(password="s\u00e9same", bounds=Bounds(wrong_password_seconds=1000))
    sent = []

    async def enter(password):
        link = await HostConnection.greet(Address(relay.host, relay.port))
        send = link.send
        link.send = lambda data: (sent.append(data), send(data))
        try:
            await link.enter(Wanted(), None, password)
        finally:
            link.close()

    with pytest.raises(Refused, match="nobody has opened one"):
        await enter("se\u0301same")
    with pytest.raises(Refused, match="set CARATS_PASSWORD"):
        await enter(None)
    with pytest.raises(Refused, match="wrong password"):
        await enter("sesame")
    assert relay.gate.wait_for("127.0.0.1") > 900
    assert b"same" not in b"".join(sent)


async def test_the_right_password_gets_in_after_a_wrong_one(relays):
    relay = await relays(password="x", bounds=Bounds(wrong_password_seconds=0.2))
    guesser = await Peer.enter(relay.port, nonce=bytes(32), password=bytes(32))
    assert (await guesser.next())[1]["code"] == "password"
    link = await HostConnection.greet(Address(relay.host, relay.port))
    with pytest.raises(Refused, match="nobody has opened one"):
        await link.enter(Wanted(), None, "x")
    link.close()
    assert relay.gate.wait_for("127.0.0.1") == 0
