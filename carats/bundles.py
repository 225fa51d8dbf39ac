"""Sets of bundles, for listing legal lots and bids quickly.

A bundle is 1 to 5 items, and there are 791 of them. A set of bundles is one integer with a byte
for each, so that sets intersect with `&` and `itertools.compress` lists their members.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import combinations_with_replacement, compress
from typing import TypeVar

from carats.items import COLOURS, MAX_ITEMS, Items

T = TypeVar("T")


@cache
def every_bundle() -> tuple[Items, ...]:
    """Those with the colours that small tables lack come last, so listing can stop early."""
    bundles = (
        Items.of(colours)
        for size in range(1, MAX_ITEMS + 1)
        for colours in combinations_with_replacement(COLOURS, size)
    )
    return tuple(sorted(bundles, key=lambda b: (b.purple > 0, b.white > 0, b.black > 0)))


def pack(per_bundle: Iterable[int]) -> int:
    """One small number for each bundle, in the order of `every_bundle`, as one integer."""
    return int.from_bytes(bytes(per_bundle), "little")


def unpack(packed: int) -> bytes:
    return packed.to_bytes(len(every_bundle()), "little")


def members(bundles: int, per_bundle: Sequence[T]) -> tuple[T, ...]:
    """The elements of `per_bundle` whose bundles are in the set."""
    return tuple(compress(per_bundle, bundles.to_bytes(bundles.bit_length() + 7 >> 3, "little")))


@cache
def _at_most() -> list[list[int]]:
    """By colour and count, the bundles that have no more than that."""
    return [
        [
            pack(bundle[colour] <= count for bundle in every_bundle())
            for count in range(MAX_ITEMS + 1)
        ]
        for colour in COLOURS
    ]


@lru_cache(maxsize=64)  # Holdings outlast several moves.
def within(holdings: Items) -> int:
    """The bundles that can be made from `holdings`."""
    at_most = _at_most()
    bundles = at_most[0][MAX_ITEMS]
    for by_count, count in zip(at_most, holdings, strict=True):
        if count < MAX_ITEMS:
            bundles &= by_count[count]
    return bundles


@lru_cache(maxsize=1024)
def only(items: Items) -> int:
    """The set of just this bundle; empty if the items are no bundle."""
    try:
        return 1 << 8 * every_bundle().index(items)
    except ValueError:
        return 0


def place_in(bundles: int, bundle: Items) -> int | None:
    """Where `members` would list this bundle, if it is in the set."""
    own = only(bundle)
    return (bundles & own - 1).bit_count() if bundles & own else None
