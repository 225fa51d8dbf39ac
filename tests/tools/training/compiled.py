"""Builds games.c with the system's C compiler, and gives Python its games and its bots."""

import ctypes
import json
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from carats import Accept, Bid, Claim, Decline, Insure, Items, Offer, Peek, Phase, SellToBank
from carats import events as e
from carats.bundles import every_bundle
from carats.cards import STANDARD_DECK, condition
from carats.items import GEMS, GOLD
from carats.rules import SEAT_COUNTS

HERE = Path(__file__).parent
SHIPPED = HERE.parents[2] / "carats" / "strategies" / "weights.json"
RELEASE = "bb165dc"  # The commit of release 1.1.
UNIT = 1024
_USED = {
    "conclude": 30,
    "notebook_conclude": 30,
    "lot_colour": 12,
    "lot_table": 12,
    "bid_colour": 11,
    "choice_colour": 3,
    "choice_table": 2,
}
SEATS, KINDS, CARDS, BUNDLES, LANES = 6, 8, 18, 800, 16
EXPERT, CHALLENGER, RELEASED, SCRIPT = range(4)
LEARNS_NETWORKS, LEARNS_RULES = 1, 2
NO_PEEKS, NO_INSURANCE, NO_OPTIONS, NO_BANK = 1, 2, 4, 8


def _floats(**shapes):
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


# These four repeat the structures of the same names in C, and `library` checks their sizes.
STYLE = _floats(
    player=(),
    learns=(),
    temperature=(),  # In points; for a released bot, its haste.
    wary=(),  # This and the next two are as in `Character`.
    trust=(4,),
    bluff=(3,),
    abstains=(),  # A sum of NO_PEEKS and the like.
    habits=(4,),  # What the reading network should conclude: aimless, competitive, wary, trusting.
    guarded_weight=(),  # How much this style counts in each of the network's two readings.
    notebook_weight=(),
    peeking=(),  # The chance in each turn of a peek on a whim, and of buying insurance on one.
    insuring=(),
    sincerity=(3,),  # By round, what a script multiplies its card by when it makes an offer.
    moody=(),  # The chance that a script lies in any one offer.
    bidding=(),  # A script bids what costs least (0), by expected gain (1), or by a rough rule (2).
    base=(),  # 1 if it counts the other colours as the mean of the other cards, and not as 0.
    close_temperature=(),
    shaping=(),  # The points that it would pay to push its colour's price one point astray.
    rules=(3, 2, 18),  # See `Rule` in table.h.
)
_DECK = _floats(
    count=(),
    own_required=(CARDS,),
    own_forbidden=(CARDS,),
    sealed=(CARDS,),
    items=(KINDS, BUNDLES),
    size=(BUNDLES,),
    shortfall=(CARDS, SEATS, BUNDLES),
)
FIXTURE = np.dtype(
    [
        ("seed", np.uint64),
        ("seats", np.int32),
        ("styles", np.int32, SEATS),
        ("has_options", np.int32),
        ("has_insurance", np.int32),
        ("has_notebook", np.int32),
        ("peek_fees", np.float32, 3),
        ("bank_fees", np.float32, 3),
    ],
    align=True,
)
FINISH = _floats(score=(), win=(), read=(2, 3), peeks=(), insurances=(), bank_sales=())


class _Shape(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("inputs", ctypes.c_int), ("outputs", ctypes.c_int))


@cache
def library():
    with TemporaryDirectory() as folder:
        # Linking apart keeps -ffast-math from changing the arithmetic of the whole process.
        speed = ["-O3", "-march=native", "-ffast-math"]
        subprocess.run(["cc", *speed, "-fPIC", "-c", HERE / "games.c"], cwd=folder, check=True)
        subprocess.run(
            ["cc", "-shared", "games.o", "-o", "games.so", "-lm"], cwd=folder, check=True
        )
        built = ctypes.CDLL(f"{folder}/games.so")
    built.table_size, *sizes = (ctypes.c_int * 5).in_dll(built, "sizes")
    assert sizes == [kind.itemsize for kind in (STYLE, _DECK, FIXTURE, FINISH)]
    memory = (ctypes.c_char * (_DECK.itemsize * (SEATS + 1))).in_dll(built, "decks")
    for seats in SEAT_COUNTS:
        _fill_deck(np.frombuffer(memory, _DECK)[seats], seats)
    return built


