"""What is told of an unfinished game, and the printed commands that lead back to it."""

import asyncio
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import closing, redirect_stdout
from io import StringIO

import pytest

from carats import CaratsError, Rules
from carats.client.cli import main
from carats.client.net.connection import Endpoint
from carats.client.session import old_seats, relays, seats
from carats.client.session.relays import HostSettings
from carats.client.storage import folders, preferences
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.client.system import shell
from carats.messages import Message
from carats.protocol.wire import limits
from carats.server.relay import EVERY_ADDRESS
from carats.server.system.files import DiskError
from tests.support.old_games import address_of
from tests.support.terminals import ENTER
from tests.support.visitor import Visitor

posix = pytest.mark.skipif(sys.platform == "win32", reason="reads commands as a POSIX shell does")


async def printed(*words):
    """Run a command beside the party's event loop."""
    with redirect_stdout(StringIO()) as output:
        await asyncio.to_thread(main, list(words))
    return output.getvalue()


async def listing():
    return {seat["name"]: seat for seat in json.loads(await printed("seats", "--json"))["seats"]}


@pytest.mark.slow
async def test_seats_tells_whose_move_it_is_and_disturbs_nobody(party):
    people = await party.start("Ada", "Bo", "Cy")
    mover = await people[0].until(lambda: next((p for p in people if p.snapshot.deciding), None))
    name, absent = mover.session.saved.ticket.name, next(p for p in people if p is not mover)
    found = await listing()
    assert {who: seat["my_move"] for who, seat in found.items()} == {w: w == name for w in found}
    assert [seat["awaited"] for seat in found.values()] == [[name]] * 3
    assert "It is your move." in await printed("seats")
    assert not any("Lost the host" in person.history for person in people)

    await absent.leave()
    step = len(mover.referee.positions)
    mover.interpreter.enter("auto")
    await mover.until(lambda: len(mover.referee.positions) > step and mover.session.delivered)
    awaited = [mover.referee.state.names[seat] for seat in mover.referee.awaited]
    seat = (await listing())[absent.session.saved.ticket.name]
    assert (seat["awaited"], seat["host_answered"]) == (awaited, True)
    party.relay.close()
    seat = (await listing())[absent.session.saved.ticket.name]
    assert (seat["awaited"], seat["host_answered"]) == (awaited, False)
    assert "No news from its host since 20" in await printed("seats")


@pytest.mark.slow
async def test_mute_hosts_are_asked_side_by_side_and_given_up_on(party):
    for person in await party.start("Ada", "Bo", "Cy"):
        await person.leave()
    party.relay.close()
    await asyncio.sleep(0)
    with socket.create_server(("127.0.0.1", party.endpoint.address.port)) as mute:
        assert [seat["host_answered"] for seat in (await listing()).values()] == [False] * 3
        mute.setblocking(False)
        for _ in range(3):  # In turn, the first would have used up all the time.
            mute.accept()[0].close()


@pytest.mark.slow
@pytest.mark.parametrize("first", ["ledger", "audit", "join"])
def test_a_seat_dropped_while_away_is_told_the_truth_by_whatever_looks_first(launch, first):
    relay = launch.piped("relay", "host --headless --bind 127.0.0.1 --port 0")
    address = address_of(relay)
    bo = launch.piped("bo", f"join {address} --name Bo --pace 0 --players 3 --extensions sharks")
    bo.see("sits down")
    bots = launch.piped("bots", f"bot {address} --count 2 --patience 0.2 --strategy random --json")
    bo.send("start")
    bo.end_input()
    assert (bo.wait(), bots.wait()) == (0, 3)
    truth = json.loads(bots.see(r"\{.*\}")[0])
    if first == "join":
        bo = launch.terminal("bo", f"join {address} --name Bo --plain", size=(200, 400))
        bo.see(r"Looking back[\s\S]*Verdict: partial")
        bo.send("quit\n")
        assert bo.wait() == 3 and not list(launch.folder.glob("bo/seats/*.seat"))
    elif first == "audit":
        assert json.loads(launch.piped("bo", "audit --json").see(r"\{.*\}")[0])["absent"] == ["Bo"]
    else:
        # Restarted, a host has the game only in its log.
        relay.close()
        port = address.rpartition(":")[2]
        address_of(launch.piped("relay", f"host --headless --bind 127.0.0.1 --port {port}"))
        ledger = json.loads(launch.piped("bo", "ledger --solo --json").see(r"\{.*\}")[0])
        [own], [due] = (
            [p for p in each["players"] if p["name"] == "Bo"] for each in (ledger, truth)
        )
        assert (own["games"], float(own["balance"])) == (1, float(due["balance"]))


@pytest.mark.slow
async def test_home_selects_continue_while_others_wait(party):
    ada, _ = await party.start("Ada", "Bo", bots=1)
    await ada.leave()
    preferences.remember(name="Ada", animation=False, is_new=False)
    async with Visitor() as visitor:
        await visitor.see("Your game with Bo")
        visitor.send(ENTER)
        await visitor.see("with Bo")
        await visitor.until(lambda: "Past games" not in visitor.text)
        assert len(list(folders.seats().iterdir())) == 3  # No solo game has begun.


