"""Judges each decision of a finished game by what its player knew at the time.

`of_seat` makes the review that the screens, the web page and `carats review` show. `par` says what
the expert scores with the same cards, `progress` rates a person over their past games, and
`puzzles` serves mistakes to try again. A judgement sees only a `View`, so hindsight cannot sway it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import log1p, sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from carats import events as e
from carats import moves as m
from carats import strategies
from carats.client.reports import history
from carats.client.reports.analysis import Story, story_of
from carats.client.reports.history import PastGame
from carats.client.storage import game_notes
from carats.client.text import results
from carats.errors import CaratsError
from carats.extensions import ratings
from carats.game import Game
from carats.items import COLOURS, GOLD, NOTHING
from carats.messages import Message, Plural, joined, sentences
from carats.moves import Move
from carats.narration import player, signed
from carats.rules import HAND_SIZE
from carats.state import Phase, State
from carats.strategies import advice
from carats.strategies.advice import expected_change, expected_gain
from carats.strategies.networks import Row
from carats.transfers import transfers
from carats.view import View

# `python -m tests.tools.reviews` measures how well the figures in this block serve.
# By round, the least loss that is marked. A smaller one may be an error of the networks.
SURE_LOSS = (25, 20, 15)
_BLUFF_ALLOWANCE = (10, 3, 0)  # By round, the points that misleading the table may be worth.
# For each level of bots, its rating and the points that it typically loses in a decision.
LEVELS = {"easy": (1000, 13.3), "normal": (1400, 8.1), "hard": (1800, 1.2)}
_RATING_SPREAD = 300  # How far the rating of a single game typically strays.
_RATED_GAMES = 20
_PAR_BIDS = 600  # Par plays as many games as have about this many bids in all.


class JudgedMove(NamedTuple):
    """One move, as judged from the view that its player had."""

    view: View
    move: Move
    better: Move | None  # None if no move was clearly a point better.
    loss: int  # In expected points.
    is_marked: bool  # Whether it was surely a mistake.
    reason: Message
    expected: float  # The points that its exchange or its grid should bring, if it is made.
    place: int = 0  # In a review, the index of the move's event in the game's history.

    @property
    def sale(self) -> int:
        return self.view.state.sale_number


class Part(NamedTuple):
    """One of the parts into which a review splits a score, such as the luck of the bag."""

    name: str  # The same in every language, for programs.
    title: Message
    points: int


class Review(NamedTuple):
    """The judgement of one seat's play in one game."""

    seat: int
    decisions: tuple[JudgedMove, ...]  # In order, without the forced moves.
    score: int | None  # None, with no parts, if the game has no result.
    parts: tuple[Part, ...]  # They add up to the score.
    stop: Message | None  # Where and why the review stops, if that is before the end.
    notice: Message | None  # Which cards were redrawn, if any were.

    @property
    def lost(self) -> int:
        return sum(decision.loss for decision in self.decisions)

    @property
    def mistakes(self) -> list[JudgedMove]:
        return [decision for decision in self.decisions if decision.is_marked]


class Estimate(NamedTuple):
    """A figure that is within `error` of the truth about two times in three."""

    value: int
    error: int


class Progress(NamedTuple):
    rating: Estimate | None  # None until a game has been reviewed.
    lost: tuple[int, ...]  # The points lost in each recent game, oldest first.


class Puzzle(NamedTuple):
    mistake: JudgedMove  # `judge(mistake.view, answer)` grades an answer.
    game: PastGame | None  # None if a bot made the mistake.


_pars: dict[tuple[tuple[e.Event, ...], int], Estimate] = {}  # By a game's history and a seat.


# One decision


