"""What an `OSError` means, in the same words on every system, and what to do about a firewall."""

import errno
import os
import stat
import sys

from carats.messages import Message, Text

# On Windows the network's names stand for Winsock's codes, of which `os.strerror` knows nothing.
_REASONS = {
    errno.ECONNREFUSED: Message("connection refused"),
    errno.ECONNRESET: Message("connection reset by peer"),
    errno.ETIMEDOUT: Message("connection timed out"),
    errno.EHOSTUNREACH: Message("no route to host"),
    errno.ENETUNREACH: Message("network is unreachable"),
    errno.EADDRINUSE: Message("address already in use"),
    errno.EADDRNOTAVAIL: Message("cannot assign requested address"),
    errno.ENOENT: Message("no such file or directory"),
    errno.EACCES: Message("permission denied"),
    errno.EPERM: Message("operation not permitted"),
    errno.EEXIST: Message("file exists"),
    errno.EISDIR: Message("is a directory"),
    errno.ENOTDIR: Message("not a directory"),
    errno.ENAMETOOLONG: Message("file name too long"),
    errno.ELOOP: Message("too many levels of symbolic links"),
    errno.ENOSPC: Message("no space left on device"),
    errno.EDQUOT: Message("disk quota exceeded"),
    errno.EFBIG: Message("file too large"),
    errno.EROFS: Message("read-only file system"),
    errno.EMFILE: Message("too many open files"),
    errno.EIO: Message("input/output error"),
}
_FIRST_WINSOCK_CODE = 10_000


def network_reason(error: OSError) -> Text:
    """Return a short reason for a network error, such as "connection refused".

    It goes by the code, since asyncio and `socket` add Python's details to `strerror`.
    """
    if not error.errno:
        return Message("no answer")
    if error.errno in _REASONS:
        return _REASONS[error.errno]
    if sys.platform == "win32" and error.errno >= _FIRST_WINSOCK_CODE:
        import ctypes

        return ctypes.FormatError(error.errno).rstrip(".").lower()
    return os.strerror(error.errno).lower()


def file_reason(error: OSError) -> Text:
    """Return a short reason for a file error. A rare one is left in the system's words."""
    return _REASONS.get(error.errno or 0) or (error.strerror or str(error)).lower()


def described(error: OSError) -> Text:
    """Return a file error's reason, after the file's name if the error has one."""
    if error.filename is None:
        return file_reason(error)
    return Message("{path!r}: {problem}", path=error.filename, problem=file_reason(error))


def is_closed_pipe(error: OSError) -> bool:
    """Whether whoever read our output has gone. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def advice_for_a_host() -> Message | None:
    """Return advice on the firewall's question, on systems that ask one when a host starts."""
    if sys.platform == "win32":
        return Message("If Windows Firewall asks about Python, allow it, or friends cannot join.")
    if sys.platform == "darwin":
        return Message(
            "If macOS asks about incoming connections or the local network, allow them, "
            "or friends cannot join."
        )
    return None


def advice_when_nobody_answers() -> Message:
    """Return this system's usual reason why no host can be reached, and its cure."""
    if sys.platform == "win32":
        return Message(
            "On Windows the usual cause is the firewall: open 'Allow an app through Windows "
            "Firewall' and allow Python on this kind of network, here and on the host"
        )
    if sys.platform == "darwin":
        # Apple's TN3179: since macOS 15, only its own Terminal needs no permission.
        return Message(
            "On macOS the usual cause is a missing permission: allow your terminal in System "
            "Settings, Privacy & Security, Local Network, or use Apple's Terminal"
        )
    return Message(
        "On Linux the usual cause is a firewall: let UDP and TCP port 3030 through, "
        "as in `sudo ufw allow 3030`"
    )