@cache
def _bundles(seats):
    """Each bundle of a table of this size, with its number."""
    usable = [bundle for bundle in every_bundle() if not any(bundle[seats:GOLD])]
    return {bundle: number for number, bundle in enumerate(usable)}


def _fill_deck(deck, seats):
    items = np.array([_row(bundle, seats) for bundle in _bundles(seats)]).T
    count = deck["count"] = items.shape[1]
    deck["items"][:, :count], deck["size"][:count] = items, items.sum(0)
    for number, card in enumerate(STANDARD_DECK):
        own = [clause.gems for clause in card.clauses if clause.whose == "own"]
        deck["own_required"][number], deck["own_forbidden"][number] = sum(own), 0 in own
        deck["sealed"][number] = card.sealed
        for seller in range(seats):
            needs = condition(card.clauses, GEMS[:seats], seller)
            missing = [sum(np.maximum(0, n - items[c]) for c, n in way) for way in needs.ways]
            excess = sum(items[colour] for colour in needs.forbidden)
            deck["shortfall"][number, seller, :count] = np.min(missing, axis=0) + excess


def _row(items, seats):
    return np.array([*items[:seats], items[GOLD], *[0] * (KINDS - seats - 1)], np.float32)


def _pointer(array):
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


class Networks:
    """One array of weights, and a view of it for each layer: a row an input, then the biases."""

    def __init__(self, symbol="shapes"):
        shapes = ctypes.cast(getattr(library(), symbol), ctypes.POINTER(_Shape))
        sizes = {}
        while (shape := shapes[len(sizes)]).name:
            sizes[shape.name.decode()] = shape.inputs + 1, shape.outputs
        total = sum(rows * columns for rows, columns in sizes.values())
        spare = np.zeros(total + LANES, np.float32)
        start = -spare.ctypes.data % (4 * LANES) // 4  # Aligned vectors load faster.
        self.weights, self.layers, end = spare[start : start + total], {}, 0
        for name, (rows, columns) in sizes.items():
            self.layers[name] = self.weights[end : end + rows * columns].reshape(rows, columns)
            end += rows * columns

    def copy(self):
        twin = Networks()
        twin.weights[:] = self.weights
        return twin

    def load(self, text):
        """Take the layers of a weights.json, which has a row for each output."""
        for name, rows in json.loads(text).items():
            self.layers[name][:, : len(rows)] = np.array(rows).T / UNIT
        return self

    def save(self, path):
        """Write a weights.json, without the critic or the outputs that are only padding."""
        layers = {
            name: np.rint(layer.T[: _USED.get(name)] * UNIT).astype(int).tolist()
            for name, layer in self.layers.items()
            if not name.startswith("critic")
        }
        path.write_text(json.dumps(layers, separators=(",", ":")) + "\n")


def shipped():
    return Networks().load(SHIPPED.read_text())


@cache
def released():
    command = ["git", "-C", HERE, "show", f"{RELEASE}:carats/strategies/weights.json"]
    return Networks("released_shapes").load(subprocess.check_output(command))


def _bots(styles, expert, challenger=None, slopes=(None, None), style_slopes=None):
    old = released() if slopes[0] or (styles["player"] == RELEASED).any() else None
    weights = [networks and networks.weights for networks in (expert, challenger, old)]
    arrays = (*weights, styles, *(slope and slope.weights for slope in slopes), style_slopes)
    return (ctypes.c_void_p * len(arrays))(*map(_pointer, arrays))


def play(fixtures, styles, expert, challenger=None, slopes=(None, None), style_slopes=None):
    """Play each fixture, and return a finish for each seat of each.

    The gradients of the expert's and the challenger's networks are added to those of `slopes` that
    are given, and then that of each style's rules is added to `style_slopes`.
    """
    finishes = np.zeros((len(fixtures), SEATS), FINISH)
    bots = _bots(styles, expert, challenger, slopes, style_slopes)
    library().play(bots, _pointer(fixtures), len(fixtures), _pointer(finishes))
    return finishes


