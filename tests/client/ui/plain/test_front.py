"""The real command behind pipes."""

import shlex
import signal
import subprocess
import sys

import pytest

from tests.support import marks
from tests.support.terminals import CARATS

HOST = "host --bind 127.0.0.1 --name Ada --pace 0 --level easy"


@pytest.mark.slow
def test_a_whole_game_with_all_extensions(launch):
    ada = launch.piped("ada", "play --plain --name Ada --pace 0 --extensions all --level hard")
    ada.see("^Your move")
    ada.send("7 pink", "notebook", "table", "help")
    ada.see("^Not done. ")
    ada.see("^An unseen colour can be")
    ada.see("^Bank: a sale costs 4 gold, a peek costs 4 gold, insurance")
    assert ada.text.count(" holds ") == 2  # Ada and the bank.
    ada.see("^`resign`")
    while ada.see("^(Your move|The game is over)|^`quit`")[0] != "The game is over":
        ada.send("hint")
        ada.send(ada.see("^Hint: `(.*?)`")[1])
    ada.send("debrief")
    ada.see(r"^Par: the expert scores about -?\d+ ")
    ada.end_input()
    assert ada.wait() == 0
    assert ada.text.count("Not done") == 1
    assert ada.text.isascii() and "\x1b" not in ada.text
    for part in ("rolls an option", "has sealed a grid", "Ratings:", "Balances", "Verdict: fair"):
        assert part in ada.text
    assert not list((launch.folder / "ada" / "seats").iterdir())


@pytest.mark.slow
def test_the_end_of_input_keeps_the_seat_and_no_gives_it_up(launch):
    games = []
    for answer in ((), ("",), ("no",)):
        ada = launch.piped("ada", "play --pace 0 --players 3 --level easy")
        ada.send(*answer)
        ada.end_input()
        assert ada.wait() == 0
        assert "The cards are dealt." in ada.text and "check number" not in ada.text
        ada.see("Your seat is kept: the same command takes it back")
        games.append(set((launch.folder / "ada" / "seats").iterdir()))
        assert len(games[-1]) == 3
    assert games[0] == games[1] and games[1].isdisjoint(games[2])


@pytest.mark.slow
def test_a_script_of_nothing_but_auto_gets_through_the_lobby(launch):
    ada = launch.piped("ada", f"{HOST} --port 0 --bots 1 --players 3")
    port = ada.see(r"\Alistening on 127.0.0.1:(\d+)")[1]
    ada.see("Mona")
    bo = launch.piped("bo", f"join localhost:{port} --name Bo --pace 0")
    for person in (ada, bo):
        person.send(*["auto"] * 30)
    for person in (ada, bo):
        person.see("Verdict: fair")
        assert "Not done" not in person.text


def hosted_game(launch, **env):
    ada = launch.piped("ada", f"{HOST} --port 0 --bots 1 {'--password' * bool(env)}", **env)
    port = ada.see(r"\Alistening on 127.0.0.1:(\d+)")[1]
    ada.see("Mona")
    bo = launch.piped("bo", f"join localhost:{port} --name Bo --pace 0", **env)
    bo.send("ready")
    ada.send("start")
    for person in (ada, bo):
        person.see("The cards are dealt")
    return ada, bo, port


@pytest.mark.slow
def test_a_password_keeps_strangers_out_and_a_killed_host_resumes_its_bots(launch):
    ada, bo, port = hosted_game(launch, CARATS_PASSWORD="sesame")
    for command in ("join", "watch"):
        stranger = launch.piped("eve", f"{command} 127.0.0.1:{port}", CARATS_PASSWORD="guess")
        assert (stranger.wait(), stranger.text) == (2, "carats: wrong password\n")
    ada.close()
    bo.see("Lost the host")
    ada = launch.piped("ada", f"{HOST} --port {port} --bots 1 --password", CARATS_PASSWORD="sesame")
    ada.see("You have your seat back")
    for person in (ada, bo):
        person.play_on()
    bo.see("Connected again")
    for person in (ada, bo):
        person.see("Verdict: fair")


