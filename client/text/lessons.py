"""The rules of each kind of step, short enough to read while the table waits."""

from dataclasses import replace

from carats import rules_file
from carats.client.text.phases import PHASE_TEXTS
from carats.extensions.ratings import BONUS
from carats.items import GOLD, Colour
from carats.messages import Message, Text, clauses
from carats.rules import Rules
from carats.state import State

GOAL = Message(
    "The most valuable heap wins. Your secret card, from -30 to +30, is what each gem of your "
    "colour is worth to anyone; {gold} is +10. Work out the other colours from what their owners "
    "offer and take, and keep them guessing about yours.",
    gold=GOLD,
)
TYPING = Message(
    "Type items as `2 red + gold` or `2r 1$`: r {red}, b {blue}, g {green}, k {black}, w {white}, "
    "p {purple}, $ {gold}. Or use the arrow keys.",
    **{str(colour): colour for colour in Colour},
)
EXTENSIONS = {
    "ratings": Message(
        "Ratings: at the end you rank the colours, for +{bonus} each in its true place. The "
        "grades run from Triple Ah, the best, down to the Bouhs.",
        bonus=BONUS,
    ),
    "options": Message(
        "Options: before each sale, two dice offer the seller a small deal with the bank."
    ),
    "insurance": Message(
        "Insurance: a seller may buy a card for 1 to 3 {gold}. "
        "After a later sale, it throws away up to as many of the gems just received.",
        gold=GOLD,
    ),
    "sharks": Message(
        "Sharks: each point above or below the mean score wins or loses play tokens, "
        "so your margin counts, and not just your place."
    ),
}


def of_step(state: State) -> Message | None:
    """None unless the game waits for a decision."""
    texts = PHASE_TEXTS.get(state.phase)
    return texts.lesson(state) if texts else None


def house_rules(rules: Rules, most: int | None = None) -> Message | None:
    """The first `most` changes to the standard rules. Extensions are not counted as changes."""
    changes = rules_file.differences(replace(rules, extensions=()))
    shown = clauses(changes[:most])
    if most is not None and len(changes) > most:
        return Message("House rules: {changes}; and more, which `help` lists", changes=shown)
    return Message("House rules: {changes}", changes=shown) if changes else None


def for_help(rules: Rules | None, state: State | None) -> list[Text]:
    """The paragraphs of the help, beginning with the step at hand."""
    step = of_step(state) if state else None
    table = [*map(EXTENSIONS.get, rules.extensions), house_rules(rules)] if rules else []
    return [lesson for lesson in (step, GOAL, TYPING, *table) if lesson]
