"""The base of a seat: its secrets, its referee, and `sign`, which makes all of its entries.

Each entry is left in `outbox`, already taken by the referee. The caller must save what the referee
holds before it sends any of them.
"""

import secrets
from typing import NamedTuple

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.position import Position
from carats.protocol.table.referee import Referee
from carats.protocol.wire.entries import Entry, Signer


class Unsendable(CaratsError):
    """The seat's own referee refused what it signed: a bug, which must not reach the table."""


class Secrets(NamedTuple):
    signing: bytes  # Never disclosed.
    seed: bytes

    @staticmethod
    def fresh() -> "Secrets":
        return Secrets(secrets.token_bytes(32), secrets.token_bytes(32))


class Signatory:
    def __init__(self, own: Secrets, referee: Referee) -> None:
        self.referee = referee
        self.signer = Signer(own.signing)
        self.key = self.signer.key
        self.seed = Seed(own.seed, referee.table, self.key)
        self.outbox: list[Entry] = []

    @property
    def number(self) -> int | None:
        """None before the start, and for a guest whom the start left out."""
        return self.referee.seating.seat_of(self.key) if self.referee.seating else None

    def sign(self, kind: str, payload: object, position: Position | None = None) -> None:
        when = (position.step, position.prev) if position else (0, b"")
        entry = self.signer.sign(self.referee.table, kind, payload, *when)
        if entry.id in self.referee.entries:
            return
        if self.referee.quota.refusal(entry) or not self.referee.take(entry):
            reason = Message("this table takes no more `{kind}` entries from you", kind=kind)
            raise CaratsError(reason)
        for fouled, why, _ in self.referee.fouls:
            if fouled.author == self.key:
                reason = Message("this seat would be at fault, so it sends nothing: {why}", why=why)
                raise Unsendable(reason)
        self.outbox.append(entry)
