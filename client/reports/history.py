"""A person's past games: when each was played, in which seat, and in which evening.

`History` audits the logs in the person's home folder, and keeps their summaries in a cache, so that
a log is audited only once. `carats games`, `carats ledger` and the home screen show the result.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from carats import __version__, numerals
from carats.client.reports import log_files
from carats.client.reports.ledger import EveningGame, Evenings
from carats.client.reports.log_files import LogFiles, Player, Summary, Unreadable
from carats.client.storage import folders, game_notes
from carats.client.storage.game_notes import GameNotes
from carats.client.storage.paths import shown
from carats.errors import CaratsError
from carats.messages import Message, Plural
from carats.protocol.audit import Report, Verdict
from carats.protocol.wire import limits, text
from carats.protocol.wire.errors import Malformed, NotALog
from carats.protocol.wire.text import folded
from carats.server.system.files import disk, read_start

_CACHE_VERSION = 4

# Another Carats may judge a log differently.
_HEADER = f"carats summaries {_CACHE_VERSION} {__version__}\n".encode()
_MOST_BYTES = 64 * limits.MIB

_Tally = tuple[int, int]  # The points that a seat lost, and in how many decisions.
V = TypeVar("V")


@dataclass(frozen=True)
class PastGame:
    """A game that has a log in this home. `History` fills in its number and the person's seat."""

    logs: tuple[Path, ...]
    summary: Summary
    notes: GameNotes | None = None
    number: int = 0  # 1 is the one that was played last.
    you: Player | None = None  # None if this person only watched, or if their seat is not known.
    is_seat_known: bool = True  # With no `you`, this says that the person had no seat.

    @property
    def when(self) -> datetime:
        """When the game began. The time in a log's name survives copying, so it goes first."""
        log, modified = next(filter(_is_own, self.logs), self.logs[0]), datetime.min
        with suppress(OverflowError, OSError, ValueError):
            modified = datetime.fromtimestamp(int(folders.modified(log)))
        noted = folders.time_in_name(Path(self.notes.log)) if self.notes else None
        return folders.time_in_name(log) or noted or modified

    @property
    def others(self) -> list[str]:
        return [player.name for player in self.summary.players if player != self.you]

    @property
    def level(self) -> str | None:
        """The level of the bots, if the game's notes give it."""
        return self.notes.level if self.notes else None

    @property
    def was_watched(self) -> bool:
        return self.you is None and self.notes is not None and self.notes.key is None

    def report(self) -> Report:
        """Audit this game again. If its table was started twice, the logs hold another too."""
        for _, report in LogFiles(self.logs).games():
            if tuple(guest.key.hex() for guest in report.referee.seated) == self.summary.keys:
                return report
        raise CaratsError(Message("that game's log cannot be read"))


class History:
    """The games in this home. Making one audits any new or changed log, which can take a while.

    With a `name`, the player of that name counts as this person.
    """

    def __init__(self, name: str | None = None) -> None:
        notes = game_notes.read_all()
        tables, self.unreadable = _home_tables()
        started = [_with_notes(each, notes) for each in tables if not each.summary.is_mere_lobby]
        own = [game for game in started if game.notes or any(map(_is_own, game.logs))]
        # A host also keeps other people's tables, which are all that a headless one has.
        own = own or [game for game in started if any(map(log_files.is_hosts, game.logs))]
        own.sort(key=_last_played, reverse=True)
        names = _own_names(own)
        seated = (_seated_as(name, g) if name else _with_guessed_seat(g, names) for g in own)
        self.games = [replace(game, number=number) for number, game in enumerate(seated, 1)]

        # This person's games, by table. Those whose logs are gone are still known by their notes.
        logged = {game.summary.table: game for game in own if game.summary.table}
        played = {table: (each.played / 1000, 0.0) for table, each in notes.items()}
        played |= {table: _last_played(game) for table, game in logged.items()}
        self._own = sorted(played, key=played.__getitem__)
        self._with_people = {table for table, each in notes.items() if each.with_people}
        self._with_people |= {table for table, game in logged.items() if not game.summary.is_solo}
        self._logged, self._known = logged.keys(), {table.summary.table for table in tables}
        self._began = {table: folders.time_in_name(Path(each.log)) for table, each in notes.items()}
        self._began |= {table: game.when for table, game in logged.items()}
        self._evenings = Evenings(
            (g._replace(is_claimed=g.table not in played) for g in map(_as_evening_game, tables)),
            {table: [t.hex() for t in each.earlier] for table, each in notes.items()},
        )

    def latest_evening(self, *, solo: bool) -> list[EveningGame]:
        """Return the evening that was played last. Without `solo`, the last with other people."""
        fitting = self._with_people.union(self._logged if solo else ())
        last = next((table for table in reversed(self._own) if table in fitting), None)
        evenings = (self._evenings.ending_with(table) for table in reversed(self._own))
        holding = [games for games in evenings if any(game.table == last for game in games)]
        evening = max(holding, key=len, default=[])
        evening[:0] = self._unlinked_before(evening[0].table) if evening else []
        return [game for game in evening if solo or not game.is_solo]

    def _unlinked_before(self, table: str | None) -> list[EveningGame]:
        """Return the game before this one, to be named and not counted, if the link may be lost.

        In release 1.0, new options led through a lobby of which a guest has no log.
        """
        for game, before in pairwise(self.games):
            named = set(before.summary.successors)
            is_lost = game.summary.table == table and not game.notes and not named & self._known
            if named and is_lost and len(_humans(game) & _humans(before)) > 1:
                return [_as_evening_game(before)._replace(is_unlinked=True)]
        return []

    def evenings(self, *, solo: bool) -> list[list[EveningGame]]:
        """Return every evening, oldest first, with the games of it that this person missed."""
        every = self._evenings.of(self._own)
        return [
            [game for game in games if solo or not game.is_solo]
            for games in every
            if any(game.summary or game.table in self._with_people for game in games)
        ]

    def days(self, evening: Sequence[EveningGame]) -> list[date]:
        """Return the day of each game. One that was missed gets that of a game near it."""
        times = [self._began.get(game.table or "") for game in evening]
        near = (filter(None, [*times[n:], *reversed(times)]) for n in range(len(times)))
        return [next(each, datetime.min).date() for each in near]


