"""Replays a past game on the real board, one decision at a time, with the review's marks.

Each step becomes a snapshot, which a `TablePage` draws as it would a game in play. So the board has
the estimates of that moment, as one seat saw it, or else it has all the cards face up.
"""

from dataclasses import replace
from functools import cache, partial

from carats.client.model.debrief import before_the_cards
from carats.client.model.snapshot import Note, Outcome, Snapshot, local_snapshot
from carats.client.reports import replay_text, review
from carats.client.reports.analysis import Story
from carats.client.text import lines, results
from carats.client.text.lines import Line
from carats.client.ui.input import notation
from carats.client.ui.screen import table_page
from carats.client.ui.screen.page import DialoguePage, key_hint
from carats.client.ui.screen.scene import Animator, Draft, compose
from carats.messages import InContext, Message, sentences
from carats.state import Phase, State
from carats.view import View

_PANEL_ROWS = 4  # The least, so that the board keeps its size from step to step.


class ReplayPage(DialoguePage[View]):
    """A replay, whose answers are the views from which the person wants to play on.

    A replay that opens face up takes the seat `own` when a key needs a player's moves.
    """

    def __init__(self, story: Story, viewer: int | None, own: int = 0) -> None:
        super().__init__()
        self._story = story
        self._states, self._number = _steps(story), 0
        self._review_of = cache(partial(review.of_seat, story))
        self._seats = [seat for seat in story.state.seats if story.dealt[seat] is not None]
        self._seats.sort(key=lambda seat: seat != (own if viewer is None else viewer))
        self._animator = Animator(lambda: None, is_on=False)
        self._table = table_page.TablePage(self._animator, lambda word: None)
        self._set_viewer(viewer)
        self.bind(partial(self._move_by_steps, 1), "right", "space", "enter", "l")
        self.bind(partial(self._move_by_steps, -1), "left", "backspace", "h")
        self.bind(partial(self._move_by_sales, 1), "pagedown")
        self.bind(partial(self._move_by_sales, -1), "pageup")
        self.bind(partial(self._go_to_step, 0), "home", "g")
        self.bind(partial(self._go_to_step, len(self._states)), "end", "G")
        self.bind(partial(self.wheel, 1), "down", "j")
        self.bind(partial(self.wheel, -1), "up", "k")
        self.bind(partial(self._change_viewer, 1), "tab", "v")
        self.bind(partial(self._change_viewer, -1), "s-tab")
        self.bind(self._next_mistake, "m", "M")
        self.bind(self._play_on, "p", "P")
        self.bind(self._go_back, "q", "Q")

    # Moving through the game

    def _go_to_step(self, number: int) -> None:
        self._number = max(0, min(number, len(self._states) - 1))
        self._snapshot = self._take_snapshot()
        self._table.scroll.rewind()

    def _move_by_steps(self, steps: int) -> None:
        self._go_to_step(self._number + steps)

    def _go_to_sale(self, sale: int) -> None:
        later = (n for n, state in enumerate(self._states) if state.sale_number >= sale)
        self._go_to_step(next(later, len(self._states)))

    def _move_by_sales(self, sales: int) -> None:
        self._go_to_sale(self._states[self._number].sale_number + sales)

    def _set_viewer(self, viewer: int | None) -> None:
        self._viewer, self._replay = viewer, replay_text.Replay(self._story, viewer)
        self._review = None if viewer is None else self._review_of(viewer)
        numbers = {len(state.history): n for n, state in enumerate(self._states[:-1])}
        decisions = self._review.decisions if self._review else ()
        self._decisions = {numbers[len(each.view.state.history)]: each for each in decisions}
        self._marks = [number for number, each in self._decisions.items() if each.is_marked]
        self._go_to_step(self._number)

    def _change_viewer(self, direction: int) -> None:
        viewers = [None, *self._story.state.seats]
        self._set_viewer(viewers[(viewers.index(self._viewer) + direction) % len(viewers)])

    def _take_a_seat(self) -> None:
        """Leave the face-up view for the person's own, since only a player has moves."""
        if self._viewer is None and self._seats:
            self._set_viewer(self._seats[0])

    def _next_mistake(self) -> None:
        """Go to the viewer's next mistake, or back to the first one after the last."""
        self._take_a_seat()
        if self._marks:
            self._go_to_step(next((n for n in self._marks if n > self._number), self._marks[0]))

    @property
    def _may_play_on(self) -> bool:
        state, seats = self._states[self._number], self._seats
        seat = seats[0] if self._viewer is None and seats else self._viewer
        is_in_play = seat in seats and seat in state.in_play and bool(state.actors)
        return is_in_play and review.is_over(self._story)

    def _play_on(self) -> None:
        if self._may_play_on:
            self._take_a_seat()
            self.answers.put_nowait(self._snapshot.view)

    def wheel(self, rows: int) -> None:
        self._table.scroll.move(rows)

    # Drawing

    def _take_snapshot(self) -> Snapshot:
        story, state = self._story, self._states[self._number]
        is_last = self._number == len(self._states) - 1
        view = None if self._viewer is None else story.view(state, self._viewer)
        if self._viewer is None and not is_last:
            state = _face_up(story, state)
        ending = tuple(replay_text.ending(story.report))
        told = [line for n in range(len(state.history) + 1) for line in self._replay.lines(n)]
        notes = [*map(Note, [*told, *ending] if is_last else told)]
        now = local_snapshot(state, view, notes, self._replay.viewpoint)
        if not review.is_over(story):  # Or a replay would give help that the table does not.
            now = replace(now, customs=story.report.referee.lobby.customs)
        return replace(now, is_ending=is_last, outcome=Outcome(ending, 0) if is_last else None)

    def _draft(self) -> Draft | None:
        """Return the move that the viewer made at this step, for the board to show."""
        decision, estimates = self._decisions.get(self._number), self._snapshot.estimates
        if decision is None or estimates is None:
            return None
        move = notation.write_move(decision.move, decision.view)
        return Draft(
            decision.view, estimates, move, lambda line: None, partial(self._move_by_steps, 1)
        )

    def rows(self, width: int, height: int) -> list[Line]:
        if plea := table_page.too_small(width, height + 1):
            return lines.paragraph(plea, width)[:height]
        now, panel = self._snapshot, self._panel(width)
        scene, room = compose(now, self._draft(), self._animator), height - 1 - len(panel)
        table = self._table.rows(now, scene, width, room, hides_scores=False)
        return [table_page.header_row(now, width), *lines.filled(table, room), *panel]

    def _panel(self, width: int) -> list[Line]:
        """Draw what the review says of this step, under a row of the sales."""
        title: Message = Message("Replay")
        tip = Message("Tab shows the game as a player saw it, with their mistakes.")
        text, style = sentences(tip, results.redraw_notice(self._story.state)), "call"
        if decision := self._decisions.get(self._number):
            title, text = Message("A sound move"), review.mistake_words(decision)
            style = "bad" if decision.is_marked else "call" if decision.better else "good"
            if decision.is_marked:
                place = self._marks.index(self._number) + 1
                title = Message("✗ Mistake {n} of {count}", n=place, count=len(self._marks))
            elif decision.better:
                title = Message("A close call")
        elif self._review:
            summary = review.summary(self._review) if self._review.decisions else None
            text = sentences(summary, self._review.stop, self._review.notice)
        sales = self._sales()
        step = ("faint", f" | {self._number}/{len(self._states) - 1}")
        heading = [*lines.tinted(title, f"strong {style}"), step]
        top = lines.rule(heading, width - lines.length(sales))
        rows = [[*top, *sales], *lines.paragraph(text, width)]
        return lines.filled(rows, max(len(rows), 0 if self._viewer is None else _PANEL_ROWS))

    def _sales(self) -> Line:
        """Draw a sign for each sale, which is a cross if it has a mistake. A click goes there."""
        marked = {self._decisions[number].sale: number for number in reversed(self._marks)}
        row: Line = [("", " ")]
        for sale in range(1, self._story.state.sale_number + 1):
            style, sign = ("bad", "✗") if sale in marked else ("faint", "·")
            click = partial(self._go_to_sale, sale)
            if sale in marked:
                click = partial(self._go_to_step, marked[sale])
            if sale == self._states[self._number].sale_number:
                style, sign = "chosen", "✗" if sale in marked else "•"
            row += lines.clickable([(style, sign), ("", " ")], click)
        return row

    def toolbar(self, width: int) -> Line:
        back = InContext("a step of the replay", "back")
        on = InContext("a step of the replay", "on")
        has_marks = self._marks or (self._viewer is None and review.is_over(self._story))
        hints = [
            key_hint("q", Message("quit"), self._go_back),
            key_hint("←", back, partial(self._move_by_steps, -1)),
            key_hint("→", on, partial(self._move_by_steps, 1)),
            key_hint("m", Message("next mistake"), self._next_mistake) if has_marks else [],
            key_hint("p", Message("play on"), self._play_on) if self._may_play_on else [],
            key_hint(Message("Tab"), Message("viewpoint"), partial(self._change_viewer, 1)),
            key_hint(Message("PgDn"), Message("next sale"), partial(self._move_by_sales, 1)),
            key_hint(Message("PgUp"), Message("last sale"), partial(self._move_by_sales, -1)),
            key_hint("↑", Message("history"), partial(self.wheel, -1)),
        ]
        return lines.flow(filter(None, hints), width, 0)[0]


def _steps(story: Story) -> list[State]:
    """Return the state at each decision, then after the last sale, and then at the end."""
    traded = before_the_cards(story.state).awaiting(Phase.SHOW)
    states = {len(traded.history): traded} if traded.sale_number else {}
    states |= {len(state.history): state for _, state in story.waits}
    sound = sorted(length for length in states if length <= len(story.state.history))
    return [*(states[length] for length in sound), story.state]


def _face_up(story: Story, state: State) -> State:
    """Return a state with everyone's gems and card on show. A redrawn card stays face down."""
    redrawn = story.state.redrawn
    cards = tuple(None if seat in redrawn else story.dealt[seat] for seat in state.seats)
    is_open = state.rules.open_screens or review.is_over(story)
    return state._replace(valuations=cards, rules=replace(state.rules, open_screens=is_open))
