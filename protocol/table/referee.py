"""The referee takes entries in any order, and tells what game they make and whom it awaits.

Players, bots, spectators, the audit and the replay all run this one object. It holds no secret.
"""

from collections.abc import Sequence, Set
from contextlib import suppress
from enum import Enum

from carats.messages import Message, Text
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Job
from carats.protocol.table.adjournment import Adjournments
from carats.protocol.table.chain import Chain
from carats.protocol.table.deal_proofs import DealProofs
from carats.protocol.table.entry_index import EntryIndex
from carats.protocol.table.faults import Foul, Fouled
from carats.protocol.table.handovers import Handovers
from carats.protocol.table.lobby import Guest, Lobby, Opening, Seating
from carats.protocol.table.position import Call, Position
from carats.protocol.table.votes import Poll
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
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
        self.index = EntryIndex()
        self.handovers = Handovers()
        self.adjournments = Adjournments()
        self.chain: Chain | None = None
        self.proofs: DealProofs | None = None  # There from the start, like the chain.
        self.checked: Position | None = None  # The last position, once every seed has passed.
        self._fouls: dict[bytes, Foul] = {}  # The first for each author.
        self.quota = Quota()

    def take(self, entry: Entry) -> bool:
        """Add an entry whose signature has been checked. False if it is known, or ignored."""
        if entry.table != self.table or entry.id in self.entries:
            return False
        if self.seating and not self.is_party(entry.author):
            return False
        if self.quota.refusal(entry):
            blameable = self.is_party(entry.author) and entry.author not in self._fouls
            if entry.kind == "chat" or not blameable:
                return False
            # Merely ignoring it would let a seat bury the proof of its fouls under junk.
            self._blame(Foul(entry, Message("signed more entries than a seat may")))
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
            self.seating, self.chain = seating, Chain(seating, self.index)
            self.proofs = DealProofs(self.chain, self.lobby)
            for entry in self.entries.values():
                self._file(entry)

    def _file(self, entry: Entry) -> None:
        assert self.seating and self.chain and self.proofs
        seat = self.seating.seat_of(entry.author)
        if seat is None:
            return
        had_resigned = seat in self.index.resignations
        try:
            self.index.add(seat, self.seating.guests[seat], entry)
        except Fouled as fouled:
            self._blame(fouled.foul)
        if seat in self.index.resignations and not had_resigned:
            self.chain.walk(1)
        elif entry.step:
            self.chain.walk(self.chain.first_affected_by(entry))
        elif entry.kind == "proof":
            self.proofs.add(seat, entry)
        elif entry.kind == "adjourn":
            with suppress(Malformed):
                self.adjournments.add(seat, entry.payload)
        else:
            self.handovers.add(seat, entry)
        self.proofs.update()
        if self.index.seeds:
            self._audit_seeds(self.chain)

    def _audit_seeds(self, chain: Chain) -> None:
        for seat, (seed, proof) in self.index.seeds.items():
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
        false_keys = self.proofs.fouls if self.proofs else []
        # Of an author's several fouls, the last one here is kept.
        in_chain = (*reversed(false_keys), *(self.chain.fouls if self.chain else ()))
        found = (self._fouls | {foul.entry.author: foul for foul in in_chain}).values()
        return sorted(found, key=lambda foul: (foul.entry.step, foul.entry.id))

    @property
    def positions(self) -> Sequence[Position]:
        """One for each step so far, from step 1 to the current one."""
        return self.chain.positions if self.chain else ()

    def entries_at(self, position: Position) -> dict[int, Entry]:
        """What was signed for a step, by seat."""
        return self.chain.entries_at(position) if self.chain else {}

    @property
    def seeds(self) -> dict[int, Seed]:
        """Those that were given up, by seat."""
        return {seat: seed for seat, (seed, _) in self.index.seeds.items()}

    @property
    def resigned(self) -> Set[int]:
        """The seats whose resignation counts, whether or not they have yet left play."""
        return self.index.resignations.keys()

    @property
    def sealed(self) -> set[int]:
        """The seats whose bid or grid is committed, and not yet opened."""
        if (tip := self.position) is None:
            return set()
        return set(self.entries_at(tip) if tip.call is Call.COMMIT else tip.commitments)

    @property
    def spoiled(self) -> Message | None:
        """What shows that the deal went wrong, if anything does."""
        return self.chain.spoiled if self.chain else None

    @property
    def wants_seeds(self) -> bool:
        return self.chain is not None and (self.chain.tip.call is Call.OVER or bool(self.spoiled))

    @property
    def status(self) -> Status:
        chain = self.chain
        if self._fouls or (chain and chain.fouls) or (self.proofs and self.proofs.fouls):
            return Status.VOID
        if chain is None:
            closed = self.lobby.opener in self.lobby.gone or self.lobby.unplayable or self.successor
            return Status.ABANDONED if closed else Status.LOBBY
        if self.wants_seeds:
            if self.awaited:
                return Status.DISCLOSING
            # If a spoiled deal has no culprit by now, it was a dropped seat, whose seed is unknown.
            return Status.ABANDONED if chain.spoiled else Status.FINISHED
        if chain.tip.dealt:
            return Status.PLAYING
        return Status.ABANDONED if self._deal_is_deserted(chain) else Status.DEALING

    def _deal_is_deserted(self, chain: Chain) -> bool:
        """Whether a seat has left without signing the first toss, which then can never close."""
        tip = chain.tip
        tossed = chain.entries_at(tip) if tip.call is Call.TOSS else {}
        gone = (seat for seat, key in enumerate(tip.seating.keys) if key in self.lobby.gone)
        return any(seat not in tossed for seat in gone) or bool(chain.resigned_at(tip))

    @property
    def keys_are_owed(self) -> bool:
        """Whether the table has started, and the cards are not yet handed out."""
        return self.chain is not None and self.chain.tip.step <= self.chain.tip.layout.keys_step

    @property
    def awaits_proofs(self) -> bool:
        """Whether the `keys` are due, but for the proofs of some seats."""
        is_due = self.chain is not None and self.chain.tip.call is Call.KEYS
        return is_due and self.proofs is not None and bool(self.proofs.lacking)

    def proof_checks(self) -> list[Job]:
        """The checks that a game in progress needs. Its referee learns their results by itself."""
        if self.proofs and self.keys_are_owed and self.status is Status.DEALING:
            return self.proofs.checks()
        return self.decisive_checks()

    def decisive_checks(self) -> list[Job]:
        """The checks of proofs that can change the verdict, the culprits or the absent."""
        if self.proofs is None:
            return []
        needs_all = self.awaits_proofs and not self.fouls
        return self.proofs.checks() if needs_all else self.proofs.disputed_checks()

    @property
    def awaited(self) -> list[int]:
        """The seats that owe an entry in the current step, or their seed after the last.

        While the `keys` wait for proofs, it is the seats that owe those.
        """
        if self.chain is None or self.proofs is None:
            return []
        tip = self.chain.tip
        if self.awaits_proofs:
            return self.proofs.lacking
        if self.wants_seeds:
            settled = tip.dropped.union(self.index.seeds)
            return [seat for seat in tip.state.seats if seat not in settled]
        signed = {*self.chain.entries_at(tip), *(self.chain.resigned_at(tip) if tip.dealt else ())}
        return [seat for seat in tip.owing if seat not in signed]

    @property
    def excusable(self) -> tuple[int, ...]:
        """The seats that have resigned and owe nothing, but are in play until their next step."""
        in_play, awaited = self.state.in_play if self.state else (), self.awaited
        return tuple(seat for seat in in_play if seat in self.resigned and seat not in awaited)

    @property
    def poll(self) -> Poll:
        """The vote on the current step of a game that has started. It may have no ballots."""
        assert self.chain is not None
        return self.chain.poll(self.chain.tip)

    @property
    def polls(self) -> list[Poll]:
        """The votes on steps of the chain, earliest first."""
        if self.chain is None:
            return []
        steps = sorted(step for step in self.index.ballots if step <= len(self.positions))
        return [self.chain.poll(self.positions[step - 1]) for step in steps]

    def is_played_by_bot(self, guest: Guest) -> bool:
        """As its present holder says, which need not be what its `join` said."""
        seat = self.seating.seat_of(guest.key) if self.seating else None
        takeover = None if seat is None else self.handovers.holders().get(seat)
        return (takeover or guest).bot

    @property
    def adjourned(self) -> int | None:
        """The round in which a game in play was adjourned, until it is resumed."""
        if self.state is None or self.status is not Status.PLAYING:
            return None
        return self.adjournments.in_force(len(self.state.in_play))

    @property
    def adjournment_proposed(self) -> int | None:
        """The round of a proposal to adjourn that waits for answers."""
        if self.state is None or self.status is not Status.PLAYING:
            return None
        return self.adjournments.proposed(len(self.state.in_play))

    @property
    def successor(self) -> Opening | None:
        """The table to move to: the opener's new options, or any player's rematch."""
        if self.seating:
            return self.lobby.successor(self.seating.keys)
        return self.lobby.successor([self.lobby.opener or b""])

    def name_of(self, key: bytes) -> Text:
        seat = self.seating.seat_of(key) if self.seating else None
        guest = self.seating.guests[seat] if self.seating and seat is not None else None
        guest = guest or self.lobby.guest(key)
        nameless = Message("the opener") if key == self.lobby.opener else Message("a stranger")
        return guest.name if guest else nameless
