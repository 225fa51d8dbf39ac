"""Answers to discovery queries. A host sends nothing unasked."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any, cast

from carats.protocol.wire import datagrams
from carats.protocol.wire.datagrams import Query, Reply
from carats.protocol.wire.errors import Malformed


class Beacon(asyncio.DatagramProtocol):
    def __init__(self, answer: Callable[[Query], Reply | None]) -> None:
        self._answer = answer
        self._stalled = False

    def pause_writing(self) -> None:
        self._stalled = True

    def resume_writing(self) -> None:
        self._stalled = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        try:
            reply = self._answer(datagrams.decode_query(data))
        except Malformed:
            return
        if reply and not self._stalled:
            self._transport.sendto(datagrams.encode_reply(reply), addr)


async def light(answer: Callable[[Query], Reply | None]) -> asyncio.BaseTransport:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        # Several hosts on one machine share the port, and each hears every broadcast.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(socket, "SO_REUSEPORT"):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.bind(("", datagrams.PORT))
    except OSError:
        listener.close()
        raise
    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(lambda: Beacon(answer), sock=listener)
    return transport
