"""The players that the expert trains with, and who sits at which table.

A style is one record of `compiled.STYLE`. Most are drawn at random, and afresh every few batches,
so that the networks learn kinds of play and not particular players.
"""

import numpy as np

from carats.strategies import make
from carats.strategies.evaluation import Character
from carats.strategies.traders import APPETITE
from tests.tools.training import compiled
from tests.tools.training.compiled import FIXTURE, RELEASED, SCRIPT, SEATS, STYLE

TEMPERATURE = Character().temperature
_BLUFFING_HABITS = ((-1, -1, -1), (0, 0, 0), (1, 0, -0.5), (1, 0.7, 0))
_SINCERITIES = ((1, 1, 1), (-1, -1, -1), (0, 0, 0), (-1, 1, 1), (-1, -1, 1), (0, 1, 1), (0, 0, 1))


def style(**fields):
    """An array of one style: a wary player of the expert's networks, but for these fields."""
    made = np.zeros(1, STYLE)
    usual = {"temperature": 1, "wary": 1, "guarded_weight": 1, "notebook_weight": 1}
    for name, value in (usual | fields).items():
        made[name] = value
    if "habits" not in fields:
        competitive = made["player"][0] != SCRIPT or made["bidding"][0] > 0
        made["habits"] = 0, competitive, made["wary"][0], np.clip(made["trust"].mean(), -1, 1)
    return made


def expert(random, temperature=TEMPERATURE, **fields):
    urge = random.uniform(-APPETITE, APPETITE)
    return style(temperature=temperature, bluff=(urge, urge / 3, 0), **fields)


def released_expert(random):
    urge = random.uniform(-6, 11)
    return style(player=RELEASED, bluff=(urge, urge / 3, 0), notebook_weight=2.5)


def released_amateur(random):
    wary, haste = random.uniform(0.2, 0.7), random.uniform(2.5, 3.5)
    trust = (1 - wary) * random.uniform(0.2, 1)
    bluff = (random.uniform(6, 12) + haste) * random.choice(_BLUFFING_HABITS)
    return style(player=RELEASED, temperature=haste, wary=wary, trust=trust, bluff=bluff)


def steady(_=None):
    return style(
        player=SCRIPT, temperature=0.01, close_temperature=0.01, wary=0, base=1, sincerity=1
    )


def aimless(_=None):
    noise = {"temperature": 1e4, "close_temperature": 1e4, "peeking": 0.05}
    return style(player=SCRIPT, wary=0, habits=(1, 0, 0, 0), **noise)


def random_rules(random, spread):
    """Fixed rules, of which only a few matter. Some ignore the card, and some the round."""
    rules = random.normal(0, spread, (3, 2, 18)) * (random.random(18) < random.uniform(0.1, 0.6))
    if random.random() < 0.5:
        rules[:, 1] = rules[:, 0] * random.choice((-1, 1))
    if random.random() < 0.5:
        rules[1:] = rules[0]
    rules[2] *= random.random() < 0.5
    rules[..., 16:] /= 3
    return rules


def built_in(name, random):
    """One of the product's traders, with a character that it has drawn itself."""
    return style(**make(name, int(random.integers(1 << 32))).character._asdict())


def weaker_bot(random):
    """A bot of the easier levels: mostly today's, and sometimes one of release 1.1."""
    if random.random() < 0.75:
        name = random.choice(("amateur", "novice", "reader", "bluffer"), p=(0.7, 0.1, 0.08, 0.12))
        return built_in(name, random)
    if random.random() < 0.6:
        return released_amateur(random)
    bluff = random.choice(((-16, -16, -8), (24, 6, -12)))
    return style(player=RELEASED, temperature=4, wary=0, trust=1, bluff=bluff)


