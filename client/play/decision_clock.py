"""Notices each new decision of the person's, and times it if they play with a clock."""

import time

from carats.view import View


class DecisionClock:
    def __init__(self, seconds: float | None) -> None:
        self.deadline: float | None = None
        self._seconds = seconds
        self._timing: View | None = None

    def begins(self, deciding: View | None) -> bool:
        """Time this decision, or stop if there is none. True if it is a new one."""
        if deciding is self._timing:
            return False
        self._timing, self.deadline = deciding, None
        if deciding and self._seconds is not None:
            self.deadline = time.monotonic() + self._seconds
        return deciding is not None

    @property
    def has_run_out(self) -> bool:
        return self.deadline is not None and self.deadline <= time.monotonic()

    @property
    def next_tick(self) -> float | None:
        """When the whole seconds that are shown will next change."""
        now = time.monotonic()
        return None if self.deadline is None else now + max(0.0, self.deadline - now) % 1
