"""The `proof` entries of a table: which are good, which are still to check, and whom they name.

A proof is *filed* when it comes, *read* once the step that it is about has closed, and *checked*
by whoever runs the jobs that are handed out here. A bad proof is no proof and no foul, and any
good one counts, so nothing depends on the order of the entries or of the checks.

The one foul is a published key that misses a good proof by its own author. Such a pair is a
*dispute* until the proof is checked. Once the cards are handed out, only disputed proofs can
change a verdict.
"""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import NamedTuple

from carats.messages import Message
from carats.protocol.crypto import curve, relock_proof, shuffle_proof
from carats.protocol.crypto.deal import Decks
from carats.protocol.crypto.work import Job, Work
from carats.protocol.table import features
from carats.protocol.table.chain import Chain, PublishedKeys
from carats.protocol.table.faults import Foul
from carats.protocol.table.lobby import Lobby
from carats.protocol.table.position import Call
from carats.protocol.wire.encoding import blob, fields
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed

# Whether each proof holds, for all the referees of this process. A proof names everything that it
# is about by hash, so its id fixes the answer.
known_results: dict[bytes, bool] = {}
_MOST_KNOWN_RESULTS = 10_000


class Progress(Enum):
    """How far a seat that announced proofs has come."""

    AWAITED = "awaited"
    CHECKING = "checking"
    FAILED = "failed"  # So far: a good proof may yet follow a bad one.
    PROVEN = "proven"


class _Filed(NamedTuple):
    entry: Entry
    seat: int
    about: Call  # `SHUFFLE` or `RELOCK`.
    subject: bytes  # The id of that entry.
    follows: bytes | None = None  # For a relock, the id of the proof of the shuffle.


class _Read(NamedTuple):
    filed: _Filed
    step: int
    proof: shuffle_proof.Proof | relock_proof.Proof
    check: Callable[[], Work[bool]]


