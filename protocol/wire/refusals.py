"""A host's refusals. Each has a code, and a reason in English for a client that lacks the code."""

from typing import Any

from carats.messages import Message
from carats.protocol.wire.errors import Refused
from carats.protocol.wire.text import printable

# The other codes (busy, no-table, quota, roster, version, malformed) each stand for several
# reasons, or for one with details that only the host knows.
_REASONS = {
    "flood": Message("too many entries that this table cannot use"),
    "invitation": Message("wrong invitation code. Copy the whole line that the host shows"),
    "password": Message("wrong password"),
    "private": Message("this host is private: it needs a Carats that has `--code`, and its code"),
    "replaced": Message("this seat has connected from somewhere else"),
    "started": Message("the game at this table has started"),
    "timeout": Message("this connection entered no table in time"),
}


def of(code: str) -> Refused:
    """The refusal of a code that has only one reason."""
    return Refused(code, _REASONS[code])


def read(fields: dict[str, Any]) -> Refused:
    """From an `error` or `refused` frame: in our own words if its code tells all."""
    code = printable(fields.get("code"))
    return Refused(code, _REASONS.get(code) or printable(fields.get("reason")))
