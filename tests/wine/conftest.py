import os

import pytest

from tests.support.processes import Processes


@pytest.fixture
def python():
    """The command for Windows Python. `.ci/wine` sets it up, where there is only loopback."""
    if "WINDOWS_PYTHON" not in os.environ:
        pytest.skip("needs Windows Python under wine: run .ci/wine")
    return os.environ["WINE"], os.environ["WINDOWS_PYTHON"]


@pytest.fixture
def windows(tmp_path, python):
    with Processes(tmp_path, python) as started:
        yield started


@pytest.fixture
def linux(tmp_path):
    with Processes(tmp_path) as started:
        yield started
