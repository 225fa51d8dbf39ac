"""The settings file is untrusted: whatever it holds, nothing is lost and nothing is blocked."""

import json

import pytest

from carats.client.storage import folders, preferences
from carats.client.storage.preferences import Preferences
from carats.errors import CaratsError


@pytest.fixture
def file():
    return folders.folder() / "settings.json"


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\x00", b"[" * 9999, b"[]", b'{"version": true}', b'{"version": 1, "na']
)
def test_a_damaged_file_gives_the_defaults_and_is_set_aside_whole(file, damage):
    file.write_bytes(damage)
    assert preferences.load() == Preferences()
    preferences.remember(name="Ada")
    assert preferences.load() == Preferences(name="Ada")
    assert [kept.read_bytes() for kept in file.parent.glob("settings.damaged-*")] == [damage]


def test_a_wrong_value_spoils_no_other_and_an_unknown_key_is_kept(file):
    stored = {"version": 1, "name": "\x1b[2J", "pace": float("nan"), "level": [], "theme": "light"}
    file.write_text(json.dumps(stored | {"sound": "loud"}), encoding="utf-8")
    preferences.remember(animation=False)
    assert preferences.load() == Preferences(theme="light", animation=False)
    assert json.loads(file.read_bytes())["sound"] == "loud"


def test_a_newer_file_is_neither_read_nor_written(file):
    file.write_bytes(newer := b'{"version": 2, "name": "Ada"}')
    assert preferences.load() == Preferences()
    with pytest.raises(CaratsError, match="newer"):
        preferences.remember(name="Bo")
    assert file.read_bytes() == newer
