"""Run a tournament between strategies, with no network. Each deal is replayed with the seats
rotated, so that luck cancels. Three to six strategies take a seat each; if there are more than
--players, they take turns at balanced tables. Example: carats arena expert steady steady steady"""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from math import ceil
from pathlib import Path
from typing import NoReturn

from carats.client.bots import arena, arena_records, loader
from carats.client.bots import arena_standings as standings
from carats.client.bots.arena_standings import ProgressBar, Results, SequentialTest
from carats.client.commands import arguments
from carats.client.storage import paths
from carats.client.system import processes
from carats.errors import CaratsError
from carats.messages import Message
from carats.rules import SEAT_COUNTS
from carats.server.system.files import disk
from carats.strategies import BUILT_IN

DEFAULT_GAMES = 240  # Whole rotations at every size of table.
DECIDING_GAMES = 24_000  # The most that --until-decided plays, by default.
MAX_GAMES = 1_000_000
MAX_MOVE_SECONDS = 3600


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM. Unlike `SystemExit`, it is not taken for an in-process bot's fault."""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "strategies",
        nargs="*",
        metavar="STRATEGY",
        help=f"{', '.join(BUILT_IN)}, FILE.py:Class[,KEY=VALUE...] or exec:COMMAND",
    )
    games = f"default: {DEFAULT_GAMES}, or with --until-decided at most {DECIDING_GAMES}"
    add("--games", type=int, metavar="N", help=games)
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
    add("--timing", action="store_true", help="add thinking time, which varies, to the JSON")
    add(
        "--compare",
        metavar="STRATEGY",
        help="play every game again with this in place of the first strategy",
    )
    add(
        "--until-decided",
        action="store_true",
        help="with --compare, stop as soon as one is shown to be stronger, or the two to be close",
    )
    add(
        "--margin",
        type=float,
        default=3,
        metavar="POINTS",
        help="the gap in per cent of wins below which they are close; default: %(default)s",
    )
    add("--save", type=Path, metavar="FOLDER", help="keep each game there, and go on from those")
    add = parser.add_argument_group("debugging").add_argument
    add(
        "--in-process",
        action="store_true",
        help="run Python bots in the arena's process: quicker, and breakpoint() works",
    )
    add("--game", type=int, metavar="N", help="play only this game, and tell it with its faults")
    add(
        "--replay",
        type=Path,
        metavar="FILE",
        help="tell a saved game; a STRATEGY is asked for its moves again, in this process",
    )
    arguments.add_table_options(parser)


def run(args: argparse.Namespace) -> int:
    cores = 1 if args.in_process else processes.cores()  # A debugger needs the terminal.
    jobs = cores if args.jobs is None else args.jobs
    if args.games is None:
        args.games = DECIDING_GAMES if args.until_decided else DEFAULT_GAMES
    for option, value, most in (
        ("--margin", args.margin, 50),
        ("--games", args.games, MAX_GAMES),
        ("--game", 1 if args.game is None else args.game, args.games),
        ("--jobs", jobs, processes.MOST_WORKERS),
        ("--move-seconds", args.move_seconds, MAX_MOVE_SECONDS),
    ):
        if not 0 < value <= most:
            raise CaratsError(f"{option}: give a number above 0, and at most {most}")
    if args.json and (args.replay or args.game):
        raise CaratsError("a single game is told in words; for JSON, use --save and not --json")
    if args.until_decided and not args.compare:
        raise CaratsError("--until-decided needs --compare")
    try:
        # A pool that is not shut down leaves semaphores behind, and Python warns of them.
        with processes.handling(signal.SIGTERM, _terminate):
            if args.replay:
                _replay(args)
            elif args.game:
                for tournament in _tournaments(args):
                    fixture = next(islice(tournament.fixtures(), args.game - 1, None))
                    arena_records.replay(tournament.play(fixture))
            else:
                _play(args, jobs)
    except _Terminated:
        return 128 + signal.SIGTERM
    return 0


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _replay(args: argparse.Namespace) -> None:
    """Tell a saved game. Only a typed strategy is run, since the file may be a stranger's."""
    specs = args.strategies
    has_options = args.game or args.compare or args.save or arguments.has_table_options(args)
    if len(specs) > 1 or has_options:
        raise CaratsError("--replay takes one strategy or none, and the table is the saved one")
    record = arena_records.read(args.replay)
    strategy = loader.load(specs[0], args.move_seconds, in_process=True) if specs else None
    arena_records.replay(record, strategy)


