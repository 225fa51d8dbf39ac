"""Parameters, results, comparisons, bots in the arena's process, and saved games."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from carats.client.bots import arena_records
from carats.client.bots.arena import Finish
from carats.client.bots.arena_standings import Standing
from carats.client.bots.guard import Fault
from carats.client.bots.python_bot import ClassSpec
from tests.client.bots.test_arena import arena
from tests.client.bots.test_external_bots import shell_bot
from tests.game.strategies.games import python_bot
from tests.support.marks import needs_sh, needs_signals

SAVED = Path(__file__).with_name("saved_game_1.json")
ARENA = [sys.executable, "-m", "carats", "arena"]
BOT = """
import random, helper

class Mine:
    def __init__(self, fails_in=None):
        self.fails_in = fails_in

    def choose(self, view):
        if view.state.round == self.fails_in and view.state.phase.name == "CLOSE":
            helper.look_up(view)
        return random.choice(view.legal_moves)

    def on_result(self, view, result):
        print("result", result.scores[view.seat], None in view.state.valuations)
"""


@pytest.fixture(autouse=True)
def versions(tmp_path, monkeypatch):
    """Two versions of a bot, with files of the same names. Only the old one can fail."""
    monkeypatch.chdir(tmp_path)
    for folder, body in (("old", "{}['missing']"), ("new", "pass")):
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(BOT)
        Path(folder, "helper.py").write_text(f"def look_up(view):\n    {body}\n")


def run(*words, typed=""):
    """In a process of its own, because a bot that runs in-process alters the import system."""
    done = subprocess.run([*ARENA, *words], input=typed, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def test_parameters_are_literals_or_else_strings():
    spec = ClassSpec(Path(), "", ",a=1,b=-0.5, c=[1, 2],d=false,e=C:/x y.bin,f='3',g=")
    expected = {"a": 1, "b": -0.5, "c": [1, 2], "d": False, "e": "C:/x y.bin", "f": "3", "g": ""}
    assert spec.keywords() == expected


@pytest.mark.slow
def test_bots_play_fail_and_hear_the_result_alike_in_process_and_out():
    words = ["old/bot.py:Mine,fails_in=1", "new/bot.py:Mine,fails_in=1", "steady", "--json"]
    status, out, errors = run(*words, "--games", "1")
    assert run(*words, "--games", "1", "--in-process") == (status, out, errors)
    old, new, _ = json.loads(out)["seats"]
    assert (status, old["faults"], new["faults"]) == (0, 1, 0)
    assert "raised KeyError at helper.py, line 2: 'missing' (game 1)" in errors
    assert f"result {new['mean_score']:.0f} False" in errors


def test_a_fault_is_shown_in_full_from_its_number_from_its_file_and_by_asking_again(capfd):
    old = "old/bot.py:Mine,fails_in=2"
    _, told, _ = arena(capfd, old, "random", "steady", "--game", "5", "--save", "games")
    assert 'bot.py", line 10, in choose' in told
    assert "{}['missing']" in told
    assert "python_bot.py" not in told
    assert arena(capfd, "--replay", "games/game-5.json") == (0, told, "")
    again = run(old, "--replay", "games/game-5.json")[1]
    assert [line for line in again.splitlines() if "Asking" not in line] == told.splitlines()
    mended = run("new/bot.py:Mine", "--replay", "games/game-5.json")[1]
    assert ("No fault this time" in mended, "Traceback" in mended) == (True, False)
    assert mended.splitlines()[-1] == told.splitlines()[-1]


def test_the_advice_after_a_fault_leads_to_it(capfd):
    words = [
        "steady",
        "random",
        "random",
        "--compare",
        "old/bot.py:Mine,fails_in=0",
        "--games",
        "1",
    ]
    advice = arena(capfd, *words, "--save", "games")[2].splitlines()[-1]
    assert "KeyError" in arena(capfd, *advice.partition("carats arena")[2].split())[1]


def test_the_advice_leads_to_the_first_fault_when_both_versions_have_some(capfd, tmp_path):
    late = python_bot(tmp_path, "assert view.seat == 0\nreturn view.legal_moves[0]")
    # Game 1 seats the first strategy at 0, so only the compared version fails in it.
    words = ["--compare", "old/bot.py:Mine,fails_in=0", "--seed", "3", "--games", "2"]
    errors = arena(capfd, late, "random", "random", *words, "--jobs", "1", "--save", "games")[2]
    assert "AssertionError at bot.py, line 5 (game 2)" in errors
    advice = errors.splitlines()[-1]
    assert "KeyError" in arena(capfd, *advice.partition("carats arena")[2].split())[1]


def test_a_breakpoint_works_in_process_and_says_so_elsewhere(capfd, tmp_path):
    words = [python_bot(tmp_path, "breakpoint()\nreturn view.legal_moves[0]"), "random", "random"]
    status, out, errors = run(*words, "--in-process", typed="p 'hand', len(view.hand)\nquit\n")
    assert (status, out) == (130, "")
    assert "('hand', 3)" in errors
    assert "needs `carats arena --in-process`" in arena(capfd, *words, "--games", "1")[2]


@needs_signals
def test_a_bot_in_process_cannot_exit_the_arena_but_a_signal_does(tmp_path):
    body = "if not view.state.round: sys.exit(0)\nos.kill(os.getpid(), 15)"
    status, out, errors = run(python_bot(tmp_path, body), "random", "random", "--in-process")
    assert (status, out) == (128 + signal.SIGTERM, "")
    assert "told: raised SystemExit" in errors


@needs_sh
def test_a_program_that_asks_for_the_result_has_time_to_store_it(capfd, tmp_path):
    script = """read -r line; echo '{"version": 1, "result": true}'; id=0
    while read -r line; do case $line in
        '{"type":"result"'*) sleep 0.7; echo "$line" >result; echo "{\\"id\\": $((id + 1))}";;
        '{"type":"choose"'*) id=$((id + 1)); echo "{\\"id\\": $id, \\"error\\": \\"no\\"}";;
    esac; done"""
    out = arena(capfd, shell_bot(tmp_path, script), "random", "random", "--games", "1", "--json")[1]
    seat, result = json.loads(out)["seats"][0], json.loads(Path("result").read_text())
    assert result["scores"][result["view"]["seat"]] == seat["mean_score"]
    assert [result["ranks"][winner] for winner in result["winners"]] == [1]
    assert seat["faults"] == result["id"] - 1


def test_each_version_in_a_comparison_gets_its_own_tournaments_result(capfd):
    def table(first, *more):
        words = [first, "random", "random", "--games", "30", "--jobs", "1", "--json", *more]
        return json.loads(arena(capfd, *words)[1])

    both, steady, random = table("steady", "--compare", "random"), table("steady"), table("random")
    assert (both["seats"], both["compared"]) == (steady["seats"], random["seats"][0])
    lead, (low, high) = both["difference"].values()
    assert lead == pytest.approx(
        both["seats"][0]["win_rate"] - both["compared"]["win_rate"], abs=1e-5
    )
    assert low < lead < high
    same = table("steady", "--compare", "steady", "--save", "games")
    assert same["difference"] == {"win_rate": 0, "interval": [-0.3, 0.3]}
    assert len(list(Path("games").iterdir())) == 60


def test_the_interval_of_a_difference_covers_it_and_shared_luck_does_not_widen_it():
    random, covered, widths = Random(1), 0, []
    for _ in range(300):
        better, worse = Standing(), Standing()
        for deal in range(60):
            luck = random.choice((0.1, 0.7))
            for draw in (random.random(), random.random()):
                better.add(Finish(0, deal, int(draw < luck + 0.1), 0, ()))
                worse.add(Finish(0, deal, int(draw < luck), 0, ()))
        _, (low, high) = better.lead_over(worse)
        covered += low <= 0.1 <= high
        widths.append((high - low) / (better.interval[1] - better.interval[0]))
    assert 0.9 <= covered / 300 <= 0.985
    assert sum(widths) / 300 < 0.6


def test_a_game_saved_in_version_1_replays_and_is_written_the_same(capfd):
    status, out, _ = arena(capfd, "--replay", str(SAVED))
    assert (status, "Traceback" in out) == (0, True)
    arena_records.write(arena_records.read(SAVED), Path("again.json"))
    assert json.loads(Path("again.json").read_text()) == json.loads(SAVED.read_text())


def damaged(data):
    """The data with each value in turn replaced by one that does not belong."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from ({**data, key: odd} for odd in (None, -1, "\ud800", *damaged(value)))
    elif isinstance(data, list) and data:
        yield from ([], data[1:], [0], *([odd, *data[1:]] for odd in damaged(data[0])))


