"""Styles of play that share no code with `expert`. Only `Liar` has been used to tune it."""

import random

from carats import Accept, Bid, Claim, Colour, Insure, Offer, Peek, Rate, SellToBank, TakeOption
from carats.events import Swapped


class Stranger:
    """Plays the move that gains most at its own prices."""

    def prices(self, view):
        return [view.known.get(colour, 0) for colour in Colour]

    def choose(self, view):
        prices = self.prices(view)
        return max(view.legal_moves, key=lambda m: self.gain(view, m, prices) + random.random())

    def gain(self, view, move, prices):
        state = view.state
        match move:
            case Bid(items) | Offer(_, items) | Claim(items):
                return -items.worth(prices)
            case Accept(seat):
                return dict(state.turn.bids)[seat].worth(prices)
            case SellToBank():
                bag = state.bank.plus(state.turn.lot)
                return bag.worth(prices) / bag.size * state.turn.lot.size - 10 * state.bank_fee
            case TakeOption():
                return state.turn.option.gets.minus(state.turn.option.gives).worth(prices)
            case Rate(grid):
                return -sum(place * prices[colour] for place, colour in enumerate(grid))
            case Peek() | Insure():
                return -1000
        return 0


class Spy(Stranger):
    """Peeks whenever it can afford to, and pays for a good lot with the seller's own colour."""

    def gain(self, view, move, prices):
        state = view.state
        if isinstance(move, Peek) and state.colours[move.seat] not in view.known:
            return 1000
        if isinstance(move, Bid):
            theirs = state.colours[state.turn.seller]
            appeal = move.items[theirs] * prices[theirs] + 10 * move.items.gold
            profit = state.turn.lot.minus(move.items).worth(prices)
            return profit * min(0.9, max(0.05, 0.3 + appeal / 60))
        return super().gain(view, move, prices)


class PokerFace(Stranger):
    """Offers as if it had not seen its card, and judges others only by the bids that they take."""

    def prices(self, view):
        prices = super().prices(view)
        for event in view.state.history:
            if isinstance(event, Swapped):
                colour = view.state.colours[event.seat]
                if colour not in view.known:
                    prices[colour] += 5 * event.bid[colour] - 3
        return prices

    def gain(self, view, move, prices):
        if isinstance(move, Bid | Offer):
            prices = [0 if colour == view.colour else prices[colour] for colour in Colour]
        return super().gain(view, move, prices)


class Moody(Stranger):
    """Tells the truth or lies on the toss of a coin, offer by offer."""

    def choose(self, view):
        self.lying = random.random() < 0.5
        return super().choose(view)

    def gain(self, view, move, prices):
        if self.lying and isinstance(move, Bid | Offer):
            items = move.items if isinstance(move, Bid) else move.lot
            lie = 2 if view.valuation > 0 else 0
            return -20 * abs(items[view.colour] - lie) - 10 * items.gold
        return super().gain(view, move, prices)


class Miser(Stranger):
    """Offers as few items as it may."""

    def gain(self, view, move, prices):
        match move:
            case Bid(items) | Offer(_, items):
                return -100 * items.size - items.worth(prices)
        return super().gain(view, move, prices)


class Gambler(Stranger):
    """Offers at random, and takes the best bid."""

    def gain(self, view, move, prices):
        return 0 if isinstance(move, Bid | Offer) else super().gain(view, move, prices)


class Liar(Stranger):
    """Offers as if it held the opposite card, all game long."""

    def gain(self, view, move, prices):
        if isinstance(move, Bid | Offer):
            prices = [-prices[c] if c == view.colour else prices[c] for c in Colour]
        return super().gain(view, move, prices)
