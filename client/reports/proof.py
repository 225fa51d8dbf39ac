"""A foul in words: who, when, what they signed against what they owed, and the entries."""

import json
from typing import NamedTuple

from carats.client.reports import decoding
from carats.client.reports.words import counted, moment
from carats.moves import Bid, Move
from carats.protocol.audit import Report
from carats.protocol.evidence import Deviation, Evidence
from carats.protocol.position import Call, Position
from carats.protocol.referee import Referee
from carats.protocol.wire import text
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
    Call.SHUFFLE: "both decks, locked and sorted, with no card twice",
    Call.RELOCK: "the cards in use, each under a key of its own",
    Call.KEYS: "its keys to the other seats' cards",
    Call.SPARE: "its key to the spare card",
    Call.ANSWER: "the key to its valuation, sealed for the player who paid",
    Call.COMMIT: "the hash of a sealed choice",
    Call.SHOW: "the key that opens its valuation",
    Call.VOUCH: "the key that it saw when it peeked at a dropped seat",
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


def proofs(report: Report) -> list[Proof]:
    return [_proof(report.referee, evidence) for evidence in report.evidence]


def _proof(referee: Referee, evidence: Evidence) -> Proof:
    foul, position, entry = evidence.foul, evidence.position, evidence.foul.entry
    return Proof(
        referee.name_of(entry.author),
        _when(referee, entry, position),
        foul.reason,
        "; and also ".join(_signed(signed, position) for signed in (entry, *evidence.twins)),
        _ONE_ONLY if evidence.twins else _owed(evidence),
        tuple(_cited(referee, cited) for cited in (entry, *foul.also)),
    )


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


def _owed(evidence: Evidence) -> str:
    entry, position, seat = evidence.foul.entry, evidence.position, evidence.seat
    if position is None or seat is None or entry.kind in _OWED_OUTSIDE_STEPS:
        return _OWED_OUTSIDE_STEPS.get(entry.kind, _ONE_ONLY)
    if seat not in position.owing:
        return "nothing in this step"
    if position.call is Call.TOSS:
        return f"the link whose hash is its last one, {position.links[seat].hex()[:8]}..."
    if position.call is Call.REVEAL:
        return _committed(position, seat, evidence.sealed)
    if position.call is Call.MOVE:
        return _legal_move(position, seat)
    if evidence.deviation:
        return _from_seed(position, evidence.deviation)
    return _OWED_FOR_CALL.get(position.call, f"an empty `{position.call}`")


def _legal_move(position: Position, seat: int) -> str:
    state = position.state
    facts = f"it held {state.holdings[seat]}"
    if state.phase is Phase.OPTION:
        facts = f"the dice gave: {state.turn.option}"
    elif state.phase is Phase.CLAIM:
        facts = f"it received {state.turn.claims[0][1]}, with a size {state.insurance[seat]} card"
    return f"{_OWED_FOR_PHASE[state.phase]}; {facts}"


def _committed(position: Position, seat: int, sealed: Move | None) -> str:
    step = position.commitments[seat].step
    if sealed is None:
        return f"the choice that it sealed in step {step}: {_legal_move(position, seat)}"
    what = sealed.items if isinstance(sealed, Bid) else decoding.grid_words(sealed)
    return f"what it sealed in step {step}, which was {what}"


def _from_seed(position: Position, deviation: Deviation) -> str:
    total, missing, moved = deviation
    thing = "locked card" if position.call in (Call.SHUFFLE, Call.RELOCK) else "key"
    if not missing:
        return f"the order that its own seed gives: {counted(moved, thing)} changed places"
    return (
        f"what its own seed gives: it left out {len(missing)} of {counted(total, thing)}, "
        f"such as {missing[0].hex()[:8]}..."
    )
