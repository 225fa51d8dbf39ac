"""Check from its logs that a game was fair. Copies of one table are merged.

Exit status: 0 fair; 1 cheated or damaged; 2 a file that is missing or no log; 3 unfinished or
partial.
"""

import argparse
import json
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from carats.client.commands import EXIT_USAGE
from carats.client.reports import audit_text, entry_text
from carats.client.reports.log_files import Game, LogFiles
from carats.errors import CaratsError
from carats.messages import Message, joined
from carats.protocol.audit import Verdict

_WORST_FIRST = (Verdict.CHEATED.exit_status, EXIT_USAGE, Verdict.UNFINISHED.exit_status)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="*", type=Path, metavar="LOG", help="logs or folders (default: latest game)"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one table's result as JSON")
    form.add_argument("--jsonl", action="store_true", help="print a line of JSON for each table")
    form.add_argument("--entries", action="store_true", help="print a line of JSON for each entry")


def run(args: argparse.Namespace) -> int:
    logs = LogFiles(args.logs)
    readable = not (args.json or args.jsonl or args.entries)
    verdicts = Counter[Verdict]()
    for game in _at_most_one(logs) if args.json else logs.games():
        if readable:
            lines = audit_text.full(game) if len(logs) == 1 else [*audit_text.brief(game), ""]
            print(joined("\n", lines))
        else:
            _print_json(game, entries=args.entries)
        verdicts[game.report.verdict] += 1
    if readable and len(logs) > 1:
        print(audit_text.tally(verdicts))
    logs.complain()
    statuses = {verdict.exit_status for verdict in verdicts}
    if logs.unreadable:
        statuses.add(EXIT_USAGE)
    return next((status for status in _WORST_FIRST if status in statuses), 0)


def _at_most_one(logs: LogFiles) -> list[Game]:
    games = list(islice(logs.games(), 2))
    if len(games) > 1:
        raise CaratsError(
            Message("these logs are of several tables, and --json prints one: use --jsonl"),
        )
    return games


def _print_json(game: Game, *, entries: bool) -> None:
    report = game.report
    for line in entry_text.entry_objects(report.referee) if entries else [report.to_json()]:
        print(json.dumps(line))
    for place in audit_text.damage(report):
        print(Message("carats: damage: {place}", place=place), file=sys.stderr)
