"""The bots that `carats bot` runs in seats that other players have handed to it."""

import asyncio
from dataclasses import replace
from typing import Self

from carats.client.bots import loader, seated_bot
from carats.client.bots.seated_bot import BotSettings
from carats.client.net.connection import Endpoint
from carats.client.storage.seat_files import SeatFile
from carats.errors import CaratsError
from carats.messages import Message


class StandIns:
    """Leaving `async with` waits for them to finish, or after an error stops them."""

    def __init__(self, settings: BotSettings) -> None:
        self._settings = replace(settings, keeps_seat=False, on_seat_given=self.start)
        self._playing: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        while self._playing:
            playing, self._playing = self._playing, set()
            for task in playing if error_type else ():
                task.cancel()
            await asyncio.gather(*playing, return_exceptions=bool(error_type))

    def start(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        self._playing.add(asyncio.create_task(self._play(endpoint, seat_file)))

    async def _play(self, endpoint: Endpoint, seat_file: SeatFile) -> None:
        report = self._settings.report
        report(Message("A player has handed their seat over to a bot in this process."))
        try:
            strategy = loader.load(seat_file.saved.ticket.strategy or "", on_trial=False)
            await seated_bot.play(endpoint, seat_file, strategy, self._settings)
        except CaratsError as error:
            report(Message("The bot in that seat has stopped: {why}.", why=error.message))
