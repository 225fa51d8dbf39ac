"""Reasons why a test cannot run on some system. Import a Unix module inside the test."""

import sys

import pytest

WINDOWS = sys.platform == "win32"


def needs_unix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


def needs_linux(what):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"only Linux has {what}")


needs_sh = needs_unix("sh")
needs_fifos = needs_unix("named pipes among its files")
needs_signals = needs_unix("signals that one process can send to another")
needs_symlinks = needs_unix("symbolic links for ordinary users")
needs_limits = needs_unix("resource limits")
needs_file_modes = needs_unix("file modes")
needs_any_file_name = needs_unix("file names with backslashes, control characters or end spaces")
needs_raw_file_names = needs_linux("file names that are not Unicode")
windows_only = pytest.mark.skipif(not WINDOWS, reason="it tests what only Windows does")
