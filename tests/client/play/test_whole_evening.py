"""An evening as its organiser would run it, with a process and a home for each person."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial

import pytest

# The fewest cards that three can play with, since proving their shuffle is most of the cost.
CARDS = [f'{{ needs = "2 any", bids = "{bids}" }}' for bids in ("sealed", "sealed", "open") * 3]
RULES = f'extensions = ["sharks"]\ndeck = [{", ".join(CARDS)}]\n'


def play_on(person):
    while person.see("^(Your move|The game is over)")[0] == "Your move":
        person.send("auto")


def hand_over(person, how):
    """After one move of their own, while the table waits for their second."""
    person.see("^Your move")
    person.send("auto")
    person.see("^Your move")
    person.send(f"handover {how}")
    person.see("can read your card")
    person.see("tokens won or lost are still yours")
    person.send("yes")


def together(*doings):
    with ThreadPoolExecutor(len(doings)) as pool:
        return [done.result() for done in [pool.submit(doing) for doing in doings]]


def start(opener, *guests):
    for guest in guests:
        guest.see("^Press Enter when you are ready")
        guest.send("ready")
    opener.send("start")


@pytest.mark.slow
def test_three_games_with_a_latecomer_both_handovers_and_a_spectator(launch, carats, monkeypatch):
    (rules := launch.folder / "rules.toml").write_text(RULES, encoding="utf-8")
    hosting = f"host --private --bind 127.0.0.1 --port 0 --rules {rules}"
    ada = launch.piped("ada", f"{hosting} --name Ada --pace 0")
    way_in = ada.see("^To join: carats join (.*)")[1]
    ada.see("Ada sits down")
    bo, cy = (launch.piped(n.lower(), f"join {way_in} --name {n} --pace 0") for n in ("Bo", "Cy"))
    eve = launch.terminal("eve", f"watch {way_in} --plain --pace 0", size=(120, 50))

    def cy_leaves_it_to_a_bot():
        hand_over(cy, "bot")
        cy.send("quit")
        assert cy.wait() == 0 and "seat is kept" not in cy.text

    start(ada, bo, cy)
    together(partial(play_on, ada), partial(play_on, bo), cy_leaves_it_to_a_bot)
    eve.see("standings, after 1 game")

    bo.send("rematch")
    ada.see("A rematch is on offer from Bo")
    ada.send("rematch", "stake 0.5")
    bo.see("stake = 0.5")  # Bo may get there without ever seeing the lobby before it.
    di = launch.piped("di", f"join {way_in} --name Di --pace 0")

    def bo_leaves_it_to_a_latecomer():
        hand_over(bo, "code")
        line = bo.see(r"^carats (join 127.0.0.1:\d+ --seat \S+ --code \S+)$")[1]
        bo.send("quit")
        assert bo.wait() == 0
        play_on(fay := launch.piped("fay", f"{line} --name Fay --pace 0"))
        return fay, line

    start(ada, bo, di)
    *_, (fay, line) = together(
        partial(play_on, ada), partial(play_on, di), bo_leaves_it_to_a_latecomer
    )
    eve.see("standings, after 2 games")
    too_late = launch.piped("gus", line)
    assert too_late.wait() == 2 and "seat code is spent" in too_late.text

    for person in (fay, di, ada):
        person.send("rematch")
    start(ada, di, fay)
    together(*(partial(play_on, person) for person in (ada, di, fay)))
    eve.see("standings, after 3 games")
    eve.send("quit\n")
    for person in (di, fay, ada):
        person.send("quit")
    assert [person.wait() for person in (eve, di, fay, ada)] == [0, 0, 0, 0]
    assert "Not done" not in "".join(person.text for person in (ada, bo, cy, di, fay))

    def report(who, *words):
        monkeypatch.setenv("CARATS_HOME", str(launch.folder / who))
        return json.loads(carats(*words, "--json").out)

    games = [report("ada", "audit", number) for number in (3, 2, 1)]
    assert [game["verdict"] for game in games] == ["fair"] * 3
    handovers = [[(each["name"], each["to"]) for each in game["handovers"]] for game in games]
    assert handovers == [[("Cy", "bot")], [("Bo", "code")], []]
    points, owed = Counter(), Counter()
    for game, stake in zip(games, (1, Decimal("0.5"), Decimal("0.5")), strict=True):
        scores = {player["name"]: player["score"] for player in game["players"]}
        points.update(scores)
        mean = Decimal(sum(scores.values())) / 3
        owed.update({name: stake * (score - mean) for name, score in scores.items()})

    ledger = report("ada", "ledger")
    played = {player["name"]: player["games"] for player in ledger["players"]}
    assert played == {"Ada": 3, "Bo": 2, "Cy": 1, "Di": 2, "Fay": 1}
    last_standings = ada.text[ada.text.rindex("after 3 games") :]
    for player in ledger["players"]:
        name, balance = player["name"], player["balance"]
        assert player["points"] == points[name]
        assert abs(Decimal(balance) - owed[name]) < Decimal("0.03")  # A hundredth for each game.
        assert re.search(rf"{name} .* {points[name]} +{balance}$", last_standings, re.MULTILINE)
    for who in ("di", "fay", "eve"):
        own = report(who, "ledger")
        assert (own["players"], own["payments"]) == (ledger["players"], ledger["payments"])
