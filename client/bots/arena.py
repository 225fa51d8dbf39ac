"""A tournament's games: who sits where, and playing them on every core."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count, islice, permutations
from pathlib import Path
from random import Random
from typing import NamedTuple

from carats.client.bots import arena_records
from carats.client.bots.arena_records import Entrant, Record, Step
from carats.client.bots.guard import GuardedBot
from carats.client.bots.loader import Strategy
from carats.errors import CaratsError
from carats.game import Game
from carats.moves import Move
from carats.rules import Rules
from carats.scoring import Result
from carats.server.system import workers
from carats.view import View

# Enough for a smooth progress bar, and for the cores to finish together.
_BATCHES_A_JOB = 100


class Fixture(NamedTuple):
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
    game: int = 0  # The fixture's number.


@dataclass(frozen=True)
class Tournament:
    strategies: tuple[Strategy, ...]
    rules: Rules
    seats: int
    games: int
    seed: int
    folder: Path | None = None  # Where each game is saved.
    file_suffix: str = ""

    def fixtures(self) -> list[Fixture]:
        """Each deal is played once for each rotation of its table, so that its luck cancels."""
        rotations = (
            Fixture(deal * self.seats + turned + 1, deal, table[turned:] + table[:turned])
            for deal, table in zip(count(), self._tables())
            for turned in range(self.seats)
        )
        return list(islice(rotations, self.games))

    def _tables(self) -> Iterator[tuple[int, ...]]:
        """Seat whoever has played least, and among those, whoever has met the others least."""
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

    def play(self, fixture: Fixture) -> tuple[Record, Result]:
        """All chance in a game follows from the seed and the fixture, wherever it is played."""
        seed, entrants, bots = f"{self.seed} deal {fixture.deal}", [], []
        steps: list[Step] = []
        with ExitStack() as stack:
            for seat, index in enumerate(fixture.entrants):
                strategy = self.strategies[index]
                entrants.append(Entrant(strategy.name, f"{seed} seat {seat} bot {index}"))
                bot = strategy.start(Random(entrants[seat].seed), lambda reason: None)
                bots.append(_Recorder(stack.enter_context(closing(bot)), steps))
            result = Game(self.seats, seed, self.rules).play_out(bots)
        record = Record(self.rules, seed, tuple(entrants), tuple(steps), result.scores)
        if file := self.file(fixture.number):
            arena_records.write(record, file)
        return record, result

    def file(self, game: int) -> Path | None:
        return self.folder / f"game-{game}{self.file_suffix}.json" if self.folder else None

    def finishes(self, fixture: Fixture) -> list[Finish]:
        record, result = self.play(fixture)
        return [
            Finish(
                entrant,
                fixture.deal,
                len(result.winners) if seat in result.winners else 0,
                result.scores[seat],
                tuple(str(step.fault) for step in record.steps if step.fault and step.seat == seat),
                fixture.number,
            )
            for seat, entrant in enumerate(fixture.entrants)
        ]


class _Recorder(NamedTuple):
    """A bot that adds what it does to a game's steps."""

    bot: GuardedBot
    steps: list[Step]

    def choose(self, view: View) -> Move:
        move = self.bot.choose(view)
        self.steps.append(Step(view.seat, move, self.bot.fault))
        return move

    def on_result(self, view: View, result: Result) -> None:
        self.bot.on_result(view, result)
        if self.bot.fault:
            self.steps.append(Step(view.seat, None, self.bot.fault))


def play_all(tournament: Tournament, jobs: int) -> Generator[list[Finish], None, None]:
    """Each game's finishes, in no fixed order. Closing the generator ends every worker."""
    fixtures = tournament.fixtures()
    jobs = min(jobs, len(fixtures))
    if jobs == 1:
        yield from map(tournament.finishes, fixtures)
        return
    size = max(1, len(fixtures) // (jobs * _BATCHES_A_JOB))
    with workers.pool(jobs) as pool:
        try:
            batches = [
                pool.submit(_play_batch, tournament, fixtures[start : start + size])
                for start in range(0, len(fixtures), size)
            ]
            for batch in as_completed(batches):
                yield from batch.result()
        except BrokenProcessPool:
            raise CaratsError("a worker of the arena was killed; try fewer --jobs") from None


def _play_batch(tournament: Tournament, fixtures: Sequence[Fixture]) -> list[list[Finish]]:
    return [tournament.finishes(fixture) for fixture in fixtures]
