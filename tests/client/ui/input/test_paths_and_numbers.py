"""Paths and numbers in typed actions, where no shell has seen them."""

import os

import pytest

from carats import CaratsError
from tests.support import marks


async def test_a_rules_file_is_found_however_its_path_is_typed(party, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    ada = await party.sit("Ada")
    spellings = [
        ("my rules.toml", f"'{tmp_path}/my rules.toml'"),
        ("my rules.toml", r"~\my rules.toml" if marks.WINDOWS else r"~/my\ rules.toml"),
        ("~house.toml", "~house.toml"),
    ]
    for stake, (name, typed) in enumerate(spellings, 2):
        (tmp_path / name).write_text(f"stake = {stake}")
        await ada.type(f"rules {typed}")
        await ada.until(
            lambda n=stake: ada.referee.lobby.opening and ada.referee.lobby.opening.rules.stake == n
        )


@marks.needs_fifos
async def test_what_cannot_be_a_rules_file_is_explained(party, tmp_path):
    ada = await party.sit("Ada")
    os.mkfifo(tmp_path / "pipe")
    reasons = {
        "~missing.toml": "no such file",
        "a\0b": "no file name can have",
        "x" * 300: "too long",
        tmp_path: "a folder",
        tmp_path / "pipe": "a device",
    }
    for typed, reason in reasons.items():
        with pytest.raises(CaratsError, match=reason):
            await ada.type(f"rules {typed}")


async def test_actions_take_any_scripts_digits(party):
    ada = await party.sit("Ada")
    await ada.type("players \N{ARABIC-INDIC DIGIT FIVE}")
    await ada.until(lambda: ada.referee.lobby.opening and ada.referee.lobby.opening.seats == 5)


async def test_a_guess_is_read_like_any_other_number(party):
    [ada] = await party.start("Ada", bots=2)
    for typed in ("blue -15", "blue=\N{MINUS SIGN}15", "blue \N{EN DASH}\u0967\u096b"):
        assert "blue as -15" in str(ada.interpreter.enter(f"guess {typed}"))
    with pytest.raises(CaratsError, match="could be 1000 or 1:"):
        ada.interpreter.enter("guess blue 1,000")
