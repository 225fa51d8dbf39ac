"""What the audits of this home's logs found, so that a log is audited again only if it changes.

The cache holds nothing that the logs do not. One that is missing, damaged or of another version
is an empty one, and one that cannot be written costs only time.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from carats import __version__
from carats.client.reports.summary import Player, Summary
from carats.client.storage import drafts, folders
from carats.client.text.languages import NAMES, load
from carats.messages import Language, Message, Text, word
from carats.protocol.audit import Verdict
from carats.protocol.wire import limits, text
from carats.protocol.wire.errors import Malformed

VERSION = 2

# Another Carats may judge or word a log differently.
_HEADER = f"carats summaries {VERSION} {__version__}\n".encode()
_MOST_BYTES = 64 * limits.MIB
_LONGEST_REASON = 4000

Summaries = dict[frozenset[str], Summary]  # By the digests of the logs that were audited together.


class _Worded(Message):
    """A message that was stored as text. Its values are its wordings, by language."""

    def translated(self, language: Language) -> str:
        return f"{{{language.code}}}"


def _wordings(reason: Text) -> dict[str, str]:
    return {code: word(reason, load(code)) for code in NAMES}


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read() -> Summaries:
    with suppress(OSError, Malformed, ValueError, KeyError, TypeError, RecursionError):
        if _path().is_file():
            with _path().open("rb") as file:
                data = file.read(_MOST_BYTES)
            body = data.rpartition(b"\n")[2]
            if data == _sealed(body):
                return dict(map(_read_row, json.loads(body)))
    return {}


def write(summaries: Summaries) -> None:
    rows = [
        [sorted(digests), s.table, s.verdict.value, _wordings(s.reason), s.players, s.successor]
        for digests, s in summaries.items()
    ]
    with suppress(OSError):
        drafts.write(_path(), _sealed(json.dumps(rows).encode()))


def _path() -> Path:
    return folders.folder() / "cache" / "summaries"


def _sealed(body: bytes) -> bytes:
    return b"%b%b\n%b" % (_HEADER, digest_of(body).encode(), body)


def _read_row(row: object) -> tuple[frozenset[str], Summary]:
    match row:
        case [
            [_, *_] as digests,
            str() | None as table,
            verdict,
            dict(wordings),
            list(players),
            str() | None as successor,
        ]:
            texts = {code: text.printable(wordings[code], _LONGEST_REASON) for code in NAMES}
            reason = _Worded("", **texts)
            seated = tuple(map(_read_player, players))
            return frozenset(map(str, digests)), Summary(
                table, Verdict(verdict), reason, seated, successor
            )
    raise ValueError


def _read_player(row: object) -> Player:
    match row:
        case [
            str(name),
            str(key),
            bool(is_bot),
            int() | None as score,
            int() | None as rank,
            bool(has_won),
            int() | None as balance,
        ]:
            return Player(text.name(name), key, is_bot, score, rank, has_won, balance)
    raise ValueError
