"""`carats games`, and `carats ledger` with no log, over the logs of a home."""

import csv
import json
import os
import shutil
from decimal import Decimal
from functools import cache

import pytest

from carats.client.reports import history
from carats.client.reports.history import History
from carats.client.storage import folders, game_notes
from carats.client.storage.game_notes import GameNotes
from carats.protocol import audit
from carats.protocol.seat.seat import Seat
from carats.protocol.table import lobby
from carats.protocol.table.referee import Referee
from carats.protocol.wire.encoding import pack
from carats.rules import Rules
from tests.support import logged_games
from tests.support.files import ROOT
from tests.support.table import Table, log_bytes


def person(name):
    class Person(Seat):
        def join(self, _, colour=None, *, bot):
            super().join(name, colour, bot=False)

    return Person


@cache
def game(*people, seed):
    seats = {seat: person(name) for seat, name in enumerate(people)}
    return Table(3, Rules(extensions=("sharks",)), seed, seat_types=seats).run()


def alone():
    return game("Ada", seed=21)


def with_bo():
    return game("Ada", "Bo", seed=22)


def with_di():
    return game("Di", "Bo", "Ada", seed=23)


def keep(table, when, *, then=None, extra=()):
    """Put a game's log in the home, as the release leaves it: with no notes."""
    if then:
        opener, opening = table.seats[0].signer, {"open": then.raw}
        extra = [opener.sign(table.watcher.table, "next", opening)]
    path = folders.logs() / f"{when}-abcdef.carats"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(log_bytes([*table.wire, *extra]))
    return path


def note(table, *, seat, level=None, earlier=()):
    key = None if seat is None else table.seats[seat].key
    tables = tuple(each.watcher.table for each in earlier)
    game_notes.write(table.watcher.table, GameNotes(key, level, "log", tables))


@pytest.fixture
def listed(carats):
    return lambda *words: json.loads(carats("games", "--json", *words).out)["games"]


@pytest.fixture
def counted(carats):
    def tables(*words):
        return [
            each["table"] for each in json.loads(carats("ledger", "--json", *words).out)["tables"]
        ]

    return tables


def ids(*tables):
    return [table.watcher.table.hex() for table in tables]


@pytest.mark.slow
def test_games_are_listed_newest_first_with_place_score_and_record(carats, listed):
    keep(with_bo(), "20260102-200000")
    keep(alone(), "20260101-090000")
    (folders.logs() / "host-1.carats").write_bytes(logged_games.log(with_di()))
    (folders.logs() / "lobby.carats").write_bytes(logged_games.LOGS["in the lobby"][1]())
    note(with_bo(), seat=1)
    note(alone(), seat=0, level="hard")
    newest, oldest = listed()
    bo, ada = with_bo().report().to_json()["players"][1], alone().report().to_json()["players"][0]
    assert [newest[key] for key in ("number", "when", "you", "with", "place", "score")] == [
        *(1, "2026-01-02T20:00:00", "Bo", ["Ada", "Cy"], bo["rank"], bo["score"])
    ]
    assert (oldest["verdict"], oldest["solo"], oldest["level"]) == ("fair", True, "hard")
    text = " ".join(carats("games").out.split())
    assert (
        f"2 2026-01-01 09:00 fair {ada['rank']} of 3 {ada['score']} Bo and Cy (hard bots)" in text
    )
    assert f"Against hard bots: won {int(ada['rank'] == 1)} of 1 game." in text


def test_with_no_notes_a_seat_is_known_by_a_name_played_under_or_else_not_at_all(carats, listed):
    keep(with_di(), "20260102-200000")
    assert [(g["you"], g["place"]) for g in listed()] == [(None, None)]
    assert "? means" in carats("games").out
    assert listed("--name", "di")[0]["you"] == "Di"
    other = keep(game("Ada", "Eve", seed=24), "20260101-200000")
    assert [g["you"] for g in listed()] == ["Ada", "Ada"]
    other.unlink()
    keep(alone(), "20260101-090000")
    assert [g["you"] for g in listed()] == ["Ada", "Ada"]
    assert "bots of an unknown level" in carats("games").out


def test_released_logs_of_every_verdict_are_listed(listed):
    shutil.copytree(ROOT / "tests" / "released" / "1", folders.logs())
    for each in listed():
        audited = audit.audit(
            [audit.read_copy("", (folders.logs() / log).read_bytes()) for log in each["logs"]]
        )
        assert each["verdict"] == audited.verdict.value
    assert {each["verdict"] for each in listed()} >= {"fair", "cheated", "partial", "unfinished"}


