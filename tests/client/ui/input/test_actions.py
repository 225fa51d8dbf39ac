"""The lobby, the help to think, and the ways out when a table is stuck."""

import asyncio

import pytest

from carats import CaratsError, Phase
from carats.client.play.current_table import HOSTLESS_SECONDS, DecisionClock
from carats.client.storage import folders
from carats.client.ui.input import notation
from carats.protocol.seat.admission import TurnedAway
from carats.strategies import advice


def guests(person):
    return [guest.name for guest in person.referee.lobby.guests]


async def test_the_opener_arranges_seats_and_everyone_follows_new_options(party):
    ada, bo, cy = [await party.sit(name) for name in ("Ada", "Bo", "Cy")]
    watcher = await party.watch()
    with pytest.raises(CaratsError, match="cannot use `start` now"):
        bo.interpreter.enter("start")
    await ada.see("Bo is not ready")
    await ada.until(lambda: "Cy" in guests(ada))
    await ada.type("remove cy", confirm=True)
    with pytest.raises(TurnedAway, match="removed this seat"):
        await cy.task
    await ada.type("bot")
    await ada.until(lambda: guests(ada) == ["Ada", "Bo", "Mona"])
    await ada.type("extensions sharks, ratings")
    for person in (ada, bo, watcher):
        await person.see("Extensions: ratings, sharks")
        await person.until(lambda person=person: sorted(guests(person)) == ["Ada", "Bo", "Mona"])
    await ada.type("level hard")
    await ada.until(lambda: sorted(guests(ada)) == ["Ada", "Bo", "Otto"])
    await ada.type("quit", confirm=True)
    with pytest.raises(TurnedAway, match="closed the table"):
        await bo.task


async def test_a_yes_counts_only_for_the_question_that_was_asked(party):
    ada, _ = [await party.sit(name) for name in ("Ada", "Bo")]
    await ada.until(lambda: "Bo" in ada.snapshot.company)
    ada.interpreter.enter("quit")
    await party.sit("Cy")
    await ada.until(lambda: "Cy" in ada.snapshot.company)
    with pytest.raises(CaratsError, match="changed since you were asked"):
        ada.interpreter.enter("yes")
    assert ada.interpreter.question is None
    await ada.type("quit", confirm=True)
    await ada.task


async def test_alone_against_bots_the_number_of_players_sets_the_bots(party):
    ada = await party.sit("Ada", solo=True)
    for count in (6, 3):
        await ada.type(f"players {count}")
        await ada.until(
            lambda n=count: len(guests(ada)) == n and ada.referee.lobby.opening.seats == n
        )


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("strat", "did you mean 'start'"),
        ("start", "needs 3 players, and has 1"),
        ("players 9", "3 to 6 players"),
        ("extensions shark", "did you mean 'sharks'"),
        ("extensions", "name the extensions"),
        ("level brutal", "easy, normal, hard"),
        ("rules missing.toml", "cannot read the rules file"),
        ("say", "say what"),
        ("say " + "x" * 301, "at most 300"),
        ("resign", "cannot use `resign` now"),
    ],
)
async def test_a_mistake_in_the_lobby_is_explained(party, typed, reason):
    ada = await party.sit("Ada")
    with pytest.raises(CaratsError, match=reason):
        ada.interpreter.enter(typed)


async def test_a_seat_that_is_not_ready_when_the_start_comes_is_asked(party):
    ada, bo, cy = [await party.sit(name) for name in ("Ada", "Bo", "Cy")]
    await cy.type("ready")
    await bo.type("ready")
    await ada.see("Press Enter to start")
    bo.interpreter.enter("wait")
    ada.interpreter.enter("")
    await bo.see("The opener has started")
    bo.interpreter.enter("")
    await bo.until(lambda: bo.snapshot.view)


