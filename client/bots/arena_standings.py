"""A tournament's figures. The sums are exact, so the order of the games cannot show in them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt

from carats.client.bots.arena import Finish

_Z = 1.96  # For 95%.
_DEALS_TO_TRUST = 5


class Standing:
    """One entrant's record."""

    def __init__(self) -> None:
        self._wins: defaultdict[int, Fraction] = defaultdict(Fraction)  # By deal.
        self._games: Counter[int] = Counter()
        self._points = 0
        self.faults = 0

    def add(self, finish: Finish) -> None:
        self._wins[finish.deal] += Fraction(1, finish.winners) if finish.winners else 0
        self._games[finish.deal] += 1
        self._points += finish.score
        self.faults += len(finish.faults)

    @property
    def games(self) -> int:
        return self._games.total()

    @property
    def win_rate(self) -> float:
        return float(sum(self._wins.values()) / self.games)

    @property
    def mean_score(self) -> float:
        return self._points / self.games

    @property
    def interval(self) -> tuple[float, float]:
        return interval([(self._wins[deal], games) for deal, games in self._games.items()])

    def lead_over(self, other: "Standing") -> tuple[float, tuple[float, float]]:
        """The difference in win rate from one who played the same games, and its 95% interval.

        Deals are paired, so the luck that both had does not widen the interval.
        """
        deals = [(self._wins[deal] - other._wins[deal], n) for deal, n in self._games.items()]
        lead, variance = _rate_and_variance(deals)
        if len(deals) < _DEALS_TO_TRUST:
            return lead, (-1.0, 1.0)
        # If n deals came out alike, up to 3 in n of all deals might still come out otherwise.
        reach = _student(len(deals)) * sqrt(variance) or 3 / len(deals)
        return lead, (max(-1.0, lead - reach), min(1.0, lead + reach))


def interval(deals: Sequence[tuple[Fraction, int]]) -> tuple[float, float]:
    """A 95% interval for a win rate, from the wins and games of each deal.

    The games of one deal are not independent, but the deals are. So this is Wilson's interval for
    the number of independent games that would vary as much as the deals did.
    """
    rate, variance = _rate_and_variance(deals)
    # With few deals or no scatter, the worst case stands: each deal counts as one game.
    z, trials = _Z, float(len(deals))
    if variance and len(deals) >= _DEALS_TO_TRUST:
        z, trials = _student(len(deals)), rate * (1 - rate) / variance
    centre = rate + z * z / (2 * trials)
    reach = z * sqrt(rate * (1 - rate) / trials + (z / (2 * trials)) ** 2)
    scale = 1 + z * z / trials
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def _rate_and_variance(deals: Sequence[tuple[Fraction, int]]) -> tuple[float, float]:
    """Wins a game, and the variance of that estimate."""
    games = sum(played for _, played in deals)
    rate = Fraction(sum(wins for wins, _ in deals), games)
    scatter = sum((wins - rate * played) ** 2 for wins, played in deals)
    return float(rate), float(scatter) / games**2 * len(deals) / max(1, len(deals) - 1)


def _student(deals: int) -> float:
    """Student's t for 95%, closely."""
    freedom = deals - 1
    return _Z + ((_Z**3 + _Z) / (4 * freedom) + 3 / freedom**2)
