"""What a person asks of a game, from the command line or from anywhere else."""

import getpass
from contextlib import suppress
from dataclasses import dataclass, field

from carats.client.bots.seated_bot import DEFAULT_PATIENCE
from carats.client.net.address import Address
from carats.client.session.seats import TableOptions
from carats.client.storage import folders
from carats.client.storage.preferences import DEFAULT_LEVEL, DEFAULT_PACE, Preferences
from carats.client.storage.seat_files import Ticket
from carats.errors import CaratsError
from carats.protocol.table.lobby import NO_CUSTOMS, Customs
from carats.protocol.wire import text


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: str | None = None  # Asked for this time, so it also tells old seats apart.
    usual_name: str | None = None  # If there is no `name`. None stands for the login name.
    colour: str | None = None  # The key of the colour wished for.
    table: str | None = None  # The name of the table to join, watch or open.
    options: TableOptions | None = None  # For a table that this person opens, if they gave any.
    customs: Customs = NO_CUSTOMS  # Likewise.
    code: str | None = field(default=None, repr=False)  # A private host's invitation code.
    seat_code: bytes | None = field(default=None, repr=False)  # Of a seat that was handed over.
    new: bool = False  # Take a new seat, even if an old one is unfinished.
    resume: str | None = None  # The id of the seat to take back.
    level: str = DEFAULT_LEVEL  # Of the house bots.
    strategies: tuple[str, ...] = ()  # For the house bots to take in turn, in place of a level's.
    patience: float = DEFAULT_PATIENCE  # Seconds before house bots vote an absent seat out.
    pace: float = DEFAULT_PACE  # Seconds before a house bot's move, and each card of the ending.
    clock: float | None = None  # Seconds for each of this person's own decisions.
    bell: bool = False
    is_scripted: bool = False  # The input is piped, so no table is moved to or stopped at unasked.

    @staticmethod
    def remembering(chosen: Preferences) -> "Settings":
        """Return the settings of a person who asks only for what their preferences say."""
        return Settings(
            usual_name=chosen.name,
            colour=chosen.colour,
            level=chosen.level,
            pace=chosen.pace,
            bell=chosen.bell,
        )

    def ticket(self, command: str, address: Address) -> Ticket:
        """Return the request that a seat file keeps, by which the same command finds it again."""
        name, log = self.name or self.usual_name or login_name(), str(folders.new_log())
        return Ticket(
            command, name, self.table, self.name, colour=self.colour, log=log, address=str(address)
        )


def login_name() -> str:
    with suppress(OSError, KeyError, ImportError, CaratsError):
        return text.typed_name(getpass.getuser().title())
    return "Player"
