"""A foul in words: who, when, what they signed against what they owed, and the entries."""

import json
from typing import NamedTuple

from carats import legal
from carats.client.reports import decoding
from carats.client.reports.words import counted, moment
from carats.errors import CaratsError
from carats.moves import Bid
from carats.protocol import deal, disclosure, payloads, sealing
from carats.protocol.faults import Foul
from carats.protocol.position import Position
from carats.protocol.referee import Referee
from carats.protocol.wire import text
from carats.protocol.wire.encoding import blob, fields
from carats.protocol.wire.entries import Entry
from carats.state import Phase

_LONGEST_PAYLOAD = 160
_ONE_ONLY = "one entry there, and never a second"

_OWED_OUTSIDE_STEPS = {
    "start": "one start, of distinct players and as many as the table's rules allow",
    "resign": "one resignation, with its own seed, its true last step and all its ballots",
    "disclose": "the seed that it committed to when it joined",
    "ballot": "one well-formed ballot a round, for a motion with a majority",
    "challenge": "a challenge only of cards that do not open, with its own seed",
    "complain": "a complaint only of a peek that was answered falsely",
}
_OWED_FOR_CALL = {
    "shuffle": "both decks, locked and sorted, with no card twice",
    "relock": "the cards in use, each under a key of its own",
    "keys": "its keys to the other seats' cards",
    "spare": "its key to the spare card",
    "answer": "the key to its valuation, sealed for the player who paid",
    "commit": "the hash of a sealed choice",
    "show": "the key that opens its valuation",
    "vouch": "the key that it saw when it peeked at a dropped seat",
}
_OWED_FOR_PHASE = {
    Phase.OPTION: "to take the option that the dice gave, or to decline it",
    Phase.LOT: "a peek, insurance, or an unplayed card of its own with a lot that meets it",
    Phase.OPEN_BID: "a bid of 1 to 5 items that it held, unlike the lot",
    Phase.SEALED_BIDS: "a bid of 1 to 5 items that it held, unlike the lot",
    Phase.CLOSE: "to accept one of the bids, or to pay for a sale to the bank",
    Phase.CLAIM: "to shed only gems just received, or to decline",
    Phase.GRIDS: "a grid that ranks each colour in play once",
}


class Proof(NamedTuple):
    name: str
    when: str
    reason: str
    signed: str
    owed: str
    entries: tuple[str, ...]


def proofs(referee: Referee) -> list[Proof]:
    return [_proof(referee, foul) for foul in referee.fouls]


def _proof(referee: Referee, foul: Foul) -> Proof:
    entry = foul.entry
    position = _position_of(referee, entry)
    twins = [other for other in foul.also if _are_twins(entry, other)]
    return Proof(
        referee.name_of(entry.author),
        _when(referee, entry, position),
        foul.reason,
        "; and also ".join(_signed(signed, position) for signed in (entry, *twins)),
        _ONE_ONLY if twins else _owed(referee, entry, position),
        tuple(_cited(referee, cited) for cited in (entry, *foul.also)),
    )


def _are_twins(one: Entry, other: Entry) -> bool:
    same_place = (one.author, one.step) == (other.author, other.step)
    return same_place and (one.kind == other.kind or (one.step > 0 and other.kind != "ballot"))


def _position_of(referee: Referee, entry: Entry) -> Position | None:
    positions = referee.chain.positions if referee.chain else []
    return positions[entry.step - 1] if 0 < entry.step <= len(positions) else None


def _when(referee: Referee, entry: Entry, position: Position | None) -> str:
    if position:
        return f"{moment(position.state)}, at step {entry.step}"
    if entry.step:
        return f"at step {entry.step}, which the game never reached"
    if referee.state is None or entry.kind in ("join", "start"):
        return "in the lobby"
    return f"with a `{entry.kind}`, and play stopped {moment(referee.state)}"


