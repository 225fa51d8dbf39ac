"""A whole game in one process, with seeded chance and no cryptography. See docs/bots.md."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from operator import index
from random import Random
from typing import Self, TypeVar

from carats import dealing, legal, scoring, turn
from carats.dealing import Beliefs, Seed
from carats.errors import IllegalMove
from carats.items import GEMS, Items
from carats.messages import Message
from carats.moves import Accept, Bid, Claim, Insure, Move, Offer, Peek
from carats.rules import Rules, read_extensions
from carats.scoring import Result
from carats.state import TOSSES, Phase, State, replaced, without
from carats.view import Bot, View

T = TypeVar("T")
BySeat = Mapping[int, T] | Sequence[T]


class Game:
    """A game that knows every card and makes every toss, so it waits for a decision or is over."""

    actors: tuple[int, ...]  # The seats that have yet to move: several while choices are sealed.
    _state: State
    _sealed: dict[int, Move]

    def __init__(self, seats: int, seed: Seed = None, rules: Rules | None = None) -> None:
        state, random = _new_state(seats, rules), dealing.seeded(seed)
        self._start(state, dealing.shuffled(state, random), random)

    @classmethod
    def sample(cls, view: View, seed: Seed = None, *, beliefs: Beliefs | None = None) -> Self:
        """Make a game in which the view's seat sees just this view, and deal all else afresh.

        Valuations are dealt evenly, or in proportion to `beliefs`, such as `advice.beliefs(view)`.
        """
        game, random = cls.__new__(cls), dealing.seeded(seed)
        game._start(view.state, dealing.fitting(view, random, beliefs), random)
        if view.sealed is not None:
            game.play(view.seat, view.sealed)
        return game

    @classmethod
    def arrange(
        cls,
        seats: int,
        seed: Seed = None,
        rules: Rules | None = None,
        *,
        round: int = 0,
        seller: int = 0,
        valuations: BySeat[int] = (),
        hands: BySeat[Sequence[int]] = (),
        holdings: BySeat[Items] = (),
    ) -> Self:
        """Make a game in which `seller` opens `round`. What is not given, by seat, is dealt."""
        game, random = cls.__new__(cls), dealing.seeded(seed)
        seller, round = index(seller), index(round)
        state = _new_state(seats, rules)._replace(first_seller=seller, round=round)
        given = _as_mapping(valuations), _as_mapping(hands), _as_mapping(holdings)
        state, deal = dealing.arranged(state, *given, random)
        game._start(turn.begin_round(state, round), deal, random)
        return game

    def _start(self, state: State, deal: dealing.Deal, random: Random) -> None:
        self._valuations, self._hands = deal
        self._random, self._seats = random, tuple(state.seats)
        self._advance(state)

    @property
    def state(self) -> State:
        """What the whole table has seen, which leaves out sealed choices until all are in."""
        return self._state

    @property
    def is_over(self) -> bool:
        return self._state.phase is Phase.OVER

    @property
    def result(self) -> Result:
        """The final result; or before the end, what it would be if every card were turned up."""
        return scoring.result(turn.show(self._state, {s: self._valuations[s] for s in self._seats}))

    @property
    def scores(self) -> tuple[int, ...]:
        return self.result.scores

    def view(self, seat: int) -> View:
        state, valuations = self._state, self._valuations
        if seat not in self._seats:
            raise dealing.no_such_seat(state, seat)
        seat = index(seat)
        peeked = {}
        for who, target in state.peeks:
            if who == seat:
                peeked[target] = valuations[target]
        return View(
            state, seat, valuations[seat], self._hands[seat], peeked, self._sealed.get(seat)
        )

    def play(self, seat: int, move: Move) -> None:
        """Make one actor's move, or raise `IllegalMove` and change nothing."""
        state = self._state
        if seat not in self.actors:
            raise IllegalMove(
                Message("it is not your move") if state.actors else Message("the game is over")
            )
        if not isinstance(move, Bid) or type(sum(move.items, seat)) is not int:
            seat, move = index(seat), _with_plain_numbers(move)
        if len(state.actors) > 1:
            self._seal(seat, move)
        elif isinstance(move, Offer):
            hand = self._hands[seat]
            self._advance(turn.play(state, seat, move, legal.shown_with(state, hand, move)))
            self._hands = replaced(self._hands, seat, without(hand, move.card))
        else:
            self._advance(turn.play(state, seat, move))

    def play_out(self, bots: Sequence[Bot]) -> Result:
        """Have a bot for each seat finish the game, and tell those that have `on_result`."""
        if len(bots) != len(self._seats):
            raise ValueError(f"give a bot for each of {len(self._seats)} seats, not {len(bots)}")
        while self.actors:
            seat = self.actors[0]
            self.play(seat, bots[seat].choose(self.view(seat)))
        result = self.result
        for seat, bot in enumerate(bots):
            if on_result := getattr(bot, "on_result", None):
                on_result(self.view(seat), result)
        return result

    def leave(self, seat: int, *, resigned: bool) -> None:
        """Take a seat out of play, as at a network table. Sealed choices are asked for again."""
        seat = index(seat)
        self._advance(turn.leave(self._state, {seat: self._valuations[seat] if resigned else None}))

    def copy(self) -> Self:
        """Return an independent game with the same cards, and the same tosses to come."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _random=copy(self._random), _sealed=dict(self._sealed))
        return twin

    __copy__ = copy

    def _seal(self, seat: int, move: Move) -> None:
        """Check one of several simultaneous choices and keep it back, until all are in."""
        state, sealed = self._state, self._sealed
        if isinstance(move, Bid) and state.phase in legal.BIDDING:
            legal.check_bid(state, seat, move.items)  # Far quicker than trying the move.
        else:
            turn.play(state, seat, move)
        sealed[seat] = move
        self.actors = without(self.actors, seat)
        if self.actors:
            return
        bids = [(s, bid.items) for s in state.actors if isinstance(bid := sealed[s], Bid)]
        if bids:
            state = turn.open_sealed_bids(state, tuple(bids))
        else:
            for actor in state.actors:
                state = turn.play(state, actor, sealed[actor])
        self._advance(state)

    def _advance(self, state: State) -> None:
        """Go on from `state`, through tosses and secret cards, to the next decision or the end."""
        while not (actors := state.actors) and state.phase is not Phase.OVER:
            if state.phase in TOSSES:
                state = turn.toss(state, self._random.randrange)
            elif state.phase is Phase.SPARE:
                state = turn.turn_spare(state, self._valuations[len(state.seats) + state.round])
            elif state.phase is Phase.PEEK:
                state = turn.answer_peek(state)
            else:
                seen = [target for who, target in state.peeks if who not in state.left]
                state = turn.show(state, {s: self._valuations[s] for s in (*state.in_play, *seen)})
        self._state, self.actors, self._sealed = state, actors, {}


def _with_plain_numbers(move: Move) -> Move:
    """Return the move in Python's own integers, as numpy's small ones would overflow a score."""
    match move:
        case Offer():
            is_plain = type(sum(move.lot, move.card)) is int
            return move if is_plain else Offer(index(move.card), _plain(move.lot))
        case Accept() | Peek():
            return move if type(move.seat) is int else type(move)(index(move.seat))
        case Bid():
            return Bid(_plain(move.items))
        case Claim():
            return Claim(_plain(move.gems))
        case Insure():
            return Insure(index(move.size))
    return move


def _plain(items: Items) -> Items:
    return Items._make(map(index, items))


def _as_mapping(values: BySeat[T]) -> Mapping[int, T]:
    return values if isinstance(values, Mapping) else dict(enumerate(values))


@cache
def _base_state(seats: int) -> State:
    return _new_state(seats, Rules())


def _new_state(seats: int, rules: Rules | None) -> State:
    if rules is None:
        return _base_state(index(seats))
    if rules.extensions:  # Which a caller may have misspelt, or given as "all".
        rules = replace(rules, extensions=read_extensions("extensions", rules.extensions))
    rules.check_for(seats)
    return State.new(rules, [str(colour).title() for colour in GEMS[:seats]], GEMS[:seats])