def judge(view: View, move: Move) -> JudgedMove:
    """Judge one of the view's legal moves against the best one. The hint never has a loss."""
    values, scores, hinted, prices = advice.appraise(view)
    # A close's value counts only the items. A poorer deal may be sound, if it keeps a secret.
    gains = {
        other: min(values[other] - values[move], scores[other] - scores[move]) for other in values
    }
    best, loss = max(gains, key=gains.__getitem__), round(max(gains.values()))
    expected = expected_gain(view, move, prices)
    if isinstance(move, m.Rate):  # The average grid has one colour in its true place.
        expected = ratings.BONUS + values[move] - fmean(values.values())
    if isinstance(move, m.Peek | m.Insure):
        loss = min(loss, round(-expected))  # At worst, its price is wasted.
    # The best move may be a bluff, which a hint never is. Doing as well as the hint is enough.
    if not loss or values[move] >= values[hinted]:
        reason = Message("No move was clearly better.")
        return JudgedMove(view, move, None, 0, False, reason, expected)
    sure, allowance = SURE_LOSS[view.state.round], _BLUFF_ALLOWANCE[view.state.round]
    is_marked, reason = loss >= sure, _reason(view, move, best, loss, prices)
    gap = expected_gain(view, best, prices) - expected
    if isinstance(move, m.Bid) and loss / 2 <= gap < loss * 3 / 4:  # The figures would not add up.
        reason = sentences(reason, Message("What a bid reveals and whom it helps count too."))
    kept, kept_by_best = (expected_change(view, each)[view.colour] for each in (move, best))
    belied = (kept_by_best - kept) * view.valuation
    is_bluff = type(move) is type(best) and isinstance(move, m.Offer | m.Bid) and belied > 0
    if is_bluff and allowance and loss < sure + allowance:
        is_marked = False
        reason = Message("This hid what {colour} is worth, at a fair price.", colour=view.colour)
    return JudgedMove(view, move, best, loss, is_marked, reason, expected)


def _reason(view: View, move: Move, best: Move, loss: int, prices: Row) -> Message:
    """Say in one sentence why the best move beats the one that was made."""
    own, other = expected_gain(view, move, prices), expected_gain(view, best, prices)
    is_unexplained = other - own < loss / 2  # The items' worth is not the main cause.
    match move, best:
        case _, m.Peek(seat):
            colour = view.state.colours[seat]
            return Message("Knowing what {colour} is worth should repay the fee.", colour=colour)
        case _, m.Insure():
            return Message("That insurance card was likely to save more than it costs.")
        case m.Peek() | m.Insure(), _:
            return Message("This was unlikely to repay the {n} points it cost.", n=round(-own))
        case m.Rate(), _:
            return Message("The other ranking was likely to have more colours in their places.")
        case m.Bid(), _ if is_unexplained:
            return Message("The other bid had better odds of a good swap, or told the table less.")
        case m.Offer(), _ if is_unexplained:
            return Message("The other offer was likely to sell better, or to tell the table less.")
        case _ if is_unexplained:
            return Message("The other choice made better use of the insurance card.")
    changes = zip(expected_change(view, best), expected_change(view, move), prices, strict=True)
    gaps = [(more - less) * price for more, less, price in changes]
    colour = max(COLOURS, key=gaps.__getitem__)
    facts = {"colour": colour, "worth": signed(prices[colour])}
    cause = Message("{colour} looked like {worth} each", **facts)
    if colour is GOLD or colour in view.known:
        cause = Message("{colour} was known to be {worth} each", **facts)
    if isinstance(move, m.Offer):
        figures = {"cause": cause, "own": signed(-own), "other": signed(-other)}
        return Message(
            "Since {cause}, the lot played was worth {own} to keep, the other {other}.", **figures
        )
    figures = {"cause": cause, "own": signed(own), "other": signed(other)}
    if isinstance(move, m.Bid):
        return Message(
            "Since {cause}, the bid played stood to bring {own}, the other {other}.", **figures
        )
    return Message(
        "Since {cause}, the move played stood to bring {own}, the other {other}.", **figures
    )


