"""Plain lines as a `Front`: a menu is a numbered list, and a typed line answers it."""

import signal
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from carats import numerals
from carats.client.model.debrief import Debrief, in_sentences
from carats.client.reports.analysis import Story
from carats.client.reports.replay_text import Replay
from carats.client.text import lessons
from carats.client.text.keywords import begins
from carats.client.ui import front
from carats.client.ui.front import Item, Menu, TextQuestion
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.input.notation import WORDS
from carats.client.ui.plain import questions
from carats.client.ui.plain.table import Plain, say, say_par
from carats.errors import CaratsError
from carats.messages import Message, Text, joined, word
from carats.protocol.audit import Report
from carats.protocol.wire.text import folded

T = TypeVar("T")


class PlainFront(front.Front):
    _has_greeted = False

    async def choose(self, menu: Menu[T]) -> T | None:
        self._greet_once()
        say("", Message("{title}:", title=menu.title), *(note.text for note in menu.news))
        say(*(_menu_item_text(number, item) for number, item in enumerate(menu.items, 1)))
        usual = menu.items[menu.focus].label
        how = Message("Type a number or a name; Enter takes {item}. `back` goes back.", item=usual)
        if menu.is_main:
            how = Message("Type a number or a name; Enter takes {item}.", item=usual)
        while (typed := await self.ask(TextQuestion(menu.title, how))) is not None:
            if folded(typed.strip()) in WORDS.back:
                break
            if item := _item_called(typed.strip(), menu):
                return item.value
            say(Message("That is not one of the choices."))
        return None

    async def ask(self, question: TextQuestion) -> str | None:
        say(*(note.text for note in question.news))
        if question.is_secret:
            return await questions.read_secret(question.text)
        say(question.text)
        return await front.unless_signalled(signal.SIGINT, questions.next_line())

    async def wait(self, text: Text, work: Awaitable[T]) -> T | None:
        say(text)
        return await front.unless_signalled(signal.SIGINT, work)

    async def show_table(self, interpreter: Interpreter) -> None:
        sitting = interpreter.sitting
        # The tutorial begins with the aim in its own words, and a spectator has no aim.
        if not (sitting.snapshot.coaching or sitting.snapshot.is_spectator):
            self._greet_once()
        plain = Plain(interpreter)
        sitting.on_change.append(plain.catch_up)
        sitting.on_alarm.append(plain.ring)
        await plain.run()

    async def show_replay(self, story: Story, seat: int | None) -> None:
        say(*Replay(story, seat).transcript())

    async def show_debrief(self, debrief: Debrief, report: Report) -> None:
        scores = (joined(" ", [each.name, each.score]) for each in debrief.finishers)
        say(debrief.headline, Message("Scores: {scores}.", scores=joined(", ", scores)))
        say(*in_sentences(debrief))
        await front.unless_signalled(signal.SIGINT, say_par(debrief, report))

    def _greet_once(self) -> None:
        if not self._has_greeted:
            self._has_greeted = True
            say(Message("30 Carats. {aim}", aim=lessons.GOAL))


def _menu_item_text(number: int, item: Item[T]) -> Message:
    parts = {"number": number, "label": item.label}
    if item.detail:
        return Message("{number}. {label}: {detail}.", detail=item.detail, **parts)
    return Message("{number}. {label}.", **parts)


def _item_called(typed: str, menu: Menu[T]) -> Item[T] | None:
    """Return the item with this number, or the only one whose label begins so."""
    if not typed:
        return menu.items[menu.focus]
    with suppress(CaratsError, KeyError):
        return dict(enumerate(menu.items, 1))[numerals.whole(typed.rstrip("."))]
    fitting = [item for item in menu.items if begins(folded(typed), folded(word(item.label)))]
    return fitting[0] if len(fitting) == 1 else None
