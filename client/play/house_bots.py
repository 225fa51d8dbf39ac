"""What a person's process runs for the table besides their seat: a relay, and bots."""

import asyncio
from collections.abc import Callable, Collection

from carats.client.bots import loader, seated_bot
from carats.client.net.connection import Endpoint
from carats.client.play import hosting
from carats.client.session import seats
from carats.client.session.session import Session
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.errors import CaratsError
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.table.lobby import Opening
from carats.protocol.wire.text import folded
from carats.server.relay import Relay
from carats.strategies import LEVELS

DEFAULT_LEVEL = "normal"

_NAMES = ("Mona", "Otto", "Ines", "Hugo", "Vera", "Luca", "Nell", "Theo", "Edda", "Sami", "Zoe")


def bot_names(count: int, taken: Collection[str]) -> list[str]:
    in_use = set(map(folded, taken))
    return [name for name in _NAMES if folded(name) not in in_use][:count]


class Venue:
    def __init__(
        self, pace: float, level: str = DEFAULT_LEVEL, patience: float = seated_bot.DEFAULT_PATIENCE
    ) -> None:
        self.level, self.pace = level, pace
        self.relay: Relay | None = None
        self.warn: Callable[[str], None] = lambda warning: None
        self.lineup: set[str] = set()  # The bots that are at the table or on their way to it.
        self._patience = patience
        self._bots: dict[asyncio.Task[None], Session | None] = {}  # Each with its latest session.
        self._seated = 0

    @property
    def bot_keys(self) -> set[bytes]:
        return {session.signer.key for session in self._bots.values() if session and session.signer}

    @property
    def running_bots(self) -> set[bytes]:
        """The keys of the bots that have not stopped."""
        sessions = (session for task, session in self._bots.items() if not task.done())
        return {session.signer.key for session in sessions if session and session.signer}

    async def host(self, bind: str, port: int, password: str | None) -> Endpoint:
        """Start a relay, and bring the bots to it."""
        self.relay = await hosting.start(bind, port, password, lambda warning: self.warn(warning))
        endpoint = hosting.own_endpoint(self.relay, password)
        for session in filter(None, self._bots.values()):
            session.uplink.move_to(endpoint.address, password)
        return endpoint

    def seat_bot(self, endpoint: Endpoint, opening: Opening, name: str) -> None:
        strategies = LEVELS[self.level]
        ticket = Ticket(
            seat_files.HOUSE_BOT, name, strategy=strategies[self._seated % len(strategies)]
        )
        self._seated += 1
        self._start(endpoint, seats.beside(ticket, opening))

    def resume_bots(self, endpoint: Endpoint, table: bytes) -> None:
        for seat_file in seats.house_bots(table):
            self._start(endpoint, seat_file)

    async def close(self, *, keep_bots: bool) -> None:
        """With `keep_bots`, their seat files stay for `resume_bots`."""
        for task in self._bots:
            task.cancel()
        await asyncio.gather(*self._bots, return_exceptions=True)
        if self.relay:
            self.relay.close()
        if not keep_bots:
            for session in filter(None, self._bots.values()):
                session.abandon()

    def _start(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        ticket = seat_file.saved.ticket
        self.lineup.add(ticket.name)

        def track(session: Session) -> None:
            self._bots[task] = session

        async def play() -> None:
            manner = seated_bot.Manner(self.pace, self._patience, on_session=track, has_owner=True)
            try:
                await seated_bot.play(
                    endpoint, seat_file, loader.load(ticket.strategy or ""), manner
                )
            except TurnedAway:
                self.lineup.discard(ticket.name)
            except CaratsError as error:
                self.warn(f"{ticket.name} has stopped: {error}.")

        task = asyncio.create_task(play())
        self._bots[task] = None
