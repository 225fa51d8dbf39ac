"""Each page against its stored text. `python -m tests.pictures` renews them."""

import pytest

from tests.pictures.pages import PAGES, SIZES, SNAPSHOTS, each_shown


@pytest.mark.parametrize("size", SIZES)
async def test_each_page_is_as_stored(size):
    drawn = {title: shown.text + "\n" async for title, shown in each_shown(PAGES, size)}
    stored = SNAPSHOTS.glob(f"*-{size[0]}x{size[1]}.txt")
    assert drawn == {path.stem: path.read_text("utf-8") for path in stored}
