"""One player's place at a table: its secrets, and every entry that it signs.

A seat signs in two ways. Its player's decisions come through `play`, `vote` and `resign`. All else
is routine, which `act` signs as soon as it is due, and which never gives up a secret before the
rules call for it. Proofs take too long for `act`, so `jobs` hands them out to be run elsewhere.

Each entry is left in `outbox`, already taken by the seat's own referee. The caller must save what
the referee holds before it sends any of them.
"""

import secrets
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from carats.errors import CaratsError, IllegalMove
from carats.items import Colour
from carats.messages import Message
from carats.moves import Move, Offer, Peek
from carats.protocol.crypto import curve, deal, sealing
from carats.protocol.crypto.seed import Seed, derive
from carats.protocol.crypto.work import Job, Work
from carats.protocol.table import steps, stored_tables, votes
from carats.protocol.table.position import Call, PeekRecord, Position
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.votes import KEEP, Motion, Poll
from carats.protocol.wire import limits
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed
from carats.view import View


class Unsendable(CaratsError):
    """The seat's own referee refused what it signed: a bug, which must not reach the table."""


class Secrets(NamedTuple):
    signing: bytes  # Never disclosed.
    seed: bytes

    @staticmethod
    def fresh() -> "Secrets":
        return Secrets(secrets.token_bytes(32), secrets.token_bytes(32))


