"""Relays and house bots that go on for the others, after their owner has left the table."""

import asyncio
from contextlib import suppress

from carats.client.play.controller import Controller
from carats.errors import CaratsError


class Lingering:
    def __init__(self) -> None:
        self._tables: dict[asyncio.Task[None], Controller] = {}

    @property
    def company(self) -> list[str]:
        """Those for whom a table is still hosted."""
        return [name for table in self._live() for name in table.snapshot.company]

    @property
    def is_hosting(self) -> bool:
        return bool(self._live())

    def hosts(self, table: bytes | None) -> bool:
        return any((own := each.snapshot.table) and own.id == table for each in self._live())

    async def take_over(self, controller: Controller) -> None:
        """See to a table that the person has left. It is closed at once if nobody needs it."""
        if controller.parting.is_still_needed:
            self._tables[asyncio.create_task(_host_on(controller))] = controller
        else:
            await controller.parting.close()

    async def stop(self) -> None:
        for task in self._tables:
            task.cancel()
        await asyncio.gather(*self._tables, return_exceptions=True)

    def _live(self) -> list[Controller]:
        return [controller for task, controller in self._tables.items() if not task.done()]


async def _host_on(controller: Controller) -> None:
    try:
        with suppress(CaratsError):  # The others' screens show that their host has gone.
            await controller.parting.host_on(controller.snapshot.company, lambda news: None)
    finally:
        await controller.parting.close()
