"""A position: everything that one `prev` stands for, and the step that it calls for."""

from collections.abc import Mapping
from enum import StrEnum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

from carats.messages import Message
from carats.protocol.crypto import deal
from carats.protocol.crypto.deal import Decks, Layout, Place
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.faults import Spoiled
from carats.protocol.table.lobby import Seating, colours_for
from carats.protocol.wire.encoding import digest
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.state import TOSSES, Phase, State

_EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Call(StrEnum):
    """What a step is for. But for `MOVE` and `OVER`, it is also the kind of the entries owed."""

    CONFIRM = auto()
    SHUFFLE = auto()
    RELOCK = auto()
    KEYS = auto()
    TOSS = auto()
    SPARE = auto()
    MOVE = auto()  # Any one of `steps.MOVE_KINDS`.
    ANSWER = auto()
    COMMIT = auto()
    REVEAL = auto()
    SHOW = auto()
    VOUCH = auto()
    DONE = auto()
    OVER = auto()  # After the last step, when nothing is owed.

    @property
    def needs_decision(self) -> bool:
        """Whether the player chooses the entry. A client signs all others by itself."""
        return self in (Call.MOVE, Call.COMMIT)

    @property
    def is_seeded(self) -> bool:
        """Whether the seat's seed dictates the entry, so that a disclosed seed can check it."""
        return self in (Call.SHUFFLE, Call.RELOCK, Call.KEYS, Call.SPARE)


class PeekRecord(NamedTuple):
    request: Entry
    asker: int
    target: int
    key: bytes
    answer: Entry | None = None


class Position(NamedTuple):
    seating: Seating
    layout: Layout
    step: int
    prev: bytes
    state: State
    decks: Decks
    links: tuple[bytes, ...]  # The last link that each seat revealed.
    call: Call = Call.CONFIRM
    owing: tuple[int, ...] = ()  # The seats that must sign this step.
    handed: Mapping[Place, tuple[int, ...]] = _EMPTY  # The keys that others published.
    faces: Mapping[Place, int] = _EMPTY  # The cards that the table has seen.
    spent: frozenset[Place] = frozenset()  # The transaction cards that were played.
    tosses: int = 0
    code: str | None = None  # The check number. Known from the first toss, which ends the deal.
    commitments: Mapping[int, Entry] = _EMPTY
    peeks: tuple[PeekRecord, ...] = ()
    seeds: Mapping[int, Seed] = _EMPTY  # Of the seats that resigned.
    dropped: frozenset[int] = frozenset()

    @staticmethod
    def first(seating: Seating) -> "Position":
        guests, rules = seating.guests, seating.opening.rules
        layout = Layout(seating.start.table, rules, len(guests))
        state = State.new(rules, [guest.name for guest in guests], colours_for(guests))
        state = state._replace(charges_worst_card=not seating.opening.is_stored)
        anchors = tuple(guest.anchor for guest in guests)
        prev = digest("start", seating.start.id)
        return Position(seating, layout, 1, prev, state, layout.faces, anchors, owing=state.in_play)

    @property
    def table(self) -> bytes:
        return self.seating.start.table

    @property
    def dealt(self) -> bool:
        return self.code is not None

    def next_prev(self, ids: Mapping[int, bytes]) -> bytes:
        """Return the name of the position that follows if entries with these ids close the step."""
        return digest("step", self.prev, sorted(ids.items()))

    def honest_payload(self, seat: int, seed: Seed) -> object:
        """Return the payload that a seat's seed dictates for this step, whose call `is_seeded`."""
        match self.call:
            case Call.SHUFFLE:
                return deal.shuffle(seed, self.decks)
            case Call.RELOCK:
                return deal.relock(seed, self.decks, self.layout)
            case Call.KEYS:
                return {"keys": [deal.key_to(seed, p) for p in self.layout.handed_out_by(seat)]}
        return {"key": deal.key_to(seed, self.layout.spare(self.state.round))}

    def try_open(self, place: Place, key: int) -> int | None:
        """Return the face of the card at a place, or None if its owner's key does not open it."""
        return self.layout.open(self.decks, place, [key, *self.handed[place]])

    def open(self, place: Place, key: int) -> int:
        """Return the face of the card that `key` unlocks at a place, or raise `Malformed`."""
        face = self.try_open(place, key)
        if face is None:
            raise Malformed(Message("its key opens no card"))
        return face

    def own_cards(self, seat: int, seed: Seed) -> list[int] | None:
        """Return a seat's valuation and then its hand, or None if it was misdealt."""
        faces = [self.try_open(place, seed.card_key(*place)) for place in deal.places_of(seat)]
        opened = [face for face in faces if face is not None]
        return opened if opened == faces and len(set(opened[1:])) == len(opened[1:]) else None

    def seeing(self, faces: Mapping[Place, int]) -> "Position":
        """Return this position with more cards face up. Raises `Spoiled` if two are the same."""
        seen = {**self.faces, **faces}
        if len({(place.deck, face) for place, face in seen.items()}) < len(seen):
            raise Spoiled(Message("the same card was dealt twice"))
        return self._replace(faces=seen)

    def vouching(self, seat: int) -> list[PeekRecord]:
        """Return this seat's last peek at each dropped seat whose valuation is still face down."""
        last = {
            peek.target: peek
            for peek in self.peeks
            if peek.asker == seat
            and peek.answer
            and deal.valuation_of(peek.target) not in self.faces
        }
        return [last[target] for target in sorted(last) if target in self.dropped]

    def call_at(self, step: int) -> tuple[Call, tuple[int, ...]] | None:
        """Return the coming step's call and who owes it, or None if valuations are turned first."""
        state, seats = self.state, self.layout.seats
        if step < self.layout.keys_step:
            passes, seat = divmod(step - 2, seats)
            return (Call.SHUFFLE, Call.RELOCK)[passes], (seat,)
        if step == self.layout.keys_step:
            return Call.KEYS, state.in_play
        if state.phase in TOSSES:
            return Call.TOSS, state.in_play
        match state.phase:
            case Phase.SPARE:
                return Call.SPARE, state.in_play
            case Phase.PEEK:
                return Call.ANSWER, (self.peeks[-1].target,)
            case Phase.SEALED_BIDS | Phase.GRIDS:
                return Call.REVEAL if self.commitments else Call.COMMIT, tuple(sorted(state.actors))
            case Phase.SHOW:
                if due := [s for s in state.in_play if deal.valuation_of(s) not in self.faces]:
                    return Call.SHOW, tuple(due)
                due = [seat for seat in state.in_play if self.vouching(seat)]
                return (Call.VOUCH, tuple(due)) if due else None
            case Phase.OVER:
                return Call.DONE, state.in_play
        return Call.MOVE, state.actors
