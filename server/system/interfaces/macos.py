"""Addresses from getifaddrs(3), laid out as on macOS and the other BSDs."""

import ctypes
import socket
from collections.abc import Iterator
from ipaddress import ip_address

_UP_AND_RUNNING = 0x1 | 0x40  # IFF_UP and IFF_RUNNING


class _Entry(ctypes.Structure):
    """The first fields of `struct ifaddrs`."""

    _fields_ = (
        ("next", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("flags", ctypes.c_uint),
        ("address", ctypes.c_void_p),
        ("netmask", ctypes.c_void_p),
    )


def addresses() -> Iterator[tuple[bytes, int, int]]:
    libc, first = ctypes.CDLL(None, use_errno=True), ctypes.c_void_p()
    if libc.getifaddrs(ctypes.pointer(first)):
        raise OSError(ctypes.get_errno(), "getifaddrs failed")
    try:
        pointer = first.value
        while pointer:
            entry = _Entry.from_address(pointer)
            if entry.flags & _UP_AND_RUNNING == _UP_AND_RUNNING and (found := _address_in(entry)):
                yield *found, libc.if_nametoindex(entry.name)
            pointer = entry.next
    finally:
        libc.freeifaddrs(first)


def _address_in(entry: _Entry) -> tuple[bytes, int] | None:
    """The address and its prefix's length, if it is an IP address."""
    address, netmask = _socket_address(entry.address), _socket_address(entry.netmask)
    places: dict[int, slice] = {socket.AF_INET: slice(4, 8), socket.AF_INET6: slice(8, 24)}
    if len(address) < 2 or not (place := places.get(address[1])):
        return None
    packed = address[place]
    if len(packed) == 16 and ip_address(packed).is_link_local:
        packed = packed[:2] + bytes(2) + packed[4:]  # The kernel keeps the interface's index here.
    # A netmask may be cut short after its last byte that is not zero.
    return packed, int.from_bytes(netmask[place]).bit_count() if netmask else 8 * len(packed)


def _socket_address(pointer: int | None) -> bytes:
    """Its first byte is its length, and the second its family."""
    return ctypes.string_at(pointer, ctypes.c_uint8.from_address(pointer).value) if pointer else b""
