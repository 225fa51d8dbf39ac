"""Work that something else may cut short: a key, a signal, or a terminal that goes away."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from carats.server.system import signals

T = TypeVar("T")


async def unless(stop: Awaitable[object], work: Awaitable[T]) -> T | None:
    """None if `stop` ends first. Either way, both have cleaned up when this returns."""
    stopping, working = asyncio.ensure_future(stop), asyncio.ensure_future(work)
    try:
        await asyncio.wait([stopping, working], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in (working, stopping):
            task.cancel()
            await asyncio.wait([task])
    if not stopping.cancelled():
        stopping.result()
    return None if working.cancelled() else working.result()


def on_signal(kind: signal.Signals, handle: Callable[[], None]) -> AbstractContextManager[None]:
    """`loop.add_signal_handler` is for Unix alone."""
    loop = asyncio.get_running_loop()
    return signals.handling(kind, lambda number, frame: loop.call_soon_threadsafe(handle))


async def unless_signalled(kind: signal.Signals, work: Awaitable[T]) -> T | None:
    signalled = asyncio.Event()
    with on_signal(kind, signalled.set):
        return await unless(signalled.wait(), work)
