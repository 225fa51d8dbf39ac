import pytest

from carats import scoring, turn
from carats.client.reports import analysis
from carats.client.reports.analysis import Story, story_of, worth
from carats.items import GEMS, Items
from carats.moves import Accept, Bid, Offer, SellToBank
from carats.protocol.audit import Report, Verdict
from carats.protocol.table.referee import Referee
from carats.rules import Rules
from carats.state import State
from tests.support import logged_games

ADA, BO, CY = range(3)
TWO_OWN_SEALED, TWO_OWN_OPEN, THREE_OWN_SEALED = 0, 1, 12


def always_first(_):
    return 0


@pytest.fixture(scope="module")
def small():
    """Red is +20, blue -15 and green +5, so everyone starts on 5 x 10 + 50 = 100."""
    start = State.new(Rules(), ("Ada", "Bo", "Cy"), GEMS[:3])
    state = turn.toss(start, always_first)
    for seat, move in [
        (ADA, Offer(TWO_OWN_SEALED, Items(red=3))),  # 60
        (BO, Bid(Items(green=2, gold=1))),  # 20
        (CY, Bid(Items(blue=2))),  # -30
        (ADA, Accept(CY)),
        (BO, Offer(TWO_OWN_OPEN, Items(blue=2))),  # -30
        (CY, Bid(Items(red=1))),  # 20
        (ADA, Bid(Items(blue=4))),  # -60
        (BO, Accept(ADA)),
        (CY, Offer(THREE_OWN_SEALED, Items(green=3))),  # 15
        (ADA, Bid(Items(gold=1))),  # 10
        (BO, Bid(Items(blue=1))),  # -15
        (CY, SellToBank()),  # Pays 40, and draws 3 red: 60.
    ]:
        state = turn.play(state, seat, move)
    state = turn.leave(turn.toss(state, always_first), {BO: -15, CY: 5})
    state = turn.show(state, {ADA: 20})
    report = Report(Verdict.FAIR, Referee(b""), state, scoring.result(state), (), ())
    return Story(report, state, (20, -15, 5), hands=(), chat=())


def test_wealth_sale_by_sale(small):
    assert analysis.wealth_lines(small) == [
        [100, 10, 40, 40, 40],
        [100, 100, 70, 70, 70],
        [100, 190, 190, 195, 195],
    ]


def test_bluffs_leave_out_the_gems_that_the_card_demanded(small):
    bluffs = [(b.sale.number, b.seat, b.gems, b.cost) for b in analysis.bluffs(small)]
    assert bluffs == [(1, ADA, -1, 20), (2, BO, 2, 30)]


@pytest.mark.parametrize("name", [*logged_games.FINISHED, "a foul after the end"])
def test_wealth_comes_to_the_score(name):
    story = story_of(logged_games.report(name))
    result = story.report.result
    for seat, line in enumerate(analysis.wealth_lines(story)):
        assert line[-1] + result.bonuses[seat] == result.scores[seat]
    assert story.moments[-1].table.bank == story.state.bank


def test_the_secrets_are_those_that_the_seats_held():
    story = story_of(logged_games.report("six seats and every extension"))
    assert story.dealt == story.state.valuations
    for seat, hand in enumerate(story.hands):
        played = [sale.offer.card for sale in analysis.sales(story) if sale.seller == seat]
        assert sorted(hand) == sorted(played)


def test_a_secret_valuation_is_never_guessed():
    story = story_of(logged_games.report("in mid-sale"))
    assert analysis.wealth_lines(story) is None
    assert worth(Items(red=1, gold=2), story.prices) is None
    assert worth(Items(gold=2), story.prices) == 20


def test_the_bid_of_a_seat_that_left_is_withdrawn(small):
    sale = analysis.sales(small)[0]
    offer, bo, cy, close = sale.events
    gone = sale._replace(events=(offer, bo, cy, small.state.history[-3], close))
    assert gone.withdrawn == {BO}
