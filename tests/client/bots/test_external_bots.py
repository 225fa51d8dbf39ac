import json
import os
import signal
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from random import Random

import pytest

from carats import Bid, CaratsError, Items, State, View
from carats.client.bots import json_data
from carats.client.bots.external_bot import LIVES, START_SECONDS
from carats.client.bots.loader import load
from tests.client.bots.json_views import view_from_data
from tests.game.strategies.games import EVERYTHING, first_view, positions, python_bot

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and named pipes")
HELLO = """read -r line; echo '{"version": 1}'; read -r line\n"""


def shell_bot(folder, script):
    (folder / "bot.sh").write_text(script)
    return f"exec:sh '{folder / 'bot.sh'}'"


def faults_of(spec, moves=1, seconds=60):
    view, reasons = first_view(), []
    with closing(load(spec, seconds).start(Random(1), reasons.append)) as bot:
        for _ in range(moves):
            assert bot.choose(view) in view.legal_moves
    return reasons


def test_views_and_moves_survive_json():
    for seed in range(2):
        for game in positions(EVERYTHING, 4, seed, leavers=2 * seed):
            view = game.view(game.state.actors[0] if game.state.actors else 0)
            rebuilt = view_from_data(json.loads(json.dumps(json_data.view_to_data(view))))
            assert rebuilt == view
            assert repr(rebuilt.state.history) == repr(view.state.history)
            for move in view.legal_moves[:3] + view.legal_moves[-1:]:
                data = json.loads(json.dumps(json_data.to_data(move)))
                assert json_data.move_from_data(data) == move


@pytest.mark.parametrize(
    "data",
    [
        None,
        {"type": ["bid"]},
        {"type": "bid"},
        {"type": "decline", "seat": 1},
        {"type": "peek", "seat": True},
        {"type": "bid", "items": {"pink": 1}},
        {"type": "bid", "items": {"red": -1}},
        {"type": "bid", "items": {"red": 1.0}},
        {"type": "rate", "grid": "red"},
        {"type": "rate", "grid": [[]]},
    ],
)
def test_a_malformed_move_is_refused(data):
    with pytest.raises(json_data.BadBotData):
        json_data.move_from_data(data)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("exprt", "did you mean 'expert'"),
        ("bot.py", "my_bot.py:MyBot"),
        ("nowhere.py:Bot", "there is no file"),
        ("exec:", "give a command"),
        ("exec:'open", "quotation"),
        ("exec:./no-such-program", "cannot run"),
        pytest.param("exec:false", "exited with status 1", marks=unix),
        pytest.param("exec:cat", "must answer hello", marks=unix),
        pytest.param("""exec:echo '{"version": 2}'""", '"version": 1', marks=unix),
    ],
)
def test_a_bad_strategy_is_refused_with_the_reason(spec, reason):
    with pytest.raises(CaratsError, match=reason):
        load(spec)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x = 1\ndef (", "SyntaxError at bot.py, line 2"),
        ("import json\n\njson.loads('?')", "JSONDecodeError at bot.py, line 3"),
        ("class Mine: pass", "no method choose"),
        ("class Mines:\n  def choose(self, view): pass", "did you mean 'Mines'"),
    ],
)
def test_an_authors_error_is_located(tmp_path, source, reason):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(CaratsError, match=reason):
        load(f"{tmp_path / 'bot.py'}:Mine")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("1 / 0", "ZeroDivisionError at bot.py, line 5"),
        ("sys.exit(3)", "SystemExit at bot.py, line 5"),
        ("return 'pass'", "'pass', which is not a move"),
        ("return Bid([1])", "malformed move"),
        ("return SellToBank()", "illegal move: not now: you must put up a lot"),
        (r"raise ValueError('\x1b[2J\n')", "ValueError"),
    ],
)
def test_a_python_bot_is_told_its_fault_and_a_legal_move_is_played(tmp_path, capfd, body, reason):
    (fault,) = faults_of(python_bot(tmp_path, body))
    assert reason in fault
    assert fault.isprintable()
    assert f"told: {fault}" in capfd.readouterr().err


def test_a_bot_that_exits_is_started_again_and_told_why(tmp_path, capfd):
    mark = str(tmp_path / "exited")
    body = f"""
        if not os.path.exists({mark!r}):
            os.mkdir({mark!r})
            os._exit(7)
        return view.legal_moves[0]
    """
    assert faults_of(python_bot(tmp_path, body), moves=3) == ["exited with status 7"]
    assert "told: exited with status 7" in capfd.readouterr().err


@unix
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo thinking; cat", "printed 'thinking'"),
        ("yes", "printed 'y'"),
        ("cat /dev/zero", "more than 64 KiB"),
        (r"printf '\377\n'", "no JSON object"),
        ("""echo '{"id": 9, "move": {"type": "decline"}}'""", '"id"'),
        ("""echo '{"id": 1, "error": "stuck"}'""", "stuck"),
    ],
)
def test_junk_is_a_fault(tmp_path, script, reason):
    (fault,) = faults_of(shell_bot(tmp_path, HELLO + script))
    assert reason in fault