def move_words(view: View, move: Move) -> Message:
    """Describe a move in a few words, such as "bid 2 red"."""
    state = view.state
    match move:
        case m.Offer(card, lot):
            needs = state.condition(card, view.seat).message
            return Message("put up {lot} (card: {card})", lot=lot, card=needs)
        case m.Bid(items):
            return Message("bid {items}", items=items)
        case m.Accept(seat):
            bid = dict(state.turn.bids)[seat]
            return Message("take {bid} from {who}", bid=bid, who=player(state, seat))
        case m.SellToBank():
            return Message("sell to the bank")
        case m.Peek(seat):
            return Message("peek at {colour}", colour=state.colours[seat])
        case m.Insure(size):
            return Message("buy the size {size} insurance card", size=size)
        case m.Claim(gems):
            return Message("shed {gems}", gems=gems)
        case m.Rate(grid):
            return Message("rate {grid}", grid=joined(" > ", grid))
    if state.phase is Phase.CLAIM or state.turn.option is None:
        return Message("keep the insurance card")
    if isinstance(move, m.Decline):
        return Message("decline to {option}", option=state.turn.option)
    return state.turn.option.message


# One game


def is_over(story: Story) -> bool:
    """Whether nobody can make another decision in this game, so that a review helps no player."""
    state, referee = story.state, story.report.referee
    is_decided = state.phase in (Phase.SHOW, Phase.REDRAW, Phase.OVER)
    are_cards_out = all(story.dealt[seat] is not None for seat in state.in_play)
    return is_decided or are_cards_out or referee.wants_seeds or referee.status.is_final


def own_seat(story: Story) -> int | None:
    """Return the seat that was played from this home, if one was."""
    referee = story.report.referee
    notes = game_notes.read(referee.table.hex())
    return next((n for n, who in enumerate(referee.seated) if notes and who.key == notes.key), None)


def of_seat(story: Story, seat: int) -> Review:
    """Review one seat's game. One that may still go on gets no judgement, and `stop` says so."""
    state, result = story.state, story.report.result
    judged: dict[int, JudgedMove] = {}  # By the place of the move's event in the history.
    stop = None
    if result is None:
        stop = Message("The sound part of the log stops in sale {n}.", n=max(1, state.sale_number))
    if not is_over(story):
        wait = Message("The game may still go on, so no move is judged until it is over.")
        return Review(seat, (), None, (), sentences(stop, wait), None)
    given = story.report.referee.handovers.of_seat(seat)
    for place, move in _moves_of(seat, state).items():
        waits = [(n, s) for n, s in story.waits if seat in s.actors and len(s.history) <= place]
        if not waits:
            break
        step, then = waits[-1]
        view, sale = story.view(then, seat), then.sale_number
        if given and step >= given[0].step:
            stop = Message("The review stops in sale {n}: the seat was handed over.", n=sale)
            break
        if view is None or _lacks_a_card(story, view):
            stop = Message(
                "The review stops in sale {n}: the log lacks a card this seat saw.", n=sale
            )
            break
        judged[place] = judge(view, move)._replace(place=place)
    decisions = tuple(each for each in judged.values() if len(each.view.legal_moves) > 1)
    score = result.scores[seat] if result else None
    parts = () if score is None else _parts(story, seat, judged, score)
    return Review(seat, decisions, score, parts, stop, results.redraw_notice(state))


def _lacks_a_card(story: Story, view: View) -> bool:
    """Whether a card of the seat's hand, or one that it had peeked at, never came out."""
    peeked = {target for who, target in view.state.peeks if who == view.seat}
    return len(story.hands[view.seat]) < HAND_SIZE or peeked != view.peeked.keys()


def _moves_of(seat: int, state: State) -> dict[int, Move]:
    """Return the moves that a seat has made, each by the place of its event in the history."""
    own = {n: each for n, each in enumerate(state.history) if getattr(each, "seat", None) == seat}
    return {place: move for place, event in own.items() if (move := _move_in(event))}


