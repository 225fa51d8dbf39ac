"""Transaction cards: their conditions, and how far a lot is from meeting one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from carats import bundles
from carats.items import COLOURS, NOTHING, Colour, Items

Way = tuple[tuple[Colour, int], ...]  # Gems of each colour that together meet a condition.

# Whose colour a clause asks for, and the seats that this allows, as offsets from the seller.
WHOSE = {
    "own": (0,),
    "left": (1,),
    "right": (-1,),
    "neighbour": (1, -1),
    "other": (1, 2, 3, 4, 5),
    "any": (0, 1, 2, 3, 4, 5),
}


class Clause(NamedTuple):
    """At least `gems` of one colour; or, when `gems` is 0, none of that colour."""

    gems: int
    whose: str

    def __str__(self) -> str:
        return f"{self.gems or 'no'} {self.whose}"

    def colours(self, ring: tuple[Colour, ...]) -> list[Colour]:
        return [ring[offset] for offset in WHOSE[self.whose] if offset < len(ring)]


@dataclass(frozen=True, slots=True)
class Card:
    clauses: tuple[Clause, ...]
    sealed: bool

    @property
    def needs(self) -> str:
        """The condition as a rules file writes it."""
        return " + ".join(map(str, self.clauses))


class Condition:
    """A card's condition for one seller. `ring` is the colours clockwise, the seller's first."""

    def __init__(self, clauses: tuple[Clause, ...], ring: tuple[Colour, ...]) -> None:
        self._clauses, self._ring = clauses, ring
        self.forbidden = frozenset(
            colour for clause in clauses if not clause.gems for colour in clause.colours(ring)
        )

    def _each_way(self) -> Iterator[Way]:
        """Each way to give every clause a colour of its own."""
        wanted = [clause for clause in self._clauses if clause.gems]
        counts = [clause.gems for clause in wanted]
        for colours in product(*(clause.colours(self._ring) for clause in wanted)):
            if len(set(colours)) == len(colours) and self.forbidden.isdisjoint(colours):
                yield tuple(sorted(zip(colours, counts, strict=True)))

    @cached_property
    def is_possible(self) -> bool:
        return any(self._each_way())

    @cached_property
    def ways(self) -> list[Way]:
        return sorted(set(self._each_way()))

    @cached_property
    def _least_lots(self) -> list[Items]:
        return [Items._make(map(dict(way).get, COLOURS, NOTHING)) for way in self.ways]

    def shortfall(self, lot: Items) -> int:
        """Missing gems, under the best choice of colours, plus forbidden items."""
        missing = min(sum(max(0, gems - lot[colour]) for colour, gems in way) for way in self.ways)
        return missing + sum(lot[colour] for colour in self.forbidden)

    def met_from(self, holdings: Items) -> bool:
        return bool(bundles.within(holdings) & self._by_shortfall[0])

    def is_met_by(self, lot: Items) -> bool:
        enough = any(map(lot.covers, self._least_lots))
        return enough and not any(map(lot.__getitem__, self.forbidden))

    def closest(self, holdings: Items) -> tuple[int, int]:
        """The least shortfall that `holdings` allow, and the set of bundles that have it."""
        held = bundles.within(holdings)
        for gap, lots in enumerate(self._by_shortfall):
            if closest := held & lots:
                return gap, closest
        raise ValueError("a seller who holds nothing has no lot")

    @cached_property
    def _by_shortfall(self) -> list[int]:
        """The set of bundles for each shortfall. Packed numbers add up byte by byte."""
        excess = sum(_counts(colour) for colour in self.forbidden)
        by_way = [
            bundles.unpack(excess + sum(_missing(colour, gems) for colour, gems in way))
            for way in self.ways
        ]
        gaps = bytes(map(min, by_way[0], *by_way))
        return [bundles.pack(gaps.translate(_is(gap))) for gap in range(max(gaps) + 1)]

    def __str__(self) -> str:
        """The condition in this table's colours: "2 red + 1 blue"."""
        gems, whose = self._clauses[0]
        if gems and whose == "any" and len(self._clauses) > 1 == len(set(self._clauses)):
            return f"{gems} each of {len(self._clauses)} colours"
        words, first = [], True
        for clause in self._clauses:
            options = " or ".join(map(str, clause.colours(self._ring)))
            if not clause.gems:
                words.append(f"no {options}")
            elif clause.whose == "any":
                words.append(f"{clause.gems} of {'one colour' if first else 'another'}")
            elif clause.whose == "other" and self._ring[0] in self.forbidden:
                words.append(f"{clause.gems} of one colour")
            elif clause.whose == "other":
                words.append(f"{clause.gems} of one colour (not {self._ring[0]})")
            else:
                words.append(f"{clause.gems} {options}")
            first = False
        return " + ".join(words)


@lru_cache(maxsize=4096)
def condition(clauses: tuple[Clause, ...], colours: tuple[Colour, ...], seller: int) -> Condition:
    return Condition(clauses, colours[seller:] + colours[:seller])


@cache
def _counts(colour: Colour) -> int:
    return bundles.pack(bundle[colour] for bundle in bundles.every_bundle())


@cache
def _missing(colour: Colour, gems: int) -> int:
    return bundles.pack(max(0, gems - bundle[colour]) for bundle in bundles.every_bundle())


@cache
def _is(number: int) -> bytes:
    return bytes(byte == number for byte in range(256))


_STANDARD_CONDITIONS = (
    (Clause(2, "own"),),
    (Clause(1, "own"), Clause(2, "neighbour")),
    (Clause(2, "own"), Clause(1, "right")),
    (Clause(2, "any"), Clause(2, "any")),
    (Clause(3, "other"),),
    (Clause(2, "own"), Clause(1, "left")),
    (Clause(3, "own"),),
    (Clause(2, "other"), Clause(0, "own")),
    (Clause(1, "any"), Clause(1, "any"), Clause(1, "any")),
)
STANDARD_DECK = tuple(
    Card(clauses, sealed) for clauses in _STANDARD_CONDITIONS for sealed in (True, False)
)
