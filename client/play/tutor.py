"""Remembers, from game to game, which steps and extensions this person has had explained."""

from contextlib import suppress

from carats.client.storage import folders
from carats.client.text import lessons
from carats.messages import Text, sentences
from carats.rules import Rules
from carats.state import State

_AS_THEY_ARE_MET = ("options", "insurance", "sharks", "ratings")


class Tutor:
    def __init__(self) -> None:
        self._path = folders.folder() / "lessons"
        self._taught: set[str] = set()
        with suppress(OSError, UnicodeError):
            self._taught = set(self._path.read_text("ascii").split())

    def introduction(self, rules: Rules) -> Text | None:
        """For a lobby, where there is time to read: the extensions not met in one before."""
        new = [name for name in rules.extensions if self._is_new(f"lobby-{name}")]
        return sentences(*map(lessons.EXTENSIONS.get, new)) if new else None

    def lesson(self, state: State) -> Text | None:
        """One at each decision, since the board leaves room for no more: first the step's own."""
        if self._is_new(state.phase.value):
            return lessons.of_step(state)
        in_play = (name for name in _AS_THEY_ARE_MET if name in state.rules.extensions)
        return next((lessons.EXTENSIONS[name] for name in in_play if self._is_new(name)), None)

    def _is_new(self, topic: str) -> bool:
        """True just once."""
        if topic in self._taught:
            return False
        self._taught.add(topic)
        with suppress(OSError):  # At worst, the lesson is given again.
            self._path.write_text("\n".join(sorted(self._taught)) + "\n", "ascii")
        return True