_DECISIONS = {
    Phase.OPTION: 0,
    Phase.LOT: 1,
    Phase.SEALED_BIDS: 2,
    Phase.OPEN_BID: 2,
    Phase.CLOSE: 3,
    Phase.CLAIM: 4,
}


class CompiledBot:
    """A compiled bot in one seat of a `carats.Game`, from whose history it follows the game.

    `styles` has its own style, and then the style that it takes the other seats to have.
    """

    def __init__(self, styles, expert, challenger, random):
        self._styles, self._networks, self._random = styles, (expert, challenger), random
        self._table = ctypes.create_string_buffer(library().table_size)
        self._seen = self._round = 0

    def choose(self, view):
        scored = self.consider(view)
        return self._random.choices(list(scored), [chance for _, chance in scored.values()])[0]

    def consider(self, view):
        """For each legal move, its score and the chance that this bot plays it."""
        if not self._seen:
            self._begin(view)
        state, seats = view.state, len(view.state.seats)
        for event in state.history[self._seen :]:
            self._follow(event, seats)
        self._seen = len(state.history)
        values = _row([view.known.get(colour, 0) for colour in range(GOLD + 1)], seats)
        hand = np.array([*view.hand, -1, -1, -1], np.int32)
        at_stake = Items()
        if state.phase is Phase.OPTION:
            at_stake = state.turn.option.gets.minus(state.turn.option.gives)
        elif state.phase is Phase.CLAIM:
            at_stake = state.turn.claims[0][1]
        scores, chances = np.zeros((2, 3 * BUNDLES + LANES), np.float32)
        arrays = values, hand, _row(at_stake, seats), scores, chances
        library().consider(self._table, view.seat, _DECISIONS[state.phase], *map(_pointer, arrays))
        places = [_place(view, move) for move in view.legal_moves]
        found = zip(scores[places].tolist(), chances[places].tolist(), strict=True)
        return dict(zip(view.legal_moves, found, strict=True))

    def _begin(self, view):
        rules, fixture = view.state.rules, np.zeros(1, FIXTURE)
        fixture["seats"], fixture["styles"] = len(view.state.seats), np.arange(SEATS) != view.seat
        fixture["has_insurance"] = "insurance" in rules.extensions
        fixture["peek_fees"], fixture["bank_fees"] = rules.peek_fee, rules.bank_fee
        library().begin(self._table, _bots(self._styles, *self._networks), _pointer(fixture))

    def _follow(self, event, seats):
        def tell(name, *values):
            rows = [_row(value, seats) if isinstance(value, Items) else value for value in values]
            arguments = [row if isinstance(row, int) else _pointer(row) for row in rows]
            getattr(library(), name)(self._table, *arguments)

        match event:
            case e.RoundBegan(number):
                self._round = number
            case e.TurnBegan(seat):
                tell("on_turn", self._round, seat)
            case e.OptionDecided(_, option, taken):
                tell("on_option", option.gets.minus(option.gives), taken)
            case e.Peeked(_, target):
                tell("on_peek", target)
            case e.Insured(_, size):
                tell("on_insure", size)
            case e.LotOffered(_, card, lot):
                tell("on_lot", card, lot)
            case e.BidMade(seat, items):
                tell("on_bid", seat, items)
            case e.Swapped(_, buyer, _, bid):
                tell("on_close", buyer, bid)
            case e.SoldToBank(_, _, _, drawn):
                tell("on_close", -1, drawn)
            case e.ClaimDecided(seat, received, shed):
                tell("on_claim", seat, received, shed)


def _place(view, move):
    """Where a move's score is, as the `allow_` functions of table.h lay them out."""
    seats = len(view.state.seats)
    numbers = _bundles(seats)
    run = -(-len(numbers) // LANES) * LANES
    match move:
        case Bid(items) | Claim(items):
            return numbers[items]
        case Offer(card, lot):
            return view.hand.index(card) * run + numbers.get(lot, 0)
        case Peek(seat):
            return 3 * run + seat
        case Insure(size):
            return 3 * run + SEATS + size - 1
        case Accept(seat):
            return seat
        case SellToBank():
            return seats
        case Decline():
            return run if view.state.phase is Phase.CLAIM else 0
    return 1
