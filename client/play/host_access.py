"""Getting into somebody else's host."""

from carats.client.net import passwords
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.play.questions import Questions


async def reach(address: Address, questions: Questions) -> Endpoint:
    """Asks for the host's password, if it has one and the environment gives none."""
    secret, prompt = passwords.from_environment(), questions.password_prompt()
    try:
        connection = await HostConnection.greet(address)
    except ConnectionLost:
        # A seat that is taken back may outwait its host; any other gets this error soon enough.
        return Endpoint(address, secret, roams=not address.is_loopback, prompt=prompt)
    connection.close()
    if connection.salt and secret is None:
        secret = await questions.password()
    return Endpoint(address, secret, roams=not connection.is_loopback, prompt=prompt)
