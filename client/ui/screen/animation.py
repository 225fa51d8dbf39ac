"""The timing of animations. A page asks how far one has come, and draws that frame."""

import asyncio
import time
from collections.abc import Callable, Hashable

_FRAME_SECONDS = 1 / 15


class Animator:
    def __init__(self, repaint: Callable[[], None]) -> None:
        self.is_on = True
        self._repaint = repaint
        self._starts: dict[Hashable, float] = {}
        self._skipped = 0.0  # Whatever began before this time is over.
        self._timer: asyncio.TimerHandle | None = None

    def progress(self, name: Hashable, seconds: float) -> float:
        """From 0, when this name is first asked for, to 1. Frames follow until then."""
        now = time.monotonic()
        start = self._starts.setdefault(name, now)
        if not self.is_on or start < self._skipped or now >= start + seconds:
            return 1
        self._repaint_in(_FRAME_SECONDS)
        return (now - start) / seconds

    def holds(self, name: Hashable, seconds: float) -> bool:
        """A pause for reading. A key ends it too, but it stays when animation is off."""
        now = time.monotonic()
        start = self._starts.setdefault(name, now)
        if start < self._skipped or now >= start + seconds:
            return False
        self._repaint_in(start + seconds - now)
        return True

    def skip(self) -> None:
        self._skipped = time.monotonic()

    def _repaint_in(self, seconds: float) -> None:
        """Only the earliest wish is kept, so a page repeats its wish each time that it is drawn."""
        loop = asyncio.get_running_loop()
        if self._timer and loop.time() < self._timer.when() <= loop.time() + seconds:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = loop.call_later(seconds, self._repaint)
