"""Getting into somebody else's host."""

from carats.client.net import passwords
from carats.client.net.address import Address
from carats.client.net.connection import NEEDS_CODE, ConnectionLost, Endpoint, HostConnection
from carats.client.net.passwords import Prompt
from carats.client.play.questions import Questions
from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.wire import invitation_codes


async def reach(
    address: Address, questions: Questions, code: str | None = None, old_code: str | None = None
) -> Endpoint:
    """Asks for the host's password or invitation code, if it has one and none is known.

    `code` is an invitation code that was given, and `old_code` one that a seat remembers.
    """
    secret, prompt = code or passwords.from_environment(), questions.password_prompt()
    try:
        connection = await HostConnection.greet(address)
    except ConnectionLost:
        # A seat that is taken back may outwait its host; any other gets this error soon enough.
        return Endpoint(address, secret, roams=not address.is_loopback, prompt=prompt)
    connection.close()
    if connection.is_private and not invitation_codes.is_code(secret):
        secret = old_code or await _ask_for_code(prompt)
    elif connection.salt and secret is None:
        secret = await questions.password()
    return Endpoint(address, secret, roams=not connection.is_loopback, prompt=prompt)


async def _ask_for_code(prompt: Prompt | None) -> str:
    if prompt is None:
        raise CaratsError(NEEDS_CODE)
    typed = await prompt.read(Message("This host is private. Invitation code: "))
    return invitation_codes.read(typed or "")
