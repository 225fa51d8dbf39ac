"""The table's clock and level of help, and nudges, over a real relay."""

import asyncio
from types import SimpleNamespace

import pytest

from carats import Rules
from carats.client.bots import seated_bot
from carats.client.model import table_text
from carats.client.reports import review
from carats.client.session import seats
from carats.client.storage import folders
from carats.client.storage.seat_files import Ticket
from carats.client.ui.input import notation
from carats.client.ui.input.interpreter import Page
from carats.errors import CaratsError
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Help
from carats.strategies import advice

STRICT = Customs(30, Help.TALLY)


def ada_will_open_with(chosen):
    """Leave Ada a fresh seat file, which the party takes for her."""
    ticket = Ticket("join", "Ada", asked_name="Ada", log=str(folders.new_log()))
    seats.new(ticket, Rules(), None, chosen).close()


async def awaited_and_others(people):
    """Once exactly one of them is to move."""
    await people[0].until(
        lambda: len({p.snapshot.moment for p in people}) == 1 and _deciding(people)
    )
    [mover] = _deciding(people)
    return mover, *(person for person in people if person is not mover)


def _deciding(people):
    return [person for person in people if person.snapshot.deciding]


def alarms_of(person):
    alarms = []
    person.controller.on_alarm.append(lambda: alarms.append(True))
    return alarms


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("45", 45), (" 45 S", 45), ("2min", 120), ("1,5 minutes", 90), ("OFF", None), ("0", None)],
)
def test_a_clock_is_read_as_people_write_it(typed, seconds):
    assert notation.read_clock(typed) == seconds


@pytest.mark.parametrize(
    "typed", ["", "4", "15 days", "-30", "7.5", "2 weeks", "soon", "1e999", "\n"]
)
def test_a_clock_that_cannot_be_kept_is_refused(typed):
    with pytest.raises(CaratsError, match="5 seconds to 14 days"):
        notation.read_clock(typed)


async def test_changed_customs_are_shown_and_need_a_fresh_ready(party):
    ada, bo = await party.sit("Ada"), await party.sit("Bo")
    await bo.type("ready")
    await ada.until(lambda: ada.referee.lobby.is_ready(bo.session.seat.key))
    await ada.type("clock 30")
    await bo.until(lambda: "The customs have changed. Clock: 30 s a move" in bo.history)
    await bo.until(lambda: bo.snapshot.must_get_ready and bo.snapshot.customs.clock == 30)
    await ada.type("assist tally")
    await bo.see("Clock: 30 s a move. Help: only the notebook's tally.")
    await ada.type("extensions ratings")
    await bo.until(lambda: bo.snapshot.table and bo.snapshot.table.rules.extensions)
    await bo.until(lambda: bo.snapshot.customs == STRICT)


async def test_a_ready_mark_and_the_customs_follow_a_lobby_that_only_moves(party):
    ada_will_open_with(STRICT)
    ada, bo = await party.sit("Ada"), await party.sit("Bo")
    await bo.type("ready")
    first = ada.snapshot.table
    await ada.until(lambda: ada.referee.lobby.is_ready(bo.session.seat.key))
    ada.controller.table.reopen(first.rules, None)
    await bo.until(
        lambda: bo.referee.table != first.id and bo.referee.lobby.is_ready(bo.session.signer.key)
    )
    assert bo.snapshot.customs == STRICT


async def test_no_entry_changes_the_customs_that_a_table_was_opened_with(party):
    ada, bo = await party.sit("Ada"), await party.sit("Bo")
    ada.session.do(lambda seat: seat.sign("customs", {"clock": 30, "help": "tally"}))
    await ada.type("say sorry")
    await bo.until(lambda: "sorry" in bo.history)
    assert (bo.snapshot.customs, bo.referee.fouls) == (NO_CUSTOMS, [])


