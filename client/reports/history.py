"""A person's past games: when each was played, in which seat, and in which evening."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from carats.client.reports import log_files
from carats.client.reports.home_logs import HomeLogs, HomeTable
from carats.client.reports.log_files import Unreadable
from carats.client.reports.summary import Player, Summary
from carats.client.storage import folders, game_notes
from carats.client.storage.game_notes import GameNotes
from carats.protocol.wire.text import folded

_LONGEST_BREAK = timedelta(hours=6)  # From the start of a game to that of its rematch.


@dataclass(frozen=True)
class PastGame:
    number: int | None  # 1 is the latest. None for a game that this person took no part in.
    when: datetime
    logs: tuple[Path, ...]
    summary: Summary
    notes: GameNotes | None = None
    you: Player | None = None  # None if this person only watched, or if their seat is not known.

    @property
    def others(self) -> list[str]:
        return [player.name for player in self.summary.players if player != self.you]

    @property
    def level(self) -> str | None:
        return self.notes.level if self.notes else None

    @property
    def was_watched(self) -> bool:
        return self.notes is not None and self.notes.key is None


class History:
    """`name` is this person's in the games that have no notes."""

    def __init__(
        self, tables: Sequence[HomeTable], unreadable: list[Unreadable], name: str | None = None
    ) -> None:
        self.unreadable = unreadable
        self._successors = {t.summary.table: t.summary.successor for t in tables}
        started = [table for table in tables if not table.summary.is_mere_lobby]
        # A host also keeps other people's tables, which are all that a headless one has.
        hosted = [table for table in started if any(map(log_files.is_hosts, table.logs))]
        own = [table for table in started if any(map(_is_own, table.logs))] or hosted
        own.sort(key=lambda table: _began(table.logs), reverse=True)
        games = [_past_game(number, table) for number, table in enumerate(own, 1)]
        self.games = _with_guessed_seats(games, name)  # Newest first.
        self._tables = {table.summary.table: table for table in started}
        self._own = {game.summary.table: game for game in self.games}

    def latest_evening(self, *, solo: bool) -> list[PastGame]:
        """Oldest first. Without `solo`, it ends with the latest game against other people."""
        fitting = (g for g in self.games if g.summary.table and (solo or not g.summary.is_solo))
        return self._evening_to(last) if (last := next(fitting, None)) else []

    def _evening_to(self, last: PastGame) -> list[PastGame]:
        evening = [last]
        while evening[0].notes is None and (before := self._game_before(evening[0])):
            evening.insert(0, before)
        first = evening[0]
        earlier = [table.hex() for table in first.notes.earlier] if first.notes else []
        return [*self._games_at(earlier, first.when), *evening]

    def every_game(self) -> list[PastGame]:
        """Oldest first, with the games that this person missed of each of their evenings."""
        found: dict[object, PastGame] = {}
        for game in reversed(self.games):
            for each in self._evening_to(game) if game.notes else [game]:
                found.setdefault(each.summary.table or each.logs, each)
        return list(found.values())

    def _games_at(self, tables: Iterable[str], when: datetime) -> list[PastGame]:
        """A game that was missed has no time of its own, and gets that of its evening."""
        found = (self._tables[table] for table in tables if table in self._tables)
        return [
            self._own.get(summary.table) or PastGame(None, when, tuple(logs), summary)
            for logs, summary in found
        ]

    def _game_before(self, game: PastGame) -> PastGame | None:
        """From the logs alone, for a game with no notes."""
        older = self.games[game.number :]
        for before in older:
            if self._leads_to(before.summary, game.summary):
                return before
        for before in older[:1]:
            # New options in between moved everyone on from a lobby, of which a guest has no log.
            successor = before.summary.successor
            has_lost_track = successor is not None and successor not in self._successors
            is_soon = game.when - before.when <= _LONGEST_BREAK
            if has_lost_track and is_soon and len(_people(before) & _people(game)) > 1:
                return before
        return None

    def _leads_to(self, earlier: Summary, later: Summary) -> bool:
        """Directly, or through lobbies alone."""
        table, passed = earlier.successor, set()
        while table and table not in self._tables and table not in passed:
            passed.add(table)
            table = self._successors.get(table)
        return table is not None and table == later.table


def read(name: str | None = None) -> History:
    """It audits the logs that are new or changed, which can take a while."""
    home = HomeLogs()
    return History(home.tables, home.unreadable, name)


def _is_own(log: Path) -> bool:
    return not log_files.is_hosts(log) and log.parent.name != game_notes.FETCHED_LOGS


def _began(logs: Sequence[Path]) -> tuple[datetime, float]:
    """The time in a log's name survives copying. That of the file settles a tie."""
    log = next(filter(_is_own, logs), logs[0])
    modified, when = folders.modified(log), datetime.min
    with suppress(OverflowError, OSError, ValueError):
        when = datetime.fromtimestamp(int(modified))
    return folders.time_in_name(log) or when, modified


def _past_game(number: int, table: HomeTable) -> PastGame:
    logs, summary = table
    notes = game_notes.read(summary.table) if summary.table else None
    key = notes.key.hex() if notes and notes.key else None
    you = next((player for player in summary.players if player.key == key), None)
    return PastGame(number, _began(logs)[0], tuple(logs), summary, notes, you)


def _own_names(games: list[PastGame]) -> set[str]:
    """Those that this person has played under; or else the only one that is in every game."""
    names = {folded(game.you.name) for game in games if game.you}
    names |= {n for game in games if not game.notes and game.summary.is_solo for n in _people(game)}
    seated = [people for game in games if (people := _people(game))]
    always = set.intersection(*seated) if seated else set()
    return names or (always if len(always) == 1 else set())


def _with_guessed_seats(games: list[PastGame], name: str | None) -> list[PastGame]:
    """With no notes, a seat is this person's if it alone has a name of theirs."""
    names = _own_names(games)

    def guessed(game: PastGame) -> PastGame:
        if game.notes or not (name or any(map(_is_own, game.logs))):
            return game
        if name:
            fitting = [p for p in game.summary.players if folded(p.name) == folded(name)]
        else:
            fitting = [p for p in game.summary.people if folded(p.name) in names]
        return replace(game, you=fitting[0]) if len(fitting) == 1 else game

    return list(map(guessed, games))


def _people(game: PastGame) -> set[str]:
    return {folded(player.name) for player in game.summary.people}
