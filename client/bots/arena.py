"""The tournaments of `carats arena`: who sits where, and playing the games on every core.

A `Tournament` lists its fixtures and plays each one with `carats.Game`, or reads it back if an
earlier run saved it. Each game gives a `Finish` for each entrant, which `arena_standings` adds up.
`arena_records` saves single games and replays them.
"""

from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import count, islice, permutations
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple

from carats.client.bots import arena_records
from carats.client.bots.arena_records import Entrant, Record, Step
from carats.client.bots.guard import GuardedBot
from carats.client.bots.loader import Strategy
from carats.client.storage import paths
from carats.client.system import processes
from carats.errors import CaratsError
from carats.game import Game
from carats.rules import Rules

_LARGEST_BATCH = 8  # Games that a worker plays before it reports.
_BATCHES_AHEAD = 8  # For each worker, so that one slow game does not leave the others idle.


class Fixture(NamedTuple):
    """One game of a tournament: which deal it uses, and who sits where."""

    number: int  # From 1.
    deal: int
    entrants: tuple[int, ...]  # In seat order, as indexes into `Tournament.strategies`.


class Finish(NamedTuple):
    """How one entrant did in one game."""

    entrant: int
    deal: int
    winners: int  # How many shared the win, or 0 if the entrant was not one of them.
    score: int
    faults: tuple[str, ...]
    turn: int = 0  # Its place in the order of selling, from 0.
    seconds: tuple[float, ...] = ()  # How long it took over each move.


@dataclass(frozen=True)
class Tournament:
    """The settings of a tournament, from which every one of its games follows."""

    strategies: tuple[Strategy, ...]
    rules: Rules
    seats: int
    games: int
    seed: int
    folder: Path | None = None  # Where each game is saved.
    file_suffix: str = ""
    fingerprints: tuple[str, ...] = ()  # For each strategy, if games are saved.

    def fixtures(self) -> Iterator[Fixture]:
        """List the games. Each deal is played in every rotation, so that its luck cancels."""
        rotations = (
            Fixture(deal * self.seats + turned + 1, deal, table[turned:] + table[:turned])
            for deal, table in zip(count(), self._tables())
            for turned in range(self.seats)
        )
        return islice(rotations, self.games)

    def _tables(self) -> Iterator[tuple[int, ...]]:
        """Yield each deal's entrants: those who have played least, and have met least often."""
        random = Random(f"{self.seed} tables")
        played: Counter[int] = Counter()
        met: Counter[tuple[int, ...]] = Counter()
        while True:
            waiting = random.sample(range(len(self.strategies)), len(self.strategies))
            table: list[int] = []
            for _ in range(self.seats):
                needs = [(played[one], sum(met[one, other] for other in table)) for one in waiting]
                table.append(waiting.pop(needs.index(min(needs))))
            played.update(table)
            met.update(permutations(table, 2))
            # Rotation never changes who is whose neighbour, so each deal does.
            random.shuffle(table)
            yield tuple(table)

    def play(self, fixture: Fixture) -> Record:
        """Play one game and save it, unless it is saved already. Its seeds decide all chance."""
        if saved := self.saved(fixture):
            return saved
        seed, entrants = self._seeds(fixture)
        game = Game(self.seats, seed, self.rules)
        with ExitStack() as stack:
            bots = []
            for index, entrant in zip(fixture.entrants, entrants, strict=True):
                bot = self.strategies[index].start(Random(entrant.seed))
                bots.append(stack.enter_context(closing(bot)))
            record = Record(self.rules, seed, entrants, tuple(_play_out(game, bots)), game)
        if file := self.file(fixture.number):
            arena_records.write(record, file)
        return record

    def saved(self, fixture: Fixture) -> Record | None:
        """Read this game back if it is saved. Raises `CaratsError` if its file has another."""
        file = self.file(fixture.number)
        if not file or not file.exists():
            return None
        with suppress(CaratsError):
            record = arena_records.read(file)
            if record[:3] == (self.rules, *self._seeds(fixture)):
                return record
        raise CaratsError(
            f"{paths.shown(file)} is damaged, or comes from other bots, bot files, rules or seeds. "
            "Saved games are never overwritten, so choose another --save"
        )

    def _seeds(self, fixture: Fixture) -> tuple[str, tuple[Entrant, ...]]:
        """Return the seed of a game's deal, and each seat's strategy with its own seed."""
        seed, marks = f"{self.seed} deal {fixture.deal}", dict(enumerate(self.fingerprints))
        return seed, tuple(
            Entrant(
                self.strategies[index].name, f"{seed} seat {seat} bot {index}", marks.get(index)
            )
            for seat, index in enumerate(fixture.entrants)
        )

    def file(self, game: int) -> Path | None:
        """Return the path at which this game is saved, or None if games are not saved."""
        return self.folder / f"game-{game}{self.file_suffix}.json" if self.folder else None

    def finishes(self, fixture: Fixture) -> list[Finish]:
        """Play one game, and return how each of its entrants did."""
        record = self.play(fixture)
        result, first_seller = record.ended.result, record.ended.state.first_seller
        return [
            Finish(
                entrant,
                fixture.deal,
                len(result.winners) if seat in result.winners else 0,
                result.scores[seat],
                tuple(str(step.fault) for step in record.steps if step.fault and step.seat == seat),
                (seat - first_seller) % self.seats,
                tuple(step.seconds for step in record.steps if step.seconds and step.seat == seat),
            )
            for seat, entrant in enumerate(fixture.entrants)
        ]


def _play_out(game: Game, bots: Sequence[GuardedBot]) -> Iterator[Step]:
    """Have the bots play a game to its end and hear the result, and yield each step."""
    while not game.is_over:
        seat = game.actors[0]
        view, began = game.view(seat), perf_counter()
        move = bots[seat].choose(view)
        yield Step(seat, move, bots[seat].fault, perf_counter() - began)
        game.play(seat, move)
    for seat, bot in enumerate(bots):
        bot.on_result(game.view(seat), game.result)
        if bot.fault:
            yield Step(seat, None, bot.fault)


def play_all(
    tournaments: Sequence[Tournament], jobs: int
) -> Generator[list[list[Finish]], None, None]:
    """Play tournaments of the same fixtures side by side, and yield each fixture's finishes.

    The fixtures come in order, so a run that stops early has the same results on any number of
    cores. Closing the generator ends every worker.
    """
    fixtures, jobs = tournaments[0].fixtures(), min(jobs, tournaments[0].games)
    if jobs == 1:
        for fixture in fixtures:
            yield from _play_batch(tournaments, [fixture])
        return
    size = min(_LARGEST_BATCH, 1 + tournaments[0].games // (100 * jobs))
    waiting: deque[Future[list[list[list[Finish]]]]] = deque()
    with processes.pool(jobs) as pool:
        try:
            while batch := list(islice(fixtures, size)):
                waiting.append(pool.submit(_play_batch, tournaments, batch))
                if len(waiting) == jobs * _BATCHES_AHEAD:
                    yield from waiting.popleft().result()
            for future in waiting:
                yield from future.result()
        except BrokenProcessPool:
            raise CaratsError("a worker of the arena was killed; try fewer --jobs") from None


def _play_batch(
    tournaments: Sequence[Tournament], fixtures: Sequence[Fixture]
) -> list[list[list[Finish]]]:
    return [[each.finishes(fixture) for each in tournaments] for fixture in fixtures]
