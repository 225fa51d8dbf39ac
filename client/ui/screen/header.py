"""The top row: how far the game has come, and what vouches for the table."""

from carats.client.model import proof_text, table_text
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line
from carats.messages import Message, Text, joined
from carats.narration import ROUND_WORDS
from carats.state import Phase, State

_GAP = ("bar", "   ")


def row(snapshot: Snapshot, width: int) -> Line:
    state = snapshot.state
    start = [("key", " 30 CARATS"), _GAP, ("bar strong", str(_title(snapshot)))]
    pips = _pips(state) if state and snapshot.is_dealt and not snapshot.is_ending else []
    badges = [proof_text.badge(snapshot) if snapshot.is_dealt else None]
    code = [Message("check number {code}", code=snapshot.code) if snapshot.code else None]
    short_code = [Message("check {code}", code=snapshot.code) if snapshot.code else None]
    choices = [
        (start + pips, _facts([*badges, *code])),
        (start, _facts([*badges, *code])),
        (start, _facts([*badges, *short_code])),
        (start, _facts([*code])),
    ]
    fitting = (choice for choice in choices if sum(map(lines.length, choice)) <= width)
    return lines.spread(*next(fitting, choices[-1]), width, ("bar", " "))


def _facts(facts: list[Message | None]) -> Line:
    return [("bar", f" {joined(' · ', filter(None, facts))} ")]


def _title(snapshot: Snapshot) -> Text:
    if snapshot.is_ending:
        return Message("The end")
    if snapshot.state:
        return table_text.progress(snapshot.state) if snapshot.is_dealt else Message("Dealing")
    if snapshot.table and not snapshot.is_solo:
        return Message("Table '{name}'", name=snapshot.table.name)
    return Message("A new game")


def _pips(state: State) -> Line:
    """A dot for each sale of each round, filled once it has begun."""
    seats = len(state.names)
    begun = state.round * seats
    if state.phase not in (Phase.FIRST_SELLER, Phase.SPARE):
        begun += (state.turn.seller - state.first_seller) % seats + 1
    pips: Line = []
    for number, name in enumerate(ROUND_WORDS):
        done = min(seats, max(0, begun - number * seats))
        pips += [_GAP, ("bar", f"{name} "), ("key", "•" * done), ("bar", "·" * (seats - done))]
    return pips
