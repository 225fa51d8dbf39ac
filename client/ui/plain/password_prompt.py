"""Reading a password at the terminal, whichever front is using it."""

import asyncio
import getpass
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext

from carats.client import interrupts
from carats.client.ui.plain import standard_input
from carats.messages import Text


async def read_hidden(question: Text) -> str | None:
    """None after Ctrl-C or Ctrl-D."""
    async with _screen_set_aside():
        if sys.platform == "win32":
            return await asyncio.to_thread(getpass.getpass, str(question))
        with _echo_off():
            print(question, end="", file=sys.stderr, flush=True)
            try:
                return await _line_unless_interrupted()
            finally:
                print(file=sys.stderr)


async def _line_unless_interrupted() -> str | None:
    loop = asyncio.get_running_loop()
    reading = asyncio.create_task(standard_input.next_line(urgent=True))
    caught: list[int] = []

    def stop(number: int, frame: object) -> None:
        caught.append(number)
        loop.call_soon_threadsafe(reading.cancel)

    try:
        with interrupts.handling(signal.SIGINT, stop), interrupts.handling(signal.SIGTERM, stop):
            await asyncio.wait([reading])
    finally:
        reading.cancel()
    if signal.SIGTERM in caught:
        signal.raise_signal(signal.SIGTERM)  # For whoever was to handle it.
    return None if caught else reading.result()


def _screen_set_aside() -> AbstractAsyncContextManager[None]:
    if "prompt_toolkit" not in sys.modules:  # Only the full screen pays for importing it.
        return nullcontext()
    from prompt_toolkit.application import in_terminal

    return in_terminal()


@contextmanager
def _echo_off() -> Iterator[None]:
    assert sys.platform != "win32"
    import termios

    before = termios.tcgetattr(sys.stdin)
    silent = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
    # Flushing drops what was typed ahead, which was not meant as a password.
    termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, silent)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
