"""A seat: the secrets beside a referee, and every entry that they sign.

Each method that signs leaves its entry in `outbox`, already taken by the referee. The caller must
save what the referee holds before it sends any of them.
"""

import secrets
from collections.abc import Collection
from typing import NamedTuple

from carats.errors import CaratsError, IllegalMove
from carats.items import Colour
from carats.moves import Move, Offer, Peek
from carats.protocol import curve, deal, disclosure, judging, payloads, sealing
from carats.protocol.position import PeekRecord, Position
from carats.protocol.referee import Referee, Status
from carats.protocol.seed import Seed, derive
from carats.protocol.votes import KEEP, Motion, Poll
from carats.protocol.wire import limits
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed
from carats.view import View


class Secrets(NamedTuple):
    signing: bytes  # Never disclosed.
    seed: bytes

    @staticmethod
    def fresh() -> "Secrets":
        return Secrets(secrets.token_bytes(32), secrets.token_bytes(32))


class Seat:
    def __init__(self, own: Secrets, referee: Referee) -> None:
        self.referee = referee
        self.signer = Signer(own.signing)
        self.key = self.signer.key
        self.seed = Seed(own.seed, referee.table, self.key)
        self.outbox: list[Entry] = []
        self._signing_secret = own.signing
        self._cards: list[int] | None = None
        self._peeked: dict[bytes, tuple[int, int] | None] = {}

    # What the seat knows

    @property
    def number(self) -> int | None:
        """None before the start, and for a guest whom the start left out."""
        return self.referee.seating.seat_of(self.key) if self.referee.seating else None

    @property
    def has_resigned(self) -> bool:
        signatures = self.referee.signatures
        return signatures is not None and self.number in signatures.resignations

    def view(self) -> View | None:
        """None until the deal is over."""
        position, seat = self.referee.position, self.number
        if position is None or seat is None or not position.dealt:
            return None
        cards = self._own_cards(position, seat)
        if cards is None:
            return None
        hand = [
            c for slot, c in enumerate(cards[1:]) if deal.card_of(seat, slot) not in position.spent
        ]
        peeked = {
            p.target: seen[1]
            for p in self._own_peeks(position)
            if (seen := self._open(position, p))
        }
        return View(position.state, seat, cards[0], tuple(sorted(hand)), peeked)

    @property
    def must_decide(self) -> bool:
        position = self._owed()
        return position is not None and position.call in ("move", "commit")

    @property
    def bound_by(self) -> Poll | None:
        """The vote that holds this seat in its step: it has cast a drop that is still undecided."""
        chain, seat = self.referee.chain, self.number
        if chain is None or seat is None or seat in chain.tip.dropped:
            return None
        for poll in self.referee.polls:
            # The step after a drop is a regroup, so that position shows that the motion passed.
            following = chain.positions[poll.position.step :][:1]
            if poll.binds(seat) and not (
                following and following[0].dropped > poll.position.dropped
            ):
                return poll
        return None

    def _owed(self) -> Position | None:
        """The position in which this seat may sign now, if any."""
        referee, seat = self.referee, self.number
        if referee.status not in (Status.DEALING, Status.PLAYING) or seat not in referee.awaited:
            return None
        position, signatures = referee.position, referee.signatures
        assert position and signatures and seat is not None
        if self.has_resigned or signatures.last_step(seat) >= position.step:
            return None
        bound = self.bound_by
        return None if bound and bound.position.step < position.step else position

    def _own_cards(self, position: Position, seat: int) -> list[int] | None:
        self._cards = self._cards or position.own_cards(seat, self.seed)
        return self._cards

    def _own_peeks(self, position: Position) -> list[PeekRecord]:
        return [peek for peek in position.peeks if peek.asker == self.number and peek.answer]

    def _peek_secret(self, step: int) -> bytes:
        # Not from the seed: a resignation must not give away what the seat paid to see.
        return derive(self._signing_secret, "peek-key", self.referee.table, self.key, step)

    def _open(self, position: Position, peek: PeekRecord) -> tuple[int, int] | None:
        """The card key and valuation that answered a peek; None if the answer was false."""
        assert peek.answer is not None
        if peek.answer.id not in self._peeked:
            try:
                key = judging.peeked_key(peek, self._peek_secret(peek.request.step))
                self._peeked[peek.answer.id] = (
                    key,
                    position.open(deal.valuation_of(peek.target), key),
                )
            except Malformed:
                self._peeked[peek.answer.id] = None
        return self._peeked[peek.answer.id]

    # Entries that need no decision

    def act(self) -> None:
        """Sign all that is due and needs no decision."""
        while self._answer_polls() or self._take_step() or self._disclose():
            pass

    def _answer_polls(self) -> bool:
        """A seat that has moved on from a step must say so, to release those who voted in it."""
        position, seat = self.referee.position, self.number
        if position is None or seat is None or self.has_resigned or self.referee.fouls:
            return False
        bound = self.bound_by
        for poll in self.referee.polls:
            if bound and poll.position.step >= bound.position.step:
                break
            if poll.position.step < position.step or self.referee.wants_seeds:
                for round_number, _ in poll.awaits(seat):
                    if self._cast(poll.position, round_number, KEEP):
                        return True
        return False

    def _take_step(self) -> bool:
        position, seat = self._owed(), self.number
        if position is None or seat is None:
            return False
        false_peeks = [p for p in self._own_peeks(position) if self._open(position, p) is None]
        if false_peeks:
            secret = self._peek_secret(false_peeks[0].request.step)
            self.sign("complain", {"secret": secret}, position)
        elif position.call == "toss" and self._own_cards(position, seat) is None:
            self.sign("challenge", {"seed": self.seed.secret}, position)
        elif self.must_decide or (position.call == "confirm" and not self._is_ready()):
            return False
        else:
            self.sign(position.call, self._payload(position, seat), position)
        return True

    def _is_ready(self) -> bool:
        return self.referee.lobby.is_ready(self.key)

    def _payload(self, position: Position, seat: int) -> object:
        if position.call in disclosure.SEEDED_CALLS:
            return disclosure.honest_payload(position, seat, self.seed)
        valuation_key = deal.key_to(self.seed, deal.valuation_of(seat))
        match position.call:
            case "toss":
                return {"link": self.seed.links[position.tosses + 1]}
            case "answer":
                peek = position.peeks[-1]
                return {"envelope": sealing.seal(valuation_key, peek.key, peek.request.id)}
            case "reveal":
                return self._reveal(position.commitments[seat])
            case "show":
                return {"key": valuation_key}
            case "vouch":
                seen = (self._open(position, peek) for peek in position.vouching(seat))
                return {"keys": [curve.write_scalar(opened[0]) for opened in seen if opened]}
        return {}

    def _reveal(self, commit: Entry) -> object:
        """The choice is found again among the legal ones, so no crash can lose it."""
        view, salt = self.view(), self.seed.salt(commit.step)
        assert view is not None
        choice = next(
            choice
            for choice in map(payloads.write_choice, view.legal_moves)
            if sealing.commitment(commit.table, commit.step, self.key, salt, choice)
            == commit.payload["hash"]
        )
        return {"salt": salt, "choice": choice}

    def _disclose(self) -> bool:
        referee = self.referee
        if not referee.wants_seeds or referee.fouls or self.number is None or self.bound_by:
            return False
        assert referee.signatures is not None
        if self.number in referee.signatures.seeds:
            return False
        self.sign("disclose", {"seed": self.seed.secret})
        return True

    # Decisions

    def play(self, move: Move) -> None:
        position, view = self._owed(), self.view()
        if position is None or view is None or not self.must_decide:
            raise IllegalMove("it is not your move")
        view.check(move)
        if position.call == "commit":
            salt, choice = self.seed.salt(position.step), payloads.write_choice(move)
            sealed = sealing.commitment(position.table, position.step, self.key, salt, choice)
            self.sign("commit", {"hash": sealed}, position)
        elif isinstance(move, Offer):
            self.sign("offer", self._offer(view, move), position)
        elif isinstance(move, Peek):
            key = sealing.peek_key(self._peek_secret(position.step))
            self.sign("peek", {"seat": move.seat, "key": key}, position)
        else:
            self.sign(*payloads.write_plain(move), position)

    def _offer(self, view: View, move: Offer) -> object:
        assert self._cards is not None
        shown = view.shown_with(move)
        slots = [self._cards[1:].index(c) for c in dict.fromkeys((move.card, *shown))]
        cards = [[slot, deal.key_to(self.seed, deal.card_of(view.seat, slot))] for slot in slots]
        return {"cards": cards, "show": bool(shown), "lot": move.lot}

    def join(self, name: str, colour: Colour | None = None, *, bot: bool) -> None:
        if self.referee.lobby.guest(self.key) is None:
            wish = None if colour is None else int(colour)
            sealed = {"commitment": self.seed.commitment, "anchor": self.seed.links[0]}
            self.sign("join", {"name": name, "colour": wish, **sealed, "bot": bot})

    def set_ready(self, ready: bool) -> None:
        count, mark = self.referee.lobby.mark(self.key)
        if mark != ready:
            self.sign("ready", {"count": count + 1, "ready": ready})

    def resign(self) -> None:
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or seat is None or self.has_resigned:
            raise CaratsError("you can only resign from a game in play")
        if self.bound_by:
            raise CaratsError("you can resign once the vote that you cast is settled")
        assert referee.signatures is not None
        last, ballots = referee.signatures.last_step(seat), referee.signatures.cast_by(seat)
        self.sign("resign", {"seed": self.seed.secret, "last": last, "ballots": ballots})

    def motion_to_drop(self, seats: Collection[int]) -> Motion:
        assert self.referee.position is not None
        in_play, excused = self.referee.position.state.in_play, self.referee.excusable
        drop = tuple(seat for seat in in_play if seat in seats and seat not in excused)
        return Motion(drop, excused) if drop else KEEP

    def open_motions(self) -> list[tuple[int, Motion]]:
        """The motions on the current step that wait for this seat's ballot, with their rounds."""
        chain, seat = self.referee.chain, self.number
        if chain is None or seat is None or not self.may_vote:
            return []
        return chain.poll(chain.tip).awaits(seat)

    @property
    def may_vote(self) -> bool:
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or self.has_resigned or self.bound_by:
            return False
        assert referee.position and referee.signatures and seat is not None
        not_moved_on = referee.signatures.last_step(seat) <= referee.position.step
        return not_moved_on and seat in referee.position.state.in_play

    def vote(self, motion: Motion) -> None:
        """Second or propose a motion. `KEEP` declines every motion that waits for this seat."""
        chain, waiting = self.referee.chain, self.open_motions()
        if chain is None or not self.may_vote:
            raise CaratsError("you cannot vote now")
        if not motion.has_majority(chain.tip) or self.number not in motion.voters(chain.tip):
            raise CaratsError("only a majority can drop seats, and nobody can drop their own")
        seconded = [round_number for round_number, waits in waiting if waits == motion][:1]
        for round_number in {round_number for round_number, _ in waiting}.difference(seconded):
            self._cast(chain.tip, round_number, KEEP)
        if motion != KEEP:
            fresh = max(chain.poll(chain.tip).rounds, default=-1) + 1
            if not self._cast(chain.tip, seconded[0] if seconded else fresh, motion):
                raise CaratsError("this step has had all the votes that it may")

    def _cast(self, position: Position, round_number: int, motion: Motion) -> bool:
        assert self.referee.signatures and self.number is not None
        cast = self.referee.signatures.cast_by(self.number)
        spent = len(cast) >= limits.QUOTAS["ballot"][0] or round_number >= limits.VOTE_ROUNDS
        if spent or (position.step, round_number) in cast:
            return False
        payload = {"round": round_number, "drop": motion.drop, "excused": motion.excused}
        self.sign("ballot", payload, position)
        return True

    # Signing

    def sign(self, kind: str, payload: object, position: Position | None = None) -> None:
        when = (position.step, position.prev) if position else (0, b"")
        entry = self.signer.sign(self.referee.table, kind, payload, *when)
        if entry.id in self.referee.entries:
            return
        if not self.referee.take(entry):
            raise CaratsError(f"this table takes no more `{kind}` entries from you")
        for foul in self.referee.fouls:
            if foul.entry.author == self.key:
                raise Unsendable(f"this seat would be at fault, so it sends nothing: {foul.reason}")
        self.outbox.append(entry)


class Unsendable(CaratsError):
    """The seat's own referee refused what it signed: a bug, which must not reach the table."""
