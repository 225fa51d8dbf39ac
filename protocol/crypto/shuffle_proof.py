"""Proof that each deck after a shuffle is the deck before it times one lock, in some order.

This is the argument of Terelius and Wikström ("Proofs of Restricted Shuffles", 2010), made
non-interactive by hashing, once for each deck. docs/protocol.md specifies it, with these letters.

The prover knows a lock `k` and a permutation `p` such that `after[i] = k * before[p(i)]` and
`marker = k * G`. The marker ties the proof of the seat's relock to the same lock. The prover
commits to the permutation's matrix, a column to a point: `c[p(i)] = r[p(i)] * G + h[i]`. A hash of
that gives a vector `u`, and `v[i] = u[p(i)]` is the matrix times `u`. The prover commits to the
running products of `v` in a chain, `d[i] = b[i] * G + v[i] * d[i - 1]`, which starts from the
generator `d[-1] = F`. It then proves that it knows `w1`, `w2`, `w3`, `k`, `b` and `v` such that

    (1)  w1 * G                                 = sum(c[j]) - sum(h[i])
    (2)  w2 * G                                 = d[n - 1] - product(u[j]) * F
    (3)  w3 * G + sum(v[i] * h[i])              = sum(u[j] * c[j])
    (4)  sum(v[i] * after[i]) - k * sum(u[j] * before[j]) = 0
    (5)  k * G                                  = marker
    (6)  b[i] * G + v[i] * d[i - 1]             = d[i], for each i

By (1), each row of the matrix sums to 1. By (3), `v` is the matrix times `u`. By (2) and (6), `v`
has the same product as `u`. The paper shows that only a permutation matrix does all
that for a random `u`. Then (4) and (5) are the claim, tested on a random sum of the cards.

The proof of knowledge is Schnorr's. The prover puts a nonce in the place of each secret, and
sends the left sides as `t`. A hash gives the challenge `e`, and each response is
`nonce + e * secret`. With the responses in the place of the secrets, each left side must then be
its `t` plus `e` times the right side.
"""

import secrets
from collections.abc import Iterator, Sequence
from functools import cache, partial
from io import BytesIO
from itertools import chain
from math import prod
from typing import NamedTuple

from carats.messages import Message
from carats.protocol.crypto import curve, group
from carats.protocol.crypto.curve import ORDER, Point
from carats.protocol.crypto.group import Affine, Element
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Work
from carats.protocol.wire.encoding import blob, digest
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed

_WEIGHT_BITS = 128
_G = group.lift(curve.BASE, group.ODD)

_Terms = list[tuple[int, Affine]]  # Scalars and points, whose products should sum to the identity.


class Claim(NamedTuple):
    """What a proof is about: a `shuffle` entry, and the decks before and after it."""

    entry: Entry  # The `shuffle`.
    before: Sequence[Sequence[Point]]
    after: Sequence[Sequence[Point]]


class DeckProof(NamedTuple):
    """The argument for one deck, in the order in which it is written. Points are encoded."""

    marker: bytes
    signs: bytes  # The sign of each point of `after`. Those of `before` are taken as even.
    c: list[bytes]
    d: list[bytes]
    t: list[bytes]  # For equations (1) to (5), and then for (6) at each place.
    s: list[int]  # The responses for w1, w2, w3 and k.
    s_b: list[int]
    s_v: list[int]

    def write(self) -> bytes:
        scalars = map(curve.write_scalar, chain(self.s, self.s_b, self.s_v))
        return b"".join([self.marker, self.signs, *self.c, *self.d, *self.t, *scalars])


class Proof(NamedTuple):
    decks: list[DeckProof]

    @property
    def markers(self) -> list[Point]:
        """The x of the lock times the base point, for each deck."""
        return [Point(deck.marker[1:]) for deck in self.decks]

    def write(self) -> bytes:
        """Return the proof as bytes."""
        return b"".join(deck.write() for deck in self.decks)


# Reading


def size(deck_sizes: Sequence[int]) -> int:
    """Return the length in bytes of a proof for decks of these sizes."""
    return sum(n + (3 * n + 6) * group.ENCODED_BYTES + (2 * n + 4) * 32 for n in deck_sizes)


