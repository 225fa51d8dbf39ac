"""What release 1 said to an `exec:` bot in the arena, and what that bot answered."""

import json
import shlex
import sys
from pathlib import Path

from carats.client.cli import main

HERE = Path(__file__).parent
TRANSCRIPT = HERE / "1" / "bot.transcript"
ARENA = "random random --games 2 --seed 3 --jobs 1 --extensions all --move-seconds 60 --json"


def cut_to(released, today):
    """Today's message without the keys that are new."""
    if isinstance(released, dict) and isinstance(today, dict):
        # Items leave out zero counts, so a colour is a value and never a new key.
        colours = {"red", "blue", "green", "black", "white", "purple", "gold"}
        kept = today.keys() & (released.keys() | colours)
        return {key: cut_to(released.get(key), today[key]) for key in kept}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return list(map(cut_to, released, today))
    return today


def test_a_program_is_told_the_same_and_its_answers_play_the_same_games(tmp_path, capsys):
    heard, rules = tmp_path / "heard", tmp_path / "rules.toml"
    rules.write_text("spare_cards = true")
    bot = shlex.join(map(str, [sys.executable, HERE / "echo_bot.py", TRANSCRIPT, heard]))
    assert main(["arena", f"exec:{bot}", *ARENA.split(), "--rules", str(rules)]) == 0

    sent = [line[2:] for line in TRANSCRIPT.read_bytes().splitlines() if line.startswith(b">")]
    for before, after in zip(sent, heard.read_bytes().splitlines(), strict=True):
        released = json.loads(before)
        today = cut_to(released, json.loads(after))
        # As text, since Python takes `true` for 1.
        assert json.dumps(today, sort_keys=True) == json.dumps(released, sort_keys=True)

    result = json.loads(capsys.readouterr().out)
    result["seats"][0]["strategy"] = "the bot"
    expected = json.loads(TRANSCRIPT.with_suffix(".json").read_text())
    assert cut_to(expected, result) == expected
