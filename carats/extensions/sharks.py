"""Sharks: a zero-sum game for play tokens, counted in hundredths so that it stays exact."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from math import floor
from typing import NamedTuple


class Payment(NamedTuple):
    payer: int
    payee: int
    hundredths: int


def balances(
    scores: Sequence[int],
    stake: Fraction,
    ante: Fraction = Fraction(0),
    winners: Collection[int] = (),
    leavers: Collection[int] = (),
) -> list[int]:
    """Return what each seat collects or, if negative, pays. The sum is zero."""
    counted = [min(scores) if seat in leavers else score for seat, score in enumerate(scores)]
    mean = Fraction(sum(counted), len(counted))
    exact = [100 * stake * (score - mean) for score in counted]
    if winners:
        share = ante * len(scores) / len(winners)
        exact = [
            amount + 100 * (share * (seat in winners) - ante) for seat, amount in enumerate(exact)
        ]
    return in_whole_hundredths(exact)


def in_whole_hundredths(amounts: Sequence[Fraction]) -> list[int]:
    """Round amounts that add up to zero, so that they still do."""
    whole = [floor(amount) for amount in amounts]
    by_remainder = sorted(range(len(amounts)), key=lambda seat: whole[seat] - amounts[seat])
    for seat in by_remainder[: -sum(whole)]:
        whole[seat] += 1
    return whole


def charged(owed: Sequence[int], lowered: Mapping[int, int]) -> list[int]:
    """Return the balances with some seats' lowered, and the difference shared among the others."""
    others = [seat for seat in range(len(owed)) if seat not in lowered]
    share, odd = divmod(sum(owed[seat] - lowered[seat] for seat in lowered), len(others))
    raised = {seat: owed[seat] + share + (n < odd) for n, seat in enumerate(others)}
    return [balance for _, balance in sorted({**lowered, **raised}.items())]


def settle(owed: Sequence[int]) -> list[Payment]:
    """Return payments that clear these balances. There are fewer payments than seats."""
    remaining, payments = list(owed), []
    while any(remaining):
        payer, payee = remaining.index(min(remaining)), remaining.index(max(remaining))
        amount = min(-remaining[payer], remaining[payee])
        remaining[payer] += amount
        remaining[payee] -= amount
        payments.append(Payment(payer, payee, amount))
    return payments


def tokens(hundredths: int) -> str:
    """Write hundredths of a token as a decimal, such as "-1.50"."""
    whole, part = divmod(abs(hundredths), 100)
    return f"{'-' if hundredths < 0 else ''}{whole}.{part:02}"
