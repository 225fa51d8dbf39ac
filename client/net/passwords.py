"""A table's password once its game is under way: for a host that returns, or to host it."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from carats.client.net.address import Address
from carats.client.storage.seat_notes import HostNotes
from carats.errors import CaratsError
from carats.messages import Message, Text

_CHANGED = Message(
    "This is not the password that the table had. The others need the new one to get in."
)
_AGAIN = Message(
    "That is not this table's password. Try again, or repeat it to change the password: "
)


def from_environment() -> str | None:
    return os.environ.get("CARATS_PASSWORD") or None


class Prompt:
    """Asks the person at the terminal, once for all the connections of this process."""

    def __init__(
        self,
        read: Callable[[Text], Awaitable[str | None]],
        confirm: Callable[[Text], Awaitable[bool]],
    ) -> None:
        self.read, self._confirm = read, confirm
        self._open_links: dict[bytes, bool] = {}  # The answer for each relay.
        self._latest: str | None = None
        self._asking = asyncio.Lock()

    @staticmethod
    def declining() -> "Prompt":
        """For work in the background, which gives up where a person would have to be asked."""

        async def no_password(question: Text) -> None:
            return None

        async def no(question: Text) -> bool:
            return False

        return Prompt(no_password, no)

    async def instead_of(self, refused: str | None) -> str:
        async with self._asking:
            if self._latest in (None, refused):
                self._latest = await self.read(
                    Message("The host asks for a password. Password: ")
                    if refused is None
                    else Message("Wrong password. Password: ")
                )
            return required(self._latest)

    async def allows_open_link(self, relay: bytes, address: Address) -> bool:
        async with self._asking:
            if relay not in self._open_links:
                self._open_links[relay] = await self._confirm(
                    Message(
                        "Your link was encrypted, and the host at {address} offers an open one. "
                        "It runs an older Carats, or somebody is in the middle. Anybody on the "
                        "network could read the game, and test guesses at the password. Go on?",
                        address=address,
                    )
                )
            return self._open_links[relay]


def required(typed: str | None) -> str:
    if not typed:
        raise CaratsError(Message("no password was given"))
    return typed


async def to_host(
    notes: HostNotes,
    known: str | None,
    prompt: Prompt | None,
    warn: Callable[[Message], None],
    advice: Text,
) -> str | None:
    """The password for a relay that takes this seat's table up. `advice` says how to set one."""
    if notes.code:
        return notes.code
    if not notes.guarded:
        if notes.guarded is None and known is None:
            warn(
                Message(
                    "This seat file cannot tell whether its table had a password, and it is hosted "
                    "without one: anybody who can reach this host can watch. "
                    "If it had one, quit, and {advice}.",
                    advice=advice,
                )
            )
        return known
    secret = known or from_environment()
    if secret is None:
        if prompt is None:
            raise CaratsError(
                Message(
                    "this table has a password, and there is no terminal to ask at: "
                    "set CARATS_PASSWORD"
                )
            )
        secret = required(await prompt.read(Message("This table has a password. Password: ")))
    while notes.rule_out(secret):
        again = required(await prompt.read(_AGAIN)) if prompt else secret
        if again == secret:
            warn(_CHANGED)
            break
        secret = again
    return secret