def read(data: object, claim: Claim) -> Proof:
    """Cut a written proof into its fields, or raise `Malformed`.

    The markers are known to be on the curve afterwards. The other points are left to `check`,
    because testing them takes time.
    """
    sizes = [len(deck) for deck in claim.before]
    stream = BytesIO(blob(data, size(sizes)))
    return Proof([_read_deck_proof(stream, n) for n in sizes])


def _read_deck_proof(stream: BytesIO, n: int) -> DeckProof:
    def points(count: int) -> list[bytes]:
        return [stream.read(group.ENCODED_BYTES) for _ in range(count)]

    def scalars(count: int) -> list[int]:
        return [int.from_bytes(stream.read(32)) for _ in range(count)]

    [marker], signs = points(1), stream.read(n)
    c, d, t = points(n), points(n), points(5 + n)
    s, s_b, s_v = scalars(4), scalars(n), scalars(n)
    if not {*signs, *(point[0] for point in (marker, *c, *d, *t))} <= {group.EVEN, group.ODD}:
        raise Malformed(Message("a point is not on the curve"))
    if max(*s, *s_b, *s_v) >= ORDER:
        raise Malformed(Message("a key is out of range"))
    _decode_point(marker)
    return DeckProof(marker, signs, c, d, t, s, s_b, s_v)


def _decode_point(encoded: bytes) -> Affine:
    return group.lift(Point(encoded[1:]), encoded[0])


# What the prover and the verifier both work out


@cache
def generator(index: int) -> Affine:
    """Return `F` for index 0, and `h[index - 1]` otherwise. Nobody knows a relation among them."""
    return group.lift(curve.hash_to_point("shuffle-generator", index))


def hash_statement(claim: Claim, deck: int, marker: bytes, signs: bytes) -> bytes:
    """Return a hash of all that is claimed of one deck. Every other hash includes this one."""
    entry = claim.entry
    before, after = ([point.x for point in decks[deck]] for decks in (claim.before, claim.after))
    context = entry.table, entry.author, entry.id, deck
    return digest("shuffle-statement", *context, before, after, marker, signs)


def challenge_vector(statement: bytes, c: list[bytes]) -> list[int]:
    """Return `u`, the first challenge."""
    committed = digest("shuffle-matrix", statement, c)
    return [curve.to_scalar(digest("shuffle-u", committed, j)) for j in range(len(c))]


def challenge(statement: bytes, c: list[bytes], d: list[bytes], t: list[bytes]) -> int:
    """Return `e`, the second challenge."""
    return curve.to_scalar(digest("shuffle-e", statement, c, d, t))


# Proving


def prove(claim: Claim, seed: Seed) -> Work[Proof]:
    """Prove the shuffle that `deal.shuffle` makes with this seed. One claim has one proof."""
    decks = range(len(claim.before))
    return Proof((yield [partial(_prove_deck, claim, seed, deck) for deck in decks]))


def _prove_deck(claim: Claim, seed: Seed, deck: int) -> DeckProof:
    k, before = seed.lock(deck), [group.lift(point) for point in claim.before[deck]]
    n = len(before)
    places = range(n)
    f, *h = map(generator, range(n + 1))

    locked = [group.encode(point) for point in group.multiply(k, before)]
    p = sorted(places, key=lambda j: locked[j][1:])
    marker, signs = group.encode(group.multiply_base(k)), bytes(locked[j][0] for j in p)
    statement = hash_statement(claim, deck, marker, signs)

    def random(name: str, count: int) -> list[int]:
        return [seed.shuffle_secret(statement, name, index) for index in range(count)]

    def times(scalar: int, point: Affine) -> Element:
        return group.multiply(scalar, [point])[0]

    def encoded_sums(lists: list[list[Element]]) -> list[bytes]:
        return [group.encode(total) for total in group.sums(lists)]

    # Commit to the matrix.
    r, h_of_column = random("r", n), dict(zip(p, h, strict=True))
    c = encoded_sums([[group.multiply_base(r[j]), h_of_column[j]] for j in places])
    u = challenge_vector(statement, c)
    v = [u[j] for j in p]

    # Make the chain, and the `t` of equation (6). Each link is known as `on_g * G + on_f * F`,
    # which spares multiplying one link to get the next.
    b, nonce_b, nonce_v = random("b", n), random("nonce-b", n), random("nonce-v", n)
    links, t6, on_g, on_f = [], [], 0, 1
    for i in places:
        t6.append(
            [group.multiply_base(nonce_b[i] + nonce_v[i] * on_g), times(nonce_v[i] * on_f, f)]
        )
        on_g, on_f = (b[i] + v[i] * on_g) % ORDER, v[i] * on_f % ORDER
        links.append([group.multiply_base(on_g), times(on_f, f)])
    d = encoded_sums(links)

    # The `t` of equations (1) to (5). In (4), `after[i]` is written as `k * before[p(i)]`.
    nonce = random("nonce", 4)
    t1, t2, t3, t5 = ([group.multiply_base(each)] for each in nonce)
    t3 += map(times, nonce_v, h)
    t4 = [times(nonce_v[i] * k - nonce[3] * v[i], before[p[i]]) for i in places]
    t = encoded_sums([t1, t2, t3, t4, t5, *t6])
    e = challenge(statement, c, d, t)

    def respond(nonces: list[int], witnesses: list[int]) -> list[int]:
        return [(each + e * w) % ORDER for each, w in zip(nonces, witnesses, strict=True)]

    w1, w2, w3 = sum(r), on_g, sum(r[j] * u[j] for j in places)
    s = respond(nonce, [w1, w2, w3, k])
    return DeckProof(marker, signs, c, d, t, s, respond(nonce_b, b), respond(nonce_v, v))


