"""Run a tournament between strategies, with no network. Each deal is replayed with the seats
rotated, so that luck cancels. Three to six strategies take a seat each; if there are more than
--players, they take turns at balanced tables. Example: carats arena expert steady steady steady"""

import argparse
import json
import shutil
import signal
import sys
from collections import defaultdict
from contextlib import closing
from math import ceil

from carats.client.bots import arena, loader
from carats.client.bots.arena_standings import Standing
from carats.client.bots.guard import printable
from carats.client.commands import table_options
from carats.client.storage import paths
from carats.client.text.typeset import cells
from carats.errors import CaratsError
from carats.rules import SEAT_COUNTS
from carats.server.system import processes, signals, streams
from carats.strategies import BUILT_IN

DEFAULT_GAMES = 240  # Whole rotations at every size of table.
MAX_GAMES = 1_000_000
MAX_MOVE_SECONDS = 3600
_REASONS_SHOWN = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "strategies",
        nargs="+",
        metavar="STRATEGY",
        help=f"{', '.join(BUILT_IN)}, FILE.py:Class or exec:COMMAND",
    )
    add("--games", type=int, default=DEFAULT_GAMES, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="picks the deals; default: %(default)s")
    add("--jobs", type=int, metavar="N", help="processes to play in; default: one for each core")
    add(
        "--move-seconds",
        type=float,
        default=loader.MOVE_SECONDS,
        metavar="S",
        help="how long an author's bot may think; default: %(default)s",
    )
    add("--json", action="store_true", help="print one JSON object")
    table_options.configure(parser)


def run(args: argparse.Namespace) -> int:
    jobs = processes.cores() if args.jobs is None else args.jobs
    for option, value, most in (
        ("--games", args.games, MAX_GAMES),
        ("--jobs", jobs, processes.MOST_WORKERS),
        ("--move-seconds", args.move_seconds, MAX_MOVE_SECONDS),
    ):
        if not 0 < value <= most:
            raise CaratsError(f"{option}: give a number above 0, and at most {most}")
    tournament = _tournament(args)
    standings = _play(tournament, jobs)
    print(_as_json(tournament, standings) if args.json else _as_table(tournament, standings))
    return 0


def _tournament(args: argparse.Namespace) -> arena.Tournament:
    specs, seats = args.strategies, args.players
    if seats is None:
        crowded = len(specs) > SEAT_COUNTS[-1]
        seats = table_options.players(args) if crowded else max(len(specs), SEAT_COUNTS[0])
    rules = table_options.chosen_rules(args, seats)
    loaded = {spec: loader.load(spec, args.move_seconds) for spec in dict.fromkeys(specs)}
    if len(specs) < seats:
        raise CaratsError(
            f"a table of {seats} needs {seats} strategies, and you gave {len(specs)}; "
            "a strategy may be given more than once"
        )
    if args.games < (least := (ceil(len(specs) / seats) - 1) * seats + 1):
        raise CaratsError(f"--games: it takes {least} for each of these strategies to play")
    strategies = tuple(loaded[spec] for spec in specs)
    return arena.Tournament(strategies, rules, seats, args.games, args.seed)


def _play(tournament: arena.Tournament, jobs: int) -> list[Standing]:
    standings = [Standing() for _ in tournament.strategies]
    with (
        # A pool that is not shut down leaves semaphores behind, and Python warns of them.
        signals.handling(signal.SIGTERM, lambda number, frame: sys.exit(128 + number)),
        closing(_Progress(tournament.games)) as progress,
        closing(arena.play_all(tournament, jobs)) as games,
    ):
        for played, finishes in enumerate(games, 1):
            for finish in finishes:
                standings[finish.entrant].add(finish)
                for reason in finish.faults:
                    progress.fault(tournament.strategies[finish.entrant].name, reason)
            progress.show(played)
    return standings


class _Progress:
    """On standard error: a bar if that is a terminal, and each strategy's first few faults."""

    def __init__(self, games: int) -> None:
        self._games, self._drawn = games, ""
        self._reasons: defaultdict[str, set[str]] = defaultdict(set)
        self.show(0)

    def show(self, played: int) -> None:
        if not streams.is_terminal(sys.stderr):
            return
        tally = f" {played:>{len(str(self._games))}}/{self._games} games"
        width = max(0, min(40, shutil.get_terminal_size().columns - len(tally) - 3))
        self._drawn = f"[{'#' * (width * played // self._games):{width}}]{tally}"
        print(f"\r{self._drawn}", end="", file=sys.stderr, flush=True)

    def fault(self, strategy: str, reason: str) -> None:
        told = self._reasons[strategy]
        if reason not in told and len(told) < _REASONS_SHOWN:
            told.add(reason)
            self.close()
            print(f"fault: {printable(strategy)} {reason}", file=sys.stderr)

    def close(self) -> None:
        if self._drawn:
            print(f"\r{' ' * len(self._drawn)}\r", end="", file=sys.stderr, flush=True)
            self._drawn = ""


def _as_json(tournament: arena.Tournament, standings: list[Standing]) -> str:
    seats = [
        {
            "strategy": paths.shown(strategy.name),
            "win_rate": round(standing.win_rate, 6),
            "interval": [round(end, 6) for end in standing.interval],
            "mean_score": round(standing.mean_score, 2),
            "faults": standing.faults,
        }
        for strategy, standing in zip(tournament.strategies, standings, strict=True)
    ]
    return json.dumps({"games": tournament.games, "seats": seats})


def _as_table(tournament: arena.Tournament, standings: list[Standing]) -> str:
    names = [printable(strategy.name) for strategy in tournament.strategies]
    width = max(map(cells, ["strategy", *names]))
    extensions = ", ".join(tournament.rules.extensions) or "no extensions"
    games = f"{tournament.games} game{'s' if tournament.games > 1 else ''}"
    lines = [
        f"{games} at {tournament.seats} seats, {extensions}, seed {tournament.seed}. "
        f"An equal share is {1 / tournament.seats:.1%}.",
        "",
        f"{'strategy':{width}}    games    wins     95% interval  mean score  faults",
    ]
    for name, standing in zip(names, standings, strict=True):
        low, high = standing.interval
        lines.append(
            f"{name}{' ' * (width - cells(name))}  {standing.games:7}  {standing.win_rate:6.1%}  "
            f"{f'{low:.1%} to {high:.1%}':>15}  {standing.mean_score:+10.1f}  {standing.faults:6}"
        )
    return "\n".join(lines)
