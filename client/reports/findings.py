"""The audit for a person to read: the verdict first, and then the grounds for it."""

from carats.client import outcome
from carats.client.reports.checks import UNPROVED, checks
from carats.client.reports.logs import Game
from carats.client.reports.proof import proofs
from carats.client.reports.words import counted, moment, table_code, table_words
from carats.client.typeset import columns, listed
from carats.protocol.audit import Report, Verdict

_MOST_DAMAGE_SHOWN = 10


def brief(game: Game) -> list[str]:
    """The verdict, the game that it is about, and all that is wrong."""
    report = game.report
    code = f" Table code: {known}." if (known := table_code(report)) else ""
    lines = [
        outcome.verdict_line(report),
        f"Game: {table_words(report)}.{code}",
        f"{'Log' if len(game.logs) == 1 else 'Logs, merged'}: {', '.join(game.logs)}",
    ]
    for proof in proofs(report):
        lines += [
            "",
            f"{proof.name} cheated {proof.when}.",
            f"  Fault:   {proof.reason}",
            f"  Signed:  {proof.signed}",
            f"  Owed:    {proof.owed}",
            "  Proof, in these signed entries (--entries prints them):",
            *(f"    {entry}" for entry in proof.entries),
        ]
    if report.damage:
        lines += ["", "Damage:", *(f"  {line}" for line in damage(report))]
    if report.damage or report.verdict is not Verdict.FAIR:
        lines += ["", f"What still holds: {what_holds(report)}"]
    return lines


def full(game: Game) -> list[str]:
    report = game.report
    checked = checks(report)
    rows = columns([[check.subject, str(check.number)] for check in checked])
    aligned = zip(rows, checked, strict=True)
    lines = [*brief(game), "", "Checked:", *(f"  {row} {check.detail}" for row, check in aligned)]
    if report.state and report.result:
        lines += ["", *outcome.score_lines(report.state, report.result)]
    if report.verdict is Verdict.FAIR:
        lines += ["", "A fair verdict does not prove:", *(f"  - {line}" for line in UNPROVED)]
    return lines


def reason(report: Report) -> str:
    """The verdict's line without the verdict itself."""
    return outcome.verdict_line(report).removeprefix(f"Verdict: {report.verdict.value}. ")


def damage(report: Report) -> list[str]:
    more = len(report.damage) - _MOST_DAMAGE_SHOWN
    rest = [f"and {counted(more, 'more place')}"] if more > 0 else []
    return [*report.damage[:_MOST_DAMAGE_SHOWN], *rest]


def what_holds(report: Report) -> str:
    referee, state = report.referee, report.state
    if report.verdict is Verdict.FAIR:
        return "everything, since another copy is intact."
    intact = f"{counted(len(referee.entries), 'entry', 'entries')} with a true signature"
    if state is None or referee.position is None:
        why = referee.lobby.unplayable
        return f"{intact}, but no game starts in them" + (f": {why}." if why else ".")
    advice = " Audit it together with another player's copy, which may fill the gaps."
    advice *= report.verdict is Verdict.DAMAGED
    stop = f"step {referee.position.step}, {moment(state)}"
    if report.verdict is Verdict.CHEATED:
        if report.result:
            return "the scores, since the foul came to light after a fully checked end."
        return f"{intact}. The game is void, and its replay stops at {stop}."
    if report.result is None:
        return f"{intact}. The game follows the rules up to {stop}, and has no result.{advice}"
    unchecked = [state.names[seat] for seat in state.seats if seat not in referee.seeds]
    deal = f" The deal could not be checked for {listed(unchecked)}." if unchecked else ""
    return f"{intact}. The game follows the rules to its end, and is scored.{deal}{advice}"
