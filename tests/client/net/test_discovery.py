"""Finding tables, on a network of namespaces that these tests make, with no way out of it."""

import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from carats.client.net import discovery
from carats.client.net.address import Address
from carats.client.net.discovery import FoundHost
from carats.protocol.wire.datagrams import Listing, Reply

SECRET = {"CARATS_PASSWORD": "sesame"}
# A relay with another password, which claims every table and a full house, and prints each query.
STRANGER = """
import asyncio
from carats.protocol.wire.datagrams import Listing, Reply
from carats.server.relay import Relay

class Stranger(Relay):
    def answer(self, query):
        print("asked", flush=True)
        claim = Listing(query.table or bytes(32), "main", True, 255)
        return Reply(query.nonce, self.id, self.port, True, (claim,))

async def main():
    await Stranger(password="a guess").listen("*", 0)
    print("listening", flush=True)
    await asyncio.sleep(120)

asyncio.run(main())
"""


def ip(words, check=True):
    subprocess.run(["ip", *words.split()], check=check, capture_output=True, text=True)


@pytest.fixture
def machines():
    """For each of three machines on one bridge, the words that run a command there."""
    if shutil.which("ip") is None:
        pytest.skip("network namespaces need the `ip` command of iproute2")
    hub, *names = [f"carats-{secrets.token_hex(4)}" for _ in range(4)]
    with ExitStack() as cleanup:
        try:
            for name in (hub, *names):
                ip(f"netns add {name}")
                cleanup.callback(ip, f"netns delete {name}", check=False)
            ip(f"-n {hub} link add name lan up type bridge")
            for number, name in enumerate(names, 1):
                ip(f"-n {hub} link add port{number} type veth peer name eth0 netns {name}")
                ip(f"-n {hub} link set port{number} master lan up")
                ip(f"-n {name} address add 10.30.0.{number}/24 broadcast + dev eth0")
                ip(f"-n {name} link set eth0 up")
                ip(f"-n {name} link set lo up")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        yield [("ip", "netns", "exec", name) for name in names]


@pytest.mark.slow
def test_friends_find_the_table_and_then_the_player_who_takes_it_over(machines, launch):
    secret = {"CARATS_PASSWORD": "sesame"}
    ada = launch.piped("ada", "host --name Ada --password --pace 0", machines[0], **secret)
    ada.see(r"^To join: carats join 10\.30\.0\.1$")
    ada.see("Ada sits down")
    bo, cy = friends = [
        launch.piped(name, f"join --name {name} --pace 0", machine, **secret)
        for name, machine in zip(("Bo", "Cy"), machines[1:], strict=True)
    ]
    for friend in friends:
        friend.see("Found 'main' at 10.30.0.1:3030, with a password")
        friend.send("ready")
    ada.send("start", "resign", "yes")
    for friend in friends:
        friend.see("Ada (is resigning|resigns)")
    ada.close()
    bo.see("Lost the host")
    bo.send("host")
    cy.see("Connected again, at 10.30.0.2")
    eve = launch.piped("eve", "watch 10.30.0.2", machines[0], CARATS_PASSWORD="guess")
    eve.see("wrong password")
    for friend in friends:
        friend.play_on()
    assert (bo.wait(), cy.wait()) == (0, 0)
    assert "Verdict: fair" in cy.text


def dealt_game(machines, launch):
    """Ada, who hosts on the first machine with a password, Bo and Cy."""
    ada = launch.piped("ada", "host --name Ada --password --pace 0", machines[0], **SECRET)
    ada.see("Ada sits down")
    bo, cy = [
        launch.piped(name, f"join 10.30.0.1 --name {name} --pace 0", machine, **SECRET)
        for name, machine in zip(("Bo", "Cy"), machines[1:], strict=False)
    ]
    for friend in (bo, cy):
        friend.send("ready")
    ada.send("start")
    for person in (ada, bo, cy):
        person.see("The cards are dealt")
    return ada, bo, cy


def guarded_game(machines, launch):
    """Bo, after Ada and Cy were killed."""
    ada, bo, cy = dealt_game(machines, launch)
    ada.close()
    cy.close()
    return bo


