"""The items that change hands in each event, for whoever follows a game from its history."""

from typing import NamedTuple

from carats import events as e
from carats.items import NOTHING, Items
from carats.state import State


class Transfer(NamedTuple):
    seat: int
    gave: Items
    got: Items

    @property
    def change(self) -> Items:
        return self.got.minus(self.gave)


def transfers(event: e.Event) -> list[Transfer]:
    """List what each seat gave and got in an event. Except in a swap, it dealt with the bag."""
    match event:
        case e.Swapped(seller, buyer, lot, bid):
            return [Transfer(seller, lot, bid), Transfer(buyer, bid, lot)]
        case e.SoldToBank(seat, lot, fee, drawn):
            return [Transfer(seat, lot.plus(Items(gold=fee)), drawn)]
        case e.OptionDecided(seat, option, taken) if taken:
            return [Transfer(seat, option.gives, option.gets)]
        case e.Insured(seat, size):
            return [Transfer(seat, Items(gold=size), NOTHING)]
        case e.ClaimDecided(seat, _, shed):
            return [Transfer(seat, shed, NOTHING)]
        case e.Peeked(seat, _, fee):
            return [Transfer(seat, Items(gold=fee), NOTHING)]
    return []


def transferred(state: State, event: e.Event) -> State:
    """Return the state with only its holdings and bag changed, as the event leaves them."""
    for seat, gave, got in transfers(event):
        # The two sides of a swap pass through the bag too, and leave it as it was.
        state = state.banking(seat, gives=gave, gets=got)
    return state
