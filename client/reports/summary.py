"""All that a list of games or a ledger needs of an audited table, as plain values."""

from typing import NamedTuple

from carats.client.reports.log_files import Game
from carats.client.text import results
from carats.messages import Text
from carats.protocol.audit import Report, Verdict


class Player(NamedTuple):
    """The score and the rank are None until the game is played out."""

    name: str
    key: str  # In hex.
    is_bot: bool
    score: int | None
    rank: int | None
    has_won: bool
    balance: int | None  # In hundredths of a token. None without sharks.


class Summary(NamedTuple):
    table: str | None  # Its id, in hex. None if no entry survives.
    verdict: Verdict
    reason: Text
    players: tuple[Player, ...]  # In seat order.
    successor: str | None  # The id of the table that this one names to follow it.

    @property
    def is_mere_lobby(self) -> bool:
        return self.verdict is Verdict.UNFINISHED and not self.players

    @property
    def people(self) -> list[Player]:
        return [player for player in self.players if not player.is_bot]

    @property
    def is_solo(self) -> bool:
        """Whether nobody played against another person."""
        return bool(self.players) and len(self.people) < 2

    @property
    def winners(self) -> list[str]:
        return [player.name for player in self.players if player.has_won]


class LoggedSummary(NamedTuple):
    logs: tuple[str, ...]
    summary: Summary


def of_report(report: Report) -> Summary:
    referee, result = report.referee, report.result
    players = tuple(
        Player(
            guest.name,
            guest.key.hex(),
            guest.bot,
            result.scores[seat] if result else None,
            result.ranks[seat] if result else None,
            has_won=result is not None and seat in result.winners,
            balance=result.balances[seat] if result and result.balances else None,
        )
        for seat, guest in enumerate(referee.seating.guests if referee.seating else ())
    )
    successor = referee.successor.entry.id.hex() if referee.successor else None
    table = referee.table.hex() or None
    return Summary(table, report.verdict, results.reason(report), players, successor)


def of_game(game: Game) -> LoggedSummary:
    return LoggedSummary(game.logs, of_report(game.report))
