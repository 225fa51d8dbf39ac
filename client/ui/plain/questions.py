"""Reading lines from standard input, and asking the command line's questions with them.

The module itself implements `net.questions.Questions`, and is passed wherever one is wanted.
"""

import asyncio
import signal
import sys
import threading
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from carats import numerals
from carats.client.net import discovery, host_access
from carats.client.net.questions import required_password
from carats.client.system import console, processes
from carats.client.ui.input.notation import WORDS
from carats.errors import CaratsError
from carats.messages import Message, Text, word

_PASSWORD = Message("Password: ")
_readers: list[asyncio.Event] = []  # Those who wait for a typed line. The first gets the next.


async def next_line(*, urgent: bool = False) -> str | None:
    """Return the next line, or None at the end of input. An `urgent` reader goes before others."""
    if not can_ask():
        return await _read_in_thread()
    # Wait for typing without reading, so that a cancelled reader swallows no later line.
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    _readers.insert(0 if urgent else len(_readers), typed)
    console.on_typing(loop, _readers[0].set)
    try:
        await typed.wait()
        console.on_typing(loop, None)
        return await _read_in_thread()
    finally:
        _readers.remove(typed)
        console.on_typing(loop, _readers[0].set if _readers else None)


async def _read_in_thread() -> str | None:
    """Read a line in a daemon thread, since a read cannot be stopped and must not delay exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        line = ""
        with suppress(OSError):
            line = console.read_line() if sys.stdin else ""
        with suppress(RuntimeError):  # The loop has closed in the meantime.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    line = await lines.get()
    return line.strip("\ufeff\r\n") if line else None


# Asking for a password at the terminal, whichever front is using it.


async def read_secret(question: Text, *, ctrl_c_quits: bool = False) -> str | None:
    """Ask for a line without showing it. Return None if Ctrl-C or Ctrl-D declines."""
    loop = asyncio.get_running_loop()
    caught: list[int] = []

    def stop(number: int, frame: object) -> None:
        caught.append(number)
        loop.call_soon_threadsafe(reading.cancel)

    async with _suspend_full_screen():
        reading = asyncio.create_task(next_line(urgent=True))
        with (
            processes.handling(signal.SIGINT, stop),
            processes.handling(signal.SIGTERM, stop),
            console.echo_off(),
        ):
            console.show(word(question))
            try:
                await asyncio.wait([reading])
            finally:
                reading.cancel()
                console.show("\n")
        if signal.SIGTERM in caught:
            signal.raise_signal(signal.SIGTERM)  # For whoever was to handle it.
    if signal.SIGINT in caught and ctrl_c_quits:
        raise KeyboardInterrupt
    return None if caught else reading.result()


def _suspend_full_screen() -> AbstractAsyncContextManager[None]:
    if "prompt_toolkit" not in sys.modules:  # Only the full screen pays for importing it.
        return nullcontext()
    from prompt_toolkit.application import in_terminal

    return in_terminal()


# The other members of `Questions`, which documents them.


def can_ask() -> bool:
    return console.is_terminal(sys.stdin)


def tell(*lines: Text) -> None:
    print(*map(word, lines), sep="\n")


def notice(news: Text) -> None:
    """Print an aside on standard error, since standard output is for the result alone."""
    print(word(news), file=sys.stderr)


async def _ask(*lines: Text) -> str | None:
    """Print the lines and return the answer, or None at the end of input."""
    tell(*lines)
    answer = await next_line()
    return None if answer is None else answer.strip()


async def confirm(*lines: Text, default: bool = False) -> bool:
    answer = (await _ask(*lines) or "").lower()
    return answer not in WORDS.no if default else answer in WORDS.yes


async def choose_table(name: str | None, *, to_sit: bool) -> discovery.FoundTable:
    tell(Message("Looking for tables on this network..."))
    found = await discovery.find_tables(name, to_sit=to_sit)
    if len(found) == 1:
        tell(Message("Found {table}.", table=found[0].description))
        return found[0]
    numbered = dict(enumerate(found, 1))
    for number, choice in numbered.items():
        print(f"  {number}. {word(choice.description)}")
    question = Message("Which table? 1 to {last}; Enter takes the first.", last=len(found))
    while (answer := await _ask(question)) is not None:
        with suppress(CaratsError, KeyError):
            return numbered[numerals.whole(answer or "1")]
    raise CaratsError(Message("there are several tables: give an address, or --table"))


async def password(question: Message = _PASSWORD) -> str:
    """Return CARATS_PASSWORD, or else ask for a password before any game has the terminal."""
    if secret := host_access.secret_from_environment():
        return secret
    if not can_ask():
        raise CaratsError(
            Message("a password is needed, and there is no terminal: set CARATS_PASSWORD")
        )
    return required_password(await read_secret(question, ctrl_c_quits=True))
