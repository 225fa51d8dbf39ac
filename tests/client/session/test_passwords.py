"""A table with a password stays guarded, whoever crashes and whoever hosts it next."""

import shutil
from contextlib import ExitStack, closing

import pytest

from carats import Rules
from carats.client.net.connection import Endpoint
from carats.client.play.hosting import LocalHost
from carats.client.session import seats, visits
from carats.client.session.session import Session
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.handshake import Wanted
from tests.support.old_games import HOST, address_of, headless, restore
from tests.support.peers import ticket
from tests.support.terminals import Launcher

SECRET = {"CARATS_PASSWORD": "sesame"}
CODE, NEW_CODE = "GEM-7K2M-Q9XD-4TBH", "GEM-7K2M-Q9XD-4TBJ"
WIDE = (200, 300)


@pytest.fixture(scope="module")
def crashed_homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashed")
    with ExitStack() as cleanup:
        launch = Launcher(folder / "homes", cleanup)
        ada = launch.piped("ada", f"{HOST} --port 0 --bots 1 --password", **SECRET)
        address = address_of(ada)
        ada.see("Mona")
        bo = launch.piped("bo", f"join {address} --name Bo --pace 0", **SECRET)
        bo.send("ready")
        ada.send("start")
        for person in (ada, bo):
            person.see("The cards are dealt")
    return (folder / "homes").rename(folder / "kept"), address


@pytest.fixture
def address(crashed_homes, launch):
    """Where Ada hosted a game for Bo, with a password, until both were killed."""
    homes, address = crashed_homes
    shutil.copytree(homes, launch.folder, dirs_exist_ok=True)
    return address


def port(address):
    return address.split(":")[1]


def is_guarded(launch, address):
    stranger = launch.piped("eve", f"watch {address}")
    return stranger.see("a password is needed|check number")[0] != "check number"


@pytest.mark.slow
def test_a_guest_who_takes_the_table_over_is_asked_for_its_password(launch, address):
    bo = launch.terminal("bo", f"join {address} --pace 0", size=(120, 40))
    bo.see("Lost the host")
    bo.send("host\r")
    bo.browsing = True
    bo.see("Password:|You are hosting")
    bo.send("sesame\n")
    bo.see("You are hosting")
    assert is_guarded(launch, address)
    assert b"sesame" not in bo.raw
    assert not any(b"sesame" in path.read_bytes() for path in launch.folder.glob("*/seat*/*"))


@pytest.mark.slow
def test_a_script_cannot_reopen_the_table_without_its_password(launch, address):
    bo = launch.piped("bo", f"join {address}")
    bo.send("host")
    assert "set CARATS_PASSWORD" in bo.see("Cannot host here.*|You are hosting")[0]
    ada = launch.piped("ada", f"{HOST} --port 0")
    assert ada.see("set CARATS_PASSWORD|listening")[0] != "listening"
    assert ada.wait() == 2
    ada = launch.piped("ada", f"{HOST} --port 0", CARATS_PASSWORD="another")
    assert is_guarded(launch, address_of(ada))
    ada.see("not the password that the table had")


@pytest.mark.slow
def test_plain_host_asks_again_after_a_slip_and_the_waiting_guest_is_asked_too(launch, address):
    bo = launch.terminal("bo", f"join {address} --plain", size=WIDE)
    bo.see("Lost the host")
    ada = launch.terminal("ada", f"{HOST} --port {port(address)} --plain", size=WIDE)
    assert ada.see("Password:|listening")[0] == "Password:"
    ada.send("sesami\n")
    ada.see("not this table's password")
    ada.send("sesame\n")
    ada.see("You have your seat back")
    assert is_guarded(launch, address)
    bo.see("Password:")
    bo.send("sesami\n")
    bo.see("Wrong password. Password:")
    bo.send("sesame\n")
    bo.see("Connected again")
    bo.send("say back again\n")
    ada.see("back again")
    assert b"sesam" not in ada.raw + bo.raw


def test_a_guest_is_asked_when_the_host_returns_later(launch, address):
    bo = launch.terminal("bo", f"join {address} --plain", size=WIDE)
    bo.see("Lost the host")
    launch.piped("ada", f"{HOST} --port {port(address)} --password", **SECRET)
    assert bo.see("Password:|carats: .*")[0] == "Password:"
    bo.process.send_signal(2)
    assert bo.wait() == 2
    assert "Your seat is kept" in bo.text


