"""Errors of the game.

CaratsError         its message is fit to show to a person as it is
    IllegalMove     a well-formed move that the rules forbid now
    RulesError      a rules file, or a table's rules, that cannot be played
"""

from collections.abc import Iterable


class CaratsError(Exception):
    """A failure with a cause that the user can act on."""


class IllegalMove(CaratsError):
    """The move is refused, and the game is as it was."""


class RulesError(CaratsError):
    """The rules cannot be read or played."""


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """Say that `word` is none of `choices`, and name the nearest one."""
    import difflib  # Only mistakes pay for this import.

    known, typed = list(choices), str(word)[:40]
    nearest = difflib.get_close_matches(typed, known, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    return f"unknown {what} {typed!r}: {hint}Choose from {', '.join(known)}"
