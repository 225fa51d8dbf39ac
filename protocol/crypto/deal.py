"""The deal with no dealer.

Card faces are points on a curve. Each seat in turn locks every card with one scalar and sorts the
result: since nobody else can predict the order, sorting shuffles. Each seat then swaps that lock
for one key to each place in use, and publishes its keys to the places of others. What is left on
a card is its owner's key, which opens that card and says nothing of any other.

The functions here give what an honest seat publishes. A seat calls them to play, and the referee
calls them again, with the disclosed seed, to compare.
"""

from collections.abc import Sequence
from typing import NamedTuple

from carats.items import VALUATIONS
from carats.messages import Message
from carats.protocol.crypto import curve
from carats.protocol.crypto.curve import Point
from carats.protocol.crypto.seed import Seed
from carats.protocol.wire.encoding import array, fields
from carats.protocol.wire.errors import Malformed
from carats.rules import HAND_SIZE, ROUNDS, Rules

VALUATION_DECK, CARD_DECK = 0, 1
DECK_NAMES = ("valuations", "cards")

Decks = tuple[tuple[Point, ...], ...]


class Place(NamedTuple):
    """Where a card lies after the shuffles."""

    deck: int
    number: int


def valuation_of(seat: int) -> Place:
    """Return the place of a seat's valuation card."""
    return Place(VALUATION_DECK, seat)


def card_of(seat: int, slot: int) -> Place:
    """Return the place of one card of a seat's hand."""
    return Place(CARD_DECK, seat * HAND_SIZE + slot)


def places_of(seat: int) -> list[Place]:
    """Return the places in the decks of a seat's valuation card and hand."""
    return [valuation_of(seat), *(card_of(seat, slot) for slot in range(HAND_SIZE))]


class Layout:
    """The faces of a table's two decks, and the places that are dealt."""

    def __init__(self, table: bytes, rules: Rules, seats: int) -> None:
        self.seats = seats
        self.keys_step = 2 * seats + 2  # After `confirm`, and each seat's shuffle and relock.
        self.sizes = (len(VALUATIONS), len(rules.deck))
        self.in_use = (seats + len(ROUNDS) * rules.spare_cards, seats * HAND_SIZE)
        self.faces: Decks = tuple(
            tuple(curve.hash_to_point("face", table, deck, index) for index in range(size))
            for deck, size in enumerate(self.sizes)
        )
        self._indexes = [{face.x: i for i, face in enumerate(faces)} for faces in self.faces]

    def spare(self, round_number: int) -> Place:
        """Return the place of the spare valuation card that a round turns up."""
        return Place(VALUATION_DECK, self.seats + round_number)

    def handed_out_by(self, seat: int) -> list[Place]:
        """Return the places whose keys a seat publishes: those of all the other seats."""
        return sorted(p for other in range(self.seats) if other != seat for p in places_of(other))

    def open(self, decks: Decks, place: Place, keys: Sequence[int]) -> int | None:
        """Return a card's valuation or its index in the rules, or None if the keys are wrong."""
        [face] = curve.multiply(curve.undo(*keys), [decks[place.deck][place.number]])
        index = self._indexes[place.deck].get(face)
        return VALUATIONS[index] if index is not None and place.deck == VALUATION_DECK else index


def shuffle(seed: Seed, decks: Decks) -> dict[str, list[bytes]]:
    """Return a seat's `shuffle` payload: each deck locked with one scalar, and sorted."""
    return {
        name: sorted(curve.multiply(seed.lock(deck), decks[deck]))
        for deck, name in enumerate(DECK_NAMES)
    }


def relock(seed: Seed, decks: Decks, layout: Layout) -> dict[str, list[bytes]]:
    """Return a seat's `relock` payload: its one lock swapped for a key to each place in use."""
    payload = {}
    for deck, name in enumerate(DECK_NAMES):
        unlock = curve.undo(seed.lock(deck))
        payload[name] = [
            curve.multiply(seed.card_key(deck, number) * unlock % curve.ORDER, [point])[0]
            for number, point in enumerate(decks[deck][: layout.in_use[deck]])
        ]
    return payload


def key_to(seed: Seed, place: Place) -> bytes:
    """Return a seat's key to the card at one place, as bytes."""
    return curve.write_scalar(seed.card_key(*place))


def read_decks(payload: object, sizes: Sequence[int], *, shuffled: bool) -> Decks:
    """Return the decks in a `shuffle` or `relock` payload, or raise `Malformed`."""
    decks = []
    for points, size in zip(fields(payload, *DECK_NAMES), sizes, strict=True):
        decks.append(tuple(map(Point, array(points, size))))
        if len(set(points)) != size:
            raise Malformed(Message("a card appears twice"))
        if shuffled and points != sorted(points):
            raise Malformed(Message("a shuffled deck is not sorted"))
    return tuple(decks)
