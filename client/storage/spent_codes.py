"""The seat codes that this machine has used, since a stale host would take one for unspent.

Each leaves an empty file, named by a hash of the code. The code itself must stay a secret.
"""

import os
from pathlib import Path

from carats.client.storage import folders
from carats.messages import Message
from carats.protocol.wire.encoding import digest
from carats.server.logfile import disk
from carats.server.system import files


def has(code: bytes) -> bool:
    return os.path.lexists(_path(code))


def add(code: bytes) -> None:
    path = _path(code)
    with disk(Message("cannot note the seat code in {path}", path=path.parent)):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch()
        files.sync_folder(path.parent)


def _path(code: bytes) -> Path:
    return folders.folder() / "spent-codes" / digest("spent-code", code).hex()[:32]
