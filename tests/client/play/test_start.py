"""Games that start from settings, with no terminal, and the snapshots that they give."""

import asyncio
import dataclasses
import gc
import socket
from contextlib import asynccontextmanager
from enum import Enum
from fractions import Fraction
from pathlib import Path

import pytest

from carats.client.net.address import Address
from carats.client.play import start
from carats.client.play.settings import Settings
from carats.client.session.relays import HostSettings
from carats.client.session.seats import TableOptions
from carats.client.storage import folders, seat_files
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.input.table_actions import GAME_ACTIONS
from carats.errors import CaratsError
from carats.protocol.table.referee import Status
from carats.rules import EXTENSIONS, Rules
from carats.view import View
from tests.support.terminals import PATIENCE

QUICK = Settings(name="Ada", pace=0, level="easy", options=TableOptions(players=3))


class Answers:
    """The `Questions` of a front that is no terminal."""

    def __init__(self, agrees=True):
        self.agrees, self.heard = agrees, []

    def can_ask(self):
        return True

    def tell(self, *lines):
        self.heard += map(str, lines)

    notice = tell

    async def confirm(self, *lines, default=False):
        self.tell(*lines)
        return self.agrees

    async def password(self):
        return "sesame"

    async def read_secret(self, question):
        return None

    @property
    def address(self):
        return Address.parse(self.heard[0].removeprefix("listening on "))


@asynccontextmanager
async def running(starting):
    controller = await starting
    task = asyncio.create_task(controller.run())
    try:
        yield controller
    finally:
        controller.leave()
        await task
        await controller.departure.close()


async def until(controller, condition):
    async with asyncio.timeout(PATIENCE):
        while not condition(controller.snapshot):
            await asyncio.sleep(0.002)
    return controller.snapshot


async def deal(controller):
    await until(controller, lambda snapshot: snapshot.can_start_now)
    controller.lobby.start()
    return await until(controller, lambda snapshot: snapshot.view)


async def play_out(controller):
    while not (await until(controller, lambda s: s.deciding or s.is_concluded)).is_concluded:
        controller.play_hint()
    return controller.snapshot


@pytest.mark.slow
async def test_games_follow_one_another_in_one_loop_and_print_nothing(capfd):
    tasks, codes = asyncio.all_tasks(), []
    async with running(start.play(QUICK, Answers())) as controller:
        codes.append((await deal(controller)).code)
    assert controller.departure.keeps_seat
    for answers in (Answers(), Answers(agrees=False)):
        async with running(start.play(QUICK, answers)) as controller:
            if not answers.agrees:
                await deal(controller)
                ending = await play_out(controller)
            codes.append((await until(controller, lambda snapshot: snapshot.view)).code)
        assert answers.heard[0] == "You have an unfinished game against Mona and Otto."
    assert codes[0] == codes[1] != codes[2]
    assert (ending.stage, ending.outcome.exit_status) == (Status.FINISHED, 0)
    assert str(ending.outcome.lines[-1]).startswith("Verdict: fair")
    assert seat_files.heads() == []
    assert capfd.readouterr() == ("", "")
    await until(controller, lambda _: asyncio.all_tasks() <= tasks)


async def test_a_start_that_fails_frees_its_port():
    answers = Answers()
    folders.logs().mkdir(parents=True, exist_ok=True)
    (folders.folder() / "seats").write_text("a file, where the seat files should go")
    with pytest.raises(CaratsError):
        await start.host(QUICK, HostSettings(bind="127.0.0.1", port=0), answers)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(answers.address, timeout=PATIENCE)


async def test_a_verb_that_does_not_apply_is_refused():
    async with running(start.play(QUICK, Answers())) as controller:
        await until(controller, lambda snapshot: snapshot.can_start_now)
        before = controller.snapshot
        assert controller.snapshot is before
        for word in ("bot", "rematch", "page", "host", "auto", "resign"):
            with pytest.raises(CaratsError):
                Interpreter(controller, GAME_ACTIONS).enter(word)
        await deal(controller)
        with pytest.raises(CaratsError):
            Interpreter(controller, GAME_ACTIONS).enter("players 4")


def reachable(root, seen):
    """Everything that `root` holds, public or not, down to values that hold nothing."""
    waiting = [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, type):
            continue
        seen[id(thing)] = thing
        yield thing
        if hasattr(thing, "__dict__") and dataclasses.is_dataclass(thing):
            waiting += vars(thing).values()
        elif not isinstance(thing, Enum | Path):
            waiting += gc.get_referents(thing)


def is_frozen(thing):
    if dataclasses.is_dataclass(thing):
        return thing.__dataclass_params__.frozen
    if isinstance(thing, dict):
        return type(thing) is type(View(None, 0, 0, (), {}).peeked)
    plain = (type(None), int, float, str, bytes, Fraction, Enum, Path, tuple, frozenset)
    return isinstance(thing, plain)


@pytest.mark.slow
async def test_snapshots_are_frozen_and_hold_no_secret_but_their_own_view():
    options = TableOptions(Rules(extensions=EXTENSIONS), 3)
    ada, bo = (dataclasses.replace(QUICK, name=name, options=options) for name in ("Ada", "Bo"))
    answers, hosted = Answers(), HostSettings(bind="127.0.0.1", port=0, password="sesame", bots=1)
    async with (
        running(start.host(ada, hosted, answers)) as host,
        running(start.watch(QUICK, (await arrival(host, answers)), answers)) as watcher,
        running(start.join(bo, answers.address, answers)) as guest,
    ):
        kept = {controller: [] for controller in (host, guest, watcher)}
        for controller, snapshots in kept.items():
            controller.on_change.append(lambda c=controller, s=snapshots: s.append(c.snapshot))
        await until(guest, lambda snapshot: snapshot.may.get_ready)
        guest.session.do(lambda seat: seat.set_ready(True))
        guest.session.chat("good luck")
        dealt = await deal(host)
        Interpreter(host, GAME_ACTIONS).enter(f"guess {dealt.state.colours[1]} -10")
        secrets = [secret for _, head in seat_files.heads() for secret in head.secrets]
        await asyncio.gather(*map(play_out, kept))
    assert len(secrets) == 6 and all(isinstance(secret, bytes) for secret in secrets)
    for controller, snapshots in kept.items():
        assert {snapshot.stage for snapshot in snapshots} >= {Status.PLAYING, Status.FINISHED}
        seen = {}
        things = [thing for snapshot in snapshots for thing in reachable(snapshot, seen)]
        assert [thing for thing in things if not is_frozen(thing)] == []
        blobs = {thing for thing in things if isinstance(thing, bytes)}
        assert not any(secret in blob for secret in secrets for blob in blobs)
        assert not any("sesame" in thing for thing in things if isinstance(thing, str))
        seats = {thing.seat for thing in things if isinstance(thing, View)}
        assert seats == {controller.snapshot.seat} - {None}
        face_up = {v for s in snapshots if s.needs_decision for v in s.state.valuations}
        assert face_up == {None}


async def arrival(host, answers):
    await until(host, lambda snapshot: snapshot.lobby)
    return answers.address