def test_a_damaged_game_is_replayed_or_refused_with_a_reason(capfd):
    saved, statuses = json.loads(SAVED.read_text()), []
    for text in (*map(json.dumps, damaged(saved)), "", "[" * 10**5, SAVED.read_text()[:-9]):
        Path("game.json").write_text(text)
        status, out, errors = arena(capfd, "--replay", "game.json")
        assert bool(out) != ("game.json" in errors)
        statuses.append(status)
    assert statuses.count(2) > 0.85 * len(statuses)


def test_a_saved_game_runs_nothing_and_cannot_rewrite_the_terminal(capfd):
    saved = json.loads(SAVED.read_text())
    saved["seats"][0]["strategy"] = "exec:touch ran \x1b[2J"
    saved["steps"][0] |= {"fault": "\x1b[2J", "detail": "\x1b[2J\n" * 10**5}
    Path("game.json").write_text(json.dumps(saved))
    status, out, _ = arena(capfd, "--replay", "game.json")
    assert (status, "\x1b" in out, Path("ran").exists()) == (0, False, False)


def test_a_long_traceback_keeps_its_ends():
    detail = Fault("", "first" + "\N{GEM STONE}" * 10**5 + "last").detail
    assert (detail[:5], detail[-4:], len(json.dumps(detail)) < 50_000) == ("first", "last", True)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("old/bot.py:Mine,fials_in=1 steady steady", "unexpected keyword argument 'fials_in'"),
        ("old/bot.py:Mine,1 steady steady", "MyBot,depth=2"),
        ("steady steady steady --compare stedy", "did you mean 'steady'"),
        ("steady steady steady --games 3 --game 4", "at most 3"),
        ("steady steady steady --game 1 --json", "--save"),
        ("steady steady steady --save old", "never overwritten"),
        ("steady steady steady --save old/bot.py", "cannot save games in"),
        ("steady steady --replay old/game-1.json", "one strategy or none"),
        ("--replay old/game-1.json", "another version"),
        ("--replay old/game-2.json", "cannot read"),
    ],
)
def test_a_mistake_is_explained(capfd, words, reason):
    Path("old/game-1.json").write_text('{"format": "carats arena game", "version": 2}')
    status, out, errors = arena(capfd, *words.split())
    assert (status, out) == (2, "")
    assert reason in errors