def _cited(referee: Referee, entry: Entry) -> str:
    step = f", step {entry.step}" if entry.step else ""
    return f"{entry.id.hex()} (`{entry.kind}` by {referee.name_of(entry.author)}{step})"


def _signed(entry: Entry, position: Position | None) -> str:
    if meaning := decoding.meaning(entry, position):
        return meaning
    payload = json.dumps(decoding.plain(entry.payload, longest_blob=4))
    cut = "..." if len(payload) > _LONGEST_PAYLOAD else ""
    return f"`{entry.kind}` {text.printable(payload, _LONGEST_PAYLOAD)}{cut}"


def _owed(referee: Referee, entry: Entry, position: Position | None) -> str:
    seat = referee.seating.seat_of(entry.author) if referee.seating else None
    if position is None or seat is None or entry.kind in _OWED_OUTSIDE_STEPS:
        return _OWED_OUTSIDE_STEPS.get(entry.kind, _ONE_ONLY)
    if seat not in position.owing:
        return "nothing in this step"
    if position.call == "toss":
        return f"the link whose hash is its last one, {position.links[seat].hex()[:8]}..."
    if position.call == "reveal":
        return _committed(position, seat, entry)
    if position.call == "move":
        return _legal_move(position, seat)
    usual = _OWED_FOR_CALL.get(position.call, f"an empty `{position.call}`")
    return _from_seed(referee, position, seat, entry) or usual


def _legal_move(position: Position, seat: int) -> str:
    state = position.state
    facts = f"it held {state.holdings[seat]}"
    if state.phase is Phase.OPTION:
        facts = f"the dice gave: {state.turn.option}"
    elif state.phase is Phase.CLAIM:
        facts = f"it received {state.turn.claims[0][1]}, with a size {state.insurance[seat]} card"
    return f"{_OWED_FOR_PHASE[state.phase]}; {facts}"


def _committed(position: Position, seat: int, entry: Entry) -> str:
    """There are few legal choices, so the salt in the reveal finds the one that was sealed."""
    commit = position.commitments[seat]
    unfound = f"the choice that it sealed in step {commit.step}: {_legal_move(position, seat)}"
    try:
        salt = blob(fields(entry.payload, "salt", "choice")[0])
    except CaratsError:
        return unfound
    for move in legal.moves(position.state, seat, ()):
        choice = payloads.write_choice(move)
        sealed = sealing.commitment(entry.table, commit.step, entry.author, salt, choice)
        if sealed == commit.payload["hash"]:
            what = move.items if isinstance(move, Bid) else decoding.grid_words(move)
            return f"what it sealed in step {commit.step}, which was {what}"
    return unfound


def _from_seed(referee: Referee, position: Position, seat: int, entry: Entry) -> str | None:
    """How a well-formed entry of the deal differs from the one that its author's seed gives."""
    seeds = referee.signatures.seeds if referee.signatures else {}
    if position.call not in disclosure.SEEDED_CALLS or seat not in seeds:
        return None
    honest = disclosure.honest_payload(position, seat, seeds[seat][0])
    signed, owed = _values(entry.payload), _values(honest)
    if len(signed) != len(owed) or signed == owed:
        return None
    thing = "locked card" if position.call in ("shuffle", "relock") else "key"
    missing = [value for value in owed if value not in signed]
    if not missing:
        moved = sum(one != other for one, other in zip(signed, owed, strict=True))
        return f"the order that its own seed gives: {counted(moved, thing)} changed places"
    return (
        f"what its own seed gives: it left out {len(missing)} of {counted(len(owed), thing)}, "
        f"such as {missing[0].hex()[:8]}..."
    )


def _values(payload: object) -> list[bytes]:
    if not isinstance(payload, dict):
        return []
    parts = [payload.get(name) for name in (*deal.DECK_NAMES, "keys", "key")]
    flat = [value for part in parts for value in (part if isinstance(part, list) else [part])]
    return [value for value in flat if isinstance(value, bytes)]