def find_logs(paths: Sequence[Path]) -> LogFiles:
    """Return the logs at these paths. A number that names no file is a game of `carats games`."""
    numbers = {path: number for path in paths if (number := _parse_game_number(path)) is not None}
    games = History().games if numbers else []
    logs = {path: games[n - 1].logs for path, n in numbers.items() if 1 <= n <= len(games)}
    files = LogFiles([log for path in paths for log in logs.get(path, [path])])
    reason: Message = Plural(
        "no such file, and `carats games` lists {count} game",
        "no such file, and `carats games` lists {count} games",
        len(games),
    )
    unknown = set(map(str, numbers))
    files.unreadable = [
        Unreadable(file.log, reason) if file.log in unknown else file for file in files.unreadable
    ]
    return files


def _parse_game_number(path: Path) -> int | None:
    with suppress(CaratsError):
        if not os.path.lexists(path) and len(path.parts) == 1:
            return numerals.whole(path.name.removeprefix("#"))
    return None


def _as_evening_game(game: PastGame) -> EveningGame:
    return EveningGame(game.summary.table, game.summary, tuple(map(shown, game.logs)))


def _last_played(game: PastGame) -> tuple[float, float]:
    """Return a key that puts games in the order in which they were last played.

    Release 1.x noted no such time, so its games go by when they began, unless they were adjourned.
    """
    when = modified = max(map(folders.modified, game.logs))
    if game.notes and game.notes.played:
        when = game.notes.played / 1000
    elif not game.summary.was_adjourned:
        with suppress(OverflowError, OSError, ValueError):
            when = game.when.timestamp()
    return when, modified


def _with_notes(game: PastGame, all_notes: Mapping[str, GameNotes]) -> PastGame:
    """Give a game its notes, if it has any, and the seat that they name."""
    notes = all_notes.get(game.summary.table or "")
    key = notes.key.hex() if notes and notes.key else None
    you = next((player for player in game.summary.players if player.key == key), None)
    is_known = bool(you or (notes and not key) or not game.summary.people)
    return replace(game, notes=notes, you=you, is_seat_known=is_known)


def _seated_as(name: str, game: PastGame) -> PastGame:
    """Give a game the seat of this name, whichever of a home's people wrote the notes."""
    players = game.summary.people or game.summary.players
    alike = [player for player in players if folded(player.name) == folded(name)]
    you = next((player for player in alike if player.name == name or len(alike) == 1), None)
    return replace(game, you=you, is_seat_known=True)


def _own_names(games: list[PastGame]) -> set[str]:
    """Return the names that this person has played under, or else the only one in every game."""
    names = {folded(game.you.name) for game in games if game.you}
    names |= {n for game in games if not game.notes and game.summary.is_solo for n in _humans(game)}
    seated = [people for game in games if (people := _humans(game))]
    always = set.intersection(*seated) if seated else set()
    return names or (always if len(always) == 1 else set())


def _with_guessed_seat(game: PastGame, names: set[str]) -> PastGame:
    """Fill in the person's seat in a game with no notes, if just one has a name of theirs."""
    fitting = [player for player in game.summary.people if folded(player.name) in names]
    if game.notes or len(fitting) != 1 or not any(map(_is_own, game.logs)):
        return game
    return replace(game, you=fitting[0], is_seat_known=True)


def _humans(game: PastGame) -> set[str]:
    return {folded(player.name) for player in game.summary.people}


# Auditing the logs of the home


