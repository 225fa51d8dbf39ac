"""The `proof` entries of a table: which are good, which are still to check, and whom they name.

A proof is *filed* when it comes, *read* once the step that it is about has closed, and *checked*
by whoever runs the jobs that are handed out here. A bad proof is no proof and no foul, and any
good one counts, so nothing depends on the order of the entries or of the checks.

The one foul is a published key that misses a good proof by its own author. Such a pair is a
*dispute* until the proof is checked.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial

from carats.messages import Message
from carats.protocol.crypto import curve, relock_proof, shuffle_proof
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Job, Work
from carats.protocol.table.chain import Chain, PublishedKeys
from carats.protocol.table.faults import Foul
from carats.protocol.table.position import Call
from carats.protocol.table.stored_tables import CutAndChooseProof
from carats.protocol.wire import limits
from carats.protocol.wire.encoding import array, blob, fields
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed

KINDS = ("proof", "appendix")
PART_BYTES = 20 * limits.KIB  # A longer proof of a shuffle goes on in `appendix` entries.
_MOST_APPENDICES = 3

# Whether each proof holds, for all the referees of this process. A proof names everything that it
# is about by hash, so its id fixes the answer.
known_results: dict[bytes, bool] = {}
_MOST_KNOWN_RESULTS = 10_000


@dataclass
class _Posted:
    """A `proof` entry, and what has been found out about it so far."""

    entry: Entry
    seat: int
    about: Call | None = None  # `SHUFFLE` or `RELOCK`, or None if the payload is malformed.
    subject: bytes = b""  # The id of that entry.
    follows: bytes | None = None  # For a relock, the id of the proof of the shuffle.
    appendices: tuple[bytes, ...] | None = None  # For a shuffle, the ids of its further parts.
    proof: shuffle_proof.Proof | relock_proof.Proof | CutAndChooseProof | None = None  # Once read.
    check: Callable[[], Work[bool]] | None = None  # None for a proof that is checked in a batch.
    holds: bool | None = None  # None until it is checked, trusted or found malformed.


class DealProofs:
    """Files, reads and checks the proofs of one table's deal."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._posted: dict[bytes, _Posted] = {}  # By id, as are the appendices.
        self._appendices: dict[bytes, Entry] = {}
        self._disputes: list[tuple[PublishedKeys, _Posted]] = []
        self._key_point = cache(curve.multiply_base)
        self._updated_at = (0, 0, 0)

    # Taking entries

    def add(self, seat: int, entry: Entry) -> None:
        """File an entry of one of the `KINDS`. Call `update` afterwards."""
        if entry.kind == "appendix":
            self._appendices[entry.id] = entry
            return
        try:
            self._posted[entry.id] = self._read_proof_entry(seat, entry)
        except Malformed:
            self._posted[entry.id] = _Posted(entry, seat, holds=False)

    def _read_proof_entry(self, seat: int, entry: Entry) -> _Posted:
        payload = entry.payload
        if not isinstance(payload, dict) or "shuffle" not in payload:
            relock, follows, _ = fields(payload, "relock", "follows", "proof")
            return _Posted(entry, seat, Call.RELOCK, blob(relock), follows=blob(follows))
        if "appendices" not in payload and self._chain.tip.seating.opening.is_stored:
            return _Posted(entry, seat, Call.SHUFFLE, blob(fields(payload, "shuffle", "proof")[0]))
        shuffle, _, more = fields(payload, "shuffle", "proof", "appendices")
        appendices = tuple(map(blob, array(more, 0, _MOST_APPENDICES)))
        return _Posted(entry, seat, Call.SHUFFLE, blob(shuffle), appendices=appendices)

    def trust(self, entry: Entry) -> None:
        """Count a proof as good without checking it. A seat does so for one that it has made."""
        if (posted := self._posted.get(entry.id)) and posted.holds is None:
            posted.holds = True

    def update(self) -> None:
        """Read the proofs whose steps have closed, and compare published keys with them."""
        tip, published = self._chain.furthest[-1], self._chain.published_keys
        heard = len(self._posted) + len(self._appendices)
        now = heard, min(tip.step, tip.layout.keys_step), len(published)
        if now == self._updated_at:
            return
        self._updated_at = now
        # The shuffles come first, since the proof of a relock needs that of its shuffle.
        for posted in sorted(self._posted.values(), key=lambda each: each.about is Call.RELOCK):
            if posted.proof is None and posted.holds is not False and self._is_readable(posted):
                try:
                    self._read(posted)
                except Malformed:
                    posted.holds = False
        self._disputes = [
            (keys, posted)
            for posted in self._posted.values()
            for keys in published
            if keys.seat == posted.seat and self._misses(keys, posted)
        ]

    def _is_readable(self, posted: _Posted) -> bool:
        """Whether the proof's step has closed, and the entries that it names have come."""
        if posted.follows:
            first = self._posted.get(posted.follows)
            if first is None or (first.proof is None and first.holds is None):
                return False
        has_parts = self._appendices.keys() >= set(posted.appendices or ())
        return has_parts and self._is_closed(posted.seat, posted.about)

    def _read(self, posted: _Posted) -> None:
        """Fill in `proof` and `check`, or raise `Malformed`."""
        given, step = posted.entry.payload["proof"], self._closed_step(posted.seat, posted.about)
        if step.entry.id != posted.subject:
            raise Malformed(Message("a proof of another entry"))
        if posted.follows is not None:
            relock = self._relock_claim(posted.seat, posted.follows)
            posted.proof = relock_proof.read(given, relock)
            posted.check = partial(relock_proof.check, relock, posted.proof)
        elif posted.appendices is None:
            posted.proof = CutAndChooseProof.read(given, step)
            posted.check = partial(posted.proof.check, step)
        else:
            more = (fields(self._appendices[each].payload, "part")[0] for each in posted.appendices)
            posted.proof = shuffle_proof.read(_joined([given, *more]), step)

    def _misses(self, published: PublishedKeys, posted: _Posted) -> bool:
        """Whether a published key differs from the one to which a proof of a relock commits."""
        return isinstance(posted.proof, relock_proof.Proof) and any(
            self._key_point(key) != posted.proof.places[deck][place].key_point
            for (deck, place), key in published.keys.items()
        )

    # What a proof must show

    def _step_of(self, seat: int, about: Call | None) -> int:
        return 2 + seat + (self._chain.tip.layout.seats if about is Call.RELOCK else 0)

    def _is_closed(self, seat: int, about: Call | None) -> bool:
        """Whether the step of this seat's shuffle, or of its relock, has closed."""
        return self._step_of(seat, about) < len(self._chain.furthest)

    def _closed_step(self, seat: int, about: Call | None) -> shuffle_proof.Claim:
        """Return the seat's `shuffle` or `relock`, with the decks before and after it."""
        step = self._step_of(seat, about)
        before, after = self._chain.furthest[step - 1 : step + 1]
        return shuffle_proof.Claim(self._chain.entries_at(before)[seat], before.decks, after.decks)

    def _relock_claim(self, seat: int, follows: bytes) -> relock_proof.Claim:
        first = self._posted[follows]
        if first.seat != seat or first.proof is None or isinstance(first.proof, relock_proof.Proof):
            raise Malformed(Message("it follows no proof of its author's shuffle"))
        return relock_proof.Claim(*self._closed_step(seat, Call.RELOCK), first.proof.markers)

    # Proving

    def due_from(self, seat: int) -> Call | None:
        """Return which entry a seat must now prove, its `SHUFFLE` or its `RELOCK`, if either."""
        own = self._posted_by(seat)
        about = Call.RELOCK if Call.SHUFFLE in own else Call.SHUFFLE
        return about if about not in own and self._is_closed(seat, about) else None

    def _posted_by(self, seat: int) -> dict[Call | None, bytes]:
        return {each.about: each.entry.id for each in self._posted.values() if each.seat == seat}

    def prove(
        self, seat: int, about: Call, seed: Seed, sign: Callable[[str, object], Entry]
    ) -> Work[list[Entry]]:
        """Make a seat's proof, and return its entries: any `appendix`, and then the `proof`."""
        if about is Call.RELOCK:
            follows = self._posted_by(seat)[Call.SHUFFLE]
            relock = self._relock_claim(seat, follows)
            places = (yield from relock_proof.prove(relock, seed)).write()
            return [sign("proof", {"relock": relock.entry.id, "follows": follows, "proof": places})]
        shuffle = self._closed_step(seat, about)
        data = (yield from shuffle_proof.prove(shuffle, seed)).write()
        first, *rest = (data[at : at + PART_BYTES] for at in range(0, len(data), PART_BYTES))
        more = [sign("appendix", {"part": part}) for part in rest]
        payload = {"shuffle": shuffle.entry.id, "proof": first, "appendices": [e.id for e in more]}
        return [*more, sign("proof", payload)]

    # Checking

    def checks(self, seats: Collection[int] | None = None) -> list[Job]:
        """Return jobs that check the proofs of these seats, or of all, and any disputed proof."""
        disputed = {posted.seat for _, posted in self._disputes}
        unchecked = [
            posted
            for posted in filter(self._is_unchecked, self._posted.values())
            if seats is None or posted.seat in seats or posted.seat in disputed
        ]
        jobs = [Job(p.entry.id, partial(self._check, [p])) for p in unchecked if p.check]
        if batch := [posted for posted in unchecked if posted.check is None]:
            # With one id for every batch, a proof that comes meanwhile waits for the next.
            jobs.insert(0, Job(self._chain.tip.table, partial(self._check, batch)))
        return jobs

    def _is_unchecked(self, posted: _Posted) -> bool:
        is_open = posted.proof is not None and posted.holds is None
        return is_open and self._is_closed(posted.seat, posted.about)

    def _check(self, batch: list[_Posted]) -> Work[None]:
        """Check one proof or a batch of shuffles, except where this process knows the result."""
        for posted in batch:
            posted.holds = known_results.get(posted.entry.id, posted.holds)
        if not (batch := list(filter(self._is_unchecked, batch))):
            return
        if batch[0].check:
            results = [(yield from batch[0].check())]
        else:
            claims = [
                (self._closed_step(posted.seat, Call.SHUFFLE), posted.proof)
                for posted in batch
                if isinstance(posted.proof, shuffle_proof.Proof)
            ]
            results = yield from shuffle_proof.check(claims)
        if len(known_results) >= _MOST_KNOWN_RESULTS:
            known_results.clear()
        for posted, holds in zip(batch, results, strict=True):
            posted.holds = known_results[posted.entry.id] = holds

    # What the checks have shown

    def _is_good(self, posted: _Posted) -> bool:
        """Whether a proof has been read and holds, as does the one that it follows."""
        if posted.proof is None or not posted.holds:
            return False
        if posted.follows and not self._posted[posted.follows].holds:
            return False
        # A late foul can take the chain back to before the step.
        return self._is_closed(posted.seat, posted.about)

    @property
    def count(self) -> tuple[int, int]:
        """How many proofs are good, and how many were posted."""
        return sum(map(self._is_good, self._posted.values())), len(self._posted)

    @property
    def proven(self) -> list[int]:
        """The seats with good proofs of both their shuffle and their relock."""
        good = filter(self._is_good, self._posted.values())
        return sorted({posted.seat for posted in good if posted.about is Call.RELOCK})

    @property
    def unproven(self) -> list[int]:
        proven = self.proven
        return [seat for seat in self._chain.tip.state.seats if seat not in proven]

    @property
    def failed(self) -> list[int]:
        """The unproven seats that have posted a bad proof. A good one may yet follow it."""
        posters = {posted.seat for posted in self._posted.values() if posted.holds is False}
        return [seat for seat in self.unproven if seat in posters]

    @property
    def fouls(self) -> list[Foul]:
        """The keys that miss their author's good proof, earliest in the game first."""
        found = []
        for keys, posted in self._disputes:
            if self._is_good(posted) and self._chain.position_of(keys.entry):
                kind = keys.entry.kind
                reason = Message("a key in its `{kind}` is not the one that it proved", kind=kind)
                found.append(Foul(keys.entry, reason, (posted.entry,)))
        return sorted(found, key=lambda foul: (foul.entry.step, foul.also[0].id))


def _joined(parts: Iterable[object]) -> bytes:
    """Put a proof together. All parts but the last are full, so that the quota bounds checks."""
    *full, last = parts
    if type(last) is not bytes or not 0 < len(last) <= PART_BYTES:
        raise Malformed(Message("a proof is cut in the wrong place"))
    return b"".join([*(blob(part, PART_BYTES) for part in full), last])
