"""An evening's games added up: standings, shark balances and the payments that settle them."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

from carats.client.reports.log_files import Unreadable
from carats.client.reports.summary import Summary
from carats.client.text import results
from carats.client.text.results import sum_of_tokens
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
    is_provisional: bool  # Its verdict is `partial`.
    is_claimed: bool  # This person missed it, and has another's word that it belongs here.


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
    def __init__(self, *, counts_partial: bool) -> None:
        self._verdicts = {Verdict.FAIR, Verdict.PARTIAL} if counts_partial else {Verdict.FAIR}
        self._tables: set[str] = set()
        self._spellings: dict[str, list[str]] = {}  # The names of the accounts, by folded name.
        self.counted: list[Counted] = []
        self.left_out: list[LeftOut] = []
        self._accounts: dict[str, Account] = {}

    def add(self, game: Summary, logs: tuple[str, ...] = (), *, is_claimed: bool = False) -> None:
        if game.verdict not in self._verdicts or game.table is None:
            self.left_out.append(LeftOut(game.table, logs, game.verdict, game.reason))
            return
        if game.table in self._tables:
            return
        self._tables.add(game.table)
        winners, seated = [], self._seat([player.name for player in game.players])
        for player, account in zip(game.players, seated, strict=True):
            account.games += 1
            account.wins += player.has_won
            account.points += player.score or 0
            account.balance += player.balance or 0
            winners += [account.name] if player.has_won else []
        for_tokens = any(player.balance is not None for player in game.players)
        running = {s.name: s.balance for s in self._accounts.values()} if for_tokens else None
        is_provisional = game.verdict is Verdict.PARTIAL
        self.counted.append(Counted(game.table, logs, winners, running, is_provisional, is_claimed))

    def add_unreadable(self, file: Unreadable) -> None:
        self.left_out.append(LeftOut(None, (file.log,), None, file.reason))

    def _seat(self, names: list[str]) -> list[Account]:
        """`ada` in one game is `Ada` in the next, unless both sat at this table."""
        alike = Counter(map(text.folded, names))
        seated = []
        for name in names:
            known = self._spellings.setdefault(text.folded(name), [])
            same = known[0] if len(known) == 1 == alike[text.folded(name)] else name
            if same not in known:
                known.append(same)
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
                    "provisional": game.is_provisional,
                    "claimed": game.is_claimed,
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
        games, caveats = len(self.counted), self.caveats()
        count = Plural("{count} fair game counted.", "{count} fair games counted.", games)
        if any(game.is_provisional for game in self.counted):
            count = Plural("{count} game counted.", "{count} games counted.", games)
        lines: list[Text] = [count, *caveats]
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

    def caveats(self) -> list[Message]:
        """On the games whose count rests on more than their audit."""
        provisional = [n for n, game in enumerate(self.counted, 1) if game.is_provisional]
        claimed = [n for n, game in enumerate(self.counted, 1) if game.is_claimed]
        caveats = (
            Plural(
                "Game {games} is provisional: a player was dropped, or disclosed no seed.",
                "Games {games} are provisional: a player was dropped, or disclosed no seed.",
                len(provisional),
                games=listed(provisional),
            ),
            Plural(
                "You missed game {games}. Its log was audited here, "
                "but that it belongs to the evening is another player's claim.",
                "You missed games {games}. Their logs were audited here, "
                "but that they belong to the evening is another player's claim.",
                len(claimed),
                games=listed(claimed),
            ),
        )
        return list(compress(caveats, (provisional, claimed)))

    def _account_lines(self) -> list[Message]:
        headings = [Message("games"), Message("wins"), Message("points"), Message("balance")]
        rows: list[list[object]] = [["", *headings]]
        rows += [
            [s.name, s.games, s.wins, s.points, sum_of_tokens(s.balance)] for s in self.accounts
        ]
        return columns(rows if self.for_tokens else [row[:-1] for row in rows])

    def _running_lines(self) -> list[Message]:
        names = [account.name for account in self.accounts]
        rows: list[list[object]] = [[Message("game"), Message("won by"), *names]]
        for number, game in enumerate(self.counted, 1):
            if running := game.running:
                cells = (sum_of_tokens(running[name]) if name in running else "" for name in names)
                rows.append([number, listed(game.winners), *cells])
        return indented(columns(rows, left=2))
