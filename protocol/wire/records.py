"""The container of logs and seat files: a header, then checksummed records.

A record's length has a checksum of its own. That tells a torn last write, which is safe to drop,
from a corrupt length, which is not, and lets a reader find its feet again after damage.

A write is torn if the file stops within it, or has only zeros from there on: a power cut can leave
a file at its new length without the data that was never synced.
"""

import re
import struct
from typing import NamedTuple
from zlib import crc32

from carats.messages import Message
from carats.protocol.wire import limits
from carats.protocol.wire.errors import NotALog

VERSION = 2  # Format 1 has the same records, but no entry that release 1.1 would misjudge.
LOG = "log"
SEAT = "seat"

_HEAD = struct.Struct(">2sII")
_NAMES = {LOG: Message("log"), SEAT: Message("seat")}
_MARK = b"\xca\x30"
_HEADER = re.compile(rb"carats (log|seat) ([1-9][0-9]{0,5})\n")
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_SHORTEST = 65  # Every record holds an entry, which is longer than its signature.
# The mark, and a length from 65 to 65,535: where reading goes on after damage.
_LIKELY_HEAD = re.compile(_MARK + rb"\0\0(?:\0[\x41-\xff]|[^\0])")


class Contents(NamedTuple):
    """What could be read from a file, and where it is damaged."""

    records: list[tuple[int, bytes]]  # Each sound record once, after its offset.
    damage: list[int]  # The offsets at which unreadable stretches begin.
    torn: int | None  # The offset of a last record that stops short.


def header(kind: str, version: int = VERSION) -> bytes:
    """Return the first line of a log or a seat file."""
    return f"carats {kind} {version}\n".encode()


def _headers(kind: str) -> tuple[bytes, ...]:
    """Return the first line of each format that can be read. They are all of one length."""
    return tuple(header(kind, version) for version in range(1, VERSION + 1))


def encode(data: bytes) -> bytes:
    """Return the data as one record, with its length and checksums."""
    head = _HEAD.pack(_MARK, len(data), crc32(len(data).to_bytes(4)))
    return head + data + crc32(data).to_bytes(4)


def is_blank(data: bytes, kind: str) -> bool:
    """Whether no more than the header, or a part of it, ever reached the disk."""
    written = data.rstrip(b"\0")
    return len(data) <= limits.LOG_BYTES and any(h.startswith(written) for h in _headers(kind))


def decode(data: bytes, kind: str) -> Contents:
    """Read a file's records, passing over damage. Raises `NotALog` for another kind of file."""
    if len(data) > limits.LOG_BYTES:
        raise NotALog(
            Message(
                "over {most} MiB, which no Carats {kind} is",
                most=limits.LOG_BYTES // limits.MIB,
                kind=_NAMES[kind],
            )
        )
    start = len(header(kind))
    if data.startswith(_headers(kind)):
        return _scan_records(data, start, [])
    if not _HEADER.match(data) and data[start : start + 2] == _MARK:
        return _scan_records(data, start, [0])
    raise NotALog(_what_it_is(data, kind))


def _what_it_is(data: bytes, kind: str) -> Message:
    """Explain why a file cannot be read as a log or a seat file."""
    found, wanted = _HEADER.match(data), _NAMES[kind]
    if found and (other := found[1].decode()) != kind:
        return Message(
            "a Carats {found} file, not a {kind} file", found=_NAMES.get(other, other), kind=wanted
        )
    if found:
        return Message(
            "a {kind} of format {version}, newer than this Carats reads: upgrade Carats",
            kind=wanted,
            version=int(found[2]),
        )
    if not data:
        return Message("the file is empty")
    if any(each.startswith(data) for each in _headers(kind)):
        return Message("the file is cut off within its header")
    if is_blank(data, kind):
        return Message("the file holds only zeros, as after a power cut")
    if data.startswith(_ARCHIVES):
        return Message("the file is compressed: unpack it first")
    return Message("not a Carats {kind}", kind=wanted)


def _scan_records(data: bytes, offset: int, damage: list[int]) -> Contents:
    written = len(data.rstrip(b"\0"))
    offsets: dict[bytes, int] = {}
    torn = None
    while offset < len(data) and len(damage) < limits.DAMAGED_PLACES:
        start = offset + _HEAD.size
        size = _size_at(data, offset)
        if size is None:
            if written < start:
                torn = offset
                break
            damage.append(offset)
            offset = _find_next_header(data, offset + 1)
            continue
        body, end = data[start : start + size], start + size + 4
        check = crc32(body).to_bytes(4)
        if not data.startswith(check, end - 4):
            # A checksum may end in zeros of its own, so what there is of it must be right.
            if end > len(data) or (written < end and check.startswith(data[end - 4 : written])):
                torn = offset
                break
            damage.append(offset)
        elif size < _SHORTEST:
            damage.append(offset)
            end = _find_next_header(data, end)
        elif offsets.setdefault(body, offset) == offset and len(offsets) > limits.LOG_RECORDS:
            raise NotALog(
                Message("over {most:,} records, which no Carats file has", most=limits.LOG_RECORDS)
            )
        offset = end
    return Contents([(at, body) for body, at in offsets.items()], damage, torn)


def _find_next_header(data: bytes, offset: int) -> int:
    found = _LIKELY_HEAD.search(data, offset)
    return found.start() if found else len(data)


def _size_at(data: bytes, offset: int) -> int | None:
    """Return the length of the record at an offset, or None if its head is damaged."""
    if offset + _HEAD.size > len(data):
        return None
    mark, size, check = _HEAD.unpack_from(data, offset)
    sound = mark == _MARK and check == crc32(size.to_bytes(4))
    return size if sound and size <= limits.FRAME_BYTES else None
