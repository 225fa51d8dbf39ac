"""What the screen shows throughout a game, and what it must not."""

import asyncio
from dataclasses import replace

import pytest

from carats import Game, Items, Phase, Rules
from carats.client.model.table_text import progress
from carats.client.text import lines
from carats.client.text.typeset import cells
from carats.client.ui.input.actions import Page
from carats.client.ui.screen.board import Board
from carats.narration import card_words, signed
from carats.rules import EXTENSIONS, ROUNDS

WIDE_NAME = "山田太郎" * 6
MARKUP_NAME = "<b>{x}</b> %s [red]"


def check_table(person):
    view, rows = person.snapshot.deciding, person.rows()
    state, screen = view.state, "\n".join(rows)
    assert len(rows) == 23
    assert max(map(cells, rows)) <= 80
    assert state.phase is Phase.GRIDS or ROUNDS[state.round].title() in rows[0]
    assert person.referee.position.code in rows[0]
    assert f"Your {view.colour} is worth {signed(view.valuation)}" in screen
    [held] = [row.partition("you hold")[2].split() for row in rows if "you hold" in row]
    kinds = person.snapshot.estimates.kinds
    assert [cell.replace("·", "0") for cell in held[:-1]] == [str(view.holdings[k]) for k in kinds]
    assert all(str(card_words(state, card, view.seat)) in screen for card in view.hand)
    seats = rows[3 : 3 + len(state.names)]
    assert all(f" {colour} " in f"{row} " for colour, row in zip(state.colours, seats, strict=True))
    assert " left" in seats[view.seat + 1] and " right" in seats[view.seat - 1]
    assert state.turn.option is None or f"Dice: {state.turn.option}" in screen
    assert "Bank:" in screen and "─ History" in screen and "Your move" in screen


@pytest.mark.parametrize("open_screens", [False, True])
async def test_six_players_and_all_extensions_fit_80_by_24(party, open_screens):
    rules = Rules(extensions=EXTENSIONS, open_screens=open_screens)
    wide, marked = await party.start(WIDE_NAME, MARKUP_NAME, bots=4, rules=rules)

    def look():
        check_table(wide)
        large = wide.rows(120, 40)
        assert max(map(cells, large)) <= 120
        assert any("Notebook" in row for row in large)

    await asyncio.gather(wide.play_on(look), marked.play_on())
    assert max(map(cells, wide.rows())) <= 80
    assert MARKUP_NAME in wide.history
    assert "Verdict: fair" in wide.screen


def test_a_seat_that_has_left_has_no_sales_in_the_count():
    game, titles = Game(4, 1), {}
    assert str(progress(game.state)).startswith("Morning, sale 1 of 12:")
    game.leave((game.state.first_seller + 1) % 4, resigned=True)
    while game.state.actors:
        titles[str(progress(game.state)).partition(":")[0]] = None
        for seat in game.state.actors:
            game.play(seat, game.view(seat).legal_moves[0])
    assert list(titles) == [f"{ROUNDS[n // 3].title()}, sale {n + 1} of 9" for n in range(9)]


async def test_the_longest_result_fits_80_by_24_wherever_the_log_is(party, tmp_path, monkeypatch):
    monkeypatch.setenv("CARATS_HOME", str(tmp_path / ("a long folder name " * 12).strip()))
    [ada] = await party.start("Ada", bots=5, rules=Rules(extensions=EXTENSIONS))
    await ada.type("resign", confirm=True)
    await ada.until(lambda: ada.snapshot.is_concluded)
    rows = ada.rows()
    assert len(rows) == 23 and max(map(cells, rows)) <= 80
    for part in ("bonus  score", "each is worth", "Ada (left)", " pays ", "Verdict: fair"):
        assert part in "\n".join(rows)
    assert any(row.startswith(" The log is") for row in rows)
    assert ada.snapshot.log.name in "".join(row.strip() for row in ada.rows(80, 40))


async def test_no_line_that_is_typed_breaks_the_screen(party):
    [ada] = await party.start("Ada", bots=2, rules=Rules(extensions=EXTENSIONS))
    junk = (
        " ",
        "/",
        "c",
        "c0 1",
        "take ",
        "peek",
        "insure ²",
        "٣ r",
        "0r",
        "9" * 500,
        WIDE_NAME,
        "\x1b",
    )

    def mash():
        for line in junk:
            ada.front.line.pick(line)
            rows = ada.front.prompt.rows(80)
            assert max(map(lines.length, rows)) <= 80
            assert "\x1b" not in "".join(map(lines.bare, rows))
            ada.front.prompt.picker().press(line, 1, 1)
            ada.front.line.complete()

    await ada.play_on(mash)


