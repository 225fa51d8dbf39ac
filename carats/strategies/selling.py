"""The seller's two main choices: the lot, and what to take for it."""

from operator import mul

from carats import legal
from carats.items import NOTHING
from carats.moves import Accept, Offer, SellToBank
from carats.narration import signed
from carats.strategies.outlook import Hint, Outlook
from carats.strategies.precautions import insured_gain
from carats.strategies.reading import bank_sale

_RETURN = 0.5  # What heedful bidders pay for each point that they think the lot is worth.
_ORDER = 0.0
_OWNER = 0.0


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
        reason = f"It meets a card, and should cost you only {round(worth)} before the bids."
    return Hint(offer, reason)


def _best_lot(outlook: Outlook, offers: list[Offer]) -> tuple[float, Offer]:
    own = outlook.view.colour
    counts = [offer.lot[own] for offer in offers]
    least, most = min(counts), max(counts)
    margins, covers = {}, {}
    for count in range(least, most + 1):
        opinions = [o + _OWNER * (v - o) for o, v in zip(outlook.opinions, outlook.values)]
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
    return max(scores) + _ORDER * outlook.worth(offer.lot), offer


def close(outlook: Outlook) -> Hint:
    state, lot = outlook.state, outlook.state.turn.lot
    choices: list[tuple[float, Hint]] = []
    for bidder, bid in state.turn.bids:
        gain = outlook.worth(bid) - outlook.worth(lot)
        # What we gain, the buyer loses.
        score = gain * (1 + outlook.threats[bidder]) + insured_gain(outlook, bid)
        change = signed(bid.minus(lot).worth(outlook.values))
        reason = f"{state.names[bidder]}'s bid suits you best: the swap should be worth {change}."
        choices.append((score, Hint(Accept(bidder), reason)))
    if legal.can_pay_bank(state):
        outcome = bank_sale(state, lot)
        score = sum(map(mul, outcome, outlook.prices)) - outlook.worth(lot)
        change = signed(sum(map(mul, outcome, outlook.values)) - lot.worth(outlook.values))
        reason = f"No bid beats the bag, which should be worth {change} to you after the fee."
        choices.append((score, Hint(SellToBank(), reason)))
    return max(choices, key=lambda choice: choice[0])[1]
