import random
from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean

import pytest

from carats import (
    Accept,
    Claim,
    Colour,
    Decline,
    Game,
    Insure,
    Items,
    Peek,
    Phase,
    Rate,
    Rules,
    SellToBank,
    State,
    TakeOption,
    View,
)
from carats.events import Option
from carats.items import GEMS
from carats.state import Turn
from carats.strategies import BUILT_IN, LEVELS
from carats.strategies.advice import bluff, hint, move_values
from carats.strategies.evaluation import Outlook
from tests.game.strategies.games import positions
from tests.game.strategies.strangers import Liar, Moody, PokerFace, Spy
from tests.tools.strength.release import Released

SEEN = {1: -30, 2: 25, 3: 0}  # Blue, green and black. Red, our own, is +15.


def situation(phase, rules=None, peeked=SEEN, turn=None, **changes):
    state = State.new(rules or Rules(), ["Ada", "Bo", "Cy", "Di"], GEMS[:4])
    changes["peeks"] = tuple((0, seat) for seat in peeked)
    state = state._replace(phase=phase, actors=(0,), turn=turn or Turn(), **changes)
    return View(state, 0, 15, (0, 8, 16), peeked)


def wins(hero, opponents, games):
    won = 0
    for seed in range(games):
        bots = [make(Random(seed * 9 + seat)) for seat, make in enumerate([hero, *opponents])]
        won += 0 in Game(len(bots), seed).play_out(bots).winners
    return won / games


def test_expert_peeks_only_when_it_pays():
    def move(fee, peeked):
        return hint(situation(Phase.LOT, Rules(peek_fee=(fee,) * 3), peeked)).move

    assert move(1, {1: -30, 3: 0}) == Peek(2)
    assert not isinstance(move(0, SEEN), Peek)
    assert not isinstance(move(5, {}), Peek)


def test_expert_insures_only_against_a_bad_colour_with_time_to_claim():
    rules = Rules(extensions=("insurance",))
    assert hint(situation(Phase.LOT, rules)).move == Insure(3)
    assert hint(situation(Phase.LOT, rules, round=1)).move == Insure(3)
    assert not isinstance(hint(situation(Phase.LOT, rules, {})).move, Insure)
    assert not isinstance(hint(situation(Phase.LOT, rules, {1: 5, 2: 25, 3: 0})).move, Insure)
    assert not isinstance(hint(situation(Phase.LOT, rules, round=2, first_seller=1)).move, Insure)


@pytest.mark.parametrize(
    ("received", "move"),
    [(Items(blue=4, green=1), Claim(Items(blue=3))), (Items(green=2, black=1), Decline())],
)
def test_expert_claims_only_bad_gems(received, move):
    turn = Turn(claims=((0, received),))
    assert hint(situation(Phase.CLAIM, turn=turn, insurance=(3, 0, 0, 0))).move == move


@pytest.mark.parametrize(
    ("colour", "move"), [(Colour.GREEN, TakeOption()), (Colour.BLUE, Decline())]
)
def test_expert_buys_only_good_gems(colour, move):
    assert hint(situation(Phase.OPTION, turn=Turn(option=Option(colour, True, 1, 1)))).move == move


@pytest.mark.parametrize(
    ("bid", "move"), [(Items(green=3), Accept(2)), (Items(blue=4), SellToBank())]
)
def test_expert_uses_the_bank_when_no_bid_is_better(bid, move):
    turn = Turn(card=8, lot=Items(blue=3), bids=((1, Items(blue=5)), (2, bid)))
    assert hint(situation(Phase.CLOSE, turn=turn)).move == move


def test_expert_outbids_the_others_for_a_good_lot_and_not_for_a_bad_one():
    def bid_for(lot):
        turn = Turn(1, card=9, lot=lot, bids=((2, Items(gold=2)), (3, Items(gold=1))))
        return hint(situation(Phase.OPEN_BID, turn=turn, round=2)).move.items

    values, sellers_prices = [15, -30, 25, 0, 0, 0, 10], [0, -30, 0, 0, 0, 0, 10]
    assert 20 < bid_for(Items(green=5)).worth(values) < 100
    assert bid_for(Items(green=5)).worth(sellers_prices) > 20
    assert bid_for(Items(blue=5)).worth(sellers_prices) < 20


