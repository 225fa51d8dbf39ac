"""Play by correspondence and `carats wait`, in real processes that follow the test's clock."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import datetime

import pytest

from carats.client.system import shell
from carats.protocol.crypto import work
from carats.protocol.table.referee import Referee
from carats.protocol.wire import entries, records
from tests.support.files import ROOT
from tests.support.processes import wait_for

HOUR, DAY = 3600, 24 * 3600
NAMES = ("Ada", "Bo", "Cy", "Di")
APPEND = "import sys; print(input(), file=open(sys.argv[1], 'a'), flush=True)"


def python(*words):
    return shell.join([sys.executable, "-c", *words])


class Club:
    """A private headless relay, and players with a home each."""

    def __init__(self, processes, clock):
        self.processes, self.clock, self.visits = processes, clock, 0
        self.relay, self.address = processes.host("--private", env=clock.env)
        self.code = self.relay.stdout.readline().split()[-1]
        self._referee = None

    def restart_relay(self):
        self.processes.kill(self.relay)
        port = self.address.split(":")[-1]
        self.relay, _ = self.processes.host("--private", port=port, env=self.clock.env)

    def start(self, name, *words, **options):
        return self.processes.start(*words, home=name, env=self.clock.env, **options)

    def visit(self, name, typed, *options):
        self.visits += 1
        words = ("join", self.address, "--code", self.code, "--name", name, "--pace", 0, *options)
        process = self.start(name, *words, stdin=subprocess.PIPE)
        output, errors = process.communicate(typed, timeout=120)
        assert process.returncode == 0, output + errors
        return output + errors

    def run(self, name, *words):
        return self.processes.run(*words, home=name, env=self.clock.env)

    def fill_lobby(self):
        self.visit("Ada", "", "--table-clock", "1 day", "--players", 4, "--extensions", "all")
        for name in NAMES[1:]:
            self.clock.jump(2 * DAY)
            self.restart_relay()
            self.visit(name, "ready\n")

    @property
    def referee(self):
        """The game as the relay's log has it."""
        [log] = self.processes.files("host", "*.carats")
        for _, raw in records.decode(log.read_bytes(), records.LOG).records:
            self._referee = self._referee or Referee(entries.id_of(raw))
            if entries.id_of(raw) not in self._referee.entries:
                self._referee.take(entries.parse(raw))
        work.run(self._referee.proof_checks())
        return self._referee

    def calls(self, name):
        path = self.processes.folder / f"{name}.calls"
        return [*map(json.loads, path.read_text().split("\n")[:-1])] if path.exists() else []

    def decisions(self):
        referee = self.referee
        made = (referee.entries_at(p) for p in referee.positions if p.call.needs_decision)
        return Counter(referee.seated[seat].name for step in made for seat in step)

    def logs(self, name):
        return self.processes.files(name, "*.carats")


@pytest.fixture
def club(processes, clock):
    return Club(processes, clock)


@pytest.mark.slow
@pytest.mark.timeout(1500)  # Each visit is a process.
def test_four_who_are_never_online_together_finish_a_game(club, clock):
    club.fill_lobby()
    club.visit("Ada", "")
    while not (referee := club.referee).status.is_final:
        assert club.visits < 400
        clock.jump(5 * HOUR)
        if club.visits % 25 == 0:
            club.restart_relay()
        last = referee.seated[referee.awaited[0]].name
        club.visit(last, "auto\n" * 9)
    print(club.visits, "visits for", club.decisions().total(), "decisions")
    for name in set(NAMES) - {last}:
        club.visit(name, "")
    assert [audit_status(club, name) for name in NAMES] == [0] * 4
    assert not any(club.processes.files(name, "*.seat") for name in NAMES)


def audit_status(club, name):
    audited = club.run(name, "audit", *club.logs(name))
    assert "fair" in audited.stdout.lower(), audited
    return audited.returncode


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_wait_calls_once_for_each_decision_and_yields_the_seat(club, clock):
    club.fill_lobby()
    waits = [club.start(n, "wait", "--notify", python(APPEND, f"{n}.calls")) for n in NAMES]
    answered, last_visit = Counter(), {}

    def called():
        return [name for name in NAMES if len(club.calls(name)) > answered[name]]

    while wait_for(lambda: called() or not any(club.processes.files(n, "*.seat") for n in NAMES)):
        if not (names := called()):
            break
        if answered.total() % 30 == 29:
            club.restart_relay()
        answered[names[0]] += 1
        last_visit[names[0]] = club.visit(names[0], "auto\n")
        clock.jump(3)  # After which `wait` takes the seat back.
    print(club.visits, "visits for", club.decisions().total(), "decisions")
    assert answered == club.decisions()
    assert {call["decision"] for name in NAMES for call in club.calls(name)} == {"move"}
    assert audit_status(club, "Ada") == 0
    for name, wait in zip(NAMES, waits, strict=True):
        wait.terminate()
        told = wait.communicate(timeout=60)[0]
        # Whoever moved last may have seen the end during that visit.
        assert "The game is over." in told or "Verdict: fair." in last_visit[name]


