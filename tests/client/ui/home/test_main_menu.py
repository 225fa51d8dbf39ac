"""The home screen: every way in, and the way back from each."""

import asyncio
from contextlib import closing

import pytest

from carats.client.net.address import Address
from carats.client.net.connection import Endpoint
from carats.client.play import start
from carats.client.play.hosting import LocalHost
from carats.client.play.settings import Settings
from carats.client.session import old_seats
from carats.client.session.relays import HostSettings
from carats.client.storage import folders, game_notes, preferences, seat_files
from carats.client.ui.home import ways_in
from carats.client.ui.home.ways_in import HomeQuestions
from carats.errors import CaratsError
from carats.messages import worded
from carats.protocol.table.lobby import Customs, Help
from carats.protocol.wire import codes
from tests.support.terminals import ENTER, control
from tests.support.visitor import ESCAPE, Visitor


@pytest.fixture
async def ada():
    preferences.remember(name="Ada", level="easy", pace=0, animation=False)
    async with Visitor() as visitor:
        yield visitor


def locked_seats():
    taken = [seat_files.take(path) for path, _ in seat_files.heads()]
    for seat_file in filter(None, taken):
        seat_file.close()
    return taken.count(None)


async def hosted_for_bo(ada, party, *choices):
    await ada.click("Host", "Who may join", "only this computer", *choices, "Open the table")
    await ada.see("carats join")
    [game] = old_seats.every_seat().values()
    party.endpoint = Endpoint(game.address)
    return await party.sit("Bo")


@pytest.mark.slow
async def test_a_game_is_left_continued_finished_and_found_among_the_past(ada):
    await ada.click("Play")
    await ada.see("Press Enter to start")
    ada.send(ENTER)
    await ada.see("Your move")
    ada.send(control("c"))
    await ada.see("Your seat is kept: Continue takes it back.")
    await ada.see("▸ Continue")
    assert locked_seats() == 0
    await ada.click("Continue", "20", "Go on")
    await ada.see("Your secret")
    table = ada.front.screen.page  # Drawing the page at each look would take longer.
    while not table._snapshot.is_concluded:
        ada.send("auto" + ENTER + control("u") if table._snapshot.is_deciding else "")
        await asyncio.sleep(0.02)
    await ada.see("Your play")
    ada.send("quit" + ENTER)
    await ada.see("Past games")
    assert "Continue" not in ada.text and "New here" not in ada.text
    await ada.click("Past games")
    await ada.see("Against easy bots: won")
    await ada.see("Your rating: ")
    await ada.click("20")
    await ada.see("Verdict: fair")
    await ada.click("Looking back")
    await ada.see("you knew it")
    await ada.see("expert's average")
    await ada.see("Your play")
    ada.send(ESCAPE)
    await ada.click("Replay")
    ada.send("q")
    await ada.click("Play on", "Sale 1")
    await ada.see("counts for nothing")


async def test_practice_sets_the_mistakes_of_bots_to_a_newcomer(ada):
    await ada.click("Practice")
    await ada.see("Puzzle 1 A bot went wrong here")
    ada.send("auto" + ENTER)
    await ada.see("Well played")
    ada.send(ENTER)
    await ada.see("Puzzle 2")
    ada.send("quit" + ENTER)
    await ada.see("Past games")


async def test_a_game_that_was_handed_over_and_left_blames_nobody(ada, party):
    _, cy = await party.start("Bo", "Cy", bots=1)
    table, key = cy.referee.table, cy.session.seat.key
    await cy.type("handover bot", confirm=True)
    await cy.type("quit")
    await cy.task
    # Bo shares this home, and has noted the game as his.
    game_notes.write(table, game_notes.read(table.hex())._replace(key=key))
    await ada.click("Past games", "20")
    await ada.see("Those who stayed have the result")
    assert "Missing" not in ada.text


async def test_a_pasted_join_line_a_hidden_password_and_a_refusal(ada, relays):
    relay = await relays(password="sesame")
    line = f"Friends type `carats join 127.0.0.1:{relay.port} --table 'the den'`, and then"
    for password, outcome in (("sesame", "the den"), ("open up", "Wrong password")):
        await ada.click("Join", "Type an address")
        ada.send("no:port" + ENTER)
        await ada.see("Cannot read the address")
        ada.send(line + ENTER)
        await ada.see("This table's password:")
        ada.send(password + ENTER)
        await ada.see(outcome)
        ada.send(control("c") if password == "sesame" else "")
        await ada.see("Past games")
    assert locked_seats() == 0


async def test_a_start_that_is_cancelled_at_a_question_leaves_no_seat_locked(ada, party, relays):
    _, cy = await party.start("Bo", "Cy", bots=1)
    await cy.leave()
    locked, relay = locked_seats(), await relays(password="sesame")
    address = party.endpoint.address._replace(port=relay.port)
    joining = asyncio.create_task(start.join(Settings(), address, HomeQuestions(ada.front, [])))
    await ada.see("This table's password:")
    assert locked_seats() == locked  # A seat is locked only once it is chosen.
    joining.cancel()
    await asyncio.wait([joining])
    assert locked_seats() == locked and "Past games" in ada.text