@pytest.mark.slow
async def test_hint_guess_and_lesson(party):
    [ada] = await party.start("Ada", bots=2)
    await ada.until(lambda: ada.snapshot.deciding)
    view, suggestion = ada.snapshot.deciding, ada.interpreter.enter("hint")
    assert notation.read_move(suggestion.line, view) == advice.hint(view).move
    assert str(suggestion.reason).startswith(advice.hint(view).reason)
    ada.interpreter.enter("guess Blue -15")
    assert "-15?" in ada.rows()[2]
    with pytest.raises(CaratsError, match="you know that red is worth"):
        ada.interpreter.enter("guess red 5")
    while (await ada.until(lambda: ada.snapshot.deciding)).state.phase is not Phase.LOT:
        ada.interpreter.enter("auto")
    await ada.until(lambda: "The seller spends a card" in ada.history)
    await ada.play_on()
    assert ada.history.count("The seller spends a card") == 1
    await ada.type("rematch")
    await ada.until(lambda: ada.snapshot.lobby and len(guests(ada)) == 3)
    await ada.see("Press Enter to start")
    await ada.type("start")
    await ada.play_on()
    assert ada.history.count("Verdict: fair") == 2
    assert ada.history.count("The seller spends a card") == 1


@pytest.mark.slow
async def test_the_clock_plays_a_whole_game(party):
    [ada] = await party.start("Ada", bots=2, clock=0.01)
    await ada.until(lambda: ada.snapshot.is_concluded)
    assert "Your time is up" in ada.history and "Verdict: fair" in ada.history


async def test_a_stop_just_after_a_look_at_a_solo_clock_costs_no_time(party, clock):
    [ada] = await party.start("Ada", bots=2, clock=5)
    await ada.until(lambda: ada.snapshot.deciding)
    timer = DecisionClock(ada.controller.table, 5)
    assert timer.catch_up()
    clock.jump(6)
    assert not timer.has_run_out
    timer.catch_up()
    assert not timer.has_run_out
    for _ in range(25):
        clock.jump(0.2)
        timer.catch_up()
    assert timer.has_run_out


async def test_resigning_is_confirmed_and_the_seat_watches_on(party):
    [ada] = await party.start("Ada", bots=2)
    ada.interpreter.enter("resign")
    assert str(ada.interpreter.enter("hm")) == "Nothing was done."
    assert not ada.session.seat.has_resigned
    await ada.type("resign", confirm=True)
    await ada.until(lambda: ada.snapshot.is_concluded)
    assert "Ada (left)" in ada.history
    assert not ada.session.has_seat_file


async def test_a_vote_is_declined_and_then_carried(party):
    ada, bo, cy = await party.start("Ada", "Bo", "Cy")
    await cy.leave()
    await ada.see("Not connected: Cy. Running the same command brings them back; or type `drop`")
    await ada.type("drop", confirm=True)
    await ada.see("Your vote waits for Bo")
    await bo.see("There is a vote to go on without Cy")
    await bo.type("keep")
    await ada.see("or type `drop`")
    await ada.type("drop", confirm=True)
    await bo.see("There is a vote")
    await bo.type("drop", confirm=True)
    await asyncio.gather(ada.play_on(), bo.play_on())
    assert "Verdict: partial" in bo.history
    assert "Bo votes to keep" in ada.history


async def test_without_a_majority_one_waits_or_abandons(party):
    ada, bo, cy = await party.start("Ada", "Bo", "Cy")
    await bo.leave()
    await cy.leave()
    await ada.see("so Bo or Cy must return. Wait, or `abandon`")
    assert "drop" not in ada.interpreter.completions("d")
    bo = await party.sit("Bo")
    await ada.until(lambda: "Bo is back" in ada.history)
    assert ada.interpreter.completions("aba") == []
    await bo.leave()
    await ada.type("abandon", confirm=True)
    await ada.task
    assert len(list(folders.seats().iterdir())) == 2


async def test_when_the_host_stays_away_a_player_hosts_on_loopback(party, clock):
    ada, bo = await party.start("Ada", "Bo", bots=1)
    party.relay.close()
    await bo.see("The host is out of reach")
    assert "hosts the table here" not in bo.screen
    await clock.advance(HOSTLESS_SECONDS)
    assert "`host` hosts the table here" in bo.screen
    await bo.type("host")
    await asyncio.gather(ada.play_on(), bo.play_on())
    assert bo.controller.host.relay.is_loopback
    assert "Connected again" in ada.history and "Verdict: fair" in ada.history
