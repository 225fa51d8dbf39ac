"""An evening's games added up: standings, shark balances and the payments that settle them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from carats.client.reports import findings
from carats.client.reports.logs import Game, Unreadable
from carats.client.reports.words import counted
from carats.client.typeset import columns, listed
from carats.extensions.sharks import settle, tokens
from carats.protocol.audit import Verdict
from carats.protocol.wire import text

_UNREADABLE = "unreadable"


@dataclass
class Standing:
    name: str
    games: int = 0
    wins: int = 0
    points: int = 0
    balance: int = 0  # In hundredths of a token.


class Counted(NamedTuple):
    table: str
    logs: tuple[str, ...]
    winners: list[str]
    running: dict[str, int] | None  # Everyone's balance after a game that was played for tokens.


class LeftOut(NamedTuple):
    table: str | None
    logs: tuple[str, ...]
    verdict: str
    reason: str


class Ledger:
    def __init__(self) -> None:
        self.counted: list[Counted] = []
        self.left_out: list[LeftOut] = []
        self._standings: dict[str, Standing] = {}

    def add(self, game: Game) -> None:
        report, table = game.report, game.report.referee.table.hex()
        state, result = report.state, report.result
        if report.verdict is not Verdict.FAIR or state is None or result is None:
            self.left_out.append(
                LeftOut(table or None, game.logs, report.verdict.value, findings.reason(report))
            )
            return
        if any(table == earlier.table for earlier in self.counted):
            return
        seated = self._seat(state.names)
        for seat, standing in enumerate(seated):
            standing.games += 1
            standing.wins += seat in result.winners
            standing.points += result.scores[seat]
            standing.balance += result.balances[seat] if result.balances else 0
        running = {s.name: s.balance for s in self._standings.values()} if result.balances else None
        winners = [seated[seat].name for seat in result.winners]
        self.counted.append(Counted(table, game.logs, winners, running))

    def add_unreadable(self, file: Unreadable) -> None:
        self.left_out.append(LeftOut(None, (file.log,), _UNREADABLE, file.reason))

    def _seat(self, names: tuple[str, ...]) -> list[Standing]:
        """`ada` in one game is `Ada` in the next, unless both sat at this table."""
        alike = Counter(map(text.folded, names))
        seated = []
        for name in names:
            known = [other for other in self._standings if text.folded(other) == text.folded(name)]
            same = known[0] if len(known) == 1 == alike[text.folded(name)] else name
            seated.append(self._standings.setdefault(same, Standing(same)))
        return seated

    @property
    def standings(self) -> list[Standing]:
        return sorted(self._standings.values(), key=lambda s: (-s.wins, -s.points, s.name))

    @property
    def for_tokens(self) -> bool:
        return any(game.running for game in self.counted)

    @property
    def payments(self) -> list[tuple[str, str, int]]:
        standings = self.standings
        return [
            (standings[payer].name, standings[payee].name, amount)
            for payer, payee, amount in settle([standing.balance for standing in standings])
        ]

    def to_json(self) -> dict[str, Any]:
        for_tokens = self.for_tokens
        return {
            "games": len(self.counted),
            "players": [
                vars(standing) | {"balance": tokens(standing.balance) if for_tokens else None}
                for standing in self.standings
            ],
            "payments": [
                {"from": payer, "to": payee, "amount": tokens(amount)}
                for payer, payee, amount in self.payments
            ],
            "tables": [
                {
                    "table": game.table,
                    "logs": game.logs,
                    "winners": game.winners,
                    "running": game.running and {n: tokens(b) for n, b in game.running.items()},
                }
                for game in self.counted
            ],
            "left_out": [game._asdict() for game in self.left_out],
        }

    def lines(self) -> list[str]:
        lines = [f"{counted(len(self.counted), 'fair game')} counted."]
        if self.counted:
            lines += ["", *self._standing_lines()]
        if self.for_tokens:
            lines += ["", "Running balances, in play tokens:", *self._running_lines()]
            paid = [f"  {one} pays {other} {tokens(sum_)}" for one, other, sum_ in self.payments]
            lines += ["", "To settle:", *(paid or ["  Nobody owes anything."])]
        if self.left_out:
            lines += ["", "Left out:"]
            lines += [f"  {', '.join(g.logs)}: {g.verdict}. {g.reason}" for g in self.left_out]
        return lines

    def _standing_lines(self) -> list[str]:
        rows = [["", "games", "wins", "points", "balance"]]
        rows += [
            [s.name, str(s.games), str(s.wins), str(s.points), tokens(s.balance)]
            for s in self.standings
        ]
        return columns(rows if self.for_tokens else [row[:-1] for row in rows])

    def _running_lines(self) -> list[str]:
        names = [standing.name for standing in self.standings]
        rows = [["  game", "won by", *names]]
        for number, game in enumerate(self.counted, 1):
            if running := game.running:
                cells = (tokens(running[name]) if name in running else "" for name in names)
                rows.append([f"  {number}", listed(game.winners), *cells])
        return columns(rows, left=2)
