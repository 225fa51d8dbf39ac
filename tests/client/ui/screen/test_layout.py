"""What the screen shows throughout a game, and what it must not."""

import asyncio
import re

import pytest

from carats import Game, Phase, Rules
from carats.client.model.table_text import progress
from carats.client.text import lines
from carats.client.text.typeset import cells
from carats.client.ui.input.interpreter import Page
from carats.client.ui.input.notation import card_label
from carats.client.ui.screen.gems import SHAPES
from carats.narration import signed
from carats.rules import EXTENSIONS, ROUNDS

WIDE_NAME = "山田太郎" * 6
MARKUP_NAME = "<b>{x}</b> %s [red]"


def check_table(person, width=80, height=24):
    view, rows = person.snapshot.deciding, person.rows(width, height)
    state, screen = view.state, "\n".join(rows)
    assert len(rows) == height - 1
    assert max(map(cells, rows)) <= width
    assert state.phase is Phase.GRIDS or ROUNDS[state.round].title() in rows[0]
    assert person.referee.position.code in rows[0]
    for seat in state.seats:
        title = f" {SHAPES[state.colours[seat]]} {state.names[seat][:2]}"
        assert (title in rows[1]) == (seat != view.seat)
    own = screen.partition("Your secret")[2]
    assert signed(view.valuation) in own
    for kind in person.snapshot.estimates.kinds:
        assert re.search(f"{view.holdings[kind]} ({re.escape(SHAPES[kind])}|{kind})", own)
    assert all(card_label(view, card) in own for card in view.hand)
    assert state.phase is not Phase.OPTION or str(state.turn.option) in screen
    assert "The bank" in screen and "Your move" in screen
    assert sum(map(screen.count, "╭┏")) == sum(map(screen.count, "╯┛"))


@pytest.mark.parametrize("open_screens", [False, True])
@pytest.mark.slow
async def test_six_players_and_all_extensions_fit_80_by_24(party, open_screens):
    rules = Rules(extensions=EXTENSIONS, open_screens=open_screens)
    wide, marked = await party.start(WIDE_NAME, MARKUP_NAME, bots=4, rules=rules)

    def look():
        check_table(wide)
        check_table(wide, 120, 40)
        assert any("Notebook" in row for row in wide.rows(120, 40))

    await asyncio.gather(wide.play_on(look), marked.play_on())
    assert max(map(cells, wide.rows())) <= 80
    assert MARKUP_NAME in wide.history
    assert "Verdict: fair" in wide.screen


async def test_a_hint_with_a_bluff_is_shown_to_its_last_word(party):
    [ada] = await party.start("Ada", bots=5)
    hint = (
        "Hint: If this bid is taken, the swap should be worth +14 to you. Or try `1 red + 2 green "
        "+ 1 black`. This is a bluff, to make red look bad: if taken, it is worth about -12. (It "
        "goes by the bids, not by your guesses.)"
    )
    await ada.until(lambda: ada.snapshot.deciding)
    ada.front.prompt.remark(hint)
    assert hint in " ".join(" ".join(ada.rows()).split())
    check_table(ada)


def test_a_seat_that_has_left_has_no_sales_in_the_count():
    game, titles = Game(4, 1), {}
    assert str(progress(game.state)) == "Morning, sale 1 of 12"
    game.leave((game.state.first_seller + 1) % 4, resigned=True)
    while game.state.actors:
        titles[str(progress(game.state))] = None
        for seat in game.state.actors:
            game.play(seat, game.view(seat).legal_moves[0])
    assert list(titles) == [f"{ROUNDS[n // 3].title()}, sale {n + 1} of 9" for n in range(9)]


@pytest.mark.slow
async def test_the_longest_result_fits_80_by_24_wherever_the_log_is(party, tmp_path, monkeypatch):
    monkeypatch.setenv("CARATS_HOME", str(tmp_path / ("a long folder name " * 12).strip()))
    [ada] = await party.start("Ada", bots=5, rules=Rules(extensions=EXTENSIONS))
    await ada.type("resign", confirm=True)
    await ada.until(lambda: ada.snapshot.is_concluded)
    ada.front.turn_to(Page.TABLE)
    rows = ada.rows()
    assert len(rows) == 23 and max(map(cells, rows)) <= 80
    for part in ("bonus  score", "each is worth", "Ada (left)", " pays ", "Verdict: fair"):
        assert part in "\n".join(rows)
    assert any(row.startswith(" The log is") for row in rows)
    assert ada.snapshot.log.name in "".join(row.strip() for row in ada.rows(80, 40))


@pytest.mark.slow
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
            ada.front.line.complete(ada.interpreter.completions)

    await ada.play_on(mash)


async def test_a_sealed_bid_shows_as_a_mark_until_all_are_in(party):
    sealed_only = Rules(deck=tuple(card for card in Rules().deck if card.sealed))
    people = await party.start("Ada", "Bo", "Cy", rules=sealed_only)
    seller = people[people[0].snapshot.view.state.turn.seller]
    early, late = (person for person in people if person is not seller)
    await seller.type("auto")
    await early.until(lambda: early.snapshot.deciding)
    early.interpreter.enter("5 gold")
    await early.see("You seal your bid of 5 gold")
    assert any("Your bid  $ $ $ $ $" in row for row in early.rows())
    await late.until(lambda: "░" in late.rows()[3])
    assert "$" not in late.rows()[3]
    assert "5 gold" not in late.history + late.screen + str(late.interpreter.completions(""))
    await late.type("auto")
    await late.until(lambda: "bids 5 gold (seal verified)" in late.history)
    assert " $ $ $ $ $ " in late.rows()[3] and "worth +50" in late.rows()[4]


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
    assert [span for span in bo.front.rows(100, 60)[1] if span[1] == "red"] == [("strong", "red")]
