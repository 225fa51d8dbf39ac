"""How the evening stands: its plain values, and its words for both fronts."""

from typing import NamedTuple

from carats.client.text import results
from carats.client.text.results import sum_of_tokens
from carats.client.text.typeset import columns, indented
from carats.messages import Message, Plural, clauses


class Standing(NamedTuple):
    name: str
    games: int
    wins: int
    points: int
    balance: int | None  # In hundredths of a token. None if no game was played for tokens.


class Standings(NamedTuple):
    games: int  # How many are counted. At least one.
    players: tuple[Standing, ...]  # The leader first.
    payments: tuple[tuple[str, str, int], ...]  # Who pays whom how much, to settle up.
    caveats: tuple[Message, ...]  # Whoever shows the figures shows these too.


def lines(standings: Standings) -> list[Message]:
    told = [title(standings), *indented(rows(standings))]
    if paid := [results.payment(*payment) for payment in standings.payments]:
        told.append(Message("To settle the evening: {payments}.", payments=clauses(paid)))
    return [*told, *standings.caveats]


def title(standings: Standings) -> Message:
    return Plural(
        "The evening's standings, after {count} game:",
        "The evening's standings, after {count} games:",
        standings.games,
    )


def rows(standings: Standings) -> list[Message]:
    """A heading, and a line for each player."""
    table: list[list[object]] = [["", Message("games"), Message("wins"), Message("points")]]
    table += [[each.name, each.games, each.wins, each.points] for each in standings.players]
    if balances := [
        sum_of_tokens(each.balance) for each in standings.players if each.balance is not None
    ]:
        for row, cell in zip(table, [Message("balance"), *balances], strict=True):
            row.append(cell)
    return columns(table)
