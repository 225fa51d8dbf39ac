"""Every word that can be typed. Messages are worded elsewhere, and are never read back.

Each `Keyword` takes its English spellings, and those in the catalogue of the player's language.
"""

from typing import Final

from carats.items import COLOURS, GOLD, Colour
from carats.messages import Keyword
from carats.protocol.table.customs import Help

# A letter means one thing at every table, whichever colours are in play, and in every language.
LETTERS = dict(zip("rbgkwp$", COLOURS, strict=True))


class Vocabulary:
    # Any beginning will do, if it fits one colour alone.
    colours: Final = {
        Colour.RED: Keyword("red", "reds"),
        Colour.BLUE: Keyword("blue", "blues"),
        Colour.GREEN: Keyword("green", "greens"),
        Colour.BLACK: Keyword("black", "blacks"),
        Colour.WHITE: Keyword("white", "whites"),
        Colour.PURPLE: Keyword("purple", "purples"),
        Colour.GOLD: Keyword("gold", "golds"),
    }
    other_colour_names: Final = {"nuggets": GOLD}  # These need three letters.
    numbers: Final = {
        1: Keyword("one"),
        2: Keyword("two"),
        3: Keyword("three"),
        4: Keyword("four"),
        5: Keyword("five"),
    }
    # Skipped between items and between colours.
    fillers = Keyword("and", "+", ",", ">", "&", "*", "x", "gem", "gems")
    yes = Keyword("yes", "y")
    no = Keyword("no", "n")
    back = Keyword("back", "quit", "exit")
    card = Keyword("c", "card")
    offer = Keyword("lot", "offer", "sell")
    bid_or_claim = Keyword("bid", "claim", "shed")
    rate = Keyword("rate", "rank")
    take = Keyword("take", "accept")
    decline = Keyword("decline", "pass", "none")
    bank = Keyword("bank", "sell", "take bank")
    peek = Keyword("peek")
    at = Keyword("at")
    insure = Keyword("insure", "insurance")
    any_number = Keyword("any")
    every = Keyword("all")
    not_one = Keyword("none")
    off = Keyword("off", "none", "no")  # For a clock, or for help.
    clock_units: Final = {  # By their length in seconds.
        1: Keyword("seconds", "second", "secs", "sec", "s"),
        60: Keyword("minutes", "minute", "mins", "min", "m"),
    }
    help_levels: Final = {Help.ALL: every, Help.TALLY: Keyword("tally"), Help.NONE: not_one}
    to_bot = Keyword("bot")  # This and the next follow `handover`.
    by_code = Keyword("code", "person")
    # To the action's own word.
    action_aliases: Final = {
        "?": "help",
        "exit": "quit",
        "chat": "say",
        "notes": "notebook",
        "html": "page",
    }


WORDS = Vocabulary()
