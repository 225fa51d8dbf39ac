"""What the referee checked in a game, counted from the steps that it closed."""

from typing import NamedTuple

from carats.client.reports.words import counted
from carats.protocol.audit import Report
from carats.protocol.position import Call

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
    referee, tally = report.referee, report.tally
    signed = len(referee.entries)
    found = [_check("signatures", signed, "entry", "signed by its author's key", "entries")]
    if (tip := referee.position) is None:
        return found
    seeds = f"{len(referee.seeds)} of {len(tip.state.seats)}"
    dealing, calls = tally.dealing, tally.by_call
    links = counted(calls[Call.TOSS], "link")
    scores = len(report.result.scores) if report.result else 0
    found += [
        Check(
            "the deal",
            tally.redone,
            f"of {counted(dealing, 'entry', 'entries')} redone from seeds; {seeds} seeds disclosed",
        ),
        _check("cards", len(tip.faces), "card", "opened by its key, and none twice"),
        _check("tosses", tip.tosses, "toss", f"from {links} of hash chain", "tosses"),
        _check(
            "sealed bids",
            calls[Call.REVEAL] - tally.grids,
            "bid",
            "legal, and true to its commitment",
        ),
        _check("peeks", calls[Call.ANSWER], "peek", "paid for, and answered under seal"),
        _check("moves", calls[Call.MOVE], "open move", "legal where it was made"),
    ]
    if "ratings" in tip.state.rules.extensions:
        found.append(_check("ratings", tally.grids, "grid", "true to its commitment"))
    return [*found, _check("scores", scores, "score", "worked out from the moves")]


def _check(subject: str, number: int, thing: str, how: str, things: str | None = None) -> Check:
    noun = counted(number, thing, things).partition(" ")[2]
    each = "" if number == 1 or how.startswith("from") else "each "
    return Check(subject, number, f"{noun}, {each}{how}" if number else noun)
