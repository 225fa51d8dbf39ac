"""Where seat files and logs live."""

import os
import secrets
import sys
import time
from pathlib import Path

from carats.server.logfile import SUFFIX


def folder() -> Path:
    if chosen := os.environ.get("CARATS_HOME"):
        return Path(chosen).expanduser().absolute()
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "carats"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "carats"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "carats"


def seats() -> Path:
    return folder() / "seats"


def logs() -> Path:
    return folder() / "logs"


def new_log() -> Path:
    return logs() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}{SUFFIX}"


def modified(path: Path) -> float:
    """For sorting files that another process may delete at any moment."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0
