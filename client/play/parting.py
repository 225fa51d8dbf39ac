"""Leaving a table: what becomes of the seat, and of the relay and bots that others still need."""

import asyncio
from collections.abc import Callable, Sequence

from carats.client.play import hosting
from carats.client.play.current_table import CurrentTable
from carats.client.play.house_bots import HouseBots
from carats.client.play.local_host import LocalHost
from carats.client.session.session import Session
from carats.messages import Message, listed, sentences

_LOOK_SECONDS = 1.0
_STOP = Message("Ctrl-C stops hosting, and stalls them until somebody else hosts.")


class Parting:
    def __init__(self, table: CurrentTable, bots: HouseBots, host: LocalHost) -> None:
        self.has_abandoned = False
        self._table, self._bots, self._host = table, bots, host
        self._game_has_ended = False  # After the person left it.

    @property
    def keeps_seat(self) -> bool:
        return self._table.session.has_seat_file and not self._game_has_ended

    @property
    def serves_others(self) -> bool:
        return self._host.serves_others({self._table.key, *self._bots.keys})

    @property
    def hosts_game_in_play(self) -> bool:
        """Whether other people have seats in a game on this relay, be they connected or not."""
        referee, ours = self._table.referee, {self._table.key, *self._bots.keys}
        if self._host.relay is None or referee.seating is None or self.has_abandoned:
            return False
        return not referee.status.is_final and not ours >= set(referee.seating.keys)

    def abandon(self) -> None:
        self._table.session.abandon()
        self.has_abandoned = True

    def free_lobby_seat(self) -> None:
        """Before the start a seat holds nothing to come back for, and would only block the rest."""
        if self._table.session.has_seat_file and not self._table.referee.seating:
            self._table.session.abandon()

    async def host_on(self, company: Sequence[str], say: Callable[[Message], None]) -> None:
        """Keep the relay and the bots running for as long as anybody else needs them."""
        if self._host.relay is None or self._host.is_solo:
            return
        if self.hosts_game_in_play:
            news = Message("Still hosting for {who}, until their game ends.", who=listed(company))
            say(sentences(news, _STOP))
            if way_back := self._way_back():
                say(way_back)
            await self._watch_to_the_end()
        if self.serves_others:
            say(sentences(Message("Still hosting for the others here, until they leave."), _STOP))
        while self.serves_others:
            await asyncio.sleep(_LOOK_SECONDS)

    async def close(self) -> None:
        """Stop the bots and the relay. The bots keep their seats if the person does."""
        await self._bots.stop()
        self._host.close()
        if not self.keeps_seat:
            self._bots.give_up_seats()

    def _way_back(self) -> Message | None:
        session = self._table.session
        if not (session.has_seat_file and session.saved):
            return None
        address, name = session.endpoint.address, session.saved.ticket.asked_name
        return Message(
            "To take your seat back meanwhile, in another terminal: {command}",
            command=hosting.join_command(address, name=name, code=session.endpoint.code),
        )

    async def _watch_to_the_end(self) -> None:
        relay, opening = self._host.relay, self._table.opening
        assert relay and opening
        watcher = Session(hosting.own_endpoint(relay, self._table.session.endpoint.password))
        watcher.entered(opening.entry.id)  # This very table, whatever has become of its name.
        watcher.referee.take(opening.entry)
        async with watcher:
            self._game_has_ended = await watcher.until(lambda: watcher.over)
