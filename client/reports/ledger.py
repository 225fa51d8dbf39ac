"""The one account of an evening, which the screen and `carats ledger` both show.

`Evenings` decides which games belong together. It follows the links that the tables signed, and
never looks at a file's name or at a clock. A game that is linked but has no log stays in the
evening, so that it can be named as missing. `Ledger` then adds the games up into standings, shark
balances and the payments that settle them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from carats.client.reports.log_files import Player, Summary, Unreadable
from carats.client.text import results
from carats.client.text.results import sum_of_tokens
from carats.client.text.typeset import columns, indented
from carats.extensions.sharks import in_whole_hundredths, settle, tokens
from carats.messages import Message, Plural, Text, joined, listed
from carats.protocol.audit import Verdict
from carats.protocol.wire.text import folded


class EveningGame(NamedTuple):
    """A game that belongs to an evening, whether or not there is a log of it."""

    table: str | None  # Its id, in hex. None for a log in which no entry survives.
    summary: Summary | None = None  # None if there is no log of it.
    logs: tuple[str, ...] = ()
    is_claimed: bool = False  # This person missed it, and has another's word that it belongs here.
    is_unlinked: bool = False  # It may belong here, but this person's games do not lead to it.

    @property
    def identity(self) -> object:
        """What tells this game from every other, even from another game of the same table."""
        return self.table or self.logs, self.summary and self.summary.keys

    @property
    def counts(self) -> bool:
        """Whether the game's scores go into the evening's totals."""
        return self.summary is not None and self.summary.counts and not self.is_unlinked

    @property
    def is_solo(self) -> bool:
        return self.summary is not None and self.summary.is_solo


class Evenings:
    """The games that are known, and the links between them.

    `noted` gives the earlier games of a table as this person's client knew them there. It is the
    same as the opener's signed list, unless the opener rewrote an evening that this person saw.
    """

    def __init__(self, games: Iterable[EveningGame], noted: Mapping[str, Sequence[str]]) -> None:
        self._games: dict[str | None, list[EveningGame]] = {}  # Two, if a table was started twice.
        self._noted = noted
        self._named_by: dict[str, list[str]] = {}
        for game in games:
            self._games.setdefault(game.table, []).append(game)
            if game.table and game.summary and (game.summary.is_mere_lobby or not game.is_claimed):
                for successor in game.summary.successors:
                    self._named_by.setdefault(successor, []).append(game.table)

    def ending_with(self, *tables: str) -> list[EveningGame]:
        """Return these games, with all that came before them in their evening, oldest first."""
        chain = list(tables)
        while chain and (before := [t for t in self._predecessors(chain[0]) if t not in chain]):
            chain[:0] = before
        evening: list[str] = []
        for table in chain:  # Its opener may have listed games that the chain does not lead to.
            evening += [other for other in self._signed_earlier(table) if other not in chain]
            evening.append(table)
        return [
            game._replace(is_unlinked=table not in chain)
            for table in dict.fromkeys(evening)
            for game in self._games.get(table, [EveningGame(table)])
        ]

    def of(self, tables: Iterable[str]) -> list[list[EveningGame]]:
        """Return the evenings that these games are in, each in the order of its games."""
        chains = [self.ending_with(table) for table in tables]
        evenings: dict[str | None, dict[object, EveningGame]] = {c[0].table: {} for c in chains}
        for chain in sorted(chains, key=len, reverse=True):
            evenings[chain[0].table].update((game.identity, game) for game in chain)
        return [list(evening.values()) for evening in evenings.values()]

    def _game_summary(self, table: str) -> Summary | None:
        return self._games[table][0].summary if table in self._games else None

    def _signed_earlier(self, table: str) -> Sequence[str]:
        summary = self._game_summary(table)
        return summary.earlier if summary else ()

    def _predecessors(self, table: str) -> Sequence[str]:
        return self._noted.get(table) or self._signed_earlier(table) or self._game_that_named(table)

    def _game_that_named(self, table: str) -> list[str]:
        """Find the game whose `next` leads to this table, directly or through lobbies alone.

        That is the only link in a log of release 1.0.
        """
        reached = [table]
        for each in reached:
            for namer in self._named_by.get(each, ()):
                summary = self._game_summary(namer)
                if summary and not summary.is_mere_lobby:
                    return [namer]
                reached += [] if namer in reached else [namer]
        return []


class Account(NamedTuple):
    """One player's totals. The sums are in hundredths of a token, and None without sharks."""

    name: str
    games: int
    wins: int
    points: int
    balance: int | None
    due: int | None = None  # What the payments bring this player or, if negative, cost them.
    is_bot: bool = False


def account_rows(accounts: Sequence[Account]) -> list[Message]:
    """Return a heading, and a line for each account."""
    headings = [Message("games"), Message("wins"), Message("points"), Message("balance")]
    rows: list[list[object]] = [["", *headings]]
    for each in accounts:
        name = Message("{name} (bot)", name=each.name) if each.is_bot else each.name
        rows.append([name, each.games, each.wins, each.points, sum_of_tokens(each.balance or 0)])
    for_tokens = any(each.balance is not None for each in accounts)
    return columns(rows if for_tokens else [row[:-1] for row in rows])


