"""The results of a tournament: each entrant's figures, their intervals, and how they are printed.

The games of one deal share their luck, so every interval and test here counts deals, not games.
Sums are exact, so the same games always give the same figures.
"""

import json
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from statistics import fmean
from typing import Any

from carats.client.bots.arena import Finish, Tournament
from carats.client.bots.guard import printable
from carats.client.storage import paths
from carats.client.system import console
from carats.client.text.typeset import cells

ERROR_RATE = 0.05  # Of the sequential test.
_Z = 1.96  # For 95%.
_DEALS_TO_TRUST = 5
_REASONS_SHOWN = 5
_ORDINALS = ("1st", "2nd", "3rd", "4th", "5th", "6th")
_STAKES = (0.03, 0.06, 0.12, 0.25, 0.5, 0.9)


class Standing:
    """One entrant's results so far."""

    def __init__(self, strategy: str = "") -> None:
        self.strategy = strategy
        self._wins: defaultdict[int, Fraction] = defaultdict(Fraction)  # These three go by deal.
        self._games: Counter[int] = Counter()
        self._points: Counter[int] = Counter()
        self._wins_by_turn: defaultdict[int, Fraction] = defaultdict(Fraction)
        self._games_by_turn: Counter[int] = Counter()
        self._moves, self._seconds = 0, 0.0
        self.faults, self.longest_move = 0, 0.0

    def add(self, finish: Finish) -> None:
        share = Fraction(1, finish.winners) if finish.winners else 0
        self._wins[finish.deal] += share
        self._games[finish.deal] += 1
        self._points[finish.deal] += finish.score
        self._wins_by_turn[finish.turn] += share
        self._games_by_turn[finish.turn] += 1
        self.faults += len(finish.faults)
        self._moves += len(finish.seconds)
        self._seconds += sum(finish.seconds)
        self.longest_move = max([self.longest_move, *finish.seconds])

    @property
    def games(self) -> int:
        return self._games.total()

    @property
    def win_rate(self) -> float:
        return float(sum(self._wins.values()) / self.games)

    @property
    def mean_score(self) -> float:
        return self._points.total() / self.games

    @property
    def score_interval(self) -> tuple[float, float] | None:
        """A 95% interval for the mean score, or None if there are too few deals for one."""
        if len(self._games) < _DEALS_TO_TRUST:
            return None
        deals = [(Fraction(self._points[deal]), games) for deal, games in self._games.items()]
        mean, variance = _rate_and_variance(deals)
        reach = _student(len(deals)) * sqrt(variance)
        return mean - reach, mean + reach

    @property
    def mean_move(self) -> float:
        """The mean time that a move took, in seconds."""
        return self._seconds / max(1, self._moves)

    def by_turn(self, seats: int) -> list[float | None]:
        """Return the win rate as the first seller, the second, and so on, or None if never so."""
        records = ((self._wins_by_turn[turn], self._games_by_turn[turn]) for turn in range(seats))
        return [round(float(wins / games), 6) if games else None for wins, games in records]

    def lead_in(self, deal: int, other: "Standing") -> float | None:
        """Return the difference in win rate over one deal, or None if this entrant sat it out."""
        games = self._games[deal]
        return float((self._wins[deal] - other._wins[deal]) / games) if games else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win rate."""
        return interval([(self._wins[deal], games) for deal, games in self._games.items()])

    def lead_over(self, other: "Standing") -> tuple[float, tuple[float, float]]:
        """Return the lead in win rate over one who played the same games, and its 95% interval.

        Deals are paired, so the luck that both had does not widen the interval.
        """
        deals = [(self._wins[deal] - other._wins[deal], n) for deal, n in self._games.items()]
        lead, variance = _rate_and_variance(deals)
        if len(deals) < _DEALS_TO_TRUST:
            return lead, (-1.0, 1.0)
        # If n deals came out alike, up to 3 in n of all deals might still come out otherwise.
        reach = _student(len(deals)) * sqrt(variance) or 3 / len(deals)
        return lead, (max(-1.0, lead - reach), min(1.0, lead + reach))


class SequentialTest:
    """Decides, after as few deals as it can, which of two bots wins more, or that they are close.

    For each claim that it might reject, such as "the first is no better", it bets against the claim
    on every deal, at several stakes. While a claim is true the bets are at best fair, so the chance
    that they ever multiply their money by N is at most 1 in N (Ville's inequality). So the test may
    look after every deal, and assumes nothing of how results are spread.
    """

    def __init__(self, margin: float) -> None:
        self.margin = margin
        # Each bets that the lead, times the sign, is above the level.
        claims = ((1, 0), (-1, 0), (1, -margin), (-1, -margin))
        self._money = {claim: [1.0] * len(_STAKES) for claim in claims}
        self.verdict: str | None = None  # "first", "compared" or "close".

    def add(self, lead: float) -> None:
        """Take one deal: the first bot's share of the wins less the other's, from -1 to 1."""
        for (sign, level), money in self._money.items():
            for place, stake in enumerate(_STAKES):
                money[place] *= 1 + stake * (sign * lead - level)
        ahead, behind, *near = map(fmean, self._money.values())
        if max(ahead, behind) >= 2 / ERROR_RATE:
            self.verdict = "first" if ahead > behind else "compared"
        elif min(near) >= 1 / ERROR_RATE:
            self.verdict = "close"


def interval(deals: Sequence[tuple[Fraction, int]]) -> tuple[float, float]:
    """Return a 95% interval for a win rate, from the wins and games of each deal.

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
    """From each deal's total and games, return the mean for a game and that estimate's variance."""
    games = sum(played for _, played in deals)
    rate = Fraction(sum(wins for wins, _ in deals), games)
    scatter = sum((wins - rate * played) ** 2 for wins, played in deals)
    return float(rate), float(scatter) / games**2 * len(deals) / max(1, len(deals) - 1)


def _student(deals: int) -> float:
    """Approximate the 95% point of Student's t distribution for this many deals."""
    freedom = deals - 1
    return _Z + ((_Z**3 + _Z) / (4 * freedom) + 3 / freedom**2)


class Results:
    """What a run has found so far. With --compare, a second tournament has a table of its own."""

    def __init__(self, tournaments: Sequence[Tournament], test: SequentialTest | None) -> None:
        self.tournaments, self.test = tournaments, test
        self.tables = [[Standing(each.name) for each in one.strategies] for one in tournaments]
        self.standings, *twins = self.tables
        self.compared = twins[0][0] if twins else None
        self.games = 0  # In each tournament.
        self.first_fault: tuple[Tournament, int] | None = None  # With the number of its game.

    def add(self, games: Sequence[Sequence[Finish]], progress: "ProgressBar") -> None:
        """Count the next game of each tournament. If that ends a deal, tell the test."""
        self.games += 1
        for tournament, table, finishes in zip(self.tournaments, self.tables, games, strict=True):
            for finish in finishes:
                table[finish.entrant].add(finish)
                for reason in finish.faults:
                    self.first_fault = self.first_fault or (tournament, self.games)
                    progress.fault(table[finish.entrant].strategy, reason, self.games)
            progress.advance(1)
        deals, rotation = divmod(self.games, self.tournaments[0].seats)
        if self.test and self.compared and not rotation:
            lead = self.standings[0].lead_in(deals - 1, self.compared)
            if lead is not None:
                self.test.add(lead)


class ProgressBar:
    """Shows a progress bar, and each strategy's first few faults, on standard error."""

    def __init__(self, games: int) -> None:
        self._games, self._played, self._drawn = games, 0, ""
        self._reasons: defaultdict[str, set[str]] = defaultdict(set)
        self.advance(0)

    def advance(self, games: int) -> None:
        """Count some more games as played, and draw the bar."""
        self._played += games
        if not console.is_terminal(sys.stderr):
            return
        tally = f" {self._played:>{len(str(self._games))}}/{self._games} games"
        width = max(0, min(40, shutil.get_terminal_size().columns - len(tally) - 3))
        self._drawn = f"[{'#' * (width * self._played // self._games):{width}}]{tally}"
        print(f"\r{self._drawn}", end="", file=sys.stderr, flush=True)

    def fault(self, strategy: str, reason: str, game: int) -> None:
        """Report a fault, unless it is a repeat or the strategy has had its share of reports."""
        told = self._reasons[strategy]
        if reason not in told and len(told) < _REASONS_SHOWN:
            told.add(reason)
            self.close()
            print(f"fault: {printable(strategy)} {reason} (game {game})", file=sys.stderr)

    def close(self) -> None:
        """Erase the bar."""
        if self._drawn:
            print(f"\r{' ' * len(self._drawn)}\r", end="", file=sys.stderr, flush=True)
            self._drawn = ""


def as_json(results: Results, timing: bool) -> str:
    """Write the standings as JSON. Without `timing`, the same games give the same text."""
    standings, compared, test = results.standings, results.compared, results.test

    def entry(standing: Standing) -> dict[str, Any]:
        times = {"mean_seconds": standing.mean_move, "longest_seconds": standing.longest_move}
        scores = standing.score_interval
        return {
            "strategy": paths.shown(standing.strategy),
            **_rate_to_data(standing.win_rate, standing.interval),
            "mean_score": round(standing.mean_score, 2),
            "faults": standing.faults,
            "score_interval": scores and [round(end, 2) for end in scores],
            "win_rate_by_turn": standing.by_turn(results.tournaments[0].seats),
            **(times if timing else {}),
        }

    data: dict[str, Any] = {"games": results.games, "seats": list(map(entry, standings))}
    if compared:
        data["compared"] = entry(compared)
        data["difference"] = _rate_to_data(*standings[0].lead_over(compared))
    if test:
        data["test"] = {"verdict": test.verdict, "margin": test.margin, "error_rate": ERROR_RATE}
    return json.dumps(data)


def _rate_to_data(rate: float, interval: tuple[float, float]) -> dict[str, Any]:
    return {"win_rate": round(rate, 6), "interval": [round(end, 6) for end in interval]}


def as_table(results: Results) -> str:
    """Write the standings for a person: wins and scores, and then turn order and thinking time."""
    tournament, games = results.tournaments[0], results.games
    standings, compared, test = results.standings, results.compared, results.test
    everyone = [*standings, *([compared] if compared else [])]
    width = max(cells(printable(name)) for name in ("strategy", *(s.strategy for s in everyone)))
    turns = "".join(f"{turn:>7}" for turn in _ORDINALS[: tournament.seats])

    def named(standing: Standing, figures: str) -> str:
        name = printable(standing.strategy)
        return f"{name}{' ' * (width - cells(name))}{figures}"

    def habits(standing: Standing) -> str:
        rates = standing.by_turn(tournament.seats)
        wins = "".join("      -" if rate is None else f"{rate:7.1%}" for rate in rates)
        return f"{wins}{1000 * standing.mean_move:11.1f}{1000 * standing.longest_move:9.1f}"

    extensions = ", ".join(tournament.rules.extensions) or "no extensions"
    lines = [
        f"{games} game{'s' if games > 1 else ''} at {tournament.seats} seats, {extensions}, "
        f"seed {tournament.seed}. An equal share is {1 / tournament.seats:.1%}.",
        "",
        f"{'strategy':{width}}  games    wins     95% interval  mean score  95% interval  faults",
        *(named(standing, _format_standing(standing)) for standing in standings),
    ]
    if compared:
        lines += ["", "In place of the first, on the same deals:"]
        lines += [named(compared, _format_standing(compared))]
    lines += ["", "Wins by place in the order of selling, and time to think:"]
    lines += [f"{'strategy':{width}}{turns}  ms a move  longest"]
    lines += [named(standing, habits(standing)) for standing in everyone]
    return "\n".join(
        [*lines, *(["", _comparison(standings[0], compared, test)] if compared else [])]
    )


def _format_standing(standing: Standing) -> str:
    wins = "{:.1%} to {:.1%}".format(*standing.interval)
    scores = "{:+.0f} to {:+.0f}".format(*ends) if (ends := standing.score_interval) else "-"
    return (
        f"{standing.games:7}  {standing.win_rate:6.1%}  {wins:>15}  "
        f"{standing.mean_score:+10.1f}  {scores:>12}  {standing.faults:6}"
    )


def _comparison(first: Standing, compared: Standing, test: SequentialTest | None) -> str:
    lead, (low, high) = first.lead_over(compared)
    lines = [f"Difference in wins: {lead:+.1%}, 95% interval {low:+.1%} to {high:+.1%}."]
    verdict = test.verdict if test else "first" if low > 0 else "compared" if high < 0 else None
    if test and verdict == "close":
        lines += [f"Their win rates differ by less than {test.margin:.1%}."]
    elif verdict:
        stronger = first if verdict == "first" else compared
        lines += [f"{printable(stronger.strategy)} is the stronger here."]
    else:
        lines += ["These games do not tell them apart."]
    if test and verdict:
        lines += [f"The sequential test says so wrongly in at most {ERROR_RATE:.0%} of runs."]
    return "\n".join(lines)
