"""What the program says to a person, kept as a value until it is shown.

    Message("{name} bids {items}.", name=name, items=items)
    Plural("{count} card is left.", "{count} cards are left.", len(hand))

A template is a whole sentence or label, written as a string literal in the call, where the
catalogues' tool finds it. Its fields are those of `str.format`, and `{colour!c}` also gives the
value a capital letter. A value is never read as a template.

A value may be a message, or anything whose `message` attribute is one: a colour, some items, an
error. Whoever prints or draws calls `word` or `pieces`, which speak the player's language; no code
edits or searches the result. `str` is always English: it is for programs, files and the wire.

A translation may also use what docs/development.md describes: `{who:a/ont}` agrees with the number
of a value, and `{colour.du}` asks for one of its forms.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from gettext import NullTranslations
from string import Formatter
from typing import NamedTuple

ALTERNATIVE = "||"  # In a translation, it comes before each further form or spelling.


class Language(NamedTuple):
    code: str  # As gettext names it: "pt_BR".
    catalogue: NullTranslations
    plural_form: Callable[[int], int]


ENGLISH = Language("en", NullTranslations(), lambda count: int(count != 1))
_spoken = ENGLISH  # One person sits at each process.


def spoken() -> Language:
    """Return the language in which this process words messages."""
    return _spoken


def speak(language: Language) -> None:
    """Set the language in which this process words messages."""
    global _spoken
    _spoken = language


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Word messages in this language until the block ends."""
    before = spoken()
    speak(language)
    try:
        yield
    finally:
        speak(before)


@dataclass(frozen=True, init=False)
class Message:
    """An English template and its values, to be translated when it is shown."""

    template: str
    values: tuple[tuple[str, object], ...]

    def __init__(self, template: str, /, **values: object) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    def translated(self, language: Language) -> str:
        """Return the template in a language, with its fields still unfilled."""
        return language.catalogue.gettext(self.template) if self.template else ""

    def __str__(self) -> str:
        return word(self, ENGLISH)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


@dataclass(frozen=True, init=False)
class Plural(Message):
    """A message whose wording depends on a number, which its templates call `{count}`."""

    plural: str

    def __init__(self, singular: str, plural: str, count: int, /, **values: object) -> None:
        super().__init__(singular, count=count, **values)
        object.__setattr__(self, "plural", plural)

    def translated(self, language: Language) -> str:
        return language.catalogue.ngettext(self.template, self.plural, _number(self))


@dataclass(frozen=True, init=False)
class InContext(Message):
    """A word that English uses for several things: `InContext("a neighbour", "left")`."""

    context: str

    def __init__(self, context: str, template: str, /, **values: object) -> None:
        super().__init__(template, **values)
        object.__setattr__(self, "context", context)

    def translated(self, language: Language) -> str:
        return language.catalogue.pgettext(self.context, self.template)


class _Joined(Message):
    def translated(self, language: Language) -> str:
        return self.template


Text = Message | str  # A `str` is shown as it is: a name, a path, a line of chat.


def joined(separator: str, things: Iterable[object]) -> Message:
    """Join things with a separator into one message: "2 red + 1 gold"."""
    values = {str(index): thing for index, thing in enumerate(things)}
    return _Joined(separator.join(f"{{{index}}}" for index in values), **values)


def sentences(*parts: Text | None) -> Message:
    """Join whole sentences with spaces, leaving out those that are None."""
    return joined(" ", filter(None, parts))


def clauses(things: Iterable[object]) -> Message:
    """Join things with semicolons, which French sets off with a space."""
    every = list(things)
    return joined(" ", [*(Message("{clause};", clause=each) for each in every[:-1]), *every[-1:]])


def listed(things: Iterable[object]) -> Message:
    """Join things with "and": "Ada, Bo and Cy"."""
    *others, last = [*things] or [Message("nobody")]
    if not others:
        return joined("", [last])
    start = joined(", ", others)
    return Message("{others} and {last}", others=start, last=last, count=len(others) + 1)


def either(things: Iterable[object]) -> Message:
    """Join one or more things with "or": "red, blue or gold"."""
    *others, last = things
    if not others:
        return joined("", [last])
    return Message("{others} or {last}", others=joined(", ", others), last=last)


