"""What the program says to a person, kept as a value until it is shown.

    Message("{name} bids {items}.", name=name, items=items)
    Plural("{count} card is left.", "{count} cards are left.", len(hand))

A template is a whole sentence or label, written as a string literal in the call, where
`xgettext --keyword=Message --keyword=Plural:1,2` finds it. Its fields are those of `str.format`,
and `{colour!c}` also gives the value a capital letter. A value is never read as a template.

A value may be a message, or anything whose `message` attribute is one: a colour, some items, an
error. Whoever prints or draws calls `word` or `pieces`; no code edits or searches the result.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from string import Formatter
from typing import NamedTuple


@dataclass(frozen=True, init=False)
class Message:
    template: str
    values: tuple[tuple[str, object], ...]

    def __init__(self, template: str, /, **values: object) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    def __str__(self) -> str:
        return word(self)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


@dataclass(frozen=True, init=False)
class Plural(Message):
    """A message whose wording depends on a number, which its templates call `{count}`."""

    plural: str

    def __init__(self, singular: str, plural: str, count: int, /, **values: object) -> None:
        super().__init__(singular, count=count, **values)
        object.__setattr__(self, "plural", plural)


Text = Message | str  # A `str` is shown as it is: a name, a path, a line of chat.


def joined(separator: str, things: Iterable[object]) -> Message:
    """Things with the same punctuation between them: "2 red + 1 gold"."""
    values = {str(index): thing for index, thing in enumerate(things)}
    return Message(separator.join(f"{{{index}}}" for index in values), **values)


def sentences(*parts: Text | None) -> Message:
    """Whole sentences in a row, leaving out those that are None."""
    return joined(" ", filter(None, parts))


def listed(things: Iterable[object]) -> Message:
    """All of these: "Ada, Bo and Cy"."""
    *others, last = [*things] or [Message("nobody")]
    if not others:
        return joined("", [last])
    return Message("{others} and {last}", others=joined(", ", others), last=last)


def either(things: Iterable[object]) -> Message:
    """One of these, of which there is at least one: "red, blue or gold"."""
    *others, last = things
    if not others:
        return joined("", [last])
    return Message("{others} or {last}", others=joined(", ", others), last=last)


class Piece(NamedTuple):
    text: str
    value: object = None  # What the text stands for; None for a template's own words.


def word(text: object) -> str:
    """A message, or any value that a message may hold, in English."""
    return "".join(piece.text for piece in pieces(text))


def pieces(text: object, whole: tuple[type, ...] = ()) -> Iterator[Piece]:
    """The wording in parts, for a screen to style.

    Values that have a message of their own are taken apart too, except those of the types in
    `whole`: with `(Amount,)`, the "2 red" of "Ada bids 2 red + 1 gold." is one piece.
    """
    if isinstance(text, whole):
        yield Piece(word(text), text)
    elif isinstance(text, Message):
        yield from _filled(text, whole)
    elif isinstance(message := getattr(text, "message", None), Message):
        yield from pieces(message, whole)
    else:
        yield Piece(str(text), text)


def _filled(message: Message, whole: tuple[type, ...]) -> Iterator[Piece]:
    template, values = message.template, dict(message.values)
    if isinstance(message, Plural) and values["count"] != 1:
        template = message.plural
    for literal, field, spec, conversion in _parsed(template):
        if literal:
            yield Piece(literal)
        if field is None:
            continue
        value = values[field]
        if conversion == "r":
            yield Piece(repr(value), value)
        elif spec:
            yield Piece(format(word(value) if hasattr(value, "message") else value, spec), value)
        else:
            for index, piece in enumerate(pieces(value, whole)):
                yield _capitalised(piece) if conversion == "c" and index == 0 else piece


def _capitalised(piece: Piece) -> Piece:
    return piece._replace(text=piece.text[:1].upper() + piece.text[1:])


@lru_cache(maxsize=2048)
def _parsed(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))
