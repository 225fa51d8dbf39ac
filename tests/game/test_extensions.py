from fractions import Fraction
from random import Random

import pytest

from carats import (
    Accept,
    Bid,
    Claim,
    Colour,
    Decline,
    IllegalMove,
    Insure,
    Items,
    Offer,
    Phase,
    Rate,
    SellToBank,
    TakeOption,
    scoring,
    turn,
)
from carats.extensions import options, ratings, sharks
from carats.items import GEMS, NOTHING
from tests.game.setups import card, fixed, over, selling

RED, BLUE, GREEN, BLACK = GEMS[:4]


def test_each_colour_in_its_true_place_earns_20():
    state = selling(4, extensions=("ratings",)).awaiting(Phase.GRIDS, 0, 1, 2, 3)
    true = (BLUE, BLACK, RED, GREEN)
    for seat, grid in enumerate([true, (BLUE, BLACK, GREEN, RED), true[::-1], true]):
        state = turn.play(state, seat, Rate(grid))
    result = scoring.result(turn.show(state, {0: 0, 1: 30, 2: -5, 3: 10}))
    assert (result.official_grid, result.bonuses) == (true, (80, 40, 0, 80))
    assert result.scores == (305, 265, 225, 305)
    assert str(ratings.GRADES[3]) == "Simple Bouh"


def test_a_perfect_grid_of_six_earns_120():
    state = selling(6, extensions=("ratings",))._replace(grids=(GEMS,) * 6)
    assert scoring.result(over(state, [30, 20, 10, 0, -10, -20])).bonuses == (120,) * 6


def rolled(*dice, holdings=None):
    state = selling(4, holdings, extensions=("options",)).awaiting(Phase.DICE)
    return turn.toss(state, fixed(*dice))


def test_blue_and_buy_one_for_one():
    state = turn.play(rolled(Colour.BLUE, 2), 0, TakeOption())
    assert state.holdings[0] == Items(5, 6, 5, 5, gold=4)
    assert state.bank == Items(5, 4, 5, 5, gold=6)


def test_red_and_sell_two_for_nothing():
    offered = rolled(Colour.RED, 5)
    assert turn.play(offered, 0, TakeOption()).holdings[0] == Items(3, 5, 5, 5, gold=5)
    assert turn.play(offered, 0, Decline()).holdings == offered.holdings


def test_both_dice_are_rolled_again_until_the_deal_can_be_made():
    not_in_play, no_gems, no_nugget = (Colour.WHITE, 0), (RED, 5), (BLUE, 2)
    state = rolled(*not_in_play, *no_gems, *no_nugget, RED, 1, holdings={0: Items(red=1)})
    assert (str(state.turn.option), state.history[-1].rerolls) == ("sell 1 red for nothing", 3)


def test_the_option_is_skipped_when_no_roll_is_possible():
    state = selling(3, {0: Items(gold=2)}, extensions=("options",))
    assert options.can_roll(state)
    assert not options.can_roll(state._replace(bank=Items(gold=9)))


def sold_for(bid, insurance=(3, 0, 0), prepare=None):
    state = selling(3, extensions=("insurance",))._replace(insurance=insurance)
    state = turn.play(state, 0, prepare) if prepare else state
    state = turn.play(state, 0, Offer(card("2 own"), Items(red=2)))
    return turn.play(turn.play(state, 1, Bid(bid)), 2, Bid(bid))


def test_receive_five_blue_shed_three_keep_two():
    state = turn.play(turn.play(sold_for(Items(blue=5)), 0, Accept(1)), 0, Claim(Items(blue=3)))
    assert (state.holdings[0].blue, state.bank.blue, state.insurance) == (5 + 2, 8, (0, 0, 0))


def test_receive_three_red_and_two_nuggets_shed_the_reds_keep_the_nuggets():
    state = turn.play(sold_for(Items(red=3, gold=2)), 0, Accept(1))
    for gems, reason in [
        (Items(red=2, gold=1), "never sheds gold"),
        (Items(green=1), "only gems just received: 3 red"),
        (NOTHING, "sheds 1 to 3 gems"),
    ]:
        with pytest.raises(IllegalMove, match=reason):
            turn.play(state, 0, Claim(gems))
    assert turn.play(state, 0, Claim(Items(red=3))).holdings[0] == Items(3, 5, 5, gold=7)