# Checking


def check(proofs: Sequence[tuple[Claim, Proof]]) -> Work[list[bool]]:
    """Return whether each proof holds. Checking several at once is quicker than one at a time.

    Every equation is multiplied by a random weight of its own, and all are added up. If any
    equation is false, the total is the identity with a chance of at most 2^-128. When the total
    is not the identity, each proof's share of it shows whether that proof is a bad one.
    """
    weighted: list[_Terms | None] = yield [partial(_weighted_terms, *each) for each in proofs]
    shares = {index: terms for index, terms in enumerate(weighted) if terms is not None}
    [total] = yield [partial(group.weighted_sum, chain.from_iterable(shares.values()))]
    if total is None:
        return [index in shares for index in range(len(proofs))]
    if len(shares) == 1:
        return [False] * len(proofs)
    totals = yield [partial(group.weighted_sum, terms) for terms in shares.values()]
    good = {index for index, total in zip(shares, totals, strict=True) if total is None}
    return [index in good for index in range(len(proofs))]


def _weighted_terms(claim: Claim, proof: Proof) -> _Terms | None:
    """Return the terms of all of a proof's equations, or None if a point is off the curve."""
    terms: _Terms = []
    try:
        for deck, deck_proof in enumerate(proof.decks):
            for equation in equations(claim, deck, deck_proof):
                weight = secrets.randbits(_WEIGHT_BITS)
                terms += [(weight * scalar, point) for scalar, point in equation]
    except Malformed:
        return None
    return terms


def equations(claim: Claim, deck: int, proof: DeckProof) -> Iterator[_Terms]:
    """Yield equations (1) to (6), each as the terms of `left side - e * right side - t`."""
    statement = hash_statement(claim, deck, proof.marker, proof.signs)
    u, e = challenge_vector(statement, proof.c), challenge(statement, proof.c, proof.d, proof.t)
    before = [group.lift(point) for point in claim.before[deck]]
    after = list(map(group.lift, claim.after[deck], proof.signs))
    f, *h = map(generator, range(len(before) + 1))
    c, d, t = (list(map(_decode_point, points)) for points in (proof.c, proof.d, proof.t))
    (s1, s2, s3, s_k), s_b, s_v = proof.s, proof.s_b, proof.s_v

    def times_u(scalar: int, points: list[Affine]) -> _Terms:
        return [(scalar * each, point) for each, point in zip(u, points, strict=True)]

    yield [(s1, _G), *((-e, each) for each in c), *((e, each) for each in h), (-1, t[0])]
    yield [(s2, _G), (-e, d[-1]), (e * prod(u), f), (-1, t[1])]
    yield [(s3, _G), *zip(s_v, h, strict=True), *times_u(-e, c), (-1, t[2])]
    yield [*zip(s_v, after, strict=True), *times_u(-s_k, before), (-1, t[3])]
    yield [(s_k, _G), (-e, _decode_point(proof.marker)), (-1, t[4])]
    for i, previous in enumerate([f, *d[:-1]]):
        yield [(s_b[i], _G), (s_v[i], previous), (-e, d[i]), (-1, t[5 + i])]
