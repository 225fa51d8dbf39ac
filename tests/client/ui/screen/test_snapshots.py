"""Each page against its stored text. `python -m tests.tools.pictures` renews them."""

import re
from itertools import product

import pytest

from carats.client.text import lines
from tests.support.files import ROOT
from tests.tools.pictures.display import opened
from tests.tools.pictures.pages import PAGES, SIZES, SNAPSHOTS, each_shown

LARGE_PILE = r"\d( [◆●▲■◇★$])+…  "  # Its count is whole, and it has room to spare.


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES)
async def test_each_page_is_as_stored(size):
    drawn = {title: shown.text + "\n" async for title, shown in each_shown(PAGES, size)}
    stored = SNAPSHOTS.glob(f"*-{size[0]}x{size[1]}.txt")
    assert drawn == {path.stem: path.read_text("utf-8") for path in stored}


@pytest.mark.parametrize(
    "name", ["lot", "option", "bid", "take", "close", "ratings", "swap", "watch"]
)
async def test_between_those_sizes_and_beyond_nothing_on_the_board_is_cut_off(name):
    async with opened() as display:
        display.screen.animator.is_on = False
        page = PAGES[name](display.screen)
        for width, height in product((80, 100, 118, 129, 170, 240), (22, 29, 36, 60)):
            rows = page.rows(width, height)
            shown = "\n".join(map(lines.bare, rows))
            assert len(rows) == height and max(map(lines.length, rows)) <= width, shown
            assert "…" not in re.sub(f"thinking…|{LARGE_PILE}", "", shown), shown
            assert sum(map(shown.count, "╭┏")) == sum(map(shown.count, "╯┛")), shown


@pytest.mark.parametrize(
    ("heading", "page"), [("Read the table", "take"), ("Read your review", "debrief")]
)
def test_the_guide_shows_rows_of_the_real_screens(heading, page):
    guide = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    shown = guide.split(f"### {heading}\n")[1].split("```")[1].splitlines()[1:]
    stored = (SNAPSHOTS / f"{page}-80x24.txt").read_text(encoding="utf-8").splitlines()
    assert shown and set(shown) <= set(map(str.rstrip, stored))
