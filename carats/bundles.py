"""Sets of bundles, for listing legal lots and bids quickly. A bundle is 1 to 5 items."""

from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import combinations_with_replacement, compress
from operator import and_
from typing import TypeVar

from carats.items import COLOURS, MAX_ITEMS, Colour, Items

T = TypeVar("T")
BundleSet = int  # A bit for each of `every_bundle`, 1 for a member. So `&` intersects two sets.
EVERYTHING: BundleSet = (1 << 791) - 1
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


@cache
def every_bundle() -> tuple[Items, ...]:
    """List all 791, with last the colours that small tables lack, so that `select` stops early."""
    bundles = (
        Items.of(colours)
        for size in range(1, MAX_ITEMS + 1)
        for colours in combinations_with_replacement(COLOURS, size)
    )
    return tuple(sorted(bundles, key=lambda b: (b.purple > 0, b.white > 0, b.black > 0)))


@cache
def by_count(colour: Colour) -> list[BundleSet]:
    """Return the set of bundles that have none of this colour, the set with one, and so on."""
    sets = [0] * (MAX_ITEMS + 1)
    for place, bundle in enumerate(every_bundle()):
        sets[bundle[colour]] |= 1 << place
    return sets


def select(members: BundleSet, per_bundle: Sequence[T]) -> tuple[T, ...]:
    """From one element for each of `every_bundle`, pick those of the set's members."""
    return tuple(compress(per_bundle, f"{members:b}".encode()[::-1].translate(_DIGITS_TO_FLAGS)))


class _Singles(dict[Items, BundleSet]):
    def __missing__(self, items: Items) -> BundleSet:
        if not self:
            self.update((bundle, 1 << place) for place, bundle in enumerate(every_bundle()))
        return self.get(items, 0)


# The set of just these items, which is empty if they are no bundle.
only = _Singles().__getitem__


@lru_cache(maxsize=64)  # A seat's holdings stay the same for several moves.
def within(holdings: Items) -> BundleSet:
    """Return the set of bundles that can be made from `holdings`."""
    return reduce(and_, map(_at_most, COLOURS, holdings))


def parts(holdings: Items) -> tuple[Items, ...]:
    """List the bundles that can be made from `holdings`."""
    return select(within(holdings), every_bundle())


@cache
def _at_most(colour: Colour, count: int) -> BundleSet:
    """Return the set of bundles that have no more than `count` of this colour."""
    return sum(by_count(colour)[: count + 1])
