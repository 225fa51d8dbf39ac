"""The command `carats audit`, which checks from its logs that a game was fair."""

import argparse
import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

from carats.client.commands import EXIT_USAGE
from carats.client.commands.parser import add_logs_argument
from carats.client.reports import audit_text, foul_text, history, log_files
from carats.client.reports.log_files import AuditedGame, LogFiles
from carats.client.storage import seat_files
from carats.client.system import processes
from carats.errors import CaratsError
from carats.messages import Message, word, worded
from carats.protocol.audit import Report, Verdict
from carats.protocol.crypto import work

DESCRIPTION = Message(
    "Check from its logs that a game was fair. Copies of one table are merged. Exit status: 0 "
    "fair; 1 cheated or damaged; 2 a file that is missing or no log; 3 unfinished or partial."
)

_WORST_FIRST = (Verdict.CHEATED.exit_status, EXIT_USAGE, Verdict.UNFINISHED.exit_status)


class _Finding(NamedTuple):
    """What is printed of one table."""

    verdict: Verdict
    lines: list[str]
    complaints: list[str]


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser, worded("logs, folders or numbers of games (default: latest game)"))
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--json", action="store_true", help=worded("print one table's result as JSON")
    )
    form.add_argument(
        "--jsonl", action="store_true", help=worded("print a line of JSON for each table")
    )
    form.add_argument(
        "--entries", action="store_true", help=worded("print a line of JSON for each entry")
    )


def run(args: argparse.Namespace) -> int:
    if seat_files.with_logs_at(args.logs):  # Only then is the network code worth loading.
        from carats.client.session import visits

        visits.complete_logs(args.logs)
    logs = history.find_logs(args.logs)
    readable = not (args.json or args.jsonl or args.entries)
    verdicts = Counter[Verdict]()
    if readable:
        describe = partial(_text_finding, in_full=len(logs) == 1)
    else:
        describe = partial(_json_finding, entries=args.entries)
    findings = map(describe, _at_most_one_game(logs)) if args.json else logs.described(describe)
    for verdict, lines, complaints in findings:
        for line in lines:
            print(line)
        for line in complaints:
            print(line, file=sys.stderr)
        verdicts[verdict] += 1
    if readable and len(logs) > 1:
        print(word(audit_text.tally(verdicts)))
    log_files.complain(logs.unreadable)
    statuses = {verdict.exit_status for verdict in verdicts}
    if logs.unreadable:
        statuses.add(EXIT_USAGE)
    return next((status for status in _WORST_FIRST if status in statuses), 0)


def _at_most_one_game(logs: LogFiles) -> list[AuditedGame]:
    games = list(islice(logs.games(), 2))
    if len(games) > 1:
        raise CaratsError(
            Message("these logs are of several tables, and --json prints one: use --jsonl"),
        )
    return games


def _text_finding(game: AuditedGame, *, in_full: bool) -> _Finding:
    _check_proofs(game.report)
    lines = audit_text.full(game) if in_full else [*audit_text.one_of_many(game), ""]
    return _Finding(game.report.verdict, list(map(word, lines)), [])


def _json_finding(game: AuditedGame, *, entries: bool) -> _Finding:
    report = game.report
    if not entries:
        _check_proofs(report)
    objects = foul_text.entry_objects(report.referee) if entries else [report.to_json()]
    places = audit_text.damage(report)
    damage = [word(Message("carats: damage: {place}", place=place)) for place in places]
    return _Finding(report.verdict, list(map(json.dumps, objects)), damage)


def _check_proofs(report: Report) -> None:
    """Check the proofs of the deal on all cores. Left to itself, the report would use one."""
    if game := report.referee.game:
        with ThreadPoolExecutor(processes.cores()) as threads:
            list(threads.map(work.finish, [job.start() for job in game.proofs.checks()]))