def drawn(person, estimates):
    return Board(person.snapshot, estimates, 80).rows(roomy=True)


@pytest.mark.parametrize("open_screens", [False, True])
async def test_opponents_totals_show_only_with_open_screens(party, open_screens):
    [ada] = await party.start("Ada", bots=2, rules=Rules(open_screens=open_screens))
    for person in (ada, await party.watch()):
        estimates = person.snapshot.estimates
        richer = (estimates.state.holdings[0], Items(red=17), Items(gold=13))
        other = replace(estimates, state=estimates.state._replace(holdings=richer))
        assert (drawn(person, other) != drawn(person, estimates)) == open_screens


async def test_a_screen_shows_no_value_but_those_that_its_seat_has_seen(party):
    ada, bo = await party.start("Ada", "Bo", bots=2)
    watcher = await party.watch()
    secrets = [ada.snapshot.view.valuation, bo.snapshot.view.valuation]

    def values(person):
        return person.rows()[2].partition("each is worth")[2].split()

    async def peek_once():
        while True:
            await ada.until(lambda: ada.snapshot.deciding)
            assert values(ada) == [signed(secrets[0]), "?", "?", "?", "+10"]
            if ada.snapshot.deciding.state.phase is Phase.LOT:
                return ada.interpreter.enter("peek Bo")
            ada.interpreter.enter(
                "1 red" if ada.snapshot.view.state.turn.lot != Items(red=1) else "2 red"
            )

    playing = asyncio.create_task(bo.play_on())
    await peek_once()
    await ada.until(lambda: "Only you see it" in ada.history)
    await watcher.until(lambda: "Ada pays 4 gold to peek" in watcher.history)
    playing.cancel()
    assert values(ada) == [signed(secrets[0]), signed(secrets[1]), "?", "?", "+10"]
    assert values(watcher) == ["?", "?", "?", "?", "+10"]
    assert "is worth" not in watcher.history
    watcher.front.turn_to(Page.NOTEBOOK)
    assert "seen" not in watcher.screen


async def test_a_sealed_bid_shows_as_a_mark_until_all_are_in(party):
    sealed_only = Rules(deck=tuple(card for card in Rules().deck if card.sealed))
    people = await party.start("Ada", "Bo", "Cy", rules=sealed_only)
    seller = people[people[0].snapshot.view.state.turn.seller]
    early, late = (person for person in people if person is not seller)
    await seller.type("auto")
    await early.until(lambda: early.snapshot.deciding)
    early.interpreter.enter("4 gold")
    row = 3 + early.snapshot.view.seat
    await late.see("sealed ■")
    assert late.rows()[row].endswith("sealed ■")
    assert "4 gold" not in late.history + late.screen + str(late.interpreter.completions(""))
    await late.type("auto")
    await late.until(lambda: "bids 4 gold (seal verified)" in late.history)
    assert late.rows()[row].split()[-6:] == ["bid✓", "·", "·", "·", "4", "+40"]


async def test_chat_is_text_whatever_it_holds(party):
    ada, bo = await party.sit("Ada"), await party.sit("Bo")
    await bo.type(f"say \x1b[2J<u>hi</u> {WIDE_NAME * 4}")
    await ada.see("<Bo> ?[2J<u>hi</u>")
    assert max(map(cells, ada.rows())) <= 80
    assert "".join(ada.rows()).count("山") == 24


async def test_a_name_or_chat_is_never_tinted(party):
    red, bo = await party.start("red", "Bo", bots=1)
    await red.type("say `quit` for 2 gold")
    await bo.see("<red> `quit` for 2 gold")
    rows = {lines.bare(row): row for row in bo.front.rows(100, 60)}
    assert {style for style, _ in rows[" <red> `quit` for 2 gold"]} == {"chat"}
    [seat] = [row for text, row in rows.items() if text[1:].startswith("red ") and "right" in text]
    assert [span for span in seat if span[1] == "red"] == [("", "red"), ("red", "red")]
