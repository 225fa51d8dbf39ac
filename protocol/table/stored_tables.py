"""What only a table opened by release 1.0 or 1.1 needs.

Nobody takes a new seat at such a table, but its log must audit as it always did, and its players
can finish their game. A reader of today's protocol can pass over this module. A stored table
differs in these ways:

- Its clock and level of help are in a `customs` entry, which the `Lobby` reads, and not in `open`.
- Its seats may have dealt without proofs, and a seat that meant to prove said so in `can`.
- A proof of a shuffle may be the cut-and-choose proof of release 1.1, which is checked here.
- Cards that were dealt without proofs may fail to open. Their owner then signs `challenge`.
- One card may have been dealt to two hands. Its second holder then shows it in an `offer`.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, NoReturn

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from carats.items import NOTHING
from carats.messages import Message
from carats.protocol.crypto import curve, deal
from carats.protocol.crypto.curve import Point
from carats.protocol.crypto.seed import Seed
from carats.protocol.crypto.shuffle_proof import Claim
from carats.protocol.crypto.work import Work
from carats.protocol.table.entry_index import EntryIndex
from carats.protocol.table.faults import Fouled, Spoiled
from carats.protocol.table.position import Call, Position
from carats.protocol.wire.encoding import array, blob, digest, fields, labelled
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.state import Phase

_ROUNDS = 64
_MOST_FEATURES = 64


def is_challenge(position: Position, entry: Entry) -> bool:
    """Whether an entry is a `challenge` in the one step in which a stored table allows it."""
    is_first_toss = position.call is Call.TOSS and not position.dealt
    return entry.kind == "challenge" and is_first_toss and position.seating.opening.is_stored


def evidence_of_misdeal(
    position: Position, seat: int, seed: Seed, cards: Sequence[int] | None
) -> tuple[str, object] | None:
    """Return the kind and payload by which a seat with these cards can show a misdeal, if any."""
    if cards is None:
        return ("challenge", {"seed": seed.secret}) if position.call is Call.TOSS else None
    if position.call is Call.MOVE and position.state.phase is Phase.LOT:
        seen = {(place.deck, face): place for place, face in position.faces.items()}
        for slot, card in enumerate(cards[1:]):
            own = deal.card_of(seat, slot)
            if seen.get((own.deck, card), own) != own:
                # The referee sees the second card before the lot, so the empty lot is no foul.
                shown = [[slot, deal.key_to(seed, own)]]
                return "offer", {"cards": shown, "show": False, "lot": NOTHING}
    return None


def hear_challenge(
    position: Position,
    seat: int,
    entry: Entry,
    index: EntryIndex,
    audit_seed: Callable[[int, Seed, Entry], None],
) -> NoReturn:
    """Raise `Spoiled` if the challenger's seed shows that its cards do not open, or `Fouled`."""
    try:
        [secret] = fields(entry.payload, "seed")
        seed = position.seating.guests[seat].read_seed(entry, secret)
    except Malformed as error:
        raise Fouled.for_bad(entry, error.message) from None
    audit_seed(seat, seed, entry)
    if position.own_cards(seat, seed):
        raise Fouled(entry, Message("challenged a deal in which its cards open"))
    index.seeds.setdefault(seat, (seed, entry))
    name = position.state.names[seat]
    raise Spoiled(Message("the cards dealt to {name} do not open", name=name))


def absent_from_keys(
    tip: Position, entries: Collection[Entry], unproven: Iterable[int]
) -> list[int]:
    """Return the seats that an audit lists when a stored table stops at `keys`.

    They are the unproven seats that had announced proofs or, with none, those that owe their keys.
    Once updated players have gone on with the deal, it waits for the proofs of every seat.
    """
    keys = tip.seating.keys
    proofs = (entry.payload for entry in entries if entry.kind == "proof")
    if any(isinstance(payload, dict) and "appendices" in payload for payload in proofs):
        provers = set(keys)
    else:
        provers = {entry.author for entry in entries if _announces_proofs(entry)}
    signed = {entry.author for entry in entries if entry.prev == tip.prev}
    lacking = [seat for seat in unproven if keys[seat] in provers]
    return lacking or [seat for seat in tip.owing if keys[seat] not in signed]


def _announces_proofs(entry: Entry) -> bool:
    with suppress(Malformed):
        if entry.kind == "can" and not entry.step:
            return "proofs" in array(fields(entry.payload, "features")[0], 0, _MOST_FEATURES)
    return False


class CutAndChooseProof(NamedTuple):
    """Release 1.1's proof of a shuffle, as docs/protocol.md describes it under "Stored tables"."""

    markers: list[Point]  # One for each deck.
    commitment: bytes
    answers: list[list[int]]  # By round, then by deck.

    @staticmethod
    def read(value: object, claim: Claim) -> "CutAndChooseProof":
        markers, commitment, rounds = fields(value, "markers", "commitment", "answers")
        decks = len(claim.before)
        answers = [list(map(curve.read_scalar, array(r, decks))) for r in array(rounds, _ROUNDS)]
        return CutAndChooseProof(list(map(Point, array(markers, decks))), blob(commitment), answers)

    def check(self, claim: Claim) -> Work[bool]:
        """Make each round's shadow again, from the deck that its bit of the challenge names."""
        [bits] = yield [partial(self._challenge_bits, claim.entry)]
        old = [(curve.BASE, *deck) for deck in claim.before]
        new = [(marker, *deck) for marker, deck in zip(self.markers, claim.after, strict=True)]
        rounds = zip(bits, self.answers, strict=True)
        shadows = yield [partial(_masked_digest, new if bit else old, each) for bit, each in rounds]
        return digest("shadows", shadows) == self.commitment

    def _challenge_bits(self, shuffle: Entry) -> list[int]:
        context = (shuffle.table, shuffle.author, shuffle.id, [each.x for each in self.markers])
        slow_hash = Scrypt(labelled("challenge", *context), _ROUNDS // 8, n=4096, r=8, p=1)
        return [int(bit) for byte in slow_hash.derive(self.commitment) for bit in f"{byte:08b}"]


def _masked_digest(decks: Sequence[Sequence[Point]], scalars: list[int]) -> bytes:
    masked = map(curve.multiply, scalars, decks)
    return digest("shadow", *([head, *sorted(cards)] for head, *cards in masked))
