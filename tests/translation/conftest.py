import shutil

import pytest

from carats.client.storage import folders
from tests.support.files import RELEASED

VERDICTS = ("fair", "partial", "unfinished", "cheated", "damaged")


@pytest.fixture
def stored_games():
    """A past game of each verdict, and one to go on with."""
    for folder in (folders.logs(), folders.seats()):
        folder.mkdir(parents=True, exist_ok=True)
    for number, verdict in enumerate(VERDICTS):
        log = folders.logs() / f"20260101-20000{number}-000000.carats"
        shutil.copy(RELEASED / f"{verdict}.carats", log)
    shutil.copytree(RELEASED / "table" / "bo", folders.seats(), dirs_exist_ok=True)
