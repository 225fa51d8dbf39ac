"""What a program reads is the same in every language."""

import pytest

from carats import Rules, messages
from carats.client.text import languages
from carats.rules import EXTENSIONS
from tests.support import logged_games
from tests.support.files import RELEASED
from tests.support.peers import Peer
from tests.support.table import Table
from tests.translation.conftest import VERDICTS

TRANSLATED = list(languages.NAMES)[1:]


@pytest.fixture
def in_each_language(carats, monkeypatch):
    """English comes last, so that it meets whatever the others have cached."""

    def run(*words):
        runs = []
        for code in reversed(languages.NAMES):
            monkeypatch.setenv("CARATS_LANGUAGE", code)
            runs.append(carats(*words))
        return runs

    return run


@pytest.mark.parametrize(
    "words",
    [
        *(("audit", "--json", RELEASED / f"{verdict}.carats") for verdict in VERDICTS),
        ("audit", "--jsonl", RELEASED),
        ("audit", "--entries", RELEASED / "cheated.carats"),
        ("ledger", "--json", RELEASED),
        ("games", "--json"),
        ("seats", "--json"),
        ("rules", "--template"),
        ("rules", "--check", RELEASED / "house.toml"),
    ],
    ids=lambda words: " ".join(getattr(word, "name", word) for word in words),
)
def test_json_and_rules_files_are_the_same(in_each_language, stored_games, words):
    *others, english = in_each_language(*words)
    assert len(english.out) > 100
    for run in others:
        assert (run.status, run.out) == (english.status, english.out)


@pytest.mark.parametrize(
    ("name", "status"), [("fair", 0), ("cheated", 1), ("missing", 2), ("unfinished", 3)]
)
def test_the_words_change_and_the_exit_status_does_not(in_each_language, name, status):
    runs = in_each_language("audit", RELEASED / f"{name}.carats")
    assert {run.status for run in runs} == {status}
    assert len({run.out + run.err for run in runs}) == len(runs)


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_game_signs_the_same_bytes(code):
    def played():
        return logged_games.log(Table(3, Rules(EXTENSIONS), 1, "random").run())

    english = played()
    messages.speak(languages.load(code))
    assert played() == english


async def test_a_host_announces_itself_and_refuses_in_english(processes):
    refusals = []
    for code in languages.NAMES:
        _, address = processes.host("--language", code)  # Which reads the `listening on` line.
        peer = await Peer.enter(int(address.rpartition(":")[2]), "unopened", watch=True)
        refusals.append(await peer.expect("error", code="no-table"))
        peer.close()
    assert refusals[0]["reason"] and refusals == refusals[:1] * len(refusals)
