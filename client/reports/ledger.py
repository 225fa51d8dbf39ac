"""An evening's games added up: standings, shark balances and the payments that settle them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from carats.client.reports.log_files import Game, Unreadable
from carats.client.text import results
from carats.client.text.typeset import columns, indented
from carats.extensions.sharks import settle, tokens
from carats.messages import Message, Plural, Text, joined, listed
from carats.protocol.audit import Verdict
from carats.protocol.wire import text


@dataclass
class Account:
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
    verdict: Verdict | None  # None for a file that cannot be read.
    reason: Text

    @property
    def message(self) -> Message:
        verdict = results.VERDICT_WORDS[self.verdict] if self.verdict else Message("unreadable")
        logs = joined(", ", self.logs)
        return Message(
            "{logs}: {verdict}. {reason}", logs=logs, verdict=verdict, reason=self.reason
        )


class Ledger:
    def __init__(self) -> None:
        self.counted: list[Counted] = []
        self.left_out: list[LeftOut] = []
        self._accounts: dict[str, Account] = {}

    def add(self, game: Game) -> None:
        report, table = game.report, game.report.referee.table.hex()
        state, result = report.state, report.result
        if report.verdict is not Verdict.FAIR or state is None or result is None:
            self.left_out.append(
                LeftOut(table or None, game.logs, report.verdict, results.reason(report))
            )
            return
        if any(table == earlier.table for earlier in self.counted):
            return
        seated = self._seat(state.names)
        for seat, account in enumerate(seated):
            account.games += 1
            account.wins += seat in result.winners
            account.points += result.scores[seat]
            account.balance += result.balances[seat] if result.balances else 0
        running = {s.name: s.balance for s in self._accounts.values()} if result.balances else None
        winners = [seated[seat].name for seat in result.winners]
        self.counted.append(Counted(table, game.logs, winners, running))

    def add_unreadable(self, file: Unreadable) -> None:
        self.left_out.append(LeftOut(None, (file.log,), None, file.reason))

    def _seat(self, names: tuple[str, ...]) -> list[Account]:
        """`ada` in one game is `Ada` in the next, unless both sat at this table."""
        alike = Counter(map(text.folded, names))
        seated = []
        for name in names:
            known = [other for other in self._accounts if text.folded(other) == text.folded(name)]
            same = known[0] if len(known) == 1 == alike[text.folded(name)] else name
            seated.append(self._accounts.setdefault(same, Account(same)))
        return seated

    @property
    def accounts(self) -> list[Account]:
        return sorted(self._accounts.values(), key=lambda s: (-s.wins, -s.points, s.name))

    @property
    def for_tokens(self) -> bool:
        return any(game.running for game in self.counted)

    @property
    def payments(self) -> list[tuple[str, str, int]]:
        accounts = self.accounts
        return [
            (accounts[payer].name, accounts[payee].name, amount)
            for payer, payee, amount in settle([account.balance for account in accounts])
        ]

    def to_json(self) -> dict[str, Any]:
        for_tokens = self.for_tokens
        return {
            "games": len(self.counted),
            "players": [
                vars(account) | {"balance": tokens(account.balance) if for_tokens else None}
                for account in self.accounts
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
            "left_out": [
                {
                    "table": game.table,
                    "logs": game.logs,
                    "verdict": game.verdict.value if game.verdict else "unreadable",
                    "reason": str(game.reason),
                }
                for game in self.left_out
            ],
        }

    def lines(self) -> list[Text]:
        games = len(self.counted)
        lines: list[Text] = [
            Plural("{count} fair game counted.", "{count} fair games counted.", games)
        ]
        if self.counted:
            lines += ["", *self._account_lines()]
        if self.for_tokens:
            lines += ["", Message("Running balances, in play tokens:"), *self._running_lines()]
            paid = [results.payment(*payment) for payment in self.payments]
            lines += [
                "",
                Message("To settle:"),
                *indented(paid or [Message("Nobody owes anything.")]),
            ]
        if self.left_out:
            lines += ["", Message("Left out:"), *indented(game.message for game in self.left_out)]
        return lines

    def _account_lines(self) -> list[Message]:
        headings = [Message("games"), Message("wins"), Message("points"), Message("balance")]
        rows: list[list[object]] = [["", *headings]]
        rows += [[s.name, s.games, s.wins, s.points, tokens(s.balance)] for s in self.accounts]
        return columns(rows if self.for_tokens else [row[:-1] for row in rows])

    def _running_lines(self) -> list[Message]:
        names = [account.name for account in self.accounts]
        rows: list[list[object]] = [[Message("game"), Message("won by"), *names]]
        for number, game in enumerate(self.counted, 1):
            if running := game.running:
                cells = (tokens(running[name]) if name in running else "" for name in names)
                rows.append([number, listed(game.winners), *cells])
        return indented(columns(rows, left=2))
