"""The review of a game: its judgements, its sums, its limits, and what is built on it."""

import json
from itertools import islice
from random import Random

import pytest

from carats import Accept, Bid, Game, Items, Offer, Rules, SellToBank
from carats.client.reports import review
from carats.client.reports.analysis import story_of
from carats.client.reports.history import History
from carats.client.reports.html.markup import Html
from carats.client.reports.html.page import render
from carats.client.storage import folders, game_notes
from carats.rules import EXTENSIONS
from carats.strategies import advice, make
from carats.strategies.evaluation import Outlook
from tests.support import logged_games
from tests.support.stories import played_out, with_other_secrets
from tests.support.table import Table, audit_bytes


class Recorded:
    """A bot that keeps each view and move."""

    def __init__(self, name, seed):
        self.bot, self.seen = make(name, seed), []

    def choose(self, view):
        self.seen.append((view, self.bot.choose(view)))
        return self.seen[-1][1]


@pytest.fixture(scope="module")
def mixed():
    bots = [Recorded(name, 1) for name in ("novice", "expert", "random", "steady")]
    return played_out(Game(4, 5, Rules(EXTENSIONS)), bots), bots


def sale_of_two_red(red, round=0):
    game = Game.arrange(3, 1, round=round, valuations=[red, 15], hands=[[0]])
    game.play(0, Offer(0, Items(red=2)))
    return game


def test_a_decision_is_judged_by_what_was_known_and_the_reason_says_so():
    game = sale_of_two_red(20, round=2)
    game.play(1, Bid(Items(red=5)))
    game.play(2, Bid(Items(gold=1)))
    poor, best = (review.judge(game.view(0), Accept(seat)) for seat in (2, 1))
    assert (poor.better, poor.is_marked, poor.expected) == (Accept(1), True, -30)
    assert str(review.verdict(poor)) == (
        f"Better, by about {poor.loss}: take 5 red from Blue. "
        "Since red was known to be +20 each, the move played stood to bring -30, the other +60."
    )
    assert (best.better, best.loss, best.is_marked) == (None, 0, False)


def test_a_bluff_at_a_fair_price_is_not_marked_but_a_ruinous_one_is():
    view = sale_of_two_red(-10).view(1)
    judged = [review.judge(view, move) for move in view.legal_moves if move.items.blue]
    spared = [each for each in judged if each.loss >= review.SURE_LOSS[0] and not each.is_marked]
    assert spared and all("hid what blue is worth" in str(each.reason) for each in spared)
    assert max(judged, key=lambda each: each.loss).is_marked


@pytest.mark.parametrize("noise", [0, 100])
def test_the_hint_loses_nothing_whatever_the_network_thinks(mixed, monkeypatch, noise):
    """Noise in the scores stands for other weights, which may favour bluffs far more."""
    trained = Outlook.scores

    def scores(outlook):
        random = Random(len(outlook.state.history))
        return {move: score + noise * random.random() for move, score in trained(outlook).items()}

    monkeypatch.setattr(Outlook, "scores", scores)
    views = [view for bot in mixed[1] for view, _ in bot.seen]
    assert len(views) > 60
    for view in views:
        judged = review.judge(view, advice.hint(view).move)
        assert (judged.is_marked, judged.loss, judged.better) == (False, 0, None)


def test_each_decision_has_the_view_and_the_move_that_its_player_had(mixed):
    story, bots = mixed
    for seat, bot in enumerate(bots):
        free = [(view, move) for view, move in bot.seen if len(view.legal_moves) > 1]
        assert [each[:2] for each in review.of_seat(story, seat).decisions] == free


def test_a_card_that_the_player_could_not_know_changes_no_judgement(mixed):
    story, _ = mixed
    other = with_other_secrets(story, 0, Random(1))
    assert other.dealt != story.dealt and review.of_seat(story, 0).mistakes
    assert review.of_seat(other, 0).decisions == review.of_seat(story, 0).decisions


def test_the_expert_loses_fewer_points_and_is_rated_higher_than_the_novice():
    """Over several games, since the rating of a single one strays by about 350."""
    names = ("novice", "expert", "random", "steady")
    stories = [played_out(Game(4, seed), [Recorded(n, seed) for n in names]) for seed in range(12)]
    ratings = []
    for seat in (0, 1):
        reviews = [review.of_seat(story, seat) for story in stories]
        lost, decisions = sum(r.lost for r in reviews), sum(len(r.decisions) for r in reviews)
        ratings.append(review.rating_of(lost, decisions))
    assert ratings[0] < review.LEVELS["normal"][0] < ratings[1]
    for rating, loss in review.LEVELS.values():
        assert review.rating_of(loss * 10, 10) == pytest.approx(rating)


