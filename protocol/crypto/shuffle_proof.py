"""Proof that each deck after a shuffle is the deck before it times one lock, in some order.

In each round the prover locks the old deck afresh, with a *mask*, and sorts it: that is a
*shadow*. It commits to all the shadows, and is then challenged to make each one again from either
the old deck or the new one. Either answer alone is a random number and gives nothing away. A
shadow can be made from both decks only if the new deck is the old one times a lock, so a cheat
must guess every challenge before it commits.

The base point rides along at the head of each deck, unsorted. It comes out as the *marker*, the
lock times the base point, which ties the proof of the seat's relock to the same lock.
"""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from carats.protocol.crypto import curve
from carats.protocol.crypto.curve import Point
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Work
from carats.protocol.wire.encoding import array, blob, digest, fields, labelled
from carats.protocol.wire.entries import Entry

ROUNDS = 64
_ROUNDS_IN_A_PIECE = 8

_Decks = Sequence[Sequence[Point]]


class Claim(NamedTuple):
    entry: Entry  # The `shuffle`.
    before: _Decks
    after: _Decks


class Proof(NamedTuple):
    markers: list[Point]  # One for each deck.
    commitment: bytes
    answers: list[list[int]]  # By round, then by deck.

    def write(self) -> dict[str, object]:
        return {
            "markers": [marker.x for marker in self.markers],
            "commitment": self.commitment,
            "answers": [list(map(curve.write_scalar, answers)) for answers in self.answers],
        }


def read(value: object, claim: Claim) -> Proof:
    markers, commitment, rounds = fields(value, "markers", "commitment", "answers")
    decks = len(claim.before)
    answers = [list(map(curve.read_scalar, array(each, decks))) for each in array(rounds, ROUNDS)]
    return Proof(list(map(Point, array(markers, decks))), blob(commitment), answers)


def prove(claim: Claim, seed: Seed) -> Work[Proof]:
    decks = range(len(claim.before))
    markers = [Point(curve.multiply_base(seed.lock(deck))) for deck in decks]
    masks = [[seed.mask(claim.entry.id, turn, deck) for deck in decks] for turn in range(ROUNDS)]
    old = _headed([curve.BASE for _ in decks], claim.before)
    commitment = yield from _commitment([(old, scalars) for scalars in masks])
    [bits] = yield [partial(challenge, claim.entry, markers, commitment)]
    unlocks = [curve.undo(seed.lock(deck)) for deck in decks]
    answers = [
        [scalars[deck] * unlocks[deck] % curve.ORDER for deck in decks] if bit else scalars
        for bit, scalars in zip(bits, masks, strict=True)
    ]
    return Proof(markers, commitment, answers)


def check(claim: Claim, proof: Proof) -> Work[bool]:
    [bits] = yield [partial(challenge, claim.entry, proof.markers, proof.commitment)]
    old = _headed([curve.BASE for _ in claim.before], claim.before)
    new = _headed(proof.markers, claim.after)
    rounds = [(new if bit else old, each) for bit, each in zip(bits, proof.answers, strict=True)]
    return (yield from _commitment(rounds)) == proof.commitment


def challenge(shuffle: Entry, markers: Sequence[Point], commitment: bytes) -> list[int]:
    """A bit for each round. The hash is slow because a forger must try about 2^64 of them."""
    context = (shuffle.table, shuffle.author, shuffle.id, [marker.x for marker in markers])
    slow_hash = Scrypt(labelled("challenge", *context), ROUNDS // 8, n=4096, r=8, p=1)
    return [int(bit) for byte in slow_hash.derive(commitment) for bit in f"{byte:08b}"]


def _headed(heads: Sequence[Point], decks: _Decks) -> _Decks:
    return [(head, *deck) for head, deck in zip(heads, decks, strict=True)]


def _commitment(rounds: Sequence[tuple[_Decks, list[int]]]) -> Work[bytes]:
    """One hash of the shadows, from each round's decks and its scalar for each of them."""

    def piece(first: int) -> list[bytes]:
        return [_shadow(*each) for each in rounds[first : first + _ROUNDS_IN_A_PIECE]]

    hashes = yield [partial(piece, first) for first in range(0, ROUNDS, _ROUNDS_IN_A_PIECE)]
    return digest("shadows", list(chain.from_iterable(hashes)))


def _shadow(decks: _Decks, scalars: list[int]) -> bytes:
    masked = map(curve.multiply, scalars, decks)
    return digest("shadow", *([head, *sorted(cards)] for head, *cards in masked))
