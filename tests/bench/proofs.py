"""The proofs of the deal, beside their bare `cryptography` calls and another shuffle argument."""

import asyncio
import random
import time

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from carats.client.session.jobs import JobRunner
from carats.protocol.crypto import relock_proof, shuffle_proof
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import finish
from carats.protocol.seat.seat import Seat
from carats.protocol.table import deal_proofs
from carats.protocol.table.referee import Referee
from carats.protocol.wire import entries
from carats.server.system import event_loop, processes
from tests.bench.figures import Figure, against, medians
from tests.bench.protocol import CURVE, DEALT, FACES, POINT, SCALAR, SEATS, dealt
from tests.support.table import Table

ECDH = ec.ECDH()
LOADED = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, POINT)


def bare(*, scalars, exchanges, loads, slow_hashes=0):
    """Unlike the deal's, these multiplications are of points that are already loaded."""

    def calls():
        keys = [ec.derive_private_key(SCALAR + n, CURVE) for n in range(scalars)]
        for n in range(exchanges):
            keys[n % scalars].exchange(ECDH, LOADED)
        for _ in range(loads):
            ec.EllipticCurvePublicKey.from_encoded_point(CURVE, POINT)
        for _ in range(slow_hashes):
            Scrypt(POINT, 8, n=4096, r=8, p=1).derive(POINT)

    return calls


def making_and_checking():
    """For one seat of six: making and checking the proof of its shuffle, then of its relock."""
    table = Table(SEATS, provers=[0]).run(dealt)
    seat, proofs = table.seats[0], table.watcher.proofs
    first, second = (entry for entry in table.wire if entry.kind == "proof")

    def make(kind, claim):
        return lambda: finish(
            kind.prove(claim, Seed(seat.seed.secret, first.table, seat.key))
        ).write()

    def check(kind, claim, entry):
        def checking():
            assert finish(kind.check(claim, kind.read(entry.payload["proof"], claim)))

        return checking

    shuffle = shuffle_proof, proofs.shuffle_claim(0)
    relock = relock_proof, proofs.relock_claim(0, first.id)
    return make(*shuffle), check(*shuffle, first), make(*relock), check(*relock, second)


def against_bare_calls():
    rounds = {"exchanges": 64 * (FACES + 2), "loads": 2, "slow_hashes": 1}
    yardsticks = [
        bare(scalars=2 * 64 + 2, **rounds),
        bare(scalars=2 * 64, **rounds),
        bare(scalars=2 * DEALT, exchanges=2 * DEALT, loads=0),
        bare(scalars=2 * DEALT, exchanges=4 * DEALT, loads=3 * DEALT),
    ]
    times = medians(*making_and_checking(), *yardsticks)
    yield against("making a seat's two proofs", times[0] + times[2], times[4] + times[6], 1.2)
    yield against("checking a seat's two proofs", times[1] + times[3], times[5] + times[7], 1.2)


async def deal_for(secrets, heard):
    """A seat's whole part in a deal, with the entries of the others there as soon as it asks."""
    deal_proofs.known_results.clear()
    seat, changed = Seat(secrets, Referee(heard[0].table)), asyncio.Event()
    runner = JobRunner(changed.set, print)
    for entry in heard:
        seat.referee.take(entries.parse(entry.raw))
    seat.act()
    while not seat.view():
        runner.run_only(seat.jobs())
        await changed.wait()
        changed.clear()
        seat.act()
    assert len(seat.verified) == SEATS


def one_seats_deal():
    table = Table(SEATS, provers=range(SEATS))
    table.run(lambda table: table.watcher.position and table.watcher.position.dealt)
    last, in_lobby = table.seats[-1], ("join", "can", "ready")
    heard = [entry for entry in table.wire if entry.author != last.key or entry.kind in in_lobby]

    def deal():
        event_loop.run(deal_for(table.secrets[-1], heard))

    [clock], [cpu] = (
        medians(deal, runs=7, clock=c) for c in (time.perf_counter, time.process_time)
    )
    work = f"a proven six-seat deal, for one seat with {processes.cores()} cores"
    yield Figure(
        work, f"{clock:.2f} s on the clock", f"{cpu:.2f} s of CPU", "at most 1 s", clock <= 1
    )
    size = sum(len(entry.raw) for entry in table.wire if entry.kind == "proof")
    yield Figure("the proofs of six seats", f"{size / 1000:.0f} kB")


def against_curdleproofs():
    from curdleproofs.crs import CurdleproofsCrs
    from curdleproofs.curdleproofs import (
        N_BLINDERS,
        CurdleProofsProof,
        shuffle_permute_and_commit_input,
    )
    from curdleproofs.util import get_random_point, random_scalar

    cards = 28
    crs, order = CurdleproofsCrs.new(cards, N_BLINDERS), random.sample(range(cards), cards)
    lock, before = random_scalar(), [[get_random_point() for _ in range(cards)] for _ in range(2)]
    *after, blinders = shuffle_permute_and_commit_input(crs, *before, order, lock)

    def prove():
        return CurdleProofsProof.new(crs, *before, *after, order, lock, blinders)

    proof = prove()
    times = medians(*making_and_checking()[:2], prove, lambda: proof.verify(crs, *before, *after))
    for work, ours, theirs in zip(("proving", "checking"), times, times[2:], strict=False):
        yield Figure(
            f"{work} a shuffle of {FACES} cards, at 2^64 slow hashes to forge",
            f"{ours * 1000:.0f} ms",
            f"curdleproofs at {cards} cards and about 2^120 operations {theirs * 1000:.0f} ms",
            "faster",
            ours < theirs,
        )
