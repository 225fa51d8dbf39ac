"""The game in plain words."""

from carats import events as e
from carats.items import NOTHING
from carats.rules import ROUNDS
from carats.state import State


def card_words(state: State, card: int, seller: int) -> str:
    """A card in this table's colours: "2 red + 1 blue, sealed bids"."""
    bids = "sealed" if state.rules.deck[card].sealed else "open"
    return f"{state.condition(card, seller)}, {bids} bids"


def signed(number: float) -> str:
    return f"{round(number):+}" if round(number) else "0"


def tell(state: State, event: e.Event) -> str:
    """One sentence for an event. `state` is any state of that game."""
    match event:
        case e.RoundBegan(number):
            return f"== {ROUNDS[number].title()} =="
        case e.SpareTurned(valuation):
            return f"A spare card is turned up: no colour is worth {signed(valuation)}."
        case e.ValuationShown(seat, valuation, redrawn):
            how = "draws a new card and is" if redrawn else "is"
            colour = str(state.colours[seat]).title()
            return f"{colour} ({state.names[seat]}) {how} worth {signed(valuation)}."
    deed = _sale(state, event) or _aside(state, event)
    return f"{state.names[event.seat]} {deed}."


def _sale(state: State, event: e.Event) -> str | None:
    match event:
        case e.TurnBegan(seat):
            return f"({state.colours[seat]}) is the seller"
        case e.Peeked(_, target, fee):
            return f"pays {fee} gold to peek at {state.colours[target]} ({state.names[target]})"
        case e.HandShown(seat, cards):
            hand = "; ".join(str(state.condition(card, seat)) for card in cards)
            return f"can meet no card, and shows the hand: {hand}"
        case e.LotOffered(seat, card, lot) if lot == NOTHING:
            return f"holds nothing, and spends a card ({card_words(state, card, seat)})"
        case e.LotOffered(seat, card, lot):
            return f"puts up {lot} (card: {card_words(state, card, seat)})"
        case e.BidMade(_, items):
            return f"bids {items}"
        case e.Swapped(_, buyer, lot, bid):
            return f"takes {bid} from {state.names[buyer]}, who gets {lot}"
        case e.SoldToBank(_, lot, fee, drawn):
            return f"sells {lot} to the bank, pays {fee} gold and draws {drawn}"
        case e.LotWentHome(_, lot):
            return f"keeps {lot}: there is no sale"
    return None


def _aside(state: State, event: e.Event) -> str:
    match event:
        case e.DiceRolled(_, option, rerolls):
            again = f" after {rerolls} re-roll{'s' * (rerolls > 1)}" if rerolls else ""
            return f"rolls an option{again}: {option}"
        case e.OptionDecided(_, option, taken):
            return f"takes the option to {option}" if taken else "declines the option"
        case e.Insured(_, size):
            return f"pays {size} gold for the size {size} insurance card"
        case e.ClaimDecided(_, _, shed) if shed == NOTHING:
            return "makes no claim, and keeps the insurance card"
        case e.ClaimDecided(_, _, shed):
            return f"claims on the insurance, and sheds {shed}"
        case e.Rated(_, grid):
            return f"rates {' > '.join(map(str, grid))}"
        case e.Left(seat, valuation) if valuation is not None:
            return f"resigns, and shows that {state.colours[seat]} is worth {signed(valuation)}"
    return "is dropped from the game"
