"""The two ways in which the home screen asks for one value."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from carats.client.model.snapshot import Note
from carats.client.ui.front import Front, Item, Menu, Question
from carats.errors import CaratsError
from carats.messages import Text

T = TypeVar("T")


async def pick(front: Front, title: Text, choices: Mapping[T, Text], current: T) -> T:
    """Going back keeps `current`, which need not be among the choices."""
    values = list(choices)
    items = [Item(number, label) for number, label in enumerate(choices.values())]
    menu = Menu(title, items, focus=values.index(current) if current in values else 0)
    number = await front.choose(menu)
    return current if number is None else values[number]


async def ask(front: Front, question: Question, read: Callable[[str], T]) -> T | None:
    """Again and again, with the reason, for as long as `read` raises `CaratsError`."""
    while (typed := await front.ask(question)) is not None:
        try:
            return read(typed)
        except CaratsError as error:
            question = question._replace(news=[Note.of_error(error)])
    return None
