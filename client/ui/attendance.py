"""Keeping a game and its front going together, until the person leaves the table."""

import asyncio
import signal

from carats.client.play.controller import Controller
from carats.client.play.local_game import LocalGame, PlayOn, Script
from carats.client.play.tutorial import Tutorial
from carats.client.storage.preferences import Preferences
from carats.client.ui.front import Front, on_signal
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.input.table_actions import GAME_ACTIONS, LOCAL_ACTIONS
from carats.messages import Message
from carats.server.system.event_loop import unless
from carats.view import View


async def attend(controller: Controller, front: Front, *, owns_terminal: bool) -> None:
    """Run and show a game until the person leaves, or raise `CaratsError` if they are sent away.

    A front that does not own the terminal yet takes it only once there is a table, so that a
    refusal is one line on an untouched terminal.
    """
    interpreter = Interpreter(controller, GAME_ACTIONS)

    async def show() -> None:
        if not owns_terminal:
            await controller.arrived.wait()
            await front.run(front.show_table(interpreter))
        elif await front.wait(Message("Connecting…"), controller.arrived.wait()):
            await front.show_table(interpreter)

    running = asyncio.create_task(controller.run())
    try:
        with on_signal(signal.SIGINT, interpreter.interrupt):
            await unless(asyncio.wait([running]), show())
    finally:
        controller.leave()  # Not a cancellation, since a seat in a lobby has to be given back.
        await asyncio.wait([running])
    running.result()


async def play_locally(front: Front, script: Script, pace: float = 0) -> bool:
    """Run a local game, and return whether the person played it to its end."""
    game = LocalGame(script, pace)
    with on_signal(signal.SIGINT, game.leave):
        await unless(game.run(), front.show_table(Interpreter(game, LOCAL_ACTIONS)))
    return game.is_finished


async def teach(front: Front, name: str) -> bool:
    """Run the tutorial, and return whether the person played it to its end."""
    return await play_locally(front, Tutorial(name))


async def play_on(front: Front, view: View, chosen: Preferences) -> None:
    """Play the rest of a past game from this view, against the person's usual bots."""
    await play_locally(front, PlayOn(view, chosen.level), chosen.pace)
