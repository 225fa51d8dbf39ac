"""Games on this machine alone, with no network and no log: the tutorial, playing on, and Practice.

A `Script` is a generator of steps, which goes on when the person has moved or pressed Enter.
`LocalGame` shows any script as snapshots, as a `Controller` shows a real table. The tutorial's
script is in `tutorial.py`, and the other two are here.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NoReturn

from carats import events, strategies
from carats.client.model.snapshot import Coaching, Note, Seats, Snapshot, local_snapshot
from carats.client.play.feed import notes_of
from carats.client.reports import review
from carats.client.reports.review import Puzzle
from carats.client.text import phrases
from carats.errors import CaratsError
from carats.game import Game
from carats.items import Colour
from carats.messages import Message, joined, listed, sentences
from carats.moves import Move
from carats.narration import player
from carats.scoring import result
from carats.state import Phase, State
from carats.strategies import advice
from carats.view import View


class Script(ABC):
    """What happens in a local game. It keeps `view` up to date for the person's seat."""

    occasion: Message  # What the game is for, as the header shows it.
    view: View
    sealed: Seats = ()  # Who has made a sealed choice, while others have yet to.

    @abstractmethod
    def steps(self) -> Iterator[Coaching | None]:
        """Yield what the coach says at each step, or None for a step with no coach."""

    @abstractmethod
    def answer(self, move: Move) -> None:
        """Take the person's move, or raise `IllegalMove` and change nothing."""


class PlayOn(Script):
    """The rest of a past game, against bots of this level."""

    occasion = Message("counts for nothing")

    def __init__(self, view: View, level: str) -> None:
        self.view, self._game = view, Game.sample(view, beliefs=advice.beliefs(view))
        names = strategies.LEVELS[level]
        self._bots = [strategies.make(names[seat % len(names)]) for seat in view.state.seats]

    def answer(self, move: Move) -> None:
        self._game.play(self.view.seat, move)

    def steps(self) -> Iterator[Coaching | None]:
        game, seat = self._game, self.view.seat
        afresh = Message(
            "Bots now play the other seats. The cards that you had not seen are dealt afresh, so "
            "those colours may have other values than in the real game."
        )
        yield Coaching(Message("Play on from here"), afresh)
        while not game.is_over:
            self.view = game.view(seat)
            self.sealed = tuple(each for each in game.state.actors if each not in game.actors)
            is_own = seat in game.actors
            yield None
            for bot in () if is_own else game.actors:
                game.play(bot, self._bots[bot].choose(game.view(bot)))
        self.view, self.sealed = game.view(seat), ()
        unreal = Message("The cards that were dealt afresh are not those of the real game.")
        yield Coaching(Message("The cards are turned"), sentences(outcome(self.view), unreal))


class Practice(Script):
    """Mistakes to put right, one after another. The first is puzzle number `first`."""

    occasion = Message("Practice")

    def __init__(self, puzzles: Sequence[Puzzle], first: int = 1) -> None:
        self._puzzles, self._first = puzzles, first

    def answer(self, move: Move) -> None:
        """Judge the move that the person gives as the puzzle's answer."""
        self.view.check(move)
        self._answer = review.judge(self.view, move)

    def steps(self) -> Iterator[Coaching]:
        for number, (mistake, game) in enumerate(self._puzzles, self._first):
            self.view = view = mistake.view
            task = Message("A bot went wrong here. Take its seat, and find a good move.")
            if game:
                when = phrases.day_and_time(game.when)
                task = Message("You went wrong here ({when}). Find a better move.", when=when)
            yield Coaching(Message("Puzzle {number}", number=number), task, is_puzzle=True)
            answer = self._answer
            title = Message("✗ That is a mistake") if answer.is_marked else Message("✓ Well played")
            words = review.move_words(view, mistake.move)
            made = Message("The mistake in the game: {move}.", move=words)
            then = None if answer.is_marked else made
            yield Coaching(title, sentences(review.mistake_words(answer), then))


