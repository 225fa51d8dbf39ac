"""What the referee checked in a game, in words."""

from typing import NamedTuple

from carats.messages import InContext, Message, Plural, listed
from carats.protocol.audit import Report
from carats.protocol.table.position import Call

UNPROVED = (
    Message("that players kept their secrets from each other: they can always talk"),
    Message("who sat behind a name: keys are made anew for each table"),
    Message(
        "that this is the game that you played: compare the check number with the one that you saw"
    ),
)


class Check(NamedTuple):
    subject: Message
    number: int
    detail: Message  # Reads on from the number, which has a column of its own.


def checks(report: Report) -> list[Check]:
    referee, (calls, grids, dealing, redone) = report.referee, report.tally
    n = len(referee.entries)
    how = Plural("entry, signed by its author's key", "entries, each signed by its author's key", n)
    found = [_check(Message("signatures"), n, how, InContext("after 0", "entries"))]
    if (tip := referee.position) is None:
        return found
    how = Plural(
        "of {count} entry redone from seeds; {seeds} of {seats} seeds disclosed",
        "of {count} entries redone from seeds; {seeds} of {seats} seeds disclosed",
        dealing,
        seeds=len(referee.seeds),
        seats=len(tip.state.seats),
    )
    found.append(Check(Message("the deal"), redone, how))
    found.append(proofs_check(report))
    n = len(tip.faces)
    how = Plural(
        "card, opened by its key, and none twice",
        "cards, each opened by its key, and none twice",
        n,
    )
    found.append(_check(Message("cards"), n, how, InContext("after 0", "cards")))
    n, links = tip.tosses, Plural("{count} link", "{count} links", calls[Call.TOSS])
    how = Plural("toss, from {of} of hash chain", "tosses, from {of} of hash chain", n, of=links)
    found.append(_check(Message("tosses"), n, how, InContext("after 0", "tosses")))
    n = calls[Call.REVEAL] - grids
    how = Plural(
        "bid, legal, and true to its commitment", "bids, each legal, and true to its commitment", n
    )
    found.append(_check(Message("sealed bids"), n, how, InContext("after 0", "bids")))
    n = calls[Call.ANSWER]
    how = Plural(
        "peek, paid for, and answered under seal",
        "peeks, each paid for, and answered under seal",
        n,
    )
    found.append(_check(Message("peeks"), n, how, InContext("after 0", "peeks")))
    n = calls[Call.MOVE]
    how = Plural(
        "open move, legal where it was made", "open moves, each legal where it was made", n
    )
    found.append(_check(Message("moves"), n, how, InContext("after 0", "open moves")))
    if "ratings" in tip.state.rules.extensions:
        how = Plural("grid, true to its commitment", "grids, each true to its commitment", grids)
        found.append(_check(Message("ratings"), grids, how, InContext("after 0", "grids")))
    n = len(report.result.scores) if report.result else 0
    how = Plural("score, worked out from the moves", "scores, each worked out from the moves", n)
    return [*found, _check(Message("scores"), n, how, InContext("after 0", "scores"))]


def proofs_check(report: Report) -> Check:
    (good, posted), proven = report.proof_count, report.proven
    how = Plural(
        "of {count} proof of a shuffle or relock good; proven: {who}",
        "of {count} proofs of shuffles and relocks good; proven: {who}",
        posted,
        who=listed(proven) if proven else Message("nobody"),
    )
    return Check(Message("proofs"), good, how if posted else InContext("after 0", "proofs"))


def _check(subject: Message, number: int, detail: Message, if_none: Message) -> Check:
    """English says "0 bids", and French "0 offre"."""
    return Check(subject, number, detail if number else if_none)
