"""The two proofs by themselves: what they accept, what they refuse, and what they give away."""

from random import Random

import pytest

from carats import Rules
from carats.protocol.crypto import curve, deal, relock_proof, shuffle_proof
from carats.protocol.crypto.curve import Point
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import finish
from carats.protocol.wire.entries import Signer

TABLE, PREV = bytes([3]) * 32, bytes([4]) * 32
SIGNER = Signer(bytes([1]) * 32)
SEED = Seed(bytes([2]) * 32, TABLE, SIGNER.key)
LAYOUT = deal.Layout(TABLE, Rules(), 3)
SMALL = tuple(faces[:3] for faces in LAYOUT.faces)


def points(payload):
    return tuple(tuple(map(Point, payload[name])) for name in deal.DECK_NAMES)


def shuffled(before=SMALL, change=lambda payload: payload):
    payload = change(deal.shuffle(SEED, before))
    entry = SIGNER.sign(TABLE, "shuffle", payload, 2, PREV)
    return shuffle_proof.Claim(entry, before, points(payload))


def relocked(before=SMALL, change=lambda payload: payload):
    payload = change(deal.relock(SEED, before, LAYOUT))
    markers = [Point(curve.multiply_base(SEED.lock(deck))) for deck in range(2)]
    entry = SIGNER.sign(TABLE, "relock", payload, 5, PREV)
    return relock_proof.Claim(entry, before, points(payload), markers)


def holds(kind, claim, proof):
    return finish(kind.check(claim, kind.read(proof.write(), claim)))


KINDS = pytest.mark.parametrize(
    ("kind", "claimed"),
    [(shuffle_proof, shuffled), (relock_proof, relocked)],
    ids=["shuffle", "relock"],
)


def test_three_points_sum_to_zero_just_when_their_scalars_do_for_some_signs():
    random = Random(0)
    for _ in range(20):
        a, b = (random.randrange(1, curve.ORDER) for _ in range(2))
        for second, third, expected in [
            (b, a + b, True),
            (b, a - b, True),
            (a, 2 * a, True),
            (b, a + b + 1, False),
            (a, a, False),
        ]:
            xs = (curve.multiply_base(scalar % curve.ORDER) for scalar in (a, second, third))
            assert curve.sum_to_zero(*xs) is expected


@KINDS
def test_a_proof_holds_for_its_own_table_author_and_entry_alone(kind, claimed):
    claim = claimed()
    proof = finish(kind.prove(claim, SEED))
    assert holds(kind, claim, proof)
    for field in ("table", "author", "id"):
        elsewhere = claim._replace(entry=claim.entry._replace(**{field: bytes(32)}))
        assert not holds(kind, elsewhere, proof)


@KINDS
@pytest.mark.parametrize("deck", deal.DECK_NAMES)
def test_a_card_under_another_lock_cannot_be_proved(kind, claimed, deck):
    def mark(payload):
        first, *rest = payload[deck]
        return payload | {deck: [*curve.multiply(2, [Point(first)]), *rest]}

    claim = claimed(change=mark)
    assert not holds(kind, claim, finish(kind.prove(claim, SEED)))


def test_a_shuffle_proof_needs_every_round_and_both_markers():
    claim = shuffled()
    proof = finish(shuffle_proof.prove(claim, SEED))
    for turn, deck in [(0, 0), (7, 1), (8, 0), (63, 1)]:
        answers = [list(each) for each in proof.answers]
        answers[turn][deck] += 1
        assert not holds(shuffle_proof, claim, proof._replace(answers=answers))
    assert not holds(shuffle_proof, claim, proof._replace(markers=proof.markers[::-1]))


def test_a_forger_who_prepares_for_one_challenge_meets_another():
    """Its shadows suit the bits that it guessed, but the bits depend on the shadows."""
    claim = shuffled()._replace(after=SMALL[::-1])
    markers, answers = [curve.BASE] * 2, [[n + 2, n + 100] for n in range(64)]
    guess = shuffle_proof.challenge(claim.entry, markers, bytes(32))
    old, new = (shuffle_proof._headed(markers, decks) for decks in (claim.before, claim.after))
    rounds = [(new if bit else old, each) for bit, each in zip(guess, answers, strict=True)]
    commitment = finish(shuffle_proof._commitment(rounds))
    assert not holds(shuffle_proof, claim, shuffle_proof.Proof(markers, commitment, answers))


def test_a_relock_proof_needs_every_part_of_every_place():
    claim = relocked()
    proof = finish(relock_proof.prove(claim, SEED))
    off_the_curve = (1).to_bytes(32)
    changes = [{"response": 5}] + [
        {field: x}
        for field in relock_proof.PlaceProof._fields[:3]
        for x in (curve.BASE.x, off_the_curve)
    ]
    for deck, place in [(0, 0), (1, 2)]:
        for change in changes:
            places = [list(each) for each in proof.places]
            places[deck][place] = places[deck][place]._replace(**change)
            assert not holds(relock_proof, claim, relock_proof.Proof(places))


def test_a_relock_proof_is_tied_to_the_lock_of_the_shuffle():
    claim = relocked()._replace(markers=[curve.BASE] * 2)
    assert not holds(relock_proof, claim, finish(relock_proof.prove(claim, SEED)))


def test_no_mask_or_nonce_serves_twice():
    """One mask under both challenges would give the lock away, and one nonce a card key."""
    other = tuple(faces[3:6] for faces in LAYOUT.faces)
    masks, nonces = [], []
    for before in (SMALL, other):
        claim = shuffled(before)
        proof = finish(shuffle_proof.prove(claim, SEED))
        bits = shuffle_proof.challenge(claim.entry, proof.markers, proof.commitment)
        masks += [
            answer * SEED.lock(deck) ** bit % curve.ORDER
            for bit, answers in zip(bits, proof.answers, strict=True)
            for deck, answer in enumerate(answers)
        ]
        places = finish(relock_proof.prove(relocked(before), SEED)).places
        nonces += [place.from_marker for deck in places for place in deck]
    assert (len(set(masks)), len(set(nonces))) == (2 * 64 * 2, 2 * 6)
