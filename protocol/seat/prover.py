"""A seat's side of `carats.protocol.table.deal_proofs`: proving, and relying on others' proofs."""

from functools import partial

from carats.protocol.crypto import relock_proof, shuffle_proof
from carats.protocol.crypto.work import Job, Work
from carats.protocol.seat.signatory import Secrets
from carats.protocol.seat.voter import Voter
from carats.protocol.table import deal_proofs, features
from carats.protocol.table.deal_proofs import DealProofs
from carats.protocol.table.position import Call
from carats.protocol.table.referee import Referee


class Prover(Voter):
    def __init__(self, own: Secrets, referee: Referee) -> None:
        super().__init__(own, referee)
        self.insists_on_proofs = False  # Whether it confirms only where every seat proves.
        self._made: list[object] = []  # The payloads of proofs that are still to be signed.

    @property
    def verified(self) -> frozenset[int]:
        """The seats whose proofs this seat checked before it handed out its keys."""
        return self.referee.lobby.verified_by(self.key)

    @property
    def refused_seats(self) -> list[int]:
        """The seats that keep this one from confirming, as they have announced no proofs."""
        position, proofs = self.referee.position, self.referee.proofs
        if not (self.insists_on_proofs and position and proofs and position.call is Call.CONFIRM):
            return []
        return [seat for seat in position.state.seats if seat not in proofs.provers]

    def jobs(self) -> list[Job]:
        """The proof that this seat owes, and those that it must check. Call `act` after each."""
        own = self._proof_to_make()
        return [*([own] if own else []), *self.referee.proof_checks()]

    def _proof_to_make(self) -> Job | None:
        position, proofs, seat = self.referee.position, self.referee.proofs, self.number
        if not position or not proofs or seat is None or self._made or not self._owes_proofs():
            return None
        own = proofs.posted_by(seat)
        about = Call.RELOCK if Call.SHUFFLE in own else Call.SHUFFLE
        if about in own or proofs.step_of(seat, about) >= position.step:
            return None
        work = partial(self._make, proofs, seat, own.get(Call.SHUFFLE))
        return Job(self.key + about.encode(), work)

    def _owes_proofs(self) -> bool:
        """It does even if another seat has left the deal, or it would be listed as absent."""
        referee, lobby = self.referee, self.referee.lobby
        promised = lobby.can(self.key, features.PROOFS) and self.key not in lobby.gone
        return promised and referee.keys_are_owed and not referee.fouls

    def _make(self, proofs: DealProofs, seat: int, follows: bytes | None) -> Work[None]:
        if follows is None:
            shuffle = proofs.shuffle_claim(seat)
            rounds = yield from shuffle_proof.prove(shuffle, self.seed)
            self._made.append(deal_proofs.write_shuffle(shuffle, rounds))
        else:
            relock = proofs.relock_claim(seat, follows)
            places = yield from relock_proof.prove(relock, self.seed)
            self._made.append(deal_proofs.write_relock(relock, follows, places))

    def _post_proof(self) -> bool:
        if not self._made:
            return False
        self.sign("proof", self._made.pop())
        return True

    @property
    def _awaits_proofs(self) -> bool:
        """Whether proofs, or the lack of them, keep this seat from signing this step."""
        return self.referee.awaits_proofs or bool(self.refused_seats)

    def _note_verified(self) -> None:
        """An entry, since a later `can` must not count, even after a crash or a handover."""
        assert self.referee.proofs is not None
        if proven := self.referee.proofs.proven:
            self.sign("verified", {"seats": proven})

    def _withdraw(self) -> bool:
        """Released seats cannot see a key that misses its proof, and would wait for this seat."""
        referee, seat = self.referee, self.number
        if not (referee.position and referee.proofs and referee.proofs.fouls) or seat is None:
            return False
        if seat in referee.seeds or seat in referee.position.dropped:
            return False
        if referee.index.last_step(seat) > referee.position.layout.keys_step:
            self._sign_resignation(seat)
        else:
            self.sign("leave", {})
            self.sign("disclose", {"seed": self.seed.secret})
        return True
