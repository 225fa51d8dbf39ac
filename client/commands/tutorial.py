"""The command `carats tutorial`."""

import argparse

from carats.client.commands import player_options
from carats.client.ui import launch
from carats.messages import Message

DESCRIPTION = Message("Learn the game in three minutes, by playing a short one with a coach.")


def configure(parser: argparse.ArgumentParser) -> None:
    player_options.configure_plain(parser)


def run(args: argparse.Namespace) -> int:
    return launch.tutorial(plain=args.plain)
