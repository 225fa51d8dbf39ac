"""Replacing a small file whole, when several processes may do so at once."""

import secrets
from pathlib import Path

from carats.server.system import files


def write(path: Path, data: bytes) -> None:
    """A reader finds the old contents or the new. Raises `OSError`."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(data)
        files.replace(draft, path)
    finally:
        files.delete(draft)