def test_a_move_that_throws_points_away_is_rated_that_much_lower():
    turn = Turn(card=8, lot=Items(black=3), bids=((1, Items(gold=1)), (2, Items(green=4))))
    values = move_values(situation(Phase.CLOSE, turn=turn))
    assert values[Accept(2)] == 0
    assert values[Accept(1)] == pytest.approx(10 - 100)
    best, swapped = (Rate(tuple(GEMS[n] for n in grid)) for grid in ((2, 0, 3, 1), (0, 2, 3, 1)))
    values = move_values(situation(Phase.GRIDS))
    assert (values[best], values[swapped]) == pytest.approx((0, -40))


def test_a_bluff_says_what_it_costs_if_taken():
    turn = Turn(2, card=15, lot=Items(blue=2), bids=((3, Items(gold=3)),))
    view = replace(situation(Phase.OPEN_BID, peeked={}, turn=turn, first_seller=2), valuation=25)
    move, reason = bluff(view)
    assert move.items.red > hint(view).move.items.red == 0
    cost = view.state.turn.lot.minus(move.items).worth([25, *[-25 / 12] * 5, 10])
    assert f"worth about {round(cost)}." in reason


def test_expert_ranks_the_colours_that_it_knows():
    grid = (Colour.GREEN, Colour.RED, Colour.BLACK, Colour.BLUE)
    assert hint(situation(Phase.GRIDS)).move == Rate(grid)


def own_gems_bid(strategy, valuation, round_number):
    """How many gems of its own colour a strategy puts in its likeliest bids, over a few lots."""
    total = 0
    for lot in (Items(blue=2), Items(black=3), Items(blue=2, green=1)):
        turn = Turn(1, card=0, lot=lot)
        view = situation(
            Phase.SEALED_BIDS, peeked={}, turn=turn, round=round_number, first_seller=2
        )
        character = BUILT_IN[strategy](Random(1)).character
        scored = Outlook(replace(view, valuation=valuation), character).scores()
        total += max(scored, key=scored.get).items.red
    return total


def test_bluffer_signals_the_opposite_in_the_morning_and_cashes_in_at_night():
    assert own_gems_bid("bluffer", 25, 0) > own_gems_bid("bluffer", -25, 0) == 0
    assert own_gems_bid("bluffer", -25, 2) > own_gems_bid("bluffer", 25, 2) == 0


def test_reader_hides_nothing():
    assert own_gems_bid("reader", -25, 0) > own_gems_bid("reader", 25, 0) == 0


def test_experts_morning_bids_are_mixed_whatever_its_card():
    shown = {True: [], False: []}
    for seed in range(30):
        for game in positions(Rules(), 4, seed, "expert"):
            if game.state.round:
                break
            if game.state.phase is Phase.CLOSE:
                for seat, bid in game.state.turn.bids:
                    if abs(card := game.view(seat).valuation) >= 15:
                        shown[card > 0].append(bid[game.state.colours[seat]] > 0)
    good, bad = fmean(shown[True]), fmean(shown[False])
    assert 0.05 < good < 0.95 and 0.05 < bad < 0.95 and abs(good - bad) < 0.25


@pytest.mark.parametrize("level", LEVELS)
def test_the_bots_of_a_level_differ_from_seat_to_seat_and_game_to_game(level):
    characters = [BUILT_IN[LEVELS[level][0]](Random(seed)).character for seed in range(8)]
    assert len({character.bluff[0] for character in characters}) > 4


@pytest.mark.parametrize(
    ("opponent", "least"), [("steady", 0.8), ("reader", 0.35), ("bluffer", 0.35), ("random", 0.7)]
)
@pytest.mark.slow
def test_expert_beats_the_other_built_ins(opponent, least):
    assert wins(BUILT_IN["expert"], [BUILT_IN[opponent]] * 3, 40) >= least


@pytest.mark.slow
def test_expert_beats_the_reader_of_release_1_1():
    assert wins(BUILT_IN["expert"], [partial(Released, "reader")] * 3, 160) >= 0.35


@pytest.mark.slow
def test_expert_beats_styles_that_trade_in_their_own_way():
    random.seed(1)
    strangers = [lambda _, style=style: style() for style in (Spy, PokerFace, Moody)]
    assert wins(BUILT_IN["expert"], strangers, 30) >= 0.5


@pytest.mark.slow
def test_expert_sees_through_players_who_always_lie():
    random.seed(1)
    assert wins(BUILT_IN["expert"], [lambda _: Liar()] * 3, 30) >= 0.6


@pytest.mark.slow
def test_each_level_is_harder_than_the_last():
    easy, normal, hard = (
        wins(BUILT_IN["steady"], [BUILT_IN[name] for name in (LEVELS[level] * 3)[:3]], 120)
        for level in ("easy", "normal", "hard")
    )
    assert easy > normal > hard