def test_the_luck_of_the_bag_is_the_draw_less_the_average_draw():
    class Banker(Recorded):
        def choose(self, view):
            is_first = view.state.round == 0 and SellToBank() in view.legal_moves
            bids = [move for move in view.legal_moves if isinstance(move, Accept)]
            return SellToBank() if is_first else bids[0] if bids else view.legal_moves[0]

    story = played_out(Game(3, 2), [Banker("random", 0) for _ in range(3)])
    seat, truth = story.state.first_seller, story.prices
    sold = next(m.event for m in story.moments if hasattr(m.event, "drawn"))
    bag = story.start.bank.plus(sold.lot).plus(Items(gold=sold.fee)).each()
    luck = sum(map(truth.get, sold.drawn.each())) - sold.lot.size * sum(map(truth.get, bag)) / len(
        bag
    )
    parts = {part.name: part.points for part in review.of_seat(story, seat).parts}
    assert parts["bag"] == round(luck) != 0
    assert parts["start"] == 5 * sum(truth.values())


@pytest.mark.parametrize("name", logged_games.LOGS)
def test_any_log_is_reviewed_as_far_as_it_is_sound(name):
    report = logged_games.report(name)
    story = story_of(report)
    for seat in story.state.seats[:3] if story else ():
        own = review.of_seat(story, seat)
        assert all(each.move in each.view.legal_moves for each in own.decisions)
        if report.result:
            assert sum(part.points for part in own.parts) == own.score == report.result.scores[seat]
        else:
            assert (own.score, own.parts) == (None, ()) and "stops in sale" in str(own.stop)


def test_a_game_that_can_go_on_is_not_judged_even_for_a_seat_whose_cards_are_out(carats, saved):
    table = Table(4, seed=4).run(until=logged_games.in_midday_sale)
    table.seats[1].resign()
    table.run(until=lambda table: table.watcher.state.round == 2)
    log = logged_games.log(table)
    story = story_of(audit_bytes(log))
    assert story.dealt[1] is not None and len(story.hands[1]) == 3
    told = json.loads(carats("review", saved(log), "--seat", "Bo", "--json").out)
    assert (told["decisions"], told["par"]) == ([], None) and "may still go on" in told["stop"]
    for text in (carats("replay", saved(log)).out, render(story.report)):
        assert "etter, by" not in text


def test_a_redrawn_card_is_not_called_true():
    own = review.of_seat(story_of(logged_games.report("a dropped seat")), 0)
    assert "redrawn" in str(own.notice) and "true or redrawn" in str(review.parts_words(own))


@pytest.mark.slow
def test_the_command_the_replay_and_the_page_tell_the_same_mistakes(carats, saved):
    path, report = saved(logged_games.log(logged_games.fair())), logged_games.report("three seats")
    told = json.loads(carats("review", path, "--seat", "cy", "--json").out)
    assert sum(part["points"] for part in told["parts"]) == told["score"] == report.result.scores[2]
    assert told["par"] > told["score"]
    marked = [each for each in told["decisions"] if each["marked"]]
    texts = [carats(command, path, "--seat", "cy").out for command in ("review", "replay")]
    for text in (*texts, Html(render(report)).as_read):
        assert marked and all(f"{each['better']}. {each['reason']}" in text for each in marked)


def test_past_games_give_a_rating_once_and_then_puzzles(monkeypatch):
    folders.write_whole(folders.logs() / "a.carats", logged_games.log(logged_games.fair()))
    games = History("Ada").games
    own = review.of_seat(story_of(logged_games.report("three seats")), 0)
    *mine, of_a_bot = islice(review.puzzles(games, 1), len(own.mistakes) + 1)
    assert {each.mistake.place for each in mine} == {each.place for each in own.mistakes}
    assert of_a_bot.game is None and of_a_bot.mistake.is_marked
    first = review.progress(games)
    assert first.lost == (own.lost,) and first.rating.error > 100
    monkeypatch.delattr(review, "of_seat")  # The second answer must come from the cache.
    assert review.progress(games) == first
    assert review.progress([]) == (None, ())


@pytest.mark.slow
def test_the_page_has_the_par_of_the_seat_that_was_played_here():
    report = logged_games.report("three seats")
    assert "expert's average" not in Html(render(report)).as_read
    notes = game_notes.GameNotes(report.referee.seated[1].key, None, "a log", ())
    game_notes.write(report.referee.table, notes)
    text, par = Html(render(report)).as_read, review.par(story_of(report), 1)
    assert text.count("expert's average") == text.count(f"{par.value} ±{par.error}: ") == 1
