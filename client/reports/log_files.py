"""Finds, reads and audits log files, for every command that looks at a past game.

`LogFiles` sorts the files by table, and audits them on every core. `summarize` reduces an audit's
report to the plain values that a list of games or a ledger needs.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from carats.client.storage import folders
from carats.client.storage.paths import shown
from carats.client.system import console, processes, shell
from carats.client.text import languages, results
from carats.errors import CaratsError
from carats.messages import Message, Text, clauses, sentences, speak, spoken, word
from carats.protocol import audit
from carats.protocol.audit import Copy, Report, Verdict
from carats.protocol.table import succession
from carats.protocol.wire import limits, records
from carats.protocol.wire.errors import Malformed, NotALog
from carats.server.logfile import SUFFIX, opening_in
from carats.server.system import error_codes
from carats.server.system.files import read_start

_HOST_PREFIX = "host-"
# What systems, editors and archivers leave beside a file that they copy or open.
_SIDE_FILE = re.compile(
    r"(\._|\.#|\.~|~\$).*|.*:Zone\.Identifier|__MACOSX|\.DS_Store|Thumbs\.db|desktop\.ini"
    r"|System Volume Information|\$RECYCLE\.BIN|lost\+found",
    re.IGNORECASE,
)
_APPLE_DOUBLE = b"\x00\x05\x16\x07"  # How the side files of macOS begin, whatever their names.
_TITLE = re.compile(rb"carats log \d+(\r?)")
_LINE_ENDINGS = Message(
    "its line endings were converted, as if it were text. Get a fresh copy, sent as a binary file "
    "or in a zip; in git, mark `*.carats binary`"
)
_MOST_LINE_FEEDS_TRIED = 64
_TABLES_WORTH_A_PROCESS = 3  # Starting one costs about as much as auditing one or two.

T = TypeVar("T")


class AuditedGame(NamedTuple):
    """The report of an audit, with the names of the logs that were merged for it."""

    logs: tuple[str, ...]
    report: Report


class Unreadable(NamedTuple):
    log: str
    reason: Text


_Outcome = tuple[list[T], list[Unreadable]]  # The games of one table, and its unreadable files.


class LogFiles:
    """The logs at some paths, sorted by table. With no path, those of the latest game."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.unreadable: list[Unreadable] = []
        paths = [path for pattern in paths for path in shell.expand(pattern)]
        # A shell's `*` names side files too. One that is named alone gets an explanation.
        given = [path for path in paths if not _is_side_file(path)] or paths or _latest_game()
        named = [file for path in given for file in self._files_at(path)]
        tables: dict[bytes | None, list[Path]] = {}
        for file in {os.path.realpath(file): file for file in named}.values():
            if table := _opening_table(file):
                tables.setdefault(table, []).append(file)
            elif copy := _read_log_file(file, self.unreadable):
                tables.setdefault(copy.table, []).append(file)
        nameless = tables.pop(None, [])
        self.tables = list(tables.values())  # The files of each.
        if len(self.tables) == 1:
            self.tables[0] += nameless
        else:
            self.tables += [[file] for file in nameless]

    def __len__(self) -> int:
        return len(self.tables)

    def games(self) -> Iterator[AuditedGame]:
        """Audit the tables one by one in this process, and yield their games."""
        for number, files in enumerate(self.tables, 1):
            yield from self._awaited(number, partial(_audit_files, files))

    def described(self, describe: Callable[[AuditedGame], T]) -> Iterator[T]:
        """Audit the tables on every core, and yield `describe(game)` for each game, in order.

        A game cannot pass between processes, so `describe` and its results must pickle.
        """
        count = min(processes.cores(), len(self) // _TABLES_WORTH_A_PROCESS)
        if count < 2:
            yield from map(describe, self.games())
            return
        with processes.pool(count) as pool:
            task = partial(_describe_files, describe, spoken().code)
            submitted = (pool.submit(task, files) for files in self.tables)
            ahead = deque(islice(submitted, 2 * count))  # Results must not pile up unread.
            try:
                for number in range(1, len(self) + 1):
                    ahead += islice(submitted, 1)
                    yield from self._awaited(number, ahead.popleft().result)
            except BrokenExecutor:
                raise CaratsError(Message("a worker of the audit was killed")) from None

    def _awaited(self, number: int, result: Callable[[], _Outcome[T]]) -> list[T]:
        """Wait for one table's audit while showing progress, and note its unreadable files."""
        self._show_progress(Message("Auditing table {n} of {all}", n=number, all=len(self)))
        described, unreadable = result()
        self._show_progress("")
        self.unreadable += unreadable
        return described

    def _show_progress(self, line: Text) -> None:
        if len(self) > 1 and console.is_terminal(sys.stderr):
            print(f"\r{word(line):40}\r", end="", file=sys.stderr, flush=True)

    def _files_at(self, path: Path) -> list[Path]:
        try:
            if not path.is_dir():
                return [path]
            if files := logs_in(path):
                return files
            reason: Text = Message("a folder with no *{suffix} log in it", suffix=SUFFIX)
        except OSError as error:
            reason = _error_reason(error)
        self.unreadable.append(Unreadable(shown(path), reason))
        return []


def complain(files: Sequence[Unreadable]) -> None:
    """Print to standard error why each of these files could not be read."""
    for file in files:
        console.complain(Message("{log}: {why}", log=file.log, why=file.reason))


def _describe_files(
    describe: Callable[[AuditedGame], T], language: str, files: list[Path]
) -> _Outcome[T]:
    """Audit and describe one table in a worker process, which starts out speaking English."""
    speak(languages.load(language))
    games, unreadable = _audit_files(files)
    return list(map(describe, games)), unreadable


def _audit_files(files: list[Path]) -> _Outcome[AuditedGame]:
    unreadable: list[Unreadable] = []
    copies = [copy for file in files if (copy := _read_log_file(file, unreadable))]
    games = [
        AuditedGame(tuple(copy.name for copy in group), audit.audit(group))
        for group in audit.by_table(copies)
    ]
    return games, unreadable


def _read_log_file(path: Path, unreadable: list[Unreadable]) -> Copy | None:
    try:
        if path.stat().st_size > limits.LOG_BYTES:
            most = limits.LOG_BYTES // limits.MIB
            raise NotALog(Message("over {most} MiB, which no Carats log is", most=most))
        return _explained_copy(shown(path), read_start(path, limits.LOG_BYTES))
    except (OSError, NotALog) as error:
        unreadable.append(Unreadable(shown(path), _error_reason(error)))
        return None


def _explained_copy(name: str, data: bytes) -> Copy:
    """Read a log, and say so if it was handled as text on its way here. No log is repaired."""
    title = _TITLE.match(data)
    is_converted = title and title[1]  # The first line ends in a carriage return.
    try:
        copy = audit.read_copy(name, data)
    except NotALog as error:
        if is_converted:
            raise NotALog(_LINE_ENDINGS) from None
        if data and not title:
            raise NotALog(_with_advice(error.message)) from None
        raise
    if copy.damage and (is_converted or _lost_a_carriage_return(data)):
        cause = Message("{log}: {why}", log=name, why=_LINE_ENDINGS)
        return replace(copy, damage=[cause, *copy.damage])
    if copy.damage and not copy.entries:
        return replace(copy, damage=[_with_advice(copy.damage[0]), *copy.damage[1:]])
    return copy


def _with_advice(problem: Text) -> Message:
    return Message("{problem}. If it was changed on the way, get a fresh copy", problem=problem)


def _lost_a_carriage_return(data: bytes) -> bool:
    """Whether the first damaged record is sound again once a CR is put back before one of its LFs.

    Converting to Unix's line endings spares the header, but turns each chance CR LF into LF.
    """
    header = records.header(records.LOG)
    for offset in [] if b"\r\n" in data else records.decode(data, records.LOG).damage[:1]:
        record = data[offset : offset + limits.FRAME_BYTES]
        for found in islice(re.finditer(b"\n", record), _MOST_LINE_FEEDS_TRIED):
            mended = header + record[: found.start()] + b"\r" + record[found.start() :]
            if any(at == len(header) for at, _ in records.decode(mended, records.LOG).records):
                return True
    return False


def _error_reason(error: OSError | NotALog) -> Text:
    if isinstance(error, NotALog):
        return error.message
    return error_codes.file_reason(error) if error.strerror else Message("unreadable")


def _opening_table(path: Path) -> bytes | None:
    """Return the table id of a log's first entry, without reading the rest of the log."""
    with suppress(OSError, NotALog, Malformed):
        return opening_in(path).table
    return None


def logs_in(folder: Path) -> list[Path]:
    """Return a folder's logs, oldest first. A player's log has its time in its name."""
    files = [path for path in folder.iterdir() if path.suffix.lower() == SUFFIX]
    files = [path for path in files if not _is_side_file(path)]
    return sorted(files, key=lambda f: (folders.modified(f) if is_hosts(f) else 0, f.name))


def _is_side_file(path: Path) -> bool:
    """Whether a file is one that a system or an editor left beside a log, such as `.DS_Store`.

    Contents count before names: a log may have any name, and mail renames side files.
    """
    start = b""
    with suppress(OSError, NotALog):
        start = read_start(path, len(records.header(records.LOG)))
    has_side_name = _SIDE_FILE.fullmatch(path.name) is not None
    return start.startswith(_APPLE_DOUBLE) or (has_side_name and not _TITLE.match(start))


def is_hosts(path: Path) -> bool:
    """Whether this log was written by a host, and not by a player."""
    return path.name.startswith(_HOST_PREFIX)


def _latest_game() -> list[Path]:
    """Return all the logs of the game that was played last in this home."""
    files: list[Path] = []
    with suppress(OSError):
        files = logs_in(folders.logs())
    if not files:
        raise CaratsError(
            Message(
                "there is no game in {folder} yet. Name a log, or run `carats play`",
                folder=shown(folders.logs()),
            )
        )
    # A host also keeps other people's tables, and lobbies that never started.
    latest = max(files, key=lambda file: (not is_hosts(file), folders.modified(file), file.name))
    table = _opening_table(latest)
    return [latest, *(f for f in files if table and f != latest and _opening_table(f) == table)]


# Summaries


class Player(NamedTuple):
    """One seat of a game. The score and the rank are None unless the game has a result."""

    name: str
    key: str  # In hex.
    is_bot: bool  # As the seat joined. A person who hands over to a bot keeps the result.
    score: int | None
    rank: int | None
    has_won: bool
    balance: int | None  # In hundredths of a token. None without sharks.
    is_absent: bool  # Dropped, or still awaited.
    handed_to: str | None  # "bot" or "code", if the seat was handed over.
    taken_by: str | None  # The name of the person who took it with a code, once somebody has.

    @property
    def handover(self) -> Message | None:
        """Say who played on in this seat, if it was handed over."""
        if self.taken_by:
            return Message("{who} played on for {name}", who=self.taken_by, name=self.name)
        if self.handed_to == "bot":
            return Message("a bot played on for {name}", name=self.name)
        return Message("{name} handed the seat over", name=self.name) if self.handed_to else None


class Summary(NamedTuple):
    """What a list of games or a ledger needs of an audited game, as plain values."""

    table: str | None  # Its id, in hex. None if no entry survives.
    verdict: Verdict
    players: tuple[Player, ...]  # In seat order.
    earlier: tuple[str, ...]  # The evening's earlier games, oldest first, as the opener signed.
    successors: tuple[str, ...]  # The tables that anybody here named to follow this one.
    was_adjourned: bool
    culprits: tuple[Text, ...] = ()
    accusation: Text | None = None  # What the culprits did, or how the deal was spoiled.

    @property
    def is_mere_lobby(self) -> bool:
        """Whether no game ever started at this table."""
        return self.verdict is Verdict.UNFINISHED and not self.players

    @property
    def keys(self) -> tuple[str, ...]:
        """The players' keys, which tell two games apart if one table was started twice."""
        return tuple(player.key for player in self.players)

    @property
    def people(self) -> list[Player]:
        return [player for player in self.players if not player.is_bot]

    @property
    def is_solo(self) -> bool:
        """Whether nobody played against another person."""
        return bool(self.players) and len(self.people) < 2

    @property
    def counts(self) -> bool:
        """Whether the scores stand. They do after a foul that came too late to change them."""
        is_scored = any(player.score is not None for player in self.players)
        return is_scored and self.verdict is not Verdict.DAMAGED

    @property
    def winners(self) -> list[str]:
        return [player.name for player in self.players if player.has_won]

    @property
    def handovers(self) -> list[Message]:
        return [player.handover for player in self.players if player.handover]

    @property
    def reason(self) -> Text:
        """Say why a game that does not count has no result."""
        if self.accusation:
            return self.accusation
        if self.verdict is Verdict.DAMAGED:
            return Message("The log was altered or has a hole. That is no player's fault.")
        if self.handovers:
            return Message(
                "This log ends early, and {handovers}. Add the log of a player who stayed.",
                handovers=clauses(self.handovers),
            )
        absent = ", ".join(player.name for player in self.players if player.is_absent)
        missing = Message("Missing: {who}.", who=absent) if absent else None
        return sentences(Message("Sound so far, but not played to the end."), missing)


def _summarize_player(report: Report, seat: int) -> Player:
    guest, result, handovers = report.referee.seated[seat], report.result, report.referee.handovers
    taker, given = handovers.holders().get(seat), handovers.of_seat(seat)
    is_to_bot = taker.bot if taker else any(each.consent for each in given[-1:])
    return Player(
        guest.name,
        guest.key.hex(),
        guest.bot,
        result.scores[seat] if result else None,
        result.ranks[seat] if result else None,
        has_won=result is not None and seat in result.winners,
        balance=result.balances[seat] if result and result.balances else None,
        is_absent=guest.name in report.absent,
        handed_to=("bot" if is_to_bot else "code") if given else None,
        taken_by=taker.name if taker and not taker.bot else None,
    )


def summarize(report: Report) -> Summary:
    """Reduce the report of an audit to plain values, which can be cached or pickled."""
    referee = report.referee
    return Summary(
        referee.table.hex() or None,
        report.verdict,
        tuple(_summarize_player(report, seat) for seat in range(len(referee.seated))),
        earlier=tuple(table.hex() for table in succession.earlier_games(referee)),
        successors=tuple(each.entry.id.hex() for each in succession.successors(referee)),
        was_adjourned=any(entry.kind == "adjourn" for entry in referee.entries.values()),
        culprits=tuple(referee.name_of(foul.entry.author) for foul in referee.fouls),
        accusation=results.reason(report) if referee.fouls or referee.spoiled else None,
    )


def summarize_game(game: AuditedGame) -> tuple[tuple[str, ...], Summary]:
    """Return a game's log names and its summary. It suits `LogFiles.described`."""
    return game.logs, summarize(game.report)
