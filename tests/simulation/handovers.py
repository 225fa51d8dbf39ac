"""Schedules that each aim a crash at one point of a handover, amid the world's other faults.

They begin from a few games that are already dealt, and their referees share what is a pure function
of an entry's id or a `prev`. That makes them cheap enough to run by the thousand.
"""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple
from unittest import mock

from carats import Rules
from carats.protocol.crypto import curve
from carats.protocol.table.chain import Chain
from carats.rules import EXTENSIONS
from tests.simulation import schedule
from tests.simulation.world import Crash, World
from tests.support.table import Table

_DEALS = 7  # Coprime with the number of plans, so that every plan meets every deal.
_known_products = lru_cache(4096)(curve.multiply)
_known_faces = cache(curve.hash_to_point)


class Plan(NamedTuple):
    point: str
    kind: str
    during: str

    def __str__(self):
        return f"{self.point}, of `{self.kind}`, in a {self.during}"


PLANS = [
    Plan(*each)
    for each in product(
        World.CRASH_POINTS, ("request", "consent", "handover", "takeover"), ("sealed bid", "vote")
    )
]


@cache
def _dealt(number):
    rules = Rules(EXTENSIONS if number == 0 else (), peek_fee=(0, 1, 1))
    table = Table(4 if number == 1 else 3, rules, number)
    return table.run(lambda table: table.watcher.position and table.watcher.position.dealt)


class HandoverWorld(World):
    STORMS = (150, 300)

    def sit_down(self, seed):
        self.plan, self.giver, self.has_crashed = PLANS[seed % len(PLANS)], None, False
        self.calm = self.random.randrange(60)  # Ticks before the plan begins.
        self.is_sheltered = seed // len(PLANS) % 2 == 0  # From other faults, until that crash.
        table = _dealt(seed % _DEALS)
        self.opening = table.opening
        return [self.first_holder(own, table.wire) for own in table.secrets]

    def storm(self, ticks):
        """No other fault comes before the planned handover, or the game might end without one."""
        rates, self.rates = self.rates, dict.fromkeys(self.rates, 0)
        while self.giver is None:
            self.calm -= 1
            if self.calm < 0:
                self.begin_handover()
            assert self.giver or self.work(), "the game ended before its handover"
        while self.is_sheltered and not self.has_crashed and self.work():
            pass
        self.rates = rates
        super().storm(ticks)

    def heal(self):
        """The planned crash may come only now, and its seat must then connect again too."""
        had_crashed = self.has_crashed
        super().heal()
        if self.has_crashed != had_crashed:
            super().heal()

    def begin_handover(self):
        node = self.random.choice(self.nodes)
        if self.plan.during == "vote":
            if not any(other.is_in_vote for other in self.nodes) and node.may_act:
                self.misfortune("motion")
            # A drop that passes at once can leave too few for any other vote.
            is_due = node.is_in_vote or len(node.referee.state.in_play) < 3
        else:
            is_due = node.is_in_sealed_bid
        if is_due and node.may_act and not node.session.holder.why_not_give():
            self.giver = node
            to_bot = self.plan.kind in ("request", "consent") or self.random.random() < 0.5
            node.hand_over(to_bot)

    def may_crash(self, point, latest):
        is_planned = point == self.plan.point and any(e.kind == self.plan.kind for e in latest)
        if is_planned and not self.has_crashed:
            self.has_crashed = True
            self.counts[str(self.plan)] += 1
            raise Crash
        super().may_crash(point, latest)


def run(seed, counts):
    dealt, begin = _dealt(seed % _DEALS).watcher.chain, Chain.__init__
    unaudited = defaultdict(list, {seat: [*left] for seat, left in dealt._unaudited.items()})
    shared = {
        "_judged": dealt._judged.copy(),
        "_reached": dealt._reached.copy(),
        "_unaudited": unaudited,
    }

    def share_work(chain, *args):
        begin(chain, *args)
        vars(chain).update(shared)

    with (
        mock.patch.object(Chain, "__init__", share_work),
        mock.patch.object(curve, "multiply", lambda k, ps: _known_products(k, tuple(ps))),
        mock.patch.object(curve, "hash_to_point", _known_faces),
    ):
        schedule.run(seed, counts, HandoverWorld)
