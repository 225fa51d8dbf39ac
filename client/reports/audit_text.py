"""Words an audit for `carats audit` and the web page: the verdict, and then the grounds for it."""

from collections import Counter
from typing import NamedTuple

from carats.client.reports.foul_text import describe_fouls
from carats.client.reports.log_files import AuditedGame
from carats.client.text import handovers, results
from carats.client.text.phrases import check_number, moment, table_words
from carats.client.text.typeset import columns, indented
from carats.messages import InContext, Message, Plural, Text, joined, listed, sentences
from carats.protocol import evidence
from carats.protocol.audit import Report, Verdict
from carats.protocol.table.position import Call

_MOST_DAMAGE_SHOWN = 10
UNPROVED = (
    Message("that players kept their secrets from each other: they can always talk"),
    Message("who sat behind a name: keys are made anew for each table"),
    Message(
        "that this is the game that you played: compare the check number with the one that you saw"
    ),
)


class Check(NamedTuple):
    """A row of the table that says what an audit checked."""

    subject: Message
    number: int
    detail: Message  # Reads on from the number, which has a column of its own.


def checks(report: Report) -> list[Check]:
    """Return a row for each kind of thing that the audit checked, with how many there were."""
    referee, (calls, grids, dealing, redone) = report.referee, evidence.tally(report.referee)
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
    found.append(_proofs_check(report))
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


def _proofs_check(report: Report) -> Check:
    (good, posted), proven = report.proof_count, report.proven
    how = Plural(
        "of {count} proof of a shuffle or relock good; proven: {who}",
        "of {count} proofs of shuffles and relocks good; proven: {who}",
        posted,
        who=listed(proven) if proven else Message("nobody"),
    )
    return Check(Message("proofs"), good, how if posted else InContext("after 0", "proofs"))


def _check(subject: Message, number: int, detail: Message, if_none: Message) -> Check:
    """Return a row, with other words for a count of 0: English says "0 bids", French "0 offre"."""
    return Check(subject, number, detail if number else if_none)


def brief(game: AuditedGame) -> list[Text]:
    """Return the short report: the verdict, the game that it is about, and all that is wrong."""
    report, code = game.report, check_number(game.report)
    about = Message("Game: {table}.", table=table_words(report))
    lines: list[Text] = [
        results.verdict_line(report),
        sentences(about, code and Message("Check number: {code}.", code=code)),
        Plural("Log: {logs}", "Logs, merged: {logs}", len(game.logs), logs=joined(", ", game.logs)),
    ]
    if changes := handovers.changes(report.referee):
        claim = Message("Handovers (a taker's name is only its own claim):")
        lines += ["", claim, *indented(changes)]
    if bots := handovers.bots(report.referee):
        lines += [
            "",
            Message("Bots (the machine that runs a bot knows its card):"),
            *indented(bots),
        ]
    for proof in describe_fouls(report):
        details = [
            Message("Fault:   {reason}", reason=proof.reason),
            Message("Signed:  {signed}", signed=proof.signed),
            Message("Owed:    {owed}", owed=proof.owed),
            Message("Proof, in these signed entries (--entries prints them):"),
            *indented(proof.entries),
        ]
        lines += ["", Message("{who} cheated {when}.", who=proof.name, when=proof.when)]
        lines += indented(details)
    if report.damage:
        lines += ["", Message("Damage:"), *indented(damage(report))]
    if report.damage or report.verdict is not Verdict.FAIR:
        lines += ["", what_holds(report)]
    return lines


def one_of_many(game: AuditedGame) -> list[Text]:
    """Return the report for one table among several: `brief`, and a line on any proofs."""
    lines, proofs = brief(game), _proofs_check(game.report)
    if game.report.proof_count[1]:
        lines.insert(3, Message("Proofs: {good} {rest}", good=proofs.number, rest=proofs.detail))
    return lines


def full(game: AuditedGame) -> list[Text]:
    """Return the long report: `brief`, what was checked, and the scores."""
    report = game.report
    checked = checks(report)
    rows = columns([[check.subject, check.number] for check in checked])
    aligned = (sentences(row, check.detail) for row, check in zip(rows, checked, strict=True))
    verdict, *about = brief(game)
    lines = [
        verdict,
        *indented(_assurances(report)),
        *about,
        "",
        Message("Checked:"),
        *indented(aligned),
    ]
    if report.state and report.result:
        lines += ["", *results.score_lines(report.state, results.settled(report))]
    if report.verdict is Verdict.FAIR:
        lines += ["", Message("A fair verdict does not prove:"), *indented(UNPROVED, "  - ")]
    return lines


def _assurances(report: Report) -> list[Message]:
    """Say in ordinary words what the checks have shown of a game that was played out honestly."""
    if report.verdict not in (Verdict.FAIR, Verdict.PARTIAL):
        return []
    deal = Message("The deal was honest: nobody chose, marked or copied a card.")
    return [
        *([] if report.referee.unchecked else [deal]),
        Message("No bid was changed: each sealed bid was opened just as it was sealed."),
        Message("The scores add up: they were worked out again from every move."),
    ]


def damage(report: Report) -> list[Text]:
    """Return the first few places at which the log is damaged, and a count of the rest."""
    more = len(report.damage) - _MOST_DAMAGE_SHOWN
    rest = [Plural("and {count} more place", "and {count} more places", more)] if more > 0 else []
    return [*report.damage[:_MOST_DAMAGE_SHOWN], *rest]


def what_holds(report: Report) -> Message:
    """Say how much of a game can still be trusted, despite a foul, damage or an early end."""
    return Message("What still holds: {sound}", sound=_describe_valid_part(report))


def _describe_valid_part(report: Report) -> Message:
    referee, state = report.referee, report.state
    if report.verdict is Verdict.FAIR:
        return Message("everything, since another copy is intact.")
    count = len(referee.entries)
    signed = Plural(
        "{count} entry with a true signature", "{count} entries with a true signature", count
    )
    if state is None or referee.position is None:
        if why := referee.lobby.unplayable:
            return Message("{entries}, but no game starts in them: {why}.", entries=signed, why=why)
        return Message("{entries}, but no game starts in them.", entries=signed)
    stop = {"step": referee.position.step, "when": moment(state)}
    if report.verdict is Verdict.CHEATED and report.result:
        return Message("the scores, since the game was played to its end on a sound deal.")
    if report.verdict is Verdict.CHEATED:
        said = [Message("The game is void, and its replay stops at step {step}, {when}.", **stop)]
    elif report.result is None:
        said = [
            Message(
                "The game follows the rules up to step {step}, {when}, and has no result.", **stop
            )
        ]
    else:
        said = [Message("The game follows the rules to its end, and is scored.")]
        if unchecked := [state.names[seat] for seat in referee.unchecked]:
            said.append(Message("The deal could not be checked for {who}.", who=listed(unchecked)))
    if report.verdict is Verdict.DAMAGED:
        said.append(
            Message("Audit it together with another player's copy, which may fill the gaps.")
        )
    return sentences(Message("{entries}.", entries=signed), *said)


def tally(verdicts: Counter[Verdict]) -> Message:
    """Say how many of the audited tables got each verdict."""
    found = [joined(" ", [verdicts[v], results.VERDICT_WORDS[v]]) for v in Verdict if verdicts[v]]
    return Plural(
        "{count} table: {all}.", "{count} tables: {all}.", verdicts.total(), all=joined(", ", found)
    )
