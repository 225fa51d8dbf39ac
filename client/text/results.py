"""Words the end of a game, for the table and for the reports: scores, payments and the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from carats import scoring
from carats.client.text import handovers
from carats.client.text.typeset import columns, indented
from carats.extensions import ratings
from carats.extensions.sharks import in_whole_hundredths, settle, tokens
from carats.items import GOLD, Colour
from carats.messages import InContext, Message, Plural, Text, joined, listed, sentences
from carats.narration import player, signed
from carats.protocol.audit import Report, Verdict
from carats.protocol.table.faults import Foul
from carats.protocol.table.referee import Referee, Status
from carats.rules import Rules
from carats.rules_file import tokens_as_written
from carats.scoring import Result
from carats.state import State

VERDICT_WORDS = {
    Verdict.FAIR: Message("fair"),
    Verdict.PARTIAL: Message("partial"),
    Verdict.CHEATED: Message("cheated"),
    Verdict.DAMAGED: Message("damaged"),
    Verdict.UNFINISHED: Message("unfinished"),
}
BOTS_ARE_SHARED = Message("The people share equally what the bots won or lost.")


def lines(report: Report) -> list[Text]:
    """Return a game's scores, if it has any, and then its verdict."""
    scores = score_lines(report.state, settled(report)) if report.state and report.result else []
    return [*scores, verdict_line(report)]


def score_lines(state: State, result: Result) -> list[Text]:
    """Return the table of scores, the payments, and who won."""
    return [*scores(state, result), *indented(payments(state, result)), *winners(state, result)]


def scores(state: State, result: Result) -> list[Text]:
    """Return the table of holdings and scores, and the notes under it."""
    kinds, prices = (*state.colours, GOLD), scoring.prices(state)
    bonus = [Message("bonus")] if result.official_grid else []
    values = (marked(state, kind, signed(prices[kind])) for kind in kinds)
    rows: list[list[object]] = [
        ["", "", *kinds, *bonus, Message("score")],
        ["", Message("each is worth"), *values, *("" for _ in bonus), ""],
    ]
    for seat in sorted(state.seats, key=lambda seat: result.ranks[seat]):
        who = player(state, seat)
        name = Message("{who} (left)", who=who) if seat in state.left else who
        counts = (state.holdings[seat][kind] for kind in kinds)
        extra = (signed(result.bonuses[seat]) for _ in bonus)
        rows.append([f"{result.ranks[seat]}.", name, *counts, *extra, result.scores[seat]])
    footnotes = (joined(" ", ["*", sentence]) for sentence in redraws(state))
    lines: list[Text] = [*columns(rows, left=2), *footnotes]
    if result.official_grid:
        grades = (
            joined(" ", pair) for pair in zip(result.official_grid, ratings.GRADES, strict=False)
        )
        lines.append(Message("Ratings: {grades}.", grades=joined(", ", grades)))
    if result.balances:
        owed = (
            joined(" ", [player(state, s), sum_of_tokens(result.balances[s])]) for s in state.seats
        )
        lines.append(Message("Balances, in play tokens: {balances}.", balances=joined(", ", owed)))
        if list(result.payments) != settle(result.balances):
            lines.append(BOTS_ARE_SHARED)
        if state.redrawn and state.charges_worst_card:
            lines.append(Message("A seat whose card was redrawn pays as if it had the worst one."))
    return lines


def redraws(state: State) -> list[Message]:
    """Return a sentence for each colour whose value is not that of the card which was dealt."""
    return [
        Message(
            "Nobody could show {colour}'s card, so its value was redrawn: {worth}.",
            colour=state.colours[seat],
            worth=signed(state.valuations[seat] or 0),
        )
        for seat in sorted(state.redrawn)
    ]


def redraw_notice(state: State) -> Message | None:
    """Return the warning that a report's figures rest on redrawn values, if any was redrawn."""
    warning = Message("The figures here use that value, which nobody could know during play.")
    return sentences(*redraws(state), warning) if state.redrawn else None


