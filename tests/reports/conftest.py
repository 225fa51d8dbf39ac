from typing import NamedTuple

import pytest

from carats.client.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def carats(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def saved(tmp_path):
    def save(data, name="game.carats"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return save
