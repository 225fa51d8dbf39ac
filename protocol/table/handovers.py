"""The entries by which a seat changes hands, filed for look-up.

    request    the giver asks another seat's machine to run a bot in its place
    consent    that seat agrees, and gives a key to seal to
    handover   the giver's secrets, sealed to that key or to a seat code, and its last signature
    receipt    the seat that consented has opened the envelope, and found the seat's secrets
    takeover   the taker's first signature, under the seat's own key

None of them bears on the game or the verdict, so one that makes no sense is ignored.
"""

from contextlib import suppress
from typing import NamedTuple

from carats.protocol.crypto import sealing
from carats.protocol.table import steps, votes
from carats.protocol.wire import limits, text
from carats.protocol.wire.encoding import blob, fields, flag, number
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed


class Request(NamedTuple):
    id: bytes
    seat: int
    asked: int


class Consent(NamedTuple):
    id: bytes
    seat: int
    request: bytes
    key: bytes


class Handover(NamedTuple):
    id: bytes
    seat: int
    follows: bytes | None  # The giver's own `takeover`; None for the seat's first holder.
    consent: bytes | None  # None if the envelope is under a seat code.
    envelope: bytes
    last_step: int
    ballots: frozenset[tuple[int, int]]  # The step and round of each that the seat has cast.

    @staticmethod
    def read(seat: int, entry: Entry) -> "Handover":
        follows, consent, envelope, last, ballots = fields(
            entry.payload, "follows", "consent", "envelope", "last", "ballots"
        )
        return Handover(
            entry.id,
            seat,
            None if follows is None else blob(follows),
            None if consent is None else blob(consent),
            blob(envelope, sealing.SEAT_ENVELOPE_BYTES),
            number(last, limits.LAST_STEP),
            votes.read_cast(ballots),
        )

    @property
    def step(self) -> int:
        """The furthest step for which the giver had signed an entry or a ballot."""
        return max(self.last_step, max(self.ballots, default=(0, 0))[0])


class Takeover(NamedTuple):
    id: bytes
    seat: int
    handover: bytes
    nonce: bytes  # It makes the entries of two takers differ, and tells each which is its own.
    name: str  # Only a claim: whoever can open the envelope can sign any.
    bot: bool

    @staticmethod
    def read(seat: int, entry: Entry) -> "Takeover":
        handover, nonce, name, bot = fields(entry.payload, "handover", "nonce", "name", "bot")
        return Takeover(entry.id, seat, blob(handover), blob(nonce), text.name(name), flag(bot))


class Handovers:
    def __init__(self) -> None:
        self.requests: dict[bytes, Request] = {}  # By id and in the order heard, as are the rest.
        self.consents: dict[bytes, Consent] = {}
        self.given: dict[bytes, Handover] = {}
        self.taken: dict[bytes, Takeover] = {}
        self.receipts: set[tuple[int, bytes]] = set()  # The seat that signed, and the handover.
        self.is_stored = False  # Whether the table is of release 1.1, which had no receipts.

    def add(self, seat: int, entry: Entry) -> None:
        with suppress(Malformed):
            match entry.kind:
                case "request":
                    asked, count = fields(entry.payload, "seat", "count")
                    number(count, limits.HANDOVERS - 1)
                    self.requests[entry.id] = Request(entry.id, seat, steps.read_seat(asked))
                case "consent":
                    request, key = fields(entry.payload, "request", "key")
                    key = sealing.read_peek_key(key)
                    self.consents[entry.id] = Consent(entry.id, seat, blob(request), key)
                case "handover":
                    self.given[entry.id] = Handover.read(seat, entry)
                case "receipt":
                    self.receipts.add((seat, blob(*fields(entry.payload, "handover"))))
                case "takeover":
                    self.taken[entry.id] = Takeover.read(seat, entry)

    def in_order(self) -> list[Handover]:
        """Return the handovers, earliest in the game first, whatever order they came in."""
        return sorted(self.given.values(), key=lambda each: (each.step, self._depth(each), each.id))

    def of_seat(self, seat: int) -> list[Handover]:
        return [handover for handover in self.in_order() if handover.seat == seat]

    def machine_of(self, handover: Handover) -> int | None:
        """Return the seat whose machine has the secrets that were handed over, by its own word.

        A consent alone shows nothing, as a client gives it unasked and the envelope may be empty.
        """
        if (consent := self.consents.get(handover.consent or b"")) is None:
            return None
        has_receipt = (consent.seat, handover.id) in self.receipts
        is_shown = has_receipt or consent.seat == handover.seat or self.is_stored
        return consent.seat if is_shown else None

    def left_its_machine(self, handover: Handover) -> bool:
        """Whether anybody but the giver can have come by the seat's secrets."""
        return handover.consent is None or self.machine_of(handover) not in (None, handover.seat)

    def _depth(self, handover: Handover) -> int:
        """How many handovers lead up to this one. Ids are hashes, so they form no circle."""
        depth, taken = 0, self.taken.get(handover.follows or b"")
        while taken and (earlier := self.given.get(taken.handover)):
            depth, taken = depth + 1, self.taken.get(earlier.follows or b"")
        return depth

    def takeovers_of(self, handover: Handover) -> list[Takeover]:
        """Return the takeovers that answer a handover. Two people may race with one code."""
        wanted = (handover.seat, handover.id)
        return sorted(each for each in self.taken.values() if (each.seat, each.handover) == wanted)

    def consent_to(self, request: Request) -> Consent | None:
        """Return the consent that answers a request, if the seat that was asked has given it."""
        wanted = (request.asked, request.id)
        return next((c for c in self.consents.values() if (c.seat, c.request) == wanted), None)

    def holders(self) -> dict[int, Takeover | None]:
        """Return the takeover by which each handed seat is now held, or None if it is untaken."""
        latest = {handover.seat: handover for handover in self.in_order()}
        return {seat: next(iter(self.takeovers_of(h)), None) for seat, h in sorted(latest.items())}
