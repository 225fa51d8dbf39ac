from fractions import Fraction
from random import Random

import pytest

from carats import Rules, RulesError, rules_file
from tests.game.setups import house_rules

CLEAN = 'extensions = ["sharks", "ratings"]\nstake = 0.5\nbank_fee = 1\nspare_cards = true\n'
MEANT = Rules(("ratings", "sharks"), bank_fee=(1, 1, 1), spare_cards=True, stake=Fraction(1, 2))


def deck(needs, count=18):
    return "deck = [" + f'{{ needs = "{needs}", bids = "open" }},' * count + "]"


@pytest.mark.parametrize(
    "raw",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.upper().encode(),
        CLEAN.title().encode(),
        CLEAN.replace("0.5", "0,5").encode(),
        CLEAN.replace("0.5", '"0,50"').encode(),
        CLEAN.replace("0.5", "1/2").encode(),
        ('version = "1"\n' + CLEAN.replace("= 1", "= '1'")).encode(),
        CLEAN.replace('"sharks"', "\u201csharks\u201d").encode(),
        f"# r\u00e8gles \u2026\n{CLEAN}".encode("cp1252"),
    ],
)
def test_however_an_editor_saves_a_file_it_gives_the_same_rules(raw):
    assert rules_file.parse(raw) == MEANT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("peak_fee = 2", "did you mean 'peek_fee'"),
        ('extensions = ["shark"]', "did you mean 'sharks'"),
        ("extensions = 3", "extensions: give a list"),
        ("bank_fee = [1, 2]", "bank_fee: give one whole number from 0 to 30"),
        ("peek_fee = -1", "peek_fee: .* 0 to 30"),
        ("peek_fee = true", "peek_fee: .* 0 to 30"),
        ("peek_fee = 1.5", "peek_fee: .* 0 to 30"),
        ('spare_cards = "yes"', "spare_cards: give true or false"),
        ("stake = -1", "stake: .* 0 to 10000"),
        ("stake = nan", "stake: .* 0 to 10000"),
        ("stake = 1e999999999", "stake: .* 0 to 10000"),
        ('ante = "1/0"', "ante: .* 0 to 10000"),
        ("stake = true", "stake: .* 0 to 10000"),
        ("stake = 0x" + "f" * 5000, "stake: .* 0 to 10000"),
        (deck("2 own", 8), "8 cards are too few for 3 players, who need 9"),
        (deck("2 own", 201), "at most 200 cards"),
        (deck("6 own"), r"card 1 \('6 own'\): no lot can meet it"),
        (deck("1 own + 1 own"), r"card 1 \(1 own \+ 1 own\): no lot can meet it"),
        (deck("2 left + no neighbour"), "no lot can meet it"),
        (deck("2 onw"), "did you mean 'own'"),
        (deck("two own"), "cannot read 'two own'"),
        ('deck = [{ needs = "2 own" }]', "card 1: write a card as"),
        ('deck = [{ needs = "2 own", bid = "open" }]', "did you mean 'bids'"),
        ("stake = 1\nSTAKE = 2", "not valid TOML"),
        ("deck = " + "[" * 5000, "not valid TOML"),
        ("version = 2", "needs a later Carats"),
        ("#" * 300_000, "at most 256 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_no_mistake_passes_in_silence(text, message):
    with pytest.raises(RulesError, match=message):
        rules_file.parse(text.encode())


def test_a_deck_may_suit_only_some_table_sizes():
    rules = rules_file.parse(deck("1 any + 1 any + 1 any + 1 any", 15).encode())
    assert rules.seat_counts == [4, 5]
    with pytest.raises(RulesError, match="too few for 6"):
        rules.check_for(6)


def test_rules_survive_their_own_text_and_their_wire_form():
    for rules in (Rules(), *(house_rules(Random(seed), 4) for seed in range(10))):
        assert rules_file.parse(rules_file.render(rules).encode()) == rules
        assert rules_file.parse(rules_file.render(rules, comments=True).encode()) == rules
        assert Rules.from_data(rules.to_data()) == rules


def test_differences_name_only_what_changed():
    assert rules_file.differences(Rules()) == []
    assert rules_file.differences(Rules(stake=Fraction(1, 2))) == ["stake = 0.5 (usually 1)"]
