"""Addresses from GetUnicastIpAddressTable, whose rows are the same on 32- and 64-bit Windows."""

import ctypes
import socket
import struct
import sys
from collections.abc import Iterator

assert sys.platform == "win32"

_COUNT = struct.Struct("<I4x")
# Of MIB_UNICASTIPADDRESS_ROW: the family, the address as IPv4 and as IPv6, InterfaceIndex,
# OnLinkPrefixLength and DadState.
_ROW = struct.Struct("<H2x4s16s16xI16xB3xI12x")
_PREFERRED = 4  # The other states are of addresses that are unplugged, expiring or in conflict.


def addresses() -> Iterator[tuple[bytes, int, int]]:
    for family, ipv4, ipv6, number, prefix, state in _ROW.iter_unpack(_rows()):
        if state == _PREFERRED:
            packed = ipv4 if family == socket.AF_INET else ipv6
            yield packed, min(prefix, 8 * len(packed)), number  # 255 stands for an unknown prefix.


def _rows() -> bytes:
    helper, table = ctypes.WinDLL("iphlpapi"), ctypes.c_void_p()
    if code := helper.GetUnicastIpAddressTable(socket.AF_UNSPEC, ctypes.byref(table)):
        raise ctypes.WinError(code)
    try:
        [count] = _COUNT.unpack(ctypes.string_at(table, _COUNT.size))
        return ctypes.string_at(table, _COUNT.size + count * _ROW.size)[_COUNT.size :]
    finally:
        helper.FreeMibTable(table)
