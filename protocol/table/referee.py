"""The referee takes entries in any order, and tells what game they make and whom it awaits.

Players, bots, spectators, the audit and the replay all run this one object. It holds no secret.
"""

from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

from carats.messages import Message, Text
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.work import Job
from carats.protocol.table import deal_proofs
from carats.protocol.table.adjournment import Adjournments
from carats.protocol.table.chain import Chain
from carats.protocol.table.deal_proofs import DealProofs
from carats.protocol.table.entry_index import EntryIndex
from carats.protocol.table.faults import Foul, Fouled
from carats.protocol.table.handovers import Handovers
from carats.protocol.table.lobby import Guest, Lobby, Opening, Seating
from carats.protocol.table.position import Call, Position
from carats.protocol.table.votes import Poll
from carats.protocol.wire.entries import Entry, Quota, id_of, parse
from carats.protocol.wire.errors import Malformed
from carats.state import State


class Status(Enum):
    """How far a table has come. It is worked out from the entries, and is never stored.

    A table goes through the first five in order, and skips `DISCLOSING` if every seat is proven.
    It is `ABANDONED` if its lobby closes or its deal cannot be finished, and any state can turn
    `VOID`.
    """

    LOBBY = "lobby"
    DEALING = "dealing"
    PLAYING = "playing"
    DISCLOSING = "disclosing"  # Played out, or spoiled; an unproven seat owes its seed.
    FINISHED = "finished"  # Played out, with proofs or a seed from each seat that was not dropped.
    ABANDONED = "abandoned"
    VOID = "void"  # A foul is proved.

    @property
    def is_final(self) -> bool:
        return self in (Status.FINISHED, Status.ABANDONED, Status.VOID)


@dataclass(frozen=True)
class StartedGame:
    """The parts of a table that exist only once the opener has started it."""

    seating: Seating
    chain: Chain
    proofs: DealProofs

    @property
    def position(self) -> Position:
        return self.chain.tip

    @property
    def state(self) -> State:
        return self.chain.tip.state


