"""The command `carats play`."""

import argparse

from carats.client.commands import player_options
from carats.client.play import start
from carats.client.ui import launch
from carats.client.ui.plain import questions
from carats.messages import Message

DESCRIPTION = Message("Play against bots, at once. An unfinished game is offered again.")


def configure(parser: argparse.ArgumentParser) -> None:
    player_options.configure_seat(parser)


def run(args: argparse.Namespace) -> int:
    return launch.run(start.play(player_options.settings(args), questions), plain=args.plain)
