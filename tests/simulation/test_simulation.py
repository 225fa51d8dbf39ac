from collections import Counter

from tests.simulation import schedule
from tests.simulation.world import World


def test_forty_schedules_keep_the_promises_and_meet_every_fault():
    counts = Counter()
    for seed in range(40):
        print("seed", seed)
        schedule.run(seed, counts)
    assert counts.keys() >= {*World.FAULTS, *World.CRASH_POINTS, "fair", "partial", "cheated"}


def test_a_seed_gives_the_same_schedule_again():
    first, second = Counter(), Counter()
    for counts in (first, second):
        for seed in (2, 4):
            schedule.run(seed, counts)
    assert first == second
