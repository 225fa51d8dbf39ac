"""Games and bots for these tests to look at."""

import textwrap
from random import Random

from carats import Game, Rules
from carats.rules import EXTENSIONS
from carats.strategies import BUILT_IN

EVERYTHING = Rules(extensions=EXTENSIONS, spare_cards=True)


def positions(rules, seats, seed, strategy="random", leavers=0):
    """The game before each of its steps, and once it is over."""
    random = Random(seed)
    game, bot = Game(seats, seed, rules), BUILT_IN[strategy](random)
    while game.state.actors:
        yield game
        if len(game.state.left) < leavers and random.random() < 0.06:
            game.leave(random.choice(game.state.in_play), resigned=random.random() < 0.5)
        else:
            for seat in game.state.actors:
                game.play(seat, bot.choose(game.view(seat)))
    yield game


def first_view():
    game = Game(4, 1)
    return game.view(game.state.actors[0])


def python_bot(folder, choose):
    """The spec of a bot with this body, whose first line is line 5 of `bot.py`."""
    head = "import os, subprocess, sys, threading\nfrom carats import *\nclass Mine:\n"
    body = textwrap.indent(textwrap.dedent(choose).strip(), " " * 8)
    tail = "    def on_fault(self, reason):\n        print('told:', reason)\n"
    (folder / "bot.py").write_text(f"{head}    def choose(self, view):\n{body}\n{tail}")
    return f"{folder / 'bot.py'}:Mine"
