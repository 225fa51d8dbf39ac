from contextlib import ExitStack

import pytest

from tests.ui.party import Party
from tests.ui.terminals import Launcher


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as cleanup:
        yield Launcher(tmp_path, cleanup)


@pytest.fixture
async def party():
    async with Party() as people:
        yield people
