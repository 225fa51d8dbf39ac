"""HTML that is safe by construction: any plain string in it is escaped."""

from collections.abc import Iterable
from html import escape


class Html(str):
    """Finished markup. Whatever is made from it with string operations is plain text again."""


Content = str | None | Iterable["Content"]


def joined(*contents: Content) -> Html:
    return Html("".join(map(_rendered, contents)))


def _rendered(content: Content) -> str:
    if content is None or isinstance(content, Html):
        return content or ""
    return escape(content) if isinstance(content, str) else joined(*content)


def tag(selector: str, *contents: Content, **attributes: object) -> Html:
    """`tag("p.note.wide", ...)` is a paragraph of two classes; `aria_label=` is `aria-label`."""
    name, *classes = selector.split(".")
    if classes:
        attributes = {"class": " ".join(classes), **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{joined(*contents)}</{name}>")
