"""Sets of bundles, for listing legal lots and bids quickly. A bundle is 1 to 5 items."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import combinations_with_replacement, compress
from operator import and_
from typing import TypeVar

from carats.items import COLOURS, MAX_ITEMS, Colour, Items

T = TypeVar("T")

_MOST = (MAX_ITEMS,) * len(COLOURS)


@cache
def every_bundle() -> tuple[Items, ...]:
    """All 791. Those with colours that small tables lack come last, so listing can stop early."""
    bundles = (
        Items.of(colours)
        for size in range(1, MAX_ITEMS + 1)
        for colours in combinations_with_replacement(COLOURS, size)
    )
    return tuple(sorted(bundles, key=lambda b: (b.purple > 0, b.white > 0, b.black > 0)))


@dataclass(frozen=True, slots=True)
class BundleSet:
    """Lists its members in the order of `every_bundle`."""

    # One byte for each bundle, 1 for a member: `&` intersects two sets, and `compress` lists one.
    _flags: int

    @staticmethod
    def where(is_member: Iterable[bool]) -> "BundleSet":
        """From one answer for each of `every_bundle`."""
        return BundleSet(int.from_bytes(bytes(is_member), "little"))

    def select(self, per_bundle: Sequence[T]) -> tuple[T, ...]:
        """From one element for each of `every_bundle`, those of the members."""
        length = (self._flags.bit_length() + 7) // 8
        return tuple(compress(per_bundle, self._flags.to_bytes(length, "little")))

    def index(self, bundle: Items) -> int:
        """How many members are listed before this bundle."""
        return (self._flags & (_flag_of(bundle) - 1)).bit_count()

    def __and__(self, other: "BundleSet") -> "BundleSet":
        return BundleSet(self._flags & other._flags)

    def __bool__(self) -> bool:
        return bool(self._flags)

    def __contains__(self, items: Items) -> bool:
        return bool(self._flags & _flag_of(items))

    def __iter__(self) -> Iterator[Items]:
        return iter(self.select(every_bundle()))


def is_bundle(items: Items) -> bool:
    return bool(_flag_of(items))


@lru_cache(maxsize=64)  # A seat's holdings stay the same for several moves.
def within(holdings: Items) -> BundleSet:
    """The bundles that can be made from `holdings`."""
    return _within(tuple(map(min, holdings, _MOST)))


@lru_cache(
    maxsize=4096
)  # Five of a colour allow as much as six, so these recur in game after game.
def _within(counts: tuple[int, ...]) -> BundleSet:
    return reduce(and_, map(_at_most, COLOURS, counts))


@cache
def _at_most(colour: Colour, count: int) -> BundleSet:
    return BundleSet.where(bundle[colour] <= count for bundle in every_bundle())


@lru_cache(maxsize=1024)
def _flag_of(items: Items) -> int:
    return 1 << 8 * every_bundle().index(items) if items in every_bundle() else 0
