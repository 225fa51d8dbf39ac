"""The container of logs and seat files: a header, then checksummed records.

A record's length has a checksum of its own. That tells a torn last write, which is safe to drop,
from a corrupt length, which is not, and lets a reader find its feet again after damage.
"""

import re
import struct
from typing import NamedTuple
from zlib import crc32

from carats.protocol.wire import limits
from carats.protocol.wire.errors import NotALog

VERSION = 1
LOG = "log"
SEAT = "seat"

_HEAD = struct.Struct(">2sII")
_MARK = b"\xca\x30"
_HEADER = re.compile(rb"carats (log|seat) ([1-9][0-9]{0,5})\n")
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_MOST_DAMAGE = 1000


class Contents(NamedTuple):
    records: list[tuple[int, bytes]]  # Each sound record, after its offset.
    damage: list[int]  # The offsets at which unreadable stretches begin.
    torn: int | None  # The offset of a last record that stops short.


def header(kind: str) -> bytes:
    return f"carats {kind} {VERSION}\n".encode()


def encode(data: bytes) -> bytes:
    head = _HEAD.pack(_MARK, len(data), crc32(len(data).to_bytes(4)))
    return head + data + crc32(data).to_bytes(4)


def decode(data: bytes, kind: str) -> Contents:
    if len(data) > limits.LOG_BYTES:
        raise NotALog(f"over {limits.LOG_BYTES // limits.MIB} MiB, which no Carats {kind} is")
    start = len(header(kind))
    if data.startswith(header(kind)):
        return _scan(data, start, [])
    if not _HEADER.match(data) and data[start : start + 2] == _MARK:
        return _scan(data, start, [0])
    raise NotALog(_what_it_is(data, kind))


def _what_it_is(data: bytes, kind: str) -> str:
    found = _HEADER.match(data)
    if found and found[1].decode() != kind:
        return f"a Carats {found[1].decode()} file, not a {kind} file"
    if found:
        return f"a {kind} of format {int(found[2])}, newer than this Carats reads: upgrade Carats"
    if not data:
        return "the file is empty"
    if header(kind).startswith(data):
        return "the file is cut off within its header"
    if data.startswith(_ARCHIVES):
        return "the file is compressed: unpack it first"
    return f"not a Carats {kind}"


def _scan(data: bytes, offset: int, damage: list[int]) -> Contents:
    records: list[tuple[int, bytes]] = []
    while 0 <= offset < len(data) and len(damage) < _MOST_DAMAGE:
        if offset + _HEAD.size > len(data):
            return Contents(records, damage, offset)
        mark, size, check = _HEAD.unpack_from(data, offset)
        if mark != _MARK or check != crc32(size.to_bytes(4)) or size > limits.FRAME_BYTES:
            damage.append(offset)
            offset = data.find(_MARK, offset + 1)
            continue
        end = offset + _HEAD.size + size
        if end + 4 > len(data):
            return Contents(records, damage, offset)
        body = data[end - size : end]
        if crc32(body).to_bytes(4) == data[end : end + 4]:
            records.append((offset, body))
        else:
            damage.append(offset)
        offset = end + 4
    return Contents(records, damage, None)
