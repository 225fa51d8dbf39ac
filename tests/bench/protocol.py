"""The deal and the audit, each beside the bare `cryptography` calls that it needs."""

import time
import tracemalloc

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from carats import Rules, cards
from carats.protocol.crypto import curve
from carats.rules import EXTENSIONS
from tests.bench.figures import Figure, against, medians
from tests.support.table import Table, audit_bytes, log_bytes

SEATS, FACES, DEALT = 6, 13 + 18, 6 * 4
CURVE, SCALAR = ec.SECP256R1(), curve.ORDER // 3
POINT = b"\x02" + curve.hash_to_point("bench").x
SIGNING = Ed25519PrivateKey.generate()


def bare_multiplications(scalars, count):
    """A multiplication is loading the point and one exchange. Each scalar is loaded once."""
    keys = [ec.derive_private_key(SCALAR + n, CURVE) for n in range(scalars)]
    for n in range(count):
        point = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, POINT)
        keys[n % scalars].exchange(ec.ECDH(), point)


def bare_deal():
    """Each seat shuffles both decks, relocks each dealt card, and opens its own."""
    bare_multiplications(SEATS * (2 + DEALT) + DEALT, SEATS * (FACES + DEALT) + DEALT)


def bare_verifications(entries):
    public = SIGNING.public_key()
    signed = [(SIGNING.sign(entry.raw[:-64]), entry.raw[:-64]) for entry in entries]
    return lambda: [public.verify(*pair) for pair in signed]


def dealt(table):
    return table.watcher.position and table.watcher.position.call == "toss"


def deal():
    """All that six seats do from the start to their open cards, the lobby aside."""
    tables = [Table(SEATS, seed=seed) for seed in range(15)]
    for table in tables:
        table.watcher = table.seats[0].referee

    def ours():
        for seat in tables.pop().run(dealt).seats:
            assert seat.referee.position.own_cards(seat.number, seat.seed)

    steps = [entry for entry in Table(SEATS).run(dealt).wire if entry.step]

    def bare():
        bare_deal()
        for entry in steps:
            SIGNING.sign(entry.raw)
        # Every seat hashes the faces to the curve, at two tries each, and checks every point.
        for _ in range(SEATS * 2 * FACES + (SEATS - 1) * SEATS * (FACES + DEALT)):
            ec.EllipticCurvePublicKey.from_encoded_point(CURVE, POINT)

    verify = bare_verifications(steps * (SEATS - 1))
    ours_time, bare_time, multiplying, verifying = medians(ours, bare, bare_deal, verify)
    # Seats in memory share entries unparsed, so add the verifications that a socket would bring.
    total = ours_time + verifying
    yield against("deal without proofs, six seats", total, bare_time + verifying, 1.5)
    note = f"its multiplications alone {multiplying * 1000:.0f} ms"
    yield Figure(
        "deal without proofs, CPU of all six seats",
        f"{total:.2f} s",
        note,
        "at most 0.3 s",
        total <= 0.3,
    )


def audit():
    wire = Table(SEATS, Rules(EXTENSIONS), strategy="steady").run().wire
    log, verify = log_bytes(wire), bare_verifications(wire)

    def ours():
        cards.condition.cache_clear()
        assert audit_bytes(log).verdict.value == "fair"

    times = medians(ours, lambda: (verify(), bare_deal()))
    yield against(f"audit, no proofs, six seats, all extensions, {len(wire)} entries", *times, 1.35)


def growth():
    """A usual log, and one that chat has made ten times as long."""
    table = Table(SEATS, Rules(EXTENSIONS), strategy="steady").run()
    usual = log_bytes(table.wire)
    chat = [
        table.seats[n % SEATS].signer.sign(
            table.opening.id, "chat", {"text": "x" * 100, "count": n}
        )
        for n in range(9 * len(table.wire))
    ]
    for name, log in (
        ("a usual log", usual),
        ("ten times its entries", log_bytes(table.wire + chat)),
    ):
        [seconds] = medians(lambda log=log: audit_bytes(log), runs=5, clock=time.process_time)
        tracemalloc.start()
        entries = len(audit_bytes(log).referee.entries)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        size = f"{entries} entries, {len(log) / 1000:.0f} kB"
        yield Figure(f"audit of {name} ({size})", f"{seconds * 1000:.0f} ms, {peak / 10**6:.1f} MB")
