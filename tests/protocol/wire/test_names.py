"""The names that a client makes, and which of them are twins."""

import pytest

from carats.protocol.wire import text
from carats.protocol.wire.errors import Malformed

BLANKS = [
    "\u3164",
    "\u2800",
    "\ufe0f",
    "\u200d",
    "\xa0\u3000",
    "\u0301",
    "\U000e0041",
    "\u115f\u1160",
]


@pytest.mark.parametrize(
    "pasted",
    [
        "Tam Lin\ufe0f",
        "\ufeffTam\xa0Lin\r\n",
        "\u202aTam Lin\u202c\u200e",
        "Ta\xadm \u200b Lin",
        "T\u200dam\u2800Li\u200cn\u3164",
        "Tam Lin\U000e0061\u034f",
    ],
)
def test_invisible_marks_of_a_paste_are_dropped(pasted):
    assert text.typed_name(pasted) == "Tam Lin"


@pytest.mark.parametrize(
    "name",
    [
        "👩\u200d👩\u200d👧",
        "🏳\ufe0f\u200d🌈",
        "👩🏽\u200d⚕\ufe0f",
        "Jo❤\ufe0f",
        "1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",
        "ශ්\u200dරී",
        "രാമന്\u200d",
        "葛\U000e0100城",
    ],
)
def test_joiners_that_a_script_or_an_emoji_needs_are_kept(name):
    assert text.typed_name(f"\u200d{name}\u200b") == name


@pytest.mark.parametrize("blank", BLANKS)
def test_a_client_makes_no_blank_name_though_a_referee_accepts_one(blank):
    assert text.name(blank) == blank
    with pytest.raises(Malformed, match="can be seen"):
        text.typed_name(blank)


@pytest.mark.parametrize(
    "twin",
    ["Tam Lé\ufe0f", "tam  le\u0301", "Ta\u200dm\xa0Lé", "\uff34am Lé\u2800", "T\u0430m Lé"],
)
def test_twins_fold_alike(twin):
    assert text.folded(twin) == text.folded("Tam Lé") == text.folded(text.folded(twin))


def test_different_names_stay_apart():
    names = ["Tam", "Tám", "Ta m", "Bepa", "\u0412\u0435\u0440\u0430", "किरण", "करण", "👍", "👍🏽"]
    assert len(set(map(text.folded, names))) == len(names)


def test_the_very_spelling_tells_twins_apart():
    names = ["Tam\ufe0f", "Tam", "Bo"]
    found = [text.matches(typed, names) for typed in ("Tam", "tam", " BO\u200b", "Cy")]
    assert found == [[1], [0, 1], [2], []]