async def test_everyone_sees_the_clock_and_it_moves_unaided_for_a_slow_player(
    party, clock, monkeypatch
):
    monkeypatch.setattr(review, "advice", SimpleNamespace(**vars(advice)))  # It comes afterwards.
    monkeypatch.setattr(advice, "hint", None)
    ada_will_open_with(Customs(60, Help.NONE))
    people = await party.start("Ada", "Bo", "Cy")
    people.append(watcher := await party.watch())
    for person in people:
        await person.until(lambda p=person: table_text.seconds_left(p.snapshot) is not None)
    await clock.until(lambda: watcher.snapshot.state.turn.lot.size)
    assert any("a move is made from what you have seen" in person.history for person in people)


async def test_the_shorter_of_two_clocks_applies_to_its_owner_alone(party):
    ada_will_open_with(Customs(600))
    people = await party.start("Ada", "Bo", "Cy", clock=300)
    mover, other, _ = await awaited_and_others(people)
    await other.until(lambda: (mover.snapshot.clock, other.snapshot.clock) == (300, 600))


async def test_a_game_with_less_help_withholds_it_ends_fair_and_hands_it_on(party, monkeypatch):
    monkeypatch.setattr(review, "advice", SimpleNamespace(**vars(advice)))  # It comes afterwards.
    monkeypatch.setattr(advice, "hint", None)
    ada_will_open_with(STRICT)
    ada, bo = await party.start("Ada", "Bo", bots=1)

    def look():
        with pytest.raises(CaratsError, match="without hints"):
            bo.interpreter.enter("hint")
        assert bo.interpreter.enter("notebook") is Page.NOTEBOOK
        line = notation.write_move(
            advice.unaided_move(bo.snapshot.deciding, {}), bo.snapshot.deciding
        )
        preview = str(bo.interpreter.preview(line))
        assert ", worth" not in preview and "score changes" not in preview

    await asyncio.gather(ada.play_on(), bo.play_on(look))
    assert bo.snapshot.outcome.exit_status == 0
    await bo.type("rematch")
    await ada.type("rematch")
    await ada.until(lambda: ada.snapshot.lobby and ada.snapshot.customs == STRICT)


async def test_with_no_help_there_is_no_notebook(party):
    ada_will_open_with(Customs(help=Help.NONE))
    [ada] = await party.start("Ada", bots=2)
    with pytest.raises(CaratsError, match="without the notebook"):
        ada.interpreter.enter("notebook")
    assert "offered / taken" not in "\n".join(ada.rows(160, 60))


async def test_a_nudge_rings_once_for_the_awaited_player_and_spends_no_entry(party):
    mover, first, second = await awaited_and_others(await party.start("Ada", "Bo", "Cy"))
    alarms, entries = alarms_of(mover), len(first.referee.entries)
    assert not mover.snapshot.nudgeable
    await first.type("nudge")
    await mover.until(lambda: alarms and "nudges you" in mover.history)
    await second.until(lambda: "nudges" in second.history)
    for person in (first, second):
        with pytest.raises(CaratsError, match="a moment"):
            await person.type("nudge")
    passed_on = []
    mover.session.on_nudge.append(passed_on.append)
    for _ in range(50):
        second.session.nudge(mover.session.seat.key)
    await second.type("say done")
    await mover.until(lambda: "done" in mover.history)
    assert (passed_on, alarms, len(mover.referee.entries)) == ([], [True], entries + 1)


@pytest.mark.parametrize("moves", [True, False])
async def test_a_bot_seconds_a_vote_only_after_its_target_had_time(party, clock, moves):
    ada, bo = await party.start("Ada", "Bo", bots=1)
    while not (bo.snapshot.deciding and ada.snapshot.awaited == (bo.snapshot.seat,)):
        if ada.snapshot.deciding:
            ada.interpreter.enter("auto")
        await asyncio.sleep(0.002)
    alarms = alarms_of(bo)
    await ada.type("drop Bo", confirm=True)
    await bo.see("move now to keep your seat")
    await bo.until(lambda: alarms)
    await clock.advance(seated_bot.WARNING_SECONDS / 2)
    assert not bo.snapshot.state.left
    if moves:
        await bo.type("auto")
        await ada.until(lambda: "votes to keep everyone" in ada.history)
    else:
        await clock.until(lambda: ada.snapshot.state.left, within=seated_bot.WARNING_SECONDS)
