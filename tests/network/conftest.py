import pytest

from carats.server.relay import Relay
from tests.network.peers import Peer
from tests.network.processes import Processes


@pytest.fixture
async def relays():
    """Starts relays on loopback, and closes them and their hand-driven peers afterwards."""
    started = []

    async def start(port=0, **options):
        started.append(relay := Relay(**options))
        await relay.listen("127.0.0.1", port)
        return relay

    yield start
    for closable in (*started, *Peer.opened):
        closable.close()
    Peer.opened.clear()


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as started:
        yield started
