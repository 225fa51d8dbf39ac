"""The command `carats demo`, in which bots play a narrated game that is then audited."""

import argparse
import asyncio
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

from carats import events, narration
from carats.client.bots import loader, seated_bot
from carats.client.commands import arguments
from carats.client.session import relays, seats
from carats.client.session.session import Session
from carats.client.storage import folders, paths
from carats.client.storage.seat_files import Ticket
from carats.client.ui.plain import questions
from carats.messages import Message, joined, word, worded
from carats.protocol import audit
from carats.rules import Rules
from carats.server.system import event_loop
from carats.server.system.files import disk

DESCRIPTION = Message(
    "Have bots play a narrated game through a relay on this machine, then audit its log."
)

_NAMES = ("Ada", "Bo", "Cy", "Di", "Eve", "Flo")
_STRATEGIES = ("expert", "reader", "bluffer", "steady", "reader", "steady")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--log", type=Path, metavar=worded("FILE"), help=worded("where to write the game's log")
    )
    parser.add_argument(
        "--json", action="store_true", help=worded("print only the result, as JSON")
    )
    arguments.add_strategy_option(parser.add_argument)
    arguments.add_table_options(parser)


def run(args: argparse.Namespace) -> int:
    players = arguments.players(args)
    rules = arguments.chosen_rules(args, players)
    strategies = [loader.load(spec) for spec in args.strategy or _STRATEGIES]
    log = args.log or folders.new_log()
    folders.check_log_is_free(log)
    event_loop.run(_play_demo_game(rules, players, strategies, log, narrate=not args.json))
    # The verdict comes from the file alone, as it would for anyone who was not there.
    with disk(Message("cannot read the log {path}", path=log)):
        report = audit.audit([audit.read_copy(str(log), log.read_bytes())])
    if args.json:
        return arguments.print_result(report, as_json=True)
    print()
    status = arguments.print_result(report, as_json=False)
    command = f"carats audit {paths.in_command(log)}"
    questions.tell(Message("Check it yourself: {command}", command=command))
    return status


async def _play_demo_game(
    rules: Rules, players: int, strategies: list[loader.Strategy], log: Path, *, narrate: bool
) -> None:
    relay, endpoint = await relays.start_alone()
    with ExitStack() as cleanup:
        cleanup.callback(relay.close)
        games = []
        for number, (name, strategy) in enumerate(zip(_NAMES[:players], cycle(strategies))):
            first = number == 0
            seat_file = seats.new(Ticket("demo", name, strategy=strategy.name), rules, players)
            cleanup.callback(seat_file.discard)  # Nobody comes back to a demo.
            bot_settings = seated_bot.BotSettings(on_fault=partial(_report_fault, name))
            if first and narrate:
                bot_settings = replace(bot_settings, on_session=_narrate_game)
            games.append(
                seated_bot.play(endpoint, seat_file, strategy, bot_settings, log if first else None)
            )
        await asyncio.gather(*games)


def _report_fault(name: str, reason: str) -> None:
    questions.notice(Message("{name}: {notice}", name=name, notice=reason))


def _narrate_game(session: Session) -> None:
    told = 0

    def tell() -> None:
        nonlocal told
        position = session.referee.position
        if position is None or not position.dealt:
            return
        state = position.state
        if not told:
            seated = (
                Message("{name} ({colour})", name=state.names[s], colour=state.colours[s])
                for s in state.seats
            )
            dealt = {"seated": joined(", ", seated), "code": position.code}
            questions.tell(
                Message("The secret cards are dealt to {seated}. Check number: {code}.", **dealt)
            )
        for event in state.history[told:]:
            begins = isinstance(event, events.TurnBegan | events.RoundBegan)
            ending = isinstance(event, events.ValuationShown | events.Rated)
            print(("\n" if begins else "" if ending else "  ") + word(narration.tell(state, event)))
        told = len(state.history)

    session.on_change.append(tell)
