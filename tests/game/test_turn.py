import pytest

from carats import (
    Accept,
    Bid,
    Colour,
    IllegalMove,
    Items,
    Offer,
    Peek,
    Phase,
    SellToBank,
    View,
    scoring,
    turn,
)
from carats.events import HandShown, LotWentHome
from carats.items import NOTHING
from tests.game.setups import card, fixed, over, selling

TWO_RED = Offer(card("2 own"), Items(red=2))
TWO_RED_OPEN = Offer(card("2 own", sealed=False), Items(red=2))


def bid_all(state, bid=None):
    while state.phase in (Phase.SEALED_BIDS, Phase.OPEN_BID):
        state = turn.play(state, state.actors[0], Bid(bid or Items(blue=1)))
    return state


def test_everyone_starts_on_minus_25_in_the_designers_example():
    result = scoring.result(over(selling(5), [5, 10, -10, -15, -5]))
    assert result.scores == (-25,) * 5
    assert result.winners == (0, 1, 2, 3, 4)


def test_gold_breaks_a_tie():
    holdings = {0: Items(red=2), 1: Items(red=1, gold=1), 2: Items(red=1)}
    result = scoring.result(over(selling(3, holdings), [10, 0, 5]))
    assert (result.scores, result.ranks, result.winners) == ((20, 20, 10), (2, 1, 3), (1,))


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Offer(card("2 own"), Items(red=1)), "this card needs 2 red; your lot has 1"),
        (Offer(card("2 own"), Items(red=6)), "a lot has 1 to 5 items; yours has 6"),
        (Offer(card("2 own"), Items(red=2, white=1)), "that takes 1 white; you hold 0"),
        (Offer(card("2 other + no own"), Items(red=1, blue=2)), "allows no red; your lot has 1"),
        (Offer(card("1 own + 2 neighbour"), Items(red=1, green=2)), "1 red . 2 blue or black"),
        (Peek(0), "only peek at an opponent"),
        (Bid(Items(red=1)), "not now: you must put up a lot"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(move, reason):
    with pytest.raises(IllegalMove, match=reason):
        turn.play(selling(), 0, move)


def test_open_bids_go_clockwise_and_sealed_ones_together():
    assert turn.play(selling(), 0, TWO_RED).actors == (1, 2, 3)
    state = turn.play(selling(), 0, TWO_RED_OPEN)
    assert state.actors == (1,)
    assert turn.play(state, 1, Bid(Items(gold=1))).actors == (2,)
    with pytest.raises(IllegalMove, match="differ from the lot"):
        turn.play(state, 1, Bid(Items(red=2)))
    with pytest.raises(IllegalMove, match="not your move"):
        turn.play(state, 2, Bid(Items(red=1)))


def test_a_swap_moves_the_lot_and_the_bid():
    state = turn.play(bid_all(turn.play(selling(3), 0, TWO_RED)), 0, Accept(2))
    assert state.holdings[0] == Items(red=3, blue=6, green=5, gold=5)
    assert state.holdings[2] == Items(red=7, blue=4, green=5, gold=5)
    assert state.turn.seller == 1


def test_the_bank_takes_lot_and_fee_before_the_draw():
    state = turn.play(bid_all(turn.play(selling(3), 0, TWO_RED)), 0, SellToBank())
    # The bag holds 7 red, 5 blue, 5 green and 9 gold, in that order.
    state = turn.toss(state, fixed(25, 7))
    assert state.holdings[0] == Items(red=3, blue=6, green=5, gold=2)
    assert state.bank == Items(red=7, blue=4, green=5, gold=8)


def test_the_bank_fee_comes_from_gold_outside_the_lot():
    state = bid_all(turn.play(selling(3), 0, Offer(card("2 own"), Items(red=2, gold=2))))
    with pytest.raises(IllegalMove, match="fee is 4 gold; you hold 3 outside the lot"):
        turn.play(state, 0, SellToBank())


def test_with_no_bid_and_no_fee_the_lot_goes_home():
    state = selling(3, {0: Items(red=1), 1: NOTHING, 2: Items(red=1)})
    hand = (card("2 own"), card("3 own"), card("3 other"))
    state = turn.play(state, 0, Offer(hand[0], Items(red=1)), hand)
    assert LotWentHome(0, Items(red=1)) in state.history
    assert state.holdings[0] == Items(red=1)


def test_a_peek_costs_the_rounds_fee_once_a_turn_and_needs_four_players():
    for number, fee in enumerate((4, 3, 2)):
        state = turn.answer_peek(turn.play(selling()._replace(round=number), 0, Peek(2)))
        assert (state.holdings[0].gold, state.bank.gold, state.peeks) == (
            5 - fee,
            5 + fee,
            ((0, 2),),
        )
    with pytest.raises(IllegalMove, match="already peeked"):
        turn.play(state, 0, Peek(1))
    with pytest.raises(IllegalMove, match="4 or more"):
        turn.play(selling(3), 0, Peek(1))


def test_a_seller_who_can_meet_a_card_must_play_such_a_card():
    hand = (card("2 own"), card("3 own"), card("3 other"))
    view = View(selling(3, {0: Items(red=2, blue=1)}), 0, 5, hand, {})
    assert {move.card for move in view.legal_moves} == {hand[0]}
    with pytest.raises(IllegalMove, match="only when none of its cards can be met"):
        turn.play(view.state, 0, Offer(hand[1], Items(red=2)), hand)


def test_a_seller_who_can_meet_none_shows_the_hand_and_comes_closest():
    hand = (card("2 own"), card("3 own"), card("2 other + no own"))
    view = View(selling(3, {0: Items(red=1, blue=1)}), 0, 5, hand, {})
    with_red = [Items(red=1), Items(red=1, blue=1)]
    expected = [Offer(c, lot) for c in hand[:2] for lot in with_red] + [
        Offer(hand[2], Items(blue=1))
    ]
    assert set(view.legal_moves) == set(expected)
    assert HandShown(0, hand) in turn.play(view.state, 0, expected[0], hand).history
    with pytest.raises(IllegalMove, match="shown whole"):
        turn.play(view.state, 0, expected[0], hand[:2])
    with pytest.raises(IllegalMove, match="2 off, and you can get within 1"):
        view.check(Offer(hand[0], Items(blue=1)))


def test_a_seller_with_nothing_spends_a_card():
    state = turn.play(selling(3, {0: NOTHING}), 0, Offer(4, NOTHING))
    assert (state.spent, state.turn.seller) == ({4}, 1)


def test_a_leavers_bid_is_withdrawn_and_its_turns_are_skipped():
    state = turn.leave(bid_all(turn.play(selling(), 0, TWO_RED)), {1: None})
    assert [seat for seat, _ in state.turn.bids] == [2, 3]
    assert turn.play(state, 0, Accept(2)).turn.seller == 2


def test_a_leaving_sellers_sale_is_cancelled():
    before = bid_all(turn.play(selling(), 0, TWO_RED))
    state = turn.leave(turn.play(before, 0, SellToBank()), {0: 15})
    assert (state.holdings, state.bank) == (before.holdings, before.bank)
    assert (state.turn.seller, state.valuations[0]) == (1, 15)


def test_an_unanswered_peek_costs_nothing_and_may_be_asked_of_another():
    state = turn.leave(turn.play(selling(), 0, Peek(2)), {2: None})
    assert state.holdings[0].gold == 5
    assert turn.play(state, 0, Peek(1)).phase is Phase.PEEK
    with pytest.raises(IllegalMove, match="still in play"):
        turn.play(state, 0, Peek(2))


def test_with_one_player_left_the_game_is_scored_and_leavers_share_last_place():
    state = turn.leave(selling(3, {0: Items(red=1)}), {1: 30, 2: None})
    assert state.phase is Phase.SHOW
    state = turn.toss(turn.show(state, {0: -30}), fixed(0))
    assert (state.valuations, state.redrawn) == ((-30, 30, -25), {2})
    assert scoring.result(state).ranks == (1, 2, 2)


def test_a_view_rules_out_its_own_card_peeks_and_spares():
    view = View(selling()._replace(spares=(10,)), 0, -30, (), {2: 0})
    assert view.known == {Colour.RED: -30, Colour.GREEN: 0, Colour.GOLD: 10}
    assert view.unseen == [-25, -20, -15, -10, -5, 5, 15, 20, 25, 30]
