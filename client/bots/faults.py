"""What a bot did in place of a legal move, and how its words are made safe to print."""

import json

_MAX_REASON = 400
_MAX_DETAIL_BYTES = 48 * 1024  # As JSON, so that it fits in a line of the bots' protocol.


class Fault(Exception):
    """The message is one line. `detail` may be many, as a traceback is."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(printable(reason))
        while len(json.dumps(detail)) > _MAX_DETAIL_BYTES:
            detail = f"{detail[: len(detail) // 3]}\n...\n{detail[-len(detail) // 3 :]}"
        self.detail = "\n".join(map(_without_controls, detail.splitlines()))


def printable(text: str) -> str:
    """A bot's words as one short line that cannot rewrite a terminal."""
    return _without_controls(text[:_MAX_REASON])


def _without_controls(line: str) -> str:
    return "".join(c if c.isprintable() else " " for c in line)
