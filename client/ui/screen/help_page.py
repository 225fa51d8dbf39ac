"""Draws a table's help page: the current rules, what can be typed, and how to read the board."""

from collections.abc import Callable
from functools import partial

from carats.client.model.snapshot import Snapshot
from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.ui.input.interpreter import Action, Interpreter
from carats.client.ui.screen import boxes, gems
from carats.items import COLOURS
from carats.messages import Message

_TWO_COLUMNS = 120
_BOARD = (
    Message(
        "Across the table sit the others, each with a guess at their colour's worth, and their "
        "bid. The sale is in the middle. Your secret, gems and cards are at the bottom."
    ),
    Message(
        "-10 ±15 means about -10, give or take 15. It comes from the notebook's reading of the "
        "trades, so it moves with each lot and bid, and a good bluff fools it too."
    ),
    Message(
        "All begin with the same heap, so whoever gains most by trading wins. Your gain so far "
        "stands under your gems. The others' heaps are hidden, as at a real table."
    ),
    Message(
        "The bank's bag began with the same heap too, and takes in each fee and each lot that is "
        "sold to it, before the draw. Its figure is the average of all that you could draw."
    ),
    Message(
        "Click your gems to add them to a lot or a bid, and click them there to take them back. "
        "Click a card to play it, a bid to take it, or a seat to peek. The wheel scrolls. "
        "To select text, press F2, or hold Shift (in iTerm2, Option) while you drag."
    ),
)
_CHECK_NUMBER = Message("Friends who see the same check number, at the top, are in the same game.")


def rows(
    interpreter: Interpreter, choose: Callable[[str], None], width: int, height: int
) -> list[Line]:
    """Draw the help, which may be taller than `height`. `choose` gets an action that is clicked."""
    snapshot, actions = interpreter.snapshot, partial(_actions_box, interpreter.actions, choose)
    if width < _TWO_COLUMNS:
        return [*_rules(snapshot, width), *actions(width), *_board_legend(snapshot, width)]
    left, right = boxes.shares(width, 2)
    board = _board_legend(snapshot, right, airy=True)
    rules = _rules(snapshot, left, max(height, len(board) + len(actions(right))), airy=True)
    return boxes.beside(rules, board + actions(right, len(rules) - len(board)))


def _rules(now: Snapshot, width: int, least_height: int = 0, *, airy: bool = False) -> list[Line]:
    first, *others = lessons.for_help(now.table.rules if now.table else None, now.state)
    texts = [lines.tinted(first, "lesson"), *map(lines.tinted, others)]
    return boxes.text_box(Message("The rules"), texts, width, least_height, airy=airy)


def _actions_box(
    actions: list[Action], choose: Callable[[str], None], width: int, least_height: int = 0
) -> list[Line]:
    inside = []
    indent = 2 + max(lines.length(lines.tinted(action.usage)) for action in actions)
    for action in actions:
        usage = lines.fit(lines.tinted(action.usage, "call"), indent)
        row = lines.clickable(usage, partial(choose, action.keyword[0]))
        inside += lines.wrap(row + lines.tinted(action.summary), width - boxes.PADDING, indent)
    return boxes.box(Message("You can also type"), inside, width, least_height=least_height)


def _board_legend(now: Snapshot, width: int, *, airy: bool = False) -> list[Line]:
    shapes = [span for colour in COLOURS for span in (*gems.named(colour), ("", "  "))]
    texts = map(lines.tinted, _BOARD if now.is_solo else (*_BOARD, _CHECK_NUMBER))
    return boxes.text_box(Message("The board"), [shapes, *texts], width, airy=airy)
