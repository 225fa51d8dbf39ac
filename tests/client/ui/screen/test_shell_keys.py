"""Keys that people bring from their shell."""

import shlex
import shutil

import pytest

from tests.support import logged_games
from tests.support.terminals import CARATS, ENTER, RIGHT, control

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")

SOLO = "play --name Ada --level easy --pace 0"
ALT = "\x1b"
KEYPAD = "\x1bO"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "game.carats").write_bytes(logged_games.log(logged_games.fair()))
    return tmp_path / "game.carats"


def test_alt_keys_edit_the_line_and_esc_alone_clears_it(launch):
    ada = launch.terminal("ada", SOLO)
    ada.see("Press Enter to start")
    for keys, line in [
        (f"say good luck{ALT}\x7fgame", "say good game"),
        (f"{ALT}b{ALT}b{ALT}dfine", "say fine game"),
        (f"{ALT}f{ALT}z{ALT}\rs", "say fine games"),
        (f"{ALT}[1;3Da ", "say fine a games"),
        (ALT, ""),
        ("bo", "bo"),
        (ALT * 2, ""),
    ]:
        ada.send(keys)
        ada.until(lambda line=line: ada.typed == line)


def test_the_keypad_in_application_mode_types_its_signs(launch):
    ada = launch.terminal("ada", SOLO)
    ada.see("Press Enter to start")
    ada.send("say " + "".join(KEYPAD + key for key in "rkpEy"))
    ada.until(lambda: ada.typed == "say 2+09")
    ada.send(KEYPAD + "M")
    ada.see(r"<Ada> 2\+09")


def test_the_replay_takes_no_alt_or_keypad_key_for_a_letter(launch, log):
    replay = launch.terminal("ada", f"replay {log}")
    replay.browsing = True
    replay.see("The deal")
    replay.send(f"{KEYPAD}M{KEYPAD}M{KEYPAD}q{KEYPAD}p{ALT}q{ALT}\x7f{RIGHT}")
    replay.see(r"\| 3/")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs a shell with job control")
@pytest.mark.parametrize(
    ("words", "shown", "key", "answer"),
    [
        (SOLO, "Press Enter to start", ENTER, "Your move"),
        ("replay {}", "The deal", RIGHT, r"\| 1/"),
    ],
)
def test_ctrl_z_gives_the_shell_and_fg_the_screen(launch, log, words, shown, key, answer):
    shell = launch.shell("ada")
    shell.browsing = True
    shell.send(f"{shlex.join(CARATS)} {words.format(log)}{ENTER}")
    shell.see(shown)
    shell.send(control("z"))
    shell.see("Stopped")
    assert b"Stopped" in shell.raw.rpartition(b"\x1b[?1049l")[2]
    shell.send(f"printf '\\033[2J'; fg; echo status $?{ENTER}")
    shell.until(lambda: "Stopped" not in shell.text and shown in shell.text)
    assert not termios.tcgetattr(shell.tty)[3] & termios.ICANON
    shell.send(key)
    shell.see(answer)
    shell.send(control("c"))
    shell.see("status 0")
