"""Handling a signal for the length of a block. `loop.add_signal_handler` is for Unix alone."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def handling(
    kind: signal.Signals, handler: Callable[[int, FrameType | None], object]
) -> Iterator[None]:
    """Nothing sends SIGTERM on Windows, so Ctrl-Break and closing the window count as it there."""
    with ExitStack() as restore:
        restore.callback(signal.signal, kind, signal.signal(kind, handler))
        if sys.platform == "win32" and kind == signal.SIGTERM:
            before = signal.signal(signal.SIGBREAK, lambda _, frame: handler(kind, frame))
            restore.callback(signal.signal, signal.SIGBREAK, before)
        yield