def test_a_number_serves_as_a_log_unless_a_file_has_that_name(carats, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keep(with_bo(), "20260102-200000")
    older = keep(alone(), "20260101-090000")
    for words in (("audit", "--json"), ("replay",), ("ledger", "--json")):
        assert carats(*words, 2) == carats(*words, older)
    run = carats("audit", 3)
    assert (run.status, run.err) == (
        2,
        "carats: 3: no such file, and `carats games` lists 2 games\n",
    )
    (tmp_path / "2").write_bytes(logged_games.log(with_di()))
    assert [json.loads(carats("audit", 2, "--json").out)["table"]] == ids(with_di())


def test_a_log_is_audited_once_and_again_if_it_changes(listed, monkeypatch):
    path, audits, real = keep(alone(), "20260101-090000"), [], audit.audit
    keep(with_bo(), "20260102-200000")
    monkeypatch.setattr(audit, "audit", lambda copies: audits.append(1) or real(copies))
    assert listed() == listed()
    assert len(audits) == 2
    whole, before = path.read_bytes(), path.stat()
    path.write_bytes(logged_games.flipped(whole, 5000))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ([g["verdict"] for g in listed()], len(audits)) == (["fair", "damaged"], 3)
    path.with_name("host-1.carats").write_bytes(whole)
    assert [g["verdict"] for g in listed()] == ["fair", "fair"]


def test_a_damaged_cache_loses_nothing(listed):
    keep(alone(), "20260101-090000")
    expected, path = listed(), folders.folder() / "cache" / "summaries"
    sound, sealed = path.read_bytes(), history._sealed
    misshapen = (b"7", b"[[]]", b'{"a": ["", "fair", [[]], [], [], true]}', b"[" * 10**5)
    for data in (b"", sound[:-9], sound.replace(b"Ada", b"Eve"), *map(sealed, misshapen)):
        path.write_bytes(data)
        assert listed() == expected
    path.unlink()
    path.mkdir()
    assert listed() == expected


def test_the_ledger_is_of_the_latest_evening_or_of_a_league(carats, counted):
    dropped = logged_games.dropped()
    keep(with_bo(), "20260101-200000")
    keep(with_di(), "20260108-200000")
    keep(alone(), "20260109-090000")
    assert (
        counted() == counted("--since", "2 Jan 2026") == counted("--with", "DI") == ids(with_di())
    )
    assert counted("--with", "Bo") == ids(with_bo(), with_di())
    assert counted("--solo") == ids(alone())
    assert counted("--solo", "--since", "2026") == ids(with_bo(), with_di(), alone())
    assert "did you mean 'Ada'" in carats("ledger", "--with", "Adda").err
    note(with_di(), seat=2, earlier=[with_bo()])
    assert counted() == ids(with_bo(), with_di())
    log = keep(dropped, "20260110-090000")
    assert counted(log) == counted(log, "--partial") == ids(dropped)
    assert "Game 1 is provisional" in carats("ledger", log).out
    assert "Game 1 is provisional" in carats("ledger", "--solo").out


def test_released_logs_make_an_evening_by_the_tables_that_they_name(carats, counted):
    keep(with_di(), "20260101-195000")  # Summer time ended in between.
    keep(with_bo(), "20260101-200000", then=with_di().wire[0])
    assert counted() == ids(with_bo(), with_di())
    unlogged = lobby.sign_opening(with_bo().seats[0].signer, "main", Rules(), None, bytes(16))
    keep(with_bo(), "20260101-200000").unlink()
    keep(with_bo(), "20260101-190000", then=unlogged)
    ledger = json.loads(carats("ledger", "--json").out)
    assert counted() == ids(with_di())
    assert [(g["table"], g["verdict"]) for g in ledger["left_out"]] == [
        (*ids(with_bo()), "unlinked")
    ]


def test_notes_of_release_1_1_still_give_the_seat_and_the_evening(listed, counted):
    keep(with_bo(), "20260101-200000")
    keep(with_di(), "20260101-210000")
    old = {"version": 1, "key": with_di().seats[1].key, "level": None, "log": "log"}
    (path := folders.folder() / "game-notes" / f"{ids(with_di())[0]}.notes").parent.mkdir()
    path.write_bytes(pack(old | {"earlier": [with_bo().watcher.table]}))
    assert (listed()[0]["you"], counted()) == ("Bo", ids(with_bo(), with_di()))


def test_a_name_chooses_between_two_people_who_share_a_home(listed):
    keep(with_bo(), "20260102-200000")
    keep(alone(), "20260101-090000")
    note(with_bo(), seat=0)
    note(alone(), seat=0)
    bo = with_bo().report().to_json()["players"][1]
    assert [(g["you"], g["place"], g["score"]) for g in listed("--name", "bo")] == [
        ("Bo", bo["rank"], bo["score"]),
        (None, None, None),
    ]


def test_people_settle_among_themselves_and_each_evening_has_its_own_bots(carats):
    logs = [keep(with_bo(), "20260101-200000"), keep(game("Ada", "Bo", seed=25), "20260108-200000")]
    ledger = json.loads(carats("ledger", "--since", "2026", "--json").out)
    assert ledger == json.loads(carats("ledger", *logs, "--json").out)
    people, bots = ledger["players"][:2], ledger["players"][2:]
    assert {(p["name"], p["games"], p["bot"]) for p in bots} == {
        ("Cy", 1, True),
        ("Cy #2", 1, True),
    }
    share = sum(Decimal(bot["balance"]) for bot in bots) / 2
    loser, winner = sorted(people, key=lambda person: Decimal(person["balance"]))
    [payment] = ledger["payments"]
    assert share != 0
    assert (payment["from"], payment["to"]) == (loser["name"], winner["name"])
    assert abs(Decimal(payment["amount"]) - Decimal(winner["balance"]) - share) < Decimal("0.01")
    [one] = json.loads(carats("ledger", logs[0], "--json").out)["payments"]
    paid = [
        line
        for line in carats("replay", logs[0]).out.splitlines()
        if " pays " in line and "bank" not in line
    ]
    assert paid == ["  {from} pays {to} {amount}".format(**one)]


def test_a_bot_is_not_the_person_of_its_name_and_a_lone_person_settles_with_the_bots(carats):
    logs = [keep(with_bo(), "20260101-200000"), keep(alone(), "20260108-200000")]
    players = json.loads(carats("ledger", *logs, "--json").out)["players"]
    assert {p["name"]: p["bot"] for p in players if "Bo" in p["name"]} == {
        "Bo": False,
        "Bo #2": True,
    }
    assert len(json.loads(carats("ledger", logs[1], "--json").out)["payments"]) == 2


def test_csv_has_the_figures_of_the_json_and_keeps_a_formula_as_text(carats):
    names = ("=1+1", '@a,"b";=2', "-3")
    keep(table := game(*names, seed=26), "20260101-200000")
    note(table, seat=0)

    def read(command):
        lines = carats(command, "--csv").out.splitlines()
        return list(csv.DictReader(lines, quoting=csv.QUOTE_NONNUMERIC))

    players = json.loads(carats("ledger", "--json").out)["players"]
    assert [(r["name"], r["points"], r["balance"]) for r in read("ledger")] == [
        (f"'{p['name']}", p["points"], float(p["balance"])) for p in players
    ]
    [row], score = read("games"), table.report().result.scores[0]
    assert (row["you"], row["with"], row["score"]) == ("'=1+1", """'@a,"b";=2, -3""", score)


@cache
def invented():
    """Return a second game at the table of `with_bo`, which its opener played with itself."""
    other = Table(3, Rules(extensions=("sharks",)), 22)
    secrets = [other.secrets[0], *Table(3, seed=99).secrets[1:]]
    other.seats = [Seat(each, Referee(with_bo().opening.id)) for each in secrets]
    for seat, name in zip(other.seats, ("Ada", "Bo", "Cy"), strict=True):
        seat.join(name, bot=False)
        seat.set_ready(True)
    other.seats[0].sign("start", {"joins": [seat.outbox[0].id for seat in other.seats]})
    return other.run()


@pytest.mark.slow
@pytest.mark.parametrize("is_finished", [True, False])
def test_ones_own_log_wins_over_a_second_game_at_its_table(carats, listed, is_finished):
    own = keep(with_bo(), "20260102-200000")
    if not is_finished:
        own.write_bytes(log_bytes(with_bo().wire[: len(with_bo().wire) // 2]))
    note(with_bo(), seat=1)
    alone_in_the_home, replay = listed(), carats("replay", 1)
    game_notes.fetched_logs().mkdir(parents=True)
    for path in (game_notes.fetched_logs() / "0.carats", folders.logs() / "host-1.carats"):
        path.write_bytes(logged_games.log(invented()))
        assert listed() == [alone_in_the_home[0] | {"verdict": "cheated"}]
        assert carats("replay", 1) == replay
        ledger = json.loads(carats("ledger", "--json").out)
        assert [each["culprits"] for each in ledger["tables"] + ledger["left_out"]] == [["Ada"]]
        points = {each["name"]: each["points"] for each in ledger["players"]}
        assert points.get("Bo") == alone_in_the_home[0]["score"]


def test_each_of_two_games_at_one_table_has_its_own_report():
    keep(with_bo(), "20260102-200000")
    keep(invented(), "20260102-210000")
    shown = [(g.report().result.scores, g.summary.players) for g in History().games]
    assert len({scores for scores, _ in shown}) == 2
    assert all(scores == tuple(each.score for each in players) for scores, players in shown)


def test_given_logs_of_two_games_at_one_table_are_both_named(carats, saved):
    logs = [
        saved(logged_games.log(t), f"{n}.carats") for n, t in enumerate((with_bo(), invented()))
    ]
    for order in (logs, logs[::-1]):
        tables = json.loads(carats("ledger", *order, "--json").out)["tables"]
        assert [each["logs"][0] for each in tables] == list(map(str, order))
        assert "Games 1 and 2 are of one table" in carats("ledger", *order).out
        assert "replay one at a time" in carats("replay", *order).err
