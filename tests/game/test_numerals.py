from fractions import Fraction

import pytest

from carats import numerals

SPELLINGS = {
    Fraction(1, 2): [
        "0.5",
        "0,5",
        ",5",
        ".5",
        "0,500",
        "1/2",
        "5e-1",
        " +0.50 ",
        "\u0660\u066b\u0665",
    ],
    1000: ["1000", "1 000", "1\u202f000", "1'000", "1_000", "1E3", "1,000.0", "1.000,0", 1e3, 1000],
    10**6: ["1,000,000", "1.000.000", "1 000 000"],
    -10: ["-10", "\u221210", "\u201310", "-\u0967\u0966", "\uff0d\uff11\uff10", "-010", "-10."],
    Fraction(1, 10): [0.1],
    Fraction(3, 2): ["1.500", "1,50", "1,5000"],
}


@pytest.mark.parametrize("value", SPELLINGS, ids=str)
def test_every_spelling_of_a_number_gives_its_exact_value(value):
    assert {numerals.read(written) for written in SPELLINGS[value]} == {value}


@pytest.mark.parametrize(
    ("read", "written", "readings"),
    [
        (numerals.read, "1,000", "1000 or 1:"),
        (numerals.read, "-12,340", "-12340 or -12.34:"),
        (numerals.read, "100,000", "100000 or 100:"),
        (numerals.read, "\u0661,\u0665\u0660\u0660", "1500 or 1.5:"),
        (numerals.whole, "1,000", "1000 or 1:"),
        (numerals.whole, "2.000", "2000 or 2:"),
    ],
)
def test_an_ambiguous_number_is_refused_with_both_readings(read, written, readings):
    with pytest.raises(numerals.AmbiguousNumber, match=f"could be {readings}"):
        read(written)


def test_what_is_no_number_is_refused():
    texts = ["", "-", ".", "nan", "inf", "1/0", "1 2", "1,2,3", "1,000,00", "1__0", "_1", "0x10"]
    texts += ["10\u00b2", "1\u00bd", "1e9999", "9" * 601, "1\x00", "\udce9"]
    for written in (*texts, True, None, [1], float("nan"), float("inf"), 16**5000):
        with pytest.raises(numerals.NotANumber):
            numerals.read(written)


def test_a_whole_number_has_no_fraction():
    assert [numerals.whole(written) for written in ("4", "4.0", 4.0, "8/2")] == [4] * 4
    with pytest.raises(numerals.NotANumber, match="not a whole number"):
        numerals.whole("4,5")
