"""Explain how to play, print a rules file to start from, or check one."""

import argparse
from pathlib import Path

from carats import rules_file
from carats.client.storage import rules_files
from carats.rules import Rules

HOW_TO_PLAY = """\
30 Carats, for 3 to 6 players

Each player has a colour, and a secret card from -30 to +30: the value of every
gem of that colour, whoever holds it. Gold is always worth +10. You start with
5 gems of each colour and 5 gold. End with the most valuable heap.

You know only your own card. Work out the others from what their owners offer
and take, and keep them from working out yours.

There are three rounds: morning, midday and night. In each, every player is the
seller once. As the seller:
  1. Peek, if you like (4 or more players): pay 4, 3 or 2 gold, by round, to see
     one opponent's card.
  2. Play one of your three cards, and put up a lot of 1 to 5 items that has at
     least what the card asks. If you can meet no card, you show your hand and
     come as close as you can.
  3. Every opponent bids 1 to 5 items, not the same as the lot. The card says
     whether the bids are sealed or made in the open, one after another.
  4. Swap your lot for one bid. Or sell it to the bank: pay 4, 3 or 2 gold, by
     round, and draw as many items as the lot had, blind, from the bag.

After the night all cards are turned up. The highest score wins; gold breaks ties.

Extensions (--extensions a,b or all)
  ratings    At the end, rank the colours: +20 for each in its true place.
  options    Two dice offer each seller a small deal with the bank.
  insurance  Buy a card that later sheds up to 1, 2 or 3 gems just received.
  sharks     Play for tokens: each point above the mean score earns the stake.

`carats play` teaches each step as it comes. `carats rules --template` prints
the fees and the deck as a file that you can change and use with --rules FILE."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--template", action="store_true", help="print a commented rules file")
    parser.add_argument(
        "--check", type=Path, metavar="FILE", help="print a file's rules as understood"
    )


def run(args: argparse.Namespace) -> int:
    if args.check is not None:
        rules = rules_files.read(args.check)
        print(f"# These rules seat {', '.join(map(str, rules.seat_counts))} players.")
        if "sharks" not in rules.extensions and (rules.stake != 1 or rules.ante):
            print("# The stake and the ante count only with the sharks extension.")
        print(rules_file.render(rules, comments=args.template), end="")
    elif args.template:
        print(rules_file.render(Rules(), comments=True), end="")
    else:
        print(HOW_TO_PLAY)
    return 0
