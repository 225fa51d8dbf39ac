"""Twins and blanks at a table, in what is typed, and in the logs of a table that seated them."""

import json

import pytest

from carats import Accept, Rules, State, View
from carats.client.cli import main
from carats.client.ui.input import notation
from carats.items import GEMS
from carats.protocol.seat import admission
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Referee
from tests.support import logged_games
from tests.support.table import Table

TWINS = ("Tam\ufe0f", "Tam", "\u3164")


def log_of(folder, *names):
    seats = {seat: logged_games.named(name) for seat, name in enumerate(names)}
    path = folder / f"{len(list(folder.iterdir()))}.carats"
    path.write_bytes(logged_games.log(Table(3, seed=int(path.stem), seat_types=seats).run()))
    return str(path)


def test_a_twin_is_refused_and_a_pasted_table_name_finds_its_table(launch):
    tam = launch.piped("tam", "host --bind 127.0.0.1 --port 0 --name Tam\u200b --table Den")
    address = tam.see(r"carats join (127[\d.:]+)")[1]
    twin = launch.piped("twin", f"join {address} --name Tam\ufe0f --table \ufeffDen\u200d")
    twin.see("the name 'Tam' is taken at table 'Den'")
    assert twin.wait() != 0
    tam.send("\ufeff\u200bsay\xa0hel\u200blo")
    tam.see("<Tam> hello")


def test_an_opener_turns_away_the_twin_and_the_blank_that_other_clients_send():
    table = Table(3, seat_types={seat: logged_games.named(name) for seat, name in enumerate(TWINS)})
    opener = Seat(table.secrets[0], Referee(table.opening.id))
    for entry in (table.opening, *(seat.outbox[0] for seat in table.seats)):
        opener.referee.take(entry)
    admission.keep_order(opener)
    removals = [entry.payload for entry in opener.outbox]
    assert removals == [{"key": seat.key, "why": "name"} for seat in table.seats[1:]]


def test_a_player_is_found_whatever_marks_were_pasted_with_the_name():
    assert notation.read_name("\u200bmary\xa0a", ["Mary Jo", "Mary Ann\ufe0f"]) == 1
    with pytest.raises(notation.NotUnderstood, match="say who"):
        notation.read_name("tam", TWINS)


def test_a_hint_names_a_twin_by_colour():
    view = View(State.new(Rules(), TWINS, GEMS[:3]), 2, 0, (), {})
    assert notation.write_move(Accept(1), view) == "take blue"


def test_a_log_with_twins_and_a_blank_is_fair_and_the_ledger_keeps_them_apart(tmp_path, capsys):
    assert main(["ledger", log_of(tmp_path, *TWINS), "--json"]) == 0
    assert {p["name"] for p in json.loads(capsys.readouterr().out)["players"]} == set(TWINS)


def test_the_ledger_and_the_replay_see_through_invisible_marks(tmp_path, capsys):
    logs = [log_of(tmp_path, tam, "Bo", "Cy") for tam in ("Tam", "tam\ufe0f")]
    assert main(["ledger", *logs, "--json"]) == 0
    assert [p["games"] for p in json.loads(capsys.readouterr().out)["players"]] == [2, 2, 2]
    assert main(["replay", logs[1], "--seat", "Tam"]) == 0