def test_insurance_waits_for_the_end_of_the_turn_in_which_it_is_bought():
    state = turn.play(sold_for(Items(blue=2), (0, 0, 0), Insure(2)), 0, Accept(1))
    assert (state.turn.seller, state.insurance, state.holdings[0].gold) == (1, (2, 0, 0), 3)


def test_the_seller_claims_first_and_declining_keeps_the_card():
    state = turn.play(sold_for(Items(blue=2), (1, 2, 3)), 0, Accept(1))
    assert state.actors == (0,)
    state = turn.play(turn.play(state, 0, Decline()), 1, Claim(Items(red=2)))
    assert (state.insurance, state.turn.seller) == ((1, 0, 3), 1)


def test_whoever_uses_a_card_cannot_buy_another_before_their_next_turn():
    state = turn.play(sold_for(Items(blue=2), (1, 2, 0)), 0, Accept(1))
    with pytest.raises(IllegalMove, match="not now"):
        turn.play(state, 0, Insure(3))
    state = turn.play(turn.play(state, 0, Claim(Items(blue=1))), 1, Claim(Items(red=1)))
    with pytest.raises(IllegalMove, match="not your move"):
        turn.play(state, 0, Insure(1))
    assert turn.play(state, 1, Insure(1)).insurance == (0, 1, 0)  # The next turn is this seat's.


def test_insurance_covers_a_draw_from_the_bag():
    state = turn.toss(turn.play(sold_for(Items(blue=1)), 0, SellToBank()), fixed(0, 24))
    assert (state.phase, state.turn.claims) == (Phase.CLAIM, ((0, Items(red=1, gold=1)),))


def test_a_card_has_one_holder_and_a_holder_one_card():
    state = selling(3, extensions=("insurance",))._replace(insurance=(0, 2, 0))
    with pytest.raises(IllegalMove, match="Bo holds the size 2 card"):
        turn.play(state, 0, Insure(2))
    with pytest.raises(IllegalMove, match="already hold"):
        turn.play(turn.play(state, 0, Insure(1)), 0, Insure(3))
    assert turn.leave(state, {1: None}).insurance == (0, 0, 0)


def test_the_sharks_example():
    owed = sharks.balances([100, 40, -20, 0], Fraction(1, 2))
    assert list(map(sharks.tokens, owed)) == ["35.00", "5.00", "-25.00", "-15.00"]
    assert sharks.settle(owed) == [(2, 0, 2500), (3, 0, 1000), (3, 1, 500)]


def test_spare_hundredths_go_to_the_largest_remainders_and_then_by_seat():
    assert sharks.balances([5, 0, 0], Fraction(1)) == [334, -167, -167]
    assert sharks.balances([0, 0, 5], Fraction(1)) == [-166, -167, 333]


def test_a_leaver_gets_the_lowest_score_and_the_winners_share_the_pot():
    assert sharks.balances([90, 30, 0], Fraction(1), leavers={0}) == [-1000, 2000, -1000]
    assert sharks.balances([5, 5, 0], Fraction(0), Fraction(2), winners=(0, 1)) == [100, 100, -200]


def test_balances_sum_to_zero_and_their_payments_clear_them():
    random = Random(1)
    for _ in range(500):
        scores = [5 * random.randint(-99, 99) for _ in range(random.randint(3, 6))]
        stake, ante = (Fraction(random.randint(0, 20), random.randint(1, 13)) for _ in range(2))
        owed = sharks.balances(scores, stake, ante, winners=(0, 1), leavers={2})
        payments = sharks.settle(owed)
        assert sum(owed) == 0
        assert len(payments) < len(scores)
        for seat, balance in enumerate(owed):
            assert (
                sum(p.hundredths * ((p.payee == seat) - (p.payer == seat)) for p in payments)
                == balance
            )