@pytest.mark.slow
def test_wait_once_runs_the_bots_and_a_bad_notify_costs_nothing(club, clock):
    club.visit("Ada", "clock 1 day\nplayers 3\nbot\n")
    assert "Clock: 1 day a move" in club.visit("$(Bo)", "say `reboot`; $HOME\n")
    failed = club.run(
        "$(Bo)", "wait", "--once", "--notify", python(APPEND + "; exit(3)", "Bo.calls")
    )
    assert failed.returncode == 1 and "--notify exited with status 3" in failed.stderr
    [call] = club.calls("Bo")
    assert call["decision"] == "ready"
    assert call["chat"] == [{"name": "$(Bo)", "text": "`reboot`; $HOME"}]
    assert club.run("$(Bo)", "wait", "--once").stdout == ""
    club.visit("$(Bo)", "ready\n")
    hang = python(APPEND + "; import time; time.sleep(100)", "Ada.calls")
    for _ in range(40):
        waiting = club.start("Ada", "wait", "--once", "--notify", hang)
        wait_for(lambda: waiting.poll() is not None or club.calls("Ada"))  # noqa: B023
        if club.calls("Ada"):
            break
        assert waiting.returncode == 0, waiting.communicate()
        club.visit("$(Bo)", "auto\n" * 3)
    clock.jump(31)
    assert "--notify was stopped after 30 s" in waiting.communicate(timeout=60)[1]
    [seat] = json.loads(club.run("Ada", "seats", "--json").stdout)["seats"]
    assert seat["my_move"] and seat["deadline"] == club.calls("Ada")[0]["deadline"]
    assert DAY - HOUR < datetime.fromisoformat(seat["deadline"]).timestamp() - clock.wall() < DAY
    assert "Deadline: " in club.visit("Ada", "auto\n")
    assert "== Since your last move ==" in club.visit("Ada", "")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("name", ["carats-relay.service", "carats-wait.service"])
def test_systemd_accepts_the_units(name, tmp_path):
    """Only the program's path is changed, since `verify` insists that it exists."""
    unit = (ROOT / "docs" / "systemd" / name).read_text()
    program = f"ExecStart={sys.executable} -m carats"
    (tmp_path / name).write_text(re.sub(r"ExecStart=\S+", program, unit))
    command = ["systemd-analyze", "verify", tmp_path / name]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")


@pytest.mark.slow
def test_a_change_of_options_tells_no_arrival_again(club):
    told = club.visit("Ada", "clock 1 day\nplayers 4\n")
    assert "Players: 4" in told
    assert told.count("Ada sits down.") == 1


@pytest.mark.slow
def test_a_step_that_needs_no_decision_is_not_called_a_move(club):
    club.fill_lobby()
    club.visit("Ada", "")
    listed = club.run("Bo", "seats").stdout
    assert "The game waits for your computer" in listed
    assert "your move" not in listed


@pytest.mark.slow
def test_the_home_screen_opens_a_game_that_wait_is_holding(club, launch, clock):
    club.visit("Ada", "bot\nbot\n", "--table-clock", "3 days", "--players", 3, "--table", "club")
    waiting = club.start("Ada", "wait")
    assert "It is your move. Deadline: " in waiting.stdout.readline() + waiting.stdout.readline()
    ada = launch.terminal("Ada", "", **clock.env)
    ada.browsing = True
    ada.see(r"club +It is your move. Deadline: [\s\S]*Learn")
    ada.send("\r")
    ada.see(r"─ Your move: .* Deadline: ")
    ada.see("3 days a move")
    ada.send("auto\r")
    wait_for(lambda: ada.read(0.05) or club.decisions()["Ada"] == 1)
    ada.send("quit\r")
    ada.see("Learn")
    assert "It is your move." in waiting.stdout.readline()


@pytest.mark.slow
def test_wait_rings_and_notifies_at_a_terminal(club, launch, clock):
    club.visit("Ada", "bot\nbot\n", "--table-clock", "3 days", "--players", 3)
    ada = launch.terminal("Ada", "wait", (200, 24), **clock.env)
    ada.until(lambda: re.search(rb"\x1b]9;Your game with [^\a]*It is your move[^\a]*\a\a", ada.raw))