class Piece(NamedTuple):
    text: str
    value: object = None  # What the text stands for; None for a template's own words.


def word(text: object, language: Language | None = None) -> str:
    """Return a message, or any value that one may hold, as text in the player's language."""
    return "".join(piece.text for piece in _Wording(language or _spoken).pieces(text))


def worded(template: str, /, **values: object) -> str:
    """Translate and fill a template at once, for a library that takes only strings."""
    return word(Message(template, **values))


def pieces(text: object, whole: tuple[type, ...] = ()) -> Iterator[Piece]:
    """Yield a message's wording in parts, for a screen to style.

    Values that have a message of their own are taken apart too, except those of the types in
    `whole`: with `(Amount,)`, the "2 red" of "Ada bids 2 red + 1 gold." is one piece.
    """
    return _Wording(_spoken, whole).pieces(text)


@lru_cache(maxsize=2048)
def unaccented(text: str) -> str:
    """Return the text in lower case and without accents."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


# Its translation holds the forms that any value has, such as a name: "de Bo", but "d'Ada".
ANY_VALUE = InContext("the forms of any value", "{value}")


class _Wording(NamedTuple):
    language: Language
    whole: tuple[type, ...] = ()

    def pieces(self, text: object) -> Iterator[Piece]:
        if isinstance(text, self.whole):
            yield Piece(word(text, self.language), text)
        elif message := _message_of(text):
            template = message.translated(self.language).partition(ALTERNATIVE)[0]
            yield from self._fill_template(template, dict(message.values))
        else:
            yield Piece(str(text), text)

    def _fill_template(self, template: str, values: Mapping[str, object]) -> Iterator[Piece]:
        for literal, field, spec, conversion in _parse_template(template):
            if literal:
                yield Piece(literal)
            if field is None:
                continue
            name, _, form = field.partition(".")
            value = values[name]
            if conversion == "r":
                yield Piece(repr(value), value)
            elif spec and "/" in spec:
                yield Piece(spec.split("/")[self.language.plural_form(_number(value))])
            elif spec:
                plain = word(value, self.language) if _message_of(value) else value
                yield Piece(format(plain, spec), value)
            else:
                parts = self._in_form(value, form) if form else self.pieces(value)
                for index, piece in enumerate(parts):
                    if conversion == "c" and index == 0:
                        piece = Piece(piece.text[:1].upper() + piece.text[1:], piece.value)
                    yield piece

    def _in_form(self, value: object, form: str) -> Iterator[Piece]:
        """Word a value in its own form of that name, or else in the one that any value has."""
        message = _message_of(value)
        if message and (own := forms(message.translated(self.language)).get(form)):
            parts = self._fill_template(own, dict(message.values))
            if isinstance(value, self.whole):
                return iter([Piece("".join(part.text for part in parts), value)])
            return parts
        general = forms(ANY_VALUE.translated(self.language))
        read = getattr(value, "as_read", value)  # Markup does not begin with its first letter.
        initial = unaccented(word(read, self.language)[:1])
        for key, template in general.items():
            name, _, initials = key.partition("+")
            if name == form and initial and initial in initials:
                return self._fill_template(template, {"value": value})
        return self._fill_template(general.get(form, ANY_VALUE.template), {"value": value})


def forms(translation: str) -> dict[str, str]:
    """Return a translation's grammatical forms by name: "noite||da=da noite" has `da`."""
    named = (each.partition("=") for each in translation.split(ALTERNATIVE)[1:])
    return {name: template for name, _, template in named}


def _message_of(value: object) -> Message | None:
    message = value if isinstance(value, Message) else getattr(value, "message", None)
    return message if isinstance(message, Message) else None


def _number(value: object) -> int:
    """Return the number that a verb or a noun must agree with for this value."""
    if message := _message_of(value):
        values = dict(message.values)
        if isinstance(message, _Joined):
            return sum(map(_number, values.values()))
        return _number(values.get("count", 1))
    return abs(value) if isinstance(value, int) else 1


@lru_cache(maxsize=2048)
def _parse_template(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))
