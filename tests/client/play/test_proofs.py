"""What people and bots are told of the proofs, and what `--proven` does."""

import asyncio

import pytest

from carats import Rules
from carats.client.model import proof_text
from carats.client.session.session import Session
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.seat import Seat
from carats.protocol.table import features
from carats.protocol.table.referee import Status
from tests.support import cheats
from tests.support.peers import bot, eventually

pytestmark = pytest.mark.proofs

RULES = Rules(deck=Rules().deck[:9])  # Small decks are quick to prove.


class Released(Seat):
    announces = Seat.announces - {features.PROOFS}


async def sit_as(seat_type, party, name, monkeypatch, **settings):
    with monkeypatch.context() as patch:
        patch.setattr(Session, "seat_type", seat_type)
        return await party.sit(name, RULES, **settings)


async def begin(opener, *guests):
    for guest in guests:
        await guest.type("ready")
    await opener.until(lambda: opener.snapshot.can_start_now)
    await opener.type("start")


async def test_a_proven_deal_shows_its_progress_and_only_players_are_told_that_it_is_proven(party):
    ada, *guests = [await party.sit(name, RULES) for name in ("Ada", "Bo", "Cy")]
    spectator, headlines = await party.watch(), set()
    ada.controller.on_change.append(lambda: headlines.add(str(ada.interpreter.headline)))
    await begin(ada, *guests)
    await ada.until(lambda: "The deal is proven" in ada.history)
    await spectator.until(lambda: "announced proofs" in spectator.history)
    assert len({line for line in headlines if "of 6 proofs made" in line}) > 1
    assert str(proof_text.badge(ada.snapshot)) == "proven deal"
    assert (proof_text.badge(spectator.snapshot), "proven" in spectator.screen) == (None, False)


async def test_a_seat_without_proofs_is_marked_from_the_lobby_on(party, monkeypatch):
    ada = await party.sit("Ada", RULES)
    guests = [await sit_as(Released, party, name, monkeypatch) for name in ("Bo", "Cy")]
    await ada.until(lambda: len(ada.snapshot.lobby.guests) == 3)
    assert [guest.proves for guest in ada.snapshot.lobby.guests] == [True, False, False]
    assert ada.screen.count("unproven") == 2
    await begin(ada, *guests)
    await ada.until(lambda: "The deal is unproven for Bo and Cy" in ada.history)
    assert str(proof_text.badge(ada.snapshot)) == "unproven deal"


@pytest.mark.parametrize(
    ("cheat", "told"),
    [("no proof", "Waiting for Cy to prove"), ("one round wrong", "The proof of Cy has failed")],
)
async def test_a_person_is_told_whose_proof_holds_up_the_deal(party, monkeypatch, cheat, told):
    ada, bo = [await sit_as(Released, party, name, monkeypatch) for name in ("Ada", "Bo")]
    await begin(ada, bo, await sit_as(cheats.FALSE_PROVERS[cheat], party, "Cy", monkeypatch))
    await bo.see(told)
    await bo.until(lambda: bo.snapshot.proofs.awaited)
    await ada.type("abandon", confirm=True)
    await bo.until(lambda: bo.snapshot.is_concluded)
    assert bo.controller.report().absent == ("Cy",)


async def test_people_who_insist_neither_start_nor_confirm_without_proofs(party, monkeypatch):
    ada = await party.sit("Ada", RULES, insists_on_proofs=True)
    bo = await party.sit("Bo", insists_on_proofs=True)
    cy = await sit_as(Released, party, "Cy", monkeypatch)
    for guest in (bo, cy):
        await guest.type("ready")
    await ada.see("Waiting: Cy will not prove the deal")
    await bo.see("you will not play a game with Cy")
    ada.session.insists_on_proofs = ada.session.seat.insists_on_proofs = False
    ada.controller.wake()
    await begin(ada)
    await bo.see("Cy will not prove the deal, so with --proven it cannot begin")
    await ada.until(lambda: ada.snapshot.awaited == (1,))


async def seat_bots(relay, monkeypatch, *bots):
    """One after the other, so that the first opens the table."""
    games = []
    for name, seat_type, settings in bots:
        with monkeypatch.context() as patch:
            patch.setattr(Session, "seat_type", seat_type)
            sessions = []
            games.append(bot(relay, name, on_session=sessions.append, **settings))
            await eventually(lambda sessions=sessions: sessions and sessions[0].seat)
    return games


async def test_a_bot_that_insists_abandons_a_deal_without_proofs(relays, monkeypatch):
    said = []
    insisting = {"insists_on_proofs": True, "report": said.append}
    bots = ("Ada", Released, {}), ("Bo", Seat, insisting), ("Cy", Released, {})
    ends = await asyncio.gather(*await seat_bots(await relays(), monkeypatch, *bots))
    assert {end.referee.status for end in ends} == {Status.ABANDONED}
    assert "Ada and Cy will not prove the deal" in str(said[-1])


async def test_an_opening_bot_that_insists_frees_the_seat_for_one_that_proves(relays, monkeypatch):
    bots = ("Ada", Seat, {"insists_on_proofs": True}), ("Bo", Released, {})
    ada, bo = await seat_bots(await relays(), monkeypatch, *bots)
    with pytest.raises(TurnedAway, match="has removed this seat"):
        await bo
    ada.cancel()
    await asyncio.wait([ada])