class Referee:
    def __init__(self, table: bytes, heard: Iterable[Entry] = ()) -> None:
        self.table = table
        self.entries: dict[bytes, Entry] = {}  # By id, in the order taken.
        self.lobby = Lobby()
        self.game: StartedGame | None = None
        self.index = EntryIndex()
        self.handovers = Handovers()
        self.adjournments = Adjournments(lambda: self.in_play)
        self._checked: Position | None = None
        self._rigged: set[int] = set()  # The seats whose part in the deal is not their seed's.
        self._fouls: dict[bytes, Foul] = {}  # The first for each author.
        self.quota = Quota()
        for entry in heard:
            self.take(entry)

    @property
    def started(self) -> StartedGame:
        """The game, for a caller that knows that the table has started."""
        assert self.game is not None
        return self.game

    def take(self, entry: Entry) -> bool:
        """Add an entry whose signature has been checked. Return whether it was new and was kept."""
        if entry.table != self.table or entry.id in self.entries:
            return False
        if self.game and not self.is_party(entry.author):
            return False
        if self.quota.refusal(entry):
            blameable = self.is_party(entry.author) and entry.author not in self._fouls
            if entry.kind == "chat" or not blameable:
                return False
            # Merely ignoring it would let a seat bury the proof of its fouls under junk.
            self._record_foul(Foul(entry, Message("signed more entries than a seat may")))
        self.quota.spend(entry)
        self.entries[entry.id] = entry
        if not entry.step:
            self.lobby.take(entry)
        if self.game:
            self._index_entry(self.game, entry)
        if entry.kind in ("open", "join", "start"):
            self._try_to_start()
        return True

    def take_raw(self, raw: object) -> Entry | None:
        """Check an entry's bytes, and add it if it is new. Return it, or None for a forgery."""
        try:
            known = self.entries.get(id_of(raw)) if isinstance(raw, bytes) else None
            self.take(entry := known or parse(raw))
        except Malformed:
            return None
        return entry

    def seat_of(self, key: bytes) -> int | None:
        """Return the number of this key's seat, or None before the start or if it was left out."""
        return self.game.seating.seat_of(key) if self.game else None

    def is_party(self, key: bytes) -> bool:
        """Whether this key is the opener's or a seat's. Other guests' entries bear on nothing."""
        return self.seat_of(key) is not None or key == self.lobby.opener

    def _try_to_start(self) -> None:
        try:
            seating = self.lobby.seating()
        except Fouled as fouled:
            self._record_foul(fouled.foul)
            return
        if seating and not self.game:
            chain = Chain(seating, self.index)
            self.game = StartedGame(seating, chain, DealProofs(chain))
            self.handovers.is_stored = seating.opening.is_stored
            for entry in self.entries.values():
                self._index_entry(self.game, entry)

    def _index_entry(self, game: StartedGame, entry: Entry) -> None:
        seat = game.seating.seat_of(entry.author)
        if seat is None:
            return
        had_resigned = seat in self.index.resignations
        try:
            self.index.add(seat, game.seating.guests[seat], entry)
        except Fouled as fouled:
            self._record_foul(fouled.foul)
        if seat in self.index.resignations and not had_resigned:
            game.chain.walk(1)
        elif entry.step:
            game.chain.walk(game.chain.first_affected_by(entry))
        elif entry.kind in deal_proofs.KINDS:
            game.proofs.add(seat, entry)
        elif entry.kind == "adjourn":
            with suppress(Malformed):
                self.adjournments.add(seat, entry.payload)
        else:
            self.handovers.add(seat, entry)
        game.proofs.update()
        if self.index.seeds:
            self._audit_seeds(game.chain)

    def _audit_seeds(self, chain: Chain) -> None:
        for seat, (seed, proof) in self.index.seeds.items():
            try:
                if seat not in self._rigged:
                    chain.audit_seed(seat, seed, proof)
            except Fouled as fouled:
                self._rigged.add(seat)
                self._record_foul(fouled.foul)
        if self.status is Status.FINISHED:
            self._checked = chain.tip

    @property
    def unchecked(self) -> list[int]:
        """The seats whose part in the deal is borne out neither by proofs nor by a seed."""
        seeded = self.index.seeds.keys() - self._rigged
        return [s for s in self.game.proofs.unproven if s not in seeded] if self.game else []

    @property
    def checked(self) -> Position | None:
        """The last position, once `done` has closed on a sound deal. No foul undoes its scores."""
        if (game := self.game) is None or not game.chain.finished:
            return None
        end = game.chain.finished[-1]
        excused = end.dropped - self._rigged
        false_keys = (foul for foul in game.proofs.fouls if game.chain.counted_in_end(foul.entry))
        is_sound = excused.issuperset(self.unchecked) and not any(false_keys)
        return end if is_sound else self._checked

    def _record_foul(self, foul: Foul) -> None:
        self._fouls.setdefault(foul.entry.author, foul)

    @property
    def position(self) -> Position | None:
        return self.game.position if self.game else None

    @property
    def state(self) -> State | None:
        return self.game.state if self.game else None

    @property
    def in_play(self) -> tuple[int, ...]:
        """The seats that have not left the game."""
        return self.game.state.in_play if self.game else ()

    @property
    def seated(self) -> tuple[Guest, ...]:
        """The guests who got a seat, in seat order."""
        return self.game.seating.guests if self.game else ()

    @property
    def fouls(self) -> list[Foul]:
        """The proved fouls, one for each culprit, earliest in the game first."""
        false_keys = self.game.proofs.fouls if self.game else []
        # Of an author's several fouls, the last one here is kept.
        in_chain = (*reversed(false_keys), *(self.game.chain.fouls if self.game else ()))
        found = (self._fouls | {foul.entry.author: foul for foul in in_chain}).values()
        return sorted(found, key=lambda foul: (foul.entry.step, foul.entry.id))

    @property
    def positions(self) -> Sequence[Position]:
        """The position before each step so far, from step 1 to the current one."""
        return self.game.chain.positions if self.game else ()

    def entries_at(self, position: Position) -> dict[int, Entry]:
        """Return the entries that were signed for a position's step, by seat."""
        return self.started.chain.entries_at(position)

    @property
    def seeds(self) -> dict[int, Seed]:
        """The seeds that their owners have published, by seat."""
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
        return self.game.chain.spoiled if self.game else None

    @property
    def wants_seeds(self) -> bool:
        """Whether play has stopped for good: `done` has closed, or the deal is spoiled."""
        return bool(self.game and (self.game.position.call is Call.OVER or self.spoiled))

    @property
    def status(self) -> Status:
        game = self.game
        if self._fouls or (game and (game.chain.fouls or game.proofs.fouls)):
            return Status.VOID
        if game is None:
            closed = self.lobby.opener in self.lobby.gone or self.lobby.unplayable or self.successor
            return Status.ABANDONED if closed else Status.LOBBY
        if self.wants_seeds:
            if self.awaited:
                return Status.DISCLOSING
            # If a spoiled deal has no culprit by now, it was a dropped seat, whose seed is unknown.
            return Status.ABANDONED if self.spoiled else Status.FINISHED
        if game.position.dealt:
            return Status.PLAYING
        return Status.ABANDONED if self._deal_is_deserted(game.chain) else Status.DEALING

    def _deal_is_deserted(self, chain: Chain) -> bool:
        """Whether a seat has left without signing the first toss, which then can never close."""
        tip = chain.tip
        tossed = chain.entries_at(tip) if tip.call is Call.TOSS else {}
        gone = (seat for seat, key in enumerate(tip.seating.keys) if key in self.lobby.gone)
        return any(seat not in tossed for seat in gone) or bool(chain.resigned_at(tip))

    @property
    def keys_are_owed(self) -> bool:
        """Whether the table has started, and the cards are not yet handed out."""
        tip = self.position
        return tip is not None and tip.step <= tip.layout.keys_step

    @property
    def awaits_proofs(self) -> bool:
        """Whether the `keys` are due, but for the proofs of some seats."""
        return bool(
            self.game and self.game.position.call is Call.KEYS and self.game.proofs.unproven
        )

    def proof_checks(self) -> list[Job]:
        """Return the checks of proofs on which the game or its verdict now depends.

        The caller runs them, and the referee learns their results by itself.
        """
        if (game := self.game) is None:
            return []
        if self.awaits_proofs and not self.fouls:
            return game.proofs.checks()
        return game.proofs.checks(self.unchecked if game.chain.finished or self.spoiled else ())

    @property
    def awaited(self) -> list[int]:
        """The seats that owe an entry in the current step.

        While the `keys` wait for proofs, it is the seats that owe those. After the last step, it is
        the unproven seats that owe their seed.
        """
        if (game := self.game) is None:
            return []
        chain, tip = game.chain, game.position
        if self.awaits_proofs:
            return game.proofs.unproven
        if self.wants_seeds:
            return [seat for seat in self.unchecked if seat not in tip.dropped]
        signed = {*chain.entries_at(tip), *(chain.resigned_at(tip) if tip.dealt else ())}
        return [seat for seat in tip.owing if seat not in signed]

    @property
    def excusable(self) -> tuple[int, ...]:
        """The seats that have resigned and owe nothing, but are in play until their next step."""
        resigned = self.resigned - set(self.awaited)
        return tuple(seat for seat in self.in_play if seat in resigned)

    @property
    def poll(self) -> Poll:
        """The vote on the current step of a game that has started. It may have no ballots."""
        return self.started.chain.poll(self.started.position)

    @property
    def polls(self) -> list[Poll]:
        """The votes on steps of the chain, earliest first."""
        steps = sorted(step for step in self.index.ballots if step <= len(self.positions))
        return [self.started.chain.poll(self.positions[step - 1]) for step in steps]

    def is_played_by_bot(self, guest: Guest) -> bool:
        """Whether a program plays a seat, by the word of its present holder."""
        seat = self.seat_of(guest.key)
        takeover = None if seat is None else self.handovers.holders().get(seat)
        return (takeover or guest).bot

    def owner_name(self, guest: Guest) -> str | None:
        """Name the player who has stated that their machine runs this bot, if any has."""
        if not self.is_played_by_bot(guest):
            return None
        guests = self.seated or self.lobby.guests
        seat = self.seat_of(guest.key)
        if seat is None or not (handovers := self.handovers.of_seat(seat)):
            owner = self.lobby.owner_of(guest, guests)
        elif (machine := self.handovers.machine_of(handovers[-1])) is None:
            return None
        else:
            owner = self.lobby.owner_of(guests[machine], guests) or guests[machine]
        return owner.name if owner else None

    @property
    def adjourned(self) -> int | None:
        """The round in which a game in play was adjourned, until it is resumed."""
        return self.adjournments.in_force if self.status is Status.PLAYING else None

    @property
    def adjournment_proposed(self) -> int | None:
        """The round of a proposal to adjourn that waits for answers."""
        return self.adjournments.proposed if self.status is Status.PLAYING else None

    @property
    def successor(self) -> Opening | None:
        """The table to move to: the opener's new options, or any player's rematch."""
        authors = self.game.seating.keys if self.game else [self.lobby.opener or b""]
        return self.lobby.successor(authors)

    def name_of(self, key: bytes) -> Text:
        seat = self.seat_of(key)
        guest = self.lobby.guest(key) if seat is None else self.seated[seat]
        nameless = Message("the opener") if key == self.lobby.opener else Message("a stranger")
        return guest.name if guest else nameless
