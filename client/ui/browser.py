"""Showing a page in the person's own browser."""

import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from carats.messages import Message

# Nobody can know whether a window has opened.
OPENING = Message("If no browser opens, open that file yourself.")


def show(page: Path) -> None:
    # In a process of its own, so that no browser prints on our screen or takes the keyboard.
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", page.absolute().as_uri()]
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        opener = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        threading.Thread(target=opener.wait, daemon=True).start()
