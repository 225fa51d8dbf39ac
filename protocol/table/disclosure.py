"""Checking a seat's part in the deal against the seed that it has given up."""

from carats.messages import Message
from carats.protocol.crypto import deal
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.faults import Fouled
from carats.protocol.table.lobby import Guest
from carats.protocol.table.position import Call, Position
from carats.protocol.wire.encoding import blob
from carats.protocol.wire.entries import Entry

SEEDED_CALLS = (Call.SHUFFLE, Call.RELOCK, Call.KEYS, Call.SPARE)


def read_seed(guest: Guest, entry: Entry, secret: object) -> Seed:
    seed = Seed(blob(secret), entry.table, entry.author)
    if seed.commitment != guest.commitment or seed.links[0] != guest.anchor:
        raise Fouled(entry, Message("its seed is not the one that it joined with"), guest.join)
    return seed


def honest_payload(position: Position, seat: int, seed: Seed) -> object:
    """What the seed dictates for a step of `SEEDED_CALLS`."""
    match position.call:
        case Call.SHUFFLE:
            return deal.shuffle(seed, position.decks)
        case Call.RELOCK:
            return deal.relock(seed, position.decks, position.layout)
        case Call.KEYS:
            return deal.hand_out(seed, seat, position.layout)
    return {"key": deal.key_to(seed, position.layout.spare(position.state.round))}


def check_entry(position: Position, seat: int, seed: Seed, entry: Entry, proof: Entry) -> None:
    """The entry is redone from its own inputs, so another seat's cheating never shows here."""
    if entry.payload != honest_payload(position, seat, seed):
        reason = Message("its `{kind}` in the deal is not what its seed gives", kind=entry.kind)
        raise Fouled(entry, reason, proof)