class DealProofs:
    def __init__(self, chain: Chain, lobby: Lobby) -> None:
        self._chain, self._lobby = chain, lobby
        self._filed: dict[bytes, _Filed] = {}  # By id, as are the next two.
        self._read: dict[bytes, _Read] = {}
        self._holds: dict[bytes, bool] = {}
        self._unread: list[_Filed] = []
        self._posters: dict[bytes, int] = {}  # The seat behind every proof, however malformed.
        self._disputes: list[tuple[PublishedKeys, _Read]] = []
        self._key_points: dict[int, bytes] = {}  # By key.
        self._updated_at = (0, 0, 0)

    # Taking entries

    def add(self, seat: int, entry: Entry) -> None:
        self._posters[entry.id] = seat
        try:
            self._filed[entry.id] = filed = _file(seat, entry)
            self._unread.append(filed)
        except Malformed:
            self._holds[entry.id] = False

    def update(self) -> None:
        """Catch up with the chain, and with what was added."""
        if not self._filed:
            return
        tip, published = self._chain.tip, self._chain.published_keys
        now = len(self._filed), min(tip.step, tip.layout.keys_step), len(published)
        if now == self._updated_at:
            return
        self._updated_at = now
        for about in (Call.SHUFFLE, Call.RELOCK):  # In this order, as one needs the other.
            self._unread = [f for f in self._unread if f.about is not about or not self._try(f)]
        self._disputes = [
            (keys, read)
            for read in self._read.values()
            for keys in published
            if keys.seat == read.filed.seat and self._misses(keys, read)
        ]

    def _try(self, filed: _Filed) -> bool:
        """Read a proof. False if something that it needs is still to come."""
        if self.step_of(filed.seat, filed.about) >= self._chain.tip.step:
            return False
        if filed.follows is not None and not self._is_settled_or_read(filed.follows):
            return False
        try:
            self._read[filed.entry.id] = self._read_proof(filed)
        except Malformed:
            self._holds[filed.entry.id] = False
        return True

    def _is_settled_or_read(self, proof_id: bytes) -> bool:
        return proof_id in self._read or proof_id in self._holds

    def _read_proof(self, filed: _Filed) -> _Read:
        step, given = self.step_of(filed.seat, filed.about), filed.entry.payload["proof"]
        if self._chain.entries_at(self._chain.positions[step - 1])[filed.seat].id != filed.subject:
            raise Malformed(Message("a proof of another entry"))
        if filed.follows is None:
            shuffle = self.shuffle_claim(filed.seat)
            rounds = shuffle_proof.read(given, shuffle)
            return _Read(filed, step, rounds, partial(shuffle_proof.check, shuffle, rounds))
        relock = self.relock_claim(filed.seat, filed.follows)
        places = relock_proof.read(given, relock)
        return _Read(filed, step, places, partial(relock_proof.check, relock, places))

    def _misses(self, published: PublishedKeys, read: _Read) -> bool:
        if not isinstance(read.proof, relock_proof.Proof):
            return False
        for (deck, place), key in published.keys.items():
            if key not in self._key_points:
                self._key_points[key] = curve.multiply_base(key)
            if self._key_points[key] != read.proof.places[deck][place].key_point:
                return True
        return False

    # What a proof must show

    def step_of(self, seat: int, about: Call) -> int:
        return 2 + seat + (self._chain.tip.layout.seats if about is Call.RELOCK else 0)

    def posted_by(self, seat: int) -> dict[Call, bytes]:
        """The id of a proof by this seat, good or not, of its shuffle and of its relock."""
        return {f.about: f.entry.id for f in self._filed.values() if f.seat == seat}

    def shuffle_claim(self, seat: int) -> shuffle_proof.Claim:
        return shuffle_proof.Claim(*self._closed_step(seat, Call.SHUFFLE))

    def relock_claim(self, seat: int, follows: bytes) -> relock_proof.Claim:
        first = self._read.get(follows)
        if not first or first.filed.seat != seat or isinstance(first.proof, relock_proof.Proof):
            raise Malformed(Message("it follows no proof of its author's shuffle"))
        return relock_proof.Claim(*self._closed_step(seat, Call.RELOCK), first.proof.markers)

    def _closed_step(self, seat: int, about: Call) -> tuple[Entry, Decks, Decks]:
        step = self.step_of(seat, about)
        before, after = self._chain.positions[step - 1 : step + 1]
        return self._chain.entries_at(before)[seat], before.decks, after.decks

    # Checking

    def checks(self) -> list[Job]:
        """One for each proof that can be checked, and has not been."""
        return self._jobs(self._read)

    def disputed_checks(self) -> list[Job]:
        """Those on which a foul depends."""
        if not self._disputes:
            return []
        ids = ((read.filed.entry.id, read.filed.follows or b"") for _, read in self._disputes)
        return self._jobs(dict.fromkeys(proof_id for pair in ids for proof_id in pair))

    def _jobs(self, ids: Iterable[bytes]) -> list[Job]:
        return [Job(each, partial(self._check, each)) for each in ids if each not in self._holds]

    def _check(self, proof_id: bytes) -> Work[None]:
        holds = known_results.get(proof_id)
        if holds is None:
            holds = yield from self._read[proof_id].check()
            if len(known_results) >= _MOST_KNOWN_RESULTS:
                known_results.clear()
        self._holds[proof_id] = known_results[proof_id] = holds

    # What the checks have shown

    def _is_good(self, read: _Read) -> bool:
        needed = (read.filed.entry.id, read.filed.follows or read.filed.entry.id)
        # A late foul can take the chain back to before the step.
        return read.step < self._chain.tip.step and all(map(self._holds.get, needed))

    @property
    def count(self) -> tuple[int, int]:
        """How many proofs are good, and how many were posted."""
        return sum(map(self._is_good, self._read.values())), len(self._posters)

    @property
    def proven(self) -> list[int]:
        """The seats with good proofs of both their shuffle and their relock."""
        good = filter(self._is_good, self._read.values())
        return sorted({read.filed.seat for read in good if read.filed.about is Call.RELOCK})

    @property
    def provers(self) -> list[int]:
        """The seats that announced proofs."""
        keys = self._chain.tip.seating.keys
        return [seat for seat, key in enumerate(keys) if self._lobby.can(key, features.PROOFS)]

    @property
    def lacking(self) -> list[int]:
        """The seats that the `keys` wait for."""
        proven = self.proven
        return [seat for seat in self.provers if seat not in proven]

    def progress(self) -> dict[int, Progress]:
        """Of each seat that announced proofs."""
        failed = (self._posters[each] for each, holds in self._holds.items() if not holds)
        found = dict.fromkeys(failed, Progress.FAILED)
        found |= {self._posters[job.id]: Progress.CHECKING for job in self.checks()}
        found |= dict.fromkeys(self.proven, Progress.PROVEN)
        return {seat: found.get(seat, Progress.AWAITED) for seat in self.provers}

    @property
    def fouls(self) -> list[Foul]:
        """Earliest in the game first."""
        if not self._disputes:
            return []
        found = []
        for keys, read in self._disputes:
            if self._is_good(read) and self._chain.has_reached(keys.entry):
                kind = keys.entry.kind
                reason = Message("a key in its `{kind}` is not the one that it proved", kind=kind)
                found.append(Foul(keys.entry, reason, (read.filed.entry,)))
        return sorted(found, key=lambda foul: (foul.entry.step, foul.also[0].id))


def write_shuffle(claim: shuffle_proof.Claim, proof: shuffle_proof.Proof) -> object:
    return {"shuffle": claim.entry.id, "proof": proof.write()}


def write_relock(claim: relock_proof.Claim, follows: bytes, proof: relock_proof.Proof) -> object:
    return {"relock": claim.entry.id, "follows": follows, "proof": proof.write()}


def _file(seat: int, entry: Entry) -> _Filed:
    if isinstance(entry.payload, dict) and "shuffle" in entry.payload:
        shuffle, _ = fields(entry.payload, "shuffle", "proof")
        return _Filed(entry, seat, Call.SHUFFLE, blob(shuffle))
    relock, follows, _ = fields(entry.payload, "relock", "follows", "proof")
    return _Filed(entry, seat, Call.RELOCK, blob(relock), blob(follows))
