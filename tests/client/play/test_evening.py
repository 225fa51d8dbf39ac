"""Tables that follow one another: who runs them, who follows, and what is counted."""

import asyncio
import json
from fractions import Fraction

import pytest

from carats.client.model import status, table_text
from carats.client.reports.history import History
from carats.client.storage import game_notes
from carats.errors import CaratsError
from carats.protocol.table import succession
from carats.protocol.wire import frames
from carats.rules import Rules
from carats.server.relay import Relay

SHARKS = Rules(extensions=("sharks",))


async def finish(*people):
    await asyncio.gather(*(person.play_on() for person in people))


async def played(party, *names, **settings):
    people = await party.start(*names, bots=3 - len(names), rules=SHARKS, **settings)
    await finish(*people)
    return people


async def meet(*people):
    """Wait until all are in one lobby."""

    def together():
        lobby, tables = people[0].snapshot.lobby, {person.referee.table for person in people}
        return lobby and len(tables) == 1 and all(person.snapshot.lobby for person in people)

    await people[0].until(together)


async def rematch(*people):
    for person in people:
        await person.type("rematch")
    await meet(*people)


def figures(person):
    return person.snapshot.standings and person.snapshot.standings.players


@pytest.mark.slow
async def test_the_opener_runs_the_next_table_whoever_asks_first_and_spectators_follow(party):
    ada, bo = await played(party, "Ada", "Bo")
    watcher = await party.watch()
    await bo.type("rematch")
    await bo.until(lambda: "Waiting for Ada to open" in str(status.trouble(bo.snapshot)))
    await ada.until(lambda: "from Bo: `rematch` opens it" in str(status.trouble(ada.snapshot)))
    await ada.type("rematch")
    await meet(ada, bo, watcher)
    assert ada.snapshot.is_opener
    assert figures(ada) == figures(bo) == figures(watcher)
    assert sum(player.balance for player in figures(ada)) == 0

    await ada.type("stake 1/2")
    await bo.until(lambda: bo.snapshot.table and bo.snapshot.table.rules.stake == Fraction(1, 2))
    await meet(ada, bo, watcher)
    with pytest.raises(CaratsError, match="stake: give a number of tokens"):
        await ada.type("stake lots")

    before = figures(ada)
    await ada.leave()
    await bo.until(lambda: bo.snapshot.is_opener)
    await meet(bo, watcher)
    assert figures(bo) == figures(watcher) == before


async def test_whoever_asked_opens_the_next_table_once_the_opener_has_gone(party):
    ada, bo, cy = await played(party, "Ada", "Bo", "Cy")
    for person in (cy, bo):
        await person.type("rematch")
    await ada.until(lambda: ada.snapshot.rematch.asked_by == ("Bo", "Cy"))
    await cy.until(lambda: cy.snapshot.rematch.asked_by)
    await ada.leave()
    await meet(bo, cy)
    assert bo.snapshot.is_opener


@pytest.mark.slow
async def test_a_latecomer_audits_the_games_before_and_is_told_what_is_a_claim(
    party, carats, monkeypatch, tmp_path
):
    ada, bo = await played(party, "Ada", "Bo")
    monkeypatch.setenv("CARATS_HOME", str(tmp_path))
    di = await party.sit("Di")  # Between the games, so in a lobby of her own.
    await rematch(ada, bo)
    await meet(ada, bo, di)
    await di.until(lambda: figures(di))
    assert ada.snapshot.is_opener
    assert figures(di) == figures(ada)
    [caveat] = set(di.snapshot.standings.caveats) - set(ada.snapshot.standings.caveats)
    assert "another player's claim" in str(caveat)
    assert str(caveat) in di.history
    assert "claim" not in ada.history
    assert len(list(game_notes.fetched_logs().iterdir())) == 1
    assert json.loads((await asyncio.to_thread(carats, "games", "--json")).out)["games"] == []


async def test_a_guest_cannot_put_a_game_into_the_evening(party):
    ada, _ = await played(party, "Ada", "Bo")
    game = ada.referee.lobby.opening.entry
    cy, eve = await party.sit("Cy"), await party.sit("Eve")
    eve.session.do(lambda seat: seat.sign(succession.FOLLOWS, {"open": game.raw}))
    eve.session.do(lambda seat: seat.sign(succession.EVENING, {"games": [game.id]}))
    await eve.type("say done")
    await cy.see("done")
    assert succession.earlier_games(cy.referee) == ()


@pytest.mark.slow
async def test_a_restart_keeps_the_evening_and_a_drop_counts_as_provisional(party, carats):
    ada, bo, cy = await played(party, "Ada", "Bo", "Cy")
    await rematch(ada, bo, cy)
    for person in (bo, cy):
        await person.type("ready")
    await ada.until(lambda: ada.snapshot.can_start_now)
    await ada.type("start")
    for person in (bo, cy):
        await person.until(lambda person=person: person.snapshot.view)
        await person.leave()
    bo = await party.sit("Bo")
    await bo.until(lambda: figures(bo) == figures(ada))
    await ada.until(lambda: ada.snapshot.away == (2,))
    await ada.type("drop", confirm=True)
    await bo.until(lambda: bo.snapshot.vote.motion)
    await bo.type("drop", confirm=True)
    await finish(ada, bo)
    shown = bo.snapshot.standings
    assert shown == ada.snapshot.standings
    assert "Game 2 is provisional" in str(table_text.standings_lines(shown)[-1])
    ledger = json.loads((await asyncio.to_thread(carats, "ledger", "--json")).out)
    assert [game["provisional"] for game in ledger["tables"]] == [False, True]
    assert [
        (p["name"], p["games"], p["points"], Fraction(p["balance"])) for p in ledger["players"]
    ] == [(p.name, 2, p.points, Fraction(p.balance, 100)) for p in shown.players]


@pytest.mark.slow
@pytest.mark.parametrize("is_scripted", [False, True])
async def test_a_solo_rematch_stops_in_its_lobby_unless_input_is_piped(party, is_scripted):
    [ada] = await played(party, "Ada", solo=True, is_scripted=is_scripted)
    [game] = History().games
    assert (game.you.name, game.level, ada.snapshot.standings) == ("Ada", "easy", None)
    await ada.type("rematch")
    await ada.until(lambda: ada.snapshot.can_start_now or ada.snapshot.deciding)
    assert ada.snapshot.can_start_now != is_scripted


async def test_the_lobby_of_a_headless_relay_shows_what_friends_type(party, monkeypatch):
    port = party.relay.port
    ada = await party.sit("Ada")
    assert f"Friends type `carats join 127.0.0.1:{port}`" in map(
        str, table_text.lobby_terms(ada.snapshot)
    )
    monkeypatch.setattr(Relay, "public_hosts", ["192.0.2.7", "; rm -r ~"])
    bo = await party.sit("Bo")
    assert bo.snapshot.lobby.invitation.commands == (f"carats join 192.0.2.7:{port}",)
    assert frames.public_hosts({"hosts": 7}) == ()
