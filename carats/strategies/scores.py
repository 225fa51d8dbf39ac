"""The playing network's score for each choice of a decision.

The network gives a few numbers for each colour, and a choice's score is the sum of those that it
touches: for a bid of 2 red, the scores of a first and a second red gem.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import add, getitem

from carats import legal
from carats.items import COLOURS, GOLD, MAX_ITEMS, Items
from carats.moves import Accept, Bid, Move, Offer, Peek, SellToBank
from carats.strategies import auction, features, networks
from carats.strategies.extension_moves import insured_gain
from carats.strategies.features import (
    AUCTION_WEIGHT,
    CLOSE_WEIGHT,
    OFFER_WEIGHT,
    RELIANCE_STEP,
    Decision,
)
from carats.strategies.outlook import Outlook
from carats.strategies.position import Row, Terms, by_colour, worth


def of_peeks(outlook: Outlook) -> dict[Peek | None, float]:
    """`None` is not to peek."""
    view, colours = outlook.view, outlook.state.colours
    peeks = [move for move in view.legal_moves if isinstance(move, Peek)]
    peeks = [peek for peek in peeks if colours[peek.seat] not in view.known]
    outputs = _judged(Decision.PEEK, outlook) if peeks else []
    discount = features.peek_discount(outlook.position)
    return {None: 0.0, **{peek: outputs[peek.seat][0] + discount for peek in peeks}}


def of_cards(outlook: Outlook) -> dict[int, float]:
    view, deck = outlook.view, outlook.state.rules.deck
    cards = sorted({move.card for move in view.legal_moves if isinstance(move, Offer)})
    if len(cards) == 1:
        return {cards[0]: 0.0}
    liking = _judged(Decision.CARD, outlook)[view.seat]
    return {card: worth(Terms.of(deck[card]), liking) for card in cards}


def of_lots(outlook: Outlook, card: int) -> dict[Offer, float]:
    moves = outlook.view.legal_moves
    offers = [move for move in moves if isinstance(move, Offer) and move.card == card]
    outputs = _judged(Decision.LOT, outlook, card)
    scores = _of_bundles(outlook, outputs, (offer.lot for offer in offers))
    return dict(zip(offers, scores, strict=True))


def of_bids(outlook: Outlook) -> dict[Bid, float]:
    bids = [move for move in outlook.view.legal_moves if isinstance(move, Bid)]
    outputs, bundles = _judged(Decision.BID, outlook), [bid.items for bid in bids]
    scores = _of_bundles(outlook, [each[:MAX_ITEMS] for each in outputs], bundles)
    reliance = AUCTION_WEIGHT + outputs[-1][-1] * RELIANCE_STEP
    sale = auction.of(outlook.position, outlook.knowledge)
    ours, theirs = (by_colour(outlook.state, row) for row in (sale.our_prices, sale.sellers_prices))
    colour = outlook.state.colours[outlook.position.seller]
    return {
        bid: score + reliance * sale.gain(worth(items, ours), worth(items, theirs), items[colour])
        for bid, items, score in zip(bids, bundles, scores, strict=True)
    }


def of_closes(outlook: Outlook) -> dict[Move, float]:
    position = outlook.position
    # For each colour, what it adds to an item's price, and its liking for the owner as a buyer.
    premiums, likings = zip(*_judged(Decision.CLOSE, outlook), strict=True)
    prices = list(map(add, premiums, (CLOSE_WEIGHT * value for value in outlook.knowledge.values)))
    scores: dict[Move, float] = {}
    for seat, bid in outlook.state.turn.bids:
        insured = CLOSE_WEIGHT * insured_gain(outlook, bid)
        scores[Accept(seat)] = worth(position.bids[seat], prices) + likings[seat] + insured
    if legal.can_pay_bank(outlook.state):
        scores[SellToBank()] = worth(position.bank_sale(), prices) + likings[-1]
    return scores


def _judged(decision: Decision, outlook: Outlook, card: int | None = None) -> list[Row]:
    """With a card, as things will stand once it is played."""
    position, known = outlook.position, outlook.knowledge
    if card is not None:
        position = position._replace(terms=Terms.of(outlook.state.rules.deck[card]))
        known = known._replace(own_required=known.own_required - position.terms.own_required)
    colours, table = features.describe(decision, position, known)
    return networks.judge(decision.name.lower(), colours, table, outlook.view.seat, position.seller)


def _of_bundles(outlook: Outlook, outputs: Sequence[Row], bundles: Iterable[Items]) -> Row:
    view, state = outlook.view, outlook.state
    by_count = [[0.0]] * len(COLOURS)
    for colour, each in zip((*state.colours, GOLD), outputs, strict=True):
        if colour == view.colour:
            each = list(map(add, each, outlook.character.urges(state.round, view.valuation)))
        cost = OFFER_WEIGHT * outlook.values[colour]
        by_count[colour] = list(accumulate((score - cost for score in each), initial=0.0))
    return [sum(map(getitem, by_count, bundle)) for bundle in bundles]
