"""Moves as entry kinds and payloads, in both directions."""

from collections.abc import Callable, Iterable
from typing import Any

from carats.items import COLOURS, GEMS, Items
from carats.messages import Message
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    Rate,
    SellToBank,
    TakeOption,
)
from carats.protocol.crypto.sealing import commitment
from carats.protocol.wire.encoding import array, fields, number
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.state import Phase

# Wide enough that an illegal count gets the rules' reason, not the parser's.
_ANY_COUNT = 255


def read_items(value: object) -> Items:
    return Items._make(number(count, _ANY_COUNT) for count in array(value, len(COLOURS)))


def read_seat(value: object) -> int:
    return number(value, len(GEMS) - 1)


# The moves that need no key: kind, class, and a reader for each field.
_PLAIN: dict[str, tuple[type[Move], dict[str, Callable[[object], Any]]]] = {
    "option": (TakeOption, {}),
    "decline": (Decline, {}),
    "insure": (Insure, {"size": lambda size: number(size, _ANY_COUNT)}),
    "bid": (Bid, {"items": read_items}),
    "accept": (Accept, {"seat": read_seat}),
    "bank": (SellToBank, {}),
    "claim": (Claim, {"gems": read_items}),
}
MOVE_KINDS = (*_PLAIN, "peek", "offer")


def read_plain(kind: str, payload: object) -> Move:
    move_type, readers = _PLAIN[kind]
    values = fields(payload, *readers)
    return move_type(*(read(value) for read, value in zip(readers.values(), values, strict=True)))


def write_plain(move: Move) -> tuple[str, dict[str, object]]:
    assert not isinstance(move, Peek | Offer | Rate)
    kind = next(kind for kind, (move_type, _) in _PLAIN.items() if type(move) is move_type)
    return kind, {name: getattr(move, name) for name in _PLAIN[kind][1]}


def read_choice(phase: Phase, value: object) -> Bid | Rate:
    if phase is Phase.SEALED_BIDS:
        return Bid(read_items(value))
    return Rate(tuple(GEMS[read_seat(colour)] for colour in array(value, 0, len(GEMS))))


def write_choice(move: Move) -> list[int]:
    """A sealed bid or grid, as the numbers that are committed to."""
    if not isinstance(move, Bid | Rate):
        raise Malformed(Message("only bids and grids are sealed"))
    return list(map(int, move.items if isinstance(move, Bid) else move.grid))


def committed_move(commit: Entry, salt: bytes, moves: Iterable[Move]) -> Move | None:
    """Which of these moves a `commit` sealed. They are few, so with the salt each can be tried."""
    sealed_by = (commit.table, commit.step, commit.author, salt)
    found = (m for m in moves if commitment(*sealed_by, write_choice(m)) == commit.payload["hash"])
    return next(found, None)
