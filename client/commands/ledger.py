"""Add up an evening: games, wins, points, shark balances and the payments that settle them.

Every log is audited. A table counts once, and only if it was fair.
"""

import argparse
import json
from pathlib import Path

from carats.client.commands import EXIT_USAGE
from carats.client.reports.ledger import Ledger
from carats.client.reports.log_files import LogFiles
from carats.messages import joined


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", type=Path, metavar="LOG", help="logs, or folders of them"
    )
    parser.add_argument("--json", action="store_true", help="print the ledger as JSON")


def run(args: argparse.Namespace) -> int:
    logs, ledger = LogFiles(args.logs), Ledger()
    for game in logs.games():
        ledger.add(game)
    if ledger.counted or ledger.left_out:
        for file in logs.unreadable:
            ledger.add_unreadable(file)
        print(json.dumps(ledger.to_json()) if args.json else joined("\n", ledger.lines()))
    logs.complain()
    return EXIT_USAGE if logs.unreadable else 0
