"""The evening's standings at a person's table, kept up to date as tables follow one another.

This module only gathers the games. `reports.ledger` decides which of them belong to the evening
and adds them up, just as it does for `carats ledger`. Nobody is asked for a result: the log of a
game that this person missed is fetched from the host and audited here.
"""

import asyncio
from contextlib import suppress

from carats.client.model import table_text
from carats.client.model.snapshot import Standings
from carats.client.net.connection import Endpoint
from carats.client.play.current_table import CurrentTable
from carats.client.reports import log_files
from carats.client.reports.ledger import EveningGame, Evenings, Ledger
from carats.client.reports.log_files import LogFiles
from carats.client.session import visits
from carats.client.storage import folders, game_notes, seat_files
from carats.client.storage.game_notes import GameNotes
from carats.errors import CaratsError
from carats.protocol import audit
from carats.protocol.audit import Report
from carats.protocol.table import succession
from carats.protocol.table.lobby import Opening
from carats.protocol.table.referee import Referee
from carats.protocol.wire.handshake import Wanted
from carats.server.logfile import host_log

MOST_FETCHED = 30
_FETCH_SECONDS = 20.0


class Evening:
    """The games of the evening so far. It outlives each table."""

    def __init__(self, table: CurrentTable) -> None:
        self.standings: Standings | None = None
        self._table = table
        self._games: dict[str, EveningGame] = {}  # All that were played or looked for, by table.
        self._noted: dict[str, list[str]] = {}  # The earlier games of each, as far as noted.
        self._openings: dict[str, Opening] = {}  # A host needs one to find a game's log.
        self._lookup: asyncio.Task[None] | None = None
        self._fetched: set[str] = set()  # The games that the host was asked for.
        # The rest is about the current table.
        self._referee: Referee | None = None
        self._earlier: tuple[bytes, ...] = ()  # The games before it, oldest first.
        self._counted_entries = 0
        self._noted_stage: object = None

    def catch_up(self) -> None:
        """Note the current table, look up the evening's earlier games, and update the totals."""
        referee, session = self._table.referee, self._table.session
        if referee is not self._referee:
            self._note_current_table(referee)
        # Whoever has seen the evening for themselves takes nobody's word for it.
        self._earlier = self._earlier or succession.earlier_games(referee)
        self._table.evening_games = (*self._earlier, *([referee.table] if referee.game else []))
        if referee.game:
            self._note(referee)
        if session.online and not self._lookup and self._next_to_look_up():
            self._lookup = asyncio.create_task(self._fetch_missing_games())
        if self._table.feed.outcome and referee.game:
            self._count_own_game(referee)
        if self._earlier and session.online and referee.lobby.opener == self._table.key:
            with suppress(CaratsError):  # At worst, a latecomer's evening begins here.
                self._sign_links(referee)

    def close(self) -> None:
        if self._lookup:
            self._lookup.cancel()

    def _note_current_table(self, referee: Referee) -> None:
        before, self._referee = self._referee, referee
        if before and before.table == referee.table:
            return  # A spectator has taken a seat.
        self._counted_entries, self._noted_stage = 0, None
        named = [each.entry.id for each in succession.successors(before)] if before else []
        notes = game_notes.read(referee.table.hex())
        noted = notes.earlier if notes else ()
        self._earlier = (self._table.evening_games if referee.table in named else ()) or noted
        if before and not self._earlier:
            self._earlier = succession.earlier_games(referee)
            self._update_totals(tell=False)

    def _sign_links(self, referee: Referee) -> None:
        """Tell everyone, and the log, which games came before this table."""
        session = self._table.session
        if referee.status.is_final:
            return
        if not succession.earlier_games(referee):
            listed = {"games": self._earlier[-succession.MOST_LISTED :]}
            session.do(lambda seat: seat.sign(succession.EVENING, listed))
        last = self._openings.get(self._earlier[-1].hex())
        if last and not succession.claimed_predecessor(referee):
            session.do(lambda seat: seat.sign(succession.FOLLOWS, {"open": last.entry.raw}))

    def _note(self, referee: Referee) -> None:
        """Save what the log cannot tell, when a game is taken up and again when it ends.

        The seat and the level that an earlier run noted stand, since the seat may have been handed
        over in the meantime.
        """
        session, stage = self._table.session, (self._earlier, self._table.feed.outcome is None)
        if session.log_path is None or referee.game is None or stage == self._noted_stage:
            return
        self._noted_stage = stage
        bots = {guest.key for guest in referee.seated if guest.bot}
        has_bots = not session.resumed and not self._table.bots.keys.isdisjoint(bots)
        key, level = self._table.key, self._table.bots.level if has_bots else None
        if old := game_notes.read(referee.table.hex()):
            key, level = old.key or key, old.level or level
        with_people = len(referee.seated) - len(bots) > 1
        log, now = session.log_path.name, game_notes.timestamp()
        game_notes.write(referee.table, GameNotes(key, level, log, self._earlier, now, with_people))

    # Gathering the games

    def _count_own_game(self, referee: Referee) -> None:
        """Count the game that has just ended, and again if a late entry may prove a foul."""
        if self._counted_entries != len(referee.entries):
            is_news, self._counted_entries = not self._counted_entries, len(referee.entries)
            self._noted[referee.table.hex()] = [table.hex() for table in self._earlier]
            self._record_game(audit.report(referee), is_claimed=False)
            self._update_totals(tell=is_news)

    def _record_game(self, report: Report, *, is_claimed: bool) -> None:
        table = report.referee.table.hex()
        self._games[table] = EveningGame(table, log_files.summarize(report), is_claimed=is_claimed)
        self._remember_openings(report.referee)

    def _remember_openings(self, referee: Referee) -> None:
        named = [referee.lobby.opening, succession.claimed_predecessor(referee)]
        self._openings |= {each.entry.id.hex(): each for each in named if each}

    def _games_so_far(self) -> list[EveningGame]:
        tables = [*self._earlier, *([self._table.referee.table] if self._counted_entries else [])]
        return Evenings(self._games.values(), self._noted).ending_with(*map(bytes.hex, tables))

    def _next_to_look_up(self) -> str | None:
        """Return the latest game that has not been looked for, or that can now be fetched."""
        if not self._earlier:
            return None
        if self._earlier[-1].hex() not in self._openings:
            self._remember_openings(self._table.referee)
        wanted = (game.table for game in reversed(self._games_so_far()) if not game.is_unlinked)
        return next((t for t in wanted if t and (t not in self._games or self._is_due(t))), None)

    async def _fetch_missing_games(self) -> None:
        while table := self._next_to_look_up():
            if table in self._games:
                self._fetched.add(table)
                await _fetch(self._table.session.endpoint, self._openings[table])
            self._games.setdefault(table, EveningGame(table))
            notes = game_notes.read(table)
            self._noted[table] = [each.hex() for each in notes.earlier] if notes else []
            if report := await asyncio.to_thread(_audit, bytes.fromhex(table), notes):
                self._record_game(report, is_claimed=not (notes and notes.log))
        self._lookup = None
        self._update_totals(tell=True)
        self._table.wake()

    def _is_due(self, table: str) -> bool:
        """Whether to ask the host for a game whose log here is missing or unfinished."""
        game = self._games[table]
        is_settled = game.counts or bool(game.summary and game.summary.culprits)
        can_ask = table in self._openings and len(self._fetched) < MOST_FETCHED
        is_own = table == self._table.referee.table.hex()
        return can_ask and not (is_settled or is_own or table in self._fetched)

    def _update_totals(self, *, tell: bool) -> None:
        if self._lookup:
            return  # A game that is on its way would be called missing.
        games = self._games_so_far()
        with_people = any(game.summary and not game.is_solo for game in games)
        ledger = Ledger([[game for game in games if not (with_people and game.is_solo)]])
        caveats, self.standings = tuple(ledger.caveats()), None
        # One game against bots is not yet an evening.
        if len(ledger.counted) >= (1 if with_people else 2):
            accounts, payments = tuple(ledger.accounts), tuple(ledger.payments)
            self.standings = Standings(len(ledger.counted), accounts, payments, caveats)
            for line in table_text.standings_lines(self.standings) if tell else ():
                self._table.feed.add(line, on_board=True)
        elif tell and self._earlier:
            for line in caveats:
                self._table.warn(line)


def _audit(table: bytes, notes: GameNotes | None) -> Report | None:
    """Audit the copies of a game's log that this home has. Return None if it has none."""
    own = [folders.logs() / notes.log] if notes and notes.log else []  # First, so that it wins.
    logs = [*own, game_notes.fetched_log(table), host_log(folders.logs(), table)]
    reports = (game.report for game in LogFiles(logs).games())
    return next((r for r in reports if r.referee.table == table and r.referee.game), None)


async def _fetch(endpoint: Endpoint, opening: Opening) -> None:
    """Save the host's copy of a game's log in this home, if the host has one."""
    table = opening.entry.id
    with suppress(CaratsError, TimeoutError):
        async with asyncio.timeout(_FETCH_SECONDS):
            sight = await visits.look(endpoint, Wanted(table, opening=opening.entry), None)
        if sight:
            seat_files.write_log(sight.referee, game_notes.fetched_log(table))
