"""The vectors of the proofs in docs/protocol.md."""

import re
from pathlib import Path

from carats import Rules
from carats.protocol.crypto import curve, deal, relock_proof, shuffle_proof
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import finish
from carats.protocol.table import deal_proofs
from carats.protocol.wire.entries import Signer

PAGE = (Path(__file__).parents[3] / "docs" / "protocol.md").read_text(encoding="utf-8")
SIGNING, SEED, TABLE, PREV = (bytes([byte]) * 32 for byte in (1, 2, 3, 4))


def vectors():
    signer, layout = Signer(SIGNING), deal.Layout(TABLE, Rules(), 3)
    seed = Seed(SEED, TABLE, signer.key)
    shuffle = signer.sign(TABLE, "shuffle", deal.shuffle(seed, layout.faces), 2, PREV)
    shuffled = deal.read_decks(shuffle.payload, layout.sizes, shuffled=True)
    claim = shuffle_proof.Claim(shuffle, layout.faces, shuffled)
    rounds = finish(shuffle_proof.prove(claim, seed))
    first = signer.sign(TABLE, "proof", deal_proofs.write_shuffle(claim, rounds))
    masks = [seed.mask(shuffle.id, 0, deck) for deck in range(2)]
    bits = shuffle_proof.challenge(shuffle, rounds.markers, rounds.commitment)

    relock = signer.sign(TABLE, "relock", deal.relock(seed, shuffled, layout), 5, PREV)
    relocked = deal.read_decks(relock.payload, layout.in_use, shuffled=False)
    claim = relock_proof.Claim(relock, shuffled, relocked, rounds.markers)
    places = finish(relock_proof.prove(claim, seed))
    second = signer.sign(TABLE, "proof", deal_proofs.write_relock(claim, first.id, places))
    place = places.places[1][4]
    found = {
        "shuffle id": shuffle.id,
        "marker(0)": rounds.markers[0].x,
        "mask(0, 1)": masks[1],
        "shadow(0)": shuffle_proof._shadow([(curve.BASE, *d) for d in layout.faces], masks),
        "commitment": rounds.commitment,
        "challenge": int("".join(map(str, bits)), 2).to_bytes(8),
        "answer(0, 1)": rounds.answers[0][1],
        "answer(63, 1)": rounds.answers[63][1],
        "shuffle proof id": first.id,
        "relock id": relock.id,
        "nonce": seed.nonce(relock.id, 1, 4),
        "key point": place.key_point,
        "R1": place.from_marker,
        "R2": place.from_card,
        "e": relock_proof.challenge(claim, 1, 4, place[:3]),
        "z": place.response,
        "relock proof id": second.id,
    }
    return {name: f"{v:064x}" if isinstance(v, int) else v.hex() for name, v in found.items()}


def test_the_page_has_the_values_that_the_code_gives():
    block = PAGE.split("### Vectors of the proofs")[1].split("```")[1]
    assert dict(re.findall(r"(?m)^(\S.*?) += (\w+)$", block)) == vectors()
