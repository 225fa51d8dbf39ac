"""What the arena prints: its progress, and its standings as a table or as JSON."""

import json
import shutil
import sys
from collections import defaultdict
from typing import Any, NamedTuple

from carats.client.bots.arena import Tournament
from carats.client.bots.arena_standings import Standing
from carats.client.bots.faults import printable
from carats.client.storage import paths
from carats.client.text.typeset import cells
from carats.server.system import streams

_REASONS_SHOWN = 5


class Row(NamedTuple):
    strategy: str
    standing: Standing


class Progress:
    """On standard error: a bar if that is a terminal, and each strategy's first few faults."""

    def __init__(self, games: int) -> None:
        self._games, self._played, self._drawn = games, 0, ""
        self._reasons: defaultdict[str, set[str]] = defaultdict(set)
        self.faulty_game: int | None = None  # The first whose fault was shown.
        self._draw()

    def count_game(self) -> None:
        self._played += 1
        self._draw()

    def _draw(self) -> None:
        if not streams.is_terminal(sys.stderr):
            return
        tally = f" {self._played:>{len(str(self._games))}}/{self._games} games"
        width = max(0, min(40, shutil.get_terminal_size().columns - len(tally) - 3))
        self._drawn = f"[{'#' * (width * self._played // self._games):{width}}]{tally}"
        print(f"\r{self._drawn}", end="", file=sys.stderr, flush=True)

    def fault(self, strategy: str, reason: str, game: int) -> None:
        told = self._reasons[strategy]
        if reason not in told and len(told) < _REASONS_SHOWN:
            told.add(reason)
            self.close()
            self.faulty_game = self.faulty_game or game
            print(f"fault: {printable(strategy)} {reason} (game {game})", file=sys.stderr)

    def close(self) -> None:
        if self._drawn:
            print(f"\r{' ' * len(self._drawn)}\r", end="", file=sys.stderr, flush=True)
            self._drawn = ""


def as_json(tournament: Tournament, rows: list[Row], compared: Row | None) -> str:
    data = {"games": tournament.games, "seats": list(map(_row_to_data, rows))}
    if compared:
        lead, interval = rows[0].standing.lead_over(compared.standing)
        data["compared"] = _row_to_data(compared)
        data["difference"] = _rate_to_data(lead, interval)
    return json.dumps(data)


def _row_to_data(row: Row) -> dict[str, Any]:
    standing = row.standing
    return {
        "strategy": paths.shown(row.strategy),
        **_rate_to_data(standing.win_rate, standing.interval),
        "mean_score": round(standing.mean_score, 2),
        "faults": standing.faults,
    }


def _rate_to_data(rate: float, interval: tuple[float, float]) -> dict[str, Any]:
    return {"win_rate": round(rate, 6), "interval": [round(end, 6) for end in interval]}


def as_table(tournament: Tournament, rows: list[Row], compared: Row | None) -> str:
    names = [printable(row.strategy) for row in (*rows, compared) if row]
    width = max(map(cells, ["strategy", *names]))
    extensions = ", ".join(tournament.rules.extensions) or "no extensions"
    games = f"{tournament.games} game{'s' if tournament.games > 1 else ''}"
    lines = [
        f"{games} at {tournament.seats} seats, {extensions}, seed {tournament.seed}. "
        f"An equal share is {1 / tournament.seats:.1%}.",
        "",
        f"{'strategy':{width}}    games    wins     95% interval  mean score  faults",
        *(_line(row, width) for row in rows),
    ]
    if compared:
        lines += ["", "In place of the first, on the same deals:", _line(compared, width)]
        lines += ["", _verdict(rows[0], compared)]
    return "\n".join(lines)


def _line(row: Row, width: int) -> str:
    name, standing = printable(row.strategy), row.standing
    low, high = standing.interval
    return (
        f"{name}{' ' * (width - cells(name))}  {standing.games:7}  {standing.win_rate:6.1%}  "
        f"{f'{low:.1%} to {high:.1%}':>15}  {standing.mean_score:+10.1f}  {standing.faults:6}"
    )


def _verdict(first: Row, compared: Row) -> str:
    lead, (low, high) = first.standing.lead_over(compared.standing)
    verdict = "These games do not tell them apart."
    if low > 0 or high < 0:
        verdict = f"{printable((first if low > 0 else compared).strategy)} is the stronger here."
    return f"Difference in wins: {lead:+.1%}, 95% interval {low:+.1%} to {high:+.1%}.\n{verdict}"
