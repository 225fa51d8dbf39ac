"""Errors of the game.

CaratsError         its message is fit to show to a person as it is
    IllegalMove     a well-formed move that the rules forbid now
    RulesError      a rules file, or a table's rules, that cannot be played
"""

from collections.abc import Iterable

from carats.messages import Message, Text, joined


class CaratsError(Exception):
    """A failure with a cause that the user can act on.

    Give it a `Message`, which `message` keeps for whoever shows it; `str` and `args` are English.
    """

    def __init__(self, *args: object) -> None:
        super().__init__(*(str(arg) if isinstance(arg, Message) else arg for arg in args))
        self.message: Text = args[0] if args and isinstance(args[0], Message) else super().__str__()


class IllegalMove(CaratsError):
    """The move is refused, and the game is as it was."""


class RulesError(CaratsError):
    """The rules cannot be read or played."""


def unknown(problem: Message, word: object, choices: Iterable[str]) -> Message:
    """Say that `word` is none of `choices`, and name the nearest. `problem` is "unknown key"."""
    import difflib  # Slow to import, and needed only after a mistake.

    known, typed = list(choices), str(word)[:40]
    values = {"problem": problem, "typed": typed, "choices": joined(", ", known)}
    if nearest := difflib.get_close_matches(typed, known, n=1, cutoff=0.5):
        return Message(
            "{problem} {typed!r}: did you mean {nearest!r}? Choose from {choices}",
            nearest=nearest[0],
            **values,
        )
    return Message("{problem} {typed!r}: Choose from {choices}", **values)
