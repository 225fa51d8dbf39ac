"""Lines from standard input, whether it is a terminal or a pipe, on any platform."""

import asyncio
import sys
import threading
from contextlib import suppress

_MOST_BYTES = 4096


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_line() -> str | None:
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


async def next_line() -> str | None:
    """A read cannot be interrupted, so it gets a daemon thread, for which no exit waits."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        line = read_line()
        with suppress(RuntimeError):  # The loop has closed in the meantime.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return await lines.get()