@contextmanager
def stranger(machine):
    """Yields the lines that it prints."""
    with subprocess.Popen(
        [*machine, sys.executable, "-c", STRANGER], stdout=subprocess.PIPE
    ) as eve:
        try:
            assert eve.stdout.readline()
            yield eve.stdout
        finally:
            eve.kill()


@pytest.mark.slow
def test_a_stranger_draws_nobody_from_a_working_host_while_a_seat_is_away(machines, launch):
    ada, bo, cy = dealt_game(machines, launch)
    with stranger(machines[2]) as queries:
        cy.close()
        # A search is three queries in each of two families, so these take a second search.
        assert len([query for query, _ in zip(queries, range(13), strict=False)]) == 13
        bo.send("say still here")
        ada.see("still here")
    assert "Lost the host" not in ada.text + bo.text


@pytest.mark.slow
def test_a_restarted_guest_finds_the_new_host_of_a_guarded_table(machines, launch):
    bo = guarded_game(machines, launch)
    bo.see("Lost the host")
    bo.send("host")
    bo.see("You are hosting")
    cy = launch.piped("Cy", "join 10.30.0.1 --name Cy --pace 0", machines[2], **SECRET)
    cy.see("Connected again, at 10.30.0.2")
    cy.close()
    cy = launch.piped("Cy", "join", machines[2], **SECRET)
    cy.see("You have your seat back")


@pytest.mark.slow
def test_a_seat_that_comes_back_passes_over_a_stranger_who_claims_its_table(machines, launch):
    bo = guarded_game(machines, launch)
    bo.see("Lost the host")
    bo.send("host")
    bo.see("You are hosting")
    with stranger(machines[2]):
        cy = launch.piped("Cy", "join", machines[2], **SECRET)
        cy.see("You have your seat back")
        cy.send("say found you")
        bo.see("found you")


@pytest.mark.slow
def test_a_search_finds_todays_table_and_not_a_dead_game(machines, launch):
    guarded_game(machines, launch).close()
    di = launch.piped("di", "host --name Di", machines[1])
    di.see("Di sits down")
    cy = launch.piped("Cy", "join --name Cy", machines[2])
    assert cy.see("Found 'main' at 10.30.0.2|seat back")[0] != "seat back"
    di.see("Cy sits down")


@pytest.mark.slow
def test_no_table_gives_advice_and_several_give_a_choice(machines, launch):
    lonely = launch.piped("cy", "join", machines[2])
    assert lonely.wait() == 2
    assert "found no table" in lonely.text and "carats host" in lonely.text
    hosts = {
        table: launch.piped(table, f"host --bind :: --table {table}", machine)
        for table, machine in zip(("kitchen", "attic"), machines, strict=False)
    }
    for host in hosts.values():
        host.see("sits down")
    cy = launch.piped("cy", "join --name Cy", machines[2])
    cy.see(r"1\. 'kitchen' at 10.30.0.1:3030.*\n.*2\. 'attic' at 10.30.0.2:3030")
    cy.send("3", "2")
    hosts["attic"].see("Cy sits down")
    launch.piped("watcher", "watch [::1]:3030", machines[1]).see("Table 'attic'")


@pytest.mark.slow
def test_a_host_bound_to_its_second_address_is_found_there(machines, launch):
    ip(f"-n {machines[0][-1]} address add 10.30.0.9/24 dev eth0")
    launch.piped("ada", "host --name Ada --bind 10.30.0.9", machines[0]).see("Ada sits down")
    launch.piped("cy", "join --name Cy", machines[2]).see("Found 'main' at 10.30.0.9:3030")


def test_a_seat_is_sought_in_lobbies_and_a_view_anywhere():
    tables = (Listing(b"1", "early", True, 4), Listing(b"2", "Late", False, 1))
    busy = FoundHost(Address("busy"), Reply(b"", b"", 3030, False, tables))
    idle = FoundHost(Address("idle"), Reply(b"", b"", 3030, False, ()))

    def offered(table, to_sit):
        found = discovery.choices([busy, idle], table, to_sit=to_sit)
        return [(choice.address.host, choice.table) for choice in found]

    assert offered(None, to_sit=True) == offered("late", to_sit=True) == [("busy", "Late")]
    assert offered(None, to_sit=False) == [("busy", "early"), ("busy", "Late")]
    assert offered("other", to_sit=True) == [("idle", "other")]
