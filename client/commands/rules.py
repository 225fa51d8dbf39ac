"""The command `carats rules`, which explains the game, and prints or checks a rules file."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from carats import rules_file
from carats.client.storage import rules_files
from carats.client.text import lines
from carats.messages import Message, worded
from carats.rules import Rules

DESCRIPTION = Message("Explain how to play, print a rules file to start from, or check one.")

_WIDTH = 80
_OUTLINE = (
    Message("30 Carats, for 3 to 6 players"),
    Message(
        "Each player has a colour, and a secret card from -30 to +30: the value of every gem of "
        "that colour, whoever holds it. Gold is always worth +10. You start with 5 gems of "
        "each colour and 5 gold. End with the most valuable heap."
    ),
    Message(
        "You know only your own card. Work out the others from what their owners offer and "
        "take, and keep them from working out yours."
    ),
    Message(
        "There are three rounds: morning, midday and night. In each, every player is the seller "
        "once. As the seller:"
    ),
)
_STEPS = (
    Message(
        "Peek, if you like (4 or more players): pay 4, 3 or 2 gold, by round, to see one "
        "opponent's card."
    ),
    Message(
        "Play one of your three cards, and put up a lot of 1 to 5 items that has at least what "
        "the card asks. If you can meet no card, you show your hand and come as close as you "
        "can."
    ),
    Message(
        "Every opponent bids 1 to 5 items, not the same as the lot. The card says whether the "
        "bids are sealed or made in the open, one after another."
    ),
    Message(
        "Swap your lot for one bid. Or sell it to the bank: pay 4, 3 or 2 gold, by round, and "
        "draw as many items as the lot had, blind, from the bag."
    ),
)
_END = Message("After the night all cards are turned up. The highest score wins; gold breaks ties.")
_EXTENSIONS = {
    "ratings": Message("At the end, rank the colours: +20 for each in its true place."),
    "options": Message("Two dice offer each seller a small deal with the bank."),
    "insurance": Message("Buy a card that later sheds up to 1, 2 or 3 gems just received."),
    "sharks": Message("Play for tokens: each point above the mean score earns the stake."),
}
_MORE = Message(
    "`carats play` teaches each step as it comes. `carats rules --template` prints "
    "the fees and the deck as a file that you can change and use with --rules FILE."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--template", action="store_true", help=worded("print a commented rules file")
    )
    parser.add_argument(
        "--check",
        type=Path,
        metavar=worded("FILE"),
        help=worded("print a file's rules as understood"),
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
        print(*_how_to_play(), sep="\n")
    return 0


def _how_to_play() -> Iterator[str]:
    yield "\n\n".join(map(_wrap_paragraph, _OUTLINE))
    yield from (_wrap_paragraph(step, f"  {number}. ") for number, step in enumerate(_STEPS, 1))
    yield from ("", _wrap_paragraph(_END), "")
    yield worded("Extensions (--extensions a,b or {all})", all="all")
    yield from (_wrap_paragraph(text, f"  {name:11}") for name, text in _EXTENSIONS.items())
    yield from ("", _wrap_paragraph(_MORE))


def _wrap_paragraph(text: Message, label: str = "") -> str:
    rows = lines.wrap([("", label), *lines.tinted(text)], _WIDTH, len(label))
    return "\n".join(map(lines.bare, rows))
