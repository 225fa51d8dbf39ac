"""Showing a page in the person's own browser."""

import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from carats.client.storage import paths
from carats.messages import Message


def show(page: Path) -> Message:
    """Returns what to tell the person, since nobody can know whether a window has opened."""
    # In a process of its own, so that no browser prints on our screen or takes the keyboard.
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", page.absolute().as_uri()]
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        opener = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        threading.Thread(target=opener.wait, daemon=True).start()
    return Message("If no browser opens, the page is {path}", path=paths.shown(page))