@pytest.mark.slow
def test_join_takes_a_seat_back_without_being_told_its_name(launch):
    _, bo, port = hosted_game(launch)
    bo.close()
    launch.piped("bo", f"join 127.0.0.1:{port}").see("You have your seat back")


def test_at_a_terminal_the_lobby_says_how_to_start(launch):
    launch.terminal("ada", "play --plain --pace 0").see("Press Enter to start")


@pytest.mark.slow
@marks.needs_signals
def test_a_host_who_leaves_the_seat_hosts_on_and_can_sit_down_again(launch):
    ada, bo, _ = hosted_game(launch)
    ada.process.send_signal(signal.SIGINT)
    ada.see("Still hosting for Bo")
    again = launch.piped("ada", ada.see("in another terminal: carats (.*)")[1] + " --pace 0")
    for person in (again, bo):
        person.play_on()
    assert (again.wait(), bo.wait(), ada.wait()) == (0, 0, 0)
    assert "Verdict: fair" in bo.text
    assert "seat is kept" not in ada.text


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("play --players 7", "3 to 6 players"),
        ("host --bind 127.0.0.1 --port 0 --bots 4 --players 4", "--bots is from 0 to 3"),
        ("host --bind 127.0.0.1 --port 0 --headless --bots 2", "opens no table"),
    ],
)
def test_a_mistake_is_one_line(launch, words, reason):
    command = launch.piped("ada", words)
    assert command.wait() == 2
    assert reason in command.text and command.text.count("\n") == 1


def test_only_the_full_screen_imports_prompt_toolkit():
    modules = "carats.client.commands.playing, carats.client.play.start, carats.client.ui.launch"
    code = f"import sys, {modules}; sys.exit('prompt_toolkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_password_is_asked_for_on_the_terminal_when_the_output_is_redirected(launch):
    shell = launch.shell("ada")
    command = f"{shlex.join(CARATS)} {HOST} --port 0 --plain --password"
    shell.send(f"{command} >/dev/null 2>&1; echo status $?\r")
    assert shell.see("Password for this host:")
    shell.send("\x04")
    assert shell.see("^status 2")


@pytest.mark.parametrize(("kind", "status"), [("SIGINT", 130), ("SIGTERM", -signal.SIGTERM)])
@pytest.mark.parametrize("prompt", ["Password for this host:", "Invitation code:"])
def test_a_signal_at_a_secret_prompt_turns_the_echo_back_on(launch, prompt, kind, status):
    termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")
    words = f"{HOST} --port 0 --plain --password"
    if prompt == "Invitation code:":
        host = launch.piped("ada", f"{HOST} --port 0 --private")
        words = "join " + host.see(r"carats join (\S+) --code")[1]
        status = 2 if kind == "SIGINT" else status  # It declines, and no code is an error.
    bo = launch.terminal("bo", words)
    bo.see(prompt)
    assert not termios.tcgetattr(bo.tty)[3] & termios.ECHO
    bo.process.send_signal(signal.Signals[kind])
    assert bo.wait() == status
    assert termios.tcgetattr(bo.tty)[3] & termios.ECHO


@pytest.mark.slow
def test_a_spectator_takes_a_seat_under_their_remembered_name(launch):
    ada, bo, port = hosted_game(launch)
    (home := launch.folder / "cy").mkdir()
    (home / "settings.json").write_text('{"version": 1, "name": "Grace"}', encoding="utf-8")
    cy = launch.terminal("cy", f"watch localhost:{port} --plain", (200, 60))
    bo.send("handover code", "yes")
    code = bo.see(r"--seat (\S+)")[1]
    cy.see("type the seat code")
    cy.send(f"{code}\r")
    cy.see("Sit down, and play for Bo")
    cy.send("yes\r")
    ada.see("Grace takes Bo's seat")
