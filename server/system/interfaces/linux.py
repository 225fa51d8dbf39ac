"""Addresses from rtnetlink(7), which unlike getifaddrs(3) tells which of them are in use."""

import socket
import struct
import sys
from collections.abc import Iterator

assert sys.platform == "linux"

_MESSAGE, _ADDRESS, _ATTRIBUTE = map(struct.Struct, ("=IHHII", "=BBBBI", "=HH"))
_RTM_NEWADDR, _RTM_GETADDR, _DUMP_REQUEST = 20, 22, 0x301
_IFA_ADDRESS, _IFA_LOCAL = 1, 2
_DEPRECATED_OR_TENTATIVE = 0x60


def addresses() -> Iterator[tuple[bytes, int, int]]:
    for message in _messages():
        _, prefix, flags, _, number = _ADDRESS.unpack_from(message)
        attributes = dict(_split(message[_ADDRESS.size :], _ATTRIBUTE))
        packed = attributes.get(_IFA_LOCAL) or attributes.get(_IFA_ADDRESS, b"")
        if len(packed) in (4, 16) and not flags & _DEPRECATED_OR_TENTATIVE:
            yield packed, prefix, number


def _messages() -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        size = _MESSAGE.size + _ADDRESS.size
        kernel.send(_MESSAGE.pack(size, _RTM_GETADDR, _DUMP_REQUEST, 1, 0).ljust(size, b"\0"))
        while True:
            for kind, message in _split(kernel.recv(65536), _MESSAGE):
                if kind != _RTM_NEWADDR:
                    return
                yield message


def _split(data: bytes, head: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Netlink's parts each begin with their size and kind, and are padded to four bytes."""
    while data:
        size, kind, *_ = head.unpack_from(data)
        yield kind, data[head.size : size]
        data = data[size + -size % 4 :]