def _play(args: argparse.Namespace, jobs: int) -> None:
    """Play the tournament and print its standings, which after Ctrl-C are those so far."""
    tournaments = _tournaments(args)
    test = SequentialTest(args.margin / 100) if args.until_decided else None
    results = Results(tournaments, test)
    try:
        with (
            closing(ProgressBar(args.games * len(tournaments))) as progress,
            closing(arena.play_all(tournaments, jobs)) as fixtures,
        ):
            for games in fixtures:
                with _uninterrupted():
                    results.add(games, progress)
                if test and test.verdict:
                    break
    except KeyboardInterrupt:
        if all(standing.games for standing in results.standings):
            _report(args, results)
            how = "The same command goes on" if args.save else "With --save, a run can go on"
            print(f"Stopped early. {how} where it stopped.", file=sys.stderr)
        raise
    _report(args, results)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold a signal back until the end of the block, so that no game is half counted."""
    caught: list[int] = []
    with (
        processes.handling(signal.SIGINT, lambda kind, _: caught.append(kind)),
        processes.handling(signal.SIGTERM, lambda kind, _: caught.append(kind)),
    ):
        yield
    if caught:
        signal.raise_signal(caught[0])


def _report(args: argparse.Namespace, results: Results) -> None:
    """Print the standings, after saying how to see the first game that had a fault."""
    if results.first_fault:
        tournament, game = results.first_fault
        if file := tournament.file(game):
            way = f"carats arena --replay {paths.in_command(file)}"
        else:
            way = f"the same command with --game {game}{', and no --json' if args.json else ''}"
        print(f"To see game {game} with its faults in full, run {way}", file=sys.stderr)
    print(standings.as_json(results, args.timing) if args.json else standings.as_table(results))


def _tournaments(args: argparse.Namespace) -> list[arena.Tournament]:
    """Return the tournament that was asked for and, with --compare, its twin."""
    specs, seats = args.strategies, args.players
    if seats is None:
        crowded = len(specs) > SEAT_COUNTS[-1]
        seats = arguments.players(args) if crowded else max(len(specs), SEAT_COUNTS[0])
    rules = arguments.chosen_rules(args, seats)
    loaded = {
        spec: loader.load(spec, args.move_seconds, in_process=args.in_process)
        for spec in dict.fromkeys([*specs, args.compare])
        if spec is not None
    }
    if len(specs) < seats:
        raise CaratsError(
            f"a table of {seats} needs {seats} strategies, and you gave {len(specs)}; "
            "a strategy may be given more than once"
        )
    if args.games < (least := (ceil(len(specs) / seats) - 1) * seats + 1):
        raise CaratsError(f"--games: it takes {least} for each of these strategies to play")
    tournaments = []
    for suffix, first in (("", specs[0]), ("-compared", args.compare))[: 2 if args.compare else 1]:
        strategies = tuple(loaded[spec] for spec in (first, *specs[1:]))
        marks = tuple(map(arena_records.fingerprint, strategies)) if args.save else ()
        settings = rules, seats, args.games, args.seed, args.save, suffix, marks
        tournaments.append(arena.Tournament(strategies, *settings))
    if args.save:
        with disk(Message("cannot save games in {path}", path=args.save)):
            args.save.mkdir(parents=True, exist_ok=True)
        for tournament in tournaments:
            # Reading one saved game now keeps new ones out of another tournament's folder.
            next(filter(None, map(tournament.saved, tournament.fixtures())), None)
    return tournaments
