"""Deadlines at a slow table, with a real relay and seats that are never online together."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from carats.client.bots import loader, seated_bot
from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.session import deadlines, old_seats, seats, visits, ways_out
from carats.client.session.deadlines import Decision
from carats.client.session.session import Session
from carats.client.storage import folders, seat_files
from carats.client.storage.seat_files import Ticket
from carats.errors import CaratsError
from carats.protocol.table.lobby import Customs
from carats.protocol.wire import codes
from carats.protocol.wire.encoding import pack
from carats.protocol.wire.handshake import Wanted
from carats.rules import Rules

HOUR, DAY = 3600, 24 * 3600


class Club:
    """Three players with a clock of one day, and a relay that keeps logs."""

    def __init__(self, relays, clock):
        self._relays, self.clock, self.paths, self.port = relays, clock, {}, 0

    async def start_relay(self):
        self.relay = await self._relays(self.port, logs=folders.folder() / "relay")
        self.port = self.relay.port
        self.endpoint = Endpoint(Address("127.0.0.1", self.port))

    async def outage(self, seconds):
        self.relay.close()
        self.clock.jump(seconds)
        await self.start_relay()

    @asynccontextmanager
    async def visit(self, name):
        if name not in self.paths:
            ticket = Ticket("join", name, address=str(self.endpoint.address))
            seat_file = seats.new(ticket, Rules(), 3, Customs(DAY))
            self.paths[name] = seat_file.path
            seat_file.close()
        async with Session(self.endpoint, seat_files.take(self.paths[name])) as session:
            assert await session.until(lambda: session.online and session.is_at_rest, 60)
            yield session
            assert await session.until(lambda: session.is_at_rest, 60)

    async def deal(self):
        """Play up to the first decision. Return who must make it, and then the other two."""
        names, seen = ["Ada", "Bo", "Cy"], 0
        while seen < 3:
            for name in names:
                async with self.visit(name) as session:
                    session.do(lambda seat: seat.set_ready(True))
                position = session.referee.position
                seen += bool(position and position.call.needs_decision)
        slowest = names.pop(*session.referee.awaited)
        return slowest, *names

    async def late(self, name):
        async with self.visit(name) as session:
            return [session.referee.seated[seat].name for seat in session.late]

    async def drop(self, name):
        async with self.visit(name) as session:
            motion = ways_out.requested_motion(session, *session.referee.awaited)
            session.do(lambda seat: seat.vote(motion))


@pytest.fixture
async def club(relays, clock):
    await (club := Club(relays, clock)).start_relay()
    return club


@pytest.mark.slow
async def test_a_late_seat_is_dropped_by_votes_on_different_days(club, clock):
    slowest, first, second = await club.deal()
    clock.jump(DAY - 60)
    with pytest.raises(CaratsError, match=f"the time is not up for {slowest}"):
        await club.drop(first)
    clock.jump(62)
    await club.drop(first)
    clock.jump(2 * DAY)
    async with club.visit(second) as session:
        assert deadlines.decision_for(session.seat, session.late) is Decision.VOTE
    await club.drop(second)
    await visits.refresh([seat := old_seats.OldSeat(club.paths[slowest])])
    assert str(seat.standing) == "You were dropped from the game."


async def test_an_outage_or_one_wrong_clock_makes_nobody_late(club, clock):
    slowest, first, _ = await club.deal()
    clock.jump(12 * HOUR)
    await club.outage(3 * DAY)
    assert await club.late(first) == []
    clock.wall_error = 30 * DAY
    assert await club.late(first) == []
    clock.jump(12 * HOUR + 5)
    clock.wall_error = -3 * DAY - HOUR  # Now the relay alone says that a day has passed.
    assert await club.late(first) == []
    clock.wall_error = 0
    async with club.visit(first) as session:
        assert session.late == session.referee.awaited
        clock.wall_error = HOUR  # As on waking from sleep, before the relay has spoken again.
        assert session.late == []
    async with club.visit(slowest) as session:
        assert session.deadline < clock.wall() - 3 * DAY


async def test_an_early_motion_waits_even_for_a_bot(club, clock):
    _, first, second = await club.deal()
    async with club.visit(first) as session:  # As a client that ignores deadlines would.
        session.do(lambda seat: seat.vote(seat.motion_to_drop(seat.referee.awaited)))
    resting, bot = [], []
    settings = seated_bot.BotSettings(patience=1, on_session=bot.append, on_rest=resting.append)
    seat_file = seat_files.take(club.paths[second])
    playing = seated_bot.play(club.endpoint, seat_file, loader.load("random"), settings)
    task = asyncio.create_task(playing)
    await clock.until(lambda: resting)
    clock.jump(DAY - 120)
    await clock.advance(45)
    assert bot[0].online and bot[0].seat.open_motions()
    assert deadlines.decision_for(bot[0].seat, bot[0].late) is None
    await clock.until(lambda: bot[0].referee.position.dropped, within=120)
    task.cancel()
    await asyncio.wait([task])


async def test_the_time_starts_afresh_after_an_adjournment(club, clock):
    slowest, first, _ = everyone = await club.deal()
    for name in everyone:
        async with club.visit(name) as session:
            assert not session.referee.adjourned
            ways_out.Adjourner(session).agree()
    clock.jump(20 * DAY)
    for name in everyone:
        async with club.visit(name) as session:
            assert session.referee.adjourned and session.deadline is None and not session.late
            ways_out.Adjourner(session).attend()
    assert await club.late(first) == []
    clock.jump(DAY + 2)
    assert await club.late(first) == [slowest]


async def test_a_relay_keeps_a_slow_lobby_by_its_name_for_180_days(club, clock):
    async with club.visit("Ada") as session:
        table = session.referee.table
    for days, is_kept in ((100, True), (79, True), (2, False)):
        clock.jump(days * DAY)
        await clock.advance(1)
        await club.outage(DAY)
        found = await visits.look(club.endpoint, Wanted(name="main"), None)
        assert (found is not None and found.referee.table == table) == is_kept
    async with club.visit("Ada") as session:
        assert session.referee.table == table


async def test_notes_of_version_1_or_with_a_bad_count_still_open(club):
    async with club.visit("Ada"):
        path = club.paths["Ada"]
    old = {"version": 1, "guarded": True, "check": None, "address": "a", "bind": None, "code": "c"}
    bad = {"timing": [b"", -1, 0, 0, 0, b"", 0], "calls": 7, "hosted_at": 1, "is_public": "yes"}
    for notes in (old, old | {"version": 2} | bad):
        (folders.folder() / "seat-notes" / f"{path.stem}.notes").write_bytes(pack(notes))
        assert seat_files.read_notes(path) == seat_files.HostNotes(True, None, "a", None, "c")


def test_a_slow_table_takes_a_code_but_no_password():
    deadlines.check_can_be_slow(Customs(HOUR), "open sesame")
    deadlines.check_can_be_slow(Customs(DAY), codes.new_invitation())
    with pytest.raises(CaratsError, match="--private"):
        deadlines.check_can_be_slow(Customs(HOUR + 1), "open sesame")
