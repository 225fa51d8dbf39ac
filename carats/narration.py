"""The game's events as sentences, for every screen and report that tells what happened."""

from dataclasses import dataclass

from carats import events as e
from carats.items import NOTHING, gold
from carats.messages import Message, Plural, clauses, joined
from carats.state import State

ROUND_WORDS = (Message("morning"), Message("midday"), Message("night"))


@dataclass(frozen=True, slots=True)
class Player:
    """A seat's name, as a value in a message."""

    seat: int
    name: str

    def __str__(self) -> str:
        return self.name


def player(state: State, seat: int) -> Player:
    return Player(seat, state.names[seat])


def round_title(number: int) -> Message:
    return Message("{round!c}", round=ROUND_WORDS[number])


def card_words(state: State, card: int, seller: int) -> Message:
    """Describe a card in this table's colours: "2 red + 1 blue, sealed bids"."""
    return state.rules.deck[card].described(state.condition(card, seller).message)


def signed(number: float) -> str:
    """Round a number and write it with its sign: "+20", "-10" or "0"."""
    return f"{round(number):+}" if round(number) else "0"


def tell(state: State, event: e.Event) -> Message:
    """Return one sentence that tells an event. `state` is any state of that game."""
    match event:
        case e.RoundBegan(number):
            return Message("== {round} ==", round=round_title(number))
        case e.SpareTurned(valuation):
            worth = signed(valuation)
            return Message("A spare card is turned up: no colour is worth {worth}.", worth=worth)
    who = player(state, event.seat)
    return (
        _sale(state, event, who) or _extension(event, who) or _leaving_or_showing(state, event, who)
    )


def _sale(state: State, event: e.Event, who: Player) -> Message | None:
    match event:
        case e.TurnBegan(seat):
            return Message("{who} ({colour}) is the seller.", who=who, colour=state.colours[seat])
        case e.Peeked(_, target, fee):
            at = {"colour": state.colours[target], "owner": player(state, target)}
            return Message(
                "{who} pays {fee} to peek at {colour} ({owner}).", who=who, fee=gold(fee), **at
            )
        case e.HandShown(seat, cards):
            hand = clauses(state.condition(card, seat).message for card in cards)
            return Message(
                "{who} can meet no card, and shows the hand: {hand}.", who=who, hand=hand
            )
        case e.LotOffered(seat, card, lot):
            words = card_words(state, card, seat)
            if lot == NOTHING:
                return Message(
                    "{who} holds nothing, and spends a card ({card}).", who=who, card=words
                )
            return Message("{who} puts up {lot} (card: {card}).", who=who, lot=lot, card=words)
        case e.BidMade(_, items):
            return Message("{who} bids {items}.", who=who, items=items)
        case e.Swapped(_, buyer, lot, bid):
            swap = {"bid": bid, "buyer": player(state, buyer), "lot": lot}
            return Message("{who} takes {bid} from {buyer}, who gets {lot}.", who=who, **swap)
        case e.SoldToBank(_, lot, fee, drawn):
            sale = {"who": who, "lot": lot, "fee": gold(fee), "drawn": drawn}
            return Message("{who} sells {lot} to the bank, pays {fee} and draws {drawn}.", **sale)
        case e.LotWentHome(_, lot):
            return Message("{who} keeps {lot}: there is no sale.", who=who, lot=lot)
    return None


def _extension(event: e.Event, who: Player) -> Message | None:
    match event:
        case e.DiceRolled(_, option, 0):
            return Message("{who} rolls an option: {option}.", who=who, option=option)
        case e.DiceRolled(_, option, rerolls):
            return Plural(
                "{who} rolls an option after {count} re-roll: {option}.",
                "{who} rolls an option after {count} re-rolls: {option}.",
                rerolls,
                who=who,
                option=option,
            )
        case e.OptionDecided(_, option, True):
            return Message("{who} takes the option to {option}.", who=who, option=option)
        case e.OptionDecided():
            return Message("{who} declines the option.", who=who)
        case e.Insured(_, size):
            return Message(
                "{who} pays {price} for the size {size} insurance card.",
                who=who,
                price=gold(size),
                size=size,
            )
        case e.ClaimDecided(_, _, shed) if shed == NOTHING:
            return Message("{who} makes no claim, and keeps the insurance card.", who=who)
        case e.ClaimDecided(_, _, shed):
            return Message("{who} claims on the insurance, and sheds {gems}.", who=who, gems=shed)
        case e.Rated(_, grid):
            return Message("{who} rates {grid}.", who=who, grid=joined(" > ", grid))
    return None


def _leaving_or_showing(state: State, event: e.Event, who: Player) -> Message:
    assert isinstance(event, e.Left | e.ValuationShown)
    if event.valuation is None:
        return Message("{who} is dropped from the game.", who=who)
    shown = {"who": who, "colour": state.colours[who.seat], "worth": signed(event.valuation)}
    if isinstance(event, e.Left):
        return Message("{who} resigns, and shows that {colour} is worth {worth}.", **shown)
    if event.redrawn:
        return Message("{colour!c} ({who}) draws a new card and is worth {worth}.", **shown)
    return Message("{colour!c} ({who}) is worth {worth}.", **shown)
