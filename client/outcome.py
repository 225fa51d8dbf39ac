"""The end of a game in words: how the scores add up, and the verdict."""

from carats import scoring
from carats.client.typeset import columns, listed
from carats.extensions import ratings
from carats.extensions.sharks import tokens
from carats.items import GOLD
from carats.narration import signed
from carats.protocol.audit import Report, Verdict
from carats.protocol.referee import Status
from carats.scoring import Result
from carats.state import State


def score_lines(state: State, result: Result) -> list[str]:
    kinds, prices = (*state.colours, GOLD), scoring.prices(state)
    bonus = ["bonus"] if result.official_grid else []
    rows = [
        ["", "", *map(str, kinds), *bonus, "score"],
        ["", "each is worth", *(signed(prices[kind]) for kind in kinds), *("" for _ in bonus), ""],
    ]
    for seat in sorted(state.seats, key=lambda seat: result.ranks[seat]):
        name = state.names[seat] + (" (left)" if seat in state.left else "")
        counts = (str(state.holdings[seat][kind]) for kind in kinds)
        extra = (signed(result.bonuses[seat]) for _ in bonus)
        rows.append([f"{result.ranks[seat]}.", name, *counts, *extra, str(result.scores[seat])])
    lines = columns(rows, left=2)
    lines += [
        f"Nobody could show {state.colours[seat]}'s card, so it was drawn anew."
        for seat in sorted(state.redrawn)
    ]
    if result.official_grid:
        grades = zip(ratings.GRADES, result.official_grid, strict=False)
        lines.append("Ratings: " + ", ".join(f"{colour} {grade}" for grade, colour in grades) + ".")
    if result.balances:
        owed = (
            f"{name} {tokens(sum_)}"
            for name, sum_ in zip(state.names, result.balances, strict=True)
        )
        lines.append(f"Balances, in play tokens: {', '.join(owed)}.")
        lines += [
            f"  {state.names[payer]} pays {state.names[payee]} {tokens(amount)}"
            for payer, payee, amount in result.payments
        ]
    if winners := [state.names[seat] for seat in result.winners]:
        lines.append(f"{listed(winners)} {'wins' if len(winners) == 1 else 'share the win'}.")
    return lines


def verdict_line(report: Report) -> str:
    referee, absent = report.referee, ", ".join(report.absent)
    match report.verdict:
        case Verdict.FAIR:
            why = "Played to the end, every seed disclosed, and everything checks."
        case Verdict.PARTIAL:
            why = f"Played out, but provisional. Dropped, or disclosed no seed: {absent}."
        case Verdict.CHEATED:
            why = " ".join(f"{referee.name_of(f.entry.author)}: {f.reason}." for f in referee.fouls)
        case Verdict.DAMAGED:
            why = "The log was altered or has a hole. That is no player's fault."
        case Verdict.UNFINISHED:
            spoiled = referee.spoiled
            ended = "abandoned" if referee.status is Status.ABANDONED else "not played to the end"
            why = f"The deal was spoiled: {spoiled}." if spoiled else f"Sound so far, but {ended}."
            why += f" Missing: {absent}." if absent else ""
    return f"Verdict: {report.verdict.value}. {why}"


def lines(report: Report) -> list[str]:
    scores = score_lines(report.state, report.result) if report.state and report.result else []
    return [*scores, verdict_line(report)]