class Counted(NamedTuple):
    """A game whose scores are in the ledger's totals."""

    number: int  # Among all the games of the ledger, whether or not they count.
    game: EveningGame
    summary: Summary
    winners: list[str]
    running: dict[str, int]  # Everyone's balance after the game. Empty unless it was for tokens.


class LeftOut(NamedTuple):
    """A game or a file that is not in the ledger's totals, and the reason."""

    number: int | None  # None for a file that cannot be read.
    game: EveningGame
    verdict: Message  # Its English is the word for JSON.
    reason: Text

    @property
    def message(self) -> Message:
        unlogged = Message("table {id}", id=(self.game.table or "")[:8])
        logs = joined(", ", self.game.logs) if self.game.logs else unlogged
        return Message(
            "{logs}: {verdict}. {reason}", logs=logs, verdict=self.verdict, reason=self.reason
        )


class Ledger:
    """The totals of one evening or of several. A game counts once, however often it is given."""

    def __init__(
        self, evenings: Iterable[Iterable[EveningGame]], unreadable: Iterable[Unreadable] = ()
    ) -> None:
        self.counted: list[Counted] = []
        self.left_out: list[LeftOut] = []
        self._seats: dict[str, list[Player]] = {}  # Each account's, by the name that is shown.
        self._spellings: dict[tuple[object, str], dict[str, str]] = {}
        self._shares: dict[str, Fraction] = {}  # Each person's, of their balance and the bots'.
        self._games: dict[object, EveningGame] = {}  # By identity, in the order of their numbers.
        for evening, games in enumerate(evenings):
            for game in games:
                if game.identity not in self._games:
                    self._games[game.identity] = game
                    self._add_game(len(self._games), game, evening)
        self.left_out += [
            LeftOut(None, EveningGame(None, logs=(file.log,)), Message("unreadable"), file.reason)
            for file in unreadable
        ]
        self.for_tokens = any(game.running for game in self.counted)
        self.is_among_people = any(not game.summary.is_solo for game in self.counted)
        self.accounts = sorted(
            map(self._account, self._seats),
            key=lambda a: (a.is_bot and self.is_among_people, -a.wins, -a.points, a.name),
        )
        self.payments = self._settle()

    def _add_game(self, number: int, game: EveningGame, evening: int) -> None:
        if game.summary is None or not game.counts:
            self.left_out.append(LeftOut(number, game, *_why_left_out(game)))
            return
        players, winners = game.summary.players, []
        shares = results.shares([p.balance or 0 for p in players], [p.is_bot for p in players])
        for player, share in zip(players, shares, strict=True):
            name = self._account_name(player, game.summary, evening)
            self._seats.setdefault(name, []).append(player)
            self._shares[name] = self._shares.get(name, 0) + share
            winners += [name] if player.has_won else []
        running = {}
        if any(player.balance is not None for player in players):
            running = {name: self._balance(name) for name in self._seats}
        self.counted.append(Counted(number, game, game.summary, winners, running))

    def _balance(self, name: str) -> int:
        return sum(seat.balance or 0 for seat in self._seats[name])

    def _account(self, name: str) -> Account:
        seats = self._seats[name]
        wins, points = sum(seat.has_won for seat in seats), sum(seat.score or 0 for seat in seats)
        balance = self._balance(name) if self.for_tokens else None
        return Account(name, len(seats), wins, points, balance, is_bot=seats[0].is_bot)

    def _account_name(self, player: Player, game: Summary, evening: int) -> str:
        """Return the name of a player's account. `ada` is `Ada`, unless both sit at this table.

        A bot is never the person of its name. Bots that people play against get their names from
        one short list, so each is the same player for one evening only.
        """
        scope = (evening if game.people else "bots") if player.is_bot else "people"
        known = self._spellings.setdefault((scope, folded(player.name)), {})
        alike = Counter(folded(each.name) for each in game.players)[folded(player.name)]
        if len(known) == 1 == alike:
            return next(iter(known.values()))
        labels = (f"{player.name} #{n}" if n > 1 else player.name for n in count(1))
        return known.setdefault(player.name, next(new for new in labels if new not in self._seats))

    def _settle(self) -> list[tuple[str, str, int]]:
        """Set what is due to each account, and return the payments as (payer, payee, sum)."""
        accounts = self.accounts
        if not self.for_tokens:
            return []
        dues = [account.balance or 0 for account in accounts]
        if self.is_among_people:
            dues = in_whole_hundredths([self._shares[account.name] for account in accounts])
        self.accounts = [each._replace(due=due) for each, due in zip(accounts, dues, strict=True)]
        return [
            (accounts[p.payer].name, accounts[p.payee].name, p.hundredths) for p in settle(dues)
        ]

    def caveats(self) -> list[Message]:
        """Say all that the figures leave out or rest on. Whoever shows them shows this too."""
        return [*self._left_out_warnings(), *self._cheating_warnings(), *self._doubt_warnings()]

    def _left_out_warnings(self) -> Iterator[Message]:
        gaps = [each for each in self.left_out if each.number]
        for verdict in dict.fromkeys(each.verdict for each in gaps):
            numbers = [each.number for each in gaps if each.verdict == verdict]
            yield Plural(
                "Game {games} is not counted: {why}.",
                "Games {games} are not counted: {why}.",
                len(numbers),
                games=listed(numbers),
                why=Message("no log here") if verdict is _MISSING else verdict,
            )

    def _cheating_warnings(self) -> Iterator[Message]:
        for number, game in enumerate(self._games.values(), 1):
            if game.summary and game.summary.culprits and not game.is_unlinked:
                facts = {"who": listed(game.summary.culprits), "game": number}
                if game.counts:
                    yield Message("Cheated in game {game}, whose scores stand: {who}.", **facts)
                else:
                    yield Message("Cheated in game {game}, which is void: {who}.", **facts)

    def _doubt_warnings(self) -> Iterator[Message]:
        for table, games in Counter(each.game.table for each in self.counted).items():
            if games > 1:
                yield Message(
                    "Games {games} are of one table, which was started more than once. "
                    "Only one of them is real: give only the logs that you trust.",
                    games=listed(each.number for each in self.counted if each.game.table == table),
                )
        if provisional := [e.number for e in self.counted if e.summary.verdict is Verdict.PARTIAL]:
            yield Plural(
                "Game {games} is provisional: a player was dropped, or disclosed no seed.",
                "Games {games} are provisional: a player was dropped, or disclosed no seed.",
                len(provisional),
                games=listed(provisional),
            )
        if claimed := [each.number for each in self.counted if each.game.is_claimed]:
            yield Plural(
                "You missed game {games}. Its log was audited here, "
                "but that it belongs to the evening is another player's claim.",
                "You missed games {games}. Their logs were audited here, "
                "but that they belong to the evening is another player's claim.",
                len(claimed),
                games=listed(claimed),
            )
        if any(account.due != account.balance for account in self.accounts):
            yield results.BOTS_ARE_SHARED

    def to_json(self) -> dict[str, Any]:
        """Return what `carats ledger --json` prints."""
        return {
            "games": len(self.counted),
            "players": [
                {
                    "name": each.name,
                    "games": each.games,
                    "wins": each.wins,
                    "points": each.points,
                    "balance": None if each.balance is None else tokens(each.balance),
                    "due": None if each.due is None else tokens(each.due),
                    "bot": each.is_bot,
                }
                for each in self.accounts
            ],
            "payments": [
                {"from": payer, "to": payee, "amount": tokens(amount)}
                for payer, payee, amount in self.payments
            ],
            "tables": [
                _game_json(each.game)
                | {
                    "winners": each.winners,
                    "provisional": each.summary.verdict is Verdict.PARTIAL,
                    "claimed": each.game.is_claimed,
                    "running": {name: tokens(n) for name, n in each.running.items()} or None,
                }
                for each in self.counted
            ],
            "left_out": [
                _game_json(each.game)
                | {"verdict": each.verdict.template, "reason": str(each.reason)}
                for each in self.left_out
            ],
        }

    def lines(self) -> list[Text]:
        """Return the whole ledger as the text that `carats ledger` prints."""
        games = len(self.counted)
        total = Plural("{count} fair game counted.", "{count} fair games counted.", games)
        if any(game.summary.verdict is not Verdict.FAIR for game in self.counted):
            total = Plural("{count} game counted.", "{count} games counted.", games)
        lines: list[Text] = [total, *self.caveats()]
        lines += [
            Message("In game {game}, {handover}.", game=each.number, handover=handover)
            for each in self.counted
            for handover in each.summary.handovers
        ]
        if self.counted:
            lines += ["", *account_rows(self.accounts)]
        if self.for_tokens:
            lines += ["", Message("Running balances, in play tokens:"), *self._balance_lines()]
            paid = [results.payment(*payment) for payment in self.payments]
            lines += ["", Message("To settle:")]
            lines += indented(paid or [Message("Nobody owes anything.")])
        if self.left_out:
            lines += ["", Message("Left out:"), *indented(game.message for game in self.left_out)]
        return lines

    def _balance_lines(self) -> list[Message]:
        names = [each.name for each in self.accounts if not (each.is_bot and self.is_among_people)]
        rows: list[list[object]] = [[Message("game"), Message("won by"), *names]]
        for game in self.counted:
            if running := game.running:
                cells = (sum_of_tokens(running[name]) if name in running else "" for name in names)
                rows.append([game.number, listed(game.winners), *cells])
        return indented(columns(rows, left=2))


_MISSING = Message("missing")


def _why_left_out(game: EveningGame) -> tuple[Message, Text]:
    if game.summary and not game.is_unlinked:
        return results.VERDICT_WORDS[game.summary.verdict], game.summary.reason
    if game.summary:
        return Message("unlinked"), Message(
            "It may belong to the evening, but your own games do not lead to it."
        )
    return _MISSING, Message("It belongs to the evening. Any of its players can give you its log.")


def _game_json(game: EveningGame) -> dict[str, Any]:
    culprits = game.summary.culprits if game.summary else ()
    return {"table": game.table, "logs": game.logs, "culprits": list(map(str, culprits))}