@unix
@pytest.mark.parametrize("blank", [r"\n", r"\r\n", r" \t\n\n", r"\357\273\277\r\n"])
def test_blank_lines_are_skipped(tmp_path, blank):
    move = json.dumps({"id": 1, "move": json_data.to_data(first_view().legal_moves[0])})
    hello = rf"""read -r line; printf '{blank}\357\273\277{{"version": 1}}\r\n{blank}'"""
    assert faults_of(shell_bot(tmp_path, f"{hello}; read -r line; echo '{move}'")) == []


@unix
def test_endless_blank_lines_are_no_answer(tmp_path):
    (fault,) = faults_of(shell_bot(tmp_path, HELLO + "yes ''"), seconds=0.05)
    assert "gave no answer" in fault


@unix
def test_a_greeting_that_is_never_flushed_is_explained(tmp_path, clock):
    spec = shell_bot(tmp_path, """(echo '{"version": 1}'; cat) | sort""")
    with ThreadPoolExecutor() as threads:
        loading = threads.submit(load, spec)
        while wait([loading], timeout=0.05).not_done:
            clock.jump(START_SECONDS)
    with pytest.raises(CaratsError, match=r"no answer.*flush"):
        loading.result()


def test_a_slow_python_bot_is_not_told_to_flush(tmp_path):
    spec = python_bot(tmp_path, "threading.Event().wait()")
    assert faults_of(spec, seconds=0.01) == ["gave no answer within 0.01 s"]


def test_a_new_field_in_a_class_is_not_spoken():
    @dataclass(frozen=True)
    class TimedBid(Bid):
        seconds: int = 3

    class WiderState(namedtuple("Wider", [*State._fields, "novelty"]), State):
        pass

    view = first_view()
    wider = View(WiderState(*view.state, 1), view.seat, view.valuation, view.hand, view.peeked)
    assert json_data.line(json_data.view_to_data(wider)) == json_data.line(
        json_data.view_to_data(view)
    )
    assert json_data.to_data(TimedBid(Items(red=1))) == {"type": "bid", "items": {"red": 1}}


@unix
def test_a_bot_that_keeps_hanging_sits_out_the_game(tmp_path):
    faults = faults_of(shell_bot(tmp_path, HELLO + "cat >/dev/null"), LIVES + 2, seconds=0.01)
    silence = (
        "gave no answer within 0.01 s; end each answer with a line break, and flush the output"
    )
    assert faults[:LIVES] == [silence] * LIVES
    assert ["sits out" in fault for fault in faults[LIVES:]] == [True, True]


def test_a_python_bot_runs_apart_from_secrets_and_standard_output(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("CARATS_PASSWORD", "sesame")
    body = """
        print(os.getpid(), os.environ.get("CARATS_PASSWORD"), repr(sys.stdin.read()))
        os.write(1, b"raw")
        return view.legal_moves[0]
    """
    assert faults_of(python_bot(tmp_path, body)) == []
    printed = capfd.readouterr()
    pid, *rest = printed.err.split()
    assert (printed.out, rest) == ("", ["None", "''", "raw"])
    assert int(pid) != os.getpid()


@pytest.fixture
def stubborn(tmp_path):
    """A bot that hangs with a child, and a pipe that stays open while either of them lives."""
    pipe = tmp_path / "alive"
    os.mkfifo(pipe)
    script = f"[ \"$line\" ] || exit; trap '' TERM; exec 3>'{pipe}'; sleep 600 & echo up >&3; wait"
    return shell_bot(tmp_path, HELLO + script), pipe


@unix
def test_closing_from_another_thread_ends_the_bot_and_its_children(stubborn):
    spec, pipe = stubborn
    view, bot = first_view(), load(spec, 600).start(Random(1), pytest.fail)
    with ThreadPoolExecutor() as threads:
        move = threads.submit(bot.choose, view)
        with pipe.open() as alive:
            assert alive.readline() == "up\n"
            bot.close()
            bot.close()
            assert alive.read() == ""
    assert move.result() in view.legal_moves
    assert bot.choose(view) in view.legal_moves
    assert bot.fault is None


@unix
@pytest.mark.parametrize(("blow", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_no_bot_outlives_an_arena_that_is_stopped(stubborn, blow, status):
    spec, pipe = stubborn
    # A shell's background job inherits an ignored SIGINT.
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from carats.client.cli import main; raise SystemExit(main())"
    )
    words = ["arena", spec, "steady", "steady", "--jobs", "2", "--move-seconds", "600"]
    arena = subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.PIPE)
    with arena, pipe.open() as alive:
        assert [alive.readline(), alive.readline()] == ["up\n", "up\n"]
        arena.send_signal(getattr(signal, blow))
        assert alive.read() == ""
        said = arena.communicate()[1]
    assert b"Traceback" not in said
    assert said == b"" or blow == "SIGKILL"
    assert arena.returncode == status