@pytest.mark.slow
async def test_the_handover_that_is_one_too_many_is_refused_with_the_limit(party):
    _, bo = await party.start("Ada", "Bo", bots=1)
    for _ in range(limits.HANDOVERS):
        await bo.type("handover code", confirm=True)
        await bo.until(lambda: bo.snapshot.may.take_seat and not bo.snapshot.handovers.is_under_way)
        await bo.type(bo.snapshot.handovers.invitation.commands[0].split()[-1], confirm=True)
        await bo.until(lambda: bo.snapshot.is_online and not bo.snapshot.is_spectator)
    for line in ("handover", "handover bot", "handover code"):
        with pytest.raises(CaratsError, match="10 times, which is the limit"):
            bo.interpreter.enter(line)


async def test_a_machine_that_cannot_save_a_given_seat_tries_again(party, clock, monkeypatch):
    def full(saved):
        raise DiskError(Message("no space left"))

    ada, bo = await party.start("Ada", "Bo", bots=1)
    with monkeypatch.context() as disk:
        disk.setattr(SeatFile, "write", full)
        await bo.type("handover bot", confirm=True)
        await ada.until(lambda: "No bot can take the seat yet" in ada.history)
        await clock.until(lambda: "No bot has sat down in your seat yet" in bo.history)
    await clock.until(lambda: "A bot takes Bo's seat." in ada.history)


def told(person):
    [command] = re.findall(
        "any day: (.*)", "\n".join(map(str, person.controller.departure.last_words()))
    )
    return command


@posix
async def test_whoever_took_over_as_host_is_told_one_command_everywhere(party):
    ada, bo = await party.start("Ada", "Bo", bots=1)
    party.relay.close()
    await bo.type("host")
    await ada.until(lambda: "Connected again" in ada.history and not ada.snapshot.away)
    await ada.type("adjourn")
    await bo.until(lambda: bo.snapshot.adjournment.is_proposed)
    await bo.type("adjourn")
    await asyncio.gather(ada.task, bo.task)
    found, port = await listing(), party.endpoint.address.port
    assert told(bo).startswith(f"carats host --bind 127.0.0.1 --port {port} --resume ")
    assert [shlex.split(told(p)) for p in (ada, bo)] == [found[n]["command"] for n in ("Ada", "Bo")]


@pytest.mark.parametrize("is_public", [False, True])
async def test_a_default_host_comes_back_at_every_address(party, is_public):
    """No test may listen at every address, so the notes are made as such a host makes them."""
    hosted = HostSettings(bind=EVERY_ADDRESS, is_public=is_public)
    own = Endpoint(party.endpoint.address._replace(port=hosted.port))
    with closing(seats.new(Ticket("host", "Ada"), Rules(), None)) as seat_file:
        seat_file.save_notes(relays.noted(seat_file.notes, hosted, own))
    command = ["carats", "host", *["--public"] * is_public, "--resume", seat_file.path.stem]
    assert old_seats.OldSeat(seat_file.path).command() == command


@posix
@pytest.mark.slow
def test_the_printed_commands_of_a_private_table_with_awkward_names_all_run(launch, tmp_path):
    def shell(who, line):
        return launch.piped(who, "", inside=["bash", "-c", f'exec "$@" {line}', "bash"])

    def way_back(program):
        assert program.wait() in (0, 3), program.text
        words = program.see("To go on, any day: carats (.*)")[1]
        assert "--code" not in words
        return words

    strategy = tmp_path / "-Zoë's $HOME bot.py"
    strategy.write_text(
        "from carats import strategies\n\nclass Bot:\n"
        "    def choose(self, view):\n"
        "        return strategies.make('random').choose(view)\n"
    )
    table = "--bind 127.0.0.1 --port 0 --private --table=-fun- --players 3 --pace 0"
    ada = launch.piped("ada", f"host --name=-Ada {table}")
    join = ada.see("To join: carats join (.*)")[1]
    ada.see("Ada sits down")
    bo = shell("bo", f"""join {join} --name "B'o $x" --pace 0""")
    bot = shell("cy", f"bot {join} --strategy {shlex.quote(f'{strategy}:Bot')}")
    bo.send("ready")
    ada.send("start", "adjourn")
    bo.see("`adjourn` agrees")
    bo.send("adjourn")
    ways = {"ada": way_back(ada), "bo": way_back(bo), "cy": way_back(bot)}
    back = {}
    for who, words in ways.items():
        assert launch.piped(who, "seats").see("To go on: carats (.*)")[1] == words
        back[who] = shell(who, words)
        back[who].see("seat back|back at table")
    back["ada"].see("The adjourned game goes on")
    back["bo"].play_on()  # A script that has run out stays until its own move.
    back["ada"].end_input()
    meanwhile = back["ada"].see("in another terminal: carats (.*)")[1]
    shell("ada", meanwhile).see("You have your seat back")


@posix
@pytest.mark.parametrize("value", ["-fun-", "—code", "a b", "it's $x", "a\nb", "\udcff.py", "~"])
def test_a_shell_hands_back_the_very_value_that_was_written(value):
    line = shell.join(["printf", "%s\\0", *shell.option("--table", value)])
    words = os.fsdecode(subprocess.check_output(["bash", "-c", line])).split("\0")[:-1]
    assert words == ([f"--table={value}"] if value[0] in "-—" else ["--table", value])