def script(random):
    """A player that trades by simple sums, with its honesty, trust and care drawn at random."""
    if (draw := random.random()) < 0.22:
        return steady() if draw < 0.14 else aimless()
    rules = random_rules(random, 20) * (random.random() < 0.35)
    rules[..., [5, 13]] += random.choice((0, 0, 0, 0, -100, 15))  # As few items as it may, or many.
    if random.random() < 0.15:  # So many of its own gems with a good card, and so many with a bad.
        for card in range(2):
            steps = np.where(np.arange(5) < random.integers(4), 30, -30)
            rules[:, card, 0:5] = rules[:, card, 8:13] = steps
    wary = random.choice((0, 0, 0, random.random()))
    return style(
        player=SCRIPT,
        temperature=random.choice((0.3, 0.3, 0.3, 2, 5, 12, 1e4)),
        close_temperature=random.choice((0.3, 0.3, 3, 10, 25)),
        wary=wary,
        trust=(1 - wary) * random.choice((0, 0, 1, 1, -0.5)) * random.random(4),
        sincerity=_SINCERITIES[random.integers(7) * (random.random() < 0.65)],
        moody=random.choice((0, 0, 0, 0, 0.2, 0.5)),
        bidding=random.choice((0, 0, 1, 1, 2)),
        base=random.random() < 0.3,
        peeking=random.choice((0, 0, 0, 0.3, 1)),
        insuring=random.choice((0, 0.5)),
        rules=rules,
    )


def eccentric(random, temperature):
    """The expert with random fixed rules on top, a random reading, and whims."""
    return style(
        temperature=temperature * random.uniform(0.5, 3),
        rules=random_rules(random, random.choice((2, 5, 12))),
        wary=random.choice((1, 1, random.uniform(0.3, 1.2))),
        trust=random.normal(0, 0.3, 4) * (random.random() < 0.3),
        peeking=random.choice((0, 0.4)),
        insuring=random.choice((0, 0.5)),
        notebook_weight=0.5,
    )


def shaper(random):
    """The expert, but choosing each lot, bid and close for how it misleads the expert's reading."""
    return style(shaping=random.uniform(0.1, 6), guarded_weight=2.5, notebook_weight=2)


def fixtures(random, count, seats=4):
    """Base games at the usual fees, with no styles chosen yet."""
    made = np.zeros(count, FIXTURE)
    made["seed"], made["seats"] = random.integers(1 << 63, size=count), seats
    made["peek_fees"] = made["bank_fees"] = (4, 3, 2)
    return made


def varied_fixtures(random, count):
    """Mostly the base game at four seats, but also every size, extension and a range of fees."""
    made = fixtures(random, count, random.choice((3, 4, 5, 6), count, p=(0.12, 0.82, 0.03, 0.03)))
    extended = random.random(count) < 0.45
    for extension in ("has_options", "has_insurance"):
        made[extension] = extended & (random.random(count) < 0.8)
    for fees in ("peek_fees", "bank_fees"):
        odd = random.random(count) < 0.08
        made[fees][odd] = random.integers(7, size=(odd.sum(), 1))
    return made


def one_against_the_rest(made, heroes, others):
    """Seat each hero in turn order, one place later in each game. Returns the heroes' seats."""
    games = np.arange(len(made))
    places = games % made["seats"]
    made["styles"] = others
    made["styles"][games, places] = heroes
    return places


def match(random, hero, other, count, networks, challenger=None, seats=4, **settings):
    """The finishes of one player, and of all the others. Each is a function that draws a style."""
    styles = np.concatenate([draw(random) for draw in (hero, other) for _ in range(32)])
    made = fixtures(random, count, seats)
    for name, value in settings.items():
        made[name] = value
    drawn = random.integers(32, size=(count, SEATS + 1))
    places = one_against_the_rest(made, drawn[:, 0], 32 + drawn[:, 1:])
    finishes = compiled.play(made, styles, networks, challenger)[:, :seats]
    is_hero = np.arange(seats) == places[:, None]
    return finishes[is_hero], finishes[~is_hero]
