"""From one position to the next, once a step's entries are all in and judged."""

from collections.abc import Mapping
from typing import NamedTuple, assert_never

from carats import turn
from carats.messages import Message
from carats.moves import Bid, Rate
from carats.protocol.crypto import deal, toss
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.faults import Spoiled
from carats.protocol.table.position import Call, PeekRecord, Position
from carats.protocol.wire.entries import Entry
from carats.state import Phase


class LockedDecks(NamedTuple):
    decks: deal.Decks


class CardKeys(NamedTuple):
    keys: Mapping[deal.Place, int]


class TossLink(NamedTuple):
    link: bytes


class Commitment(NamedTuple):
    entry: Entry


class ShownCards(NamedTuple):
    faces: Mapping[deal.Place, int]


# What one sound entry adds to its step: `judging.judge` makes it, and `advance` applies it.
Contribution = (
    LockedDecks  # `shuffle` and `relock`.
    | CardKeys  # `keys` and `spare`.
    | TossLink
    | Position  # The position after an open move, which is the only entry of its step.
    | PeekRecord  # `answer`: the peek, with its answer filled in.
    | Commitment
    | Bid  # `reveal`, as is `Rate`.
    | Rate
    | ShownCards  # `show` and `vouch`.
    | None  # `confirm` and `done`, which say only that their author has come so far.
)
Contributions = Mapping[int, Contribution]  # By seat.


class Leavers(NamedTuple):
    """The seats that go out of play in a step."""

    resigned: Mapping[int, Seed]
    dropped: frozenset[int] = frozenset()


NOBODY = Leavers({})


def advance(before: Position, prev: bytes, given: Contributions, leavers: Leavers) -> Position:
    """Close the step of `before`. `prev` names the position that results."""
    position = before
    if leavers.resigned or leavers.dropped:
        position = position._replace(
            seeds={**position.seeds, **leavers.resigned}, dropped=position.dropped | leavers.dropped
        )
    if before.call is Call.DONE:
        # The scores are settled, so leaving now costs a seat nothing and gains the others nothing.
        return position._replace(step=before.step + 1, prev=prev, call=Call.OVER, owing=())
    if before.call is Call.TOSS:
        # Leaving comes first: a seller who leaves cancels the sale that the toss was for.
        position = _toss(before, _leave(position, leavers), given, leavers)
    else:
        position = _leave(_apply_all(position, given), leavers)
    if position.commitments and (
        before.call is Call.REVEAL or position.state.phase is not before.state.phase
    ):
        position = position._replace(commitments={})
    return _call_next(position, before.step + 1, prev)


def _apply_all(position: Position, given: Contributions) -> Position:
    if position.call is Call.SPARE:
        # A dropped seat takes its key with it, so that no later spare card can be opened.
        return position if position.dropped else _turn_spare(position, given)
    for seat in position.state.actors if position.call is Call.REVEAL else position.owing:
        position = _apply(position, seat, given.get(seat))
    return position


def _apply(position: Position, seat: int, given: Contribution) -> Position:
    match given:
        case LockedDecks(decks):
            return position._replace(decks=decks)
        case CardKeys(keys):
            more = {place: (*position.handed.get(place, ()), key) for place, key in keys.items()}
            return position._replace(handed={**position.handed, **more})
        case Position():  # It was made before this step's leavers were known.
            return given._replace(seeds=position.seeds, dropped=position.dropped)
        case PeekRecord():
            peeks = (*position.peeks[:-1], given)
            return position._replace(peeks=peeks, state=turn.answer_peek(position.state))
        case Commitment(entry):
            return position._replace(commitments={**position.commitments, seat: entry})
        case Bid() | Rate():
            return position._replace(state=turn.play(position.state, seat, given))
        case ShownCards(faces):
            return position.seeing(faces)
        case TossLink() | None:  # `_toss` takes the links all together.
            return position
    assert_never(given)


def _turn_spare(position: Position, given: Contributions) -> Position:
    place = position.layout.spare(position.state.round)
    keys = [each.keys[place] for each in given.values() if isinstance(each, CardKeys)]
    keys += [seed.card_key(*place) for seed in position.seeds.values()]
    valuation = position.layout.open(position.decks, place, keys)
    if valuation is None:
        raise Spoiled(Message("a spare card does not open"))
    return position.seeing({place: valuation})._replace(
        state=turn.turn_spare(position.state, valuation)
    )


def _toss(before: Position, position: Position, given: Contributions, leavers: Leavers) -> Position:
    # A resigner's link still counts, so resigning cannot change a toss.
    links = {seat: seed.links[before.tosses + 1] for seat, seed in leavers.resigned.items()}
    links |= {seat: each.link for seat, each in given.items() if isinstance(each, TossLink)}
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


def _leave(position: Position, leavers: Leavers) -> Position:
    if not leavers.resigned and not leavers.dropped:
        return position
    leaving: dict[int, int | None] = dict.fromkeys(leavers.dropped)
    for seat, seed in leavers.resigned.items():
        place = deal.valuation_of(seat)
        leaving[seat] = valuation = position.open(place, seed.card_key(*place))
        position = position.seeing({place: valuation})
    return position._replace(state=turn.leave(position.state, leaving))


def _call_next(position: Position, step: int, prev: bytes) -> Position:
    while (call := position.call_at(step)) is None:
        assert position.state.phase is Phase.SHOW
        places = {seat: deal.valuation_of(seat) for seat in position.state.seats}
        shown = {seat: position.faces[p] for seat, p in places.items() if p in position.faces}
        position = position._replace(state=turn.show(position.state, shown))
    return position._replace(step=step, prev=prev, call=call[0], owing=call[1])