def _move_in(event: e.Event) -> Move | None:
    """Return the move that an event tells of, if it tells of one."""
    match event:
        case e.OptionDecided(taken=taken):
            return m.TakeOption() if taken else m.Decline()
        case e.Insured(_, size):
            return m.Insure(size)
        case e.Peeked(_, target):
            return m.Peek(target)
        case e.LotOffered(_, card, lot):
            return m.Offer(card, lot)
        case e.BidMade(_, items):
            return m.Bid(items)
        case e.Swapped(_, buyer):
            return m.Accept(buyer)
        case e.SoldToBank():
            return m.SellToBank()
        case e.ClaimDecided(shed=shed):
            return m.Decline() if shed == NOTHING else m.Claim(shed)
        case e.Rated(_, grid):
            return m.Rate(grid)
    return None


def _parts(story: Story, seat: int, judged: dict[int, JudgedMove], score: int) -> tuple[Part, ...]:
    """Split a score into the start, the decisions, the true values and the bag."""
    truth = [story.prices.get(colour, 0) for colour in COLOURS]
    expected = bag = unjudged = 0.0
    latest, moves = None, _moves_of(seat, story.state)
    for place, event in enumerate(story.state.history):
        if place in moves:
            latest = judged.get(place)
        gains = [side.change.worth(truth) for side in transfers(event) if side.seat == seat]
        if isinstance(event, e.Rated) and event.seat == seat:
            gains = [ratings.bonus(story.state, seat)]
        if gains and latest is None:
            unjudged += gains[0]
        elif gains and latest:
            expected += latest.expected
            if isinstance(event, e.SoldToBank):
                bag += gains[0] - expected_gain(latest.view, latest.move, truth)
    start = round(story.start.holdings[seat].worth(truth))
    values = score - start - round(expected) - round(bag) - round(unjudged)
    luck = Message("luck of the true values")
    if story.state.redrawn:
        luck = Message("luck of the values, true or redrawn")
    parts = (
        Part("start", Message("at the start"), start),
        Part("decisions", Message("expected from the decisions"), round(expected)),
        Part("values", luck, values),
        Part("bag", Message("luck of the bag"), round(bag)),
    )
    rest = Part("unreviewed", Message("not reviewed"), round(unjudged))
    return (*parts, rest) if unjudged else parts


