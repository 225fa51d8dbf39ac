"""Which password or invitation code to use, to get into a host or to host an old table again.

A secret comes from an option, CARATS_PASSWORD or a seat's notes. Only then is the person asked.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from carats.client.net.address import Address
from carats.client.net.connection import NEEDS_CODE, ConnectionLost, Endpoint, HostConnection
from carats.client.net.questions import Questions, required_password, shared_password
from carats.client.storage.seat_files import HostNotes
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.wire import codes


class HostAccess:
    """Reaches hosts for one command, and asks once for each, however many seats are looked up."""

    def __init__(self, questions: Questions, code: str | None) -> None:
        self._questions, self._code = questions, code
        self._reached: dict[tuple[Address, str | None], Endpoint] = {}

    async def reach(
        self, address: Address, old_code: str | None = None, *, is_given: bool = True
    ) -> Endpoint:
        """Return the way into a host, and ask for its password or code if none is known.

        `old_code` is an invitation code that a seat remembers. `is_given` is false unless the
        person named the address.
        """
        if (key := (address, old_code)) not in self._reached:
            self._reached[key] = await self._greet(address, old_code)
        return replace(self._reached[key], is_given=is_given)

    async def _greet(self, address: Address, old_code: str | None) -> Endpoint:
        """Ask the host which secret it needs, if any, and return an endpoint with it."""
        code, questions = self._code, self._questions
        secret, prompt = code or secret_from_environment(), shared_password(questions)
        try:
            connection = await HostConnection.greet(address)
        except ConnectionLost:
            # A seat that is taken back may outwait its host; any other soon gets this error.
            secret = code or old_code or secret
            return Endpoint(address, secret, roams=not address.is_loopback, prompt=prompt)
        connection.close()
        if connection.handshake.is_private:
            given = code or code_from_environment() or old_code
            secret = given or await _ask_for_code(questions)
        elif connection.handshake.has_secret and secret is None:
            secret = await questions.password()
        return Endpoint(address, secret, roams=not connection.is_loopback, prompt=prompt)

    async def unseen(self, address: Address, old_code: str | None, *, guarded: bool) -> Endpoint:
        """Return the way to a table whose host is in doubt, without asking any host."""
        secret = self._code or old_code or secret_from_environment()
        if guarded and secret is None:
            secret = await self._questions.password()
        prompt = shared_password(self._questions)
        return Endpoint(address, secret, roams=True, prompt=prompt, is_given=False)


async def _ask_for_code(questions: Questions) -> str:
    if not questions.can_ask():
        raise CaratsError(NEEDS_CODE)
    typed = await questions.read_secret(Message("This host is private. Invitation code: "))
    return codes.read_invitation(typed or "")


# The secret that this process knows, or hosts with.

_CHANGED = Message(
    "This is not the password that the table had. The others need the new one to get in."
)
_NEW_SECRET = Message(
    "The table's old password or invitation code admits nobody now. "
    "The others need the new one to get in."
)
_CODE_KEPT = Message(
    "This table keeps its invitation code. To use CARATS_PASSWORD in its place, add --password."
)
_AGAIN = Message(
    "That is not this table's password. Try again, or repeat it to change the password: "
)


def secret_from_environment() -> str | None:
    """Return the password or invitation code in CARATS_PASSWORD."""
    return os.environ.get("CARATS_PASSWORD") or None


def code_from_environment() -> str | None:
    """Return CARATS_PASSWORD as an invitation code, however it was copied, if it can be one."""
    with suppress(CaratsError):
        return codes.read_invitation(secret_from_environment() or "")
    return None


async def secret_for_hosting(
    notes: HostNotes,
    known: str | None,
    questions: Questions | None,
    warn: Callable[[Message], None],
    advice: Text,
) -> str | None:
    """Return the secret for a relay that takes this seat's table up.

    `known` is the secret that the player chose, if any, and holds even if the table had another.
    `advice` says how to choose one.
    """
    ambient = secret_from_environment()
    if notes.code and not known and ambient and not codes.is_invitation(ambient):
        warn(_CODE_KEPT)
        return notes.code
    known = known or ambient or notes.code
    if notes.code or (notes.guarded and codes.is_invitation(known)):
        if known != notes.code:
            warn(_NEW_SECRET)
        return known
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
    secret = known
    if secret is None:
        if questions is None:
            raise CaratsError(
                Message(
                    "this table has a password, and there is no terminal to ask at: "
                    "set CARATS_PASSWORD"
                )
            )
        secret = required_password(
            await questions.read_secret(Message("This table has a password. Password: "))
        )
    while notes.rule_out(secret):
        again = required_password(await questions.read_secret(_AGAIN)) if questions else secret
        if again == secret:
            warn(_CHANGED)
            break
        secret = again
    return secret
