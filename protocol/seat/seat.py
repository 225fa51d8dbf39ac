"""A seat's cards and moves: every entry of a step, whether it needs a decision or not."""

from carats.errors import IllegalMove
from carats.items import NOTHING, Colour
from carats.messages import Message
from carats.moves import Move, Offer, Peek
from carats.protocol.crypto import curve, deal, sealing
from carats.protocol.crypto.seed import derive
from carats.protocol.seat.prover import Prover
from carats.protocol.seat.signatory import Secrets
from carats.protocol.table import disclosure, features, judging, payloads
from carats.protocol.table.position import Call, PeekRecord, Position
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.state import Phase
from carats.view import View


class Seat(Prover):
    announces = features.ALL

    def __init__(self, own: Secrets, referee: Referee) -> None:
        super().__init__(own, referee)
        self._signing_secret = own.signing
        self._cards: list[int] | None = None
        self._peeked: dict[bytes, tuple[int, int] | None] = {}

    # What the seat knows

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
        return position is not None and position.call.needs_decision

    def _owed(self) -> Position | None:
        """The position in which this seat may sign now, if any."""
        referee, seat = self.referee, self.number
        if referee.status not in (Status.DEALING, Status.PLAYING) or seat not in referee.awaited:
            return None
        position = referee.position
        assert position and seat is not None
        if self.has_resigned or referee.index.last_step(seat) >= position.step:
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
        duties = (
            self._reconsider,
            self._withdraw,
            self._answer_polls,
            self._post_proof,
            self._take_step,
            self._disclose,
        )
        while any(duty() for duty in duties):
            pass

    def _reconsider(self) -> bool:
        """A person who got ready before the customs came is asked again."""
        lobby = self.referee.lobby
        guest = lobby.guest(self.key) if self.key in lobby.ready_before_customs else None
        if guest is None or guest.bot:
            return False
        self.set_ready(False)
        return True

    def _take_step(self) -> bool:
        position, seat = self._owed(), self.number
        if position is None or seat is None or self._awaits_proofs:
            return False
        if position.call is Call.KEYS:
            self._note_verified()
        false_peeks = [p for p in self._own_peeks(position) if self._open(position, p) is None]
        if false_peeks:
            secret = self._peek_secret(false_peeks[0].request.step)
            self.sign("complain", {"secret": secret}, position)
        elif position.call is Call.TOSS and self._own_cards(position, seat) is None:
            self.sign("challenge", {"seed": self.seed.secret}, position)
        elif position.state.phase is Phase.LOT and (twin := self._twin_card(position, seat)):
            # Showing the card proves the deal spoiled. The referee sees that before it looks at
            # the lot, so the empty lot is no foul.
            self.sign("offer", {"cards": [twin], "show": False, "lot": NOTHING}, position)
        elif self.must_decide or (position.call is Call.CONFIRM and not self._is_ready()):
            return False
        else:
            self.sign(position.call.value, self._payload(position, seat), position)
        return True

    def _twin_card(self, position: Position, seat: int) -> list[object] | None:
        """The slot and key of a card in hand that the table has seen in another hand."""
        for slot, card in enumerate((self._own_cards(position, seat) or [])[1:]):
            own = deal.card_of(seat, slot)
            seen_at = [
                p for p, face in position.faces.items() if (p.deck, face) == (own.deck, card)
            ]
            if seen_at and seen_at != [own]:
                return [slot, deal.key_to(self.seed, own)]
        return None

    def _is_ready(self) -> bool:
        return self.referee.lobby.is_ready(self.key)

    def _payload(self, position: Position, seat: int) -> object:
        if position.call in disclosure.SEEDED_CALLS:
            return disclosure.honest_payload(position, seat, self.seed)
        valuation_key = deal.key_to(self.seed, deal.valuation_of(seat))
        match position.call:
            case Call.TOSS:
                return {"link": self.seed.links[position.tosses + 1]}
            case Call.ANSWER:
                peek = position.peeks[-1]
                return {"envelope": sealing.seal(valuation_key, peek.key, peek.request.id)}
            case Call.REVEAL:
                return self._reveal(position.commitments[seat])
            case Call.SHOW:
                return {"key": valuation_key}
            case Call.VOUCH:
                seen = (self._open(position, peek) for peek in position.vouching(seat))
                return {"keys": [curve.write_scalar(opened[0]) for opened in seen if opened]}
        return {}

    def _reveal(self, commit: Entry) -> object:
        """The choice is found again among the legal ones, so no crash can lose it."""
        view, salt = self.view(), self.seed.salt(commit.step)
        assert view is not None
        move = payloads.committed_move(commit, salt, view.legal_moves)
        assert move is not None
        return {"salt": salt, "choice": payloads.write_choice(move)}

    def _disclose(self) -> bool:
        referee = self.referee
        if not referee.wants_seeds or referee.fouls or self.number is None or self.bound_by:
            return False
        if self.number in referee.seeds:
            return False
        self.sign("disclose", {"seed": self.seed.secret})
        return True

    # Decisions

    def play(self, move: Move) -> None:
        position, view = self._owed(), self.view()
        if position is None or view is None or not self.must_decide:
            raise IllegalMove(Message("it is not your move"))
        view.check(move)
        if position.call is Call.COMMIT:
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
        if not self.announces <= self.referee.lobby.features_of(self.key):
            self.sign("can", features.write(self.announces))

    def set_ready(self, ready: bool) -> None:
        count, mark = self.referee.lobby.mark(self.key)
        if mark != ready:
            self.sign("ready", {"count": count + 1, "ready": ready})
