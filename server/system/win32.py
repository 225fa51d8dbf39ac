"""The calls to Windows that the standard library lacks. Only Windows can import this module."""

import ctypes
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

import msvcrt  # noqa: E402

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE

CREATE_SUSPENDED = 0x4
ENABLE_ECHO_INPUT = 0x4
_ERROR_OPERATION_ABORTED = 995
_INPUT_RECORD_BYTES = 20
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, _JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 9, 0x2000
_MUI_LANGUAGE_NAME = 0x8
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA, _PROCESS_SUSPEND_RESUME = 0x1, 0x100, 0x800

# GetUnicastIpAddressTable's table is the same on 32- and 64-bit Windows.
_COUNT = struct.Struct("<I4x")
# Of MIB_UNICASTIPADDRESS_ROW: the family, the address as IPv4 and as IPv6, InterfaceIndex,
# OnLinkPrefixLength and DadState.
_ROW = struct.Struct("<H2x4s16s16xI16xB3xI12x")
_PREFERRED = 4  # The other states are of addresses that are unplugged, expiring or in conflict.


def _call(name: str, *arguments: object) -> Any:
    """Call a function of kernel32, and raise `OSError` if it fails."""
    if not (result := getattr(_kernel32, name)(*arguments)):
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _os_handle(descriptor: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))


def console_mode(descriptor: int) -> int:
    """Return a console's mode flags. Raises `OSError` for anything but a console."""
    mode = wintypes.DWORD()
    _call("GetConsoleMode", _os_handle(descriptor), ctypes.byref(mode))
    return mode.value


def set_console_mode(descriptor: int, mode: int) -> None:
    _call("SetConsoleMode", _os_handle(descriptor), mode)


def has_typed_keys(descriptor: int) -> bool:
    """Whether a key press is waiting to be read from the console.

    `kbhit` passes over other events, but alone it would not make wine listen to the keyboard.
    """
    event, count = ctypes.create_string_buffer(_INPUT_RECORD_BYTES), wintypes.DWORD()
    _call("PeekConsoleInputW", _os_handle(descriptor), event, 1, ctypes.byref(count))
    return bool(count.value and msvcrt.kbhit())


def drop_typed_keys(descriptor: int) -> None:
    _call("FlushConsoleInputBuffer", _os_handle(descriptor))


def read_console(descriptor: int, most: int) -> str:
    """Read up to the end of a line. The result is empty if Ctrl-C cut the reading short."""
    typed, count = ctypes.create_unicode_buffer(most), wintypes.DWORD()
    try:
        _call("ReadConsoleW", _os_handle(descriptor), typed, most, ctypes.byref(count), None)
    except OSError as error:
        if error.winerror != _ERROR_OPERATION_ABORTED:
            raise
    return ctypes.wstring_at(typed, count.value)


def interface_languages() -> list[str]:
    """Return the user's display language and then its fallbacks, such as `pt-BR`."""
    ask = _kernel32.GetUserPreferredUILanguages
    count, size = wintypes.ULONG(), wintypes.ULONG()
    ask(_MUI_LANGUAGE_NAME, ctypes.byref(count), None, ctypes.byref(size))
    names = ctypes.create_unicode_buffer(size.value)
    if not ask(_MUI_LANGUAGE_NAME, ctypes.byref(count), names, ctypes.byref(size)):
        return []
    return ctypes.wstring_at(names, len(names)).split("\0")[: count.value]


def addresses() -> Iterator[tuple[bytes, int, int]]:
    """Yield each IP address that is in use, its prefix's length and its interface's index."""
    for family, ipv4, ipv6, number, prefix, state in _ROW.iter_unpack(_address_rows()):
        if state == _PREFERRED:
            packed = ipv4 if family == socket.AF_INET else ipv6
            yield packed, min(prefix, 8 * len(packed)), number  # 255 stands for an unknown prefix.


def _address_rows() -> bytes:
    helper, table = ctypes.WinDLL("iphlpapi"), ctypes.c_void_p()
    if code := helper.GetUnicastIpAddressTable(socket.AF_UNSPEC, ctypes.byref(table)):
        raise ctypes.WinError(code)
    try:
        [count] = _COUNT.unpack(ctypes.string_at(table, _COUNT.size))
        return ctypes.string_at(table, _COUNT.size + count * _ROW.size)[_COUNT.size :]
    finally:
        helper.FreeMibTable(table)


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_sizes", ctypes.c_size_t * 4),
    )


class Job:
    """Processes, and all that they start, which Windows ends when we close the job or die."""

    def __init__(self) -> None:
        self._job = wintypes.HANDLE(_call("CreateJobObjectW", None, None))
        limits = _ExtendedLimits(_BasicLimits(flags=_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE))
        kind, size = _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, ctypes.sizeof(limits)
        _call("SetInformationJobObject", self._job, kind, ctypes.byref(limits), size)

    def add_and_resume(self, pid: int) -> None:
        """Put a suspended process into the job before it can start others, and let it run."""
        rights = _PROCESS_TERMINATE | _PROCESS_SET_QUOTA | _PROCESS_SUSPEND_RESUME
        process = wintypes.HANDLE(_call("OpenProcess", rights, False, pid))
        with suppress(OSError):  # A sandbox may forbid jobs, and the process is wanted even so.
            _call("AssignProcessToJobObject", self._job, process)
        ctypes.WinDLL("ntdll").NtResumeProcess(process)
        _call("CloseHandle", process)

    def close(self) -> None:
        _call("CloseHandle", self._job)
