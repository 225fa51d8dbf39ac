"""Financial options: two dice offer the seller a deal with the bank."""

from carats.events import DiceRolled, Option, OptionDecided
from carats.items import GEMS
from carats.state import Chance, State

# The second die: buy or sell, how many gems, for how many nuggets.
DEALS = ((True, 1, 0), (False, 1, 0), (True, 1, 1), (False, 1, 1), (True, 2, 0), (False, 2, 0))


def can_roll(state: State) -> bool:
    """Whether the table plays with options, and some roll would give a possible deal."""
    return "options" in state.rules.extensions and any(
        _is_possible(state, Option(colour, *deal)) for colour in state.colours for deal in DEALS
    )


def roll(state: State, chance: Chance) -> State:
    """Roll both dice until the deal is one that seller and bank can make."""
    rerolls = 0
    while not _is_possible(state, option := Option(GEMS[chance(6)], *DEALS[chance(6)])):
        rerolls += 1
    turn = state.turn._replace(option=option)
    return state.noting(DiceRolled(turn.seller, option, rerolls), turn=turn)


def decide(state: State, *, take: bool) -> State:
    """Return the state after the seller takes or declines the rolled option."""
    seller, option = state.turn.seller, state.turn.option
    assert option is not None
    if take:
        state = state.banking(seller, gives=option.gives, gets=option.gets)
    return state.noting(OptionDecided(seller, option, take))


def _is_possible(state: State, option: Option) -> bool:
    # Nobody holds a colour that is not in play, so this rules those out too.
    return state.holdings[state.turn.seller].covers(option.gives) and state.bank.covers(option.gets)
