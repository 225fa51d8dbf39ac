"""One machine's side of `carats.protocol.table.handovers`: giving a seat away, and taking one.

A seat may pass through several *holders*, who all know its signing secret and its seed. Two that
signed at once would sooner or later sign one step twice, so each holds the seat only from the
relay's echo of its `takeover` to its own `handover`. Whatever must stay with one holder (its seat
code, the keys of its consents, its nonce) is derived from a secret of its own, which no envelope
holds.

A holder goes from `is_taking` to `holds` to `given`. The one who joined starts at `holds`.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from carats.errors import CaratsError
from carats.messages import Message
from carats.protocol.crypto import sealing, work
from carats.protocol.crypto.seed import Seed, derive
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.seat import Seat, Secrets
from carats.protocol.table import votes
from carats.protocol.table.handovers import Consent, Handover, Request, Takeover
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import codes, limits
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed

SPENT = Message("that seat code is spent: the seat has been taken with it")


class Holding(NamedTuple):
    """What a holder saves beside the seat's entries, and before any that depends on it."""

    secret: bytes
    handover: bytes | None = None  # By which it came to the seat; None for the first holder.
    is_confirmed: bool = False  # Whether a relay has sent its `takeover` back, before any other.

    @staticmethod
    def fresh(handover: bytes | None = None) -> "Holding":
        return Holding(secrets.token_bytes(32), handover)


class OpenedHandover(NamedTuple):
    """A handover, with the seat's secrets that its envelope held."""

    handover: Handover
    secrets: Secrets


def open_envelope(
    referee: Referee, handover: Handover, private_key: bytes
) -> OpenedHandover | None:
    """Open a handover with this key, if it holds the very secrets that the seat joined with."""
    guest = referee.seated[handover.seat]
    with suppress(Malformed):
        opened = sealing.unseal_seat(handover.envelope, private_key, referee.table, guest.key)
        own = Secrets(opened[:32], opened[32:])
        seed = Seed(own.seed, referee.table, guest.key)
        if (Signer(own.signing).key, seed.commitment) == (guest.key, guest.commitment):
            return OpenedHandover(handover, own)
    return None


def open_with_code(referee: Referee, code: bytes) -> OpenedHandover | None:
    """Open the handover that was sealed to this seat code, if there is one."""
    key = sealing.seat_code_key(code, referee.table)
    coded = (each for each in referee.handovers.given.values() if each.consent is None)
    return next(filter(None, (open_envelope(referee, each, key) for each in coded)), None)


def why_no_seat_code(referee: Referee) -> Message | None:
    """Return why no newcomer may take a seat by a code, if a cheat could have rigged the deal."""
    if (game := referee.game) and game.seating.opening.is_stored:
        work.run(game.proofs.checks())
        if game.proofs.unproven:
            return Message(
                "this game was dealt without proofs, so no newcomer can take a seat in it"
            )
    return None


def is_taken(referee: Referee, handover: Handover) -> bool:
    """Whether somebody has taken the seat, as its `takeover` or any later signature shows."""
    index, seat = referee.index, handover.seat
    has_gone_on = index.last_step(seat) > handover.last_step or seat in referee.seeds
    has_voted = not handover.ballots.issuperset(index.cast_by(seat))
    return bool(referee.handovers.takeovers_of(handover)) or has_gone_on or has_voted