def marked(state: State, colour: Colour, value: Text) -> Text:
    """Return a colour's value, with a star that points to a footnote if it was redrawn."""
    is_redrawn = any(state.colours[seat] == colour for seat in state.redrawn)
    return joined("", ["*", value]) if is_redrawn else value


def sum_of_tokens(hundredths: int) -> Message:
    """Return a sum of play tokens, written with the decimal mark of the reader's language."""
    return _with_own_decimal_mark(tokens(hundredths))


def stakes(rules: Rules) -> dict[str, Message]:
    """Return the values of `stake` and `ante` for a message, as a rules file would give them."""
    amounts = {"stake": rules.stake, "ante": rules.ante}
    return {name: _with_own_decimal_mark(tokens_as_written(n)) for name, n in amounts.items()}


def _with_own_decimal_mark(number: str) -> Message:
    """Write a number such as "1.50" with the decimal mark of the reader's language."""
    whole, _, part = number.partition(".")
    if not part:
        return joined("", [whole])
    return InContext("a decimal number", "{whole}.{part}", whole=whole, part=part)


def shares(balances: Sequence[int], are_bots: Sequence[bool]) -> list[Fraction]:
    """Return each seat's balance, with the bots' net gain or loss shared among the people."""
    seats = list(zip(balances, are_bots, strict=True))
    of_bots = sum(balance for balance, is_bot in seats if is_bot)
    share = Fraction(of_bots, are_bots.count(False) or 1)
    return [Fraction(0) if is_bot else balance + share for balance, is_bot in seats]


def settled(report: Report) -> Result:
    """Return a game's result. Where two or more people played, its payments leave the bots out."""
    result = report.result
    assert result is not None
    are_bots = [guest.bot for guest in report.referee.seated]
    if not result.balances or are_bots.count(False) < 2:
        return result
    dues = in_whole_hundredths(shares(result.balances, are_bots))
    return replace(result, payments=tuple(settle(dues)))


def payment(payer: object, payee: object, hundredths: int) -> Message:
    return Message(
        "{payer} pays {payee} {sum}", payer=payer, payee=payee, sum=sum_of_tokens(hundredths)
    )


def payments(state: State, result: Result) -> list[Message]:
    return [
        payment(player(state, payer), player(state, payee), amount)
        for payer, payee, amount in result.payments
    ]


def winners(state: State, result: Result) -> list[Message]:
    """Return the line that says who won, or no line if everybody left."""
    who, count = listed(player(state, seat) for seat in result.winners), len(result.winners)
    return [Plural("{who} wins.", "{who} share the win.", count, who=who)] if count else []


def verdict_line(report: Report) -> Message:
    verdict = VERDICT_WORDS[report.verdict]
    return Message("Verdict: {verdict}. {reason}", verdict=verdict, reason=reason(report))


def reason(report: Report) -> Message:
    """Return the grounds for a game's verdict."""
    referee, absent = report.referee, joined(", ", report.absent)
    match report.verdict:
        case Verdict.FAIR:
            return Message("Played to the end, and everything checks.")
        case Verdict.PARTIAL:
            return Message(
                "Played out, but provisional. Dropped, or disclosed no seed: {who}.", who=absent
            )
        case Verdict.CHEATED:
            return sentences(*(_accusation(referee, foul) for foul in referee.fouls))
        case Verdict.DAMAGED:
            return Message("The log was altered or has a hole. That is no player's fault.")
    if referee.spoiled:
        why = Message("The deal was spoiled: {reason}.", reason=referee.spoiled)
    elif referee.status is Status.ABANDONED:
        why = Message("Sound so far, but abandoned.")
    else:
        why = Message("Sound so far, but not played to the end.")
    return sentences(why, Message("Missing: {who}.", who=absent) if report.absent else None)


def _accusation(referee: Referee, foul: Foul) -> Message:
    author = foul.entry.author
    named = Message("{who}: {fault}.", who=referee.name_of(author), fault=foul.reason)
    return sentences(named, handovers.doubt(referee, foul))
