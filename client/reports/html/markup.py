"""HTML that is safe by construction: all text is escaped, unless it is already `Html`."""

import re
from collections.abc import Iterable
from html import escape, unescape

from carats.messages import Message, pieces, word


class Html(str):
    """Finished markup. Whatever is made from it with string operations is plain text again."""

    @property
    def as_read(self) -> str:
        return unescape(re.sub("<[^>]*>", "", self))


Content = str | Message | None | Iterable["Content"]


def joined(*contents: Content) -> Html:
    return Html("".join(map(_rendered, contents)))


def _rendered(content: Content) -> str:
    if content is None or isinstance(content, Html):
        return content or ""
    if isinstance(content, Message):
        return joined(value if isinstance(value, Html) else text for text, value in pieces(content))
    return escape(content) if isinstance(content, str) else joined(*content)


def tag(selector: str, *contents: Content, **attributes: object) -> Html:
    """`tag("p.note.wide", ...)` is a paragraph of two classes; `aria_label=` is `aria-label`."""
    name, *classes = selector.split(".")
    if classes:
        attributes = {"class": " ".join(classes), **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(word(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{joined(*contents)}</{name}>")
