"""Tells a past game as text, for `carats replay` and for the replay page of the screen."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from carats import events as e
from carats.client.reports import analysis, audit_text, review
from carats.client.reports.analysis import Prices, Story, prices_of, worth
from carats.client.text import handovers, results
from carats.client.text.phrases import table_words
from carats.client.text.typeset import columns, indented
from carats.items import NOTHING
from carats.messages import Message, Plural, Text, clauses, joined, sentences
from carats.narration import card_words, player, signed, tell
from carats.protocol.audit import Report, Verdict
from carats.rules import HAND_SIZE
from carats.state import State
from carats.transfers import transfers


class Replay:
    """A game told scene by scene, with all cards face up or as the seat `viewer` saw it.

    Scene 0 is the deal, scene n shows the game after n events, and the last is the result.
    """

    def __init__(self, story: Story, viewer: int | None = None) -> None:
        self.story, self.viewer = story, viewer
        self.last = len(story.moments) + 1
        self._state = story.state
        self._chat: dict[int, list[Text]] = defaultdict(list)
        for remark in story.chat:
            said = Message('{who} says "{words}"', who=remark.name, words=remark.words)
            self._chat[min(remark.after, self.last - 1)].append(said)
        self._prices = list(self._prices_by_scene())

    @property
    def viewpoint(self) -> Message:
        if self.viewer is None:
            return Message("all cards face up")
        return Message("as {who} saw it", who=player(self._state, self.viewer))

    def transcript(self) -> list[Text]:
        """Return the whole game as lines to print, with each mistake under its move."""
        seats = filter(self._sees_cards_of, self._state.seats)
        reviews = [review.of_seat(self.story, seat) for seat in seats]
        mistakes = {mistake.place + 1: mistake for each in reviews for mistake in each.mistakes}

        def scene(number: int) -> Iterator[Text]:
            yield from self.lines(number)
            if mistake := mistakes.get(number):
                yield from indented([sentences(Message("A mistake."), review.verdict(mistake))])

        table, viewpoint = table_words(self.story.report), self.viewpoint
        lines: list[Text] = [Message("Replay of {table}: {view}.", table=table, view=viewpoint), ""]
        heading, *rest = scene(0)
        lines += [heading, *indented(rest)]
        # Each sale is a paragraph, and so are a round's opening and the showing of the cards.
        parts = {n: (moment.round, moment.sale) for n, moment in enumerate(self.story.moments, 1)}
        for (_, sale), group in groupby(parts, key=parts.__getitem__):
            numbers = list(group)
            heading, *rest = (line for number in numbers for line in scene(number))
            if sale:
                heading = sentences(Message("Sale {n}.", n=sale), heading)
                rest += self._wealth_line(numbers[-1])
            lines += ["", heading, *indented(rest)]
        lines += ["", *self.lines(self.last)]
        for each in reviews:
            if each.decisions:
                lines += ["", *review_lines(self._state, each)]
        return lines

    # What the viewer knows

    def _prices_by_scene(self) -> Iterator[Prices]:
        """Yield the prices that the viewer knows at the deal, and then after each event."""
        seen = dict(enumerate(self.story.valuations))
        if self.viewer is not None:
            seen = {self.viewer: self.story.dealt[self.viewer]}
        yield prices_of(self._state, seen)
        for event in self._state.history:
            if isinstance(event, e.Peeked) and event.seat == self.viewer:
                seen[event.target] = self.story.dealt[event.target]
            elif isinstance(event, e.Left | e.ValuationShown) and event.valuation is not None:
                seen[event.seat] = event.valuation
            yield prices_of(self._state, seen)

    def _sees_cards_of(self, seat: int) -> bool:
        return self.viewer in (None, seat)

    # The parts of a scene

    def lines(self, number: int) -> list[Text]:
        """Return the lines that tell what happens in a scene, and the chat that follows."""
        if number == self.last:
            return ending(self.story.report)
        return [*(self._event_lines(number) if number else self._deal_lines()), *self._chat[number]]

    def _deal_lines(self) -> list[Text]:
        state = self._state
        lines: list[Text] = [Message("The cards are dealt.")]
        if not self.story.moments:
            lines = [Message("The deal was never finished.")]
        for seat in filter(self._sees_cards_of, state.seats):
            own = {"who": player(state, seat), "colour": state.colours[seat]}
            if (valuation := self.story.dealt[seat]) is None:
                lines.append(Message("{who} has {colour}, whose card is still secret.", **own))
            else:
                own["worth"] = signed(valuation)
                lines.append(Message("{who} has {colour}, whose card is {worth}.", **own))
            lines += indented(self._describe_hand(seat, 0))
        if self.viewer is None and (notice := results.redraw_notice(state)):
            lines.append(notice)
        return lines

    def _describe_hand(self, seat: int, number: int) -> list[Text]:
        before = self._state.history[:number]
        played = {event.card for event in before if isinstance(event, e.LotOffered)}
        known = self.story.hands[seat]
        cards: list[Text] = [
            card_words(self._state, card, seat) for card in known if card not in played
        ]
        secret = HAND_SIZE - len(known)
        never = Plural("{count} card never shown", "{count} cards never shown", secret)
        return [*cards, never] if secret else cards

    def _event_lines(self, number: int) -> list[Text]:
        event, prices = self._state.history[number - 1], self._prices[number]
        sentence, note = tell(self._state, event), None
        match event:
            case e.TurnBegan(seat) if self._sees_cards_of(seat):
                cards = clauses(self._describe_hand(seat, number))
                return [sentence, Message("Hand: {cards}.", cards=cards)]
            case e.Peeked(seat, target) if self._sees_cards_of(seat):
                if (card := self.story.dealt[target]) is not None:
                    note = Message("[sees {points}]", points=signed(card))
            case e.LotOffered(lot=items) | e.BidMade(items=items) if items != NOTHING:
                if (points := worth(items, prices)) is not None:
                    note = Message("[worth {points}]", points=signed(points))
            case e.Swapped() | e.SoldToBank():
                if gains := analysis.gains(event, prices):
                    each = (f"{self._state.names[seat]} {signed(gain)}" for seat, gain in gains)
                    return [sentence, Message("Net: {gains}.", gains=joined(", ", each))]
            case _:
                for side in transfers(event):
                    if side.change != NOTHING and (gain := worth(side.change, prices)) is not None:
                        note = Message("[net {points}]", points=signed(gain))
        return [sentences(sentence, note)]

    def _wealth_line(self, number: int) -> list[Message]:
        """Tell the wealth of each seat whose holdings and their prices the viewer knows."""
        table, prices = self.story.moments[number - 1].table, self._prices[number]
        known = [
            f"{table.names[seat]} {wealth}"
            for seat in table.seats
            if self._sees_cards_of(seat) or table.rules.open_screens
            if (wealth := worth(table.holdings[seat], prices)) is not None
        ]
        return [Message("Wealth: {all}.", all=joined(", ", known))] if known else []


def ending(report: Report) -> list[Text]:
    """Return the end of a replay: the scores, the verdict, any damage, and who played."""
    played = [*handovers.changes(report.referee), *handovers.bots(report.referee)]
    lines = [*results.lines(report), *audit_text.damage(report)]
    if report.verdict is not Verdict.FAIR:
        lines.append(audit_text.what_holds(report))
    return [*lines, *played]


def review_lines(state: State, reviewed: review.Review) -> list[Text]:
    """Return the sum of one seat's review: its play, the parts of its score, and any limits."""
    told: list[Text] = [review.summary(reviewed)] if reviewed.decisions else []
    if reviewed.parts:
        rows = [[part.title, signed(part.points)] for part in reviewed.parts]
        told += columns([*rows, [Message("score"), reviewed.score]])
    told += filter(None, (reviewed.notice, reviewed.stop))
    who = player(state, reviewed.seat)
    return [Message("Review of {who}, by what was known at each move:", who=who), *indented(told)]