@pytest.mark.slow
async def test_a_host_who_leaves_goes_on_hosting_is_told_so_and_can_come_back(ada, party):
    bo = await hosted_for_bo(ada, party)
    await bo.type("ready")
    ada.send("bot" + ENTER)
    await ada.see("Press Enter to start")
    ada.send(ENTER)
    await bo.until(lambda: bo.snapshot.view)
    ada.send(control("c"))
    await ada.see("Leave, and keep your seat")
    ada.send(control("c"))
    await ada.see("You are still hosting for Bo.")
    ada.send(ESCAPE)
    await ada.click("Keep hosting", "Continue", "with Bo and", "Go on")
    await bo.until(lambda: not bo.snapshot.away)
    await ada.until(lambda: "Home" not in ada.text and "Bo" in ada.text)
    ada.send(control("c") * 2)
    await ada.see("You are still hosting for Bo.")
    await ada.click("Quit", "Quit anyway")
    await ada.task
    await bo.until(lambda: not bo.snapshot.is_online)


async def test_a_host_chooses_the_customs_before_the_table_opens(ada, party):
    bo = await hosted_for_bo(ada, party, "Clock", "60 s", "Help on screen", "tally")
    await bo.until(lambda: bo.snapshot.customs == Customs(60, Help.TALLY))


@pytest.mark.parametrize("is_whole_line", [True, False])
async def test_a_seat_is_taken_over_by_its_line_or_by_its_code_alone(ada, party, is_whole_line):
    bo, cy = await party.start("Bo", "Cy", bots=1)
    await cy.type("handover code", confirm=True)
    await cy.until(lambda: cy.snapshot.handovers.invitation)
    [line] = cy.snapshot.handovers.invitation.commands
    await ada.click("Join", "Type a seat code")
    ada.send("ABCD" + ENTER)
    await ada.see("That seat code is mistyped")
    ada.send((line if is_whole_line else line.split()[-1].lower()) + ENTER)
    if not is_whole_line:
        await ada.click("Type an address")
        ada.send(f"{party.endpoint.address}{ENTER}")
    await ada.see("Your secret")
    await ada.see(f"check number {bo.snapshot.code}")


async def test_an_invitation_code_alone_leads_to_a_question_for_the_address(ada):
    with closing(LocalHost()) as host:
        code = codes.new_invitation()
        endpoint = await host.listen(HostSettings(bind="127.0.0.1", port=0, password=code))
        await ada.click("Join", "Type an address")
        ada.send(code.lower() + ENTER)
        await ada.see("The table's address is needed too")
        ada.send(f"{endpoint.address}{ENTER}")
        await ada.see("Table 'main'")


@pytest.mark.slow
@pytest.mark.parametrize("way_back", ["Go on", "Type an address", "Host it here"])
async def test_an_adjourned_game_is_listed_and_goes_on_wherever_it_is_hosted(
    ada, party, relays, way_back
):
    bo = await party.sit("Bo")
    await bo.type("bot")
    await ada.click("Join", "Type an address")
    ada.send(f"{party.endpoint.address}{ENTER}")
    await ada.see("when you are ready")
    ada.send(ENTER)
    await bo.until(lambda: bo.snapshot.can_start_now and len(bo.snapshot.lobby.guests) == 3)
    await bo.type("start")
    await bo.type("adjourn")
    await ada.see("proposes to adjourn")
    ada.send("adjourn" + ENTER)
    await ada.see("each of you chooses Continue")
    await ada.see("▸ Continue")
    await bo.task
    await bo.controller.departure.close()
    if way_back != "Go on":
        party.relay.close()
    await ada.click("Continue", "adjourned, with Bo", way_back)
    if way_back == "Type an address":
        party.endpoint = Endpoint(Address("127.0.0.1", (await relays()).port))
        ada.send(f"{party.endpoint.address}{ENTER}")
    await ada.see("The game is adjourned")
    await ada.see("Your secret")
    bo = await party.sit("Bo")
    await bo.until(lambda: "The adjourned game goes on." in bo.history)


async def test_a_language_is_spoken_at_once_and_the_systems_comes_back(ada):
    await ada.click("Settings", "Language", "Français")
    await ada.see("Langue Français")
    assert preferences.load().language == "fr"
    await ada.click(worded("Language"), worded("the system's"))
    await ada.see("Language the system's")


async def test_settings_take_effect_and_are_remembered(ada):
    await ada.click("Settings", "Theme", "light", "Level", "hard", "Your colour", "green", "Name")
    ada.send("x" * 99 + ENTER)
    await ada.see("cannot be a name")
    ada.send("Grace" + ENTER)
    await ada.see("Name Grace")
    chosen = preferences.load()
    assert (chosen.name, chosen.level, chosen.theme) == ("Grace", "hard", "light")
    ada.send(ESCAPE)
    await ada.click("Play")
    await ada.see("▲ Grace")


async def test_settings_that_cannot_be_saved_still_last_for_the_run(ada):
    (folders.folder() / "settings.json").write_text('{"version": 2}', encoding="utf-8")
    await ada.click("Settings", "Level", "hard")
    await ada.see("is from a newer Carats")
    ada.send(ESCAPE)
    await ada.see("at level hard")
    assert "▸ Settings" in ada.text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" 10.0.0.7 ", ("10.0.0.7:3030", None, None)),
        ("$ carats join [fd30::1]:4000 --table=den --name Bo", ("[fd30::1]:4000", "den", "Bo")),
        ("To join: carats join --table den", ("None", "den", None)),
    ],
)
def test_a_join_line_is_read_as_the_command_would_be(typed, meant):
    address, *rest, _, _ = ways_in.read_join_line(typed)
    assert (str(address), *rest) == meant


@pytest.mark.parametrize("typed", [" ", "a b", "carats join a --tabel x", "a --table", '"a'])
def test_no_part_of_a_join_line_is_passed_over(typed):
    with pytest.raises(CaratsError):
        ways_in.read_join_line(typed)
