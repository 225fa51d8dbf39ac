"""The secret cards of a local game: shuffled, fitted to a view, or arranged for a test."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from math import inf
from operator import index
from random import Random, getrandbits
from typing import NamedTuple, SupportsIndex

from carats import deck_odds
from carats.errors import CaratsError
from carats.events import HandShown, LotOffered, RoundBegan
from carats.items import COLOURS, VALUATIONS, Amount, Colour, Items
from carats.messages import Message, Plural, joined
from carats.rules import HAND_SIZE, ROUNDS
from carats.state import STARTING_ITEMS, State
from carats.view import View

Seed = SupportsIndex | str | None
Beliefs = Mapping[Colour, Mapping[int, float]]  # For each colour, the odds of each valuation.
Hands = tuple[tuple[int, ...], ...]


class Deal(NamedTuple):
    valuations: Sequence[int]  # One for each seat, and then a spare card for each round.
    hands: Hands  # The cards still unplayed.


def seeded(seed: Seed) -> Random:
    """Make a source of chance from a string or any kind of whole number, such as numpy's.

    With no seed, it follows the `random` module, which the arena seeds for each bot.
    """
    if seed is None or isinstance(seed, str | bytes | float):
        return Random(getrandbits(64) if seed is None else seed)
    return Random(index(seed))


def shuffled(state: State, random: Random) -> Deal:
    """Deal a new game. The arena's results for a seed depend on these draws, so they stay."""
    seats = len(state.seats)
    valuations = random.sample(VALUATIONS, len(VALUATIONS))
    cards = random.sample(range(len(state.rules.deck)), seats * HAND_SIZE)
    return Deal(valuations, tuple([tuple(sorted(cards[seat::seats])) for seat in state.seats]))


def check_view(view: View) -> None:
    """Raise `CaratsError` if the view has a seat or a card that no game could give it."""
    state = view.state
    for seat in (view.seat, *view.peeked):
        if seat not in state.seats:
            raise no_such_seat(state, seat)
    _check_among(Message("card"), view.hand, range(len(state.rules.deck)))
    secrets = {(view.seat, view.valuation), *view.peeked.items()}
    _check_among(Message("valuation"), [value for _, value in secrets], VALUATIONS)
    # A redrawn card replaces the one that its seat had, and may be one that another leaver had.
    seen = {
        (seat, value)
        for seat, value in (*secrets, *enumerate(state.valuations))
        if value is not None and seat not in state.redrawn
    }
    _check_among(Message("valuation"), [*(value for _, value in seen), *state.spares], VALUATIONS)
    for seat, value in seen:
        if dict(seen)[seat] != value:
            raise CaratsError(Message("seat {seat} is given two valuations", seat=seat))


def fitting(view: View, random: Random, beliefs: Beliefs | None = None) -> Deal:
    """Make a deal that the view's seat cannot rule out: any equally, or else by these beliefs."""
    check_view(view)
    state = view.state
    valuations = {seat: value for seat, value in enumerate(state.valuations) if value is not None}
    valuations |= {**view.peeked, view.seat: view.valuation}
    valuations |= dict(enumerate(state.spares, len(state.seats)))
    if beliefs:
        valuations |= _believed(view, beliefs, valuations, random)

    # An arranged game may begin in a later round, with smaller hands.
    begun = next((event.round for event in state.history if isinstance(event, RoundBegan)), 0)
    sizes, hands = [HAND_SIZE - begun] * len(state.seats), {}
    for event in state.history:
        if isinstance(event, LotOffered):
            sizes[event.seat] -= 1
        elif isinstance(event, HandShown):
            hands[event.seat] = tuple(card for card in event.cards if card not in state.spent)
    hands[view.seat] = view.hand
    return _completed(state, valuations, hands, sizes, random)


def _believed(
    view: View, beliefs: Beliefs, seen: Mapping[int, int], random: Random
) -> dict[int, int]:
    """Draw a valuation for each seat whose colour is in the beliefs, unless its card is seen."""
    colours, unseen = view.state.colours, view.unseen
    _check_among(Message("colour"), beliefs, colours)
    for odds in beliefs.values():
        _check_among(Message("valuation"), odds, VALUATIONS)
        if not all(0 <= chance < inf for chance in odds.values()):
            raise CaratsError(Message("a chance must be a number, and at least 0"))
    seats = [seat for seat in view.state.seats if seat not in seen and colours[seat] in beliefs]
    rows = tuple(
        tuple(
            float(beliefs[colours[seat]].get(value, 0) * (value in unseen)) for value in VALUATIONS
        )
        for seat in seats
    )
    if not seats:
        return {}
    if not deck_odds.is_possible(rows):
        raise CaratsError(Message("no deal fits both the view and these beliefs"))
    return dict(zip(seats, deck_odds.draw(deck_odds.weights_for(rows), random), strict=True))


