"""Every page on a game says which values were redrawn, who played on, and whose its bots were."""

import json
from types import SimpleNamespace

import pytest

from carats.client.model import debrief
from carats.client.reports.analysis import story_of
from carats.client.reports.html.markup import Html
from carats.client.reports.html.page import render
from carats.client.reports.replay_text import Replay
from carats.client.storage import folders
from carats.client.text import lines, results
from carats.client.ui.screen import board
from carats.client.ui.screen.debrief_page import PastDebriefPage
from carats.client.ui.screen.replay_page import ReplayPage
from carats.client.ui.screen.scene import Animator
from carats.narration import signed
from tests.client.play.test_evening import finish
from tests.client.play.test_handovers import give_by_code, see_unclaimed
from tests.support import logged_games


@pytest.fixture
def redrawn():
    """A story in which green was redrawn, and its new value as it is written."""
    story = story_of(logged_games.report("a dropped seat"))
    assert story.state.redrawn == {2}
    return story, signed(story.valuations[2])


def said(texts):
    return "\n".join(map(str, texts))


def test_the_result_the_replay_and_the_page_say_that_a_value_was_redrawn(redrawn):
    story, value = redrawn
    notice = f"Nobody could show green's card, so its value was redrawn: {value}."
    face_up, as_ada_saw, table = Replay(story), Replay(story, 0), said(results.lines(story.report))
    assert f"*{value}" in table and f"* {notice}" in table
    shown = said(map(lines.bare, ReplayPage(story, None).rows(80, 23)))
    assert "red is worth" in shown and "green is about" in shown and "redrawn" in shown
    assert notice in said(face_up.lines(0))
    assert "redrawn" not in said(as_ada_saw.lines(0))
    assert notice in Html(render(story.report)).as_read.partition("True wealth")[0]


@pytest.mark.parametrize("seat", [0, 1, None])
def test_the_debrief_says_that_a_value_was_redrawn_and_blames_nobody_for_it(redrawn, seat):
    story, value = redrawn
    told = debrief.of_past_game(story, seat)
    sentences = said(debrief.in_sentences(told))
    assert f"its value was redrawn: {value}" in sentences
    assert "Green looked like" not in sentences
    assert "luck of the true values" not in sentences
    for size in ((80, 24), (160, 50)):
        screen = said(map(lines.bare, PastDebriefPage(lambda: told).rows(*size)))
        assert f"*{value}" in screen and "* redrawn" in screen


@pytest.mark.parametrize("height", [board.LEAST_CARD_HEIGHT, 12, board.MOST_CARD_HEIGHT])
def test_a_redrawn_card_says_so_when_it_is_turned_over(redrawn, height):
    story, value = redrawn
    now = SimpleNamespace(state=story.state, face_up=(0, 1, 2), code="", view=None)
    animator = Animator(lambda: None, is_on=False)
    cards = said(map(lines.bare, board.secret_cards(now, animator, 80, height)))
    assert value in cards and cards.count("redrawn") == 1


def test_a_bot_that_nobody_vouched_for_is_said_to_be_one():
    report = logged_games.report("three seats")
    for page in (said(Replay(story_of(report)).transcript()), Html(render(report)).as_read):
        assert "Cy is a bot. Whose machine runs it is not stated." in page


@pytest.mark.slow
async def test_a_handover_and_a_bots_machine_are_named_everywhere(party, carats, tmp_path):
    ada, bo = await party.start("Ada", "Bo", bots=1)
    di = await party.watch(name="Di")
    code = await give_by_code(bo)
    await see_unclaimed(di)
    await di.type(code, confirm=True)
    await bo.until(lambda: bo.referee.handovers.taken)
    await bo.leave()
    await finish(ada, di)

    assert "Di takes Bo's seat." in said(debrief.in_sentences(ada.snapshot.debrief))
    assert "In game 1, Di played on for Bo." in carats("ledger").out
    carats("replay", "--html", page := tmp_path / "game.html")
    for text in (carats("replay").out, Html(page.read_text(encoding="utf-8")).as_read):
        assert "Di takes Bo's seat." in text and "is a bot on Ada's machine." in text

    for log in set(folders.logs().iterdir()) - {bo.session.log_path}:
        log.rename(tmp_path / log.name)
    listed = carats("games", "--name", "Bo").out
    assert "handed over" in listed and "Di played on for Bo" in listed
    assert "unfinished" not in listed
    [game] = json.loads(carats("games", "--json").out)["games"]
    assert game["handovers"] == [{"name": "Bo", "to": "code", "taken_by": "Di"}]
    assert "This log ends early, and Di played on for Bo." in carats("ledger").out
