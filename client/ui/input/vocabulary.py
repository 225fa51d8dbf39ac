"""Every word that can be typed. Messages are worded elsewhere, and are never read back."""

from collections.abc import Mapping
from typing import NamedTuple

from carats.items import COLOURS, GOLD, Colour

Synonyms = tuple[str, ...]  # In lower case. The first is the one that hints and pickers write.

# A letter means one thing at every table, whichever colours are in play.
LETTERS = dict(zip("rbgkwp$", COLOURS, strict=True))


class Vocabulary(NamedTuple):
    colours: Mapping[Colour, Synonyms]  # Any beginning will do, if it fits one colour alone.
    other_colour_names: Mapping[str, Colour]  # These need three letters.
    numbers: Mapping[str, int]
    fillers: Synonyms  # Skipped between items and between colours.
    yes: Synonyms
    no: Synonyms
    back: Synonyms
    card: Synonyms
    offer: Synonyms
    bid_or_claim: Synonyms
    rate: Synonyms
    take: Synonyms
    decline: Synonyms
    bank: Synonyms
    peek: Synonyms
    at: Synonyms
    insure: Synonyms
    any_number: Synonyms
    to_bot: Synonyms  # This and the next follow `handover`.
    by_code: Synonyms
    action_aliases: Mapping[str, str]  # To the action's own word.


ENGLISH = Vocabulary(
    colours={colour: (str(colour), f"{colour}s") for colour in COLOURS},
    other_colour_names={"nuggets": GOLD},
    numbers={"one": 1, "two": 2, "three": 3, "four": 4, "five": 5},
    fillers=("+", ",", ">", "&", "*", "x", "and", "gem", "gems"),
    yes=("yes", "y"),
    no=("no", "n"),
    back=("back", "quit", "exit"),
    card=("c", "card"),
    offer=("lot", "offer", "sell"),
    bid_or_claim=("bid", "claim", "shed"),
    rate=("rate", "rank"),
    take=("take", "accept"),
    decline=("decline", "pass", "none"),
    bank=("bank", "sell", "take bank"),
    peek=("peek",),
    at=("at",),
    insure=("insure", "insurance"),
    any_number=("any",),
    to_bot=("bot",),
    by_code=("code", "person"),
    action_aliases={
        "?": "help",
        "exit": "quit",
        "chat": "say",
        "notes": "notebook",
        "html": "page",
    },
)

WORDS = ENGLISH  # The vocabulary in use.