def test_a_guarded_game_goes_to_an_unguarded_relay_only_if_its_owner_says_so(launch, address):
    headless(launch, port(address))
    bo = launch.piped("bo", f"join {address}", **SECRET)
    bo.send("say hello")
    assert bo.see("has no password|hello")[0] == "has no password"
    assert not list(launch.folder.glob("relay/logs/*"))
    bo.close()
    bo = launch.terminal("bo", f"join {address} --plain", size=WIDE)
    bo.see("anybody can watch")
    bo.send("yes\n")
    bo.see("Not connected|Too few")


def test_the_listed_way_to_go_on_keeps_the_hosts_interface_and_password(launch, address):
    words = launch.piped("ada", "seats").see("with a password.*\n.*To go on: carats (.*)")[1]
    assert words.startswith(f"host --bind 127.0.0.1 --port {port(address)} --resume ")
    launch.piped("ada", words, **SECRET).see("You have your seat back")
    assert is_guarded(launch, address)


@pytest.mark.slow
def test_a_rematch_stays_guarded(launch, address):
    ada = launch.piped("ada", f"{HOST} --port {port(address)} --password", **SECRET)
    ada.see("You have your seat back")
    bo = launch.piped("bo", f"join {address} --pace 0", **SECRET)
    bo.play_on()
    while ada.see("^Your move|^The game is over")[0] == "Your move":
        ada.send("auto")
    ada.send("rematch")
    ada.see("Ada sits down")
    ada.close()
    again = launch.piped("ada", f"{HOST} --port 0")
    assert again.see("set CARATS_PASSWORD|listening")[0] != "listening"


def test_a_guest_who_hosts_from_a_released_seat_file_is_warned(launch):
    restore(launch, "bo")
    host, address = headless(launch)
    host.close()
    [seat] = launch.folder.glob("bo/seats/*")
    bo = launch.piped("bo", f"join {address} --resume {seat.stem}")
    bo.send("host")
    bo.see("cannot tell whether its table had a password")
    bo.see("You are hosting")


@pytest.mark.parametrize("words", [HOST, "host --headless --bind 127.0.0.1"])
def test_a_password_in_the_environment_guards_a_host(launch, words):
    assert is_guarded(launch, address_of(launch.piped("ada", f"{words} --port 0", **SECRET)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "env", "holds"),
    [
        (f"--code {NEW_CODE}", {}, NEW_CODE),
        ("", {"CARATS_PASSWORD": NEW_CODE}, NEW_CODE),
        ("--password", SECRET, "sesame"),
        ("--private", {}, CODE),
        ("", SECRET, CODE),
    ],
)
def test_a_new_secret_holds_when_a_private_table_is_hosted_again(launch, words, env, holds):
    ada = launch.piped("ada", f"{HOST} --port 0 --bots 1 --code {CODE}")
    ada.see("Mona")
    ada.close()
    ada = launch.piped("ada", f"{HOST} --port 0 {words}", **env)
    address = address_of(ada)
    ada.see("You have your seat back")
    for secret in {CODE, holds}:
        guest = launch.piped("bo", f"watch {address}", CARATS_PASSWORD=secret)
        assert (guest.see("Table 'main'|carats: ")[0] == "Table 'main'") == (secret == holds)
    assert ("admits nobody now" in ada.text) == (holds != CODE)
    assert ("keeps its invitation code" in ada.text) == (holds == CODE and bool(env))


def test_a_code_can_be_typed_at_a_prompt(launch):
    ada = launch.terminal("ada", f"{HOST} --port 0 --plain --password", size=WIDE)
    ada.see("Password for this host:")
    ada.send(f"{CODE}\n")
    address = ada.see(rf"carats join (\S+) --code {CODE}")[1]
    bo = launch.terminal("bo", f"join {address} --name Bo --plain", size=WIDE)
    bo.see("Invitation code:")
    bo.send(f"{CODE.lower()}\n")
    ada.see("Bo sits down")


async def test_a_solo_table_admits_nobody():
    with closing(LocalHost()) as host:
        own = await host.listen_alone()
        async with Session(own, seats.new(ticket("Ada"), Rules(), 3)) as ada:
            await ada.until(lambda: ada.online)
            assert not ada.notes.guarded  # Its player is never told of a password.
            with pytest.raises(Refused, match="password"):
                await visits.look(Endpoint(own.address), Wanted(), None)
