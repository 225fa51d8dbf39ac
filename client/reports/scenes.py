"""The replay in lines of text, with all cards face up or as one seat saw the game."""

from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from carats import events as e
from carats.client import outcome
from carats.client.reports import analysis, findings
from carats.client.reports.story import Prices, Story, prices_of, transfers, worth
from carats.client.reports.words import counted, table_words, value
from carats.client.typeset import clip, columns
from carats.items import GOLD, NOTHING, Items
from carats.narration import card_words, signed, tell
from carats.protocol.audit import Report, Verdict
from carats.rules import HAND_SIZE, ROUNDS

_UNSEEN = "?"
_NAME_CELLS = 18  # So that a board of six seats fits 80 columns.


class Scene(NamedTuple):
    title: str
    board: list[str]
    earlier: list[str]  # What has been told since this part of the game began.
    latest: list[str]


class Telling:
    """Scene 0 is the deal, scene n shows the game after n events, and the last is the result."""

    def __init__(self, story: Story, viewer: int | None = None) -> None:
        self.story, self.viewer = story, viewer
        self.last = len(story.moments) + 1
        self._state = story.state
        self._sales = analysis.sales(story)
        self._chat: dict[int, list[str]] = defaultdict(list)
        for remark in story.chat:
            self._chat[min(remark.after, self.last - 1)].append(
                f'{remark.name} says "{remark.words}"'
            )
        parts = [(moment.round, moment.sale) for moment in story.moments]
        changes = (n for n, part in enumerate(parts, 1) if n == 1 or part != parts[n - 2])
        # The first scene of each part: the deal, a round's opening, a sale, the showing, the end.
        self.part_starts = [0, *changes, self.last]
        self._seen = list(accumulate(self._events(self.last), self._seeing, initial=self._at_first))

    @property
    def viewpoint(self) -> str:
        if self.viewer is None:
            return "all cards face up"
        return f"as {self._state.names[self.viewer]} saw it"

    def scene(self, number: int) -> Scene:
        begins = max(start for start in self.part_starts if start <= number)
        earlier = [line for before in range(begins, number) for line in self.lines(before)]
        board = self.board(number) if number < self.last else []
        return Scene(self._title(number), board, earlier, self.lines(number))

    def transcript(self) -> list[str]:
        lines = [f"Replay of {table_words(self.story.report)}: {self.viewpoint}.", ""]
        for number in range(self.last + 1):
            first, *rest = self.lines(number)
            if number not in self.part_starts:
                lines += [f"  {line}" for line in (first, *rest)]
            elif number == self.last:
                lines += ["", first, *rest]
            else:
                sale = self.story.moments[number - 1].sale if number else 0
                lines += [""] * bool(number) + [f"Sale {sale}. {first}" if sale else first]
                lines += [f"  {line}" for line in rest]
            if number + 1 in self.part_starts and number and self.story.moments[number - 1].sale:
                lines += self._wealth_line(number)
        return lines

    # What the viewer knows

    @property
    def _at_first(self) -> dict[int, int | None]:
        if self.viewer is None:
            return dict(enumerate(self.story.valuations))
        return {self.viewer: self.story.dealt[self.viewer]}

    def _seeing(self, seen: dict[int, int | None], event: e.Event) -> dict[int, int | None]:
        match event:
            case e.Peeked(seat, target) if seat == self.viewer:
                return seen | {target: self.story.dealt[target]}
            case e.Left(seat, valuation) | e.ValuationShown(seat, valuation) if (
                valuation is not None
            ):
                return seen | {seat: valuation}
        return seen

    def _events(self, number: int) -> list[e.Event]:
        return [moment.event for moment in self.story.moments[:number]]

    def _prices(self, number: int) -> Prices:
        return prices_of(self._state, self._seen[number])

    def _sees_cards_of(self, seat: int) -> bool:
        return self.viewer in (None, seat)

    def _sees_holdings_of(self, seat: int) -> bool:
        return self._sees_cards_of(seat) or self._state.rules.open_screens

    # The parts of a scene

    def _title(self, number: int) -> str:
        if number in (0, self.last):
            return "The end" if number else "The deal"
        moment = self.story.moments[number - 1]
        if isinstance(moment.event, e.Rated | e.ValuationShown):
            return "After the last sale"
        title = ROUNDS[moment.round].title()
        return f"{title}, sale {moment.sale} of {len(self._sales)}" if moment.sale else title

    def board(self, number: int) -> list[str]:
        state, prices = self._state, self._prices(number)
        table = self.story.moments[number - 1] if number else self.story.start
        kinds = (*state.colours, GOLD)

        def counts(items: Items, *, seen: bool) -> list[str]:
            return [str(items[kind]) if seen else _UNSEEN for kind in kinds]

        rows = [
            ["", *map(str, kinds), "wealth"],
            ["each is worth", *(value(prices.get(kind)) for kind in kinds), ""],
        ]
        left = {event.seat for event in self._events(number) if isinstance(event, e.Left)}
        for seat, held in enumerate(table.holdings):
            seen = self._sees_holdings_of(seat)
            wealth = worth(held, prices) if seen else None
            name = clip(state.names[seat], _NAME_CELLS) + (" (left)" if seat in left else "")
            rows.append(
                [name, *counts(held, seen=seen), _UNSEEN if wealth is None else str(wealth)]
            )
        if self.viewer is None or "options" in state.rules.extensions:
            rows.append(["the bag", *counts(table.bank, seen=True), ""])
        return columns(rows)

    def lines(self, number: int) -> list[str]:
        if number == self.last:
            return ending(self.story.report)
        return [*(self._event_lines(number) if number else self._deal_lines()), *self._chat[number]]

    def _deal_lines(self) -> list[str]:
        state = self._state
        lines = ["The cards are dealt." if self.story.moments else "The deal was never finished."]
        for seat in filter(self._sees_cards_of, state.seats):
            valuation = self.story.dealt[seat]
            worth_words = "is still secret" if valuation is None else f"is {signed(valuation)}"
            lines.append(
                f"{state.names[seat]} has {state.colours[seat]}, whose card {worth_words}."
            )
            lines += [f"  {card}" for card in self._hand(seat, 0)]
        return lines

    def _hand(self, seat: int, number: int) -> list[str]:
        played = {event.card for event in self._events(number) if isinstance(event, e.LotOffered)}
        known = self.story.hands[seat]
        cards = [card_words(self._state, card, seat) for card in known if card not in played]
        secret = HAND_SIZE - len(known)
        return cards + [f"{counted(secret, 'card')} never shown"] * bool(secret)

    def _event_lines(self, number: int) -> list[str]:
        moment, prices = self.story.moments[number - 1], self._prices(number)
        event, sentence = moment.event, tell(self._state, moment.event)
        match event:
            case e.TurnBegan(seat) if self._sees_cards_of(seat):
                return [sentence, f"Hand: {'; '.join(self._hand(seat, number))}."]
            case e.Peeked(seat, target) if self._sees_cards_of(seat):
                return [_noted(sentence, "sees", self.story.dealt[target])]
            case e.LotOffered(lot=items) | e.BidMade(items=items) if items != NOTHING:
                return [_noted(sentence, "worth", worth(items, prices))]
            case e.Swapped() | e.SoldToBank():
                return [sentence, *self._reckoning(self._sales[moment.sale - 1], prices)]
        gains = [worth(t.change, prices) for t in transfers(event) if t.change != NOTHING]
        return [_noted(sentence, "net", gains[0]) if gains else sentence]

    def _reckoning(self, sale: analysis.Sale, prices: Prices) -> list[str]:
        assert sale.close is not None
        names = self._state.names
        gains = [(side.seat, worth(side.change, prices)) for side in transfers(sale.close)]
        said = [f"{names[seat]} {signed(gain)}" for seat, gain in gains if gain is not None]
        lines = [f"Net: {', '.join(said)}."] if said else []
        if (regret := analysis.regret(sale, prices)) and regret.best is not None:
            lines.append(f"The bid of {names[regret.best]} was worth {regret.points} more.")
        return [" ".join(lines)] if lines else []

    def _wealth_line(self, number: int) -> list[str]:
        prices, holdings = self._prices(number), self.story.moments[number - 1].holdings
        known = [
            f"{self._state.names[seat]} {wealth}"
            for seat in filter(self._sees_holdings_of, self._state.seats)
            if (wealth := worth(holdings[seat], prices)) is not None
        ]
        return [f"  Wealth: {', '.join(known)}."] if known else []


def _noted(sentence: str, verb: str, points: int | None) -> str:
    return sentence if points is None else f"{sentence} [{verb} {signed(points)}]"


def ending(report: Report) -> list[str]:
    lines = [*outcome.lines(report), *findings.damage(report)]
    if report.verdict is not Verdict.FAIR:
        lines.append(f"What still holds: {findings.what_holds(report)}")
    return lines
