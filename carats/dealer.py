"""A seeded dealer who knows every card, for games in one process with no cryptography."""

from collections.abc import Mapping, Sequence
from random import Random

from carats import turn
from carats.items import GEMS, VALUATIONS
from carats.moves import Move, Offer
from carats.rules import HAND_SIZE, Rules
from carats.state import TOSSES, Phase, State
from carats.view import Bot, View


class LocalGame:
    """Between calls, `state` waits for a decision or is over."""

    def __init__(self, rules: Rules, seats: int, seed: int | str) -> None:
        self._random = Random(seed)
        self.state = State.new(rules, [str(c).title() for c in GEMS[:seats]], GEMS[:seats])
        # One for each seat, and then the spare cards.
        self.valuations = self._random.sample(VALUATIONS, len(VALUATIONS))
        cards = self._random.sample(range(len(rules.deck)), seats * HAND_SIZE)
        # The cards still unplayed.
        self.hands = [tuple(sorted(cards[seat::seats])) for seat in range(seats)]
        self._deal_on()

    def view(self, seat: int) -> View:
        state = self.state
        peeked = {target: self.valuations[target] for who, target in state.peeks if who == seat}
        return View(state, seat, self.valuations[seat], self.hands[seat], peeked)

    def play(self, moves: Mapping[int, Move]) -> None:
        """Apply one move for each of `state.actors`, all or none."""
        state = self.state
        for seat in state.actors:
            move = moves[seat]
            if isinstance(move, Offer):
                state = turn.play(state, seat, move, self.view(seat).shown_with(move))
                self.hands[seat] = tuple(card for card in self.hands[seat] if card != move.card)
            else:
                state = turn.play(state, seat, move)
        self.state = state
        if not state.actors:
            self._deal_on()

    def leave(self, seat: int, *, resigned: bool) -> None:
        self.state = turn.leave(self.state, {seat: self.valuations[seat] if resigned else None})
        self._deal_on()

    def play_out(self, bots: Sequence[Bot]) -> State:
        while self.state.actors:
            self.play({seat: bots[seat].choose(self.view(seat)) for seat in self.state.actors})
        return self.state

    def _deal_on(self) -> None:
        state = self.state
        while not state.actors and state.phase is not Phase.OVER:
            if state.phase in TOSSES:
                state = turn.toss(state, self._random.randrange)
            elif state.phase is Phase.SPARE:
                state = turn.turn_spare(state, self.valuations[len(state.seats) + state.round])
            elif state.phase is Phase.PEEK:
                state = turn.answer_peek(state)
            else:
                seen = [target for who, target in state.peeks if who not in state.left]
                state = turn.show(state, {s: self.valuations[s] for s in (*state.in_play, *seen)})
        self.state = state
