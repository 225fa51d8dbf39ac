"""What an `OSError` means, in the same words on every system."""

import errno
import os
import stat
import sys

# On Windows these names stand for Winsock's codes, of which `os.strerror` knows nothing.
_NETWORK_REASONS = {
    errno.ECONNREFUSED: "connection refused",
    errno.ECONNRESET: "connection reset by peer",
    errno.ETIMEDOUT: "connection timed out",
    errno.EHOSTUNREACH: "no route to host",
    errno.ENETUNREACH: "network is unreachable",
    errno.EADDRINUSE: "address already in use",
    errno.EADDRNOTAVAIL: "cannot assign requested address",
}
_FIRST_WINSOCK_CODE = 10_000


def network_reason(error: OSError) -> str:
    """Goes by the code, since asyncio and `socket` add Python's details to `strerror`."""
    if not error.errno:
        return "no answer"
    if error.errno in _NETWORK_REASONS:
        return _NETWORK_REASONS[error.errno]
    if sys.platform == "win32" and error.errno >= _FIRST_WINSOCK_CODE:
        import ctypes

        return ctypes.FormatError(error.errno).rstrip(".").lower()
    return os.strerror(error.errno).lower()


def is_closed_pipe(error: OSError) -> bool:
    """Whether whoever read our output has gone. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)