class Holder:
    """Signs one machine's part in handovers, and knows whether it may sign for its seat."""

    def __init__(self, seat: Seat, own: Secrets, holding: Holding | None) -> None:
        self.seat = seat
        self.holding = holding  # None for a first holder that has had no part in any handover.
        self._own, self._referee, self._handovers = own, seat.referee, seat.referee.handovers
        self._opened: dict[bytes, OpenedHandover | None] = {}  # By the id of the handover.

    def _derive_secret(self, label: str, *parts: object, size: int = 32) -> bytes:
        self.holding = self.holding or Holding.fresh()
        return derive(self.holding.secret, label, *parts, size=size)

    @property
    def holds(self) -> bool:
        """Whether this holder may sign for the seat."""
        return not self.is_taking and self.given is None

    # Giving

    @property
    def given(self) -> Handover | None:
        """The handover by which this holder gave the seat away, after which it signs nothing."""
        if self.holding is None or not self._handovers.given or self.is_taking:
            return None
        takeover = self._takeover
        wanted = (self.seat.number, takeover.id if takeover else None)
        return next(
            (h for h in self._handovers.given.values() if (h.seat, h.follows) == wanted), None
        )

    @property
    def code(self) -> bytes:
        """The seat code with which a person can take the seat over from this holder."""
        return self._derive_secret("holder-code", size=codes.SEAT_CODE_BYTES)

    def why_not_give(self) -> Message | None:
        referee, seat = self._referee, self.seat.number
        if referee.status is not Status.PLAYING or seat is None or seat not in referee.in_play:
            return Message("only a seat in a game in play can be handed over")
        if self.seat.has_resigned or not self.holds:
            return Message("you no longer have a seat to hand over")
        if len(self._handovers.of_seat(seat)) >= limits.HANDOVERS:
            return Message(
                "this seat has been handed over {most} times, which is the limit",
                most=limits.HANDOVERS,
            )
        return None

    def ask(self, other: int) -> Request:
        """Ask another seat to take this one for a bot. Nothing is given yet."""
        requests = self._handovers.requests
        count = sum(request.seat == self.seat.number for request in requests.values())
        if reason := self.why_not_give():
            raise CaratsError(reason)
        if count >= limits.HANDOVERS:
            raise CaratsError(
                Message(
                    "this seat has asked for a bot {most} times, which is the limit",
                    most=limits.HANDOVERS,
                )
            )
        payload = {"seat": other, "count": count}
        self.seat.sign("request", payload)
        return requests[self.seat.signer.sign(self._referee.table, "request", payload).id]

    def give(self, consent: Consent | None) -> None:
        """Hand the seat to the machine that has consented, or else to whoever is told `code`."""
        if reason := self.why_not_give() or (None if consent else why_no_seat_code(self._referee)):
            raise CaratsError(reason)
        table, index, seat = self._referee.table, self._referee.index, self.seat.number
        assert seat is not None
        by_code = sealing.peek_key(sealing.seat_code_key(self.code, table))
        recipient, takeover = consent.key if consent else by_code, self._takeover
        payload = {
            "follows": takeover.id if takeover else None,
            "consent": consent.id if consent else None,
            "envelope": sealing.seal_seat(b"".join(self._own), recipient, table, self.seat.key),
            "last": index.last_step(seat),
            "ballots": index.cast_by(seat),
        }
        self.seat.sign("handover", payload)

    # Taking another seat for a bot

    def consent(self) -> None:
        """Answer each request to this seat, and sign a receipt for each seat that it is handed.

        Too few requests can count to use up its quota, and each earns one receipt at most.
        """
        if not self._handovers.requests or not self.holds or self.seat.has_resigned:
            return
        for request in self._handovers.requests.values():
            is_due = request.asked == self.seat.number and not self._handovers.consent_to(request)
            if is_due and self._referee.status is Status.PLAYING:
                key = sealing.peek_key(self._derive_secret("holder-consent", request.id))
                self.seat.sign("consent", {"request": request.id, "key": key})
        for handover, _ in self.opened_handovers():
            is_new = (self.seat.number, handover.id) not in self._handovers.receipts
            if is_new and not (is_taken(self._referee, handover) or self._referee.fouls):
                self.seat.sign("receipt", {"handover": handover.id})

    @property
    def has_consented(self) -> bool:
        """Whether this holder has agreed to run a bot, so that a seat may come at any time."""
        return self.holding is not None and any(
            consent.key == sealing.peek_key(self._derive_secret("holder-consent", consent.request))
            for consent in self._handovers.consents.values()
            if consent.seat == self.seat.number
        )

    def opened_handovers(self) -> Iterator[OpenedHandover]:
        """Yield the seats that were handed to this holder for its bots, one for each consent."""
        used: set[bytes] = set()
        for handover in self._handovers.given.values() if self.holding else ():
            consent = self._handovers.consents.get(handover.consent or b"")
            request = self._handovers.requests.get(consent.request) if consent else None
            if request is None or request.id in used:
                continue
            if (request.seat, request.asked) == (handover.seat, self.seat.number):
                if handover.id not in self._opened:
                    key = self._derive_secret("holder-consent", request.id)
                    self._opened[handover.id] = open_envelope(self._referee, handover, key)
                if opened := self._opened[handover.id]:
                    used.add(request.id)
                    yield opened

    # Taking this seat

    @property
    def is_taking(self) -> bool:
        """Whether we are taking over a seat that was handed over, and await confirmation."""
        return bool(self.holding and self.holding.handover and not self.holding.is_confirmed)

    @property
    def _received_handover(self) -> Handover | None:
        return self._handovers.given.get(self.holding.handover or b"") if self.holding else None

    @property
    def _takeover(self) -> Takeover | None:
        if (handover := self._received_handover) is None:
            return None
        nonce = self._derive_secret("holder-nonce")
        return next((t for t in self._handovers.takeovers_of(handover) if t.nonce == nonce), None)

    def take_over(self, name: str, *, bot: bool) -> None:
        """Sign `takeover` when it is due. Raises `TurnedAway` if another has come first."""
        if not self.is_taking or (handover := self._received_handover) is None or self._takeover:
            return
        if is_taken(self._referee, handover):
            raise TurnedAway(SPENT)
        if self._has_caught_up_with(handover) and not self._referee.fouls:
            nonce = self._derive_secret("holder-nonce")
            payload = {"handover": handover.id, "nonce": nonce, "name": name, "bot": bot}
            self.seat.sign("takeover", payload)

    def _has_caught_up_with(self, handover: Handover) -> bool:
        """Whether it has all that the giver signed in the steps, and has come as far in the game.

        Held a step back, it would not see a vote that binds the seat, and could cast a rival one.
        """
        referee, seat = self._referee, handover.seat
        return (
            referee.index.last_step(seat) >= handover.last_step
            and handover.ballots.issubset(referee.index.cast_by(seat))
            and (len(referee.positions) >= handover.step or referee.wants_seeds)
        )

    def hear_echo(self, entry_id: bytes) -> None:
        """Note that the relay has sent back an entry, which confirms this holder's `takeover`."""
        if self.holding and self.is_taking and (own := self._takeover) and own.id == entry_id:
            self.holding = self.holding._replace(is_confirmed=True)

    def is_contradicted_by(self, entry: Entry) -> bool:
        """Whether an unknown entry under the seat's key shows that another signs for it."""
        if self.given:
            return False
        if self.holding is None or self.holding.handover is None:
            return True
        handover, own = self._received_handover, self._takeover
        if handover is None:
            return False  # It has signed nothing yet, and `take_over` will look at the whole.
        with suppress(Malformed):
            if entry.step and entry.kind == "ballot":
                return (entry.step, votes.read_ballot(entry)[0]) not in handover.ballots
            if entry.step or entry.kind == "resign":
                return not 0 < entry.step <= handover.last_step
            if entry.kind == "takeover":
                return self.is_taking and Takeover.read(0, entry).handover == handover.id
            if entry.kind == "handover":
                return own is not None and Handover.read(0, entry).follows == own.id
        return False  # Chat and the like, from an earlier holder.
