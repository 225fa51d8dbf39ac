"""The referee: entries in, in any order; out, the game that they make and whom it awaits.

Players, bots, spectators, the audit and the replay all run this one object. It holds no secret.
"""

from enum import Enum

from carats.protocol.chain import Chain
from carats.protocol.faults import Foul, Fouled
from carats.protocol.lobby import Lobby, Opening, Seating
from carats.protocol.position import Position
from carats.protocol.signatures import Signatures
from carats.protocol.votes import Poll
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.quota import Quota
from carats.state import State


class Status(Enum):
    LOBBY = "lobby"
    DEALING = "dealing"
    PLAYING = "playing"
    DISCLOSING = "disclosing"  # Played out, or spoiled; seeds are still to come.
    FINISHED = "finished"  # Played out, with the seed of every seat that was not dropped.
    ABANDONED = "abandoned"
    VOID = "void"  # A foul is proved.

    @property
    def is_final(self) -> bool:
        return self in (Status.FINISHED, Status.ABANDONED, Status.VOID)


class Referee:
    def __init__(self, table: bytes) -> None:
        self.table = table
        self.entries: dict[bytes, Entry] = {}  # By id, in the order taken.
        self.lobby = Lobby()
        self.seating: Seating | None = None
        self.signatures: Signatures | None = None
        self.chain: Chain | None = None
        self.checked: Position | None = None  # The end, once every seed has borne it out.
        self._fouls: dict[bytes, Foul] = {}  # The first for each author.
        self.quota = Quota()

    def take(self, entry: Entry) -> bool:
        """Add an entry whose signature has been checked. False for a repeat or a stray."""
        if entry.table != self.table or entry.id in self.entries:
            return False
        if self.seating and not self.is_party(entry.author):
            return False
        if self.quota.refusal(entry):
            if (
                entry.kind == "chat"
                or not self.is_party(entry.author)
                or entry.author in self._fouls
            ):
                return False
            # Merely ignoring it would let a seat bury the proof of its fouls under junk.
            self._blame(Foul(entry, "signed more entries than a seat may"))
        self.quota.spend(entry)
        self.entries[entry.id] = entry
        if not entry.step:
            self.lobby.take(entry)
        if self.seating:
            self._file(entry)
        if entry.kind in ("open", "join", "start"):
            self._try_to_start()
        return True

    def is_party(self, key: bytes) -> bool:
        """Whether this is the opener or a seat. Other guests' entries bear on nothing."""
        seated = self.seating is not None and self.seating.seat_of(key) is not None
        return seated or key == self.lobby.opener

    def _try_to_start(self) -> None:
        try:
            seating = self.lobby.seating()
        except Fouled as fouled:
            self._blame(fouled.foul)
            return
        if seating and not self.seating:
            self.seating, self.signatures = seating, Signatures(seating)
            self.chain = Chain(seating, self.signatures)
            for entry in self.entries.values():
                self._file(entry)

    def _file(self, entry: Entry) -> None:
        assert self.seating and self.signatures and self.chain
        seat = self.seating.seat_of(entry.author)
        if seat is None:
            return
        had_resigned = seat in self.signatures.resignations
        try:
            self.signatures.add(seat, entry)
        except Fouled as fouled:
            self._blame(fouled.foul)
        if seat in self.signatures.resignations and not had_resigned:
            self.chain.walk(1)
        elif entry.step:
            self.chain.walk(self.chain.first_affected_by(entry))
        if self.signatures.seeds:
            self._audit_seeds(self.chain, self.signatures)

    def _audit_seeds(self, chain: Chain, signatures: Signatures) -> None:
        for seat, (seed, proof) in signatures.seeds.items():
            try:
                if proof.author not in self._fouls:
                    chain.audit_seed(seat, seed, proof)
            except Fouled as fouled:
                self._blame(fouled.foul)
        if self.status is Status.FINISHED:
            self.checked = chain.tip

    def _blame(self, foul: Foul) -> None:
        self._fouls.setdefault(foul.entry.author, foul)

    @property
    def position(self) -> Position | None:
        return self.chain.tip if self.chain else None

    @property
    def state(self) -> State | None:
        return self.chain.tip.state if self.chain else None

    @property
    def fouls(self) -> list[Foul]:
        """One for each culprit, earliest in the game first."""
        in_chain = {foul.entry.author: foul for foul in (self.chain.fouls if self.chain else ())}
        found = (self._fouls | in_chain).values()
        return sorted(found, key=lambda foul: (foul.entry.step, foul.entry.id))

    @property
    def wants_seeds(self) -> bool:
        return self.chain is not None and (
            self.chain.tip.call == "over" or bool(self.chain.spoiled)
        )

    @property
    def status(self) -> Status:
        chain = self.chain
        if self._fouls or (chain and chain.fouls):
            return Status.VOID
        if chain is None:
            closed = self.lobby.opener in self.lobby.gone or self.lobby.unplayable or self.successor
            return Status.ABANDONED if closed else Status.LOBBY
        if self.wants_seeds:
            if self.awaited:
                return Status.DISCLOSING
            # Only a dropped seat's seed can be missing from a spoiled deal with no culprit.
            return Status.ABANDONED if chain.spoiled else Status.FINISHED
        if chain.tip.dealt:
            return Status.PLAYING
        return Status.ABANDONED if self._deal_is_deserted(chain) else Status.DEALING

    def _deal_is_deserted(self, chain: Chain) -> bool:
        """Whether a seat has left without signing the first toss, which then can never close."""
        tip = chain.tip
        tossed = chain.entries_at(tip) if tip.call == "toss" else {}
        gone = (seat for seat, key in enumerate(tip.seating.keys) if key in self.lobby.gone)
        return any(seat not in tossed for seat in gone) or bool(chain.resigned_at(tip))

    @property
    def awaited(self) -> list[int]:
        """The seats that owe an entry in the current step, or their seed after the last."""
        if self.chain is None or self.signatures is None:
            return []
        tip = self.chain.tip
        if self.wants_seeds:
            settled = tip.dropped.union(self.signatures.seeds)
            return [seat for seat in tip.state.seats if seat not in settled]
        signed = {*self.chain.entries_at(tip), *(self.chain.resigned_at(tip) if tip.dealt else ())}
        return [seat for seat in tip.owing if seat not in signed]

    @property
    def excusable(self) -> tuple[int, ...]:
        """The seats that have resigned and owe nothing, but are in play until their next step."""
        if self.chain is None or self.signatures is None:
            return ()
        resigned = self.signatures.resignations.keys() - self.awaited
        return tuple(seat for seat in self.chain.tip.state.in_play if seat in resigned)

    @property
    def polls(self) -> list[Poll]:
        """The votes on steps of the chain, earliest first."""
        if self.chain is None or self.signatures is None:
            return []
        positions = self.chain.positions
        steps = sorted(step for step in self.signatures.ballots if step <= len(positions))
        return [self.chain.poll(positions[step - 1]) for step in steps]

    @property
    def successor(self) -> Opening | None:
        """The table to move to: the opener's new options, or any player's rematch."""
        if self.seating:
            return self.lobby.successor(self.seating.keys)
        return self.lobby.successor([self.lobby.opener or b""])

    def name_of(self, key: bytes) -> str:
        seat = self.seating.seat_of(key) if self.seating else None
        guest = self.seating.guests[seat] if self.seating and seat is not None else None
        guest = guest or self.lobby.guest(key)
        return guest.name if guest else "the opener" if key == self.lobby.opener else "a stranger"
