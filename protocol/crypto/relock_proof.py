"""Proof that a relock changed each card's lock and moved no card: Chaum and Pedersen's, per place.

For each place the prover gives a *key point*, its card key times the base point. It proves that
it knows one scalar that takes the marker of its shuffle to the key point, and also the old card to
the new one. Nobody knows the scalar between two different cards, so the new card is the old one.
And a key that the seat publishes later can be compared with its key point on sight.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from carats.protocol.crypto import curve
from carats.protocol.crypto.curve import Point
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Work
from carats.protocol.wire.encoding import array, blob, digest
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed


class Claim(NamedTuple):
    """What a proof is about: a `relock` entry, and the decks before and after it."""

    entry: Entry  # The `relock`.
    before: Sequence[Sequence[Point]]
    after: Sequence[Sequence[Point]]  # The places in use only.
    markers: Sequence[Point]  # From the proof of the same seat's shuffle.

    def points_at(self, deck: int, place: int) -> tuple[bytes, bytes, bytes]:
        """Return the marker, the old card and the new card at one place."""
        return self.markers[deck].x, self.before[deck][place].x, self.after[deck][place].x


class PlaceProof(NamedTuple):
    key_point: bytes
    from_marker: bytes  # The nonce times the marker.
    from_card: bytes  # The nonce times the old card.
    response: int


class Proof(NamedTuple):
    places: list[list[PlaceProof]]  # By deck, then by place.

    def write(self) -> list[list[list[bytes]]]:
        """Return the proof in the form that an entry carries."""
        return [[[*p[:3], curve.write_scalar(p.response)] for p in deck] for deck in self.places]


def read(value: object, claim: Claim) -> Proof:
    """Cut a written proof into its fields. `check` tests later that its points are on the curve."""
    decks = zip(array(value, len(claim.after)), claim.after, strict=True)
    return Proof([list(map(_read_place_proof, array(given, len(deck)))) for given, deck in decks])


def _read_place_proof(value: object) -> PlaceProof:
    key_point, from_marker, from_card, response = array(value, 4)
    points = blob(key_point), blob(from_marker), blob(from_card)
    return PlaceProof(*points, curve.read_scalar(response))


def prove(claim: Claim, seed: Seed) -> Work[Proof]:
    """Prove the relock that `deal.relock` makes with this seed."""
    return Proof((yield [partial(_prove_deck, claim, seed, d) for d in range(len(claim.after))]))


def check(claim: Claim, proof: Proof) -> Work[bool]:
    """Return whether the proof of a relock holds at every place."""
    return all((yield [partial(_check_deck, claim, *each) for each in enumerate(proof.places)]))


def _prove_deck(claim: Claim, seed: Seed, deck: int) -> list[PlaceProof]:
    unlock, proofs = curve.undo(seed.lock(deck)), []
    for place in range(len(claim.after[deck])):
        card_key = seed.card_key(deck, place)
        nonce = seed.nonce(claim.entry.id, deck, place, *claim.points_at(deck, place))
        from_marker, from_card = curve.multiply(
            nonce, [claim.markers[deck], claim.before[deck][place]]
        )
        points = curve.multiply_base(card_key), from_marker, from_card
        response = nonce + challenge(claim, deck, place, points) * card_key * unlock
        proofs.append(PlaceProof(*points, response % curve.ORDER))
    return proofs


def _check_deck(claim: Claim, deck: int, proofs: list[PlaceProof]) -> bool:
    try:
        return all(_check_place(claim, deck, place, proof) for place, proof in enumerate(proofs))
    except Malformed:
        return False


def _check_place(claim: Claim, deck: int, place: int, proof: PlaceProof) -> bool:
    """Check that response * old = nonce * old + challenge * new, for both pairs of points."""
    key_point, by_nonce = Point(proof.key_point), (proof.from_marker, proof.from_card)
    olds = claim.markers[deck], claim.before[deck][place]
    news = key_point, claim.after[deck][place]
    by_response = curve.multiply(proof.response, olds)
    by_challenge = curve.multiply(challenge(claim, deck, place, proof[:3]), news)
    return all(map(curve.sum_to_zero, by_response, by_challenge, by_nonce))


def challenge(claim: Claim, deck: int, place: int, points: Sequence[bytes]) -> int:
    """Return the challenge for one place: a hash of the claim and of the proof's `points`."""
    entry = claim.entry
    given = claim.points_at(deck, place)
    hashed = digest("relock", entry.table, entry.author, entry.id, deck, place, *given, *points)
    return curve.to_scalar(hashed)
