from itertools import permutations, product
from random import Random

import pytest

from carats import (
    Accept,
    Bid,
    Claim,
    Decline,
    Game,
    IllegalMove,
    Insure,
    Items,
    Offer,
    Peek,
    Phase,
    Rate,
    Rules,
    SellToBank,
    TakeOption,
    narration,
    scoring,
)
from carats.bundles import every_bundle, only, parts, within
from carats.items import GEMS, NOTHING, VALUATIONS
from tests.game.setups import COMBINATIONS, house_rules, selling, total
from tests.support.table import Curious

ODD_BUNDLES = [NOTHING, Items(red=6), Items(red=3, gold=3), Items(red=2, blue=-1), Items(gold=-1)]


def candidates(view, random, sample):
    """Moves of every kind, legal or not, with `sample` of the bundles."""
    bundles = [*random.sample(every_bundle(), sample), *ODD_BUNDLES, view.state.turn.lot]
    cards = {*view.hand, *view.state.spent, random.randrange(len(view.state.rules.deck))}
    colours = view.state.colours
    return [
        *(TakeOption(), Decline(), SellToBank()),
        *(kind(number) for kind in (Insure, Peek, Accept) for number in range(-1, 7)),
        *(kind(bundle) for kind in (Bid, Claim) for bundle in bundles),
        *(
            Offer(card, lot)
            for card in cards
            for lot in bundles
            if card in view.hand or lot.red > 3
        ),
        *(Rate(grid) for grid in (colours, colours[1:], colours[:1] * len(colours), GEMS[::-1])),
    ]


def accepts(view, move):
    try:
        view.check(move)
    except IllegalMove:
        return False
    return True


def play_checking(rules, seats, seed, *, leavers=False):
    random, game = Random(seed), Game(seats, seed, rules)
    items = total(game.state)
    for _ in range(400):
        state = game.state
        assert total(state) == items
        assert min(map(min, (state.bank, *state.holdings))) >= 0
        assert state.left.isdisjoint(state.actors)
        if state.phase is Phase.OVER:
            break
        if leavers and random.random() < 0.04:
            game.leave(random.choice(state.in_play), resigned=random.random() < 0.5)
            continue
        views = {seat: game.view(seat) for seat in state.actors}
        view = views[state.actors[0]]
        listed = set(view.legal_moves)
        assert len(listed) == len(view.legal_moves) > 0
        for move in (
            *random.sample(view.legal_moves, min(8, len(listed))),
            *candidates(view, random, 6),
        ):
            assert accepts(view, move) == (move in listed), move
        for seat, view in views.items():
            game.play(seat, Curious(random).choose(view))
    else:
        pytest.fail("the game did not end")
    assert len({*state.valuations, *state.spares}) == seats + len(state.spares)
    assert set(state.valuations) <= set(VALUATIONS)
    assert all(narration.tell(state, event) for event in state.history)
    result = scoring.result(state)
    if "sharks" in rules.extensions:
        assert sum(result.balances) == 0
        assert len(result.payments) < seats
    return state


@pytest.mark.parametrize("extensions", COMBINATIONS, ids="+".join)
def test_games_end_conserve_items_and_accept_only_listed_moves(extensions):
    for seats in range(3, 7):
        state = play_checking(Rules(extensions), seats, f"{extensions}{seats}")
        assert len(state.spent) == 3 * seats


@pytest.mark.parametrize("seed", range(12))
def test_the_same_holds_under_house_rules(seed):
    seats = 3 + seed % 4
    state = play_checking(house_rules(Random(seed), seats), seats, seed)
    assert len(state.spent) == 3 * seats


@pytest.mark.slow
def test_the_same_holds_when_players_leave():
    rules = Rules(COMBINATIONS[-1], spare_cards=True)
    ends = [play_checking(rules, 3 + seed % 4, seed, leavers=True) for seed in range(40)]
    assert any(state.redrawn for state in ends)
    assert any(len(state.in_play) < 2 for state in ends)


@pytest.mark.parametrize("seats", [3, 6])
def test_every_bundle_is_listed_exactly_when_it_is_accepted(seats):
    random, game = Random(seats), Game(seats, 5, Rules(("insurance",)))
    while game.state.actors:
        views = {seat: game.view(seat) for seat in game.state.actors}
        view = views[game.state.actors[0]]
        if game.state.round == 2 and view.seat < 2:
            moves = candidates(view, random, len(every_bundle()))
            listed = set(view.legal_moves)
            assert {move for move in moves if accepts(view, move)} == listed
        for seat, view in views.items():
            game.play(seat, Curious(random).choose(view))


def meets(number, lot, seats):
    """The nine conditions of docs/rules.md for seat 0, written out one by one."""
    own, left, right, others = lot[0], lot[1], lot[seats - 1], lot[1:seats]
    return {
        1: own >= 2,
        2: own >= 1 and max(left, right) >= 2,
        3: own >= 2 and right >= 1,
        4: any(a >= 2 and b >= 2 for a, b in permutations(lot[:seats], 2)),
        5: max(others) >= 3,
        6: own >= 2 and left >= 1,
        7: own >= 3,
        8: max(others) >= 2 and own == 0,
        9: sum(count >= 1 for count in lot[:seats]) >= 3,
    }[number]


@pytest.mark.parametrize("seats", [3, 4, 6])
def test_the_deck_is_the_nine_conditions_each_sealed_and_open(seats):
    state = selling(seats)
    lots = [lot for lot in every_bundle() if state.holdings[0].covers(lot)]
    for card, lot in product(range(18), lots):
        assert (state.condition(card, 0).shortfall(lot) == 0) == meets(card // 2 + 1, lot, seats)
    assert [card.sealed for card in state.rules.deck] == [True, False] * 9


def test_a_set_of_bundles_holds_just_what_the_holdings_cover():
    """Listing and checking both rely on these sets, so they get an oracle of their own."""
    random = Random(0)
    every = [Items(*counts) for counts in product(range(6), repeat=7) if 1 <= sum(counts) <= 5]
    assert sorted(every_bundle()) == every
    for _ in range(100):
        held = Items(*(random.randrange(8) for _ in range(7)))
        listed = parts(held)
        assert sorted(listed) == [bundle for bundle in every if held.covers(bundle)]
        for bundle in random.sample(every, 20):
            assert bool(only(bundle) & within(held)) == (bundle in listed)
            before = within(held) & (only(bundle) - 1)
            assert bundle not in listed or before.bit_count() == listed.index(bundle)


@pytest.mark.parametrize("seats", [3, 6])
def test_the_closest_lots_are_those_with_the_least_shortfall(seats):
    """Listing and checking share these sets too, so they are compared with the plain count."""
    random = Random(seats)
    state = selling(seats)._replace(rules=house_rules(random, seats))
    for card in range(len(state.rules.deck)):
        condition = state.condition(card, random.randrange(seats))
        held = Items(*(random.randrange(3) for _ in range(6)), gold=1)
        gaps = {lot: condition.shortfall(lot) for lot in parts(held)}
        least = min(gaps.values())
        closest = sum(only(lot) for lot in gaps if gaps[lot] == least)
        assert condition.closest(within(held)) == (least, closest)
        assert condition.lots & within(held) == (0 if least else closest)
