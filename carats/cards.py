"""Transaction cards: their conditions, and how far a lot is from meeting one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import NamedTuple

from carats import bundles
from carats.bundles import BundleSet
from carats.items import Amount, Colour, Items
from carats.messages import Message, Plural, Text, either, joined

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

    def described(self, needs: Text) -> Message:
        """Describe the card, given the words for its condition: "2 own, sealed bids"."""
        if self.sealed:
            return Message("{needs}, sealed bids", needs=needs)
        return Message("{needs}, open bids", needs=needs)


class Condition:
    """A card's condition for one seller. `ring` is the colours clockwise, the seller's first."""

    def __init__(self, clauses: tuple[Clause, ...], ring: tuple[Colour, ...]) -> None:
        self._clauses, self._ring = clauses, ring
        self.forbidden = frozenset(
            colour for clause in clauses if not clause.gems for colour in clause.colours(ring)
        )

    def _each_way(self) -> Iterator[Way]:
        """Yield each way to give every clause a colour of its own."""
        wanted = [clause for clause in self._clauses if clause.gems]
        counts = [clause.gems for clause in wanted]
        for colours in product(*(clause.colours(self._ring) for clause in wanted)):
            if len(set(colours)) == len(colours) and self.forbidden.isdisjoint(colours):
                yield tuple(sorted(zip(colours, counts, strict=True)))

    @cached_property
    def is_possible(self) -> bool:
        return any(self._each_way())

    @cached_property
    def ways(self) -> tuple[Way, ...]:
        return tuple(sorted(set(self._each_way())))

    def shortfall(self, lot: Items) -> int:
        """Count the gems that a lot lacks, by the best choice of colours, and those forbidden."""
        missing = min(sum(max(0, gems - lot[colour]) for colour, gems in way) for way in self.ways)
        return missing + sum(lot[colour] for colour in self.forbidden)

    def closest(self, available: BundleSet) -> tuple[int, BundleSet]:
        """Return the least shortfall among these bundles, and the set of those that have it."""
        for gap, lots in self._by_shortfall:
            if closest := available & lots:
                return gap, closest
        raise ValueError("a seller who holds nothing has no lot")

    @cached_property
    def lots(self) -> BundleSet:
        """The set of bundles that meet the condition."""
        return self.closest(bundles.EVERYTHING)[1]

    @cached_property
    def _by_shortfall(self) -> list[tuple[int, BundleSet]]:
        """Each shortfall from 0 up, with the bundles that have it under some way."""
        found: defaultdict[int, BundleSet] = defaultdict(int)
        for way in self.ways:
            # Split the bundles by their count of each colour that matters, and add up the cost.
            groups = [(0, bundles.EVERYTHING)]
            for colour, gems in (*way, *((colour, 0) for colour in self.forbidden)):
                groups = [
                    (gap + (max(0, gems - count) if gems else count), lots & having)
                    for gap, lots in groups
                    for count, having in enumerate(bundles.by_count(colour))
                    if lots & having
                ]
            for gap, lots in groups:
                found[gap] |= lots
        return sorted(found.items())

    @cached_property
    def message(self) -> Message:
        """The condition in this table's colours: "2 red + 1 blue"."""
        return self._words(is_terse=False)

    @cached_property
    def terse(self) -> Message:
        """The condition for a card on show, where "/" cannot be misread as "or" can."""
        return self._words(is_terse=True)

    def _words(self, *, is_terse: bool) -> Message:
        (gems, whose), count = self._clauses[0], len(self._clauses)
        if gems and whose == "any" and count > 1 and len(set(self._clauses)) == 1:
            return Message("{gems} each of {count} colours", gems=gems, count=count)
        return joined(" + ", (self._clause_words(index, is_terse) for index in range(count)))

    def _clause_words(self, index: int, is_terse: bool) -> Message:
        clause, own = self._clauses[index], self._ring[0]
        gems, (first, *others) = clause.gems, clause.colours(self._ring)
        if not gems:
            colours = reduce(lambda a, b: either([a, b]), others, either([first]))
            return Message("no {colours}", colours=colours)
        if clause.whose == "any" and index:
            return Message("{gems} of another", gems=gems)
        if clause.whose == "other" and own not in self.forbidden:
            return Message("{gems} of one colour (not {own})", gems=gems, own=own)
        if clause.whose in ("any", "other"):
            return Message("{gems} of one colour", gems=gems)
        amount = Amount(gems, first)
        if not others:
            return joined("", [amount])
        # In other languages the second colour agrees with the number too.
        both = {"gems": amount, "colour": others[0]}
        if is_terse:
            return Plural("{gems}/{colour}", "{gems}/{colour}", gems, **both)
        return Plural("{gems} or {colour}", "{gems} or {colour}", gems, **both)

    def __str__(self) -> str:
        return str(self.message)


@lru_cache(maxsize=4096)
def condition(clauses: tuple[Clause, ...], colours: tuple[Colour, ...], seller: int) -> Condition:
    return Condition(clauses, colours[seller:] + colours[:seller])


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