def _home_tables() -> tuple[list[PastGame], list[Unreadable]]:
    """Summarize every table that has a log in this home, and list the files that are unreadable.

    A table is audited again whenever its logs change, since a new copy may complete the old ones
    or prove a foul. Logs are known by their contents, since a size and a time can outlast a change.
    """
    digests = {log: _digest(log) for log in sorted(_every_log())}
    if not digests:
        return [], []

    def key(logs: Sequence[Path]) -> str:
        return " ".join(digests[log] for log in logs)

    files, cached = LogFiles(list(digests)), _read_cache("summaries", _parse_summary)
    tables = [PastGame(tuple(t), cached[key(t)]) for t in files.tables if key(t) in cached]
    files.tables = [logs for logs in files.tables if key(logs) not in cached]
    named = {shown(log): log for log in digests}
    for names, summary in files.described(log_files.summarize_game):
        tables.append(PastGame(tuple(sorted(named[name] for name in names)), summary))
    rows = {key(t.logs): _summary_row(t.summary) for t in tables if not t.summary.accusation}
    if rows.keys() != cached.keys():
        _write_cache("summaries", rows)
    games: dict[object, PastGame] = {}
    for table in map(_as_played, tables):
        game = table.summary.table or table.logs[0], table.summary.keys
        games[game] = min(table, games.get(game, table), key=lambda each: len(each.logs))
    return list(games.values()), files.unreadable


def _is_own(log: Path) -> bool:
    """Whether this person's client wrote the log, which is neither a host's nor a fetched copy."""
    return not log_files.is_hosts(log) and log.parent.name != game_notes.FETCHED_LOGS


def _as_played(table: PastGame) -> PastGame:
    """Return the game in this person's own logs, if other logs of its table show another game.

    An opener can start a table twice, and play the second game with seats of its own. That is a
    foul, so only a table with an accusation needs this second audit.
    """
    merged, own = table.summary, tuple(filter(_is_own, table.logs))
    if not merged.accusation or not own or own == table.logs:
        return table
    for _, seen in LogFiles(own).described(log_files.summarize_game):
        if seen.players and seen.keys != merged.keys:
            accused = seen._replace(culprits=merged.culprits, accusation=merged.accusation)
            return PastGame(own, accused._replace(verdict=merged.verdict))
    return table


def _every_log() -> Iterator[Path]:
    for folder in (folders.logs(), game_notes.fetched_logs()):
        with disk(Message("cannot read the logs in {path}", path=folder)):
            if folder.exists():
                yield from log_files.logs_in(folder)


def _digest(path: Path) -> str:
    """Return a log's hash. An unreadable file gets its path instead, so that its audit says why."""
    with suppress(OSError, NotALog):
        return sha256(read_start(path, limits.LOG_BYTES + 1)).hexdigest()
    return str(path)


# The caches. One that is missing, damaged or of another version counts as empty, and
# one that cannot be written costs only time. It holds no sentences, since the next reader may speak
# another language, so the rare log with an accusation is audited every time.


def remembered(games: Sequence[PastGame], tally: Callable[[PastGame], _Tally]) -> list[_Tally]:
    """Return the tally of each game's review, and call `tally` only where the cache has none."""
    keys = [
        " ".join([game.you.key if game.you else "", *map(_digest, game.logs)]) for game in games
    ]
    cached = _read_cache("reviews", lambda row: (int(row[0]), int(row[1])))
    found = {key: cached.get(key) or tally(game) for key, game in zip(keys, games, strict=True)}
    if found.keys() - cached.keys():
        _write_cache("reviews", cached | found)
    return [found[key] for key in keys]


def _read_cache(name: str, parse_row: Callable[[Any], V]) -> dict[str, V]:
    with suppress(OSError, NotALog, Malformed, ValueError, LookupError, TypeError, RecursionError):
        data = read_start(folders.folder() / "cache" / name, _MOST_BYTES)
        body = data.rpartition(b"\n")[2]
        if data == _sealed(body):
            return {key: parse_row(row) for key, row in dict(json.loads(body)).items()}
    return {}


def _write_cache(name: str, rows: Mapping[str, object]) -> None:
    with suppress(OSError):
        folders.write_whole(folders.folder() / "cache" / name, _sealed(json.dumps(rows).encode()))


def _sealed(body: bytes) -> bytes:
    """Return the cache file's contents: a header, the body's hash, and the body."""
    return b"%b%b\n%b" % (_HEADER, sha256(body).hexdigest().encode(), body)


def _summary_row(s: Summary) -> list[object]:
    return [s.table, s.verdict.value, s.players, s.earlier, s.successors, s.was_adjourned]


def _parse_summary(row: Any) -> Summary:
    match row:
        case [str() | None as table, verdict, players, earlier, successors, bool(was_adjourned)]:
            seated = tuple(map(_parse_player, players))
            links = tuple(map(str, earlier)), tuple(map(str, successors))
            return Summary(table, Verdict(verdict), seated, *links, was_adjourned)
    raise ValueError


def _parse_player(row: Any) -> Player:
    player = Player(*row)
    if not all(map(isinstance, player, Player.__annotations__.values())):
        raise ValueError
    taker = player.taken_by and text.name(player.taken_by)
    return player._replace(name=text.name(player.name), taken_by=taker)