def outcome(view: View) -> Message:
    """Tell the person who has won a game that is over."""
    state, final = view.state, result(view.state)
    if view.seat in final.winners:
        return Message("You won, with {score}!", score=final.scores[view.seat])
    winners = listed(player(state, seat) for seat in final.winners)
    return Message("{who} came first this time.", who=winners)


class LocalGame:
    """Runs a script for a front. The bots pause for `pace` seconds before they move."""

    def __init__(self, script: Script, pace: float = 0) -> None:
        self.on_change: list[Callable[[], None]] = []
        self.on_turn: list[Callable[[], None]] = []
        self.on_alarm: list[Callable[[], None]] = []
        self.is_finished = False
        self.guesses: dict[Colour, int] = {}
        self._script, self._steps, self._pace = script, script.steps(), pace
        self._notes: list[Note] = []
        self._told: tuple[events.Event, ...] | None = None
        self._woken, self._is_leaving = asyncio.Event(), False
        self._bots_move: asyncio.TimerHandle | None = None
        self.go_on()

    async def run(self) -> None:
        """Tell the front of each change, until the person leaves or has read the last step."""
        try:
            while not self._is_leaving:
                self._woken.clear()
                for listener in self.on_change:
                    listener()
                await self._woken.wait()
        finally:
            if self._bots_move:
                self._bots_move.cancel()

    def wake(self) -> None:
        self._woken.set()

    def play(self, move: Move) -> None:
        self._script.answer(move)
        self.go_on()

    def play_hint(self) -> None:
        suggested = self._coaching and self._coaching.move
        self.play(suggested or advice.hint(self._script.view).move)

    def leave(self) -> None:
        self._is_leaving = True
        self.wake()

    def report(self) -> NoReturn:
        """Refuse to audit, since a local game has no log."""
        raise CaratsError(Message("this game has no log"))

    def go_on(self) -> None:
        """Show the script's next step, or end the game after the last."""
        try:
            self._coaching = coaching = next(self._steps)
        except StopIteration:
            self.is_finished = True
            self.leave()
            return
        self._tell(self._script.view)
        if coaching:
            lesson = Message("{title}. {text}", title=coaching.title, text=coaching.text)
            self._notes.append(Note(lesson, "lesson", on_board=True))
        elif not self._is_deciding:
            self._bots_move = asyncio.get_running_loop().call_later(self._pace, self.go_on)
        self.wake()

    def _tell(self, view: View) -> None:
        """Note the new events. A game that is joined under way is told from the current sale."""
        state, history = view.state, view.state.history
        first = len(self._told or ())
        if history[:first] != self._told:
            self.guesses.clear()
            sales = (n for n, event in enumerate(history) if isinstance(event, events.TurnBegan))
            first = max(sales) if state.sale_number > 1 else 0
        self._told = history
        for event in history[first:]:
            self._notes += notes_of(state, event, view)
        if history[first:] and state.phase is Phase.OVER:
            self._notes.append(Note(_scores_text(state), "strong"))

    @property
    def _is_deciding(self) -> bool:
        if self._coaching is None:
            return bool(self._script.view.legal_moves)
        return self._coaching.is_puzzle or self._coaching.move is not None

    @property
    def snapshot(self) -> Snapshot:
        script, state = self._script, self._script.view.state
        awaited = tuple(seat for seat in state.actors if seat not in script.sealed)
        return replace(
            local_snapshot(state, script.view, self._notes, script.occasion),
            needs_decision=bool(awaited),
            awaited=awaited,
            sealed=script.sealed,
            is_deciding=self._is_deciding,
            guesses=tuple(self.guesses.items()),
            pace=self._pace,
            coaching=self._coaching,
        )


def _scores_text(state: State) -> Message:
    scores = result(state).scores
    ranked = sorted(state.seats, key=lambda seat: -scores[seat])
    each = (joined(" ", [state.names[seat], scores[seat]]) for seat in ranked)
    return Message("Scores: {scores}.", scores=joined(", ", each))
