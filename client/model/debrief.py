"""Explains to one person why a game went as it did, for the screen and for plain mode.

A debrief has the figures of each seat at the true values, and remarks from the review of the
person's own play: how much of the score was luck, and which mistakes cost most.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from carats import events
from carats.client.model.estimates import mean
from carats.client.reports import analysis, review
from carats.client.reports.analysis import Story
from carats.client.reports.review import Review
from carats.client.text import handovers, results
from carats.items import Amount, Colour, Items
from carats.messages import Message, Plural, clauses, listed, sentences
from carats.narration import player, signed
from carats.protocol.audit import Verdict
from carats.scoring import Result
from carats.state import State
from carats.strategies import advice
from carats.view import View


class Remark(NamedTuple):
    title: Message
    text: Message
    style: str


class SeatResult(NamedTuple):
    """A seat at the end, with the colour whose card it held."""

    rank: int
    name: str
    score: int
    wealth: tuple[int, ...]  # At the start, after each sale, and then with any ratings.
    heap: Items
    bonus: int  # For its ratings.
    colour: Colour
    truth: int
    belief: int  # Just before the cards were turned: the person's guess, or else the notebook's.
    was_seen: bool  # Then the belief was knowledge.
    was_guessed: bool
    is_you: bool
    is_redrawn: bool = False  # Then `truth` is a card drawn anew, since nobody could show its own.


class Debrief(NamedTuple):
    headline: Message
    finishers: tuple[SeatResult, ...]  # The winner first.
    rounds: tuple[int, ...]  # The round of each of those steps.
    remarks: tuple[Remark, ...]
    payments: Message | None
    verdict: Verdict
    verdict_line: Message
    review: Review | None  # None for a spectator.


def of_game(story: Story, view: View | None, guesses: Mapping[Colour, int]) -> Debrief | None:
    """Return the debrief of a game, or None unless it was played out. A spectator has no view."""
    state, result, wealth = story.state, story.report.result, analysis.wealth_lines(story)
    if result is None or wealth is None or len(wealth[0]) < 2:
        return None
    seat, before = view.seat if view else None, before_the_cards(state)
    knower = View(before, view.seat, view.valuation, (), view.peeked) if view else before
    odds, prices = advice.beliefs(knower), story.prices
    seen = {*view.peeked, seat} if view else set()
    seen |= {each for each in state.seats if before.valuations[each] is not None}
    believed = {colour: round(mean(odds[colour])) for colour in state.colours}
    rounds = [sale.round for sale in analysis.sales(story)]
    if any(result.bonuses):
        wealth = [[*line, score] for line, score in zip(wealth, result.scores, strict=True)]
        rounds.append(rounds[-1])
    finishers = tuple(
        SeatResult(
            result.ranks[each],
            state.names[each],
            result.scores[each],
            tuple(wealth[each]),
            state.holdings[each],
            result.bonuses[each],
            colour := state.colours[each],
            prices[colour],
            believed[colour] if each in seen else guesses.get(colour, believed[colour]),
            was_seen=each in seen,
            was_guessed=each not in seen and colour in guesses,
            is_you=each == seat,
            is_redrawn=each in state.redrawn,
        )
        for each in sorted(state.seats, key=result.ranks.__getitem__)
    )
    payments = results.payments(state, results.settled(story.report))
    reviewed = None if seat is None else review.of_seat(story, seat)
    return Debrief(
        _headline(state, result, seat),
        finishers,
        tuple(rounds),
        tuple(_remarks(story, reviewed)),
        Message("{payments}.", payments=clauses(payments)) if payments else None,
        story.report.verdict,
        results.verdict_line(story.report),
        reviewed,
    )


def of_past_game(story: Story, seat: int | None) -> Debrief | None:
    """Return a seat's debrief from the log alone, which keeps none of the person's guesses."""
    return of_game(story, None if seat is None else story.view(story.state, seat), {})


def before_the_cards(state: State) -> State:
    """Return the state as it was just before the ratings and the valuations were shown."""
    ending = events.Rated | events.ValuationShown
    history = tuple(event for event in state.history if not isinstance(event, ending))
    shown = {event.seat: event.valuation for event in history if isinstance(event, events.Left)}
    return state._replace(history=history, valuations=tuple(map(shown.get, state.seats)))


def _headline(state: State, result: Result, seat: int | None) -> Message:
    winners = results.winners(state, result)
    if seat is None or seat in state.left:
        return sentences(*winners)
    if seat not in result.winners:
        gap = result.scores[result.winners[0]] - result.scores[seat]
        behind = Plural("You are {count} point behind.", "You are {count} points behind.", gap)
        return sentences(*winners, behind if gap > 0 else None)
    return sentences(*winners, Message("Well played!"))


def in_sentences(debrief: Debrief) -> list[Message]:
    """Return a debrief as lines for plain mode, without the scores and the verdict."""
    told = [Message("== Looking back ==")]
    ends = dict(zip(debrief.rounds, range(1, len(debrief.rounds) + 1), strict=True)).values()
    for each in debrief.finishers:
        if each.is_you or each.rank == 1:
            course = Message(
                "{who} began on {start}, and ended the rounds on {figures}.",
                who=each.name,
                start=each.wealth[0],
                figures=listed(each.wealth[sale] for sale in ends),
            )
            told.append(course)
    for each in (each for each in debrief.finishers if not each.is_redrawn):
        facts = {"colour": each.colour, "belief": signed(each.belief), "truth": signed(each.truth)}
        if each.was_guessed:
            told.append(Message("You thought {colour} was {belief}: it was {truth}.", **facts))
        elif not each.was_seen:
            told.append(Message("{colour!c} looked like {belief}, and it was {truth}.", **facts))
    return told + [Message("{title}: {text}", title=r.title, text=r.text) for r in debrief.remarks]


def par_remark(par: review.Estimate | None) -> Remark:
    """Return the remark on a player's par: the expert bot's average score with the same cards.

    If `par` is None, the remark says that the figure is still being worked out.
    """
    text = Message("Working out what the expert scores with your cards.")
    if par:
        text = Message("{value} ±{error}: the expert's average with your cards.", **par._asdict())
    return Remark(Message("Par"), text, "strong")


def _remarks(story: Story, reviewed: Review | None) -> Iterator[Remark]:
    """Yield the remarks for the person whose play was reviewed, or else for a spectator."""
    state = story.state
    if notice := results.redraw_notice(state):
        yield Remark(Message("Redrawn"), notice, "warning")
    if changes := handovers.changes(story.report.referee):
        yield Remark(Message("Handover"), sentences(*changes), "strong")
    if reviewed:
        yield Remark(Message("Your score"), review.parts_words(reviewed), "strong")
        play = sentences(review.summary(reviewed), reviewed.stop)
        yield Remark(Message("Your play"), play, "warning" if reviewed.mistakes else "good")
        if worst := max(reviewed.mistakes, key=lambda each: each.loss, default=None):
            text = sentences(Message("Sale {n}.", n=worst.sale), review.mistake_words(worst))
            yield Remark(Message("Costliest"), text, "lesson")
    elif bluff := analysis.boldest_bluff(story):
        own = Amount(abs(bluff.gems), state.colours[bluff.seat])
        facts = {"who": player(state, bluff.seat), "gems": own}
        text = Message("{who} took in {gems}, knowing that it was bad.", **facts)
        if bluff.gems < 0:
            text = Message("{who} gave up {gems}, knowing that it was good.", **facts)
        yield Remark(Message("Boldest bluff"), text, "warning")
