"""Stopping a tournament and going on with it, the sequential test, and the extra figures."""

import json
import signal
import subprocess
from pathlib import Path
from random import Random

import pytest

from carats.client.bots import arena_records
from carats.client.bots.arena import Finish
from carats.client.bots.arena_standings import SequentialTest, Standing
from tests.client.bots.test_arena import arena
from tests.client.bots.test_arena_debugging import ARENA
from tests.game.strategies.games import python_bot
from tests.support.marks import needs_signals

THREE = ["steady", "random", "random"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_prints_the_standings_so_far_and_the_same_command_goes_on(capfd, tmp_path, jobs):
    fault = "if view.state.round == 2: raise KeyError\nreturn view.legal_moves[0]"
    words = [python_bot(tmp_path, fault), *THREE[1:], "--in-process", "--compare", "random"]
    words += ["--json", "--jobs", jobs]
    command = [*ARENA, *words, "--games", "100000", "--save", "games"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        next(line for line in process.stderr if "fault:" in line)  # A game is counted.
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate()
    assert (process.returncode, "The same command goes on" in errors) == (130, True)
    played, saved = json.loads(out)["games"], {p: p.read_bytes() for p in Path().glob("*/*.json")}
    assert 0 < 2 * played <= len(saved) < 100000

    def standings(games, *more):
        command = [*ARENA, *words, "--jobs", "1", "--games", str(games), *more]
        return subprocess.run(command, **pipes, check=True).stdout

    assert standings(played) == out
    assert standings(played + 4, "--save", "games") == standings(played + 4)
    assert all(path.read_bytes() == before for path, before in saved.items())


def test_only_the_games_that_are_missing_are_played(capfd):
    words = [*THREE, "--games", "4", "--jobs", "1", "--json", "--save", "games"]
    _, whole, _ = arena(capfd, *words)
    kept = Path("games/game-1.json").read_bytes()  # Its thinking times would differ if replayed.
    Path("games/game-2.json").rename("games/game-2.part")
    assert arena(capfd, *words) == (0, whole, "")
    assert Path("games/game-1.json").read_bytes() == kept
    assert sorted(path.name for path in Path("games").iterdir()) == [
        f"game-{number}.json" for number in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize("change", ["--seed 1", "--extensions all", "steady", "edit", "damage"])
def test_a_folder_of_another_tournament_is_refused_and_left_alone(capfd, tmp_path, change):
    bot = python_bot(tmp_path, "return view.legal_moves[0]")
    assert arena(capfd, bot, *THREE[1:], "--game", "2", "--save", "games")[0] == 0
    if change == "edit":
        python_bot(tmp_path, "return view.legal_moves[-1]")
    elif change == "damage":
        Path("games/game-2.json").write_text("{")
    more = [] if change in ("edit", "damage") else change.split()
    status, out, errors = arena(capfd, bot, *THREE[1:], *more, "--save", "games")
    assert (status, out, "never overwritten" in errors) == (2, "", True)
    assert [path.name for path in Path("games").iterdir()] == ["game-2.json"]


def test_a_comparison_stops_once_it_is_decided_at_the_same_game_on_any_number_of_cores(capfd):
    words = ["random", "random", "random", "--compare", "steady", "--until-decided"]
    _, out, _ = arena(capfd, *words, "--json", "--jobs", "1")
    assert arena(capfd, *words, "--json", "--jobs", "2")[1] == out
    table = json.loads(out)
    assert (table["test"]["verdict"], table["games"] % 3) == ("compared", 0)
    assert table["games"] < 240
    assert "do not tell" in arena(capfd, *words, "--jobs", "1", "--games", "6")[1]
    same = [*THREE, "--compare", "steady", "--until-decided", "--margin", "30", "--jobs", "1"]
    assert "differ by less than 30.0%.\nThe sequential test" in arena(capfd, *same)[1]


@pytest.mark.parametrize(
    ("lead", "wrong"), [(0, {"first", "compared"}), (0.1, {"close", "compared"})]
)
def test_the_sequential_test_keeps_to_its_error_rate(lead, wrong):
    random, verdicts = Random(1), []
    for _ in range(150):
        test = SequentialTest(0.1)
        while not test.verdict:
            test.add(
                sum((random.random() < 0.3 + lead) - (random.random() < 0.3) for _ in "ab") / 2
            )
        verdicts.append(test.verdict)
    assert sum(verdict in wrong for verdict in verdicts) <= 0.05 * len(verdicts)


def test_the_interval_of_a_score_covers_its_mean_when_a_deals_games_go_together():
    random, covered = Random(1), 0
    for _ in range(300):
        standing = Standing()
        for deal in range(12):
            luck = random.gauss(50, 150)
            for _ in range(3):
                standing.add(Finish(0, deal, 0, round(random.gauss(luck, 40)), ()))
        low, high = standing.score_interval
        covered += low <= 50 <= high
    assert 0.92 <= covered / 300 <= 0.985


def test_wins_by_turn_and_thinking_time_are_those_of_the_saved_games(capfd):
    words = [*THREE, "--games", "9", "--jobs", "1", "--save", "games", "--json", "--timing"]
    arena(capfd, *words)
    steady, wins, seconds = json.loads(arena(capfd, *words)[1])["seats"][0], [[], [], []], []
    for record in map(arena_records.read, Path("games").iterdir()):
        seat = [entrant.strategy for entrant in record.entrants].index("steady")
        sellers = [step.seat for step in record.steps if hasattr(step.move, "lot")]
        winners = record.ended.result.winners
        wins[sellers.index(seat)].append((seat in winners) / len(winners))
        seconds += [step.seconds for step in record.steps if step.seat == seat]
    assert steady["win_rate_by_turn"] == pytest.approx([sum(w) / 3 for w in wins], abs=1e-5)
    assert steady["mean_seconds"] == pytest.approx(sum(seconds) / len(seconds))
    assert steady["longest_seconds"] == max(seconds) > 0
