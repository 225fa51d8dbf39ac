"""Builds the HTML of a game's web page. All text is escaped, unless it is already `Html`."""

import re
from collections.abc import Iterable
from html import escape, unescape

from carats.client.text.phrases import value
from carats.items import COLOURS, Amount, Colour, Items
from carats.messages import Message, pieces, word
from carats.state import State


class Html(str):
    """Finished markup. Whatever is made from it with string operations is plain text again."""

    @property
    def as_read(self) -> str:
        """The text that a reader sees, without the tags."""
        return unescape(re.sub("<[^>]*>", "", self))


Content = str | Message | None | Iterable["Content"]


def joined(*contents: Content) -> Html:
    return Html("".join(map(_to_html, contents)))


def _to_html(content: Content) -> str:
    if content is None or isinstance(content, Html):
        return content or ""
    if isinstance(content, Message):
        return joined(value if isinstance(value, Html) else text for text, value in pieces(content))
    return escape(content) if isinstance(content, str) else joined(*content)


def tag(selector: str, *contents: Content, **attributes: object) -> Html:
    """Return an element with these contents and attributes.

    `tag("p.note.wide", ...)` is a paragraph of two classes, and `aria_label=` is `aria-label`.
    """
    name, *classes = selector.split(".")
    if classes:
        attributes = {"class": " ".join(classes), **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(word(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{joined(*contents)}</{name}>")


def row(heading: Content, *cells: Content, kind: str = "") -> Html:
    """Return a table's row that begins with a heading. `kind` is the row's style class."""
    return tag(f"tr.{kind}" if kind else "tr", tag("th", heading, scope="row"), cells)


def card(title: Content, *contents: Content, kind: str = "") -> Html:
    """Return a card with a title. `kind` is a further style class."""
    return tag(f"article.card.{kind}" if kind else "article.card", tag("h3", title), contents)


def term(name: Content, *definitions: Content) -> Html:
    """Return a term and its definitions, for a `dl` element."""
    return joined(tag("dt", name), (tag("dd", each) for each in definitions))


# Gems, players and points on the page. Each colour has a shape and a word as well.

# Outlines about 14 units across, around the origin.
_SHAPES = {
    Colour.RED: "M0-7.5 6.5 0 0 7.5-6.5 0Z",
    Colour.BLUE: "M-6 0A6 6 0 1 0 6 0 6 6 0 1 0-6 0Z",
    Colour.GREEN: "M0-6.8 7 5.8H-7Z",
    Colour.BLACK: "M-5.4-5.4H5.4V5.4H-5.4Z",
    Colour.WHITE: "M-4-5.5H4L7-1.5 0 6.8-7-1.5Z",
    Colour.PURPLE: "M0-7.5 2.3-2.8 7.4-2 3.7 1.6 4.6 6.8 0 4.3-4.6 6.8-3.7 1.6-7.4-2-2.3-2.8Z",
    Colour.GOLD: "M-4.5-3.8H4.5L7.2 4.2H-7.2Z",
}


def shapes() -> Html:
    """Return the SVG definitions of the gems' outlines, to which `marker` refers."""
    paths = (tag("path", id=f"gem-{colour}", d=outline) for colour, outline in _SHAPES.items())
    return tag("svg.shapes", tag("defs", paths), aria_hidden="true")


def marker(colour: Colour, **place: object) -> Html:
    """Return a colour's gem, for use inside an SVG."""
    return tag(f"use.gem.{colour}", href=f"#gem-{colour}", **place)


def icon(colour: Colour) -> Html:
    return tag("svg.icon", marker(colour), viewBox="-8.5 -8.5 17 17", aria_hidden="true")


def handful(items: Items) -> Html:
    """Return some items as a row of gem icons with their counts."""
    chips = [
        joined(tag("span.chip", icon(colour), Amount(items[colour], colour).message), " ")
        for colour in COLOURS
        if items[colour]
    ]
    return tag("span.handful", chips or Message("nothing"))


def name(state: State, seat: int) -> Html:
    """Return a seat's name, isolated so that right-to-left text leaves its neighbours in order."""
    return tag("bdi", state.names[seat])


def player(state: State, seat: int) -> Html:
    return tag("span.player", icon(state.colours[seat]), name(state, seat))


def figure(number: int | str) -> str:
    """Return a number with a true minus sign."""
    return str(number).replace("-", "\N{MINUS SIGN}")


def points(number: int | None) -> Html:
    """Return a signed number of points, coloured as a gain or a loss."""
    tone = "even" if not number else "gain" if number > 0 else "loss"
    return tag(f"span.points.{tone}", figure(value(number)))
