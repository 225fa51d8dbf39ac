"""What choosing a seat needs of a front, before there is a table to show."""

from typing import Protocol

from carats.messages import Text


class Questions(Protocol):
    def can_ask(self) -> bool:
        """False for a script, whose lines are meant for the game."""

    def notice(self, news: Text) -> None: ...

    async def confirm(self, *lines: Text, default: bool = False) -> bool:
        """Any answer but a plain yes or no stands for `default`."""
