"""The seller's two main choices: the lot, and what to take for it."""

from operator import mul

from carats.items import NOTHING
from carats.moves import Accept, Move, Offer, SellToBank
from carats.narration import signed
from carats.strategies.outlook import Hint, Outlook
from carats.strategies.precautions import insured_gain
from carats.strategies.reading import closings, opinion_after_choice

_RETURN = 0.3  # What heedful bidders pay for each point that they think the lot is worth.
_INSIGHT = 0.3  # How far the best-informed bidder sees past the table's opinion.
_DUE_ANYWAY = 0.9  # Every card must be played, so putting one off saves little of its cost.
_CLOSE_COVER = 1.9  # A choice that costs points is believed for longer than an offer.


def choose_lot(outlook: Outlook) -> Hint:
    view = outlook.view
    by_card: dict[int, list[Offer]] = {}
    for move in view.legal_moves:
        if isinstance(move, Offer):
            by_card.setdefault(move.card, []).append(move)
    best = [_best_lot(outlook, offers) for offers in by_card.values()]
    _, offer = max(best, key=lambda choice: choice[0])
    worth = offer.lot.worth(outlook.values)
    if offer.lot == NOTHING:
        reason = "You hold nothing, so all you can do is spend a card."
    elif offer.lot.worth(outlook.opinions) > worth + 10:
        reason = f"This lot should be worth {signed(worth)}, but it looks better to the table."
    elif worth < 0:
        reason = f"This lot should be worth {signed(worth)}, so you are better off without it."
    else:
        reason = f"It is the best lot that your cards allow, and should be worth {signed(worth)}."
    return Hint(offer, reason)


def _best_lot(outlook: Outlook, offers: list[Offer]) -> tuple[float, Offer]:
    """The best lot for one card, and how well this turn suits that card."""
    own = outlook.view.colour
    counts = [offer.lot[own] for offer in offers]
    least, most = min(counts), max(counts)
    opinions = [
        opinion + _INSIGHT * (value - opinion)
        for opinion, value in zip(outlook.opinions, outlook.values, strict=True)
    ]
    margins, covers = {}, {}
    for count in range(least, most + 1):
        opinions[own] = outlook.opinion_after_offer(count - least, most - least)
        covers[count] = outlook.cover(opinions[own])
        margins[count] = [
            _RETURN * outlook.heed * opinion - price
            for opinion, price in zip(opinions, outlook.prices, strict=True)
        ]
    scores = [
        offer.lot.worth(margins[count]) + covers[count]
        for offer, count in zip(offers, counts, strict=True)
    ]
    offer = offers[scores.index(max(scores))]
    return max(scores) + _DUE_ANYWAY * outlook.worth(offer.lot), offer


def close(outlook: Outlook) -> Hint:
    state, lot, bids = outlook.state, outlook.state.turn.lot, outlook.state.turn.bids
    outcomes = closings(state)

    def score(choice: int) -> float:
        gain: float = sum(map(mul, outcomes[choice], outlook.prices)) - outlook.worth(lot)
        if choice < len(bids):
            bidder, bid = bids[choice]
            # What we gain, the buyer loses.
            gain = gain * (1 + outlook.threats[bidder]) + insured_gain(outlook, bid)
        opinion = opinion_after_choice(outlook.reading, outlook.view.seat, outcomes, choice)
        return gain + _CLOSE_COVER * outlook.cover(opinion)

    best = max(range(len(outcomes)), key=score)
    changes = [sum(map(mul, o, outlook.values)) - lot.worth(outlook.values) for o in outcomes]
    if best < len(bids):
        move: Move = Accept(bids[best][0])
        reason = f"This swap should be worth {signed(changes[best])} to you"
    else:
        move = SellToBank()
        reason = f"After the fee, the bag should be worth {signed(changes[best])} to you"
    if changes[best] < max(changes):
        return Hint(move, f"{reason}: not the most now, but the best for the rest of the game.")
    return Hint(move, f"{reason}, and no other choice is worth more.")
