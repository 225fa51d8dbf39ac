"""From one position to the next, once a step's entries are all in and judged."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from carats import turn
from carats.protocol import deal, toss
from carats.protocol.faults import Spoiled
from carats.protocol.position import Position
from carats.protocol.seed import Seed
from carats.state import Phase


class Leavers(NamedTuple):
    """The seats that go out of play in a step."""

    resigned: Mapping[int, Seed]
    dropped: frozenset[int] = frozenset()


def advance(before: Position, prev: bytes, given: Mapping[int, Any], leavers: Leavers) -> Position:
    """`given` holds what `judge` made of each entry that counts, by seat."""
    position = before
    if leavers.resigned or leavers.dropped:
        position = position._replace(
            seeds={**position.seeds, **leavers.resigned}, dropped=position.dropped | leavers.dropped
        )
    if before.call == "done":
        # The scores are settled, so leaving now costs a seat nothing and gains the others nothing.
        return position._replace(step=before.step + 1, prev=prev, call="over", owing=())
    if before.call == "toss":
        # A seller who leaves cancels the sale, so the leaving comes first.
        position = _toss(before, _leave(position, leavers), given, leavers)
    else:
        position = _leave(_apply(position, given), leavers)
    if position.commitments and (
        before.call == "reveal" or position.state.phase is not before.state.phase
    ):
        position = position._replace(commitments={})
    return _call_next(position._replace(step=before.step + 1, prev=prev))


def _apply(position: Position, given: Mapping[int, Any]) -> Position:
    values = list(given.values())
    match position.call:
        case "shuffle" | "relock":
            return position._replace(decks=values[0])
        case "keys":
            places = {place for keys in values for place in keys}
            handed = {p: tuple(keys[p] for keys in values if p in keys) for p in places}
            return position._replace(handed=handed)
        case "spare" if not position.dropped:
            return _turn_spare(position, values)
        case "move" if values:
            moved: Position = values[0]
            return moved._replace(seeds=position.seeds, dropped=position.dropped)
        case "answer" if values:
            peeks = (*position.peeks[:-1], position.peeks[-1]._replace(answer=values[0]))
            return position._replace(peeks=peeks, state=turn.answer_peek(position.state))
        case "commit":
            return position._replace(commitments=given)
        case "reveal":
            state = position.state
            for seat in state.actors:
                state = turn.play(state, seat, given[seat]) if seat in given else state
            return position._replace(state=state)
        case "show" | "vouch":
            return position.seeing({p: face for faces in values for p, face in faces.items()})
    return position


def _turn_spare(position: Position, keys: list[int]) -> Position:
    place = position.layout.spare(position.state.round)
    keys += [seed.card_key(*place) for seed in position.seeds.values()]
    valuation = position.layout.open(position.decks, place, keys)
    if valuation is None:
        raise Spoiled("a spare card does not open")
    return position.seeing({place: valuation})._replace(
        state=turn.turn_spare(position.state, valuation)
    )


def _toss(
    before: Position, position: Position, given: Mapping[int, bytes], leavers: Leavers
) -> Position:
    # A resigner's link still counts, so resigning cannot change a toss.
    links = {seat: seed.links[before.tosses + 1] for seat, seed in leavers.resigned.items()}
    links.update(given)
    tossed = toss.outcome(before.prev, [links[seat] for seat in sorted(links)])
    state = position.state
    if (state.phase, state.turn.seller) == (before.state.phase, before.state.turn.seller):
        state = turn.toss(state, toss.chance(tossed))
    return position._replace(
        state=state,
        links=tuple(links.get(seat, last) for seat, last in enumerate(before.links)),
        tosses=before.tosses + 1,
        code=before.code or toss.table_code(tossed),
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


def _call_next(position: Position) -> Position:
    while (call := position.next_call()) is None:
        assert position.state.phase is Phase.SHOW
        places = {seat: deal.valuation_of(seat) for seat in position.state.seats}
        shown = {seat: position.faces[p] for seat, p in places.items() if p in position.faces}
        position = position._replace(state=turn.show(position.state, shown))
    return position._replace(call=call[0], owing=call[1])
