"""Lines from standard input, whether it is a terminal or a pipe, on any platform."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

_MOST_BYTES = 4096

_readers: list[asyncio.Event] = []  # Those who wait for a typed line. The first gets the next.


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _read_line() -> str | None:
    """None at the end of input. Unbuffered, so that no later line is taken from its reader."""
    if sys.stdin is None:
        return None
    source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    try:
        line = rest = source.readline(_MOST_BYTES)
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(_MOST_BYTES)
    except OSError:
        return None
    return line.decode(sys.stdin.encoding, "replace").strip("\ufeff\r\n") if line else None


async def next_line(*, urgent: bool = False) -> str | None:
    """An `urgent` reader gets the next typed line, even if another has waited longer."""
    if sys.platform == "win32" or not is_terminal():
        return await _read_in_thread()
    async with _line_typed(urgent):
        return await _read_in_thread()


@asynccontextmanager
async def _line_typed(urgent: bool) -> AsyncIterator[None]:
    """Waits without reading, so that a reader which is cancelled swallows no later line."""
    loop, terminal, typed = asyncio.get_running_loop(), sys.stdin.fileno(), asyncio.Event()
    _readers.insert(0 if urgent else len(_readers), typed)
    loop.add_reader(terminal, _readers[0].set)
    try:
        await typed.wait()
        loop.remove_reader(terminal)
        yield
    finally:
        _readers.remove(typed)
        loop.remove_reader(terminal)
        if _readers:
            loop.add_reader(terminal, _readers[0].set)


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
