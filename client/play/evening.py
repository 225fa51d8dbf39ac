"""The games of the tables that follow one another, as one person's client counts them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from carats.client.model import standings
from carats.client.model.standings import Standing, Standings
from carats.client.play import earlier_games
from carats.client.play.current_table import CurrentTable
from carats.client.play.earlier_games import EveningGame
from carats.client.play.house_bots import HouseBots
from carats.client.reports import summary
from carats.client.reports.ledger import Ledger
from carats.client.storage import game_notes
from carats.client.storage.game_notes import GameNotes
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol import audit
from carats.protocol.table import succession
from carats.protocol.table.lobby import Opening
from carats.protocol.table.referee import Referee
from carats.protocol.wire import limits

# Several guests may speak at once, and together they must not fill the lobby that they speak in.
_LONGEST_CLAIM_BY_GUEST = 4 * limits.KIB
_GAP = Message("The host lacks the logs of some earlier games, so those are not counted.")


class Evening:
    """It outlives each table. What it counts, it notes for `carats ledger` to count the same."""

    def __init__(self, table: CurrentTable, bots: HouseBots, wake: Callable[[], None]) -> None:
        self.standings: Standings | None = None
        self._table, self._bots, self._wake = table, bots, wake
        self._games: dict[bytes, EveningGame] = {}  # By table, oldest first.
        self._latest: Opening | None = None  # That of the latest game that has ended.
        self._is_first_hand = False  # Whether no game can have been missed since one that we saw.
        self._has_gap = False
        self._referee: Referee | None = None  # That of the table which was last looked at.
        self._lookup: asyncio.Task[None] | None = None
        self._has_looked_up = False  # For the current table.
        self._noted: GameNotes | None = None  # Likewise.
        self._counted_entries = 0  # Likewise.

    def catch_up(self) -> None:
        referee = self._table.referee
        if referee is not self._referee:
            self._arrive(referee)
        if not (self._is_first_hand or self._has_looked_up or self._lookup):
            self._heed_claim(referee)
        if self._table.feed.outcome and referee.seating:
            self._count_own_game(referee)
        if self._table.in_lobby:
            self._claim_predecessor(referee)
        if referee.seating:
            self._note(referee)

    def close(self) -> None:
        if self._lookup:
            self._lookup.cancel()

    def _arrive(self, referee: Referee) -> None:
        before, self._referee = self._referee, referee
        if before and before.table == referee.table:
            return  # A spectator has taken a seat.
        self._is_first_hand &= bool(before and succession.names_as_next(before, referee.table))
        self._has_looked_up, self._counted_entries = False, 0
        self._noted = game_notes.read(referee.table.hex())
        if self._noted and self._noted.earlier and not self._games and not self._lookup:
            self._lookup = asyncio.create_task(self._recall(self._noted.earlier))

    def _count_own_game(self, referee: Referee) -> None:
        """Again after each late entry, since one can still prove a foul."""
        if self._counted_entries == len(referee.entries):
            return
        is_news, self._counted_entries = not self._counted_entries, len(referee.entries)
        self._games[referee.table] = EveningGame(summary.of_report(audit.report(referee)), False)
        self._latest, self._is_first_hand = referee.lobby.opening, True
        self._add_up(tell=is_news and not self._lookup)

    # Games that were not seen by this process

    def _heed_claim(self, referee: Referee) -> None:
        if self._table.session.online and (claimed := succession.claimed_predecessor(referee)):
            self._has_looked_up = True
            if claimed.entry.id not in self._games and claimed.entry.id != referee.table:
                self._lookup = asyncio.create_task(self._trace(claimed))

    async def _trace(self, claimed: Opening) -> None:
        known = [table for table in self._games if table != self._table.referee.table]
        stops = {*self._games, self._table.referee.table}
        trail = await earlier_games.trace(self._table.session.endpoint, claimed, stops)
        self._has_gap |= not trail.is_whole
        if self._table.referee.table not in self._games:
            self._latest = claimed
        await self._recall([*known, *trail.tables])

    async def _recall(self, tables: Sequence[bytes]) -> None:
        """Put these games first, in this order."""
        unknown = [table for table in tables if table not in self._games]
        found = await asyncio.to_thread(earlier_games.audit, unknown) | self._games
        self._games = {table: found[table] for table in tables if table in found} | found
        self._has_gap |= not found.keys() >= set(tables)
        self._lookup = None
        self._add_up(tell=True)
        if self._has_gap and self.standings is None:
            self._table.feed.add(_GAP, "warning")
        self._wake()

    def _claim_predecessor(self, referee: Referee) -> None:
        """So that latecomers can find the evening's games."""
        table, session, latest = self._table, self._table.session, self._latest
        if latest is None or not session.online or session.seat is None:
            return
        speaks_for_opener = (
            referee.lobby.guest(referee.lobby.opener or b"") is not None
            and not succession.keeps_evenings(referee, referee.lobby.opener)
            and len(latest.entry.raw) <= _LONGEST_CLAIM_BY_GUEST
        )
        if (table.is_opener or speaks_for_opener) and not succession.claimed_predecessor(referee):
            with suppress(CaratsError):  # At worst, a latecomer's evening begins here.
                session.do(lambda seat: seat.sign(succession.FOLLOWS, {"open": latest.entry.raw}))

    # What is shown and noted

    def _add_up(self, *, tell: bool) -> None:
        with_people = [game for game in self._games.values() if not game.summary.is_solo]
        ledger = Ledger(counts_partial=True)
        for game in with_people or self._games.values():
            ledger.add(game.summary, is_claimed=game.is_claimed)
        # One game against bots is not yet an evening.
        if len(ledger.counted) < (1 if with_people else 2):
            self.standings = None
            return
        for_tokens = ledger.for_tokens
        players = tuple(
            Standing(s.name, s.games, s.wins, s.points, s.balance if for_tokens else None)
            for s in ledger.accounts
        )
        caveats = (*ledger.caveats(), *([_GAP] if self._has_gap else []))
        self.standings = Standings(len(ledger.counted), players, tuple(ledger.payments), caveats)
        for line in standings.lines(self.standings) if tell else ():
            self._table.feed.add(line, on_board=True)

    def _note(self, referee: Referee) -> None:
        """What an earlier run noted stands: a seat may have been handed over since."""
        session, old = self._table.session, self._noted
        if session.log_path is None or referee.seating is None:
            return
        bots = {guest.key for guest in referee.seating.guests if guest.bot}
        has_bots = not session.resumed and not self._bots.keys.isdisjoint(bots)
        key, level = self._table.key, self._bots.level if has_bots else None
        earlier = tuple(table for table in self._games if table != referee.table)
        notes = GameNotes(key, level, session.log_path.name, earlier)
        if old:
            notes = notes._replace(key=old.key or key, level=old.level or level)
            notes = notes._replace(earlier=old.earlier) if self._lookup else notes
        if notes != old:
            self._noted = notes
            with suppress(OSError):  # The game needs none of it, and its log is listed without.
                game_notes.write(referee.table, notes)
