"""Frames, the messages between a client and a relay.

Each is a four-byte length, and then the msgpack of `[type, fields]`.
"""

import re
from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

from carats.messages import ENGLISH, Language, Message
from carats.protocol.wire import limits
from carats.protocol.wire.encoding import array, blob, pack, unpack
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.text import printable

WIRE_VERSION = 2  # Of the frames. Entries and labels are stored, and have a version of their own.
DEFAULT_PORT = 3030
DEFAULT_TABLE = "main"
PING_SECONDS = 5.0
SILENCE_SECONDS = 15.0  # Checked at every ping, so a dead peer is noticed within 20 s.
NUDGE_GAP_SECONDS = 10.0  # Between two nudges of one player.
RELAY_NUDGE_GAP_SECONDS = 5.0  # Shorter, so that a delay on the way never costs an honest nudge.

_MOST_HOSTS = 4
_IP_ADDRESS = re.compile(r"[0-9a-f.:]{2,45}")

Frame = tuple[str, dict[str, Any]]


def encode(kind: str, /, **fields: object) -> bytes:
    body = pack([kind, fields])
    return len(body).to_bytes(4) + body


def present_keys(fields: dict[str, Any]) -> frozenset[bytes]:
    """Return the keys of the connected players, from a `present` frame."""
    return frozenset(map(blob, array(fields.get("keys"), 0, 1000)))


def public_hosts(fields: dict[str, Any]) -> tuple[str, ...]:
    """Return the relay's addresses from a `synced` frame, if they are safe to paste in a shell."""
    listed = fields.get("hosts")
    hosts = listed[:_MOST_HOSTS] if type(listed) is list else []
    return tuple(host for host in hosts if type(host) is str and _IP_ADDRESS.fullmatch(host))


class Uptime(NamedTuple):
    """A relay's own time: how long it has run in all, which leaves out every outage."""

    relay: bytes  # Random. Two readings can be compared only if this is the same in both.
    seconds: int

    @staticmethod
    def read(data: object) -> "Uptime | None":
        """Return the `uptime` of a frame or a file, or None if it is missing or makes no sense."""
        match data:
            case [bytes() as relay, int() as seconds] if len(relay) == 16 and 0 <= seconds < 2**32:
                return Uptime(relay, seconds)
        return None


class Decoder:
    """Cuts a stream of bytes into frames."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    @property
    def is_in_mid_frame(self) -> bool:
        return bool(self._buffer)

    def feed(self, data: bytes) -> Iterator[Frame]:
        """Take the next bytes, and yield each frame that is now complete. Raises `Malformed`."""
        buffer = self._buffer
        buffer += data
        while len(buffer) >= 4:
            size = int.from_bytes(buffer[:4])
            if size > limits.FRAME_BYTES:
                raise Malformed(f"a frame has at most {limits.FRAME_BYTES} bytes")
            if len(buffer) < 4 + size:
                return
            frame = unpack(bytes(buffer[4 : 4 + size]))
            del buffer[: 4 + size]
            if type(frame) is not list or list(map(type, frame)) != [str, dict]:
                raise Malformed("a frame is a type and a map of fields")
            yield frame[0], frame[1]


class Nudge(NamedTuple):
    """One player's reminder to another to move. A relay never stores it, so it spends no quota."""

    by: bytes
    to: bytes


def read_nudge_delivery(fields: dict[str, Any]) -> Nudge:
    """Return the nudge that a relay has passed on to a table."""
    return Nudge(blob(fields.get("by")), blob(fields.get("to")))


class NudgeRate:
    """Spaces out the nudges of each player, by all the others together."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._last: dict[bytes, float] = {}

    def take(self, to: bytes, now: float) -> bool:
        """Return whether this player may be nudged now, and if so count the nudge."""
        if allowed := now >= self._last.get(to, -inf) + self._gap:
            self._last[to] = now
        return allowed


# A host's refusals. Each has a code, and a reason in English for a client that lacks the code.

_REASONS = {
    "flood": Message("too many entries that this table cannot use"),
    "invitation": Message("wrong invitation code. Copy the whole line that the host shows"),
    # Release 1 words `version` without saying who is older, so an older guest gets a code that
    # it does not know, and shows the host's own words.
    "outdated": Message("the host runs a newer Carats: update Carats on your own machine"),
    "outsider": Message(
        "this host admits only its own network. "
        "Ask its owner to start it with --private, --password or --public"
    ),
    "password": Message("wrong password"),
    "replaced": Message("this seat has connected from somewhere else"),
    "started": Message("the game at this table has started"),
    "timeout": Message("this connection entered no table in time"),
    "version": Message("the host runs an older Carats: update Carats on the host's machine"),
}
# Each of these stands for several reasons, or for one with details that only the host knows.
_SUMMARIES = {
    "busy": Message("this host, or this table, has no room for you now"),
    "malformed": Message("this host could not read what it was sent"),
    "no-table": Message("this host has no such table: check --table, or wait until one is opened"),
    "quota": Message("this table has no room for more such entries"),
    "roster": Message("that entry has no place at this table"),
}


class _HostsReason(Message):
    """The host's own words for whoever reads English, and what its code means for the others."""

    def translated(self, language: Language) -> str:
        return "{english}" if language is ENGLISH else "{summary}"


def refusal(code: str) -> Refused:
    """Return the refusal for a code that has only one reason."""
    return Refused(code, _REASONS[code])


def read_refusal(fields: dict[str, Any]) -> Refused:
    """Return the refusal in an `error` or `refused` frame, in our own words where possible."""
    code, english = printable(fields.get("code")), printable(fields.get("reason"))
    if code in _SUMMARIES:
        return Refused(code, _HostsReason("", english=english, summary=_SUMMARIES[code]))
    return Refused(code, _REASONS.get(code, english))
