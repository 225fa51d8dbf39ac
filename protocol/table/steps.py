"""One step of a game: which entries it allows, and which position they lead to.

`judge` reads one seat's entry, and returns what it contributes to the step. Once every entry that
is owed has been judged, `advance` applies the contributions. Both are pure functions, and `chain`
decides when to call them. A seat writes its moves with the `write_` functions here.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, assert_never

from carats import legal, turn
from carats.errors import IllegalMove
from carats.extensions import ratings
from carats.items import COLOURS, GEMS, Items
from carats.messages import Message
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    Rate,
    SellToBank,
    TakeOption,
)
from carats.protocol.crypto import curve, deal, sealing, toss
from carats.protocol.crypto.deal import Place
from carats.protocol.crypto.sealing import commitment
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.faults import Fouled, Spoiled
from carats.protocol.table.position import Call, PeekRecord, Position
from carats.protocol.wire.encoding import array, blob, fields, flag, number
from carats.protocol.wire.entries import Entry
from carats.protocol.wire.errors import Malformed
from carats.rules import HAND_SIZE
from carats.state import Phase

# Moves as entry kinds and payloads, in both directions

# Wide enough that an illegal count gets the rules' reason, not the parser's.
_ANY_COUNT = 255


def read_items(value: object) -> Items:
    return Items._make(number(count, _ANY_COUNT) for count in array(value, len(COLOURS)))


def read_seat(value: object) -> int:
    return number(value, len(GEMS) - 1)


# The moves that need no key: kind, class, and a reader for each field.
_PLAIN: dict[str, tuple[type[Move], dict[str, Callable[[object], Any]]]] = {
    "option": (TakeOption, {}),
    "decline": (Decline, {}),
    "insure": (Insure, {"size": lambda size: number(size, _ANY_COUNT)}),
    "bid": (Bid, {"items": read_items}),
    "accept": (Accept, {"seat": read_seat}),
    "bank": (SellToBank, {}),
    "claim": (Claim, {"gems": read_items}),
}
MOVE_KINDS = (*_PLAIN, "peek", "offer")


def read_plain(kind: str, payload: object) -> Move:
    """Return the move in an entry whose kind needs no card key."""
    move_type, readers = _PLAIN[kind]
    values = fields(payload, *readers)
    return move_type(*(read(value) for read, value in zip(readers.values(), values, strict=True)))


def write_plain(move: Move) -> tuple[str, dict[str, object]]:
    """Return the entry kind and payload of a move that needs no card key."""
    assert not isinstance(move, Peek | Offer | Rate)
    kind = next(kind for kind, (move_type, _) in _PLAIN.items() if type(move) is move_type)
    return kind, {name: getattr(move, name) for name in _PLAIN[kind][1]}


def read_choice(phase: Phase, value: object) -> Bid | Rate:
    """Return the sealed bid or grid that a `reveal` entry opens."""
    if phase is Phase.SEALED_BIDS:
        return Bid(read_items(value))
    return Rate(tuple(GEMS[read_seat(colour)] for colour in array(value, 0, len(GEMS))))


def write_choice(move: Move) -> list[int]:
    """Return a sealed bid or grid as the numbers that are committed to."""
    if not isinstance(move, Bid | Rate):
        raise Malformed(Message("only bids and grids are sealed"))
    return list(map(int, move.items if isinstance(move, Bid) else move.grid))


def committed_move(commit: Entry, salt: bytes, moves: Iterable[Move]) -> Move | None:
    """Return the one of these moves that a `commit` sealed, by trying each with the salt."""
    sealed_by = (commit.table, commit.step, commit.author, salt)
    found = (m for m in moves if commitment(*sealed_by, write_choice(m)) == commit.payload["hash"])
    return next(found, None)


# Judging one entry


class CardKeys(NamedTuple):
    keys: Mapping[deal.Place, int]


class ShownCards(NamedTuple):
    faces: Mapping[deal.Place, int]


# What one sound entry adds to its step: `judge` makes it, and `advance` applies it.
Contribution = (
    Position  # In a step that only one seat can owe, the position after its entry.
    | CardKeys  # `keys` and `spare`.
    | bytes  # The link of a `toss`.
    | Entry  # A `commit`, which is kept until its `reveal`.
    | Bid  # `reveal`, as is `Rate`.
    | Rate
    | ShownCards  # `show` and `vouch`.
    | None  # `confirm` and `done`, which say only that their author has come so far.
)
Contributions = Mapping[int, Contribution]  # By seat.
# The seats that go out of play in a step: each with its seed if it resigned, or None if dropped.
Leavers = Mapping[int, Seed | None]


def judge(position: Position, seat: int, entry: Entry) -> Contribution:
    """Check a seat's entry against a position, and return what it contributes to the step.

    Raises `Fouled`, or `Spoiled` if the entry shows a card that the table has already seen.
    """
    kind, call = entry.kind, position.call
    try:
        if seat not in position.owing:
            reason = Message("signed `{kind}` in a step in which it owed nothing", kind=kind)
            raise Fouled(entry, reason)
        if kind == "complain":
            raise _settle_complaint(position, seat, entry)
        if kind not in (MOVE_KINDS if call is Call.MOVE else (call,)):
            reason = Message("signed `{kind}` where it owed `{call}`", kind=kind, call=call)
            raise Fouled(entry, reason)
        return _read_step_entry(position, seat, entry)
    except Malformed as error:
        raise Fouled.for_bad(entry, error.message) from None
    except IllegalMove as error:
        reason = Message("an illegal `{kind}`: {why}", kind=kind, why=error.message)
        raise Fouled(entry, reason) from None


def _read_step_entry(position: Position, seat: int, entry: Entry) -> Contribution:
    layout = position.layout
    match position.call:
        case Call.CONFIRM | Call.DONE | Call.OVER:
            fields(entry.payload)
            return None
        case Call.SHUFFLE:
            decks = deal.read_decks(entry.payload, layout.sizes, shuffled=True)
            return position._replace(decks=decks)
        case Call.RELOCK:
            decks = deal.read_decks(entry.payload, layout.in_use, shuffled=False)
            return position._replace(decks=decks)
        case Call.KEYS:
            return CardKeys(_read_card_keys(layout.handed_out_by(seat), entry))
        case Call.TOSS:
            return _read_toss_link(position, seat, entry)
        case Call.SPARE:
            return CardKeys(_read_card_key(layout.spare(position.state.round), entry))
        case Call.MOVE:
            return _read_move_entry(position, seat, entry)
        case Call.ANSWER:
            blob(fields(entry.payload, "envelope")[0], sealing.ENVELOPE_BYTES)
            peeks = (*position.peeks[:-1], position.peeks[-1]._replace(answer=entry))
            return position._replace(peeks=peeks, state=turn.answer_peek(position.state))
        case Call.COMMIT:
            blob(*fields(entry.payload, "hash"))
            return entry
        case Call.REVEAL:
            return _read_reveal(position, seat, entry)
        case Call.SHOW:
            return _open_cards(position, _read_card_key(deal.valuation_of(seat), entry))
        case Call.VOUCH:
            places = [deal.valuation_of(peek.target) for peek in position.vouching(seat)]
            return _open_cards(position, _read_card_keys(places, entry))
    assert_never(position.call)


def _read_card_key(place: Place, entry: Entry) -> dict[Place, int]:
    return {place: curve.read_scalar(*fields(entry.payload, "key"))}


def _read_card_keys(places: list[Place], entry: Entry) -> dict[Place, int]:
    [keys] = fields(entry.payload, "keys")
    return dict(zip(places, map(curve.read_scalar, array(keys, len(places))), strict=True))


def _open_cards(position: Position, keys: dict[Place, int]) -> ShownCards:
    return ShownCards({place: position.open(place, key) for place, key in keys.items()})


def _read_toss_link(position: Position, seat: int, entry: Entry) -> bytes:
    link = blob(*fields(entry.payload, "link"))
    before = toss.link_before(entry.table, entry.author, position.tosses + 1, link)
    if before != position.links[seat]:
        raise Fouled(entry, Message("its toss link is not the next one of its chain"))
    return link


def _read_move_entry(position: Position, seat: int, entry: Entry) -> Position:
    shown: tuple[int, ...] = ()
    move: Move
    if entry.kind == "offer":
        position, move, shown = _read_offer(position, seat, entry)
    elif entry.kind == "peek":
        target, key = fields(entry.payload, "seat", "key")
        move = Peek(read_seat(target))
        record = PeekRecord(entry, seat, move.seat, sealing.read_peek_key(key))
        position = position._replace(peeks=(*position.peeks, record))
    else:
        move = read_plain(entry.kind, entry.payload)
    return position._replace(state=turn.play(position.state, seat, move, shown))


def _read_offer(
    position: Position, seat: int, entry: Entry
) -> tuple[Position, Offer, tuple[int, ...]]:
    cards, show, lot = fields(entry.payload, "cards", "show", "lot")
    pairs = [array(pair, 2) for pair in array(cards, 1, HAND_SIZE if flag(show) else 1)]
    places = [deal.card_of(seat, number(slot, HAND_SIZE - 1)) for slot, _ in pairs]
    if len(set(places) - position.spent) < len(places):
        raise IllegalMove(Message("that card has been played"))
    faces = {
        place: position.open(place, curve.read_scalar(key))
        for place, (_, key) in zip(places, pairs, strict=True)
    }
    position = position.seeing(faces)._replace(spent=position.spent | {places[0]})
    offer = Offer(faces[places[0]], read_items(lot))
    return position, offer, tuple(sorted(faces.values())) if show else ()


def peeked_key(peek: PeekRecord, secret: bytes) -> int:
    """Decrypt the card key in the answer to a peek."""
    assert peek.answer is not None
    return curve.read_scalar(
        sealing.unseal(peek.answer.payload["envelope"], secret, peek.request.id)
    )


def _settle_complaint(position: Position, seat: int, entry: Entry) -> Fouled:
    """Open a peek's answer with the asker's key, and blame whichever of the two has lied."""
    secret = blob(*fields(entry.payload, "secret"))
    for peek in position.peeks:
        if peek.asker == seat and peek.answer and peek.key == sealing.peek_key(secret):
            try:
                position.open(deal.valuation_of(peek.target), peeked_key(peek, secret))
            except Malformed as error:
                reason = Message("a false answer to a peek: {why}", why=error.message)
                return Fouled(peek.answer, reason, peek.request, entry)
            reason = Message("complained of a peek that was answered truly")
            return Fouled(entry, reason, peek.answer)
    reason = Message("complained with a key that belongs to no answered peek of its own")
    return Fouled(entry, reason)


def _read_reveal(position: Position, seat: int, entry: Entry) -> Bid | Rate:
    salt, choice = fields(entry.payload, "salt", "choice")
    move = read_choice(position.state.phase, choice)
    commit = position.commitments[seat]
    sealed = sealing.commitment(entry.table, commit.step, entry.author, blob(salt), choice)
    if sealed != commit.payload["hash"]:
        raise Fouled(entry, Message("its reveal does not match its commitment"), commit)
    if isinstance(move, Bid):
        legal.check_bid(position.state, seat, move.items)
    else:
        ratings.check_grid(position.state, move.grid)
    return move


# Closing a step


def advance(before: Position, prev: bytes, given: Contributions, leavers: Leavers) -> Position:
    """Close the step of `before`, and return the next position, which `prev` names."""
    seeds = {seat: seed for seat, seed in leavers.items() if seed}
    dropped = before.dropped.union(leavers.keys() - seeds.keys())
    position = before._replace(seeds={**before.seeds, **seeds}, dropped=dropped)
    if before.call is Call.DONE:
        # The scores are settled, so leaving now costs a seat nothing and gains the others nothing.
        return position._replace(step=before.step + 1, prev=prev, call=Call.OVER, owing=())
    if before.call is Call.TOSS:
        # Leaving comes first: a seller who leaves cancels the sale that the toss was for.
        position = _apply_toss(before, _remove_leavers(position, leavers), given, seeds)
    else:
        position = _remove_leavers(_apply_all(position, given), leavers)
    if position.commitments and (
        before.call is Call.REVEAL or position.state.phase is not before.state.phase
    ):
        position = position._replace(commitments={})
    return _advance_to_next_call(position, before.step + 1, prev)


def _apply_all(position: Position, given: Contributions) -> Position:
    if position.call is Call.SPARE:
        # A dropped seat takes its key with it, so that no later spare card can be opened.
        return position if position.dropped else _reveal_spare_card(position, given)
    for seat in position.state.actors if position.call is Call.REVEAL else position.owing:
        position = _apply(position, seat, given.get(seat))
    return position


def _apply(position: Position, seat: int, given: Contribution) -> Position:
    match given:
        case CardKeys(keys):
            more = {place: (*position.handed.get(place, ()), key) for place, key in keys.items()}
            return position._replace(handed={**position.handed, **more})
        case Position():  # It was made before this step's leavers were known.
            return given._replace(seeds=position.seeds, dropped=position.dropped)
        case Entry():
            return position._replace(commitments={**position.commitments, seat: given})
        case Bid() | Rate():
            return position._replace(state=turn.play(position.state, seat, given))
        case ShownCards(faces):
            return position.seeing(faces)
        case bytes() | None:  # `_apply_toss` takes the links all together.
            return position
    assert_never(given)


def _reveal_spare_card(position: Position, given: Contributions) -> Position:
    place = position.layout.spare(position.state.round)
    keys = [each.keys[place] for each in given.values() if isinstance(each, CardKeys)]
    keys += [seed.card_key(*place) for seed in position.seeds.values()]
    valuation = position.layout.open(position.decks, place, keys)
    if valuation is None:
        raise Spoiled(Message("a spare card does not open"))
    return position.seeing({place: valuation})._replace(
        state=turn.turn_spare(position.state, valuation)
    )


def _apply_toss(
    before: Position, position: Position, given: Contributions, resigned: Mapping[int, Seed]
) -> Position:
    # A resigner's link still counts, so resigning cannot change a toss.
    links = {seat: seed.links[before.tosses + 1] for seat, seed in resigned.items()}
    links |= {seat: link for seat, link in given.items() if isinstance(link, bytes)}
    tossed = toss.outcome(before.prev, [links[seat] for seat in sorted(links)])
    state = position.state
    if (state.phase, state.turn.seller) == (before.state.phase, before.state.turn.seller):
        state = turn.toss(state, toss.chance(tossed))
    return position._replace(
        state=state,
        links=tuple(links.get(seat, last) for seat, last in enumerate(before.links)),
        tosses=before.tosses + 1,
        code=before.code or toss.check_number(tossed),
    )


def _remove_leavers(position: Position, leavers: Leavers) -> Position:
    if not leavers:
        return position
    leaving: dict[int, int | None] = dict.fromkeys(leavers)
    for seat, seed in leavers.items():
        if seed:
            place = deal.valuation_of(seat)
            leaving[seat] = valuation = position.open(place, seed.card_key(*place))
            position = position.seeing({place: valuation})
    return position._replace(state=turn.leave(position.state, leaving))


def _advance_to_next_call(position: Position, step: int, prev: bytes) -> Position:
    while (call := position.call_at(step)) is None:
        assert position.state.phase is Phase.SHOW
        places = {seat: deal.valuation_of(seat) for seat in position.state.seats}
        shown = {seat: position.faces[p] for seat, p in places.items() if p in position.faces}
        position = position._replace(state=turn.show(position.state, shown))
    return position._replace(step=step, prev=prev, call=call[0], owing=call[1])
