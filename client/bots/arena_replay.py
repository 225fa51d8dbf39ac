"""An arena game told with every card face up and each fault in full, for a bot's author."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from random import Random
from textwrap import indent

from carats import narration
from carats.client.bots.arena_records import Record, Step
from carats.client.bots.faults import Fault, printable
from carats.client.bots.guard import GuardedBot
from carats.client.bots.loader import Strategy
from carats.errors import CaratsError
from carats.game import Game
from carats.strategies import BUILT_IN


def replay(record: Record, strategy: Strategy | None = None) -> None:
    """Print the game. A `strategy` is asked each question again, but the saved moves stand."""
    with ExitStack() as stack:
        bots = {}
        if strategy:
            for seat in _seats_for(strategy, record):
                bot = strategy.start(Random(record.entrants[seat].seed), lambda reason: None)
                bots[seat] = stack.enter_context(closing(bot))
        _tell(record, bots)


def _seats_for(strategy: Strategy, record: Record) -> list[int]:
    """Those that it played. Under a new name, it stands in for the bot that is being debugged."""
    names = [entrant.strategy for entrant in record.entrants]
    faulty = [names[step.seat] for step in record.steps if step.fault]
    authors = [name for name in names if name not in BUILT_IN]
    for name in (strategy.name, *faulty, *authors):
        if name in names:
            return [seat for seat, other in enumerate(names) if other == name]
    raise CaratsError(
        f"only built-in bots played that game, and {printable(strategy.name)} did not"
    )


def _tell(record: Record, bots: Mapping[int, GuardedBot]) -> None:
    game, told = record.new_game(), 0
    names = game.state.names
    for seat, (strategy, _) in enumerate(record.entrants):
        view = game.view(seat)
        cards = f"valuation {view.valuation:+} and hand {list(view.hand)}"
        print(f"{names[seat]}, seat {seat}, is {printable(strategy)}, with {cards}.")
    if bots:
        print(f"Asking again for {', '.join(names[seat] for seat in bots)}.")
    for step in record.steps:
        told = _narrate(game, told)
        if step.seat not in bots:
            _print_fault(names[step.seat], step.fault)
        elif step.move:
            _ask_again(bots[step.seat], game, step)
        if step.move:
            game.play(step.seat, step.move)
    _narrate(game, told)
    for seat, bot in bots.items():
        bot.on_result(game.view(seat), game.result)
        _print_fault(names[seat], bot.fault)
    print("Scores:", ", ".join(f"{names[s]} {game.scores[s]:+}" for s in game.state.seats))


def _narrate(game: Game, told: int) -> int:
    for event in game.state.history[told:]:
        print(narration.tell(game.state, event))
    return len(game.state.history)


def _ask_again(bot: GuardedBot, game: Game, step: Step) -> None:
    name, move = game.state.names[step.seat], bot.choose(game.view(step.seat))
    if bot.fault:
        _print_fault(name, bot.fault)
    elif step.fault:
        print(f"No fault this time: {name} would play {move!r}. In the game it {step.fault}")
    elif move != step.move:
        print(f"This time {name} would play {move!r}.")


def _print_fault(name: str, fault: Fault | None) -> None:
    if fault:
        print(f"Fault: {name} {fault}\n{indent(fault.detail, '    ')}".rstrip())
