"""One kind of event loop on every system, stopping its tasks, and how many sockets it can serve.

On Windows, asyncio would choose its proactor loop. There, a connection that is reset as it arrives
closes the listener for good (CPython issue 93821), a datagram to somebody who has gone stops the
reader for good (91227, 127057), and closing a connection drops what was just written to it. The
selector loop, which Linux and macOS use, has none of these faults.
"""

import asyncio
import errno
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from carats.server.system import clock

T = TypeVar("T")

_WINDOWS_SOCKETS = 512  # The most that Python's `select` takes there.
_MACOS_OPEN_MAX = 10_240  # setrlimit(2) may refuse more, though the hard limit is infinite.


class _Loop(asyncio.SelectorEventLoop):
    def time(self) -> float:
        return clock.monotonic()


new = _Loop


def run(main: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, as `asyncio.run` does, but on a selector loop."""
    with asyncio.Runner(loop_factory=new) as runner, _woken_by_signals(runner.get_loop()):
        return runner.run(main)


@contextmanager
def _woken_by_signals(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """Let Ctrl-C wake the loop on Windows, where it does not interrupt `select`."""
    if sys.platform != "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    with receiver, sender:
        sender.setblocking(False)
        loop.add_reader(receiver, receiver.recv, 1024)
        before = signal.set_wakeup_fd(sender.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
            loop.remove_reader(receiver)


async def stop_tasks(tasks: Collection[asyncio.Task[object]]) -> None:
    """Cancel these tasks, and wait until they have ended."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def unless(stop: Awaitable[object], work: Awaitable[T]) -> T | None:
    """Return the result of `work`, or cancel it and return None if `stop` ends first.

    Either way, both have cleaned up when this returns.
    """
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


@contextmanager
def receiving(
    receiver: socket.socket, handle: Callable[[bytes, tuple[Any, ...]], None]
) -> Iterator[None]:
    """Pass each datagram and its sender's address to `handle`, until the block ends."""

    def read() -> None:
        with suppress(OSError):  # Such as the report of an earlier datagram that reached nobody.
            handle(*receiver.recvfrom(65536))

    loop = asyncio.get_running_loop()
    receiver.setblocking(False)
    loop.add_reader(receiver, read)
    try:
        yield
    finally:
        loop.remove_reader(receiver)


class Listener(socket.socket):
    """A listening socket for which a guest who has already gone is nothing to report."""

    def accept(self) -> tuple[socket.socket, Any]:
        try:
            return super().accept()
        except OSError as error:
            # Windows has its own codes for what others call "aborted", which asyncio passes over.
            if error.errno in (errno.ECONNRESET, errno.ENOTCONN):
                raise ConnectionAbortedError(*error.args) from None
            raise


def open_files_allowed(wanted: int) -> int:
    """Raise this process's limit on open files towards `wanted`, and return what it got."""
    if sys.platform == "win32":
        return min(wanted, _WINDOWS_SOCKETS)
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    for target in (most, _MACOS_OPEN_MAX):
        if soft < target <= most:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))
                return target
    return soft
