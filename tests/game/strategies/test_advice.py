from dataclasses import replace
from itertools import permutations
from math import prod
from random import Random

import pytest

from carats import Colour, Game, IllegalMove, Phase, Rules
from carats.items import VALUATIONS
from carats.rules import EXTENSIONS
from carats.strategies import BUILT_IN, deck_odds
from carats.strategies.advice import beliefs, hint
from carats.strategies.outlook import Outlook
from carats.strategies.reading import read
from carats.strategies.traders import READER
from tests.game.strategies.games import EVERYTHING, first_view, positions

HARSH = Rules.from_data(
    {
        "extensions": list(EXTENSIONS),
        "peek_fee": 0,
        "bank_fee": [0, 30, 0],
        "deck": [
            {"needs": needs, "bids": bids}
            for needs in ("5 own", "5 left", "1 any + no own", "3 any + 2 any", "1 right")
            for bids in ("open", "sealed") * 2
        ],
    }
)


def mean(odds):
    return sum(value * chance for value, chance in odds.items())


@pytest.mark.parametrize("rules", [Rules(), EVERYTHING, HARSH], ids=["base", "all", "harsh"])
@pytest.mark.parametrize(("seats", "leavers"), [(3, 2), (4, 0), (5, 3), (6, 1)])
def test_advice_is_sound_in_every_position(rules, seats, leavers):
    for step, game in enumerate(positions(rules, seats, seats, leavers=leavers)):
        state, view = game.state, game.view(step % seats)
        table = read(state).table
        assert (table.holdings, table.bank) == (state.holdings, state.bank)
        odds = beliefs(view)
        assert tuple(odds) == state.colours
        for colour, row in odds.items():
            possible = [view.known[colour]] if colour in view.known else view.unseen
            assert [value for value, chance in row.items() if chance] == possible
            assert sum(row.values()) == pytest.approx(1)
        for view in map(game.view, state.actors):
            move, reason = hint(view)
            assert move in view.legal_moves
            assert reason[0].isupper() and reason.index(".") == len(reason) - 1


def test_there_is_no_hint_out_of_turn():
    view = first_view()
    with pytest.raises(IllegalMove, match="not your move"):
        hint(replace(view, seat=(view.seat + 1) % 4))


def test_deck_odds_agree_with_counting_every_deal():
    random = Random(1)
    weights = [[random.random() ** 4 for _ in VALUATIONS] for _ in range(3)]
    weights[1][5] = 0
    deals = {
        deal: prod(row[index] for row, index in zip(weights, deal, strict=True))
        for deal in permutations(range(len(VALUATIONS)), 3)
    }
    total = sum(deals.values())
    for card in range(3):
        values, places = [0] * len(VALUATIONS), [0] * 3
        for deal, weight in deals.items():
            values[deal[card]] += weight / total
            places[sorted(deal, reverse=True).index(deal[card])] += weight / total
        assert deck_odds.by_valuation(weights)[card] == pytest.approx(values)
        assert deck_odds.by_place(weights)[card] == pytest.approx(places)


def final_errors(opponent):
    """Square errors in the hidden colours: the expert's, the reader's, and a blind guess's."""
    wary = trusting = blind = 0
    for seed in range(8):
        game = Game(4, seed, Rules(extensions=("ratings",)))
        bots = [BUILT_IN[opponent](Random(seat)) for seat in range(4)]
        while game.state.phase is not Phase.GRIDS:
            for seat in game.state.actors:
                game.play(seat, bots[seat].choose(game.view(seat)))
        view = game.view(0)
        for colour, odds in beliefs(view).items():
            if colour not in view.known:
                truth = game.view(colour).valuation
                wary += (mean(odds) - truth) ** 2
                trusting += (Outlook(view, READER).values[colour] - truth) ** 2
                blind += truth**2
    return wary, trusting, blind


@pytest.mark.parametrize("opponent", ["steady", "reader"])
def test_beliefs_about_sincere_players_end_near_the_truth(opponent):
    wary, _, blind = final_errors(opponent)
    assert wary < blind / 2


def test_bluffs_mislead_the_expert_less_than_the_reader():
    wary, trusting, _ = final_errors("bluffer")
    assert wary < 0.75 * trusting


def test_a_dropped_seats_offers_say_nothing_of_the_card_that_replaces_its_own():
    game = next(game for game in positions(Rules(), 3, 1, "steady") if game.state.round == 1)
    assert max(beliefs(game.view(0))[Colour.BLUE].values()) > 0.12
    game.leave(1, resigned=False)
    assert max(beliefs(game.view(0))[Colour.BLUE].values()) < 0.1
