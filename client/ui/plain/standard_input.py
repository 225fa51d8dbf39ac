"""Lines from standard input, whether it is a terminal or a pipe."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from carats.server.system import console, streams

_readers: list[asyncio.Event] = []  # Those who wait for a typed line. The first gets the next.


def is_terminal() -> bool:
    return streams.is_terminal(sys.stdin)


def _read_line() -> str | None:
    """None at the end of input."""
    if sys.stdin is None:
        return None
    try:
        line = console.read_line()
    except OSError:
        return None
    return line.strip("\ufeff\r\n") if line else None


async def next_line(*, urgent: bool = False) -> str | None:
    """An `urgent` reader gets the next typed line, even if another has waited longer."""
    if not is_terminal():
        return await _read_in_thread()
    async with _line_typed(urgent):
        return await _read_in_thread()


@asynccontextmanager
async def _line_typed(urgent: bool) -> AsyncIterator[None]:
    """Waits without reading, so that a reader which is cancelled swallows no later line."""
    typed = asyncio.Event()
    _readers.insert(0 if urgent else len(_readers), typed)
    console.on_typing(_readers[0].set)
    try:
        await typed.wait()
        console.on_typing(None)
        yield
    finally:
        _readers.remove(typed)
        console.on_typing(_readers[0].set if _readers else None)


async def _read_in_thread() -> str | None:
    """A read cannot be interrupted, so it gets a daemon thread, for which no exit waits."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        line = _read_line()
        with suppress(RuntimeError):  # The loop has closed in the meantime.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return await lines.get()
