"""Remembers, from game to game, which kinds of step this person has had explained."""

from contextlib import suppress

from carats.client.storage import folders
from carats.client.text import lessons
from carats.messages import Text
from carats.state import State


class Tutor:
    def __init__(self) -> None:
        self._path = folders.folder() / "lessons"
        self._taught: set[str] = set()
        with suppress(OSError, UnicodeError):
            self._taught = set(self._path.read_text("ascii").split())

    def lesson(self, state: State) -> Text | None:
        """The rules of this step, the first time only."""
        if state.phase.value in self._taught:
            return None
        self._taught.add(state.phase.value)
        with suppress(OSError):  # At worst, the lesson is given again.
            self._path.write_text("\n".join(sorted(self._taught)) + "\n", "ascii")
        return lessons.of_step(state)
