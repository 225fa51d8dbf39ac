"""What the referee checked in a game, counted from the steps that it closed."""

from collections import Counter
from typing import NamedTuple

from carats.client.reports.words import counted
from carats.protocol.audit import Report
from carats.protocol.disclosure import SEEDED_CALLS
from carats.state import Phase

UNPROVED = (
    "that players kept their secrets from each other: they can always talk",
    "who sat behind a name: keys are made anew for each table",
    "that this is the game that you played: compare the table code with the one that you saw",
)


class Check(NamedTuple):
    subject: str
    number: int
    detail: str  # Reads on from the number.


def checks(report: Report) -> list[Check]:
    referee, tally = report.referee, _tally(report)
    signed = len(referee.entries)
    found = [_check("signatures", signed, "entry", "signed by its author's key", "entries")]
    if referee.chain is None or referee.signatures is None:
        return found
    seeds = f"{len(referee.signatures.seeds)} of {len(referee.chain.tip.state.seats)}"
    dealing = sum(tally[call] for call in SEEDED_CALLS)
    links = counted(tally["toss"], "link")
    scores = len(report.result.scores) if report.result else 0
    found += [
        Check(
            "the deal",
            tally["redone"],
            f"of {counted(dealing, 'entry', 'entries')} redone from seeds; {seeds} seeds disclosed",
        ),
        _check("cards", len(referee.chain.tip.faces), "card", "opened by its key, and none twice"),
        _check("tosses", referee.chain.tip.tosses, "toss", f"from {links} of hash chain", "tosses"),
        _check("sealed bids", tally["sealed bid"], "bid", "legal, and true to its commitment"),
        _check("peeks", tally["answer"], "peek", "paid for, and answered under seal"),
        _check("moves", tally["move"], "open move", "legal where it was made"),
    ]
    if "ratings" in referee.chain.tip.state.rules.extensions:
        found.append(_check("ratings", tally["grid"], "grid", "true to its commitment"))
    return [*found, _check("scores", scores, "score", "worked out from the moves")]


def _check(subject: str, number: int, thing: str, how: str, things: str | None = None) -> Check:
    noun = counted(number, thing, things).partition(" ")[2]
    each = "" if number == 1 or how.startswith("from") else "each "
    return Check(subject, number, f"{noun}, {each}{how}" if number else noun)


def _tally(report: Report) -> Counter[str]:
    referee, tally = report.referee, Counter[str]()
    if referee.chain is None or referee.signatures is None:
        return tally
    # The referee stops redoing a seat's deal once that seat is named.
    culprits = {foul.entry.author for foul in referee.fouls}
    for position in referee.chain.positions[:-1]:
        call = position.call
        if call == "reveal":
            call = "grid" if position.state.phase is Phase.GRIDS else "sealed bid"
        for seat, entry in referee.chain.entries_at(position).items():
            tally[call] += 1
            if call in SEEDED_CALLS and seat in referee.signatures.seeds:
                tally["redone"] += entry.author not in culprits
    return tally
