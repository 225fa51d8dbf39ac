"""A host on Windows Python, with guests from both systems.

Wine may never free the port of a process that is killed inside `select`. So only one test listens
on the usual port, and every other host picks a free one.
"""

import socket
import struct
import subprocess
from contextlib import ExitStack

import pytest

from carats.protocol.wire import codes, datagrams, frames
from carats.server import tls
from tests.support.peers import HELLO
from tests.support.processes import result_of, wait_for

AFTER_THE_DEAL = 35_000  # Bytes of log, at three seats.
LAN_ADDRESS = "10.30.0.1"


def connect(address):
    host, _, port = address.partition(":")
    return socket.create_connection((host, int(port)), timeout=60)


def reset_a_connection(address):
    with connect(address) as guest:
        guest.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


@pytest.fixture
def lan(python):
    """One more address on loopback, which is all that the namespace has."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(f"ip address add {LAN_ADDRESS}/24 broadcast + dev lo".split(), check=True)
    yield
    subprocess.run(f"ip address delete {LAN_ADDRESS}/24 dev lo".split(), check=True)


def test_a_mixed_table_ends_fair_through_a_killed_seat_and_30_resets(windows, linux):
    host, address = windows.host()
    ada, bo = windows.bot(address, "Ada", 3), windows.bot(address, "Bo", 3)
    cy = linux.bot(address, "Cy", 3, "--delay", "0.2")
    wait_for(lambda: windows.logged("host") > AFTER_THE_DEAL)
    assert ada.poll() is None
    windows.kill(ada)
    for _ in range(30):
        reset_a_connection(address)
    # As a virus scanner or a backup might, from now until after the game.
    [seat_file] = windows.files("Bo", "*.seat")
    holder = windows.python(
        "-c",
        "import sys; f = open(sys.argv[1]); print(); input()",
        seat_file,
        stdin=subprocess.PIPE,
    )
    holder.stdout.readline()
    ada = windows.bot(address, "Ada", 3)
    assert any("back at table" in line for line in ada.stderr)

    result, *others = map(result_of, (ada, bo, cy))
    assert others == [result] * 2
    assert (result["verdict"], ada.returncode, bo.returncode) == ("fair", 0, 0)
    assert sorted(result["proven"]) == ["Ada", "Bo", "Cy"]
    assert seat_file.read_bytes() == b""
    assert windows.run("seats", home="Bo").stdout == windows.run("seats", home="nobody").stdout
    for system in (windows, linux):
        assert (
            result_of(system.start("audit", "--json", *system.files("host", "*.carats"))) == result
        )
    host.kill()
    assert host.stderr.read() == ""


@pytest.mark.parametrize("hosts_system", ["windows", "linux"])
def test_a_private_table_of_both_systems_is_played_over_tls(windows, linux, hosts_system):
    host, address = {"windows": windows, "linux": linux}[hosts_system].host("--private")
    code = ("--code", host.stdout.readline().split()[-1])
    refused = windows.run("bot", address, "--code", codes.new_invitation())
    assert "wrong invitation code" in refused.stderr
    ada = windows.bot(address, "Ada", 3, *code)
    others = [linux.bot(address, name, 3, *code) for name in ("Bo", "Cy")]
    assert [result_of(seat)["verdict"] for seat in (ada, *others)] == ["fair"] * 3
    host.kill()
    assert host.stderr.read() == ""


def test_a_refusal_keeps_its_reason(windows):
    _, address = windows.host()
    with tls.guests_context().wrap_socket(connect(address)) as guest:
        guest.sendall(HELLO * 2)
        answers = list(frames.Decoder().feed(guest.makefile("rb").read()))
    assert [kind for kind, _ in answers] == ["welcome", "error"]


def test_more_connections_than_select_can_watch_leave_the_host_serving(windows, linux):
    host, address = windows.host()
    with ExitStack() as idle:
        for _ in range(600):
            idle.enter_context(connect(address))
        bots = linux.start("bot", address, "--count", 3, "--players", 3, "--json")
        assert result_of(bots)["verdict"] == "fair"
    host.kill()
    assert host.stderr.read() == ""


def test_a_host_that_is_on_no_network_says_so(windows):
    assert "on no network" in windows.start("host", "--headless", "--port", 0).stderr.readline()


def test_errors_of_the_network_are_named(windows):
    assert "(connection refused)" in windows.run("bot", "127.0.0.1:9").stderr
    _, address = windows.host()
    listen = ("host", "--headless", "--port", address.partition(":")[2], "--bind")
    assert "is taken" in windows.run(*listen, "127.0.0.1").stderr
    assert "cannot assign requested address" in windows.run(*listen, LAN_ADDRESS).stderr


def test_a_bot_whose_input_is_nul_is_not_asked_for_a_password(windows):
    _, address = windows.host("--password", env={"CARATS_PASSWORD": "sesame"})
    with open("/dev/null") as nul:  # noqa: PTH123
        assert "set CARATS_PASSWORD" in windows.run("bot", address, stdin=nul).stderr


def test_a_host_names_its_address_and_is_found_after_searchers_have_gone(windows, lan):
    host = windows.start("host", "--headless", home="host")
    assert host.stdout.readline().startswith("listening"), host.stderr.read()
    assert host.stdout.readline() == f"To join: carats join {LAN_ADDRESS}\n"
    assert "Windows Firewall" in host.stderr.readline()
    query = datagrams.encode_query(datagrams.Query(bytes(16), None))
    for _ in range(5):
        with socket.socket(type=socket.SOCK_DGRAM) as searcher:
            searcher.sendto(query, (LAN_ADDRESS, datagrams.PORT))
    assert "Table 'main'" in windows.run("join", "--name", "Bo").stdout


def test_a_search_that_finds_nothing_names_the_firewall(windows, lan):
    assert "Windows Firewall" in windows.run("join").stderr