def arranged(
    state: State,
    valuations: Mapping[int, int],
    hands: Mapping[int, Sequence[int]],
    holdings: Mapping[int, Items],
    random: Random,
) -> tuple[State, Deal]:
    """Check what a test asks for, and fill in the rest, as of the start of `state.round`."""
    seats, deck, size = len(state.seats), range(len(state.rules.deck)), HAND_SIZE - state.round
    for seat in (state.first_seller, *valuations, *hands, *holdings):
        if seat not in state.seats:
            raise no_such_seat(state, seat)
    _check_among(Message("round"), [state.round], range(len(ROUNDS)))
    _check_among(Message("valuation"), valuations.values(), VALUATIONS)
    deal = _completed(state, valuations, hands, [size] * seats, random)
    undealt = [card for card in deck if not any(card in hand for hand in deal.hands)]
    state = _with_holdings(state, holdings)._replace(
        spent=frozenset(random.sample(undealt, seats * state.round)),
        spares=tuple(deal.valuations[seats:][: state.round]) if state.rules.spare_cards else (),
    )
    return state, deal


def no_such_seat(state: State, seat: object) -> CaratsError:
    last = state.seats[-1]
    return CaratsError(Message("seats are 0 to {last}, not {seat!r}", last=last, seat=seat))


def _completed(
    state: State,
    valuations: Mapping[int, int],
    hands: Mapping[int, Sequence[int]],
    hand_sizes: Sequence[int],
    random: Random,
) -> Deal:
    """Make a deal with these cards in these places, and a shuffle of the others in the rest."""
    deck, placed = range(len(state.rules.deck)), [*state.spent, *chain(*hands.values())]
    _check_among(Message("card"), placed, deck)
    for seat, given in hands.items():
        if len(given) > (size := hand_sizes[seat]):
            raise CaratsError(
                Plural(
                    "a hand has {count} card in that round",
                    "a hand has {count} cards in that round",
                    size,
                )
            )
    values = [value for value in VALUATIONS if value not in valuations.values()]
    cards = [card for card in deck if card not in placed]
    random.shuffle(values)
    random.shuffle(cards)
    places = range(len(state.seats) + len(ROUNDS))
    filled = [list(hands.get(seat, ())) for seat in state.seats]
    for hand, size in zip(filled, hand_sizes, strict=True):
        hand += [cards.pop() for _ in range(size - len(hand))]
    return Deal(
        [int(valuations[place]) if place in valuations else values.pop() for place in places],
        tuple(tuple(sorted(map(int, hand))) for hand in filled),
    )


def _check_among(kind: Message, given: Collection[int], choices: Sequence[int]) -> None:
    """Raise `CaratsError` unless the given values are all different, and among the choices."""
    for value in given:
        if value not in choices:
            values = {"kind": kind, "value": value, "choices": joined(", ", choices)}
            raise CaratsError(
                Message("there is no {kind} {value!r}; choose from {choices}", **values)
            )
        if list(given).count(value) > 1:
            raise CaratsError(Message("{kind} {value} is given twice", kind=kind, value=value))


def _with_holdings(state: State, holdings: Mapping[int, Items]) -> State:
    """Give seats these holdings. Others keep what the box allows, and the bag has the rest."""
    holdings = {seat: Items._make(map(index, held)) for seat, held in holdings.items()}
    others = len(state.seats) - len(holdings)
    share, bag = [], []
    for colour in COLOURS:
        counts = [held[colour] for held in holdings.values()]
        in_box = state.bank[colour] * (len(state.seats) + 1)
        if (left := in_box - sum(counts)) < 0 or any(count < 0 for count in counts):
            raise CaratsError(
                Message(
                    "holdings cannot be negative, or come to more than this table's {most}",
                    most=Amount(in_box, colour),
                )
            )
        share.append(min(STARTING_ITEMS, left // others) if others else 0)
        bag.append(left - others * share[-1])
    everyone = tuple(holdings.get(seat, Items(*share)) for seat in state.seats)
    return state._replace(holdings=everyone, bank=Items(*bag))