class Seat:
    """Signs one player's entries at one table."""

    def __init__(self, own: Secrets, referee: Referee) -> None:
        self.referee = referee
        self.signer = Signer(own.signing)
        self.key = self.signer.key
        self.seed = Seed(own.seed, referee.table, self.key)
        self.outbox: list[Entry] = []
        self._signing_secret = own.signing
        self._cards: list[int] | None = None
        self._peeked: dict[bytes, tuple[int, int] | None] = {}  # By the id of the answer.
        self._proofs_to_post: list[Entry] = []

    @property
    def number(self) -> int | None:
        """This seat's number. None before the start, and for a guest whom the start left out."""
        return self.referee.seat_of(self.key)

    def sign(self, kind: str, payload: object, position: Position | None = None) -> None:
        """Sign an entry for the step of `position`, or outside the steps, unless it is known."""
        when = (position.step, position.prev) if position else (0, b"")
        self._post_entry(self.signer.sign(self.referee.table, kind, payload, *when))

    def _post_entry(self, entry: Entry) -> None:
        if entry.id in self.referee.entries:
            return
        if self.referee.quota.refusal(entry) or not self.referee.take(entry):
            reason = Message("this table takes no more `{kind}` entries from you", kind=entry.kind)
            raise CaratsError(reason)
        for fouled, why, _ in self.referee.fouls:
            if fouled.author == self.key:
                reason = Message("this seat would be at fault, so it sends nothing: {why}", why=why)
                raise Unsendable(reason)
        self.outbox.append(entry)

    # What the seat knows

    def view(self) -> View | None:
        """Return the game with this seat's own secrets, or None until the deal is over."""
        position, seat = self.referee.position, self.number
        if position is None or seat is None or not position.dealt:
            return None
        if (cards := self._own_cards(position, seat)) is None:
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
        is_due = position is not None and position.call.needs_decision
        return is_due and not self._evidence_of_misdeal()

    def _owed(self) -> Position | None:
        """Return the position in which this seat may sign now, if any."""
        referee, seat = self.referee, self.number
        is_running = referee.status in (Status.DEALING, Status.PLAYING)
        if seat is None or not is_running or seat not in referee.awaited:
            return None
        position = referee.started.position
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
        """Return the card key and valuation that answered a peek, or None if they are false."""
        assert peek.answer is not None
        if peek.answer.id not in self._peeked:
            try:
                key = steps.peeked_key(peek, self._peek_secret(peek.request.step))
                valuation = position.open(deal.valuation_of(peek.target), key)
                self._peeked[peek.answer.id] = key, valuation
            except Malformed:
                self._peeked[peek.answer.id] = None
        return self._peeked[peek.answer.id]

    # Entries that need no decision

    def act(self) -> None:
        """Sign all that is due and needs no decision."""
        duties = (self._answer_polls, self._post_proof, self._take_step, self._disclose)
        while any(duty() for duty in duties):
            pass

    def _take_step(self) -> bool:
        """Sign this step's entry if it needs no decision, and return whether one was signed."""
        position, seat = self._owed(), self.number
        if position is None or seat is None or self.referee.awaits_proofs:
            return False
        is_ready = self.referee.lobby.is_ready(self.key)
        false_peeks = [p for p in self._own_peeks(position) if self._open(position, p) is None]
        if false_peeks:
            secret = self._peek_secret(false_peeks[0].request.step)
            self.sign("complain", {"secret": secret}, position)
        elif position.call is Call.TOSS and self._own_cards(position, seat) is None:
            return False  # Signing the first toss would accept cards that do not open.
        elif position.call.needs_decision or (position.call is Call.CONFIRM and not is_ready):
            return False
        else:
            self.sign(position.call.value, self._automatic_payload(position, seat), position)
        return True

    def _automatic_payload(self, position: Position, seat: int) -> object:
        if position.call.is_seeded:
            return position.honest_payload(seat, self.seed)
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
        """Return the payload that opens a commitment. Finding the choice again survives a crash."""
        view, salt = self.view(), self.seed.salt(commit.step)
        assert view is not None
        move = steps.committed_move(commit, salt, view.legal_moves)
        assert move is not None
        return {"salt": salt, "choice": steps.write_choice(move)}

    def _disclose(self) -> bool:
        """Give up the seed once this seat has seen the game through to its end.

        A dropped seat keeps it, since a majority could have made that end up to learn its card.
        """
        referee, seat = self.referee, self.number
        if seat is None or not (finished := referee.started.chain.finished):
            return False
        if seat in referee.seeds or self.bound_by or seat in finished[-1].dropped:
            return False
        if any(foul.entry.author == self.key for foul in referee.fouls):
            return False
        self.sign("disclose", {"seed": self.seed.secret})
        return True

    # Proofs of the deal

    def jobs(self) -> list[Job]:
        """Return the jobs that make this seat's proof and check others'. Call `act` after each."""
        return [*filter(None, [self._proof_to_make()]), *self.referee.proof_checks()]

    def _proof_to_make(self) -> Job | None:
        """Return the job that makes this seat's next proof, if one is due.

        It is due even after another seat has left, since the audit lists the unproven as absent.
        """
        referee, seat = self.referee, self.number
        if seat is None or self._proofs_to_post or not referee.keys_are_owed:
            return None
        if self.key in referee.lobby.gone or referee.fouls:
            return None
        if (about := referee.started.proofs.due_from(seat)) is None:
            return None
        return Job(self.key + about.encode(), partial(self._make_proof, seat, about))

    def _make_proof(self, seat: int, about: Call) -> Work[None]:
        proofs, sign = self.referee.started.proofs, partial(self.signer.sign, self.referee.table)
        self._proofs_to_post = yield from proofs.prove(seat, about, self.seed, sign)

    def _post_proof(self) -> bool:
        if not self._proofs_to_post:
            return False
        self._post_entry(entry := self._proofs_to_post.pop(0))
        self.referee.started.proofs.trust(entry)
        return True

    @property
    def may_expose_deal(self) -> bool:
        """Whether a deal without proofs has gone wrong, and this seat's seed may show who did it.

        That can only happen at a table of `stored_tables`, and the seed is the player's to give.
        """
        referee, seat = self.referee, self.number
        if seat is None or not referee.started.seating.opening.is_stored:
            return False
        if self._evidence_of_misdeal():
            return True
        is_asked = referee.status is Status.DISCLOSING and seat in referee.awaited
        return is_asked and bool(referee.spoiled) and not referee.proof_checks()

    def expose_deal(self) -> None:
        """Show this seat's cards, as far as the table needs them to check the deal."""
        if self.may_expose_deal:
            kind, payload = self._evidence_of_misdeal() or ("disclose", {"seed": self.seed.secret})
            self.sign(kind, payload, self._owed())

    def _evidence_of_misdeal(self) -> tuple[str, object] | None:
        position, seat = self._owed(), self.number
        if position is None or seat is None or not position.seating.opening.is_stored:
            return None
        cards = self._own_cards(position, seat) if position.step > position.layout.keys_step else []
        return stored_tables.evidence_of_misdeal(position, seat, self.seed, cards)

    # Decisions

    def play(self, move: Move) -> None:
        position, view = self._owed(), self.view()
        if position is None or view is None or not self.must_decide:
            raise IllegalMove(Message("it is not your move"))
        view.check(move)
        if position.call is Call.COMMIT:
            salt, choice = self.seed.salt(position.step), steps.write_choice(move)
            sealed = sealing.commitment(position.table, position.step, self.key, salt, choice)
            self.sign("commit", {"hash": sealed}, position)
        elif isinstance(move, Offer):
            self.sign("offer", self._offer_payload(view, move), position)
        elif isinstance(move, Peek):
            key = sealing.peek_key(self._peek_secret(position.step))
            self.sign("peek", {"seat": move.seat, "key": key}, position)
        else:
            self.sign(*steps.write_plain(move), position)

    def _offer_payload(self, view: View, move: Offer) -> object:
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

    def state_ownership(self, bot: Signer) -> None:
        """Tell the table that this seat's machine runs a bot, and so knows its card."""
        signature = bot.signature("owner", self.referee.table + self.key)
        self.sign("runs", {"bot": bot.key, "signature": signature})

    def set_ready(self, ready: bool) -> None:
        count, mark = self.referee.lobby.mark(self.key)
        if mark != ready:
            self.sign("ready", {"count": count + 1, "ready": ready})

    # Resigning, and voting on absent seats

    @property
    def has_resigned(self) -> bool:
        return self.number in self.referee.resigned

    @property
    def bound_by(self) -> Poll | None:
        """The vote that holds this seat in its step: it has cast a drop that is still undecided."""
        seat = self.number
        if seat is None or seat in self.referee.started.position.dropped:
            return None
        return next((poll for poll in self.referee.polls if poll.binds(seat)), None)

    def resign(self) -> None:
        """Leave the game and give up the seed. Only the player's own choice may lead here."""
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or seat is None or self.has_resigned:
            raise CaratsError(Message("you can only resign from a game in play"))
        if self.bound_by:
            raise CaratsError(Message("you can resign once the vote that you cast is settled"))
        last, ballots = referee.index.last_step(seat), referee.index.cast_by(seat)
        if referee.index.last[seat].kind == "done":
            last = limits.LAST_STEP  # Or it could close a step of a longer game that cheats invent.
        self.sign("resign", {"seed": self.seed.secret, "last": last, "ballots": ballots})

    def motion_to_drop(self, seats: Collection[int]) -> Motion:
        in_play, excused = self.referee.in_play, self.referee.excusable
        drop = tuple(seat for seat in in_play if seat in seats and seat not in excused)
        return Motion(drop, excused) if drop else KEEP

    def open_motions(self) -> list[tuple[int, Motion]]:
        """Return the current step's motions that wait for this seat's ballot, with their rounds."""
        if (seat := self.number) is None or not self.may_vote:
            return []
        poll = self.referee.poll
        return [waiting for waiting in poll.awaits(seat) if poll.excuses_hold(*waiting)]

    @property
    def may_vote(self) -> bool:
        referee, seat = self.referee, self.number
        if referee.status is not Status.PLAYING or self.has_resigned or self.bound_by:
            return False
        tip = referee.started.position
        return (
            seat is not None
            and not referee.poll.passed()
            and seat in tip.state.in_play
            and referee.index.last_step(seat) <= tip.step
            # A hidden ballot may have dropped this very seat, which must not then drop others.
            and not any(p.hides_a_ballot() for p in referee.polls if p.position.step < tip.step)
        )

    def why_not_vote(self, motion: Motion) -> Message | None:
        if (seat := self.number) is None or not self.may_vote:
            return Message("you cannot vote now")
        if motion != KEEP and (
            self.referee.index.motions[seat] >= limits.MOTIONS
            or self.referee.poll.round_for(seat, motion) is None
        ):
            return Message("this seat has cast all the votes that it may")
        return votes.fault_in(self.referee.started.position, seat, motion)

    def vote(self, motion: Motion) -> None:
        """Second or propose a motion, and decline any other. `KEEP` declines them all."""
        if reason := self.why_not_vote(motion):
            raise CaratsError(reason)
        poll, seat = self.referee.poll, self.number
        assert seat is not None
        if motion != KEEP:
            self._cast_ballot(seat, poll.position, poll.round_for(seat, motion) or 0, motion)
        for round_number, _ in self.referee.started.chain.poll(poll.position).awaits(seat):
            self._cast_ballot(seat, poll.position, round_number, KEEP)

    def _cast_ballot(self, seat: int, at: Position, round_number: int, motion: Motion) -> bool:
        has_cast = self.referee.index.has_cast(seat, at.step, round_number)
        if has_cast or votes.fault_in(at, seat, motion):
            return False
        payload = {"round": round_number, "drop": motion.drop, "excused": motion.excused}
        self.sign("ballot", payload, at)
        return True

    def _answer_polls(self) -> bool:
        """Vote `KEEP` in steps that this seat has moved past, to free those who voted there."""
        position, seat = self.referee.position, self.number
        if position is None or seat is None or self.has_resigned or self.referee.fouls:
            return False
        bound = self.bound_by
        # A bound seat stays in its step, and so answers for no later one.
        last = bound.position.step if bound else position.step - (not self.referee.wants_seeds)
        return any(
            self._cast_ballot(seat, poll.position, round_number, KEEP)
            for poll in self.referee.polls
            if poll.position.step <= last
            for round_number, _ in poll.awaits(seat)
        )