def par(story: Story, seat: int) -> Estimate | None:
    """Return the expert's mean score with this seat's cards and turn, if the game has a result.

    Each opponent is played by the level of bot that is nearest to its own play. This takes seconds,
    so a screen calls it on a thread.
    """
    state = story.state
    if story.report.result is None:
        return None
    if known := _pars.get((state.history, seat)):
        return known
    names = [_stand_in(of_seat(story, each)) if each != seat else "expert" for each in state.seats]
    dealt = {each: card for each, card in enumerate(story.dealt) if card is not None}
    scores, seats = [], len(names)
    for seed in range(_PAR_BIDS // (3 * seats * (seats - 1))):
        game = Game.arrange(
            seats, seed, state.rules, seller=state.first_seller, valuations=dealt, hands=story.hands
        )
        bots = [strategies.make(name, f"{seed} {n}") for n, name in enumerate(names)]
        scores.append(game.play_out(bots).scores[seat])
    found = Estimate(round(fmean(scores)), round(stdev(scores) / sqrt(len(scores))))
    return _pars.setdefault((state.history, seat), found)


def _stand_in(review: Review) -> str:
    """Return the strategy of the level whose rating is nearest to that of the reviewed play."""
    shown = rating_of(review.lost, len(review.decisions))
    return strategies.LEVELS[min(LEVELS, key=lambda level: abs(LEVELS[level][0] - shown))][0]


# Many games


def rating_of(lost: int, decisions: int) -> float:
    """Return the rating that one game's play deserves, on a line through the levels of the bots."""
    loss, (rating, usual) = lost / max(1, decisions), LEVELS["normal"]
    other_rating, other_loss = LEVELS["easy" if loss > usual else "hard"]
    way = (log1p(loss) - log1p(usual)) / (log1p(other_loss) - log1p(usual))
    return rating + way * (other_rating - rating)


def progress(games: Sequence[PastGame]) -> Progress:
    """Rate a person by their latest games, which come newest first. Each is reviewed only once."""
    tallies = history.remembered(_counted_own_games(games)[:_RATED_GAMES], _loss_and_decision_count)
    tallies = [(lost, decisions) for lost, decisions in reversed(tallies) if decisions]
    if not tallies:
        return Progress(None, ())
    each = [rating_of(*tally) for tally in tallies]
    mean = fmean(each)
    # The usual spread counts as one more game, since a few games may agree by chance.
    variance = (_RATING_SPREAD**2 + sum((one - mean) ** 2 for one in each)) / len(each)
    rating = Estimate(round(mean), round(sqrt(variance / len(each))))
    return Progress(rating, tuple(lost for lost, _ in tallies))


def puzzles(games: Sequence[PastGame], seed: int) -> Iterator[Puzzle]:
    """Yield a person's mistakes, from the latest game back, and then those of bots without end."""
    random = Random(seed)
    for past in _counted_own_games(games):
        mistakes = review.mistakes if (review := _review_past_game(past)) else []
        yield from (Puzzle(each, past) for each in random.sample(mistakes, len(mistakes)))
    while True:
        game = Game(4, random.getrandbits(64))
        bots = [strategies.make("amateur", random.getrandbits(64)) for _ in game.state.seats]
        while game.actors:
            view = game.view(seat := game.actors[0])
            game.play(seat, move := bots[seat].choose(view))
            if view.state.round and (decision := judge(view, move)).is_marked:
                yield Puzzle(decision, None)
                break


def _counted_own_games(games: Sequence[PastGame]) -> list[PastGame]:
    return [game for game in games if game.you and game.summary.counts]


def _review_past_game(game: PastGame) -> Review | None:
    with suppress(CaratsError):
        if game.you and (story := story_of(game.report())):
            return of_seat(story, game.summary.keys.index(game.you.key))
    return None


def _loss_and_decision_count(game: PastGame) -> tuple[int, int]:
    review = _review_past_game(game)
    return (review.lost, len(review.decisions)) if review else (0, 0)


# In words


def summary(review: Review) -> Message:
    """Sum up a review in a sentence."""
    return Plural(
        "{count} clear mistake. Expected points lost, in all: about {lost}.",
        "{count} clear mistakes. Expected points lost, in all: about {lost}.",
        len(review.mistakes),
        lost=review.lost,
    )


def parts_words(review: Review) -> Message:
    """Spell out the sum that makes the score."""
    parts = (joined(" ", [signed(part.points), part.title]) for part in review.parts)
    return Message("{score} = {parts}.", score=review.score, parts=joined(", ", parts))


def par_words(par: Estimate) -> Message:
    return Message(
        "Par: the expert scores about {par} with these cards, give or take {error}.",
        par=par.value,
        error=par.error,
    )


def verdict(decision: JudgedMove) -> Message:
    """Say what was better than a move, by how much, and why."""
    if decision.better is None:
        return decision.reason
    facts = {"move": move_words(decision.view, decision.better), "loss": decision.loss}
    better = Message("Perhaps better, by about {loss}: {move}.", **facts)
    if decision.is_marked:
        better = Message("Better, by about {loss}: {move}.", **facts)
    return sentences(better, decision.reason)


def mistake_words(decision: JudgedMove) -> Message:
    """Tell a move, and then the verdict on it."""
    made = Message("Played: {move}.", move=move_words(decision.view, decision.move))
    return sentences(made, verdict(decision))
