"""What happened to a log on its way by stick, mail or git, as far as its bytes tell.

This only explains. No verdict depends on it, and no log is repaired.
"""

import codecs
import re

from carats.messages import Message
from carats.protocol.wire import limits, records

APPLE_DOUBLE = b"\x00\x05\x16\x07"

_HEADER = records.header(records.LOG)
_TITLE = _HEADER.rstrip()
_RECORD_START = records.encode(b"")[:4]  # The mark, and the two zeros that begin every length.
_RECORD_HEAD = len(records.encode(b"")) - 4
_START_BYTES = 16 * limits.KIB
_MOST_TRIES = 64
_LARGEST_EXAMINED = 8 * limits.MIB  # Far above a real log. Examining one decodes it again.


def _resend(cause: Message) -> Message:
    return Message(
        "{cause}. Get a fresh copy, sent as a binary file or in a zip; "
        "in git, mark `*.carats binary`",
        cause=cause,
    )


_LINE_ENDINGS = _resend(Message("its line endings were converted, as if it were text"))
_REENCODED = _resend(Message("it was re-encoded, as if it were text"))
_CONFLICT = Message("git left a merge conflict in it: check out one side again")

# Files that stand in a log's place, by how they begin.
_STAND_INS = (
    (APPLE_DOUBLE, Message("a side file that macOS keeps beside a log, not the log itself")),
    (
        rb"version https://git-lfs",
        Message("a Git LFS pointer, not the log itself: run `git lfs pull`"),
    ),
    (
        rb"[./\w]*/annex/objects/",
        Message("a git-annex pointer, not the log itself: run `git annex get`"),
    ),
    (
        rb"L\0\0\0\x01\x14\x02|book\0{4}mark|XSym\n",
        Message("a shortcut to a file, not the file itself"),
    ),
    (rb"PK\x03\x04", Message("the file is compressed, as a zip: unpack it first")),
    (rb"Rar!|.{257}ustar", Message("the file is an archive: unpack it first")),
    (rb"\s*<(?i:!doctype html|html)", Message("a web page, not a log: download the raw file")),
    (rb"(.*\n)?<{7} ", _CONFLICT),
    (rb"(.*\n)?(?i:MIME-Version):|x\x9f>\"", Message("a mail, not a log: save its attachment")),
    (rb".*Y2FyYXRzIGxvZy", Message("the log is encoded as base64: decode it first")),
    (rb"begin [0-7]{3} ", Message("the file is uuencoded: decode it first")),
    (
        codecs.BOM_UTF8 + _TITLE,
        _resend(Message("an editor saved it as text, with a byte-order mark")),
    ),
    (
        rb"(\xff\xfe|\xfe\xff)?\0*c\0+a\0+r\0+a\0+t",
        _resend(Message("it was re-encoded as UTF-16 text")),
    ),
    (_TITLE + rb"\r?\n=CA0", Message("the log is encoded as quoted-printable: decode it first")),
    (_TITLE + rb"\r", _LINE_ENDINGS),
    (rb"\0+\Z", Message("the file holds only zeros: the copy was never finished")),
    (
        rb"[\t-~]+" + _HEADER,
        Message("text was put in front of the log: remove all before `carats log`"),
    ),
)


def why_not_a_log(data: bytes) -> Message | None:
    start = data[:_START_BYTES]
    return next((why for mark, why in _STAND_INS if re.match(mark, start, re.DOTALL)), None)


def why_damaged(data: bytes) -> Message | None:
    """For a file that has a log's header, but records that are unsound or torn."""
    if len(data) > _LARGEST_EXAMINED:
        return None
    if not data.startswith(_HEADER) or data.startswith(b"=CA0", len(_HEADER)):
        return why_not_a_log(data)
    if b"\n<<<<<<< " in data or data.startswith(b"<<<<<<< ", len(_HEADER)):
        return _CONFLICT
    if (
        _RECORD_START not in data
        and len(data) > limits.KIB
        and not data.endswith(bytes(_RECORD_HEAD))
    ):
        return _REENCODED
    contents = records.decode(data, records.LOG)
    if not contents.damage and contents.torn is None:
        return None  # Its checksums hold, so no accident changed it.
    rest = data[contents.damage[0] if contents.damage else contents.torn :]
    if not rest.strip(b"\r\n\x1a"):
        return _resend(Message("a line ending was added at its end, as if it were text"))
    if len(contents.damage) <= 2 and data.endswith(bytes(_RECORD_HEAD)):
        return Message("its end is zeros: the copy was never finished, or the power failed")
    if not contents.damage:
        return Message("it was cut short, by a crash or by a copy that was never finished")
    return _LINE_ENDINGS if _lost_carriage_return(data, contents.damage) else None


def _lost_carriage_return(data: bytes, damage: list[int]) -> bool:
    """Converting to Unix's line endings spares the header, but turns each chance CR LF into LF."""
    if b"\r\n" in data:
        return False
    if b"\r" not in data and len(data) > _START_BYTES:
        return True  # One byte in 256 of keys and signatures is a CR.
    record = data[damage[0] : damage[0] + limits.FRAME_BYTES]
    for line_feed in [found.start() for found in re.finditer(b"\n", record)][:_MOST_TRIES]:
        mended = _HEADER + record[:line_feed] + b"\r" + record[line_feed:]
        sound = records.decode(mended, records.LOG).records
        if sound and sound[0][0] == len(_HEADER):
            return True
    return False
