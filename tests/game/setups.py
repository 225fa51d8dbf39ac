"""States arranged for a test, and rules drawn at random."""

from itertools import combinations

from carats import Items, Phase, Rules, RulesError, State
from carats.cards import STANDARD_DECK, WHOSE
from carats.items import GEMS
from carats.rules import EXTENSIONS
from carats.state import Turn, replaced

COMBINATIONS = [chosen for size in range(5) for chosen in combinations(EXTENSIONS, size)]


def card(needs, sealed=True):
    return next(n for n, c in enumerate(STANDARD_DECK) if (c.needs, c.sealed) == (needs, sealed))


def selling(seats=4, holdings=None, **rules):
    """Ada (red) is about to put up her first lot. `holdings` maps seats to what they hold."""
    names = ("Ada", "Bo", "Cy", "Di", "Eve", "Flo")[:seats]
    state = State.new(Rules(**rules), names, GEMS[:seats])._replace(turn=Turn(0))
    for seat, held in (holdings or {}).items():
        state = state._replace(holdings=replaced(state.holdings, seat, held))
    return state.awaiting(Phase.LOT, 0)


def over(state, valuations):
    return state._replace(valuations=tuple(valuations)).awaiting(Phase.OVER)


def fixed(*results):
    """Chance that gives these results, in order."""
    remaining = list(results)

    def chance(bound):
        assert remaining[0] < bound
        return remaining.pop(0)

    return chance


def total(state):
    return Items._make(map(sum, zip(state.bank, *state.holdings, strict=True)))


def house_rules(random, seats):
    def random_card():
        while True:
            counts = random.choices(["no", 1, 1, 2, 3, 5], k=random.randint(1, 3))
            needs = " + ".join(f"{count} {random.choice(list(WHOSE))}" for count in counts)
            made = {"needs": needs, "bids": random.choice(["open", "sealed"])}
            try:
                Rules.from_data({"deck": [made] * 18}).check_for(seats)
            except RulesError:
                continue
            return made

    return Rules.from_data(
        {
            "extensions": random.choice(COMBINATIONS),
            "peek_fee": [random.choice([0, 1, 4, 30]) for _ in range(3)],
            "bank_fee": random.choice([0, 1, 4, 30]),
            "spare_cards": random.random() < 0.5,
            "stake": f"{random.randint(0, 9)}/{random.randint(1, 9)}",
            "ante": random.choice([0, 1, "0.35", 100]),
            "deck": [random_card() for _ in range(3 * seats + random.randint(0, 4))],
        }
    )
