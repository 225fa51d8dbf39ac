from collections import Counter
from random import Random

from carats import (
    Accept,
    Bid,
    Claim,
    Colour,
    Decline,
    Items,
    Offer,
    Phase,
    SellToBank,
    TakeOption,
    View,
)
from carats.events import Option
from carats.rules import EXTENSIONS
from carats.state import Turn
from carats.strategies.yardsticks import RandomBot, Steady
from tests.game.setups import card, selling


def steady(valuation, phase, turn=None, seed=0, **state):
    arranged = selling(extensions=EXTENSIONS)._replace(turn=turn or Turn(0), **state)
    view = View(arranged.awaiting(phase, 0), 0, valuation, (card("2 own"),), {})
    return Steady(Random(seed)).choose(view)


def test_random_picks_evenly():
    state = selling()._replace(turn=Turn(0, bids=((1, Items(red=1)), (2, Items(red=1)))))
    view, bot = View(state.awaiting(Phase.CLOSE, 0), 0, 0, (), {}), RandomBot(Random(1))
    counts = Counter(bot.choose(view) for _ in range(3000))
    assert len(counts) == 3
    assert all(900 < count < 1100 for count in counts.values())


def test_steady_gives_up_what_it_values_least():
    assert steady(-20, Phase.LOT) == Offer(card("2 own"), Items(red=5))
    assert steady(-20, Phase.OPEN_BID, Turn(1, lot=Items(red=5))) == Bid(Items(red=4))
    # With +30 in hand the other cards average -2.5, so five of any other gems are cheapest.
    bids = {steady(30, Phase.OPEN_BID, Turn(1, lot=Items(red=1)), seed).items for seed in range(20)}
    assert len(bids) > 1
    assert all((bid.size, bid.red, bid.gold) == (5, 0, 0) for bid in bids)


def test_steady_weighs_the_bank_less_its_fee_against_the_best_bid():
    # The bag would hold 10 red, 15 other gems and 7 gold: 5 x -192.5 / 32 - 20 is about -50.
    for reds, expected in ((1, Accept(1)), (2, SellToBank())):
        turn = Turn(0, lot=Items(red=5), bids=((1, Items(red=reds)),))
        assert steady(-30, Phase.CLOSE, turn, round=2) == expected


def test_steady_takes_an_option_or_claims_only_to_gain():
    free_red = Turn(0, option=Option(Colour.RED, True, 1, 0))
    assert [steady(v, Phase.OPTION, free_red) for v in (5, 0, -5)] == [
        TakeOption(),
        Decline(),
        Decline(),
    ]
    received = Turn(0, claims=((0, Items(red=3)),))
    claims = [steady(v, Phase.CLAIM, received, insurance=(2, 0, 0, 0)) for v in (-5, 0)]
    assert claims == [Claim(Items(red=2)), Decline()]


def test_steady_ranks_its_own_colour_by_its_card():
    assert steady(5, Phase.GRIDS).grid[0] is Colour.RED
    assert steady(-5, Phase.GRIDS).grid[-1] is Colour.RED
