import pytest


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test touches the seats, logs or password of whoever runs it."""
    monkeypatch.setenv("CARATS_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("CARATS_PASSWORD", raising=False)
